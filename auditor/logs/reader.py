"""Lead one file from its bytes to its logs: open it, choose its sheets, and read each."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa

from auditor.base.errors import AuditError
from auditor.base.phrases import Phrase, quoted, say
from auditor.logs.cells.flaws import Flaw
from auditor.logs.events.hands import EventHands, hands_of
from auditor.logs.files.passing_over import reason_to_skip
from auditor.logs.files.sheet_choice import for_each_log
from auditor.logs.files.sources import LogFile, Opened, Source, name_of, open_source
from auditor.logs.files.starter_mapping import how_to_supply
from auditor.logs.header import MissingColumnsError, find_layout
from auditor.logs.layout import Layout
from auditor.logs.mapping import NO_MAPPING
from auditor.logs.options import ReadOptions
from auditor.logs.sheet import Sheet
from auditor.logs.table.hands import Hands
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


class _MisfitError(Exception):
    """The cells of tentative columns do not fit, so the file is read again without them."""

    def __init__(self, sheet: str | None, layout: Layout, fields: Iterable[str]) -> None:
        self.sheet = sheet
        self.notes = {
            name: say(
                "Column {column} is ignored, as it does not fit as {field}. To have it read and "
                "each misfit reported, name it in a mapping.",
                column=quoted(layout.title(name)),
                field=name,
            )
            for name in sorted(fields)
        }


def read_file(
    source: Source,
    options: ReadOptions,
    use: Callable[[ReadLog], T],
    progress: Callable[[float], None] = lambda _: None,
) -> ReadFile[T]:
    """Hand each log in a file to `use`, which gets the hands of each part from `typed_hands`.

    The file may be read more than once, so `use` must only return what it makes.
    """
    reader = _Reader(name_of(source), options, use, progress)
    with open_source(source, options) as opened:
        while True:
            try:
                return reader.read(opened)
            except _MisfitError as misfit:
                reader.misfits.setdefault(misfit.sheet, {}).update(misfit.notes)
            except AuditError:
                if why := _reason_to_skip(source, opened, options):
                    return ReadFile(opened.sha256, [], [], why)
                raise


def _reason_to_skip(source: Source, opened: Opened, options: ReadOptions) -> Phrase | None:
    if not (isinstance(source, LogFile) and source.on_trial):
        return None
    return reason_to_skip(source.name, opened, options.mapping or NO_MAPPING)


def typed_hands(read: ReadLog, cells: pa.RecordBatch) -> Hands:
    """Return the hands of one part of a log."""
    hands = hands_of(read.log, cells)
    if read.log.layout.tentative and (fields := _misfitting(hands)):
        raise _MisfitError(read.log.sheet, read.log.layout, fields)
    return hands


def _misfitting(hands: Hands) -> set[str]:
    """Return the tentative fields that spoil a row which could be read without them."""
    typed = hands.timeline if isinstance(hands, EventHands) else hands
    tentative, flaws = hands.log.layout.tentative, dict(typed.flaws)
    if "currency" in tentative and hands.log.layout.released:
        # A clash of currencies is marked on the amount, but the tentative column caused it.
        clashes = {field: found == Flaw.OTHER_CURRENCY for field, found in flaws.items()}
        flaws = {field: found * ~clashes[field] for field, found in flaws.items()}
        flaws["currency"] = np.sum(list(clashes.values()), axis=0)
    spoilt_anyway = np.any(
        [typed.ragged, *(flaws[name] for name in flaws.keys() - tentative)], axis=0
    )
    # A log that could be read must lose no row. In any other, a few odd cells are reported.
    most = 0 if hands.log.layout.released else np.count_nonzero(~spoilt_anyway) // 2
    spoilt = {
        name: np.count_nonzero(flaws[name] * ~spoilt_anyway) for name in tentative & flaws.keys()
    }
    return {name for name, rows in spoilt.items() if rows > most}


@dataclass
class _Reader(Generic[T]):
    file: str
    options: ReadOptions
    use: Callable[[ReadLog], T]
    progress: Callable[[float], None]
    misfits: dict[str | None, dict[str, Phrase]] = field(default_factory=dict)
    """This holds the note on each column that was given up, by sheet and field."""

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
        misfits = self.misfits.get(sheet.name, {})
        if mapping.path_of_rows and not sheet.paths:
            raise AuditError(
                say("The mapping's key rows needs nested JSON or Parquet. Remove it for this file.")
            )
        try:
            layout = find_layout(sheet, mapping, results_only, misfits, self.options.side_bets)
        except MissingColumnsError as lack:
            raise AuditError(how_to_supply(lack, sheet, mapping, results_only)) from None
        sheet.notes += misfits.values()
        try:
            with read_log(self.file, sheet, layout, self.options, self.progress) as read:
                return self.use(read)
        except AuditError as error:
            # If something else is the cause, the next reading stops at it again.
            if layout.released and layout.tentative:
                raise _MisfitError(sheet.name, layout, layout.tentative) from error
            raise
