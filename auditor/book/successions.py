"""Note which finding takes the place of a superseded one, so that a repayment follows its bet.

Another reading of a log may give a bet another day, table, time or id. Only the run that supersedes
knows which entry replaced which, so it is there that the two findings are linked.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from auditor.base.table_names import table_key
from auditor.book.entries import Entry, with_those_replaced
from auditor.book.findings import (
    CaseChanges,
    CaseKey,
    Findings,
    StoredFinding,
    findings_where,
    standing_on,
)
from auditor.book.registers import days_near, may_be_one, plain_name, round_of
from auditor.book.store import Book
from auditor.checks.overlaps.agreement import fit
from auditor.results.codes import Code

_Finding = Mapping[str, Any]


class _Gone(NamedTuple):
    """This is a superseded finding that may have a successor among those of an entry."""

    key: CaseKey
    finding: _Finding
    is_of_this_run: bool
    is_of_the_same_log: bool
    is_mapped_otherwise: bool
    """The same log is now read with another mapping, which may name seats and players anew."""


def store_successions(
    book: Book, run: int, by_entry: Mapping[int, Findings], changes: CaseChanges
) -> None:
    """Link the findings that a run has left standing to the superseded ones on the same bets."""
    links: set[tuple[CaseKey, CaseKey]] = set()
    gone_by_id = defaultdict(list)
    for key in changes.superseded:
        gone_by_id[key[1]].append(key)
    for entry, findings in by_entry.items():
        # A log that moves to another day may meet its own findings there, from a copy.
        links |= {(key, gone) for key in findings for gone in gone_by_id.get(key[1], ())}
        opened = {key: each for key, each in findings.items() if key in changes.opened}
        by_clue = defaultdict(list)
        for gone in _candidates(book, run, entry, opened):
            for clue in _clues(gone.finding):
                by_clue[clue].append(gone)
        for key, finding in opened.items() if by_clue else ():
            candidates = (gone for clue in _clues(finding) for gone in by_clue.get(clue, ()))
            links |= {(key, gone.key) for gone in candidates if _succeeds(key[0], finding, gone)}
    rows = (
        {"day": day, "id": id, "earlier_day": earlier[0], "earlier_id": earlier[1], "run": run}
        for (day, id), earlier in sorted(links)
    )
    book.insert("successions", rows, or_else="IGNORE")


def predecessors(book: Book) -> dict[CaseKey, list[CaseKey]]:
    """Return for each case that has any the cases whose place it took."""
    earlier = defaultdict(list)
    for row in book.rows("SELECT * FROM successions"):
        earlier[row["day"], row["id"]].append((row["earlier_day"], row["earlier_id"]))
    return dict(earlier)


def _candidates(book: Book, run: int, entry: int, opened: Findings) -> Iterator[_Gone]:
    """Yield the superseded findings of about the same days, and of the log's earlier entries."""
    if not opened:
        return
    own, *replaced = with_those_replaced(book, [entry])
    same_log: dict[int, Entry] = {each.number: each for each in (own, *replaced)}
    rows: set[StoredFinding] = set()
    for day in days_near({day for day, _ in opened}):
        rows.update(findings_where(book, "day = ? AND superseded_by IS NOT NULL", day))
    for number in same_log:
        rows.update(findings_where(book, "entry = ? AND superseded_by IS NOT NULL", number))
    standing = {each.key for each in standing_on(book, {row.day for row in rows})}
    for row in rows:
        if row.key not in standing:
            earlier = same_log.get(row.entry)
            other_mapping = earlier is not None and earlier.terms.mapping != own.terms.mapping
            yield _Gone(
                row.key, row.finding, row.superseded_by == run, bool(earlier), other_mapping
            )


def _clues(finding: _Finding) -> set[tuple[str, object]]:
    """Return a finding's lines, time and round. A successor shares at least one of these."""
    if finding["code"] in (Code.ROUND_GAP, Code.LOG_CHANGED):
        return set()  # These concern no bet.
    clues: set[tuple[str, object]] = {("line", line) for line in _lines(finding)}
    if finding.get("time"):
        clues.add(("time", finding["time"]))
    return clues | {("round", plain_name(finding.get("round") or ""))}


def _lines(finding: _Finding) -> set[int]:
    return {finding["line"], *(hand["line"] for hand in finding["hands"])}


def _succeeds(day: str, finding: _Finding, gone: _Gone) -> bool:
    def same(key: str) -> bool:
        return finding.get(key) == gone.finding.get(key)

    is_in_same_sheet = gone.is_of_the_same_log and same("sheet")
    on_one_line = is_in_same_sheet and not _lines(finding).isdisjoint(_lines(gone.finding))
    if on_one_line and gone.is_mapped_otherwise and same("dealer_cards") and same("player_cards"):
        return True
    # A line of a nested log holds several rounds, and a round of an event log several lines.
    by_place = is_in_same_sheet and sum([on_one_line, same("round"), same("dealer_cards")]) > 1
    own, earlier = round_of(day, finding), round_of(gone.key[0], gone.finding)
    by_name = may_be_one(own, earlier) and (
        table_key(own.table) == table_key(earlier.table) or same("dealer_cards")
    )
    by_cards = (
        gone.is_of_this_run
        and same("dealer_cards")
        and same("player_cards")
        and (same("round") or (same("time") and bool(finding.get("time"))))
    )
    return (by_place or by_name or by_cards) and _on_one_bet(finding, gone.finding)


def _on_one_bet(one: _Finding, other: _Finding) -> bool:
    """Return whether two findings of a round concern a common bet, as far as both name it."""
    bets, other_bets = one["hands"] or [one], other["hands"] or [other]
    in_one_shoe = fit(one.get("shoe"), other.get("shoe"))
    return in_one_shoe and any(_are_one(bet, each) for bet in bets for each in other_bets)


def _are_one(bet: _Finding, other: _Finding) -> bool:
    if not all(fit(bet.get(key), other.get(key)) for key in ("seat", "hand", "player")):
        return False
    both_name_seats = bool(bet.get("seat") and other.get("seat"))
    return both_name_seats or bet.get("player_cards") == other.get("player_cards")
