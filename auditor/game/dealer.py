"""Follow the dealer's work, in which he has no choice: the order of the deal, and his draw."""

from enum import IntEnum
from functools import cache, lru_cache
from typing import NamedTuple

from auditor.base.cards import ACE, TEN, Values
from auditor.game.rules import Rules
from auditor.game.totals import BEST, Total, is_ace_and_ten, total

STANDS_ON = 17


class End(NamedTuple):
    """The points on which the dealer's hand ends, with or without a blackjack."""

    points: int
    blackjack: bool = False

    @property
    def bust(self) -> bool:
        """Return whether the dealer went over 21."""
        return self.points > BEST


BLACKJACK = End(BEST, blackjack=True)
LOWEST_BUST = BEST + 1
"""Some tables do not count the dealer's 22 as a bust, so it is told apart from any higher total."""


class Draw(NamedTuple):
    """What the rules make of the dealer's cards."""

    counted: int
    """The number of cards that count. Any others were drawn on a standing total, and are burnt."""
    total: Total
    """The total of the cards that count."""
    ends: frozenset[End]
    """A finished hand has one end. An unfinished one has every end that it could still reach."""
    with_surplus: End | None
    """The total with the surplus cards, if the dealer drew too many."""

    @property
    def finished(self) -> bool:
        """Return whether only one end is possible for the dealer's hand."""
        return len(self.ends) == 1

    @property
    def mistaken_ends(self) -> frozenset[End]:
        """Return the total on which a dealer who drew too many or too few cards will have paid."""
        if self.with_surplus:
            return frozenset({self.with_surplus})
        stopped_short = not self.finished and self.counted > 1
        return frozenset({End(self.total.points)} if stopped_short else ())


def must_draw(so_far: Total, rules: Rules) -> bool:
    """Return whether the rules make the dealer take another card on this total."""
    if so_far.points == STANDS_ON:
        return so_far.soft and rules.dealer_hits_soft_17
    return so_far.points < STANDS_ON


@lru_cache(maxsize=1 << 16)
def passes_soft_17(values: Values) -> bool:
    """Return whether the dealer's cards made a soft 17 at any point of his draw."""
    totals = (total(values[:held]) for held in range(2, len(values) + 1))
    return ACE in values and any(each == (STANDS_ON, True) for each in totals)


def has_seen_blackjack(up_card: int | None, rules: Rules) -> bool:
    """Return whether a dealer with a blackjack knew of it before play, as far as the log shows."""
    return peeks_under(up_card or TEN, rules)


def peeks_under(up_card: int, rules: Rules) -> bool:
    """Return whether the dealer checks his hole card for a blackjack under this up-card."""
    if up_card == ACE:
        return rules.hole_card in ("peek", "peek-ace")
    return up_card == TEN and rules.hole_card == "peek"


@lru_cache(maxsize=1 << 16)
def follow_draw(values: Values, rules: Rules, play_went_on: bool = False) -> Draw:
    """Apply the drawing rules to the dealer's cards, up-card first, however many they are."""
    counted = 0
    while counted < len(values) and must_draw(total(values[:counted]), rules):
        counted += 1
    lawful = values[:counted]
    reached = total(lawful)
    if must_draw(reached, rules):
        ends = _ends_within_reach(reached, rules)
        if _could_become_blackjack(lawful, rules, play_went_on):
            ends |= {BLACKJACK}
    else:
        ends = frozenset({End(reached.points, is_ace_and_ten(lawful))})
    with_surplus = End(total(values).points) if counted < len(values) else None
    return Draw(counted, reached, ends, with_surplus)


def _could_become_blackjack(values: Values, rules: Rules, play_went_on: bool) -> bool:
    if values not in ((), (ACE,), (TEN,)):
        return False
    # A dealer who peeks and finds a blackjack ends the round there.
    return not (values and play_went_on and peeks_under(values[0], rules))


@cache
def _ends_within_reach(so_far: Total, rules: Rules) -> frozenset[End]:
    if not must_draw(so_far, rules):
        return frozenset({End(min(so_far.points, LOWEST_BUST + 1))})
    held = (ACE, so_far.points - 11) if so_far.soft else (so_far.points,)
    return frozenset().union(
        *(_ends_within_reach(total((*held, card)), rules) for card in range(ACE, TEN + 1))
    )


class Stage(IntEnum):
    """The stages of a deal, in their order. Within one, the seats go by their numbers."""

    FIRST_CARDS = 0
    UP_CARD = 1
    SECOND_CARDS = 2
    HOLE_CARD = 3
    PLAY = 4
    DEALER_DRAWS = 5


def stage_of_card(held: int, to_dealer: bool, rules: Rules) -> Stage:
    """Return the stage at which a seat, or the dealer, that holds so many cards gets the next."""
    if not to_dealer:
        return (Stage.FIRST_CARDS, Stage.SECOND_CARDS, Stage.PLAY)[min(held, 2)]
    if held == 0:
        return Stage.UP_CARD
    return Stage.HOLE_CARD if held == 1 and rules.hole_card != "none" else Stage.DEALER_DRAWS
