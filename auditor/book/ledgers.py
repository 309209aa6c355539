"""Hold a casebook's ledgers against its logs, whichever came first, and keep their cases."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from typing import Any

from auditor.audit.tally import Counted
from auditor.base.columns import grouped
from auditor.base.errors import AuditError
from auditor.base.money import to_units
from auditor.base.phrases import Phrase, joined, say
from auditor.base.vocabulary import LedgerKind, table_key
from auditor.book.audit_days import AuditedDays, shifted, unpacked
from auditor.book.cases import CaseKey, standing_on, store_finding, supersede
from auditor.book.recorded_logs import (
    Days,
    RecordedLog,
    days_of_ledgers,
    ledgers_between,
    logs_numbered,
)
from auditor.book.store import Book, as_blob, from_blob
from auditor.book.stored_logs import copy_log
from auditor.book.wallet_days import DAYS_AFTER, DAYS_BEFORE, Dated, hold_day
from auditor.config.settings import Period
from auditor.ledgers.counts import MOST_DAYS_CLOSED, counted_win, hold_against_counts
from auditor.ledgers.differences import Differences, Matching
from auditor.ledgers.misfit import MisfitError
from auditor.ledgers.reading import Ledger, LedgerFile, read_ledger
from auditor.ledgers.run import bets_for_wallet
from auditor.logs.cells.times import day_name

REACH = {LedgerKind.WALLET: (DAYS_BEFORE, DAYS_AFTER), LedgerKind.COUNTS: (MOST_DAYS_CLOSED, 0)}
"""What the book says of a day depends on so many days before it, and after it."""


def read_stored(book: Book, log: RecordedLog) -> Ledger:
    """Read a ledger from the casebook's copy."""
    assert log.settings.ledger
    settings = log.to_settings()
    with unpacked(log, partial(copy_log, book.folder, log)) as source:
        ledger = read_ledger(
            LedgerFile(log.settings.ledger, source, settings.reading.mapping), settings
        )
    return ledger._replace(supersedes=log.supersedes)


def days_in_ledger(ledger: Ledger) -> Days:
    """Return a ledger's gaming days with their tables. Refuse one that cannot be put on any."""
    days: Days = defaultdict(list)
    places = ledger.rows.group_by(["day", "table"], use_threads=False).aggregate([])
    for row in places.drop_null().to_pylist():
        days[day_name(row["day"])].append(row["table"])
    if not days:
        why = say("The ledger has no dates, and the casebook needs its gaming day.")
        raise AuditError(joined([f"{ledger.file}:", why.with_flag("Add --day DAY.", asks=["day"])]))
    return dict(days)


def days_changed_by(book: Book, new: Sequence[RecordedLog]) -> set[str]:
    """Return the days of some ledgers that were just added, and of those that they replace."""
    replaced = logs_numbered(book, (number for each in new for number in each.replaces))
    return days_of_ledgers(book, [*new, *replaced])


def _around(days: Iterable[str], before: int, after: int) -> set[str]:
    return {shifted(day, step) for day in days for step in range(-before, after + 1)}


def ledgers_that_count(book: Book, days: Collection[str], kind: LedgerKind) -> list[RecordedLog]:
    """Return the ledgers of a kind that bear on some days: the latest correction comes first."""
    near = _around(days, *REACH[kind])
    stored = (
        each for each in ledgers_between(book, min(near), max(near), kind) if not each.replaced_by
    )
    own = (each for each in stored if not near.isdisjoint(days_of_ledgers(book, [each])))
    return sorted(own, key=lambda each: -each.arrival if each.supersedes else each.arrival)


@dataclass
class LedgerUpdate:
    """What holding some days against their ledgers has done."""

    opened: set[CaseKey] = field(default_factory=set)
    superseded: set[CaseKey] = field(default_factory=set)
    remarks: list[Phrase] = field(default_factory=list)
    left_out: dict[int, MisfitError] = field(default_factory=dict)
    """The wallets that hardly match, by their numbers."""


def update_ledger_cases(book: Book, run: int, changed: Collection[str]) -> LedgerUpdate:
    """Judge the days that a change on some days bears on."""
    update = LedgerUpdate()
    if not changed:
        return update
    for kind in LedgerKind:
        days = _around(changed, *reversed(REACH[kind]))
        if not ledgers_between(book, shifted(min(days), -1), shifted(max(days), 1), kind):
            continue
        logs, counts = ledgers_that_count(book, days, kind), Counter[tuple[str, ...]]()
        if kind is LedgerKind.WALLET:
            differences = _against_wallets(book, days, logs, update.left_out)
        else:
            differences = _against_counts(book, days, logs, counts)
        for (day, why), number in differences.outcomes.items():
            counts[day, Counted.OUTCOME, why] += number
        _store_tallies(book, kind, days, days_of_ledgers(book, logs), counts)
        opened, superseded = _store_cases(book, run, kind, days, differences, logs)
        update.opened |= opened
        update.superseded |= superseded
        update.remarks += differences.remarks
    return update


