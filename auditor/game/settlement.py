"""Work out what each bet is due.

The sums are plain integer arithmetic, so the same lines settle one stake or a column of them.
"""

from collections.abc import Sequence
from decimal import Decimal
from enum import auto
from functools import lru_cache
from typing import Any, Generic, NamedTuple

from auditor.base.cards import ACE
from auditor.base.money import Units, to_units
from auditor.base.vocabulary import QuickEnum, Result
from auditor.game.dealer import End
from auditor.game.play import Finish, State
from auditor.game.rules import Odds, Rules, odds

INSURANCE_PAYS = 2
_HALF = Odds(1, 2)


class Outcome(QuickEnum):
    """A hand is settled in one of these ways, which decides what its stake is due."""

    BLACKJACK = auto()
    WIN = auto()
    EVEN_MONEY = auto()
    STANDOFF = auto()
    LOSE = auto()
    BUST = auto()
    SURRENDER = auto()
    SURRENDER_TOO_LATE = auto()
    SEVENS_INSTEAD = auto()
    SEVENS_AND_WIN = auto()
    SEVENS_AND_STANDOFF = auto()
    SEVENS_AND_LOSE = auto()
    CASH_OUT = auto()
    BLACKJACK_CASH_OUT = auto()


BESIDE_THE_BONUS = {
    Outcome.SEVENS_INSTEAD: Outcome.STANDOFF,
    Outcome.SEVENS_AND_WIN: Outcome.WIN,
    Outcome.SEVENS_AND_STANDOFF: Outcome.STANDOFF,
    Outcome.SEVENS_AND_LOSE: Outcome.LOSE,
}
"""Apart from its bonus, a hand of three sevens is settled as this plain outcome."""
_WITH_BONUS_ON_TOP = {plain: sevens for sevens, plain in BESIDE_THE_BONUS.items()}
WINS = frozenset(
    {
        Outcome.BLACKJACK,
        Outcome.WIN,
        Outcome.EVEN_MONEY,
        Outcome.SEVENS_INSTEAD,
        Outcome.SEVENS_AND_WIN,
    }
)
LOSSES = frozenset({Outcome.LOSE, Outcome.BUST, Outcome.SURRENDER, Outcome.SURRENDER_TOO_LATE})
_NET_PER_STAKE = dict.fromkeys(WINS, 1) | dict.fromkeys(LOSSES, -1)

BEST_WITHOUT_CASH_OUT = {
    Outcome.CASH_OUT: Outcome.WIN,
    Outcome.BLACKJACK_CASH_OUT: Outcome.BLACKJACK,
}
"""The house sets the price of a cash-out, which lies between the lost stake and this outcome."""

RIGHT_WORDS: dict[Outcome, tuple[Result, ...]] = {
    Outcome.BLACKJACK: (Result.BLACKJACK, Result.WIN),
    Outcome.WIN: (Result.WIN,),
    Outcome.EVEN_MONEY: (Result.WIN, Result.BLACKJACK),
    Outcome.STANDOFF: (Result.STANDOFF,),
    Outcome.LOSE: (Result.LOSE,),
    Outcome.BUST: (Result.BUST, Result.LOSE),
    Outcome.SURRENDER: (Result.SURRENDER, Result.LOSE),
    Outcome.SURRENDER_TOO_LATE: (Result.LOSE, Result.SURRENDER),
    Outcome.SEVENS_INSTEAD: (Result.WIN,),
    Outcome.SEVENS_AND_WIN: (Result.WIN,),
    Outcome.SEVENS_AND_STANDOFF: (Result.STANDOFF, Result.WIN),
    Outcome.SEVENS_AND_LOSE: (Result.LOSE, Result.STANDOFF, Result.WIN),
    # A log may call a cash-out won or lost by its price.
    **dict.fromkeys(BEST_WITHOUT_CASH_OUT, tuple(Result)),
}
"""A log may rightly give any of these result words for each outcome."""


class Due(NamedTuple, Generic[Units]):
    """Any net sum in this range is right.

    The two ends differ only where a win falls between two coins, and for a cash-out.
    """

    least: Units
    most: Units


def nearest_due(right: Due[int], paid: int) -> int:
    """Return the right sum that is closest to the one that was paid."""
    return max(right.least, min(paid, right.most))


