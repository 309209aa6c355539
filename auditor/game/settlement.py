"""Settle a bet: how its hand ends against the dealer's, and what its stakes are then due.

The sums are plain integer arithmetic, so the same lines settle one stake or a column of them.
"""

from collections.abc import Sequence
from decimal import Decimal
from enum import auto
from fractions import Fraction
from functools import lru_cache
from typing import Any, Generic, NamedTuple

from auditor.base.cards import ACE
from auditor.base.money import Units, to_units
from auditor.base.vocabulary import QuickEnum, Result
from auditor.game.bonuses import Bonus, Claim
from auditor.game.dealer import LOWEST_BUST, End
from auditor.game.play import Finish, State
from auditor.game.rules import Rules
from auditor.game.values import JACKPOT, Odds, odds

INSURANCE_PAYS = 2
HALF = Odds(1, 2)


class Outcome(QuickEnum):
    """The way in which a hand is settled, which decides what its stake is due."""

    BLACKJACK = auto()
    WIN = auto()
    EVEN_MONEY = auto()
    STANDOFF = auto()
    LOSE = auto()
    BUST = auto()
    SURRENDER = auto()
    SURRENDER_TOO_LATE = auto()
    RESCUE = auto()
    CASH_OUT = auto()
    BLACKJACK_CASH_OUT = auto()


WINS = frozenset({Outcome.BLACKJACK, Outcome.WIN, Outcome.EVEN_MONEY})
LOSSES = frozenset(
    {Outcome.LOSE, Outcome.BUST, Outcome.SURRENDER, Outcome.SURRENDER_TOO_LATE, Outcome.RESCUE}
)
BEST_WITHOUT_CASH_OUT = {
    Outcome.CASH_OUT: Outcome.WIN,
    Outcome.BLACKJACK_CASH_OUT: Outcome.BLACKJACK,
}
"""The house sets the price of a cash-out, which lies between the lost stake and this outcome."""

_WHATEVER_THE_DEALER_HAS = {
    State.BUST: Outcome.BUST,
    State.EVEN_MONEY: Outcome.EVEN_MONEY,
    State.RESCUED: Outcome.RESCUE,
    State.CASHED_OUT: Outcome.CASH_OUT,
    State.BLACKJACK_CASHED_OUT: Outcome.BLACKJACK_CASH_OUT,
}
_RIGHT_WORDS: dict[Outcome, tuple[Result, ...]] = {
    Outcome.BLACKJACK: (Result.BLACKJACK, Result.WIN),
    Outcome.WIN: (Result.WIN,),
    Outcome.EVEN_MONEY: (Result.WIN, Result.BLACKJACK),
    Outcome.STANDOFF: (Result.STANDOFF,),
    Outcome.LOSE: (Result.LOSE,),
    Outcome.BUST: (Result.BUST, Result.LOSE),
    Outcome.SURRENDER: (Result.SURRENDER, Result.LOSE),
    Outcome.SURRENDER_TOO_LATE: (Result.LOSE, Result.SURRENDER),
    Outcome.RESCUE: (Result.SURRENDER, Result.LOSE),
    # A log may call a cash-out won or lost by its price.
    **dict.fromkeys(BEST_WITHOUT_CASH_OUT, tuple(Result)),
}


class Ruling(NamedTuple):
    """A hand's outcome, with the bonus that it has earned."""

    outcome: Outcome
    bonus: Bonus | None = None

    @property
    def is_jackpot(self) -> bool:
        """Whether the hand may be paid any sum above what its ruling gives."""
        return self.bonus is not None and self.bonus.pays == JACKPOT

    @property
    def right_words(self) -> tuple[Result, ...]:
        """A log may rightly give any of these results, by the outcome or by the money."""
        words = _RIGHT_WORDS[self.outcome]
        if self.bonus and self.bonus.wins == "on-top" and self.outcome not in WINS:
            return *words, Result.STANDOFF, Result.WIN
        stays = self.bonus and not odds(self.bonus.pays).wins
        return (*words, Result.STANDOFF) if stays else words


def surrender_waits(rules: Rules) -> bool:
    """Return whether a surrender holds only once the dealer is known to have no blackjack."""
    return rules.surrender == "late"


class Possibility(NamedTuple):
    """One way in which a hand may have ended."""

    finish: Finish
    """It has only the bonuses that it is taken to have earned."""
    ruling: Ruling
    waits: bool
    """Such a hand depends on cards that the dealer has yet to draw."""


@lru_cache(maxsize=1 << 14)
def possibilities(hand: Finish, ends: frozenset[End], rules: Rules) -> tuple[Possibility, ...]:
    """Return each ruling that a hand can get, whichever cards are unknown or not yet drawn.

    The first takes no bonus for granted.
    """
    found: dict[object, Possibility] = {}
    for finish in _with_bonuses_decided(hand):
        own = rulings(finish, ends, rules)
        for each in own:
            possible = Possibility(finish, each, len(own) > 1)
            found.setdefault((_price(each, rules), possible.waits), possible)
    return tuple(found.values())


