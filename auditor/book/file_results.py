"""Take from the audit of a file what a casebook keeps, and store its tallies and omissions."""

from collections import Counter, defaultdict
from typing import Any, NamedTuple

import pyarrow as pa

from auditor.base.phrases import Phrase, to_json
from auditor.base.table_names import table_key
from auditor.book.findings import Findings
from auditor.book.registers import Register
from auditor.book.store import Book, as_blob, from_blob
from auditor.checks.overlaps.changes import Changed
from auditor.pipeline.days import Counted
from auditor.pipeline.file import FileAudit
from auditor.pipeline.tally import Tally
from auditor.results.codes import Code
from auditor.results.findings import VIEW, with_unique_ids


class FileResult(NamedTuple):
    """This is what a casebook keeps of the audit of one file."""

    findings: Findings
    gaps: Findings
    """The gaps in round numbers stand apart, since only a run that is asked to looks for them."""
    daily: Counter[tuple[str, ...]]
    register: Register
    not_checked: list[Phrase]
    unverified: list[Phrase]
    """These reasons say why hands are unverified although no finding stands on them."""
    changes: list[Changed]
    has_copies: bool
    """Some of its rounds stand in another of the logs that were audited with it."""

    @property
    def days(self) -> set[str]:
        """The file has rounds on these gaming days."""
        return self.register.days | {day for day, *_ in self.daily}


def result_of(file: FileAudit) -> FileResult:
    """Return what a casebook keeps of a file. A round with no date is put on its first day."""
    tally = Tally()
    for each in file.tallies:
        tally.add(each)
    days = {each.day for each in tally.register} | set(tally.by_day)
    first_day = min(days - {""}, default="")
    daily = Counter[tuple[str, ...]]()
    for (day, *names), number in tally.daily.items():
        daily[day or first_day, *names] += number
    for (key, table, day), number in tally.rule_followed.items():
        daily[day or first_day, Counted.FOLLOWED, key, table] += number
    found = with_unique_ids(pa.concat_tables(file.findings)).drop_columns(VIEW).to_pylist()
    # A round that comes twice counts once, which leaves nobody anything to do.
    own = [each for each in found if each["code"] != Code.DUPLICATE_ROUND]
    for each in own:
        each["gaming_day"] = each["gaming_day"] or first_day
    by_key = {(each["gaming_day"], each["id"]): each for each in own}
    omissions = file.not_checked if tally.hands else []
    return FileResult(
        {key: each for key, each in by_key.items() if each["code"] != Code.ROUND_GAP},
        {key: each for key, each in by_key.items() if each["code"] == Code.ROUND_GAP},
        daily,
        Register(each._replace(day=each.day or first_day) for each in tally.register),
        [each.phrase for each in omissions if not each.leaves_unverified],
        [each.phrase for each in omissions if each.leaves_unverified],
        file.changes,
        has_copies=len(own) < len(found),
    )


def store_counts(book: Book, entry: int, found: FileResult | None) -> None:
    """Store an entry's tallies and omissions in place of any that it had, or only remove those."""
    counts, hands = defaultdict(list), Counter[str]()
    for (day, kind, *names), number in sorted(found.daily.items() if found else ()):
        counts[day].append([number, kind, *names])
        hands[day] += number if kind == Counted.HANDS else 0
    book.rows("DELETE FROM tallies WHERE entry = ?", entry)
    book.insert(
        "tallies",
        (
            {"day": day, "entry": entry, "hands": hands[day], "counts": as_blob(own)}
            for day, own in counts.items()
        ),
    )
    omissions = (found.not_checked, found.unverified) if found else ([], [])
    statement = "UPDATE entries SET not_checked = ?, unverified = ? WHERE number = ?"
    book.rows(statement, *map(to_json, omissions), entry)


def counts_between(book: Book, first: str, last: str) -> dict[Counted, Counter[Any]]:
    """Return the counts of some gaming days by their kind, each under its names."""
    counts = {kind: Counter[Any]() for kind in Counted}
    for day, stored in book.rows(
        "SELECT day, counts FROM tallies WHERE day BETWEEN ? AND ?", first, last
    ):
        for number, kind, *names in from_blob(stored):
            # Whether a rule is the right one is judged day by day.
            if kind == Counted.FOLLOWED:
                names = [names[0], table_key(names[1]), day]
            counts[kind][tuple(names)] += number
    return counts
