"""Ledgers as people hand them over: saved otherwise, damaged, mixed up, early or late."""

import json
import re
import shutil
from decimal import Decimal
from pathlib import Path

import openpyxl
import pytest

from tests.helpers import CASES

NIGHT, RIGHT, WRONG = "night.csv", "wallet-right.csv", "wallet-wrong.csv"
FAULTS = [("wallet-mismatch", -20), ("wallet-mismatch", 50), ("wallet-orphan", 5000)]


@pytest.fixture(autouse=True)
def cases(in_own_folder):
    shutil.copytree(CASES / "ledgers", ".", dirs_exist_ok=True, copy_function=shutil.copy)


@pytest.fixture
def found(run):
    def found(*arguments):
        ran = run("check", *arguments, "--format", "json")
        assert ran.code in (0, 1), ran.err
        findings = json.loads(ran.out)["findings"]
        return sorted((each["code"], Decimal(each["difference"] or 0)) for each in findings)

    return found


def edited(name, old, new):
    text = Path(name).read_text()
    assert re.search(old, text, re.MULTILINE)
    Path("edited.csv").write_text(re.sub(old, new, text, flags=re.MULTILINE))
    return "edited.csv"


def test_a_german_wallet_gives_the_same_findings(found):
    _, *rows = Path(WRONG).read_text().replace(",", ";").splitlines()
    text = "\r\n".join(["Zeit;Transaktion;Referenz;Runde;Spieler;Art;Betrag", *rows, ""])
    words = {"debit": "Belastung", "credit": "Gutschrift", "rollback": "Rückbuchung"}
    for english, german in (words | {"2026-03-14": "14.03.2026", "0\r": "0,00\r"}).items():
        text = text.replace(english, german)
    Path("konto.csv").write_bytes(text.encode("cp1252"))
    assert found(NIGHT, "--wallet", "konto.csv") == FAULTS


def test_a_mapping_names_other_columns_and_cents(found, write):
    wallet = edited(edited(WRONG, r"(it,\d+)$", r"\g<1>00"), "amount", "x")
    mapping = write('minor_units = true\n[columns]\namount = "x"', "mapping.toml")
    assert found(NIGHT, "--wallet", wallet, "--wallet-mapping", mapping) == FAULTS


@pytest.mark.parametrize("spoilt", ["g1,P1,credit,5O", "g1,P1,gift,50", ",P1,credit,50", "g1,P1"])
def test_an_unreadable_row_is_a_finding_and_its_round_is_not_accused(found, spoilt):
    wallet = edited(RIGHT, "g1,P1,credit,50", spoilt)
    assert found(NIGHT, "--wallet", wallet) == [("unreadable-row", 0)]


@pytest.mark.parametrize(
    ("old", "new", "samples"),
    [(r",g(\d)", r",game-\1", ["game-2 / P1", "g1 / P1"]), (r"(it,\d+)$", r"\g<1>00", ["3,000"])],
)
def test_a_wallet_that_hardly_matches_is_refused_with_samples(run, old, new, samples):
    ran = run("check", NIGHT, "--wallet", edited(RIGHT, old, new))
    assert ran.code == 2
    assert all(each in " ".join(ran.err.split()) for each in samples), ran.err


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ([RIGHT], "this is a wallet"),
        (["counts-right.csv"], "this is the counts of tables"),
        ([NIGHT, "--wallet", NIGHT], "this is a log of hands"),
        ([NIGHT, "--counts", RIGHT], "this is a wallet"),
    ],
)
def test_a_file_of_another_kind_is_named_for_what_it_is(run, arguments, named):
    ran = run("check", *arguments)
    assert ran.code == 2
    assert named in " ".join((ran.out + ran.err).split())


def test_an_opening_must_be_the_last_closing(found, write):
    counts = """
        date,table,opening,closing,drop
        2026-03-13,BJ1,1000,900,100
        2026-03-14,BJ1,875,725,100
        """
    assert found(NIGHT, "--counts", write(counts, "c.csv")) == [("count-mismatch", 25)]


