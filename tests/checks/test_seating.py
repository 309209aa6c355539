"""Each irregularity sends some round to be resolved that the columns alone would get wrong."""

import pytest

from auditor.checks import seating
from tests.helpers import HEADER, found
from tests.logs.test_events import log as event_log

RULES = {"tables": {"shared": {"shared_hands": True}}}
CASES = {
    # The unreadable row may hold the dealer's second card, so he did not stop short.
    "_unreadable_beside_others": (
        f"""
        {HEADER}
        1,1,10,10 9,stand,10,10
        1,2,10,10 ZZ,stand,10 ZZ,-10
        """,
        ["3 unreadable-row"],
    ),
    "_unreadable_dealer": (
        f"""
        {HEADER}
        1,1,10,10 9,stand,10 ZZ,10
        """,
        ["2 unreadable-row"],
    ),
    "_unreadable_events": (
        event_log("bet 1 10; card 1 K; card dealer 10; card 1 9; card dealer ZZ; payout 1 10"),
        ["6 unreadable-row"],
    ),
    # A void hand is due 0, although its cards would have won or lost.
    "_void": (
        f"""
        {HEADER},result
        1,1,10,10 9,stand,10,0,void
        """,
        [],
    ),
    "_single_card": (
        f"""
        {HEADER}
        1,1,10,K,,10 8,-10
        """,
        ["2 incomplete-round"],
    ),
    "_other_dealer_cards": (
        f"""
        {HEADER}
        1,1,10,10 9,stand,10 8,10
        1,2,10,10 7,stand,10 9,-10
        """,
        ["2 round-conflict"],
    ),
    # Both players bet on one blackjack. Two hands would be a split, which wins only 1:1.
    "_some_hands_numbered": (
        f"""
        {HEADER},hand
        1,1,10,A K,,10 8,15,1
        1,1,20,A K,,10 8,30,
        """,
        [],
    ),
    "_other_cards_on_one_hand": (
        f"""
        {HEADER},hand,player
        1,1,10,10 9,stand,10 8,10,1,P
        1,1,10,10 7,stand,10 8,-10,1,Q
        """,
        ["2 round-conflict"],
    ),
    # Nothing shows a split, so this is no illegal one.
    "_unnumbered_hands_of_no_pair": (
        f"""
        {HEADER}
        1,1,10,10 9,stand,10 8,10
        1,1,10,7 10,stand,10 8,-10
        """,
        ["2 round-conflict"],
    ),
    # Two players went on differently from one deal, which is no split.
    "_unnumbered_hands_of_different_players": (
        f"""
        {HEADER},player
        1,1,10,KS 3S,stand,10 8,-10,P
        1,1,10,KS 3S 7D,hit,10 8,10,Q
        """,
        ["2 round-conflict"],
    ),
    "_split_with_one_hand": (
        f"""
        {HEADER}
        1,1,10,8 10,split stand,10 7,10
        """,
        ["2 incomplete-round"],
    ),
    "_another_deal_at_a_shared_seat": (
        f"""
        {HEADER},player,table
        1,1,10,10 9,stand,10 8,10,P,shared
        1,1,10,10 7,stand,10 8,-10,Q,shared
        """,
        ["2 round-conflict"],
    ),
    "_one_player_twice": (
        f"""
        {HEADER},player
        1,1,10,10 9,stand,10 8,10,P
        1,1,10,10 9,stand,10 8,10,P
        1,2,10,10 7,stand,10 8,-10,Q
        """,
        ["3 duplicate-row"],
    ),
    "_whole_round_twice": (
        f"""
        {HEADER}
        1,1,10,10 9,stand,10 8,10
        1,2,10,10 7,stand,10 8,-10
        1,1,10,10 9,stand,10 8,10
        1,2,10,10 7,stand,10 8,-10
        """,
        ["4 duplicate-row", "5 duplicate-row"],
    ),
}


def test_every_irregularity_has_a_case():
    assert {each.__name__ for each in seating.IRREGULARITIES} == CASES.keys()


@pytest.mark.parametrize("name", CASES)
def test_the_findings_are_right_only_if_the_round_is_resolved(check, monkeypatch, name):
    log, right = CASES[name]
    assert found(check(log, RULES)) == right
    others = [each for each in seating.IRREGULARITIES if each.__name__ != name]
    monkeypatch.setattr(seating, "IRREGULARITIES", others)
    assert found(check(log, RULES)) != right
