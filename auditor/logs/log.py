"""One log, read through once: its layout, its notation, and its rows spread into parts."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from auditor.errors import AuditError
from auditor.logs.cards import read_cards
from auditor.logs.cells import trim_all
from auditor.logs.flaws import Flaw
from auditor.logs.layout import Layout, find_layout
from auditor.logs.notation import Notation, Survey
from auditor.logs.options import ReadOptions
from auditor.logs.parts import Parts
from auditor.logs.sheet import Sheet
from auditor.logs.sifting import Sieve
from auditor.phrases import say
from auditor.vocabulary import Basis, Cards

_MOST_STRAYS = 1_000


class Stray(NamedTuple):
    """What is left of a row that has lost its round, and so may belong to any that it fits."""

    table: str
    shoe: str
    seat: str
    dealer_cards: Cards


@dataclass(frozen=True)
class Log:
    """All that is known of a log as a whole, and that its parts cannot tell."""

    file: str
    sheet: str | None
    layout: Layout
    notation: Notation
    basis: Basis
    strays: frozenset[Stray]

    def has(self, field: str) -> bool:
        return field in self.layout.fields

    @property
    def has_money(self) -> bool:
        return self.has("payout")

    @property
    def shows_losses(self) -> bool:
        """Whether a loss is recorded with its size, and not by a word alone."""
        return self.has_money and self.basis is not Basis.WINNINGS


class ReadLog(NamedTuple):
    log: Log
    sieve: Sieve
    parts: Iterator[pa.RecordBatch]


def read_log(file: str, sheet: Sheet, options: ReadOptions, whole_shoes: bool) -> ReadLog:
    layout = find_layout(sheet.header, options.results_only)
    basis = options.payout or Basis.NET
    if basis is Basis.WINNINGS and "payout" in layout.fields and "result" not in layout.fields:
        raise AuditError(
            say(
                "--payout winnings needs a result column, since 0 stands for both a loss and a "
                "stand-off. Export the results too, or the net or gross payouts."
            )
        )
    sieve, survey, parts = Sieve(layout), Survey(), Parts(layout, whole_shoes)
    strays: set[tuple[str, ...]] = set()
    sieve.skip_above_header(sheet.above_header)
    for block in filter(len, map(sieve.sift, sheet.blocks)):
        survey.add(block, layout)
        parts.add(block)
        if len(strays) < _MOST_STRAYS:
            strays.update(_strays(block, layout))
    if not parts.rows:
        raise AuditError(say("The log has a header but holds no hand. Export it again."))
    notation = survey.settle(options)
    read_strays = frozenset(_stray(cells, notation) for cells in strays)
    log = Log(file, sheet.name, layout, notation, basis, read_strays)
    return ReadLog(log, sieve, iter(parts))


def _strays(block: pa.RecordBatch, layout: Layout) -> Iterator[tuple[str, ...]]:
    rounds = layout.cells(block, "round")
    lost = pc.or_(pc.equal(trim_all(rounds), ""), pc.equal(rounds, block["flaw_cell"]))
    rows = block.filter(lost)[:_MOST_STRAYS]
    # The cell in which a row was cut says nothing for sure.
    columns = (layout.cells(rows, name) for name in Stray._fields)
    sure = (pc.if_else(pc.equal(cells, rows["flaw_cell"]), "", cells) for cells in columns)
    return zip(*(trim_all(cells).to_pylist() for cells in sure), strict=True)


def _stray(cells: tuple[str, ...], notation: Notation) -> Stray:
    table, shoe, seat, dealer_cell = cells
    cards = read_cards(dealer_cell, notation.cards)
    return Stray(table, shoe, seat, () if isinstance(cards, Flaw) else cards)
