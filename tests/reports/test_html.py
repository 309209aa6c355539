"""The HTML report, in a real browser."""

import re
from itertools import pairwise

import pytest
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

import auditor
from auditor.results import findings
from tests.browser import (
    is_too_wide,
    laid_out,
    on_paper,
    one,
    printed,
    printed_pages,
    texts,
)
from tests.helpers import CASES, HEADER, SAMPLES
from tests.patterns.test_patterns import FAVOURITE
from tests.reports.test_formats import HOSTILE, hostile_log, many

pytestmark = pytest.mark.slow

LOG = f"""time,dealer,{HEADER}
2026-03-14 21:00,Eva,1,1,20,AS KH,,9D 8C,20
2026-03-14 23:01,Max,2,1,50,KS 4D,stand,KH 8C 5D,50
2026-03-15 01:02,Eva,3,1,5,KS 8S,,KD 8D,-5"""


NOTES = "id,status,reason,reviewer"
SHIFT = SAMPLES / "shift.csv"
TABLES = CASES / "tables" / "rounds.csv", "--rules", CASES / "tables" / "rules.toml"
# A stand-off is due nothing, so each payout here is its finding's difference. In round 5 the dealer
# must stand on 18, where Ann loses 30 and Bo has a stand-off, but both won as his 23 lay.
GUESTS = f"""time,dealer,player,currency,{HEADER}
2026-03-14 21:00,Eva,P1,EUR,1,1,10,K 8,stand,K 8,0.10
2026-03-14 21:01,Eva,P10,EUR,2,1,10,K 8,stand,K 8,0.20
2026-03-14 22:02,Eva,Anna,BTC,3,5,10,K 8,stand,K 8,-0.00000001
2026-03-15 21:03,Max,P1,EUR,4,15,10,K 8,stand,K 8,-12.50
2026-03-15 21:04,Max,Ann,EUR,5,1,30,K 4,stand,K 8 5,30
2026-03-15 21:04,Max,Bo,EUR,5,2,7,K 8,stand,K 8 5,7
2026-03-15 21:05,Eva,P10,EUR,6,1,10,K 8,stand,K 8,9007199254740.93"""


@pytest.fixture
def page(opened, write):
    def page(log, *flags):
        return opened("check", write(log), *flags)

    return page


def listed(page):
    script = "return [...document.querySelectorAll('#list > :not([hidden])')]"
    return page.execute_script(f"{script}.map(f => f.dataset.code)")


def in_list(page, part):
    """One part of each finding that is not hidden. The browser lays out only those in view."""
    script = f"return [...document.querySelectorAll('#list > :not([hidden]) {part}')]"
    return page.execute_script(f"{script}.map(each => each.textContent)")


def rounds(page):
    return [int(re.search(r"round (\d+)", each)[1]) for each in in_list(page, ".where")]


def choose(page, **values):
    for key, value in values.items():
        Select(one(page, f"[data-filter={key}]")).select_by_value(value)


def search(page, words):
    script = """arguments[0].value = arguments[1];
        arguments[0].dispatchEvent(new Event("input", { bubbles: true }))"""
    page.execute_script(script, one(page, "#search"), words)


def selection(page):
    return texts(page, ".selection p")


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
    assert one(page, "details .sum").get_property("textContent") == "-301.00"
    assert page.execute_script("return document.querySelectorAll('.round').length") == 2_000


def test_a_search_finds_whole_names_and_numbers(page):
    page = page(GUESTS)
    expected = {
        "P1": [1, 4],
        "p10": [2, 6],
        "P": [1, 2, 3, 4, 5, 6],
        "Ann": [5],
        "seat 5": [3],
        "seat 1 Eva": [1, 2, 6],
        "round 5": [5],
        "50": [],
        "12.50": [4],
        "67": [5],
        "21:04": [5],
        "standing tot": [5],
        "(": [],
    }
    for words, found in expected.items():
        search(page, words)
        assert rounds(page) == found, words


def test_the_shift_is_searched_by_seat_and_by_a_player_in_a_whole_round(opened):
    page = opened("check", SHIFT)
    planted = (SAMPLES / "planted-errors.md").read_text("utf-8")
    at_seat = re.findall(r"\| shift.csv \| [\w-]+ \| \w+ \| (\d+) \| 5 \|", planted)
    search(page, "seat 5")
    assert sorted(rounds(page)) == sorted(map(int, at_seat))
    search(page, "P001")
    assert (listed(page), rounds(page)) == (["dealer-underdraw"], [245])


