"""No page for staff shows a flag, a key, a code or TOML, outside its evidence."""

import html
import re
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from auditor.game.built_in import PRESETS
from auditor.results.codes import Code
from tests.book.nights import BOOK, bj_audit, read_book
from tests.desk.pages import NIGHT, answer, drop, path_of
from tests.desk.test_log_pages import UNCLEAR
from tests.helpers import HEADER
from tests.simulator import LOG_FAULTS, rules_toml, simulate, write_csv

pytestmark = pytest.mark.slow

NAMES = "|".join(name for name in (*Code, *PRESETS) if "-" in name)
IDENTIFIER = re.compile(
    rf"--[a-z]|\b[a-z0-9]+_\w+|\[\[?[a-z]|`|\w = [\"\dtf]|\.toml|\b(?:{NAMES})\b"
)
# The evidence, and whatever is quoted from a log, may hold anything.
NOT_OURS = re.compile(
    r'<(style|script|datalist|code|textarea)\b.*?</\1>|<section class="evidence">.*?</section>'
    r'|<label for="column-.*?</label>',
    re.DOTALL,
)


def identifiers_in(page):
    words = html.unescape(re.sub(r"<[^>]+>", " ", NOT_OURS.sub("", page)))
    words = words.replace(str(Path.cwd()), "")
    words = re.sub(r'"[^"\n]*"(?<! = ".")', lambda quoted: quoted[0].replace("_", " "), words)
    return [
        words[max(each.start() - 40, 0) : each.end() + 20] for each in IDENTIFIER.finditer(words)
    ]


def test_the_search_for_identifiers_finds_them():
    for words in ("--supersede", "dealer-underdraw", "side_NAME", "[[changes]]", "decks = 6"):
        assert identifiers_in(f"<p>Siehe {words}.</p>")
    assert not identifiers_in("<p>Der Croupier hat zu früh aufgehört.</p>")


def record_a_month_with_everything():
    rules = {"max_bet": 100, "double_on": "9-11", "side_bets": {"hot_3": {}}}
    Path("house.toml").write_text(rules_toml(rules))
    dealt = rules | {"dealer_hits_soft_17": True, "blackjack_pays": "6:5", "decks": 8}
    rows = simulate(1_500, seed=5, rules=dealt, fault_rate=0.3, faults=LOG_FAULTS).rows
    write_csv(rows, "night.csv")
    write_csv([rows[0] | {"bet": "77"}, *rows[1:]], "edited.csv")
    Path("odd.csv").write_text(
        f"time,{HEADER},side_royal,side_royal_payout,insurance\n"
        "2026-03-16 21:00,1,1,10,10 6 4,double,A 8,20,5,-5,5\n"
        "2026-03-16 21:01,2,1,10,18,stand,10 8,0,,,\n"
        "2026-03-16 21:02,3,1,10,10 6,cash-out,10 8,-4,,,\n"
    )
    for name in ("night.csv", "edited.csv", "odd.csv"):
        assert bj_audit("check", name, *BOOK, "--rules", "house.toml").code == 1


def walk(desk, starts):
    """Yield a page of each kind that links lead to, and one for each kind of case."""
    seen, waiting = set(), list(starts)
    while waiting:
        address = waiting.pop()
        page = desk.get(address)
        if page.mimetype != "text/html":
            continue
        yield address, page
        for link in map(html.unescape, re.findall(rf'href="{desk.root}(/[^"#]*)', page.text)):
            path, query = urlsplit(link)[2:4]
            kind = re.sub(r"/cases/.*", "", path), tuple(re.findall(r"(\w+)=", query))
            if kind not in seen:
                seen.add(kind)
                waiting.append(link)


