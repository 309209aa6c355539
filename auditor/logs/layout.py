"""Which column of a log holds which field."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa

from auditor.base.errors import AuditError
from auditor.base.phrases import quoted, say
from auditor.logs.cells.text import squash, trim
from auditor.logs.fields import (
    PAYOUTS,
    Holds,
    fields_holding,
    further_field_named,
    is_amount,
    is_side_bet,
)
from auditor.logs.mapping import ColumnName, Mapping
from auditor.logs.sheet import Recogniser

Places = dict[str, tuple[int, ...]]
"""For each field, the file's columns that it is made from, counted from 0."""


@dataclass(frozen=True)
class Layout:
    header: tuple[str, ...]
    fields: Places
    tentative: frozenset[str] = frozenset()
    """Fields that are known by a further name or a path, and given up if their cells do not fit."""
    released: Places | None = None
    """The fields that version 1.0 reads in this log, if it can read the log at all."""
    objects: frozenset[int] = frozenset()
    """The columns that hold a whole object, and are shown by its paths."""
    seats_are_rows: bool = False
    """The log names no seats, but each of its rows lists the split hands of one."""

    def cells(self, block: pa.RecordBatch, field: str) -> pa.Array:
        """A field's cells; empty ones if the log has no such column.

        A block names the file's own columns by their place, and those made from them by field.
        """
        if block.schema.get_field_index(field) >= 0:
            return block[field]
        if self.fields.get(field):
            return block[str(self.fields[field][0])]
        return pa.repeat("", block.num_rows)

    def title(self, field: str) -> str:
        """What the file calls a field."""
        return " + ".join(self.header[place] for place in self.fields.get(field, ())) or field

    @property
    def ignored(self) -> list[str]:
        used = self.objects.union(*self.fields.values())
        return [title for place, title in enumerate(self.header) if title and place not in used]

    @cached_property
    def for_ids(self) -> "Layout | None":
        """The columns that finding ids are made of, or None if those are all that are read.

        Review notes are kept under ids, so learning to read a column must not change them.
        Neither may the order of rows, which is all that numbers the seats of `seats_are_rows`.
        """
        fields = dict(self.released or self.fields)
        if self.seats_are_rows:
            del fields["seat"]
        return None if fields == self.fields else Layout(self.header, fields)

    @property
    def of_events(self) -> bool:
        return "event" in self.fields

    @property
    def play(self) -> tuple[str, ...]:
        """The fields that tell a row of play from a title or a total; it always has the first."""
        if self.of_events:
            return ("event",)
        firm = self.fields.keys() - self.tentative
        sides = [
            f"{side}_cards" if f"{side}_cards" in firm else f"{side}_total"
            for side in ("player", "dealer")
        ]
        return (*sides, *(field for field in ("decisions", "result") if field in firm))

    @cached_property
    def side_bets(self) -> list[str]:
        """The names of the side bets that have both their columns."""
        return side_bets_among(self.fields)

    @property
    def sums(self) -> list[str]:
        """The fields of the log's amounts, and of those that any hand may have."""
        return list(dict.fromkeys([*fields_holding(Holds.STAKE), *PAYOUTS, *self.amounts]))

    @cached_property
    def amounts(self) -> list[str]:
        return list(filter(is_amount, self.fields))


def side_bets_among(fields: Collection[str]) -> list[str]:
    """Return the names of the side bets that have a stake and a payout among some fields."""
    stakes = (field for field in fields if is_side_bet(field) and f"{field}_payout" in fields)
    return [field.removeprefix("side_") for field in stakes]


def recogniser(mapping: Mapping) -> Recogniser:
    mapped = {squash(str(name)) for field in mapping.columns for name in mapping.columns_of(field)}

    def count_fields(cells: Sequence[str]) -> int:
        titles = [cell[:100] for cell in cells]
        return len({t if squash(t) in mapped else further_field_named(t) for t in titles} - {None})

    return count_fields


def place_of(name: ColumnName, header: Sequence[str]) -> int:
    if isinstance(name, int):
        places = [name - 1] * (name <= len(header))
    else:
        places = [at for at, title in enumerate(header) if title == trim(name)]
        alike = [at for at, title in enumerate(header) if squash(title) == squash(name)]
        # A nested path gives way to a plain column that is spelt alike.
        places = places or [at for at in alike if "." not in header[at]] or alike
    if len(places) != 1:
        raise AuditError(
            say(
                "The mapping names the column {name}, of which the log has {n}. Its columns are "
                "{found}. Correct the mapping; a column's number from 1 will do for its name.",
                name=quoted(str(name)),
                n=len(places),
                found=listed(header),
            )
        )
    return places[0]


def listed(header: Sequence[str]) -> str:
    return ", ".join(quoted(title) for title in header[:60] if title)
