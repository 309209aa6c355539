"""Recognise the piece of a round that an export of events holds at its start or its end."""

from auditor.checks.overlaps.copies import Copy
from auditor.logs.cells.flaws import OF_MISSING_EVENTS


def is_fragment_of(piece: Copy, whole: Copy) -> bool:
    """Return whether a copy lacks events of a round, and says nothing that another does not."""
    if not any(row.damage and row.damage.flaw in OF_MISSING_EVENTS for row in piece.rows):
        return False
    length = len(piece.events)
    ends = (whole.events[:length], whole.events[-length:])
    return length < len(whole.events) and piece.events in ends
