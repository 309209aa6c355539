"""Read a column of times, and put them on the clock of a time zone.

Times hardly repeat, but their shapes do: `00.00.0000 00:00`. Each shape is matched once, which
tells where the digits of every time of that shape stand.
"""

import re
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta, timezone
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import tzdata
from numpy.typing import NDArray

from auditor.base.columns import Column, Ints, Mask, encode, from_bytes, judge, text_bytes
from auditor.base.errors import AuditError, nearest, with_guess
from auditor.base.phrases import quoted, say
from auditor.base.vocabulary import DateOrder
from auditor.logs.cells.text import fold, trim_all

MINUTE, HOUR, DAY = 60, 3600, 86400
FIRST_DAY = date(1970, 1, 1).toordinal()
"""Times count their seconds from the day with this ordinal."""
NO_DAY = np.iinfo(np.int64).max
"""Stands for the gaming day of a round that has no date."""
_EXCEL_EPOCH = -25569  # 30 December 1899, in days since 1970.
# Spreadsheets and databases put a time that has no date on their first day.
_DAYS_OF_A_BARE_CLOCK = (_EXCEL_EPOCH, _EXCEL_EPOCH + 1, 0)
_CHANGES_EVERY = 15 * MINUTE  # No clock is changed between two quarters of an hour.
_MONTHS = (
    "jan|jaen", "feb|fev", "mar|maer|mrz", "apr|avr", "ma[iy]", "jun|juin",
    "jul|juil", "aug|aou", "sep", "o[ck]t", "nov", "de[cz]",
)  # fmt: skip

# The patterns see a shape's UTF-8 bytes as Latin-1, so that positions are counted in bytes.
_SPACE = r"(?: |\xc2\xa0|\xe2\x80\xaf)"
_NAME = r"(?P<name>[a-z\x80-\xff]{3,10})\.?"
_DATES = (
    r"(?P<year>0000)[-/.](?P<month>00?)[-/.](?P<day>00?)",
    r"(?P<first>00?)(?P<by>[-/.]) ?(?P<next>00?)[-/.] ?(?P<year>0000|00)",
    rf"(?P<day>00?)\.?[- ]?{_NAME},?[- ]?(?P<year>0000|00)",
    rf"{_NAME} (?P<day>00?)(?:st|nd|rd|th)?,? (?P<year>0000)",
)
_ABBREVIATION = r"z|utc|mes?z|[a-z]{1,3}[sd]?t"
_REGION = r"[a-z]+(?:/[a-z_-]+){1,2}"
# Java, Go and JavaScript write the zone's name behind the offset, to which it adds nothing.
_AFTER_OFFSET = rf"\[[^\]]+\]|\([^)]+\)|(?:{_ABBREVIATION}|[+-]0+)(?: m=[+-][0.]+)?"
_ZONE = (
    rf"{_SPACE}?(?:(?P<zone>{_ABBREVIATION})(?:\[[^\]]+\])?|\[?(?P<region>{_REGION})\]?)?"
    rf"(?:(?P<sign>[+-])(?P<zone_hour>00?):?(?P<zone_minute>00)?(?: ?(?:{_AFTER_OFFSET}))?)?"
)
# DB2 joins the date and the time with a hyphen: 2026-03-14-18.00.05.
_BEFORE_CLOCK = rf"[t_]|,?{_SPACE}+(?:- )?|-(?=00\.00\.00)"
_CLOCK = (
    r"(?P<hour>00?)[:.h](?P<minute>00)(?:[:.](?P<second>00)(?:[.,]0+)?)?"
    rf"(?:{_SPACE}?(?P<half>[ap])\.?m\.?(?![a-z]+/)| uhr)?{_ZONE}"
)
_SHAPES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        *(rf"(?:[a-z]{{2,10}}\.?,? )?{day}(?:(?:{_BEFORE_CLOCK}){_CLOCK})?" for day in _DATES),
        _CLOCK,
        r"(?P<hour>00?) uhr",
        rf"[a-z]{{3}} {_NAME} +(?P<day>00?) {_CLOCK} (?P<year>0000)",
        r"(?P<year>0000)(?P<month>00)(?P<day>00)"
        rf"(?:[t ]?(?P<hour>00)(?P<minute>00)(?P<second>00){_ZONE})?",
        r"(?P<unix>0{10})(?:000|0{6}|0{9})?(?:[.,]0+)?",
        r"(?:(?P<serial>00000)|(?P<no_day>0)(?=[.,]))(?:[.,](?P<fraction>0{1,10})0*)?",
    )
]

