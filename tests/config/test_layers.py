"""Which rule holds where and when."""

import json
import tomllib

import pytest

from auditor import AuditError
from auditor.config.rulebook import load_rulebook
from tests.helpers import CASES, found, not_checked

PROMOTION = {"is": "6 7 8", "pays": 2}
SIX_TO_FIVE = {"changes": [{"from": "2026-11-15", "blackjack_pays": "6:5"}]}


def at_table(house, table):
    return load_rulebook(house | {"tables": {"T": table}}).at("T")


def test_a_classic_preset_resets_the_game_and_all_of_the_houses_preset_but_not_its_limits():
    house = {"extends": "infinite", "ties": "lose", "max_bet": 9, "bonuses": [PROMOTION]}
    rules = at_table(house, {"extends": "european"})
    assert (rules.decks, rules.max_hands, rules.max_bet) == (6, 4, 9)
    assert (rules.charlie, rules.shared_hands, rules.ties, rules.bonuses) == (
        None,
        False,
        "standoff",
        (),
    )


def test_a_variant_sets_its_own_keys():
    assert at_table({"decks": 2}, {"extends": "infinite"}).decks == 8
    assert at_table({"decks": 2}, {"extends": "infinite", "decks": 4}).decks == 4


def test_bonuses_go_before_the_inherited_ones_and_an_empty_list_clears_them():
    house = {"bonuses": [PROMOTION]}
    assert [
        line.pays for line in at_table(house, {"bonuses": [PROMOTION | {"pays": 3}]}).bonuses
    ] == ["3:1", "2:1"]
    assert at_table(house, {"bonuses": []}).bonuses == ()


def test_none_unsets():
    rules = at_table({"charlie": 5, "max_box": 9}, {"charlie": "none", "max_box": "none"})
    assert (rules.charlie, rules.max_box) == (None, None)


def test_side_bets_merge_by_key_and_lines_start_afresh():
    house = {"side_bets": {"21_3": {"flush": 4, "max_bet": 9}}}
    merged = at_table(house, {"side_bets": {"21_3": {"straight": 8, "each": ["p1 p2 p3"]}}})
    table = merged.pay_tables["21_3"]
    assert [line.pays for line in table.lines] == ["100:1", "40:1", "30:1", "8:1", "4:1"]
    assert (table.selections, merged.side_bets["21_3"].max_bet) == ((("p1", "p2", "p3"),), 9)
    afresh = at_table(house, {"side_bets": {"21_3": {"lines": [{"run": True, "pays": 3}]}}})
    assert (afresh.pay_tables["21_3"].selections, afresh.side_bets["21_3"].max_bet) == (
        (("p1", "p2"),),
        None,
    )


def blackjacks(*rounds):
    """Each round is a time and a table. Its blackjack is paid 3:2."""
    rows = (f"{each},{number},10,A K,9,15" for number, each in enumerate(rounds))
    return "\n".join(["time,table,round,bet,player_cards,dealer_cards,payout", *rows])


def test_changes_add_up_in_the_order_of_time_and_a_table_overrides_the_house(check):
    rules = {
        "tables": {"OWN": {"blackjack_pays": "7:5"}},
        "changes": [
            {"from": "2026-11-20 20:00", "blackjack_pays": "1:1"},
            {"from": "2026-11-18", "table": "OWN", "blackjack_pays": "2:1"},
            {"from": "15.11.2026", "blackjack_pays": "6:5"},
            {"from": "2026-11-16", "max_bet": 500},
        ],
    }
    times = ("15 05:59", "15 06:00", "20 19:59", "20 20:00")
    log = blackjacks(*(f"2026-11-{time},{table}" for table in ("T", "OWN") for time in times))
    dues = {each["line"]: each["due"][:2] for each in check(log, rules).to_dict()["findings"]}
    assert dues == {3: "12", 4: "12", 5: "10", 6: "14", 7: "14", 8: "20", 9: "20"}


def test_a_change_begins_with_the_gaming_day(check):
    log = blackjacks("2026-11-15 07:00,T")
    assert (len(found(check(log, SIX_TO_FIVE))), found(check(log, SIX_TO_FIVE, day_starts=8))) == (
        1,
        [],
    )


def test_a_round_is_judged_by_when_it_began(check):
    log = """
        time,round,seat,bet,player_cards,dealer_cards,payout
        2026-11-15 06:00:20,1,2,10,A K,9,15
        2026-11-15 05:59:50,1,1,10,A K,9,15
        """
    assert found(check(log, SIX_TO_FIVE)) == []


UTC = {"timezone": "UTC"}


@pytest.mark.parametrize(
    ("since", "stamp", "options", "has_changed"),
    [
        ("2026-11-15", "2026-11-15T05:30:00Z", UTC, False),
        ("2026-11-15", "2026-11-15T05:30:00Z", {"timezone": "Europe/Berlin"}, True),
        ("2026-11-15T20:00:00+01:00", "2026-11-15T19:00:00Z", UTC, True),
        ("2026-11-15T20:00:00+01:00", "2026-11-15T18:59:00Z", UTC, False),
        ("2026-11-15T19:00:00Z", "2026-11-15 19:30", {"timezone": "Europe/Berlin"}, False),
        ("2026-11-15", "2026-11-15", {}, True),
        ("2026-11-15", "2026-11-14", {}, False),
    ],
)
def test_zones_and_bare_dates(check, since, stamp, options, has_changed):
    rules = {"changes": [{"from": since, "blackjack_pays": "6:5"}]}
    report = check(blackjacks(f"{stamp},T"), rules, **options)
    assert (bool(found(report)), report.summary.unverified_hands) == (has_changed, 0)


