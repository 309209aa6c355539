"""A mapping's query: what it sees, what it cannot reach, and what the reports say of it."""

import json
import os
import re
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import auditor
from auditor.logs.formats import queries
from tests.helpers import COMMAND, HEADER, ROOT, found, not_checked, reading

LOG = f"{HEADER}\n1,1,20,A K,,9 8,20\n2,1,20,K K,,9 8,20"
ALL = {"query": "SELECT * FROM log"}
RECIPES = re.findall(
    r"### ([^\n]+)\n[^#]*?```(json|jsonl|sql|csv|text)\n(.*?)```\s*```toml\n(.*?)```",
    (ROOT / "docs" / "mappings.md").read_text("utf-8"),
    re.DOTALL,
)


def test_the_manual_has_its_recipes():
    assert len(RECIPES) == 5


@pytest.mark.parametrize(("title", "kind", "log", "mapping"), RECIPES, ids=[r[0] for r in RECIPES])
def test_every_recipe_finds_its_blackjack(write, title, kind, log, mapping):
    if kind == "sql":
        with closing(sqlite3.connect("log.sql")) as database:
            database.executescript(log)
    else:
        write(log, f"log.{kind}")
    report = auditor.check(f"log.{kind}", mapping=write(mapping, "mapping.toml"))
    assert [each.partition(" ")[2] for each in found(report)] == ["blackjack-payout -10.00"]
    assert report.summary.unverified_hands == 0


def test_what_psql_writes_is_read_from_a_pipe():
    log = b'round,seat,bet,player_cards,dealer_cards,payout\n1,1,20.00,"{AS,KH}","{9D,8C}",20.00\n'
    ran = subprocess.run([*COMMAND, "check", "-"], input=log, capture_output=True)
    assert b"blackjack-payout  -10.00" in ran.stdout


@pytest.mark.parametrize("name", ["log.csv", "log.xlsx", "log.parquet", "frame"])
def test_every_table_is_seen_as_text_with_its_lines(write, name):
    frame = pd.read_csv(write(LOG.replace(",20\n", ",22.5\n")))
    with pd.ExcelWriter("log.xlsx") as book:
        pd.DataFrame({"Pit": ["March"]}).to_excel(book, sheet_name="Cover", index=False)
        frame.to_excel(book, sheet_name="Hands", index=False)
    frame.to_parquet("log.parquet")
    query = """
        SELECT line, round, bet, player_cards, dealer_cards, CAST(payout AS DOUBLE) AS payout
        FROM log WHERE typeof(bet) = 'VARCHAR'
    """
    report = auditor.check(frame if name == "frame" else name, mapping={"query": query})
    assert found(report) == ["2 blackjack-payout -7.50"]


def test_the_rest_of_the_mapping_applies_to_the_result(check):
    query = "SELECT line, round, player_cards AS mine, dealer_cards, 'gut' AS result FROM log"
    mapping = {
        "query": query,
        "columns": {"player_cards": "mine"},
        "words": {"result": {"gut": "win"}},
    }
    assert check(LOG, mapping=mapping).summary.verified_hands == 2


def test_events_of_one_record_stay_in_their_order(write):
    events = [["bet", 1, 20], ["card", 1, "A"], ["card", "dealer", 9], ["card", 1, "K"]]
    events += [["card", "dealer", 8], ["payout", 1, 20]]
    query = """
        SELECT line, line AS round, e ->> 0 AS event, e ->> 1 AS seat, e ->> 2 AS value
        FROM (SELECT line, unnest(record -> '$.events[*]') AS e FROM log)
    """
    log = write("\n".join([json.dumps({"events": events})] * 300), "log.jsonl")
    assert set(auditor.check(log, mapping={"query": query}).findings["code"]) == {
        "blackjack-payout"
    }


def test_records_that_are_left_out_are_counted(check):
    report = check(LOG + "\n\n3,1,5,K K,,9 8,5", mapping={"query": "FROM log WHERE round = '2'"})
    assert not_checked(report, "query").endswith("2 of 3 (lines 2, 5).")
    assert not_checked(check(LOG, mapping=ALL), "query") == ""


def test_a_record_that_cannot_be_parsed_is_an_unreadable_row(check, write):
    assert found(check(LOG + "\n3,1,20,K K", mapping=ALL))[1:] == ["4 unreadable-row"]
    sound = '{"r": 1, "net": 30}'
    log = write(f'{sound}\n{sound[:9]}\n{sound[:-1]}, "net": 20}}', "log.jsonl")
    query = """SELECT line, record ->> 'r' AS round, '20' AS bet, ['A', 'K'] AS player_cards,
               [9, 8] AS dealer_cards, record -> 'net' AS payout FROM log"""
    assert found(auditor.check(log, mapping={"query": query})) == [
        "2 unreadable-row",
        "3 unreadable-row",
    ]


