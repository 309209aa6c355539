"""Read the flags that say how to read a log, from the command line, the API or the desk."""

from collections.abc import Mapping
from dataclasses import replace
from enum import StrEnum
from typing import Any

from auditor.base.vocabulary import Basis
from auditor.config.settings import choose
from auditor.logs.cells.conventions import CardLetters, DateOrder, DecimalMark
from auditor.logs.cells.zones import house_zone
from auditor.logs.mapping import load_mapping
from auditor.logs.options import ReadOptions

_AS_GIVEN = ("results_only", "fill_down", "encoding", "delimiter")
_CHOICES: dict[str, type[StrEnum]] = {
    "payout": Basis,
    "decimal": DecimalMark,
    "date_order": DateOrder,
    "cards": CardLetters,
}


def with_flags(reading: ReadOptions, flags: Mapping[str, Any]) -> ReadOptions:
    """Return the options, changed by those flags on reading that are set. Others are ignored."""
    changes = {name: flags[name] for name in _AS_GIVEN if flags.get(name)}
    for name, choices in _CHOICES.items():
        if value := flags.get(name):
            changes[name] = choose(choices, value, name)
    if sheet := flags.get("sheet"):
        changes["sheets"] = (sheet,) if isinstance(sheet, str) else tuple(sheet)
    if mapping := flags.get("mapping"):
        changes["mapping"] = load_mapping(mapping)
    if zone := flags.get("timezone"):
        changes["timezone"] = house_zone(str(zone))
    return replace(reading, **changes)
