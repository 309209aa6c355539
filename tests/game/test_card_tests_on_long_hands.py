"""The tests of a line also judge hands that are longer than those of ordinary play."""

import pytest

from auditor.base.cards import Card
from auditor.game.card_tests import Holds, holds, seen
from auditor.game.pay_tables import Line


@pytest.mark.parametrize(("ranks", "right"), [(range(1, 14), Holds.YES), ([1] * 15, Holds.NO)])
def test_a_run_has_each_rank_once(ranks, right):
    assert holds(Line(run=True, pays=1).tests, tuple(seen(Card(r), False) for r in ranks)) is right
