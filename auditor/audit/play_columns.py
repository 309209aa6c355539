"""The further columns of the table of bets that an analysis needs: how each hand was dealt."""

import numpy as np
import pyarrow as pa

from auditor.base.cards import PICTURE, TEN
from auditor.base.columns import Ints, Mask, first_among, group, texts_as_array
from auditor.checks.replay import Replay
from auditor.logs.cells.card_lists import DECK, NUMBERS, CardLists
from auditor.logs.cells.times import Has
from auditor.logs.table.hands import Hands
from auditor.results.sums import as_decimals

_AS_WRITTEN = np.arange(len(DECK), dtype=np.uint8)
_BY_VALUE = np.array(
    [NUMBERS[card._replace(rank=PICTURE) if card.rank == TEN else card] for card in DECK], np.uint8
)
"""Where a log calls every picture a ten, its tens are cards of no known rank."""


def opens_its_seat(replay: Replay) -> Mask:
    """Return the rows with an opening bet: all but those on the further hands of a split."""
    bets, seats = replay.bets, _seats(replay)
    order, rows = bets.hand_order, np.flatnonzero(replay.split)
    if not len(rows):
        return ~replay.split
    in_order = rows[np.lexsort((bets.lines[rows], order[rows], replay.free_splits.free[rows]))]
    first = first_among(in_order, seats)[seats]
    is_first = np.where(
        bets.hand_names.where(), order == order[first], bets.hands == bets.hands[first]
    )
    return np.asarray(is_first | ~replay.split)


def _seats(replay: Replay) -> Ints:
    """With no seat, the split hands that begin with one value are taken for one seat."""
    return group(replay.possible_seats, (replay.bets.seats + 1) * ~replay.split)


def play_columns(replay: Replay, own: Ints, hands: Hands, rows: Ints) -> dict[str, pa.Array]:
    """Describe some rows of a replay, which stand on these `rows` of a part's hands.

    A replay of merged copies numbers its seats anew, so they differ only within a `round_id`.
    """
    bets, times = replay.bets, hands.placed.take(rows)
    numbers = _BY_VALUE if replay.log.notation.tens_by_value else _AS_WRITTEN

    def listed(cards: CardLists) -> pa.Array:
        ends = np.append(0, np.cumsum(cards.count[own])).astype(np.int32)
        return pa.ListArray.from_arrays(ends, numbers[cards.flat(own)])

    has_moves = replay.played & replay.log.has("decisions") & ~bets.spoilt("decisions")
    moves = texts_as_array(replay.decisions.take(own).map(" ".join))
    return {
        "rules": texts_as_array(replay.rules.take(own).map(lambda rules: rules.as_json)),
        "round_id": pa.array(hands.rounds[rows], pa.int32()),
        "seat_id": pa.array(_seats(replay)[own], pa.int32()),
        "hand_id": pa.array(bets.hands[own], pa.int32()),
        "hand_order": pa.array(bets.hand_order[own], pa.int32()),
        "split_into": pa.array((replay.hand_count.clip(2) * replay.split)[own], pa.int32()),
        "void": pa.array(bets.void[own]),
        "opens": pa.array(opens_its_seat(replay)[own]),
        "bet": as_decimals(replay.opening_bets[own]),
        "money": as_decimals(replay.settlement.stakes.money[own]),
        "cards": listed(bets.cards),
        "cards_of_dealer": listed(bets.dealer_cards),
        "moves": moves,
        "has_moves": pa.array(has_moves[own]),
        "seconds": pa.array(times.seconds, mask=times.has & Has.CLOCK == 0),
    }