@pytest.mark.parametrize(("language", "name"), [("en", "counts.xlsx"), ("de", "zaehlung.xlsx")])
def test_the_sheet_from_init_is_read_once_it_is_filled_in(run, found, language, name):
    run("init", "new", "--lang", language)
    sheet = openpyxl.load_workbook(path := f"new/{name}")
    for column, cell in enumerate(["2026-03-14", "BJ1", 10_000, 2_000, 500, 10_350, 1_000], 1):
        sheet.active.cell(2, column, cell)
    sheet.save(path)
    assert found(NIGHT, "--counts", path) == [("count-mismatch", 100)]


def test_a_guests_page_shows_his_transactions_and_nobody_elses(run):
    run("replay", NIGHT, "--round", "g1", "--player", "P1", "--wallet", WRONG, "--report", "p.html")
    page = Path("p.html").read_text("utf-8")
    assert "In the wallet" in page
    assert set(re.findall(r"wallet-wrong.csv:(\d+)", page)) == {"2", "5", "6"}


@pytest.mark.parametrize("step", [1, -1])
def test_a_book_takes_them_in_any_order_and_its_seal_verifies(run, step):
    for given in [[NIGHT], ["--wallet", WRONG], ["--counts", "counts-wrong.csv"]][::step] * 2:
        ran = run("check", *given, "--book", "B")
        assert ran.code in (0, 1), ran.err
    period = ["--book", "B", "--from", "2026-03-14", "--to", "2026-03-14"]
    report = json.loads(run("book", "report", *period, "--format", "json").out)
    assert [(each["name"], each["hold"]) for each in report["counts"]] == [
        ("BJ1", -15.0),
        ("BJ2", 66.7),
    ]
    assert (
        len(json.loads(run("book", "cases", "--book", "B", "--format", "json").out)["cases"]) == 5
    )
    sealed = run("book", "seal", "march.zip", *period)
    assert sealed.code == 0, sealed.err
    verified = run("book", "verify", "march.zip")
    assert verified.code == 0, verified.out + verified.err


def test_a_book_names_the_nights_that_lack_a_wallet(run):
    run("check", NIGHT, "--wallet", RIGHT, "--book", "B")
    assert "No wallet" not in run("book", "cases", "--book", "B").out
    run("check", edited(edited(NIGHT, "03-14", "03-17"), ",g", ",h"), "--book", "B")
    assert re.search(r"No wallet for: .*17", run("book", "cases", "--book", "B").out)


def extended(name, *rows):
    return edited(name, r"\Z", "".join(f"{row}\n" for row in rows))


def test_a_night_whose_ids_start_again_is_no_copy(found):
    wallets = ["--wallet", RIGHT, "--wallet", another_night(WRONG)]
    assert found(NIGHT, another_night(NIGHT), *wallets) == FAULTS


def test_a_wallet_without_currencies_excuses_none_in_another(found, write):
    log = write(Path(NIGHT).read_text().replace("\n", ",EUR\n").replace("EUR", "currency", 1))
    text = Path(RIGHT).read_text().replace("\n", ",EUR\n").replace("EUR", "currency", 1)
    wallet = write(text.replace("credit,50,EUR", "credit,50,USD"), "a.csv")
    other = write("time,round,player,amount\n2026-03-20 21:00,h1,P1,-10", "b.csv")
    assert found(log, "--wallet", wallet, "--wallet", other) == [
        ("wallet-mismatch", -50),
        ("wallet-orphan", 50),
    ]


def test_another_nights_debit_excuses_no_orphan(found):
    rows = "2026-03-14 21:01:10,t90,,g2,P9,credit,500", "2026-03-20 21:01:10,t91,,g2,P9,debit,5"
    assert found(NIGHT, "--wallet", extended(RIGHT, *rows)) == [("wallet-orphan", 500)]


@pytest.mark.parametrize(
    ("ids", "findings"), [(("", ""), []), (("b", "c"), []), (("b", "b"), [("wallet-orphan", 20)])]
)
def test_a_second_rollback_moves_money_only_if_it_is_the_first_again(found, ids, findings):
    rollbacks = (f"2026-03-14 21:01:05,{each},a,g1,P9,rollback,20" for each in ids)
    wallet = extended(RIGHT, "2026-03-14 21:01:00,a,,g1,P9,debit,20", *rollbacks)
    assert found(NIGHT, "--wallet", wallet) == findings


def test_an_opening_is_not_held_against_a_closing_beyond_an_unreadable_day(found):
    rows = "2026-03-1x,BJ1,10450,0,0,9000,1450", "2026-03-16,BJ1,9000,0,0,9000,0"
    assert found(NIGHT, "--counts", extended("counts-right.csv", *rows)) == [("unreadable-row", 0)]


