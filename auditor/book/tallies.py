"""Keep what is counted in a casebook's logs: day by day, and for the report on each file."""

import json
import zlib
from collections import Counter, defaultdict
from dataclasses import replace
from enum import Enum
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from auditor.audit.file import FileAudit, packed
from auditor.audit.tally import Counted, Tally
from auditor.base.phrases import from_json, to_json
from auditor.base.vocabulary import table_key
from auditor.book.audit_days import AuditedDays
from auditor.book.recorded_logs import RecordedLog, days_of, logs_between, update_log
from auditor.book.store import Book, as_blob, from_blob
from auditor.checks.findings import Status
from auditor.results.findings import FINDINGS
from auditor.results.report import NotChecked, Reading
from auditor.version import VERSION


def store_tallies(book: Book, audited: AuditedDays) -> None:
    """Store the counts of the audited days, and the omissions of the logs that lie within them."""
    days = audited.days
    logs = logs_between(book, min(days), max(days))
    for number, own_days in days_of(book, logs).items():
        if number in audited.refused or days.isdisjoint(own_days):
            continue
        file = audited.files.get(number, FileAudit(""))
        counts = _counts_by_day(file, min(own_days))
        for day in days.intersection(own_days):
            book.rows("DELETE FROM tallies WHERE day = ? AND entry = ?", day, number)
            if own := counts.get(day):
                hands = sum(n for n, kind, *_ in own if kind == Counted.HANDS)
                row = {"day": day, "entry": number, "hands": hands, "counts": as_blob(own)}
                book.insert("tallies", [row])
        if days.issuperset(own_days):
            omissions = file.not_checked if counts else []
            update_log(
                book,
                number,
                not_checked=to_json([n.phrase for n in omissions if not n.leaves_unverified]),
                unverified=to_json([n.phrase for n in omissions if n.leaves_unverified]),
            )


def _counts_by_day(file: FileAudit, first_day: str) -> dict[str, list[list[Any]]]:
    daily = Counter[tuple[str, ...]]()
    for tally in file.tallies:
        for (day, *names), number in tally.daily.items():
            daily[day or first_day, *names] += number
        for (key, table, day), number in tally.rule_followed.items():
            daily[day or first_day, Counted.FOLLOWED, key, table] += number
    counts = defaultdict(list)
    for (day, *names), number in sorted(daily.items()):
        counts[day].append([number, *names])
    return counts


def counts_in_full(book: Book, log: RecordedLog, file: FileAudit) -> bool:
    """Return whether none of the hands of a file counts in another one."""
    ((hands,),) = book.rows("SELECT total(hands) FROM tallies WHERE entry = ?", log.number)
    return bool(hands == sum(reading.hands for reading in file.readings) or not file.readings)


def summary_from_tallies(book: Book, log: RecordedLog) -> FileAudit:
    """Return the little that is known of a file which can no longer be audited."""
    tally = Tally()
    for day, stored in book.rows("SELECT day, counts FROM tallies WHERE entry = ?", log.number):
        for number, kind, name, *_ in from_blob(stored):
            tally.rounds += number * (kind == Counted.ROUNDS)
            if kind == Counted.HANDS:
                tally.statuses[Status[name.upper()]] += number
                tally.by_day[day] += number
    findings = [FINDINGS.empty_table()]
    return FileAudit(log.name, log.sha256, findings=findings, packed_tallies=[packed(tally)])


def store_summary(book: Book, log: RecordedLog, file: FileAudit) -> None:
    """Keep what a report needs of a file that was audited alone, so that it need not be again."""
    tallies = [replace(each, daily=Counter()) for each in file.tallies]
    content = {
        "readings": [dict(each) | each.model_dump(include={"skipped"}) for each in file.readings],
        "not_checked": list(map(dict, file.not_checked)),
        "tallies": json.dumps(_as_pairs(_tallies().dump_python(tallies))),
    }
    row = {
        "entry": log.number,
        "version": VERSION,
        "content": zlib.compress(to_json(content).encode()),
    }
    book.insert("summaries", [row], or_else="REPLACE")


def has_summary(book: Book, log: RecordedLog) -> bool:
    """Return whether this version has stored a summary of a file."""
    query = "SELECT 1 FROM summaries WHERE entry = ? AND version = ?"
    return bool(book.rows(query, log.number, VERSION))


def summary_of(book: Book, log: RecordedLog) -> FileAudit | None:
    """Return a file without its findings, if this version has stored a summary of it."""
    query = "SELECT content FROM summaries WHERE entry = ? AND version = ?"
    if not (rows := book.rows(query, log.number, VERSION)):
        return None
    content = from_json(zlib.decompress(rows[0][0]).decode())
    tallies = _tallies().validate_python(json.loads(content["tallies"], object_hook=_of_pairs))
    return FileAudit(
        log.name,
        log.sha256,
        readings=[Reading(**each) for each in content["readings"]],
        skipped_sheets=list(log.skipped_sheets),
        findings=[FINDINGS.empty_table()],
        not_checked=[NotChecked(**each | {"file": log.name}) for each in content["not_checked"]],
        packed_tallies=list(map(packed, tallies)),
    )


@cache
def _tallies() -> TypeAdapter[list[Tally]]:
    return TypeAdapter(list[Tally])


def _as_pairs(value: Any) -> Any:
    """Return plain data with each dict as a list of pairs, since JSON has only texts as keys."""
    if isinstance(value, dict):
        return {"pairs": _as_pairs(list(value.items()))}
    if isinstance(value, list | tuple | set):
        return list(map(_as_pairs, value))
    return value.value if isinstance(value, Enum) else value


def _of_pairs(content: dict[str, Any]) -> dict[Any, Any]:
    return {tuple(key) if isinstance(key, list) else key: each for key, each in content["pairs"]}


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
