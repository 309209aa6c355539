"""Record which column of a log holds which field."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import pyarrow as pa

from auditor.base.errors import AuditError
from auditor.base.phrases import Phrase, quoted, say
from auditor.logs.cells.text import squash, trim
from auditor.logs.fields import (
    PAYOUTS,
    Content,
    fields_holding,
    further_field_named,
    is_amount,
    is_side_bet,
    partner_of,
    payout_of,
)
from auditor.logs.mapping import ColumnName, Mapping
from auditor.logs.sheet import Recogniser

Positions = dict[str, tuple[int, ...]]
"""For each field, the file's columns that it is made from, counted from 0."""


@dataclass(frozen=True)
class Layout:
    """Which fields a log has, and in which of its columns they stand."""

    header: tuple[str, ...]
    fields: Positions
    vague: frozenset[str] = frozenset()
    """Fields whose titles may mean something else, and do if none of their cells can be read."""
    paths: frozenset[int] = frozenset()
    """Columns that come from nested fields or from the names of folders."""
    objects: frozenset[int] = frozenset()
    """Each of these columns holds a whole object, whose parts are read by their paths."""
    seats_are_rows: bool = False
    """The log names no seats, but each of its rows lists the split hands of one."""

    def cells(self, block: pa.RecordBatch, field: str) -> pa.Array:
        """Return a field's cells, which are empty if the log has no such column.

        A block names the file's own columns by their position, and those made from them by field.
        """
        if block.schema.get_field_index(field) >= 0:
            return block[field]
        if self.fields.get(field):
            return block[str(self.fields[field][0])]
        return pa.repeat("", block.num_rows)

    def title(self, field: str) -> str:
        """Return what the file calls a field."""
        return " + ".join(self.header[position] for position in self.fields.get(field, ())) or field

    @property
    def ignored(self) -> list[str]:
        """Return the titles of the columns that are not read."""
        used = self.objects.union(*self.fields.values())
        return [
            title for position, title in enumerate(self.header) if title and position not in used
        ]

    def without(self, fields: Collection[str]) -> "Layout":
        """Return the layout in which some fields are not read."""
        kept = {field: own for field, own in self.fields.items() if field not in fields}
        return replace(self, fields=kept)

    @property
    def of_events(self) -> bool:
        """Return whether the log has a row for each event, and not for each hand."""
        return "event" in self.fields

    @property
    def play(self) -> tuple[str, ...]:
        """Return the fields that tell play from titles and totals. Every hand fills the first."""
        if self.of_events:
            return ("event",)
        firm = self.fields.keys() - self.vague
        sides = [
            f"{side}_cards" if f"{side}_cards" in firm else f"{side}_total"
            for side in ("player", "dealer")
        ]
        return (*sides, *(field for field in ("decisions", "result") if field in firm))

    @cached_property
    def side_bets(self) -> list[str]:
        """Return the names of the side bets that have both their columns."""
        return side_bets_among(self.fields)

    @property
    def halves(self) -> list[str]:
        """Return the stakes of insurance and side bets that lack their payouts, and vice versa."""
        paired = (each for each in self.amounts if is_side_bet(each) or "insurance" in each)
        return [field for field in paired if partner_of(field) not in self.fields]

    @property
    def sums(self) -> list[str]:
        """Return the log's fields of amounts, together with those that any hand may have."""
        return list(dict.fromkeys([*fields_holding(Content.STAKE), *PAYOUTS, *self.amounts]))

    @cached_property
    def amounts(self) -> list[str]:
        """Return the log's fields that hold a stake or a payout."""
        return list(filter(is_amount, self.fields))


def side_bets_among(fields: Collection[str]) -> list[str]:
    """Return the names of the side bets that have a stake and a payout among some fields."""
    stakes = (field for field in fields if is_side_bet(field) and payout_of(field) in fields)
    return [field.removeprefix("side_") for field in stakes]


def recogniser(mapping: Mapping) -> Recogniser:
    """Return a function that counts the fields which a row names, to find the header by."""
    mapped = {squash(str(name)) for field in mapping.columns for name in mapping.columns_of(field)}

    def count_fields(cells: Sequence[str]) -> int:
        titles = [cell[:100] for cell in cells]
        return len({t if squash(t) in mapped else further_field_named(t) for t in titles} - {None})

    return count_fields


def position_of(name: ColumnName, header: Sequence[str]) -> int:
    """Return the position of the one column that a mapping names, or raise an error."""
    if isinstance(name, int):
        positions = [name - 1] if name <= len(header) else []
    else:
        positions = [at for at, title in enumerate(header) if title == trim(name)]
        alike = [at for at, title in enumerate(header) if squash(title) == squash(name)]
        # A nested path gives way to a plain column that is spelt alike.
        positions = positions or [at for at in alike if "." not in header[at]] or alike
    if len(positions) != 1:
        raise AuditError(
            say(
                "The mapping names the column {name}, of which the log has {n}. Its columns are "
                "{found}. Correct the mapping; a column's number from 1 will do for its name.",
                name=quoted(str(name)),
                n=len(positions),
                found=listed(header),
            )
        )
    return positions[0]


def listed(header: Sequence[str]) -> str:
    """Return the first titles of a header, quoted for a message."""
    return ", ".join(quoted(title) for title in header[:60] if title)


def has_columns(table: str, header: Sequence[str]) -> Phrase:
    """Return the sentence that shows a table to the author of a query."""
    return say("{table} has the columns {found}.", table=quoted(table), found=listed(header))
