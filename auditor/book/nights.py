"""List the nights that a casebook holds, each with its verdict and its rules."""

from collections import defaultdict
from datetime import date
from typing import NamedTuple

from auditor.audit.tally import Counted
from auditor.base.columns import grouped
from auditor.book.cases import load_cases
from auditor.book.period import counts_between
from auditor.book.recorded_logs import (
    AuditSettings,
    RecordedLog,
    days_of,
    hands_by_day,
    logs_between,
)
from auditor.book.store import Book
from auditor.notebook.cases import Case, Sums, as_money
from auditor.results.codes import Code
from auditor.results.report import Money


class Night(NamedTuple):
    """One gaming day of a casebook."""

    day: str
    logs: list[RecordedLog]
    hands: int
    unverified: int
    cases: list[Case]
    has_other_rules: bool
    """Whether the house's present rules would judge some of its rounds otherwise."""

    @property
    def open_cases(self) -> list[Case]:
        """The cases that still need someone's work."""
        return [case for case in self.cases if case.status.is_open]

    @property
    def still_open(self) -> list[Money]:
        """What remains to be repaid or recovered."""
        return as_money(sum((case.still_open for case in self.cases), Sums()))

    @property
    def was_changed(self) -> bool:
        """Whether a log of the night was edited, and nobody has looked into that yet."""
        return any(case.finding["code"] == Code.LOG_CHANGED for case in self.open_cases)


def nights_of(book: Book, present: AuditSettings, before: date, most: int) -> list[Night]:
    """Return the last nights up to some day, the newest first."""
    hands = hands_by_day(book, date.min, before)
    if not (days := sorted(hands, reverse=True)[:most]):
        return []
    logs = [each for each in logs_between(book, days[-1], days[0]) if not each.replaced_by]
    standing = (case for case in load_cases(book, days[-1], days[0]) if not case.superseded_by)
    cases, places = grouped(standing, lambda case: case.day), days_of(book, logs)
    of_day, outdated = defaultdict(list), set()
    for log in logs:
        for day, tables in places[log.number].items():
            of_day[day].append(log)
            if not present.has_rules_of(log.settings, ((day, table) for table in tables)):
                outdated.add(day)
    return [
        Night(
            day,
            of_day[day],
            hands[day],
            counts_between(book, day, day)[Counted.HANDS]["unverified",],
            cases.get(day, []),
            day in outdated,
        )
        for day in days
    ]
