"""List cases for a reader: select them, sum them up, and put them into his language."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from auditor.base.money import to_text
from auditor.base.phrases import FreeText, Language, Person, Phrase, Worded, count, joined, say
from auditor.book.cases import load_cases
from auditor.book.recorded_logs import days_missing, days_recorded, last_day_due
from auditor.book.store import open_to_read
from auditor.config.privacy import WITHHELD, Aliases
from auditor.config.settings import Period
from auditor.notebook.cases import Case, CurrencyAndDirection, Sums, as_finding, as_money
from auditor.reports import case_wording, wording
from auditor.reports.presenting import Presenter
from auditor.results.casebook import CaseNote, RecordedRun
from auditor.results.findings import FINDINGS, PLAIN_MESSAGE, with_usual_spellings
from auditor.results.report import FindingRecord


class Overview(NamedTuple):
    """Some cases of a book, oldest first, with the days for which it has logs."""

    cases: list[Case]
    recorded: tuple[date, date] | None
    """The first and the last gaming day of the book, unless it has no log."""
    missing: list[date]

    def summary(self, with_missing: bool = True) -> Iterator[Phrase]:
        """Yield how many of the cases are open, their sums, and the nights that are missing."""
        open_cases, still_open = [case for case in self.cases if case.status.is_open], Sums()
        for case in open_cases:
            still_open.update(case.outstanding)
        yield count(len(open_cases), "{n} case is open.", "{n} cases are open.")
        yield from map(wording.money_line, as_money(still_open))
        if self.recorded:
            yield say("The casebook runs over {days}.", days=case_wording.span(*self.recorded))
        if self.missing and with_missing:
            yield case_wording.missing_nights(self.missing)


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


def findings_of(cases: Sequence[Case]) -> pa.Table:
    """Return the findings of some cases as a table, each with the status of its review."""
    rows = list(map(as_finding, cases))
    tables = Counter(str(row["table"]) for row in rows if row.get("table"))
    # This takes a quarter of the time of `from_pylist`, which goes over the rows for each column.
    findings = pa.Table.from_struct_array(pa.array(rows, pa.struct(FINDINGS)))
    return with_usual_spellings(findings, tables)


def case_records(
    cases: Sequence[Case], language: Language, aliases: Aliases
) -> list[dict[str, Any]]:
    """Return each case with the keys of a `CaseRecord`."""
    presenter, keys = Presenter(language, aliases), list(FindingRecord.model_fields)
    batches = map(presenter.findings, findings_of(cases).to_batches()) if cases else ()
    findings = [
        row for batch in batches for row in batch.select([*keys, PLAIN_MESSAGE]).to_pylist()
    ]
    for finding in findings:
        finding["message"] = Worded.of(finding["message"], finding.pop(PLAIN_MESSAGE))
    return [
        finding | _standing_of(case) | _written_on(case, presenter)
        for finding, case in zip(findings, cases, strict=True)
    ]


def _standing_of(case: Case) -> dict[str, Any]:
    kind, still_open = case.currency_and_direction, case.still_open
    return {
        "day": case.day,
        "status": case.status.value,
        "open": kind and to_text(still_open[kind]),
        "repaid": kind and to_text(case.repaid[kind]),
        "open_money": _as_json(*still_open.items()),
    }


@lru_cache(maxsize=1 << 12)
def _as_json(*sums: tuple[CurrencyAndDirection, int]) -> list[dict[str, Any]]:
    return [each.model_dump(mode="json") for each in as_money(Sums(dict(sums)))]


def _written_on(case: Case, presenter: Presenter) -> dict[str, Any]:
    """Return what people have written about a case, which may need aliases."""
    notes = [presenter.shown(_facts_of(note)) for note in case.all_notes]
    verdict = presenter.shown(_facts_of(case.deciding)) if case.deciding else {}
    return {key: verdict.get(key) for key in ("reason", "reviewer", "date")} | {
        "notes": notes,
        "superseded": case.superseded_by and presenter.shown(why_superseded(case.superseded_by)),
    }


def _facts_of(note: CaseNote) -> dict[str, Any]:
    return note.model_dump(mode="json") | {
        "reason": FreeText(note.reason, WITHHELD),
        "reviewer": Person(note.reviewer),
        "receipt": note.receipt and FreeText(note.receipt, WITHHELD),
    }


def why_superseded(run: RecordedRun) -> Phrase:
    """Return the reason for which a run has superseded findings."""
    if run.supersede:
        return joined([FreeText(run.supersede, WITHHELD)])
    return say("A later log has supplied what was missing.")
