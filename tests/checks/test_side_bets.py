import pytest

from auditor import AuditError
from tests.helpers import HEADER, found, not_checked


def log(name, *rows):
    return "\n".join(
        [f"{HEADER},side_{name},side_{name}_payout", *(f"1,1,10,{row}" for row in rows)]
    )


@pytest.mark.parametrize(
    ("name", "rows", "rules", "due"),
    [
        ("perfect_pairs", ["KH KD,,10C 8D,10,5,60"], {}, ""),
        ("perfect_pairs", ["KH KS,,10C 8D,10,5,60"], {}, "side-bet-payout 30.00"),
        ("perfect_pairs", ["KH KS,,10C 8D,10,5,25"], {"perfect_pairs": {"mixed": 5}}, ""),
        ("perfect_pairs", ["KH QH,,10C 8D,10,,5"], {}, "side-bet-payout 5.00"),
        ("perfect_pairs", ["8H KD,split,10C 7D,10,5,125", "8H 9D,split,10C 7D,0,,"], {}, ""),
        (
            "perfect_pairs",
            ["8H 8H,split,10C 7D,-10,5,125", "8S 9D,split,10C 7D,0,,"],
            {},
            "side-bet-payout 95.00",
        ),
        ("21_3", ["QH KD,,AC 8D,10,5,50"], {}, ""),
        ("21_3", ["2H KD,,AC 8D,-10,5,50"], {}, "side-bet-payout 55.00"),
        ("twins", ["K K,,10 8,10,5,55"], {}, ""),
        ("twins", ["K Q,,10 8,10,5,55"], {}, "side-bet-payout 60.00"),
        ("bust", ["K 6 9,,10 6 9,-10,2,5"], {}, ""),
        ("bust", ["K 6 9,,10 6 9,-10,2,6"], {"bust": {"bust": "3:1"}}, ""),
        ("bust", ["K 6 9,,10 6,-10,2,-2"], {}, "dealer-underdraw"),
        ("bust", ["K 6 9,,10 7 9,-10,2,5"], {}, "dealer-overdraw 7.00"),
    ],
)
def test_side_bet(check, name, rows, rules, due):
    report = check(log(name, *rows), {"side_bets": rules}, require="side-bets")
    assert found(report) == ([f"2 {due}"] if due else [])


@pytest.mark.parametrize(
    ("name", "row", "reason"),
    [
        ("lucky_ladies", "KH KD,,10C 8D,10,5,20", "is unknown"),
        ("perfect_pairs", "K K,,10 8,10,5,30", "needs suits"),
        ("twins", "10 10,,10 8,10,5,-5", "needs suits or cards"),
    ],
)
@pytest.mark.parametrize("main_bet", [",10,5", ",0,5"])
def test_what_cannot_be_judged_is_named_as_not_checked(check, name, row, reason, main_bet):
    text = log(name, row.replace(",10,5", main_bet))
    report = check(text).to_dict()
    assert "side-bet-payout" not in str(report["findings"])
    (gap,) = (gap for gap in report["not_checked"] if gap["check"] == "side-bets")
    assert reason in gap["reason"]
    assert gap["reason"].endswith(": 1.")
    with pytest.raises(AuditError, match="--require side-bets"):
        check(text, require="side-bets")


def own_bet(check, rows, key="own", header="", **bet):
    text = "\n".join(
        [f"{HEADER},side_{key},side_{key}_payout{header}", *(f"1,1,10,{row}" for row in rows)]
    )
    return check(text, {"side_bets": {key: bet}})


@pytest.mark.parametrize(
    ("name", "row", "due"),
    [
        ("lucky_ladies", "K 9,,10 8,10,5,20", "side-bet-payout 25.00"),
        ("perfect_pairs", "K 9,,10 8,10,5,30", "side-bet-payout 35.00"),
        ("hot_3", "K 6,,4 K 3,-10,5,5", "side-bet-payout -5.00"),
        ("21_3_flat", "9 9,,9 K,-10,5,-5", "side-bet-payout -50.00"),
        ("buster", "K 9,,2 4 8 K,10,5,20", "side-bet-payout 10.00"),
        ("buster", "K 9,,2 4 2 9 K,10,5,20", "dealer-overdraw 25.00"),
        ("super_sevens", "7S 7H,,K 9,-10,5,250", ""),
        ("super_sevens", "7S 7H 7D,,K 9,10,5,2500", ""),
        ("super_sevens", "KS 7H,,K 9,-10,5,15", "side-bet-payout 20.00"),
        ("lucky_ladies", "QH QH 5S,,AS,-10,5,625", "dealer-underdraw"),
        ("lucky_ladies", "QH QH 5S,,9S,-10,5,625", ""),
        ("lucky_ladies", "QH KH 5S,,AS,-10,5,45", ""),
    ],
)
def test_a_built_in_bet_is_checked_wherever_the_log_decides_it(check, name, row, due):
    report = own_bet(check, [row], name)
    assert found(report) == ([f"2 {due}"] if due else [])
    assert not_checked(report, "side-bets") == ""


