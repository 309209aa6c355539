"""A stake is held against the minimum, the maximum and the step."""

from decimal import Decimal

import pytest

from auditor.base.money import UNIT
from auditor.game.settlement import is_outside_limits


@pytest.mark.parametrize(
    ("stake", "outside"), [(5, True), (10, False), (12, True), (15, False), (50, False), (55, True)]
)
def test_a_table_from_10_to_50_in_steps_of_5(stake, outside):
    assert is_outside_limits(stake * UNIT, Decimal(10), Decimal(50), Decimal(5)) is outside


@pytest.mark.parametrize("stake", [0, 1, 10**6 * UNIT])
def test_a_table_without_limits_takes_any_stake(stake):
    assert not is_outside_limits(stake, None, None)