def test_a_round_that_may_lie_on_either_side_of_a_change_is_not_checked(check):
    rules = {"changes": [{"from": "2026-11-15 20:00", "table": "T", "blackjack_pays": "6:5"}]}
    report = check(blackjacks("2026-11-15,T", ",T", ",OTHER", "2026-11-14,T"), rules)
    assert (found(report), report.summary.unverified_hands, report.summary.verified_hands) == (
        [],
        2,
        2,
    )
    assert not_checked(report, "money").endswith("Hands not checked: 2.")


@pytest.mark.parametrize(
    ("stamp", "remedy"), [("21:04", "has no dates"), ("03/04/2026 21:04", "--date-order")]
)
def test_a_log_without_sure_dates_is_refused(check, stamp, remedy):
    with pytest.raises(AuditError, match=remedy):
        check(blackjacks(f"{stamp},T"), SIX_TO_FIVE)


def test_reports_state_which_rules_held_where_and_when(run):
    arguments = "check", CASES / "tables" / "rounds.csv", "--rules", CASES / "tables" / "rules.toml"
    assert (
        'Rules at table DATED from 2026-11-15 06:00: blackjack_pays = "6:5"'
        in run(*arguments, "--all").out
    )
    (change,) = json.loads(run(*arguments, "--format", "json").out)["rules"]["changes"]
    stated = change["from"], change["table"], change["rules"]["blackjack_pays"]
    assert stated == ("2026-11-15T06:00:00", "DATED", "6:5")


@pytest.mark.parametrize("language", ["en", "de"])
def test_rules_that_are_shown_load_as_the_same_rules(run, write, language):
    text = (CASES / "tables" / "rules.toml").read_text("utf-8") + (
        '[[changes]]\nfrom = 2026-12-01T20:00:00\nchip = 0.5\nmax_bet = "none"\n'
        "[tables.X.side_bets.hot_3]\n[side_bets.lucky_ladies]\nany_20 = 3\n"
        '[currencies.JPY]\nmax_bet = "none"\nside_bets.ladies.max_bet = 900\n'
    )
    source = write(f'bonuses = [{{ is = "7 7 7", pays = 4 }}]\n{text}', "house.toml")
    shown = tomllib.loads(run("rules", "show", source, "--lang", language).out)
    again, first = (load_rulebook(each).model_dump(exclude={"source"}) for each in (shown, source))
    assert again == first


@pytest.mark.parametrize(
    ("rules", "note"),
    [
        ({"extends": "spanish-21", "blackjack_pays": "6:5"}, "pays every blackjack otherwise"),
        ({"side_bets": {"hot_3": {}}}, "side bets that no log holds: hot_3."),
        ({"currencies": {"JYP": {"max_bet": 9}}}, 'currencies that no log holds: "JYP"'),
    ],
)
def test_a_rule_without_effect_is_pointed_out(check, rules, note):
    (said,) = check(blackjacks("2026-11-15 20:00,T"), rules).to_dict()["notes"]
    assert note in said


def test_a_change_for_the_house_reaches_each_table_that_does_not_write_its_key(check):
    tables = {"PRESET": {"extends": "american-h17"}, "OWN": {"blackjack_pays": "3:2"}}
    log = blackjacks("2026-11-16,PRESET", "2026-11-16,OWN", "2026-11-16,OTHER")
    report = check(log, SIX_TO_FIVE | {"tables": tables})
    assert list(report.findings["table"]) == ["PRESET", "OTHER"]


def test_a_table_has_its_rules_and_one_name_however_it_is_spelt(check):
    log = blackjacks("2026-11-16,BJ 1", "2026-11-16,bj1", "2026-11-16,BJ 1")
    report = check(log, {"tables": {"BJ1": {"blackjack_pays": "6:5"}}})
    assert list(report.findings["table"]) == ["BJ 1"] * 3
    with pytest.raises(AuditError, match="BJ1"):
        load_rulebook({"tables": {"BJ1": {"decks": 2}, "bj 1": {"decks": 4}}})


@pytest.mark.parametrize("name", ["rules.toml", "regeln.toml"])
def test_the_rules_file_in_the_working_folder_is_the_default(run, write, check, name):
    log = write(blackjacks("2026-11-16,T"))
    write('blackjack_pays = "6:5"', name)
    assert run("check", log).code == 1
    assert 'blackjack_pays = "6:5"' in run("rules", "show").out
    assert run("check", log, "--no-config").code == 0
    assert check(blackjacks("2026-11-16,T")).passed
    write('rules = "european"', "bj-audit.toml")
    assert run("check", log).code == 0


def test_both_rules_files_together_are_refused(run, write):
    write("decks = 2", "rules.toml"), write("decks = 4", "regeln.toml")
    ran = run("check", write(blackjacks("2026-11-16,T")))
    assert (ran.code, "regeln.toml" in ran.err) == (2, True)


def test_inferring_keeps_the_changes(run, write):
    rules = write('[[changes]]\nfrom = 2026-11-15\nblackjack_pays = "6:5"', "house.toml")
    inferred = run("rules", "infer", write(blackjacks("2026-11-14,T")), "--rules", rules).out
    content = tomllib.loads(inferred)
    assert content["blackjack_pays"] == "3:2"
    assert [each["blackjack_pays"] for each in content["changes"]] == ["6:5"]
