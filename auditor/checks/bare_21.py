"""Decide whether a 21 was a blackjack, where a log gives the total and no cards.

The round is checked under each reading that the up-card and the decisions allow. The reading that
fits the result words counts, and among those the one with the smallest difference in money.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from auditor.base.cards import ACE, TEN, Values
from auditor.base.columns import Column, Ints, Mask, anywhere, judge
from auditor.checks.all_checks import run_checks
from auditor.checks.bets import Bets
from auditor.checks.comparing import each_of
from auditor.checks.payouts import is_wrong_word
from auditor.checks.replay import OUTCOMES, Replay
from auditor.checks.voids import BARE_21
from auditor.game.play import hands_behind_21


def with_best_reading(bets: Bets) -> Bets:
    """Return the bets with cards in place of each bare 21 that fits best as those cards."""
    bare = bets.values.among(BARE_21)
    dealer_bare = bets.dealer_values.where(lambda values: values[-1:] == BARE_21)
    if not (bare.any() or dealer_bare.any()):
        return bets
    replay = Replay(bets)
    bare &= replay.played & ~replay.split
    dealer_bare &= replay.up_values.among(0, ACE, TEN)
    dealer_bare &= ~anywhere(replay.played_on(dealer_bare & replay.peeked), bets.rounds)
    rows = np.flatnonzero(anywhere(bare | dealer_bare, bets.rounds))
    if not len(rows):
        return bets

    cases = replay.decisions.take(bare), bets.rules.take(bare)
    choices = judge(lambda *case: tuple(hands_behind_21(*case)), *cases)
    drawn = bets.take(rows)
    dealt = _with_blackjack(drawn, dealer_bare[rows])
    readings = [_with_best_hands(each, bare[rows], choices) for each in (drawn, dealt)]
    best = _best(readings, drawn.rounds)
    dealer_bare[rows] &= best == 1
    values = bets.values.replaced(rows, _chosen(readings, best))
    return _with_blackjack(replace(bets, values=values), dealer_bare)


def _with_blackjack(bets: Bets, rows: Mask) -> Bets:
    blackjacks: Column[Values] = Column.repeating((ACE, TEN), int(rows.sum()))
    return replace(bets, dealer_values=bets.dealer_values.replaced(rows, blackjacks))


def _with_best_hands(bets: Bets, bare: Mask, choices: Column[tuple[Values, ...]]) -> Bets:
    """No seat depends on another, so one check tries a reading at all of them at once."""
    readings = [replace(bets, values=bets.values.replaced(bare, each)) for each in each_of(choices)]
    return replace(bets, values=_chosen(readings, _best(readings, bets.seats)))


def _chosen(readings: list[Bets], best: Ints) -> Column[Values]:
    values = readings[0].values
    for number, reading in enumerate(readings[1:], 1):
        values = values.replaced(best == number, reading.values.take(best == number))
    return values.map(tuple)


def _best(readings: list[Bets], groups: Ints) -> Ints:
    """Return for each row the first of the readings that fit its group best."""
    misfits = np.stack([_misfits(each, groups) for each in readings], axis=1)
    best: Ints = np.lexsort(misfits[::-1], axis=0)[0].take(groups)
    return best


def _misfits(bets: Bets, groups: Ints) -> NDArray[Any]:
    """Return for each group its wrong words, its wrong money and its findings, in that order."""
    replay = Replay(bets)
    ledger = run_checks(replay)
    money, findings = np.zeros((2, len(bets)))
    findings[list(ledger.waiting)] = 1
    for finding in ledger.findings:
        findings[finding.at] += 1
        if finding.paid is not None and finding.due is not None:
            money[finding.at] += abs(finding.paid - finding.due)
    words = judge(is_wrong_word, bets.results, Column(ledger.outcomes, OUTCOMES)).where()
    return np.stack(
        [np.bincount(groups, each * replay.played) for each in (words, money, findings)]
    )
