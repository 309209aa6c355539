"""Clear, on whole columns, the rounds in which a replay would find nothing.

The screen states no rule and words no finding: it hands every round that is at all unusual to the
replay. A test holds the two together: with the screen switched off, the report must be the same.
"""

from collections.abc import Iterator

import numpy as np

from auditor.base.cards import BLACKJACK_TOTAL
from auditor.base.columns import (
    Column,
    Mask,
    anywhere,
    firsts,
    group,
    highest,
    judge,
    lowest,
    runs,
    size,
)
from auditor.base.vocabulary import Result
from auditor.checks.bare_21 import BARE_21
from auditor.checks.side_bets import SideBetColumns
from auditor.checks.totals import contradicts
from auditor.checks.verdicts import LARGEST, Verdicts, fits
from auditor.game.dealer import BLACKJACK, has_seen_blackjack
from auditor.game.play import (
    double_stake_fault,
    drew_a_card,
    even_money_fault,
    split_fault,
)
from auditor.game.rules import Rules
from auditor.game.settlement import (
    RIGHT_WORDS,
    Due,
    Outcome,
    insurance_due,
    insurance_offered,
    limit_broken,
)


def suspects(verdicts: Verdicts, side_bets: SideBetColumns) -> Mask:
    """The rows of every round that needs a replay."""
    families = (_records, _totals, _seats, _plays, _payouts, _insurance)
    doubts = [doubt for family in families for doubt in family(verdicts)]
    doubts += side_bets.doubts()
    return anywhere(np.any(doubts, axis=0), verdicts.hands.rounds)


def _records(verdicts: Verdicts) -> Iterator[Mask]:
    hands, dealer = verdicts.hands, verdicts.hands.dealer_cards
    yield hands.unreadable
    yield hands.results.where(lambda result: result is Result.VOID)
    yield ~hands.cards.dealt
    yield verdicts.draws.where(lambda draw: draw.as_laid or not draw.counted)
    shorter = np.flatnonzero(dealer.cell != dealer.cell[verdicts.dealer_rows])
    fullest = runs(dealer.starts[dealer.cell[verdicts.dealer_rows[shorter]]], dealer.count[shorter])
    differs = dealer.flat(shorter) != dealer.numbers[fullest]
    disputes = np.zeros(len(hands), np.bool_)
    disputes[np.repeat(shorter, dealer.count[shorter])[differs]] = True
    yield disputes


def _totals(verdicts: Verdicts) -> Iterator[Mask]:
    hands, dealer = verdicts.hands, verdicts.hands.dealer_cards
    listed = {"player": hands.cards.values, "dealer": dealer.values.take(verdicts.dealer_rows)}
    for side, stated in hands.stated_totals.items():
        if stated.where(bool).any():
            yield judge(contradicts, listed[side], stated).where(bool)
    if hands.cards.unlisted.any():
        # The columns take a bare 21 for a drawn one, which its decisions may rule out.
        bare_21 = hands.cards.nth(0).where(lambda card: card == BARE_21)
        drew = judge(drew_a_card, hands.cards.values, hands.decisions).where(bool)
        yield bare_21 & hands.decisions.where(bool) & ~drew
    if dealer.unlisted.any():
        yield dealer.nth(1).where(lambda card: card == BLACKJACK_TOTAL)


def _seats(verdicts: Verdicts) -> Iterator[Mask]:
    hands, seats, hand = verdicts.hands, verdicts.hands.seats, verdicts.hand_ids
    numbered = hands.names("hand").given
    yield numbered != numbered[firsts(seats)][seats]
    yield hands.cards.cell != hands.cards.cell[firsts(hand)][hand]
    if size(hand) < len(hands):
        players = hands.names("player")
        bets = group(hand, players.codes)
        repeated = np.bincount(bets)[bets] > 1
        yield repeated & players.given
        yield ~anywhere(~repeated, hands.rounds)
    yield verdicts.split & (verdicts.hand_count == 1) & hands.names("seat").given
    yield _split_stakes_differ(verdicts)
    if not hands.names("seat").given.all():
        # Rows with no seat are known as one player's split only round by round.
        yield verdicts.split & ~hands.names("seat").given
    ranks = hands.cards.nth(0).numbers(lambda card: card.rank)
    bounds = [Column.of(each(ranks, seats)[seats] * verdicts.split) for each in (lowest, highest)]
    yield judge(_split_in_doubt, *bounds, Column.of(verdicts.hand_count), verdicts.rules).where(
        bool
    )


