"""A row that has lost its round excuses the findings that it could explain."""

from tests.helpers import HEADER, found


def test_a_row_without_a_round_may_hold_the_rest_of_the_dealers_cards(check):
    log = f"""
        {HEADER}
        1,1,10,10 9,stand,10,10
        ,2,10,10 7,stand,10 8,-10
    """
    assert found(check(log)) == ["3 unreadable-row"]


def test_a_row_without_a_round_may_be_the_other_hand_of_a_split(check):
    # After a split, the ace and king is an ordinary 21 and wins 1:1.
    log = f"""
        {HEADER}
        1,1,10,A K,,10 8,10
        ,1,10,A 9,,10 8,10
    """
    assert found(check(log)) == ["3 unreadable-row"]


def test_a_row_without_a_round_with_other_dealers_cards_excuses_nothing(check):
    log = f"""
        {HEADER}
        1,1,10,A K,,10 8,10
        ,1,10,A 9,,9 8,10
    """
    assert found(check(log)) == ["2 blackjack-payout -5.00", "3 unreadable-row"]
