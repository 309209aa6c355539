"""Write other values for some rule keys as settings, under which findings can be tried."""

import json
from functools import cache, lru_cache
from typing import Any, Literal, get_args, get_origin

from auditor.checks.findings import Setting
from auditor.game.built_in import PRESETS, VARIANTS
from auditor.game.rulebook import changed
from auditor.game.rules import Rules


def setting(**values: Any) -> Setting:
    """Return the setting that gives these values to these keys."""
    return json.dumps(values)


@cache
def each_value(key: str) -> tuple[Setting, ...]:
    """Return a setting for each value that a key can take, or for its usual ones."""
    field = Rules.model_fields[key]
    choices = (False, True) if field.annotation is bool else field.examples
    if get_origin(field.annotation) is Literal:
        choices = get_args(field.annotation)
    return tuple(setting(**{key: value}) for value in choices or ())


@lru_cache(maxsize=1 << 10)
def under(rules: Rules, other: Setting) -> Rules:
    """Return the rules with another setting."""
    return changed(rules, json.loads(other))


@cache
def variants_with(other: Setting) -> tuple[Setting, ...]:
    """Return the setting of each variant's preset that gives these keys these values."""
    keys = json.loads(other)
    fitting = (
        name for name in VARIANTS if all(PRESETS[name].get(key) == keys[key] for key in keys)
    )
    return tuple(setting(extends=name) for name in fitting)
