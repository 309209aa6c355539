"""Write down under which rules and options a log was audited, so that it can be done again."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import Annotated, Any, Self

from pydantic import Field

from auditor.base.errors import AuditError
from auditor.base.phrases import Language, say
from auditor.base.toml_files import as_toml, parse_toml
from auditor.base.vocabulary import Basis, CardLetters, DateOrder, DecimalMark
from auditor.config.rulebook import rulebook_of
from auditor.config.settings import Period, Settings
from auditor.game.rulebook import Rulebook
from auditor.logs.cells.times import TZDATA, zone_named
from auditor.logs.mapping import load_mapping
from auditor.logs.options import ReadOptions
from auditor.reports.rules_files import rules_file
from auditor.results.report import Model, Reading

_DETECTED = {"sheet", "payout", "decimal", "date_order", "suit_letters", "fill_down"}


class ReadAs(Model):
    """How one sheet of a file was read, whether that was said or detected."""

    sheet: str | None
    payout: Basis | None
    decimal: str
    date_order: str
    suit_letters: bool
    fill_down: bool


class AuditSettings(Model):
    """All the settings that decide what an audit finds in a file.

    Casebooks and seals store them. So a field that is added needs a default, and that must be what
    the versions before it did.
    """

    rules_name: str
    rules: str
    """A whole rules file, which depends on no default."""
    rules_format: int = 1
    """The format of the casebook whose meaning the rules keep."""
    day_starts: Annotated[int, Field(ge=0, le=23)]
    read_as: list[ReadAs]
    mapping: str | None = None
    timezone: str | None = None
    tzdata: str | None = None
    """The version of the package that the zones were loaded from."""
    day: date | None = None
    """The gaming day of the rounds that have no date."""
    payout: Basis | None = None
    results_only: bool = False
    encoding: str | None = None
    delimiter: str | None = None
    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    cards: CardLetters | None = None
    sheets: tuple[str, ...] = ()
    fill_down: bool = False

    @classmethod
    def of(cls, settings: Settings) -> Self:
        """Return the audit settings of a file that has not been read yet."""
        options = settings.reading
        return cls(
            rules_name=settings.rulebook.source,
            rules=rules_file(settings.rulebook, Language.ENGLISH),
            rules_format=2,
            mapping=options.mapping and as_toml(options.mapping.model_dump(exclude_defaults=True)),
            day_starts=settings.period.day_starts,
            timezone=options.timezone.key if options.timezone else None,
            tzdata=TZDATA,
            day=options.day_begins.date() if options.day_begins else None,
            read_as=[],
            **{name: getattr(options, name) for name in _PLAIN_OPTIONS},
        )

    def having_read(self, readings: list[Reading]) -> Self:
        """Return a copy with what reading a file has detected."""
        read_as = [ReadAs(**each.model_dump(include=_DETECTED)) for each in readings]
        return self.model_copy(update={"read_as": read_as})

    @property
    def rulebook(self) -> Rulebook:
        """The rules of all tables."""
        return _rulebook(
            self.rules, self.rules_name, self.day_starts, self.timezone, self.rules_format
        )

    def to_settings(self) -> Settings:
        """Return the settings that audit the file as it was audited before."""
        options = ReadOptions(
            mapping=None if self.mapping is None else load_mapping(_from_toml(self.mapping)),
            timezone=zone_named(self.timezone or ""),
            **{name: getattr(self, name) for name in _PLAIN_OPTIONS},
        )
        # What was clear when the file was recorded must not be asked about now.
        if len(orders := {each.date_order for each in self.read_as}) == 1:
            options = replace(options, date_order=DateOrder(orders.pop()))
        if len(bases := {each.payout for each in self.read_as} - {None}) == 1:
            options = replace(options, payout=bases.pop())
        settings = Settings(self.rulebook, options, period=Period(day_starts=self.day_starts))
        return replace(on_day(settings, self.day), is_stored=True)

    def has_rules_of(self, stored: "AuditSettings", places: Iterable[tuple[str, str]]) -> bool:
        """Return whether both have the same rules on some gaming days, each at its table."""
        if self.rules == stored.rules:
            return True
        as_then = self.model_copy(update={"rules_format": stored.rules_format})
        return all(
            stored._rules_on(*place) in (each._rules_on(*place) for each in (self, as_then))
            for place in places
        )

    def _rules_on(self, day: str, table: str) -> list[object]:
        """Return the rules at a table when a gaming day begins, and each change during that day."""
        begins = datetime.combine(date.fromisoformat(day), time(self.day_starts))
        holding, during = self.rulebook.at(table), list[object]()
        for change in self.rulebook.changes_at(table):
            since = change.since.replace(tzinfo=None)
            if since <= begins:
                holding = change.rules
            elif since < begins + timedelta(days=1):
                during += [since, change.rules]
        return [holding, *during]

    def has_flags_of(self, stored: "AuditSettings") -> bool:
        """Return whether both were told the same about how to read a file."""
        flags = (*_PLAIN_OPTIONS, "mapping", "day_starts", "timezone", "day")
        return all(getattr(self, name) == getattr(stored, name) for name in flags)

    def reads_like(self, other: "AuditSettings", have_zones: bool) -> bool:
        """Return whether two exports are read in one way, apart from their dialects.

        The house's zone matters only if the stamps of both have zones.
        """
        bases = {each.payout for settings in (self, other) for each in settings.read_as} - {None}
        same_basis = len(bases) < 2 or not (self.payout or other.payout)
        same_clock = not have_zones or self._has_clock_of(other)
        same_days = self.day_starts == other.day_starts and same_clock
        return same_days and (self.mapping or "") == (other.mapping or "") and same_basis

    def _has_clock_of(self, stored: "AuditSettings") -> bool:
        # Before zone data were recorded, stamps in UTC needed no zone to keep their clock.
        kept_utc = self.timezone == "UTC" and not (stored.timezone or stored.tzdata)
        return kept_utc or self.timezone == stored.timezone

    def reads_same_cells_as(self, other: "AuditSettings", has_zones: bool) -> bool:
        """Return whether one file is read in the same way under both."""
        others = {each.sheet: each for each in other.read_as}
        alike = all(others.get(each.sheet, each) == each for each in self.read_as)
        return alike and self.reads_like(other, has_zones)


_PLAIN_OPTIONS = (
    "payout", "results_only", "encoding", "delimiter", "decimal", "date_order", "cards", "sheets",
    "fill_down",
)  # fmt: skip


def on_day(settings: Settings, day: date | None) -> Settings:
    """Return the settings with the gaming day of the rounds that have no date."""
    begins = datetime.combine(day, time(settings.period.day_starts)) if day else None
    return replace(settings, reading=replace(settings.reading, day_begins=begins))


def _from_toml(text: str) -> dict[str, Any]:
    try:
        return parse_toml(text)
    except (ValueError, RecursionError) as error:
        raise AuditError(
            say("The stored rules or mapping are not valid TOML: {cause}.", cause=error)
        ) from error


@lru_cache(maxsize=16)
def _rulebook(text: str, name: str, day_starts: int, zone: str | None, format: int) -> Rulebook:
    return rulebook_of(name, _from_toml(text), day_starts, zone_named(zone or ""), format == 1)
