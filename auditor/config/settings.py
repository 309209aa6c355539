"""The settings of an audit, with its period of gaming days."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from enum import StrEnum
from typing import TYPE_CHECKING, Any, NamedTuple

from auditor.base.errors import AuditError
from auditor.base.phrases import Language, quoted, say
from auditor.base.vocabulary import LedgerKind
from auditor.config.privacy import Aliases
from auditor.game.built_in import SIDE_BETS
from auditor.logs.options import ReadOptions
from auditor.results.codes import Code, FailOn

if TYPE_CHECKING:
    from auditor.game.rulebook import Rulebook
    from auditor.results.report import Config


class Check(StrEnum):
    """The checks that depend on optional columns, and can be required."""

    MONEY = "money"
    DECISIONS = "decisions"
    SHOE = "shoe"
    SIDE_BETS = "side-bets"


DAY_STARTS = 6


class Period(NamedTuple):
    """The gaming days to audit, and the hour at which a gaming day starts."""

    first: date | None = None
    last: date | None = None
    day_starts: int = DAY_STARTS

    @property
    def is_limited(self) -> bool:
        """Return whether a first or a last day was given."""
        return bool(self.first or self.last)

    def includes(self, day: str) -> bool:
        """Return whether a gaming day, in ISO 8601, lies in the period."""
        first, last = self.bounds
        return first <= day <= last

    @property
    def bounds(self) -> tuple[str, str]:
        """The first and the last day in ISO 8601, which sorts as the days do."""
        return str(self.first or date.min), str(self.last or date.max)


class Wanted(NamedTuple):
    """Selects the rounds to show, with or without findings. A field of None matches any round."""

    round: str | None
    at: str | None
    table: str | None
    shoe: str | None
    seat: str | None = None
    player: str | None = None

    @property
    def is_for_guest(self) -> bool:
        """Return whether only one guest's part of the round may be shown."""
        return self.seat is not None or self.player is not None


@dataclass(frozen=True)
class Settings:
    """Holds everything that an audit is told, apart from its logs and review notes."""

    rulebook: "Rulebook"
    reading: ReadOptions = field(default_factory=ReadOptions)
    switched_off: frozenset[Code] = frozenset()
    require: frozenset[Check] = frozenset()
    fail_on: FailOn = FailOn.ERROR
    language: Language = Language.ENGLISH
    period: Period = field(default_factory=Period)
    check_gaps: bool = False
    staff_statistics: bool = True
    aliases: Aliases = field(default_factory=Aliases)
    jobs: int | None = 1
    """None stands for as many processes as make the run quicker."""
    scheduler: str | None = None
    config: "Config | None" = None
    draw_rounds: bool = False
    """Keep the rounds of the largest findings, for a report that draws them."""
    list_bets: bool = False
    """Make the table of bets."""
    for_analysis: bool = False
    """Add to the table of bets how each hand was dealt, and count the situations of the rules."""
    ledgers: frozenset[LedgerKind] = frozenset()
    """Keep what these ledgers are held against: the bets for a wallet, days' sums for counts."""
    wanted: Wanted | None = None
    arrival: int | None = None
    """For a casebook, the run that brought the log. Of copies that disagree, the earlier counts."""
    is_stored: bool = False
    """The log is in a casebook already, and keeps the clock that it was recorded with."""

    @property
    def is_for_book(self) -> bool:
        """Whether the log is audited for a casebook."""
        return self.arrival is not None

    @property
    def counts_days(self) -> bool:
        """Whether each gaming day's sums are needed."""
        return self.is_for_book or LedgerKind.COUNTS in self.ledgers

    @property
    def report_needs(self) -> dict[str, Any]:
        """The settings that ask more of a log's audit than its findings and its counts."""
        return {n: getattr(self, n) for n in ("draw_rounds", "list_bets", "require", "aliases")}

    @property
    def needs_the_houses_clock(self) -> bool:
        """Whether the result depends on the gaming day or the hour of a round."""
        days_matter = self.counts_days or self.period.is_limited or self.rulebook.changes
        return bool(days_matter) and not self.is_stored

    @property
    def reading_by_rules(self) -> ReadOptions:
        """The options for reading, with the side bets that are built in or in the rules."""
        built_in = {name: bet["name"] for name, bet in SIDE_BETS.items()}
        return replace(self.reading, side_bets=built_in | self.rulebook.side_bet_titles())


def read_period(first: str | date | None, last: str | date | None, day_starts: int) -> Period:
    """Parse and validate the values of `--from`, `--to` and `--day-starts`."""
    period = Period(read_day(first), read_day(last), day_starts)
    if day_starts not in range(24):
        raise AuditError(say("--day-starts must be an hour from 0 to 23."))
    if period.first and period.last and period.first > period.last:
        raise AuditError(say("The first day is after the last.").with_flag("Swap --from and --to."))
    return period


def read_day(written: str | date | None) -> date | None:
    """Return the day that an option names, or None if the option was not given."""
    if written is None:
        return None
    if isinstance(written, date):
        return date(written.year, written.month, written.day)
    for form in ("%Y-%m-%d", "%d.%m.%Y"):
        with suppress(ValueError):
            return datetime.strptime(written, form).date()
    raise AuditError(
        say("{day} is not a day. Write it as 2026-03-14 or 14.03.2026.", day=quoted(written))
    )
