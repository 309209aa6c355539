"""Check one part of a log, and try its findings under the other settings that they name."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from auditor.base.columns import Column, Ints, Mask, anywhere, group, grouped
from auditor.base.threads import lazy
from auditor.checks.all_checks import run_checks, with_best_reading
from auditor.checks.bets import Bets
from auditor.checks.dealer import check_order
from auditor.checks.findings import About, Finding, Status
from auditor.checks.other_rules import under, variants_with
from auditor.checks.replay import Replay
from auditor.checks.seating import Seating, seating_of
from auditor.checks.shoes import Dealt, dealt_in
from auditor.config.in_force import as_played
from auditor.game.rulebook import Rulebook
from auditor.game.rules import Rules
from auditor.logs.events.hands import EventHands
from auditor.logs.table.hands import Hands
from auditor.results.codes import Code

_CROWD = 30  # With more rows at a seat, a bet is tried without its neighbours.

_Trial = tuple[tuple[int, ...], Rules]
"""Some rows, and the rules that they are checked under."""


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


def with_confirmed_rules(findings: list[Finding], bets: Bets) -> list[Finding]:
    """Return the findings with only the settings that give their rows fewer findings.

    There must be fewer with the same code and fewer in all, and no more bets left unchecked.
    """
    to_try = {number: each for number, each in enumerate(findings) if each.other_rules}
    trials: dict[_Trial, int] = {}
    plans = []
    for finding, rows in zip(to_try.values(), _scopes(to_try.values(), bets), strict=True):
        rules = bets.rules[finding.at]
        named = chain(finding.other_rules, *map(variants_with, finding.other_rules))
        others = {other: under(rules, other) for other in named}
        tried = {
            other: trials.setdefault((rows, changed), len(trials))
            for other, changed in others.items()
            if changed != rules
        }
        plans.append((trials.setdefault((rows, rules), len(trials)) if tried else -1, tried))
    by_code, in_all, unchecked = _count_findings(list(trials), bets)
    confirmed = findings.copy()
    for (number, finding), (before, tried) in zip(to_try.items(), plans, strict=True):
        explaining = [
            other
            for other, after in tried.items()
            if by_code[after, finding.code] < by_code[before, finding.code]
            and in_all[after] < in_all[before]
            and unchecked[after] <= unchecked[before]
        ]
        confirmed[number] = finding._replace(other_rules=explaining)
    return confirmed


def _scopes(findings: Collection[Finding], bets: Bets) -> Iterator[tuple[int, ...]]:
    """Yield the rows that each finding depends on. A seat can be judged without its neighbours."""
    near = np.flatnonzero(np.isin(bets.rounds, bets.rounds[[each.at for each in findings]]))
    rounds = grouped(near.tolist(), bets.rounds.item)
    boxes = grouped(near.tolist(), bets.boxes.item)
    for finding in findings:
        box = boxes[bets.boxes[finding.at]]
        if finding.about is About.ROUND:
            yield tuple(rounds[bets.rounds[finding.at]])
        else:
            yield tuple(box if len(box) <= _CROWD else finding.account or [finding.at])


def _count_findings(
    trials: list[_Trial], bets: Bets
) -> tuple[Counter[tuple[int, Code]], Counter[int], Counter[int]]:
    """Check all trials at once, each as a round, and count findings and unchecked bets."""
    if not trials:
        return Counter(), Counter(), Counter()
    numbers = np.repeat(np.arange(len(trials)), [len(rows) for rows, _ in trials])
    taken = bets.take(np.array([at for rows, _ in trials for at in rows]))
    apart = replace(
        taken,
        rules=Column.listing(rules for _, rules in trials).take(numbers),
        possible_rules=Column.repeating((), len(numbers)),
        rounds=numbers,
        boxes=group(numbers, taken.boxes),
        seats=group(numbers, taken.seats),
        hands=group(numbers, taken.hands),
    )
    collector = run_checks(Replay(with_best_reading(apart)))
    found = numbers[[finding.at for finding in collector.findings]].tolist()
    by_code = Counter(zip(found, (each.code for each in collector.findings), strict=True))
    unchecked = Counter(
        trial for *_, rows in collector.unchecked for trial in numbers[rows].tolist()
    )
    return by_code, Counter(found), unchecked
