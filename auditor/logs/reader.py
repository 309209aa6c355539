"""Lead one file from its bytes to its logs: open it, choose its sheets, and read each."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from auditor.base.errors import AuditError
from auditor.base.phrases import Phrase, say
from auditor.logs.files.passing_over import reason_to_skip
from auditor.logs.files.sheet_choice import for_each_log
from auditor.logs.files.sources import LogFile, Opened, Source, name_of, open_source
from auditor.logs.files.starter_mapping import how_to_supply
from auditor.logs.header import MissingColumnsError, find_layout
from auditor.logs.mapping import NO_MAPPING
from auditor.logs.options import ReadOptions
from auditor.logs.sheet import Sheet
from auditor.logs.table.log import ReadLog, read_log

T = TypeVar("T")


class ReadFile(NamedTuple, Generic[T]):
    """This is the outcome of reading one file."""

    sha256: str | None
    logs: list[T]
    """This holds what the caller made of each log in the file."""
    skipped_sheets: list[str]
    skipped: Phrase | None = None
    """This says why the file was skipped, if it was on trial and holds no log."""


def read_file(
    source: Source,
    options: ReadOptions,
    use: Callable[[ReadLog], T],
    progress: Callable[[float], None] = lambda _: None,
) -> ReadFile[T]:
    """Hand each log in a file to `use`, and return what that makes of them."""
    reader = _Reader(name_of(source), options, use, progress)
    with open_source(source, options) as opened:
        try:
            return reader.read(opened)
        except AuditError:
            if why := _reason_to_skip(source, opened, options):
                return ReadFile(opened.sha256, [], [], why)
            raise


def _reason_to_skip(source: Source, opened: Opened, options: ReadOptions) -> Phrase | None:
    if not (isinstance(source, LogFile) and source.on_trial):
        return None
    return reason_to_skip(source.name, opened, options.mapping or NO_MAPPING)


@dataclass
class _Reader(Generic[T]):
    file: str
    options: ReadOptions
    use: Callable[[ReadLog], T]
    progress: Callable[[float], None]

    def read(self, opened: Opened) -> ReadFile[T]:
        """Read each log in an opened file, and pass it to `use`."""
        logs: list[T] = []

        def read_tables(tables: dict[str, Sheet]) -> None:
            with self._as_one_sheet(tables) as sheet:
                logs.append(self._read_sheet(sheet))

        if opened.is_database and self.options.mapping and self.options.mapping.query:
            read_tables({sheet.name or "": sheet for sheet in opened.sheets()})
            return ReadFile(opened.sha256, logs, [])
        skipped = for_each_log(opened.sheets(), self.options, lambda s: read_tables({"log": s}))
        return ReadFile(opened.sha256, logs, skipped)

    def _as_one_sheet(self, tables: dict[str, Sheet]) -> AbstractContextManager[Sheet]:
        if self.options.mapping and self.options.mapping.query:
            from auditor.logs.files.containers.queries import run_query

            return run_query(self.options.mapping.query, tables)
        return nullcontext(tables["log"])

    def _read_sheet(self, sheet: Sheet) -> T:
        mapping, results_only = self.options.mapping or NO_MAPPING, self.options.results_only
        if mapping.path_of_rows and not sheet.paths:
            raise AuditError(
                say("The mapping's key rows needs nested JSON or Parquet. Remove it for this file.")
            )
        try:
            layout = find_layout(sheet, mapping, results_only, self.options.side_bets)
        except MissingColumnsError as lack:
            raise AuditError(how_to_supply(lack, sheet, mapping, results_only)) from None
        with read_log(self.file, sheet, layout, self.options, self.progress) as read:
            return self.use(read)