def test_a_days_total_is_no_table(found):
    counts = extended("counts-right.csv", "2026-03-14,Gesamt,10000,2000,500,10450,1000")
    assert found(NIGHT, "--counts", counts) == []


def test_credits_under_an_unknown_title_are_not_taken_for_missing_chips(run):
    ran = run("check", NIGHT, "--counts", edited("counts-right.csv", "credits", "To the cage"))
    assert ran.code == 2
    assert "To the cage" in " ".join(ran.err.split())


def test_a_night_that_has_no_count_is_not_called_done(run):
    said = run("check", NIGHT, "--counts", edited("counts-right.csv", "03-14", "03-15")).out
    assert "but no count of it: 1" in said
    assert "Nothing is left to do" not in said


def test_a_book_refuses_a_wallet_in_utc_until_the_houses_zone_is_named(run):
    wallet = edited(RIGHT, r" (\d\d:\d\d:\d\d)", r"T\1Z")
    ran = run("check", "--wallet", wallet, "--book", "B")
    assert ran.code == 2
    assert "--timezone" in ran.err


@pytest.mark.parametrize("book", [[], ["--book", "B"]])
def test_under_aliases_the_refusal_of_a_wallet_names_no_player(run, write, book):
    private = ["--pseudonymise", "--key-file", write("0123456789abcdef" * 4, "key")]
    ran = run("check", NIGHT, "--wallet", edited(RIGHT, ",g", ",game-"), *private, *book)
    assert "hardly any round" in ran.err
    assert not re.search(r"P\d", ran.out + ran.err)


def test_an_overlong_row_spares_its_own_round_and_no_other(found):
    wallet = extended(WRONG, "2026-03-14 21:02:40,t91,,g3,P1,credit,20,50")
    assert found(NIGHT, "--wallet", wallet) == [("unreadable-row", 0), *FAULTS]


def test_the_report_says_what_was_held_against_what_and_names_unread_columns(run):
    wallet = edited(edited(RIGHT, r"(?<=.)$", ",ok"), "amount,ok", "amount,state")
    said = " ".join(
        run("check", NIGHT, "--wallet", wallet, "--counts", "counts-right.csv").out.split()
    )
    assert "held against the wallet: 7." in said
    assert "held against the logs: 1." in said
    assert "were ignored: 'state'" in said.replace('"', "'")


def test_a_wallets_finding_sends_nobody_to_the_video(run):
    assert "Next: trace each sum" in run("check", NIGHT, "--wallet", WRONG).out


@pytest.fixture
def open_cases(run):
    def open_cases(*runs, book="B"):
        for given in runs:
            ran = run("check", *given, "--book", book)
            assert ran.code in (0, 1), ran.err
        return json.loads(run("book", "cases", "--book", book, "--format", "json").out)["cases"]

    return open_cases


def sums(cases):
    return sorted((each["code"], Decimal(each["difference"] or 0)) for each in cases)


def saved(name, as_name):
    return str(Path(name).rename(as_name))


def another_night(name):
    text = Path(name).read_text().replace("03-14", "03-24").replace("03-15", "03-25")
    Path(f"later-{name}").write_text(text.replace("AS KH", "AD QH").replace("9S 9C", "9D 9H"))
    return f"later-{name}"


def test_a_rollback_of_another_sum_is_not_taken_on_trust(found):
    assert found(NIGHT, "--wallet", edited(RIGHT, "P3,rollback,$", "P3,refund,50")) == []
    wallet = edited(RIGHT, "P3,rollback,$", "P3,refund,5000")
    assert found(NIGHT, "--wallet", wallet) == [("unreadable-row", 0)]


def test_another_nights_transaction_with_the_same_id_mends_no_row(found):
    damaged = edited(another_night(RIGHT), "credit,50", "credit,5O")
    wallets = ["--wallet", RIGHT, "--wallet", damaged]
    assert found(NIGHT, another_night(NIGHT), *wallets) == [("unreadable-row", 0)]


def test_a_blank_time_makes_no_copy_of_another_night(found):
    wallets = ["--wallet", edited(RIGHT, "^.*,t9,", ",t9,"), "--wallet", another_night(WRONG)]
    assert found(NIGHT, another_night(NIGHT), *wallets) == FAULTS


