"""List the sections of a rules file with what each inherits, and add or remove one."""

from dataclasses import dataclass
from datetime import date, datetime
from functools import partial

from auditor.base.errors import AuditError
from auditor.base.phrases import Phrase, When, joined, quoted, say
from auditor.base.toml_files import Place
from auditor.config.rulebook import inherited_keys
from auditor.config.rules_file import read_start, rule_keys
from auditor.desk.house_rules.controls import TEXT, TIME
from auditor.desk.house_rules.fields import Entries, FormField, tag_of
from auditor.desk.house_rules.saving import OpenRules
from auditor.game.built_in import Keys
from auditor.game.layers import overlaid
from auditor.game.rules import RuleKeys, Rules
from auditor.logs.cells.amounts import currency_named
from auditor.reports.rules_files import where_and_when
from auditor.reports.rules_in_words import RuleLine, keys_in_words, main_rules, title_of

PRESET = say("Preset")
_START_HINT = say("A gaming day such as 2026-11-15, or a time such as 2026-11-15 20:00.")
ADDING = {
    "tables": [FormField("table", say("Table"), TEXT, hint=say("Exactly as the logs name it."))],
    "changes": [
        FormField("from", say("Holds from"), TIME, hint=_START_HINT),
        FormField("at", say("Table"), TEXT, if_empty=say("the whole house")),
    ],
    "currencies": [FormField("currency", say("Currency"), TEXT, hint=say("A code such as CHF."))],
}
"""The fields that ask what a new section of each kind is for."""


@dataclass(frozen=True)
class RulesSection:
    """The part of a rules file for the house, a table, a change or a currency."""

    place: Place
    tag: str
    """Its name in the addresses of its pages."""
    title: Phrase
    own: Keys
    below: Keys
    """The keys that would hold if the section set nothing but its preset."""

    @property
    def kind(self) -> str:
        """One of house, tables, changes and currencies."""
        return str(self.place[0]) if self.place else "house"

    @property
    def pages(self) -> dict[str, Phrase]:
        """The titles of the pages on which the section is changed, by the names of their views."""
        if self.kind == "currencies":
            return {"keys": say("Limits")}
        further = {key: title_of(key) for key in ("side_bets", "bonuses")}
        return {"keys": say("Play and limits"), **further}

    def in_force(self) -> Keys:
        """Return the keys that hold once the section has been applied."""
        own = {key: value for key, value in rule_keys(self.own).items() if key != "extends"}
        return overlaid(self.below, own)

    def in_words(self) -> list[RuleLine]:
        """Return the main rules of the house, or all that another section sets."""
        own = rule_keys(self.own)
        preset = [RuleLine(PRESET, joined([own.pop("extends")]))] if "extends" in own else []
        if self.kind == "currencies":
            (line,) = keys_in_words({"currencies": {self.place[-1]: self.own}})
            return [RuleLine(say("Limits"), line.words)]
        if self.kind == "house":
            house = Rules.model_validate(self.in_force() | {"currencies": {}})
            return [*preset, *main_rules(house.model_dump(mode="json"))]
        keys = with_defaults(self.in_force())
        stated = {key: keys[key] for key in own}
        for key in own.keys() & {"side_bets", "currencies"}:
            stated[key] = {name: keys[key][name] for name in own[key]}
        return [*preset, *keys_in_words(stated)]

    def keys_in(self, content: Keys) -> Keys:
        """Return the section's keys within a copy of the file's content, to be changed there."""
        keys: Keys = content[self.kind][self.place[-1]] if self.place else content
        return keys


def with_defaults(keys: Keys) -> Keys:
    """Return a value for every rule key, in the form that `value_in_words` takes."""
    return RuleKeys.model_validate(keys).model_dump(mode="json")


def sections_of(rules: OpenRules) -> list[RulesSection]:
    """Return the house's section, and then those of its tables, changes and currencies."""
    content = rules.rulebook.written
    below = partial(inherited_keys, rules.rulebook, zone=rules.zone)
    house = RulesSection((), "house", say("Rules of the house"), content, below(()))
    sections = [house]
    for name, own in content.get("tables", {}).items():
        place: Place = ("tables", name)
        title = where_and_when(name, None)
        sections.append(RulesSection(place, tag_of(*place), title, own, below(place)))
    changes = list(map(_start_and_table, content.get("changes", ())))
    for index, change in enumerate(changes):
        place, tag = ("changes", index), tag_of(*change, changes[:index].count(change))
        own = content["changes"][index]
        sections.append(RulesSection(place, tag, _title_of_change(*change), own, below(place)))
    for name, own in content.get("currencies", {}).items():
        place, title = ("currencies", name), say("Limits in {currency}", currency=name)
        sections.append(RulesSection(place, tag_of(*place), title, own, house.in_force()))
    return sections


def _start_and_table(change: Keys) -> tuple[date, str | None]:
    return read_start(change["from"]), change.get("table", "").strip() or None


def _title_of_change(start: date, table: str | None) -> Phrase:
    if isinstance(start, datetime):
        return where_and_when(table, start)
    if table is None:
        return say("Rules from {time}", time=When(start.isoformat()))
    return say("Rules at table {table} from {time}", table=table, time=When(start.isoformat()))


def add_section(content: Keys, entries: Entries) -> Place:
    """Add the table, currency or change that the entries name, and return its place.

    One that is there already is not added again.
    """
    if entries.keys() & {"from", "at"}:
        return _add_change(content, entries.get("from", ""), entries.get("at", ""))
    kind = "currencies" if "currency" in entries else "tables"
    spelt = currency_named if kind == "currencies" else str.strip
    name = spelt(entries.get("currency") or entries.get("table", ""))
    if not name:
        raise AuditError(say("Fill in the field first, and then add it."))
    sections = content.setdefault(kind, {})
    name = next((known for known in sections if spelt(known) == name), name)
    sections.setdefault(name, {})
    return kind, name


def _add_change(content: Keys, start: str, table: str) -> Place:
    try:
        change: Keys = {"from": read_start(start)}
    except ValueError as error:
        objection = say("{text} is no date.", text=quoted(start))
        raise AuditError(joined([objection, *error.args])) from error
    if table:
        change["table"] = table
    changes = content.setdefault("changes", [])
    known = list(map(_start_and_table, changes))
    if _start_and_table(change) in known:
        return "changes", known.index(_start_and_table(change))
    changes.append(change)
    return "changes", len(changes) - 1


def remove_entry(keys: Keys, key: str, entry: str | int) -> None:
    """Remove one entry under a key, and the key itself with its last entry."""
    del keys[key][entry]
    if not keys[key]:
        del keys[key]
