"""An auditor carries a simulated month from its first night to its seal.

The month is played once, and the book is read after each step. Every sum that the tests expect
comes from the faults that the simulator planted.
"""

import json
from collections import Counter
from contextlib import chdir
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import openpyxl
import pytest

from tests.book.bags import Bag, sha256
from tests.book.nights import (
    BOOK,
    JUNE,
    Night,
    assert_is_clear,
    bj_audit,
    faults_of,
    key_of,
    money_of,
    note,
    read_book,
    succeed,
)
from tests.simulator import write_csv

pytestmark = pytest.mark.slow

HOUSE = "Spielbank am See"
MISSING, EXPORTED_TWICE, EDITED, UNDER_WRONG_RULES = 17, 5, 9, 30
WRONG_RULES = 'blackjack_pays = "6:5"\n'
PART = Decimal("1.50")
COLUMNS = {
    "en": ("id", "status", "reason", "reviewer", "date", "amount", "receipt"),
    "de": ("id", "Status", "Begründung", "Prüfer", "Datum", "Betrag", "Beleg"),
}


def fill_in(name, notes, language="en"):
    """Type notes into a workbook of cases. Each is given by its id, in the order of COLUMNS."""
    workbook = openpyxl.load_workbook(name)
    heading, *rows = workbook.worksheets[0].iter_rows()
    places = [[cell.value for cell in heading].index(column) for column in COLUMNS[language]]
    by_id = {row[places[0]].value: row for row in rows}
    for case_id, values in notes.items():
        for place, value in zip(places[1:], values, strict=False):
            by_id[case_id][place].value = value
    workbook.save(name)


class Month:
    """The month's story. `ran` has each step's outcome, and `after` the book that it left."""

    def __init__(self):
        self.nights = {day: Night(day) for day in range(1, 31) if day != MISSING}
        self.nights[UNDER_WRONG_RULES] = Night(UNDER_WRONG_RULES, hands=200)
        self.faults = faults_of(self.nights.values())
        self.early_nights = [self.nights[day] for day in self.nights if day != UNDER_WRONG_RULES]
        early = [fault for fault in faults_of(self.early_nights) if fault.sum > PART]
        underpaid = [fault for fault in early if fault.direction == "underpaid"]
        overpaid = [fault for fault in early if fault.direction == "overpaid"]
        self.repaid, self.part_repaid, self.repaid_in_excel, self.bad_row = underpaid[:4]
        self.recovered, self.accepted, self.log_error = overpaid[:3]
        self.ran, self.after = {}, {}

    def step(self, name, *arguments):
        self.ran[name] = bj_audit(*arguments)
        self.after[name] = read_book()
        return self.after[name]

    def record_the_nights(self):
        Path("bj-audit.toml").write_text(f'house = "{HOUSE}"\n')
        logs = [night.write() for night in self.early_nights]
        self.step("two nights", "check", *logs[:2], *BOOK)
        self.step("more nights", "check", *logs[2:], *BOOK)
        again = write_csv(self.nights[EXPORTED_TWICE].rows, "export (1).csv", shuffle_seed=1)
        self.step("second export", "check", again, *BOOK, "--format", "json")
        night = self.nights[EDITED]
        write_csv(night.rows_hiding(night.plain_fault), night.name)
        self.step("edited log", "check", night.name, *BOOK, "--format", "json")

    def correct_a_rule(self):
        log = self.nights[UNDER_WRONG_RULES].write()
        Path("wrong.toml").write_text(WRONG_RULES)
        book = self.step("wrong rules", "check", log, *BOOK, "--rules", "wrong.toml")
        planted = {fault.key[:5] for fault in self.faults}
        self.false_alarm = next(
            case
            for case in book.cases
            if case["code"] == "blackjack-payout" and key_of(case)[:5] not in planted
        )
        self.step("doubt", *note(self.false_alarm, "Is 6:5 right?", "--status", "in-progress"))
        self.step("right rules", "check", log, *BOOK)
        self.step("superseded", "check", log, *BOOK, "--supersede", "The house pays 3:2.")

    def follow_up(self):
        case = self.after["superseded"].case
        corrected = ("--status", "corrected")
        repaid, part = case(self.repaid), case(self.part_repaid)
        self.step("repaid", *note(repaid, "Paid at the cage", *corrected, "--receipt", "R-0041"))
        self.step("remark", *note(repaid, "The guest thanked us", reviewer="Ben Okafor"))
        self.step("part", *note(part, "First instalment", *corrected, "--amount", PART))
        self.step("too much", *note(part, "All", *corrected, "--amount", self.part_repaid.sum))
        dealer = self.nights[int(self.accepted.day[-2:])].row_of(self.accepted)["dealer"]
        own = note(case(self.accepted), "No harm done", "--status", "accepted", reviewer=dealer)
        self.step("own dealer", *own)

    def review_in_excel(self):
        book = self.step("workbook", "book", "cases", *BOOK, "--report", "open.xlsx")
        signed = ("Ben Okafor", datetime(2025, 7, 2))
        notes = {
            self.bad_row: ("corrected", "Paid out", *signed, self.bad_row.sum + 1),
            self.repaid_in_excel: ("corrected", "Paid out", *signed, PART, "R-0042"),
            self.recovered: ("corrected", "The guest gave it back", *signed),
            self.accepted: ("accepted", "The guest has left", *signed),
            self.log_error: ("log-error", "The video shows the right sum", *signed),
        }
        fill_in("open.xlsx", {book.case(fault)["id"]: cells for fault, cells in notes.items()})
        for name in ("import", "second import"):
            self.step(name, "check", *BOOK, "--reviewed", "open.xlsx")

    def close(self):
        self.step("report", "book", "report", *BOOK, *JUNE, "--report", "june.html")
        self.step("seal", "book", "seal", "june.zip", *BOOK, *JUNE)
        self.folder = Path.cwd()

    @property
    def final_money(self):
        faults = [fault for fault in self.faults if fault != self.log_error]
        corrected = {fault: fault.sum for fault in (self.repaid, self.recovered)}
        corrected |= {self.part_repaid: PART, self.repaid_in_excel: PART}
        return money_of(faults, corrected, {self.accepted: self.accepted.sum})


