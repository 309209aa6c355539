"""Audit the stored logs of some gaming days, as one `check` of them would."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.audit.file import FileAudit, audit_file, refusals
from auditor.audit.run import FileRun, Merged, gaps_among
from auditor.base.columns import Ints, Mask
from auditor.base.errors import AuditError, reason
from auditor.base.phrases import Phrase
from auditor.base.threads import lazy
from auditor.book.recorded_logs import Days, RecordedLog, days_of, logs_that_count
from auditor.book.store import Book
from auditor.book.stored_logs import copy_log, rows_of
from auditor.copies.changes import log_changed
from auditor.logs.cells.times import NO_DAY, day_name
from auditor.logs.files.sources import LogFile
from auditor.results.codes import Code
from auditor.results.findings import VIEW, digest

Finding = dict[str, Any]


def audit_stored(folder: Path, log: RecordedLog, **changes: Any) -> FileAudit:
    """Audit a stored file alone, under its own settings with some changes."""
    try:
        if rows := rows_of(folder, log):
            return replace(audit_file(rows, log.to_settings(**changes)), rows=rows.logs)
        return audit_original(log, partial(copy_log, folder, log), **changes)
    except AuditError as error:
        return FileAudit(log.name, refusal=reason(error))


def audit_original(
    log: RecordedLog, unpack: Callable[[IO[bytes]], object], **changes: Any
) -> FileAudit:
    """Audit a recorded file from its bytes, which `unpack` takes from a casebook or a seal."""
    with unpacked(log, unpack) as source:
        return audit_file(source, log.to_settings(**changes))


@contextmanager
def unpacked(log: RecordedLog, unpack: Callable[[IO[bytes]], object]) -> Iterator[LogFile]:
    """Yield a temporary copy of a recorded file."""
    with TemporaryDirectory(prefix="bj-audit-") as scratch:
        path = Path(scratch, "log")
        try:
            with path.open("wb") as file:
                unpack(file)
        except OSError as error:
            # A failed write names no file, and would be put down to the casebook's own disk.
            error.filename = error.filename or str(path)
            raise
        yield log.source_at(path)


def audit_together(logs: Iterable[RecordedLog], alone: list[FileAudit], **changes: Any) -> Merged:
    """Merge the audits of some stored files, so that each round counts once."""
    settings = [each.to_settings(**changes) for each in logs]
    merged = FileRun([file.stored for file in alone], settings).together(alone)
    if any(file.refusal for file in merged.files):
        raise AuditError(refusals(merged.files))
    return merged


def days_in(file: FileAudit) -> Days:
    """Return the days of a file that was just audited. Undated rounds go to the first."""
    days: dict[str, set[str]] = {}
    for index in file.indexes:
        places = index.select(["day", "table"]).unify_dictionaries()
        for each in places.group_by(["day", "table"], use_threads=False).aggregate([]).to_pylist():
            days.setdefault(day_name(each["day"]), set()).add(each["table"] or "")
    undated = days.pop("", set())
    days[min(days)] |= undated
    return {day: sorted(tables) for day, tables in days.items()}


def shifted(day: str, days: int) -> str:
    """Return the day that comes so many days later, as far as the calendar goes."""
    ordinal = date.fromisoformat(day).toordinal() + days
    return day_name(min(max(ordinal, 1), date.max.toordinal()))


class AuditedDays:
    """The logs of some gaming days, audited together with those of the days beside them.

    A log with another clock may hold a copy of their rounds on such a day.
    """

    def __init__(
        self,
        book: Book,
        days: Collection[str],
        alone: dict[int, FileAudit],
        also: Iterable[RecordedLog] = (),
        **changes: Any,
    ) -> None:
        """`alone` holds the audits made so far, by the logs' numbers. Missing ones are added."""
        near = {shifted(day, step) for day in days for step in (-1, 0, 1)}
        wanted = {each.number: each for each in (*logs_that_count(book, near), *also)}
        for number in wanted.keys() - alone.keys():
            alone[number] = audit_stored(book.folder, wanted[number], **changes)
        self.days, self.alone = set(days), alone
        self.days_of = days_of(book, wanted.values())
        self.refused: dict[int, Phrase] = {n: why for n in wanted if (why := alone[n].refusal)}
        """Why some logs can no longer be audited. What the book holds of them stays as it is."""
        self.logs = sorted(
            (each for each in wanted.values() if each.number not in self.refused),
            key=lambda log: log.precedence,
        )
        merged = audit_together(self.logs, [alone[each.number] for each in self.logs], **changes)
        self.plan = merged.plan
        self.files = {each.number: file for each, file in zip(self.logs, merged.files, strict=True)}
        self._log_of_sheet = [self.logs[at].number for at in merged.file_of_log]
        self._sheet_of = {
            (number, self.plan.logs[sheet].sheet): sheet
            for sheet, number in enumerate(self._log_of_sheet)
        }

    @lazy
    def log_of_round(self) -> Ints:
        """The number of the recorded log that each round of the plan stands in."""
        return np.array(self._log_of_sheet, np.int64)[self.plan.rounds.log]

    def rounds_of(self, logs: Iterable[int]) -> Mask:
        """Return the rounds of some logs."""
        return np.isin(self.log_of_round, list(logs))

    def copies_of(self, logs: Iterable[int]) -> Mask:
        """Return the rounds of some logs, with all their copies."""
        return self.plan.copies_of(self.rounds_of(logs))

    def sharing_with(self, logs: Iterable[int]) -> set[int]:
        """Return some logs, with those that hold a copy of any of their rounds."""
        return set(np.unique(self.log_of_round[self.copies_of(logs)]).tolist())

    def round_of(self, log: int, finding: Mapping[str, Any]) -> int | None:
        """Return the position in the plan of a finding's round, by its first copy."""
        sheet = self._sheet_of.get((log, finding.get("sheet")))
        return None if sheet is None else self.plan.round_of(sheet, finding)

    def lies_within(self, log: int) -> bool:
        """Return whether all the days of a log are among those that were audited."""
        return self.days_of[log].keys() <= self.days

    def days_reached(self) -> set[str]:
        """Return the days that cannot be judged apart: those of copies, and of changed logs."""
        days = self.plan.rounds["day"][self.plan.is_copied]
        first = self.plan.first[self.plan.is_copied]
        is_own = np.isin(days, [date.fromisoformat(day).toordinal() for day in self.days])
        reached = np.unique(days[np.isin(first, first[is_own]) & (days != NO_DAY)]).tolist()
        of_changes = (day for number in self._changed for day in self.days_of[number])
        return {*self.days, *map(day_name, reached), *of_changes}

    def findings(self) -> Iterator[tuple[int, Finding]]:
        """Yield every finding with the number of its log, and with a gaming day."""
        tables = [(n, table) for n, file in self.files.items() for table in file.findings]
        found = [
            (number, finding)
            for number, table in [*tables, *self._gaps()]
            for finding in table.drop_columns(VIEW).to_pylist()
        ]
        for number, finding in [*found, *self._changed.items()]:
            if finding["code"] != Code.DUPLICATE_ROUND:
                day = finding["gaming_day"] or min(self.days_of[number])
                yield number, finding | {"gaming_day": day}

    @lazy
    def _changed(self) -> dict[int, Finding]:
        changed = {}
        # The same sheets may be recorded under several sets of rules, and are still one edit.
        files = {
            (each.sha256, each.settings.day, *(n.sheet for n in each.settings.read_as)): each
            for each in reversed(self.logs)
        }
        for log in files.values():
            if not self.days.isdisjoint(self.days_of[log.number]):
                sheets = [sheet for (n, _), sheet in self._sheet_of.items() if n == log.number]
                if finding := log_changed(self.plan, sheets, self.rounds_of(log.came_with)):
                    id = digest([Code.LOG_CHANGED, log.sha256])
                    changed[log.number] = finding | {"id": id, "file": log.name}
        return changed

    def _gaps(self) -> Iterator[tuple[int, pa.Table]]:
        """A day's gaps lie among its logs, and those of the day before that came with them."""

        @cache
        def among(numbers: tuple[int, ...]) -> list[tuple[int, pa.Table]]:
            files = [self.files[number] for number in numbers]
            return [(numbers[at], gaps) for at, _, gaps in gaps_among(files)]

        for day in sorted(self.days):
            own, before = self._on(day), self._on(shifted(day, -1))
            if any(each.gaps_since for each in own):
                own += [each for each in before if each.arrival in {n.arrival for n in own}]
                for number, gaps in among(tuple(sorted({each.number for each in own}))):
                    days = gaps["gaming_day"].fill_null(min(self.days_of[number]))
                    yield number, gaps.filter(pc.equal(days, day))

    def _on(self, day: str) -> list[RecordedLog]:
        return [each for each in self.logs if day in self.days_of[each.number]]
