"""Say which rules hold at each table and from when, by laying a file's parts over each other."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from auditor.base.vocabulary import table_key
from auditor.game.built_in import KEYS_OF_VARIANTS, PRESETS, Keys
from auditor.game.pay_tables import with_keys
from auditor.game.rules import Rules

_RESET_BY_ANY_PRESET = (
    "hole_card", "dealer_hits_soft_17", "blackjack_pays", "double_on", "surrender", "even_money",
    "dealer_blackjack_takes", *KEYS_OF_VARIANTS,
)  # fmt: skip
_FIXED = ConfigDict(frozen=True, use_attribute_docstrings=True, serialize_by_alias=True)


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


class Change(BaseModel):
    """From this time on, these rules hold at a table."""

    model_config = _FIXED

    since: datetime = Field(serialization_alias="from")
    """A time on the house's clock. A gaming day has become the time at which it starts."""
    table: str | None
    """Null stands for every table that `tables` does not name."""
    rules: Rules
    keys: frozenset[str] = Field(frozenset(), exclude=True)
    """The keys that this change and those before it have set."""


class Rulebook(BaseModel):
    """The rules in force, in full."""

    model_config = _FIXED

    source: str
    """The preset or the file that they came from."""
    house: Rules
    """In force at every table that `tables` does not name, until they change."""
    tables: dict[str, Rules]
    changes: list[Change] = Field(default_factory=list)
    """In the order of time."""
    day_starts: int = Field(0, exclude=True)
    """A gaming day starts at this hour."""
    written: dict[str, Any] = Field(default_factory=dict, exclude=True)
    """The content of the rules file."""

    def name_of(self, table: str | None) -> str | None:
        """Return a table's name as `tables` spells it, or None if the house's rules hold there."""
        key = None if table is None else table_key(table)
        return next((name for name in self.tables if table_key(name) == key), None)

    def at(self, table: str | None) -> Rules:
        """Return the rules at a table before any change."""
        name = self.name_of(table)
        return self.house if name is None else self.tables[name]

    def changes_at(self, table: str | None) -> list[Change]:
        """Return the changes of the rules at a table."""
        name = self.name_of(table)
        return [change for change in self.changes if change.table == name]

    def all_rules(self) -> list[Rules]:
        """Return every set of rules that holds anywhere at any time."""
        return [self.house, *self.tables.values(), *(change.rules for change in self.changes)]

    def departures(self) -> Iterator[tuple[str | None, datetime | None, Rules, Rules]]:
        """Yield each table and time with rules of its own, those rules, and what they replace."""
        for table in (None, *self.tables):
            before = self.at(table)
            if before != self.house:
                yield table, None, before, self.house
            for change in self.changes_at(table):
                if change.rules != before:
                    yield table, change.since, change.rules, before
                before = change.rules

    def side_bet_titles(self) -> dict[str, str]:
        """Return the title of each side bet that any of the rules know, by its name."""
        tables = (each for rules in self.all_rules() for each in rules.pay_tables.items())
        return {name: table.title for name, table in tables}
