"""Define the results that a command hands to its reports, with the views of rounds."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypedDict

import pyarrow as pa

from auditor.base.phrases import Language, Phrase
from auditor.game.rulebook import Rulebook
from auditor.game.rules import Rules
from auditor.results.bets import Spool
from auditor.results.report import FindingRecord, Head, Input, NotChecked, Note


class Step(TypedDict):
    """One thing that happened to a hand, with the cards that it brought and the total after it."""

    action: str
    cards: list[str]
    total: str
    surplus: bool


class StakePart(TypedDict):
    """An opening bet or its double."""

    amount: str
    is_double: bool
    is_free: bool


class StakeView(TypedDict):
    """How one stake was settled. Amounts are decimal text, or None where they cannot be known."""

    line: int
    player: str
    about: str
    currency: str
    stake: str | None
    parts: list[StakePart]
    """The opening bet and its double, if the stake was doubled or is free."""
    paid: str | None
    due: str | None
    difference: str | None


class HandView(TypedDict):
    """One hand, with all the stakes on it."""

    seat: str
    hand: str
    player: str
    """The hand's player, at a seat that several share."""
    steps: list[Step]
    total: str
    settlements: list[StakeView]


class RoundView(TypedDict):
    """One round, from its deal to its settlement."""

    file: str
    sheet: str | None
    line: int
    time: str | None
    table: str
    shoe: str
    round: str
    dealer: str
    dealer_steps: list[Step]
    dealer_total: str
    hands: list[HandView]
    rows_left_out: int
    header: str
    lines: list[tuple[int, str]]
    """The log's own rows, each with its line."""


class DealView(TypedDict):
    """The two cards that a seat was dealt, and their split if there was one."""

    first_hand: int
    """The position of the seat's first hand among the hands of the round."""
    dealt: Step | None
    """None where the log gives only totals."""
    split: Step | None


class AskedRound(RoundView):
    """A round that someone asked to see. For a guest, it holds only his hands and lines."""

    deals: list[DealView]
    rules: dict[str, Any]
    """The keys in force, with only the side bets that were placed on the hands."""
    seats: list[str]
    """The seats of the player who was asked for, or else all the seats."""
    all_lines: list[int]
    """The lines that a finding about the round may stand on, whether or not they are shown."""
    for_guest: bool
    copies: list[str]
    """The places of all the round's copies, if several logs tell it differently."""


Facts = dict[str, Any]
"""One of the views above before it is presented, with phrases and names as facts."""


def log_name(file: str, sheet: str | None) -> str:
    """Return what a report calls a log."""
    return f"{file}[{sheet}]" if sheet else file


class LeftOver(NamedTuple):
    """A review note in a report being replaced, whose finding is not in the new report."""

    note: Note
    about: list[str]
    """The other cells of the note's row."""


class Reconciled(NamedTuple):
    """What ledgers add to the result of a run."""

    inputs: list[Input]
    findings: pa.Table
    not_checked: list[NotChecked]
    notes: list[Phrase]


@dataclass(frozen=True)
class Audit:
    """The result of a run: the report's head, and the findings as an Arrow table."""

    head: Head
    findings: pa.Table
    asked_for: list[Any]
    """The views of the rounds that the settings call `wanted`."""
    language: Language = Language.ENGLISH
    left_over: Sequence[LeftOver] = ()
    bets: Sequence[Spool] = ()
    """The bets of each log with their real names, if the settings ask for them."""
    aliases: Callable[[str], str] | None = None
    """Gives the name under which a person is shown among the bets."""

    players: Collection[str] = ()
    """The real names of all who played."""
    situations: Mapping[tuple[str, str], int] = field(default_factory=dict)
    """See `Tally.situations`."""
    wallets: Sequence[Any] = ()
    """The wallets as they were read, if a round is wanted."""

    def records(self) -> pa.Table:
        """Return the findings with only the columns that the JSON report has."""
        return self.findings.select(list(FindingRecord.model_fields))


class Dispute(NamedTuple):
    """The round that someone asked about, with the names of the rounds before and after it."""

    audit: Audit
    """The audit of the whole log, with only this round's findings."""
    round: AskedRound
    neighbours: list[Phrase]
    cases: Sequence[dict[str, Any]] = ()
    """A casebook's cases on the round, each with the keys of a `CaseRecord`."""
    transactions: Sequence[Sequence[object]] = ()
    """The player, type, place, time, currency and sum of the shown players' rows in the wallet."""


class TriedSetting(NamedTuple):
    """Another setting that was tried, and how many more findings it gave (negative if fewer)."""

    setting: dict[str, Any]
    more_findings: int


class Inferred(NamedTuple):
    """The rules that best explain a log, and the evidence. Each mapping is keyed by table."""

    rules: dict[str, Rules]
    trials: dict[str, list[TriedSetting]]
    hands: Counter[str]
    findings: Counter[str]
    hands_in_log: int
    start: Rulebook
    """The rules that the search began with, whose changes and further tables are kept."""
