"""Audit one log's share of a round that stands in several.

Every such log replays the same completed round. It keeps the findings on the bets that no earlier
copy holds, and the first copy also keeps those about the whole round, so nothing counts twice.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from auditor.base.cards import Cards
from auditor.base.columns import Column, highest, one_of_each
from auditor.base.phrases import Phrase, say
from auditor.checks.all_checks import run_checks
from auditor.checks.bets import Bets
from auditor.checks.ledger import About, Finding
from auditor.checks.open_facts import with_best_reading
from auditor.checks.replay import Replay
from auditor.checks.seating import Seating
from auditor.checks.try_other_rules import with_confirmed_rules
from auditor.copies.merge import OF_DAMAGE, Alone, Copy, SharedBet, Together, is_about_the_record
from auditor.game.rulebook import in_currency
from auditor.game.rules import Rules
from auditor.logs.events.timeline import Happening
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
    """These count only in the log that is named."""
    differing: dict[int, Copies | None]
    """The others have None until all their copies have been collected."""

    def finding_on_repeat(self, address: int, at: int) -> Finding:
        """Return the only finding of a round that counts in another log."""
        original = self.repeated[address]
        message = say("This round also stands in {file}, and is counted only there.", file=original)
        return _about_overlap(Code.DUPLICATE_ROUND, at, message)


def _about_overlap(code: Code, at: int, message: Phrase) -> Finding:
    return Finding(code, at, message, About.ROUND, subject="overlap")


class Shares:
    """Checks some completed rounds of one part, and keeps what counts in this log."""

    def __init__(
        self, rounds: Mapping[int, tuple[Alone, Copies]], log: Log, rules_of: Mapping[int, Rules]
    ) -> None:
        """The rounds and their rules come under their numbers in the part."""
        self.places = {
            number: [f"{copy.log}:{copy.rows[0].line}" for copy in copies.all]
            for number, (_, copies) in rounds.items()
        }
        """For each round, this says where its copies stand."""
        merged = {number: Together(copies.all) for number, (_, copies) in rounds.items()}
        # Bets with sums and bets without are checked apart, each in the logs of their kind.
        bets = [
            (number, bet)
            for number, together in merged.items()
            for bet in together.bets
            if together.copies[bet.owner].has_money == log.has_money
        ]
        self._rows = [bet.row._replace(at=at) for at, (_, bet) in enumerate(bets)]
        self.origins = np.array(
            [bet.row.at if bet.owner == rounds[number][1].own else -1 for number, bet in bets], int
        )
        """For each completed row, this is its row in the part, or -1 if another log counts it."""
        self.rounds = np.array([number for number, _ in bets], int)

        seating = self._seat(bets, merged, {n: each[0].events for n, each in rounds.items()}, log)
        rules = Column.listing(
            in_currency(rules_of[number], bet.row.currency) for number, bet in bets
        )
        completed = Bets.of_rows(self._rows, self.rounds, seating, log, rules)
        self.replay = Replay(with_best_reading(completed))
        self.ledger = run_checks(self.replay)
        self.statuses = seating.statuses(self.ledger)

        found: dict[int, list[Finding]] = {number: [] for number in rounds}
        for finding in seating.ledger.findings + with_confirmed_rules(
            self.ledger.findings, completed
        ):
            found[self.rounds[finding.at]].append(finding)
        rows = one_of_each(self.rounds)
        dealers = dict(
            zip(self.rounds[rows].tolist(), completed.dealer_cards.at(rows), strict=True)
        )
        self.findings = [
            finding
            for number, (alone, copies) in rounds.items()
            for finding in self._share(
                alone, copies, merged[number], found[number], dealers.get(number, ())
            )
        ]

    def _seat(
        self,
        bets: list[tuple[int, SharedBet]],
        merged: Mapping[int, Together],
        events: Mapping[int, Sequence[Happening]],
        log: Log,
    ) -> Seating:
        seating = Seating(len(bets))
        agreed: dict[int, list[Row]] = {}
        for row, (number, bet) in zip(self._rows, bets, strict=True):
            together = merged[number]
            seating.ledger.unverified[row.at] = bool(row.damage) or together.is_disputed(bet)
            seating.ledger.flagged[row.at] = any(
                at in together.copies[copy].of_the_record.values() for copy, at in bet.rows.items()
            )
            if not together.is_disputed(bet):
                agreed.setdefault(number, []).append(row)
        for number, rows in agreed.items():
            seating.untangle(sorted(rows, key=by_content), events[number], log)
        seating.dealer_rows = highest(seating.dealer_rows, self.rounds)[self.rounds]
        return seating

    def _share(
        self, alone: Alone, copies: Copies, together: Together, found: list[Finding], dealer: Cards
    ) -> Iterator[Finding]:
        """Yield the findings of one round that count in this log, each on a row of the part."""

        def on(row: Row, finding: Finding) -> Finding:
            completed = row._replace(dealer_cards=dealer) if dealer else None
            return finding._replace(at=row.at, completed=completed)

        first, earlier = first_of(alone.rows), copies.all[: copies.own]
        has_money = copies.all[copies.own].has_money
        is_first_of_kind = all(copy.has_money != has_money for copy in earlier)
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
            for number, copy in enumerate(earlier)
            for key, at in copy.of_the_record.items()
            if (number, at) not in together.mended
        }
        rows = {row.at: row for row in alone.rows}
        for key, finding in alone.of_the_record():
            is_mended = finding.code in OF_DAMAGE and (copies.own, finding.at) in together.mended
            if key not in reported and not is_mended:
                yield on(rows[finding.at], finding)
        if overlap := _of_overlap(together, copies.own):
            yield on(first, overlap)


def _of_overlap(together: Together, own: int) -> Finding | None:
    if own in together.disputes:
        return _about_overlap(Code.ROUND_CONFLICT, -1, together.disputes[own].message)
    elsewhere = [
        bet
        for bet in together.bets
        if own in bet.rows.keys() | bet.unreadable_in and bet.owner != own
    ]
    if not elsewhere:
        return None
    message = say(
        "This round also stands in {file}. The copies were audited together, and each bet "
        "is counted once.",
        file=together.copies[elsewhere[0].owner].log,
    )
    return _about_overlap(Code.DUPLICATE_ROUND, -1, message)
