import json
from string import Formatter

from tests.helpers import HEADER
from tools.messages import english_texts, german_texts, stored_texts

LOG = f"time,dealer,{HEADER}\n2026-03-14 21:04:10,Eva,1,1,1500,K 8,stand,K 8,-1500"


def facts(template):
    return {name for _, name, _, _ in Formatter().parse(template) if name}


def test_every_text_has_a_translation_with_the_same_facts():
    english, german = english_texts(), german_texts()
    assert [text for text in english if not german.get(text)] == [], "run: python -m tools.messages"
    assert german.keys() == {*english, *stored_texts()}
    assert [text for text in english if facts(text) != facts(german[text])] == []


def test_the_terminal_speaks_the_tables_words_with_german_numbers_and_dates(run, write):
    out = run("check", write(LOG), "--lang", "de").out
    for word in (
        "14.03.2026 21:04:10",
        "Croupier Eva",
        "Stand-off",
        "Einsatz",
        "1.500,00",
        "bleiben",
    ):
        assert word in out
    assert max(map(len, out.splitlines())) <= 80
    assert "überkauft" in run("explain", "loser-paid", "--lang", "de").out
    assert run("check", "nichts.csv", "--lang", "de").err.startswith("Fehler: ")


def test_codes_keys_and_amounts_never_change(run, write):
    english, german = (
        json.loads(run("check", write(LOG), "--format", "json", "--lang", lang).out)
        for lang in ("en", "de")
    )
    assert english["summary"] == german["summary"]
    assert english["findings"][0] | {"message": ""} == german["findings"][0] | {"message": ""}
