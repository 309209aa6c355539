import json
from decimal import Decimal
from pathlib import Path
from statistics import fmean

import jsonschema
import openpyxl
import pytest

import auditor
from tests.analysis.pits import HONEST, RULES, analysed, pit, result
from tests.helpers import HEADER, ROOT, SAMPLES
from tests.simulator import MONEY_FAULTS, habits, simulate, write_csv
from tests.simulator.habits import Guest

BASE = {"extends": "american-s17", "surrender": "none", "resplit_aces": False}
PARTS = ("edge", "mistakes", "errors", "luck")


@pytest.fixture
def analyse(write):
    return lambda text, rules=BASE, **options: auditor.analyse(
        write(text), rules, **options
    ).to_dict()


def reasons(analysis, check):
    return " ".join(each["reason"] for each in analysis["not_checked"] if each["check"] == check)


def test_the_sums_are_the_simulators_and_the_parts_add_up():
    shift = simulate(3_000, seed=1, side_bets=True, fault_rate=0.05, faults=MONEY_FAULTS)
    analysis = analysed(shift.rows, "european")
    played = [row for row in shift.rows if row["result"] != "void"]

    def summed(rows, is_wanted):
        return sum(
            Decimal(cell or 0) for row in rows for key, cell in row.items() if is_wanted(key)
        )

    whole = {
        key: Decimal(value) for key, value in result(analysis).items() if value and key != "by"
    }
    stakes = ("bet", "double", "insurance", "side_")
    assert whole["hands"] == len(shift.rows)
    assert whole["staked"] == summed([n for n in played if n["hand"] == "1"], "bet".__eq__)
    assert whole["turnover"] == summed(
        played, lambda key: key.startswith(stakes) and "payout" not in key
    )
    assert whole["win"] == -summed(shift.rows, lambda key: "payout" in key)
    assert whole["errors"] == shift.underpaid - shift.overpaid
    for each in analysis["results"]:
        assert sum(Decimal(each[part]) for part in PARTS) == Decimal(each["win"])
    for by in ("table", "day", "dealer", "player"):
        assert sum(Decimal(n["win"]) for n in analysis["results"] if n["by"] == by) == whole["win"]
    jsonschema.validate(analysis, json.loads((ROOT / "schemas/analysis.schema.json").read_text()))


@pytest.mark.parametrize(
    ("row", "cost"),
    [
        ("10 6,stand,10 9,-10000,,", 0.540954 - 0.534676),
        ("10 6 10,hit,10 9,-10000,,", 0),
        ("A 7,stand,9 9,0,,", 0.182640 - 0.098469),
        ("6 5 9,double,6 10 2,20000,,", 0),
        ("10 6,,10 A,-10000,,", 0),
        # Of the 309 other cards, 94 are tens. Half the bet is insured.
        ("10 10,stand,A 8,10000,5000,-5000", (1 - 3 * 94 / 309) / 2),
        ("A 10,even-money,A 8,10000,,", 1.5 * (1 - 95 / 309) - 1),
    ],
)
def test_a_mistake_costs_what_it_gives_away(analyse, row, cost):
    whole = result(analyse(f"{HEADER},insurance,insurance_payout\n1,1,10000,{row}"))
    assert float(whole["mistakes"]) == pytest.approx(10_000 * cost, abs=0.02)
    assert float(whole["edge"]) == pytest.approx(40.29, abs=0.2)


def test_rounding_down_adds_to_the_edge(analyse):
    log = "\n".join([HEADER, *(f"{n},1,5,10 9,stand,10 8,5" for n in range(1_000))])
    exact, down = (
        float(result(analyse(log, BASE | n))["edge"]) for n in ({}, {"rounding": "down", "chip": 1})
    )
    # Half a unit is kept of each blackjack that wins.
    assert down - exact == pytest.approx(1_000 * 0.5 * 0.0453, abs=0.05)


def test_without_decisions_there_are_no_mistakes_and_the_report_says_so():
    rows = [{n: cell for n, cell in row.items() if n != "decisions"} for row in pit(1, 200)]
    analysis = analysed(rows)
    assert result(analysis)["mistakes"] == "0.00"
    assert "mistakes count as luck" in reasons(analysis, "mistakes")


def test_currencies_stay_apart(analyse):
    log = f"{HEADER},currency\n1,1,10,10 9,stand,10 8,10,EUR\n1,2,500,10 7,stand,10 8,-500,JPY"
    wins = {n["currency"]: (n["win"], n["edge"]) for n in analyse(log)["results"]}
    assert wins == {"EUR": ("-10.00", "0.04"), "JPY": ("500.00", "2.00")}


def test_a_copy_counts_once_and_the_order_of_rows_decides_nothing():
    rows = pit(2, 300)
    once = analysed(rows)["results"]
    files = [write_csv(own, name) for name, own in (("a.csv", rows[::-1]), ("b.csv", rows[:400]))]
    assert auditor.analyse(files, RULES).to_dict()["results"] == once


