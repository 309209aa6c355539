"""Every key of the house rules, against the simulator's independent reading of it."""

from typing import NamedTuple

import pytest

import auditor
from auditor.game.rules import Rules, flat_settings
from tests.helpers import HEADER, assert_finds_exactly, found
from tests.simulator import LOG_FAULTS, VARIANT_FAULTS, simulate, write_csv

pytestmark = pytest.mark.slow

DEFAULTS = flat_settings(Rules())
SIDE_BETS = ("perfect_pairs", "21_3", "twins", "bust")


class Case(NamedTuple):
    """Two values of a key, such that honest play under the first is wrong under the second."""

    key: str
    played: object
    audited: object
    # Whether `audited` forbids a play that `played` allows.
    forbids: bool = False
    # The other rules that the key needs in order to matter.
    house: dict | None = None
    # The ranks that the shoe must favour, for the key to matter in a short log.
    stacked: str = ""
    hands: int = 1_000

    def __str__(self):
        return f"{self.key}={self.played},{self.audited}"

    def rules(self, value):
        for name in reversed(self.key.split(".")):
            value = {name: value}
        return {key: each for key, each in ((self.house or {}) | value).items() if each is not None}

    def play(self, value, **faults):
        side_bets = SIDE_BETS if self.key.startswith("side_bets.") else False
        return simulate(
            self.hands, seed=21, rules=self.rules(value), side_bets=side_bets, reckless=True,
            stacked=self.stacked, **faults,
        )  # fmt: skip

    def audit(self, shift, value):
        return auditor.check(write_csv(shift.rows, "log.csv"), self.rules(value))


CASES = (
    Case("decks", 8, 6),
    # In a longer log, its one shoe would hold over twice the decks, and not be counted at all.
    Case("continuous_shuffler", True, False, hands=150),
    Case("hole_card", "no-peek", "peek", forbids=True),
    Case("hole_card", "peek-ace", "peek", forbids=True),
    Case("hole_card", "none", "peek-ace", forbids=True),
    Case("dealer_hits_soft_17", True, False, stacked="A6"),
    Case("blackjack_pays", "6:5", "3:2"),
    Case("rounding", "down", "exact", house={"chip": "1"}),
    Case("rounding", "up", "down", house={"chip": "1"}),
    Case("chip", "1", "0.50", house={"rounding": "down"}),
    Case("double_on", "any", "9-11", forbids=True),
    Case("double_on", "9-11", "10-11", forbids=True, stacked="45"),
    Case("double_on", "10-11", "none", forbids=True),
    Case("double_after_split", True, False, forbids=True, stacked="38"),
    Case("double_for_less", True, False, forbids=True),
    Case("split_by", "value", "rank", forbids=True),
    Case("split_by", "rank", "none", forbids=True, stacked="9"),
    Case("max_hands", 4, 2, forbids=True, stacked="8"),
    Case("resplit_aces", True, False, forbids=True, stacked="A"),
    Case("hit_split_aces", True, False, forbids=True, stacked="A"),
    Case("surrender", "late", "none", forbids=True),
    Case("surrender", "early", "late"),
    Case("insurance", True, False, forbids=True),
    # With so many aces, a card to a split ace would be the only illegal play ever planted.
    Case("even_money", "ace", "none", forbids=True, house={"split_by": "none"}, stacked="AK"),
    Case("even_money", "ace-or-ten", "ace", forbids=True, stacked="AK"),
    Case("dealer_blackjack_takes", "original", "all", stacked="AK"),
    Case("dealer_blackjack_takes", "busted-plus-one", "original-and-busted", stacked="AK"),
    Case("dealer_blackjack_takes", "original-and-busted", "original", stacked="AK"),
    Case("three_sevens", "on-top", "none", stacked="7"),
    Case("three_sevens", "instead", "on-top", stacked="7"),
    Case("three_sevens_pays", "7:3", "3:2", house={"three_sevens": "on-top"}, stacked="7"),
    Case("must_hit_below_12", False, True, forbids=True),
    Case("no_card_on_21", False, True, forbids=True, house={"double_on": "none"}, stacked="56K"),
    Case("doubled_ace_counts_1", True, False, stacked="A28"),
    Case("min_bet", None, "10"),
    Case("max_bet", None, "25"),
    Case("max_box", None, "80", house={"max_bet": "50"}),
    Case("bet_step", None, "5"),
    Case("charlie", 5, None, stacked="2345"),
    Case("charlie", 5, 6, stacked="2345"),
    Case("dealer_22", "standoff", "bust"),
    Case("ties", "lose", "standoff"),
    Case("ranks_removed", [], ["10"]),
    Case("double_after_hit", True, False, forbids=True, stacked="234"),
    Case("rescue", True, False),
    Case("free_double", "9-11", "none"),
    Case("free_split", "not-tens", "none"),
    Case("shared_hands", True, False),
    Case("bonuses", [{"is": "6 7 8", "pays": 2}], [], stacked="678"),
    Case("side_bets.perfect_pairs.mixed", "5:1", "6:1"),
    Case("side_bets.perfect_pairs.coloured", "10:1", "12:1"),
    Case("side_bets.perfect_pairs.perfect", "30:1", "25:1"),
    Case("side_bets.21_3.flush", "9:2", "5:1"),
    Case("side_bets.21_3.straight", "9:1", "10:1"),
    Case("side_bets.21_3.trips", "25:1", "30:1", stacked="9"),
    Case("side_bets.21_3.straight_flush", "35:1", "40:1", stacked="QKA"),
    Case(
        "side_bets.21_3.suited_trips",
        "270:1",
        "100:1",
        house={"continuous_shuffler": True},
        stacked="9",
    ),
    Case("side_bets.twins.same_rank", "10:1", "11:1"),
    Case("side_bets.bust.bust", "2:1", "5:2"),
)


