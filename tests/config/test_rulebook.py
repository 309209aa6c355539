import json
import tomllib

import jsonschema
import pytest

from auditor import AuditError
from auditor.config.rulebook import load_rulebook
from auditor.game.built_in import PRESETS
from tests.helpers import CASES, ROOT


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("deks = 8", "deks is not a setting. Did you mean decks?"),
        ('surrender = "lat"', 'Did you mean "late"?'),
        ('extends = "europaen"', 'Did you mean "european"?'),
        ("decks = 9", "decks cannot be 9. It must be at most 8."),
        ('max_bet = "1.000"', 'max_bet cannot be "1.000". Write an amount as "1000" or "2.50"'),
        ("max_bet = 2.500", "max_bet cannot be 2.500. Write an amount"),
        ('min_bet = "2,50"', 'min_bet cannot be "2,50". Write an amount'),
        ("decks = true", "decks cannot be true"),
        ('insurance = "no"', "Write true or false"),
        ("blackjack_pays = 1.5", 'such as "3:2"'),
        ('blackjack_pays = "3:0"', 'such as "3:2"'),
        ("min_bet = 50\nmax_bet = 5", "min_bet is above max_bet"),
        ("min_bet = 50\n[tables.A]\nmax_bet = 5", "tables.A: min_bet is above max_bet"),
        ('[tables."BJ 7"]\nhole_cards = "peek"', "tables.BJ 7.hole_cards is not a setting"),
        ("[side_bets.twins]\nsame = 11", "Did you mean same_rank?"),
        ("[side_bets.21_4]", "Did you mean 21_3?"),
        ("tables = 3", "tables cannot be 3"),
        ("decks: 8", "not valid TOML"),
    ],
)
def test_a_mistake_is_named_with_its_remedy(write, text, message):
    with pytest.raises(AuditError) as refusal:
        load_rulebook(write(text, "house.toml"))
    assert message in str(refusal.value)
    assert str(refusal.value).startswith("house.toml")


def test_a_table_overrides_the_house_and_the_house_its_preset(write):
    text = 'extends = "american-h17"\ndecks = 8\n[tables.A]\nsurrender = "none"\nchip = 0.1'
    rulebook = load_rulebook(write(text, "house.toml"))
    at_a, at_b = rulebook.at("A"), rulebook.at("B")
    assert (at_a.dealer_hits_soft_17, at_a.decks, at_a.surrender) == (True, 8, "none")
    assert (str(at_a.chip), at_b.surrender) == ("0.1", "late")


def test_a_tables_preset_overrides_a_house_that_spells_out_every_key(run, write):
    house = run("rules", "show", "european-9-11").out.replace("decks = 6", "decks = 8")
    rulebook = load_rulebook(write(f'{house}\n[tables.A]\nextends = "american-6-5"', "house.toml"))
    at_a = rulebook.at("A")
    assert (at_a.blackjack_pays, at_a.double_on, at_a.decks) == ("6:5", "any", 8)
    assert rulebook.house.blackjack_pays == "3:2"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_rules_as_windows_saves_them(write, encoding):
    rulebook = load_rulebook(write('[tables."Grün"]\r\ndecks = 2'.encode(encoding), "house.toml"))
    assert rulebook.at("Grün").decks == 2


@pytest.mark.parametrize("source", [*PRESETS, CASES / "rules.toml"])
def test_shown_rules_are_a_rules_file_that_means_the_same(run, write, source):
    shown = run("rules", "show", source).out
    again, original = load_rulebook(write(shown, "shown.toml")), load_rulebook(source)
    assert (again.house, again.tables) == (original.house, original.tables)
    schema = json.loads((ROOT / "schemas" / "rules.schema.json").read_text())
    jsonschema.validate(tomllib.loads(shown), schema)