def test_the_wallets_of_two_tables_are_no_copies(found, write):
    rows = [f"{table},1,P1,10,KS QH,9D 8C,10" for table in ("BJ1", "BJ2")]
    log = write("\n".join(["table,round,player,bet,player_cards,dealer_cards,payout", *rows]))
    a, b = (write(f"table,round,player,amount\nBJ{n},1,P1,10", f"{n}.csv") for n in (1, 2))
    assert found(log, "--wallet", a, "--wallet", b) == []


def test_a_wallet_without_ids_is_corrected_by_one_that_supersedes(open_cases):
    good = saved(edited(edited(RIGHT, r"^.*,t(8|9|14),.*\n", ""), r",t\d+,", ",,"), "good.csv")
    bad = edited(good, "credit,50", "credit,55")
    assert sums(open_cases([NIGHT, "--wallet", bad])) == [("wallet-mismatch", 5)]
    assert open_cases(["--wallet", good, "--supersede", "Exported again"]) == []


def test_a_recount_that_names_its_currency_supersedes(run, open_cases):
    recount = edited(edited("counts-right.csv", r"(?<=.)$", ",EUR"), r"([a-z]),EUR", r"\1,currency")
    recount = saved(recount, "recount.csv")
    assert open_cases([NIGHT, "--counts", edited("counts-right.csv", "10450", "10350")])
    assert open_cases(["--counts", recount, "--supersede", "Counted again"]) == []
    period = ["--book", "B", "--from", "2026-03-14", "--to", "2026-03-14", "--format", "json"]
    assert len(json.loads(run("book", "report", *period).out)["counts"]) == 1


def test_orphans_with_one_sum_keep_their_ids_in_any_order(open_cases):
    rows = [f"2026-03-14 21:01:10,t9{n},,g2,P{n},credit,500" for n in (8, 9)]
    ids = []
    for book, step in (("B", 1), ("C", -1)):
        cases = open_cases([NIGHT, "--wallet", extended(RIGHT, *rows[::step])], book=book)
        ids.append({each["player"]: each["id"] for each in cases})
    assert ids[0] == ids[1]
    assert len(set(ids[0].values())) == 2


@pytest.mark.parametrize("late", ["t91,,g1,P1,credit,50", "t91,t4,g1,P1,rollback,"])
def test_a_book_does_not_lose_what_is_booked_two_days_late(run, late):
    wallet = edited(RIGHT, "03-14 21:00:40,t4", "03-15 21:00:40,t4")
    ran = run(
        "check", NIGHT, "--wallet", extended(wallet, f"2026-03-16 21:00:00,{late}"), "--book", "B"
    )
    # The other one is g900.
    assert "outside the logs' times: 2." in " ".join(ran.out.split())


@pytest.mark.parametrize("step", [1, -1])
def test_an_unreadable_date_in_a_later_sheet_excuses_no_opening(open_cases, write, step):
    head = "date,table,opening,closing,drop\n"
    early = write(head + "2026-03-12,BJ1,1000,900,100\n2026-03-14,BJ1,875,725,100", "x.csv")
    late = write(head + "2026-03-20,BJ1,725,725,0\n2026-03-2x,BJ1,725,725,0", "y.csv")
    cases = open_cases(*[["--counts", early], ["--counts", late]][::step])
    assert sums(cases) == [("count-mismatch", 25), ("unreadable-row", 0)]


@pytest.mark.parametrize("ids", ["t\\1", ""])
def test_a_wallet_in_cents_is_refused_beside_a_sound_one_too(run, ids):
    sound = saved(edited(edited(RIGHT, r"^.*,t(8|9|14),.*\n", ""), r"t(\d+)", ids), "sound.csv")
    cents = saved(edited(sound, r"(it,\d+)$", r"\g<1>00"), "z-cents.csv")
    ran = run("check", NIGHT, "--wallet", sound, "--wallet", cents)
    assert ran.code == 2
    assert "z-cents.csv: hardly any" in ran.err


def test_a_stored_wallet_that_is_left_out_is_named_with_its_remedy(run):
    run("check", "--wallet", edited(RIGHT, r"(it,\d+)$", r"\g<1>00"), "--book", "B")
    said = " ".join(run("check", NIGHT, "--book", "B").out.split())
    assert all(each in said for each in ("edited.csv: hardly any", "minor_units", "--supersede"))


