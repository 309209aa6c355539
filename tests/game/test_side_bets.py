"""A side bet is completed and paid as docs/pay-tables.md says."""

import pytest

from auditor.game.card_tests import Holds
from auditor.game.pay_tables import Verdict, Win, any_of, verdict
from auditor.game.rules import Rules
from auditor.game.values import Odds

NO, UNCLEAR, WAITS, YES = Holds


def table(name, /, **bet):
    return Rules(side_bets={name: bet}).pay_tables[name]


def judged(odds, held):
    """Return the verdict on lines with these odds, which are named a, b and c."""
    lines = [{"name": name, "pays": pays} for name, pays in zip("abc", odds, strict=False)]
    return verdict(table("own", lines=lines), held)


def win(wins, names="", per=1):
    return Win(Odds(wins, per), tuple(names))


@pytest.mark.parametrize(
    ("odds", "held", "wins", "waits"),
    [
        ([9, 4], [NO, NO], {None}, False),
        ([9, 4], [YES, YES], {win(9, "a")}, False),
        ([9, 4], [YES, UNCLEAR], {win(9, "a")}, False),
        ([9, "6:4"], [NO, YES], {win(6, "b", per=4)}, False),
        ([9, 9], [UNCLEAR, YES], {win(9)}, False),
        ([9, 9], [WAITS, YES], {win(9)}, False),
        ([9, 4], [WAITS, YES], {win(9, "a"), win(4, "b")}, True),
        ([9, 4], [WAITS, NO], {win(9, "a"), None}, True),
        (["jackpot", 4], [NO, YES], {win(4, "b")}, False),
    ],
)
def test_the_first_line_that_holds_decides(odds, held, wins, waits):
    found = judged(odds, held)
    assert (set(found.wins), found.waits) == (wins, waits)


@pytest.mark.parametrize(
    ("held", "right"),
    [
        ([YES, NO, NO, YES], win(27, "ab", per=2)),
        ([YES, NO, YES, NO], win(22, "aa")),
        ([NO, NO, NO, YES], win(5, "b", per=2)),
        ([NO, NO, NO, NO], None),
    ],
)
def test_the_wins_on_two_selections_are_added(held, right):
    assert judged([11, "5:2"], held) == Verdict((right,))


@pytest.mark.parametrize(
    ("odds", "held", "wins"),
    [
        ([9, 4], [UNCLEAR, YES], {win(9, "a"), win(4, "b")}),
        ([9, 9], [UNCLEAR, NO], {win(9, "a"), None}),
        ([9], [YES, YES, UNCLEAR], {win(18, "aa"), win(27, "aaa")}),
    ],
)
def test_cards_that_the_log_does_not_show_leave_several_sums(odds, held, wins):
    found = judged(odds, held)
    assert (set(found.wins), found.waits) == (wins, False)


@pytest.mark.parametrize(
    ("held", "jackpots", "waits"), [([YES, NO], {True}, False), ([WAITS, YES], {True, False}, True)]
)
def test_a_jackpot_is_one_of_the_possible_wins(held, jackpots, waits):
    found = judged(["jackpot", 4], held)
    assert ({each.is_jackpot for each in found.wins}, found.waits) == (jackpots, waits)


def test_a_win_names_only_the_lines_that_have_a_name():
    assert verdict(table("twins"), [YES]) == Verdict((win(11),))


def test_a_sum_is_right_if_it_is_so_for_any_possible_deal():
    deals = [Verdict((win(9, "a"),)), Verdict((None, win(4, "b")), True), Verdict((win(9, "a"),))]
    found = any_of(deals)
    assert set(found.wins) == {None, win(4, "b"), win(9, "a")}
    assert found.waits
    assert any_of(deals[::-1]) == found
    assert any_of(deals[:1]) == deals[0]


def test_a_key_sets_the_odds_of_its_line():
    lines = table("perfect_pairs", mixed=5, perfect="30:1").lines
    assert [line.pays for line in lines] == ["30:1", "12:1", "5:1"]
    own = table("own", lines=[{"key": "top", "pays": 9}, {"pays": 4}], top=10)
    assert [line.pays for line in own.lines] == ["10:1", "4:1"]


def test_the_rules_state_all_the_odds_of_a_built_in_bet():
    bet = Rules(side_bets={"any_pair": {"pair": 7}}).side_bets["any_pair"]
    assert bet.keyed_odds == {"suited_pair": "25:1", "pair": "7:1"}


@pytest.mark.parametrize(
    ("name", "bet", "title", "selections"),
    [
        ("21_3", {}, "21+3", ["p1 p2 up"]),
        ("21_3", {"name": "Poker"}, "Poker", ["p1 p2 up"]),
        ("21_3", {"each": ["p1 up", "p2 up"]}, "21+3", ["p1 up", "p2 up"]),
        ("match_the_dealer", {}, "Match the Dealer", ["p1 up", "p2 up"]),
        ("match_the_dealer", {"cards": "p3 up"}, "Match the Dealer", ["p3 up"]),
        ("royal_match", {"lines": [{"pays": 1}]}, "Royal Match", ["p1 p2"]),
    ],
)
def test_the_title_of_a_bet_and_the_cards_that_it_reads(name, bet, title, selections):
    found = table(name, **bet)
    assert (found.title, list(map(" ".join, found.selections))) == (title, selections)


def test_a_line_may_read_other_cards_than_its_bet():
    assert table("super_sevens").reads == {"p1", "p2", "p3"}
