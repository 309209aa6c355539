"""Each bet is due the sum that docs/rules.md and docs/pay-tables.md give it."""

import pytest

from auditor.base.cards import ACE, TEN
from auditor.base.money import CENT, UNIT
from auditor.game.bonuses import Bonus
from auditor.game.rules import Rules
from auditor.game.settlement import (
    Outcome,
    Ruling,
    Stakes,
    at_odds,
    due,
    insurance_due,
    insurance_offered,
    most_insurance,
    size_of_double,
    stakes_of,
    taken_by_blackjack,
)
from auditor.game.values import Odds


def due_in_cents(outcome, stakes, bonus=None, **keys):
    """Return the least and the most that is due. A single number is a bet with no double."""
    stakes = [stakes] * 3 if isinstance(stakes, int) else stakes
    in_units = Stakes(*(each * CENT for each in stakes))
    found = due(Ruling(outcome, bonus), in_units, Rules(**keys), CENT)
    assert all(type(each) is int for each in found)
    return found.least / CENT, found.most / CENT


@pytest.mark.parametrize(
    ("double", "doubled", "free_double", "free_hand", "stakes"),
    [
        (10, False, False, False, Stakes(whole=10, money=10, opening_money=10)),
        (7, True, False, False, Stakes(whole=17, money=17, opening_money=10)),
        (0, True, True, False, Stakes(whole=20, money=10, opening_money=10)),
        (10, True, True, False, Stakes(whole=20, money=10, opening_money=10)),
        (0, False, False, True, Stakes(whole=10, money=0, opening_money=0)),
        (10, True, False, True, Stakes(whole=20, money=10, opening_money=0)),
    ],
)
def test_a_free_stake_equals_the_bet_of_10_and_is_not_the_players_money(
    double, doubled, free_double, free_hand, stakes
):
    assert stakes_of(10, double, doubled, free_double, free_hand) == stakes


@pytest.mark.parametrize(
    ("outcome", "least", "most"),
    [
        (Outcome.WIN, 30, 30),
        (Outcome.EVEN_MONEY, 30, 30),
        (Outcome.BLACKJACK, 45, 45),
        (Outcome.STANDOFF, 0, 0),
        (Outcome.LOSE, -20, -20),
        (Outcome.BUST, -20, -20),
        (Outcome.SURRENDER, -10, -10),
        (Outcome.SURRENDER_TOO_LATE, -20, -20),
        (Outcome.RESCUE, -8, -8),
        (Outcome.CASH_OUT, -20, 30),
        (Outcome.BLACKJACK_CASH_OUT, -20, 45),
    ],
)
def test_the_whole_stake_wins_and_only_the_players_money_is_lost(outcome, least, most):
    assert due_in_cents(outcome, Stakes(whole=30, money=20, opening_money=8)) == (least, most)


@pytest.mark.parametrize(
    ("outcome", "wins", "least", "most"),
    [
        (Outcome.WIN, "if-won", 12, 13),
        (Outcome.WIN, "on-top", 17, 18),
        (Outcome.LOSE, "on-top", 7, 8),
        (Outcome.BLACKJACK, "on-top", 19, 21),
        (Outcome.CASH_OUT, "always", -5, 13),
    ],
)
def test_a_bonus_of_5_to_2_on_five_cents(outcome, wins, least, most):
    assert due_in_cents(outcome, 5, Bonus("", "5:2", wins)) == (least, most)


@pytest.mark.parametrize(
    ("rounding", "blackjack", "surrender"),
    [
        ("exact", (787, 788), (-263, -262)),
        ("down", (750, 750), (-275, -275)),
        ("up", (800, 800), (-225, -225)),
    ],
)
def test_a_bet_of_5_25_is_rounded_to_chips_of_fifty_cents(rounding, blackjack, surrender):
    keys = {"rounding": rounding, "chip": "0.50"}
    assert due_in_cents(Outcome.BLACKJACK, 525, **keys) == blackjack
    assert due_in_cents(Outcome.WIN, 525, Bonus("", "3:2", "if-won"), **keys) == blackjack
    assert due_in_cents(Outcome.SURRENDER, 525, **keys) == surrender
    assert due_in_cents(Outcome.WIN, 525, **keys) == (525, 525)


def test_a_blackjack_pays_the_tables_ratio():
    assert due_in_cents(Outcome.BLACKJACK, 10, blackjack_pays="6:5") == (12, 12)


@pytest.mark.parametrize(
    ("stake", "right"), [(300, (400, 500)), (200, (300, 300)), (301, (451, 452)), (2, (3, 3))]
)
def test_a_win_is_rounded_to_a_coin_of_100_unless_the_stake_is_finer(stake, right):
    assert at_odds(stake, Odds(3, 2), 100) == right


def test_a_large_stake_is_paid_to_the_last_unit():
    assert at_odds(10**18 + 1, Odds(3, 2), 1) == (15 * 10**17 + 1, 15 * 10**17 + 2)


@pytest.mark.parametrize(
    ("takes", "taken"),
    [("all", 40), ("original", 10), ("busted-plus-one", 20), ("original-and-busted", 30)],
)
def test_a_dealers_blackjack_against_a_double_a_stand_and_a_bust(takes, taken):
    rules, single = Rules(dealer_blackjack_takes=takes), Stakes(10, 10, 10)
    hands = [(Stakes(20, 20, 10), Outcome.LOSE), (single, Outcome.LOSE), (single, Outcome.BUST)]
    assert taken_by_blackjack(hands, rules) == taken
    assert taken_by_blackjack([], rules) == 0


def test_insurance_is_offered_against_an_ace_only():
    assert insurance_offered(ACE, Rules())
    assert not insurance_offered(TEN, Rules())
    assert not insurance_offered(ACE, Rules(insurance=False))


def test_insurance_may_be_half_the_bet_rounded_up():
    assert most_insurance(10 * UNIT, CENT) == 5 * UNIT
    assert most_insurance(5 * CENT, CENT) == 3 * CENT


def test_insurance_wins_2_to_1_or_is_lost():
    assert insurance_due(5, dealer_blackjack=True) == 10
    assert insurance_due(5, dealer_blackjack=False) == -5


@pytest.mark.parametrize(
    ("double", "is_stated", "size"), [(0, False, 10), (0, True, 0), (7, True, 7)]
)
def test_a_double_equals_the_bet_unless_the_log_states_another(double, is_stated, size):
    assert size_of_double(10, double, is_stated) == size
