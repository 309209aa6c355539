"""The page of a disputed round: what a guest may see, and that it can be followed."""

import html
import re
from dataclasses import replace
from pathlib import Path

import pytest

import auditor
from auditor.audit.lookup import find_round
from auditor.audit.result import audit
from auditor.config.rulebook import load_rulebook
from auditor.config.settings import Settings, Wanted
from auditor.notebook.review_files import read_review_files
from auditor.reports.presenting import present
from tests.browser import is_too_wide, laid_out, on_paper, printed_pages, texts
from tests.helpers import CASES, HEADER, SAMPLES
from tests.simulator import simulate, write_csv

# The dealer must stand on 18, so that each 14 loses. All three were paid as his 23 lay.
ROUND = f"""time,table,player,{HEADER},note,memo
2026-03-14 21:00,T1,Carl,1,1,333,KD 4C,stand,KH 8C 5D,333,counts cards,
2026-03-14 21:00,T1,Anna,1,2,10,KS 4D,stand,KH 8C 5D,10,drunk,barred once
2026-03-14 21:00,T1,Berta,1,2,777,KS 4D,stand,KH 8C 5D,777,,
2026-03-14 21:00,T1,Dora,1,3,555,AS KC,,KH 8C 5D,555,,
2026-03-14 21:01,T2,Emil,2,1,10,KS 9D,stand,KH 8C,10,,
2026-03-14 21:05,T1,Carl,3,1,10,KS 9D,stand,KH 8C,10,,"""
EVENTS = """round,player,event,seat,value
1,Anna,bet,1,10
1,Berta,bet,1,777
1,,card,1,KS
1,Carl,bet,2,333
1,,card,2,QD
1,Carl,card,dealer,KH
1,,card,1,9D
1,,card,2,QC
1,Berta,decision,1,stand
1,,card,dealer,8C
1,Anna,payout,1,10
1,,payout,1,777
1,Carl,payout,2,333
1,,burn,,drunk"""
SPLIT = f"""currency,hand,{HEADER}
EUR,1,1,1,10,8S 3D KC,split double,6D KH 2C,20
EUR,2,1,1,10,8H 9C,split stand,6D KH 2C,-10
EUR,1,1,2,10,KS QD,stand,6D KH 2C,20"""
OTHERS = ("Berta", "Carl", "Dora", "777", "333", "555", "drunk", "barred", "counts cards")


@pytest.fixture
def shown(run, write):
    """Replay round 1, and return all that the text and the page say, without the checksum."""

    def shown(log, *flags):
        ran = run("replay", write(log), "--round", 1, *flags, "--report", "out.html")
        assert ran.code in (0, 1), ran.err
        page = html.unescape(Path("out.html").read_text("utf-8").partition("</style>")[2])
        return [re.sub(r"[0-9a-f]{64}", "", " ".join(text.split())) for text in (ran.out, page)]

    return shown


def leaked(outputs, secrets=OTHERS):
    # A finding's id is random, and may hold any digits.
    text = re.sub(r"F[0-9a-f]{16}", "", " ".join(outputs))
    return [secret for secret in secrets if secret in text]


def test_the_house_sees_the_whole_round(shown):
    assert leaked(shown(ROUND)) == list(OTHERS)


def test_a_player_sees_his_own_part_of_a_finding_about_the_round(shown):
    outputs = text, page = shown(ROUND, "--player", "Anna")
    assert leaked(outputs, (*OTHERS, "3 bets", "2,240", "blackjack was paid", "KD")) == []
    assert "dealer-overdraw +20.00" in text
    assert "The dealer had 18 and drew 5D." in text
    assert "Anna,1,2,10,KS 4D,stand,KH 8C 5D,10,…,…" in page


def test_a_seat_shows_all_who_bet_on_it(shown):
    assert leaked(shown(ROUND, "--seat", "2")) == ["Berta", "777"]
    assert leaked(shown(ROUND, "--seat", "2", "--player", "Anna")) == []


