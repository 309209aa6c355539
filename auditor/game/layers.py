"""Lay one part of a rules file over those that come before it."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from auditor.game.built_in import KEYS_OF_VARIANTS, PRESETS, Keys
from auditor.game.pay_tables import with_keys
from auditor.game.rules import Rules

_RESET_BY_ANY_PRESET = (
    "hole_card", "dealer_hits_soft_17", "blackjack_pays", "double_on", "surrender", "even_money",
    "dealer_blackjack_takes", *KEYS_OF_VARIANTS,
)  # fmt: skip


def reset_by(preset: str) -> set[str]:
    """Return the keys that a preset decides. It leaves the others as the house has set them."""
    return {*_RESET_BY_ANY_PRESET, *PRESETS[preset]}


def keys_set_by(section: Keys) -> set[str]:
    """Return the keys that a section writes, or that its preset decides."""
    preset = section.get("extends")
    return (section.keys() - {"extends"}) | (reset_by(preset) if preset else set())


def overlaid(below: Mapping[str, Any], layer: Mapping[str, Any]) -> Keys:
    """Return the keys that hold once a further section has been applied."""
    keys, own = dict(below), dict(layer)
    if preset := own.pop("extends", None):
        keys = {key: keys[key] for key in keys if key not in reset_by(preset)} | PRESETS[preset]
    if own.get("bonuses"):
        own["bonuses"] = [*own["bonuses"], *keys.get("bonuses", ())]
    if "side_bets" in own:
        inherited = keys.get("side_bets", {})
        keys["side_bets"] = inherited | {
            name: with_keys(inherited.get(name, {}), bet)
            for name, bet in own.pop("side_bets").items()
        }
    return _merged(keys, own)


def stacked(of_house: Sequence[Keys], of_table: Iterable[Keys] = ()) -> Keys:
    """Return the keys that the house's section with its changes, and then a table's, give.

    A preset takes the place of the one before it, but not of the house's changes, which reach
    every table that does not write their keys itself.
    """
    keys, from_preset = Keys(), set[str]()
    for section in (*of_house, *_with_changes_of(of_house, of_table)):
        if preset := section.get("extends"):
            keys = {key: keys[key] for key in keys if key not in from_preset}
            from_preset = set(PRESETS[preset])
        keys = overlaid(keys, section)
        from_preset -= section.keys()
    return keys


def _with_changes_of(of_house: Sequence[Keys], of_table: Iterable[Keys]) -> Iterable[Keys]:
    """Yield a table's sections, and after each preset the house's changes that it has reset."""
    last_preset = max((n for n, each in enumerate(of_house) if "extends" in each), default=0)
    changes = of_house[max(last_preset, 1) :]
    for section in of_table:
        if preset := section.get("extends"):
            yield {"extends": preset}
            for change in changes:
                yield {key: change[key] for key in change if key in reset_by(preset)}
        yield {key: section[key] for key in section if key != "extends"}


def _merged(below: Mapping[str, Any], own: Mapping[str, Any]) -> Keys:
    merged = dict(below)
    for key, value in own.items():
        merged[key] = _merged(below.get(key, {}), value) if isinstance(value, Mapping) else value
    return merged


def changed(rules: Rules, settings: Mapping[str, Any]) -> Rules:
    """Return the rules with other values for some dotted keys."""
    layer: Keys = {}
    for dotted, value in settings.items():
        for key in reversed(dotted.split(".")):
            value = {key: value}
        layer = _merged(layer, value)
    return Rules.model_validate(overlaid(rules.model_dump(), layer))


@lru_cache(maxsize=1 << 10)
def in_currency(rules: Rules, currency: str) -> Rules:
    """Return the rules for the bets in one currency."""
    if currency not in rules.currencies:
        return rules
    return Rules.model_validate(keys_in_currency(rules, currency))


def keys_in_currency(rules: Rules, currency: str) -> Keys:
    """Return the keys of some rules with those of one of their currencies laid over them."""
    own = rules.currencies[currency].model_dump()
    # A currency may limit a side bet that only some tables offer.
    limited = own.get("side_bets", {})
    own["side_bets"] = {name: limited[name] for name in limited if name in rules.side_bets}
    return overlaid(rules.model_dump(), own)
