"""Single rows as plain values, for the few that must be looked at one by one."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, repeat
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from auditor.base.cards import Card, Cards
from auditor.base.columns import Ints, Mask
from auditor.base.money import smallest_unit
from auditor.base.vocabulary import Decisions, Result
from auditor.logs.cells.times import Moment
from auditor.logs.fields import AMOUNTS, TEXTS, side_fields
from auditor.logs.sheet import UNREAD
from auditor.logs.table.hands import Hands
from auditor.logs.table.typed import Damage

_ROWS_AT_ONCE = 5_000


class SideStake(NamedTuple):
    """What a row says of one side bet."""

    name: str
    stake: int | None
    payout: int | None


class Row(NamedTuple):
    """One bet on one hand, as the log records it."""

    at: int
    """Its position in the part, from 0."""
    line: int
    table: str
    shoe: str
    round: str
    seat: str
    hand: str
    player: str
    dealer: str
    bet: int | None
    double: int | None
    payout: int | None
    insurance: int | None
    insurance_payout: int | None
    side_bets: tuple[SideStake, ...]
    currency: str
    time: Moment
    cards: Cards
    dealer_cards: Cards
    total: Card | None
    """The player's total as the log states it, which is held against the cards."""
    dealer_total: Card | None
    decisions: Decisions
    result: Result | None
    damage: Damage | None
    is_playable: bool
    """The row can be replayed, although a cell of it may be unreadable."""
    hides_the_dealer: bool
    face_down: bool
    """The row shows the dealer's hole card face down."""
    cells: tuple[str, ...]
    """The cells as the file has them."""
    unread: int
    """A hash of the cells that were not made text, if there are any."""
    shared: bool
    """The players at the row's seat share the deal, and each then plays alone."""

    @property
    def own_seat(self) -> str:
        """The seat whose hands are played together. Where players share one, each has his own.

        It is empty if the row does not tell which other rows it belongs with.
        """
        if self.shared:
            return f"{self.seat}\n{self.player}" if self.seat and self.player else ""
        return self.seat

    def spoils(self, field: str) -> bool:
        """Return whether the row's cell of a field cannot be trusted."""
        return self.damage is not None and self.damage.spoils(field)

    @property
    def coin(self) -> int:
        """The smallest unit of the row's currency."""
        return smallest_unit(self.currency)

    @property
    def amounts(self) -> dict[str, int | None]:
        """All the row's amounts, by their fields."""
        amounts = {field: getattr(self, field) for field in AMOUNTS}
        for name, stake, payout in self.side_bets:
            amounts |= zip(side_fields(name), (stake, payout), strict=True)
        return amounts


def by_content(row: Row) -> tuple[Any, ...]:
    """Return a key that sorts a round's rows, so that their order in the file decides nothing."""
    return row.seat, row.hand, row.cards, row.player, row.bet or 0, row.cells, row.line


def first_of(rows: Iterable[Row]) -> Row:
    """Return the row that stands first in the file."""
    return min(rows, key=lambda row: row.line)


def time_of(rows: Sequence[Row]) -> Moment:
    """Return when a round began, by the rows that say most of it."""
    times = [row.time for row in rows if row.time.has]
    return min(times, key=lambda time: (-time.has, time.as_written, time), default=rows[0].time)


def rounds_at(hands: Hands, rows: Mask) -> Iterator[list[Row]]:
    """Yield the marked rows round by round, each round sorted by content."""
    found = np.flatnonzero(rows)
    found = found[np.argsort(hands.rounds[found], kind="stable")]
    pairs = zip(hands.rounds[found].tolist(), rows_at(hands, found), strict=True)
    for _, of_round in groupby(pairs, itemgetter(0)):
        yield sorted((row for _, row in of_round), key=by_content)


def rows_at(hands: Hands, rows: Ints) -> Iterator[Row]:
    """Yield some rows of a part, in the order given."""
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        yield from _rows_at(hands, rows[start : start + _ROWS_AT_ONCE])


def _rows_at(hands: Hands, rows: Ints) -> Iterator[Row]:
    unreadable = hands.unreadable[rows]
    damages = iter(hands.damage_at(rows[unreadable]))
    has_unread = UNREAD in hands.cells.schema.names
    return map(
        Row,
        rows.tolist(),
        hands.lines[rows].tolist(),
        *(hands.texts(field, rows) for field in Row._fields if field in TEXTS),
        *(hands.amounts(field).at(rows) for field in Row._fields if field in AMOUNTS),
        _side_bets(hands, rows),
        hands.currencies.at(rows),
        hands.times.at(rows),
        hands.cards.at(rows),
        hands.dealer_cards.at(rows),
        hands.stated_totals["player"].at(rows),
        hands.stated_totals["dealer"].at(rows),
        hands.decisions.at(rows),
        hands.results.at(rows),
        [next(damages) if is_damaged else None for is_damaged in unreadable.tolist()],
        (~hands.unplayable[rows]).tolist(),
        hands.hides_the_dealer[rows].tolist(),
        hands.face_down[rows].tolist(),
        hands.as_written(rows),
        hands.cells[UNREAD].take(rows).to_pylist() if has_unread else repeat(0),
        hands.shared[rows].tolist(),
    )


def _side_bets(hands: Hands, rows: Ints) -> Iterable[tuple[SideStake, ...]]:
    def of(name: str) -> Iterator[SideStake]:
        stakes, payouts = (hands.amounts(field).at(rows) for field in side_fields(name))
        return map(SideStake, repeat(name), stakes, payouts)

    names = hands.log.layout.side_bets
    return zip(*map(of, names), strict=True) if names else repeat(())
