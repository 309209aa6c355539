"""Find the cards that a seat was dealt, on which its side bets are decided.

After a split, each hand begins with one card of the pair, or with one that was drawn. Where the
log cannot show which, a row has several possible deals.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import permutations, product
from typing import NamedTuple

import numpy as np

from auditor.base.cards import ACE, KING, TEN, Card
from auditor.base.columns import (
    Column,
    Ints,
    Mask,
    anywhere,
    first_where,
    group,
    group_sizes,
    lowest,
)
from auditor.checks.replay import Replay

UNKNOWN = Card(0)
_MOST_EQUAL_HANDS = 3  # A deal is made of three cards at most.

Deal = tuple[Card, Card, Card | None]
"""A seat's first two cards, and the next card of its first hand if there was one."""
_UNKNOWN_DEAL: Deal = (UNKNOWN, UNKNOWN, UNKNOWN)
_BLACKJACKS: list[Deal] = [
    (first, second, None)
    for rank in range(TEN, KING + 1)
    for first, second in permutations([Card(ACE), Card(rank)])
]


class Deals(NamedTuple):
    """Every possible deal of some rows, with the row that each belongs to."""

    rows: Ints
    cards: dict[str, Column[Card | None]]
    """By the names that pay tables give them."""

    def take(self, some: Mask) -> "Deals":
        """Return some of the deals."""
        return Deals(self.rows[some], {name: each.take(some) for name, each in self.cards.items()})


class _Hand(NamedTuple):
    """What tells one hand of a split from another."""

    name: str
    first: Card
    second: Card
    values: tuple[int, ...]


def deals_of(replay: Replay, staked: Mask) -> Deals:
    """Return every deal that the rows with a side bet may have had."""
    bets = replay.bets
    # A hand that is only a total, or is not whole, has no first cards to go by.
    unknown = staked & (bets.cards.unlisted | ~bets.whole | _beside_unreadable_half(replay))
    may_be_split = staked & ~unknown & (replay.split | _may_be_half(replay))
    first, second = _two_numbered_hands(replay, may_be_split)
    may_be_split &= first < 0
    plain = np.flatnonzero(staked & ~unknown & ~may_be_split)
    is_blackjack = staked & bets.cards.unlisted & bets.values.among((ACE, TEN)) & ~replay.split
    others = [(at, _UNKNOWN_DEAL) for at in np.flatnonzero(unknown & ~is_blackjack).tolist()]
    others += product(np.flatnonzero(is_blackjack).tolist(), _BLACKJACKS)
    others += _after_splits(replay, may_be_split)

    rows = np.append(plain, np.array([at for at, _ in others], np.int64))
    is_split = first[rows] >= 0
    first_hand, second_hand = (
        bets.cards.take(np.where(is_split, each[rows], rows)) for each in (first, second)
    )
    listed = first_hand.first, second_hand.nth(1 - is_split), first_hand.nth(2 - is_split)
    cards = {}
    for position, name in enumerate(("p1", "p2", "p3")):
        own = listed[position].map(lambda card: card if card.rank else None)
        added = Column.listing(deal[position] for _, deal in others)
        cards[name] = own.replaced(np.arange(len(plain), len(rows)), added)
    return Deals(rows, cards)


def _two_numbered_hands(replay: Replay, among: Mask) -> tuple[Ints, Ints]:
    """Return a row of the first hand and one of the second where a seat split once, else -1.

    Most splits are such, and a large log has too many of them for the loop in `_after_splits`.
    """
    bets = replay.bets
    rows = np.flatnonzero(anywhere(among & (bets.seat_names > 0), bets.boxes))
    boxes, order = group(bets.boxes[rows]), bets.hand_order[rows]
    is_first = order == lowest(order, boxes)[boxes]
    is_plain = (
        replay.played[rows] & (bets.hand_count[rows] == 2) & bets.hand_names.take(rows).where()
    )
    is_plain = ~anywhere(~is_plain | bets.cards.unlisted[rows], boxes) & anywhere(~is_first, boxes)
    first, second = np.full((2, len(bets)), -1)
    first[rows[is_plain]] = rows[first_where(is_first, boxes)[is_plain]]
    second[rows[is_plain]] = rows[first_where(~is_first, boxes)[is_plain]]
    return first, second


