"""Single rows as plain values, for the few rounds that are replayed one by one."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from auditor.columns import Ints
from auditor.logs.cells import trim, trim_all
from auditor.logs.flaws import RAGGED, Flaw, explain
from auditor.logs.hands import Hands
from auditor.logs.times import Moment
from auditor.phrases import Phrase
from auditor.vocabulary import Cards, Decisions, Result

_TEXTS = (
    "table", "shoe", "round", "seat", "hand", "player", "dealer", "supervisor", "shift", "note",
)  # fmt: skip
_AMOUNTS = ("bet", "double", "payout", "insurance", "insurance_payout")
_ROWS_AT_ONCE = 10_000


class Damage(NamedTuple):
    """Why a row is unreadable."""

    explanation: Phrase
    fields: frozenset[str]
    ragged: bool

    def spoils(self, field: str) -> bool:
        return self.ragged or field in self.fields


class Row(NamedTuple):
    place: int
    """Where the row stands in its part."""
    line: int
    table: str
    shoe: str
    round: str
    seat: str
    hand: str
    player: str
    dealer: str
    supervisor: str
    shift: str
    note: str
    bet: int | None
    double: int | None
    payout: int | None
    insurance: int | None
    insurance_payout: int | None
    currency: str
    time: Moment
    cards: Cards
    dealer_cards: Cards
    decisions: Decisions
    result: Result | None
    damage: Damage | None
    cells: tuple[str, ...]
    """The row as the file has it."""


def rows_by_round(hands: Hands, places: Ints) -> Iterator[list[Row]]:
    """The given rows, which must make up whole rounds, a round at a time in order of line."""
    places = places[np.lexsort((hands.lines[places], hands.rounds[places]))]
    starts = np.flatnonzero(np.diff(hands.rounds[places], prepend=-1)).tolist()
    rows = (
        row
        for start in range(0, len(places), _ROWS_AT_ONCE)
        for row in _rows(hands, places[start : start + _ROWS_AT_ONCE])
    )
    for start, end in zip(starts, [*starts[1:], len(places)], strict=False):
        yield [next(rows) for _ in range(end - start)]


def _rows(hands: Hands, places: Ints) -> Iterator[Row]:
    layout = hands.log.layout
    taken = hands.cells.take(places)
    cells = (taken[str(place)].to_pylist() for place in range(len(layout.header)))
    unreadable = hands.unreadable[places].tolist()
    return map(
        Row,
        places.tolist(),
        hands.lines[places].tolist(),
        *(trim_all(layout.cells(taken, field)).to_pylist() for field in _TEXTS),
        *(hands.amounts(field).at(places) for field in _AMOUNTS),
        hands.currencies.at(places),
        hands.times.at(places),
        hands.cards.at(places),
        hands.dealer_cards.at(places),
        hands.decisions.at(places),
        hands.results.at(places),
        [_damage(hands, at) if bad else None for at, bad in zip(places, unreadable, strict=True)],
        zip(*cells, strict=True),
    )


def _damage(hands: Hands, place: int) -> Damage:
    layout = hands.log.layout
    flaws = {field: Flaw(found[place]) for field, found in hands.flaws.items() if found[place]}
    flaw, column, cell = (
        hands.cells[name][place].as_py() for name in ("flaw", "flaw_place", "flaw_cell")
    )
    if flaw:
        explanation = explain(Flaw(flaw), layout.header[column], trim(cell))
    else:
        field, flaw = next(iter(flaws.items()))
        cell = hands.text(field)[place].as_py()
        explanation = explain(flaw, layout.title(field), trim(cell))
    return Damage(explanation, frozenset(flaws), ragged=flaw in RAGGED)
