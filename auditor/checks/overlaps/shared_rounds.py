"""Audit one log's share of a round that stands in several.

Every such log replays the same completed round. It keeps the findings on the bets that no earlier
copy holds, and the first copy also keeps those about the whole round, so nothing counts twice.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from auditor.base.columns import Hashes
from auditor.base.phrases import Phrase, say
from auditor.checks.overlaps.copies import Copy, Together, is_about_the_record, key_of
from auditor.checks.round import About, Finding, Round, Status
from auditor.logs.table.rows import Recorded
from auditor.results.codes import Code


class Copies(NamedTuple):
    all: Sequence[Copy]
    own: int


class Overlap(NamedTuple):
    """The rounds of one log that others hold too, by the content of their fingerprints."""

    repeated: Hashes = np.zeros(0, np.uint64)
    """Those that say just what an earlier log does, sorted."""
    originals: Sequence[str] = ()
    """That log, for each of them."""
    differing: Mapping[int, Copies | None] = {}
    """The others. They have None until all the copies have been collected."""

    def original_of(self, content: int) -> str:
        return self.originals[int(np.searchsorted(self.repeated, np.uint64(content)))]


def report_repeat(round: Round, original: str) -> None:
    """Make it the round's only finding that an earlier log says the same."""
    message = say("This round also stands in {file}, and is counted only there.", file=original)
    round.findings = [_about_overlap(Code.DUPLICATE_ROUND, round, message)]


def _about_overlap(code: Code, round: Round, message: Phrase) -> Finding:
    return Finding(code, round.first, message, About.ROUND, subject="overlap")


def share_of(alone: Round, copies: Copies, replay: Callable[[Recorded], Round]) -> Round:
    """Return the round with the rows, findings and statuses that count in one log.

    `alone` is the round as that log has it.
    """
    together, own = Together(copies.all), copies.own
    # Rows of other logs get negative places, which no row of this part has.
    rows = {
        bet: bet.row if bet.owner == own else bet.row._replace(place=-number)
        for number, bet in enumerate(together.bets, 1)
        if copies.all[bet.owner].has_money == alone.log.has_money
    }
    agreed = [row for bet, row in rows.items() if not together.is_disputed(bet)]
    if agreed:
        round = replay(Recorded(agreed, alone.events))
    else:
        round = replace(alone, findings=[], statuses={}, bets={}, extras={}, unchecked_side_bets=[])
    round.findings = [
        *_of_the_play(round.findings, alone, copies),
        *_of_the_record(alone, copies),
        *_of_overlap(alone, together, own),
    ]
    round.rows = [row for bet, row in rows.items() if bet.owner == own]
    round.statuses = {place: status for place, status in round.statuses.items() if place >= 0}
    round.unchecked_side_bets = [each for each in round.unchecked_side_bets if each[0] >= 0]
    faulted = [set(copy.of_the_record.values()) for copy in copies.all]
    for bet, row in rows.items():
        if bet.owner == own and together.is_disputed(bet):
            round.mark([row], Status.UNVERIFIED)
        elif bet.owner == own and any(at in faulted[copy] for copy, at in bet.places.items()):
            round.mark([row], Status.FLAGGED)
    round.first, round.alone = alone.first, alone
    return round


def _of_the_play(findings: Iterable[Finding], alone: Round, copies: Copies) -> Iterable[Finding]:
    # Bets with sums and bets without are replayed apart, each in the first log of their kind.
    earlier = copies.all[: copies.own]
    is_first_of_kind = all(copy.has_money != alone.log.has_money for copy in earlier)
    for finding in findings:
        if is_about_the_record(finding):
            continue
        if finding.about is not About.ROUND:
            if finding.row.place >= 0:
                yield finding._replace(rows=[row for row in finding.rows if row.place >= 0])
        elif not earlier or (is_first_of_kind and finding.listed):
            yield finding._replace(row=alone.first)


def _of_the_record(alone: Round, copies: Copies) -> Iterable[Finding]:
    reported = {key for copy in copies.all[: copies.own] for key in copy.of_the_record}
    own = filter(is_about_the_record, alone.findings)
    return (finding for finding in own if key_of(finding) not in reported)


def _of_overlap(alone: Round, together: Together, own: int) -> Iterable[Finding]:
    elsewhere = [bet for bet in together.bets if own in bet.places and bet.owner != own]
    if own in together.disputes:
        yield _about_overlap(Code.ROUND_CONFLICT, alone, together.disputes[own])
    elif elsewhere:
        message = say(
            "This round also stands in {file}. The copies were audited together, and each bet "
            "is counted once.",
            file=together.copies[elsewhere[0].owner].log,
        )
        yield _about_overlap(Code.DUPLICATE_ROUND, alone, message)
