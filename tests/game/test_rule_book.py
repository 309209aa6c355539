"""Single clauses of the rule book, at their edges."""

from decimal import Decimal

import pytest

from auditor.base.cards import SPADES, Card
from auditor.base.money import UNIT
from auditor.base.vocabulary import Decision
from auditor.game.dealer import Stage, passes_soft_17, stage_of_card
from auditor.game.play import Finish, State, follow_play, offered_moves, recorded_decisions
from auditor.game.rules import Rules
from auditor.game.settlement import Outcome, Stakes, is_outside_limits, taken_by_blackjack
from auditor.game.shoe import Shoe, excesses

HIT, STAND, DOUBLE, SPLIT, *_ = Decision


@pytest.mark.parametrize(
    ("hole_card", "second"), [("none", Stage.DEALER_DRAWS), ("peek", Stage.HOLE_CARD)]
)
def test_when_the_dealers_cards_are_due(hole_card, second):
    stages = [stage_of_card(held, True, Rules(hole_card=hole_card)) for held in range(3)]
    assert stages == [Stage.UP_CARD, second, Stage.DEALER_DRAWS]


def test_every_card_of_a_seat_after_its_second_is_play():
    assert {stage_of_card(held, False, Rules()) for held in (2, 3, 4)} == {Stage.PLAY}


@pytest.mark.parametrize(
    ("values", "passes"), [((1, 6), True), ((1, 2, 4), True), ((1, 6, 4), True), ((10, 7), False)]
)
def test_passing_soft_17(values, passes):
    assert passes_soft_17(values) is passes


@pytest.mark.parametrize(
    ("takes", "taken"),
    [("all", 30), ("original", 10), ("busted-plus-one", 30), ("original-and-busted", 30)],
)
def test_a_dealers_blackjack_against_hands_that_all_busted(takes, taken):
    stakes = [(Stakes(20, 20, 10), Outcome.BUST), (Stakes(10, 10, 10), Outcome.BUST)]
    assert taken_by_blackjack(stakes, Rules(dealer_blackjack_takes=takes)) == taken


def test_a_bet_above_the_maximum():
    assert is_outside_limits(501 * UNIT, None, Decimal(500))
    assert not is_outside_limits(500 * UNIT, None, Decimal(500))


@pytest.mark.parametrize(
    ("written", "recorded"),
    [((SPLIT, STAND), (SPLIT, DOUBLE, STAND)), ((HIT, STAND), (DOUBLE, STAND))],
)
def test_a_staked_double_takes_its_place_among_the_decisions(written, recorded):
    assert recorded_decisions(written, double_staked=True) == recorded


@pytest.mark.parametrize(("values", "points"), [((1, 8, 2), 11), ((1, 10, 5), 16), ((6, 5, 1), 12)])
def test_the_total_of_a_double_whose_ace_stays_one(values, points):
    play = follow_play(values, (DOUBLE,), False, Rules(doubled_ace_counts_1=True))
    assert play.finish.points == points


def test_a_hand_busts_on_its_first_total_over_21():
    assert follow_play((10, 6, 9, 2), (), False, Rules()).finish == Finish(State.BUST, 25)


def test_a_split_hand_is_offered_no_surrender():
    assert offered_moves((8, 8), True, 10, Rules(surrender="late")) == {}


@pytest.mark.parametrize(
    ("card", "by_value", "held"),
    [
        (Card(10, SPADES), False, 1),
        (Card(10, SPADES), True, 4),
        (Card(9, SPADES), True, 1),
        (Card(1), False, 4),
        (Card(9), False, 4),
        (Card(10), False, 16),
    ],
)
def test_how_many_of_a_card_one_deck_holds(card, by_value, held):
    assert excesses({card: held}, Shoe(1), by_value) == []
    assert excesses({card: held + 1}, Shoe(1), by_value) == [(card, held + 1, held)]
