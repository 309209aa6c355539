"""Decide which review note holds for each finding, and keep those that it overrules."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.errors import AuditError
from auditor.base.phrases import say
from auditor.config.privacy import WITHHELD
from auditor.pipeline.reviews import days_meant
from auditor.results.findings import FORMER_IDS
from auditor.results.report import REVIEW_COLUMNS, Note, Overruled


class Noted(NamedTuple):
    """The findings with their notes filled in, and the unmatched and overruled notes."""

    findings: pa.Table
    unmatched: list[Note]
    overruled: list[Overruled]


def apply_notes(findings: pa.Table, notes: Sequence[Note]) -> Noted:
    """Fill in the note that holds for each finding, and set aside the other notes."""
    if not notes:
        return Noted(findings, [], [])
    holding, overruled = weigh(under_current_ids(notes, findings))
    positions = pc.index_in(findings["id"], pa.array([note.id for note in holding]))
    for column in REVIEW_COLUMNS:
        texts = pa.array([getattr(note, column) for note in holding], pa.string())
        findings = findings.set_column(
            findings.schema.get_field_index(column), column, texts.take(positions)
        )
    matched = set(positions.drop_null().to_pylist())
    unmatched = [note for position, note in enumerate(holding) if position not in matched]
    return Noted(findings, unmatched, overruled)


def under_current_ids(notes: Sequence[Note], findings: pa.Table) -> list[Note]:
    """Return the notes, each with the id that its finding has today."""
    renamed = findings.select(["id", FORMER_IDS]).filter(findings[FORMER_IDS].is_valid())
    now = {former: each["id"] for each in renamed.to_pylist() for former in each[FORMER_IDS]}
    for still_in_use in findings["id"].filter(pc.is_in(findings["id"], pa.array(now, pa.string()))):
        del now[still_in_use.as_py()]
    return [note.model_copy(update={"id": now.get(note.id, note.id)}) for note in notes]


def weigh(notes: Iterable[Note]) -> tuple[list[Note], list[Overruled]]:
    """Return the note that holds for each id, and the others that say something else."""
    by_id: dict[str, list[Note]] = {}
    for note in notes:
        by_id.setdefault(note.id, []).append(note)
    holding, overruled = [], []
    for rivals in by_id.values():
        holding.append(holds := _prevailing(rivals))
        others = {content_of_note(note): note for note in rivals if not _is_copy(note, rivals)}
        others.pop(content_of_note(holds), None)
        overruled += [Overruled(note=note, by=holds) for note in others.values()]
    return holding, overruled


def content_of_note(note: Note) -> tuple[str | None, ...]:
    """Return a note's id and review columns, without the file and line that it came from."""
    return note.id, *(getattr(note, column) for column in REVIEW_COLUMNS)


def _is_copy(note: Note, rivals: Sequence[Note]) -> bool:
    """Return whether a note is a pseudonymised report's copy of a rival, its reason withheld."""
    return note.reason == WITHHELD and any(
        (other.status, other.date) == (note.status, note.date) and other.reason != WITHHELD
        for other in rivals
    )


def _prevailing(rivals: Sequence[Note]) -> Note:
    """Return the latest note, preferring a verdict to a remark. Refuse a tie between verdicts."""
    if len(rivals) == 1:
        return rivals[0]
    days = [days_meant(note.date or "") for note in rivals]
    surely_reached = max((min(own) for own in days if own), default="")
    latest = [
        n for n, own in zip(rivals, days, strict=True) if not own or max(own) >= surely_reached
    ]
    verdicts = list({note.status: note for note in latest if note.status}.values())
    if len(verdicts) > 1:
        one, other = verdicts[:2]
        raise AuditError(
            say(
                "Finding {id} is {one} in {here} and {other} in {there}. Remove one entry, or "
                "date both.",
                id=one.id,
                one=one.status,
                here=f"{one.file}:{one.line}",
                other=other.status,
                there=f"{other.file}:{other.line}",
            )
        )
    return max(latest, key=lambda n: (bool(n.status), n.reason != WITHHELD, n.reason or "", n.file))
