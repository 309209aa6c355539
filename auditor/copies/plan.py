"""Tell each log of a run which of its rounds count in another or are merged, and under what ids."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.columns import (
    Ints,
    Mask,
    encode,
    firsts,
    group,
    group_sizes,
    lowest,
    rows_by_group,
)
from auditor.base.threads import lazy
from auditor.copies.agreement import number_of_seat, spelt_plainly
from auditor.copies.match import Rounds, match_rounds
from auditor.copies.merge import Copy, Disagreement, MergedRound, is_fragment_of
from auditor.copies.shares import Copies, Overlap
from auditor.logs.cells.times import read_time
from auditor.results.findings import ADDRESS, FORMER_IDS

_NEEDED = ("id", FORMER_IDS, ADDRESS, "code", "seat", "hand", "player", "paid", "due")

_Finding = dict[str, Any]


class IndexedLog(NamedTuple):
    """What is known of a log before it is held against others."""

    name: str
    sheet: str | None
    content: object
    """Logs with the same bytes have the same one. That of a DataFrame is None."""
    arrival: int
    """Outside a casebook, all logs arrive together."""
    index: pa.Table
    players: frozenset[str]


class CopyPlan:
    """The copies among some logs. A round counts in the first log that holds it."""

    def __init__(self, logs: Sequence[IndexedLog]) -> None:
        self.logs, self.rounds = logs, Rounds([log.index for log in logs])
        self.first: Ints = np.arange(len(self.rounds))
        """For each round, the first that is the same round."""
        if len(logs) > 1:
            self.first = match_rounds(self.rounds, [log.content for log in logs])
        self.arrivals: Ints = np.array([log.arrival for log in logs], np.int64)[self.rounds.log]
        self.is_copied: Mask = group_sizes(self.first) > 1
        self.changes: dict[int, list[Disagreement]] = {}
        """The rounds that are left out, since they contradict a copy that arrived earlier."""
        copied = np.flatnonzero(self.is_copied)
        versions = group(self.first[copied], encode(self.rounds["content"][copied])[0])
        self._version = np.arange(len(self.rounds))
        """For each round, the first of its copies that says the same."""
        self._version[copied] = copied[firsts(versions)[versions]]
        self._counts_in = self._version.copy()
        """For each round, its version, or the copy that it gives way to."""
        distinct = copied[self._version[copied] == copied]
        distinct = distinct[group_sizes(encode(self.first[distinct])[0]) > 1]
        self._differing = [distinct[own].tolist() for own in rows_by_group(self.first[distinct])]

    def round_of(self, log: int, finding: Mapping[str, Any]) -> int | None:
        """Return the first copy of the round on whose lines a finding stands.

        Several rounds may share those lines. Of these, the one with its names and time is taken.
        """
        rounds = self.rounds
        own = slice(*np.searchsorted(rounds.log, [log, log + 1]))
        line, seconds = finding["line"], read_time(finding.get("time") or "").seconds
        rows = np.flatnonzero(
            (rounds["first_line"][own] <= line) & (line <= rounds["last_line"][own])
        )
        rows = rows + own.start
        if len(rows) > 1:
            names = (
                self.logs[log].index.select(["round", "table"]).take(rows - own.start).to_pydict()
            )
            other_round = np.not_equal(names["round"], finding.get("round") or "")
            other_table = np.not_equal(names["table"], finding.get("table") or "")
            rows = rows[
                np.lexsort((abs(rounds["seconds"][rows] - seconds), other_table, other_round))
            ]
        return int(self.first[rows[0]]) if len(rows) else None

    def copies_of(self, rounds: Mask) -> Mask:
        """Return some rounds with all their copies."""
        return np.isin(self.first, self.first[rounds])

    @lazy
    def table_days(self) -> Ints:
        """The rounds grouped by their table and their gaming day."""
        return group(*(encode(self.rounds[name])[0] for name in ("table_key", "day")))

    @lazy
    def _first_arrivals(self) -> Ints:
        """When each version of a round first arrived, in any log."""
        return lowest(self.arrivals, self._version)

    def to_collect(self) -> dict[int, Overlap]:
        """Return the logs that have repeats to skip, or differing copies to be collected."""
        return self._by_log(dict.fromkeys(at for each in self._differing for at in each))

    def to_merge(self, collected: Sequence[Mapping[int, Copy]]) -> dict[int, Overlap]:
        """Return the logs with copies that differ. Each log has `collected` its own by address."""
        merged: dict[int, Copies | None] = {}
        addresses, log = self.rounds["address"], self.rounds.log
        for differing in self._differing:
            found = {at: collected[log[at]].get(int(addresses[at])) for at in differing}
            copies = self._counting(
                {at: self._placed(at, c, found) for at, c in found.items() if c}
            )
            if len(copies) > 1:
                every = list(copies.values())
                merged |= {at: Copies(every, own) for own, at in enumerate(copies)}
        for at in np.flatnonzero(np.isin(self._version, list(self.changes))).tolist():
            self.changes[at] = self.changes[int(self._version[at])]
        again = {int(log[at]) for each in self._differing for at in each}
        overlaps = self._by_log(merged)
        return {number: overlaps.get(number, Overlap({}, {})) for number in again}

    def _placed(self, at: int, copy: Copy, beside: Mapping[int, object]) -> Copy:
        """Return a copy with what only its whole log can tell."""
        logs, own = [int(self.rounds.log[each]) for each in beside], int(self.rounds.log[at])
        players = self.logs[own].players
        naming = next(n for n in logs if n == own or not players.isdisjoint(self.logs[n].players))
        begins, ends = self.rounds.is_first[at], self.rounds.next[at] < 0
        return copy._replace(naming=naming, begins_log=begins, ends_log=ends)

    def _counting(self, copies: Mapping[int, Copy]) -> dict[int, Copy]:
        """Return the copies that count, in the order in which they claim their bets."""
        kept: list[int] = []
        arrived = self._first_arrivals
        for at in sorted(copies, key=lambda each: arrived[each]):
            whole = (other for other in copies if is_fragment_of(copies[at], copies[other]))
            earlier = [each for each in kept if arrived[each] < arrived[at]]
            merged = MergedRound([copies[each] for each in (*earlier, at)]) if earlier else None
            if (gives_way_to := next(whole, None)) is not None:
                self._counts_in[at] = gives_way_to
            elif merged and (change := merged.disputes.get(len(earlier))):
                self.changes[at] = change
                self._counts_in[at] = earlier[0]
            else:
                kept.append(at)
        # A bet is audited in the first log that holds it. Copies with a number and sums go first.
        numbers = self.rounds["round_key"]
        kept.sort(key=lambda at: (not numbers[at], not copies[at].has_money, at))
        return {at: copies[at] for at in kept}

    def _by_log(self, differing: Mapping[int, Copies | None]) -> dict[int, Overlap]:
        log, addresses = self.rounds.log, self.rounds["address"]
        overlaps: dict[int, Overlap] = defaultdict(lambda: Overlap({}, {}))
        for at in np.flatnonzero(self._counts_in != np.arange(len(log))).tolist():
            original = self.logs[log[self._counts_in[at]]].name
            overlaps[int(log[at])].repeated[int(addresses[at])] = original
        for at, copies in differing.items():
            overlaps[int(log[at])].differing[int(addresses[at])] = copies
        return dict(overlaps)


def with_least_ids(
    plan: CopyPlan, alone: Mapping[int, pa.Table], together: Mapping[int, pa.Table]
) -> dict[int, pa.Table]:
    """Return the findings that some logs have `together`, given those that each has `alone`."""
    counting, twins = defaultdict(list), defaultdict(list)
    for log, findings in together.items():
        for key, finding in _on_copies(plan, log, findings):
            counting[key].append(finding)
        for key, finding in _on_copies(plan, log, alone[log]):
            twins[key].append(finding)
    ids: dict[int, dict[int, list[str]]] = defaultdict(dict)
    for key, own in counting.items():
        others = [each for each in twins[key] if each["id"] not in {one["id"] for one in own}]
        for finding in own:
            # Among several guests on one hand, only their names tell which is which.
            same = [each for each in others if len(own) == 1 or _is_same_player(each, finding, own)]
            if same:
                every = [finding, *same]
                former = {id for each in every for id in each[FORMER_IDS] or ()}
                current = sorted({each["id"] for each in every})
                ids[finding["log"]][finding["row"]] = [*current, *sorted(former)]
    return {log: _renamed(together[log], own) for log, own in ids.items()}


def _on_copies(plan: CopyPlan, log: int, findings: pa.Table) -> Iterator[tuple[object, _Finding]]:
    """Yield a log's findings on rounds that have copies, with a key that all copies agree on."""
    rounds = plan.rounds
    is_own = plan.is_copied & (rounds.log == log)
    is_own[list(plan.changes)] = False
    firsts = dict(zip(rounds["address"][is_own].tolist(), plan.first[is_own].tolist(), strict=True))
    # Arrow 24 crashes in `indices_nonzero` if a column has no chunk.
    rows = np.flatnonzero(pc.is_in(findings[ADDRESS], pa.array(firsts, pa.uint64())))
    copied = findings.select(_NEEDED).take(rows).to_pylist()
    for row, each in zip(rows.tolist(), copied, strict=True):
        seat, hand = number_of_seat(each["seat"] or ""), (each["hand"] or "1").lstrip("0")
        key = firsts[each[ADDRESS]], each["code"], seat, hand, each["paid"], each["due"]
        yield key, each | {"log": log, "row": row}


def _is_same_player(twin: _Finding, finding: _Finding, rivals: list[_Finding]) -> bool:
    named = [
        each
        for each in rivals
        if spelt_plainly(each["player"] or "") == spelt_plainly(twin["player"] or "")
    ]
    return named == [finding]


def _renamed(findings: pa.Table, ids: Mapping[int, list[str]]) -> pa.Table:
    own, former = findings["id"].to_pylist(), findings[FORMER_IDS].to_pylist()
    for row, (least, *others) in ids.items():
        own[row], former[row] = least, others
    for name, cells in (("id", own), (FORMER_IDS, former)):
        at = findings.schema.get_field_index(name)
        findings = findings.set_column(
            at, findings.field(at), pa.array(cells, findings.field(at).type)
        )
    return findings