EPOCH = datetime(1970, 1, 1)
TZDATA: str = tzdata.__version__

# Each abbreviation is so many hours ahead of UTC, unless the house's own zone uses it otherwise.
_ABBREVIATIONS = {
    "z": 0, "utc": 0, "gmt": 0, "bst": 1, "wet": 0, "west": 1,
    "cet": 1, "mez": 1, "cest": 2, "mesz": 2, "eet": 2, "eest": 3,
    "est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7,
    "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13, "hkt": 8, "sgt": 8, "jst": 9, "kst": 9,
}  # fmt: skip
_WINTER_AND_SUMMER = (datetime(2025, 1, 15), datetime(2025, 7, 15))


class Has:
    """Bits for which parts of a time a log gives. An IntFlag would be slow."""

    DATE = 1
    CLOCK = 2
    ZONE = 4


STAMPED = Has.DATE | Has.CLOCK | Has.ZONE
"""A time with all of these is an instant."""
_SHOWN_BY = {Has.DATE: {"year", "unix", "serial"}, Has.CLOCK: {"hour", "unix", "fraction"}}


class Moment(NamedTuple):
    """One time on the clock of the house, with as much as the log says of it."""

    seconds: int
    has: int
    offset: int = 0
    moved: int = 0
    """The seconds that were added to put a stamp from another zone on the house's clock."""

    @property
    def as_written(self) -> int:
        """Return the seconds on the log's own clock, which do not depend on --timezone."""
        return self.seconds - self.moved

    @property
    def on_the_clock(self) -> datetime:
        """Return what the house's clock showed, without a zone."""
        return EPOCH + timedelta(seconds=self.seconds)


@lru_cache(maxsize=1 << 12)
def iso(moment: Moment) -> str | None:
    """Return as much of a moment as the log gives in ISO 8601, or None if it gives nothing."""
    when = moment.on_the_clock
    if moment.has & Has.ZONE:
        when = when.replace(tzinfo=timezone(timedelta(seconds=moment.offset)))
    if moment.has & Has.DATE:
        return when.isoformat() if moment.has & Has.CLOCK else when.date().isoformat()
    return when.timetz().isoformat() if moment.has else None


