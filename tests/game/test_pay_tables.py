"""The lines and the cards of a pay table are read or refused as docs/pay-tables.md says."""

import pytest
from pydantic import ValidationError

from auditor.base.cards import HEARTS, QUEEN
from auditor.game.card_tests import Seen
from auditor.game.pay_tables import Line, SideBet


def test_a_pattern_may_have_small_letters_and_the_signs_of_the_suits():
    line = Line.model_validate({"is": "qh Q♥", "pays": 1})
    assert line.tests.pattern == (Seen((QUEEN,), (HEARTS,)),) * 2


def test_a_selection_is_kept_with_single_spaces():
    assert SideBet(cards=" p1   up last").cards == "p1 up last"


NAMES = {"names": "p1, p2, p3, up, dealer, last"}


@pytest.mark.parametrize(
    ("bet", "fault", "details"),
    [
        ({"lines": [{"is": "7 1H", "pays": 1}]}, "card", {"card": "1H"}),
        ({"lines": [{"is": " ", "pays": 1}]}, "card", {"card": ""}),
        ({"lines": [{"is": "7" * 30, "pays": 1}]}, "card", {"card": "7" * 20}),
        ({"cards": ""}, "selection", NAMES),
        ({"cards": "p1 p4"}, "selection", NAMES),
        ({"cards": "p1 p1"}, "card_twice", None),
        ({"cards": "dealer up"}, "card_twice", None),
        ({"each": ["dealer last"]}, "card_twice", None),
        ({"cards": "p1", "each": ["p2"]}, "cards_and_each", None),
    ],
)
def test_a_bet_is_refused(bet, fault, details):
    with pytest.raises(ValidationError) as refusal:
        SideBet.model_validate(bet)
    assert [(each["type"], each.get("ctx")) for each in refusal.value.errors()] == [
        (fault, details)
    ]
