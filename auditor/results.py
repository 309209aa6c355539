"""What an audit yields. The models are the JSON report, and its schema is generated from them."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Any, Literal, get_args, get_origin

import pyarrow as pa
from pydantic import BaseModel, PlainSerializer, StringConstraints, WithJsonSchema

from auditor.findings import Severity
from auditor.logs.reading import Reading
from auditor.model import Model
from auditor.phrases import Language
from auditor.rulebook import Rulebook
from auditor.settings import FailOn

_DECIMAL = r"^-?[0-9]+\.[0-9]{2,8}$"
AmountText = Annotated[str, StringConstraints(pattern=_DECIMAL)]
Sum = Annotated[
    Decimal,
    PlainSerializer(lambda amount: f"{amount:f}", when_used="json"),
    WithJsonSchema({"type": "string", "pattern": _DECIMAL}),
]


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


def _arrow_type(annotation: Any) -> pa.DataType:
    if get_origin(annotation) is list:
        return pa.list_(pa.struct(_arrow_fields(get_args(annotation)[0])))
    return pa.int64() if annotation is int else pa.string()


def _arrow_fields(model: type[BaseModel]) -> list[pa.Field]:
    return [pa.field(name, _arrow_type(f.annotation)) for name, f in model.model_fields.items()]


FINDINGS = pa.schema(_arrow_fields(FindingRecord))


class Input(Model):
    file: str
    sha256: str | None
    """Null for a DataFrame."""
    logs: list[Reading]
    skipped_sheets: list[str]


class PassedOver(Model):
    file: str
    reason: str


class NotChecked(Model):
    check: str
    file: str
    sheet: str | None
    missing_columns: list[str]
    reason: str


class Money(Model):
    """Positive sums over hands, never netted."""

    currency: str | None
    overpaid: Sum
    underpaid: Sum


class CodeCount(Model):
    code: str
    findings: int
    money: list[Money]


class Summary(Model):
    passed: bool
    """Every file was audited, and no finding is at or above `fail_on`."""
    rounds: int
    hands: int
    """Every row that holds or should hold a hand: the sum of the next four."""
    verified_hands: int
    flagged_hands: int
    void_hands: int
    unverified_hands: int
    findings: int
    errors: int
    warnings: int
    left_out: int
    """Findings of codes that were switched off."""
    money: list[Money]
    by_code: list[CodeCount]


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
    rules: Rulebook
    fail_on: FailOn
    switched_off: list[str]
    """The codes that `--select` or `--ignore` left out."""
    not_checked: list[NotChecked]
    notes: list[str]
    summary: Summary


class ReportFile(Head):
    """A bj-audit report (JSON). Later versions may add keys and finding codes."""

    findings: list[FindingRecord]


@dataclass(frozen=True)
class Audit:
    head: Head
    findings: pa.Table
    language: Language
