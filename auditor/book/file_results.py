"""Store what the audit of a file has yielded: its findings, its tallies and its omissions."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import pyarrow as pa

from auditor.base.phrases import Phrase, to_json
from auditor.book.registers import Register
from auditor.book.store import Book, as_blob, from_blob
from auditor.checks.overlaps.changes import Changed
from auditor.pipeline.days import Counted
from auditor.pipeline.file import FileAudit
from auditor.pipeline.tally import Tally
from auditor.results.codes import Code
from auditor.results.findings import VIEW, with_unique_ids

CaseKey = tuple[str, str]
"""A case is known by its gaming day and its id."""

OF_A_RUN = (Code.ROUND_GAP, Code.LOG_CHANGED)
"""These findings depend on what else a run saw, so auditing a file again does not replace them."""


class FileResult(NamedTuple):
    """This is what a casebook keeps of the audit of one file."""

    findings: dict[CaseKey, dict[str, Any]]
    daily: Counter[tuple[str, ...]]
    register: Register
    not_checked: list[Phrase]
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
    return FileResult(
        {(each["gaming_day"], each["id"]): each for each in own},
        daily,
        Register(each._replace(day=each.day or first_day) for each in tally.register),
        [each.phrase for each in file.not_checked] if tally.hands else [],
        file.changes,
        has_copies=len(own) < len(found),
    )


def store_counts(
    book: Book, entry: int, daily: Mapping[tuple[str, ...], int], not_checked: list[Phrase]
) -> None:
    """Store an entry's tallies and omissions, in place of any that it had."""
    counts, hands = defaultdict(list), Counter[str]()
    for (day, kind, *names), number in sorted(daily.items()):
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
    book.rows("UPDATE entries SET not_checked = ? WHERE number = ?", to_json(not_checked), entry)


def counts_between(book: Book, first: str, last: str) -> dict[Counted, Counter[Any]]:
    """Return the counts of some gaming days by their kind, each under its names."""
    counts = {kind: Counter[Any]() for kind in Counted}
    for day, stored in book.rows(
        "SELECT day, counts FROM tallies WHERE day BETWEEN ? AND ?", first, last
    ):
        for number, kind, *names in from_blob(stored):
            # Whether a rule is the right one is judged day by day.
            counts[kind][(*names, day) if kind == Counted.FOLLOWED else tuple(names)] += number
    return counts


class CaseChanges(NamedTuple):
    """A run has opened these cases, and has superseded those."""

    opened: set[CaseKey]
    superseded: set[CaseKey]


def store_findings(
    book: Book, run: int, by_entry: Mapping[int, Mapping[CaseKey, dict[str, Any]]]
) -> CaseChanges:
    """Store the findings of some entries, and mark as superseded those that they no longer have."""
    before = {
        (row["day"], row["id"]) for row in _standing(book, by_entry) if row["code"] not in OF_A_RUN
    }
    opened = set()
    for entry, findings in by_entry.items():
        opened |= add_findings(book, run, entry, findings)
        before -= findings.keys()
    for key in before:
        book.rows("UPDATE findings SET superseded_by = ? WHERE day = ? AND id = ?", run, *key)
    return CaseChanges(opened, before)


def add_findings(
    book: Book, run: int, entry: int, findings: Mapping[CaseKey, dict[str, Any]]
) -> set[CaseKey]:
    """Store or update some findings of an entry, and return those that did not stand before."""
    query = "SELECT id, run FROM findings WHERE day = ? AND superseded_by IS NULL"
    days = {day for day, _ in findings}
    since = {(day, id): own for day in days for id, own in book.rows(query, day)}
    rows = (
        {"day": day, "id": id, "entry": entry, "run": since.get((day, id), run)}
        | {"code": finding["code"], "record": _as_record(finding)}
        for (day, id), finding in findings.items()
    )
    book.insert("findings", rows, or_else="REPLACE")
    return findings.keys() - since.keys()


def _as_record(finding: Mapping[str, Any]) -> str:
    return json.dumps({name: value for name, value in finding.items() if value is not None})


def _standing(book: Book, entries: Iterable[int]) -> list[Any]:
    listed = ", ".join(map(str, entries))
    return book.rows(
        f"SELECT day, id, code FROM findings WHERE superseded_by IS NULL AND entry IN ({listed})"
    )
