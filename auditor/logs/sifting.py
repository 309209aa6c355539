"""Set aside the rows that are no hands, and keep a list of them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.columns import to_mask
from auditor.errors import AuditError
from auditor.logs.cards import CardNotation, read_cards
from auditor.logs.cells import fold, is_blank, squash, trim, trim_all
from auditor.logs.flaws import Flaw
from auditor.logs.layout import Layout
from auditor.logs.sheet import Record
from auditor.phrases import say

MOST_LISTED = 1_000
MOST_SKIPPED = 1_100_000  # Excel can save a million empty rows.
_TOTALS = re.compile(r"\W*(grand |sub-?|zwischen|gesamt|end)?(totals?|totaux|summen?|sum|gesamt)\b")
_PROSE = re.compile(r"[^\W\d]{3}.*[\s:]|[\s:].*[^\W\d]{3}|^[-=_*#]{3}|^\x1a$")


class Skip(StrEnum):
    TITLE = "title"
    EMPTY = "empty"
    HEADER = "repeated-header"
    TOTALS = "totals"


@dataclass
class Sieve:
    layout: Layout
    lines: dict[Skip, list[int]] = field(default_factory=dict)
    counts: dict[Skip, int] = field(default_factory=dict)

    def skip_above_header(self, records: Sequence[Record]) -> None:
        for record in records:
            if self._is_hand(record.cells):
                raise AuditError(
                    say(
                        "Line {line} looks like a hand, but stands above the header. Move the "
                        "header to the top.",
                        line=str(record.line),
                    )
                )
            self._note(Skip.TITLE if any(map(trim, record.cells)) else Skip.EMPTY, [record.line])

    def sift(self, block: pa.RecordBatch) -> pa.RecordBatch:
        # Every hand has this cell and few other rows do, so only those few are looked at.
        key = self.layout.play[0]
        cells, start = trim_all(self.layout.cells(block, key)), self.layout.title(key)[:3]
        like_header = (pc.starts_with(cells, s) for s in {start.lower(), start.upper(), start})
        odd = np.flatnonzero(to_mask(reduce(pc.or_, like_header, pc.equal(cells, ""))))
        if not len(odd):
            return block
        keep = np.ones(block.num_rows, np.bool_)
        rows = block.take(odd)
        columns = [trim_all(rows[str(place)]) for place in range(len(self.layout.header))]
        empty = np.all([is_blank(column) for column in columns], axis=0)
        empty &= rows["flaw"].to_numpy() == 0
        self._note(Skip.EMPTY, rows["line"].filter(empty).to_pylist())
        keep[odd[empty]] = False
        texts = zip(*(column.filter(~empty).to_pylist() for column in columns), strict=True)
        for place, row in zip(odd[~empty].tolist(), texts, strict=True):
            if why := self._why_no_hand(row, block["flaw"][place].as_py()):
                self._note(why, [block["line"][place].as_py()])
                keep[place] = False
        return block.filter(keep)

    def _why_no_hand(self, cells: Sequence[str], flaw: int) -> Skip | None:
        if list(map(squash, cells)) == list(map(squash, self.layout.header)):
            return Skip.HEADER
        if any(self._cell(cells, name) for name in self.layout.play):
            return None
        filled = [cell for cell in cells if cell]
        if any(_TOTALS.match(fold(cell)) for cell in filled[:2]):
            return Skip.TOTALS
        # A lone cell with no separator after it may be all that is left of a cut row.
        if len(filled) != 1 or (flaw == Flaw.CUT and len(filled[0]) < 20 and ":" not in filled[0]):
            return None
        return Skip.TITLE if _PROSE.search(filled[0]) else None

    def _is_hand(self, cells: Sequence[str]) -> bool:
        notation = CardNotation(number_aces=True)
        lists = [read_cards(self._cell(cells, name), notation) for name in self.layout.play[:2]]
        return all(cards and not isinstance(cards, Flaw) for cards in lists)

    def _cell(self, cells: Sequence[str], name: str) -> str:
        return " ".join(
            cells[at] for at in self.layout.fields.get(name, ()) if at < len(cells)
        ).strip()

    def _note(self, why: Skip, lines: list[int]) -> None:
        if lines:
            listed = self.lines.setdefault(why, [])
            listed += lines[: MOST_LISTED - len(listed)]
            self.counts[why] = self.counts.get(why, 0) + len(lines)
            if self.counts[why] > MOST_SKIPPED:
                raise AuditError(
                    say("More than {most} rows hold no hand. Remove them.", most=MOST_SKIPPED)
                )