def test_a_guest_sees_only_his_own_events_and_the_dealers(shown):
    outputs = text, page = shown(EVENTS, "--player", "Anna")
    assert leaked(outputs, (*OTHERS, "QD", "late-bet")) == []
    assert re.findall(r"<code>1,(.*?)</code>", page) == [
        "Anna,bet,1,10", ",card,1,KS", "…,card,dealer,KH", ",card,1,9D", ",card,dealer,8C",
        "Anna,payout,1,10", ",burn,,…",
    ]  # fmt: skip
    assert "No finding in this part of the round." in text
    assert "A bet of 333.00 was taken after" in shown(EVENTS, "--player", "Carl")[0]


@pytest.mark.parametrize(
    ("rows", "kept"),
    [
        (["Anna,1,1,10,K 9,,K 8,10,", "Berta,1,1,777,K 9,,K 8,777,"], "No finding"),
        (["Anna,1,1,10,6 5 9,double,K 8,20,", "Berta,1,1,777,6 5 9,double,K 8,1110,333"], "No fi"),
        (["Berta,1,1,555,K 6 9 2,,K 8,-555,", "Anna,1,1,10,K 6 9 2,,K 8,-10,"], "got another card"),
        (["Carl,1,2,333,K 9,,K 3,333,", "Anna,1,1,10,K 9,,K 3,10,"], "between -10.00 and 10.00"),
        (["Carl,1,1,333,Dora,K 9,,K 8,333,,555", "Anna,1,1,10,K 9,,K 8,10,"], "may be this guest"),
        (["Carl,1,2,Dora,K 9,,K 8,333,", "Anna,1,1,10,K 9,,K 8,10,"], "No finding"),
        (["Anna,1,1,Dora,K 9,,K 8,10,"], "is not an amount"),
    ],
)
def test_no_finding_tells_of_another_guest(shown, write, rows, kept):
    log = "\n".join([f"player,{HEADER},double", *rows])
    outputs = shown(log, "--player", "Anna", "--rules", write("max_box = 600", "rules.toml"))
    assert leaked(outputs, (*OTHERS, "787", "2 bets")) == []
    assert all(kept in each for each in outputs)


def test_a_row_that_holds_the_hands_of_several_guests_is_withheld(shown, write):
    log = (
        "round,player,bet,player_cards,dealer_cards,payout\n1,Anna|Carl,10|333,K 9|K 7,K 8,10|-333"
    )
    query = """SELECT line, round, dealer_cards, player AS everyone,
        unnest(split(player, '|')) AS player, unnest(split(bet, '|')) AS bet,
        unnest(split(player_cards, '|')) AS player_cards,
        unnest(split(payout, '|')) AS payout FROM log WHERE player <> 'Dora'"""
    mapping = write(f'query = """{query}"""', "mapping.toml")
    assert leaked(shown(log, "--player", "Anna", "--mapping", mapping)) == []


def test_a_guest_sees_no_review_note_and_the_same_id(write):
    id = auditor.check(write(ROUND)).findings["id"][0]
    notes = write(
        f"id,status,reason,reviewer\n{id},accepted,drunk,BK\nF0,accepted,barred,BK", "notes.csv"
    )
    wanted = Wanted("1", None, None, None, player="Anna")
    settings = Settings(load_rulebook("european"), wanted=wanted, draw_rounds=True)
    result = present(audit(["log.csv"], settings, read_review_files([notes])), settings)
    dispute = find_round(result, wanted)
    (finding,) = dispute.audit.findings.to_pylist()
    assert (finding["id"], finding["status"]) == (id, None)
    assert (
        leaked([str(finding), str(dispute.round), str(dispute.audit.head.unmatched_reviews)]) == []
    )

    settings = replace(settings, wanted=wanted._replace(player=None))
    with pytest.raises(ValueError, match="another request"):
        find_round(present(audit(["log.csv"], settings, read_review_files([])), settings), wanted)


