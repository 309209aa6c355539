"""replay, init, gaming days, and the file of defaults."""

import html
import json
import re
import webbrowser
from pathlib import Path

import openpyxl
import pytest

import auditor
from auditor.base.vocabulary import Result
from auditor.logs.cells.decisions import read_decisions, read_result
from tests.helpers import CASES, HEADER, SAMPLES, found

LOG = f"""time,table,{HEADER}
2026-03-14 21:00:00,BJ1,1,1,20,A 5 9 4,hit hit,K 6 2,0
2026-03-14 21:00:30,BJ2,1,1,20,K K,,K 8,20
2026-03-14 21:04:00,BJ1,2,1,20,A K,,9 8,30
2026-03-15 05:59:00,BJ1,3,1,20,A K,,9 8,20
2026-03-15 06:01:00,BJ1,3,2,20,A K,,9 8,20
2026-03-15 21:03:00,BJ1,1,1,20,A K,,9 8,20"""


def test_replay_shows_running_totals_and_each_settlement_beside_its_due(run, write):
    ran = run(
        "replay", write(LOG), "--at", "14.03.2026 21:01", "--table", "BJ1", "--report", "r.html"
    )
    words = " ".join(ran.out.split())
    assert ran.code == 1
    assert "dealt A 5 soft 16 hit 9 15 hit 4 19 Dealer draws 6 16 draws 2 18 stands 18" in words
    assert "stake 20.00, paid 0.00, due 20.00: WRONG by -20.00" in words
    assert "--round 2 (line 4)" in words
    assert "19 beats the dealer&#39;s 18" in Path("r.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("flags", "code", "said"),
    [
        ("--round 2", 0, "No finding in this round."),
        ("--round 1", 2, "3 rounds fit"),
        ("--round 1 --table BJ2", 0, "20 beats"),
        ("--at 21:04 --table BJ1", 2, "2 rounds fit"),
        ("--at 12:00", 2, "within ten minutes"),
        ("--at noon", 2, "Write 21:04"),
        ("--round 1 --table BJ9", 2, "BJ1, BJ2"),
        ("--round 9", 2, "no such round"),
        ("", 2, "Say which round"),
    ],
)
def test_replay_finds_one_round_or_says_why_not(run, write, flags, code, said):
    ran = run("replay", write(LOG), *flags.split())
    assert ran.code == code
    assert said in ran.out + ran.err


def test_a_gaming_day_turns_at_its_hour_and_keeps_a_round_whole(check):
    def lines(**period):
        return list(check(LOG, **period).findings["line"])

    assert lines(last_day="2026-03-14") == [2, 5, 6]
    assert lines(first_day="15.03.2026") == [7]
    assert lines(first_day="2026-03-15", day_starts=5) == [5, 6, 7]
    report = check(LOG, first_day="2026-03-15").to_dict()
    assert (report["summary"]["hands"], report["gaming_days"]["hands_outside"]) == (1, 5)


@pytest.mark.parametrize(
    ("log", "day", "message"),
    [
        (LOG, "2027-01-01", "No hand was played"),
        (LOG, "3/4/26", "is not a day"),
        (f"{HEADER}\n1,1,20,A K,,9 8,30", "2026-03-14", "need dates"),
        (f"time,{HEADER}\n03/04/2026 21:00,1,1,20,A K,,9 8,30", "2026-03-14", "--date-order"),
    ],
)
def test_days_that_cannot_be_chosen_are_refused(check, log, day, message):
    with pytest.raises(auditor.AuditError, match=message):
        check(log, first_day=day)


@pytest.mark.parametrize("lang", ["en", "de"])
def test_the_entry_sheet_is_audited_as_typed_and_its_examples_are_not(run, lang):
    assert run("init", "--lang", lang).code == 0
    sheet, rules = (next(Path().glob(name)) for name in ("[hp]*.xlsx", "*.toml"))
    assert "holds no hand" in run("check", sheet, "--rules", rules).err
    launchers = b"".join(path.read_bytes() for path in Path().glob("*.cmd"))
    assert f'dropped --rules "{rules}" --lang {lang}'.encode() in launchers
    assert f'set "BJ_AUDIT_FLAG=--lang {lang}"'.encode() in launchers
    assert f'desk --rules "{rules}" %BJ_AUDIT_FLAG%'.encode() in launchers
    book = openpyxl.load_workbook(sheet)
    entry, examples = book.worksheets
    assert entry.column_dimensions["I"].number_format == "@"
    lists = [
        each.formula1.strip('"').split(",")
        for each in entry.data_validations.dataValidation
        if each.type == "list"
    ]
    for row in list(examples.values)[3:]:
        entry.append(row)
    entry["L2"] = 20
    book.save(sheet)
    report = auditor.check(sheet, rules)
    assert (found(report), report.summary.hands) == (["2 blackjack-payout -10.00"], 4)
    assert report.to_dict()["inputs"][0]["logs"][0]["ignored_columns"] == []
    _, plays, results = lists
    assert all(isinstance(read_decisions(play, False), tuple) for play in plays)
    assert list(map(read_result, results)) == list(Result)

    typed = sheet.read_bytes()
    assert run("init", "--lang", lang).code == 0
    assert sheet.read_bytes() == typed


