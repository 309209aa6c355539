"""What a command hands to its reports, with the findings as an Arrow table."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pyarrow as pa

from auditor.base.phrases import Language, Phrase
from auditor.game.rules import Rules
from auditor.results.findings import EXPLAINED_BY, FORMER_IDS, VIEW
from auditor.results.report import Head, Note
from auditor.results.views import RoundView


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
