"""Audit several files, and add up the result."""

from collections.abc import Iterator, Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from auditor.checks.findings_table import with_unique_ids
from auditor.checks.round import Status
from auditor.checks.tally import Tally
from auditor.errors import AuditError
from auditor.file_audit import audit_file
from auditor.findings import Code, Severity
from auditor.logs.discovery import find_logs
from auditor.logs.sources import Source
from auditor.phrases import Phrase, joined, quoted, say
from auditor.results import Audit, CodeCount, Head, PassedOver, Summary, Tool
from auditor.settings import FailOn, Settings
from auditor.sums import errors_by_hand, money_by, money_in_all
from auditor.version import VERSION


def audit(sources: Sequence[Source], settings: Settings) -> Audit:
    paths, skipped = find_logs([source for source in sources if isinstance(source, str)])
    frames = [source for source in sources if not isinstance(source, str)]
    in_order: list[Source] = [*sorted(paths), *frames]
    tried = [audit_file(source, settings) for source in in_order]
    files = [file for file in tried if not file.refusal]
    refused = {file.file: file.refusal for file in tried if file.refusal}
    if not files:
        raise AuditError(joined((joined([f"{name}:", why]) for name, why in refused.items()), "\n"))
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
        unreadable_files=_passed_over(refused, settings),
        skipped_files=_passed_over(skipped, settings),
        rules=settings.rulebook,
        fail_on=settings.fail_on,
        switched_off=switched_off,
        not_checked=[gap for file in files for gap in file.not_checked],
        notes=list(map(settings.language.word, _notes(tally, settings))),
        summary=_summary(
            findings, len(found) - len(findings), tally, settings.fail_on, bool(refused)
        ),
    )
    return Audit(head, findings, settings.language)


def _passed_over(files: Mapping[str, Phrase], settings: Settings) -> list[PassedOver]:
    return [
        PassedOver(file=name, reason=settings.language.word(why)) for name, why in files.items()
    ]


def _notes(tally: Tally, settings: Settings) -> Iterator[Phrase]:
    if unseen := sorted(settings.rulebook.tables.keys() - tally.tables):
        yield say(
            "The rules name tables that no log holds: {tables}. Check their spelling.",
            tables=", ".join(map(quoted, unseen)),
        )
    if settings.rulebook.tables and "" in tally.tables:
        yield say("Some rows name no table, and were judged by the rules of the house.")


def _summary(
    findings: pa.Table, left_out: int, tally: Tally, fail_on: FailOn, refused: bool
) -> Summary:
    by_code, by_severity = _counts(findings["code"]), _counts(findings["severity"])
    errors, warnings = by_severity.get(Severity.ERROR, 0), by_severity.get(Severity.WARNING, 0)
    failing = {FailOn.ERROR: errors, FailOn.WARNING: errors + warnings, FailOn.NEVER: 0}[fail_on]
    wrong_sums = errors_by_hand(findings, "code")
    money = money_by(wrong_sums, ["code"])
    return Summary(
        passed=not (failing or refused),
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
