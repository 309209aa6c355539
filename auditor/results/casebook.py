"""The cases of a casebook and the report on a period, as models of their JSON."""

from datetime import date
from enum import StrEnum
from typing import Literal

from pydantic import Field

from auditor.base.phrases import say
from auditor.base.vocabulary import LedgerKind
from auditor.results.report import (
    AmountText,
    FindingRecord,
    Model,
    Money,
    Pattern,
    RuleHint,
    Scorecard,
    Sum,
    Text,
    Tool,
)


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


class Progression(Model):
    """What has become of the money that was found. The last three add up to the first."""

    found: Sum
    open: Sum
    corrected: Sum
    accepted: Sum


class CaseMoney(Model):
    """The money of all cases in one currency, summed hand by hand."""

    currency: str | None
    overpaid: Progression
    underpaid: Progression


class Turnover(Model):
    """The players' own money in opening bets, splits and doubles."""

    currency: str | None
    amount: Sum


class DayRate(Model):
    """The errors at the tables on one gaming day."""

    day: date
    hands: int
    errors: int
    per_1000: float | None
    """Null if the day has no hands."""


class Rates(Model):
    """The errors at the tables in a period. Warnings and faults of the log are left out."""

    first_day: date
    last_day: date
    hands: int
    errors: int
    per_1000: float | None
    days: list[DayRate]


class AgeGroup(Model):
    """The open cases whose gaming day lay so many days back when the report was made."""

    least: int
    most: int | None
    cases: int
    money: list[Money]


class DealerCard(Scorecard):
    """A dealer's scorecard, with the code of most of his errors."""

    commonest: str | None


class TableMoney(Model):
    """What one table made in one currency. Sums are positive where the house gains."""

    currency: str | None
    turnover: Sum
    """All the players' own money at stake, insurance and side bets included."""
    win: Sum
    expected_win: Sum
    """What the rules give the house against the best play."""


class TableLine(Model):
    """One table of the period, or of the period before."""

    name: str
    days_received: int
    days_missing: list[date]
    """The gaming days on which no log has a round of this table."""
    hands: int
    findings: int
    money: list[TableMoney]


class TableCount(Model):
    """What was counted at one table in one currency."""

    name: str
    currency: str | None
    drop: Sum
    counted_win: Sum
    hold: float | None
    """The counted win in per cent of the drop. Null if there was no drop."""


class Owed(Model):
    """What a player is still owed."""

    players: list[str]
    """Several are named if a part repayment on their common case does not say who received it."""
    currency: str | None
    amount: Sum
    ids: list[str]


class ListedLog(Model):
    """A file that the casebook holds for the period."""

    file: str
    sha256: str
    entered: str
    replaced: bool
    """The file was recorded again later, with `--supersede`."""


class EditedLog(Model):
    """A file that differs from the casebook's earlier copy, and whose case is open."""

    id: str
    day: str
    file: str


class Supersession(Model):
    """A run that audited rounds again which the casebook held already."""

    entered: str
    reason: Text


class PeriodReport(Model):
    """The report on a period of a bj-audit casebook (JSON). Later versions may add keys."""

    format_version: Literal[1]
    tool: Tool
    house: str | None
    first_day: date
    last_day: date
    made: date
    staff_statistics: bool
    pseudonymised: bool
    days_received: int
    days_missing: list[date]
    """The gaming days for which the casebook has no log."""
    tables: list[TableLine] = Field(default_factory=list)
    counts: list[TableCount] = Field(default_factory=list)
    counts_before: list[TableCount] = Field(default_factory=list)
    days_without_ledger: dict[LedgerKind, list[date]] = Field(default_factory=dict)
    """The days with a log that lack a ledger, from the casebook's first of its kind on."""
    rounds: int
    hands: int
    verified_hands: int
    flagged_hands: int
    void_hands: int
    unverified_hands: int
    unverified: list[Text]
    """The reasons for which hands are unverified."""
    turnover: list[Turnover]
    not_checked: list[Text]
    changed_logs: list[EditedLog]
    cases: dict[CaseStatus, int]
    money: list[CaseMoney]
    log_errors: list[Money]
    """The sums of cases closed as errors of the log, which are not in `money`."""
    repaid_without_finding: list[Money]
    """The part of `corrected` that was paid for findings that were later withdrawn or reduced."""
    open_by_age: list[AgeGroup]
    rates: Rates
    rates_before: Rates
    """Of the month before a calendar month, and otherwise of as many days before."""
    dealers: list[DealerCard]
    patterns: list[Pattern]
    rule_hints: list[RuleHint]
    owed: list[Owed]
    supersessions: list[Supersession]
    logs: list[ListedLog]
