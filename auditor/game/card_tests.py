"""Judge the tests of a pay table's line on cards of which a log may show only a part.

A test is unclear if the cards can be read in a way that passes it and in a way that fails it.
"""

from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum
from functools import cache, lru_cache
from typing import NamedTuple

from auditor.base.cards import (
    ACE,
    BUST_TOTAL,
    DIAMONDS,
    HEARTS,
    JACK,
    KING,
    PICTURE,
    QUEEN,
    RANKS_BY_NAME,
    SUITS_BY_LETTER,
    TEN,
    TOTALS_FROM,
    Card,
    Values,
)
from auditor.game.totals import BEST

RANKS, SUITS = tuple(RANKS_BY_NAME.values()), tuple(SUITS_BY_LETTER.values())
TEN_VALUES = (TEN, JACK, QUEEN, KING)
RED = (HEARTS, DIAMONDS)
_BUSTS = range(22, 27)  # A dealer draws on 16 at most, and so ends on 26 at most.


class Holds(IntEnum):
    """Whether a test holds.

    Of several tests, the lowest answer counts. So a dealer owes no card to a line that the log
    cannot decide anyway.
    """

    NO = 0
    UNCLEAR = 1
    """The log does not show enough of the cards."""
    WAITS = 2
    """It depends on a card that the dealer has not drawn."""
    YES = 3


class Seen(NamedTuple):
    """A card that has one of these ranks and one of these suits."""

    ranks: tuple[int, ...] = RANKS
    suits: tuple[int, ...] = SUITS

    def is_surely(self, other: "Seen") -> bool:
        """Return whether every reading of this card is also one of the other."""
        return set(self.ranks) <= set(other.ranks) and set(self.suits) <= set(other.suits)

    def may_be(self, other: "Seen") -> bool:
        """Return whether this card and the other have a reading in common."""
        return bool(set(self.ranks) & set(other.ranks) and set(self.suits) & set(other.suits))


SeenCards = tuple[Seen, ...]
ANY_CARD = Seen()


class Tests(NamedTuple):
    """A line's tests on its cards. Those that are empty do not apply."""

    pattern: SeenCards = ()
    same: tuple[str, ...] = ()
    total: range | None = None
    hard_total: range | None = None
    card_count: range | None = None
    run: bool = False


@cache
def seen(card: Card, tens_by_value: bool) -> Seen:
    """Return what a log's card may be. With `tens_by_value`, a ten may be any picture."""
    vague = {0: RANKS, PICTURE: (JACK, QUEEN, KING), TEN: TEN_VALUES if tens_by_value else (TEN,)}
    return Seen(vague.get(card.rank, (card.rank,)), (card.suit,) if card.suit else SUITS)


@lru_cache(maxsize=1 << 14)
def seen_by_value(values: Values) -> SeenCards:
    """Return what some cards may be if only their values are known."""
    return tuple([seen(Card(value), True) for value in sorted(values)])


@lru_cache(maxsize=1 << 17)
def holds(tests: Tests, cards: SeenCards) -> Holds:
    """Return whether all of a line's tests hold on some cards."""
    found = Holds.YES
    by_total = any(card.ranks[0] >= TOTALS_FROM for card in cards)
    for each in _on_a_total(tests, cards) if by_total else _on_cards(tests, cards):
        if not each:
            return Holds.NO
        found = min(found, each)
    return found


def for_all(readings: Iterable[bool]) -> Holds:
    """Return how a test holds, given whether it does under each reading."""
    found = set(readings)
    if len(found) > 1:
        return Holds.UNCLEAR
    return Holds.YES if True in found else Holds.NO


def _on_cards(tests: Tests, cards: SeenCards) -> Iterator[Holds]:
    if tests.card_count:
        yield for_all([len(cards) in tests.card_count])
    for shared in tests.same:
        yield _share(cards, shared)
    if tests.total:
        yield for_all(best in tests.total for _, best in _totals(cards))
    if tests.hard_total:
        yield for_all(hard in tests.hard_total for hard, _ in _totals(cards))
    if tests.pattern:
        yield _are(cards, tests.pattern)
    if tests.run:
        yield _is_run(tuple([card.ranks for card in cards]))


def _on_a_total(tests: Tests, cards: SeenCards) -> Iterator[Holds]:
    """Judge a hand of which the log gives the total in place of the cards."""
    stated = max(card.ranks[0] for card in cards)
    points = _BUSTS if stated == BUST_TOTAL.rank else [stated - TOTALS_FROM]
    if tests.total:
        yield for_all(best in tests.total for best in points)
    if tests.hard_total:
        soft = [best - 10 for best in points if 12 <= best <= BEST]
        yield for_all(hard in tests.hard_total for hard in (*points, *soft))
    if tests.card_count:
        fewest = 3 if min(points) > BEST else 2
        yield for_all(held in tests.card_count for held in range(fewest, max(points) + 1))
    if tests.pattern and all(best not in points for _, best in _totals(tests.pattern)):
        yield Holds.NO
    if tests.pattern or tests.same or tests.run:
        yield Holds.UNCLEAR


def _totals(cards: SeenCards) -> set[tuple[int, int]]:
    """Return each total that some cards may make, with its aces as 1 and at its best."""
    return _totals_of_ranks(tuple([card.ranks for card in cards]))


@lru_cache(maxsize=1 << 14)
def _totals_of_ranks(cards: tuple[tuple[int, ...], ...]) -> set[tuple[int, int]]:
    sums = {(0, False)}
    for ranks in cards:
        values = {min(rank, TEN) for rank in ranks}
        sums = {(hard + value, ace or value == ACE) for hard, ace in sums for value in values}
    return {(hard, hard + 10 if ace and hard + 10 <= BEST else hard) for hard, ace in sums}


def _share(cards: SeenCards, shared: str) -> Holds:
    if len(cards) < 2:
        return Holds.YES
    if shared == "colour":
        choices = [{int(suit in RED) for suit in card.suits} for card in cards]
    else:
        choices = [set(card.ranks if shared == "rank" else card.suits) for card in cards]
    if not set.intersection(*choices):
        return Holds.NO
    return Holds.YES if len(set.union(*choices)) == 1 else Holds.UNCLEAR


@lru_cache(maxsize=1 << 12)
def _is_run(ranks: tuple[tuple[int, ...], ...]) -> Holds:
    if len(ranks) < 2:
        return Holds.YES
    ladder, cards = [Seen((rank,)) for rank in (*RANKS, ACE)], tuple(map(Seen, ranks))
    starts = range(len(ladder) - len(cards) + 1)
    return max((_are(cards, tuple(ladder[at:][: len(cards)])) for at in starts), default=Holds.NO)


def _are(cards: SeenCards, pattern: SeenCards) -> Holds:
    if len(cards) != len(pattern) or not _can_pair(cards, pattern, Seen.may_be):
        return Holds.NO
    return Holds.YES if _can_pair(cards, pattern, Seen.is_surely) else Holds.UNCLEAR


def _can_pair(cards: SeenCards, pattern: SeenCards, fits: Callable[[Seen, Seen], bool]) -> bool:
    """Return whether each card can take a place of its own in the pattern."""
    if not cards:
        return True
    return any(
        fits(cards[0], place) and _can_pair(cards[1:], pattern[:at] + pattern[at + 1 :], fits)
        for at, place in enumerate(pattern)
        if place not in pattern[:at]
    )
