"""The house rules are changed in a form, and saved in their file."""

import html
import re
import shutil
from datetime import date
from html.parser import HTMLParser
from pathlib import Path

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.wait import WebDriverWait

from auditor.base.phrases import Language
from auditor.base.toml_files import read_toml
from auditor.config.rulebook import load_rulebook
from auditor.game.built_in import PRESETS, SIDE_BETS
from auditor.game.pay_tables import BonusLine, SideLine
from auditor.game.rules import RuleKeys
from auditor.reports.rules_files import rules_file
from tests.browser import is_too_wide, laid_out, one, texts
from tests.helpers import CASES

FILE = Path("house.toml")
HOUSE = "/rules/house"
TABLES = (CASES / "tables" / "rules.toml").read_text("utf-8")
STARTER = rules_file(load_rulebook("european"), Language.ENGLISH)
COMMENTED = """\
# Approved on 3 March.
extends = 'european'   # as in the licence
max_bet = 500.00       # see the sign
charlie = "none"
ranks_removed = []
side_bets."21+3" = { flush = 6, max_bet = 25 }  # since May

# The royal match is ours.
[side_bets.royal]
lines = [
  # the best
  { name = "<b>a\\n{royal}", key = "top", is = "K Q", same = ["colour", "suit"], pays = 25 }, # rare
  { same = ["suit"], pays = "5:2" },  # common
]

# The high table
[tables."BJ 7/a"]  # by the bar
max_bet = "2000"   # for guests
currencies.USD.max_bet = "2500"

[[changes]]  # the new felt
from = "15.11.2026 20:00"
blackjack_pays = "6:5"
# The end.
"""


class Page(HTMLParser):
    """A page, whose forms can be sent as a browser would send them."""

    def __init__(self, desk, response):
        super().__init__()
        self.desk, self.status, self.html = desk, response.status_code, response.text
        self.address = response.request.full_path
        self.text = html.unescape(re.sub(r"<style>.*?</style>|<[^>]*>", "", self.html, flags=re.S))
        self.forms, self.links = [], []
        self.feed(self.html)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "a" and "/rules/" in given["href"] and "lang" not in given:
            self.links.append(given["href"])
        elif tag == "form":
            self.forms.append({})
        elif tag in ("input", "select"):
            self.values = self.forms[-1].setdefault(given["name"], [])
            if given.get("type") != "checkbox" or "checked" in given:
                self.values.append(given.get("value", ""))
        elif tag == "option" and "selected" in given:
            self.values[:] = [given["value"]]

    def send(self, typed=(), **more):
        typed = dict(typed, **more)
        form = next(form for form in self.forms if typed.keys() <= form.keys())
        response = self.desk.plain.post(self.address, data=form | typed, follow_redirects=True)
        return Page(self.desk, response)

    def open(self, path):
        return Page(self.desk, self.desk.get(path))

    def lines(self):
        return [name.removesuffix("pays") for name in self.forms[0] if re.match(r"\w+\.pays", name)]


@pytest.fixture
def visit(client):
    def visit(text, path=HOUSE, language="en"):
        FILE.write_bytes(text if isinstance(text, bytes) else text.encode())
        desk = client(str(FILE), language)
        return Page(desk, desk.get(path))

    return visit


def saved():
    return FILE.read_bytes().decode()


def test_every_key_of_the_models_has_a_field(visit):
    page = visit("")
    assert RuleKeys.model_fields.keys() - page.forms[0].keys() == {
        "bonuses",
        "side_bets",
        "currencies",
    }
    for path, model in (("bonuses", BonusLine), ("side-bet?bet=own", SideLine)):
        fields = page.open(f"{HOUSE}/{path}").forms[0]
        keys = model.model_json_schema()["properties"].keys() - {"key"}
        assert [key for key in keys if f"new.{key}" not in fields] == []


@pytest.mark.parametrize(
    ("text", "language"), [(COMMENTED, "de"), (STARTER, "de"), (TABLES, "en")], ids=range(3)
)
def test_saving_any_form_untouched_leaves_the_bytes(visit, text, language):
    overview = visit(text, "/rules", language)
    paths = [link for link in overview.links if not link.endswith("side-bets")]
    offered = load_rulebook(FILE).house.side_bets
    for path in (*paths, *(f"{HOUSE}/side-bet?bet={name}" for name in offered)):
        assert overview.open(path).send().status == 200
        assert saved() == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_only_the_changed_value_changes_in_a_file_from_windows(visit, encoding):
    text = COMMENTED.replace("\n", "\r\n")
    visit(text.encode(encoding), language="de").send(max_bet="750,50")
    assert FILE.read_bytes() == text.replace("500.00", '"750.50"').encode(encoding)


def test_a_file_in_the_old_encoding_of_windows_takes_any_name(visit):
    visit("# Höhe\n".encode("cp1252"), "/rules").send(table="Łódź")
    assert FILE.read_text("utf-8-sig") == '# Höhe\n\n[tables."Łódź"]\n'


