"""Lead one file from its bytes to its logs: open it, choose its sheets, and read each."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Generic, NamedTuple, TypeVar

from auditor.base.errors import AuditError
from auditor.base.phrases import Phrase, say
from auditor.logs.files.discovery import reason_to_skip
from auditor.logs.files.sheet_choice import for_each_log
from auditor.logs.files.sources import LogFile, Source, name_of, open_source
from auditor.logs.files.starter_mapping import how_to_supply
from auditor.logs.header import find_layout
from auditor.logs.layout import Layout
from auditor.logs.mapping import NO_MAPPING, Mapping
from auditor.logs.options import ReadOptions
from auditor.logs.sheet import Sheet
from auditor.logs.table.log import ReadLog, read_log

T = TypeVar("T")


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
            _as_one_sheet(tables, mapping) as sheet,
            read_log(name_of(source), sheet, _layout(sheet, options), options, progress) as log,
        ):
            logs.append(use(log))

    with open_source(source, options) as opened:
        try:
            if opened.is_database and mapping.query:
                read({sheet.name or "": sheet for sheet in opened.sheets()})
                return ReadFile(opened.sha256, logs, [])
            skipped = for_each_log(opened.sheets(), options, lambda sheet: read({"log": sheet}))
            return ReadFile(opened.sha256, logs, skipped)
        except AuditError:
            on_trial = isinstance(source, LogFile) and source.on_trial
            if on_trial and (why := reason_to_skip(name_of(source), opened, mapping)):
                return ReadFile(opened.sha256, [], [], why)
            raise


def _as_one_sheet(tables: dict[str, Sheet], mapping: Mapping) -> AbstractContextManager[Sheet]:
    if mapping.query:
        from auditor.logs.files.containers.queries import run_query

        return run_query(mapping.query, tables)
    return nullcontext(tables["log"])


def _layout(sheet: Sheet, options: ReadOptions) -> Layout:
    mapping = options.mapping or NO_MAPPING
    if mapping.path_of_rows and not sheet.paths:
        raise AuditError(
            say("The mapping's key rows needs nested JSON or Parquet. Remove it for this file.")
        )
    layout, missing = find_layout(sheet, mapping, options.results_only, options.side_bets)
    if missing:
        raise AuditError(how_to_supply(missing, sheet, mapping, options.results_only))
    return layout
