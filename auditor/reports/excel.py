"""Write the Excel report: a summary, the findings for staff to fill in, and who is owed what."""

from datetime import date
from typing import IO

import numpy as np

from auditor.base.phrases import say
from auditor.reports import grid, provenance, wording
from auditor.reports.replacing import DIGEST, digest_of
from auditor.reports.worksheets import ReviewSheet, Worksheet, workbook, write_findings
from auditor.results.audit import Audit
from auditor.results.codes import code_named
from auditor.results.report import REVIEW_COLUMNS
from auditor.results.sums import owed_to_players, ranking

MOST_FINDINGS = 200_000
_FINDINGS = ReviewSheet(
    grid.WITH_PAYMENT,
    grid.TO_FILL_IN,
    wording.STATUSES.values(),
    say("Then fill in reason and reviewer, and pass this file back with --reviewed."),
)


def write(audit: Audit, stream: IO[bytes]) -> None:
    """Write the audit as an Excel workbook."""
    with workbook(stream) as book:
        summary = Worksheet(book, say("Summary"), audit.language, written=[])
        _summary(summary, audit)
        book.set_custom_property(DIGEST, digest_of([summary.written or ()]), "text")
        _findings(Worksheet(book, say("Findings"), audit.language), audit)
        owed = Worksheet(book, say("Owed"), audit.language, written=[])
        _owed(owed, audit)
        book.set_custom_property(f"{DIGEST}, owed", digest_of([owed.written or ()]), "text")


def _owed(sheet: Worksheet, audit: Audit) -> None:
    sheet.cells.set_column(0, 2, 20)
    sheet.cells.set_column(3, 3, 60)
    sheet.add(wording.OWED_TITLES, "heading")
    for debt in owed_to_players(audit.findings)[:MOST_FINDINGS]:
        sheet.add(wording.owed_row(debt))


def _summary(sheet: Worksheet, audit: Audit) -> None:
    head, summary = audit.head, audit.head.summary
    sheet.cells.set_column(0, 0, 48)
    sheet.cells.set_column(1, 8, 18)
    sheet.cells.fit_to_pages(1, 0)
    sheet.add([wording.verdict(head)], "title")
    sheet.add([wording.coverage(summary)])
    if not wording.money_was_checked(head):
        sheet.add([wording.NO_SUMS])
    if summary.findings > MOST_FINDINGS:
        sheet.add([wording.only_largest_listed(MOST_FINDINGS, summary.findings)])
    sums = [say("Overpaid"), say("Underpaid"), say("Currency")]
    sheet.table(
        [say("Sums"), *sums],
        ([title, m.overpaid, m.underpaid, m.currency] for title, m in wording.sums(head)),
    )
    sheet.table(
        [say("Findings by code"), say("Code"), say("Findings"), *sums],
        (
            [code_named(entry.code).headline, entry.code, *row]
            for entry in summary.by_code
            for row in wording.with_money([entry.findings], entry.money)
        ),
    )
    for title, cards in wording.titled_scorecards(head):
        are_days = cards is head.scorecards.gaming_day
        sheet.table(
            [
                title,
                say("Hands"),
                say("Errors"),
                say("Per 1,000"),
                say("95% from"),
                say("95% to"),
                *sums,
            ],
            (
                [date.fromisoformat(card.name) if are_days else card.name, *row]
                for card in cards
                for row in wording.with_money(
                    [card.hands, card.errors, card.per_1000, *card.interval], card.money
                )
            ),
        )
    sheet.table(
        [say("Lead"), say("Dealer"), say("Player"), say("Findings"), *sums],
        (
            [*row, ", ".join(lead.finding_ids)]
            for lead in head.patterns
            for row in wording.with_money(
                [lead.kind, lead.dealer, lead.player, len(lead.finding_ids)], lead.money
            )
        ),
    )
    for title, lines in provenance.sections(head):
        sheet.table([title], (row for line in lines for row in sheet.folded(line)))
    sheet.table(
        [say("Evidence"), ""],
        (row for name, value in provenance.evidence(head) for row in sheet.folded(value, name)),
    )
    for query in provenance.queries(head):
        sheet.table([provenance.QUERY], ([line] for line in query.expandtabs().splitlines()))


def _findings(sheet: Worksheet, audit: Audit) -> None:
    findings = audit.findings
    if len(findings) > MOST_FINDINGS:
        # A finding with a review note is always listed, however small its sum.
        noted = np.any([findings[key].is_valid().to_numpy() for key in REVIEW_COLUMNS], axis=0)
        noted[ranking(findings)[:MOST_FINDINGS]] = True
        findings = findings.filter(noted)
    write_findings(sheet, _FINDINGS, grid.rows(findings, audit))
