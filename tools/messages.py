"""Every text said to a user. `python -m tools.messages` brings the German catalogue in line."""

import ast

import jinja2
import polib

from auditor.game.bonuses import CHARLIE
from auditor.game.built_in import PRESETS, SIDE_BETS
from auditor.game.rules import Rules
from tests.helpers import ROOT

CATALOGUE = ROOT / "auditor" / "locale" / "de.po"
_TEMPLATES_AT = {"say": slice(0, 1), "count": slice(1, 3)}


def english_texts():
    texts = [field.description for field in Rules.model_fields.values()]
    texts += _names_of_lines()
    for path in sorted((ROOT / "auditor").rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") in _TEMPLATES_AT:
                # A text that is put together at run time could never be translated.
                texts += map(ast.literal_eval, node.args[_TEMPLATES_AT[node.func.id]])
    for path in sorted((ROOT / "auditor").rglob("*.html")):
        calls = jinja2.Environment().parse(path.read_text("utf-8")).find_all(jinja2.nodes.Call)
        texts += [call.args[0].value for call in calls if getattr(call.node, "name", "") == "say"]
    return list(dict.fromkeys(texts))


def _names_of_lines():
    lines = [line for bet in SIDE_BETS.values() for line in bet["lines"]]
    lines += [line for preset in PRESETS.values() for line in preset.get("bonuses", ())]
    return [CHARLIE.name, *(line["name"] for line in lines)]


def german_texts():
    return {entry.msgid: entry.msgstr for entry in polib.pofile(CATALOGUE.read_text("utf-8"))}


def write_catalogue(german):
    catalogue = polib.POFile(wrapwidth=100)
    catalogue.metadata = {"Language": "de", "Content-Type": "text/plain; charset=UTF-8"}
    catalogue.extend(
        polib.POEntry(msgid=text, msgstr=german.get(text, "")) for text in english_texts()
    )
    CATALOGUE.write_text(str(catalogue), "utf-8", newline="\n")


if __name__ == "__main__":
    write_catalogue(german_texts())
