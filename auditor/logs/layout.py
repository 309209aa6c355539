"""Which column holds which field, told from the header and the mapping."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa

from auditor.errors import AuditError
from auditor.logs.cells import squash, trim
from auditor.logs.fields import currency_in, field_named, is_side_bet, is_vague
from auditor.logs.mapping import NO_MAPPING, ColumnName, Mapping
from auditor.logs.sheet import Recogniser
from auditor.phrases import Phrase, joined, quoted, say

_STAKES = ("bet", "double", "insurance")
_PAYOUTS = ("payout", "insurance_payout")
_OF_HANDS_ONLY = (*_STAKES, *_PAYOUTS, "player_cards", "dealer_cards", "decisions", "result")

Places = dict[str, tuple[int, ...]]
"""For each field, the file's columns that it is made from, counted from 0."""


@dataclass(frozen=True)
class Layout:
    header: tuple[str, ...]
    fields: Places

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
        used = {place for places in self.fields.values() for place in places}
        return [title for place, title in enumerate(self.header) if title and place not in used]

    @property
    def of_events(self) -> bool:
        return "event" in self.fields

    @property
    def play(self) -> tuple[str, ...]:
        """The fields that tell a row of play from a title or a total; it always has the first."""
        if self.of_events:
            return ("event",)
        return ("player_cards", "dealer_cards", "decisions", "result")

    @cached_property
    def side_bets(self) -> list[str]:
        sides = filter(is_side_bet, self.fields)
        return [field[5:] for field in sides if f"{field}_payout" in self.fields]

    @cached_property
    def amounts(self) -> list[str]:
        return [field for field in self.fields if field in _STAKES + _PAYOUTS or is_side_bet(field)]


def recogniser(mapping: Mapping | None) -> Recogniser:
    mapping = mapping or NO_MAPPING
    mapped = {squash(str(name)) for field in mapping.columns for name in mapping.columns_of(field)}

    def count_fields(cells: Sequence[str]) -> int:
        titles = [cell[:100] for cell in cells]
        return len({t if squash(t) in mapped else field_named(t) for t in titles} - {None})

    return count_fields


def names_play(header: Sequence[str], mapping: Mapping) -> bool:
    """Whether a header is meant as a log's, even if it lacks some column."""
    titles = set(map(squash, header))
    return any(
        field in (field_named(title) for title in header if not is_vague(title))
        or not titles.isdisjoint(squash(str(name)) for name in mapping.columns_of(field))
        for field in ("player_cards", "dealer_cards", "event")
    )


def find_layout(header: Sequence[str], mapping: Mapping, results_only: bool) -> Layout:
    header = tuple(map(trim, header))
    fields: Places = dict.fromkeys(mapping.made_fields, ())
    for field in mapping.columns:
        fields[field] = tuple(place_of(name, header) for name in mapping.columns_of(field))
    taken = {place for places in fields.values() for place in places}
    taken |= {place_of(name, header) for name in mapping.ignore}
    claims: dict[str, list[int]] = {}
    for place, title in enumerate(header):
        if place not in taken and (named := field_named(title)) and named not in fields:
            claims.setdefault(named, []).append(place)
    for field, places in claims.items():
        places[:] = [at for at in places if not is_vague(header[at])] or places
        # A side bet has both its columns; "side_bet_type" is something else.
        pair = {field.removesuffix("_payout") + ending for ending in ("", "_payout")}
        if not is_side_bet(field) or pair <= claims.keys() | fields.keys():
            fields[field] = tuple(places)
    of_events = "event" in fields and "player_cards" not in fields
    fields = {f: at for f, at in fields.items() if _is_used(f, of_events, results_only)}
    for field in fields.keys() & claims.keys():
        if len(claims[field]) > 1:
            raise AuditError(_rivals(field, header, claims[field]))
    if missing := _missing(fields, of_events, results_only):
        raise AuditError(_how_to_supply(missing, fields, header))
    layout = Layout(header, fields)
    if len(currencies := {currency_in(layout.title(f)) for f in layout.amounts} - {""}) > 1:
        raise AuditError(
            say(
                "The amounts are headed {currencies}. Export them in one currency.",
                currencies=", ".join(sorted(currencies)),
            )
        )
    return layout


def _is_used(field: str, of_events: bool, results_only: bool) -> bool:
    if of_events:
        return field not in _OF_HANDS_ONLY and not is_side_bet(field)
    about_money = field in _PAYOUTS or is_side_bet(field)
    return field not in ("event", "value") and not (results_only and about_money)


def place_of(name: ColumnName, header: Sequence[str]) -> int:
    if isinstance(name, int):
        places = [name - 1] * (name <= len(header))
    else:
        places = [at for at, title in enumerate(header) if title == trim(name)]
        places = places or [at for at, title in enumerate(header) if squash(title) == squash(name)]
    if len(places) != 1:
        raise AuditError(
            say(
                "The mapping names the column {name}, of which the log has {n}. Its columns are "
                "{found}. Correct the mapping; a column's number from 1 will do for its name.",
                name=quoted(str(name)),
                n=len(places),
                found=_listed(header),
            )
        )
    return places[0]


def _missing(fields: Places, of_events: bool, results_only: bool) -> list[str]:
    if of_events:
        needed = ["round", "seat", "value"]
    else:
        by_result = results_only or fields.keys() & {"bet", "payout", "result"} == {"result"}
        needed = ["round", "player_cards", "dealer_cards"]
        needed += ["result"] if by_result else ["bet", "payout"]
    return [field for field in needed if field not in fields]


def _rivals(field: str, header: Sequence[str], places: Sequence[int]) -> Phrase:
    one, other = (header[place] for place in places[:2])
    return say(
        "Two columns claim to be {field}: {one} and {other}. Rename one, or choose with "
        "--mapping FILE:\n\n[columns]\n{field} = {choice}",
        field=field,
        one=quoted(one),
        other=quoted(other),
        choice=places[0] + 1 if squash(one) == squash(other) else quoted(one),
    )


def _how_to_supply(missing: Sequence[str], fields: Places, header: Sequence[str]) -> Phrase:
    sentences = [
        say(
            "No column for {missing}. The log's columns are {found}.",
            missing=", ".join(missing),
            found=_listed(header),
        )
    ]
    if "payout" in missing or "bet" in missing:
        sentences.append(say("To check a result column and no money, use --results-only."))
    lines = [f'{field} = "?"' for field in missing]
    lines += [f"{field} = {quoted(header[at[0]])}" for field, at in fields.items() if len(at) == 1]
    sentences.append(
        say(
            "Rename the columns, or complete this, save it as mapping.toml, and add "
            "--mapping mapping.toml:\n\n[columns]\n{lines}",
            lines=joined(lines, "\n"),
        )
    )
    return joined(sentences)


def _listed(header: Sequence[str]) -> str:
    return ", ".join(quoted(title, 30) for title in header[:60] if title)
