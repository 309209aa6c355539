"""Every hand that a dealer can hold, against the rule as the felt states it."""

from collections import Counter
from fractions import Fraction

import pytest

from auditor.game.dealer import follow_draw
from auditor.game.rules import Rules

SIX_DECKS = dict.fromkeys(range(1, 10), 24) | {10: 96}


def best_total(values):
    totals = {0}
    for value in values:
        totals = {total + n for total in totals for n in ((1, 11) if value == 1 else (value,))}
    return max((total for total in totals if total <= 21), default=min(totals))


def stands(values, hits_soft_17):
    soft_17 = best_total(values) == 17 and sum(values) == 7
    return best_total(values) >= 17 and not (soft_17 and hits_soft_17)


@pytest.mark.parametrize(("hits_soft_17", "finished_hands"), [(False, 54_433), (True, 70_561)])
def test_every_possible_hand(hits_soft_17, finished_hands):
    rules = Rules(dealer_hits_soft_17=hits_soft_17)
    finished = 0

    def walk(values):
        """The totals that the hand can end on, with 22 for any bust."""
        nonlocal finished
        draw = follow_draw(values, rules)
        assert (draw.counted, draw.with_surplus) == (len(values), None)
        assert draw.finished == stands(values, hits_soft_17)
        if draw.finished:
            finished += 1
            overdrawn = follow_draw((*values, 5), rules)
            assert (overdrawn.counted, overdrawn.ends) == (len(values), draw.ends)
            assert overdrawn.with_surplus == (best_total((*values, 5)), False)
            ends = {(min(best_total(values), 22), sorted(values) == [1, 10])}
        else:
            ends = set().union(*(walk((*values, value)) for value in range(1, 11)))
        assert {(min(end.points, 22), end.blackjack) for end in draw.ends} == ends
        return ends

    walk(())
    assert finished == finished_hands


def test_six_decks_give_the_published_odds():
    rules, odds = Rules(), Counter()

    def deal(values, chance):
        draw = follow_draw(values, rules)
        if draw.finished:
            (end,) = draw.ends
            odds["bust" if end.bust else "blackjack" if end.blackjack else "other"] += chance
            return
        for value, cards in SIX_DECKS.items():
            deal((*values, value), chance * (cards - values.count(value)) / (312 - len(values)))

    deal((), 1.0)
    assert round(odds["bust"] * 100, 2) == 28.19
    assert round(odds["blackjack"] * 100, 3) == 4.749
    assert odds["blackjack"] == pytest.approx(Fraction(2 * 24 * 96, 312 * 311))


@pytest.mark.parametrize(
    ("values", "hits_soft_17", "counted"),
    [
        ((), False, 0),
        ((10, 6), False, 2),
        ((10, 7, 2), False, 2),
        ((9, 2, 6, 3), False, 3),
        ((1, 6, 2), True, 3),
    ],
)
def test_only_the_cards_up_to_17_count(values, hits_soft_17, counted):
    assert follow_draw(values, Rules(dealer_hits_soft_17=hits_soft_17)).counted == counted
