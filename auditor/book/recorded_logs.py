"""List a casebook's runs, the logs that they have recorded, and the days that those cover."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, StringConstraints

from auditor.book.audit_settings import AuditSettings
from auditor.book.store import Book
from auditor.config.settings import Settings
from auditor.logs.files.sources import LogFile
from auditor.results.casebook import RecordedRun
from auditor.results.report import Model

Sha256 = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]
Days = dict[str, list[str]]
"""The gaming days on which a file has rounds, each with its tables."""
_AMONG = "IN (SELECT value FROM json_each(?))"


class RecordedLog(Model):
    """One file, as one run recorded it. The database and seals call it an entry."""

    number: int
    run: int
    arrival: int
    """The run that first brought the file. Of two copies that disagree, the earlier one counts."""
    supersedes: bool
    """Whether its rounds are judged under its own settings, although earlier logs hold them."""
    replaces: tuple[int, ...] = ()
    """The logs of the same file under other settings, or of a download that was cut off."""
    replaced_by: int | None = None
    """The run that replaced the log, which then counts no more."""
    name: str
    folders: str
    sha256: Sha256
    settings: AuditSettings = Field(alias="terms")
    came_with: tuple[int, ...] = ()
    """The stored logs of its days that its run was also given. It need not repeat their rounds."""
    gaps_since: int | None = None
    """The run since which gaps in round numbers are looked for on the file's days."""
    rows: tuple[Sha256, ...] = ()
    """The files that hold the rows of its logs. Without them, the original is read."""
    skipped_sheets: tuple[str, ...] = ()
    currency: str | None = None
    """The currency that its headers or cell formats show, if no column does."""
    repeated_by: int | None = None
    """A later log that has all its rows, and stands for it as long as that is not replaced."""

    def to_settings(self, **changes: Any) -> Settings:
        """Return the settings that audit the file as it was audited before, with some changes."""
        own: dict[str, Any] = {"arrival": self.arrival, "check_gaps": self.gaps_since is not None}
        settings = replace(self.settings.to_settings(), **own | changes)
        return replace(
            settings, period=settings.period._replace(day_starts=self.settings.day_starts)
        )

    @property
    def precedence(self) -> tuple[int, int]:
        """A round that several files hold counts in the one that sorts first by this key."""
        return -self.run if self.supersedes else 0, self.number

    def source_at(self, path: Path) -> LogFile:
        """Return a copy of the file as a source that goes by the original's name."""
        return LogFile(str(path), copy_of=self.name, folders=self.folders)

    def as_row(self) -> dict[str, object]:
        """Return the log as a row of the database."""
        row = self.model_dump(mode="json", by_alias=True)
        return row | {name: json.dumps(row[name]) for name in _IN_JSON}

    @classmethod
    def of_row(cls, row: sqlite3.Row) -> Self:
        """Return the log that a row of the database holds."""
        return cls(**dict(row) | {name: json.loads(row[name]) for name in _IN_JSON})


NOT_IN_SEALS = {"rows", "skipped_sheets", "currency", "repeated_by"}
"""The fields that follow from the files themselves."""
_IN_JSON = ("name", "folders", "terms", "replaces", "came_with", "rows", "skipped_sheets")


def update_log(book: Book, number: int, **values: Any) -> None:
    """Set some columns of a recorded log."""
    cells = (json.dumps(value) if name in _IN_JSON else value for name, value in values.items())
    columns = ", ".join(f"{name} = ?" for name in values)
    book.rows(f"UPDATE entries SET {columns} WHERE number = ?", *cells, number)


def logs_where(book: Book, condition: str, *values: object) -> list[RecordedLog]:
    """Return the logs that meet a condition in SQL, in the order of their precedence."""
    rows = book.rows(f"SELECT * FROM entries WHERE {condition}", *values)
    return sorted(map(RecordedLog.of_row, rows), key=lambda log: log.precedence)


def logs_numbered(book: Book, numbers: Iterable[int]) -> list[RecordedLog]:
    """Return some logs, in the order of their precedence."""
    return logs_where(book, f"number {_AMONG}", json.dumps(list(numbers)))


