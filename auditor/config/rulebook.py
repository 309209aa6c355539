"""Load the rules in force at each table, and at each time, from a preset or a rules file."""

import os
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, date, datetime, time
from functools import reduce
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from auditor.base.errors import AuditError, nearest, with_guess
from auditor.base.phrases import Language, When, joined, quoted, say, term
from auditor.base.toml_files import Objection, Place, dotted, read_toml, validate, wrong_keys
from auditor.base.vocabulary import table_key
from auditor.config.rules_file import (
    IdleLine,
    RulesFile,
    idle_bonus_lines,
    idle_side_lines,
    read_start,
    rule_keys,
    unknown_names,
)
from auditor.config.settings import DAY_STARTS
from auditor.game.built_in import PRESETS, Keys
from auditor.game.card_tests import RANKS
from auditor.game.pay_tables import BonusLine
from auditor.game.rulebook import Change, Rulebook, keys_in_currency, keys_set_by, overlaid, stacked
from auditor.game.rules import Rules, changed_settings

RULES_FILES = {Language.ENGLISH: "rules.toml", Language.GERMAN: "regeln.toml"}


class _Layer(NamedTuple):
    """One section of a rules file."""

    file: str
    section: Place
    keys: Keys
    table: str | None = None
    since: datetime | None = None
    is_of_format_1: bool = False

    def applies(self, table: str | None, since: datetime | None) -> bool:
        has_begun = self.since is None or (
            since is not None and _order(self.since) <= _order(since)
        )
        return has_begun and self.table in (None, table)


def load_rulebook(
    source: str | os.PathLike[str] | Mapping[str, Any],
    day_starts: int = DAY_STARTS,
    zone: ZoneInfo | None = None,
) -> Rulebook:
    """Return the rulebook for a preset's name, a rules file's path, or the content of such a file.

    The hour at which a gaming day starts and the house's zone tell when each change holds.
    """
    return rulebook_of(*_read(source), day_starts, zone)


def rules_files_in(folder: Path) -> list[Path]:
    """Return the files in a folder that are the house's rules by their names."""
    return [folder / name for name in RULES_FILES.values() if (folder / name).is_file()]


def rulebook_of(
    name: str,
    content: Mapping[str, Any],
    day_starts: int,
    zone: ZoneInfo | None,
    is_of_format_1: bool = False,
) -> Rulebook:
    """Return the rulebook for the content of a rules file, which messages call by this name.

    Rules that a casebook of format 1 has stored keep the meaning that they had there.
    """
    validate(RulesFile, content, name)
    layers = [
        layer._replace(is_of_format_1=is_of_format_1)
        for layer in _layers(content, name, day_starts, zone)
    ]
    tables = dict.fromkeys(layer.table for layer in layers if layer.table is not None)
    times = sorted({layer.since for layer in layers if layer.since}, key=_order)
    rulebook = Rulebook(
        source=name,
        house=_resolve(layers, None, None),
        tables={table: _resolve(layers, table, None) for table in tables},
        changes=[
            _change(layers, table, since)
            for since in times
            for table in (None, *tables)
            if any(layer.since == since and layer.table in (None, table) for layer in layers)
        ],
        day_starts=day_starts,
        written=dict(content),
    )
    if not is_of_format_1:
        _refuse_two_spellings(layers, name)
    _refuse_contradictions(layers, name)
    return rulebook


def _change(layers: Sequence[_Layer], table: str | None, since: datetime) -> Change:
    changes = (layer.keys for layer in layers if layer.since and layer.applies(table, since))
    keys = frozenset[str]().union(*map(keys_set_by, changes))
    return Change(since=since, table=table, rules=_resolve(layers, table, since), keys=keys)


def inherited_keys(rulebook: Rulebook, section: Place, zone: ZoneInfo | None) -> Keys:
    """Return the keys that one section of a rules file gets from earlier ones and its preset."""
    layers = _layers(rulebook.written, rulebook.source, rulebook.day_starts, zone)
    position = [layer.section for layer in layers].index(section)
    own = layers[position]
    earlier = [layer for layer in layers[:position] if layer.applies(own.table, own.since)]
    preset = {key: own.keys[key] for key in own.keys if key == "extends"}
    return _stacked([*earlier, own._replace(keys=preset)])


def _stacked(layers: Sequence[_Layer]) -> Keys:
    if layers[0].is_of_format_1:
        # Each section lay on all before it, and the last two keys did not exist.
        keys = reduce(overlaid, (layer.keys for layer in layers), Keys())
        return keys | {"cash_out": True, "unchecked_bets": []}
    of_house = [layer.keys for layer in layers if layer.table is None]
    return stacked(of_house, [layer.keys for layer in layers if layer.table is not None])


def _read(source: str | os.PathLike[str] | Mapping[str, Any]) -> tuple[str, Mapping[str, Any]]:
    if isinstance(source, Mapping):
        return "rules", source
    name = os.fspath(source)
    if name in PRESETS:
        return name, {"extends": name}
    if not Path(name).is_file():
        raise AuditError(
            with_guess(
                say("{name} is neither a preset nor a rules file.", name=quoted(name, 200)),
                nearest(name, PRESETS),
                say("`bj-audit rules list` shows the presets."),
            )
        )
    return name, read_toml(Path(name))


