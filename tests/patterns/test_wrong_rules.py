"""`rules infer`, and the hint that `check` gives."""

import tomllib

import pytest

import auditor
from auditor.config.rulebook import load_rulebook
from tests.helpers import HEADER, assert_finds_exactly
from tests.simulator import MONEY_FAULTS, PLAY_FAULTS, simulate, write_csv


@pytest.mark.slow
@pytest.mark.parametrize(
    "rules",
    [
        {},
        {"hole_card": "peek", "dealer_hits_soft_17": True, "surrender": "late", "decks": 8},
        {"rounding": "down", "chip": "1", "dealer_blackjack_takes": "original"},
        {"side_bets": {"twins": {"same_rank": "10:1"}}, "continuous_shuffler": True},
        {"tables": {"BJ2": {"blackjack_pays": "6:5", "dealer_hits_soft_17": True}}},
    ],
)
def test_inferred_rules_leave_only_the_planted_slips(run, write, rules):
    shift = simulate(
        6_000, seed=71, rules=rules, tables=3, side_bets=True, fault_rate=0.02, faults=MONEY_FAULTS
    )
    ran = run("rules", "infer", write_csv(shift.rows, "log.csv"))
    assert_finds_exactly(auditor.check("log.csv", write(ran.out, "inferred.toml")), shift)
    assert tomllib.loads(ran.out).get("tables") == rules.get("tables")
    assert load_rulebook("inferred.toml").house.hole_card == rules.get("hole_card", "none")


def test_each_key_has_its_evidence_or_is_called_undecided(run):
    out = run("rules", "infer", write_csv(simulate(2_000, seed=72).rows, "log.csv")).out
    comments = {block.splitlines()[-1].split()[0]: block for block in out.split("\n\n")}
    assert "true (+" in comments["dealer_hits_soft_17"]
    assert "UNDECIDED" not in comments["blackjack_pays"]
    assert "UNDECIDED" in comments["surrender"]


def test_check_names_the_setting_the_table_and_the_time_once_and_hides_nothing():
    rules = {"tables": {"BJ2": {"dealer_hits_soft_17": True}}}
    shift = simulate(12_000, seed=73, rules=rules, fault_rate=0.02, faults=PLAY_FAULTS)
    report = auditor.check(write_csv(shift.rows, "log.csv"))
    (hint,) = report.to_dict()["rule_hints"]
    assert (hint["table"], hint["setting"]) == ("BJ2", {"dealer_hits_soft_17": True})
    assert hint["explained"] == report.summary.findings - len(shift.planted) > 10
    assert hint["first"].replace("T", " ") in hint["message"]


def test_slips_are_no_other_rule():
    shift = simulate(
        12_000, seed=74, fault_rate=0.02, faults=["blackjack-payout", "dealer-overdraw"]
    )
    assert auditor.check(write_csv(shift.rows, "log.csv")).to_dict()["rule_hints"] == []


def test_a_hole_card_game_audited_as_one_without():
    shift = simulate(300, seed=75, rules={"hole_card": "no-peek"}, tables=1, plain_doubles=True)
    (hint,) = auditor.check(write_csv(shift.events, "log.csv")).to_dict()["rule_hints"]
    assert (hint["code"], hint["setting"]) == ("deal-order", {"hole_card": "no-peek"})


def test_one_bad_day_stands_out_from_many_with_slips(check):
    slips = [
        f"2026-03-{day} 21:00,{n},1,10,K 9,,K 7 2,10" for day in range(10, 20) for n in range(3)
    ]
    bad_day = [f"2026-03-20 21:00,{n},1,10,K 9,,A 6 2,0" for n in range(5)]
    (hint,) = check("\n".join([f"time,{HEADER}", *slips, *bad_day]), payout="net").to_dict()[
        "rule_hints"
    ]
    assert (hint["explained"], hint["first"]) == (5, "2026-03-20T21:00:00")


def test_one_slip_makes_no_rule(run, write):
    rows = [f"{n},1,10,K 9,,K 8,10" for n in range(200)]
    out = run("rules", "infer", write("\n".join([HEADER, *rows, "200,1,10,A K,,9 8,150"]))).out
    assert tomllib.loads(out)["blackjack_pays"] == "3:2"
