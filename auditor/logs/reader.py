"""Lead one file from its bytes to its logs: open it, choose its sheets, and read each."""

import re
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import Generic, NamedTuple, TypeVar

from auditor.base.errors import AuditError, reason
from auditor.base.phrases import Phrase, joined, quoted, say
from auditor.logs.cells.text import squash
from auditor.logs.fields import OF_PLAY, field_named, is_vague
from auditor.logs.files.discovery import reason_to_skip
from auditor.logs.files.sources import LogFile, Source, name_of, open_source
from auditor.logs.files.starter_mapping import how_to_supply
from auditor.logs.layout import Layout, find_layout, has_columns
from auditor.logs.ledger_fields import IsALedgerError, kind_of_ledger, named_as
from auditor.logs.mapping import NO_MAPPING, Mapping
from auditor.logs.options import ReadOptions
from auditor.logs.sheet import HEADER_WITHIN, NOT_AUDITED, NoHandsError, Sheet
from auditor.logs.skipping import sheet_shows_play
from auditor.logs.table.log import ReadLog, read_log

T = TypeVar("T")

_OF_A_REPORT = frozenset({"id", "status", "reason", "reviewer", "code"})
_A_LEDGER = say("a ledger, which is read only if it is given as one")


class ReadFile(NamedTuple, Generic[T]):
    """The outcome of reading one file."""

    sha256: str | None
    logs: list[T]
    """What the caller made of each log in the file."""
    skipped_sheets: list[str]
    skipped: Phrase | None = None
    """Why the file was skipped, if it was on trial and holds no log."""


def read_file(
    source: Source,
    options: ReadOptions,
    use: Callable[[ReadLog], T],
    progress: Callable[[float], None] = lambda _: None,
) -> ReadFile[T]:
    """Hand each log in a file to `use`, and return what that makes of them."""
    mapping = options.mapping or NO_MAPPING
    logs: list[T] = []

    def read(tables: dict[str, Sheet]) -> None:
        with (
            as_one_sheet(tables, mapping) as sheet,
            read_log(name_of(source), sheet, _layout(sheet, options), options, progress) as log,
        ):
            logs.append(use(log))

    with open_source(source, options) as opened:
        try:
            if opened.is_database and mapping.query:
                read({sheet.name or "": sheet for sheet in opened.sheets()})
                return ReadFile(opened.sha256, logs, [])
            skipped = _for_each_log(opened.sheets(), options, lambda sheet: read({"log": sheet}))
            return ReadFile(opened.sha256, logs, skipped)
        except AuditError as error:
            if (
                isinstance(error, IsALedgerError)
                and isinstance(source, LogFile)
                and source.in_folder
            ):
                return ReadFile(opened.sha256, [], [], _A_LEDGER)
            may_be_no_log = isinstance(source, LogFile) and source.may_be_no_log
            if may_be_no_log and (why := reason_to_skip(name_of(source), opened, mapping)):
                return ReadFile(opened.sha256, [], [], why)
            raise


def as_one_sheet(tables: dict[str, Sheet], mapping: Mapping) -> AbstractContextManager[Sheet]:
    """Return the result of the mapping's query on some tables, or else the one called log."""
    if mapping.query:
        from auditor.logs.formats.queries import run_query

        return run_query(mapping.query, tables)
    return nullcontext(tables["log"])


def _layout(sheet: Sheet, options: ReadOptions) -> Layout:
    mapping = options.mapping or NO_MAPPING
    if mapping.path_of_rows and not sheet.paths:
        raise AuditError(
            say("The mapping's key rows needs nested JSON or Parquet. Remove it for this file.")
        )
    layout, missing = find_layout(sheet, mapping, options.results_only, options.side_bets)
    if missing and (kind := kind_of_ledger(sheet.header)):
        raise IsALedgerError(named_as(kind))
    if missing:
        raise AuditError(how_to_supply(missing, sheet, mapping, options.results_only))
    return layout


