"""Run the checks that need only a round's own bets, under the reading that fits the round best.

A total of 21 may be a blackjack, a dealer's "bust" may be a 22, any hand of a free split that has
no hand numbers may hold the money, and an undated round may lie on either side of a change of
rules. The round is checked under each reading. The one that fits the result words counts, and among
those the one with the smallest difference in money. A bet that another reading would make wrong is
unverified, as it is in `possible_sums`.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from auditor.base.cards import ACE, BUST_TOTAL, TEN, Values, total_of
from auditor.base.columns import Column, Ints, Mask, anywhere, judge
from auditor.base.vocabulary import Decision, Decisions, Result
from auditor.checks.accounts import check_accounts
from auditor.checks.bets import Bets
from auditor.checks.dealer import check_dealer
from auditor.checks.findings import Collector
from auditor.checks.insurance import check_insurance
from auditor.checks.payouts import check_payouts, is_wrong_word
from auditor.checks.plays import check_plays, check_totals
from auditor.checks.possible_sums import each_of, nth_of
from auditor.checks.replay import Replay
from auditor.checks.shoes import check_missing_ranks
from auditor.checks.side_bets import check_side_bets
from auditor.checks.stakes import check_limits, check_stakes
from auditor.checks.voids import BARE_21, check_voids
from auditor.game.dealer import LOWEST_BUST
from auditor.game.play import hands_behind_21, offered_moves
from auditor.game.rules import Rules
from auditor.game.settlement import Unchecked

CHECKS: list[Callable[[Replay, Collector], None]] = [
    check_voids,
    check_plays,
    check_limits,
    check_missing_ranks,
    check_stakes,
    check_totals,
    check_accounts,  # The next check skips the bets that this one has settled.
    check_payouts,
    check_insurance,
    check_side_bets,
    check_dealer,  # It comes last, because it lists the bets that the others left to the dealer.
]
_MOST_HANDS_TRIED = 8


def run_checks(replay: Replay) -> Collector:
    """Return what all these checks find."""
    collector = Collector(len(replay.bets))
    for check in CHECKS:
        check(replay, collector)
    for why in set(filter(None, replay.bets.why_unverified.values)):
        rows = replay.bets.why_unverified.among(why) & ~collector.flagged
        collector.leave_unchecked("", why, np.flatnonzero(rows))
    return collector


class _OpenFact(NamedTuple):
    """The values that one column of `Bets` may have on some rows."""

    column: str
    rows: Mask
    choices: Column[tuple[Any, ...]]
    """The possible values on each of those rows."""
    read_together: Ints
    """The rows of each of these groups take the same one of their choices."""
    why: Unchecked | None = None
    """None if a finding already says why the rows are unverified."""
    owners: Ints | None = None
    """A reading that only moves money between the rows of such a group makes none wrong."""


def _rules(bets: Bets) -> _OpenFact | None:
    rows = bets.possible_rules.where()
    choices = bets.possible_rules.take(rows)
    return _OpenFact("rules", rows, choices, bets.rounds, Unchecked.RULES_UNCLEAR)


def _dealers_total(bets: Bets) -> _OpenFact | None:
    is_21 = bets.dealer_values.where(lambda values: values[-1:] == BARE_21)
    is_bust = bets.rules.where(lambda rules: rules.dealer_22 != "bust")
    is_bust &= bets.dealer_values.where(lambda values: values[-1:] == (BUST_TOTAL.rank,))
    if not (is_21 | is_bust).any():
        return None
    replay = Replay(bets)
    is_21 &= replay.up_values.among(0, ACE, TEN)
    is_21 &= ~anywhere(replay.played_on(is_21 & replay.peeked), bets.rounds)

    def both(values: Values) -> tuple[Values, Values]:
        beyond_22 = (*values[:-1], total_of(LOWEST_BUST + 1).rank)
        return values, (ACE, TEN) if values[-1:] == BARE_21 else beyond_22

    rows = is_21 | is_bust
    choices: Column[Any] = bets.dealer_values.take(rows).map(both)
    return _OpenFact("dealer_values", rows, choices, bets.rounds, Unchecked.TOTAL_UNCLEAR)


def _unreadable_decisions(bets: Bets) -> _OpenFact | None:
    def offered(values: Values, split: bool, up_card: int, rules: Rules) -> tuple[Decisions, ...]:
        cash_out = [(Decision.CASH_OUT,)] if rules.cash_out else []
        return (), *offered_moves(values, split, up_card, rules).values(), *cash_out

    replay = Replay(bets)
    rows = bets.spoilt("decisions")
    if not rows.any():
        return None
    rows &= replay.played
    hands = (bets.values, Column.of(replay.split), replay.up_values, bets.rules)
    choices = judge(offered, *(each.take(rows) for each in hands))
    return _OpenFact("decisions", rows, choices, bets.hands)


def _unreadable_result(bets: Bets) -> _OpenFact | None:
    def offered(rules: Rules) -> tuple[Result | None, ...]:
        gives_up = [Result.SURRENDER] if rules.surrender != "none" or rules.rescue else []
        return None, *gives_up, *([Result.CASH_OUT] if rules.cash_out else [])

    rows = bets.spoilt("result") & bets.seated & bets.log.has_money
    return _OpenFact("results", rows, bets.rules.take(rows).map(offered), bets.hands)


def _players_total(bets: Bets) -> _OpenFact | None:
    rows = bets.values.among(BARE_21)
    if not rows.any():
        return None
    replay = Replay(bets)
    rows &= replay.played & ~replay.split
    choices = replay.decisions.take(rows).map(lambda made: tuple(hands_behind_21(made)))
    return _OpenFact("values", rows, choices, bets.seats, Unchecked.TOTAL_UNCLEAR)


def _hand_with_the_money(bets: Bets) -> _OpenFact | None:
    if not (bets.rules.where(lambda rules: rules.has_free_splits) & ~bets.hand_names.where()).any():
        return None
    splits = Replay(bets).free_splits
    rows, accounts = splits.choices > 1, splits.accounts
    hands = Column.of(splits.choices[rows].clip(max=_MOST_HANDS_TRIED))
    choices = hands.map(lambda count: tuple(range(count)))
    return _OpenFact("money_hand", rows, choices, accounts, Unchecked.FREE_STAKE, accounts)


_Finder = Callable[[Bets], _OpenFact | None]
_FACTS: tuple[_Finder, ...] = (
    _rules,
    _dealers_total,
    _unreadable_decisions,
    _unreadable_result,
    _players_total,
    _hand_with_the_money,
)
"""Each reading of one fact is scored with the later facts read as they then fit best."""


def with_best_reading(bets: Bets, facts: Sequence[_Finder] = _FACTS) -> Bets:
    """Return the bets with all that the log leaves open filled in as it fits best."""
    for position, find in enumerate(facts, 1):
        if (fact := find(bets)) and fact.rows.any():
            bets = _with_fact_read(bets, fact, facts[position:])
    return bets


class _Score(NamedTuple):
    """How badly a reading fits each row."""

    words: Mask
    money: NDArray[np.float64]
    findings: NDArray[np.float64]
    unverified: Mask
    """The reading does not verify these rows."""


def _with_fact_read(bets: Bets, fact: _OpenFact, later: Sequence[_Finder]) -> Bets:
    rows = np.flatnonzero(anywhere(fact.rows, bets.rounds))
    some, is_open, groups = bets.take(rows), fact.rows[rows], fact.read_together[rows]
    owners = np.arange(len(rows)) if fact.owners is None else fact.owners[rows]
    scores = []
    for choice in each_of(fact.choices):
        column = getattr(some, fact.column).replaced(is_open, choice)
        reading = with_best_reading(replace(some, **{fact.column: column}), later)
        scores.append(_score(reading, owners))
    *by_row, unverified = map(np.stack, zip(*scores, strict=True))
    words, money, findings = ([np.bincount(groups, each) for each in kind] for kind in by_row)
    best = np.lexsort((findings, money, words), axis=0)[0].take(groups)
    chosen = nth_of(fact.choices, best[is_open])
    merged = getattr(bets, fact.column).replaced(fact.rows, chosen).map(lambda value: value)

    # A result settles the fact, unless the results are all that there is to check.
    is_possible = (words == np.min(words, axis=0))[:, groups] | (not bets.log.has_money)
    differs = (unverified & is_possible).any(axis=0) & ~unverified[best, np.arange(len(rows))]
    unsure = rows[differs & anywhere(is_open, groups)]
    why_unverified = bets.why_unverified.replaced(unsure, Column.repeating(fact.why, len(unsure)))
    return replace(bets, why_unverified=why_unverified, **{fact.column: merged})


def _score(bets: Bets, owners: Ints) -> _Score:
    replay = Replay(bets)
    collector = run_checks(replay)
    off, money, findings = np.zeros((3, len(bets)))
    findings[collector.unverified] = 0.5  # A reading that can be verified is the better one.
    findings[list(collector.waiting)] = 1
    unverified = collector.unverified.copy()
    for finding in collector.findings:
        findings[finding.at] += 1
        if finding.paid is not None and finding.due is not None:
            off[finding.at] += finding.paid - finding.due
            money[finding.at] += abs(finding.paid - finding.due)
        else:
            unverified[finding.at] = True
    unverified |= np.bincount(owners, off)[owners] != 0
    words = judge(is_wrong_word, bets.results, collector.rulings).where()
    played = replay.played
    return _Score(words * played, money * played, findings * played, unverified & played)
