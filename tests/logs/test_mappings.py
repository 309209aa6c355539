import re

import pytest

import auditor
from tests.helpers import HEADER, found


def test_a_card_per_column(check):
    header = (
        ",PlayerNo,card1,card2,card3,card4,card5,dealcard1,dealcard2,dealcard3,dealcard4,dealcard5"
    )
    log = f"""
        {header},winloss,plwinamt
        0,Player1,4,10,0,5,0,9,9,0,0,0,Win,20
        1,Player2,11,10,0,0,0,9,9,0,0,0,Win,20
        0,Player1,10,1,0,0,0,10,7,0,0,0,Win,25
    """
    report = check(log, {"even_money": "none"}, mapping="kaggle-900k")
    assert (found(report), report.summary.rounds) == (["3 blackjack-payout -5.00"], 2)


@pytest.mark.parametrize(
    ("dealer", "hands", "actions", "win", "due"),
    [
        ([10, 7], [[8, 10], [8, 3, 9]], [["P", "S"], ["D"]], 3, ""),
        ([10, 7], [[8, 10], [8, 3, 9]], [["P", "S"], ["D"]], 2, "wrong-amount -1.00"),
        ([10, 7], [[8, 10], [8, 10]], [["P", "S"], ["S"]], 2, ""),
        ([10, 7], [[8, 10], [8, 10]], [["P"], ["S"], ["S"]], 2, "unreadable-row"),
        ([10, 4], [[8, 10], [8, 10]], [["P", "S"], ["S"]], 2, "dealer-underdraw"),
        ([11, 10], [[10, 9]], [["I"]], 0, ""),
        ([11, 10], [[10, 9]], [["N"]], 0, "false-standoff 1.00"),
        ([11, 7], [[10, 9]], [["I", "S"]], 0.5, ""),
        ([11, 7], [[10, 9]], [["I", "S"]], 1, "wrong-amount 0.50"),
    ],
)
def test_lists_of_split_hands_with_one_sum(check, dealer, hands, actions, win, due):
    header = "shoe_id,dealer_final,player_final,actions_taken,win"
    log = f'{header}\n0,"{dealer}","{hands}","{actions}",{win}\n0,"[9, 9]","[[9, 9]]","[[]]",0'
    report = check(log, "american-h17", mapping="kaggle-50m")
    assert set(found(report)) == ({f"2 {due}"} if due else set())


@pytest.mark.parametrize("payouts", [("30", ""), ("30", "30"), ("0", "30")])
def test_a_seats_sum_on_one_row_or_on_each(check, payouts):
    log = HEADER + "\n1,1,10,8 10,split,10 7,{}\n1,1,20,8 3 9,split double,10 7,{}".format(*payouts)
    mapping = {"payout_is_seat_sum": True, "bet_includes_double": True}
    assert found(check(log, mapping=mapping)) == []


def test_renaming_constants_and_words(check):
    log = "Nr;Gast;Bank;Zug;Saldo;profit\n1;10 9;10 8;passt so;7,50;x\n2;10 9;10 8;passt so;0;x"
    mapping = {
        "columns": {
            "round": 1,
            "player_cards": "gast",
            "dealer_cards": "Bank",
            "decisions": "Zug",
            "payout": "Saldo",
        },
        "constants": {"bet": "7.50"},
        "words": {"decisions": {"passt so": "stand"}},
    }
    assert found(check(log, mapping=mapping)) == ["3 false-standoff -7.50"]


def test_the_mapping_that_an_error_offers_works_once_completed(run, write):
    log = write("round,bet,hand_of_guest,dealer_cards,payout\n1,20,A K,9 8,20")
    offered = run("check", log).err
    assert '"hand_of_guest"' in offered
    write(offered[offered.index("[columns]") :].replace("?", "hand_of_guest"), "mapping.toml")
    assert run("check", log, "--mapping", "mapping.toml").code == 1


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        ({"colums": {}}, "Did you mean columns?"),
        (
            {"split_lists": ["player_cards", "bet"], "constants": {"bet": 10}},
            "bet is both a constant and in split_lists.",
        ),
        ({"columns": {"bets": "x"}}, "Did you mean bet?"),
        ({"columns": {"bet": "wager"}}, 'names the column "wager", of which the log has 0'),
        ({"payout": "brutto"}, 'It takes "net", "gross", "winnings"'),
        ("kaggle", "kaggle-50m, kaggle-900k"),
    ],
)
def test_a_mistake_in_a_mapping(check, mapping, message):
    with pytest.raises(auditor.AuditError, match=re.escape(message)):
        check(f"{HEADER}\n1,1,20,A K,,9 8,30", mapping=mapping)
