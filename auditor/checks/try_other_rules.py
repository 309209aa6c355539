"""Try each finding under the other settings that its check has named."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from auditor.base.columns import Column, group
from auditor.checks.all_checks import run_checks
from auditor.checks.bets import Bets
from auditor.checks.findings import About, Finding
from auditor.checks.open_facts import with_best_reading
from auditor.checks.replay import Replay
from auditor.checks.rule_settings import under, variants_with
from auditor.game.rules import Rules
from auditor.results.codes import Code

_CROWD = 30  # With more rows at a seat, a bet is tried without its neighbours.

_Trial = tuple[tuple[int, ...], Rules]
"""Some rows, and the rules that they are checked under."""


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
    rounds: dict[int, list[int]] = {}
    boxes: dict[int, list[int]] = {}
    columns = (column.tolist() for column in (near, bets.rounds[near], bets.boxes[near]))
    for at, round, box in zip(*columns, strict=True):
        rounds.setdefault(round, []).append(at)
        boxes.setdefault(box, []).append(at)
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
