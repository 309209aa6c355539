"""Make one part's rows of the table of bets."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.columns import Column, Hashes, Ints, texts_as_array
from auditor.base.money import to_decimal
from auditor.checks.checked import Checked
from auditor.checks.ledger import Finding, Status
from auditor.checks.stake_results import StakeResults, Sums, field_of
from auditor.logs.cells.times import Has, day_name
from auditor.logs.table.rounds import earliest_in_round
from auditor.results.bets import FINDINGS_LINE
from auditor.results.codes import Code
from auditor.results.findings import ADDRESS, ON_DAMAGED_ROW
from auditor.results.sums import EXACT

_STATUS_NAMES = pa.array([status.name.lower() for status in Status])


def bets_of(
    checked: Checked,
    results: Iterable[tuple[StakeResults, Ints]],
    findings: Sequence[Finding],
    table: pa.Table,
    days: Ints,
    addresses: Hashes | None,
) -> pa.Table:
    """Return the stakes that count, in the order of their rows.

    Each of the `results` comes with the row of the part for each of its own, or -1 if that does not
    count here. The `table` has a row for each of the `findings`.
    """
    rounds = checked.hands.rounds
    of_stakes, of_rounds = {}, {}
    for nth, each in enumerate(findings):
        if each.code is Code.DEALER_OVERDRAW:
            of_rounds[rounds[each.at]] = nth
        elif each.due is not None:
            of_stakes[each.at, field_of(each)] = nth
    repeats = [each.at for each in findings if each.code is Code.DUPLICATE_ROW]
    kinds = []
    for stakes, origins in results:
        own = np.flatnonzero(stakes.placed & (origins >= 0) & ~np.isin(origins, repeats))
        rows, holders = origins[own], np.full(len(own), -1)
        for nth in np.flatnonzero(stakes.difference.units[own] != 0).tolist():
            at = int(rows[nth])
            holders[nth] = of_stakes.get((at, stakes.field), of_rounds.get(rounds[at], -1))
        held_by = pa.array(holders, mask=holders < 0)
        due = Sums(
            stakes.paid.units - stakes.difference.units, stakes.paid.known & stakes.difference.known
        )
        sums = {
            "stake": stakes.stake,
            "paid": stakes.paid,
            "due": due,
            "difference": stakes.difference,
        }
        kinds.append(
            pa.table(
                {"at": rows, "kind": pa.repeat(stakes.kind, len(own))}
                | {name: _as_decimals(each, own) for name, each in sums.items()}
                | {"status": _STATUS_NAMES.take(stakes.statuses[own])}
                | {"finding": table["id"].take(held_by), FINDINGS_LINE: table["line"].take(held_by)}
            )
        )
    bets = pa.concat_tables(kinds).sort_by("at")
    described = _described(checked, bets["at"].to_numpy(), days)
    if addresses is not None:
        described[ADDRESS] = pa.array(addresses).take(bets["at"])
    return pa.table(described | dict(zip(bets.column_names[1:], bets.columns[1:], strict=True)))


def _as_decimals(sums: Sums, rows: Ints) -> pa.Array:
    units, known = sums.units[rows], sums.known[rows]
    if units.dtype == object:
        return pa.array(
            [to_decimal(n) if k else None for n, k in zip(units, known, strict=True)], EXACT
        )
    # A decimal is its count of units in 128 bits, whose upper half repeats the sign.
    halves = np.stack([units, units >> 63], axis=1)
    buffers = [pa.py_buffer(np.packbits(known, bitorder="little")), pa.py_buffer(halves)]
    return pa.Array.from_buffers(EXACT, len(units), buffers)


def _described(checked: Checked, at: Ints, days: Ints) -> dict[str, pa.Array]:
    """Return the columns that say where some rows stand, as findings do."""
    hands, log = checked.hands, checked.hands.log
    shown_by = checked.seating.dealer_rows[at]
    timed = np.where(
        hands.times.has[at] & Has.CLOCK, at, earliest_in_round(hands.times, hands.rounds)[at]
    )
    texts: dict[str, Column[Any]] = {
        "time": hands.times.take(timed).as_text(),
        "gaming_day": Column.of(days[at]).map(day_name),
        "currency": hands.currencies.take(at),
        "decisions": hands.decisions.take(at).map(" ".join),
    }
    columns = {name: texts_as_array(each).cast(pa.string()) for name, each in texts.items()}
    columns |= {
        name: hands.names(name).at(at)
        for name in ("table", "shoe", "round", "seat", "hand", "player")
    }
    columns |= {
        "dealer": hands.of_round("dealer").at(at),
        "player_cards": hands.cards.spelt(at),
        "dealer_cards": hands.dealer_cards.spelt(np.where(shown_by >= 0, shown_by, at)),
    }
    if log.layout.seats_are_rows:
        columns["seat"] = pa.repeat("", len(at))
    return {name: pc.if_else(pc.equal(each, ""), None, each) for name, each in columns.items()} | {
        "file": pa.repeat(log.file, len(at)),
        "sheet": pa.repeat(pa.scalar(log.sheet, pa.string()), len(at)),
        "line": pa.array(hands.lines[at]),
        ON_DAMAGED_ROW: pa.array(hands.unreadable[at]),
    }