def is_default(key, value):
    # A rules file has lists where the loaded rules may have tuples.
    return DEFAULTS[key] in (value, tuple(value) if isinstance(value, list) else value)


def test_every_key_has_a_case():
    # These do not change the simulator's play, and have tests of their own.
    apart = {"cash_out", "unchecked_bets", "count_tolerance"}
    assert {case.key for case in CASES} | apart == DEFAULTS.keys()


@pytest.mark.parametrize("case", CASES, ids=str)
def test_the_planted_faults_are_found_under_a_value_that_is_not_the_default(case):
    value = case.audited if is_default(case.key, case.played) else case.played
    assert not is_default(case.key, value)
    shift = case.play(value, fault_rate=0.2, faults=[*LOG_FAULTS, *VARIANT_FAULTS, "missed-peek"])
    assert_finds_exactly(case.audit(shift, value), shift)


@pytest.mark.parametrize("case", CASES, ids=str)
def test_honest_play_is_clean_under_its_own_value_and_not_under_another(case):
    shift = case.play(case.played)
    assert found(case.audit(shift, case.played)) == []
    assert found(case.audit(shift, case.audited)) != []


@pytest.mark.parametrize("case", [case for case in CASES if case.forbids], ids=str)
def test_a_play_is_illegal_only_under_the_value_that_forbids_it(case):
    fault = "missed-peek" if case.key == "hole_card" else "illegal-decision"
    shift = case.play(case.audited, fault_rate=1, faults=[fault])
    assert_finds_exactly(case.audit(shift, case.audited), shift)
    still_illegal = [each for each in found(case.audit(shift, case.played)) if "illegal" in each]
    assert len(still_illegal) < len(shift.planted)


@pytest.mark.parametrize(("rounding", "due"), [("exact", "12.50"), ("down", "12"), ("up", "13")])
def test_the_bonus_for_three_sevens_is_rounded_like_a_blackjack(check, rounding, due):
    rules = {"three_sevens": "on-top", "rounding": rounding, "chip": "1"}
    assert found(check(f"{HEADER}\n1,1,5,7 7 7,hit,10 8,{due}", rules)) == []
