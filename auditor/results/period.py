"""The report on a period of a casebook as models, from which its schema is generated."""

from datetime import date
from typing import Literal

from auditor.results.cases import CaseStatus
from auditor.results.report import Model, Money, Pattern, RuleHint, Scorecard, Sum, Text, Tool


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
