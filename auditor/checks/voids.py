"""A void hand is not settled: no money may move, and it should not have lost already."""

import numpy as np

from auditor.base.cards import Values, total_of, values_of
from auditor.base.columns import Column, judge
from auditor.base.money import as_net
from auditor.base.phrases import Phrase, say
from auditor.checks.comparing import report_missettled
from auditor.checks.ledger import Entries, Finding, Ledger
from auditor.checks.reasons import why_settled
from auditor.checks.replay import Replay
from auditor.game.dealer import follow_draw
from auditor.game.outcomes import LOSSES, rulings
from auditor.game.play import Play
from auditor.game.rules import Rules
from auditor.game.totals import BEST
from auditor.logs.fields import side_fields
from auditor.results.codes import Code

BARE_21 = values_of([total_of(BEST)])
"""This is a 21 of which the log gives only the total, and which may be a blackjack."""
_VOID = say("The hand is void")


def check_voids(replay: Replay, ledger: Ledger) -> None:
    """Report the void hands that had lost, and those on which money moved."""
    bets = replay.bets
    if not bets.void.any():
        return
    rows = np.flatnonzero(bets.void & replay.dealt)
    # The round may have been dealt again under its number, so a row's own cards come first.
    columns = (bets.values, replay.plays, bets.own_dealer_values, replay.rules)
    objections = judge(_objection, *(column.take(rows) for column in columns))
    for at, message in zip(rows.tolist(), objections.at(), strict=True):
        if message:
            ledger.report(Finding(Code.VOID_HAND, at, message))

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
        wrong = entries.take(payouts.given & (paid != 0))
        report_missettled(ledger, code, Column.repeating(_VOID, len(wrong.rows)), wrong, subject)


def _objection(values: Values, play: Play, dealer: Values, rules: Rules) -> Phrase | None:
    ends = follow_draw(dealer, rules).ends
    possible = rulings(play.finish, ends, rules)
    had_lost = all(
        each.outcome in LOSSES and not (each.bonus or each.unchecked) for each in possible
    )
    if values == BARE_21 or not had_lost:
        return None
    return say("{why}, and was then declared void.", why=why_settled(possible[0], play, min(ends)))
