"""Rounds of several rows: splits, shared hands, repeated rows, conflicts and gaps."""

from decimal import Decimal

import pytest

from auditor import AuditError
from tests.helpers import HEADER, found

FULL = "round,seat,hand,player,bet,player_cards,decisions,dealer_cards,payout"
NO_HAND = "round,seat,player,bet,player_cards,decisions,dealer_cards,payout"


def log(header, *rows):
    return "\n".join([header, *rows])


def split(*hands):
    return log(FULL, *(f"1,1,{n},P1,10,{hand}" for n, hand in enumerate(hands, 1)))


@pytest.mark.parametrize(
    ("hands", "rules", "due"),
    [
        (["K 9", "Q 9"], {}, []),
        (["K 9", "Q 9"], {"split_by": "rank"}, ["2 illegal-decision"]),
        (["K 9", "Bild 9"], {"split_by": "rank"}, []),
        (["K 9", "K 9"], {"split_by": "none"}, ["2 illegal-decision"]),
        (["K 9", "9 K"], {}, ["2 illegal-decision"]),
        (["K 9"] * 4, {}, []),
        (["K 9"] * 5, {}, ["2 illegal-decision"]),
        (["A 9"] * 3, {}, []),
        (["A 9"] * 3, {"resplit_aces": False}, ["2 illegal-decision"]),
        (["A 9"] * 2, {"resplit_aces": False}, []),
        (["K 9"] * 3, {"resplit_aces": False}, []),
        (["A 9", "A 2 7"], {}, ["3 illegal-decision"]),
        (["A 9", "A 2 7"], {"hit_split_aces": True}, []),
        (["A K", "A Q"], {}, []),
    ],
)
def test_split(check, hands, rules, due):
    assert found(check(split(*(f"{hand},,10 8,10" for hand in hands)), rules)) == due


def test_double_and_surrender_after_split(check):
    hands = split("8 3 9,split double,10 8,20", "8 8,split surrender,10 8,-5")
    assert found(check(hands, {"surrender": "late"})) == ["3 illegal-decision"]
    rules = {"surrender": "late", "double_after_split": False}
    assert found(check(hands, rules)) == ["2 illegal-decision", "3 illegal-decision"]


@pytest.mark.parametrize(
    ("takes", "lost"),
    [("original", 10), ("busted-plus-one", 20), ("original-and-busted", 30)],
)
@pytest.mark.parametrize("booked_on", range(3))
def test_dealer_blackjack_takes_a_sum_booked_on_any_hand(check, takes, lost, booked_on):
    def audit(taken):
        hands = ["8 3 9,split double", "8 10,split", "8 6 10,split hit"]
        rows = (f"{hand},10 A,{-taken * (at == booked_on)}" for at, hand in enumerate(hands))
        return found(check(split(*rows), {"dealer_blackjack_takes": takes}))

    assert audit(lost) == []
    assert audit(40) == [f"2 wrong-amount {lost - 40}.00"]


def test_player_behind_may_decline_a_split(check):
    rows = ["1,1,1,P1,10,A K,split,10 8,10", "1,1,2,P1,10,A 9,,10 8,10", "1,1,1,P2,20,A K,,10 8,20"]
    assert found(check(log(FULL, *rows))) == []


def test_one_finding_for_a_play_however_many_bet_on_it(check):
    rows = [f"1,1,1,{player},10,10 6 9 2,hit hit,10 8,-10" for player in ("P1", "P2")]
    report = check(log(FULL, *rows))
    assert found(report) == ["2 card-after-bust"]
    assert report.summary.flagged_hands == 2


def test_a_split_bet_breaks_the_limit_once(check):
    assert found(check(split("K 9,,10 8,10", "K 9,,10 8,10"), {"min_bet": 20})) == ["2 bet-limit"]


def test_without_seats_ace_and_ten_has_either_price_where_hands_differ(check):
    header = "round,hand,bet,player_cards,dealer_cards,payout"
    assert found(check(log(header, "1,1,10,A K,9 8,15", "1,2,10,A Q,9 8,10"))) == []
    assert found(check(log(header, "1,1,10,A K,9 8,15", "1,1,10,A Q,9 8,10"))) == [
        "3 blackjack-payout -5.00"
    ]