def test_records_on_one_line_are_counted_instead(write):
    query = """SELECT line, line AS round, '20' AS bet, 'A K' AS player_cards,
               '9 8' AS dealer_cards, record ->> 'net' AS payout FROM log"""
    report = auditor.check(
        write('[{"net": 30}, {"net": 20}]', "log.json"), mapping={"query": query}
    )
    assert found(report) == ["2 blackjack-payout -10.00"]
    assert "counts the records" in reading(report)["notes"][0]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT 2 AS line, * FROM read_csv('log.csv')", "the log and nothing else"),
        ("SELECT 2 AS line, * FROM 'log.csv'", "the log and nothing else"),
        ("SELECT 2 AS line, * FROM glob('*')", "the log and nothing else"),
        ("SELECT 2 AS line, * FROM sqlite_scan('log.db', 'hands')", "sqlite_scan"),
        ("COPY log TO 'copy.csv'", "exactly one SELECT"),
        ("SET enable_external_access = true; FROM log", "exactly one SELECT"),
        ("ATTACH 'new.db'", "exactly one SELECT"),
        ("SELECT * EXCLUDE (line) FROM log", "needs the column line"),
        ("SELECT * REPLACE (NULL AS line) FROM log", "on every row"),
        ("SELECT line, stake FROM log", r'(?s)"stake".*has the columns "line", "round", "seat"'),
        ("SELEC line", "syntax error"),
        ("SELECT line, CAST(player_cards AS INT) AS x FROM log", "Conversion Error"),
        ("FROM log WHERE false", "gives no hand"),
    ],
)
def test_a_query_that_is_refused(check, query, message):
    with pytest.raises(auditor.AuditError, match=message):
        check(LOG, mapping={"query": query})
    assert os.listdir() == ["log.csv"]  # noqa: PTH208


def test_a_query_runs_under_its_limit_and_spills_to_a_private_folder(check):
    query = """SELECT *, current_setting('memory_limit') || ' ' || current_setting('temp_directory')
               AS note FROM log"""
    limit, _, folder = check(LOG, mapping={"query": query}).findings["note"][0].partition(" MiB ")
    assert limit == "768.0"
    assert Path(folder).name.startswith("bj-audit-")
    assert not Path(folder).exists()


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_stops_a_query_and_leaves_nothing(write, tmp_path):
    endless = "FROM log WHERE (SELECT sum(hash(range) % 7) FROM range(100000000000000)) > 0"
    (temporary := tmp_path / "temporary").mkdir()
    command = [*COMMAND, "check", write(LOG), "--mapping", write(f'query = "{endless}"', "m.toml")]
    with subprocess.Popen(
        command,
        env=os.environ | {"TMPDIR": str(temporary)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        try:
            while process.poll() is None and not any(temporary.glob("bj-audit-*")):
                time.sleep(0.05)
            time.sleep(1)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
        finally:
            process.kill()
    assert list(temporary.iterdir()) == []


def test_duckdb_is_imported_only_for_a_query(write):
    script = "import auditor, sys; auditor.check('log.csv'); print('duckdb' in sys.modules)"
    write(LOG)
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"False"


def test_every_report_holds_the_query_in_full(run, write, monkeypatch):
    lines = [
        f"-- remark number {n} of a long query, which no report may cut short" for n in range(99)
    ]
    mapping = write("query = '''\n" + "\n".join([*lines, "FROM log"]) + "'''", "m.toml")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary.md")
    names = ["r.html", "r.json", "r.csv", "r.xml", "r.xlsx"]
    flags = ["check", write(LOG), "--mapping", mapping]
    run(*flags, "--format", "github", *(f"--report={name}" for name in names))
    texts = [Path(name).read_text("utf-8") for name in (*names[:-1], "summary.md")]
    texts += [str(list(openpyxl.load_workbook("r.xlsx").active.values)), run(*flags, "--all").out]
    assert [all(line in text for line in lines) for text in texts] == [True] * 7


def test_a_name_in_a_query_is_withheld_with_the_others(run, write, monkeypatch):
    monkeypatch.setenv("BJ_AUDIT_KEY", "secret")
    mapping = write("query = \"FROM log WHERE seat <> 'Novak' -- not Novak\"", "m.toml")
    out = run("check", write(LOG), "--mapping", mapping, "--pseudonymise", "--format", "json").out
    assert "FROM log" in out
    assert "Novak" not in out


@pytest.mark.parametrize(("line", "sheet"), [("h.line", "hands"), ("CAST(h.id AS INT)", None)])
def test_a_hand_that_a_join_loses_is_counted_in_its_own_table(line, sheet):
    with closing(sqlite3.connect("log.db")) as database:
        database.executescript("""
            CREATE TABLE rounds (id INTEGER PRIMARY KEY, bank);
            CREATE TABLE hands (id INTEGER PRIMARY KEY, round, bet, player_cards, payout);
            INSERT INTO rounds VALUES (1, '9 8'), (2, '9 8');
            INSERT INTO hands VALUES (1, 1, 20, 'A K', 20), (2, 2, 5, 'K K', 5),
                                     (3, 9, 5, 'K K', 99);
        """)
    query = f"""SELECT {line} AS line, round, bet, player_cards, payout, bank AS dealer_cards
                FROM hands h JOIN rounds r ON r.id = h.round"""
    report = auditor.check("log.db", mapping={"query": query})
    assert 'of "hands" that the query left out' in not_checked(report, "query")
    assert "1 of 3 (lines 3)" in not_checked(report, "query")
    assert report.to_dict()["findings"][0]["sheet"] == sheet


def test_a_query_that_does_not_end_is_stopped(check, monkeypatch):
    monkeypatch.setattr(queries, "SECONDS_FOR_A_QUERY", 1)
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT sum(i) FROM n"
    with pytest.raises(auditor.AuditError, match="stopped after 1 second"):
        check(LOG, mapping={"query": f"SELECT * FROM log WHERE line < ({endless})"})
