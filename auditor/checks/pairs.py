"""Find the two cards that a seat was dealt, on which its side bets are decided.

After a split, each hand begins with one card of the pair, or with one that was drawn.
"""

from collections import Counter, defaultdict
from itertools import combinations

import numpy as np

from auditor.base.cards import Card
from auditor.base.columns import Mask, group, group_sizes
from auditor.checks.replay import Bet, Replay

Pair = tuple[Card, Card]


def pairs_in_doubt(replay: Replay, staked: Mask) -> dict[int, set[Pair]]:
    """Return every pair that a row may have been dealt, unless that is its first two cards.

    The set is empty where the log cannot say.
    """
    bets = replay.bets
    # A hand that is only a total, or is not whole, has no first two cards to go by.
    unknown = staked & (bets.first_cards.where(lambda card: card.is_total) | ~bets.whole)
    pairs: dict[int, set[Pair]] = {at: set() for at in np.flatnonzero(unknown).tolist()}
    in_doubt = replay.split.copy()
    if not bets.seat_names.all():
        first_values = bets.first_cards.numbers(lambda card: card.value)
        # Only a row with a possible other half is worth a closer look.
        has_a_match = group_sizes(group(bets.boxes, bets.players, first_values)) > 1
        # Unnamed rows are taken for a split only where their hand numbers suggest one.
        in_doubt |= (bets.seat_names == 0) & has_a_match & ((bets.players > 0) | replay.maybe_split)
    in_doubt &= staked & ~unknown
    for box in replay.together(in_doubt, bets.boxes):
        dealt = [bet for bet in box if bet.played or bets.void[bet.at]]
        doubtful = [bet for bet in dealt if in_doubt[bet.at]]
        pairs |= _at_a_seat(doubtful, dealt) if box[0].row.seat else _with_no_seat(doubtful, dealt)
    return pairs


def _at_a_seat(doubtful: list[Bet], dealt: list[Bet]) -> dict[int, set[Pair]]:
    hands = {(bet.row.hand, bet.row.cards) for bet in dealt}
    first_cards = Counter(cards[0] if cards else Card(0) for _, cards in hands)
    if len(hands) < max(doubtful[0].hand_count, 2):
        first_cards += first_cards  # Some rows stand for two hands with the same cards.
    known = not any(card.is_total or not card.rank for card in first_cards)
    cards = sorted(card for card, times in first_cards.items() for _ in range(min(times, 2)))
    pairs = set(combinations(cards, 2)) if known else set()
    # Only the first hand is sure to begin with a card of the pair.
    return {
        at: {pair for pair in pairs if row.cards[0] in pair or row.hand.lstrip("0") != "1"}
        for at, row in ((bet.at, bet.row) for bet in doubtful)
    }


def _with_no_seat(doubtful: list[Bet], dealt: list[Bet]) -> dict[int, set[Pair]]:
    """Any other hand of the player that begins with such a card may be the other half."""
    first_cards: dict[tuple[str, int], Counter[Card]] = defaultdict(Counter)
    for row in (bet.row for bet in dealt if bet.row.cards):
        first_cards[row.player, row.cards[0].value][row.cards[0]] += 1
    pairs = {}
    for bet in doubtful:
        first, second = bet.row.cards[:2]
        others = first_cards[bet.row.player, first.value] - Counter([first])
        pairs[bet.at] = {(first, other) for other in others}
        if not bet.split:
            pairs[bet.at].add((first, second))
    return pairs
