"""The cases of a casebook and their notes, as `book cases` writes them in JSON."""

from enum import StrEnum

from auditor.base.phrases import say
from auditor.results.report import AmountText, FindingRecord, Model, Money


class CaseStatus(StrEnum):
    """How far a case has come."""

    OPEN = "open"
    IN_PROGRESS = "in-progress"
    ACCEPTED = "accepted"
    CORRECTED = "corrected"
    LOG_ERROR = "log-error"
    SUPERSEDED = "superseded"

    @property
    def is_open(self) -> bool:
        """Return whether a case with this status still needs someone's work."""
        return self in (CaseStatus.OPEN, CaseStatus.IN_PROGRESS)


STATUSES_OF_NOTES = tuple(each for each in CaseStatus if each is not CaseStatus.SUPERSEDED)
"""A note can give any status but the one that only a later audit can bring about."""
STATUS_WORDS = {
    CaseStatus.OPEN: say("open"),
    CaseStatus.IN_PROGRESS: say("in-progress"),
    CaseStatus.ACCEPTED: say("accepted"),
    CaseStatus.CORRECTED: say("corrected"),
    CaseStatus.LOG_ERROR: say("log-error"),
    CaseStatus.SUPERSEDED: say("superseded"),
}


class RecordedRun(Model):
    """One `check` that added something to the casebook."""

    number: int
    entered: str
    version: str
    """The version of bj-audit that made the run."""
    supersede: str | None
    """The reason that was given for auditing rounds again."""


class CaseNote(Model):
    """What someone has written on a case. A note is never changed or removed."""

    number: int
    """Notes are numbered in the order in which they were entered."""
    id: str
    """The finding that the note was written on, which may have been superseded since."""
    status: CaseStatus | None
    reason: str
    reviewer: str
    """The name was typed, and is not authenticated."""
    date: str
    """The date that the reviewer gave, or else that of `entered`."""
    entered: str
    amount: AmountText | None
    """The sum that the reviewer stated."""
    receipt: str | None
    settled: AmountText | None
    """The part of the case's sum that this note put right."""
    withdraws: int | None
    """The number of a note that no longer counts, as it was a mistake or this one restates it."""


class CaseRecord(FindingRecord):
    """A finding with its notes. `reason`, `reviewer` and `date` are those of the deciding note."""

    day: str
    status: CaseStatus  # type: ignore[assignment]
    notes: list[CaseNote]
    """Including the notes on superseded findings about the same bet."""
    open: AmountText | None
    """Null, like `repaid`, if the case has no sum, or sums that cannot be added up."""
    open_money: list[Money]
    superseded: str | None
    """Why the finding is gone."""


class CaseList(Model):
    """The cases of a bj-audit casebook (JSON). Later versions may add keys."""

    cases: list[CaseRecord]
