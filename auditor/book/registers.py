"""List the rounds of each file, to find the files that share some, and the rounds that one lacks.

A register only says which files must be audited together. Whether two rounds of one name and time
are the same round, and whether they agree, is then decided on their cards.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, timedelta
from functools import lru_cache
from typing import Any

from auditor.base.table_names import table_key
from auditor.base.threads import lazy
from auditor.book.store import Book, as_blob, from_blob
from auditor.config.settings import CopyMatching
from auditor.logs.cells.times import MINUTE, Has, read_time
from auditor.logs.table.rounds import PAUSE
from auditor.pipeline.days import Registered

_MOST_APART = PAUSE + MINUTE  # Copies are compared by their minutes, not their seconds.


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
            by_name[plain_name(each.round)].append(each)
        return dict(by_name)

    def named(self, name: str) -> list[Registered]:
        """Return the rounds with this number, at any table and on any day."""
        return self._by_name.get(plain_name(name), [])

    def renamed(self, names: Mapping[Registered, Registered]) -> "Register":
        """Return the register with some rounds under the names that another file gives them."""
        return Register(names.get(each, each) for each in self.rounds) if names else self

    def copy_of(self, round: Registered) -> Registered | None:
        """Return the round of this file that may be the same as another file's, if it has one."""
        return next((each for each in self.named(round.round) if may_be_one(each, round)), None)

    def shares_with(self, other: "Register") -> bool:
        """Return whether some round may stand in both files."""
        return any(map(self.copy_of, other.rounds))

    def has_the_cards_of(self, other: "Register") -> bool | None:
        """Return whether most namesakes in two files have the same cards, if any show theirs."""
        copies = ((each, self.copy_of(each)) for each in other.rounds if each.cards)
        alike = [each.cards == copy.cards for each, copy in copies if copy and copy.cards]
        return 2 * sum(alike) > len(alike) if alike else None

    def lacking(self, earlier: "Register", is_a_copy: bool) -> Iterator[Registered]:
        """Yield the rounds of an earlier file that this one covers by table and time, but lacks.

        `is_a_copy` says that the cards have shown some rounds of the two files to be the same.
        """
        if not (is_a_copy or (self._is_exact and earlier._is_exact)):
            return
        copies = {each: self.copy_of(each) for each in earlier.rounds}
        skews = [seconds_apart(one, other) for one, other in copies.items() if other]
        cover = _Cover(self.rounds, is_a_copy, margin=max(skews, default=MINUTE))
        yield from (each for each, copy in copies.items() if not copy and cover.includes(each))

    @lazy
    def by_table(self) -> dict[str, list[Registered]]:
        """The rounds of each table in the order of play, under the table's plain name."""
        by_table = defaultdict(list)
        for each in sorted(self.rounds, key=in_order_of_play):
            by_table[plain_table(each.table)].append(each)
        return dict(by_table)

    @lazy
    def span(self) -> tuple[int, int] | None:
        """The times of the first and the last round, unless some round has none."""
        times = [each.seconds for each in self.rounds]
        return None if None in times else _bounds(times)

    @lazy
    def in_a_row(self) -> dict[tuple[int, ...], tuple[Registered, ...]]:
        """Every three rounds in a row at a table, by their cards if those are unique."""
        threes = (
            three
            for own in self.by_table.values()
            for three in zip(own, own[1:], own[2:], strict=False)
        )
        by_cards = defaultdict(list)
        for first, second, third in threes:
            by_cards[first.cards, second.cards, third.cards].append((first, second, third))
        return {cards: own[0] for cards, own in by_cards.items() if len(own) == 1 and all(cards)}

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
            numbers[each.day, plain_table(each.table)].append(number_in(each.round))
        self._times = {key: _bounds(own) for key, own in times.items()}
        self._numbers = {key: _bounds(own) for key, own in numbers.items()}

    def _span_of(self, round: Registered) -> tuple[str, str | None]:
        """A second export covers each of its tables from its first round at any to its last."""
        return round.day, None if self._is_a_copy else plain_table(round.table)

    def includes(self, round: Registered) -> bool:
        if (table := (round.day, plain_table(round.table))) not in self._numbers:
            return False
        times, numbers, number = (
            self._times[self._span_of(round)],
            self._numbers[table],
            number_in(round.round),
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


def plain_name(name: str) -> str:
    """Return a name as it is compared. Excel drops leading zeros when it saves a CSV file."""
    return name.lstrip("0")


def plain_table(name: str) -> str:
    """Return a table's name as it is compared, which is without case, spaces and leading zeros."""
    return plain_name(table_key(name))


def number_in(name: str) -> int | None:
    """Return the number with which a round's name ends, if it has one."""
    numbered = re.fullmatch(r"(?:\D*|.*[-_/ ]\D*)([0-9]{1,17})", name)
    return int(numbered[1]) if numbered else None


def seconds_apart(one: Registered, other: Registered) -> int:
    """Return the seconds between two stamps, on the house's clock or as they were written."""
    if one.seconds is None or other.seconds is None:
        return 0
    apart = one.seconds - other.seconds
    return min(abs(apart), abs(apart - one.moved + other.moved))


def round_of(day: str, finding: Mapping[str, Any]) -> Registered:
    """Return the round of a finding, as a register would list it but for its cards."""
    time = read_time(finding.get("time") or "")
    is_timed = time.has & Has.DATE and time.has & Has.CLOCK
    table, round = finding.get("table") or "", finding.get("round") or ""
    return Registered(day, table, round, time.seconds if is_timed else None, 0)


def may_be_one(one: Registered, other: Registered) -> bool:
    """Return whether two rounds have the same number, and fit in their tables and times."""
    if plain_name(one.round) != plain_name(other.round):
        return False
    if one.table and other.table and plain_table(one.table) != plain_table(other.table):
        return False
    if one.seconds is None or other.seconds is None:
        return one.day == other.day
    return seconds_apart(one, other) <= _MOST_APART


def store_register(book: Book, entry: int, register: Register) -> None:
    """Store the register of an entry."""
    by_day = defaultdict(list)
    for day, *round in sorted(register.rounds, key=in_order_of_play):
        by_day[day].append(round)
    rows = ({"day": day, "entry": entry, "rounds": as_blob(own)} for day, own in by_day.items())
    book.insert("registers", rows)


def in_order_of_play(round: Registered) -> tuple[object, ...]:
    """Return a key that sorts rounds by their time, and then by their table and number."""
    return round.day, round.seconds or 0, round.table, len(round.round), round.round, round.cards


def registers_on(book: Book, days: Iterable[str]) -> dict[int, Register]:
    """Return by entry the rounds of some gaming days. Replaced entries are left out."""
    query = (
        "SELECT entry, rounds FROM registers JOIN entries ON entry = number "
        "WHERE day = ? AND replaced_by IS NULL"
    )
    parts: dict[int, list[tuple[str, bytes]]] = defaultdict(list)
    for day in sorted(days):
        for entry, stored in book.rows(query, day):
            parts[entry].append((day, stored))
    return {entry: _decoded(tuple(own)) for entry, own in parts.items()}


@lru_cache(maxsize=8)
def _decoded(days: tuple[tuple[str, bytes], ...]) -> Register:
    """Return a stored register. Recording one log asks for its neighbours several times."""
    return Register(Registered(day, *each) for day, stored in days for each in from_blob(stored))


def registers_near(book: Book, register: Register) -> dict[int, Register]:
    """Return the rounds that the book holds for a file's days, and for those before and after."""
    return registers_on(book, days_near(register.days))


def days_near(days: Iterable[str]) -> set[str]:
    """Return some gaming days, with the one before and the one after each."""
    return {str(date.fromisoformat(day) + timedelta(n)) for day in days for n in (-1, 0, 1)}


def register_stored(book: Book, entry: int) -> Register:
    """Return the whole register of an entry."""
    rows = book.rows("SELECT day, rounds FROM registers WHERE entry = ?", entry)
    return _decoded(tuple((day, stored) for day, stored in rows))


def matching_for(registers: Iterable[Register]) -> CopyMatching:
    """Return by what the copies of a round can be recognised among these files."""
    filled = [each for each in registers if each.rounds]
    return CopyMatching(
        by_clock=len({each.has_clock for each in filled}) < 2,
        by_table=len({each.names_tables for each in filled}) < 2,
    )