@pytest.fixture(scope="module")
def month(tmp_path_factory):
    month = Month()
    with chdir(tmp_path_factory.mktemp("month")):
        month.record_the_nights()
        month.correct_a_rule()
        month.follow_up()
        month.review_in_excel()
        month.close()
    return month


def test_two_nights_do_not_pass_for_a_month(month):
    book = month.after["two nights"]
    assert book.holds_just(month.early_nights[:2])
    assert book.report["days_missing"] == [f"2025-06-{day:02}" for day in range(3, 31)]


def test_every_planted_fault_becomes_an_open_case(month):
    book = month.after["more nights"]
    assert month.ran["more nights"].code == 1
    assert book.holds_just(month.early_nights)
    assert {case["status"] for case in book.cases} == {"open"}
    assert book.money == money_of(faults_of(month.early_nights))


def test_a_night_that_is_exported_twice_counts_once(month):
    before, after = month.after["more nights"], month.after["second export"]
    assert after.holds_just(month.early_nights)
    assert {case["id"] for case in after.cases} == {case["id"] for case in before.cases}
    assert after.money == before.money
    findings = json.loads(month.ran["second export"].out)["findings"]
    assert "log-changed" not in {finding["code"] for finding in findings}


def test_an_edited_log_is_one_error_and_the_fault_that_it_hides_stays(month):
    ran, book = month.ran["edited log"], month.after["edited log"]
    changed = [each for each in json.loads(ran.out)["findings"] if each["code"] == "log-changed"]
    assert ran.code == 1
    assert [(each["file"], each["severity"]) for each in changed] == [("night-09.csv", "error")]
    (case,) = (case for case in book.cases if case["code"] == "log-changed")
    assert (case["day"], case["status"]) == (month.nights[EDITED].day, "open")
    others = book._replace(cases=[each for each in book.cases if each is not case])
    assert others.holds_just(month.early_nights)
    assert book.money == money_of(faults_of(month.early_nights))


def test_other_rules_for_a_recorded_night_are_refused(month):
    assert_is_clear(month.ran["right rules"])
    assert "--supersede" in month.ran["right rules"].err
    assert month.after["right rules"].cases == month.after["doubt"].cases