def _beside_unreadable_half(replay: Replay) -> Mask:
    """Return the rows with no seat whose split may show only on a row that cannot be read."""
    bets = replay.bets
    rows: Mask = (bets.seat_names == 0) & ~bets.decisions.where()
    if (rows & bets.damaged).any():
        return rows & anywhere(bets.damaged, group(bets.boxes, bets.players))
    return np.zeros_like(rows)


def _may_be_half(replay: Replay) -> Mask:
    """Return the rows that another could be the other half of, although no row says so."""
    bets = replay.bets
    rows: Mask = (bets.seat_names == 0) & (bets.players > 0)
    if rows.any():
        rows &= group_sizes(group(bets.boxes, bets.players, replay.first_values)) > 1
    return rows | replay.maybe_split | replay.begin_alike


def _after_splits(replay: Replay, may_be_split: Mask) -> Iterator[tuple[int, Deal]]:
    if not may_be_split.any():
        return
    bets = replay.bets
    rows = np.flatnonzero(anywhere(may_be_split, bets.boxes) & (replay.played | bets.void))
    listed = bets.cards.take(rows)
    columns = bets.hand_names.at(rows), listed.first.at(), listed.nth(1).at(), bets.values.at(rows)
    hands = dict(zip(rows.tolist(), map(_Hand, *columns), strict=True))
    # With no seat, any other hand of the player that begins with such a card may be the other half.
    seatless = bets.seat_names[rows] == 0
    first_values = listed.first.numbers(lambda card: card.value)
    owners = group(bets.boxes[rows], bets.players[rows] * seatless, first_values * seatless)
    # Equal rows with no hand number may be equal hands, unless they are different players'.
    equal = Counter(zip(owners.tolist(), bets.players[rows].tolist(), hands.values(), strict=True))
    near: dict[int, Counter[_Hand]] = defaultdict(Counter)
    for (owner, _, hand), times in equal.items():
        near[owner][hand] = max(near[owner][hand], min(times, _MOST_EQUAL_HANDS))

    positions, third_cards = np.flatnonzero(may_be_split[rows]), listed.nth(2)
    for nth, at in zip(positions.tolist(), rows[positions].tolist(), strict=True):
        own, others = hands[at], near[owners[nth]]
        if seatless[nth] or not replay.split[at]:
            held = [hand for hand in others.elements() if hand.first.rank]
            deals = {deal for deal in _deals_among(held, own) if own.first in deal[:2]}
            if not replay.split[at]:
                deals.add(
                    (own.first, own.second, third_cards[nth] if third_cards[nth].rank else None)
                )
        else:
            held = [hand for hand in others for _ in range(1 if hand.name else others[hand])]
            deals = _at_a_seat(own, held, int(bets.hand_count[at]))
        yield from ((at, deal) for deal in deals or [_UNKNOWN_DEAL])


def _at_a_seat(own: _Hand, hands: list[_Hand], hand_count: int) -> set[Deal]:
    if any(hand.first.is_total or not hand.first.rank for hand in hands):
        return set()
    if len(hands) < max(hand_count, 2):
        hands = hands * 2  # Some rows stand for two hands with the same cards.
    return set(_deals_among(hands, own))


def _deals_among(hands: list[_Hand], own: _Hand) -> Iterator[Deal]:
    """Yield each deal from which a split may have made these hands."""
    # Only the first hand is sure to begin with a card of the pair.
    for first in {own} if own.name.lstrip("0") == "1" else set(hands):
        others = Counter(hand.first for hand in hands) - Counter([first.first])
        yield from ((first.first, other, first.second) for other in others)
        # In a resplit, the first hand's next card may have gone to begin a further hand.
        twice = ((card, card) for card, times in others.items() if times > 1)
        yield from ((first.first, *cards) for cards in (*permutations(others, 2), *twice))
