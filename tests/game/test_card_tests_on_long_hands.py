"""The tests of a line also judge hands that are longer than those of ordinary play."""

import pytest

from auditor.base.cards import Card
from auditor.game.card_tests import Holds, holds, seen, seen_by_value
from auditor.game.pay_tables import Line


@pytest.mark.parametrize(("ranks", "right"), [(range(1, 14), Holds.YES), ([1] * 15, Holds.NO)])
def test_a_run_has_each_rank_once(ranks, right):
    assert holds(Line(run=True, pays=1).tests, tuple(seen(Card(r), False) for r in ranks)) is right


def test_a_card_known_only_by_its_value_of_ten_may_be_a_queen():
    assert holds(Line(**{"is": "Q"}, pays=1).tests, seen_by_value((10,))) not in (
        Holds.YES,
        Holds.NO,
    )
