import hashlib
import json
import os
import re
import subprocess
from pathlib import Path

import pytest

import auditor
from auditor.audit import result
from tests.helpers import COMMAND, HEADER, ROOT, SAMPLES

CLEAN = f"{HEADER}\n1,1,20,A K,,9 8,30"
SHORT_PAID = f"{HEADER}\n1,1,20,A K,,9 8,20"
WARNING = f"{HEADER},result\n1,1,20,A K,,9 8,30,lose"


@pytest.mark.parametrize(
    ("log", "flags", "code"),
    [
        (CLEAN, "", 0),
        (SHORT_PAID, "", 1),
        (SHORT_PAID, "--fail-on never", 0),
        (SHORT_PAID, "--ignore blackjack-payout", 0),
        (SHORT_PAID, "--select loser-paid", 0),
        (SHORT_PAID, "--select loser-paid,blackjack-payout", 1),
        (WARNING, "", 0),
        (WARNING, "--fail-on warning", 1),
        (CLEAN, "--require money --require decisions", 0),
    ],
)
def test_exit_code(run, write, log, flags, code):
    assert run("check", write(log), *flags.split()).code == code


@pytest.mark.parametrize(
    ("log", "flags", "message"),
    [
        (b"", "", "empty"),
        (HEADER, "", "holds no hand"),
        ("round,bet,payout,karten des gastes\n1,1,1,A", "", "player_cards, dealer_cards"),
        ("round,bet,player_cards,dealer_cards,result\n1,1,A K,9,win", "", "--results-only"),
        ("round,bet,player_cards,dealer_cards,paid\n1,1,A K,9,15", "", '"paid"'),
        (CLEAN, "--rules europaen", "Did you mean european?"),
        (CLEAN, "--ignore loser-payd", "Did you mean loser-paid?"),
        (CLEAN, "--require shoe", "--require shoe cannot be met"),
        (CLEAN, "--select void-hand --ignore void-hand", "nothing would be checked"),
        (CLEAN, "--require shoes", 'Did you mean "shoe"?'),
        (WARNING, "--results-only --require money", "--require money cannot be met"),
        (f"{HEADER}\n1,1,20,9 2 8,,9 8,20", "--require decisions", "no decision recorded"),
        (CLEAN, "--report out.txt", "must end in"),
        (CLEAN, "--report nowhere/out.json", "cannot be written"),
        (CLEAN, "--payout brutto", "--payout"),
    ],
)
def test_what_cannot_be_audited_gets_exit_2_and_a_remedy(run, write, log, flags, message):
    ran = run("check", write(log), *flags.split())
    assert (ran.code, ran.out) == (2, "")
    assert message in ran.err


def test_a_missing_file(run):
    assert run("check", "missing.csv") == (
        2,
        "",
        "Error: missing.csv: There is no such file. Check its name and folder.\n",
    )


def test_every_flag_that_a_message_names_exists(run):
    commands = (["check"], ["replay"], ["desk"], ["book", "verify"], ["book", "cases"], [])
    offered = "".join(run(*command, "--help").out for command in commands)
    source = "".join(path.read_text("utf-8") for path in (ROOT / "auditor").rglob("*.py"))
    named = set(re.findall(r"(?<=[ (])--[a-z][a-z-]+", source))
    assert {flag for flag in named if flag not in offered} == set()


def test_an_unforeseen_failure_is_exit_2_without_a_traceback(run, write, monkeypatch):
    monkeypatch.setattr(result, "summarise", lambda *_, **__: 1 / 0)
    ran = run("check", write(CLEAN))
    assert ran.code == 2
    assert "ZeroDivisionError" in ran.err
    assert "Traceback" not in ran.err


def test_json_on_standard_output_and_in_a_file(run, write):
    ran = run("check", write(SHORT_PAID), "--format", "json", "--report", "out.json")
    assert ran.out == Path("out.json").read_text()
    report = json.loads(ran.out)
    assert report["inputs"][0]["sha256"] == hashlib.sha256(Path("log.csv").read_bytes()).hexdigest()
    assert report["tool"]["version"] == auditor.__version__
    assert report["rules"]["house"]["blackjack_pays"] == "3:2"
    assert report["summary"]["money"] == [
        {"currency": None, "overpaid": "0.00", "underpaid": "10.00"}
    ]
    (finding,) = report["findings"]
    assert (finding["paid"], finding["due"], finding["table"]) == ("20.00", "30.00", None)
    assert finding["message"] == (
        "Blackjack on 20.00 was paid 20.00; 3:2 is 30.00. The player is owed 10.00."
    )


def test_several_files_are_sorted_and_their_rounds_kept_apart(run, write):
    ran = run("check", write(SHORT_PAID, "b.csv"), write(SHORT_PAID, "a.csv"), "--format", "json")
    findings = json.loads(ran.out)["findings"]
    assert [each["file"] for each in findings] == ["a.csv", "b.csv"]
    assert findings[0]["id"] != findings[1]["id"]


def test_explain(run):
    assert "dealer-overdraw" in run("explain").out
    assert "1,1,20,A K,,9 8,20" in run("explain", "blackjack-payout").out
    assert run("explain", "blackjack").code == 2
    assert "american-6-5" in run("rules", "list").out


def test_a_console_that_cannot_show_a_name_gets_its_escape(write):
    log = write(f"{HEADER},dealer\n1,1,20,A K,,9 8,20,Łukasz")
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    ran = subprocess.run([*COMMAND, "check", log], env=environment, capture_output=True)
    assert (ran.returncode, ran.stderr) == (1, b"")
    assert rb"\u0141ukasz" in ran.stdout


@pytest.mark.parametrize("format", ["text", "json"])
def test_a_reader_that_stops_early_changes_no_exit_code(format):
    command = [*COMMAND, "check", SAMPLES / "clean-shift.csv", "--format", format]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