@pytest.mark.parametrize(
    ("rows", "due"),
    [
        (["1,1,P1,10,A K,,9 8,10"] * 2, ["2 blackjack-payout -5.00", "3 duplicate-row"]),
        (["1,1,P1,10,8 10,split,9 8,10"] * 2, []),
        (["1,1,,10,8 10,split,9 8,10"] * 2, []),
        (["1,1,,10,8 10,split,9 8,10", "1,2,,10,9 10,split,9 8,10"] * 2, []),
        (["1,1,,10,10 9,,9 8,10"] * 2, []),
        (["1,1,,10,10 9,,9 8,10"] * 2 + ["1,2,,10,10 8,,9 8,10"], []),
        (
            ["1,1,,10,10 9,,9 8,10", "1,2,,10,10 8,,9 8,10"] * 2,
            ["4 duplicate-row", "5 duplicate-row"],
        ),
    ],
)
def test_repeated_rows(check, rows, due):
    assert found(check(log(NO_HAND, *rows))) == due


@pytest.mark.parametrize(
    ("second", "due", "unverified"),
    [
        ("1,2,1,P2,10,10 8,,,10", [], 0),
        ("1,2,1,P2,10,10 8,,9D,10", [], 0),
        ("1,2,1,P2,10,10 8,,9 8,10", [], 0),
        ("1,2,1,P2,10,10 8,,9H 8C,10", ["2 round-conflict"], 3),
        ("1,1,1,P2,10,10 8,,9D 8C,10", ["2 round-conflict"], 2),
        ("1,1,1,P1,10,10 9,,9D 8C,0", ["2 round-conflict"], 2),
        ("1,1,1,P2,10,10 9,,9D 8C,10", [], 0),
    ],
)
def test_rows_that_must_agree(check, second, due, unverified):
    report = check(log(FULL, "1,1,1,P1,10,10 9,,9D 8C,10", second, "1,3,1,P3,10,K K,,9D 8C,10"))
    assert (found(report), report.summary.unverified_hands) == (due, unverified)


@pytest.mark.parametrize(
    "broken",
    [
        "1,1,2,P1,10,A ?,split,10 8,10",
        "1,1,2,P1,ten,A 9,split,10 8,10",
        "1,1,2,P1,10,A 9,split,10 8",
        "1,1,2,P1,10,A 9,split,10 8,10,50",
        ",1,2,P1,10,A 9,split,10 8,10",
    ],
)
@pytest.mark.parametrize("sound", ["split,10 8", ",10 8", "split,", "split,10"])
def test_an_unreadable_row_causes_no_other_finding(check, broken, sound):
    assert found(check(log(FULL, f"1,1,1,P1,10,A K,{sound},10", broken))) == ["3 unreadable-row"]


def test_an_unreadable_row_hides_no_finding_at_another_seat(check):
    rows = ["1,1,1,P1,10,A K,,10 8,10", "1,2,1,P2,10,A"]
    assert found(check(log(FULL, *rows))) == ["2 blackjack-payout -5.00", "3 unreadable-row"]


def test_an_overdraw_is_summed_over_hands_and_never_netted(check):
    rows = ["1,1,1,P1,10,10 8,,10 7 5,10", "1,2,1,P2,30,10 6,,10 7 5,30"]
    rows += ["2,1,1,P1,10,10 8,,A 6 3,-10", "2,2,1,P2,5,10 7,,A 6 3,-5"]
    rows += ["3,1,1,P1,10,10 7,,A 6 5,10"]
    report = check(log(FULL, *rows))
    assert found(report) == [
        "2 dealer-overdraw 60.00",
        "4 dealer-overdraw -25.00",
        "6 dealer-overdraw 10.00",
    ]
    assert [hand["line"] for hand in report.findings["hands"][1]] == [4, 5]
    assert (report.summary.money[0].overpaid, report.summary.money[0].underpaid) == (70, 25)


def test_an_underdraw_gives_bounds_and_the_other_hands_are_judged(check):
    report = check(log(FULL, "1,1,1,P1,10,7 7 7,,10 4,10", "1,2,1,P2,10,10 6 9,,10 4,10"))
    assert found(report) == ["2 dealer-underdraw", "3 loser-paid 20.00"]
    (hand,) = report.findings["hands"][0]
    assert (hand["least_due"], hand["most_due"]) == (Decimal(0), Decimal(10))


