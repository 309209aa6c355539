"""Collect the rows that name no round. A few are damage, but many call for --fill-down."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.cards import Cards
from auditor.base.columns import Mask, to_mask
from auditor.base.errors import AuditError
from auditor.base.phrases import quoted, say
from auditor.base.vocabulary import table_key
from auditor.logs.cells.cards import read_held
from auditor.logs.cells.flaws import Flaw
from auditor.logs.cells.text import is_blank, trim_all
from auditor.logs.cells.times import Moment, read_times
from auditor.logs.layout import Layout
from auditor.logs.table.notation import Notation

_MOST_KEPT = 1_000


class RowWithoutRound(NamedTuple):
    """A row that has lost its round, and so may belong to any round that it fits."""

    table: str
    shoe: str
    seat: str
    dealer_cards: Cards
    time: Moment
    line: int


class RowsWithoutRound:
    """Collects the rows without a round in one log, block by block."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._kept: list[tuple[Any, ...]] = []
        self._rows = self._continuing = 0
        self._example: tuple[int, str] | None = None

    def add(self, block: pa.RecordBatch) -> None:
        """Keep a block's rows without a round, and count those that seem to continue another."""
        rounds = self._layout.cells(block, "round")
        nameless, sound = is_blank(rounds), block["flaw"].to_numpy() == 0
        self._rows += block.num_rows
        self._note_continuing(block, "round", nameless & sound)
        for field in ("table", "shoe"):
            if self._layout.fields.get(field):
                blank = is_blank(self._layout.cells(block, field))
                if blank.any():
                    same_round = to_mask(pc.equal(rounds[1:], rounds[:-1])) & ~nameless[1:]
                    follows_named = np.append(False, same_round & ~blank[:-1])
                    # A name that is never repeated on the next row is typed only where it changes.
                    sparse = not blank[0] and blank.sum() > 2 and (blank[1:] | blank[:-1]).all()
                    self._note_continuing(block, field, blank & (follows_named | sparse) & sound)
        if nameless.any() or not sound.all():
            cut_in_round = to_mask(pc.equal(rounds, block["flaw_cell"]))
            self._keep(block.filter(nameless | cut_in_round))

    def _note_continuing(self, block: pa.RecordBatch, field: str, rows: Mask) -> None:
        if rows.any():
            self._continuing += int(rows.sum())
            self._example = self._example or (block["line"][int(rows.argmax())].as_py(), field)

    def _keep(self, rows: pa.RecordBatch) -> None:
        # The cell in which a row was cut may be incomplete, so it is taken as empty.
        columns = (self._layout.cells(rows, name) for name in RowWithoutRound._fields[:-1])
        sure = (pc.if_else(pc.equal(cells, rows["flaw_cell"]), "", cells) for cells in columns)
        texts = [trim_all(cells).to_pylist() for cells in sure]
        found = zip(*texts, rows["line"].to_pylist(), strict=True)
        self._kept = sorted({*self._kept, *found})[:_MOST_KEPT]

    def refuse_if_typed_once(self) -> None:
        """Refuse a log whose rounds, tables or shoes are typed only where they change."""
        if self._example and self._continuing >= max(2, self._rows // 10):
            line, field = self._example
            raise AuditError(
                say(
                    "Column {column} is empty on line {line} and many others.",
                    column=quoted(self._layout.title(field)),
                    line=str(line),
                ).with_flag(
                    "If the round, table, time and dealer are typed only where they change, use "
                    "--fill-down to carry them to the rows below.",
                    asks=["fill-down"],
                )
            )

    def read(self, notation: Notation) -> dict[tuple[str, str], list[RowWithoutRound]]:
        """Return the rows that were kept, by table and shoe."""
        rows = np.arange(len(self._kept))
        written = pa.array([time for *_, time, _ in self._kept], pa.string())
        times = read_times(rows, written, notation.date_order, notation.zone)
        moments = times.on_clock_of(notation.zone).at(rows)
        without_round: dict[tuple[str, str], list[RowWithoutRound]] = {}
        for (table, shoe, seat, cell, _, line), time in zip(self._kept, moments, strict=True):
            held = read_held(cell, notation.cards)
            cards = () if isinstance(held, Flaw) else held.cards
            row = RowWithoutRound(table_key(table), shoe, seat, cards, time, line)
            without_round.setdefault((row.table, shoe), []).append(row)
        return without_round