def _with_bonuses_decided(hand: Finish) -> list[Finish]:
    """Return the hand under each reading of the cards that its bonuses need."""
    if hand.state in _WHATEVER_THE_DEALER_HAS:
        return [hand]
    charlies = [hand.charlie]
    if hand.charlie and hand.charlie.unclear:
        charlies = [None, Claim(hand.charlie.bonus)]
    return [
        hand._replace(claims=claims, charlie=charlie)
        for charlie in charlies
        for claims in _that_hold(hand.claims)
    ]


def _that_hold(claims: tuple[Claim, ...]) -> list[tuple[Claim, ...]]:
    """Return each choice of the claims that hold, as far as the first that decides the bonus."""
    if not claims:
        return [()]
    (bonus, unclear), later = claims[0], _that_hold(claims[1:])
    holding = [(Claim(bonus), *each) for each in (later if bonus.only_against_blackjack else [()])]
    return [*later, *holding] if unclear else holding


def rulings(hand: Finish, ends: frozenset[End], rules: Rules) -> tuple[Ruling, ...]:
    """Return every ruling that a hand can get against the dealer's possible ends."""
    by_price: dict[object, Ruling] = {}
    for end in sorted(ends):
        found = ruling(hand, end, rules)
        by_price.setdefault(_price(found, rules), found)
    return tuple(sorted(by_price.values(), key=lambda each: each.outcome.value))


def ruling(hand: Finish, dealer: End, rules: Rules) -> Ruling:
    """Return how a hand is settled against the dealer's finished hand, if its claims all hold."""
    plain = Ruling(_outcome(hand, dealer, rules))
    bonuses = [claim.bonus for claim in hand.claims]
    if plain.outcome in BEST_WITHOUT_CASH_OUT:
        paying = (each for each in bonuses if each.pays != JACKPOT)
        best = max(paying, key=lambda each: Fraction(*odds(each.pays)), default=None)
        return Ruling(plain.outcome, best)
    if hand.charlie and not dealer.blackjack:
        plain = Ruling(Outcome.WIN, hand.charlie.bonus)
    earned = (each for each in bonuses if dealer.blackjack or not each.only_against_blackjack)
    return _with_bonus(plain, next(earned, None), hand, dealer)


def _with_bonus(plain: Ruling, bonus: Bonus | None, hand: Finish, dealer: End) -> Ruling:
    if bonus is None:
        return plain
    if bonus.wins == "on-top":
        return Ruling(plain.outcome, bonus)
    is_paid = {
        "if-won": plain.outcome in WINS,
        "always": True,
        "unless-blackjack": not dealer.blackjack,
    }[bonus.wins]
    won = Outcome.BLACKJACK if hand.state is State.BLACKJACK else Outcome.WIN
    return Ruling(won, bonus) if is_paid else plain


def _price(settled: Ruling, rules: Rules) -> object:
    """Return something that is equal for two rulings if they pay the same."""
    outcome, bonus = settled
    if settled.is_jackpot:
        return settled
    if bonus and bonus.wins == "on-top":
        return outcome, Fraction(*odds(bonus.pays))
    usual = {Outcome.WIN: "1:1", Outcome.BLACKJACK: rules.blackjack_pays}
    pays = bonus.pays if bonus else usual.get(outcome)
    return Fraction(*odds(pays)) if pays else outcome


def _outcome(hand: Finish, dealer: End, rules: Rules) -> Outcome:
    if hand.state in _WHATEVER_THE_DEALER_HAS:
        return _WHATEVER_THE_DEALER_HAS[hand.state]
    if hand.state is State.SURRENDERED:
        too_late = dealer.blackjack and surrender_waits(rules)
        return Outcome.SURRENDER_TOO_LATE if too_late else Outcome.SURRENDER
    if hand.state is State.BLACKJACK:
        return Outcome.STANDOFF if dealer.blackjack else Outcome.BLACKJACK
    if dealer.blackjack:
        return Outcome.LOSE
    if dealer.points == LOWEST_BUST and rules.dealer_22 == "standoff":
        return Outcome.STANDOFF
    if dealer.bust or hand.points > dealer.points:
        return Outcome.WIN
    is_standoff = hand.points == dealer.points and rules.ties == "standoff"
    return Outcome.STANDOFF if is_standoff else Outcome.LOSE


class Unchecked(QuickEnum):
    """Why a stake is unverified although no finding stands on it."""

    # Nothing can judge the stake.
    UNKNOWN_BET = auto()
    NO_COLUMN = auto()
    # Its payout is right under some readings of an open fact, and wrong under others.
    CARDS_UNCLEAR = auto()
    TOTAL_UNCLEAR = auto()
    FREE_STAKE = auto()
    SPLIT_UNCLEAR = auto()
    DOUBLE_UNCLEAR = auto()
    RULES_UNCLEAR = auto()
    JACKPOT = auto()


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
        refund = in_chips(stakes.money, HALF, rules, coin)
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
    return at_odds(bet, HALF, coin).most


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
