"""Run every check that needs no other part on one part of a log."""

from collections.abc import Iterable

import numpy as np

from auditor.base.columns import Ints, Mask, anywhere
from auditor.base.threads import lazy
from auditor.checks.all_checks import run_checks
from auditor.checks.bets import Bets
from auditor.checks.findings import Finding, Status
from auditor.checks.open_facts import with_best_reading
from auditor.checks.order import check_order
from auditor.checks.replay import Replay
from auditor.checks.seating import Seating, seating_of
from auditor.checks.shoes import Dealt, dealt_in
from auditor.checks.try_other_rules import with_confirmed_rules
from auditor.config.in_force import as_played
from auditor.game.rulebook import Rulebook
from auditor.logs.events.hands import EventHands
from auditor.logs.table.hands import Hands
from auditor.results.codes import Code


class CheckedBets:
    """Some seated bets, with all that the checks have made of them."""

    def __init__(self, bets: Bets, seating: Seating) -> None:
        self._bets, self.seating = bets, seating
        self.replay = Replay(with_best_reading(bets))
        self.collector = run_checks(self.replay)

    @property
    def findings(self) -> list[Finding]:
        """All findings. Their `other_rules` have not been tried."""
        return self.seating.collector.findings + self.collector.findings

    def explained_findings(self) -> list[Finding]:
        """Return all findings, each with the other settings that would make it vanish."""
        return self.seating.collector.findings + with_confirmed_rules(
            self.collector.findings, self._bets
        )

    def statuses(self) -> Ints:
        """Return the `Status` of each row."""
        unverified = self.seating.collector.unverified | self.collector.unverified
        flagged = self.seating.collector.flagged | self.collector.flagged
        ends = (Status.UNVERIFIED, Status.FLAGGED, Status.VOID)
        return np.select([unverified, flagged, self.seating.void], ends, Status.VERIFIED)


class Checked(CheckedBets):
    """The checked bets of one part of a log."""

    def __init__(self, hands: Hands, rulebook: Rulebook) -> None:
        hands, self.in_force = as_played(hands, rulebook)
        self.hands, seating = hands, seating_of(hands)
        super().__init__(Bets.of_part(hands, seating, self.in_force), seating)
        if hands.log.rows_without_round:
            # A row that has lost its round can only excuse a finding, so only those are looked at.
            before = seating.count_uncertain()
            seating.resolve_rounds(hands, self.rounds_with(self.collector.findings))
            if seating.count_uncertain() != before:
                super().__init__(Bets.of_part(hands, seating, self.in_force), seating)
        if isinstance(hands, EventHands):
            check_order(hands, self.in_force, seating.collector)

    def rounds_with(self, findings: Iterable[Finding]) -> Mask:
        """Return all the rows of the rounds that some findings stand in."""
        rows = np.zeros(len(self.hands), np.bool_)
        rows[[finding.at for finding in findings]] = True
        return anywhere(rows, self.hands.rounds)

    @lazy
    def disputed(self) -> Mask:
        """The rounds whose rows contradict each other."""
        findings = self.seating.collector.findings
        return self.rounds_with(each for each in findings if each.code is Code.ROUND_CONFLICT)

    @property
    def misnumbered(self) -> Mask:
        """The disputed rounds that no other rules would explain, and that may be two rounds."""
        findings = (each for each in self.seating.collector.findings if not each.other_rules)
        return self.rounds_with(each for each in findings if each.code is Code.ROUND_CONFLICT)

    def from_shoes(self, reported: Mask, counted: Mask) -> Dealt | None:
        """Return what was dealt from the shoes. A finding may stand only in a `counted` round."""
        # If a round's own findings are not reported, what is wrong with it must not show here.
        faulty = (self.rounds_with(self.findings) | self.seating.resolved) & ~reported
        doubtful = self.disputed | faulty | self.in_force.in_doubt
        return dealt_in(self.hands, self.seating, self.replay.rules, doubtful, counted)
