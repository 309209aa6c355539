"""Audit one part of a log: check it, keep what counts in this log, and tally it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.audit.bets_table import bets_of
from auditor.audit.coverage import count_situations
from auditor.audit.findings_table import tabulate
from auditor.audit.guests import Asker, guests_findings
from auditor.audit.lookup import asked_for, gaming_days, in_period
from auditor.audit.round_view import views_of
from auditor.audit.tally import Tally, count_days, count_part
from auditor.audit.unchecked_bets import staked_in
from auditor.base.columns import Column, Hashes, Mask, give_back_memory
from auditor.base.phrases import to_json
from auditor.base.vocabulary import LedgerKind
from auditor.checks.checked import Checked
from auditor.checks.findings import Finding
from auditor.checks.former_ids import as_read_for_ids
from auditor.checks.gaps import stretches_of
from auditor.checks.seating import plain_rounds
from auditor.checks.shoes import Dealt, Overflow
from auditor.config.settings import Settings
from auditor.copies.index import index_of
from auditor.copies.merge import Copy
from auditor.copies.shares import Overlap, Shares
from auditor.logs.cells.flaws import RAGGED
from auditor.logs.cells.text import trim_all
from auditor.logs.cells.times import day_name
from auditor.logs.events.hands import events_of, hands_of
from auditor.logs.table.hands import Hands
from auditor.logs.table.log import Log
from auditor.results.audit import Facts
from auditor.results.bets import Spool, pack
from auditor.results.findings import FINDINGS, rows_to_draw, with_views


@dataclass
class PartAudit:
    """What one part yields, or several together."""

    findings: list[pa.Table] = field(default_factory=list)
    tally: Tally = field(default_factory=Tally)
    asked_for: list[Facts] = field(default_factory=list)
    index: list[pa.Table] = field(default_factory=list)
    repeated: set[tuple[str, str]] = field(default_factory=set)
    """The tables and numbers of the rounds that count in another log."""
    copies: dict[int, Copy] = field(default_factory=dict)
    """The rounds that differ in other logs, while their copies are being collected."""
    stretches: list[pa.Table] = field(default_factory=list)
    """The runs of round numbers, if gaps are looked for."""
    dealt: list[Dealt] = field(default_factory=list)
    bets: Spool | None = None
    unknown_bets: list[pa.Table] = field(default_factory=list)

    def take_over(self, part: "PartAudit") -> None:
        """Add what a further part yields."""
        self.findings.append(part.findings.pop())
        give_back_memory(len(self.findings[-1]))
        self.tally.add(part.tally)
        self.asked_for += part.asked_for
        self.index += part.index
        self.repeated |= part.repeated
        self.copies |= part.copies
        self.stretches += part.stretches
        self.dealt += part.dealt
        if part.bets:
            self.bets = self.bets or Spool()
            self.bets.extend(part.bets)


def check_part(hands: Hands, settings: Settings, overlap: Overlap | None) -> PartAudit:
    """Audit a part. `overlap` is None if the run has no other log that could hold its rounds."""
    return _Part(hands, settings).audit(overlap)


def place_overflows(
    found: Sequence[Overflow], cells: pa.RecordBatch, log: Log, settings: Settings
) -> pa.Table:
    """Return the findings of the overflowing shoes whose first rounds lie among these cells."""
    names = pa.array([each.round for each in found], pa.string())
    cells = cells.filter(pc.is_in(trim_all(log.layout.cells(cells, "round")), names))
    if not cells.num_rows or not len(hands := hands_of(log, cells)):
        return FINDINGS.empty_table()
    part = _Part(hands, settings)
    hands, every = part.hands, np.arange(len(part.hands))
    keys = zip(
        hands.tables.column().at(), hands.texts("round", every), hands.lines.tolist(), strict=True
    )
    first_rows = dict(zip(keys, hands.first_rows.tolist(), strict=True))
    findings = [
        each.finding._replace(at=first_rows[each[:3]]) for each in found if each[:3] in first_rows
    ]
    return part.table_of(findings)


class _Part:
    def __init__(self, hands: Hands, settings: Settings) -> None:
        self._checked, self._settings = Checked(hands, settings.rulebook), settings
        self.hands = hands = self._checked.hands
        self._days = gaming_days(hands, settings.period.day_starts)
        self._own = in_period(hands, self._days, settings.period)
        """The rows that are in the period, and in no other log."""
        self._of_counted_round = self._own.copy()
        self._repeated = ~self._own
        """The rows that lie outside the period, or say just what an earlier log does."""
        self._shares: Shares | None = None
        self._addresses: Hashes | None = None
        self._result = PartAudit()

    def audit(self, overlap: Overlap | None) -> PartAudit:
        hands, result, settings = self.hands, self._result, self._settings
        outside_period = int((~self._own).sum())
        findings = self._checked.explained_findings()
        of_overlaps = [] if overlap is None else self._set_aside(overlap, findings)
        if not self._own.all():
            findings = [finding for finding in findings if self._own[finding.at]]
        findings += of_overlaps
        table = self.table_of(findings)
        if settings.list_bets or LedgerKind.WALLET in settings.ledgers:
            result.bets = Spool(pack(self._bets(findings, table)))
        if settings.wanted:
            asker = Asker(settings.wanted, settings.aliases, hands.log)
            wanted = asked_for(hands, settings.wanted)
            for number, view in self._views(wanted & self._counted(), asker).items():
                places = self._shares.places_of(number) if self._shares else []
                result.asked_for.append(view | {"copies": places})
            if settings.wanted.is_for_guest:
                table = guests_findings(asker, table, findings, hands, wanted)
        result.findings.append(table)
        result.tally = self._tally()
        result.tally.outside_period = outside_period
        result.dealt += filter(None, [self._checked.from_shoes(self._own, self._of_counted_round)])
        if settings.check_gaps or settings.is_for_book:
            stretches, result.tally.unnumbered_rounds = stretches_of(
                hands,
                as_read_for_ids(hands),
                self._of_counted_round,
                self._days,
                settings.period.day_starts,
            )
            result.stretches.append(stretches)
        return result

    def table_of(self, findings: list[Finding]) -> pa.Table:
        table = tabulate(findings, self._checked, self._days, self._addresses)
        if not (self._settings.draw_rounds and findings):
            return table
        selected = [finding.code not in self._settings.switched_off for finding in findings]
        rows = rows_to_draw(table, np.array(selected))
        rounds = self.hands.rounds[[findings[row].at for row in rows]]
        drawn = self._views(np.isin(self.hands.rounds, rounds))
        views = {round: to_json(view) for round, view in drawn.items()}
        return with_views(table, rows, pa.array(map(views.get, rounds.tolist()), pa.string()))

    def _bets(self, findings: list[Finding], table: pa.Table) -> pa.Table:
        checked, shares = self._checked, self._shares
        own = np.where(self._own, np.arange(len(self.hands)), -1)
        results = [(checked, own), *([(shares, shares.origins)] if shares else [])]
        addresses = self._addresses if self._settings.is_for_book else None
        return bets_of(checked, results, findings, table, self._days, addresses, self._settings)

    def _views(self, rows: Mask, asker: Asker | None = None) -> dict[int, Facts]:
        checked, shares, events = self._checked, self._shares, events_of(self.hands, rows)
        alone = rows & ~np.isin(self.hands.rounds, shares.rounds if shares else ())
        views = views_of(checked, alone, events, asker)
        if shares:
            own = (shares.origins >= 0) & rows[shares.origins]
            views |= views_of(shares, own, events, asker)
        return views

    def _set_aside(self, overlap: Overlap, findings: list[Finding]) -> list[Finding]:
        """Index the rounds, and return the findings on those that other logs hold too."""
        hands = self.hands
        out_of_order = self._checked.rounds_with(each for each in findings if each.event)
        self._result.index.append(index := index_of(hands, self._days, out_of_order))
        self._addresses = addresses = index["address"].to_numpy()[hands.rounds]
        repeated, differing = (
            self._own & np.isin(addresses, np.fromiter(each, np.uint64)) for each in overlap
        )
        self._repeated |= repeated
        self._own &= ~repeated & ~differing
        self._of_counted_round &= self._own

        found: dict[int, list[Finding]] = defaultdict(list)
        for finding in findings if differing.any() else ():
            found[hands.rounds[finding.at]].append(finding)
        shared = []
        for round in plain_rounds(hands, differing):
            at = round.rows[0].at
            if copies := overlap.differing[address := int(addresses[at])]:
                shared.append((round, copies))
                self._of_counted_round[[row.at for row in round.rows]] = copies.own == 0
            else:
                dealer_at, own = self._checked.seating.dealer_rows[at], found[round.number]
                self._result.copies[address] = Copy.of(round, dealer_at, own, hands.log)
        self._shares = Shares(self._checked, shared) if shared else None
        rows = np.flatnonzero(repeated & hands.opens_round)
        if hands.log.has("unchecked_bet"):
            names = (hands.texts(field, rows) for field in ("table", "round"))
            self._result.repeated = set(zip(*names, strict=True))
        if self._settings.is_for_book:
            rows = rows[:0]  # A round that comes twice leaves nobody anything to do.
        repeats = map(overlap.finding_on_repeat, addresses[rows].tolist(), rows.tolist())
        return [*repeats, *(self._shares.own_findings() if self._shares else ())]

    def _counted(self) -> Mask:
        counted = self._own.copy()
        if self._shares:
            counted[self._shares.origins[self._shares.origins >= 0]] = True
        return counted

    def _tally(self) -> Tally:
        hands, checked, shares, counted = self.hands, self._checked, self._shares, self._counted()
        statuses = checked.statuses()
        unchecked = checked.collector.count_unchecked(self._own)
        if shares:
            own = shares.origins >= 0
            statuses[shares.origins[own]] = shares.statuses()[own]
            unchecked += shares.collector.count_unchecked(own)
        # The cells of a ragged row may have slipped, and name no table or dealer at all.
        named = counted & ~np.isin(hands.cells["flaw"].to_numpy(), RAGGED)
        if self._settings.aliases:
            named &= ~hands.unreadable  # Its table or shift may be someone's name.
        tally = count_part(checked, counted, self._of_counted_round, named, self._days, statuses)
        tally.unchecked = unchecked
        staked = ~self._repeated & ~hands.unplayable
        tally.unchecked_bets = staked_in(hands, checked.replay, staked, self._days)
        if self._settings.for_analysis:
            tally.situations = count_situations(checked, counted, self._of_counted_round)
        if self._settings.counts_days:
            days = Column.of(self._days).map(day_name)
            tally.daily = count_days(checked, counted, self._of_counted_round, days, statuses)
        return tally
