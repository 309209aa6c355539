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
    """This is one `check` that added something to the casebook."""

    number: int
    entered: str
    version: str
    """This version of bj-audit made the run."""
    supersede: str | None
    """This reason was given for auditing rounds again."""


class CaseNote(Model):
    """What someone has written on a case. A note is never changed or removed."""

    number: int
    """Notes are numbered in the order in which they were entered."""
    id: str
    """The note was written on this finding, which may have been superseded since."""
    status: CaseStatus | None
    reason: str
    reviewer: str
    """The name was typed, and is not authenticated."""
    date: str
    """The reviewer gave this date, or else it is that of `entered`."""
    entered: str
    amount: AmountText | None
    """The reviewer stated this sum."""
    receipt: str | None
    settled: AmountText | None
    """So much of the case's sum was put right by this note."""
    withdraws: int | None
    """The note with this number no longer counts. It was a mistake, or this one restates it."""


class CaseRecord(FindingRecord):
    """A finding with its notes. `reason`, `reviewer` and `date` are those of the deciding note."""

    day: str
    status: CaseStatus  # type: ignore[assignment]
    notes: list[CaseNote]
    """They include the notes on superseded findings about the same bet."""
    open: AmountText | None
    """This and `repaid` are null if the case has no sum, or sums that cannot be added up."""
    open_money: list[Money]
    superseded: str | None
    """This says why the finding is gone."""


class CaseList(Model):
    """The cases of a bj-audit casebook (JSON). Later versions may add keys."""

    cases: list[CaseRecord]
