"""A finding's id: made of what the finding is about, and of nothing that re-saving changes.

Review files refer to findings by these ids, so what goes into them must never change.
"""

from collections.abc import Iterable

from auditor.base.cards import spell
from auditor.base.threads import lazy
from auditor.checks.round import About, Finding, Round, time_of
from auditor.logs.cells.times import MINUTE
from auditor.logs.table.rows import Row
from auditor.results.findings import BETWEEN_PARTS, digest

_MOST_IDS = 8


class Identity:
    """Gives ids to the findings of one round."""

    def __init__(self, round: Round) -> None:
        round = round.alone or round
        self._rows, first, time = round.rows, round.first, round.time
        self._by_place = {row.place: row for row in round.rows_for_ids or round.rows}
        if round.rows_for_ids:
            self._rows = [self._by_place[row.place] for row in round.rows]
            first, time = self._by_place[first.place], time_of(self._rows)
        # Excel drops seconds and leading zeros when it saves a CSV file.
        minute = time.as_written // MINUTE if time.has else ""
        names = (name.lstrip("0") for name in (first.table, first.shoe, first.round))
        self._round = "\x1f".join([str(minute), *names, spell(round.dealer_cards)])
        self._evidence = {row.place: _evidence(row) for row in self._rows}
        self._ranks: dict[int, int] = {}
        self._equal_bets: dict[str, int] = {}
        for place, evidence in self._evidence.items():
            self._ranks[place] = self._equal_bets[evidence] = self._equal_bets.get(evidence, 0) + 1

    def of(self, finding: Finding) -> list[str]:
        """Return the finding's id, and then any others that version 1.0 may have given it.

        That version made the id of an account with no seat from whichever row stood first.
        """
        rows = finding.rows if finding.rows and not self._row(finding.row).seat else [finding.row]
        examples = {self._evidence[row.place]: self._row(row) for row in rows}
        start = [self._round, finding.code, finding.subject, f"{finding.paid} {finding.due}"]
        return [
            digest([*start, *self._about(finding.about, examples[evidence])])
            for evidence in sorted(examples)[:_MOST_IDS]
        ]

    def _row(self, row: Row) -> Row:
        return self._by_place[row.place]

    def _about(self, about: About, row: Row) -> Iterable[str]:
        if about is About.BET:
            # The rank tells equal bets apart without names, which an id must not betray. With
            # their number, none moves up into another's id when that one's row is corrected.
            evidence = self._evidence[row.place]
            return evidence, f"{self._ranks[row.place]} of {self._equal_bets[evidence]}"
        if about in (About.ROUND, About.SHOE):
            return sorted(self._evidence.values())
        hand = [row.hand.lstrip("0"), spell(row.cards)] if about is About.HAND else []
        return "seat", *hand, self._at_seats[row.seat] if row.seat else self._evidence[row.place]

    @lazy
    def _at_seats(self) -> dict[str, str]:
        """The evidence of all the rows at each seat."""
        seats: dict[str, list[str]] = {}
        for row in self._rows:
            seats.setdefault(row.seat, []).append(self._evidence[row.place])
        return {seat: BETWEEN_PARTS.join(sorted(rows)) for seat, rows in seats.items()}


def _evidence(row: Row) -> str:
    names = f"{row.seat.lstrip('0')}\x1f{row.hand.lstrip('0')}"
    play = f"{spell(row.cards)}\x1f{' '.join(row.decisions)}\x1f{spell(row.dealer_cards)}"
    stakes = f"{row.bet} {row.double or 0} {row.insurance or 0}"
    # Where no sum shows how a hand was settled, its word does.
    settled = row.result if row.payout is None else row.payout
    return f"{names}\x1f{play}\x1f{stakes} {settled} {row.insurance_payout or 0}"
