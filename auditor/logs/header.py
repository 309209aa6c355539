"""Tell from the header and the mapping which column holds which field.

The names that version 1.0 knew come first. Further names and nested paths fill in what those leave
open, so that no log which could be read is now read differently.
"""

from collections.abc import Collection, Sequence

from auditor.base.errors import AuditError
from auditor.base.phrases import Phrase, quoted, say
from auditor.base.toml_files import toml_value
from auditor.logs.cells.text import squash, trim
from auditor.logs.fields import (
    PAYOUTS,
    TEXTS,
    Content,
    currency_in,
    depth_in_rows,
    field_named,
    fields_holding,
    further_field_named,
    is_amount,
    is_side_bet,
    is_vague,
    side_field_named,
    side_fields,
)
from auditor.logs.known_bets import NO_SIDE_BETS, KnownSideBets
from auditor.logs.layout import Layout, Positions, position_of
from auditor.logs.mapping import Mapping
from auditor.logs.sheet import Sheet

_TOTALS = fields_holding(Content.TOTAL, Content.CARD)
_OF_HANDS_ONLY = _TOTALS + fields_holding(
    Content.CARDS, Content.DECISIONS, Content.RESULT, Content.OTHER_BET
)

Claims = dict[str, list[int]]
"""This gives for each field the columns whose titles name it."""


class MissingColumnsError(Exception):
    """The log lacks columns that it needs."""

    def __init__(self, missing: list[str], found: Layout) -> None:
        self.missing, self.found = missing, found


def find_layout(
    sheet: Sheet,
    mapping: Mapping,
    results_only: bool,
    misfits: Collection[str] = (),
    side_bets: KnownSideBets = NO_SIDE_BETS,
) -> Layout:
    """Return a log's layout, without the tentative fields that have proved to be `misfits`."""
    header = tuple(map(trim, sheet.header))
    mapped: Positions = dict.fromkeys(mapping.made_fields, ())
    for field in mapping.columns:
        mapped[field] = tuple(position_of(name, header) for name in mapping.columns_of(field))
    plain, further = _claims(sheet, header, mapping, mapped, side_bets)
    further = {field: positions for field, positions in further.items() if field not in misfits}

    released = _released(header, mapped, plain, mapping, results_only)
    if not released:
        plain = _without(plain, sheet.objects)
    claims = _together(header, plain, further, sheet.objects, mapping, bool(released))
    of_events = _is_event_log(released or mapped | claims)
    fields = _used(mapped, claims, of_events, results_only)
    needed = _needed(fields.keys(), of_events, results_only)
    tentative = {
        field
        for field in fields.keys() & claims.keys() - set(needed)
        if not set(claims[field]) <= set(plain.get(field, ()))
        and (released or not is_amount(field))
        and not any(field in side_fields(name) for name in side_bets.new)
    }
    fields = _without_rivals(header, fields, claims, tentative)
    seats_are_rows = bool(mapping.split_lists) and "seat" not in fields
    if seats_are_rows:
        fields["seat"] = ()
        if released:
            released = released | {"seat": ()}

    layout = Layout(
        header,
        fields,
        frozenset(tentative & fields.keys()),
        released,
        sheet.objects,
        seats_are_rows,
    )
    if missing := [field for field in needed if field not in fields]:
        raise MissingColumnsError(missing, layout)
    _refuse_two_currencies(layout)
    return layout


def _claims(
    sheet: Sheet,
    header: Sequence[str],
    mapping: Mapping,
    mapped: Positions,
    side_bets: KnownSideBets,
) -> tuple[Claims, Claims]:
    """Return the claims by the names of version 1.0, and those by further names and paths."""
    ignored = {position_of(name, header) for name in mapping.ignore}
    taken = ignored.union(*mapped.values())
    inside_ignored = tuple(f"{header[position]}." for position in ignored & sheet.objects)
    plain: Claims = {}
    further: Claims = {}
    for position, title in enumerate(header):
        if position in taken or title.startswith(inside_ignored):
            continue
        field = None if position in sheet.paths else field_named(title)
        if field and (position not in sheet.objects or field in TEXTS):
            plain.setdefault(field, []).append(position)
        elif position not in sheet.objects and (
            field := further_field_named(title, mapping.path_of_rows)
            or side_field_named(title, side_bets.titles)
        ):
            further.setdefault(field, []).append(position)
    return _without(plain, (), mapped), _without(further, (), mapped)


def _without(claims: Claims, positions: Collection[int], fields: Collection[str] = ()) -> Claims:
    left = {field: [at for at in own if at not in positions] for field, own in claims.items()}
    return {field: own for field, own in left.items() if own and field not in fields}


