"""Choose among the ways in which a round can be read, where the log leaves something open.

A total of 21 may be a blackjack, a dealer's "bust" may be a 22, and any hand of a free split that
has no hand numbers may hold the money. The round is checked under each reading. The one that fits
the result words counts, and among those the one with the smallest difference in money.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from auditor.base.cards import ACE, BUST_TOTAL, TEN, Values, total_of
from auditor.base.columns import Column, Ints, Mask, anywhere, judge
from auditor.checks.all_checks import run_checks
from auditor.checks.bets import Bets
from auditor.checks.comparing import each_of
from auditor.checks.payouts import is_wrong_word
from auditor.checks.replay import Replay
from auditor.checks.voids import BARE_21
from auditor.game.dealer import LOWEST_BUST
from auditor.game.play import hands_behind_21

_MOST_HANDS_TRIED = 8


def with_best_reading(bets: Bets) -> Bets:
    """Return the bets with all that the log leaves open filled in as it fits best."""
    return _with_best_totals(_with_best_money_hands(bets))


def _with_best_money_hands(bets: Bets) -> Bets:
    if not (bets.rules.where(lambda rules: rules.has_free_splits) & ~bets.hand_names.where()).any():
        return bets
    splits = Replay(bets).free_splits
    rows = np.flatnonzero(anywhere(splits.choices > 1, bets.rounds))
    if not len(rows):
        return bets
    some, tried = bets.take(rows), min(int(splits.choices.max()), _MOST_HANDS_TRIED)
    readings = [replace(some, money_hand=np.full(len(rows), nth)) for nth in range(tried)]
    money_hand = bets.money_hand.copy()
    money_hand[rows] = _best(readings, splits.accounts[rows])
    return replace(bets, money_hand=money_hand)


def _with_best_totals(bets: Bets) -> Bets:
    bare = bets.values.among(BARE_21)
    dealer_21 = bets.dealer_values.where(lambda values: values[-1:] == BARE_21)
    dealer_bust = bets.rules.where(lambda rules: rules.dealer_22 != "bust")
    dealer_bust &= bets.dealer_values.where(lambda values: values[-1:] == (BUST_TOTAL.rank,))
    if not (bare | dealer_21 | dealer_bust).any():
        return bets
    replay = Replay(bets)
    bare &= replay.played & ~replay.split
    dealer_21 &= replay.up_values.among(0, ACE, TEN)
    dealer_21 &= ~anywhere(replay.played_on(dealer_21 & replay.peeked), bets.rounds)
    dealer_open = dealer_21 | dealer_bust
    rows = np.flatnonzero(anywhere(bare | dealer_open, bets.rounds))
    if not len(rows):
        return bets

    choices = replay.decisions.take(bare).map(lambda made: tuple(hands_behind_21(made)))
    as_logged = bets.take(rows)
    otherwise = _with_other_dealer(as_logged, dealer_open[rows])
    readings = [_with_best_hands(each, bare[rows], choices) for each in (as_logged, otherwise)]
    best = _best(readings, as_logged.rounds)
    dealer_open[rows] &= best == 1
    values = bets.values.replaced(rows, _chosen(readings, best))
    return _with_other_dealer(replace(bets, values=values), dealer_open)


def _with_other_dealer(bets: Bets, rows: Mask) -> Bets:
    """Read the dealer's 21 as a blackjack on some rows, and his bust as more than 22."""

    def otherwise(values: Values) -> Values:
        return (
            (ACE, TEN) if values[-1:] == BARE_21 else (*values[:-1], total_of(LOWEST_BUST + 1).rank)
        )

    others = bets.dealer_values.take(rows).map(otherwise)
    return replace(bets, dealer_values=bets.dealer_values.replaced(rows, others))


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
    findings += replay.unchecked.where() / 2  # A reading that can be verified is the better one.
    for finding in ledger.findings:
        findings[finding.at] += 1
        if finding.paid is not None and finding.due is not None:
            money[finding.at] += abs(finding.paid - finding.due)
    words = judge(is_wrong_word, bets.results, ledger.rulings).where()
    return np.stack(
        [np.bincount(groups, each * replay.played) for each in (words, money, findings)]
    )
