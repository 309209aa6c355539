"""Select the cases that someone asks for, and say in a few lines how the casebook stands."""

from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from auditor.base.phrases import Phrase, count, say
from auditor.book.cases import load_cases
from auditor.book.period import days_missing, days_recorded, last_day_due
from auditor.book.store import open_to_read
from auditor.config.settings import Period
from auditor.notebook.cases import Case, Sums, as_money
from auditor.reports import case_wording, wording


class Overview(NamedTuple):
    """These are some cases of a book, oldest first, with the days for which it has logs."""

    cases: list[Case]
    recorded: tuple[date, date] | None
    """These are the first and the last gaming day of the book, unless it has no log."""
    missing: list[date]

    def summary(self, with_missing: bool = True) -> Iterator[Phrase]:
        """Yield how many of the cases are open, their sums, and the nights that are missing."""
        yield from open_summary(self.cases)
        if self.recorded:
            yield say("The casebook runs over {days}.", days=case_wording.span(*self.recorded))
        if self.missing and with_missing:
            yield case_wording.missing_nights(self.missing)


def open_summary(cases: Sequence[Case]) -> Iterator[Phrase]:
    """Yield how many of some cases are open, and their open sums."""
    yield count(
        sum(case.status.is_open for case in cases), "{n} case is open.", "{n} cases are open."
    )
    still_open = Sums()
    for case in cases:
        still_open.update(case.still_open)
    yield from map(wording.money_line, as_money(still_open))


def overview(folder: Path, period: Period, everything: bool) -> Overview:
    """Return the open cases of a period, or all of them. Its ends default to the book's own."""
    with open_to_read(folder) as book:
        cases, recorded = load_cases(book, *period.bounds), days_recorded(book)
        missing = []
        if recorded:
            last = last_day_due(period.last or recorded[1], recorded[1])
            missing = days_missing(book, period.first or recorded[0], last)
    return Overview(
        [case for case in cases if everything or case.status.is_open], recorded, missing
    )