def _released(
    header: Sequence[str], mapped: Positions, plain: Claims, mapping: Mapping, results_only: bool
) -> Positions | None:
    """Return the fields that version 1.0 reads, or None if it cannot read the log."""
    if mapping.query or mapping.rows or mapped.keys() & _TOTALS:
        return None
    claims = {field: _clearest(header, positions) for field, positions in plain.items()}
    of_events = _is_event_log(mapped | claims)
    fields = _used(mapped, claims, of_events, results_only)
    is_whole = fields.keys() >= set(_needed(fields.keys(), of_events, results_only))
    return fields if is_whole else None


def _together(
    header: Sequence[str],
    plain: Claims,
    further: Claims,
    objects: Collection[int],
    mapping: Mapping,
    is_released: bool,
) -> Claims:
    claims: Claims = {}
    for field in plain | further:
        first = plain.get(field, [])
        others = _one_of_an_object(header, field, further.get(field, []))
        if mapping.path_of_rows:
            positions = _nearest_to_the_row(header, field, first + others, mapping.path_of_rows)
        else:
            # A further name wins over a column of whole objects. It wins over a vague word too,
            # unless version 1.0 read the log by that word.
            firm = [
                at
                for at in first
                if at not in objects and (is_released or not is_vague(header[at]))
            ]
            positions = first if firm or not others else others
        if positions:
            claims[field] = _clearest(header, positions)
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


def _clearest(header: Sequence[str], positions: list[int]) -> list[int]:
    return [at for at in positions if not is_vague(header[at].rpartition(".")[2])] or positions


def _is_event_log(fields: Collection[str]) -> bool:
    return (
        "event" in fields
        and "player_cards" not in fields
        and ("value" in fields or "player_total" not in fields)
    )


def _used(mapped: Positions, claims: Claims, of_events: bool, results_only: bool) -> Positions:
    fields = dict(mapped)
    for field, positions in claims.items():
        # A side bet has both its columns; "side_bet_type" is something else.
        pair = {field.removesuffix("_payout") + ending for ending in ("", "_payout")}
        if not is_side_bet(field) or pair <= claims.keys() | mapped.keys():
            fields[field] = tuple(positions)
    if "dealer_cards" in fields:
        fields.pop("up_card", None)
    return {field: at for field, at in fields.items() if _is_used(field, of_events, results_only)}


def _is_used(field: str, of_events: bool, results_only: bool) -> bool:
    if of_events:
        return field not in _OF_HANDS_ONLY and not is_amount(field)
    about_money = field in PAYOUTS or is_side_bet(field)
    return field not in ("event", "value") and not (results_only and about_money)


def _needed(fields: Collection[str], of_events: bool, results_only: bool) -> list[str]:
    if of_events:
        return ["round", "event", "seat", "value"]
    needed = ["round"]
    for side in ("player", "dealer"):
        by_total = f"{side}_cards" not in fields and f"{side}_total" in fields
        needed.append(f"{side}_total" if by_total else f"{side}_cards")
    by_result = results_only or {"bet", "payout", "result"}.intersection(fields) == {"result"}
    return [*needed, "result"] if by_result else [*needed, "bet", "payout"]


def _without_rivals(
    header: Sequence[str], fields: Positions, claims: Claims, tentative: Collection[str]
) -> Positions:
    """Leave out a tentative field that two columns claim, and refuse any other such field."""
    contested = [field for field in fields if len(claims.get(field, ())) > 1]
    for field in contested:
        if field not in tentative:
            raise AuditError(_rivals(field, header, claims[field]))
    return {field: positions for field, positions in fields.items() if field not in contested}


def _rivals(field: str, header: Sequence[str], positions: Sequence[int]) -> Phrase:
    one, other = (header[position] for position in positions[:2])
    return say(
        "Two columns claim to be {field}: {one} and {other}. Rename one, or choose with "
        "--mapping FILE:\n\n[columns]\n{field} = {choice}",
        field=field,
        one=quoted(one),
        other=quoted(other),
        choice=positions[0] + 1 if squash(one) == squash(other) else toml_value(one),
    )


def _refuse_two_currencies(layout: Layout) -> None:
    firm = set(layout.amounts) - layout.tentative
    if len(currencies := {currency_in(layout.title(field)) for field in firm} - {""}) > 1:
        raise AuditError(
            say(
                "The amounts are headed {currencies}. Export them in one currency.",
                currencies=", ".join(sorted(currencies)),
            )
        )