def logs_of_file(book: Book, sha256: str) -> list[RecordedLog]:
    """Return the logs of a file that have not been replaced."""
    return logs_where(book, "sha256 = ? AND replaced_by IS NULL", sha256)


def logs_between(book: Book, first: str, last: str) -> list[RecordedLog]:
    """Return the logs with rounds on some gaming days, replaced ones too."""
    of_days = "SELECT entry FROM days WHERE day BETWEEN ? AND ?"
    return logs_where(book, f"number IN ({of_days})", first, last)


def logs_that_count(book: Book, days: Iterable[str]) -> list[RecordedLog]:
    """Return the logs of some gaming days that are neither replaced nor repeated by another."""
    condition = (
        f"number IN (SELECT entry FROM days WHERE day {_AMONG}) AND replaced_by IS NULL AND NOT "
        "EXISTS (SELECT 1 FROM entries AS later "
        "WHERE later.number = entries.repeated_by AND later.replaced_by IS NULL)"
    )
    return logs_where(book, condition, json.dumps(list(days)))


def days_of(book: Book, logs: Iterable[RecordedLog]) -> dict[int, Days]:
    """Return the days of some logs, by their numbers."""
    days: dict[int, Days] = defaultdict(dict)
    numbers = json.dumps([each.number for each in logs])
    for row in book.rows(f"SELECT * FROM days WHERE entry {_AMONG}", numbers):
        days[row["entry"]][row["day"]] = json.loads(row["tables"])
    return days


def all_days_of(book: Book, logs: Iterable[RecordedLog]) -> set[str]:
    """Return the gaming days on which any of some logs has rounds."""
    return set[str]().union(*days_of(book, logs).values())


def add_log(book: Book, log: RecordedLog, days: Days) -> None:
    """Add a recorded log, and mark those that it replaces."""
    book.insert("entries", [log.as_row()])
    for day, tables in days.items():
        book.insert("days", [{"day": day, "entry": log.number, "tables": json.dumps(tables)}])
    for number in log.replaces:
        update_log(book, number, replaced_by=log.run)


def with_those_replaced(book: Book, numbers: Iterable[int]) -> list[RecordedLog]:
    """Return some logs, and all whose place they took, directly or through others."""
    found: dict[int, RecordedLog] = {}
    while wanted := logs_numbered(book, set(numbers) - found.keys()):
        found |= {each.number: each for each in wanted}
        numbers = [number for each in wanted for number in each.replaces]
    return list(found.values())


def without_folders(name: str) -> str:
    """Return the last part of a file's name, whichever system wrote it."""
    return name.replace("\\", "/").rpartition("/")[2]


def runs_by_number(book: Book) -> dict[int, RecordedRun]:
    """Return all the runs of a casebook."""
    return {row["number"]: RecordedRun(**row) for row in book.rows("SELECT * FROM runs")}


def days_from(first: date, last: date) -> list[date]:
    """Return all the days of a period."""
    return [first + timedelta(days) for days in range((last - first).days + 1)]


def hands_by_day(book: Book, first: date, last: date) -> dict[str, int]:
    """Return the number of hands on each gaming day of a period that has a log."""
    query = "SELECT day, sum(hands) FROM tallies WHERE day BETWEEN ? AND ? GROUP BY day"
    return {row[0]: row[1] for row in book.rows(query, str(first), str(last))}


def days_missing(book: Book, first: date, last: date) -> list[date]:
    """Return the gaming days of a period for which the book has no log."""
    received = hands_by_day(book, first, last)
    return [day for day in days_from(first, last) if str(day) not in received]


def last_day_due(asked: date, last_recorded: date) -> date:
    """Return the last day of a period that can have a log. Days still to come are not missing."""
    return min(asked, max(last_recorded, date.today()))


def days_recorded(book: Book) -> tuple[date, date] | None:
    """Return the first and the last gaming day of a book, unless it has no log."""
    ((first, last),) = book.rows("SELECT min(day), max(day) FROM tallies")
    return (date.fromisoformat(first), date.fromisoformat(last)) if first else None
