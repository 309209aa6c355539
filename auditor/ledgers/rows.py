"""Parse the cells of a ledger's rows: names, types, sums and times."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.columns import (
    Column,
    Ints,
    Mask,
    encode,
    judge,
    texts_as_array,
    to_mask,
    with_columns,
)
from auditor.base.money import tidy
from auditor.base.vocabulary import LedgerKind
from auditor.config.settings import Settings
from auditor.logs.cells.amounts import AmountCells, currency_named
from auditor.logs.cells.flaws import RAGGED, Flaw, explain
from auditor.logs.cells.text import is_blank, squash, trim, trim_all
from auditor.logs.cells.times import Has, gaming_days_of, read_times
from auditor.logs.fields import currency_in
from auditor.logs.layout import Layout
from auditor.logs.ledger_fields import (
    CREDIT,
    DEBIT,
    NEEDED,
    OPTIONAL,
    ROLLBACK,
    SUMS,
    TYPES,
)
from auditor.logs.mapping import Mapping
from auditor.logs.sheet import MARKS
from auditor.logs.table.notation import Notation
from auditor.logs.table.typed import spoilt_ids
from auditor.results.sums import as_decimals

_NAMES = ("round", "player", "table", "transaction", "reference")


class LedgerRows:
    """Parses a block of rows, and keeps the first flaw of each."""

    def __init__(
        self, block: pa.RecordBatch, layout: Layout, notation: Notation, mapping: Mapping
    ) -> None:
        self._block, self._layout, self._notation, self._mapping = block, layout, notation, mapping
        rows = np.flatnonzero(block["flaw"])
        marks = (block[name].take(rows).to_pylist() for name in MARKS)
        self._flaws = {
            row: explain(Flaw(flaw), layout.header[at], cell)
            for row, flaw, at, cell in zip(rows.tolist(), *marks, strict=True)
        }

    def _cells(self, field: str) -> pa.Array:
        return self._layout.cells(self._block, field)

    def _note(self, field: str, flaws: Ints) -> None:
        for row in np.flatnonzero(flaws).tolist():
            cell = trim(self._cells(field)[row].as_py())
            self._flaws.setdefault(row, explain(Flaw(flaws[row]), self._layout.title(field), cell))

    def table(self, kind: LedgerKind, sheet: str | None, settings: Settings) -> pa.Table:
        """Return the rows as a `Ledger` holds them, but with amounts as they were written."""
        fields = (*NEEDED[kind], *OPTIONAL[kind])
        columns = {field: trim_all(self._cells(field)) for field in fields if field in _NAMES}
        for field, names in columns.items():
            self._note(field, flaws := spoilt_ids(names, field))
            columns[field] = pc.if_else(flaws > 0, "", names)
        types = Column.of(self._cells("type")).map(lambda cell: TYPES.get(squash(cell), ""))
        is_rollback = types.among(ROLLBACK)
        if "type" in self._layout.fields:
            self._note("type", types.among("") * Flaw.NOT_A_TYPE)
        for field in NEEDED[kind]:
            self._note(field, (is_blank(self._cells(field)) & ~is_rollback) * Flaw.EMPTY)
        # A rollback that has a sum and names nothing may well have undone something.
        is_loose = (
            is_rollback & is_blank(self._cells("reference")) & ~is_blank(self._cells("amount"))
        )
        self._note("reference", is_loose * Flaw.EMPTY)
        columns |= self._sums([field for field in fields if field in SUMS])
        columns |= self._times(kind, settings)
        columns |= {"type": texts_as_array(types), "line": self._block["line"]}
        rows = len(self._block)
        flawed = np.isin(np.arange(rows), list(self._flaws))
        reasons = pa.array((self._flaws[row].json for row in sorted(self._flaws)), pa.string())
        columns["flaw"] = pc.replace_with_mask(pa.nulls(rows, pa.string()), flawed, reasons)
        columns["is_ragged"] = np.isin(self._block["flaw"], RAGGED)
        columns["sheet"] = texts_as_array(Column.repeating(sheet or "", rows))
        return pa.table(columns)

    def _sums(self, fields: list[str]) -> dict[str, pa.Array]:
        read = {}
        for field in fields:
            codes, distinct = encode(self._cells(field))
            read[field] = AmountCells(distinct).read(self._notation.decimal).take(codes)
        headed = currency_in(self._layout.title(fields[0])) or self._notation.currency
        named = Column.of(self._cells("currency")).map(currency_named)
        currencies = judge(
            lambda own, sign: own or sign or headed, named, read[fields[0]].currencies
        )
        columns = {"currency": texts_as_array(currencies).cast(pa.string())}
        for field, amounts in read.items():
            amounts = amounts.from_minor_units(currencies) if self._mapping.minor_units else amounts
            self._note(field, amounts.flaws)
            if field != "amount":
                self._note(field, (amounts.units < 0) * Flaw.NEGATIVE_COUNT)
            columns[field] = as_decimals(amounts.units)
        return columns

    def _times(self, kind: LedgerKind, settings: Settings) -> dict[str, pa.Array]:
        order, zone = self._notation.date_order, self._notation.zone
        time, date = (
            read_times(*encode(self._cells(field)), order, zone) for field in ("time", "date")
        )
        self._note("time", time.unreadable * Flaw.NOT_A_TIME)
        self._note("date", date.unreadable * Flaw.NOT_A_TIME)
        times = time.on(date).on_clock_of(zone)
        if kind is LedgerKind.COUNTS:
            # The date is the gaming day itself, even if a spreadsheet has added midnight to it.
            times = replace(date, has=date.has & Has.DATE)
            self._note("date", (times.has == 0) * Flaw.NOT_A_TIME)
        elif begins := settings.reading.day_begins:
            times = times.on_gaming_day(begins, times.has & Has.DATE == 0)
        return times.in_columns(gaming_days_of(times, settings.period.day_starts))


def of_type(rows: pa.Table, type: str) -> Mask:
    """Return the transactions of a type, or with none if that is empty."""
    parts = (to_mask(pc.equal(each.dictionary, type))[each.indices] for each in rows["type"].chunks)
    return np.concatenate([np.zeros(0, np.bool_), *parts])


def signed(rows: pa.Table, layout: Layout) -> pa.Table:
    """Sign the amounts from the player's side. Under a type, a file may write either sign."""
    amounts = rows["amount"].combine_chunks()
    signs, flaws = np.asarray(pc.sign(amounts)), rows["flaw"].combine_chunks()
    for kind, turned in ((DEBIT, pc.negate(pc.abs(amounts))), (CREDIT, pc.abs(amounts))):
        is_of_kind = of_type(rows, kind)
        usual = -1 if signs[is_of_kind].sum() < 0 else 1
        is_odd = is_of_kind & (signs == -usual) & to_mask(flaws.is_null())
        why = (
            explain(Flaw.OTHER_SIGN, layout.title("amount"), str(tidy(n))).json
            for n in amounts.filter(is_odd).to_pylist()
        )
        flaws = pc.replace_with_mask(flaws, is_odd, pa.array(why, pa.string()))
        amounts = pc.if_else(is_of_kind, turned, amounts)
    return with_columns(rows, amount=amounts, flaw=flaws)
