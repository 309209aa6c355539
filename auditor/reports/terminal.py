"""The report on the screen: the verdict, the findings, the sums, and what was not checked."""

from collections.abc import Iterator, Mapping, Sequence
from typing import IO, Any

from rich.text import Text

from auditor.findings import Severity
from auditor.phrases import count, joined, say
from auditor.reports import wording
from auditor.reports.printer import Printer
from auditor.results import Audit, Head, Summary
from auditor.sums import largest

MOST_FINDINGS = 30
_MOST_LOGS = 10
_COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow"}


def show(audit: Audit, stream: IO[str], everything: bool = False) -> None:
    out, head = Printer(stream, audit.language), audit.head
    _verdict(out, head)
    shown = audit.findings if everything else largest(audit.findings, MOST_FINDINGS)
    for batch in shown.to_batches(1_000):
        for finding in batch.to_pylist():
            show_finding(out, finding)
    if len(shown) < head.summary.findings:
        out.line()
        out.line(
            say(
                "These are the {shown} largest of {all} findings. For the rest, add --all, or "
                "--report FILE.json.",
                shown=len(shown),
                all=head.summary.findings,
            ),
            "bold",
        )
    _by_code(out, head.summary)
    if gaps := list(wording.not_checked(head)):
        out.heading(say("Not checked"))
        out.bullets(gaps)
    if head.notes:
        out.heading(say("Notes"))
        out.bullets(head.notes)
    _inputs(out, head, everything)


def _verdict(out: Printer, head: Head) -> None:
    summary = head.summary
    colour = (
        "red"
        if summary.errors or head.unreadable_files
        else "yellow"
        if summary.warnings
        else "green"
    )
    out.line(wording.verdict(head), f"bold {colour}")
    if not wording.money_was_checked(head):
        out.line(say("No sums were checked, only results."))
    elif summary.findings:
        for money in summary.money:
            out.line(wording.money_line(money))
    out.line(wording.coverage(summary))


def show_finding(out: Printer, finding: Mapping[str, Any]) -> None:
    label = out.text(finding["code"], f"bold {_COLOURS[finding['severity']]}")
    if finding["severity"] == Severity.WARNING:
        label += out.text(joined([" (", say("warning"), ")"], ""))
    if finding["difference"] is not None:
        label += Text("  ") + out.text(wording.signed(finding["difference"], finding["currency"]))
    where = f"{wording.log_name(finding['file'], finding['sheet'])}:{finding['line']}"
    # A long path loses its start, so that the file's name and the line stay in one piece.
    where = where if len(where) <= out.width else "..." + where[3 - out.width :]
    out.line()
    out.line(out.text(where, "bold") + Text("  ") + label)
    for detail in (wording.place(finding), wording.cards(finding)):
        if detail and detail.facts:
            out.line(detail, "dim", indent=2)
    out.line(finding["message"], indent=2)
    for hand in finding["hands"]:
        out.line(wording.listed_hand(hand), indent=2, lead="- ")
    if finding["note"]:
        out.line(say("Note in the log: {note}", note=finding["note"][:200]), "dim", indent=2)


def _by_code(out: Printer, summary: Summary) -> None:
    def rows() -> Iterator[Sequence[object]]:
        for entry in summary.by_code:
            sums = [
                [wording.amount(side, money.currency) for side in (money.overpaid, money.underpaid)]
                for money in entry.money
            ]
            yield [entry.code, entry.findings, *(sums[0] if sums else ["", ""])]
            yield from (["", "", *more] for more in sums[1:])

    if summary.by_code:
        out.heading(say("Findings by code"))
        out.table([say("Code"), say("Findings"), say("Overpaid"), say("Underpaid")], rows())


def _inputs(out: Printer, head: Head, everything: bool) -> None:
    out.heading(say("Read"))
    logs = [(file.file, log) for file in head.inputs for log in file.logs]
    shown = logs if everything else sorted(logs, key=lambda each: not each[1].notes)[:_MOST_LOGS]
    for file, log in shown:
        name = wording.log_name(file, log.sheet)
        out.line(joined([f"{name}:", wording.how_read(log)]), lead="- ")
        for note in wording.reading_notes(log):
            out.line(note, indent=2)
    if more := len(logs) - len(shown):
        out.bullets([count(more, "{n} more log: add --all.", "{n} more logs: add --all.")])
    out.bullets(wording.skipped(head))
    out.line(say("Rules: {source}", source=head.rules.source), lead="- ")
    for table in wording.table_rules(head.rules):
        out.line(table, indent=2)