def test_a_peeking_dealer_needs_no_second_card_once_play_went_on(check):
    rows = log(FULL, "1,1,1,P1,10,A K,,10,15", "1,2,1,P2,10,10 6 9,hit,10,-10")
    assert found(check(rows, {"hole_card": "peek"})) == []
    assert found(check(rows)) == ["2 dealer-underdraw"]


def test_currencies_are_never_added(check):
    rows = ["1,1,1,P1,10,10 4,,10 8 5,10,EUR", "1,2,1,P2,20,10 4,,10 8 5,20,CHF"]
    report = check(log(f"{FULL},currency", *rows))
    assert found(report) == ["2 dealer-overdraw"]
    assert [(m.currency, m.overpaid) for m in report.summary.money] == [("CHF", 40), ("EUR", 20)]


@pytest.mark.parametrize(
    ("first", "second", "dealer", "rounds"),
    [
        ("2026-03-14 21:00:00", "2026-03-14 21:05:00", "9 9", 1),
        ("2026-03-14 21:00:00", "2026-03-14 21:05:01", "9 9", 2),
        ("2026-03-14 21:00:00", "2026-03-14 21:05:01", "10 8", 1),
        ("2026-03-14 21:00:00", "2026-03-14 21:05:01", "10", 1),
        ("2026-03-14 21:00:00", "2026-03-15 09:00:00", "10 8", 1),
        ("2026-03-14 21:00:00", "2026-03-15 09:00:01", "10 8", 2),
        ("2026-03-14 21:00:00", "", "10 8", 1),
        ("2026-03-14 23:59:00", "2026-03-15 00:01:00", "9 9", 1),
        ("2026-03-14 23:59:00", "2026-03-14 00:01:00", "9 9", 1),
        ("23:59", "00:01", "9 9", 1),
        ("23:50", "00:10", "10 8", 1),
        ("2026-10-25 02:59:30", "2026-10-25 02:00:10", "10 8", 1),
        ("2026-03-08 01:59:30", "2026-03-08 03:00:10", "10 8", 1),
        ("2026-10-25T02:30+02:00", "2026-10-25T02:30+01:00", "9 9", 2),
    ],
)
def test_a_pause_alone_parts_no_round(check, first, second, dealer, rounds):
    rows = [f"1,1,1,P1,10,10 9,,10 8,10,{first}", f"1,2,1,P2,10,10 9,,{dealer},10,{second}"]
    assert check(log(f"{FULL},time", *rows)).summary.rounds == rounds


@pytest.mark.parametrize(
    ("numbers", "findings"),
    [
        ([1, 2, 3, 1, 2, 3], []),
        ([7, 8, 9, 1, 2, 3, 4, 5, 6, 7, 8], []),
        ([1, 2, 3, 1, 4, 5], ["round-conflict"]),
        ([1, 2, 3, 1], ["round-conflict"]),
    ],
)
@pytest.mark.parametrize("order", [list, reversed])
def test_a_number_names_another_round_once_the_following_ones_go_on_from_it(
    check, numbers, findings, order
):
    rows = [
        f"{number},1,1,P1,{10 + nth},10 9,,10 8,{10 + nth},2026-03-14 21:{nth:02}"
        for nth, number in enumerate(numbers)
    ]
    assert list(check(log(f"{FULL},time", *order(rows))).findings["code"]) == findings


def test_a_log_whose_rounds_mostly_conflict_is_refused(check):
    rows = [f"{n},1,1,P1,10,K K,,10 {up},10" for n in range(15) for up in (7, 8)]
    with pytest.raises(AuditError, match=r"15 of 15 rounds .* table, shoe, time"):
        check(log(FULL, *rows))


@pytest.mark.parametrize("second", ["1,1,2", "1,1,2,P1,10,A ?,,10 8,10", "1,1,2,P1,10,,,10 8,10"])
def test_a_split_whose_other_hand_shows_no_cards(check, second):
    assert found(check(log(FULL, "1,1,1,P1,10,A K,split,10 8,10", second))) == ["3 unreadable-row"]


def test_a_row_without_a_round_excuses_no_gap_on_another_night(check):
    rows = ["1,1,1,P1,10,8 K,split,10 7,10,2026-03-14 21:00", ",,,,10,8 9,,,10,2026-03-20 21:00"]
    assert found(check(log(f"{FULL},time", *rows))) == ["2 incomplete-round", "3 unreadable-row"]