def test_all_who_bet_on_a_hand_are_in_its_finding(page):
    rows = [f"{name},1,1,10,K 6 9 2,hit hit,K 8,-10" for name in ("Ann", "Bo")]
    page = page("\n".join([f"player,{HEADER}", *rows, "Cy,1,2,10,K 9,stand,K 8,10"]))
    assert [each.text for each in Select(one(page, "[name=player]")).options] == [
        "All",
        "Ann",
        "Bo",
    ]


def test_exact_filters_are_cleared_by_one_button(page):
    page = page(GUESTS)
    choose(page, player="P1")
    assert rounds(page) == [1, 4]
    choose(page, day="2026-03-15")
    search(page, "Max")
    assert rounds(page) == [4]
    one(page, "#clear").click()
    assert (len(listed(page)), selection(page)) == (6, [])
    controls = page.find_elements("css selector", "#controls [name]")
    assert {each.get_property("value") for each in controls} == {""}


def test_a_selection_is_added_up_exactly_hand_by_hand_and_by_currency(page):
    page = page(GUESTS)
    choose(page, dealer="Eva")
    assert selection(page) == [
        "Only these findings: Dealer: Eva",
        "Still open: Overpaid 0.00 BTC, underpaid 0.00000001 BTC.",
        "Still open: Overpaid 9,007,199,254,741.23 EUR, underpaid 0.00 EUR.",
    ]
    choose(page, dealer="Max")
    assert selection(page)[1:] == ["Still open: Overpaid 67.00 EUR, underpaid 12.50 EUR."]
    choose(page, player="Bo")
    assert selection(page)[1:] == ["Still open: Overpaid 7.00 EUR, underpaid 0.00 EUR."]


def test_a_filtered_printout_names_its_filter_and_gives_only_its_sums(page):
    page = page(GUESTS, "--lang", "de")
    choose(page, dealer="Max")
    with on_paper(page):
        text = " ".join(one(page, "main").text.split())
    assert (
        "Croupier: Max Noch offen: Zu viel gezahlt 67,00 EUR, zu wenig gezahlt 12,50" in text[:200]
    )
    assert [each for each in ("Eva", "BTC", "9.007") if each in text] == []
    assert printed_pages(page) <= 2


def test_back_and_reload_restore_the_list_with_its_controls(page):
    page = page(GUESTS)
    choose(page, dealer="Max")
    search(page, "Bo")
    page.get("about:blank")
    for move in (page.back, page.refresh):
        move()
        assert one(page, "[name=dealer]").get_property("value") == "Max"
        assert (one(page, "#search").get_property("value"), rounds(page)) == ("Bo", [5])


def test_show_all_rounds_unfolds_the_hidden_ones_too(page):
    page = page(GUESTS)
    choose(page, dealer="Max")
    one(page, "#unfold").click()
    one(page, "#clear").click()
    assert len(page.find_elements("css selector", "#list > [open]")) == 6


def test_the_largest_findings_stand_at_the_top_and_lead_to_their_rounds(opened):
    page = opened("check", SHIFT)
    assert texts(page, ".largest .sum") == ["-50.00", "+40.00", "+25.00", "-20.00", "+20.00"]
    with laid_out(page, 1200):
        assert one(page, ".largest li:last-child").rect["y"] < 500
    choose(page, code="void-hand")
    one(page, ".largest a").click()
    assert "round 259" in texts(page, "#list > [open] .where")[0]
    assert page.switch_to.active_element == one(page, "#list > [open] summary")


def test_scorecards_and_bars_lead_to_their_findings_and_back(page):
    page = page(GUESTS)
    expected = {"Max": [4, 5], "2026-03-14": [1, 2, 3], "A stand-off was taken": [3, 4]}
    for text, found in expected.items():
        page.find_element("xpath", f"//th/a[.='{text}']").click()
        assert rounds(page) == found
    one(page, ".hours li:nth-child(2) a").click()
    assert rounds(page) == [3]
    page.back()
    assert (rounds(page), one(page, "[name=hour]").get_property("value")) == ([3, 4], "")


def test_a_hostile_name_can_be_filtered_by(page):
    page = page(hostile_log())
    for link in page.find_elements("css selector", ".scorecard a")[: len(HOSTILE)]:
        page.execute_script("arguments[0].click()", link)
        assert len(listed(page)) == 1
    assert page.find_elements("css selector", ".selection b") == []


