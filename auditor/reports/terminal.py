"""Print the report on the screen: the verdict, findings and sums, and what was not checked."""

from collections.abc import Iterator, Mapping
from typing import IO, Any

from rich.text import Text

from auditor.base.phrases import joined, say
from auditor.reports import provenance, wording
from auditor.reports.document import EMPTY_LINE, Headline, Part, ReportTable
from auditor.reports.printer import COLOURS, Printer
from auditor.results.audit import Audit
from auditor.results.codes import Severity
from auditor.results.report import Head
from auditor.results.sums import largest

MOST_FINDINGS = 30
_MOST_DEALERS = 12


def show(audit: Audit, stream: IO[str], everything: bool = False) -> None:
    """Print the report. Only the largest findings are listed, unless `everything` is set."""
    out, head = Printer(stream, audit.language), audit.head
    out.show([Headline(wording.verdict(head), wording.tone(head))])
    out.show([*wording.money_lines(head), wording.coverage(head.summary)])
    shown = audit.findings if everything else largest(audit.findings, MOST_FINDINGS)
    for batch in shown.to_batches(1_000):
        for finding in batch.to_pylist():
            show_finding(out, finding)
    out.show(_after_findings(head, len(shown)))
    out.show([*provenance.sections(head), *provenance.evidence_parts(head, everything)])


def _after_findings(head: Head, shown: int) -> Iterator[Part]:
    if shown < head.summary.findings:
        rest = say(
            "These are the {shown} largest of {all} findings. For the rest, add --all, or "
            "--report FILE.xlsx.",
            shown=shown,
            all=head.summary.findings,
        )
        yield from (EMPTY_LINE, Headline(rest))
    by_code = (([entry.code, entry.findings], entry.money) for entry in head.summary.by_code)
    yield wording.money_table([say("Findings by code"), say("Findings")], by_code)
    cards = sorted(head.scorecards.dealer, key=lambda card: -card.per_1000)
    if len(cards) > 1 and cards[0].errors:
        rows = [[card.name, *wording.rate_cells(card)] for card in cards[:_MOST_DEALERS]]
        yield ReportTable([say("By dealer"), *wording.RATES], rows)
        if len(cards) > _MOST_DEALERS:
            yield say("The other dealers are in the Excel and JSON reports.")


def show_finding(out: Printer, finding: Mapping[str, Any]) -> None:
    """Print one finding with its line in the log, its cards, its message and any notes."""
    tone = "clean" if finding["status"] else finding["severity"]
    label = out.text(finding["code"], f"bold {COLOURS[tone]}")
    if tone != Severity.ERROR:
        mark = wording.STATUSES.get(finding["status"], wording.SEVERITIES[Severity.WARNING])
        label += out.text(joined([" (", mark, ")"], ""))
    if finding["difference"] is not None:
        label += Text("  ") + out.text(wording.signed(finding["difference"], finding["currency"]))
    where = wording.place(finding)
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
