"""Bets that are right only when they are added up, for each reason to add them up."""

from tests.helpers import HEADER, found

ORIGINAL_ONLY = {"dealer_blackjack_takes": "original"}


def test_a_blackjack_takes_one_bet_from_a_split(check):
    log = f"""
        {HEADER}
        1,1,10,8 K,split,A K,0
        1,1,10,8 9,split,A K,-10
    """
    assert found(check(log, ORIGINAL_ONLY)) == []


def test_a_blackjack_takes_one_bet_from_hands_that_may_be_a_split(check):
    log = """
        round,hand,player,bet,player_cards,dealer_cards,payout
        1,1,P,10,8 K,A K,0
        1,2,P,10,8 9,A K,-10
    """
    assert found(check(log, ORIGINAL_ONLY)) == []


def test_a_blackjack_takes_one_bet_from_a_double(check):
    assert found(check(f"{HEADER}\n1,1,10,6 5 9,double,A K,-10", ORIGINAL_ONLY)) == []


def test_one_payout_may_cover_both_hands_of_a_split(check, write):
    log = f"""
        {HEADER}
        1,1,10,9 K,split,10 7,20
        1,1,10,9 9,split,10 7,
    """
    assert found(check(log, mapping=write("payout_is_seat_sum = true", "mapping.toml"))) == []


def test_a_payout_may_include_the_insurance(check, write):
    # The hand wins 10, and the insurance of 5 is lost.
    log = f"{HEADER},insurance\n1,1,10,10 9,stand,A 7,5,5"
    mapping = write("payout_includes_insurance = true", "mapping.toml")
    assert found(check(log, mapping=mapping)) == []


def test_a_player_need_be_named_on_one_hand_of_his_split_only(check, write):
    def log(first, second, dealer):
        rows = f"1,1,10,9 K,split,{dealer},{first},P", f"1,1,10,9 9,split,{dealer},{second},"
        return "\n".join([f"{HEADER},player", *rows])

    assert found(check(log(-10, 0, "A K"), ORIGINAL_ONLY)) == []
    assert found(check(log(-10, -10, "A K"), ORIGINAL_ONLY)) == ["2 wrong-amount -10.00"]
    mapping = write("payout_is_seat_sum = true", "mapping.toml")
    assert found(check(log(20, 0, "10 7"), mapping=mapping)) == []
    assert found(check(log(10, 10, "10 7"), {"max_bet": 5})) == ["3 bet-limit"]
