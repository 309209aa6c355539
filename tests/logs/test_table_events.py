"""Side bets and shared seats in an event log."""

import pytest

from tests.helpers import found

DEAL = "card 1 KS; card dealer 9S; card 1 KH; decision 1 stand; card dealer 9D"
SHARED = "bet 1 10 A; bet 1 20 B; card 1 8S; card dealer 7S; card 1 3H; card dealer KD"


def log(events):
    """Each event is its kind, seat and value, and then any player and hand."""
    rows = ([*each.split(), "", ""][:5] for each in events.split(";"))
    return "\n".join(
        ["round,event,seat,value,player,hand", *(",".join(["1", *row]) for row in rows)]
    )


@pytest.mark.parametrize(
    ("events", "findings"),
    [
        (f"bet 1 10; side_twins 1 5; {DEAL}; payout 1 10; side_twins_payout 1 55", []),
        (f"side_twins 1 5; bet 1 10; {DEAL}; Side_Twins_Auszahlung 1 55; payout 1 10", []),
        (
            f"bet 1 10; side_twins 1 5; {DEAL}; payout 1 10; side_twins_payout 1 50",
            ["10 side-bet-payout -5.00"],
        ),
        (f"bet 1 10; {DEAL}; payout 1 10; side_twins_payout 1 55", ["9 side-bet-payout 55.00"]),
        (f"bet 1 10; side_twins 1 5; {DEAL}; payout 1 10", ["2 incomplete-round"]),
        (f"bet 1 10; {DEAL}; side_twins 1 5; payout 1 10; side_twins_payout 1 55", ["8 late-bet"]),
        (
            f"bet 1 10; side_twins 1 50; {DEAL}; payout 1 10; side_twins_payout 1 550",
            ["3 bet-limit"],
        ),
        (
            f"bet 1 10; bet 1 20; side_twins 1 2; side_twins 1 5; {DEAL}; payout 1 20; "
            "payout 1 10; side_twins_payout 1 55; side_twins_payout 1 22",
            [],
        ),
    ],
)
def test_side_bets(check, events, findings):
    assert found(check(log(events), {"side_bets": {"twins": {"max_bet": 25}}})) == findings


@pytest.mark.parametrize(
    ("play", "findings"),
    [
        ("decision 1 stand A; decision 1 hit B; card 1 9C B; payout 1 -10 A; payout 1 20 B", []),
        ("decision 1 stand A; decision 1 hit B; card 1 9C; payout 1 -10 A; payout 1 20 B", []),
        ("decision 1 double A; decision 1 hit B; card 1 9C; payout 1 20 A; payout 1 20 B", []),
        (
            "decision 1 hit A; card 1 2C; decision 1 hit B; card 1 9C; "
            "payout 1 -10 A; payout 1 20 B",
            [],
        ),
        (
            "decision 1 stand A; decision 1 hit B; card 1 9C; payout 1 10 A; payout 1 20 B",
            ["11 loser-paid 20.00"],
        ),
        (
            "decision 1 stand A; decision 1 stand B; card 1 2C; payout 1 -10 A; payout 1 -20 B",
            ["10 decision-mismatch"] * 2,
        ),
    ],
)
def test_a_card_at_a_shared_seat_goes_to_those_who_wait_for_one(check, play, findings):
    assert found(check(log(f"{SHARED}; {play}"), "infinite")) == findings


def test_one_player_splits_a_shared_pair(check):
    events = SHARED.replace("3H", "8H") + (
        "; decision 1 stand A; decision 1 split B; card 1 KC B 1; card 1 9C B 2"
        "; payout 1 -10 A; payout 1 20 B 1; payout 1 0 B 2"
    )
    report = check(log(events), "infinite")
    assert (found(report), report.summary.verified_hands) == ([], 3)


def test_a_burnt_card_of_a_missing_rank(check):
    events = log(f"bet 1 10; {DEAL}; payout 1 10") + "\n1,burn,,10S,,"
    assert found(check(events, {"ranks_removed": ["10"]})) == ["2 shoe-overflow"]


@pytest.mark.parametrize(("card", "paid"), [("2S", (-15, -10)), ("5S", (30, 20)), ("5S", (30, 10))])
def test_a_guest_behind_follows_or_declines_a_double_on_a_free_hand(check, card, paid):
    events = (
        "bet 1 15 A; bet 1 10 B; card 1 4S; card dealer 9H; card 1 4H; card dealer KH; "
        f"decision 1 split A; card 1 KS; card 1 AS A 2; decision 1 double A 2; card 1 {card} A 2; "
        f"payout 1 -15 A; payout 1 -10 B; payout 1 {paid[0]} A 2; payout 1 {paid[1]} B 2"
    )
    assert found(check(log(events), "free-bet")) == []