def outcome(hand: Finish, dealer: End, rules: Rules) -> Outcome:
    """Return how a finished hand is settled against the dealer's finished hand."""
    match hand.state:
        case State.BUST:
            return Outcome.BUST
        case State.EVEN_MONEY:
            return Outcome.EVEN_MONEY
        case State.CASHED_OUT:
            return Outcome.CASH_OUT
        case State.BLACKJACK_CASHED_OUT:
            return Outcome.BLACKJACK_CASH_OUT
        case State.SURRENDERED:
            too_late = dealer.blackjack and surrender_waits(rules)
            return Outcome.SURRENDER_TOO_LATE if too_late else Outcome.SURRENDER
        case State.THREE_SEVENS if rules.three_sevens == "instead":
            return Outcome.SEVENS_INSTEAD
        case State.THREE_SEVENS:
            return _WITH_BONUS_ON_TOP[_showdown(hand, dealer)]
        case State.BLACKJACK:
            return Outcome.STANDOFF if dealer.blackjack else Outcome.BLACKJACK
    return _showdown(hand, dealer)


def surrender_waits(rules: Rules) -> bool:
    """Return whether a surrender holds only once the dealer is known to have no blackjack."""
    return rules.surrender == "late"


def _showdown(hand: Finish, dealer: End) -> Outcome:
    if dealer.blackjack:
        return Outcome.LOSE
    if dealer.bust or hand.points > dealer.points:
        return Outcome.WIN
    return Outcome.STANDOFF if hand.points == dealer.points else Outcome.LOSE


@lru_cache(maxsize=1 << 14)
def outcomes(hand: Finish, ends: frozenset[End], rules: Rules) -> tuple[Outcome, ...]:
    """Return every outcome that a hand can have against the dealer's possible ends.

    More than one means that the hand depends on cards that the dealer has yet to draw.
    """
    possible = {outcome(hand, end, rules) for end in ends}
    return tuple(each for each in Outcome if each in possible)


def due(settled: Outcome, stake: Units, rules: Rules, coin: int) -> Due[Units]:
    """Return the net sums that are right. `coin` is the smallest unit of the stake's currency."""
    if settled is Outcome.BLACKJACK:
        return in_chips(stake, odds(rules.blackjack_pays), rules, coin)
    if settled is Outcome.SURRENDER:
        refund = in_chips(stake, _HALF, rules, coin)
        return Due(refund.least - stake, refund.most - stake)
    if settled in BEST_WITHOUT_CASH_OUT:
        return Due(-stake, due(BEST_WITHOUT_CASH_OUT[settled], stake, rules, coin).most)
    if settled in BESIDE_THE_BONUS:
        plain = due(BESIDE_THE_BONUS[settled], stake, rules, coin).least
        bonus = in_chips(stake, odds(rules.three_sevens_pays), rules, coin)
        return Due(plain + bonus.least, plain + bonus.most)
    net = stake * _NET_PER_STAKE.get(settled, 0)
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


class Stake(NamedTuple):
    """This is one player's money on one of a seat's hands."""

    bet: int
    with_double: int
    bust: bool


def taken_by_blackjack(stakes: Sequence[Stake], rules: Rules) -> int:
    """Return what a dealer's blackjack takes from one player, over all the hands of a seat."""
    busted = sum(stake.with_double for stake in stakes if stake.bust)
    left = [stake.bet for stake in stakes if not stake.bust]
    return {
        "all": sum(stake.with_double for stake in stakes),
        "original": max(stake.bet for stake in stakes),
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


def whole_stake(bet: Units, double: Units, double_stated: Any, doubled: Any) -> Units:
    """Return the stake with its double, which equals the bet unless the log states another.

    The two flags count as 0 or 1, so that this works on whole columns too.
    """
    added = double + bet * (1 - double_stated)
    stake: Units = bet + added * doubled
    return stake


def is_outside_limits(bet: Units, rules: Rules) -> Any:
    """Return whether an opening bet is below the table's minimum or above its maximum."""
    too_small = bet < to_units(rules.min_bet or Decimal(0))
    return too_small | (bet > to_units(rules.max_bet)) if rules.max_bet else too_small