def test_superseding_leaves_the_true_faults_and_keeps_the_notes_of_a_false_alarm(month):
    book = month.after["superseded"]
    assert month.ran["superseded"].code == 1
    (gone,) = (case for case in book.cases if case["id"] == month.false_alarm["id"])
    assert gone["status"] == "superseded"
    assert "Is 6:5 right?" in [each["reason"] for each in gone["notes"]]
    standing = [
        case
        for case in book.cases
        if case["status"] != "superseded" and case["code"] != "log-changed"
    ]
    assert book._replace(cases=standing).holds_just(month.nights.values())
    assert book.money == money_of(month.faults)


def test_a_remark_does_not_undo_a_repayment(month):
    case = month.after["remark"].case(month.repaid)
    assert (month.ran["repaid"].code, month.ran["remark"].code) == (0, 0)
    assert case["status"] == "corrected"
    assert (Decimal(case["open"]), Decimal(case["repaid"])) == (0, month.repaid.sum)
    assert [(each["reviewer"], each["reason"]) for each in case["notes"]] == [
        ("Anna Berger", "Paid at the cage"),
        ("Ben Okafor", "The guest thanked us"),
    ]
    assert case["notes"][0]["receipt"] == "R-0041"
    assert all(datetime.fromisoformat(each["entered"]) for each in case["notes"])


def test_a_part_repayment_leaves_the_rest_open(month):
    case = month.after["part"].case(month.part_repaid)
    assert (month.ran["part"].code, case["status"]) == (0, "open")
    assert (Decimal(case["open"]), Decimal(case["repaid"])) == (month.part_repaid.sum - PART, PART)


@pytest.mark.parametrize("step", ["too much", "own dealer"])
def test_a_refused_note_is_not_stored(month, step):
    assert_is_clear(month.ran[step])
    assert month.after[step].cases == month.after["part"].cases


def test_a_bad_row_in_the_workbook_is_named_and_costs_no_other_note(month):
    ran, case = month.ran["import"], month.after["import"].case
    assert_is_clear(ran)
    assert case(month.bad_row)["id"] in ran.err
    assert case(month.bad_row)["notes"] == []
    closed = (month.recovered, month.accepted, month.log_error)
    assert [case(fault)["status"] for fault in closed] == ["corrected", "accepted", "log-error"]
    (typed,) = case(month.repaid_in_excel)["notes"]
    assert (typed["reviewer"], typed["date"], Decimal(typed["amount"]), typed["receipt"]) == (
        "Ben Okafor",
        "2025-07-02",
        PART,
        "R-0042",
    )


def test_importing_a_workbook_again_repays_nothing_twice(month):
    assert month.after["second import"].cases == month.after["import"].cases


def test_the_open_cases_are_listed_oldest_first(month):
    listed = succeed("book", "cases", "--book", month.folder / "book", "--format", "json")
    cases = json.loads(listed)["cases"]
    closed = (month.repaid, month.recovered, month.accepted, month.log_error)
    assert Counter(key_of(case) for case in cases if case["code"] != "log-changed") == Counter(
        fault.key for fault in month.faults if fault not in closed
    )
    assert [case["day"] for case in cases] == sorted(case["day"] for case in cases)


def test_the_report_accounts_for_every_night_case_and_cent(month):
    book = month.after["report"]
    assert month.ran["report"].code == 0
    assert book.report["hands"] == sum(len(night.rows) for night in month.nights.values())
    assert book.report["days_missing"] == [f"2025-06-{MISSING}"]
    assert book.money == month.final_money
    # Four faults were closed, and the edited log is a case besides the faults.
    counts = {"open": len(month.faults) - 4 + 1, "corrected": 2, "accepted": 1, "log-error": 1}
    assert {status: book.report["cases"][status] for status in counts} == counts
    assert HOUSE in (month.folder / "june.html").read_text("utf-8")


def test_the_seal_holds_the_month_and_verifies_without_the_book(month):
    seal = month.folder / "june.zip"
    digest, bag = sha256(seal.read_bytes()), Bag(seal)
    assert digest in month.ran["seal"].out
    succeed("book", "verify", seal, "--digest", digest)
    sealed = month.after["seal"]._replace(report=bag.load("data/report.json"))
    assert sealed.money == month.final_money
    as_first_received = Path(month.nights[EDITED].write()).read_bytes()
    as_edited = (month.folder / month.nights[EDITED].name).read_bytes()
    assert {as_first_received, as_edited} <= set(bag.under("data/logs").values())


