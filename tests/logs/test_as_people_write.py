"""Cards, words, names and amounts as other people and their systems write them."""

import csv
import io

import pytest

from tests.helpers import HEADER, found


@pytest.mark.parametrize(
    ("hand", "dealer"),
    [
        ("Ace of Spades, Queen of Hearts", "Nine of Diamonds ,eight of clubs"),
        ("A_S Q_H", "9_D 8_C"),
        ("ACE_OF_SPADES QUEEN_OF_HEARTS", "DIAMONDS_9 CLUBS_8"),
        ("SA HQ", "D9 C8"),
        ("S_A H_Q", "D_9 C_8"),
        ("AS QH = 21", "9D 8C = 17"),
        ("[{'rank': 'A', 'suit': 'S'}, {'rank': 'Q', 'suit': 'H'}]", "{9D,8C}"),
    ],
)
def test_cards(check, hand, dealer):
    finding = check(f'{HEADER}\n1,1,20,"{hand}",,"{dealer}",20').findings.iloc[0]
    assert (finding["player_cards"], finding["dealer_cards"]) == ("AS QH", "9D 8C")


def test_a_total_of_12_is_no_sign_that_pictures_are_numbered(check):
    assert found(check(f"{HEADER}\n1,1,20,11 11 = 12,,10 7 = 17,-20")) == []


@pytest.mark.parametrize(
    ("word", "hand"),
    [
        *((word, "10 7") for word in ("dealer wins", "Bank gewinnt", "Dealer", "player loses")),
        *((word, "10 9") for word in ("player wins", "Spieler", "Gast gewinnt", "dealer loses")),
        ("Unentschieden", "10 8"),
        ("player busts", "10 6 9"),
    ],
)
def test_a_winners_column(check, word, hand):
    log = "round,player_cards,dealer_cards,winner\n1,{},10 8," + word
    assert found(check(log.format(hand))) == []
    assert found(check(log.format("10 9" if hand != "10 9" else "10 7"))) != []


@pytest.mark.parametrize(
    ("words", "decisions"),
    [
        ("zieht, steht", "hit stand"),
        ("Hit AutoStand", "hit stand"),
        ("hit timeout", "hit stand"),
        ("Doppel", "double"),
    ],
)
def test_decisions(check, words, decisions):
    report = check(f'{HEADER}\n1,1,20,5 6 9,"{words}",10 8,1')
    assert report.findings[["code", "decisions"]].values.tolist() == [["wrong-amount", decisions]]


def test_people_whose_names_differ_in_case_or_spacing_are_pointed_out_and_kept_apart(
    check, monkeypatch
):
    rows = ["BJ1,Novak,1,1,20,K K,,9 8,20", "BJ 1,novak,2,1,20,K K,,9 8,20"]
    log = "\n".join([f"table,dealer,{HEADER}", *rows])
    report = check(log).to_dict()
    assert '"Novak" / "novak"' in report["notes"][0]
    assert len(report["scorecards"]["table"]) == 1
    assert len(report["scorecards"]["dealer"]) == 2
    monkeypatch.setenv("BJ_AUDIT_KEY", "secret")
    assert "ovak" not in str(check(log, pseudonymise=True).to_dict())


@pytest.mark.parametrize(
    ("currency", "difference"),
    [("", "-10.00"), ("EUR", "-10.00"), ("JPY", "-1000.00"), ("KWD", "-1.00"), ("BTC", "-0.00001")],
)
def test_minor_units_go_by_the_currency(check, currency, difference):
    report = check(
        f"currency,{HEADER}\n{currency},1,1,2000,A K,,9 8,2000", mapping={"minor_units": True}
    )
    assert found(report) == [f"2 blackjack-payout {difference}"]


def test_minor_units_in_an_event_log(check):
    events = "card,1,A bet,1,2000 card,dealer,9 card,1,K card,dealer,8 payout,1,2000"
    log = "\n".join(["round,event,seat,value", *(f"1,{each}" for each in events.split())])
    report = check(log, mapping={"minor_units": True})
    assert found(report) == ["3 late-bet", "7 blackjack-payout -10.00"]
    assert "A bet of 20.00" in report.findings["message"][0]


def test_a_seats_sum_over_split_lists_needs_no_seat_and_no_order(check):
    rows = [
        '1,10,"{{A,K},{A,9}}",10 7,20',
        '1,10,"{{A,Q},{A,5}}",10 7,10',
        '1,10,"{{A,J}}",10 7,15',
    ]
    mapping = {"split_lists": ["player_cards"], "payout_is_seat_sum": True}
    one, other = (
        check("\n".join(["round,bet,player_cards,dealer_cards,payout", *each]), mapping=mapping)
        for each in (rows, rows[::-1])
    )
    assert found(one) == ["3 wrong-amount 10.00"]
    assert list(one.findings["id"]) == list(other.findings["id"])
    assert one.to_dict()["findings"][0]["seat"] is None


def test_hands_prints_what_was_read_and_why_a_row_was_not(run, write):
    log = """
        Runde;Spieler;Einsatz;Karten;Bankkarten;Gewinn;x
        1;=P1;1.000,50;Ass Dame;9 8;0;
        2;P2;5;??;9;5;
    """.rstrip(" ")
    ran = run("hands", write(log), "--payout", "gross")
    sound, unreadable = csv.DictReader(io.StringIO(ran.out))
    assert sound == {
        "round": "1",
        "player": "'=P1",
        "bet": "1000.50",
        "player_cards": "A Q",
        "dealer_cards": "9 8",
        "payout": "-1000.50",
        "unreadable": "",
    }
    assert unreadable["unreadable"].startswith('(line 3) Column "Karten": "??" is not a list')
    assert (ran.code, ran.err) == (0, 'Columns ignored: "x".\n')
