"""Check one part of a log: screen it, replay what is suspect, and count."""

import threading
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from auditor.base.columns import Mask
from auditor.checks.gaps import stretches_of
from auditor.checks.overlaps.copies import Copy
from auditor.checks.overlaps.fingerprints import Fingerprints, fingerprints_of, has_a_time
from auditor.checks.overlaps.shared_rounds import Overlap, report_repeat
from auditor.checks.replayer import Replayer
from auditor.checks.round import Round
from auditor.config.settings import Settings
from auditor.logs.table.hands import Hands
from auditor.pipeline.retelling import view
from auditor.pipeline.selection import asked_for, gaming_days, in_period
from auditor.pipeline.tabulating import FindingsTable
from auditor.pipeline.tally import Tally, count_part
from auditor.results.views import RoundView

# Replaying is plain Python: two threads that both do much of it only get in each other's way.
_REPLAYING, _MANY_ROWS = threading.Lock(), 10_000


@dataclass
class Checked:
    """What one part yields, or several."""

    findings: list[pa.Table] = field(default_factory=list)
    tally: Tally = field(default_factory=Tally)
    asked_for: list[RoundView] = field(default_factory=list)
    fingerprints: list[Fingerprints] = field(default_factory=list)
    copies: dict[int, Copy] = field(default_factory=dict)
    """The rounds that other logs tell differently, while they are being collected."""
    stretches: list[pa.Table] = field(default_factory=list)
    """For the check on gaps, if it is asked for."""

    def take_over(self, part: "Checked") -> None:
        self.findings.append(part.findings.pop())
        self.tally.add(part.tally)
        self.asked_for += part.asked_for
        self.fingerprints += part.fingerprints
        self.copies |= part.copies
        self.stretches += part.stretches


def check_part(hands: Hands, settings: Settings, overlap: Overlap | None) -> Checked:
    """Check a part. `overlap` is None if the run has no other log that could hold its rounds."""
    return _Part(hands, settings).check(overlap)


class _Part:
    def __init__(self, hands: Hands, settings: Settings) -> None:
        self._hands, self._settings = hands, settings
        self._replayer = Replayer(hands, settings.rulebook, explain=True)
        self._days = gaming_days(hands, settings.period.day_starts)
        self._counted = in_period(hands, self._days, settings.period)
        self._of_counted_round = self._counted.copy()
        self._shared = np.zeros(len(hands), np.bool_)
        self._wanted = np.zeros(len(hands), np.bool_)
        if settings.wanted:
            self._wanted = asked_for(hands, settings.wanted)
        self._findings = FindingsTable(settings, self._days)
        self._checked = Checked()

    def check(self, overlap: Overlap | None) -> Checked:
        replayer, checked, settings = self._replayer, self._checked, self._settings
        outside_period = int((~self._counted).sum())
        if overlap is not None:
            self._check_overlap(overlap)
        counted = self._counted
        replayed = (replayer.suspects | self._wanted) & counted & ~self._shared
        with _REPLAYING if replayed.sum() > _MANY_ROWS else nullcontext():
            for round in replayer.rounds(replayed):
                self._add(round)
            for round in replayer.overflowing_shoes(replayed, self._of_counted_round):
                self._findings.add(round)
        checked.findings.append(self._findings.finish())
        checked.tally = tally = count_part(
            replayer.verdicts,
            counted,
            self._of_counted_round,
            self._days,
            replayer.statuses,
            settings.aliases,
        )
        tally.outside_period, tally.conflicting_rounds = outside_period, replayer.conflicting_rounds
        tally.unchecked_side_bets = replayer.unchecked_side_bets + replayer.side_bets.unchecked(
            counted & ~replayed & ~self._shared
        )
        if settings.check_gaps:
            stretches, tally.unnumbered_rounds = stretches_of(
                replayer.verdicts, self._of_counted_round, self._days, settings.period.day_starts
            )
            checked.stretches.append(stretches)
        return checked

    def _add(self, round: Round) -> None:
        self._findings.add(round)
        if self._wanted[round.first.place] and round.rows:
            self._checked.asked_for.append(view(round, self._settings))

    def _check_overlap(self, overlap: Overlap) -> None:
        """Take the fingerprints, and deal with the rounds that other logs are known to hold."""
        hands, replayer = self._hands, self._replayer
        prints = fingerprints_of(replayer.verdicts, replayer.out_of_order)
        known = has_a_time(hands) & self._counted
        self._checked.fingerprints.append(prints.take(np.unique(hands.rounds[known])))

        def rows_of(contents: Iterable[int]) -> Mask:
            return known & np.isin(prints.content, np.fromiter(contents, np.uint64))[hands.rounds]

        def content_of(round: Round) -> int:
            return int(prints.content[hands.rounds[round.first.place]])

        repeated, self._shared = rows_of(overlap.repeated), rows_of(overlap.differing)
        self._counted &= ~repeated & ~self._shared
        self._of_counted_round &= self._counted
        for round in replayer.plain(np.flatnonzero(repeated)):
            report_repeat(round, overlap.original_of(content_of(round)))
            self._findings.add(round)
        for alone in replayer.untallied(self._shared):
            if copies := overlap.differing[content_of(alone)]:
                self._add(share := replayer.share(alone, copies))
                self._counted[[row.place for row in share.rows]] = True
                self._of_counted_round[[row.place for row in alone.rows]] = copies.own == 0
            else:
                self._checked.copies[content_of(alone)] = Copy.of(alone)
