"""The house edge, against published figures and against counts that can be done by hand."""

from fractions import Fraction

import pytest

from auditor.config.rulebook import load_rulebook
from auditor.game.edge import house_edge


def edge(name, bet=None, **keys):
    rules = load_rulebook({"side_bets": {name: bet or {}}, **keys}).house
    found = house_edge(rules.pay_tables[name], rules)
    return found and found.mean


@pytest.mark.parametrize(
    ("name", "keys", "per_cent"),
    [
        ("perfect_pairs", {}, 6.1093),
        ("21_3", {}, 4.6210),
        ("twins", {}, 11.2540),
        ("bust", {}, 1.3275),
        ("any_pair", {"decks": 8}, 4.0964),
        ("21_3_flat", {}, 3.2386),
        ("hot_3", {"decks": 8}, 5.4049),
        ("lucky_ladies", {}, 24.7089),
        ("match_the_dealer", {}, 4.0618),
        ("super_sevens", {}, 11.4000),
        ("buster", {}, 8.2462),
        ("buster", {"dealer_hits_soft_17": True}, 6.2143),
    ],
)
def test_the_built_in_bets(name, keys, per_cent):
    assert round(100 * edge(name, **keys), 4) == per_cent


BLACKJACK = Fraction(2 * 4 * 16, 52 * 51)


@pytest.mark.parametrize(
    ("line", "chance"),
    [
        ({"if": "player-blackjack"}, BLACKJACK),
        ({"if": "dealer-blackjack"}, BLACKJACK),
        ({"cards": "dealer", "total": 21, "count": 2}, BLACKJACK),
        ({"if": "dealer-blackjack", "cards": "up", "is": "A"}, BLACKJACK / 2),
        ({"if": "dealer-blackjack", "cards": "last", "is": "KH"}, BLACKJACK / 32),
        ({"if": "dealer-blackjack", "is": "A A"}, Fraction(4 * 3 * 2 * 2 * 16, 52 * 51 * 50 * 49)),
        ({"cards": "last", "is": "*H"}, Fraction(1, 4)),
        ({"cards": "p3", "is": "7"}, Fraction(1, 13)),
        ({"cards": "p1 p2 p3", "same": ["colour"]}, Fraction(25 * 24, 51 * 50)),
        ({"cards": "p2 p3 up", "same": ["rank"]}, Fraction(3 * 2, 51 * 50)),
        ({"hard_total": 2}, Fraction(4 * 3, 52 * 51)),
    ],
    ids=str,
)
def test_one_line_with_one_deck(line, chance):
    assert edge("own", {"lines": [line | {"pays": "7:2"}]}, decks=1) == pytest.approx(
        float(1 - chance * Fraction(9, 2))
    )


def test_decks_without_tens_make_a_pair_likelier():
    pair = Fraction(23, 6 * 48 - 1)
    assert edge("twins", ranks_removed=["10"]) == pytest.approx(float(1 - 12 * pair))


def test_a_stake_that_stays_is_neither_won_nor_lost():
    assert edge("own", {"lines": [{"is": "*H *", "pays": 0}]}, decks=1) == pytest.approx(
        39 * 38 / 52 / 51
    )


def test_a_jackpot_has_no_figure():
    assert edge("lucky_ladies", {"queens_and_blackjack": "jackpot"}) is None
