"""Bonuses, the Charlie and the keys of other games, on single hands."""

import pytest

from tests.helpers import HEADER, found, not_checked

RUN = {"is": "6 7 8", "pays": 2}
SUITED_BLACKJACK = {"blackjack": True, "same": ["suit"], "pays": 2}


def one_hand(check, hand, rules, **options):
    return check(f"{HEADER}\n1,1,10,{hand}", rules, **options)


def is_due(check, hand, rules, due, code):
    """The right sum passes, and one that is 7 higher is a finding of that code."""
    assert found(one_hand(check, f"{hand},{due}", rules)) == []
    assert found(one_hand(check, f"{hand},{due + 7}", rules)) == [f"2 {code} 7.00"]


@pytest.mark.parametrize(
    ("wins", "dealer", "due", "code"),
    [
        ("if-won", "K 9", 20, "bonus-payout"),
        ("if-won", "K 5 6", 0, "standoff-paid"),
        ("if-won", "K A", -10, "wrong-amount"),
        ("always", "K A", 20, "bonus-payout"),
        ("always", "K", 20, "bonus-payout"),
        ("unless-blackjack", "K 5 6", 20, "bonus-payout"),
        ("unless-blackjack", "6", 20, "bonus-payout"),
        ("unless-blackjack", "K A", -10, "wrong-amount"),
        ("on-top", "K 9", 30, "bonus-payout"),
        ("on-top", "K 5 6", 20, "bonus-payout"),
        ("on-top", "K A", 10, "bonus-payout"),
    ],
)
def test_when_a_bonus_is_paid(check, wins, dealer, due, code):
    is_due(check, f"6 7 8,hit,{dealer}", {"bonuses": [RUN | {"wins": wins}]}, due, code)


@pytest.mark.parametrize(
    ("hand", "rules", "due", "code"),
    [
        ("6 7 8,double,K 9", {"bonuses": [RUN]}, 40, "bonus-payout"),
        ("6 7 8,double,K 9", {"bonuses": [RUN | {"after_double": False}]}, 20, "wrong-amount"),
        ("6 7 8,hit,K 9", {"bonuses": [RUN | {"pays": 0}]}, 0, "bonus-payout"),
        (
            "6 7 8,hit,K 9",
            {"bonuses": [RUN | {"pays": "7:3"}], "rounding": "down", "chip": 1},
            23,
            "bonus-payout",
        ),
        (
            "6 7 8,hit,K A",
            {"bonuses": [RUN | {"if": "dealer-blackjack", "wins": "always"}]},
            20,
            "bonus-payout",
        ),
        ("6 7 8,hit,K 9", {"bonuses": [RUN | {"if": "dealer-blackjack"}]}, 10, "wrong-amount"),
        ("AS KS,,9", {"bonuses": [SUITED_BLACKJACK]}, 20, "blackjack-payout"),
        (
            "AS KS,,9",
            {"bonuses": [SUITED_BLACKJACK | {"if": "player-blackjack"}]},
            20,
            "blackjack-payout",
        ),
        ("AS KS,,9", {"bonuses": [{"total": 21, "pays": 2}]}, 15, "blackjack-payout"),
        ("KS QS,,9 9", {"bonuses": [SUITED_BLACKJACK]}, 10, "wrong-amount"),
        ("AS KS,even-money,A", {"bonuses": [SUITED_BLACKJACK]}, 10, "wrong-amount"),
        (
            "AS KS,,A K",
            {"bonuses": [SUITED_BLACKJACK | {"wins": "on-top"}]},
            20,
            "blackjack-payout",
        ),
        (
            "A 8 2,double,K 6 9",
            {"bonuses": [{"total": 21, "pays": 2}], "doubled_ace_counts_1": True},
            20,
            "wrong-amount",
        ),
        (
            "7 7 7,hit,K 9",
            {"bonuses": [{"total": 21, "pays": 3}], "three_sevens": "instead"},
            15,
            "wrong-amount",
        ),
        ("2 3 2 4 5,,K Q", {"charlie": 5}, 10, "bonus-payout"),
        ("2 3 2 4 5,,K Q", {"charlie": 6}, -10, "wrong-amount"),
        ("2 3 2 4 5,,K 6 6", {"charlie": 5, "dealer_22": "standoff"}, 10, "bonus-payout"),
        (
            "2 3 2 4 5,,K Q",
            {"charlie": 5, "bonuses": [{"total": 16, "pays": 3}]},
            30,
            "bonus-payout",
        ),
        (
            "2 3 2 4 5,,K Q",
            {"charlie": 5, "bonuses": [{"total": 16, "pays": 3, "wins": "on-top"}]},
            40,
            "bonus-payout",
        ),
        ("K 9,,K 6 6", {"dealer_22": "standoff"}, 0, "standoff-paid"),
        ("K 9,,K 6 7", {"dealer_22": "standoff"}, 10, "wrong-amount"),
        ("K 9,,K 9", {"ties": "lose"}, -10, "wrong-amount"),
        ("K A,,K A", {"ties": "lose"}, 0, "standoff-paid"),
        ("5 6 2,double surrender,K A", {"rescue": True}, -10, "wrong-amount"),
        (
            "2 3 6 2,hit double rescue,K",
            {"rescue": True, "double_after_hit": True},
            -10,
            "wrong-amount",
        ),
    ],
    ids=str,
)
def test_what_a_hand_is_due(check, hand, rules, due, code):
    is_due(check, hand, rules, due, code)


