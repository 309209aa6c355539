"""The HTML report, in a real browser."""

import re
from pathlib import Path

import pytest
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

from tests.browser import on_paper, one, printed
from tests.helpers import HEADER
from tests.reports.test_formats import HOSTILE, hostile_log, many

LOG = f"""time,dealer,{HEADER}
2026-03-14 21:00,Eva,1,1,20,AS KH,,9D 8C,20
2026-03-14 23:01,Max,2,1,50,KS 4D,stand,KH 8C 5D,50
2026-03-15 01:02,Eva,3,1,5,KS 8S,,KD 8D,-5"""


@pytest.fixture
def page(browser, run, write):
    def page(log):
        run("check", write(log), "--report", "out.html")
        browser.get(Path("out.html").resolve().as_uri())
        assert browser.get_log("browser") == []
        return browser

    return page


def listed(page):
    script = (
        "return [...document.querySelectorAll('details:not([hidden])')].map(f => f.dataset.code)"
    )
    return page.execute_script(script)


def test_filter_search_and_sort(page):
    page = page(LOG)
    assert one(page, "h1").text == "ERRORS FOUND: 3 errors in 3 hands."
    assert [each.text for each in page.find_elements("css selector", ".columns span")] == [
        "21", "22", "23", "00", "01",
    ]  # fmt: skip
    Select(one(page, "#sort")).select_by_value("size")
    assert listed(page) == ["dealer-overdraw", "blackjack-payout", "standoff-taken"]
    Select(one(page, "[data-filter=dealer]")).select_by_value("Eva")
    one(page, "#search").send_keys("STAND-OFF")
    assert (listed(page), one(page, "#shown").text) == (["standoff-taken"], "Showing 1 of 3.")
    assert page.execute_script("return performance.getEntriesByType('resource').length") == 0


def test_a_finding_opens_by_keyboard_into_its_round(page):
    page = page(LOG)
    one(page, "#unfold").send_keys(Keys.TAB)
    page.switch_to.active_element.send_keys(Keys.TAB)
    page.switch_to.active_element.send_keys(Keys.ENTER)
    opened = one(page, "details[open]")
    assert one(opened, ".surplus").get_property("textContent") == "5♦surplus"
    sums = [
        each.get_property("textContent")
        for each in opened.find_elements("css selector", ".marked .n")
    ]
    assert sums == ["50.00", "50.00", "-50.00", "+100.00"]
    assert LOG.splitlines()[2] in opened.get_property("textContent")
    assert "The dealer stands on 17 or more" in opened.get_property("textContent")


def test_text_from_a_log_stays_text(page):
    page = page(hostile_log())
    assert len(page.find_elements("tag name", "script")) == 1
    assert HOSTILE[3] in one(page, "body").get_property("textContent")


def test_it_prints_on_a4_without_its_controls(page):
    page = page(LOG)
    assert re.search(rb"/MediaBox \[0 0 59[45]\.\d+ 841\.\d+\]", printed(page))
    with on_paper(page):
        shown = [one(page, part).is_displayed() for part in ("#controls", ".sign-off")]
    assert shown == [False, True]


def test_a_long_list_keeps_the_largest_and_says_so(page):
    page = page(many(2_300))
    assert "2,000 largest of 2,300" in one(page, ".left-out").get_property("textContent")
    assert one(page, "details").get_attribute("data-size") == "-301.00"
    assert page.execute_script("return document.querySelectorAll('.round').length") == 2_000
