"""Decide how a hand ends against the dealer's, and which bonus it has earned."""

from enum import auto
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from auditor.base.vocabulary import QuickEnum, Result
from auditor.game.bonuses import Bonus, Claim
from auditor.game.dealer import LOWEST_BUST, End
from auditor.game.play import Finish, State
from auditor.game.rules import Rules
from auditor.game.values import JACKPOT, odds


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