@pytest.mark.parametrize(
    ("hand", "rules", "findings"),
    [
        ("2 3 2 4 5,,K,10", {"charlie": 5}, ["2 dealer-underdraw"]),
        ("2 3 2 4 5,,K 2,10", {"charlie": 5}, []),
        ("2 3 6 9,hit double,K 9,20", {}, ["2 illegal-decision"]),
        ("2 3 6 9,hit double,K 9,20", {"double_after_hit": True, "double_on": "10-11"}, []),
        (
            "2 3 4 9,hit double,K 7,20",
            {"double_after_hit": True, "double_on": "10-11"},
            ["2 illegal-decision"],
        ),
        ("K 6 9,double surrender,K 9,-20", {"rescue": True}, ["2 decision-mismatch"]),
        ("6 7 8,hit cash-out,K 9,20", {"bonuses": [RUN], "cash_out": True}, []),
        (
            "6 7 8,hit cash-out,K 9,25",
            {"bonuses": [RUN], "cash_out": True},
            ["2 wrong-amount 5.00"],
        ),
    ],
    ids=str,
)
def test_the_play(check, hand, rules, findings):
    assert found(one_hand(check, hand, rules)) == findings


def test_a_log_with_a_column_for_doubles_and_no_decisions(check):
    log = """
        round,bet,double,player_cards,dealer_cards,payout,result
        1,10,10,2 3 6 9,K 9,20,win
        2,10,10,5 6 7,K 7,-10,surrender
        """
    assert found(check(log, "spanish-21")) == []


def test_a_double_or_a_rescue_that_the_log_cannot_show_is_no_error(check):
    log = "round,bet,player_cards,dealer_cards,payout\n1,10,2 3 6 9,K 9,20\n2,10,5 6 7,K 7,-10"
    assert found(check(log, "spanish-21")) == ["2 unrecorded-decision", "3 unrecorded-decision"]


@pytest.mark.parametrize(("after_split", "paid"), [(True, 20), (False, 10)])
def test_a_bonus_after_a_split(check, after_split, paid):
    log = f"{HEADER}\n1,1,10,7 6 8,split hit,K 9,{paid}\n1,1,10,7 K,split,K 9,-10"
    assert found(check(log, {"bonuses": [RUN | {"after_split": after_split}]})) == []


def test_a_dealers_blackjack_settles_a_bonus_alone_and_spares_the_other_hands(check):
    rules = {"bonuses": [RUN | {"wins": "always"}], "dealer_blackjack_takes": "original"}
    log = f"{HEADER}\n1,1,10,7 6 8,split double,K A,{{}}\n1,1,10,7 3 K,split double,K A,{{}}"
    assert found(check(log.format(40, -10), rules)) == []
    assert found(check(log.format(20, -20), rules)) == [
        "2 bonus-payout -20.00",
        "3 wrong-amount -10.00",
    ]


