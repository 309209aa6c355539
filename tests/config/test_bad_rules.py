"""A mistake in a pay table or a change is named with its place and its remedy."""

import pytest

from auditor import AuditError
from auditor.config.rulebook import load_rulebook
from auditor.game.built_in import PRESETS, SIDE_BETS


def as_lines(tests):
    return ", ".join(f"{{ {each}, pays = 2 }}" for each in tests)


def side_bet(*tests, more=""):
    return f"[side_bets.own]\n{more}\nlines = [{as_lines(tests)}]"


def bonuses(*tests):
    return f"bonuses = [{as_lines(tests)}]"


CHANGE = "[[changes]]\nfrom = 2026-11-15\n"
COVERED = "[2]: Line 1 holds whenever this one does"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            side_bet("run = true", "totl = 20"),
            "side_bets.own.lines[2].totl is not a setting. Did you mean total?",
        ),
        (
            side_bet('same = ["color"]'),
            'lines[1].same[1] cannot be "color". Did you mean "colour"?',
        ),
        (side_bet('same = "suit"'), "Write a list"),
        (side_bet('is = "QH QX"'), 'lines[1].is cannot be "QH QX". There is no card "QX".'),
        (side_bet('is = "11 7"'), 'There is no card "11".'),
        (side_bet('is = "7 7 7"'), "lines[1]: The line reads 2 cards"),
        ("[side_bets.twins]\nbonuses = []", "move it above the first section"),
        (side_bet('is = "7 7", total = 20'), "lines[1]: No cards of these"),
        (side_bet('same = ["rank"], total = 19'), "No cards of these"),
        (side_bet('same = ["rank"], run = true'), "No cards of these"),
        ('extends = "spanish-21"\n' + side_bet('is = "10 10"'), "No cards of these"),
        ('[side_bets."Hot 3"]\n[side_bets.hot_3]', "are the same name"),
        ('[currencies.eur]\n[currencies."€"]', "are the same name"),
        ('bet_step = "100000000000"', "at most"),
        (side_bet("total = [26, 22]"), "a range such as [22, 26]"),
        (side_bet('if = "dealer-bust"'), 'It takes "dealer-blackjack", "player-blackjack"'),
        (side_bet("run = true", more='cards = "p1 p4"'), "Name cards among p1, p2, p3, up"),
        (side_bet("run = true", more='cards = "up dealer"'), "Name each card once"),
        (
            side_bet("run = true", more='cards = "p1"\neach = ["p2"]'),
            "side_bets.own: Both cards and each",
        ),
        (side_bet("run = true", more="min_bet = 9\nmax_bet = 5"), "min_bet is above max_bet"),
        (side_bet("run = true", more='max_bets = "5"'), "Did you mean max_bet?"),
        (side_bet("total = 20", 'total = 20, same = ["suit"]'), COVERED),
        (side_bet("total = [19, 21]", 'is = "QH QH"'), COVERED),
        (side_bet('same = ["colour"]', 'same = ["suit"]'), COVERED),
        (side_bet('is = "7 *"', 'is = "7 7"'), COVERED),
        (side_bet('is = "QH QH"', 'is = "QH QH", if = "dealer-blackjack"'), COVERED),
        (side_bet('cards = "p1", is = "7"', 'is = "7 7"'), COVERED),
        (side_bet('if = "player-blackjack"', 'if = "player-blackjack", same = ["suit"]'), COVERED),
        (side_bet("count = [5, 9]", "count = 6", more='cards = "dealer"'), COVERED),
        (bonuses("total = 21", 'is = "6 7 8", after_double = false'), "bonuses" + COVERED),
        (bonuses("total = 22"), "bonuses[1]: No cards of these"),
        (bonuses('if = "player-blackjack"'), "blackjack = true"),
        (bonuses('cards = "up"'), "bonuses[1].cards is not a setting"),
        ('bonuses = [{ is = "7 7 7" }]', "bonuses[1].pays is missing"),
        ('bonuses = [{ is = "7 7 7", pays = 1.5 }]', 'Write odds such as 19 or "3:2"'),
        ("bonuses = [5]", "keys in braces"),
        (
            "[tables.T]\n" + bonuses("count = 5", "count = 5"),
            "house.toml, tables.T: bonuses" + COVERED,
        ),
        ("[side_bets.lucky_lady]", "Did you mean lucky_ladies?"),
        ("[side_bets.own]\nlines = []", "side_bets.own is not built in, and has no lines."),
        ("[side_bets.twins]\nlines = []", "side_bets.twins.lines is empty"),
        (
            '[side_bets.twins]\nsame_rank = "x"',
            'side_bets.twins.same_rank cannot be "x". Write odds',
        ),
        ("[currencies.JPY]\ndecks = 2", "currencies.JPY.decks is not a setting"),
        ("[currencies.JPY.side_bets.twin]\nmax_bet = 2", "Did you mean twins?"),
        (
            "max_bet = 5\n[currencies.JPY]\nmin_bet = 900",
            "currencies.JPY: min_bet is above max_bet",
        ),
        ('ranks_removed = ["T"]', "The ranks are A, 2 to 10"),
        ("charlie = 2", "at least 3"),
        ("[[changes]]\ndecks = 2", "changes[1].from is missing"),
        ('[[changes]]\nfrom = "soon"', "Write a gaming day as 2026-11-15"),
        ("[[changes]]\nfrom = 20:00:00", "Write a gaming day as 2026-11-15"),
        ("[[changes]]\nfrom = 0001-01-01T00:00:00+02:00", "Write a gaming day as 2026-11-15"),
        ("[changes]\nfrom = 2026-11-15", "[[changes]]"),
        (
            f"{CHANGE}decks = 2\n{CHANGE}decks = 4",
            "changes[1] and changes[2] both hold from 2026-11-15 06:00",
        ),
        (f'{CHANGE}extends = "free-bet"\n{CHANGE}ties = "lose"', "disagree on ties"),
        (
            f"{CHANGE}decks = 2\n[[changes]]\nfrom = 2026-11-15T06:00:00\ndecks = 4",
            "disagree on decks",
        ),
        (f"max_bet = 5\n{CHANGE}min_bet = 9", "changes[1]: min_bet is above max_bet"),
    ],
)
def test_a_mistake(write, text, message):
    with pytest.raises(AuditError) as refusal:
        load_rulebook(write(text, "house.toml"))
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    "text",
    [
        side_bet('total = 20, same = ["suit"]', "total = 20"),
        side_bet('cards = "p1", is = "7"', 'is = "7 *"'),
        side_bet('cards = "p3"', "total = 20"),
        "[tables.T.side_bets.hot_3]\n[currencies.JPY]\nside_bets.hot_3.max_bet = 900",
        bonuses("total = 21, after_double = false", "total = 21"),
        bonuses("total = 21, after_split = false", "total = 21"),
        bonuses("total = 21", "total = 21, blackjack = true"),
        f'{CHANGE}max_bet = 25\n{CHANGE}max_bet = "25.00"\ndecks = 2',
        f'{CHANGE}decks = 2\n{CHANGE}table = "T"\ndecks = 4',
        f"max_bet = 5\n{CHANGE}min_bet = 9\n{CHANGE}max_bet = 90",
    ],
)
def test_what_only_looks_like_a_mistake(write, text):
    assert load_rulebook(write(text, "house.toml")).source == "house.toml"


@pytest.mark.parametrize("name", [*PRESETS, *SIDE_BETS])
def test_what_is_built_in_can_be_copied_into_a_rules_file(run, write, name):
    copied = load_rulebook(write(run("rules", "show", name).out, "house.toml")).house
    if name in PRESETS:
        assert copied == load_rulebook(name).house
    else:
        assert copied.pay_tables == load_rulebook({"side_bets": {name: {}}}).house.pay_tables
