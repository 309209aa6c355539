"""Every text said to a user. `python -m tools.messages` brings the German catalogue in line.

A casebook stores a message as its English template and its facts, so that template is its key for
good. Rewording one adds a key, and the catalogue keeps the old one.
"""

import ast

import jinja2
import polib

from auditor.game.bonuses import CHARLIE
from auditor.game.built_in import PRESETS, SIDE_BETS
from auditor.game.rules import Rules
from tests.helpers import ROOT

CATALOGUE = ROOT / "auditor" / "locale" / "de.po"
_TEMPLATES_AT = {
    "say": slice(0, 1),
    "count": slice(1, 3),
    "with_flag": slice(0, 1),
    "on_pages": slice(0, 1),
}
_STORED = "Casebooks store this."
_WORD_FINDINGS = (
    "checks/", "copies/", "logs/cells/flaws", "logs/events/", "logs/table/log",
    "logs/table/rounds", "logs/skipping", "logs/formats/quer", "audit/not_checked",
    "audit/unchecked_bets",
)  # fmt: skip


def english_texts():
    texts = [field.description for field in Rules.model_fields.values()]
    texts += _names_of_lines()
    texts += _in_code("")
    for path in sorted((ROOT / "auditor").rglob("*.html")):
        calls = jinja2.Environment().parse(path.read_text("utf-8")).find_all(jinja2.nodes.Call)
        texts += [call.args[0].value for call in calls if getattr(call.node, "name", "") == "say"]
    return list(dict.fromkeys(texts))


def _in_code(modules):
    return [text for _, text in calls_in_code(modules)]


def calls_in_code(modules):
    """Yield each template in some modules, after the name of the function that is given it."""
    package = ROOT / "auditor"
    for path in sorted(package.rglob("*.py")):
        if path.relative_to(package).as_posix().startswith(modules):
            for node in ast.walk(ast.parse(path.read_text("utf-8"))):
                if isinstance(node, ast.Call) and (name := _name_of(node.func)) in _TEMPLATES_AT:
                    # A text that is put together at run time could never be translated.
                    yield from ((name, ast.literal_eval(n)) for n in node.args[_TEMPLATES_AT[name]])


def _name_of(function):
    is_remedy = isinstance(function, ast.Attribute) and function.attr in ("with_flag", "on_pages")
    return function.attr if is_remedy else getattr(function, "id", "")


def stored_texts():
    """Return the texts that a casebook may hold, from this version or an earlier one."""
    kept = [each.msgid for each in _entries() if each.comment == _STORED]
    return list(dict.fromkeys([*_in_code(_WORD_FINDINGS), *_names_of_lines(), *kept]))


def _entries():
    return polib.pofile(CATALOGUE.read_text("utf-8"))


def _names_of_lines():
    lines = [line for bet in SIDE_BETS.values() for line in bet["lines"]]
    lines += [line for preset in PRESETS.values() for line in preset.get("bonuses", ())]
    return [CHARLIE.name, *(line["name"] for line in lines if "name" in line)]


def german_texts():
    return {entry.msgid: entry.msgstr for entry in _entries()}


def write_catalogue(german):
    catalogue = polib.POFile(wrapwidth=100)
    catalogue.metadata = {"Language": "de", "Content-Type": "text/plain; charset=UTF-8"}
    stored = stored_texts()
    catalogue.extend(
        polib.POEntry(msgid=text, msgstr=german.get(text, ""), comment=_STORED * (text in stored))
        for text in dict.fromkeys([*english_texts(), *stored])
    )
    CATALOGUE.write_text(str(catalogue), "utf-8", newline="\n")


if __name__ == "__main__":
    write_catalogue(german_texts())
