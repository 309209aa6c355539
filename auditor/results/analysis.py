"""The analysis of whether a game was fair, as models of its JSON."""

from enum import StrEnum
from typing import Literal

from auditor.base.phrases import say
from auditor.results.report import Days, Model, Sum, Text, Tool


class LeadKind(StrEnum):
    """The tests that can raise a lead."""

    CARDS_MISSING = "cards-missing"
    SHUFFLE = "shuffle"
    DEALER_DRAWS = "dealer-draws"
    RESULT = "result"
    COUNTS_CARDS = "counts-cards"
    SEES_HOLE_CARD = "sees-hole-card"
    VOIDS = "voids"


LEAD_TITLES = {
    LeadKind.CARDS_MISSING: say("Cards in the shoe"),
    LeadKind.SHUFFLE: say("The shuffle"),
    LeadKind.DEALER_DRAWS: say("The dealer's draws"),
    LeadKind.RESULT: say("Luck beyond chance"),
    LeadKind.COUNTS_CARDS: say("Bets that follow the count"),
    LeadKind.SEES_HOLE_CARD: say("Play that follows the hole card"),
    LeadKind.VOIDS: say("Voided hands"),
}


class HouseResult(Model):
    """What the house won, and why. Sums are positive where it gains."""

    by: Literal["all", "table", "day", "dealer", "player"]
    name: str | None
    currency: str | None
    hands: int
    staked: Sum
    """The opening bets."""
    turnover: Sum
    """All the players' own money at stake, insurance and side bets included."""
    win: Sum
    """What the house won by the log: the sum of the next four."""
    edge: Sum
    """What the rules give it against the best play."""
    mistakes: Sum
    """What the players' decisions gave away, in expected value."""
    errors: Sum
    """What wrong settlements gained or cost it."""
    luck: Sum
    deviation: Sum
    """The standard deviation of `luck`."""


class Lead(Model):
    """Something that chance hardly explains. It accuses nobody."""

    kind: LeadKind
    table: str | None
    dealer: str | None
    player: str | None
    p: float
    """The p-value, multiplied by the number of tests."""
    message: Text


class Untested(Model):
    """A test or a sum for which the logs are too small or too poor."""

    check: str
    """A kind of lead, or `win`, `edge`, `mistakes` or `errors`."""
    reason: Text


class Situation(Model):
    """Something that the rules provide for."""

    situation: str
    title: Text
    count: int
    """The rounds for what the dealer does, and otherwise the bets."""


class Point(Model):
    """A table's sums up to some time."""

    time: str | None
    hands: int
    win: float
    luck: float
    deviation: float


class Curve(Model):
    """A table's win over time."""

    table: str | None
    currency: str | None
    points: list[Point]


class AnalysedFile(Model):
    """A log, with the rules that it was judged by."""

    file: str
    sha256: str | None
    rules: str


class AnalysisReport(Model):
    """A bj-audit analysis (JSON). Later versions may add keys, leads and situations."""

    format_version: Literal[1]
    tool: Tool
    inputs: list[AnalysedFile]
    gaming_days: Days
    staff_statistics: bool
    pseudonymised: bool
    leads: list[Lead]
    not_checked: list[Untested]
    results: list[HouseResult]
    coverage: list[Situation]
    curves: list[Curve]

    @property
    def never_occurred(self) -> list[Situation]:
        """The situations that the logs do not show."""
        return [each for each in self.coverage if not each.count]
