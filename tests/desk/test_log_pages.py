"""Where the command would name a flag, the desk asks, and it asks only once for a layout."""

import io
import pickle
import re
import zipfile
from pathlib import Path

import openpyxl
import pytest

from auditor.base.errors import AuditError, reason
from auditor.base.phrases import Language, from_json, joined, say
from auditor.desk.pages import LABELS
from auditor.desk.questions import QUESTIONS, questions_raised_by
from auditor.logs.cells.flaws import Flaw
from tests.book.nights import read_book
from tests.desk.pages import NIGHT, answer, drop, settled, text
from tests.helpers import CASES, HEADER, ROOT
from tools.messages import calls_in_code

WHEN = "2025-06-01 21:00"
# In each log, one blackjack on a bet of 20 is paid 10 too little, once the log is read rightly.
UNCLEAR = {
    "payout": (
        f"time,{HEADER}\n{WHEN},1,1,20,A K,,9 8,40\n{WHEN},1,2,20,K 6,stand,9 8,0\n"
        f"{WHEN},1,3,20,K 5,stand,9 8,0\n{WHEN},1,4,20,K 4,stand,9 8,0",
        {"payout": "gross"},
    ),
    "decimal": (f'time,{HEADER}\n{WHEN},1,1,"20,000",A K,,9 8,"20,000"', {"decimal": "comma"}),
    "fill-down": (
        f"time,{HEADER}\n{WHEN},1,1,10,K 9,stand,9 8,10\n,,2,20,A K,,9 8,20",
        {"fill-down": "yes"},
    ),
    "date-order": (f"time,{HEADER}\n06/01/2025 21:00,1,1,20,A K,,9 8,20", {"date-order": "mdy"}),
    "timezone": (
        f"time,{HEADER}\n2025-06-01T04:30:00Z,1,1,20,A K,,9 8,20",
        {"timezone": "Europe/Berlin"},
    ),
    "mapping": (
        f"time,round,Posten,Blatt A,Blatt B,Fluss\n{WHEN},1,20,A K,9 8,20",
        {
            f"column-{at}": field
            for at, field in enumerate(("bet", "player_cards", "dealer_cards", "payout"), 2)
        },
    ),
}


def found():
    return [(case["day"], case["code"], case["difference"]) for case in read_book().cases]


def short_on(*days):
    return [(f"2025-06-{day:02}", "blackjack-payout", "-10.00") for day in days]


def a_day_later(log):
    return log.replace("06-01", "06-02").replace("06/01", "06/02")


def test_a_log_gets_its_verdict_and_counts_once_if_it_is_dropped_twice(client):
    desk = client()
    drop(desk, NIGHT)
    page = text(drop(desk, NIGHT, "again.csv"))
    assert page.count("ERRORS FOUND") == 2
    assert "again.csv is in the casebook already" in page
    assert [case["difference"] for case in read_book().cases] == ["-10.00", "10.00"]


@pytest.mark.parametrize("flag", UNCLEAR)
def test_the_desk_asks_in_place_of_a_flag_and_remembers_the_answer(client, flag):
    (log, answers), desk = UNCLEAR[flag], client()
    page = text(drop(desk, log))
    assert str(QUESTIONS[flag].text) in page
    assert "--" not in page
    assert not Path("book").exists()
    answer(desk, 1, **answers)
    assert found() == short_on(1)
    drop(client(), a_day_later(log))
    assert found() == short_on(1, 2)


def test_one_answer_serves_all_waiting_logs_of_the_layout_until_it_is_forgotten(client):
    (log, answers), desk = UNCLEAR["decimal"], client()
    for each in (log, a_day_later(log)):
        drop(desk, each)
    page = answer(desk, 2, **answers)
    assert found() == short_on(1, 2)
    assert "How does the log write a thousand? 1.000,00" in text(page)
    desk.post("/logs/forget", layout=re.search(r'name="layout" value="(\w+)"', page.text)[1])
    assert "Not recorded yet" in text(drop(desk, log.replace("06-01", "06-03")))


def test_a_file_that_shows_its_own_decimal_mark_is_read_by_that(client):
    (log, answers), desk = UNCLEAR["decimal"], client()
    drop(desk, log)
    assert "not recorded yet: 1" in text(desk.get("/"))
    assert "Read by these answers" in text(answer(desk, 1, **answers))
    drop(desk, f'time,{HEADER}\n2025-06-02,1,1,"1,000",A K,,9 8,"1,487.50"')
    assert [case["difference"] for case in read_book().cases] == ["-10.00", "-12.50"]