@pytest.mark.parametrize(
    ("hand", "rules", "reason"),
    [
        ("6 7 8,hit,K 9,15", "spanish-21", "needs suits"),
        ("6S 7S 8,hit,K 9,30", "spanish-21", "needs suits"),
        ("6 7 8,hit,K 9,5000", {"bonuses": [RUN | {"pays": "jackpot"}]}, "jackpot"),
    ],
)
def test_a_bonus_that_the_log_cannot_decide_is_not_checked(check, hand, rules, reason):
    report = one_hand(check, hand, rules)
    assert (found(report), report.summary.unverified_hands) == ([], 1)
    assert reason in not_checked(report, "money")


@pytest.mark.parametrize(
    ("hand", "rules", "due"),
    [
        ("6S 7H 8,hit,K 9", "spanish-21", 15),
        ("6 7 8,double,K 9", "spanish-21", 20),
        ("2 3 4 5 7,hit hit hit,K 9", "spanish-21", 15),
    ],
)
def test_suits_that_cannot_matter_need_not_be_logged(check, hand, rules, due):
    is_due(check, hand, rules, due, "bonus-payout")


@pytest.mark.parametrize(
    ("row", "findings", "unverified"),
    [
        ("18,,17,10", [], 0),
        ("18,,17,-10", ["2 winner-taken -20.00"], 0),
        ("18,,19,10", [], 1),
        ("18,hit hit hit,19,-10", ["2 bonus-payout -20.00"], 0),
        ("18,hit hit,19,10", ["2 loser-paid 20.00"], 0),
    ],
)
def test_a_charlie_in_a_log_of_totals(check, row, findings, unverified):
    report = check(
        f"round,bet,player_total,decisions,dealer_total,payout\n1,10,{row}", {"charlie": 5}
    )
    assert (found(report), report.summary.unverified_hands) == (findings, unverified)


@pytest.mark.parametrize(("paid", "wrong"), [((10, 10), 0), ((0, 0), 0), ((10, 0), 1)])
def test_the_word_bust_is_22_or_more_for_the_whole_round(check, paid, wrong):
    rows = (f"1,{seat},10,18,bust,{each}" for seat, each in enumerate(paid, 1))
    log = "\n".join(["round,seat,bet,player_total,dealer_total,payout", *rows])
    assert len(found(check(log, {"dealer_22": "standoff"}))) == wrong


@pytest.mark.parametrize(
    ("rows", "findings"),
    [
        (["1,1,10,10 9,,K 8,10", "1,2,10,10 Q,,K 8,10"], ["2 shoe-overflow"]),
        (["1,1,10,K 9,,10 8,10"], ["2 shoe-overflow"]),
        (["1,1,10,10 9,,10 8,10"], []),
    ],
)
def test_a_rank_that_the_decks_lack(check, rows, findings):
    assert found(check("\n".join([HEADER, *rows]), {"ranks_removed": [10]})) == findings


def test_a_shoe_without_tens_holds_twelve_ten_values_for_each_deck(check):
    def log(rounds):
        return "\n".join([f"{HEADER},shoe", *(f"{n},1,10,K Q,,J J,0,1" for n in range(rounds))])

    rules = {"decks": 1, "ranks_removed": ["10"]}
    assert (found(check(log(3), rules)), found(check(log(4), rules))) == ([], ["2 shoe-overflow"])


def test_a_row_without_readable_cards_is_only_unreadable(check):
    assert found(one_hand(check, "KS ZZ,stand,KD 9C,-10", "spanish-21")) == ["2 unreadable-row"]


def test_a_player_who_splits_a_shared_seat_begins_with_its_deal(check):
    rows = ["8 8,stand,K 7,-10,1,P", "5 K,split,K 7,-10,1,Q", "5 Q,split,K 7,-10,2,Q"]
    log = "\n".join([f"{HEADER},hand,player", *(f"1,1,10,{row}" for row in rows)])
    assert found(check(log, "infinite")) == ["2 round-conflict"]