def test_a_seal_from_which_a_fault_was_edited_out_does_not_verify(month):
    bag, night = Bag(month.folder / "june.zip"), month.nights[20]
    edited = write_csv(night.rows_hiding(night.plain_fault), night.name)
    bag.replace_log(night.name, Path(edited).read_bytes())
    bag.recompute_manifests()
    ran = bj_audit("book", "verify", bag.pack())
    assert_is_clear(ran, codes=[1])
    assert month.after["seal"].case(night.plain_fault)["id"] in ran.out + ran.err


def test_a_german_workbook_is_filled_in_in_german():
    night = Night(1)
    fault = next(fault for fault in night.faults if fault.sum > PART)
    succeed("check", night.write(), *BOOK, code=1)
    succeed("book", "cases", *BOOK, "--report", "offen.xlsx", "--lang", "de")
    cells = ("korrigiert", "Teil ausgezahlt", "Jörg Müller", "02.07.2025", "1,50", "B-7")
    fill_in("offen.xlsx", {read_book().case(fault)["id"]: cells}, "de")
    ran = bj_audit("check", *BOOK, "--reviewed", "offen.xlsx", "--lang", "de")
    assert ran.code != 2, ran
    book = read_book()
    (typed,) = book.case(fault)["notes"]
    assert (typed["reviewer"], typed["receipt"]) == ("Jörg Müller", "B-7")
    assert book.money == money_of(night.faults, corrected={fault: PART})


def test_money_repaid_under_wrong_rules_stays_repaid():
    night = Night(1, hands=300, faults=["blackjack-payout"])
    # A blackjack that was paid at most 1:1 is underpaid at 6:5 too, but by less.
    fault, row = next(
        (fault, row)
        for fault in night.faults
        if fault.direction
        and Decimal((row := night.row_of(fault))["payout"]) <= Decimal(row["bet"])
    )
    repaid = Decimal(row["bet"]) * 6 / 5 - Decimal(row["payout"])
    Path("wrong.toml").write_text(WRONG_RULES)
    succeed("check", night.write(), *BOOK, "--rules", "wrong.toml", code=1)
    (old,) = (case for case in read_book().cases if key_of(case)[:5] == fault.key[:5])
    succeed(*note(old, "Paid at the cage", "--status", "corrected"))
    succeed("check", night.name, *BOOK, "--supersede", "The house pays 3:2.", code=1)
    book = read_book()
    assert "Paid at the cage" in [each["reason"] for each in book.case(fault)["notes"]]
    assert book.money == money_of(night.faults, corrected={fault: repaid})


def test_a_log_from_which_a_round_was_cut_is_a_changed_log():
    night = Night(1, hands=120)
    # A table's first round would not do, since a log without it does not cover its time.
    fault = next(fault for fault in night.faults if fault.planted.round != "1")
    succeed("check", night.write(), *BOOK, code=1)
    cut = (fault.planted.table, fault.planted.round)
    write_csv([row for row in night.rows if (row["table"], row["round"]) != cut], "cut.csv")
    succeed("check", "cut.csv", *BOOK, code=1)
    book = read_book()
    assert [case["code"] for case in book.cases].count("log-changed") == 1
    assert (book.report["hands"], book.money) == (len(night.rows), money_of(night.faults))


def test_a_copy_with_more_bets_adds_their_faults():
    night = Night(1, hands=120, faults=["loser-paid", "side-bet-payout"], side_bets=True)
    main_bets = [column for column in night.rows[0] if not column.startswith("side_")]
    succeed("check", write_csv(night.rows, "short.csv", columns=main_bets), *BOOK, code=1)
    assert "side-bet-payout" not in {case["code"] for case in read_book().cases}
    succeed("check", night.write(), *BOOK, code=1)
    book = read_book()
    assert book.holds_just([night])
    assert book.money == money_of(night.faults)


def test_a_code_that_is_hidden_from_the_report_still_reaches_the_book():
    night = Night(1)
    bj_audit("check", night.write(), *BOOK, "--ignore", night.faults[0].planted.code)
    assert read_book().holds_just([night])