def test_a_lead_leads_to_its_findings(page):
    page = page(FAVOURITE)
    one(page, ".leads a").click()
    assert all("dealer Eva, seat 1, player P3" in each for each in in_list(page, ".where"))
    assert len(listed(page)) == len(range(3, 160, 20))


@pytest.fixture
def short_list(monkeypatch):
    """Cut the list at 40 findings, so that a small log is a long one."""
    monkeypatch.setattr(findings, "MOST_DRAWN", 40)


def crowded_log():
    """Max takes 100 large stand-offs. Eva leaves 60 small lost bets standing, all with Ann."""
    rows = [f"Max,P{n},{n},1,{n},K 8,,K 8,{-n}" for n in range(101, 201)]
    rows += [f"Eva,Ann,{n},1,1,K 7,,K 8,0" for n in range(301, 361)]
    rows += [f"Eva,Bo,{n},1,1,K 7,,K 8,-1" for n in range(401, 481)]
    return "\n".join([f"dealer,player,{HEADER}", *rows])


@pytest.mark.usefixtures("short_list")
def test_a_long_list_keeps_every_kind_status_and_quoted_id(page, check, write):
    smallest = check(crowded_log()).findings["id"][0]
    page = page(
        crowded_log(), "--reviewed", write(f"{NOTES}\n{smallest},accepted,seen,BK", "notes.csv")
    )
    assert set(listed(page)) == {"standoff-taken", "false-standoff"}
    quoted = [each for each in texts(page, ".leads a") if each.startswith("F")]
    assert quoted
    for id in (smallest, *quoted):
        assert page.find_elements("css selector", f"#{id} .card")

    for values, in_all in (({"dealer": "Max"}, 100), ({"player": "Ann"}, 60)):
        choose(page, **values)
        assert selection(page)[-1].endswith(f"sums: {in_all - len(listed(page))}.")
        one(page, "#clear").click()
    choose(page, player="P102")
    assert (listed(page), selection(page)[-1][-8:]) == ([], "sums: 1.")
    choose(page, dealer="Max")
    assert selection(page)[-1].endswith("sums: up to 1.")


@pytest.mark.usefixtures("short_list")
@pytest.mark.parametrize("flags", [(), ("--select", "false-standoff")])
def test_small_and_selected_findings_keep_their_rounds(page, write, flags):
    write("staff_statistics = false", "bj-audit.toml")
    page = page(crowded_log(), *flags)
    assert "false-standoff" in listed(page)
    assert len(page.find_elements("css selector", ".round")) == len(listed(page))


def test_after_a_review_different_sums_have_different_headings(page, check, write):
    id = check(LOG).findings["id"][1]
    page = page(LOG, "--reviewed", write(f"{NOTES}\n{id},corrected,repaid,BK", "notes.csv"))
    assert texts(page, ".tiles :is(h2, strong)")[:2] == ["Overpaid, still open", "0.00"]
    assert texts(page, ".scorecard thead th")[5] == "Overpaid in all"
    assert texts(page, ".scorecard tbody tr:nth-child(2) td")[4] == "100.00"
    assert "open, accepted or corrected" in texts(page, ".scorecard + .note")[0]
    choose(page, dealer="Max")
    assert selection(page)[1:] == [
        "Still open: Overpaid 0.00, underpaid 0.00.",
        "Accepted or corrected: Overpaid 100.00, underpaid 0.00.",
    ]


def test_the_open_sums_of_a_selection_are_net_of_repayments(page, check, write):
    id = check(GUESTS).findings["id"][4]
    page = page(
        GUESTS, "--reviewed", write(f"{NOTES},amount\n{id},corrected,cage,BK,7", "notes.csv")
    )
    choose(page, code="dealer-overdraw")
    assert selection(page)[1] == "Still open: Overpaid 60.00 EUR, underpaid 0.00 EUR."
    # A part repayment does not say which of the round's players made it.
    choose(page, player="Ann")
    assert selection(page)[1] == "Still open: Overpaid 0.00, underpaid 0.00."


def test_a_round_that_was_repaid_in_full_keeps_each_players_sum(page, check, write):
    id = check(GUESTS).findings["id"][4]
    notes = write(f"{NOTES},amount\n{id},corrected,cage,BK,67", "notes.csv")
    page = page(GUESTS, "--reviewed", notes)
    choose(page, player="Bo")
    assert selection(page)[2] == "Accepted or corrected: Overpaid 7.00 EUR, underpaid 0.00 EUR."


