"""What simulated play does not show of Evolution's game history. All games here are made up."""

import json

import pytest

import auditor
from tests.helpers import found, not_checked
from tests.simulator.exports import write_json_lines

WON = {"cards": ["TS", "9H"], "decisions": [{"type": "AutoStand"}], "outcome": "Win"}
DOUBLED = {"Seat1": WON | {"cards": ["5S", "5H", "9H"], "decisions": [{"type": "DoubleDown"}]}}
SPLIT = {
    "Seat1": {"cards": ["9S", "TH"], "decisions": [{"type": "Split"}], "outcome": "Win"},
    "Seat1Split": {"cards": ["9H", "7H"], "decisions": [], "outcome": "Lose"},
}


def game(*bets, seats=None, **more):
    placed = [{"code": code, "stake": stake, "payout": payout} for code, stake, payout in bets]
    return {
        "id": "g1",
        "gameType": "blackjack",
        "participants": [{"playerId": "P1", "currency": "CHF", "bets": placed}],
        "result": {"dealer": {"cards": ["TD", "8C"]}, "seats": seats or {"Seat1": WON}},
    } | more


def audit(*games, rules="european"):
    return auditor.check(write_json_lines(games, "log.jsonl"), rules, mapping="evolution")


def test_an_unknown_bet_is_named_and_is_no_hand():
    other = game(("ROU_Red", 5, 0), gameType="roulette", id="g2")
    report = audit(game(("BJ_PlaySeat1", 10, 20), ("BJ_LuckySeat1", 5, 500)), other)
    assert (found(report), report.summary.hands) == (["1 unchecked-bet", "2 unchecked-bet"], 1)
    assert "BJ_LuckySeat1 (1), ROU_Red in roulette (1)" in not_checked(report, "side-bets")


def test_a_history_of_unknown_bets_alone_does_not_pass():
    with pytest.raises(auditor.AuditError, match="BJ_Other"):
        audit(game(("BJ_Other", 10, 20)))


@pytest.mark.parametrize(
    ("played", "expected"),
    [
        (game(("BJ_PlaySeat1", 10, 10)), ["1 false-standoff -10.00"]),
        (game(("BJ_PlaySeat1", 0.00002, 0.00005)), ["1 wrong-amount 0.00001"]),
        (game(("BJ_PlaySeat2", 10, 20)), ["1 unreadable-row"]),
        (game(("BJ_PlaySeat1", "ten", 20)), ["1 unreadable-row"]),
        (game(("BJ_PlaySeat1", 10, 20), ("BJ_InsuranceSeat1", None, 0)), ["1 unreadable-row"]),
        (game(("BJ_BetBehindPlaySeat1", 10, 20), seats=SPLIT), []),
        (game(("BJ_BetBehindPlaySeat1", 10, 20), seats=DOUBLED), []),
        (game(("BJ_PlaySeat1", 10, 20), seats=DOUBLED), ["1 unreadable-row"]),
        (game(participants=[{"playerId": "P1", "wagers": []}]), ["1 unreadable-row"]),
        (game(participants={"P1": {"bets": []}}), ["1 unreadable-row"]),
        (game(("BJ_PlaySeat1", 10, 10), gameType="Blackjack"), ["1 false-standoff -10.00"]),
        (game(("BJ_PlaySeat1", 10, 20), seats=SPLIT), ["1 unreadable-row"]),
        (game(("BJ_PlaySeat1", 10, 10), status="Cancelled", result=None), []),
        (
            game(("BJ_PlaySeat1", 10, 20), status="Cancelled"),
            ["1 void-hand", "1 wrong-amount 10.00"],
        ),
    ],
)
def test_one_game(played, expected):
    assert found(audit(played)) == expected


def test_a_cash_out_is_unverified():
    sold = {
        "cards": ["7D", "4C"],
        "decisions": [{"type": "EarlyCashOut"}],
        "outcome": "EarlyCashOut",
    }
    report = audit(
        game(("BJ_PlaySeat1", 100, 140), seats={"Seat1": sold}), rules={"cash_out": True}
    )
    assert (found(report), report.summary.unverified_hands) == ([], 1)


def test_a_history_without_the_mapping_is_told_which_to_use():
    with pytest.raises(auditor.AuditError, match="--mapping evolution"):
        auditor.check(write_json_lines([game(("BJ_PlaySeat1", 10, 20))], "log.jsonl"))


def test_indented_games_in_a_row_are_records_even_with_no_cards(write):
    games = [
        game(("BJ_PlaySeat1", 10, 20)),
        game(("BJ_PlaySeat1", 10, 500), status="Cancelled", result=None, id="g2"),
    ]
    log = write("\n".join(json.dumps(each, indent=1) for each in games), "log.json")
    assert list(auditor.check(log, mapping="evolution").findings["difference"]) == [490]
