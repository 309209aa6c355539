"""Side bets on hands whose first two cards may not be those that the seat was dealt."""

from tests.helpers import found, not_checked

SIDE_BET = "side_perfect_pairs,side_perfect_pairs_payout"


def eights(columns, first, second):
    """Return two winning hands, of which the first is paid 6:1 for a mixed pair of eights."""
    return f"""
        round,bet,player_cards,dealer_cards,payout,{SIDE_BET},{columns}
        1,10,8S KH,9C 8C,10,5,30,{first}
        1,10,8H QD,9C 8C,10,,,{second}
    """


def test_after_a_split_the_pair_decides(check):
    assert found(check(eights("seat", "1", "1"))) == []


def test_without_a_seat_the_hands_of_one_player_may_be_a_split(check):
    assert found(check(eights("player", "P", "P"))) == []


def test_without_a_seat_the_hands_of_two_players_are_no_split(check):
    assert found(check(eights("player", "P", "Q"))) == ["2 side-bet-payout 35.00"]


def test_without_a_seat_or_a_name_two_hand_numbers_may_be_a_split(check):
    assert found(check(eights("hand", "1", "2"))) == []


def test_without_a_seat_or_a_name_two_first_hands_are_no_split(check):
    assert found(check(eights("hand", "1", "1"))) == ["2 side-bet-payout 35.00"]


def test_a_split_that_lacks_a_hand_does_not_show_its_pair(check):
    report = check(f"""
        round,seat,bet,player_cards,decisions,dealer_cards,payout,{SIDE_BET}
        1,1,10,8S KH,split,9C 8C,10,5,30
    """)
    assert found(report) == ["2 incomplete-round"]
    assert "perfect_pairs" in not_checked(report, "side-bets")


def test_totals_do_not_show_a_pair(check):
    report = check(f"""
        round,player,bet,player_total,dealer_cards,payout,{SIDE_BET}
        1,P,10,18,9C 8C,10,5,30
        1,P,10,18,9C 8C,10,,
    """)
    assert found(report) == []
    assert "perfect_pairs" in not_checked(report, "side-bets")
