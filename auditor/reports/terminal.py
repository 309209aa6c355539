"""Print the report on the screen: the verdict, findings and sums, and what was not checked."""

from collections.abc import Iterator, Mapping, Sequence
from typing import IO, Any

from rich.text import Text

from auditor.base.phrases import joined, say
from auditor.reports import provenance, wording
from auditor.reports.printer import Printer
from auditor.results.audit import Audit
from auditor.results.codes import Severity
from auditor.results.report import Head, Summary
from auditor.results.sums import largest
from auditor.results.views import log_name

MOST_FINDINGS = 30
_MOST_DEALERS = 12
_LONGEST_QUERY = 40  # A query of more lines would push the findings off the screen.
COLOURS = {"error": "red", "warning": "yellow", "clean": "green"}


def show(audit: Audit, stream: IO[str], everything: bool = False) -> None:
    """Print the report. Only the largest findings are listed, unless `everything` is set."""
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
                "--report FILE.xlsx.",
                shown=len(shown),
                all=head.summary.findings,
            ),
            "bold",
        )
    _by_code(out, head.summary)
    _dealers(out, head)
    for title, lines in provenance.sections(head):
        out.heading(title)
        out.bullets(lines)
    out.heading(say("Evidence"))
    out.bullets(joined(each, ": ") for each in provenance.evidence(head, in_full=everything))
    show_queries(out, head, everything)


def show_queries(out: Printer, head: Head, everything: bool) -> None:
    """Print each query that a log was read through. A long one needs `everything`."""
    for query in provenance.queries(head):
        out.heading(provenance.QUERY)
        lines = query.splitlines()
        if len(lines) > _LONGEST_QUERY and not everything:
            out.line(
                say(
                    "It has {n} lines. Every report file holds it, and so does check --all.",
                    n=len(lines),
                ),
                indent=2,
            )
            continue
        for line in lines:
            out.verbatim(f"  {line.expandtabs()}")


def _verdict(out: Printer, head: Head) -> None:
    out.line(wording.verdict(head), f"bold {COLOURS[wording.tone(head)]}")
    for line in (*wording.money_lines(head), wording.coverage(head.summary)):
        out.line(line)


def show_finding(out: Printer, finding: Mapping[str, Any]) -> None:
    """Print one finding with its line in the log, its cards, its message and any notes."""
    tone = "clean" if finding["status"] else finding["severity"]
    label = out.text(finding["code"], f"bold {COLOURS[tone]}")
    if tone != Severity.ERROR:
        mark = wording.STATUSES.get(finding["status"], wording.SEVERITIES[Severity.WARNING])
        label += out.text(joined([" (", mark, ")"], ""))
    if finding["difference"] is not None:
        label += Text("  ") + out.text(wording.signed(finding["difference"], finding["currency"]))
    where = f"{log_name(finding['file'], finding['sheet'])}:{finding['line']}"
    # A long path loses its start, so that the file's name and the line stay in one piece.
    where = where if len(where) <= out.width else "..." + where[3 - out.width :]
    out.line()
    out.line(out.text(where, "bold") + Text("  ") + label)
    for detail in (wording.when_and_where(finding), wording.cards(finding)):
        if detail and detail.facts:
            out.line(detail, "dim", indent=2)
    out.line(finding["message"], indent=2)
    for hand in finding["hands"]:
        out.line(wording.listed_hand(hand), indent=2, lead="- ")
    if review := wording.review(finding):
        out.line(review, indent=2)
    if finding["note"]:
        out.line(say("Note in the log: {note}", note=finding["note"][:200]), "dim", indent=2)


def _dealers(out: Printer, head: Head) -> None:
    cards = sorted(head.scorecards.dealer, key=lambda card: -card.per_1000)
    if len(cards) > 1 and cards[0].errors:
        out.heading(say("By dealer"))
        out.table(
            ["", say("Hands"), say("Errors"), say("Per 1,000"), say("95% interval")],
            (
                [
                    c.name,
                    c.hands,
                    c.errors,
                    wording.rate(c.per_1000),
                    joined(map(wording.rate, c.interval), " - "),
                ]
                for c in cards[:_MOST_DEALERS]
            ),
        )
        if len(cards) > _MOST_DEALERS:
            out.line(say("The other dealers are in the Excel and JSON reports."), indent=2)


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
