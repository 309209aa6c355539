"""Turn simulated play into the files that a casino would hand over."""

import csv
import json
from datetime import date
from decimal import InvalidOperation
from itertools import chain, islice
from pathlib import Path
from random import Random

from .money import cents, text


def write_csv(rows, path, *, columns=None, shuffle_seed=None):
    """Write the rows, or only the given columns of them, and return the path."""
    if shuffle_seed is not None:
        Random(shuffle_seed).shuffle(rows := list(rows))
    rows = iter(rows)
    first = list(islice(rows, 1))
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(
            file, list(columns or first[0]), extrasaction="ignore", lineterminator="\n"
        )
        writer.writeheader()
        writer.writerows(chain(first, rows))
    return path


def as_basis(rows, basis):
    """Restate a hand log's net payouts as `gross` or `winnings`.

    Winnings cannot say how much was lost, so that basis hides a wrong amount taken from a losing
    hand, and blurs a slip on insurance or a side bet that did not pay out. A free stake is
    never handed back, so `gross` needs rows that log free stakes as 0.
    """
    if basis not in ("gross", "winnings"):
        raise ValueError(f"unknown payout basis {basis!r}")
    return [
        row | {column: _restate(row, column, basis) for column in row if column.endswith("payout")}
        for row in rows
    ]


def _restate(row, column, basis):
    try:
        net = cents(row[column])
        return text(max(net, 0) if basis == "winnings" else net + _staked(row, column))
    except InvalidOperation:
        # An empty cell stays empty, and a spoilt row stays spoilt.
        return row[column]


def _staked(row, column):
    if column != "payout":
        return cents(row[column.removesuffix("_payout")])
    bet = cents(row["bet"])
    if row.get("double"):
        return bet + cents(row["double"])
    return 2 * bet if "double" in row.get("decisions", "") else bet


def rules_toml(rules):
    """Write a rules dict as a rules file."""
    return "".join(f"{line}\n" for line in _toml_lines(rules or {}, ()))


def _toml_lines(keys, path):
    sections = {key: value for key, value in keys.items() if isinstance(value, dict)}
    if path and (len(sections) < len(keys) or not keys):
        yield f"\n[{'.'.join(map(json.dumps, path))}]"
    for key, value in keys.items():
        if key not in sections and value is not None:
            yield f"{key} = {_toml_value(value)}"
    for key, section in sections.items():
        yield from _toml_lines(section, (*path, key))


def _toml_value(value):
    if isinstance(value, dict):
        pairs = (f"{key} = {_toml_value(each)}" for key, each in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml_value, value)) + "]"
    if isinstance(value, date):
        return value.isoformat()
    # JSON and TOML spell strings, numbers and booleans alike.
    return json.dumps(value, default=str)
