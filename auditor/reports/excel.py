"""Write the Excel report: a summary, the findings for staff to fill in, and who is owed what."""

from collections.abc import Iterator
from typing import IO

import numpy as np

from auditor.base.phrases import Language, When, say
from auditor.reports import grid, provenance, wording
from auditor.reports.document import Headline, Part, Table
from auditor.reports.worksheets import (
    Worksheet,
    folded,
    guide_the_reviewer,
    workbook,
    write_findings,
)
from auditor.results.audit import Audit
from auditor.results.codes import code_named
from auditor.results.report import REVIEW_COLUMNS, Head
from auditor.results.sums import owed_to_players, ranking

MOST_FINDINGS = 200_000


def write(audit: Audit, stream: IO[bytes]) -> None:
    """Write the audit as an Excel workbook."""
    with workbook(stream) as book:
        language, findings = audit.language, audit.findings
        summary = Worksheet(book, say("Summary"), language)
        summary.show(_summary(audit.head, language), widths=[48, *[18] * 8])
        _findings(Worksheet(book, say("Findings"), language), audit)
        owed = wording.owed_table(owed_to_players(findings)[:MOST_FINDINGS])
        Worksheet(book, say("Owed"), language).show([owed], widths=[20, 20, 20, 60])


def _summary(head: Head, language: Language) -> Iterator[Part]:
    """Yield the summary sheet. `replacing.py` knows the shape of each table on it."""
    summary = head.summary
    yield Headline(wording.verdict(head))
    yield wording.coverage(summary)
    if not wording.money_was_checked(head):
        yield wording.NO_SUMS
    if summary.findings > MOST_FINDINGS:
        yield wording.only_largest_listed(MOST_FINDINGS, summary.findings)
    yield wording.money_table([say("Sums")], (([title], [m]) for title, m in wording.sums(head)))
    yield wording.money_table(
        [say("Findings by code"), say("Code"), say("Findings")],
        (([code_named(e.code).headline, e.code, e.findings], e.money) for e in summary.by_code),
    )
    rates = [say("Hands"), say("Errors"), say("Per 1,000"), say("95% from"), say("95% to")]
    for column, cards in head.scorecards:
        name = When if column == "gaming_day" else str
        yield wording.money_table(
            [wording.SCORECARDS[column], *rates],
            (([name(c.name), c.hands, c.errors, c.per_1000, *c.interval], c.money) for c in cards),
        )
    yield Table(
        [say("Lead"), say("Dealer"), say("Player"), say("Findings"), *wording.SIDES],
        [
            [*row, ", ".join(lead.finding_ids)]
            for lead in head.patterns
            for row in wording.with_money(
                [lead.kind, lead.dealer, lead.player, len(lead.finding_ids)], lead.money
            )
        ],
    )
    yield from provenance.sections(head)
    yield Table(
        [say("Evidence"), ""],
        [
            [None if position else name, line]
            for name, value in provenance.evidence(head)
            for position, line in enumerate(folded(value, language))
        ],
    )
    yield from provenance.queries(head)


def _findings(sheet: Worksheet, audit: Audit) -> None:
    findings = audit.findings
    if len(findings) > MOST_FINDINGS:
        # A finding with a review note is always listed, however small its sum.
        noted = np.any([findings[key].is_valid().to_numpy() for key in REVIEW_COLUMNS], axis=0)
        noted[ranking(findings)[:MOST_FINDINGS]] = True
        findings = findings.filter(noted)
    write_findings(sheet, grid.WITH_PAYMENT, grid.rows(findings, audit))
    advice = say("Then fill in reason and reviewer, and pass this file back with --reviewed.")
    guide_the_reviewer(sheet, grid.WITH_PAYMENT, wording.STATUSES.values(), advice)
