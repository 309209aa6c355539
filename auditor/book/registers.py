"""List the rounds of each file, to find the files that share some, and the rounds that one lacks.

A register only says which files must be audited together. Whether two rounds of one name and time
are the same round, and whether they agree, is then decided on their cards.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, timedelta

from auditor.base.threads import lazy
from auditor.book.store import Book, as_blob, from_blob
from auditor.config.settings import CopyMatching
from auditor.logs.cells.times import MINUTE
from auditor.logs.table.rounds import LONGEST_PAUSE
from auditor.pipeline.days import Registered

_MOST_APART = LONGEST_PAUSE + MINUTE  # Copies are compared by their minutes, not their seconds.


class Register:
    """These are the rounds of one file."""

    def __init__(self, rounds: Iterable[Registered]) -> None:
        self.rounds = list(rounds)
        self.days = {each.day for each in self.rounds}
        self.names_tables = any(each.table for each in self.rounds)
        self.has_clock = any(each.seconds is not None for each in self.rounds)

    @lazy
    def _by_name(self) -> dict[str, list[Registered]]:
        by_name = defaultdict(list)
        for each in self.rounds:
            by_name[_plain(each.round)].append(each)
        return dict(by_name)

    def named(self, name: str) -> list[Registered]:
        """Return the rounds with this number, at any table and on any day."""
        return self._by_name.get(_plain(name), [])

    def copy_of(self, round: Registered) -> Registered | None:
        """Return the round of this file that may be the same as another file's, if it has one."""
        return next((each for each in self.named(round.round) if _may_be_one(each, round)), None)

    def shares_with(self, other: "Register") -> bool:
        """Return whether some round may stand in both files."""
        return any(map(self.copy_of, other.rounds))

    def lacking(self, earlier: "Register", is_a_copy: bool) -> Iterator[Registered]:
        """Yield the rounds of an earlier file that this one covers by table and time, but lacks.

        `is_a_copy` says that the cards have shown some rounds of the two files to be the same.
        """
        if not (is_a_copy or (self._is_exact and earlier._is_exact)):
            return
        copies = {each: self.copy_of(each) for each in earlier.rounds}
        skews = [_apart(one, other) for one, other in copies.items() if other]
        cover = _Cover(self.rounds, is_a_copy, margin=max(skews, default=MINUTE))
        yield from (each for each, copy in copies.items() if not copy and cover.includes(each))

    @property
    def _is_exact(self) -> bool:
        """Without tables or clocks, a file cannot be told from one of another table or shift."""
        return self.names_tables and self.has_clock


class _Cover:
    """This holds from when to when, and from which number to which, a file covers each table."""

    def __init__(self, rounds: list[Registered], is_a_copy: bool, margin: int) -> None:
        self._is_a_copy, self._margin = is_a_copy, margin
        times, numbers = defaultdict(list), defaultdict(list)
        for each in rounds:
            times[self._span_of(each)].append(each.seconds)
            numbers[each.day, _plain(each.table)].append(_number(each.round))
        self._times = {key: _bounds(own) for key, own in times.items()}
        self._numbers = {key: _bounds(own) for key, own in numbers.items()}

    def _span_of(self, round: Registered) -> tuple[str, str | None]:
        """A second export covers each of its tables from its first round at any to its last."""
        return round.day, None if self._is_a_copy else _plain(round.table)

    def includes(self, round: Registered) -> bool:
        if (table := (round.day, _plain(round.table))) not in self._numbers:
            return False
        times, numbers, number = (
            self._times[self._span_of(round)],
            self._numbers[table],
            _number(round.round),
        )
        by_number = numbers[0] < number < numbers[1] if numbers and number is not None else None
        if not times or round.seconds is None:
            return bool(by_number)
        by_time = times[0] + self._margin < round.seconds < times[1] - self._margin
        if self._is_a_copy:
            return by_time or (bool(by_number) and times[0] <= round.seconds <= times[1])
        # When the clocks go back, two files that follow each other may cover the same hour.
        return by_time and by_number is not False


def _bounds(values: list[int | None]) -> tuple[int, int] | None:
    known = [each for each in values if each is not None]
    return (min(known), max(known)) if known else None


def _plain(name: str) -> str:
    """Excel drops leading zeros when it saves a CSV file."""
    return name.lstrip("0")


def _number(name: str) -> int | None:
    numbered = re.fullmatch(r"(?:\D*|.*[-_/ ]\D*)([0-9]{1,17})", name)
    return int(numbered[1]) if numbered else None


def _apart(one: Registered, other: Registered) -> int:
    """Return the seconds between two stamps, on the house's clock or as they were written."""
    if one.seconds is None or other.seconds is None:
        return 0
    apart = one.seconds - other.seconds
    return min(abs(apart), abs(apart - one.moved + other.moved))


def _may_be_one(one: Registered, other: Registered) -> bool:
    if one.table and other.table and _plain(one.table) != _plain(other.table):
        return False
    if one.seconds is None or other.seconds is None:
        return one.day == other.day
    return _apart(one, other) <= _MOST_APART


def store_register(book: Book, entry: int, register: Register) -> None:
    """Store the register of an entry."""
    by_day = defaultdict(list)
    for day, *round in sorted(register.rounds, key=in_order_of_play):
        by_day[day].append(round)
    rows = ({"day": day, "entry": entry, "rounds": as_blob(own)} for day, own in by_day.items())
    book.insert("registers", rows)


def in_order_of_play(round: Registered) -> tuple[object, ...]:
    """Return a key that sorts rounds by their time, and then by their table and number."""
    return round.day, round.seconds or 0, round.table, len(round.round), round.round


def registers_on(book: Book, days: Iterable[str]) -> dict[int, Register]:
    """Return by entry the rounds of some gaming days. Replaced entries are left out."""
    query = (
        "SELECT entry, rounds FROM registers JOIN entries ON entry = number "
        "WHERE day = ? AND replaced_by IS NULL"
    )
    rounds: dict[int, list[Registered]] = defaultdict(list)
    for day in sorted(days):
        for entry, stored in book.rows(query, day):
            rounds[entry] += [Registered(day, *each) for each in from_blob(stored)]
    return {entry: Register(own) for entry, own in rounds.items()}


def registers_near(book: Book, register: Register) -> dict[int, Register]:
    """Return the rounds that the book holds for a file's days, and for those before and after."""
    days = map(date.fromisoformat, register.days)
    return registers_on(book, {str(day + timedelta(n)) for day in days for n in (-1, 0, 1)})


def register_stored(book: Book, entry: int) -> Register:
    """Return the whole register of an entry."""
    rows = book.rows("SELECT day, rounds FROM registers WHERE entry = ?", entry)
    return Register(Registered(day, *each) for day, stored in rows for each in from_blob(stored))


def sharing_with(book: Book, registers: Iterable[Register]) -> set[int]:
    """Return the entries that may hold some round of these files."""
    return {
        entry
        for register in registers
        for entry, near in registers_near(book, register).items()
        if register.shares_with(near)
    }


def matching_for(registers: Iterable[Register]) -> CopyMatching:
    """Return by what the copies of a round can be recognised among these files."""
    filled = [each for each in registers if each.rounds]
    return CopyMatching(
        by_clock=len({each.has_clock for each in filled}) < 2,
        by_table=len({each.names_tables for each in filled}) < 2,
    )