def _split_stakes_differ(verdicts: Verdicts) -> Mask:
    rows = np.flatnonzero(verdicts.split)
    players = verdicts.hands.names("player")
    seats, bets = verdicts.hands.seats[rows], verdicts.units("bet")[rows]
    # A row with no name may be anyone's at its seat.
    accounts = group(seats, players.codes[rows] * ~anywhere(~players.given[rows], seats))
    differs = np.zeros(len(verdicts.hands), np.bool_)
    differs[rows] = bets != bets[firsts(accounts)][accounts]
    return differs


def _plays(verdicts: Verdicts) -> Iterator[Mask]:
    hands, rules = verdicts.hands, verdicts.rules
    yield hands.results.where(lambda word: word is Result.SURRENDER) & ~hands.decisions.where(bool)
    yield verdicts.plays.where(lambda play: play.fault)
    yield judge(even_money_fault, verdicts.finishes, verdicts.up_cards, rules).where(bool)
    yield judge(_stakes_in_doubt, hands.amounts("bet"), hands.amounts("double"), rules).where(bool)
    raised = verdicts.split | (hands.cards.count > 2) | hands.cards.unlisted
    beaten = verdicts.ends.where(lambda ends: ends == {BLACKJACK})
    yield raised & beaten & judge(_spares_raised_seats, verdicts.up_cards, rules).where(bool)


def _payouts(verdicts: Verdicts) -> Iterator[Mask]:
    hands, log = verdicts.hands, verdicts.hands.log
    yield judge(_word_in_doubt, verdicts.outcomes, hands.results).where(bool)
    for field in log.layout.amounts:
        yield hands.amounts(field).where(lambda units: abs(units or 0) > LARGEST)
    if log.mapping.sums_seats:
        yield verdicts.split
    if log.mapping.payout_includes_insurance:
        yield verdicts.units("insurance") > 0
    if log.has_money:
        yield ~verdicts.paid_right(log.basis)


def _insurance(verdicts: Verdicts) -> Iterator[Mask]:
    log = verdicts.hands.log
    if not log.has("insurance"):
        return
    stakes = verdicts.units("insurance")
    offered = judge(insurance_offered, verdicts.up_cards, verdicts.rules).where(bool)
    yield (stakes > 0) & (~offered | (2 * stakes > verdicts.units("bet")) | verdicts.split)
    if log.has("insurance_payout"):
        may_win = verdicts.ends.where(lambda ends: BLACKJACK in ends)
        may_lose = verdicts.ends.where(lambda ends: ends != {BLACKJACK})
        net = np.where(may_win, insurance_due(stakes, True), insurance_due(stakes, False))
        yield (stakes > 0) & may_win & may_lose
        yield ~fits(verdicts.units("insurance_payout"), Due(net, net), stakes, log.basis)


def _split_in_doubt(low: int, high: int, hands: int, rules: Rules) -> bool:
    """Ranks of 0 stand for a seat that was not split. A picture of unknown rank hides others."""
    hides_others = hands > 2 and low != high and rules.split_by == "rank"
    return low > 0 and (hides_others or split_fault({low, high}, hands, rules) is not None)


def _stakes_in_doubt(bet: int | None, double: int | None, rules: Rules) -> bool:
    return bet is not None and bool(
        limit_broken(bet, rules) or double_stake_fault(bet, double or 0, rules)
    )


def _spares_raised_seats(up_card: int, rules: Rules) -> bool:
    return has_seen_blackjack(up_card, rules) or rules.dealer_blackjack_takes != "all"


def _word_in_doubt(settled: Outcome | None, word: Result | None) -> bool:
    return settled is None or not (word is None or word in RIGHT_WORDS[settled])
