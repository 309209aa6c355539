"""The dealer's peek, and the ends that his unfinished hand can reach, follow docs/rules.md."""

import pytest

from auditor.base.cards import ACE, TEN
from auditor.game.dealer import BLACKJACK, End, follow_draw, has_seen_blackjack, peeks_under
from auditor.game.rules import Rules
from tests.game.notation import values


@pytest.mark.parametrize(
    ("hole_card", "under"),
    [("none", set()), ("no-peek", set()), ("peek-ace", {ACE}), ("peek", {ACE, TEN})],
)
def test_a_peek_rules_out_a_blackjack_once_play_goes_on(hole_card, under):
    rules = Rules(hole_card=hole_card)
    assert not peeks_under(9, rules)
    for up_card in (ACE, TEN):
        assert peeks_under(up_card, rules) is (up_card in under)
        assert has_seen_blackjack(up_card, rules) is (up_card in under)
        assert (BLACKJACK in follow_draw((up_card,), rules, True).ends) is (up_card not in under)
        assert BLACKJACK in follow_draw((up_card,), rules).ends
    assert has_seen_blackjack(None, rules) is (hole_card == "peek")
    assert BLACKJACK in follow_draw((), rules, True).ends


@pytest.mark.parametrize(
    ("cards", "hits_soft_17", "ends"),
    [
        ("9", False, range(17, 24)),
        ("10 6", False, range(17, 24)),
        ("A 5", False, range(17, 24)),
        ("A 6", False, [17]),
        ("A 6", True, range(17, 24)),
        ("10 7", True, [17]),
        ("10 6 10", False, [26]),
    ],
)
def test_an_unfinished_hand_may_end_on_17_to_22_or_on_23_for_more(cards, hits_soft_17, ends):
    draw = follow_draw(values(cards), Rules(dealer_hits_soft_17=hits_soft_17))
    assert (draw.ends, draw.with_surplus) == (set(map(End, ends)), None)
    assert draw.finished is (len(ends) == 1)


def test_cards_drawn_on_a_standing_total_are_burnt():
    draw = follow_draw(values("10 8 5"), Rules())
    assert (draw.counted, draw.total.points, draw.ends, draw.with_surplus) == (
        2,
        18,
        {End(18)},
        End(23),
    )