def test_the_day_of_an_undated_log_is_asked_each_time(client):
    desk = client()
    for day in (1, 2):
        assert "Which gaming day" in text(drop(desk, f"{HEADER}\n{day},1,20,A K,,9 8,20"))
        answer(desk, day, day=f"2025-06-0{day}")
    assert found() == short_on(1, 2)


def test_a_wrong_answer_can_be_changed(client):
    (log, answers), desk = UNCLEAR["timezone"], client()
    drop(desk, log)
    assert 'name="timezone" value="Berlin"' in answer(desk, 1, timezone="Berlin").text
    answer(desk, 1, **answers)
    assert found() == short_on(1)


def test_a_mapping_file_or_a_log_with_no_header_will_do(client):
    desk, mapping = client(), b"[columns]\nbet = 3\nplayer_cards = 4\ndealer_cards = 5\npayout = 6"
    drop(desk, UNCLEAR["mapping"][0])
    answer(desk, 1, **{"mapping-file": (io.BytesIO(mapping), "ours.toml")})
    fields = ("time", "round", "bet", "player_cards", "dealer_cards", "payout")
    drop(desk, "2025-06-02 21:00,1,20,A K,9 8,20\n2025-06-02 21:01,2,20,K 9,9 8,20")
    answer(desk, 2, **{f"column-{at}": field for at, field in enumerate(fields)})
    drop(desk, "2025-06-03 22:00,7,20,A Q,9 9,20\n2025-06-03 22:01,8,20,K 9,9 8,20")
    # Its width is all that such a log shows, so the answer comes back to be confirmed.
    assert desk.get("/logs/3").text.count(" selected>") == len(fields)
    answer(desk, 3, **{f"column-{at}": field for at, field in enumerate(fields)})
    assert found() == short_on(1, 2, 3)


def test_other_rules_need_a_reason(client, write):
    drop(client(), NIGHT)
    desk = client(write('blackjack_pays = "1:1"', "even.toml"))
    assert "give the reason" in text(drop(desk, NIGHT))
    answer(desk, 1, supersede="The felt says 1:1")
    assert [case["status"] for case in read_book().cases] == ["superseded", "open"]


def test_a_wrong_day_is_put_right_by_dropping_the_log_again_with_a_reason(client):
    desk, log = client(), f"{HEADER}\n1,1,20,A K,,9 8,20"
    drop(desk, log)
    answer(desk, 1, day="2025-06-01")
    drop(desk, log, supersede="It was the 2nd")
    answer(desk, 2, day="2025-06-02", supersede="It was the 2nd")
    assert [case["status"] for case in read_book().cases] == ["superseded", "open"]


def test_a_remembered_answer_that_was_wrong_is_asked_again_with_a_reason(client):
    desk, log = client(), UNCLEAR["date-order"][0]
    drop(desk, log)
    answer(desk, 1, **{"date-order": "dmy"})
    assert 'value="dmy" required checked' in drop(desk, log, supersede="It was June").text
    answer(desk, 2, supersede="It was June", **{"date-order": "mdy"})
    assert [(case["day"], case["status"]) for case in read_book().cases] == [
        ("2025-01-06", "superseded"),
        ("2025-06-01", "open"),
    ]


def test_a_mapping_is_remembered_whatever_it_says(client):
    desk, log = (
        client(),
        f"time,{HEADER.replace('bet', 'Posten')},Geld\n{WHEN},1,1,20,A K,,9 8,20,$",
    )
    mapping = b'columns = { bet = "Posten", currency = "Geld" }\nwords.currency."$" = "USD"'
    drop(desk, log)
    refused = desk.post("/logs/1", **{"mapping-file": (io.BytesIO(b"[columns"), "ours.toml")})
    assert "ours.toml is not valid TOML" in text(refused)
    answer(desk, 1, **{"mapping-file": (io.BytesIO(mapping), "ours.toml")})
    assert "Posten → Bet" in text(drop(client(), a_day_later(log)))
    assert [case["currency"] for case in read_book().cases] == ["USD", "USD"]