def test_a_sum_that_no_card_could_make_right_is_reported_whatever_is_missing(check):
    rows = ["1,1,1,P1,10,K 9,,9,500", "1,2,1,P2,10,K 8,,9 ZZ,10"]
    assert found(check(log(FULL, *rows))) == ["2 wrong-amount 490.00", "3 unreadable-row"]


@pytest.mark.parametrize(("time", "due"), [("", []), ("21:0x", ["3 unreadable-row"])])
def test_a_row_without_a_time_of_day_stays_with_its_round(check, time, due):
    rows = [
        "1,1,1,P1,10,A K,,10 7,10,14.03.2026,21:00",
        f"1,1,2,P1,10,A 9,,10 7,10,14.03.2026,{time}",
        "1,1,1,P1,10,10 9,,10 8,10,14.03.2026,23:00",
        "1,2,1,P2,10,10 9,,10 8,10,,",
    ]
    report = check(log(f"{FULL},date,time", *rows))
    assert (found(report), report.summary.rounds) == (due, 2)


def test_a_row_without_suits_is_no_second_hand(check):
    assert found(check(log(NO_HAND, "1,1,P1,10,AS KH,,9 8,15", "1,1,P2,10,A K,,9 8,15"))) == []


def test_two_rows_at_a_seat_with_no_sign_of_a_split_conflict(check):
    rows = ["1,1,,10,A K,,10 7,15", "1,1,,10,9 9,,10 7,10"]
    assert found(check(log(NO_HAND, *rows))) == ["2 round-conflict"]


def test_guests_are_not_netted_where_a_blackjack_takes_the_original_bet(check):
    rules = {"dealer_blackjack_takes": "original"}
    doubled = [f"1,1,1,,10,6 5 9,double,10 A,{paid}" for paid in (-20, 0)]
    assert found(check(log(FULL, *doubled), rules)) == [
        "2 wrong-amount -10.00",
        "3 false-standoff 10.00",
    ]
    seatless = [f"1,,,,{bet},8 9,split,10 A,{-bet * n}" for bet in (10, 10, 50) for n in (0, 1)]
    assert found(check(log(FULL, *seatless), rules)) == []
    called_a_win = log(f"{FULL},result", "1,1,1,,10,6 5 9,double,10 A,-10,win")
    assert found(check(called_a_win, rules)) == ["2 result-mismatch"]
    assert found(check(called_a_win.replace("-10", "10"), rules, payout="winnings")) == [
        "2 loser-paid 20.00"
    ]


@pytest.mark.parametrize(
    ("row", "due"),
    [("10 6,,10 7,-5", []), ("10 6,,10 A,-10", []), ("10 9,,10 7,10", ["2 result-mismatch"])],
)
def test_the_result_word_surrender_without_a_decision(check, row, due):
    rows = log(f"{FULL},result", f"1,1,1,P1,10,{row},surrender")
    assert found(check(rows, {"surrender": "late"})) == due


def test_half_of_the_insurance_columns_fails_require_money(check):
    with pytest.raises(AuditError, match="no column insurance_payout"):
        check(log(f"{FULL},insurance", "1,1,1,P1,10,10 9,,A 7,10,5"), require="money")


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("14.03.2026 21:04", "21:04", ["2 round-conflict"]),
        ("14.03.2026 23:59", "00:01", ["2 round-conflict"]),
        ("14.03.2026 21:04", "23:30", []),
    ],
)
def test_a_date_typed_once_holds_for_the_rows_at_that_time(check, first, second, expected):
    log = f"time,{HEADER}\n{first},1,1,10,K 9,,10 8,10\n{second},1,2,10,K 9,,10 K,-10"
    assert found(check(log)) == expected


def test_a_row_without_a_date_joins_the_night_with_its_dealers_cards(check):
    nights = "14.03.2026 21:04,1,1,10,K 9,,10 8,10\n15.03.2026 21:04,1,1,10,K 9,,10 K,-10"
    report = check(f"time,{HEADER}\n{nights}\n21:04,1,2,10,K 9,,10 K,-10")
    assert (found(report), report.summary.rounds) == ([], 2)
