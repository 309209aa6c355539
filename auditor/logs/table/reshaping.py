"""Make the columns that a mapping or --fill-down calls for, and spell out card objects."""

import re
from collections.abc import Callable
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.columns import Ints, Mask, encode, runs, text_bytes, to_mask
from auditor.logs.cells.cards import with_cards_spelt
from auditor.logs.cells.flaws import Flaw
from auditor.logs.cells.text import fold, trim, trim_all
from auditor.logs.fields import TEXTS_OF_THE_ROUND, Content, Scope, fields_holding, is_side_bet
from auditor.logs.formats.nesting import RECORD_NUMBER
from auditor.logs.formats.values import cell_text
from auditor.logs.layout import Layout, position_of
from auditor.logs.mapping import Mapping
from auditor.logs.sheet import MARKS, with_column

_CARRIED = fields_holding(Content.TIME, Content.ID, of=Scope.ROUND) + TEXTS_OF_THE_ROUND
_MAY_HOLD_CARDS = fields_holding(Content.CARDS, Content.CARD, Content.VALUE)
_INNER_LIST = re.compile(r"\[([^\[\]]*)\]")
# PostgreSQL writes its lists in braces, and Python its tuples in round brackets.
_TO_SQUARE_BRACKETS = str.maketrans("{}()", "[][]")


class Reshaper:
    """Applies a mapping and --fill-down to the blocks of one log, which must come in order."""

    def __init__(self, layout: Layout, mapping: Mapping, fill_down: bool) -> None:
        self._layout, self._mapping = layout, mapping
        self._carried = {field: "" for field in _CARRIED if fill_down and layout.fields.get(field)}
        self._rounds = self._seats = 0

    def reshape(self, block: pa.RecordBatch) -> pa.RecordBatch:
        """Return a block with the columns that the mapping makes, and a row for each hand."""
        mapping = self._mapping
        block = self._with_cards_spelt(block)
        for field, positions in self._layout.fields.items():
            if len(positions) > 1 or (positions and field in mapping.words):
                block = with_column(block, field, self._joined(block, field, positions))
        for field, constant in mapping.constants.items():
            # A constant is written with a point, whatever the log's own decimal mark.
            is_sum = field in self._layout.amounts and re.fullmatch(r"\d+\.\d+", str(constant))
            text = cell_text(Decimal(constant) if is_sum else constant)
            block = with_column(block, field, pa.repeat(text, block.num_rows))
        for field in self._carried:
            block = with_column(block, field, self._filled_down(block, field))
        if mapping.round_per_row and mapping.path_of_rows:
            numbers = block[str(self._layout.header.index(RECORD_NUMBER))]
            block = with_column(block, "round", numbers)
        elif mapping.round_per_row or mapping.round_starts:
            block = with_column(block, "round", self._round_numbers(block))
        return self._a_row_for_each_hand(block) if mapping.split_lists else block

    def _with_cards_spelt(self, block: pa.RecordBatch) -> pa.RecordBatch:
        for field in _MAY_HOLD_CARDS:
            for name in map(str, self._layout.fields.get(field, ())):
                if (text_bytes(block[name])[1] == ord("{")).any():
                    spelt = _for_each_distinct(block[name], with_cards_spelt)
                    block = with_column(block, name, spelt)
        return block

    def _joined(self, block: pa.RecordBatch, field: str, positions: tuple[int, ...]) -> pa.Array:
        columns = [block[str(position)] for position in positions]
        if words := self._mapping.words.get(field):
            columns = [_for_each_distinct(cells, _translator(words)) for cells in columns]
        return pc.binary_join_element_wise(*columns, " ")

    def _filled_down(self, block: pa.RecordBatch, field: str) -> pa.Array:
        cells = trim_all(self._layout.cells(block, field))
        gaps = pc.if_else(pc.equal(cells, ""), None, cells)
        filled = pc.fill_null_forward(gaps).fill_null(self._carried[field])
        self._carried[field] = filled[-1].as_py()
        return filled

    def _round_numbers(self, block: pa.RecordBatch) -> pa.Array:
        starts = np.ones(block.num_rows, np.bool_)
        if sign := self._mapping.round_starts:
            cells = trim_all(block[str(position_of(sign.column, self._layout.header))])
            starts = to_mask(pc.equal(cells, str(sign.value)))
        numbers = self._rounds + np.cumsum(starts)
        self._rounds = int(numbers[-1])
        return pa.array(numbers).cast(pa.string())

    def _a_row_for_each_hand(self, block: pa.RecordBatch) -> pa.RecordBatch:
        lists = {
            field: _unpacked(self._layout.cells(block, field), field)
            for field in self._mapping.split_lists
        }
        hands = _lengths(lists["player_cards"])
        nth = runs(np.zeros_like(hands), hands)
        rows = np.repeat(np.arange(block.num_rows), hands)
        block = with_column(block.take(rows), "hand", pa.array(nth + 1).cast(pa.string()))
        if self._layout.seats_are_rows:
            block = with_column(block, "seat", pa.array(self._seats + rows + 1).cast(pa.string()))
            self._seats += len(hands)
        for field, entries in lists.items():
            lengths = _lengths(entries)[rows]
            positions = entries.offsets.to_numpy()[rows] + np.minimum(nth, lengths - 1)
            cells = entries.values.take(positions)
            block = with_column(block, field, cells)
            empty = (lengths == 1) & to_mask(pc.equal(cells, ""))
            if (unequal := (lengths != hands[rows]) & ~empty).any():
                block = _flawed(block, unequal, self._layout.fields[field][0])
        for of_seat in self._layout.fields:
            if of_seat.startswith("insurance") or is_side_bet(of_seat):
                cells = self._layout.cells(block, of_seat)
                block = with_column(block, of_seat, pc.if_else(nth == 0, cells, ""))
        return block