def test_sheets_are_chosen_for_each_workbook(client):
    desk = client()
    for day, tables in ((1, ["BJ1"]), (2, ["BJ1", "BJ2"])):
        workbook, content = openpyxl.Workbook(), io.BytesIO()
        for row in (["a", "b", "c"], *[["AS KH", "9C 8D", 20]] * 5):
            workbook.active.append(row)
        for table in tables:
            sheet = workbook.create_sheet(table)
            sheet.append(["time", "table", *HEADER.split(",")])
            sheet.append([f"2025-06-0{day} 21:00", table, 1, 1, 20, "A K", "", "9 8", 20])
        workbook.save(content)
        assert "Which sheets hold the hands?" in text(drop(desk, content.getvalue(), "night.xlsx"))
        answer(desk, day, sheet=tables)
    assert found() == short_on(1, 2, 2)


def test_an_answer_about_a_zip_of_several_layouts_is_remembered_for_none(client):
    desk, packed, (log, answers) = client(), io.BytesIO(), UNCLEAR["date-order"]
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("a.csv", NIGHT.replace("06-01", "06-05"))
        archive.writestr("b.csv", log)
    drop(desk, packed.getvalue(), "june.zip")
    assert "remembers" not in text(answer(desk, 1, **answers))
    assert found()[:1] == short_on(1)


def test_some_message_raises_each_question():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "auditor").rglob("*.py"))
    asked = re.findall(r'"(.+?)"', " ".join(re.findall(r"asks=\[(.*?)\]", source)))
    assert QUESTIONS.keys() <= set(asked) <= {*QUESTIONS, *LABELS}


def test_a_zip_goes_by_its_own_name_and_a_bad_file_costs_no_other(client):
    desk, packed = client(), io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("01.csv", NIGHT)
    files = [(io.BytesIO(b"%PDF-1.7"), "scan.pdf"), (io.BytesIO(packed.getvalue()), "june.zip")]
    desk.post("/logs", log=files)
    page = text(settled(desk))
    assert "Not recorded. scan.pdf:" in page
    assert "upload-" not in page
    assert read_book().cases[0]["file"] == "june.zip/01.csv"
    assert "scan.pdf" not in text(desk.post("/logs/1/remove"))
    assert not list(Path("scratch").iterdir())


def test_a_refusal_keeps_its_parts_on_the_way_from_a_worker():
    cause = say("{name} is not an encoding.", name="--day")
    why = cause.with_flag("Try --encoding utf-8, utf-16 or windows-1252.", asks=["encoding"])
    error = pickle.loads(pickle.dumps(AuditError(joined(["a.csv:", why]))))
    message = from_json(reason(error).json)
    assert str(message).endswith("an encoding. Try --encoding utf-8, utf-16 or windows-1252.")
    assert Language.ENGLISH.word(message, plainly=True) == "a.csv: --day is not an encoding."
    assert "--encoding" not in Language.GERMAN.word(message, plainly=True)
    assert questions_raised_by(message) == ["encoding"]


def test_a_message_that_may_reach_the_desk_names_flags_only_in_its_remedy():
    packages = ("audit/", "book/", "checks/", "config/", "copies/", "logs/", "notebook/")
    only_for_the_command = (
        "--",
        "Say which round:",
        "{folder} is a file",
        "The stored {file} also holds",
        "Compare this with the signed page",
    )
    others = [
        template
        for function, template in calls_in_code(packages)
        if function != "with_flag"
        and re.search("--[a-z]", template)
        and not template.startswith(only_for_the_command)
    ]
    # Casebooks hold this one, so it cannot be divided. The desk has its own words for it.
    assert others == [Flaw.NO_ROUND.explanation.template]


def test_a_dropped_ledger_is_told_from_a_log_and_the_nights_without_one_are_named(client):
    desk, night = client(), (CASES / "ledgers" / "night.csv").read_text()
    drop(desk, (CASES / "ledgers" / "wallet-wrong.csv").read_bytes(), "a.csv")
    drop(desk, night, "b.csv")
    page = text(drop(desk, (CASES / "ledgers" / "counts-right.csv").read_bytes(), "c.csv"))
    assert sorted(case["difference"] for case in read_book().cases) == [
        "-20.00",
        "50.00",
        "5000.00",
    ]
    assert "No wallet" not in page
    page = text(drop(desk, night.replace("03-14", "03-17").replace(",g", ",h"), "d.csv"))
    assert "No wallet for" in page
    assert "No counts for" in page
