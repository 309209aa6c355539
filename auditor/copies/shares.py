"""Audit one log's share of a round that stands in several.

Every such log replays the same merged round. It keeps the findings on the bets that no earlier
copy holds, and the first copy also keeps those about the whole round, so nothing counts twice.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from auditor.base.cards import Cards
from auditor.base.columns import Column, highest, one_of_each
from auditor.base.phrases import Phrase, say
from auditor.checks.bets import Bets
from auditor.checks.checked import Checked, CheckedBets
from auditor.checks.findings import About, Finding
from auditor.checks.seating import Round, Seating
from auditor.copies.merge import OF_DAMAGE, Copy, MergedRound, SharedBet, is_about_the_record
from auditor.game.rulebook import in_currency
from auditor.logs.table.log import Log
from auditor.logs.table.rows import Row, by_content, first_of
from auditor.results.codes import Code


class Copies(NamedTuple):
    """All the copies of a round, and which of them is this log's."""

    all: Sequence[Copy]
    own: int


class Overlap(NamedTuple):
    """The rounds of one log that others hold too, by their addresses in its index."""

    repeated: dict[int, str]
    """The rounds that count only in another log, with its name."""
    differing: dict[int, Copies | None]
    """The rounds whose copies differ, with None until those have been collected."""

    def finding_on_repeat(self, address: int, at: int) -> Finding:
        """Return the only finding of a round that counts in another log."""
        original = self.repeated[address]
        message = say("This round also stands in {file}, and is counted only there.", file=original)
        return _about_overlap(Code.DUPLICATE_ROUND, at, message)


def _about_overlap(code: Code, at: int, message: Phrase) -> Finding:
    return Finding(code, at, message, About.ROUND, subject="overlap")


class Shares(CheckedBets):
    """Checks the merged rounds of one part, and keeps what counts in this log."""

    def __init__(self, part: Checked, shared: Sequence[tuple[Round, Copies]]) -> None:
        log, rounds = part.hands.log, {round.number: round for round, _ in shared}
        self._copies = {round.number: copies for round, copies in shared}
        self._merged = {number: MergedRound(copies.all) for number, copies in self._copies.items()}
        # Bets with sums and bets without are checked apart, each in the logs of their kind.
        bets = [
            (number, bet)
            for number, merged in self._merged.items()
            for bet in merged.bets
            if merged.copies[bet.owner].has_money == log.has_money
        ]
        self._rows = [bet.row._replace(at=at) for at, (_, bet) in enumerate(bets)]
        self.origins = np.array(
            [bet.row.at if bet.owner == self._copies[n].own else -1 for n, bet in bets], int
        )
        """For each merged row, its row in the part, or -1 if another log counts it."""
        self.rounds = np.array([number for number, _ in bets], int)

        seating = self._seat(bets, rounds, log)
        rules = Column.listing(
            in_currency(part.in_force.of_rounds[rounds[number].rows[0].at], bet.row.currency)
            for number, bet in bets
        )
        super().__init__(Bets.of_rows(self._rows, self.rounds, seating, log, rules), seating)

    def places_of(self, number: int) -> list[str]:
        """Return where the copies of a round stand, if it is one of the merged rounds."""
        copies = self._copies[number].all if number in self._copies else ()
        return [f"{copy.log}:{copy.rows[0].line}" for copy in copies]

    def own_findings(self) -> Iterator[Finding]:
        """Yield the findings that count in this log, each on a row of the part."""
        found: dict[int, list[Finding]] = defaultdict(list)
        for finding in self.explained_findings():
            found[self.rounds[finding.at]].append(finding)
        rows = one_of_each(self.rounds)
        dealers = dict(
            zip(self.rounds[rows].tolist(), self._bets.dealer_cards.at(rows), strict=True)
        )
        for number in self._copies:
            yield from self._share(number, found[number], dealers.get(number, ()))

    def _seat(
        self, bets: list[tuple[int, SharedBet]], rounds: Mapping[int, Round], log: Log
    ) -> Seating:
        seating = Seating(len(bets))
        agreed: dict[int, list[Row]] = {}
        for row, (number, bet) in zip(self._rows, bets, strict=True):
            merged = self._merged[number]
            seating.collector.unverified[row.at] = bool(row.damage) or merged.is_disputed(bet)
            seating.collector.flagged[row.at] = any(
                at in merged.copies[copy].rows_at_fault.values() for copy, at in bet.rows.items()
            )
            if not merged.is_disputed(bet):
                agreed.setdefault(number, []).append(row)
        for number, rows in agreed.items():
            seating.resolve(rounds[number]._replace(rows=sorted(rows, key=by_content)), log)
        seating.dealer_rows = highest(seating.dealer_rows, self.rounds)[self.rounds]
        return seating

    def _share(self, number: int, found: list[Finding], dealer: Cards) -> Iterator[Finding]:
        def on(row: Row, finding: Finding) -> Finding:
            completed = row._replace(dealer_cards=dealer) if dealer else None
            return finding._replace(at=row.at, completed=completed)

        copies, merged = self._copies[number], self._merged[number]
        own, earlier = copies.all[copies.own], copies.all[: copies.own]
        first = first_of(own.rows)
        is_first_of_kind = all(copy.has_money != own.has_money for copy in earlier)
        for finding in found:
            row, origin = self._rows[finding.at], int(self.origins[finding.at])
            if is_about_the_record(finding, row):
                continue
            if finding.about is About.ROUND:
                if not earlier or (is_first_of_kind and finding.listed):
                    yield on(first, finding)
            elif origin >= 0:
                account = [at for at in self.origins[list(finding.account)].tolist() if at >= 0]
                yield on(row._replace(at=origin), finding._replace(account=account))

        reported = {
            key
            for nth, copy in enumerate(earlier)
            for key, at in copy.rows_at_fault.items()
            if (nth, at) not in merged.mended
        }
        rows = {row.at: row for row in own.rows}
        for key, finding in own.record_findings:
            is_mended = finding.code in OF_DAMAGE and (copies.own, finding.at) in merged.mended
            if key not in reported and not is_mended:
                yield on(rows[finding.at], finding)
        if overlap := _of_overlap(merged, copies.own):
            yield on(first, overlap)


def _of_overlap(merged: MergedRound, own: int) -> Finding | None:
    if own in merged.disputes:
        return _about_overlap(Code.ROUND_CONFLICT, -1, merged.disputes[own][0].message)
    elsewhere = [
        bet
        for bet in merged.bets
        if own in bet.rows.keys() | bet.unreadable_in and bet.owner != own
    ]
    if not elsewhere:
        return None
    message = say(
        "This round also stands in {file}. The copies were audited together, and each bet "
        "is counted once.",
        file=merged.copies[elsewhere[0].owner].log,
    )
    return _about_overlap(Code.DUPLICATE_ROUND, -1, message)
