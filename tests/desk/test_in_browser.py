"""The desk in a real browser, with its real server."""

from pathlib import Path

import pytest
from selenium.common import WebDriverException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from tests.book.nights import read_book
from tests.browser import is_too_wide, laid_out, one, printed_pages, texts
from tests.desk.pages import path_of, record_two_nights
from tests.desk.test_log_pages import UNCLEAR

pytestmark = pytest.mark.slow

DROP = """
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([arguments[0]], arguments[1]));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
"""


@pytest.fixture(autouse=True)
def leaves_the_browser_tidy(browser):
    yield
    browser.get("about:blank")
    browser.get_log("browser")


def wait_for(browser, words):
    # While one page gives way to the next, there is nothing to ask.
    wait = WebDriverWait(browser, 60, 0.05, [WebDriverException])
    wait.until(lambda _: words in "".join(texts(browser, "body")))


def press(browser, *keys):
    ActionChains(browser).send_keys(*keys).perform()


def tab_to(browser, selector):
    for _ in range(60):
        press(browser, Keys.TAB)
        if browser.switch_to.active_element == one(browser, selector):
            return
    pytest.fail(f"The keyboard does not reach {selector}.")


def notes():
    return [[note["reason"] for note in case["notes"]] for case in read_book().cases]


def test_a_log_is_dropped_asked_about_and_its_case_closed_by_keyboard(browser, start_desk):
    address, _ = start_desk()
    browser.get(address)
    browser.execute_script(DROP, UNCLEAR["decimal"][0], "night.csv")
    wait_for(browser, "How does the log write a thousand?")
    tab_to(browser, "[value=comma]")
    press(browser, Keys.SPACE, Keys.ENTER)
    wait_for(browser, "ERRORS FOUND")
    tab_to(browser, ".upload a")
    press(browser, Keys.ENTER)
    wait_for(browser, "1 case is open")
    tab_to(browser, "[name=case]")
    press(browser, Keys.SPACE)
    tab_to(browser, "[name=reason]")
    press(browser, "Paid", Keys.TAB, "c", Keys.TAB, "R1", Keys.TAB, "Anna", Keys.ENTER)
    wait_for(browser, "0 cases are open")
    assert read_book().cases[0]["status"] == "corrected"
    assert browser.get_log("browser") == []


def test_a_reload_a_double_click_and_a_restart_lose_no_note_and_double_none(browser, start_desk):
    path = path_of(record_two_nights()[0]).lstrip("/")
    address, process = start_desk()
    browser.get(address + path)
    one(browser, "[name=reviewer]").send_keys("Anna")
    one(browser, "[name=reason]").send_keys("First")
    one(browser, "[name=status]").send_keys("c")
    one(browser, "[name=amount]").send_keys("4")
    browser.refresh()
    ActionChains(browser).double_click(one(browser, "button.main")).perform()
    wait_for(browser, "The note is stored")
    browser.refresh()
    browser.back()
    assert one(browser, "[name=reason]").get_property("value") == ""
    assert notes()[0] == ["First"]
    assert read_book().cases[0]["open"] == "6.00"

    one(browser, "[name=reason]").send_keys("Second")
    process.kill()
    process.wait()
    one(browser, "button.main").click()
    wait_for(browser, "The desk has stopped")
    assert one(browser, "[name=reason]").get_property("value") == "Second"
    browser.get(start_desk()[0] + path)
    wait_for(browser, "4.00: First")


def test_every_page_fits_a_narrow_screen_and_a_guests_page_one_sheet(browser, start_desk, write):
    case = record_two_nights()[0]
    address, _ = start_desk("--lang", "de")
    browser.get(address + "logs")
    unclear = write(UNCLEAR["mapping"][0], "x" * 56 + ".csv")
    one(browser, "[name=log]").send_keys(str(Path(unclear).resolve()))
    wait_for(browser, "Welche Spalte ist was?")
    dispute = "disputes?day=2025-06-01&at=21:00&table=BJ1&player=P1"
    unlabelled = """
        return [...document.querySelectorAll("input:not([type=hidden]), select, textarea")]
        .filter(each => !each.labels.length && !each.ariaLabel).length"""
    with laid_out(browser, 360):
        for path in ("", "logs", path_of(case).lstrip("/"), "periods", dispute):
            browser.get(address + path)
            assert not is_too_wide(browser), path
            assert browser.execute_script(unlabelled) == 0, path
    assert printed_pages(browser) == 1
    assert browser.get_log("browser") == []
