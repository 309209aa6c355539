"""Find the rules that best explain a log, by auditing it under one other setting after another."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from auditor.base.columns import Column
from auditor.base.vocabulary import table_key, usual_spellings
from auditor.checks.checked import Checked
from auditor.checks.findings import Setting
from auditor.checks.misread_payouts import SIZEABLE
from auditor.checks.other_rules import CHIPS, each_value, setting, under
from auditor.checks.shoes import count_shoes
from auditor.game.built_in import SIDE_BETS
from auditor.game.pay_tables import BUILT_IN_ODDS
from auditor.game.rulebook import Change, Rulebook, changed, reset_by
from auditor.game.rules import Rules, flat_settings
from auditor.logs.table.hands import Hands
from auditor.results.audit import Inferred, TriedSetting

_HANDS_PER_SLIP = 2_000
"""A setting must explain more findings than slips would: one in so many hands, and at least two."""
_MOST_ROUNDS_OF_SEARCH = 6
_MOST_PROPOSALS = 12
_BLACKJACKS_TO_SHOW_A_PEEK = 10
_ROUNDINGS = [setting(rounding="exact")] + [
    setting(rounding=way, chip=chip) for way in ("down", "up") for chip in list(CHIPS)[:2]
]
"""A way to round means nothing without its chip."""


class _Score(NamedTuple):
    """Findings and unchecked bets are counted by table."""

    findings: Counter[str]
    unchecked: Counter[str]
    proposals: Counter[Setting]

    def findings_beside(self, before: "_Score") -> Counter[str]:
        """Return the findings, with those added that have only turned into unchecked bets."""
        turned = (self.unchecked - before.unchecked) & (before.findings - self.findings)
        return self.findings + turned


@dataclass(frozen=True)
class _Sample:
    """Some parts of logs, and the rules that the search starts from, with their changes."""

    parts: Sequence[Hands]
    start: Rulebook
    names: dict[str, str]
    """The spelling of each table, by its key."""

    def checked(self, rules: dict[str, Rules]) -> Iterator[tuple[Checked, Column[str]]]:
        """Yield each part under these rules, with the table of each row."""
        changes = [each for table in rules for each in _changes(self.start, table, rules[table])]
        rulebook = self.start.model_copy(update={"tables": rules, "changes": changes})
        for part in self.parts:
            checked = Checked(part, rulebook)
            yield checked, checked.hands.tables.column().map(self.names.__getitem__)


def _changes(start: Rulebook, table: str, rules: Rules) -> list[Change]:
    """Return a table's changes, laid over other rules than those that they started from."""
    changes = []
    for change in start.changes_at(table):
        keys = rules.model_dump() | change.rules.model_dump(include=set(change.keys))
        own = {"table": table, "rules": Rules.model_validate(keys)}
        changes.append(change.model_copy(update=own))
    return changes


def infer_rules(parts: Sequence[Hands], hands: int, start: Rulebook) -> Inferred:
    """Return the rules that best explain a sample of a log, which has so many hands in all."""
    logged = Counter(name for part in parts for name in part.names("table").column().at())
    played = Counter[str]()
    for name, usual in usual_spellings(logged).items():
        played[start.name_of(name) or usual] += logged[name]
    sample = _Sample(parts, start, {table_key(table): table for table in played})
    rules = {table: _with_bets_of(parts, start.at(table)) for table in played}
    for _ in range(_MOST_ROUNDS_OF_SEARCH):
        now = _score(sample, rules, propose=True)
        proposals = [other for other, _ in now.proposals.most_common(_MOST_PROPOSALS)]
        if not _improve(rules, now.findings, _try(sample, rules, now, proposals), played):
            break
    _credit_peek(sample, rules)

    now = _score(sample, rules)
    tried = _try(sample, rules, now, _alternatives(rules.values()))
    trials = {
        table: [
            TriedSetting(json.loads(other), scores[table] - now.findings[table])
            for other, scores in tried.items()
            if under(rules[table], other) != rules[table]
        ]
        for table in played
    }
    return Inferred(rules, trials, played, now.findings, hands, start)


def _with_bets_of(parts: Sequence[Hands], rules: Rules) -> Rules:
    """Return the rules with each built-in side bet that the log holds, to try its odds."""
    held = {name for part in parts for name in part.log.layout.side_bets}
    return changed(rules, {f"side_bets.{name}": {} for name in sorted(held & SIDE_BETS.keys())})


