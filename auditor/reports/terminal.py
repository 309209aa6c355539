"""Print the report on the screen: the largest findings first, and the verdict last."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import IO, Any

from rich.text import Text

from auditor.base.phrases import Phrase, joined, say, shortened
from auditor.reports import provenance, wording
from auditor.reports.document import EMPTY_LINE, Headline, Part, Remarks, ReportTable
from auditor.reports.printer import COLOURS, Printer
from auditor.results.audit import Audit
from auditor.results.casebook import Owed
from auditor.results.codes import Code, Severity
from auditor.results.report import Head
from auditor.results.sums import owed_to_players, ranking

MOST_FINDINGS = 10
_MOST_DEALERS, _MOST_PLAYERS, _MOST_REMARKS = 12, 8, 3
_LONGEST_MESSAGE = 400
_OF_LEDGERS = {Code.WALLET_MISMATCH, Code.WALLET_ORPHAN, Code.COUNT_MISMATCH}


def show(audit: Audit, stream: IO[str], everything: bool = False) -> None:
    """Print the report. It is cut to what an auditor acts on, unless `everything` is set."""
    out, head, findings = Printer(stream, audit.language), audit.head, audit.findings
    shown = findings if everything else findings.take(ranking(findings)[:MOST_FINDINGS])
    for batch in shown.to_batches(1_000):
        for finding in batch.to_pylist():
            show_finding(out, finding, everything)
    if len(shown) < len(findings):
        rest = say("These are the {n} largest of {all} (--all).", n=len(shown), all=len(findings))
        out.show([rest])
    debts = owed_to_players(findings)
    if everything:
        out.show([wording.owed_table(debts), *_tables(head), *provenance.sections(head)])
        out.show(provenance.evidence_parts(head))
    else:
        out.show([EMPTY_LINE, _whom_to_repay(debts)] if debts else [])
        out.show(map(_cut_short, provenance.sections(head, in_brief=True)))
    out.line(say("Whether the game was fair is for `bj-audit analyse` to say."))
    out.show([EMPTY_LINE, Headline(wording.verdict(head), wording.tone(head))])
    out.show([*wording.money_lines(head), wording.coverage(head.summary), _next_step(head)])


def _whom_to_repay(debts: Sequence[Owed]) -> Phrase:
    named = [
        joined([wording.creditors(each), wording.amount(each.amount, each.currency)])
        for each in debts[:_MOST_PLAYERS]
    ]
    if more := len(debts) - len(named):
        named.append(say("and {n} more (--all)", n=more))
    return say("To repay: {debts}.", debts=joined(named, "; "))


def _cut_short(section: Remarks) -> Remarks:
    """What was not checked is never cut, since the verdict holds only for the rest."""
    more = len(section.lines) - _MOST_REMARKS
    if section.title == provenance.NOT_CHECKED or more < 2:
        return section
    rest = say("and {n} more (--all)", n=more)
    return Remarks(section.title, [*section.lines[:_MOST_REMARKS], rest])


def _next_step(head: Head) -> Phrase:
    summary = head.summary
    if head.unreadable_files:
        return say("Next: mend the files that could not be audited, and check them again.")
    codes = {each.code for each in summary.by_code}
    if codes and codes <= _OF_LEDGERS and (summary.errors or summary.open_cases):
        return say("Next: trace each sum with whoever keeps the wallet or counts the chips.")
    if summary.open_cases:
        return say("Next: check the video, and close each case with `bj-audit book note ID`.")
    if summary.errors or summary.warnings:
        return say("Next: check the video. --report FILE.xlsx lists all findings, to fill in.")
    if summary.unverified_bets or any(each.check == "ledgers" for each in head.not_checked):
        return say('Next: supply what "Not checked" names, and check again.')
    return say("Nothing is left to do.")


def _tables(head: Head) -> Iterator[Part]:
    by_code = (([entry.code, entry.findings], entry.money) for entry in head.summary.by_code)
    yield wording.money_table([say("Findings by code"), say("Findings")], by_code)
    cards = sorted(head.scorecards.dealer, key=lambda card: -card.per_1000)
    if len(cards) > 1 and cards[0].errors:
        rows = [[card.name, *wording.rate_cells(card)] for card in cards[:_MOST_DEALERS]]
        yield ReportTable([say("By dealer"), *wording.RATES], rows)
        if len(cards) > _MOST_DEALERS:
            yield say("The other dealers are in the Excel and JSON reports.")


def show_finding(out: Printer, finding: Mapping[str, Any], in_full: bool = True) -> None:
    """Print one finding with its line in the log, its id, its cards, its message and any notes."""
    tone = "clean" if finding["status"] else finding["severity"]
    label = out.text(finding["code"], f"bold {COLOURS[tone]}")
    if tone != Severity.ERROR:
        mark = wording.STATUSES.get(finding["status"], wording.SEVERITIES[Severity.WARNING])
        label += out.text(joined([" (", mark, ")"], ""))
    sum_and_id = filter(None, [wording.difference(finding), finding["id"]])
    what = Text("  ").join([label, *map(out.text, sum_and_id)])
    # A long path loses its folders, so that the file's name and the line stay in one piece.
    where = wording.place(finding)
    if len(f"{where}  {what}") > out.width:
        where = wording.place({**finding, "file": PurePath(finding["file"]).name})
    if in_full:
        out.line()
    out.line(out.text(where, "bold") + Text("  ") + what)
    for detail in (wording.when_and_where(finding), wording.cards(finding)):
        if detail and detail.facts:
            out.line(detail, "dim", indent=2)
    message = finding["message"]
    out.line(message if in_full else shortened(message, _LONGEST_MESSAGE), indent=2)
    for hand in finding["hands"] if in_full else ():
        out.line(wording.listed_hand(hand), indent=2, lead="- ")
    if review := wording.review(finding):
        out.line(review, indent=2)
    if finding["note"] and in_full:
        out.line(say("Note in the log: {note}", note=finding["note"][:200]), "dim", indent=2)
