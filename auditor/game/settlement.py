"""Work out what each bet is due, and which stakes a table takes.

The sums are plain integer arithmetic, so the same lines settle one stake or a column of them.
"""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any, Generic, NamedTuple

from auditor.base.cards import ACE
from auditor.base.money import Units, to_units
from auditor.game.outcomes import BEST_WITHOUT_CASH_OUT, LOSSES, WINS, Outcome, Ruling
from auditor.game.rules import Rules
from auditor.game.values import Odds, odds

INSURANCE_PAYS = 2
_HALF = Odds(1, 2)


class Due(NamedTuple, Generic[Units]):
    """Any net sum in this range is right.

    The two ends differ only where a win falls between two coins, and for a cash-out.
    """

    least: Units
    most: Units


class Stakes(NamedTuple, Generic[Units]):
    """What one player has on one hand."""

    whole: Units
    """A win is paid on the opening bet with its double, whether they are free or not."""
    money: Units
    """Only this part is the player's own, and can be lost or handed back."""
    opening_money: Units
    """His own money in the opening bet."""


def stakes_of(
    bet: Units, double: Units, doubled: Any, free_double: Any, free_hand: Any
) -> Stakes[Units]:
    """Return the stakes on a hand. A free double equals the bet, whatever the log states.

    The flags count as 0 or 1, so that this works on whole columns too.
    """
    paid_for = double * doubled * (1 - free_double)
    opening_money = bet * (1 - free_hand)
    return Stakes(bet + paid_for + bet * free_double, opening_money + paid_for, opening_money)


def due(settled: Ruling, stakes: Stakes[Units], rules: Rules, coin: int) -> Due[Units]:
    """Return the net sums that are right. `coin` is the smallest unit of the stake's currency."""
    outcome, bonus = settled
    if outcome in BEST_WITHOUT_CASH_OUT:
        best = BEST_WITHOUT_CASH_OUT[outcome]
        plain_win, with_bonus = (
            due(Ruling(best, each), stakes, rules, coin).most for each in (None, bonus)
        )
        # This is the larger of the two, also where they are columns.
        return Due(-stakes.money, plain_win + (with_bonus - plain_win) * (with_bonus > plain_win))
    if bonus is None:
        return _due_without_bonus(outcome, stakes, rules, coin)
    won = in_chips(stakes.whole, odds(bonus.pays), rules, coin)
    if bonus.wins != "on-top":
        return won
    plain = _due_without_bonus(outcome, stakes, rules, coin)
    return Due(plain.least + won.least, plain.most + won.most)


def _due_without_bonus(
    outcome: Outcome, stakes: Stakes[Units], rules: Rules, coin: int
) -> Due[Units]:
    if outcome is Outcome.BLACKJACK:
        return in_chips(stakes.whole, odds(rules.blackjack_pays), rules, coin)
    if outcome is Outcome.SURRENDER:
        refund = in_chips(stakes.money, _HALF, rules, coin)
        return Due(refund.least - stakes.money, refund.most - stakes.money)
    if outcome in LOSSES:
        net = -(stakes.opening_money if outcome is Outcome.RESCUE else stakes.money)
    else:
        net = stakes.whole * (outcome in WINS)
    return Due(net, net)


def at_odds(stake: Units, ratio: Odds, coin: int) -> Due[Units]:
    """Return a win at the given odds. Between two of the smallest coins, either is right."""
    # The step is the coin, or 1 where a finer stake shows that the house does not round to coins.
    # It is chosen by arithmetic, because the stake may be one number or a column.
    step = 1 + (coin - 1) * (stake % coin == 0)
    return _between_steps(stake, ratio, step)


def in_chips(stake: Units, ratio: Odds, rules: Rules, coin: int) -> Due[Units]:
    """Return a win at the given odds, rounded as the house rounds to its smallest chip."""
    if rules.rounding == "exact":
        return at_odds(stake, ratio, coin)
    down, up = _between_steps(stake, ratio, to_units(rules.chip))
    return Due(down, down) if rules.rounding == "down" else Due(up, up)


def _between_steps(stake: Units, ratio: Odds, step: Units | int) -> Due[Units]:
    exact = stake * ratio.wins
    return Due(exact // ratio.per // step * step, -(-exact // ratio.per // step) * step)


def taken_by_blackjack(hands: Sequence[tuple[Stakes[int], Outcome]], rules: Rules) -> int:
    """Return what a dealer's blackjack takes from one player, over his lost hands at a seat."""
    busted = sum(stakes.money for stakes, outcome in hands if outcome is Outcome.BUST)
    left = [stakes.opening_money for stakes, outcome in hands if outcome is not Outcome.BUST]
    return {
        "all": sum(stakes.money for stakes, _ in hands),
        "original": max((stakes.opening_money for stakes, _ in hands), default=0),
        "busted-plus-one": busted + max(left, default=0),
        "original-and-busted": busted + sum(left),
    }[rules.dealer_blackjack_takes]


def insurance_offered(up_card: int, rules: Rules) -> bool:
    """Return whether the house offers insurance against this up-card."""
    return rules.insurance and up_card == ACE


def most_insurance(bet: Units, coin: int) -> Units:
    """Return the largest insurance that a bet allows, which is half of it, rounded up."""
    return at_odds(bet, _HALF, coin).most


def insurance_due(stake: Units, dealer_blackjack: bool) -> Units:
    """Return the net win or loss of an insurance stake."""
    return stake * (INSURANCE_PAYS if dealer_blackjack else -1)


def size_of_double(bet: Units, double: Units, is_stated: Any) -> Units:
    """Return the size of a double, which equals the bet unless the log states another."""
    size: Units = double + bet * (1 - is_stated)
    return size


def is_outside_limits(
    stake: Units, least: Decimal | None, most: Decimal | None, step: Decimal | None = None
) -> Any:
    """Return whether a stake is below the minimum, above the maximum, or off the step."""
    outside = stake < to_units(least or Decimal(0))
    if most:
        outside |= stake > to_units(most)
    if step:
        outside |= stake % to_units(step) != 0
    return outside
