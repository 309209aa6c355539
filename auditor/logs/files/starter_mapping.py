"""Say which columns a log lacks, and offer a mapping to start from wherever one can work."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import pyarrow.compute as pc

from auditor.base.errors import AuditError
from auditor.base.phrases import Phrase, joined, say
from auditor.base.toml_files import toml_line, toml_value
from auditor.logs.cells.amounts import Amount, read_amount
from auditor.logs.cells.card_objects import with_cards_spelt
from auditor.logs.cells.cards import CardNotation
from auditor.logs.cells.conventions import DecimalMark
from auditor.logs.cells.flaws import Flaw
from auditor.logs.cells.text import squash, trim
from auditor.logs.cells.totals import read_held
from auditor.logs.files.containers.nesting import lists_in, nested_sheet
from auditor.logs.header import MissingColumnsError, find_layout
from auditor.logs.layout import Layout, listed
from auditor.logs.mapping import NO_MAPPING, Mapping
from auditor.logs.sheet import Sheet
from auditor.logs.skipping import is_a_hand, shows_play

_MOST_LISTS = 20
_MOST_CHOICES = 6
_ROWS_LOOKED_AT = 200
_USUAL_FIELDS = ("round", "player_cards", "dealer_cards", "bet", "payout")


class ColumnTrial(NamedTuple):
    """This is one way to read the file, with the fields that it would still lack."""

    settings: dict[str, object]
    layout: Layout
    missing: list[str]
    cells: list[list[str]]
    """These are the first cells of each column."""


def how_to_supply(
    lack: MissingColumnsError, sheet: Sheet, mapping: Mapping, results_only: bool
) -> Phrase:
    """Return the message for a log that lacks columns."""
    layout = lack.found
    titles = [title for at, title in enumerate(layout.header) if at not in layout.objects]
    sentences = [
        say(
            "No column for {missing}. The log's columns are {found}.",
            missing=", ".join(lack.missing),
            found=listed(titles),
        )
    ]
    if "payout" in lack.missing or "bet" in lack.missing:
        sentences.append(say("To check a result column and no money, use --results-only."))
    return joined([*sentences, _remedy(lack, sheet, mapping, results_only)])


def _remedy(
    lack: MissingColumnsError, sheet: Sheet, mapping: Mapping, results_only: bool
) -> Phrase:
    if mapping.query:
        return say("Let the query give its columns these names, with AS.")
    if _is_evolutions(sheet):
        return say("This looks like Evolution's game history. Use --mapping evolution.")
    trials = _trials(lack.found, lack.missing, sheet, mapping, results_only)
    lines = next(filter(None, map(_mapping_lines, trials)), None)
    if lines is None:
        return say(
            "No choice of columns can supply this. If the file holds the hands in another shape, "
            "such as text or several tables, a query in a mapping can read them: see the recipes "
            "in docs/mappings.md."
        )
    if mapping != NO_MAPPING:
        return say(
            "Complete this, and add it to the mapping:\n\n{lines}", lines=joined(lines, "\n")
        )
    return say(
        "Put a column in place of any ?, save this as mapping.toml, and add "
        "--mapping mapping.toml:\n\n{lines}",
        lines=joined(lines, "\n"),
    )


def likeliest_trial(sheet: Sheet) -> ColumnTrial:
    """Return the way to read a sheet with no mapping that leaves the least to be said."""
    missing: list[str] = []
    try:
        layout = find_layout(sheet, NO_MAPPING, results_only=False)
    except MissingColumnsError as lack:
        layout, missing = lack.found, lack.missing
    except AuditError:
        layout = Layout(tuple(map(trim, sheet.header)), {}, objects=sheet.objects)
    if not missing:
        return ColumnTrial({}, layout, [], _first_cells(sheet))
    return _trials(layout, missing, sheet, NO_MAPPING, results_only=False)[0]


def _trials(
    layout: Layout, missing: list[str], sheet: Sheet, mapping: Mapping, results_only: bool
) -> list[ColumnTrial]:
    """Return the ways to read a sheet that lacks columns, the most promising first."""
    plain = ColumnTrial({}, layout, missing, _first_cells(sheet))
    if mapping.header and any(map(is_a_hand, sheet.header)):
        titles = tuple(f"column{number}" for number in range(1, len(sheet.header) + 1))
        cells = [[title, *below] for title, below in zip(sheet.header, plain.cells, strict=True)]
        plain = ColumnTrial({"header": False}, Layout(titles, {}), list(_USUAL_FIELDS), cells)
    return sorted([plain, *_with_rows(sheet, mapping, results_only)], key=_effort)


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


def _with_rows(sheet: Sheet, mapping: Mapping, results_only: bool) -> Iterator[ColumnTrial]:
    """Try each nested list that shows play as the rows."""
    records = sheet.sample()
    for rows in lists_in(records)[:_MOST_LISTS]:
        trial = mapping.model_copy(update={"rows": rows})
        with suppress(AuditError):
            flat = nested_sheet(lambda: enumerate(records), trial, sheet.container)
            cells = _first_cells(flat)
            inside = [
                (title, cell)
                for title, column in zip(flat.header, cells, strict=True)
                for cell in column
                if title.startswith(f"{rows}.")
            ]
            if rows != mapping.rows and shows_play(inside, trial, in_a_round=True):
                try:
                    yield ColumnTrial(
                        {"rows": rows}, find_layout(flat, trial, results_only), [], cells
                    )
                except MissingColumnsError as lack:
                    yield ColumnTrial({"rows": rows}, lack.found, lack.missing, cells)


def _effort(trial: ColumnTrial) -> tuple[int, int]:
    """Return a sort key: the fewest missing fields first, and then the deepest list of rows."""
    return len(trial.missing), -len(str(trial.settings.get("rows", "")))


def _mapping_lines(trial: ColumnTrial) -> list[str | Phrase] | None:
    """Return the lines of a mapping to start from, or None if no columns could fill the gaps."""
    settings, layout = dict(trial.settings), trial.layout
    # A path such as seats.3.cards runs through a key that is data, and holds only some hands.
    titles = [title for title in layout.ignored if not re.search(r"\d[^.]*\.", title)]
    spare = {title: trial.cells[layout.header.index(title)] for title in titles}
    choices = {field: _fitting(field, spare) for field in trial.missing}
    constants: list[str | Phrase] = []
    if choices.get("round") == [] and not layout.of_events:
        settings["round_per_row"] = True
        del choices["round"]
    if choices.get("payout") == [] and "bet" in choices:
        del choices["bet"], choices["payout"]
        choices["result"] = _fitting("result", spare)
    if choices.get("bet") == []:
        constants = ["[constants]", say('bet = "?"  # the bet, if it is always the same')]
        del choices["bet"]
    candidates = set().union(*choices.values())
    if not all(choices.values()) or len(candidates) < len(choices.keys() - {"round", "bet"}):
        return None
    lines: list[str | Phrase] = [toml_line(key, value) for key, value in settings.items()]
    if "round" in choices and not layout.of_events:
        lines.append(
            say("# If each row is a round, put round_per_row = true here, and delete round.")
        )
    lines.append("[columns]")
    lines += [
        say('{field} = "?"  # might be {found}', field=field, found=_on_one_line(fitting))
        for field, fitting in choices.items()
    ]
    lines += [
        toml_line(field, column_name(positions[0], layout))
        for field, positions in layout.fields.items()
        if len(positions) == 1 and field not in layout.vague
    ]
    return lines + constants


def _fitting(field: str, columns: dict[str, list[str]]) -> list[str]:
    """Return the columns in which enough of the cells could belong to this field."""

    def fits(cell: str) -> bool:
        if field.endswith("_cards"):
            spelt = with_cards_spelt(cell) if "{" in cell else cell
            held = read_held(spelt, CardNotation(number_aces=True))
            return not isinstance(held, Flaw) and bool(held.cards)
        if field in ("bet", "payout"):
            return any(isinstance(read_amount(cell, mark), Amount) for mark in DecimalMark)
        return bool(trim(cell)) and "[" not in cell

    # The dealer's cards may stand on one row of each round only.
    share = 8 if field == "dealer_cards" else 2
    found = [
        title for title, cells in columns.items() if sum(map(fits, cells)) * share >= len(cells)
    ]
    # Columns that list whole hands come first for a field of cards, and last for any other.
    return sorted(
        found, key=lambda title: field.endswith("_cards") != any(map(is_a_hand, columns[title]))
    )


def column_name(position: int, layout: Layout) -> str | int:
    """Return a column's title, or its number from 1 if the title is blank or stands twice."""
    title = layout.header[position]
    return title if layout.header.count(title) == 1 and squash(title) else position + 1


def _on_one_line(titles: list[str]) -> str:
    more = ", …" if len(titles) > _MOST_CHOICES else ""
    return ", ".join(map(toml_value, titles[:_MOST_CHOICES])) + more
