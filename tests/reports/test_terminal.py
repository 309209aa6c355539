import json
import re
from pathlib import Path

import pytest

from tests.book.nights import BOOK, Night, faults_of
from tests.helpers import HEADER, SAMPLES
from tests.simulator import write_csv


def test_a_finding_says_where_who_and_how_much(run, write):
    log = f"time,table,dealer,{HEADER}\n2026-03-14 21:04:10,BJ1,D07,341,1,20,AS KH,,9D 8C,20"
    first, *rest = run("check", write(log)).out.splitlines()
    assert re.fullmatch(r"log.csv:2  blackjack-payout  -10.00  F[0-9a-f]{16}", first)
    assert rest[:5] == [
        "  2026-03-14 21:04:10, table BJ1, round 341, dealer D07, seat 1",
        "  Hand: AS KH   Dealer: 9D 8C",
        "  Blackjack on 20.00 was paid 20.00; 3:2 is 30.00. The player is owed 10.00.",
        "",
        "To repay: players with no name 10.00.",
    ]
    assert rest[-4:-1] == [
        "ERRORS FOUND: 1 error in 1 hand.",
        "Overpaid 0.00, underpaid 10.00.",
        "1 round. Hands: 0 verified, 1 flagged, 0 void, 0 unverified.",
    ]


def test_a_pipe_gets_80_columns_and_no_escape_codes(run):
    for command in (["check", SAMPLES / "shift.csv"], ["explain"], ["rules", "list"]):
        out = run(*command).out
        assert max(map(len, out.splitlines())) <= 80
        assert "\x1b" not in out


def test_colour_on_a_terminal_unless_refused(run, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    assert "31m" in run("check", SAMPLES / "shift.csv").out
    monkeypatch.setenv("NO_COLOR", "1")
    assert "31m" not in run("check", SAMPLES / "shift.csv").out


def test_a_long_list_keeps_the_largest_sums(run, write):
    log = write("\n".join([HEADER, *(f"{n},1,{n},10 8,,10 8,{-n - 1}" for n in range(1, 41))]))
    out = run("check", log).out
    assert "10 largest of 40" in out
    assert ["log.csv:31 " in out, "log.csv:32 " in out] == [False, True]
    assert run("check", log, "--all").out.count("standoff-taken") == 41


def test_what_was_not_checked_is_named_with_the_missing_column(run, write):
    out = run("check", write("round,player_cards,dealer_cards,result\n1,A K,9,win")).out
    assert "No sums were checked" in out
    assert "no columns bet, payout" in out
    assert "no column decisions" in out


def test_text_from_a_log_stays_text(run, write):
    dealer = '"[red]x\x1b[2J\n::error::y ##[error]z\u202e"'
    out = run("check", write(f"{HEADER},dealer\n1,1,20,A K,,9 8,20,{dealer}")).out
    assert r"[red]x\x1b[2J\n: :error: :y ## [error]z\u202e" in out


@pytest.mark.parametrize("language", ["en", "de"])
def test_the_sample_fits_80_lines_with_the_largest_first_and_the_verdict_last(run, language):
    lines = run("check", SAMPLES / "shift.csv", "--lang", language).out.splitlines()
    findings = [line for line in lines if re.search(r"  F[0-9a-f]{16}$", line)]
    sums = [abs(float(line.split()[-2].replace(",", "."))) for line in findings]
    assert len(lines) <= 80
    assert len(sums) == 10
    assert sums == sorted(sums, reverse=True)
    assert re.search("^(ERRORS FOUND|FEHLER GEFUNDEN)", "\n".join(lines[-6:]), re.MULTILINE)
    assert "SHA-256" not in "".join(lines)


@pytest.mark.slow
def test_a_months_folder_fits_90_lines_and_says_a_repeated_error_once(run):
    Path("june").mkdir()
    nights = [Night(number) for number in range(1, 31)]
    for night in nights:
        write_csv(night.rows, Path("june", night.name))
    assert len(run("check", "june", *BOOK).out.splitlines()) <= 90
    assert len(run("check", "june", *BOOK, "--lang", "de").out.splitlines()) <= 90
    assert len(run("book", "cases", *BOOK).out.splitlines()) <= 80
    faults = [fault.planted for fault in faults_of(nights)]
    own = [each for each in faults if (each.player, each.table) == (faults[0].player, "BJ1")]
    wanted = ("--player", faults[0].player.lower(), "--table", "bj 1", "--format", "json")
    assert len(json.loads(run("book", "cases", *BOOK, *wanted).out)["cases"]) == len(own) > 0
    for name in "abc":
        Path("june", f"{name}.csv").write_text("round,bet,player_cards,payout\n1,10,10 9,10\n")
    ran = run("check", "june")
    assert (ran.out + ran.err).count("No column for dealer_cards") == 1
    assert all(f"{name}.csv" in ran.err for name in "abc")


def test_the_help_has_groups_and_no_python_types(run):
    shown = run("check", "--help").out
    assert all(f"\n{title}:\n" in shown for title in ("Output", "Reading a log", "Privacy"))
    assert "\nOptions:" not in shown
    assert not re.search(r"list\[|<(str|path|int)>", shown + run("book", "note", "--help").out)