def test_the_german_page_has_no_english_codes(page, write):
    log = f"""time,side_perfect_pairs,side_perfect_pairs_payout,{HEADER}
    2026-03-14 21:00,,,1,1,10,KS 4D,stand,KH 8C QD,10
    2026-03-14 21:01,,,2,1,10,KS 2D 5C,double,KH 8C,-20
    2026-03-14 21:02,5,30,3,1,10,K K,stand,KH 8C,10""".replace("    ", "")
    rules = write('double_on = "9-11"\nmin_bet = 20', "rules.toml")
    page = page(log, "--lang", "de", "--rules", rules)
    one(page, "#unfold").click()
    # The log's own lines stay as they are written.
    page.execute_script("document.querySelectorAll('.detail .log').forEach(e => e.remove())")
    with on_paper(page):
        (text,) = texts(page, "main")
    assert re.findall(r"\b(?:[\dAJQK][SHDC]|net|\d{4}-\d\d-\d\d)\b|\w+_\w+ =|perfect_", text) == []
    assert one(page, ".message .card").get_attribute("title") == "Karo-Dame"
    assert "min_bet" not in text
    assert "(Doppeln: bei 9, 10 oder 11)" in text
    assert "Black Jack zahlt 3:2" in text


def test_a_quoted_cell_is_not_drawn_as_a_card(page):
    page = page(f"{HEADER}\n1,1,10,KS QD X (decks = 2),stand,K 8,10")
    assert '"KS QD X (decks = 2)"' in in_list(page, ".message")[0]


def test_the_audit_can_be_repeated_from_the_page(opened, write):
    page = opened("check", *TABLES)
    one(page, ".rules-file summary").click()
    copied = write(one(page, ".rules-file .log").text, "copied.toml")
    again, first = (auditor.check(TABLES[0], rules).to_dict() for rules in (copied, TABLES[2]))
    assert again["rules"] | {"source": ""} == first["rules"] | {"source": ""}


@pytest.mark.parametrize("lang", ["en", "de"])
def test_long_names_fit_on_paper_and_on_a_phone(page, lang):
    name = "Wolfeschlegelsteinhausenbergerdorff_Hubert_Blaine_Senior"
    row = f"{name},{name},{name},{name},CHF,1,{name},125000,6S 5H 9D,double,KH 9C,-250000"
    page = page(f"dealer,table,shift,player,currency,{HEADER}\n{row}", "--lang", lang)
    one(page, "#unfold").click()
    choose(page, dealer=name)
    with on_paper(page):
        assert not is_too_wide(page)
    one(page, "#clear").click()
    for layout in (on_paper(page), laid_out(page, 360)):
        with layout:
            assert not is_too_wide(page)
    with on_paper(page):
        assert one(page, ".round .about").rect["width"] > 90
    assert printed_pages(page) <= 3


@pytest.mark.usefixtures("short_list")
@pytest.mark.parametrize("hours", [9, 24])
def test_the_counts_of_the_hours_never_overlap(page, hours):
    rows = [f"2026-03-14 {(6 + n % hours) % 24:02d}:00,{n},1,1,K 8,,K 8,-1" for n in range(2_400)]
    page = page("\n".join([f"time,{HEADER}", *rows]))
    script = "return [...document.querySelectorAll('.hours b')].map(b => b.getClientRects()[0])"
    for layout in (on_paper(page), laid_out(page, 320), laid_out(page, 1200)):
        with layout:
            boxes = page.execute_script(script)
        assert len(boxes) == hours
        for first, second in pairwise(boxes):
            assert first["right"] < second["left"] or first["bottom"] <= second["top"] + 0.5


@pytest.mark.slow
def test_a_sought_player_and_a_lead_count_only_his_own_money(opened, write):
    rows = ["round,dealer,seat,player,bet,player_cards,dealer_cards,payout"]
    for number in range(1, 301):
        rows += [f"{number},D1,2,P2,10,10 9,10 8,10"]
        rows += [f"{number},D1,1,P1,10,10 7,10 8,0"] if number % 20 == 0 else []
    rows += ["301,D1,1,P1,10,10 4,10 8 5,10", "301,D1,2,P2,500,10 4,10 8 5,500"]
    page = opened("check", write("\n".join(rows)), "--payout", "net")
    for state in ("search=p1", "search=player+P1", "lead=1", "player=P1"):
        page.get(page.current_url.partition("#")[0] + f"#{state}")
        assert "Still open: Overpaid 170.00, underpaid 0.00." in texts(page, ".selection p"), state
