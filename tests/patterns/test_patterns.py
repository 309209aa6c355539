import json
import re
from pathlib import Path

import openpyxl
import pytest
from scipy.stats import binomtest

import auditor
from tests.helpers import HEADER
from tests.simulator import MONEY_FAULTS, simulate, write_csv
from tools import study


def pit(errors_by_dealer, rounds=400):
    """One hand a round, whose player changes each time. An error is a lost bet left standing."""
    rows = [
        f"{dealer},P{n % 20},{dealer}-{n},1,10,K 7,,K 8,{0 if n in errors else -10}"
        for dealer, errors in errors_by_dealer.items()
        for n in range(rounds)
    ]
    return "\n".join([f"dealer,player,{HEADER}", *rows])


FAVOURITE = pit({"Eva": [*range(3, 160, 20), 4], "Max": range(7), "Lea": range(8)})


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_the_study_in_brief(seed):
    assert study.favoured_run(seed)[0]
    assert not study.raises_a_pattern(study.HONEST_SEEDS + seed)


def test_a_favoured_player_is_a_lead_with_its_evidence(check):
    report = check(FAVOURITE, fail_on="never")
    (lead,) = report.to_dict()["patterns"]
    assert (lead["kind"], lead["dealer"], lead["player"]) == ("dealer-favours-player", "Eva", "P3")
    assert lead["money"][0]["overpaid"] == "80.00"
    theirs = report.findings.query("dealer == 'Eva' and player == 'P3'")
    assert lead["finding_ids"] == sorted(theirs["id"])
    exact = binomtest(8, 9, 1 / 20, "greater").pvalue * 60
    assert lead["evidence"]["adjusted_p_value"] == pytest.approx(exact, rel=0.05)
    assert report.passed


def test_a_dealer_far_above_his_peers(check):
    (lead,) = check(pit({"Eva": range(20), "Max": range(3), "Lea": range(4)})).to_dict()["patterns"]
    assert (lead["kind"], lead["dealer"], len(lead["finding_ids"])) == (
        "dealer-above-peers",
        "Eva",
        20,
    )
    assert (
        check(pit({"Eva": range(7), "Max": range(3), "Lea": range(4)})).to_dict()["patterns"] == []
    )
    assert check(pit({"Eva": range(20)})).to_dict()["patterns"] == []


@pytest.mark.parametrize("shown", [True, False])
def test_leads_and_rankings_are_in_each_report_unless_switched_off(run, write, shown):
    write(f"staff_statistics = {json.dumps(shown)}", "bj-audit.toml")
    out = run("check", write(FAVOURITE), "--all", "--report", "r.html", "--report", "r.xlsx").out
    sheet = str(list(openpyxl.load_workbook("r.xlsx").worksheets[0].values))
    for text in (out, Path("r.html").read_text("utf-8"), sheet):
        assert ("Leads for a video review" in text, "By dealer" in text) == (shown, shown)


def test_scorecards_count_what_the_simulator_dealt():
    shift = simulate(6_000, seed=61, fault_rate=0.05, faults=MONEY_FAULTS)
    cards = auditor.check(write_csv(shift.rows, "log.csv")).to_dict()["scorecards"]
    by_round = {(row["table"], row["round"]): row for row in shift.rows}
    for column in ("dealer", "table", "shift"):
        assert {card["name"] for card in cards[column]} == {row[column] for row in shift.rows}
        for card in cards[column]:
            planted = [
                f for f in shift.planted if by_round[f.table, f.round][column] == card["name"]
            ]
            hands = sum(row[column] == card["name"] for row in shift.rows)
            assert (card["hands"], card["errors"]) == (hands, len(planted))
            wilson = binomtest(len(planted), hands).proportion_ci(method="wilson")
            assert card["interval"] == pytest.approx([1000 * bound for bound in wilson], abs=0.01)
            assert float(card["money"][0]["overpaid"]) == float(
                sum(max(f.difference, 0) for f in planted)
            )


def test_guests_without_names_are_the_other_players(check):
    (lead,) = check(re.sub(r",P(?!3,)\d+,", ",,", FAVOURITE)).to_dict()["patterns"]
    assert (lead["player"], lead["evidence"]["other_exposure"]) == ("P3", 380)


def test_a_wrong_rules_file_is_no_lead_against_the_dealer(check):
    rows = [f"Eva,P1,{n},1,10,A K,,9 8,12,A" for n in range(30)]
    rows += [f"Max,P1,{n},1,10,A K,,9 8,15,B" for n in range(60)]
    report = check("\n".join([f"dealer,player,{HEADER},table", *rows])).to_dict()
    assert (len(report["rule_hints"]), report["patterns"]) == (1, [])


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 0, 2), (2, 1, 0)])
def test_a_hand_and_its_error_count_for_the_same_dealer(check, order):
    rows = ["Bob,1,2,10,K 9,,K 8,10", "Ann,1,1,10,K 9,,K 8,10", ",1,3,10,K 9,,K 8,20"]
    report = check("\n".join([f"dealer,{HEADER}", *(rows[at] for at in order)])).to_dict()
    cards = {
        card["name"]: (card["hands"], card["errors"]) for card in report["scorecards"]["dealer"]
    }
    assert cards == {"Ann": (2, 1), "Bob": (1, 0)}