@pytest.mark.parametrize(
    ("hands", "right"),
    [
        (["7S 7D,1", "7H KD,2"], {2500}),
        (["7S 9D,1", "7H 7D,2"], {250}),
        (["7S 9D,", "7H 7D,"], {250, 2500}),
        (["7S 9D,1", "7H KD,2", "7S KC,3"], {250, 500, 2500}),
    ],
)
def test_the_third_card_after_a_split_is_the_first_hands_next(check, hands, right):
    def is_clean(paid):
        rows = []
        for number, hand in enumerate(hands):
            cards, name = hand.split(",")
            rows.append(f"{cards},split,K 9,-10,{',' if number else f'5,{paid}'},{name}")
        return not found(own_bet(check, rows, "super_sevens", ",hand"))

    assert set(filter(is_clean, (15, 250, 500, 2500, 25000))) == right


@pytest.mark.parametrize(
    ("bet", "row", "message"),
    [
        (
            {"name": "Ladies {0}", "lines": [{"name": "a {suited} 20", "total": 20, "pays": 9}]},
            "KH QH,,9S 9D,10,5,20",
            "Ladies {0}, a {suited} 20, pays 9:1. The stake of 5.00 wins 45.00",
        ),
        (
            {
                "each": ["p1 up", "p2 up"],
                "lines": [{"name": "a match", "same": ["rank"], "pays": "3:2"}],
            },
            "9H 9C,,9S 9D,0,5,20",
            "Own, a match + a match, pays 3:1. The stake of 5.00 wins 15.00",
        ),
        (
            {"cards": "last", "lines": [{"is": "*D", "pays": 250_000}]},
            "9H 9C,,9S 2S 7D,0,4000000,20",
            "wins 1,000,000,000,000.00",
        ),
    ],
)
def test_a_finding_names_the_line(check, bet, row, message):
    assert message in own_bet(check, [row], **bet).findings["message"][0]


def test_a_jackpot_is_not_checked_but_the_other_lines_are(check):
    lines = [{"is": "A A", "pays": "jackpot"}, {"same": ["rank"], "pays": 9}]
    won = own_bet(check, ["A A,,K 9,-10,5,12345"], lines=lines)
    assert (found(won), "jackpot" in not_checked(won, "side-bets")) == ([], True)
    assert found(own_bet(check, ["8 8,,K 9,-10,5,50"], lines=lines)) == ["2 side-bet-payout 5.00"]


@pytest.mark.parametrize(
    "titles",
    [
        "Royal Match,Royal Match payout",
        "royal_match (EUR),Auszahlung Royal Match",
        "Königspaar,Königspaar Auszahlung",
    ],
)
def test_a_bet_that_the_rules_know_needs_no_side_in_its_titles(check, titles):
    log = f"{HEADER},{titles}\n1,1,10,KS QS,,K 9,10,5,100"
    bet = {"name": "Königspaar", "lines": [{"is": "K Q", "pays": 25}]}
    assert found(check(log, {"side_bets": {"Royal Match": bet}})) == ["2 side-bet-payout -25.00"]
    assert found(check(log)) == ["2 unchecked-bet"]


def test_such_a_title_never_spoils_a_log_that_could_be_read(check):
    assert found(check(f"{HEADER},bust,bust payout\n1,1,10,K Q,,K 9,10,no,none")) == []


def test_a_cell_that_does_not_fit_never_hides_a_side_bet(check):
    def log(name):
        return f"{HEADER},{name},{name} payout\n1,1,10,KS 9S,,K 8,10,5,500\n2,1,10,KS 9S,,K 8,10,5,"

    named = check(log("any_pair"), {"side_bets": {"any_pair": {}}})
    assert found(named) == ["2 side-bet-payout 505.00", "3 unreadable-row"]
    assert found(check(log("twins"))) == found(named)


def test_a_stake_that_stays_is_0_in_a_log_of_winnings(check):
    log = f"{HEADER},result,side_own,side_own_payout\n1,1,10,A K,,K 8,15,win,5,0"
    rules = {"side_bets": {"own": {"lines": [{"if": "player-blackjack", "pays": 0}]}}}
    assert found(check(log, rules, payout="winnings")) == []


def test_a_dealers_total_is_not_taken_for_all_the_cards_of_a_line(check):
    log = "round,bet,player_cards,dealer_total,payout,side_own,side_own_payout\n1,10,K 9,18,10,5,5"
    bet = {"cards": "p1 p2 dealer", "lines": [{"total": [30, 99], "pays": 1}]}
    report = check(log, {"side_bets": {"own": bet}})
    assert (found(report), "needs suits or cards" in not_checked(report, "side-bets")) == ([], True)


def test_the_third_seven_of_a_resplit_with_no_seat(check):
    header = "round,player,bet,player_cards,decisions,dealer_cards,payout,side_super_sevens"
    rows = ["7S 9D,split,K 9,-10,1,500", "7H KD,split,K 9,-10,,", "7D KC,split,K 9,-10,,"]
    log = "\n".join([f"{header},side_super_sevens_payout", *(f"1,P,10,{row}" for row in rows)])
    assert found(check(log, {"side_bets": {"super_sevens": {}}})) == []
