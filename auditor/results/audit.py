"""Define the results that a command hands to its reports."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pyarrow as pa

from auditor.base.phrases import Language, Phrase
from auditor.game.rulebook import Rulebook
from auditor.game.rules import Rules
from auditor.results.bets import Spool
from auditor.results.report import FindingRecord, Head, Note
from auditor.results.views import AskedRound


class LeftOver(NamedTuple):
    """A review note in a report being replaced, whose finding is not in the new report."""

    note: Note
    about: list[str]
    """These are the other cells of the note's row."""


@dataclass(frozen=True)
class Audit:
    """The result of a run: the report's head, and the findings as an Arrow table."""

    head: Head
    findings: pa.Table
    asked_for: list[Any]
    """These are the views of the rounds that the settings call `wanted`."""
    language: Language = Language.ENGLISH
    left_over: Sequence[LeftOver] = ()
    bets: Sequence[Spool] = ()
    """If the settings ask for them, these hold the bets of each log, with their real names."""
    aliases: Callable[[str], str] | None = None
    """This gives the name under which a person is shown among the bets."""

    def records(self) -> pa.Table:
        """Return the findings with only the columns that the JSON report has."""
        return self.findings.select(list(FindingRecord.model_fields))


class Dispute(NamedTuple):
    """The round that someone asked about, with the names of the rounds before and after it."""

    audit: Audit
    """This is the audit of the whole log, but it holds only this round's findings."""
    round: AskedRound
    neighbours: list[Phrase]
    cases: Sequence[dict[str, Any]] = ()
    """A casebook has these cases on the round. Each has the keys of a `CaseRecord`."""


class Trial(NamedTuple):
    """Another setting that was tried, and how many more findings it gave (negative if fewer)."""

    setting: dict[str, Any]
    more_findings: int


class Inferred(NamedTuple):
    """The rules that best explain a log, and the evidence. Each mapping is keyed by table."""

    rules: dict[str, Rules]
    trials: dict[str, list[Trial]]
    hands: Counter[str]
    findings: Counter[str]
    hands_in_log: int
    start: Rulebook
    """The search began with these rules, whose changes and further tables are kept."""
