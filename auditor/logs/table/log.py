"""Read a log through once, to learn its notation and to spread its rows into parts."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.errors import AuditError
from auditor.base.phrases import Phrase, joined, quoted, say
from auditor.base.threads import in_threads
from auditor.base.vocabulary import Basis, Event
from auditor.logs.cells.text import UNCALCULATED
from auditor.logs.fields import field_named, field_term, payout_of
from auditor.logs.layout import Layout, Positions, position_of
from auditor.logs.mapping import NO_MAPPING, Mapping
from auditor.logs.options import ReadOptions
from auditor.logs.sheet import NoHandsError, Sheet, check_cell_lengths
from auditor.logs.skipping import RowFilter
from auditor.logs.table.notation import FormatDetection, Notation, implied_currency
from auditor.logs.table.parts import Part, Parts
from auditor.logs.table.reshaping import Reshaper
from auditor.logs.table.rounds import RowsWithoutRound, RowWithoutRound

_MADE_FROM_EVENTS = (
    "hand", "player_cards", "dealer_cards", "bet", "payout", "insurance", "insurance_payout",
    "result",
)  # fmt: skip


@dataclass(frozen=True)
class Log:
    """What is known of a log as a whole, which its parts cannot tell."""

    file: str
    sheet: str | None
    delimiter: str
    """Reports quote the log's rows with this delimiter."""
    layout: Layout
    mapping: Mapping
    notation: Notation
    basis: Basis
    basis_given: bool
    rows_without_round: dict[tuple[str, str], list[RowWithoutRound]]
    """By table and shoe."""
    day_begins: datetime | None = None
    """The rounds that have no date were dealt on the gaming day which begins at this time."""
    results_only: bool = False
    implied_currency: str = ""
    """Only the header or the cells' formats show this currency. The rows name none."""

    def has(self, field: str) -> bool:
        """Return whether the log has a field."""
        return field in self.layout.fields

    def seat_name(self, seat: str) -> str:
        """Return a seat as it is shown. A number that only counts the log's rows would mislead."""
        return "" if self.layout.seats_are_rows else seat

    @cached_property
    def has_money(self) -> bool:
        """Return whether the log records payouts."""
        return self.has("payout")

    @property
    def shows_losses(self) -> bool:
        """Return whether a loss is recorded with its size, and not by a word alone."""
        return self.has_money and self.basis is not Basis.WINNINGS


class Circumstances(NamedTuple):
    """What reading a log has shown beside its rows."""

    container: str
    encoding: str | None
    delimiter: str | None
    skipped: dict[str, tuple[int, list[int]]]
    """By their kind, the count of the rows that are no hands, and the first of their lines."""
    notes: list[Phrase]
    not_checked: list[tuple[str, Phrase]]
    """Each reason comes with the name of its check."""


class ReadLog(NamedTuple):
    """A log that was read through."""

    log: Log
    parts: list[Part]
    unchecked_bets: list[pa.RecordBatch]
    """Rows that name a bet that nothing can judge."""
    circumstances: Circumstances


