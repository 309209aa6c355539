"""Make the one finding on a file that departs from what the casebook holds."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

from auditor.base.phrases import Phrase, count, joined, say
from auditor.book.entries import Entry, entries_numbered
from auditor.book.file_results import FileResult
from auditor.book.findings import Findings
from auditor.book.neighbours import as_named_by
from auditor.book.registers import in_order_of_play, plain_table, registers_on
from auditor.book.store import Book
from auditor.checks.overlaps.changes import Changed
from auditor.logs.cells.times import iso
from auditor.logs.cells.zones import EPOCH
from auditor.logs.table.rows import Row
from auditor.pipeline.days import Registered
from auditor.results.codes import Code
from auditor.results.findings import digest


def log_changed(book: Book, entry: Entry, results: Mapping[int, FileResult]) -> Findings:
    """Return the finding on a file with changed rounds or missing ones, if it has any."""
    found = results[entry.number]
    changes = sorted(
        (each for each in found.changes if not _is_only_cut(each, found)),
        key=lambda each: (each.sheet or "", each.disagreement.later.line),
    )
    missing = sorted(_missing(book, entry, results), key=lambda each: in_order_of_play(each[1]))
    if changes:
        sheet, line, disagreement = changes[0]
        row = disagreement.later
        round = _registered(row, found)
        place = {"sheet": sheet, "line": line or 1, "time": iso(row.time)}
    elif missing:
        round = missing[0][1]
        began = round.seconds and (EPOCH + timedelta(seconds=round.seconds)).isoformat()
        place = {"line": 1, "time": began or None}
    else:
        return {}
    finding: dict[str, Any] = {
        "id": digest([Code.LOG_CHANGED, entry.sha256]),
        "code": Code.LOG_CHANGED.value,
        "severity": Code.LOG_CHANGED.severity.value,
        "file": entry.name,
        "gaming_day": round.day,
        "table": round.table or None,
        "round": round.round or None,
        "message": joined(_sentences(changes, missing)).json,
        "hands": [],
    }
    return {(round.day, finding["id"]): finding | place}


def _is_only_cut(change: Changed, found: FileResult) -> bool:
    """Return whether a round is in pieces just because the log begins or ends in it."""
    if not change.may_be_a_cut:
        return False
    round = _registered(change.disagreement.later, found)
    of_table = found.register.by_table.get(plain_table(round.table), [])
    return round not in of_table[1:-1]


def _missing(
    book: Book, entry: Entry, results: Mapping[int, FileResult]
) -> Iterator[tuple[Entry, Registered]]:
    """Yield the rounds that arrived before a file, and that it covers but lacks."""
    found = results[entry.number]
    stored = registers_on(book, found.register.days)
    for earlier in entries_numbered(book, stored):
        if earlier.arrival >= entry.arrival:
            continue
        theirs = stored[earlier.number]
        own = as_named_by(found.register, theirs)
        is_a_copy = own.has_the_cards_of(theirs)
        if is_a_copy is None:
            # A register has nothing of the cards behind a total, but the audit has compared those.
            audited = [found, *filter(None, [results.get(earlier.number)])]
            is_a_copy = own.shares_with(theirs) and any(each.has_copies for each in audited)
        yield from ((earlier, each) for each in own.lacking(theirs, is_a_copy))


def _registered(row: Row, found: FileResult) -> Registered:
    """Return the round of a row. Its number may come again on other days."""
    namesakes = [each for each in found.register.named(row.round) if each.table == row.table]
    unknown = Registered(min(found.days), row.table, row.round, None, 0)

    def distance(each: Registered) -> tuple[int, str]:
        midnight = datetime.fromisoformat(each.day) - EPOCH
        return abs((each.seconds or int(midnight.total_seconds())) - row.time.seconds), each.day

    return min(namesakes, key=distance, default=unknown)


def _sentences(
    changes: Sequence[Changed], missing: Sequence[tuple[Entry, Registered]]
) -> Iterator[Phrase]:
    if changes:
        log, earlier, later, difference = changes[0].disagreement
        yield count(
            len(changes),
            "Round {round} is not as the casebook holds it: {column} is {other} here, but {one} on "
            "line {line} of the stored {file}.",
            "{n} rounds are not as the casebook holds them. In round {round}, {column} is {other} "
            "here, but {one} on line {line} of the stored {file}.",
            round=later.round,
            line=str(earlier.line),
            file=log,
            **difference._asdict(),
        )
    if missing:
        entry, round = missing[0]
        yield count(
            len({each for _, each in missing}),
            "Round {round} of the stored {file} is missing, although this log covers its table and "
            "time.",
            "{n} stored rounds are missing, although this log covers their tables and times. The "
            "first is round {round} of {file}.",
            round=joined(filter(None, [round.round, round.table and f"({round.table})"])),
            file=entry.name,
        )
    yield say("The earlier copy counts, and its findings stay.")