def test_each_kind_of_field_is_written_as_the_file_wants_it(visit):
    typed = {"decks": "8", "insurance": "false", "max_hands": "3", "blackjack_pays": '"6:5"'}
    visit("").send(typed, ranks_removed="10", charlie="6", chip="0.5", min_bet="keine")
    assert read_toml(FILE) == {
        "decks": 8, "insurance": False, "max_hands": 3, "blackjack_pays": "6:5",
        "ranks_removed": ["10"], "charlie": 6, "chip": "0.5", "min_bet": "none",
    }  # fmt: skip


def test_an_empty_field_inherits_and_its_comment_stays(visit):
    overview = visit(COMMENTED, "/rules")
    table = overview.open(overview.links[3]).send(max_bet="")
    assert 'placeholder="500.00 (inherited)"' in table.html
    assert saved() == COMMENTED.replace('max_bet = "2000"   #', "#")


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"max_bet": "1,000"}, '"1.000" will not do. Write an amount'),
        ({"min_bet": "900"}, "The minimum is above the maximum"),
        ({"max_hands": "<many>", "chip": "0"}, 'more than 0.\n "<many>" will not do'),
    ],
)
def test_bad_rules_are_refused_and_the_entries_stay(visit, typed, message):
    page = visit(COMMENTED).send(typed)
    assert (page.status, saved()) == (422, COMMENTED)
    assert message in page.text
    assert set(re.findall(r'href="#field-(\w+)', page.html)) == typed.keys()
    assert {name: page.forms[0][name][0] for name in typed} == typed


def test_a_refusal_marks_its_field_in_any_section(visit):
    table = visit(COMMENTED, "/rules").send(table="BJ 7/a")
    bet = table.open(f"{HOUSE}/side-bet?bet=royal").send(max_bet="25")
    for page in (table.open(table.address), bet):
        assert re.findall(r'href="#field-(\w+)', page.send(min_bet="9000").html) == ["min_bet"]


def test_a_second_tab_overwrites_nothing_and_loses_nothing(visit):
    first = visit(COMMENTED)
    second = first.open(HOUSE)
    first.send(max_bet="600")
    refused = second.send(decks="8")
    assert "changed elsewhere" in refused.text
    assert "decks" not in saved()
    refused.send()
    assert (read_toml(FILE)["max_bet"], read_toml(FILE)["decks"]) == ("600", 8)


def test_an_entry_never_passes_to_another_line(visit):
    first = visit(COMMENTED, f"{HOUSE}/side-bet?bet=royal")
    best = first.lines()[0]
    first.send({f"{best}remove": "yes"})
    refused = first.send({f"{best}pays": "77"})
    assert "are gone: 77" in refused.text
    refused.send()
    assert read_toml(FILE)["side_bets"]["royal"]["lines"] == [{"same": ["suit"], "pays": "5:2"}]


def test_entries_for_a_section_that_has_gone_are_shown(visit):
    first = visit("", "/rules").send(table="BJ 9")
    first.send(decks="8")
    assert "changed elsewhere" in first.send(remove="on").text
    first.open(first.address).send(remove="on")
    assert "are gone: 123" in first.send(max_bet="123").text
    assert saved() == ""


def test_a_form_that_is_sent_twice_counts_once(visit):
    page = visit("", f"{HOUSE}/bonuses")
    for _ in range(2):
        assert "are saved" in page.send({"new.is": "6 7 8", "new.pays": "2"}).text
    assert read_toml(FILE) == {"bonuses": [{"is": "6 7 8", "pays": 2}]}


def test_tables_changes_and_currencies_are_added_and_removed(visit):
    overview = visit(COMMENTED, "/rules")
    table = overview.send(table="BJ 9").send(extends="free-bet")
    change = overview.open("/rules").send({"from": "1.12.2026", "at": "BJ 9"})
    assert "6:5 (inherited)" in change.html  # The house's change reaches a table with a preset too.
    change = change.send({"from": "2026-12-02"}, decks="8")
    currency = overview.open("/rules").send(currency="chf").send(max_bet="300")
    content = read_toml(FILE)
    assert content["tables"]["BJ 9"] == {"extends": "free-bet"}
    assert content["changes"][1] == {"from": date(2026, 12, 2), "table": "BJ 9", "decks": 8}
    assert content["currencies"] == {"CHF": {"max_bet": "300"}}
    for page in (table, change, currency):
        page.open(page.address).send(remove="on")
    assert saved() == COMMENTED


def test_a_change_inherits_from_those_before_it(visit):
    assert "6:5 (inherited)" in visit(COMMENTED, "/rules").send({"from": "2026-12-01"}).html
    assert "3:2 (inherited)" in visit(COMMENTED, "/rules").send({"from": "2026-10-01"}).html
    assert '"soon" is no date.' in visit(COMMENTED, "/rules").send({"from": "soon"}).text


