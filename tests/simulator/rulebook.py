"""Work out which rules hold at one table, at a time and for a currency."""

from bisect import bisect_right
from datetime import datetime, time

from .presets import PRESETS
from .rules import Rules

GAMING_DAY_STARTS = time(6)
# These keys say where and when other keys hold, and are no rules themselves.
STRUCTURE = ("extends", "tables", "changes", "currencies", "table", "from")
RESET_BY_ANY_PRESET = (
    "hole_card", "dealer_hits_soft_17", "blackjack_pays", "double_on", "surrender", "even_money",
    "dealer_blackjack_takes", "charlie", "dealer_22", "ties", "ranks_removed", "double_after_hit",
    "rescue", "free_double", "free_split", "shared_hands", "bonuses",
)  # fmt: skip


class Rulebook:
    """A rulebook reads a dict shaped like a rules file, for the table of one name."""

    def __init__(self, house, table):
        self._house = house
        self._table = table
        self._changes = sorted(house.get("changes", []), key=_start)
        self._starts = [_start(change) for change in self._changes]
        self._known = {}

    def at(self, moment, currency=None):
        """Return the rules that hold at this moment for bets in this currency."""
        changes_made = bisect_right(self._starts, moment)
        if (changes_made, currency) not in self._known:
            keys = {}
            for layer in self._layers(self._changes[:changes_made], currency):
                keys = _overlay(keys, layer)
            self._known[changes_made, currency] = Rules.from_keys(keys)
        return self._known[changes_made, currency]

    def _layers(self, changes, currency):
        """Return the groups of keys that apply, the weakest first."""
        of_house = [change for change in changes if "table" not in change]
        section = dict(self._house.get("tables", {}).get(self._table, {}))
        house = self._house
        if "extends" in section:
            # The table plays its own game, in place of the house's and before the house's changes.
            kept = house.keys() - {*RESET_BY_ANY_PRESET, *PRESETS[section["extends"]]}
            house = {key: house[key] for key in kept} | {"extends": section.pop("extends")}
        return [
            house,
            *of_house,
            section,
            *(change for change in changes if change.get("table") == self._table),
            self._house.get("currencies", {}).get(currency, {}),
        ]


def _start(change):
    if isinstance(change["from"], datetime):
        return change["from"]
    return datetime.combine(change["from"], GAMING_DAY_STARTS)


def _overlay(inherited, layer):
    keys = dict(inherited)
    if "extends" in layer:
        for key in RESET_BY_ANY_PRESET:
            keys.pop(key, None)
        keys |= PRESETS[layer["extends"]]
    for key, value in layer.items():
        if key == "bonuses" and value:
            keys[key] = [*value, *keys.get(key, [])]
        elif key == "side_bets":
            keys[key] = _merge_side_bets(keys.get(key, {}), value)
        elif key not in STRUCTURE:
            keys[key] = value
    return keys


def _merge_side_bets(inherited, own):
    merged = dict(inherited)
    for name, keys in own.items():
        merged[name] = keys if "lines" in keys else inherited.get(name, {}) | keys
    return merged
