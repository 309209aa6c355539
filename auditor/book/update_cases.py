"""Bring the cases and counts of some gaming days in line with the logs that they now have."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import pyarrow as pa

from auditor.audit.file import FileAudit
from auditor.audit.tally import OF_TABLES, Counted
from auditor.base.phrases import to_json
from auditor.book.audit_days import AuditedDays, Finding
from auditor.book.cases import (
    CaseKey,
    StoredFinding,
    cases_on,
    findings_where,
    standing_on,
    store_finding,
    supersede,
)
from auditor.book.recorded_logs import (
    RecordedLog,
    all_days_of,
    days_of,
    logs_between,
    logs_numbered,
    update_log,
    with_those_replaced,
)
from auditor.book.store import Book, as_blob, from_blob
from auditor.copies.agreement import fit, number_of_seat
from auditor.logs.stored_rows import repeats_all_of
from auditor.results.codes import Code
from auditor.results.findings import FORMER_IDS, with_unique_ids

_OF_A_WHOLE_LOG = (Code.LOG_CHANGED, Code.UNCHECKED_BET)
_ON_NO_BET = (*_OF_A_WHOLE_LOG, Code.ROUND_GAP)

_Found = list[tuple[int, Finding]]
"""Findings, each with the number of its recorded log."""


class Updated(NamedTuple):
    """What a run has made of some days."""

    audited: AuditedDays
    opened: set[CaseKey]
    superseded: set[CaseKey]


def update_cases(
    book: Book, run: int, new: Sequence[RecordedLog], alone: dict[int, FileAudit]
) -> Updated:
    """Judge the days of some logs that were just added, and of those that they replace."""
    replaced = logs_numbered(book, (number for each in new for number in each.replaces))
    days, audited = all_days_of(book, [*new, *replaced]), None
    while not audited or audited.days != days:
        changed = (each.entry for each in standing_on(book, days) if each.code == Code.LOG_CHANGED)
        audited = AuditedDays(book, days | all_days_of(book, logs_numbered(book, changed)), alone)
        days = audited.days_reached()

    def is_judged(log: int, code: str) -> bool:
        is_beyond = log in audited.files and not audited.lies_within(log)
        return log not in audited.refused and not (is_beyond and code in _OF_A_WHOLE_LOG)

    _store_tallies(book, audited)
    updated = _store_cases(book, run, audited, is_judged)
    _set_aside_repeated(book, audited, new)
    return updated


def look_for_gaps(
    book: Book, run: int, logs: Sequence[RecordedLog], alone: dict[int, FileAudit]
) -> Updated:
    """Look for gaps on the days of some stored files. Other cases stay as they are."""
    asking = [each.model_copy(update={"gaps_since": run}) for each in logs]
    audited = AuditedDays(book, all_days_of(book, logs), alone, asking)

    def is_judged(log: int, code: str) -> bool:
        return log not in audited.refused and code == Code.ROUND_GAP

    updated = _store_cases(book, run, audited, is_judged)
    for log in logs if updated.opened or updated.superseded else ():
        update_log(book, log.number, gaps_since=run)
        book.rows("DELETE FROM summaries WHERE entry = ?", log.number)
    return updated


def _store_cases(
    book: Book, run: int, audited: AuditedDays, is_judged: Callable[[int, str], bool]
) -> Updated:
    by_day: dict[str, _Found] = defaultdict(list)
    for log, finding in audited.findings():
        if is_judged(log, finding["code"]):
            by_day[finding["gaming_day"]].append((log, finding))
    found, opened, gone = _Found(), set[CaseKey](), set[CaseKey]()
    for day in sorted(audited.days):
        cases = [row for row in cases_on(book, [day]).values() if is_judged(row.entry, row.code)]
        gone |= {row.key for row in cases if not row.superseded_by}
        found += _under_case_ids(by_day[day], cases)
    for log, finding in found:
        gone.discard(_key(finding))
        if store_finding(book, run, log, finding):
            opened.add(_key(finding))
    supersede(book, run, gone)
    # A log that moves to another day takes its findings along, or meets them there in a copy.
    gone_by_id = defaultdict(list)
    for key in gone:
        gone_by_id[key[1]].append(key)
    links = {(_key(each), key) for _, each in found for key in gone_by_id.get(each["id"], ())}
    rows = (
        {"day": day, "id": id, "earlier_day": earlier[0], "earlier_id": earlier[1], "run": run}
        for (day, id), earlier in sorted(
            links.union(_on_the_same_bets(book, audited, found, opened, gone))
        )
    )
    book.insert("successions", rows, or_else="IGNORE")
    return Updated(audited, opened, gone)


def _key(finding: Finding) -> CaseKey:
    return finding["gaming_day"], finding["id"]


def _under_case_ids(found: _Found, cases: Sequence[StoredFinding]) -> _Found:
    """Give one day's findings unique ids. One that is a case already keeps the id that it has."""
    ids = pa.table({"id": pa.array([each["id"] for _, each in found], pa.string())})
    unique = with_unique_ids(ids)["id"].to_pylist()
    own_names = [
        _names(log, finding | {"id": id}) for (log, finding), id in zip(found, unique, strict=True)
    ]
    kept: dict[int, Finding] = {}
    standing_first = sorted(cases, key=lambda row: bool(row.superseded_by))
    free = {row.id: (row, row.finding) for row in standing_first}
    # Standing cases are claimed first, and by their place, then by their id, and then by any other.
    for is_superseded, surest in product((False, True), (1, 2, None)):
        by_name = {
            name: id
            for id, (row, case) in reversed(free.items())
            if bool(row.superseded_by) == is_superseded
            for name in _names(row.entry, case)[:surest]
        }
        for at, names in enumerate(own_names):
            ids_of_cases = (by_name.get(name) for name in names[:surest] if at not in kept)
            if id := next((each for each in ids_of_cases if each in free), None):
                kept[at] = free.pop(id)[1]
    taken = {case["id"] for case in kept.values()}
    renamed = []
    for at, ((log, finding), id) in enumerate(zip(found, unique, strict=True)):
        while at not in kept and id in taken:
            id += "b"  # Equal findings have changed places, and each must keep its own notes.
        case = kept.get(at, {"id": id})
        former = {id, *(finding.get(FORMER_IDS) or ()), *case.get(FORMER_IDS, ())} - {case["id"]}
        renamed.append((log, finding | {"id": case["id"], FORMER_IDS: sorted(former) or None}))
    return renamed


