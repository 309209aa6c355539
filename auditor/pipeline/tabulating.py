"""Findings as a table, so that a million of them fit in memory."""

import heapq
import json
from operator import attrgetter
from typing import Any

import pyarrow as pa

from auditor.base.cards import spell
from auditor.base.columns import Ints
from auditor.base.money import sums_as_text, to_text
from auditor.base.phrases import Phrase
from auditor.checks.event_lines import EventLines
from auditor.checks.round import About, Finding, Listed, Round
from auditor.config.privacy import Aliases, without_quotations
from auditor.config.settings import Settings
from auditor.logs.cells.times import Has, day_name, iso
from auditor.logs.events.timeline import Happening
from auditor.logs.table.log import Log
from auditor.logs.table.rows import Row
from auditor.pipeline.identity import Identity
from auditor.pipeline.retelling import view, without_free_text
from auditor.results.codes import CATALOGUE
from auditor.results.findings import (
    EXPLAINED_BY,
    FINDINGS,
    FORMER_IDS,
    MOST_DRAWN,
    VIEW,
    with_fewer_views,
)

_FINDINGS_AT_ONCE = 10_000
# Whether a finding is about one round, one seat, one hand and one player.
_SCOPES = {
    About.SHOE: (False, False, False, False),
    About.ROUND: (True, False, False, False),
    About.SEAT: (True, True, False, False),
    About.HAND: (True, True, True, False),
    About.ACCOUNT: (True, True, True, True),
    About.BET: (True, True, True, True),
}
_STAFF = ("dealer", "supervisor", "shift")


class FindingsTable:
    def __init__(self, settings: Settings, days: Ints) -> None:
        self._settings = settings
        self._days = days
        self._drawn: list[tuple[int, int]] = []
        self._worded: dict[int, tuple[Phrase, str]] = {}
        self._records: list[dict[str, Any]] = []
        self._batches: list[pa.RecordBatch] = []

    def add(self, round: Round) -> None:
        if not round.findings:
            return
        identity = Identity(round)
        # What holds for the whole round may be written on one of its rows only.
        whole = [row for row in round.rows if not row.damage]
        staff = {name: next(filter(None, map(attrgetter(name), whole)), "") for name in _STAFF}
        shared = {
            "gaming_day": day_name(int(self._days[round.first.place])) or None,
            VIEW: json.dumps(view(round, self._settings)) if self._may_be_drawn(round) else None,
        }
        events = EventLines(round) if round.events else None
        for finding in round.findings:
            place = events.at_fault(finding) if events else finding.row
            record = self._record(round, identity.of(finding), staff, finding, place)
            record.update(shared)
            self._records.append(record)
        if len(self._records) >= _FINDINGS_AT_ONCE:
            self._flush()

    def _may_be_drawn(self, round: Round) -> bool:
        """Whether the round is among the largest so far. Retelling the others would be wasted."""
        if not (self._settings.draw_rounds and round.rows):
            return False
        wrong = (each for finding in round.findings for each in finding.listed or (finding,))
        sizes = (
            abs(each.paid - each.due)
            for each in wrong
            if each.paid is not None and each.due is not None
        )
        rank = (sum(sizes), -round.first.line)
        if len(self._drawn) < MOST_DRAWN:
            heapq.heappush(self._drawn, rank)
            return True
        return heapq.heappushpop(self._drawn, rank) != rank

    def _word(self, message: Phrase) -> str:
        """The checks hand out one phrase for equal cases. Holding it keeps its id its own."""
        if id(message) not in self._worded:
            self._worded[id(message)] = message, self._settings.language.word(message)
        return self._worded[id(message)][1]

    def finish(self) -> pa.Table:
        self._flush()
        return with_fewer_views(pa.Table.from_batches(self._batches, FINDINGS))

    def _flush(self) -> None:
        records = pa.array(self._records, pa.struct(FINDINGS))
        self._batches.append(pa.RecordBatch.from_struct_array(records))
        self._records = []
        if len(self._worded) > 2 * _FINDINGS_AT_ONCE:
            self._worded.clear()

    def _record(
        self,
        round: Round,
        ids: list[str],
        staff: dict[str, Any],
        finding: Finding,
        place: Row | Happening,
    ) -> dict[str, Any]:
        row, about, message = finding.row, finding.about, finding.message
        aliases = self._settings.aliases
        if aliases.key:
            row = without_free_text(row)
            message = without_quotations(message)
        of_round, of_seat, of_hand, of_bet = _SCOPES[about]
        own_time = place.time.has & Has.CLOCK and (round.events or of_seat)
        listed = finding.listed
        currencies = {each.row.currency for each in listed} if listed else {row.currency}
        return {
            "id": ids[0],
            FORMER_IDS: ids[1:] or None,
            "code": finding.code,
            "severity": CATALOGUE[finding.code].severity,
            "file": round.log.file,
            "sheet": round.log.sheet,
            "line": place.line,
            "time": iso(place.time if own_time else round.time),
            "table": row.table or None,
            "shoe": row.shoe or None,
            "round": row.round or None,
            "seat": (of_seat and round.log.seat_name(row.seat)) or None,
            "hand": (of_hand and row.hand) or None,
            "dealer": aliases.of(row.dealer or staff["dealer"]) or None,
            "supervisor": aliases.of(row.supervisor or staff["supervisor"]) or None,
            "shift": row.shift or staff["shift"] or None,
            "player": (of_bet and aliases.of(row.player)) or None,
            "player_cards": (of_hand and spell(row.cards)) or None,
            "decisions": (of_hand and " ".join(row.decisions)) or None,
            "dealer_cards": (of_round and spell(round.dealer_cards or row.dealer_cards)) or None,
            "currency": (len(currencies) == 1 and currencies.pop()) or None,
            "bet": _amount(row.bet if of_bet else None),
            **sums_as_text(finding.paid, finding.due),
            "message": self._word(message),
            "note": row.note or None,
            "hands": [_listed(each, round.log, aliases) for each in listed] if listed else (),
            EXPLAINED_BY: finding.explained_by,
        }


def _amount(units: int | None) -> str | None:
    return None if units is None else to_text(units)


def _listed(listed: Listed, log: Log, aliases: Aliases) -> dict[str, Any]:
    row, (least, most) = listed.row, listed.bounds or (None, None)
    return {
        "line": row.line,
        "seat": log.seat_name(row.seat) or None,
        "hand": row.hand or None,
        "player": aliases.of(row.player) or None,
        "player_cards": spell(row.cards),
        "currency": row.currency or None,
        **sums_as_text(listed.paid, listed.due),
        "least_due": _amount(least),
        "most_due": _amount(most),
    }
