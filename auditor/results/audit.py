"""What a command hands to its reports, with the findings as an Arrow table."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, get_args, get_origin

import pyarrow as pa
from pydantic import BaseModel

from auditor.base.phrases import Language, Phrase
from auditor.game.rules import Rules
from auditor.results.report import FindingRecord, Head, Note
from auditor.results.views import RoundView

# Long or many, only ever shown, and held once for each distinct value.
_REPETITIVE = ("message", "player_cards", "dealer_cards", "decisions", "bet", "paid", "due", "note")


def _arrow_type(annotation: Any) -> pa.DataType:
    if get_origin(annotation) is list:
        return pa.list_(pa.struct(_arrow_fields(get_args(annotation)[0])))
    return pa.int64() if annotation is int else pa.string()


def _arrow_fields(model: type[BaseModel]) -> list[pa.Field]:
    return [pa.field(name, _arrow_type(f.annotation)) for name, f in model.model_fields.items()]


VIEW = "view"
"""A column beside those of the report: the finding's round as a `RoundView` in JSON, or null."""
MOST_DRAWN = 2_000
EXPLAINED_BY = "explained_by"
"""Another: the settings, each in JSON, under which the finding would be none."""
FORMER_IDS = "former_ids"
"""Another: ids that an earlier version gave the finding, under which notes may be kept."""

FINDINGS = pa.schema(
    [
        *(
            field.with_type(pa.dictionary(pa.int32(), pa.string()))
            if field.name in _REPETITIVE
            else field
            for field in _arrow_fields(FindingRecord)
        ),
        (VIEW, pa.string()),
        (EXPLAINED_BY, pa.list_(pa.string())),
        (FORMER_IDS, pa.list_(pa.string())),
    ]
)


class LeftOver(NamedTuple):
    """A note in a report that is written anew, whose finding is not in the new one."""

    note: Note
    about: list[str]
    """The other cells of its row."""


@dataclass(frozen=True)
class Audit:
    head: Head
    findings: pa.Table
    language: Language
    asked_for: list[RoundView]
    left_over: Sequence[LeftOver] = ()

    def records(self) -> pa.Table:
        """The findings with the keys of the JSON report."""
        return self.findings.drop_columns([VIEW, EXPLAINED_BY, FORMER_IDS])


class Dispute(NamedTuple):
    audit: Audit
    """Of the whole log, but with the findings of this round alone."""
    round: RoundView
    neighbours: list[Phrase]


class Trial(NamedTuple):
    setting: dict[str, Any]
    more_findings: int


class Inferred(NamedTuple):
    """Each by table."""

    rules: dict[str, Rules]
    trials: dict[str, list[Trial]]
    hands: Counter[str]
    findings: Counter[str]
    hands_in_log: int