def test_open(run, write, monkeypatch):
    opened = []
    monkeypatch.setattr(webbrowser, "open", opened.append)
    assert "--report" in run("check", write(LOG), "--open").err
    assert "yourself" in run("check", "log.csv", "--open", "--report", "a b.html").err
    assert opened == [Path("a b.html").resolve().as_uri()]


def test_a_file_sets_defaults_and_the_report_says_so(run, write):
    write(
        'format = "json"\nfail_on = "never"\nignore = ["false-standoff"]\nfrom = 2026-03-15',
        "bj-audit.toml",
    )
    ran = run("check", write(LOG))
    report = json.loads(ran.out)
    assert (ran.code, report["switched_off"], report["summary"]["hands"]) == (
        0,
        ["false-standoff"],
        1,
    )
    assert report["config"]["file"] == "bj-audit.toml"
    ran = run("check", "log.csv", "--format", "text", "--fail-on", "error")
    assert (ran.code, "came from bj-audit.toml" in ran.out) == (1, True)
    assert "6 hands" in run("check", "log.csv", "--no-config").out
    assert run("replay", "log.csv", "--round", "2").code == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('rule = "x"', "Did you mean rules?"),
        ('lang = "fr"', "lang is not valid"),
        ("rules = [1]", "single value"),
    ],
)
def test_a_mistake_among_the_defaults(run, write, text, message):
    write(text, "bj-audit.toml")
    ran = run("check", write(LOG))
    assert (ran.code, "bj-audit.toml" in ran.err, message in ran.err) == (2, True, True)


def test_a_flag_turns_off_what_the_defaults_turn_on(run, write):
    write('check-gaps = true\nkey-file = "key"', "bj-audit.toml")
    write("a secret", "key")
    log = write(f"{HEADER}\n1,1,20,A K,,9 8,30")

    def switches(*flags):
        ran = run("check", log, "--format", "json", *flags)
        return [json.loads(ran.out)[key] for key in ("gaps_checked", "pseudonymised")]

    assert switches() == [True, True]
    assert switches("--no-check-gaps", "--no-pseudonymise") == [False, False]


def test_inferred_rules_can_be_read_when_only_some_tables_have_a_limit(run, write):
    log, rules = (CASES / "faults" / f"infer-limit.{end}" for end in ("csv", "toml"))
    inferred = run("rules", "infer", log, "--rules", rules).out
    tables = auditor.check(log, write(inferred, "rules.toml")).to_dict()["rules"]
    assert (tables["house"]["max_bet"], bool(tables["tables"]["A"]["max_bet"])) == (None, True)


def test_a_replay_counts_a_doubled_ace_as_the_rules_do(run):
    log, rules = (CASES / "faults" / f"doubled-ace.{end}" for end in ("csv", "toml"))
    assert "double 2 11" in " ".join(run("replay", log, "--round", 1, "--rules", rules).out.split())


@pytest.mark.parametrize(
    ("arguments", "guess"),
    [
        ("--rules eurpean", "european"),
        ("--rules house.toml", None),
        ("--ignore blackjack-pay", "blackjack-payout"),
        ("--ignore banana", None),
        ("--require mony", '"money"'),
        ("--require everything", None),
        ("--timezone Berlin", "Europe/Berlin"),
        ("--timezone Qqq", None),
    ],
)
def test_only_a_similar_word_is_suggested(run, arguments, guess):
    ran = run("check", SAMPLES / "shift.csv", *arguments.split())
    assert re.findall(r"Did you mean (.*)\?", ran.err) == ([guess] if guess else [])
    assert ran.code == 2


TABLES = CASES / "tables" / "rounds.csv", "--rules", CASES / "tables" / "rules.toml"


@pytest.mark.parametrize(
    ("round", "shown"),
    [
        (1, "Ladies, queens of hearts and the dealer's blackjack, pays 1000:1"),
        (14, "The hand earns 3:1 for 6-7-8 in spades"),
        (18, "A rescue costs the opening bet"),
        (25, "(free double)"),
        (28, "(free split)"),
    ],
)
def test_a_replay_shows_lines_bonuses_and_free_stakes(run, round, shown):
    out = run("replay", *TABLES, "--round", round, "--report", "round.html").out
    assert shown in " ".join(out.split())
    assert shown in html.unescape(Path("round.html").read_text("utf-8"))


def test_the_edge_is_printed_for_the_house_and_where_it_differs(run, write):
    rules = write("[side_bets.lucky_ladies]\nqueens = 'jackpot'\n[tables.T]\ndecks = 8", "r.toml")
    house, table = (
        " ".join(each.split()) for each in run("rules", "edge", rules).out.split("table T")
    )
    assert (
        "perfect_pairs 6.1093 21_3 4.6210 twins 11.2540 bust 1.3275 lucky_ladies no figure" in house
    )
    assert re.match(r"main [\d.]+ perfect_pairs 4.0964", table)
    assert "lucky_ladies" not in table
