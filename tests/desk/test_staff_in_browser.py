"""What staff do at the desk without an editor, and what must not mislead them, in a browser."""

import tomllib
from pathlib import Path

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

from tests.book.nights import BOOK, note, read_book, succeed
from tests.browser import one, texts
from tests.desk.pages import NIGHT, path_of, record_two_nights
from tests.desk.test_in_browser import DROP, leaves_the_browser_tidy, wait_for  # noqa: F401
from tests.helpers import HEADER

pytestmark = pytest.mark.slow


def fill_in(browser, **fields):
    for name, value in fields.items():
        field = one(browser, f'form [name="{name}"]:not([type=hidden]):not([form])')
        if field.tag_name == "select":
            Select(field).select_by_value(value)
        elif field.get_attribute("type") == "date":
            browser.execute_script("arguments[0].value = arguments[1]", field, value)
        else:
            field.send_keys(Keys.CONTROL, "a", Keys.NULL, value)


def click(browser, words, then):
    browser.find_element("xpath", f'(//a | //button)[normalize-space()="{words}"]').click()
    wait_for(browser, then)


def test_the_settings_are_offered_at_first_and_outlast_a_restart(browser, start_desk):
    Path("bj-audit.toml").write_text("# Ours.\ncheck-gaps = true\nday_starts = 5\n")
    browser.get(start_desk()[0])
    click(browser, "Enter the house's name, its clock and your language.", "Time zone")
    fill_in(browser, house="Spielbank Süd", timezone="Berlin", lang="de", **{"day-starts": "4"})
    click(browser, "Save the settings", "Did you mean Europe/Berlin?")
    assert one(browser, "[aria-invalid]").get_property("value") == "Berlin"
    fill_in(browser, timezone="europe/berlin")
    click(browser, "Save the settings", "Die Einstellungen sind gespeichert.")
    saved = Path("bj-audit.toml").read_text("utf-8")
    assert saved.startswith("# Ours.")
    assert tomllib.loads(saved) == {
        "check-gaps": True, "house": "Spielbank Süd", "day-starts": 4,
        "timezone": "Europe/Berlin", "lang": "de",
    }  # fmt: skip
    browser.execute_script(
        DROP, NIGHT.replace("06-01 21:0", "06-02 02:3").replace(",BJ", "Z,BJ"), "n"
    )
    wait_for(browser, "FEHLER GEFUNDEN")
    # 02:30 in UTC is 04:30 in Berlin, where the next gaming day has begun.
    assert {case["day"] for case in read_book().cases} == {"2025-06-02"}
    browser.get(start_desk()[0])
    assert texts(browser, "nav strong, h1") == ["Spielbank Süd", "Offene Fälle"]


def test_a_stale_status_comes_back_and_a_note_is_withdrawn_by_its_button(browser, start_desk):
    case = record_two_nights()[0]
    browser.get(start_desk()[0] + path_of(case).lstrip("/"))
    fill_in(browser, reason="Paid at the cage", status="corrected", reviewer="Tim", amount="4")
    succeed(*note(case, "Do not pay", "--status", "log-error"))
    browser.refresh()
    click(browser, "Store the note", "A note was added while this form was open")
    assert "Do not pay" in texts(browser, "[role=alert]")[0]
    assert read_book().cases[0]["status"] == "log-error"
    # The form still says corrected, which withdrawing must not act on.
    click(browser, "Withdraw this note", "WITHDRAWN: #1")
    after = read_book().cases[0]
    assert (after["status"], after["open"], after["repaid"]) == ("open", "10.00", "0.00")
    fill_in(browser, reason="Paid", status="corrected", amount="0.001" + Keys.ENTER)
    wait_for(browser, "steps of 0.01")
    assert one(browser, "[aria-invalid]").get_attribute("name") == "amount"
    fill_in(browser, amount="4" + Keys.ENTER)
    wait_for(browser, "The note is stored")
    fill_in(browser, reason="The rest", status="corrected", amount="1" + Keys.ENTER)
    wait_for(browser, "5.00 put right")


