"""Write house rules as the text of a rules file, and name them in reports."""

import textwrap
from collections.abc import Container, Iterator, Mapping
from datetime import datetime
from typing import Any

from auditor.base.phrases import Language, Phrase, When, say
from auditor.base.toml_files import toml_line, toml_value
from auditor.game.built_in import DEFAULT_PRESET, PRESETS
from auditor.game.layers import reset_by
from auditor.game.rulebook import Rulebook
from auditor.game.rules import Rules, flat_settings, flattened

_EXAMPLES: dict[str, Any] = {
    "charlie": 6,
    "min_bet": "5",
    "max_bet": "500",
    "max_box": "1000",
    "bet_step": "2.50",
    "bonuses": [{"name": "6-7-8", "is": "6 7 8", "pays": "3:2"}],
    "currencies": {"JPY": {"min_bet": "1000"}},
}
"""A rules file shows these as comments where a key has no value."""


def rules_file(rulebook: Rulebook, language: Language) -> str:
    """Return the house's rules in full as a commented rules file, with its tables and changes."""
    sections = [
        *(
            (f"[tables.{toml_value(name)}]", own)
            for name, own in rulebook.written.get("tables", {}).items()
        ),
        *(("[[changes]]", own) for own in rulebook.written.get("changes", ())),
    ]
    settings, lines = flat_settings(rulebook.house), []
    preset = rulebook.written.get("extends", DEFAULT_PRESET)
    inherited = PRESETS[preset].keys() - rulebook.written.keys()
    # Another preset resets what the house only inherits, and would not once it is written out.
    if inherited - reset_by(DEFAULT_PRESET) and any("extends" in own for _, own in sections):
        lines.append(toml_line("extends", preset))
        settings = {key: settings[key] for key in settings if key not in {*inherited, "bonuses"}}
        settings |= {key: own for key, own in rulebook.written.items() if key == "bonuses"}
    lines += _house(settings, rulebook.written if lines else (), language)
    for header, own in sections:
        lines += section(header, own)
    return "\n".join(lines).lstrip() + "\n"


def section(header: str, keys: Mapping[str, Any]) -> list[str]:
    """Return the lines of one section of a rules file."""
    return ["", header, *(in_full(*each) for each in flattened(keys).items())]


def _house(
    settings: Mapping[str, Any], cleared: Container[str], language: Language
) -> Iterator[str]:
    described = Rules.model_json_schema()["properties"]
    for key, field in Rules.model_fields.items():
        choices = " | ".join(map(toml_value, described[key].get("enum", ())))
        yield ""
        for comment in (language.word(Phrase(field.description or "", {})), choices):
            yield from textwrap.wrap(comment, 80, initial_indent="# ", subsequent_indent="# ")
        own = {name: value for name, value in settings.items() if name.partition(".")[0] == key}
        if key in _EXAMPLES and not any(own.values()) and not (own and key in cleared):
            yield from (
                f"# {toml_line(*each)}" for each in flattened({key: _EXAMPLES[key]}).items()
            )
        else:
            yield from (in_full(*each) for each in own.items())


def _is_pay_table(value: Any) -> bool:
    return isinstance(value, list | tuple) and bool(value) and isinstance(value[0], Mapping)


def in_full(key: str, value: Any) -> str:
    """Write one setting as TOML, with each line of a pay table on a line of its own."""
    if not _is_pay_table(value):
        return toml_line(key, value)
    return "\n".join([f"{key} = [", *(f"  {toml_value(line)}," for line in value), "]"])


def in_brief(key: str, value: Any) -> str:
    """Write one setting on one line, with a pay table as the names and odds of its lines."""
    if not (_is_pay_table(value) and all("name" in line for line in value)):
        return toml_line(key, value)
    lines = "; ".join(f"{line['name']} {line['pays']}" for line in value)
    return f"{key} = [{lines}]"


def where_and_when(table: str | None, since: datetime | None) -> Phrase:
    """Return the title of the rules that hold at a table, or from some time on, or both."""
    if since is None:
        return say("Rules at table {table}", table=table)
    time = When(since.isoformat(timespec="seconds" if since.second else "minutes"))
    if table is None:
        return say("Rules from {time}", time=time)
    return say("Rules at table {table} from {time}", table=table, time=time)
