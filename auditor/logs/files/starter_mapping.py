"""Say which columns a log lacks, show those that it has, and offer a mapping to complete."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import pyarrow.compute as pc

from auditor.base.errors import AuditError
from auditor.base.phrases import Phrase, joined, quoted, say, shortened
from auditor.base.toml_files import toml_line
from auditor.logs.cells.text import squash, trim
from auditor.logs.fields import field_term
from auditor.logs.formats.nesting import lists_in, nested_sheet
from auditor.logs.layout import Layout, find_layout
from auditor.logs.mapping import NO_MAPPING, Mapping
from auditor.logs.sheet import Sheet
from auditor.logs.skipping import is_a_hand, shows_play

_MOST_LISTS = 20
_MOST_COLUMNS = 60
_ROWS_LOOKED_AT = 200
_USUAL_FIELDS = ("round", "player_cards", "dealer_cards", "bet", "payout")
_OPTIONAL_FIELDS = ("time", "table", "dealer", "seat", "player")
_ALTERNATIVES = {
    "round": say("or round_per_row = true above [columns], if each row is a round"),
    "player_cards": say("or player_total"),
    "dealer_cards": say("or dealer_total"),
    "bet": say("or its sum under [constants], if it is always the same"),
    "payout": say("or result, in place of bet and payout"),
}
_IN_ANOTHER_SHAPE = say(
    "If the file holds the hands in another shape, such as text or several tables, a query in a "
    "mapping can read them: see the recipes in docs/mappings.md."
)


class ColumnGuess(NamedTuple):
    """One way to read the file, with the fields that it would still lack."""

    settings: dict[str, object]
    layout: Layout
    missing: list[str]
    cells: list[list[str]]
    """The first cells of each column."""


def how_to_supply(missing: list[str], sheet: Sheet, mapping: Mapping, results_only: bool) -> Phrase:
    """Return the message for a log that lacks columns."""
    guess = likeliest_columns(sheet, mapping, results_only)
    columns = [
        quoted(title) + _sample(cells)
        for at, (title, cells) in enumerate(zip(guess.layout.header, guess.cells, strict=True))
        if title and at not in guess.layout.objects
    ]
    message = say(
        "No column for {missing}. The log's columns are {found}.",
        missing=joined(map(field_term, missing), ", "),
        found=", ".join(columns[:_MOST_COLUMNS]),
    )
    if "payout" in missing or "bet" in missing:
        message = message.with_flag(
            "To check a result column and no money, use --results-only.", asks=["results-only"]
        )
    return _with_remedy(message, guess, sheet, mapping)


def _sample(cells: list[str]) -> str:
    first = " ".join(next(filter(trim, cells), "").split())
    return f" ({shortened(first, 20)})" if first else ""


def _with_remedy(cause: Phrase, guess: ColumnGuess, sheet: Sheet, mapping: Mapping) -> Phrase:
    if mapping.query:
        return joined([cause, say("Let the query give its columns these names, with AS.")])
    if _is_evolutions(sheet):
        cause = joined([cause, say("This looks like Evolution's game history.")])
        return cause.with_flag("Use --mapping evolution.", asks=["mapping"])
    # A path such as seats.3.cards runs through a key that is data, and holds only some hands.
    keyed = (at for at in guess.layout.paths if re.search(r"\d[^.]*\.", guess.layout.header[at]))
    if guess.missing and any(is_a_hand(cell) for at in keyed for cell in guess.cells[at]):
        return joined([cause, _IN_ANOTHER_SHAPE])
    lines = joined(_template(guess), "\n")
    if mapping != NO_MAPPING:
        return cause.with_flag("Complete this, and add it to the mapping:\n\n{lines}", lines=lines)
    return cause.with_flag(
        "Put a column in place of any ?, save this as mapping.toml, and add "
        "--mapping mapping.toml:\n\n{lines}",
        lines=lines,
        asks=["mapping"],
    )


def _template(guess: ColumnGuess) -> Iterator[str | Phrase]:
    yield from (toml_line(key, value) for key, value in guess.settings.items())
    yield "[columns]"
    for field in guess.missing:
        other = None if guess.layout.of_events else _ALTERNATIVES.get(field)
        yield joined(filter(None, [f'{field} = "?"', other]), "  # ")
    named = {*guess.layout.fields, *guess.missing}
    yield from (f'# {field} = "?"' for field in _OPTIONAL_FIELDS if field not in named)
    yield joined(["#", _IN_ANOTHER_SHAPE])


def likeliest_columns(
    sheet: Sheet, mapping: Mapping = NO_MAPPING, results_only: bool = False
) -> ColumnGuess:
    """Return the way to read a sheet with the fewest missing fields, then the deepest rows."""
    cells = _first_cells(sheet)
    try:
        plain = ColumnGuess({}, *find_layout(sheet, mapping, results_only), cells)
    except AuditError:
        plain = ColumnGuess(
            {}, Layout(tuple(map(trim, sheet.header)), {}, objects=sheet.objects), [], cells
        )
    if not plain.missing:
        return plain
    if mapping.header and any(map(is_a_hand, sheet.header)):
        titles = tuple(f"column{number}" for number in range(1, len(sheet.header) + 1))
        cells = [[title, *below] for title, below in zip(sheet.header, cells, strict=True)]
        plain = ColumnGuess({"header": False}, Layout(titles, {}), list(_USUAL_FIELDS), cells)
    return min(
        [plain, *_with_rows(sheet, mapping, results_only)],
        key=lambda guess: (len(guess.missing), -len(str(guess.settings.get("rows", "")))),
    )


def _with_rows(sheet: Sheet, mapping: Mapping, results_only: bool) -> Iterator[ColumnGuess]:
    """Try each nested list that shows play as the rows."""
    records = sheet.sample()
    for rows in lists_in(records)[:_MOST_LISTS]:
        guess = mapping.model_copy(update={"rows": rows})
        with suppress(AuditError):
            flat = nested_sheet(lambda: enumerate(records), guess, sheet.container)
            cells = _first_cells(flat)
            inside = [
                (title, cell)
                for title, column in zip(flat.header, cells, strict=True)
                for cell in column
                if title.startswith(f"{rows}.")
            ]
            if rows != mapping.rows and shows_play(inside, guess, in_a_round=True):
                yield ColumnGuess({"rows": rows}, *find_layout(flat, guess, results_only), cells)


def _is_evolutions(sheet: Sheet) -> bool:
    lists = lists_in(sheet.sample())
    has_bets = any(path.endswith("participants.bets") for path in lists)
    return has_bets and any("result.seats." in path for path in (*sheet.header, *lists))


def _first_cells(sheet: Sheet) -> list[list[str]]:
    """Return the first cells of each column, blank for a ragged row, whose columns are unsure."""
    block = next(sheet.blocks, None)
    if block is None:
        return [[] for _ in sheet.header]
    block = block.slice(0, _ROWS_LOOKED_AT)
    sound = pc.equal(block["flaw"], 0)
    return [pc.if_else(sound, block[str(at)], "").to_pylist() for at in range(len(sheet.header))]


def column_name(position: int, layout: Layout) -> str | int:
    """Return a column's title, or its number from 1 if the title is blank or stands twice."""
    title = layout.header[position]
    return title if layout.header.count(title) == 1 and squash(title) else position + 1