def test_no_simulated_guest_sees_another(run):
    shift = simulate(150, seed=5, fault_rate=0.5)
    log = write_csv(shift.rows, "log.csv")
    for row in shift.rows[::30]:
        flags = ("--round", row["round"], "--table", row["table"], "--player", row["player"])
        out = run("replay", log, *flags, "--report", "out.html").out
        assert set(re.findall(r"P0\d\d", out + Path("out.html").read_text("utf-8"))) == {
            row["player"]
        }


@pytest.mark.parametrize(
    ("flags", "code", "said"),
    [
        ("--at 21:00", 2, "2 rounds fit"),
        ("--at 21:00 --player Emil", 0, "table T2, round 2"),
        ("--at 21:05 --player Anna", 1, "table T1, round 1"),
        ("--at 21:04 --player Carl", 0, "table T1, round 3"),
        ("--at 21:12 --player Anna", 2, '"Anna" has no bet within ten minutes of 21:12'),
        ("--round 1 --player Ann", 2, '"Ann" has no bet in round 1'),
        ("--round 1 --seat 4", 2, 'has no seat "4". Its seats are: 1, 2, 3.'),
        ("--round 1 --seat 1 --player Anna", 2, 'no bet on seat "1", but on: 2.'),
        ("--round 1 --player=", 2, "cannot be empty"),
        ("--round 9 --player Anna", 2, "no such round"),
    ],
)
def test_a_guest_narrows_the_rounds_or_is_refused(run, write, flags, code, said):
    ran = run("replay", write(ROUND), *flags.split())
    assert ran.code == code
    assert said in " ".join((ran.out + ran.err).split())


def test_a_log_without_seats_or_players_says_so(run, write):
    log = write("round,bet,player_cards,dealer_cards,payout\n1,10,K 9,K 8,10")
    assert "names no players" in run("replay", log, "--round", 1, "--player", "Anna").err
    assert "names no seats" in run("replay", log, "--round", 1, "--seat", 1).err


def test_a_player_is_found_by_name_or_alias_in_a_pseudonymised_replay(shown, monkeypatch):
    monkeypatch.setenv("BJ_AUDIT_KEY", "secret")
    outputs = shown(ROUND, "--player", "Anna", "--pseudonymise")
    (alias,) = set(re.findall(r"anon-\w+", outputs[0]))
    assert leaked(outputs, (*OTHERS, "Anna")) == []
    assert shown(ROUND, "--player", alias, "--pseudonymise") == outputs


def test_a_split_is_told_in_its_order_with_its_stakes(opened, write, shown):
    page = opened("replay", write(SPLIT), "--round", 1, "--seat", 1)
    rows = [re.sub(r" (?=[♠♥♦♣])", "", row) for row in texts(page, ".phases tr")]
    assert rows == [
        "The deal Seat 1 8♠ 8♥ 16 Dealer shows 6♦ 6",
        "Seat 1 split 8♠ 8♥",
        "Seat 1, hand 1 after the split 8♠ 3♦ 11 double K♣ 21",
        "Seat 1, hand 2 after the split 8♥ 9♣ 17 stand 17",
        "Dealer draws K♥ 16 draws 2♣ 18 stands 18",
    ]
    assert texts(page, ".round th.n")[:2] == ["Stake (EUR)", "Paid (EUR)"]
    assert texts(page, ".round td.n")[:2] == ["10.00 + 10.00 doubled", "20.00"]
    text, _ = shown(SPLIT)
    assert "The deal Seat 1 8S 8H 16 Seat 2 KS QD 20 Dealer shows 6D 6 Seat 1 split 8S 8H" in text
    assert "stake 10.00 EUR, paid 20.00 EUR, due 10.00 EUR: WRONG by +10.00 EUR" in text


