"""A hand ends against the dealer's as docs/rules.md and docs/pay-tables.md say."""

import pytest

from auditor.game.bonuses import Bonus
from auditor.game.dealer import BLACKJACK, End
from auditor.game.rules import Rules
from auditor.game.settlement import Outcome, Ruling, possibilities, ruling, rulings
from tests.game.notation import play


def ruled(cards, made, dealer, **keys):
    return ruling(play(cards, made, **keys).finish, dealer, Rules(**keys))


def in_short(found):
    """Return a ruling's outcome and the odds of its bonus."""
    return found.outcome, found.bonus and found.bonus.pays


def possible(cards, ends, **keys):
    found = possibilities(play(cards, **keys).finish, frozenset(ends), Rules(**keys))
    return {in_short(each.ruling) for each in found}


@pytest.mark.parametrize(
    ("cards", "made", "dealer", "keys", "outcome"),
    [
        ("10 9", "", End(18), {}, Outcome.WIN),
        ("10 9", "", End(19), {}, Outcome.STANDOFF),
        ("10 9", "", End(20), {}, Outcome.LOSE),
        ("10 9", "", End(19), {"ties": "lose"}, Outcome.LOSE),
        ("10 2", "", End(22), {}, Outcome.WIN),
        ("10 2", "", End(21), {}, Outcome.LOSE),
        ("10 2", "", End(22), {"dealer_22": "standoff"}, Outcome.STANDOFF),
        ("10 2", "", End(23), {"dealer_22": "standoff"}, Outcome.WIN),
        ("A K", "", End(22), {"dealer_22": "standoff"}, Outcome.BLACKJACK),
        ("A K", "", End(21), {}, Outcome.BLACKJACK),
        ("A K", "", BLACKJACK, {"ties": "lose"}, Outcome.STANDOFF),
        ("7 7 7", "", BLACKJACK, {}, Outcome.LOSE),
        ("10 6 6", "", End(23), {}, Outcome.BUST),
        ("A K", "even-money", BLACKJACK, {}, Outcome.EVEN_MONEY),
        ("10 6", "surrender", BLACKJACK, {"surrender": "early"}, Outcome.SURRENDER),
        ("10 6", "surrender", BLACKJACK, {"surrender": "late"}, Outcome.SURRENDER_TOO_LATE),
        ("10 6", "surrender", End(21), {"surrender": "late"}, Outcome.SURRENDER),
        ("6 5 2", "double surrender", BLACKJACK, {"rescue": True}, Outcome.RESCUE),
        ("10 6", "cash-out", End(20), {}, Outcome.CASH_OUT),
    ],
)
def test_a_hand_without_a_bonus(cards, made, dealer, keys, outcome):
    assert ruled(cards, made, dealer, **keys) == Ruling(outcome)


WON, LOST, TIED = (Outcome.WIN, "2:1"), (Outcome.LOSE, None), (Outcome.STANDOFF, None)


@pytest.mark.parametrize(
    ("line", "right"),
    [
        ({"wins": "if-won"}, [WON, TIED, LOST, LOST]),
        ({"wins": "always"}, [WON, WON, WON, WON]),
        ({"wins": "unless-blackjack"}, [WON, WON, WON, LOST]),
        ({"wins": "on-top"}, [WON, (Outcome.STANDOFF, "2:1"), *[(Outcome.LOSE, "2:1")] * 2]),
        ({"wins": "always", "if": "dealer-blackjack"}, [(Outcome.WIN, None), TIED, LOST, WON]),
    ],
)
def test_a_bonus_on_19_against_18_19_20_and_a_blackjack(line, right):
    bonuses = [line | {"total": 19, "pays": 2}]
    ends = (End(18), End(19), End(20), BLACKJACK)
    assert [in_short(ruled("10 9", "", end, bonuses=bonuses)) for end in ends] == right


def test_a_blackjack_with_a_bonus_is_still_a_blackjack():
    bonuses = [{"blackjack": True, "pays": 2, "wins": "always"}]
    assert in_short(ruled("A K", "", BLACKJACK, bonuses=bonuses)) == (Outcome.BLACKJACK, "2:1")


@pytest.mark.parametrize(
    ("dealer", "bonuses", "right"),
    [
        (End(21), [], (Outcome.WIN, "1:1")),
        (BLACKJACK, [], LOST),
        (End(21), [{"total": 20, "pays": 2}], WON),
        (BLACKJACK, [{"total": 20, "pays": 2}], LOST),
    ],
)
def test_a_charlie_is_a_winner_before_the_lines_are_read(dealer, bonuses, right):
    assert in_short(ruled("2 3 4 5 6", "", dealer, charlie=5, bonuses=bonuses)) == right


