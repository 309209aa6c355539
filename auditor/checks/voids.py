"""A void hand is not settled: no money may move, and its cards should not have decided it."""

from functools import partial

import numpy as np

from auditor.base.cards import ACE, BUST_TOTAL, TEN, Values, total_of, values_of
from auditor.base.columns import Column, judge
from auditor.base.money import as_net
from auditor.base.phrases import Phrase, say
from auditor.base.vocabulary import Basis, Decision, Decisions
from auditor.checks.findings import Collector, Entries, Finding
from auditor.checks.possible_sums import report_missettled
from auditor.checks.reasons import why_settled
from auditor.checks.replay import Replay
from auditor.game.dealer import BLACKJACK, LOWEST_BUST, End, follow_draw
from auditor.game.play import Play, State, follow_play
from auditor.game.rules import Rules
from auditor.game.settlement import LOSSES, WINS, possibilities
from auditor.game.totals import BEST, is_ace_and_ten
from auditor.logs.fields import partner_of, side_fields
from auditor.results.codes import Code

BARE_21 = values_of([total_of(BEST)])
"""A 21 of which the log gives only the total, and which may be a blackjack."""
_CAN_BUST_FROM = 12
_VOID = say("The hand is void")


def check_voids(replay: Replay, collector: Collector) -> None:
    """Report the void hands that had won or lost, and those on which money moved."""
    bets = replay.bets
    if not bets.void.any():
        return
    rows = np.flatnonzero(bets.void & replay.dealt)
    # The round may have been dealt again under its number, so a row's own cards come first.
    dealt = bets.own_dealer_values.take(rows), Column.of(bets.dealt_before_void[rows])
    dealer = judge(lambda values, count: values[:count], *dealt)
    hands = (column.take(rows) for column in (bets.values, replay.decisions, replay.plays))
    objection = partial(_objection, bets.log.layout.of_events)
    objections = judge(objection, *hands, dealer, replay.rules.take(rows))
    for at, message in zip(rows.tolist(), objections.at(), strict=True):
        if message:
            collector.report(Finding(Code.VOID_HAND, at, message))

    rows, stakes = np.flatnonzero(bets.void), replay.settlement.stakes.money
    if replay.log.mapping.payout_includes_insurance:
        stakes = stakes + bets.units("insurance")
    kinds = [
        (Code.WRONG_AMOUNT, stakes, "payout", ""),
        (Code.INSURANCE_PAYOUT, bets.units("insurance"), "insurance_payout", ""),
    ]
    for name in bets.side_bets:
        stake, payout = side_fields(name)
        kinds.append((Code.SIDE_BET_PAYOUT, bets.units(stake), payout, name))
    for code, staked, field, subject in kinds:
        payouts = bets.amounts[field].take(rows)
        paid = as_net(payouts.units, staked[rows], replay.log.basis, loss=0)
        entries = Entries(None, rows, staked[rows], paid, np.zeros_like(paid))
        # A gross payout is measured from its stake, which may be unreadable.
        stake = partner_of(field) if field != "payout" else "bet"
        is_known = ~bets.spoilt(stake)[rows] | (replay.log.basis is not Basis.GROSS)
        wrong = entries.take(payouts.given & is_known & (paid != 0))
        report_missettled(collector, code, Column.repeating(_VOID, len(wrong.rows)), wrong, subject)


def _objection(
    of_events: bool, values: Values, decisions: Decisions, play: Play, dealer: Values, rules: Rules
) -> Phrase | None:
    """Return why a hand should not be void, if it had won or lost however it is read."""
    # Events show a hole card before the players act.
    is_still_dealing = of_events and rules.hole_card != "none" and len(dealer) <= 2
    if _may_draw_on(play, decisions, is_still_dealing and not is_ace_and_ten(dealer)):
        return None
    ends, finishes = follow_draw(dealer, rules).ends, [play.finish]
    if dealer[-1:] == BARE_21:
        ends |= {BLACKJACK}
    if dealer[-1:] == (BUST_TOTAL.rank,):
        ends |= {End(LOWEST_BUST + 1)}
    if values == BARE_21:
        finishes.append(follow_play((ACE, TEN), decisions, False, rules).finish)
    possible = [each.ruling for finish in finishes for each in possibilities(finish, ends, rules)]
    had_lost = all(each.outcome in LOSSES and not each.bonus for each in possible)
    if not (had_lost or all(each.outcome in WINS for each in possible)):
        return None
    return say("{why}, and was then declared void.", why=why_settled(possible[0], play, min(ends)))


def _may_draw_on(play: Play, decisions: Decisions, dealer_is_yet_to_play: bool) -> bool:
    """Return whether a player had not finished, as far as the log shows."""
    has_closed = (
        play.finish.state is not State.STANDS or play.doubled or Decision.STAND in decisions
    )
    stands_from = BEST if dealer_is_yet_to_play else _CAN_BUST_FROM
    return not has_closed and play.finish.points < stands_from
