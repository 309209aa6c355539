"""The JSON report as models, from which its schema is generated."""

from datetime import date
from decimal import Decimal
from enum import StrEnum
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PlainSerializer,
    StringConstraints,
    WithJsonSchema,
)
from pydantic.json_schema import SkipJsonSchema

from auditor.base.vocabulary import Basis
from auditor.game.rulebook import Rulebook
from auditor.results.codes import FailOn, Severity

_DECIMAL = r"^-?[0-9]+\.[0-9]{2,8}$"
AmountText = Annotated[str, StringConstraints(pattern=_DECIMAL)]
Sum = Annotated[
    Decimal,
    PlainSerializer(lambda amount: f"{amount:f}", when_used="json"),
    WithJsonSchema({"type": "string", "pattern": _DECIMAL}),
]


Text = Annotated[Any, WithJsonSchema({"type": "string"})]
"""A `Phrase` until the audit is presented, and then its text."""


class ReviewStatus(StrEnum):
    ACCEPTED = "accepted"
    CORRECTED = "corrected"
    LOG_ERROR = "log-error"


REVIEW_COLUMNS = ("status", "reason", "reviewer", "date")


class Model(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True, defer_build=True)


class ListedHand(Model):
    """A bet that a finding about the dealer's draw concerns."""

    line: int
    seat: str | None
    hand: str | None
    player: str | None
    player_cards: str
    currency: str | None
    paid: AmountText | None
    due: AmountText | None
    difference: AmountText | None
    least_due: AmountText | None
    """Where the dealer stopped short: the least that could have been due."""
    most_due: AmountText | None


class FindingRecord(Model):
    """One finding. Amounts are net, from the player's side."""

    id: str
    """Unique in the report, and the same after the log is renamed, re-sorted or re-saved."""
    code: str
    severity: Severity
    file: str
    sheet: str | None
    line: int
    """The physical line of the file, or the row of the sheet, counted from 1."""
    time: str | None
    """ISO 8601, with as much as the log gives."""
    gaming_day: str | None
    table: str | None
    shoe: str | None
    round: str | None
    seat: str | None
    hand: str | None
    dealer: str | None
    supervisor: str | None
    shift: str | None
    player: str | None
    player_cards: str | None
    decisions: str | None
    dealer_cards: str | None
    currency: str | None
    bet: AmountText | None
    paid: AmountText | None
    due: AmountText | None
    difference: AmountText | None
    """Paid minus due: positive when the player got too much."""
    message: str
    note: str | None
    hands: list[ListedHand]
    status: ReviewStatus | None
    """Null while the finding is open. This and the next three come from a review file."""
    reason: str | None
    reviewer: str | None
    date: str | None
    repaid: AmountText | None
    """The part of the finding's sum that has been put right. Null where no note says so."""


class Skipped(Model):
    """Rows that are no hands."""

    kind: str
    count: int
    lines: list[int]
    """The first thousand."""


class Reading(Model):
    """How one log was read."""

    sheet: str | None
    container: str
    events: bool
    """An event log, not a hand log."""
    encoding: str | None
    delimiter: str | None
    decimal: str
    date_order: str
    suit_letters: bool
    """Whether S, H, D and C in a card are suits."""
    payout: Basis | None
    fill_down: bool
    mapping: dict[str, Any] | None
    columns: dict[str, str]
    """For each field, the file's own name for its column."""
    ignored_columns: list[str]
    skipped: list[Skipped]
    hands: int
    notes: list[Text]


class Input(Model):
    file: str
    sha256: str | None
    """Null for a DataFrame."""
    logs: list[Reading]
    skipped_sheets: list[str]


class PassedOver(Model):
    file: str
    reason: Text


class NotChecked(Model):
    check: str
    """`money`, `decisions`, `splits`, `insurance`, `order`, `cards`, `cash-out`, `shoe`,
    `side-bets`, `query`, `gaps`, `overlaps` or `ledgers`."""
    file: str
    sheet: str | None
    missing_columns: list[str]
    reason: Text
    phrase: SkipJsonSchema[Any] = Field(default=None, exclude=True, repr=False)
    """The reason before it was worded, so that a report can add up those of several logs."""
    leaves_unverified: SkipJsonSchema[bool] = Field(default=False, exclude=True, repr=False)
    """Whether it is why some hands count as unverified."""


class Money(Model):
    """Positive sums over hands, never netted."""

    currency: str | None
    overpaid: Sum
    underpaid: Sum


class CodeCount(Model):
    code: str
    findings: int
    money: list[Money]
    """Like `findings`, it includes those that have been reviewed."""