@pytest.mark.slow
@pytest.mark.parametrize("rules", [RULES, {"extends": "free-bet"}, {"extends": "infinite"}])
def test_luck_has_no_bias_and_strays_as_far_as_its_deviation_says(rules):
    analysis = analysed(
        pit(3, 12_000, regulars=HONEST, rules=rules, tables=300, dealers=300), rules
    )
    scores = [
        float(n["luck"]) / float(n["deviation"]) for n in analysis["results"] if n["by"] == "table"
    ]
    # Of 300 tables, the mean has an error of 0.06, and the spread one of 4%.
    assert fmean(scores) == pytest.approx(0, abs=0.18)
    assert fmean(each**2 for each in scores) ** 0.5 == pytest.approx(1, abs=0.1)


def test_a_player_who_never_doubles_has_the_smaller_deviation():
    rows = pit(6, 800, regulars={"Timid": Guest(1, lambda *_: 1000, habits.never_busts)})
    squares = sum(float(row["payout"]) ** 2 for row in rows if row["player"] == "Timid")
    deviation = float(result(analysed(rows), "player", "Timid")["deviation"])
    assert deviation == pytest.approx(squares**0.5, rel=0.08)


def test_coverage_counts_situations_and_can_be_required(run, write):
    write(f"{HEADER}\n1,1,10,A K,,A K,0\n2,1,10,10 8,stand,A 6,10\n2,2,10,10 7,stand,A 6,0")
    ran = run("analyse", "log.csv", "--format", "json", "--require-coverage")
    counts = {each["situation"]: each["count"] for each in json.loads(ran.out)["coverage"]}
    assert {key: n for key, n in counts.items() if n} == {
        "dealer-soft-17": 1, "dealer-blackjack": 1, "blackjack-against-blackjack": 1,
        "win": 1, "tie": 1,
    }  # fmt: skip
    assert counts["double-after-split"] == counts["insurance-won"] == 0
    assert "surrender" not in counts
    assert (ran.code, run("analyze", "log.csv").code) == (1, 0)


def test_coverage_has_each_line_of_a_pay_table(analyse):
    log = f"{HEADER},side_perfect_pairs,side_perfect_pairs_payout\n1,1,10,KS KS,stand,10 8,10,1,25"
    lines = [n for n in analyse(log)["coverage"] if n["situation"].startswith("side_bets.")]
    assert [each["count"] for each in lines] == [1, 0, 0]


def test_a_book_gives_the_analysis_of_its_logs_and_the_periods_sums(run):
    write_csv(pit(4, 400, rules={}, tables=2, side_bets=True), "night.csv")
    assert run("check", "night.csv", "--book", "book").code == 0
    days = "--book", "book", "--from", "2026-03-01", "--to", "2026-03-31", "--format", "json"
    stored, plain = (json.loads(run("analyse", *n).out) for n in (days, ("night.csv", *days[-2:])))
    assert stored["results"] == plain["results"]
    for table in json.loads(run("book", "report", *days).out)["tables"]:
        own, (money,) = result(plain, "table", table["name"]), table["money"]
        assert (money["turnover"], money["win"], money["expected_win"]) == (
            own["turnover"],
            own["win"],
            own["edge"],
        )


def test_reports_are_replaced_but_never_a_log_and_are_not_taken_for_logs(run, write):
    Path("logs").mkdir()
    write(f"{HEADER},player\n1,1,10,10 9,stand,10 8,10,=<b>Eva", "logs/log.csv")
    reports = [
        n for ending in ("html", "xlsx", "json") for n in ("--report", f"logs/fair.{ending}")
    ]
    for language in ("en", "de"):
        ran = run("analyse", "logs", *reports, "--lang", language)
        assert ran.code == 0, ran.err
        Path("logs/fair.txt").write_text(ran.out, "utf-8")
    assert run("check", "logs").code == 0
    assert "=&lt;b&gt;Eva" in Path("logs/fair.html").read_text("utf-8")
    cells = [cell for row in openpyxl.load_workbook("logs/fair.xlsx").active for cell in row]
    assert [cell.data_type for cell in cells if cell.value == "=<b>Eva"] == ["s"]
    write('[{"round": 1}]', "other.json")
    assert run("analyse", "logs", "--report", "other.json").code == 2


@pytest.mark.parametrize("language", ["en", "de"])
def test_the_page_draws_each_table(opened, language):
    page = opened("analyse", SAMPLES / "rigged.csv", "--lang", language)
    captions = [each.text.split()[0] for each in page.find_elements("css selector", "figcaption")]
    assert captions == ["BJ1", "BJ2"]
    assert all(each.size["height"] > 20 for each in page.find_elements("css selector", ".band"))