@pytest.mark.parametrize("preset", PRESETS)
def test_another_preset_takes_effect_in_the_file_that_init_writes(visit, preset):
    visit(STARTER.replace('rounding = "exact"', 'rounding = "down"')).send(extends=preset)
    assert load_rulebook(FILE).house == load_rulebook({"extends": preset, "rounding": "down"}).house


@pytest.mark.parametrize("name", SIDE_BETS)
def test_a_built_in_bet_is_switched_on_and_pays_the_same_from_copied_lines(visit, name):
    key = SIDE_BETS[name]["lines"][0]["key"]
    page = visit(STARTER, f"{HOUSE}/side-bet?bet={name}").send({f"odds.{key}": "7"}, max_bet="5")
    before = load_rulebook(FILE).house.pay_tables[name]
    assert before.lines[0].pays == "7:1"
    page.send(copy="yes")
    house = load_rulebook(FILE).house
    assert (house.pay_tables[name], house.side_bets[name].max_bet) == (before, 5)
    assert house.side_bets[name].lines


def test_a_bet_of_the_house_is_defined_line_by_line_and_switched_off(visit):
    page = visit("", f"{HOUSE}/side-bet?bet=Over 13")
    assert "at least one line" in page.send().text
    page = page.send({"new.total": "14-21", "new.pays": "1"}, cards="p1 up")
    best = {"new.total": "20", "new.same": ["rank", "suit"], "new.pays": "9"}
    refused = page.send(best)
    assert "Line 2: Line 1 holds whenever" in refused.text
    page = refused.send({"new.position": "1"})
    lines = [{"total": 20, "same": ["rank", "suit"], "pays": 9}, {"total": [14, 21], "pays": 1}]
    bet = {"name": "Over 13", "cards": "p1 up", "lines": lines}
    assert read_toml(FILE) == {"side_bets": {"over_13": bet}}
    page.send(remove="on")
    assert saved() == ""


def test_a_line_keeps_its_comments_and_the_key_that_is_not_shown(visit):
    page = visit(COMMENTED, f"{HOUSE}/side-bet?bet=royal")
    assert "<b>" not in page.html
    page.send({f"{page.lines()[0]}pays": "30"})
    assert saved() == COMMENTED.replace("pays = 25", "pays = 30")


def test_inherited_bonuses_are_switched_off_and_on(visit):
    page = visit('extends = "spanish-21"\n', f"{HOUSE}/bonuses").send(clear="yes")
    assert load_rulebook(FILE).house.bonuses == ()
    page.send(clear="")
    assert saved() == 'extends = "spanish-21"\n'


def test_saving_a_preset_creates_the_file_that_the_next_desk_finds(client):
    desk = client("american-h17", "de")
    page = Page(desk, desk.get(HOUSE)).send(decks="8")
    assert "Die Regeln sind gespeichert." in page.text
    page.send(max_bet="50")
    content = read_toml(Path("regeln.toml"))
    assert content == {"extends": "american-h17", "decks": 8, "max_bet": "50"}


def test_saving_a_preset_replaces_no_file(client):
    shutil.copy(CASES / "tables" / "rules.toml", "rules.toml")
    desk = client("american-h17")
    assert "never replaced" in Page(desk, desk.get(HOUSE)).send(decks="8").text
    assert Path("rules.toml").read_text("utf-8") == TABLES


def test_rules_that_do_not_load_show_their_message(visit):
    assert "Did you mean decks?" in visit("deks = 6", "/rules").text
    page = visit("decks = ", HOUSE)
    assert "is not valid TOML" in page.text
    FILE.unlink()
    assert "neither a preset nor a rules file" in page.open("/rules").text


def test_a_table_gets_its_limit_by_keyboard_in_a_narrow_browser(start_desk, browser):
    FILE.write_text(COMMENTED, "utf-8")
    address, _ = start_desk("--rules", str(FILE), "--lang", "de")

    def enter(name, text):
        assert not is_too_wide(browser)
        browser.execute_script("document.querySelector('.notice.clean')?.remove()")
        one(browser, f"[name={name}]").send_keys(text, Keys.ENTER)
        WebDriverWait(browser, 10, 0.05).until(lambda _: texts(browser, ".notice.clean"))

    with laid_out(browser, 380):
        browser.get(f"{address}rules/house/side-bet?bet=royal")
        enter("min_bet", "")
        assert FILE.read_text("utf-8") == COMMENTED
        browser.get(f"{address}rules")
        enter("table", "BJ 9")
        enter("max_bet", "12,50")
        browser.refresh()
        assert texts(browser, "h1") == ["Regeln an Tisch BJ 9"]
    assert read_toml(FILE)["tables"]["BJ 9"] == {"max_bet": "12.50"}
