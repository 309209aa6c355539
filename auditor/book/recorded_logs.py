"""List a casebook's runs and logs, each with its days and the settings that audit it again."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, StringConstraints

from auditor.base.errors import AuditError
from auditor.base.phrases import Language, say
from auditor.base.toml_files import as_toml, parse_toml
from auditor.base.vocabulary import Basis, CardLetters, DateOrder, DecimalMark, LedgerKind
from auditor.book.store import Book
from auditor.config.rulebook import rulebook_of
from auditor.config.settings import Period, Settings
from auditor.game.rulebook import Rulebook
from auditor.logs.cells.times import TZDATA, zone_named
from auditor.logs.files.sources import LogFile
from auditor.logs.mapping import LedgerMapping, Mapping, load_mapping
from auditor.logs.options import ReadOptions
from auditor.reports.rules_files import rules_file
from auditor.results.casebook import RecordedRun
from auditor.results.report import Model, Reading

_DETECTED = {"sheet", "payout", "decimal", "date_order", "suit_letters", "fill_down"}
Sha256 = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]
Days = dict[str, list[str]]
"""The gaming days on which a file has rounds, each with its tables."""
_AMONG = "IN (SELECT value FROM json_each(?))"


class ReadAs(Model):
    """How one sheet of a file was read, whether that was said or detected."""

    sheet: str | None
    payout: Basis | None
    decimal: str
    date_order: str
    suit_letters: bool
    fill_down: bool


class AuditSettings(Model):
    """All the settings that decide what an audit finds in a file.

    Casebooks and seals store them. So a field that is added needs a default, and that must be what
    the versions before it did.
    """

    rules_name: str
    rules: str
    """A whole rules file, which depends on no default."""
    rules_format: int = 1
    """The format of the casebook whose meaning the rules keep."""
    day_starts: Annotated[int, Field(ge=0, le=23)]
    read_as: list[ReadAs]
    mapping: str | None = None
    timezone: str | None = None
    tzdata: str | None = None
    """The version of the package that the zones were loaded from."""
    day: date | None = None
    """The gaming day of the rounds that have no date."""
    payout: Basis | None = None
    results_only: bool = False
    encoding: str | None = None
    delimiter: str | None = None
    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    cards: CardLetters | None = None
    sheets: tuple[str, ...] = ()
    fill_down: bool = False
    ledger: LedgerKind | None = None
    """The file is no log, but such a ledger."""

    @classmethod
    def of(cls, settings: Settings) -> Self:
        """Return the audit settings of a file that has not been read yet."""
        options = settings.reading
        return cls(
            rules_name=settings.rulebook.source,
            rules=rules_file(settings.rulebook, Language.ENGLISH),
            rules_format=2,
            mapping=options.mapping and as_toml(options.mapping.model_dump(exclude_defaults=True)),
            day_starts=settings.period.day_starts,
            timezone=options.timezone.key if options.timezone else None,
            tzdata=TZDATA,
            day=options.day_begins.date() if options.day_begins else None,
            read_as=[],
            **{name: getattr(options, name) for name in _PLAIN_OPTIONS},
        )

    def having_read(self, readings: list[Reading]) -> Self:
        """Return a copy with what reading a file has detected."""
        read_as = [ReadAs(**each.model_dump(include=_DETECTED)) for each in readings]
        return self.model_copy(update={"read_as": read_as})

    @property
    def rulebook(self) -> Rulebook:
        """The rules of all tables."""
        return _rulebook(
            self.rules, self.rules_name, self.day_starts, self.timezone, self.rules_format
        )

    def to_settings(self) -> Settings:
        """Return the settings that audit the file as it was audited before."""
        model = LedgerMapping if self.ledger else Mapping
        options = ReadOptions(
            mapping=None if self.mapping is None else load_mapping(_from_toml(self.mapping), model),
            timezone=zone_named(self.timezone or ""),
            **{name: getattr(self, name) for name in _PLAIN_OPTIONS},
        )
        # What was clear when the file was recorded must not be asked about now.
        if len(orders := {each.date_order for each in self.read_as}) == 1:
            options = replace(options, date_order=DateOrder(orders.pop()))
        if len(bases := {each.payout for each in self.read_as} - {None}) == 1:
            options = replace(options, payout=bases.pop())
        settings = Settings(self.rulebook, options, period=Period(day_starts=self.day_starts))
        return replace(on_day(settings, self.day), is_stored=True)

    def has_rules_of(self, stored: "AuditSettings", places: Iterable[tuple[str, str]]) -> bool:
        """Return whether both have the same rules on some gaming days, each at its table."""
        if self.rules == stored.rules:
            return True
        as_then = self.model_copy(update={"rules_format": stored.rules_format})
        return all(
            stored._rules_on(*place) in (each._rules_on(*place) for each in (self, as_then))
            for place in places
        )

    def _rules_on(self, day: str, table: str) -> list[object]:
        """Return the rules at a table when a gaming day begins, and each change during that day."""
        begins = datetime.combine(date.fromisoformat(day), time(self.day_starts))
        holding, during = self.rulebook.at(table), list[object]()
        for change in self.rulebook.changes_at(table):
            since = change.since.replace(tzinfo=None)
            if since <= begins:
                holding = change.rules
            elif since < begins + timedelta(days=1):
                during += [since, change.rules]
        return [holding, *during]

    def has_flags_of(self, stored: "AuditSettings") -> bool:
        """Return whether both were told the same about how to read a file."""
        flags = (*_PLAIN_OPTIONS, "mapping", "day_starts", "timezone", "day")
        return all(getattr(self, name) == getattr(stored, name) for name in flags)

    def reads_like(self, other: "AuditSettings", have_zones: bool) -> bool:
        """Return whether two exports are read in one way, apart from their dialects.

        The house's zone matters only if the stamps of both have zones.
        """
        bases = {each.payout for settings in (self, other) for each in settings.read_as} - {None}
        same_basis = len(bases) < 2 or not (self.payout or other.payout)
        same_clock = not have_zones or self._has_clock_of(other)
        same_days = self.day_starts == other.day_starts and same_clock
        return same_days and (self.mapping or "") == (other.mapping or "") and same_basis

    def _has_clock_of(self, stored: "AuditSettings") -> bool:
        # Before zone data were recorded, stamps in UTC needed no zone to keep their clock.
        kept_utc = self.timezone == "UTC" and not (stored.timezone or stored.tzdata)
        return kept_utc or self.timezone == stored.timezone

    def reads_same_cells_as(self, other: "AuditSettings", has_zones: bool) -> bool:
        """Return whether one file is read in the same way under both."""
        others = {each.sheet: each for each in other.read_as}
        alike = all(others.get(each.sheet, each) == each for each in self.read_as)
        return alike and self.reads_like(other, has_zones)


_PLAIN_OPTIONS = (
    "payout", "results_only", "encoding", "delimiter", "decimal", "date_order", "cards", "sheets",
    "fill_down",
)  # fmt: skip


def on_day(settings: Settings, day: date | None) -> Settings:
    """Return the settings with the gaming day of the rounds that have no date."""
    begins = datetime.combine(day, time(settings.period.day_starts)) if day else None
    return replace(settings, reading=replace(settings.reading, day_begins=begins))


def _from_toml(text: str) -> dict[str, Any]:
    try:
        return parse_toml(text)
    except (ValueError, RecursionError) as error:
        raise AuditError(
            say("The stored rules or mapping are not valid TOML: {cause}.", cause=error)
        ) from error


@lru_cache(maxsize=16)
def _rulebook(text: str, name: str, day_starts: int, zone: str | None, format: int) -> Rulebook:
    return rulebook_of(name, _from_toml(text), day_starts, zone_named(zone or ""), format == 1)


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


def logs_of_file(book: Book, sha256: str, ledger: LedgerKind | None = None) -> list[RecordedLog]:
    """Return the logs of a file that have not been replaced, or its ledgers of one kind."""
    stored = logs_where(book, "sha256 = ? AND replaced_by IS NULL", sha256)
    return [each for each in stored if each.settings.ledger == ledger]


def ledgers_between(book: Book, first: str, last: str, *kinds: LedgerKind) -> list[RecordedLog]:
    """Return the ledgers with rows on some gaming days, replaced ones too."""
    of_days = "SELECT entry FROM ledger_days WHERE day BETWEEN ? AND ?"
    stored = logs_where(book, f"number IN ({of_days})", first, last)
    return [each for each in stored if each.settings.ledger in (kinds or list(LedgerKind))]


def days_of_ledgers(book: Book, ledgers: Iterable[RecordedLog]) -> set[str]:
    """Return the gaming days on which any of some ledgers has rows."""
    numbers = json.dumps([each.number for each in ledgers])
    return {
        day for (day,) in book.rows(f"SELECT day FROM ledger_days WHERE entry {_AMONG}", numbers)
    }


def days_without_ledger(book: Book, first: date, last: date) -> dict[LedgerKind, list[date]]:
    """Return the days that have a log and lack a ledger, from the house's first of its kind on."""
    query = (
        "SELECT DISTINCT day FROM tallies WHERE day BETWEEN ?1 AND ?2 "
        "AND day >= (SELECT min(day) FROM ledger_days WHERE kind = ?3) "
        "AND day NOT IN (SELECT day FROM ledger_days WHERE kind = ?3) ORDER BY day"
    )
    lacking = {kind: book.rows(query, str(first), str(last), kind) for kind in LedgerKind}
    return {
        kind: [date.fromisoformat(day) for (day,) in own] for kind, own in lacking.items() if own
    }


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
        row: dict[str, object] = {"day": day, "entry": log.number}
        if log.settings.ledger:
            book.insert("ledger_days", [row | {"kind": log.settings.ledger}])
        else:
            book.insert("days", [row | {"tables": json.dumps(tables)}])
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