SUITED, ANY = {"same": ["suit"]}, {"total": 19}


@pytest.mark.parametrize(
    ("bonuses", "odds"),
    [
        ([ANY | {"pays": 2}, ANY | {"pays": 3}], {"2:1"}),
        ([ANY | {"pays": 2}, SUITED | {"pays": 3}], {"2:1"}),
        ([SUITED | {"pays": 3}, ANY | {"pays": 2}], {"3:1", "2:1"}),
        ([SUITED | {"pays": 3}], {"3:1", None}),
        ([SUITED | {"pays": "4:2"}, ANY | {"pays": 2}], {"2:1"}),
        ([SUITED | {"pays": 1}], {None}),
        ([SUITED | {"pays": 1}, {"same": ["colour"], "pays": 1}], {None}),
        ([SUITED | {"pays": 1, "wins": "on-top"}], {"1:1", None}),
        (
            [SUITED | {"pays": 3, "wins": "on-top"}, ANY | {"pays": 2, "wins": "on-top"}],
            {"3:1", "2:1"},
        ),
        ([ANY | {"pays": "jackpot"}], {"jackpot"}),
        ([SUITED | {"pays": "jackpot"}], {"jackpot", None}),
    ],
)
def test_a_win_without_suits_has_one_ruling_for_each_sum_that_it_may_earn(bonuses, odds):
    assert possible("10 9", [End(18)], bonuses=bonuses) == {(Outcome.WIN, pays) for pays in odds}


@pytest.mark.parametrize(("pays", "odds"), [("6:5", {None}), ("3:2", {None, "3:2"})])
def test_an_unclear_bonus_on_a_blackjack_is_held_against_the_tables_ratio(pays, odds):
    bonuses = [SUITED | {"blackjack": True, "pays": pays}]
    found = possible("A K", [End(20)], bonuses=bonuses, blackjack_pays="6:5")
    assert found == {(Outcome.BLACKJACK, each) for each in odds}


@pytest.mark.parametrize(
    ("odds", "best"), [(["3:2", 3, "jackpot", "5:2"], "3:1"), (["jackpot"], None)]
)
def test_a_cash_out_is_held_against_the_best_bonus_that_has_odds(odds, best):
    bonuses = [SUITED | {"pays": pays} for pays in odds]
    assert in_short(ruled("10 9", "cash-out", End(20), bonuses=bonuses)) == (Outcome.CASH_OUT, best)


@pytest.mark.parametrize(
    ("bonuses", "right"),
    [
        ([], [(Outcome.WIN, None), TIED, LOST]),
        ([ANY | {"pays": 2, "wins": "always"}], [WON]),
        ([ANY | {"pays": 2, "wins": "unless-blackjack"}], [WON, LOST]),
        ([SUITED | {"pays": 2}], [(Outcome.WIN, None), WON, TIED, LOST]),
    ],
)
def test_what_a_19_may_get_while_the_dealer_has_yet_to_draw(bonuses, right):
    assert possible("10 9", [BLACKJACK, *map(End, range(17, 24))], bonuses=bonuses) == set(right)


def test_a_blackjack_waits_for_a_dealer_who_may_have_one():
    found = rulings(play("A K").finish, frozenset({End(20), End(21), BLACKJACK}), Rules())
    assert found == (Ruling(Outcome.BLACKJACK), Ruling(Outcome.STANDOFF))


@pytest.mark.parametrize(
    ("outcome", "bonus", "words"),
    [
        (Outcome.BLACKJACK, None, {"blackjack", "win"}),
        (Outcome.BUST, None, {"bust", "lose"}),
        (Outcome.WIN, Bonus("", "2:1", "if-won"), {"win"}),
        (Outcome.WIN, Bonus("", "0:1", "always"), {"win", "standoff"}),
        (Outcome.WIN, Bonus("", "2:1", "on-top"), {"win"}),
        (Outcome.LOSE, Bonus("", "2:1", "on-top"), {"lose", "standoff", "win"}),
    ],
)
def test_a_result_may_go_by_the_outcome_or_by_the_money(outcome, bonus, words):
    assert set(Ruling(outcome, bonus).right_words) == words
