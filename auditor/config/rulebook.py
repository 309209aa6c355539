"""Load the rules in force at each table from a preset or a rules file."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import Field

from auditor.base.errors import AuditError, nearest, with_guess
from auditor.base.phrases import quoted, say
from auditor.base.toml_files import read_toml, validate
from auditor.game.rules import DEFAULT_PRESET, PRESETS, Preset, Rulebook, Rules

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


def load_rulebook(source: str | os.PathLike[str]) -> Rulebook:
    """Return the rulebook for the name of a preset or the path of a rules file."""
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
    """Validate the content of a rules file, and work out the rules of the house and each table."""
    validate(RulesFile, content, source)
    house = {key: value for key, value in content.items() if key != "tables"}
    tables = {
        name.strip(): _resolve(_at_table(house, own), f"{source}, tables.{name}")
        for name, own in content.get("tables", {}).items()
    }
    return Rulebook(source=source, house=_resolve(house, source), tables=tables)


def _at_table(house: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    # A table's preset overrides the house, or it would do nothing where the house sets all keys.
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
