"""Gaming days, which turn at a set hour so that a night's play stays together."""

from contextlib import suppress
from datetime import date, datetime
from typing import NamedTuple

from auditor.base.errors import AuditError
from auditor.base.phrases import quoted, say

DAY_STARTS = 6


class Period(NamedTuple):
    first: date | None = None
    last: date | None = None
    day_starts: int = DAY_STARTS

    @property
    def is_limited(self) -> bool:
        return bool(self.first or self.last)


def read_period(first: str | date | None, last: str | date | None, day_starts: int) -> Period:
    period = Period(_read_day(first), _read_day(last), day_starts)
    if day_starts not in range(24):
        raise AuditError(say("--day-starts must be an hour from 0 to 23."))
    if period.first and period.last and period.first > period.last:
        raise AuditError(say("--from is after --to. Swap them."))
    return period


def _read_day(written: str | date | None) -> date | None:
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