class Summary(Model):
    passed: bool
    """Every file was audited, and no open finding is at or above `fail_on`."""
    rounds: int
    hands: int
    """Every row that holds or should hold a hand: the sum of the next four."""
    verified_hands: int
    flagged_hands: int
    void_hands: int
    unverified_hands: int
    unverified_bets: int
    """The unverified hands, and the insurances and side bets that could not be verified."""
    findings: int
    """Open errors, open warnings and reviewed findings together."""
    errors: int
    warnings: int
    reviewed: int
    left_out: int
    """Findings of codes that were switched off."""
    money: list[Money]
    """What is still open."""
    closed_money: list[Money]
    """Of findings reviewed as accepted or corrected."""
    log_error_money: list[Money]
    by_code: list[CodeCount]
    open_cases: int | None = None
    """With a casebook, its open cases on these logs' gaming days, whichever log they are in."""


class Scorecard(Model):
    name: str
    hands: int
    errors: int
    """Errors at the table, reviewed or not. Warnings and faults of the log are left out."""
    per_1000: float
    interval: tuple[float, float]
    """Where the true rate lies, with 95% confidence."""
    money: list[Money]


class Scorecards(Model):
    dealer: list[Scorecard]
    table: list[Scorecard]
    shift: list[Scorecard]
    gaming_day: list[Scorecard]


class Evidence(Model):
    rounds_with_errors: int
    """In the player's favour, or of any kind."""
    exposure: int
    unit: Literal["hands", "rounds"]
    """What `exposure` counts."""
    other_rounds_with_errors: int
    other_exposure: int
    comparisons: int
    adjusted_p_value: float
    """Multiplied by the number of comparisons."""


class Pattern(Model):
    """A lead for a video review. It never changes the exit code."""

    kind: str
    """`dealer-favours-player` or `dealer-above-peers`."""
    dealer: str
    player: str | None
    money: list[Money]
    evidence: Evidence
    message: Text
    finding_ids: list[str]


class RuleHint(Model):
    """One setting would explain most findings of a code at a table. They are all reported."""

    table: str | None
    code: str
    setting: dict[str, Any]
    explained: int
    first: str | None
    last: str | None
    message: Text


class Note(Model):
    """A filled-in row of a review file."""

    id: str
    file: str
    line: int
    status: str | None
    """`open`, `in-progress`, `accepted`, `corrected` or `log-error`. A remark has none."""
    reason: str | None
    reviewer: str | None
    date: str | None
    amount: AmountText | None
    receipt: str | None


class Overruled(Model):
    """Two notes on one finding. The finding carries the one that holds."""

    note: Note
    by: Note


class ChangedLog(Model):
    """A log that had another checksum in a report which this one replaced."""

    file: str
    sha256: str
    """The earlier checksum."""


class ReviewFile(Model):
    file: str
    sha256: str
    notes: int


class Days(Model):
    first: date | None
    last: date | None
    day_starts: int
    """The hour at which a gaming day turns."""
    timezone: str | None
    """The house's clock, if `--timezone` named it."""
    hands_outside: int


class Config(Model):
    """A file that set defaults for the flags."""

    file: str
    settings: dict[str, str | list[str]]


class Tool(Model):
    name: str
    version: str


class Head(Model):
    """All of a report but its findings."""

    format_version: Literal[1]
    tool: Tool
    inputs: list[Input]
    unreadable_files: list[PassedOver]
    """Files that could not be audited. With any of them, the exit code is 2."""
    skipped_files: list[PassedOver]
    """Files that are no logs."""
    config: Config | None
    rules: Rulebook
    fail_on: FailOn
    switched_off: list[str]
    """The codes that `--select` or `--ignore` left out."""
    gaps_checked: bool
    staff_statistics: bool
    """If false, there are no patterns and no scorecards of dealers."""
    pseudonymised: bool
    gaming_days: Days
    review_files: list[ReviewFile]
    unmatched_reviews: list[Note]
    overruled_reviews: list[Overruled] = Field(default_factory=list)
    earlier_payments: list[Note] = Field(default_factory=list)
    """Repayments that count too, although their findings show a later note."""
    changed_logs: list[ChangedLog] = Field(default_factory=list)
    not_checked: list[NotChecked]
    notes: list[Text]
    summary: Summary
    rule_hints: list[RuleHint]
    patterns: list[Pattern]
    scorecards: Scorecards


class ReportFile(Head):
    """A bj-audit report (JSON). Later versions may add keys and finding codes."""

    findings: list[FindingRecord]