@dataclass(frozen=True)
class Times:
    """A column of moments, with a mark on each cell that could not be read."""

    seconds: Ints
    has: Ints
    offset: Ints
    moved: Ints
    unreadable: Mask

    def take(self, rows: Ints) -> "Times":
        """Return the times on some rows, as a column."""
        return Times(*(column[rows] for column in vars(self).values()))

    def at(self, rows: Ints) -> list[Moment]:
        """Return the times on some rows, as single moments."""
        columns = (self.seconds, self.has, self.offset, self.moved)
        return list(map(Moment, *(column[rows].tolist() for column in columns)))

    def as_text(self) -> Column[str | None]:
        """Return the times in ISO 8601."""
        return judge(
            lambda *parts: iso(Moment(*parts)),
            *map(Column.of, (self.seconds, self.has, self.offset)),
        )

    def in_columns(self, days: Ints) -> dict[str, pa.Array]:
        """Return the times with their gaming days for a table. What they do not show is null."""
        return {
            "day": pa.array(days * (days != NO_DAY), pa.int32(), mask=days == NO_DAY),
            "seconds": pa.array(self.seconds, mask=self.has & Has.CLOCK == 0),
            "offset": pa.array(self.offset, pa.int32(), mask=self.has & Has.ZONE == 0),
        }

    def on(self, dates: "Times") -> "Times":
        """Return these times on the dates of another column, where they have no date themselves."""
        undated = self.has & Has.DATE == 0
        days = np.where(self.has == 0, dates.seconds, dates.seconds // DAY * DAY)
        has = self.has | np.where(self.has == 0, dates.has, dates.has & Has.DATE)
        return Times(
            self.seconds + days * undated,
            np.where(undated, has, self.has),
            np.where(self.has == 0, dates.offset, self.offset),
            self.moved,
            self.unreadable,
        )

    def on_gaming_day(self, begins: datetime, rows: Mask) -> "Times":
        """Return these times, with those on some rows placed on the gaming day that so begins."""
        midnight, turning = divmod(int((begins - EPOCH).total_seconds()), DAY)
        in_the_small_hours = (self.has & Has.CLOCK != 0) & (self.seconds < turning)
        days = (midnight + in_the_small_hours) * rows
        return replace(self, seconds=self.seconds + days * DAY, has=self.has | Has.DATE * rows)

    def on_clock_of(self, house: ZoneInfo | None) -> "Times":
        """Return these times with each dated one that has a zone put on the house's clock."""
        if house is None:
            return self
        rows = np.flatnonzero(self.has == STAMPED)
        quarters = Column.of((self.seconds - self.offset)[rows] // _CHANGES_EVERY)
        offset = self.offset.copy()
        offset[rows] = quarters.numbers(lambda n: _offset_at_instant(house, n * _CHANGES_EVERY))
        moved = offset - self.offset
        return Times(self.seconds + moved, self.has, offset, moved, self.unreadable)


def gaming_days_of(times: Times, day_starts: int) -> Ints:
    """Return the ordinal of the gaming day that each time lies in, or NO_DAY."""
    days = (times.seconds - day_starts * HOUR * (times.has & Has.CLOCK != 0)) // DAY + FIRST_DAY
    return np.where(times.has & Has.DATE, days, NO_DAY)


class _Shaped:
    """The times of one shape."""

    def __init__(
        self, match: re.Match[str], rows: Ints, starts: Ints, digits: NDArray[Any]
    ) -> None:
        self.found = {name: text for name, text in match.groupdict().items() if text}
        self.rows, self._match, self._starts, self._digits = rows, match, starts, digits

    def number(self, name: str) -> Ints:
        """Return the number that a named group of the pattern holds in each time, or else 0."""
        number = np.zeros(len(self.rows), np.int64)
        if name not in self.found:
            return number
        for position in range(*self._match.span(name)):
            number = number * 10 + self._digits[self._starts + position]
        return number


def _by_shape(cells: pa.Array) -> list[_Shaped]:
    bounds, data = text_bytes(cells)
    digits = data - np.uint8(ord("0"))
    masked = np.where(digits < 10, np.uint8(ord("0")), data)
    codes, shapes = encode(from_bytes(bounds, masked, pa.binary()))
    found = []
    for code, shape in enumerate(shapes.to_pylist()):
        matches = (pattern.fullmatch(shape.decode("latin-1")) for pattern in _SHAPES)
        if match := next(filter(None, matches), None):
            rows = np.flatnonzero(codes == code)
            found.append(_Shaped(match, rows, bounds[rows], digits))
    return found


def read_times(
    codes: Ints, distinct: pa.Array, order: DateOrder, house: ZoneInfo | None = None
) -> Times:
    """Read times as they are written. The house's zone only tells what a zone's name means."""
    distinct = trim_all(distinct)
    seconds, has, offset = np.zeros((3, len(distinct)), np.int64)
    for shaped in _by_shape(distinct):
        days, good_day = _days(shaped, order)
        clock, good_clock = _clock(shaped)
        good = good_day & good_clock
        on_the_clock = np.where(good, days * DAY + clock, 0)
        ahead = _offset(shaped, on_the_clock, house)
        if ahead is not None:
            good &= abs(ahead) < DAY
            offset[shaped.rows[good]] = ahead[good]
        rows = shaped.rows[good]
        seconds[rows] = on_the_clock[good]
        parts = sum(part for part, names in _SHOWN_BY.items() if names & shaped.found.keys())
        has[rows] = parts | (0 if ahead is None else Has.ZONE)
        if "year" in shaped.found:
            undated = shaped.rows[good & np.isin(days, _DAYS_OF_A_BARE_CLOCK)]
            seconds[undated] %= DAY
            has[undated] &= ~Has.DATE if "hour" in shaped.found else 0
    written = np.diff(text_bytes(distinct)[0]) > 0
    return Times(seconds, has, offset, np.zeros_like(offset), written & (has == 0)).take(codes)


def read_time(text: str, order: DateOrder = DateOrder.DAY_FIRST) -> Moment:
    """Return one time that a person typed."""
    only = np.zeros(1, np.int64)
    return read_times(only, pa.array([text]), order).at(only)[0]


def _days(shaped: _Shaped, order: DateOrder) -> tuple[Ints, Mask]:
    if "year" not in shaped.found:
        days = shaped.number("serial") + (_EXCEL_EPOCH if "serial" in shaped.found else 0)
        return days, (days >= 0) & (shaped.number("no_day") == 0)
    year = shaped.number("year") + (2000 if len(shaped.found["year"]) == 2 else 0)
    day, month = shaped.number("day"), shaped.number("month")
    if "first" in shaped.found:
        day, month = shaped.number("first"), shaped.number("next")
        if order is DateOrder.MONTH_FIRST:
            day, month = month, day
        elif order is DateOrder.YEAR_FIRST and shaped.found["by"] != ".":
            # A date that ends with a whole year has no such day, and so is unreadable.
            year, day = 2000 + day, shaped.number("year")
    elif "name" in shaped.found:
        name = fold(shaped.found["name"].encode("latin-1").decode(errors="replace"))
        month += next((n for n, names in enumerate(_MONTHS, 1) if re.match(names, name)), 0)
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    next_months = months + np.timedelta64(1, "M")
    first, following = (m.astype("datetime64[D]").astype(np.int64) for m in (months, next_months))
    days = first + day - 1
    # Typed into a cell for dates, 21.16 becomes 21 January 1900.
    plausible = (year < 2200) & ((year > 1970) | np.isin(days, _DAYS_OF_A_BARE_CLOCK))
    return days, plausible & (month >= 1) & (month <= 12) & (day >= 1) & (day <= following - first)


def _clock(shaped: _Shaped) -> tuple[Ints, Mask]:
    hour, minute, second = map(shaped.number, ("hour", "minute", "second"))
    good = (minute < 60) & (second <= 60) & ((hour < 24) | (hour + minute + second == 24))
    if "half" in shaped.found:
        good &= hour <= 12
        hour = hour % 12 + (12 if shaped.found["half"].lower() == "p" else 0)
    scale = 10 ** len(shaped.found.get("fraction", ""))
    of_day = (shaped.number("fraction") * DAY + scale // 2) // scale
    return hour * HOUR + minute * MINUTE + second + of_day + shaped.number("unix"), good


def _offset(shaped: _Shaped, on_the_clock: Ints, house: ZoneInfo | None) -> Ints | None:
    """Return the seconds by which the times are ahead of UTC, or None if they do not say."""
    found = shaped.found
    if "sign" in found or "unix" in found:
        ahead = shaped.number("zone_hour") * HOUR + shaped.number("zone_minute") * MINUTE
        return -ahead if found.get("sign") == "-" else ahead
    if "zone" in found:
        named = _offset_of_abbreviation(found["zone"], house)
        return None if named is None else np.full(len(shaped.rows), named)
    # A city's name leaves the repeated hour in doubt, so it is used only to reach another clock.
    zone = zone_named(found["region"]) if house and "region" in found else None
    if zone is None or zone == house or "year" not in found:
        return None
    return Column.of(on_the_clock).numbers(lambda seconds: _offset_on_the_clock(zone, seconds))


class DateClues(NamedTuple):
    """Counts the dates that show, suggest or leave open the order of their parts."""

    day_first: int = 0
    month_first: int = 0
    open_either_way: int = 0
    american_clock: int = 0
    may_be_year_first: int = 0
    """Dates that would be other days if they began with their year."""
    not_year_first: int = 0


def count_date_clues(cells: pa.Array) -> DateClues:
    """Count what the dates in a column reveal about the order of their parts."""
    clues = np.zeros(len(DateClues._fields), np.int64)
    bounds, data = text_bytes(cells)
    starts = bounds[:-1]
    if np.diff(bounds).min() > 7 and all((data[starts + at] == ord("-")).all() for at in (4, 7)):
        return DateClues()  # All begin with their year, as ISO does.
    for shaped in _by_shape(trim_all(cells.unique())):
        if "first" in shaped.found:
            first, second = shaped.number("first"), shaped.number("next")
            either = (first <= 12) & (second <= 12) & (first != second)
            # No calendar writes the month first with full stops.
            dotted = shaped.found["by"] == "."
            day_first = (first > 12) | (either & dotted)
            american = either & ("half" in shaped.found)
            last = shaped.number("year")
            year_first = (second <= 12) & (last >= 1) & (last <= 31)
            year_first &= len(shaped.found["first"]) == 2 and not dotted
            of_day_and_month = day_first, second > 12, either & ~day_first, american
            clues += np.sum([*of_day_and_month, year_first & (first != last), ~year_first], axis=1)
    return DateClues(*clues.tolist())


def day_name(day: int) -> str:
    """Return a day's ordinal as an ISO date, or an empty text for NO_DAY."""
    return "" if day == NO_DAY else date.fromordinal(day).isoformat()


class _PackagedZone(ZoneInfo):
    """A zone from the package `tzdata`.

    `ZoneInfo(name)` prefers the system's data, with which two machines may disagree on a time.
    """

    def __reduce__(self) -> tuple[object, tuple[str]]:
        return _packaged_zone, (self.key,)


@cache
def _packaged_zone(key: str) -> ZoneInfo:
    """Return the zone with exactly this IANA name."""
    with files(tzdata).joinpath("zoneinfo", *key.split("/")).open("rb") as stream:
        return _PackagedZone.from_file(stream, key)


def zone_named(name: str) -> ZoneInfo | None:
    """Return the zone of this IANA name, in any case, or None if there is none."""
    key = _zone_keys().get(name.strip().lower())
    return _packaged_zone(key) if key else None


def house_zone(name: str) -> ZoneInfo:
    """Return the zone that the user named, or raise an error that suggests a similar name."""
    if zone := zone_named(name):
        return zone
    raise AuditError(
        with_guess(
            say("{name} is not a time zone.", name=quoted(name)),
            _zone_keys().get(nearest(name, _zone_keys()) or ""),
            say("A zone is named after a city, as in Europe/Berlin or America/New_York."),
        )
    )


@cache
def _zone_keys() -> dict[str, str]:
    return {key.lower(): key for key in zone_names()}


def zone_names() -> list[str]:
    """Return the IANA names of all zones. The system's `localtime` is not among them."""
    return sorted(files(tzdata).joinpath("zones").read_text("utf-8").split())


def _offset_of_abbreviation(abbreviation: str, house: ZoneInfo | None) -> int | None:
    """Return the seconds by which a stamp marked like `EDT` is ahead of UTC, if that is known."""
    name = abbreviation.lower()
    # CST means one thing in Chicago and another in Macau.
    for day in _WINTER_AND_SUMMER:
        if house and (house.tzname(day) or "").lower() == name:
            return _seconds(house.utcoffset(day))
    return _ABBREVIATIONS[name] * 3600 if name in _ABBREVIATIONS else None


def _offset_at_instant(zone: ZoneInfo, instant: int) -> int:
    """Return the seconds by which the zone is ahead of UTC at a Unix time."""
    in_utc = (EPOCH + timedelta(seconds=instant)).replace(tzinfo=UTC)
    return _seconds(in_utc.astimezone(zone).utcoffset())


def _offset_on_the_clock(zone: ZoneInfo, seconds: int) -> int:
    """Return the offset at a reading of the zone's clock. A repeated hour is the earlier one."""
    return _seconds(zone.utcoffset(EPOCH + timedelta(seconds=seconds)))


def _seconds(offset: timedelta | None) -> int:
    return int(offset.total_seconds()) if offset else 0
