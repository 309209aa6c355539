"""Open the desk's rules file, list its sections with what each inherits, and save changes to it."""

import hashlib
from dataclasses import dataclass
from datetime import date, datetime
from functools import partial
from pathlib import Path
from zoneinfo import ZoneInfo

from auditor.base.errors import AuditError
from auditor.base.phrases import Language, Phrase, When, joined, quoted, say
from auditor.base.toml_editing import edited_file
from auditor.base.toml_files import Place, toml_line
from auditor.config.options import Options
from auditor.config.rulebook import (
    RULES_FILES,
    inherited_keys,
    load_rulebook,
    rulebook_of,
    rules_files_in,
)
from auditor.config.rules_file import read_start, rule_keys
from auditor.config.rules_in_words import (
    PRESET,
    PRESET_TITLES,
    RuleLine,
    keys_in_words,
    main_rules,
    title_of,
    where_and_when,
)
from auditor.desk.house_rules.fields import TABLE, TEXT, TIME, Entries, FormField, tag_of
from auditor.game.built_in import PRESETS, Keys
from auditor.game.rulebook import Rulebook, overlaid
from auditor.game.rules import RuleKeys, Rules
from auditor.logs.cells.amounts import currency_named
from auditor.reports.files import explained, write_whole

CHANGED_MEANWHILE = say(
    "The rules were changed elsewhere after this page was opened, so nothing was saved. The page "
    "now shows them as they are, with your entries. Check it, and send it again."
)

_START_HINT = say("A gaming day such as 2026-11-15, or a time such as 2026-11-15 20:00.")
ADDING = {
    "tables": [FormField("table", say("Table"), TABLE, hint=say("As the logs name it."))],
    "changes": [
        FormField("from", say("Holds from"), TIME, hint=_START_HINT),
        FormField("at", say("Table"), TABLE, if_empty=say("the whole house")),
    ],
    "currencies": [FormField("currency", say("Currency"), TEXT, hint=say("A code such as CHF."))],
}
"""The fields that ask what a new section of each kind is for."""


@dataclass(frozen=True)
class OpenRules:
    """The rules as they were read, and the file in which they are saved."""

    rulebook: Rulebook
    zone: ZoneInfo | None
    language: Language
    raw: bytes
    """The file's bytes. A preset has those of a file that extends it."""

    @property
    def is_preset(self) -> bool:
        """Whether no file holds the rules yet."""
        return self.rulebook.source in PRESETS

    @property
    def path(self) -> Path:
        """The file that holds the rules, or that saving would create."""
        return Path(RULES_FILES[self.language] if self.is_preset else self.rulebook.source)

    @property
    def version(self) -> str:
        """A hash that shows whether a form was made from the file as it is now."""
        return hashlib.sha256(self.raw).hexdigest()

    @property
    def obstacle(self) -> Phrase | None:
        """Why a preset cannot be saved as a file, if it cannot."""
        found = rules_files_in(Path())
        if not (self.is_preset and found):
            return None
        return say(
            "The desk was started with a preset, but its folder holds other rules, which are never "
            "replaced. To change those, start the desk again without a preset."
        )

    def save(self, content: Keys) -> None:
        """Write the file with this content, unless the rules would be refused."""
        if obstacle := self.obstacle:
            raise AuditError(obstacle)
        rulebook_of(self.path.name, content, self.rulebook.day_starts, self.zone)
        if self.is_preset:
            write_whole(self.path, edited_file(self.raw, content, self.path))
        elif content != self.rulebook.written:
            raw = edited_file(self.raw, content, self.path)
            # Opening it for writing refuses a file that someone has made read-only.
            with explained(self.path), self.path.open("r+b") as file:
                if file.read() != self.raw:
                    raise AuditError(CHANGED_MEANWHILE)
            write_whole(self.path, raw)


def open_rules(options: Options, language: Language) -> OpenRules:
    """Return the rules of a preset or a file, or raise the error that any command would."""
    # The bytes are read first, so a file that changes between the two readings counts as changed.
    raw, zone = _bytes_of(options.rules), options.reading.timezone
    return OpenRules(load_rulebook(options.rules, options.day_starts, zone), zone, language, raw)


def _bytes_of(source: str) -> bytes:
    if source in PRESETS:
        return f"{toml_line('extends', source)}\n".encode()
    try:
        return Path(source).read_bytes()
    except OSError:
        return b""  # Loading the rules says what is wrong with the file.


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
        preset = [RuleLine(PRESET, PRESET_TITLES[own.pop("extends")])] if "extends" in own else []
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
