"""Single rows as plain values, for the few rounds that are replayed one by one."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, repeat
from typing import NamedTuple

import numpy as np

from auditor.base.cards import Card, Cards
from auditor.base.columns import Ints
from auditor.base.money import smallest_unit
from auditor.base.phrases import Phrase
from auditor.base.vocabulary import Decisions, Result
from auditor.logs.cells.flaws import RAGGED, Flaw, explain
from auditor.logs.cells.text import trim
from auditor.logs.cells.times import Moment
from auditor.logs.events.timeline import Happening
from auditor.logs.sheet import UNREAD
from auditor.logs.table.hands import Hands

_TEXTS = (
    "table", "shoe", "round", "seat", "hand", "player", "dealer", "supervisor", "shift", "note",
)  # fmt: skip
_AMOUNTS = ("bet", "double", "payout", "insurance", "insurance_payout")
_ROUNDS_AT_ONCE = 1_000


class Damage(NamedTuple):
    """Why a row cannot be replayed."""

    flaw: Flaw
    explanation: Phrase
    fields: frozenset[str]

    @property
    def ragged(self) -> bool:
        return self.flaw in RAGGED

    def spoils(self, field: str) -> bool:
        return self.ragged or field in self.fields


class SideBet(NamedTuple):
    name: str
    stake: int | None
    payout: int | None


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
    side_bets: tuple[SideBet, ...]
    currency: str
    time: Moment
    cards: Cards
    dealer_cards: Cards
    total: Card | None
    """This and the next are the totals that the log states, to be held against the cards."""
    dealer_total: Card | None
    decisions: Decisions
    result: Result | None
    damage: Damage | None
    cells: tuple[str, ...]
    """The row as the file has it."""
    unread: int
    """A hash of the cells that were not made text, if there are any."""

    @property
    def coin(self) -> int:
        """The smallest unit of the row's currency."""
        return smallest_unit(self.currency)


class Recorded(NamedTuple):
    """All that a log holds of one round."""

    rows: list[Row]
    events: list[Happening]
    for_ids: Sequence[Row] = ()
    """The rows as finding ids are made of them, where that takes other columns."""


def recorded_rounds(hands: Hands, places: Ints) -> Iterator[Recorded]:
    """The given rows, which must make up whole rounds, a round at a time."""
    places = places[np.argsort(hands.rounds[places], kind="stable")]
    rounds, starts = np.unique(hands.rounds[places], return_index=True)
    bounds = np.append(starts, len(places))
    for first in range(0, len(rounds), _ROUNDS_AT_ONCE):
        some, edges = rounds[first:][:_ROUNDS_AT_ONCE], bounds[first:][: _ROUNDS_AT_ONCE + 1]
        rows = rows_at(hands, places[edges[0] : edges[-1]])
        plain = hands.for_ids
        for_ids = iter(()) if plain is hands else rows_at(plain, places[edges[0] : edges[-1]])
        events = hands.timeline.happenings(some) if hands.timeline else [[] for _ in some]
        for length, happened in zip(np.diff(edges).tolist(), events, strict=True):
            yield Recorded(list(islice(rows, length)), happened, list(islice(for_ids, length)))


def rows_at(hands: Hands, places: Ints) -> Iterator[Row]:
    """Return the rows at some places of a part, in that order."""
    unreadable = hands.unreadable[places].tolist()
    return map(
        Row,
        places.tolist(),
        hands.lines[places].tolist(),
        *(hands.texts(field, places) for field in _TEXTS),
        *(hands.amounts(field).at(places) for field in _AMOUNTS),
        _side_bets(hands, places),
        hands.currencies.at(places),
        hands.times.at(places),
        hands.cards.at(places),
        hands.dealer_cards.at(places),
        hands.stated_totals["player"].at(places),
        hands.stated_totals["dealer"].at(places),
        hands.decisions.at(places),
        hands.results.at(places),
        [_damage(hands, at) if bad else None for at, bad in zip(places, unreadable, strict=True)],
        hands.as_written(places),
        hands.cells[UNREAD].take(places).to_pylist()
        if UNREAD in hands.cells.schema.names
        else repeat(0),
    )


def _side_bets(hands: Hands, places: Ints) -> Iterable[tuple[SideBet, ...]]:
    def of(name: str) -> Iterator[SideBet]:
        stakes, payouts = (hands.amounts(f"side_{name}{end}").at(places) for end in ("", "_payout"))
        return map(SideBet, repeat(name), stakes, payouts)

    names = hands.log.layout.side_bets
    return zip(*map(of, names), strict=True) if names else repeat(())


def _damage(hands: Hands, place: int) -> Damage:
    flaws = {field: Flaw(found[place]) for field, found in hands.flaws.items() if found[place]}
    if whole := hands.whole_row_flaw(place):
        return Damage(*whole, frozenset(flaws))
    field, flaw = next(iter(flaws.items()))
    cell = trim(hands.text(field)[place].as_py())
    return Damage(flaw, explain(flaw, hands.log.layout.title(field), cell), frozenset(flaws))