@contextmanager
def read_log(
    file: str,
    sheet: Sheet,
    layout: Layout,
    options: ReadOptions,
    progress: Callable[[float], None],
) -> Iterator[ReadLog]:
    """Read a sheet as a log, whose parts can be loaded until the context ends."""
    mapping = options.mapping or NO_MAPPING
    sheet.unused.update(_unused(layout, mapping))
    row_filter = RowFilter(layout, sheet.above_header)
    detection, without_round = FormatDetection(layout), RowsWithoutRound(layout)
    reshaper = Reshaper(layout, mapping, options.fill_down)
    parts = Parts(layout, sheet.share_read)

    def prepared(blocks: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for block in filter(len, blocks):
            if sheet.container == "workbook":
                _refuse_formulas(block, layout)
            without_round.add(reshaped := reshaper.reshape(block))
            progress(sheet.share_read())
            yield reshaped

    def take_in(block: pa.RecordBatch) -> FormatDetection:
        parts.add(block)
        return FormatDetection(layout).look_at(block)

    with closing(parts):
        kept = map(row_filter.apply, map(check_cell_lengths, sheet.blocks))
        for evidence in in_threads(take_in, prepared(kept), options.threads):
            detection.add(evidence)
        for block in prepared(row_filter.unless_totals(detection.adds_up)):
            parts.add(block)
        not_checked = [("query", why) for why in sheet.not_checked]
        not_checked += [("side-bets", why) for why in row_filter.not_checked()]
        if not parts.rows and mapping.query:
            no_hand = say("The query gives no hand. Check that the mapping is this log's.")
            raise NoHandsError(joined([no_hand, *(why for _, why in not_checked)]))
        if not parts.rows:
            raise NoHandsError(say("The log has a header but holds no hand. Export it again."))
        log = _whole(file, sheet, row_filter, detection, without_round, options)
        skipped = dict(sorted(row_filter.skipped.items()))
        circumstances = Circumstances(
            sheet.container, sheet.encoding, sheet.delimiter, skipped, sheet.notes, not_checked
        )
        yield ReadLog(log, parts.all, row_filter.unchecked_bets, circumstances)


def _refuse_formulas(block: pa.RecordBatch, layout: Layout) -> None:
    for position in sorted(set[int]().union(*layout.fields.values())):
        if (row := pc.index(block[str(position)], UNCALCULATED).as_py()) >= 0:
            raise AuditError(
                say(
                    "Column {column} holds a formula that was never calculated, first on line "
                    "{line}. Open the workbook in Excel, recalculate it, and save it.",
                    column=quoted(layout.header[position]),
                    line=str(block["line"][row]),
                )
            )


def _unused(layout: Layout, mapping: Mapping) -> set[int]:
    # A column that lost its field to another may still go into the ids of findings.
    named = (at for at, title in enumerate(layout.header) if field_named(title))
    used = set(named).union(*layout.fields.values())
    if mapping.round_starts:
        used.add(position_of(mapping.round_starts.column, layout.header))
    return set(range(len(layout.header))) - used


def _whole(
    file: str,
    sheet: Sheet,
    row_filter: RowFilter,
    detection: FormatDetection,
    without_round: RowsWithoutRound,
    options: ReadOptions,
) -> Log:
    mapping, layout = options.mapping or NO_MAPPING, detection.layout.without(detection.mistaken)
    sheet.notes += (
        say(
            "Column {column} is not recognised, as none of its cells can be read as {field}.",
            column=quoted(detection.layout.title(field)),
            field=field_term(field),
        )
        for field in detection.mistaken
    )
    basis = options.payout or mapping.payout
    if basis is Basis.WINNINGS and "result" not in layout.fields:
        raise AuditError(
            say(
                "A log of winnings alone needs a result column, since 0 stands for both a loss "
                "and a stand-off."
            ).with_flag(
                "Export the results too, or the net or gross payouts and change --payout.",
                asks=["payout"],
            )
        )
    currency = implied_currency(layout, sheet, row_filter.currencies, detection.currencies)
    if not options.fill_down:
        without_round.refuse_if_typed_once()
    notation = detection.settle(options)
    if layout.of_events:
        supplied: Positions = dict.fromkeys(_MADE_FROM_EVENTS, ())
        for stake in sorted({field.removesuffix("_payout") for field in detection.side_bets}):
            supplied |= {stake: (), payout_of(stake): ()}
        if Event.DECISION in detection.events:
            supplied |= {"decisions": (), "double": ()}
        layout = replace(layout, fields=supplied | layout.fields)
    return Log(
        file,
        sheet.name,
        sheet.delimiter or ";",
        layout,
        mapping,
        notation,
        basis or Basis.NET,
        basis is not None,
        without_round.read(notation),
        options.day_begins,
        options.results_only,
        currency,
    )