def _score(sample: _Sample, rules: dict[str, Rules], propose: bool = False) -> _Score:
    score = _Score(Counter(), Counter(), Counter())
    for checked, tables in sample.checked(rules):
        findings = checked.explained_findings() if propose else checked.findings
        score.findings.update(tables[finding.at] for finding in findings)
        for *_, rows in checked.collector.unchecked:
            score.unchecked.update(tables.at(rows))
        every = np.ones(len(checked.hands), np.bool_)
        dealt = checked.from_shoes(every, every)
        shoes = count_shoes([dealt], checked.hands.log, False).overflows if dealt else []
        score.findings.update(sample.names[shoe.table] for shoe in shoes)
        findings += (shoe.finding for shoe in shoes)
        score.proposals.update(other for finding in findings for other in finding.other_rules)
    return score


def _try(
    sample: _Sample, rules: dict[str, Rules], now: _Score, others: Iterable[Setting]
) -> dict[Setting, Counter[str]]:
    tried = {other: {table: under(own, other) for table, own in rules.items()} for other in others}
    return {
        other: _score(sample, each).findings_beside(now)
        for other, each in tried.items()
        if each != rules
    }


def _improve(
    rules: dict[str, Rules],
    findings: Counter[str],
    tried: dict[Setting, Counter[str]],
    played: Counter[str],
) -> bool:
    """Adopt each setting at the tables where it explains enough. Return whether any did."""
    settled: dict[str, set[str]] = {table: set() for table in rules}
    for other in sorted(tried, key=lambda other: -(findings - tried[other]).total()):
        keys = _rivals(other)
        gains = {t: findings[t] - tried[other][t] for t in rules if settled[t].isdisjoint(keys)}
        # A shoe has one finding at most, however many hands it deals.
        hands = Counter[str]() if "decks" in keys else played
        # What no table contradicts is a rule of the house, also where it is seldom seen.
        if (
            _is_enough(sum(gains.values()), hands.total(), findings.total())
            and min(gains.values()) >= 0
        ):
            tables = list(gains)
        else:
            tables = [t for t, gain in gains.items() if _is_enough(gain, hands[t], findings[t])]
        for table in tables:
            rules[table] = under(rules[table], other)
            settled[table] |= keys
    return any(settled.values())


def _rivals(other: Setting) -> set[str]:
    """Return a setting's keys, and those that may explain the same findings and so must wait."""
    keys = set(values := json.loads(other))
    if "extends" in values:
        keys |= reset_by(values["extends"])
    for alike in ({"blackjack_pays", "rounding"}, {"decks", "continuous_shuffler"}):
        keys |= alike if keys & alike else set()
    return keys


def _is_enough(gain: int, hands: int, findings: int) -> bool:
    return gain >= max(2, hands / _HANDS_PER_SLIP) or (gain == findings > 0 and hands < SIZEABLE)


def _credit_peek(sample: _Sample, rules: dict[str, Rules]) -> None:
    """No finding speaks for a peek, but many blackjacks that nobody played on against do."""
    blackjacks: Counter[str] = Counter()
    for checked, tables in sample.checked(rules):
        rows = checked.replay.dealer_blackjack & checked.hands.opens_round
        blackjacks.update(tables.at(rows))
    now = _score(sample, rules)
    findings = now.findings
    for other in (setting(hole_card="peek"), setting(hole_card="peek-ace")):
        scores = _try(sample, rules, now, [other]).get(other, findings)
        fitting = [t for t in rules if scores[t] <= findings[t] and rules[t].hole_card == "none"]
        needed = _BLACKJACKS_TO_SHOW_A_PEEK * (1 + len(fitting) // 2)
        if sum(blackjacks[table] for table in fitting) >= needed:
            rules.update({table: under(rules[table], other) for table in fitting})


def _alternatives(in_force: Iterable[Rules]) -> Iterator[Setting]:
    for key in Rules.model_fields:
        yield from _ROUNDINGS if key == "rounding" else each_value(key)
    for rules in set(in_force):
        for key, value in flat_settings(rules).items():
            if value != BUILT_IN_ODDS.get(key, value):
                yield setting(**{key: BUILT_IN_ODDS[key]})
        if rules.bonuses:
            yield setting(bonuses=[])
