"""Audit several files, and add up the result."""

from collections.abc import Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from auditor.checks.round import Status
from auditor.checks.table import with_unique_ids
from auditor.checks.tally import Tally
from auditor.file_audit import audit_file
from auditor.findings import Code, Severity
from auditor.logs.sources import Source, name_of
from auditor.phrases import Phrase, quoted, say
from auditor.results import Audit, CodeCount, Head, Summary, Tool
from auditor.settings import FailOn, Settings
from auditor.sums import errors_by_hand, money_by, money_in_all
from auditor.version import VERSION


def audit(sources: Sequence[Source], settings: Settings) -> Audit:
    files = [audit_file(source, settings) for source in sorted(sources, key=name_of)]
    tally = Tally()
    for file in files:
        tally.add(file.tally)
    found = with_unique_ids(pa.concat_tables(table for file in files for table in file.findings))
    switched_off = sorted(map(str, settings.switched_off))
    findings = found.filter(~pc.field("code").isin(switched_off)) if switched_off else found
    head = Head(
        format_version=1,
        tool=Tool(name="bj-audit", version=VERSION),
        inputs=[file.input for file in files],
        rules=settings.rulebook,
        fail_on=settings.fail_on,
        switched_off=switched_off,
        not_checked=[gap for file in files for gap in file.not_checked],
        notes=list(map(settings.language.word, _notes(tally, settings))),
        summary=_summary(findings, len(found) - len(findings), tally, settings.fail_on),
    )
    return Audit(head, findings, settings.language)


def _notes(tally: Tally, settings: Settings) -> Iterator[Phrase]:
    if unseen := sorted(settings.rulebook.tables.keys() - tally.tables):
        yield say(
            "The rules name tables that no log holds: {tables}. Check their spelling.",
            tables=", ".join(map(quoted, unseen)),
        )


def _summary(findings: pa.Table, left_out: int, tally: Tally, fail_on: FailOn) -> Summary:
    by_code, by_severity = _counts(findings["code"]), _counts(findings["severity"])
    errors, warnings = by_severity.get(Severity.ERROR, 0), by_severity.get(Severity.WARNING, 0)
    failing = {FailOn.ERROR: errors, FailOn.WARNING: errors + warnings, FailOn.NEVER: 0}[fail_on]
    wrong_sums = errors_by_hand(findings, "code")
    money = money_by(wrong_sums, ["code"])
    return Summary(
        passed=not failing,
        rounds=tally.rounds,
        hands=tally.hands,
        verified_hands=tally.statuses[Status.VERIFIED],
        flagged_hands=tally.statuses[Status.FLAGGED],
        void_hands=tally.statuses[Status.VOID],
        unverified_hands=tally.statuses[Status.UNVERIFIED],
        findings=len(findings),
        errors=errors,
        warnings=warnings,
        left_out=left_out,
        money=money_in_all(wrong_sums, tally.currencies),
        by_code=[
            CodeCount(code=code, findings=by_code[code], money=money.get((code,), []))
            for code in Code
            if code in by_code
        ],
    )


def _counts(column: pa.ChunkedArray) -> dict[str, int]:
    return {each["values"]: each["counts"] for each in pc.value_counts(column).to_pylist()}
