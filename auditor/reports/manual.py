"""Describe the tool's own finding codes, presets and rules."""

import textwrap
from collections.abc import Iterator

from auditor.base.phrases import Language, Phrase, joined, say
from auditor.base.toml_files import toml_line, toml_value
from auditor.config.rulebook import load_rulebook
from auditor.game.rules import (
    DEFAULT_PRESET,
    PRESETS,
    Rulebook,
    Rules,
    changed_settings,
    flat_settings,
)
from auditor.reports.printer import Printer
from auditor.reports.wording import SEVERITIES
from auditor.results.codes import Code

_UNSET_EXAMPLES = {"min_bet": "5", "max_bet": "500"}


def list_codes(out: Printer) -> None:
    """Print a table of every finding code with its severity and meaning."""
    rows = ([code, SEVERITIES[code.severity], code.headline] for code in Code)
    out.table([say("Code"), say("Severity"), say("Meaning")], rows, left=3)
    out.line()
    out.line(say("`bj-audit explain CODE` gives the rule and an example."))


def explain_code(out: Printer, code: Code) -> None:
    """Print what a finding code means, with an example log."""
    out.line(joined([code, " (", SEVERITIES[code.severity], "): ", code.headline], ""), "bold")
    out.line()
    out.line(code.meaning)
    out.heading(say("Example"))
    for line in code.example.log.splitlines():
        out.verbatim(f"  {line}")
    if code.example.arguments:
        out.verbatim(f"  bj-audit check log.csv {code.example.arguments}")
    if code.example.rules:
        out.line(say("Rules: {source}", source=code.example.rules), indent=2)


def list_presets(out: Printer) -> None:
    """Print each preset with the settings in which it differs from the default."""
    for name in PRESETS:
        out.line(name, "bold")
        changes = changed_settings(load_rulebook(name).house, Rules())
        for key, value in changes.items():
            out.line(toml_line(key, value), indent=2)
        if name == DEFAULT_PRESET:
            out.line(
                say("The default: six decks, no hole card, soft 17 stands, blackjack pays 3:2."),
                indent=2,
            )
    out.line()
    out.line(say("`bj-audit rules show PRESET` prints one in full, as a rules file to edit."))


def rules_file(rulebook: Rulebook, language: Language) -> str:
    """Return the rules in full, as the text of a commented rules file."""
    lines = list(_house(rulebook.house, language))
    for table, rules in rulebook.tables.items():
        lines += ["", f"[tables.{toml_value(table)}]"]
        lines += [toml_line(*each) for each in changed_settings(rules, rulebook.house).items()]
    return "\n".join(lines).lstrip() + "\n"


def _house(rules: Rules, language: Language) -> Iterator[str]:
    settings = flat_settings(rules)
    described = Rules.model_json_schema()["properties"]
    for key, field in Rules.model_fields.items():
        choices = " | ".join(map(toml_value, described[key].get("enum", ())))
        yield ""
        for comment in (language.word(Phrase(field.description or "", {})), choices):
            yield from textwrap.wrap(comment, 80, initial_indent="# ", subsequent_indent="# ")
        for name, value in settings.items():
            if name.partition(".")[0] != key:
                continue
            if value is None:
                yield f"# {toml_line(name, _UNSET_EXAMPLES[name])}"
            else:
                yield toml_line(name, value)
