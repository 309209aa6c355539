"""Say which rules hold at each table, and from when."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from auditor.base.table_names import table_key
from auditor.game.rules import Rules

_FIXED = ConfigDict(frozen=True, use_attribute_docstrings=True, serialize_by_alias=True)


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
