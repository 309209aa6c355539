"""Keep a finding's id when bj-audit learns something new, so that review notes still find it.

Either the id goes on being made of what an earlier version knew, or the finding lists the id that
it had then.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from auditor.base.columns import Ints, Mask, anywhere
from auditor.checks.findings import Finding
from auditor.checks.seating import Seating
from auditor.logs.cells.amounts import Amount
from auditor.logs.fields import FIELDS, TEXTS, Content, fields_holding
from auditor.logs.layout import Layout, Positions, claims_by_main_names, clearest, needed_fields
from auditor.logs.table.hands import Hands
from auditor.logs.table.log import Log
from auditor.results.codes import Code

VERSIONS_THAT_COUNTED_OTHERWISE = 2
"""Versions 1.0 and 1.1 each counted fewer cards of a shoe, and the counts go into an id."""
_TOTALS = fields_holding(Content.TOTAL, Content.CARD)


def as_read_for_ids(hands: Hands) -> Hands:
    """Return the same rows, read from only the columns that ids are made of."""
    layout = hands.log.layout
    fields = _read_by_version_1_0(hands.log) or _without_objects(hands.log)
    if layout.seats_are_rows:
        del fields["seat"]  # Only the order of the rows numbers such seats.
    if fields == layout.fields:
        return hands
    kept = [name for name in hands.cells.schema.names if name in fields or name not in FIELDS]
    return Hands(replace(hands.log, layout=Layout(layout.header, fields)), hands.cells.select(kept))


def _without_objects(log: Log) -> Positions:
    """Return the columns that are read, less the objects that were taken for names unasked."""
    return {
        name: positions
        for name, positions in log.layout.fields.items()
        if name in log.mapping.columns or log.layout.objects.isdisjoint(positions)
    }


def _read_by_version_1_0(log: Log) -> Positions | None:
    """Return the columns that have a field's main name or are mapped, if they make a whole log."""
    layout, mapping = log.layout, log.mapping
    if mapping.query or mapping.rows or mapping.columns.keys() & _TOTALS:
        return None
    # A field with no column is one that the mapping makes, such as a constant.
    fields = {name: at for name, at in layout.fields.items() if name in mapping.columns or not at}
    for name, positions in claims_by_main_names(layout, mapping).items():
        # A nested object was read whole, as a name.
        own = [at for at in positions if at not in layout.objects or name in TEXTS]
        if own and (name in layout.fields or name in TEXTS):
            fields[name] = tuple(clearest(layout.header, own))
    is_whole = fields.keys() >= set(needed_fields(fields, layout.of_events, log.results_only))
    return fields if is_whole else None


def as_formerly_found(finding: Finding) -> Iterator[Finding]:
    """Yield the finding as earlier versions made it, where that gave it another id."""
    for values in finding.formerly:
        yield finding._replace(**values)


def by_first_reading(code: Code, due: int) -> list[dict[str, Any]]:
    """Return what differed before 1.2, which held an open payout against its first reading only."""
    return [{"code": code, "due": due}]


def late_bet_subject(bet: Amount) -> str:
    """Return the text that goes into the id of a late bet, and that must never change."""
    return f"Amount(units={bet.units}, currency='{bet.currency}')"


def versions_that_left_out(
    hands: Hands, seating: Seating, sound: Mask, rows: Ints, of_players: int
) -> NDArray[np.uint8]:
    """Return how many earlier versions did not count some hands. The players' come first.

    Version 1.0 left out the dealer's hand if the last row that showed it was void or unreadable.
    Both 1.0 and 1.1 left out every row with an unreadable cell.
    """
    readable, of_player = sound & ~hands.unreadable, np.arange(len(rows)) < of_players
    versions = (~of_player & ~readable[hands.dealer_rows[rows]]).astype(np.uint8)
    if hands.unreadable.any():
        on_hand, in_round = (anywhere(readable, each) for each in (seating.hands, hands.rounds))
        is_left_out = ~np.where(of_player, on_hand[rows], in_round[rows])
        versions[is_left_out] = VERSIONS_THAT_COUNTED_OTHERWISE
    return np.asarray(versions, np.uint8)
