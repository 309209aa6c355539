"""Lay out the findings as rows and columns for the CSV and Excel reports, which staff fill in."""

from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple

import pyarrow as pa

from auditor.base.phrases import Language, Phrase, joined, say
from auditor.reports import wording
from auditor.results.audit import Audit
from auditor.results.findings import NOTED
from auditor.results.report import REVIEW_COLUMNS, Note


class Heading(NamedTuple):
    """The title, width and cell type of one column."""

    title: Phrase | None
    """With None, the key is the title in every language, so a review file can be read back."""
    width: int
    kind: type = str
    """A column of `datetime` may also hold bare dates and times."""


COLUMNS = {
    "id": Heading(None, 20),
    "status": Heading(None, 14),
    "reason": Heading(None, 28),
    "reviewer": Heading(None, 12),
    "date": Heading(None, 11, datetime),
    "code": Heading(None, 20),
    "severity": Heading(say("Severity"), 11),
    "time": Heading(say("Time"), 19, datetime),
    "table": Heading(say("Table"), 8),
    "round": Heading(say("Round"), 9),
    "seat": Heading(say("Seat"), 7),
    "dealer": Heading(say("Dealer"), 11),
    "player": Heading(say("Player"), 10),
    "paid": Heading(say("Paid"), 11, Decimal),
    "due": Heading(say("Due"), 11, Decimal),
    "difference": Heading(say("Difference"), 12, Decimal),
    "currency": Heading(say("Currency"), 11),
    "message": Heading(say("Finding"), 70),
    "bet": Heading(say("Bet"), 10, Decimal),
    "player_cards": Heading(say("Player's cards"), 18),
    "decisions": Heading(say("Decisions"), 18),
    "dealer_cards": Heading(say("Dealer's cards"), 18),
    "hand": Heading(say("Hand"), 7),
    "shoe": Heading(say("Shoe"), 10),
    "supervisor": Heading(say("Supervisor"), 12),
    "shift": Heading(say("Shift"), 10),
    "gaming_day": Heading(say("Gaming day"), 13, datetime),
    "file": Heading(say("File"), 28),
    "sheet": Heading(say("Sheet"), 12),
    "line": Heading(say("Line"), 8, int),
    "note": Heading(say("Note in the log"), 28),
}
PAYMENT = {"amount": Heading(None, 11, Decimal), "receipt": Heading(None, 12)}
WITH_PAYMENT = COLUMNS | PAYMENT
TO_FILL_IN = (*REVIEW_COLUMNS, *PAYMENT)
CASE_COLUMNS = {
    "id": COLUMNS["id"],
    "status": Heading(say("Status"), 14),
    "reason": Heading(say("Reason"), 28),
    "reviewer": Heading(say("Reviewer"), 14),
    "date": Heading(say("Date"), 11, datetime),
    "amount": Heading(say("Amount"), 11, Decimal),
    "receipt": Heading(say("Receipt"), 12),
    "gaming_day": COLUMNS["gaming_day"],
    "open": Heading(say("Open"), 11, Decimal),
    "notes": Heading(say("Notes so far"), 40),
    "last_note": Heading(say("Last note"), 9),
}
CASE_COLUMNS |= {key: heading for key, heading in COLUMNS.items() if key not in CASE_COLUMNS}
_PAID_EARLIER = say("No finding of its own. This is an earlier repayment on the same id.")
_OVERRULED = say("No finding of its own. This note is overruled by another on the same id.")
LINES_KEPT = dict.fromkeys(REVIEW_COLUMNS, "\n\t")
"""What is not escaped in review columns, so that notes are read back as written."""


def rows(findings: pa.Table, audit: Audit) -> Iterator[dict[str, Any]]:
    """Yield a row for each finding, then one for each review note that none shows."""
    language = audit.language
    for batch in findings.select([*COLUMNS, "hands", NOTED]).to_batches(5_000):
        for finding in batch.to_pylist():
            noted = finding.pop(NOTED) or dict.fromkeys(PAYMENT)
            yield with_hands_in_message(finding, language) | noted
    for note in audit.head.earlier_payments:
        yield _row_of(note, language.word(_PAID_EARLIER))
    for each in audit.head.overruled_reviews:
        yield _row_of(each.note, language.word(_OVERRULED))
    for note, about in audit.left_over:
        message = say("Not a finding of this run. The note was on: {row}", row=" | ".join(about))
        # A row that was left over before holds only its message.
        yield _row_of(note, about[0] if len(about) == 1 else language.word(message))


def with_hands_in_message(finding: dict[str, Any], language: Language) -> dict[str, Any]:
    """Move the hands that a finding lists into its message, since a row has no room for them."""
    if hands := finding.pop("hands"):
        listed = joined(map(wording.listed_hand, hands), "; ")
        finding["message"] = language.word(joined([finding["message"], listed]))
    return finding


def _row_of(note: Note, message: str) -> dict[str, Any]:
    written = note.model_dump(include={"id", *TO_FILL_IN})
    return dict.fromkeys(WITH_PAYMENT) | written | {"message": message}
