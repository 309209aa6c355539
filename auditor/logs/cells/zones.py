"""Look up time zones by name, and tell how far a zone's clock is ahead of UTC at a given time."""

from datetime import UTC, datetime, timedelta
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

import tzdata

from auditor.base.errors import AuditError, nearest, with_guess
from auditor.base.phrases import quoted, say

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


class _PackagedZone(ZoneInfo):
    """A zone from the package `tzdata`.

    `ZoneInfo(name)` prefers the system's data, with which two machines may disagree on a time.
    """

    def __reduce__(self) -> tuple[object, tuple[str]]:
        return packaged_zone, (self.key,)


@cache
def packaged_zone(key: str) -> ZoneInfo:
    """Return the zone with exactly this IANA name."""
    with files(tzdata).joinpath("zoneinfo", *key.split("/")).open("rb") as stream:
        return _PackagedZone.from_file(stream, key)


def zone_named(name: str) -> ZoneInfo | None:
    """Return the zone of this IANA name, in any case, or None if there is none."""
    key = _zone_keys().get(name.strip().lower())
    return packaged_zone(key) if key else None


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


def offset_of_abbreviation(abbreviation: str, house: ZoneInfo | None) -> int | None:
    """Return the seconds by which a stamp marked like `EDT` is ahead of UTC, if that is known."""
    name = abbreviation.lower()
    # CST means one thing in Chicago and another in Macau.
    for day in _WINTER_AND_SUMMER:
        if house and (house.tzname(day) or "").lower() == name:
            return _seconds(house.utcoffset(day))
    return _ABBREVIATIONS[name] * 3600 if name in _ABBREVIATIONS else None


def offset_at_instant(zone: ZoneInfo, instant: int) -> int:
    """Return the seconds by which the zone is ahead of UTC at a Unix time."""
    in_utc = (EPOCH + timedelta(seconds=instant)).replace(tzinfo=UTC)
    return _seconds(in_utc.astimezone(zone).utcoffset())


def offset_on_the_clock(zone: ZoneInfo, seconds: int) -> int:
    """Return the offset at a reading of the zone's clock. A repeated hour is the earlier one."""
    return _seconds(zone.utcoffset(EPOCH + timedelta(seconds=seconds)))


def _seconds(offset: timedelta | None) -> int:
    return int(offset.total_seconds()) if offset else 0