def _names(log: int, finding: Finding) -> list[object]:
    """Return what a finding may be known by, the surest first."""
    place = log, finding.get("sheet"), finding["line"], finding["id"].partition("-")[0]
    return [place, finding["id"], *(finding.get(FORMER_IDS) or ())]


def _on_the_same_bets(
    book: Book, audited: AuditedDays, found: _Found, opened: set[CaseKey], gone: set[CaseKey]
) -> Iterator[tuple[CaseKey, CaseKey]]:
    """Yield each case with the superseded ones on its bet, whose repayments count for it.

    A case that stood before takes over only from one that has turned out to be its copy.
    """
    if not (opened or gone):
        return
    now_in, mapped_otherwise = {}, set()
    for log in audited.logs:
        for earlier in with_those_replaced(book, [log.number]):
            now_in[earlier.number] = log.number
            if earlier.settings.mapping != log.settings.mapping:
                mapped_otherwise.add((earlier.number, log.number))
    by_round = defaultdict(list)
    for row in _superseded_in(book, now_in):
        if row.code not in _ON_NO_BET:
            by_round[audited.round_of(now_in[row.entry], row.finding)].append(row)
    by_round.pop(None, None)
    for number, finding in found if by_round else ():
        if finding["code"] not in _ON_NO_BET:
            for row in by_round.get(audited.round_of(number, finding), ()):
                is_copy = row.key in gone and row.code == finding["code"]
                if (is_copy or _key(finding) in opened) and _on_one_bet(
                    finding, row.finding, (row.entry, number) in mapped_otherwise
                ):
                    yield _key(finding), row.key


def _superseded_in(book: Book, logs: Iterable[int]) -> list[StoredFinding]:
    """Return the superseded findings of some logs that have not come back since."""
    condition = (
        "entry = ? AND NOT EXISTS (SELECT 1 FROM findings AS standing WHERE standing.day = "
        "findings.day AND standing.id = findings.id AND standing.superseded_by IS NULL)"
    )
    return [row for log in logs for row in findings_where(book, condition, log)]


def _on_one_bet(one: Finding, other: Finding, is_mapped_otherwise: bool) -> bool:
    """Return whether two findings of a round concern a common bet, as far as both name it."""
    for bets in product(one["hands"] or [one], other["hands"] or [other]):
        lines, cards, seats, hands, players = (
            [bet.get(key) or "" for bet in bets]
            for key in ("line", "player_cards", "seat", "hand", "player")
        )
        same_cards = cards[0] == cards[1]
        names_fit = fit(*map(number_of_seat, seats)) and fit(*hands) and fit(*players)
        # Another mapping may name the seats and players of the same lines anew.
        if is_mapped_otherwise and same_cards and fit(*lines):
            return True
        if names_fit and (same_cards or all(seats)):
            return True
    return False


def _set_aside_repeated(book: Book, audited: AuditedDays, new: Sequence[RecordedLog]) -> None:
    """Let a longer export stand for the one before it, so that a day never needs all of them."""
    for later in new if audited.plan.is_copied.any() else ():
        standing = standing_on(book, audited.days_of[later.number])
        if any(row.code in _OF_A_WHOLE_LOG for row in standing):
            continue
        sharing = audited.sharing_with([later.number]) - {later.number}
        for earlier in (each for each in audited.logs if each.number in sharing):
            is_alike = (earlier.settings, bool(earlier.gaps_since)) == (
                later.settings,
                bool(later.gaps_since),
            )
            if (
                is_alike
                and earlier.arrival < later.arrival
                and not earlier.supersedes
                and audited.sharing_with([earlier.number]) == {earlier.number, later.number}
                and repeats_all_of(*(audited.alone[n.number].stored for n in (later, earlier)))
            ):
                update_log(book, earlier.number, repeated_by=later.number)


def _store_tallies(book: Book, audited: AuditedDays) -> None:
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


def add_counts_of_tables(book: Book, audited: AuditedDays) -> None:
    """Add to the stored counts of a migrated book the kinds that its format did not keep."""
    for number, file in audited.files.items():
        for day, counts in _counts_by_day(file, min(audited.days_of[number])).items():
            where = "WHERE day = ? AND entry = ?"
            for (stored,) in book.rows(f"SELECT counts FROM tallies {where}", day, number):
                added = [each for each in counts if each[1] in OF_TABLES]
                whole = as_blob([*from_blob(stored), *added])
                book.rows(f"UPDATE tallies SET counts = ? {where}", whole, day, number)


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
