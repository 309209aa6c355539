"""The further columns of the table of bets that an analysis needs: how each hand was dealt."""

import numpy as np
import pyarrow as pa

from auditor.base.cards import ACE, PICTURE, TEN, Card
from auditor.base.columns import Column, Ints, texts_as_array
from auditor.checks.replay import Replay
from auditor.logs.cells.card_lists import DECK, NUMBERS, CardLists
from auditor.results.sums import as_decimals

_AS_WRITTEN = np.arange(len(DECK), dtype=np.uint8)
_BY_VALUE = np.array(
    [NUMBERS[card._replace(rank=PICTURE) if card.rank == TEN else card] for card in DECK], np.uint8
)
"""Where a log calls every picture a ten, its tens are cards of no known rank."""


def play_columns(replay: Replay, own: Ints, rounds: Ints) -> dict[str, pa.Array]:
    """Describe some rows of a replay, which belong to these `rounds` of a part.

    A replay of merged copies numbers its seats anew, so they differ only within a `round_id`.
    """
    bets = replay.bets
    numbers = _BY_VALUE if replay.log.notation.tens_by_value else _AS_WRITTEN

    def listed(cards: CardLists) -> pa.Array:
        ends = np.append(0, np.cumsum(cards.count[own])).astype(np.int32)
        return pa.ListArray.from_arrays(ends, numbers[cards.flat(own)])

    written_bj = bets.cards.unlisted & bets.values.among((ACE, TEN))
    cards = bets.cards.replaced(written_bj, Column.repeating((Card(ACE), Card(PICTURE)), len(bets)))
    has_moves = replay.played & replay.log.has("decisions") & ~bets.spoilt("decisions")
    moves = texts_as_array(replay.decisions.take(own).map(" ".join))
    return {
        "rules": texts_as_array(replay.rules.take(own).map(lambda rules: rules.as_json)),
        "round_id": pa.array(rounds, pa.int32()),
        "seat_id": pa.array(replay.dealt_seats[own], pa.int32()),
        "hand_id": pa.array(bets.hands[own], pa.int32()),
        "hand_order": pa.array(bets.hand_order[own], pa.int32()),
        "split_into": pa.array((replay.hand_count.clip(2) * replay.split)[own], pa.int32()),
        "void": pa.array(bets.void[own]),
        "opens": pa.array(replay.opens_seat[own]),
        "bet": as_decimals(replay.opening_bets[own]),
        "money": as_decimals(replay.settlement.stakes.money[own]),
        "cards": listed(cards),
        "cards_of_dealer": listed(bets.dealer_cards),
        "moves": moves,
        "has_moves": pa.array(has_moves[own]),
    }