def test_each_sum_names_its_currency_in_a_round_of_several(opened, write):
    page = opened("replay", write(SPLIT.replace("EUR,1,1,2", "CHF,1,1,2")), "--round", 1)
    assert texts(page, ".round .marked .n") == ["10.00 CHF", "20.00 CHF", "10.00 CHF", "+10.00 CHF"]


@pytest.mark.parametrize(
    ("hands", "told"),
    [
        (["8S K", "8H K", "8D K"], "Seat 1 8S 8 16 Dealer shows K 10 Seat 1 split into 3 hands"),
        (["KS 8", "QH 8", "JD 8"], "Seat 1 KS ? 20"),
        (["8S K"], "Seat 1 8S ? Dealer"),
    ],
)
def test_a_card_of_the_deal_that_the_log_leaves_open_is_not_guessed(shown, hands, told):
    rows = (f"{n},1,1,10,{cards},split stand,K 8,0" for n, cards in enumerate(hands, 1))
    assert told in shown("\n".join([f"hand,{HEADER}", *rows]))[0]


@pytest.mark.parametrize(
    ("round", "stake"), [(25, "10.00 + 10.00 doubled (free)"), (28, "10.00 (free)")]
)
def test_a_free_stake_is_marked(run, round, stake):
    log, rules = (CASES / "tables" / name for name in ("rounds.csv", "rules.toml"))
    assert f"stake {stake}," in run("replay", log, "--rules", rules, "--round", round).out


def test_the_page_states_the_rules_of_its_own_table_and_time(opened, write):
    rules = write('[[changes]]\nfrom = 2026-03-14\ntable = "T1"\nblackjack_pays = "6:5"', "r.toml")
    for round, pays in ((1, "6:5"), (2, "3:2")):
        page = opened("replay", write(ROUND), "--round", round, "--rules", rules)
        assert f"Blackjack pays {pays}" in texts(page, ".rules div")


def busy_guest():
    """One guest splits into four hands, doubles each, and is paid wrongly on all."""
    name = "Wolfeschlegelsteinhausenbergerdorff, Hubert Blaine Senior"
    header = f"time,table,dealer,player,currency,hand,{HEADER},side_21_3,side_21_3_payout"
    rows = (
        f'2026-03-14 21:00,BJ1,Eva,"{name}",CHF,{n},1,1,250,8{suit} 3D KC,split double,6D KH 2C,0,'
        + ("5,-5" if n == 1 else ",")
        for n, suit in enumerate("SHDC", 1)
    )
    return "\n".join([header, *rows])


@pytest.mark.parametrize("lang", ["en", "de"])
def test_a_guests_page_and_a_round_of_two_seats_print_on_one_sheet(opened, write, lang):
    cases = [
        (write(SPLIT, "split.csv"), "--round", 1),
        (write(busy_guest()), "--round", 1, "--seat", 1, "--rules", "spanish-21"),
        (SAMPLES / "shift.csv", "--round", 245, "--table", "BJ1", "--player", "P001"),
        (SAMPLES / "events.csv", "--round", 28, "--table", "BJ2", "--seat", 7),
    ]
    for arguments in cases:
        page = opened("replay", *arguments, "--lang", lang)
        assert printed_pages(page) == 1, arguments
        for layout in (on_paper(page), laid_out(page, 360)):
            with layout:
                assert not is_too_wide(page), arguments


def test_a_full_table_prints_on_two_sheets_at_most(opened):
    page = opened("replay", SAMPLES / "shift.csv", "--round", 1, "--table", "BJ2")
    assert printed_pages(page) <= 2


@pytest.mark.parametrize(("rules", "step"), [("american-h17", "turns over"), ("european", "draws")])
def test_the_dealers_second_card_is_drawn_only_where_he_has_no_hole_card(run, write, rules, step):
    log = write("round,bet,player_cards,dealer_cards,payout\n1,10,K 9,K 8,10")
    assert f"{step} 8" in " ".join(run("replay", log, "--round", "1", "--rules", rules).out.split())
