"""The odds, amounts, ranges and ranks of a rules file are read or refused."""

from decimal import Decimal

import pytest
from pydantic import TypeAdapter, ValidationError

from auditor.game.pay_tables import Line, SideBetLimits
from auditor.game.values import Limit, Odds, Pays, Range, Rank, Ratio, odds

KINDS = {"limit": Limit, "pays": Pays, "range": Range, "rank": Rank, "ratio": Ratio}


@pytest.mark.parametrize(
    ("kind", "written", "read"),
    [
        ("ratio", "3 : 2", "3:2"),
        ("ratio", 2, "2:1"),
        ("pays", 0, "0:1"),
        ("pays", "jackpot", "jackpot"),
        ("limit", "2.50", Decimal("2.5")),
        ("limit", "none", None),
        ("range", 1, 1),
        ("range", [5, 5], (5, 5)),
        ("range", [1, 9], (1, 9)),
        ("rank", "k", "K"),
        ("rank", 10, "10"),
    ],
)
def test_a_value_is_read(kind, written, read):
    assert TypeAdapter(KINDS[kind]).validate_python(written) == read


@pytest.mark.parametrize(
    ("kind", "written", "fault"),
    [
        ("ratio", 0, "ratio"),
        ("ratio", "jackpot", "ratio"),
        ("pays", True, "pays"),
        ("pays", "3:0", "pays"),
        ("limit", "1.000", "decimal_parsing"),
        ("range", 0, "range"),
        ("range", [6, 5], "range"),
        ("range", [1, 2, 3], "range"),
        ("range", [1, "2"], "range"),
        ("rank", "11", "rank"),
    ],
)
def test_a_value_is_refused(kind, written, fault):
    with pytest.raises(ValidationError) as refusal:
        TypeAdapter(KINDS[kind]).validate_python(written)
    assert [each["type"] for each in refusal.value.errors()] == [fault]


def test_odds_are_written_as_they_are_read():
    assert odds("6:5") == Odds(wins=6, per=5)
    assert str(odds("6:5")) == "6:5"


def test_a_section_is_written_back_with_only_the_keys_that_were_given():
    line = {"is": "7 7", "pays": "3:2"}
    assert Line.model_validate(line).model_dump() == line
    assert SideBetLimits(max_bet="none").model_dump() == {"max_bet": "none"}