def _layers(
    content: Mapping[str, Any], source: str, day_starts: int, zone: ZoneInfo | None
) -> list[_Layer]:
    """Return the sections in the order in which they override each other."""
    spellings: dict[str, str] = {}

    def spelt(table: str) -> str:
        return spellings.setdefault(table_key(table), table.strip())

    tables = [
        _Layer(source, ("tables", name), rule_keys(own), spelt(name))
        for name, own in content.get("tables", {}).items()
    ]
    changes = [
        _Layer(
            source,
            ("changes", index),
            rule_keys(own),
            spelt(own["table"]) if own.get("table") else None,
            _on_the_clock(read_start(own["from"]), day_starts, zone),
        )
        for index, own in enumerate(content.get("changes", ()))
    ]
    changes.sort(key=lambda layer: _order(layer.since or datetime.min))
    return [
        _Layer(source, (), rule_keys(content)),
        *(change for change in changes if change.table is None),
        *tables,
        *(change for change in changes if change.table is not None),
    ]


def _on_the_clock(start: date, day_starts: int, zone: ZoneInfo | None) -> datetime:
    if not isinstance(start, datetime):
        return datetime.combine(start, time(day_starts))
    return start.astimezone(zone) if start.tzinfo and zone else start


def _order(since: datetime) -> datetime:
    """Return a time without its zone, so that any two can be compared."""
    return since.astimezone(UTC).replace(tzinfo=None) if since.tzinfo else since


def _resolve(layers: Sequence[_Layer], table: str | None, since: datetime | None) -> Rules:
    """Apply the sections that hold at a table at some time, and check the result.

    A fault is laid to the last section that begins at that time, since all was well before it.
    """
    holding = [layer for layer in layers if layer.applies(table, since)]
    keys = _stacked(holding)
    newest = [layer for layer in holding if layer.since == since][-1]
    offered = {name for layer in layers for name in layer.keys.get("side_bets", ())}
    file, section = newest.file, newest.section
    if objections := list(unknown_names(keys, offered)):
        raise wrong_keys(objections, file, section)
    rules = validate(Rules, keys, file, section)
    for currency in rules.currencies:
        validate(Rules, keys_in_currency(rules, currency), file, (*section, "currencies", currency))
    if objections := list(_idle_lines(rules, newest)):
        raise wrong_keys(objections, file, section)
    return rules


def _idle_lines(rules: Rules, layer: _Layer) -> Iterator[Objection]:
    """Yield each line of a section that can never pay, with a message.

    A section's bonuses are held against each other only, since they may override inherited ones.
    """
    own_bonuses = list(map(BonusLine.model_validate, layer.keys.get("bonuses", ())))
    ranks = [rank for rank in RANKS if rank not in rules.missing_ranks]
    found: dict[Place, Iterator[IdleLine]] = {("bonuses",): idle_bonus_lines(own_bonuses, ranks)}
    for name, own in layer.keys.get("side_bets", {}).items():
        if own.keys() & {"lines", "cards", "each"}:
            found["side_bets", name, "lines"] = idle_side_lines(rules.pay_tables[name], ranks)
    for key, objections in found.items():
        for number, objection in objections:
            place = (*key, number - 1)
            yield place, joined([term(f"{dotted(place)}:", say("Line {n}:", n=number)), objection])


def _refuse_two_spellings(layers: Sequence[_Layer], source: str) -> None:
    """Refuse two sections for one table, unless they say the same."""
    sections = (layer for layer in layers if layer.table is not None and not layer.since)
    for one, other in combinations(sections, 2):
        if one.table == other.table and one.keys != other.keys:
            why = say(
                "{one} and {other} are the same name. Make them one section.",
                one=quoted(str(one.section[-1])),
                other=quoted(str(other.section[-1])),
            )
            raise wrong_keys([((), why)], source, ("tables",))


def _refuse_contradictions(layers: Sequence[_Layer], source: str) -> None:
    """Refuse two changes for one table and time if it matters which of them comes first."""
    changes = [(number, layer) for number, layer in enumerate(layers) if layer.since]
    for (first, one), (second, other) in combinations(changes, 2):
        if (one.table, one.since) != (other.table, other.since):
            continue
        swapped = list(layers)
        swapped[first], swapped[second] = other, one
        either, otherwise = (_resolve(each, one.table, one.since) for each in (layers, swapped))
        if keys := changed_settings(either, otherwise) | changed_settings(otherwise, either):
            assert one.since
            raise AuditError(
                say(
                    "{file}: {one} and {other} both hold from {time}, but disagree on {keys}. Make "
                    "them one change, or give one of them another time or table.",
                    file=source,
                    one=dotted(one.section),
                    other=dotted(other.section),
                    time=When(one.since.isoformat()),
                    keys=", ".join(keys),
                ).on_pages("Two changes hold from {time}, but disagree. Make them one change.")
            )