def _against_wallets(
    book: Book, days: set[str], logs: list[RecordedLog], left_out: dict[int, MisfitError]
) -> Differences:
    """The wallets that hardly match are added to `left_out`."""
    if not logs:
        return Differences([])
    near = sorted(map(date.fromisoformat, _around(days, DAYS_BEFORE, DAYS_AFTER)))
    period, kinds = Period(near[0], near[-1]), frozenset([LedgerKind.WALLET])
    # This takes in the logs of one more day on either side.
    audited = AuditedDays(book, _around(days, DAYS_BEFORE - 1, 0), {}, period=period, ledgers=kinds)
    if audited.refused:
        # Its rounds would be taken for money without a bet.
        why = joined(audited.refused.values(), "\n")
        raise AuditError(say("A stored log cannot be audited again.\n{why}", why=why))
    bets = [
        Dated(file.file, bets_for_wallet([file]), set(audited.days_of[number]))
        for number, file in audited.files.items()
    ]
    wallets = [read_stored(book, each) for each in logs]
    own = [Dated(each.file, each.rows, set(days_in_ledger(each))) for each in wallets]
    differences = Differences(wallets)
    for day in sorted(days):
        for at, error in hold_day(differences, day, own, bets).items():
            left_out.setdefault(logs[at].number, error)
    return differences


def _against_counts(
    book: Book, days: set[str], logs: list[RecordedLog], counts: Counter[tuple[str, ...]]
) -> Differences:
    """The tables' drops and counted wins are added to `counts`."""
    if not logs:
        return Differences([])
    daily = Counter[tuple[str, ...]]()
    for day, stored in book.rows(
        "SELECT day, counts FROM tallies WHERE day BETWEEN ? AND ?", min(days), max(days)
    ):
        for number, *names in from_blob(stored):
            daily[day, *names] += number
    differences, rows = hold_against_counts([read_stored(book, each) for each in logs], daily)
    for row in rows:
        for kind, amount in ((Counted.DROP, row["drop"]), (Counted.COUNTED_WIN, counted_win(row))):
            counts[day_name(row["day"]), kind, row["table"], row["currency"]] += to_units(amount)
    return differences


def _store_tallies(
    book: Book,
    kind: LedgerKind,
    days: set[str],
    with_rows: set[str],
    counts: Counter[tuple[str, ...]],
) -> None:
    by_day = grouped(sorted(counts), lambda key: key[0])
    for day in days:
        book.rows("DELETE FROM ledger_tallies WHERE day = ? AND kind = ?", day, kind)
        if day in with_rows and (own := [[counts[key], *key[1:]] for key in by_day.get(day, ())]):
            book.insert("ledger_tallies", [{"day": day, "kind": kind, "counts": as_blob(own)}])


def _store_cases(
    book: Book,
    run: int,
    kind: LedgerKind,
    days: set[str],
    differences: Differences,
    logs: Sequence[RecordedLog],
) -> tuple[set[CaseKey], set[CaseKey]]:
    gone, opened = {row.key: row.finding for row in standing_on(book, days, kind)}, {}
    first_days = [min(days_of_ledgers(book, [each])) for each in logs]
    for at, finding in differences.findings:
        day, id = finding["gaming_day"] or first_days[at], finding["id"]
        if day in days:
            gone.pop((day, id), None)
            finding["gaming_day"] = day
            if store_finding(book, run, logs[at].number, finding):
                opened[day, id] = finding
    supersede(book, run, gone)
    # What was repaid on a player's round counts for a new sum on it.
    earlier = grouped(gone, lambda key: _account(gone[key]))
    links = (
        {"day": day, "id": id, "earlier_day": before[0], "earlier_id": before[1], "run": run}
        for (day, id), finding in opened.items()
        for before in earlier.get(_account(finding), ())
    )
    book.insert("successions", links, or_else="IGNORE")
    return set(opened), set(gone)


def _account(finding: dict[str, Any]) -> tuple[object, ...]:
    names = (finding.get(key) for key in ("gaming_day", "round", "player", "currency"))
    return *names, table_key(finding.get("table") or "")


def outcomes_on(book: Book, days: Iterable[str]) -> Counter[Matching]:
    """Return how much was held against the ledgers of some days, and why the rest was not."""
    outcomes = Counter[Matching]()
    for day in days:
        for (stored,) in book.rows("SELECT counts FROM ledger_tallies WHERE day = ?", day):
            for number, kind, name, *_ in from_blob(stored):
                if kind == Counted.OUTCOME:
                    outcomes[Matching(name)] += number
    return outcomes
