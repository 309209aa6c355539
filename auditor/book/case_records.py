"""Turn cases into the records that reports show, in the reader's language."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from auditor.base.money import to_text
from auditor.base.phrases import FreeText, Language, Person, Phrase, joined, say
from auditor.config.privacy import WITHHELD, Aliases
from auditor.notebook.cases import Case, as_finding, as_money
from auditor.reports.presenting import Presenter
from auditor.results.cases import CaseNote, RecordedRun
from auditor.results.findings import FINDINGS, with_usual_spellings
from auditor.results.report import FindingRecord


def findings_of(cases: Sequence[Case]) -> pa.Table:
    """Return the findings of some cases as a table, each with the status of its review."""
    rows = list(map(as_finding, cases))
    tables = Counter(str(row["table"]) for row in rows if row.get("table"))
    return with_usual_spellings(pa.Table.from_pylist(rows, FINDINGS), tables)


def case_records(
    cases: Sequence[Case], language: Language, aliases: Aliases
) -> list[dict[str, Any]]:
    """Return each case with the keys of a `CaseRecord`."""
    presenter, keys = Presenter(language, aliases), list(FindingRecord.model_fields)
    batches = map(presenter.findings, findings_of(cases).to_batches()) if cases else ()
    findings = (finding for batch in batches for finding in batch.select(keys).to_pylist())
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
        "open_money": [each.model_dump(mode="json") for each in as_money(still_open)],
    }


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
