"""A review note finds its finding by id, so an id must stay with its finding and no other."""

import json
import tomllib

import pytest

import auditor
from auditor.game.play import Fault
from auditor.results.codes import Code
from tests.helpers import CASES, HEADER

# Pinned, not derived: users have these ids in their review files. Add to them, and change none.
PINNED = tomllib.loads((CASES / "ids.toml").read_text("utf-8"))


def ids_of(report):
    return list(report.findings["id"])


@pytest.mark.parametrize("case", PINNED["logs"], ids=lambda case: case["name"])
def test_ids_stay_as_review_files_know_them(case, write, run):
    write(case["log"], "copy.csv")
    write(case.get("ledger", ""), "ledger.csv")
    flags = ["--rules", write(case.get("rules", ""), "rules.toml"), "--payout", "net"]
    flags += ["--format", "json", *case.get("arguments", "").split()]
    if "earlier" in case:
        run("check", write(case["earlier"]), *flags)
    findings = json.loads(run("check", write(case["log"]), *flags).out)["findings"]
    assert [f"{each['code']} {each['id']}" for each in findings] == case["ids"]


def test_the_ids_of_the_known_rounds_stay():
    report = auditor.check(CASES / "rounds.csv", CASES / "rules.toml")
    assert ids_of(report) == PINNED["rounds"]


def test_every_code_and_every_fault_of_play_is_pinned():
    codes = {each.split()[0] for case in PINNED["logs"] for each in case["ids"]}
    assert codes == set(Code)
    assert {fault.name for fault in Fault} == set(PINNED["faults"])


def test_ids_survive_resaving_and_follow_the_evidence(check):
    def ids(row):
        return list(check(f"time,table,{HEADER}\n{row}").findings["id"])

    original = ids("2026-03-14 21:04:10,007,1,1,20.00,AS KH,,9D 8C,20.00")
    assert ids("14.03.2026 21:04,7,1,1,20,as kh,,9d 8c,20") == original
    assert ids("2026-03-15 21:04:10,007,1,1,20.00,AS KH,,9D 8C,20.00") != original
    assert ids("2026-03-14 21:04:10,007,1,1,20.00,AS QH,,9D 8C,20.00") != original
    assert ids("2026-03-14 21:04:10,007,1,1,20.00,AS KH,,9D 8C,25.00") != original


@pytest.mark.parametrize("row", ["10 9,,A 7,10,{0},-{0}", "10 X{0},,A 7,10,,"])
def test_ids_differ_with_the_stake_or_the_cell_at_fault(check, row):
    header = f"{HEADER},insurance,insurance_payout"
    one, other = (check(f"{header}\n1,1,10,{row.format(n)}").findings["id"][0] for n in (8, 80))
    assert one != other


def test_a_bet_does_not_take_the_id_of_an_equal_one_that_was_corrected(check):
    def ids(first_payout):
        rows = f"P1,1,1,10,A K,,9 8,{first_payout}\nP2,1,1,10,A K,,9 8,10"
        return set(ids_of(check(f"player,{HEADER}\n{rows}")))

    before, after = ids(10), ids(15)
    assert (len(before), len(after), before & after) == (2, 1, set())


@pytest.mark.parametrize("money", [("", ""), (",bet,payout", ",10,15")])
def test_ids_differ_with_the_result_at_fault(check, money):
    log = "round,player_cards,dealer_cards,result{}\n1,A K,9 8,{word}{}"
    (lost,), (tied,) = (ids_of(check(log.format(*money, word=word))) for word in ("lose", "push"))
    assert lost != tied


def test_two_undated_nights_with_the_same_gap_have_different_ids(check):
    log = f"{HEADER}\n1,1,10,K 9,,K 8,10\n3,1,10,K 9,,{{}},10"
    (one,), (other,) = (
        ids_of(check(log.format(cards), check_gaps=True)) for cards in ("K 8", "9 8")
    )
    assert one != other


def test_findings_that_nothing_tells_apart_take_no_note_written_on_one_alone(check, write):
    log = f"{HEADER}\n1,1,20,A K,,9 8,20"
    (alone,) = ids_of(check(log))
    notes = write(f"id,status,reason,reviewer\n{alone},accepted,seen,M", "notes.csv")
    both = auditor.check(["log.csv", write(log.encode() + b"\n\n", "friday.csv")], reviewed=notes)
    assert ids_of(both) == [f"{alone}-1of2", f"{alone}-2of2"]
    assert both.summary.errors == 2