def test_an_export_without_ids_is_a_copy_of_one_with_them(found):
    without = edited(edited(RIGHT, r"^.*,t(8|9|14),.*\n", ""), r",t\d+,", ",,")
    assert found(NIGHT, "--wallet", saved(without, "z.csv"), "--wallet", RIGHT) == []


def test_a_wallet_that_supersedes_takes_a_double_booking_away(open_cases):
    twice = extended(RIGHT, "2026-03-14 21:00:41,t91,,g1,P1,credit,50")
    assert sums(open_cases([NIGHT, "--wallet", twice])) == [("wallet-mismatch", 50)]
    assert open_cases(["--wallet", RIGHT, "--supersede", "Exported again"]) == []


def test_a_player_may_be_written_in_another_case(found):
    assert found(NIGHT, "--wallet", edited(WRONG, ",P", ",p")) == FAULTS


def test_two_currencies_are_not_added_up_where_the_log_names_none(run):
    wallet = edited(edited(RIGHT, r"(?<=.)$", ",EUR"), "amount,EUR", "amount,currency")
    said = run("check", NIGHT, "--wallet", edited(wallet, "credit,50,EUR", "credit,50,USD")).out
    assert "currency is in doubt: 1." in " ".join(said.split())


def test_a_try_that_failed_is_not_taken_for_money(run, found, write):
    wallet = edited(edited(RIGHT, r"(?<=.)$", ",ok"), "amount,ok", "amount,Status")
    wallet = edited(wallet, "credit,50,ok", "credit,50,FAILED")
    ran = run("check", NIGHT, "--wallet", wallet)
    assert (ran.code, "FAILED" in ran.err) == (2, True)
    mapping = write('ignore = ["Status"]', "mapping.toml")
    assert found(NIGHT, "--wallet", wallet, "--wallet-mapping", mapping) == []


@pytest.mark.parametrize("logged", [20, 40])
def test_nobody_is_owed_what_the_wallet_paid_by_the_rules_and_the_log_has_wrong(run, logged):
    given = edited(NIGHT, ",,,30", f",,,{logged}"), "--wallet", RIGHT
    said = " ".join(run("check", *given).out.split())
    assert "nothing is to be repaid" in said
    assert "To repay" not in said
    assert "In all" not in run("replay", *given, "--round", "g1", "--player", "P1").out


def test_a_player_is_owed_what_log_and_wallet_together_kept_from_him(run):
    log = saved(edited(NIGHT, ",,,30", ",,,20"), "log.csv")
    said = run("check", log, "--wallet", edited(RIGHT, "credit,50", "credit,44")).out
    assert "To repay: P1 6.00." in said


def test_a_credit_that_comes_after_the_repayment_is_pointed_out(run, open_cases, write):
    (case,) = open_cases([NIGHT, "--wallet", edited(RIGHT, r"^.*,t4,.*\n", "")])
    note = ["--status", "corrected", "--receipt", "1", "--reason", "Cage", "--reviewer", "R"]
    assert run("book", "note", case["id"], *note, "--book", "B").code == 0
    late = write("time,round,player,type,amount\n2026-03-15 20:00,g1,P1,credit,50", "late.csv")
    said = " ".join(run("check", "--wallet", late, "--book", "B").out.split())
    assert f"claimed back: {case['id']}" in said
    assert "in 6 hands" in said
    assert "late.csv:2" in run("replay", "--book", "B", "--round", "g1", "--player", "P1").out


def test_the_same_transactions_under_other_ids_are_refused_and_not_added_up(run):
    ran = run("check", NIGHT, "--wallet", RIGHT, "--wallet", edited(RIGHT, r",t(\d)", r",u\1"))
    assert (ran.code, "hardly any" in ran.err) == (2, True)


def test_a_row_of_units_is_no_transaction(found):
    assert found(NIGHT, "--wallet", edited(WRONG, "amount$", "amount\n,,,,,,EUR")) == FAULTS


def test_a_wallet_that_has_lost_its_types_is_refused(run):
    ran = run("check", NIGHT, "--wallet", edited(WRONG, ",(type|debit|credit|rollback),", ","))
    assert (ran.code, "signs" in ran.err) == (2, True)
