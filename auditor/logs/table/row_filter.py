"""Set aside the rows that are no hands, and keep a list of them."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.columns import to_mask
from auditor.base.errors import AuditError
from auditor.base.phrases import Phrase, say, shortened
from auditor.logs.cells.amounts import currency_named, is_currency
from auditor.logs.cells.flaws import Flaw
from auditor.logs.cells.text import UNCALCULATED, fold, is_blank, squash, trim, trim_all
from auditor.logs.layout import Layout
from auditor.logs.sheet import Record
from auditor.logs.skipping import holds_cards, is_a_hand, may_be_a_hand, tells_of_a_hand

MOST_LISTED = 1_000
MOST_SKIPPED = 1_100_000  # Excel can save a million empty rows.
_TOTALS = re.compile(r"\b(sub)?(totals?|totaux|sum)\b|summen?\b|\bgesamt|ergebnis\b")
_ONLY_TOTALS = ("total", "totals", "grandtotal", "summe", "gesamt", "gesamtsumme", "gesamtergebnis")
_WORD = re.compile(r"[A-Za-z][a-z]{4,}")
_PROSE = re.compile(r"[^\W\d]{3}.*[\s:]|[\s:].*[^\W\d]{3}|^[-=_*#`]{3}|^\x1a$")
_LOOKED_AT = 100  # Only this many characters of a cell are looked at.


_Skip = Literal["title", "empty", "repeated-header", "totals", "units"]


class RowFilter:
    """Takes the rows that are no hands out of a log, and counts them."""

    def __init__(self, layout: Layout, above_header: Sequence[Record]) -> None:
        """Skip the rows above the header, and refuse a log with hands there or in the header."""
        self.layout = layout
        self.skipped: dict[str, tuple[int, list[int]]] = {}
        """By their kind, the count of the skipped rows and the first of their lines."""
        self.unchecked_bets: list[pa.RecordBatch] = []
        """Rows that name a bet that the audit cannot judge."""
        self.currencies: set[str] = set()
        """The currencies that a row of units names."""
        self._bare_sums: list[pa.RecordBatch] = []
        self._is_at_the_top = True
        words = ("", "Total", "Summe", "Gesamt", "-", "text", *layout.header)
        self._signs_of_no_hand = pa.array(f(w) for w in words for f in (str, str.lower, str.upper))
        for record in above_header:
            if may_be_a_hand(record.cells):
                raise AuditError(
                    say(
                        "Line {line} looks like a hand, but stands above the header. Move the "
                        "header to the top.",
                        line=str(record.line),
                    )
                )
            self._note("title" if any(map(trim, record.cells)) else "empty", [record.line])
        if any("\n" in title and holds_cards([title]) for title in layout.header):
            raise AuditError(
                say("A quote in the header encloses hands. Remove it, in a copy of the log.")
            )

    def apply(self, block: pa.RecordBatch) -> pa.RecordBatch:
        """Return a block without its empty rows, titles, repeated headers and totals."""
        if "unchecked_bet" in self.layout.fields:
            block = self._without_unchecked_bets(block)
        self._refuse_hands_with_no_header(block)
        # Every hand has this cell and few other rows do, so only those few are looked at.
        cells = trim_all(self.layout.cells(block, self.layout.play[0]))
        # A row of units stands at the top, and may have any word there.
        is_first = (np.arange(block.num_rows) == 0) & self._is_at_the_top
        self._is_at_the_top = False
        odd = np.flatnonzero(to_mask(pc.is_in(cells, self._signs_of_no_hand)) | is_first)
        if not len(odd):
            return block
        keep = np.ones(block.num_rows, np.bool_)
        rows = block.take(odd)
        columns = [trim_all(rows[str(position)]) for position in range(len(self.layout.header))]
        empty = np.all([is_blank(column) for column in columns], axis=0)
        empty &= rows["flaw"].to_numpy() == 0
        self._note("empty", rows["line"].filter(empty).to_pylist())
        keep[odd[empty]] = False
        texts = zip(*(column.filter(~empty).to_pylist() for column in columns), strict=True)
        for position, row in zip(odd[~empty].tolist(), texts, strict=True):
            line = block["line"][position].as_py()
            if why := self._why_no_hand(row, block["flaw"][position].as_py(), line):
                self._note(why, [line])
                keep[position] = False
            elif self._holds_bare_sums(row) and len(self._bare_sums) < MOST_LISTED:
                self._bare_sums.append(block.take([position]))
                keep[position] = False
        return block if keep.all() else block.filter(keep)

    def _refuse_hands_with_no_header(self, block: pa.RecordBatch) -> None:
        """Refuse a second log beside the first. A single untitled column may hold remarks."""
        untitled = (block[str(at)] for at, title in enumerate(self.layout.header) if not title)
        samples = (pc.unique(cells)[:MOST_LISTED].drop_null().to_pylist() for cells in untitled)
        if sum(any(is_a_hand(cell[:_LOOKED_AT]) for cell in cells) for cells in samples) > 1:
            raise AuditError(
                say(
                    "Columns with no header hold hands. Move those below the others, or to a "
                    "sheet of their own."
                )
            )

    def unless_totals(self, adds_up: Callable[[str, str], bool]) -> Iterator[pa.RecordBatch]:
        """Skip each row of bare sums that holds its columns' totals, and yield the others.

        Without a word such as Total, only its sums tell such a row from a second player's bet.
        """
        for row in self._bare_sums:
            sums = {name: self.layout.cells(row, name)[0].as_py() for name in self.layout.amounts}
            if all(
                cell == UNCALCULATED or adds_up(name, cell)
                for name, cell in sums.items()
                if trim(cell)
            ):
                self._note("totals", row["line"].to_pylist())
            else:
                yield row

    def _holds_bare_sums(self, cells: Sequence[str]) -> bool:
        sums = [name for name in self.layout.amounts if self._cell(cells, name)]
        return len(sums) > 1 and len(sums) == sum(map(bool, cells))

    def _without_unchecked_bets(self, block: pa.RecordBatch) -> pa.RecordBatch:
        """Keep such bets apart. A row that holds one and no hand has nothing else to audit."""
        named = ~is_blank(self.layout.cells(block, "unchecked_bet"))
        if named.any():
            self.unchecked_bets.append(block.filter(named))
        of_hand = (self.layout.play[0], *self.layout.amounts)
        no_hand = np.all([is_blank(self.layout.cells(block, name)) for name in of_hand], axis=0)
        return block.filter(~(named & no_hand))

    def not_checked(self) -> Iterator[Phrase]:
        """Yield a note on the bets of unknown kinds, if the log has any."""
        names = (self.layout.cells(block, "unchecked_bet") for block in self.unchecked_bets)
        counted = Counter(name for cells in names for name in trim_all(cells).to_pylist())
        if bets := sorted(counted.items()):
            yield say(
                "Bets of a kind that bj-audit does not know were not checked: {bets}.",
                bets=Counter({shortened(name, _LOOKED_AT): n for name, n in bets[:MOST_LISTED]}),
            )

    def _why_no_hand(self, cells: Sequence[str], flaw: int, line: int) -> _Skip | None:
        if self._is_header(cells, line):
            return "repeated-header"
        if not flaw and self._is_units(cells):
            return "units"
        filled = [cell[:_LOOKED_AT] for cell in cells if cell]
        play = [self._cell(cells, name) for name in self.layout.play]
        if not filled or flaw == Flaw.OPEN_QUOTE or any(map(_is_other_text, play)):
            return None
        if holds_cards([cell for cell in cells if not cell.isdigit()]):
            return None
        # A spreadsheet's totals row may add up the numbers of rounds and seats as well.
        if squash(filled[0]) in _ONLY_TOTALS:
            return "totals"
        is_placed = any(_is_other_text(self._cell(cells, name)) for name in ("round", "seat"))
        if not is_placed and any(map(_names_total, filled[:3])):
            return "totals"
        return "title" if self._is_remark(cells, filled, flaw) else None

    def _is_header(self, cells: Sequence[str], line: int) -> bool:
        titles, header = list(map(squash, cells)), list(map(squash, self.layout.header))
        if titles != header and len(set(filter(None, titles)) & set(header)) >= 3:
            raise AuditError(
                say(
                    "Line {line} is a second header, with other columns than the first. Save the "
                    "two logs as files of their own.",
                    line=str(line),
                )
            )
        return titles == header

    def _is_units(self, cells: Sequence[str]) -> bool:
        """Return whether a row has currencies in place of amounts, and no figure or card."""
        amounts = ["value"] if self.layout.of_events else self.layout.amounts
        units = {self._cell(cells, name).strip("()[]-").removeprefix("in ") for name in amounts}
        units.discard("")
        has_figure = any(map(str.isdigit, "".join(cells)))
        # A word such as "Karten" can be read as cards, which nobody writes so.
        has_cards = any(is_a_hand(cell) for cell in cells if not _WORD.fullmatch(cell))
        if has_figure or has_cards or not any(map(is_currency, units)):
            return False
        self.currencies.update(map(currency_named, filter(is_currency, units)))
        return True

    def _is_remark(self, cells: Sequence[str], filled: list[str], flaw: int) -> bool:
        if len(filled) > 2 or not _PROSE.search(filled[0]) or tells_of_a_hand(" ".join(filled)):
            return False
        # A whole row in one cell, or all that is left of a cut one, is no remark.
        longest = max(cells, key=len)
        in_one_cell = any(2 * longest.count(mark) >= len(cells) for mark in ",;\t|")
        cut_short = flaw == Flaw.CUT and filled[0].count(" ") < 2 and ":" not in filled[0]
        is_sum = any(self._cell(cells, name) == filled[-1] for name in self.layout.amounts)
        return not (in_one_cell or cut_short or (is_sum and len(filled) > 1))

    def _cell(self, cells: Sequence[str], name: str) -> str:
        return " ".join(
            cells[at] for at in self.layout.fields.get(name, ()) if at < len(cells)
        ).strip()

    def _note(self, why: _Skip, lines: list[int]) -> None:
        if lines:
            count, listed = self.skipped.get(why, (0, []))
            self.skipped[why] = count + len(lines), sorted((listed + lines)[:MOST_LISTED])
            if count + len(lines) > MOST_SKIPPED:
                raise AuditError(
                    say("More than {most} rows hold no hand. Remove them.", most=MOST_SKIPPED)
                )


def _names_total(cell: str) -> bool:
    return _TOTALS.search(fold(cell[:_LOOKED_AT])) is not None


def _is_other_text(cell: str) -> bool:
    return bool(cell) and not _names_total(cell)
