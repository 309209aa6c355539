"""Tell whether a column with a vague title holds the field that the title may stand for."""

import numpy as np
import pyarrow as pa

from auditor.logs.cells.amounts import read_amount
from auditor.logs.cells.cards import CardNotation
from auditor.logs.cells.conventions import DateOrder, DecimalMark
from auditor.logs.cells.decisions import read_decisions, read_result
from auditor.logs.cells.flaws import Flaw
from auditor.logs.cells.times import read_times
from auditor.logs.cells.totals import read_held, read_total
from auditor.logs.fields import FIELDS, Content, is_amount

_NOTATIONS = (
    CardNotation(number_aces=True),
    CardNotation(suit_letters=False),
    CardNotation(spaced_suits=True),
    CardNotation(suits_first=True),
)


def can_be_read(field: str, cells: pa.Array) -> bool | None:
    """Return whether any cell can be read as the field, or None if they all say nothing."""
    distinct = cells.unique()
    if not is_amount(field) and FIELDS[field].holds is Content.TIME:
        times = [read_times(np.arange(len(distinct)), distinct, order) for order in DateOrder]
        if any(each.has.any() for each in times):
            return True
        return False if times[0].unreadable.any() else None
    found = None
    for cell in distinct.to_pylist():
        for read in filter(None, _readings(field, cell)):
            if not isinstance(read, Flaw):
                return True
            found = False
    return found


def _readings(field: str, cell: str) -> list[object]:
    """Return what a cell is in each notation, since the file's own is not settled yet."""
    if is_amount(field):
        return [read_amount(cell, mark) for mark in DecimalMark]
    match FIELDS[field].holds:
        case Content.DECISIONS:
            return [read_decisions(cell, insurance_apart=True)]
        case Content.RESULT:
            return [read_result(cell)]
        case Content.TOTAL:
            return [read_total(cell)]
    held = (read_held(cell, notation) for notation in _NOTATIONS)
    return [each if isinstance(each, Flaw) else each.cards for each in held]
