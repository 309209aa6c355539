"""Tell from the header and the mapping which column holds which field.

A field's main names come first. Further names and nested paths fill in what those leave open.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import pyarrow as pa

from auditor.base.errors import AuditError
from auditor.base.phrases import Phrase, quoted, say
from auditor.base.toml_files import toml_value
from auditor.logs.cells.text import squash, trim
from auditor.logs.fields import (
    PAYOUTS,
    TEXTS,
    Content,
    bets_named_by,
    depth_in_rows,
    field_named,
    field_term,
    fields_holding,
    further_field_named,
    is_amount,
    is_side_bet,
    is_vague,
    partner_of,
    payout_of,
    side_field_named,
    side_fields,
)
from auditor.logs.mapping import ColumnName, Mapping
from auditor.logs.sheet import Recogniser, Sheet

Positions = dict[str, tuple[int, ...]]
"""For each field, the file's columns that it is made from, counted from 0."""

_TOTALS = fields_holding(Content.TOTAL, Content.CARD)
_OF_HANDS_ONLY = _TOTALS + fields_holding(
    Content.CARDS, Content.DECISIONS, Content.RESULT, Content.OTHER_BET
)

_MAY_MISLEAD = (
    *fields_holding(Content.TIME, Content.DECISIONS, Content.RESULT, Content.CARDS),
    *_TOTALS,
    "double",
)
"""A title such as `winner`, `hand total` or `player.double` may head something else than these."""

Claims = dict[str, list[int]]
"""For each field, the columns whose titles name it."""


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


def recogniser(
    mapping: Mapping, named: Callable[[str], str | None] = further_field_named
) -> Recogniser:
    """Return a function that counts the fields which a row names, to find the header by."""
    mapped = {squash(str(name)) for field in mapping.columns for name in mapping.columns_of(field)}

    def count_fields(cells: Sequence[str]) -> int:
        titles = [cell[:100] for cell in cells]
        return len({t if squash(t) in mapped else named(t) for t in titles} - {None})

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


def mapped_layout(sheet: Sheet, mapping: Mapping) -> Layout:
    """Return the layout that has only the fields which a mapping names or makes."""
    header = tuple(map(trim, sheet.header))
    mapped: Positions = dict.fromkeys(mapping.made_fields, ())
    for field in mapping.columns:
        mapped[field] = tuple(position_of(name, header) for name in mapping.columns_of(field))
    return Layout(header, mapped, objects=sheet.objects, paths=sheet.paths)


def find_layout(
    sheet: Sheet, mapping: Mapping, results_only: bool, side_bets: dict[str, str] | None = None
) -> tuple[Layout, list[str]]:
    """Return a log's layout and the needed fields that it lacks. Side bets come with titles."""
    titles = mapped_layout(sheet, mapping)
    header, mapped = titles.header, titles.fields
    named = claims_by_main_names(titles, mapping)
    main = _without(named, sheet.objects)
    further = _claims_by_further_names(titles, mapping, side_bets or {})
    claims = _together(header, main, further, mapping)
    claims = _objects_as_names(header, named, {**mapped, **claims}) | claims
    of_events = _is_event_log(mapped | claims)
    fields = _used(mapped, claims, of_events, results_only)
    needed = needed_fields(fields, of_events, results_only)
    for field in fields:
        if len(claims.get(field, ())) > 1:
            raise AuditError(_rivals(field, header, claims[field]))
    vague = frozenset(
        field
        for field in fields.keys() & claims.keys() - set(needed)
        if _is_vague(field, header[claims[field][0]], claims[field] == main.get(field), fields)
    )
    seats_are_rows = bool(mapping.split_lists) and "seat" not in fields
    if seats_are_rows:
        fields["seat"] = ()
    layout = replace(titles, fields=fields, vague=vague, seats_are_rows=seats_are_rows)
    return layout, [field for field in needed if field not in fields]


def free_titles(layout: Layout, mapping: Mapping) -> dict[int, str]:
    """Return by position the titles that the mapping neither names nor ignores."""
    header = layout.header
    ignored = {position_of(name, header) for name in mapping.ignore}
    taken = ignored.union(*(layout.fields.get(field, ()) for field in mapping.columns))
    inside_ignored = tuple(f"{header[position]}." for position in ignored & layout.objects)
    return {
        position: title
        for position, title in enumerate(header)
        if position not in taken and not title.startswith(inside_ignored)
    }


def claims_by_main_names(layout: Layout, mapping: Mapping) -> Claims:
    """Return the columns, not nested, that have a main name of a field which is not mapped."""
    claims: Claims = {}
    for position, title in free_titles(layout, mapping).items():
        if position not in layout.paths and (field := field_named(title)):
            claims.setdefault(field, []).append(position)
    return _without(claims, (), {*mapping.columns, *mapping.made_fields})


def _claims_by_further_names(layout: Layout, mapping: Mapping, side_bets: dict[str, str]) -> Claims:
    claims: Claims = {}
    titles = free_titles(layout, mapping)
    unknown = [
        title
        for title in titles.values()
        if not (further_field_named(title) or side_field_named(title, side_bets))
    ]
    side_bets = bets_named_by(unknown) | side_bets
    for position, title in titles.items():
        field = further_field_named(title, mapping.path_of_rows)
        field = field or side_field_named(title, side_bets)
        if field and (position in layout.paths or not field_named(title)):
            claims.setdefault(field, []).append(position)
    return _without(claims, layout.objects, layout.fields)