def _for_each_log(
    sheets: Iterable[Sheet], options: ReadOptions, use: Callable[[Sheet], None]
) -> list[str]:
    """Hand each sheet that holds a log to `use`, and return the names of the others."""
    chosen = {name.casefold() for name in options.sheets}
    used: list[str] = []
    skipped: list[Sheet] = []
    empty: NoHandsError | None = None
    for sheet in sheets:
        if sheet.name is None:
            use(sheet)
            return []
        try:
            wanted = sheet.name.casefold() in chosen if chosen else _holds_log(sheet, options)
            if wanted:
                _use_named(sheet, use)
                used.append(sheet.name)
                continue
        except NoHandsError as error:
            empty = error
        skipped.append(sheet)
    names = [sheet.name or "" for sheet in skipped]
    if unknown := chosen - {name.casefold() for name in used + names}:
        raise AuditError(
            say("The workbook has no sheet {name}.", name=quoted(min(unknown))).with_flag(
                "Give --sheet one of these: {names}.",
                names=", ".join(map(quoted, used + names)),
                asks=["sheet"],
            )
        )
    if used:
        return names
    if len(skipped) > 1 and skipped[0].container == "sqlite" and not empty:
        raise AuditError(_needs_a_join(skipped))
    if skipped and not empty and not any(_OF_A_REPORT.issubset(s.header) for s in skipped):
        # The sheet most like a log can best say which columns it lacks.
        _use_named(max(skipped, key=lambda sheet: sum(map(bool, sheet.header))), use)
    raise empty or AuditError(say("The workbook holds no log. Export it again."))


def _needs_a_join(tables: list[Sheet]) -> Phrase:
    sentence = say(
        "No table of the database holds whole hands. A query in a mapping can join them: see the "
        "recipes in docs/mappings.md."
    )
    return joined([sentence, *(has_columns(t.name or "", t.header) for t in tables)], "\n")


def _holds_log(sheet: Sheet, options: ReadOptions) -> bool:
    """Return whether to read a sheet. One that cannot be a log is skipped if it shows no play."""
    marked = any(NOT_AUDITED in cell for record in sheet.above_header for cell in record.cells)
    if marked or _OF_A_REPORT.issubset(sheet.header):
        return False
    mapping = options.mapping or NO_MAPPING
    if _has_all_columns(sheet, options) or _is_named_in(mapping.query or "", sheet):
        return True
    if not sheet_shows_play(sheet, mapping):
        return False
    # Reading a sheet that is meant as a log will say which columns it lacks.
    named = (field_named(title) for title in sheet.header if not is_vague(title))
    if mapping.query or {*named, *mapping.columns}.intersection(OF_PLAY):
        return True
    raise AuditError(
        say(
            "Sheet {name} seems to hold hands, but has no column for the player's or the "
            "dealer's cards.",
            name=quoted(sheet.name or ""),
        ).with_flag(
            "Add or correct its header, within the first {most} rows, name its columns with "
            "--mapping, or choose the other sheets with --sheet.",
            most=HEADER_WITHIN,
            asks=["mapping", "sheet"],
        )
    )


def _is_named_in(query: str, sheet: Sheet) -> bool:
    """Return whether a query names several of a sheet's columns."""
    titles = set(map(squash, sheet.header)) - {""}
    return len(titles.intersection(map(squash, re.findall(r'"[^"]*"|\w+', query)))) > 1


def _has_all_columns(sheet: Sheet, options: ReadOptions) -> bool:
    try:
        _, missing = find_layout(sheet, options.mapping or NO_MAPPING, options.results_only)
    except AuditError:
        return False
    return not missing


def _use_named(sheet: Sheet, use: Callable[[Sheet], None]) -> None:
    try:
        use(sheet)
    except AuditError as error:
        why = say("Sheet {name}: {why}", name=quoted(sheet.name or ""), why=reason(error))
        raise type(error)(why) from error
