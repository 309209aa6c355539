"""The rules in force at each table, from a preset or a rules file."""

import os
from collections.abc import Iterator, Mapping
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from auditor.base.errors import AuditError, nearest, with_guess
from auditor.base.phrases import quoted, say
from auditor.base.toml_files import read_toml, validate
from auditor.game.rules import DEFAULT_PRESET, PRESETS, Preset, Rules

_SET_BY_A_PRESET = frozenset(key for preset in PRESETS.values() for key in preset)


class TableSection(Rules):
    """Any setting, for one table alone."""

    extends: Preset = DEFAULT_PRESET
    """A preset, which overrides the house in the settings in which presets differ."""


class RulesFile(Rules):
    """A bj-audit rules file (TOML)."""

    extends: Preset = DEFAULT_PRESET
    """The preset that supplies every setting left out."""
    tables: dict[str, TableSection] = Field(default_factory=dict)
    """Settings for single tables, by the name that the log gives them."""


class Rulebook(BaseModel):
    """The rules in force, in full."""

    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)

    source: str
    """The preset or the file that they came from."""
    house: Rules
    """In force at every table that `tables` does not name."""
    tables: dict[str, Rules]

    def at(self, table: str) -> Rules:
        return self.tables.get(table, self.house)


def load_rulebook(source: str | os.PathLike[str]) -> Rulebook:
    name = os.fspath(source)
    if name in PRESETS:
        return build_rulebook({"extends": name}, name)
    if not Path(name).is_file():
        raise AuditError(
            with_guess(
                say("{name} is neither a preset nor a rules file.", name=quoted(name, 200)),
                nearest(name, PRESETS),
                say("`bj-audit rules list` shows the presets."),
            )
        )
    return build_rulebook(read_toml(Path(name)), name)


def build_rulebook(content: Mapping[str, Any], source: str) -> Rulebook:
    validate(RulesFile, content, source)
    house = {key: value for key, value in content.items() if key != "tables"}
    tables = {
        name.strip(): _resolve(_at_table(house, own), f"{source}, tables.{name}")
        for name, own in content.get("tables", {}).items()
    }
    return Rulebook(source=source, house=_resolve(house, source), tables=tables)


def _at_table(house: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    # A house that spells out every key would else leave a table's preset nothing to say.
    overruled = _SET_BY_A_PRESET if "extends" in own else frozenset()
    return _overlay({key: house[key] for key in house if key not in overruled}, own)


def _resolve(settings: Mapping[str, Any], source: str) -> Rules:
    own = dict(settings)
    preset = PRESETS[own.pop("extends", DEFAULT_PRESET)]
    return validate(Rules, _overlay(preset, own), source)


def _overlay(base: Mapping[str, Any], top: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in top.items():
        merged[key] = _overlay(base.get(key, {}), value) if isinstance(value, Mapping) else value
    return merged


def changed(rules: Rules, settings: Mapping[str, Any]) -> Rules:
    """The rules with other values for some dotted keys."""
    content = rules.model_dump()
    for key, value in settings.items():
        *sections, last = key.split(".")
        reduce(getitem, sections, content)[last] = value
    return Rules.model_validate(content)


def changed_settings(rules: Rules, base: Rules) -> dict[str, Any]:
    """The settings in which one set of rules departs from another, under dotted keys."""
    before = flat_settings(base)
    return {key: value for key, value in flat_settings(rules).items() if value != before[key]}


def flat_settings(rules: Rules) -> dict[str, Any]:
    def walk(settings: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
        for key, value in settings.items():
            if isinstance(value, Mapping):
                yield from walk(value, f"{prefix}{key}.")
            else:
                yield prefix + key, value

    return dict(walk(rules.model_dump(mode="json"), ""))