def _objects_as_names(
    header: Sequence[str], named: Claims, read: dict[str, Sequence[int]]
) -> Claims:
    """Return the objects that stand for a name as a whole, which is any that holds no cards."""
    of_cards = fields_holding(Content.CARDS)
    paths = [header[at] for field in of_cards for at in read.get(field, ())]
    return {
        field: named[field]
        for field in TEXTS
        if field in named.keys() - read.keys()
        and not any(path.startswith(f"{header[named[field][0]]}.") for path in paths)
    }


def _is_vague(field: str, title: str, has_main_name: bool, fields: Collection[str]) -> bool:
    if is_side_bet(field):
        # Alone, such a title may head something other than a stake, as `side_bet_type` does.
        is_alone = has_main_name and partner_of(field) not in fields
        is_bare_bust = field in side_fields("bust") and not has_main_name
        return is_bare_bust or (is_alone and not field.endswith("_payout"))
    return field in _MAY_MISLEAD and (is_vague(title) or not has_main_name)


def _without(claims: Claims, positions: Collection[int], fields: Collection[str] = ()) -> Claims:
    left = {field: [at for at in own if at not in positions] for field, own in claims.items()}
    return {field: own for field, own in left.items() if own and field not in fields}


def _together(header: Sequence[str], main: Claims, further: Claims, mapping: Mapping) -> Claims:
    claims: Claims = {}
    for field in main | further:
        first = main.get(field, [])
        others = _one_of_an_object(header, field, further.get(field, []))
        others = [at for at in others if squash(header[at]) == squash(field)] or others
        if mapping.path_of_rows:
            positions = _nearest_to_the_row(header, field, first + others, mapping.path_of_rows)
        else:
            is_clear = any(not is_vague(header[at]) for at in first)
            positions = first if is_clear or not others else others
        if positions:
            claims[field] = clearest(header, positions)
    # With no payout beside it, a column `bust` says whether the hand went over 21.
    stake, payout = side_fields("bust")
    if payout not in claims and stake not in main:
        claims.pop(stake, None)
    return claims


def _nearest_to_the_row(
    header: Sequence[str], field: str, positions: list[int], rows: str
) -> list[int]:
    depths = {at: depth_in_rows(header[at], rows) for at in positions}
    # A payout that stands above the hands is their sum, and would be taken for each one's.
    nearest = rows.count(".") + 1 if field == "payout" else max(depths.values())
    return [at for at in positions if depths[at] == nearest]


def _one_of_an_object(header: Sequence[str], field: str, positions: list[int]) -> list[int]:
    """Choose between paths such as `table.id` and `table.name`.

    People know tables and staff by their names, but two players may have the same name.
    """
    ending = ".id" if field == "player" else ".name"
    return [at for at in positions if header[at].lower().endswith(ending)] or positions


def clearest(header: Sequence[str], positions: list[int]) -> list[int]:
    """Return those of some columns whose titles are not vague, or all if every one is."""
    return [at for at in positions if not is_vague(header[at].rpartition(".")[2])] or positions


def _is_event_log(fields: Collection[str]) -> bool:
    return (
        "event" in fields
        and "player_cards" not in fields
        and ("value" in fields or "player_total" not in fields)
    )


def _used(mapped: Positions, claims: Claims, of_events: bool, results_only: bool) -> Positions:
    """Return the fields that this kind of log has a use for."""
    fields = mapped | {field: tuple(positions) for field, positions in claims.items()}
    unused = {*_OF_HANDS_ONLY, *filter(is_amount, fields)} if of_events else {"event", "value"}
    if results_only:
        unused |= {*PAYOUTS, *filter(is_side_bet, fields)}
    if "dealer_cards" in fields:
        unused.add("up_card")
    return {field: positions for field, positions in fields.items() if field not in unused}


def needed_fields(fields: Collection[str], of_events: bool, results_only: bool) -> list[str]:
    """Return the fields that a log which has these cannot do without."""
    if of_events:
        return ["round", "event", "seat", "value"]
    needed = ["round"]
    for side in ("player", "dealer"):
        by_total = f"{side}_cards" not in fields and f"{side}_total" in fields
        needed.append(f"{side}_total" if by_total else f"{side}_cards")
    by_result = results_only or {"bet", "payout", "result"}.intersection(fields) == {"result"}
    return [*needed, "result"] if by_result else [*needed, "bet", "payout"]


def _rivals(field: str, header: Sequence[str], positions: Sequence[int]) -> Phrase:
    one, other = (header[position] for position in positions[:2])
    return say(
        "Two columns claim to be {field}: {one} and {other}.",
        field=field_term(field),
        one=quoted(one),
        other=quoted(other),
    ).with_flag(
        "Rename one, or choose with --mapping FILE:\n\n[columns]\n{field} = {choice}",
        choice=positions[0] + 1 if squash(one) == squash(other) else toml_value(one),
        asks=["mapping"],
    )