def test_the_seal_takes_the_typed_days_and_goes_when_the_figures_change(browser, start_desk):
    case = record_two_nights()[0]
    browser.get(start_desk()[0] + "periods")
    assert "Underpaid, to be repaid 20.00 0.00 0.00 20.00" in texts(browser, "tr")
    assert "BJ2 2 28 2 2 20.00 -20.00 0.09" in texts(browser, "tr")
    fill_in(browser, to="2025-06-01")
    click(browser, "Seal this period", "Download the seal")
    assert "to=2025-06-01" in one(browser, "#seal a").get_attribute("href")
    succeed(*note(case, "Paid", "--status", "corrected"))
    browser.refresh()
    assert "Download the seal" not in texts(browser, "#seal")[0]


def test_changed_rules_survive_a_tab_and_recorded_nights_are_judged_again(browser, start_desk):
    record_two_nights()
    browser.get(start_desk()[0] + "rules")
    offered = browser.find_elements("css selector", "#table-names option")
    assert [each.get_attribute("value") for each in offered] == ["BJ1", "BJ2"]
    click(browser, "Play and limits", "Blackjack pays")
    assert "American, blackjack pays 6:5" in one(browser, "[name=extends]").text
    fill_in(browser, blackjack_pays="2:3")
    click(browser, "Bonuses", "A new line")
    click(browser, "Play and limits", "not saved yet")
    click(browser, "Deutsch", "noch nicht gespeichert")
    click(browser, "English", "not saved yet")
    click(browser, "Save the rules", "Did you mean 3:2?")
    fill_in(browser, blackjack_pays="1:1")
    click(browser, "Save the rules", "The rules are saved.")
    assert not one(browser, "#unsaved").is_displayed()
    click(browser, "Judge recorded nights again, by today's rules", "other than today's")
    fill_in(browser, reason="The felt says 1:1", to="2025-06-01")
    click(browser, "Judge again", "now superseded: 1")
    newer, older = texts(browser, "#nights tbody tr")
    assert "Findings: 2, of which open: 2." in newer
    assert "Findings: 1, of which open: 1." in older
    assert older.endswith("as today's")


def test_an_edited_night_leads_its_verdict_and_shows_old_beside_new(browser, start_desk):
    record_two_nights()
    browser.get(start_desk()[0])
    edited = NIGHT.replace("9C 8D,20", "9C 8D,30").replace("10,KS 8H", "15,KS 9H")
    browser.execute_script(DROP, edited, "again.csv")
    wait_for(browser, "LOG CHANGED")
    assert texts(browser, ".upload .notice")[0].startswith("LOG CHANGED")
    (case,) = (each for each in read_book().cases if each["code"] == "log-changed")
    browser.get(browser.current_url.removesuffix("/logs") + path_of(case))
    assert texts(browser, ".changes tbody tr") == [
        "1 (BJ1) Payout 20.00 30.00",
        "2 (BJ2) Player cards KS 8H KS 9H",
        "2 (BJ2) Bet 10.00 15.00",
    ]


def test_a_players_day_shows_cards_stakes_and_cases_under_any_of_his_names(browser, start_desk):
    Path("n.csv").write_text(f"""time,table,player,{HEADER}
2025-06-01 21:00:05,BJ1,Anna Müller,1,1,20,A K,,9 8,20
2025-06-01 21:00:50,BJ1,Anna Müller,2,1,35,K 9,stand,9 8,35
2025-06-01 21:02:00,BJ1,Anna Berg,3,1,10,K 9,stand,9 8,10
""", "utf-8")  # fmt: skip
    succeed("check", "n.csv", *BOOK, code=1)
    address = start_desk()[0]
    for query in ("player=müller", "player=ANNA+MÜLLER", "day=2025-06-01&at=21:00"):
        browser.get(f"{address}disputes?{query}")
        first, second = texts(browser, ".rounds tbody tr")
        assert first.endswith("A K 20.00 9 8 A blackjack was paid wrongly")
        assert second.endswith("K 9 35.00 9 8")
    browser.get(f"{address}disputes?player=anna")
    wait_for(browser, "Several players fit: Anna Berg, Anna Müller.")
    browser.get(f"{address}?find=müller")
    wait_for(browser, "1 case is open")
