"""Find the rules that best explain a log, by auditing it under one other setting after another."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from auditor.checks.basis import SIZEABLE
from auditor.checks.other_rules import CHIPS, Setting, each_value, setting, under
from auditor.checks.replayer import Replayer
from auditor.checks.verdicts import Verdicts
from auditor.game.dealer import BLACKJACK
from auditor.game.rules import Rulebook, Rules, flat_settings
from auditor.logs.table.hands import Hands
from auditor.results.audit import Inferred, Trial

_HANDS_PER_SLIP = 2_000
"""A setting must explain more findings than slips would: one in so many hands, and at least two."""
_MOST_ROUNDS_OF_SEARCH = 6
_MOST_PROPOSALS = 12
_BLACKJACKS_TO_SHOW_A_PEEK = 10
_CHOICES = (
    "hole_card", "dealer_hits_soft_17", "double_on", "double_after_split", "double_for_less",
    "split_by", "resplit_aces", "hit_split_aces", "surrender", "insurance", "even_money",
    "dealer_blackjack_takes", "three_sevens", "must_hit_below_12", "no_card_on_21",
    "doubled_ace_counts_1", "continuous_shuffler",
)  # fmt: skip
_ALTERNATIVES = {key: each_value(key) for key in _CHOICES} | {
    "decks": [setting(decks=decks) for decks in (1, 2, 4, 6, 8)],
    "max_hands": [setting(max_hands=hands) for hands in (2, 3, 4, 8)],
    "blackjack_pays": [setting(blackjack_pays=ratio) for ratio in ("3:2", "6:5", "7:5", "1:1")],
    "rounding": [setting(rounding="exact")]
    + [setting(rounding=way, chip=chip) for way in ("down", "up") for chip in list(CHIPS)[:2]],
}


class _Score(NamedTuple):
    findings: Counter[str]
    """By table."""
    proposals: Counter[Setting]


def infer_rules(parts: Sequence[Hands], hands: int, start: Rulebook) -> Inferred:
    played: Counter[str] = Counter()
    for part in parts:
        played.update(part.names("table").column().at(np.arange(len(part))))
    rules = {table: start.at(table) for table in played}
    for _ in range(_MOST_ROUNDS_OF_SEARCH):
        now = _score(parts, rules, propose=True)
        proposals = [other for other, _ in now.proposals.most_common(_MOST_PROPOSALS)]
        if not _improve(rules, now.findings, _try(parts, rules, proposals), played):
            break
    _credit_peek(parts, rules)
    findings = _score(parts, rules).findings
    tried = _try(parts, rules, _alternatives(rules.values()))
    trials = {
        table: [
            Trial(json.loads(other), scores[table] - findings[table])
            for other, scores in tried.items()
            if under(rules[table], other) != rules[table]
        ]
        for table in played
    }
    return Inferred(rules, trials, played, findings, hands)


def _score(parts: Sequence[Hands], rules: dict[str, Rules], propose: bool = False) -> _Score:
    rulebook = Rulebook.model_construct(source="", house=Rules(), tables=rules)
    score = _Score(Counter(), Counter())
    for part in parts:
        replayer = Replayer(part, rulebook, explain=propose)
        rounds = list(replayer.rounds(replayer.suspects))
        shoes = replayer.overflowing_shoes(replayer.suspects, np.ones(len(part), np.bool_))
        for round in (*rounds, *shoes):
            score.findings[round.first.table] += len(round.findings)
            score.proposals.update(other for each in round.findings for other in each.explained_by)
    return score


def _try(
    parts: Sequence[Hands], rules: dict[str, Rules], others: Iterable[Setting]
) -> dict[Setting, Counter[str]]:
    changed = {
        other: {table: under(own, other) for table, own in rules.items()} for other in others
    }
    return {other: _score(parts, each).findings for other, each in changed.items() if each != rules}


def _improve(
    rules: dict[str, Rules],
    findings: Counter[str],
    tried: dict[Setting, Counter[str]],
    played: Counter[str],
) -> bool:
    """Adopt the best settings, each at the tables where it explains enough; say if any did."""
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
    """Its keys, and those that may explain the same findings and so must wait their turn."""
    keys = set(json.loads(other))
    for alike in ({"blackjack_pays", "rounding"}, {"decks", "continuous_shuffler"}):
        keys |= alike if keys & alike else set()
    return keys


def _is_enough(gain: int, hands: int, findings: int) -> bool:
    return gain >= max(2, hands / _HANDS_PER_SLIP) or (gain == findings > 0 and hands < SIZEABLE)


def _credit_peek(parts: Sequence[Hands], rules: dict[str, Rules]) -> None:
    """No finding speaks for a peek, but many blackjacks that nobody played on against do."""
    blackjacks: Counter[str] = Counter()
    rulebook = Rulebook.model_construct(source="", house=Rules(), tables=rules)
    for part in parts:
        rows = np.flatnonzero(Verdicts(part, rulebook).ends.where(lambda ends: ends == {BLACKJACK}))
        rounds = rows[np.unique(part.rounds[rows], return_index=True)[1]]
        blackjacks.update(part.names("table").column().at(rounds))
    findings = _score(parts, rules).findings
    for other in (setting(hole_card="peek"), setting(hole_card="peek-ace")):
        with suppress(KeyError):
            scores = _try(parts, rules, [other])[other]
            fitting = [
                t for t in rules if scores[t] <= findings[t] and rules[t].hole_card == "none"
            ]
            if sum(blackjacks[table] for table in fitting) >= _BLACKJACKS_TO_SHOW_A_PEEK * (
                1 + len(fitting) // 2
            ):
                rules.update({table: under(rules[table], other) for table in fitting})


def _alternatives(in_force: Iterable[Rules]) -> Iterator[Setting]:
    yield from (other for others in _ALTERNATIVES.values() for other in others)
    defaults = flat_settings(Rules())
    for rules in set(in_force):
        for key, value in flat_settings(rules).items():
            if key.startswith("side_bets.") and value != defaults[key]:
                yield setting(**{key: defaults[key]})