def _flawed(block: pa.RecordBatch, rows: Mask, position: int) -> pa.RecordBatch:
    """Mark the rows whose list in this column does not have an entry for each hand."""
    marks = int(Flaw.OTHER_LENGTH), position, block[str(position)]
    for name, mark in zip(MARKS, marks, strict=True):
        block = with_column(block, name, pc.if_else(rows, mark, block[name]).cast(block[name].type))
    return block


def _translator(words: dict[str, str]) -> Callable[[str], str]:
    known = {fold(word): meaning for word, meaning in words.items()}

    def translate(cell: str) -> str:
        if (whole := fold(trim(cell))) in known:
            return known[whole]
        return re.sub(
            r"[^\s,;/|\[\]{}()'\"]+", lambda word: known.get(fold(word[0]), word[0]), cell
        )

    return translate


def _for_each_distinct(cells: pa.Array, change: Callable[[str], object]) -> pa.Array:
    codes, distinct = encode(cells)
    return pa.array([change(cell) for cell in distinct.to_pylist()]).take(codes)


def _unpacked(cells: pa.Array, field: str) -> pa.Array:
    def entries(cell: str) -> list[str]:
        if field not in ("player_cards", "decisions"):
            # An amount in round brackets is a loss, and no list.
            listed = _INNER_LIST.fullmatch(trim(cell).replace("{", "[").replace("}", "]"))
            return [entry.strip(" '\"") for entry in listed[1].split(",")] if listed else [cell]
        # Whatever stands outside the inner lists must not vanish: the cell is then read whole.
        lists = cell.translate(_TO_SQUARE_BRACKETS)
        rest = _INNER_LIST.sub("", lists)
        return _INNER_LIST.findall(lists) if re.fullmatch(r"\s*\[[\s,]*\]\s*", rest) else [cell]

    return _for_each_distinct(cells, lambda cell: entries(cell) or [""])


def _lengths(lists: pa.Array) -> Ints:
    return np.asarray(np.diff(lists.offsets.to_numpy()), np.int64)