@pytest.mark.parametrize("language", ["de", "en"])
def test_no_page_shows_an_identifier(client, language):
    record_a_month_with_everything()
    cases = {case["code"]: case for case in read_book().cases}
    assert len(cases) > 18
    desk = client("house.toml", language)
    starts = ["/", "/periods/report.html?from=2026-03-01&to=2026-03-31", "/disputes?player=P001"]
    starts.append("/fairness?from=2026-03-01&to=2026-03-31")
    pages = dict(walk(desk, [*starts, *map(path_of, cases.values())]))
    assert {"/logs", "/settings", "/rules/house/bonuses", "/periods"} <= pages.keys()
    assert {page.status_code for page in pages.values()} == {200}
    pages["verdicts"] = [drop(desk, Path(name).read_bytes()) for name in ("night.csv", "odd.csv")][
        1
    ]
    texts = {address: page.text for address, page in pages.items()}
    flags = ("--rules", "house.toml", "--lang", language, "--ignore", "late-bet")
    bj_audit("check", "night.csv", "odd.csv", *flags, "--report", "report.html")
    texts["report"] = Path("report.html").read_text("utf-8")
    assert {at: found for at, text in texts.items() if (found := identifiers_in(text))} == {}


@pytest.mark.parametrize("language", ["de", "en"])
def test_no_refusal_shows_an_identifier(client, language):
    desk = client(language=language)
    pages = [drop(desk, NIGHT)]
    for log, *_ in UNCLEAR.values():
        pages.append(drop(desk, log))
    pages.append(answer(desk, 2 + list(UNCLEAR).index("mapping"), **{"column-0": "round"}))
    pages.append(drop(desk, f"{HEADER},stake\n1,1,10,10 9,stand,10 8,10,10"))
    pages.append(drop(desk, "round,bet,payout\n1,10,10"))
    case = path_of(read_book().cases[0])
    note = {"reason": "Paid", "reviewer": "Anna", "status": "corrected"}
    version = re.search(r'name="version" value="(\w+)"', desk.get("/rules").text)[1]
    forms = [
        (case, note | {"amount": "0.001"}),
        (case, note | {"amount": "999"}),
        (case, note | {"amount": "x"}),
        (case, note | {"reviewer": "Eva Roth"}),
        (case, note | {"reason": ""}),
        ("/settings", {"timezone": "Berlin"}),
        ("/logs/again", {"from": "2025-06-09", "to": "2025-06-01", "reason": "x"}),
        ("/logs/again", {"from": "2024-06-01", "to": "2024-06-02", "reason": "x"}),
        ("/logs/again", {"from": "2025-06-01", "to": "2025-06-02"}),
        ("/periods/seals", {"from": "2024-06-01", "to": "2024-06-02"}),
        ("/rules", {"from": "soon"}),
        ("/rules/house", {"min_bet": "50", "max_bet": "5"}),
        ("/rules/house", {"max_hands": "many", "chip": "1.000", "blackjack_pays": "x"}),
        ("/rules/house", {"ranks_removed": "X", "max_hands": "1"}),
        ("/rules/house", {"blackjack_pays": "2:3"}),
        ("/rules/house/bonuses", {"new.name": "Lucky", "new.pays": "3"}),
        ("/rules/house/bonuses", {"new.is": "7 7 X", "new.total": "a"}),
        ("/rules/house/bonuses", {"new.if": "player-blackjack", "new.pays": "3"}),
        ("/rules/house/side-bet?bet=twins", {"odds.same_rank": "x"}),
        ("/rules/house/side-bet?bet=own", {"new.is": "7", "new.pays": "3"}),
    ]
    refused = [desk.post(path, version=version, **form) for path, form in forms]
    addresses = ["/periods?from=2025-06-09&to=2025-06-01", "/?from=x", "/disputes?at=x"]
    addresses += ["/disputes?player=Nobody", "/disputes?round=99", "/disputes?day=2025-06-01"]
    refused += map(desk.get, addresses)
    assert [page.status_code for page in refused] == [422] * len(refused)
    assert all("<form" in page.text for page in refused)
    assert [found for page in (*pages, *refused) for found in identifiers_in(page.text)] == []
