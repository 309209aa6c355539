"""Read a wallet or the counts of tables, from any container and dialect that a log may have."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.columns import Column, Ints, encode, judge, texts_as_array, to_mask
from auditor.base.errors import AuditError, reason
from auditor.base.money import tidy
from auditor.base.phrases import joined, say
from auditor.base.threads import in_threads
from auditor.base.vocabulary import LedgerKind
from auditor.config.privacy import without_quotations
from auditor.config.settings import Settings
from auditor.game.rulebook import Rulebook
from auditor.logs.cells.amounts import AmountCells, currency_named
from auditor.logs.cells.flaws import RAGGED, Flaw, explain
from auditor.logs.cells.text import is_blank, squash, trim, trim_all
from auditor.logs.cells.times import Has, gaming_days_of, read_times
from auditor.logs.fields import currency_in
from auditor.logs.files.sources import Opened, Source, name_of, open_source
from auditor.logs.layout import Layout, Positions, clearest, listed, position_of
from auditor.logs.ledger_fields import (
    CREDIT,
    DEBIT,
    NEEDED,
    OPTIONAL,
    ROLLBACK,
    SUMS,
    TITLES,
    TYPES,
    field_of_ledger,
    heads_play,
    kind_of_ledger,
    named_as,
)
from auditor.logs.mapping import NO_MAPPING, Mapping
from auditor.logs.options import ReadOptions
from auditor.logs.reader import as_one_sheet
from auditor.logs.sheet import MARKS, Sheet, check_cell_lengths
from auditor.logs.skipping import ONLY_TOTALS, is_total_or_remark
from auditor.logs.table.notation import FormatDetection, Notation
from auditor.logs.table.reshaping import Reshaper
from auditor.logs.table.typed import spoilt_ids
from auditor.results.sums import as_decimals

_NAMES = ("round", "player", "table", "transaction", "reference")


class LedgerFile(NamedTuple):
    """A ledger that is yet to be read."""

    kind: LedgerKind
    source: Source
    mapping: Mapping | None = None


class Ledger(NamedTuple):
    """A ledger as it was read."""

    kind: LedgerKind
    file: str
    sha256: str | None
    rows: pa.Table
    """The fields, with `sheet`, `line`, the times of `in_columns`, and any row's `flaw`."""
    rulebook: Rulebook
    supersedes: bool = False
    """Where other ledgers differ from it, that is no finding."""


def _open(given: LedgerFile, encoding: str | None = None) -> AbstractContextManager[Opened]:
    mapping = given.mapping or NO_MAPPING
    mapped = {
        squash(str(title)) for field in mapping.columns for title in mapping.columns_of(field)
    }

    def recognise(cells: Sequence[str]) -> int:
        return sum(bool(squash(cell) in mapped or field_of_ledger(cell[:100])) for cell in cells)

    options = ReadOptions(encoding=encoding, mapping=mapping)
    return open_source(given.source, options, recognise if mapping.header else None)


def is_ledger(given: LedgerFile) -> bool:
    """Return whether a file has the columns of its kind of ledger, and holds no log."""
    with suppress(AuditError), _open(given) as opened:
        if not any(heads_play(sheet.header) for sheet in opened.sheets()):
            return any(_sheets_of(given.kind, opened, given.mapping or NO_MAPPING))
    return False


def read_ledger(given: LedgerFile, settings: Settings) -> Ledger:
    """Read a ledger, or refuse it. It may come from another system than the log, in its dialect."""
    kind, mapping, name = given.kind, given.mapping or NO_MAPPING, name_of(given.source)
    try:
        with _open(given, settings.reading.encoding) as opened:
            parts = [
                part
                for sheet, layout in _sheets_of(kind, opened, mapping)
                for part in _read_sheet(kind, sheet, layout, mapping, settings)
            ]
        if not parts:
            raise AuditError(say("The ledger has no row. Export it again."))
    except AuditError as error:
        why = without_quotations(reason(error)) if settings.aliases else reason(error)
        raise AuditError(joined([f"{name}:", why])) from error
    return Ledger(kind, name, opened.sha256, pa.concat_tables(parts), settings.rulebook)


def _sheets_of(
    kind: LedgerKind, opened: Opened, mapping: Mapping
) -> Iterator[tuple[Sheet, Layout]]:
    """Yield the sheets that have a ledger's columns. Refuse a file with none, or with a part."""
    tables: Iterable[dict[str, Sheet]]
    # This look at the file comes first, since it moves the stream that the sheets read on from.
    if opened.is_database and mapping.query:
        tables = [{each.name or "": each for each in opened.sheets()}]
    else:
        tables = ({"log": each} for each in opened.sheets())
    refusals, is_found = [], False
    for table in tables:
        with as_one_sheet(table, mapping) as sheet:
            try:
                layout = _layout(kind, sheet, mapping)
            except AuditError as error:
                fields = {*map(field_of_ledger, sheet.header)}.intersection(SUMS)
                if fields and not (kind_of_ledger(sheet.header) or heads_play(sheet.header)):
                    raise
                refusals.append(error)
                continue
            is_found = True
            yield sheet, layout
    if not is_found:
        raise (
            refusals[0] if refusals else AuditError(say("The ledger has no row. Export it again."))
        )


def _layout(kind: LedgerKind, sheet: Sheet, mapping: Mapping) -> Layout:
    header = tuple(map(trim, sheet.header))
    fields: Positions = dict.fromkeys(mapping.constants, ())
    fields |= {
        field: tuple(position_of(name, header) for name in mapping.columns_of(field))
        for field in mapping.columns
    }
    taken = {position_of(name, header) for name in mapping.ignore}.union(*fields.values())
    titles = {
        at: title.removeprefix(f"{mapping.rows}.")
        for at, title in enumerate(header)
        if at not in taken | sheet.objects
    }
    for field in {*NEEDED[kind], *OPTIONAL[kind]} - fields.keys():
        claims = clearest(
            header, [at for at, title in titles.items() if field_of_ledger(title) == field]
        )
        claims = [at for at in claims if squash(titles[at]).startswith(field)] or claims
        if len(claims) > 1:
            rivals = say(
                "Two columns hold the same: {found}.", found=listed([header[at] for at in claims])
            )
            raise AuditError(
                rivals.with_flag("Choose {field} with --{kind}-mapping.", field=field, kind=kind)
            )
        fields |= {field: tuple(claims)} if claims else {}
    if missing := [field for field in NEEDED[kind] if field not in fields]:
        if heads_play(header):
            raise AuditError(
                say(
                    "By its columns, this is a log of hands, and not {ledger}.", ledger=TITLES[kind]
                )
            )
        if other := kind_of_ledger(header):
            raise AuditError(named_as(other))
        lacking = say(
            "No column for {missing}. The ledger's columns are {found}.",
            missing=", ".join(missing),
            found=listed(header),
        )
        raise AuditError(
            lacking.with_flag(
                "Name them under [columns] in a file, and add --{kind}-mapping FILE.", kind=kind
            )
        )
    return Layout(header, fields)


def _read_sheet(
    kind: LedgerKind, sheet: Sheet, layout: Layout, mapping: Mapping, settings: Settings
) -> Iterator[pa.Table]:
    unused = set(range(len(layout.header))).difference(*layout.fields.values())
    may_lack_sums = kind is LedgerKind.COUNTS and not {"fills", "credits"} <= layout.fields.keys()
    sheet.unused.update(() if may_lack_sums else unused)
    reshaper, detection, blocks = Reshaper(layout, mapping, False), FormatDetection(layout), []
    for block in map(check_cell_lengths, filter(len, sheet.blocks)):
        if len(block := _without_remarks(block, layout)):
            if may_lack_sums:
                _refuse_unknown_sums(block, unused, layout, mapping)
            blocks.append(block := reshaper.reshape(block))
            detection.look_at(block)
            for field in layout.fields.keys() & set(SUMS):
                detection.add_amounts(field, layout.cells(block, field), block["line"])
    notation = _notation(detection, settings.reading)

    def parsed(block: pa.RecordBatch) -> pa.Table:
        return _Rows(block, layout, notation, mapping).table(kind, sheet.name, settings)

    rows = list(
        in_threads(parsed, (blocks.pop(0) for _ in range(len(blocks))), settings.reading.threads)
    )
    if rows:
        yield (
            _signed(pa.concat_tables(rows), layout)
            if kind is LedgerKind.WALLET
            else pa.concat_tables(rows)
        )


def _refuse_unknown_sums(
    block: pa.RecordBatch, unused: set[int], layout: Layout, mapping: Mapping
) -> None:
    """Fills or credits under an unknown title would be taken for missing chips."""
    for at in sorted(unused - {position_of(name, layout.header) for name in mapping.ignore}):
        has_sums = pc.match_substring_regex(block[str(at)], r"^\W*[1-9][\d.,' ]*\W*([A-Z]{3})?$")
        if not field_of_ledger(layout.header[at]) and pc.any(has_sums).as_py():
            raise AuditError(
                say(
                    "The column {column} holds sums, which may be fills or credits. If so, call it "
                    "Fills or Credits. If not, add both those columns, and leave them empty.",
                    column=listed([layout.header[at]]),
                )
            )


def _without_remarks(block: pa.RecordBatch, layout: Layout) -> pa.RecordBatch:
    """Drop the empty rows, repeated headers, totals and remarks, none of which has every field."""
    used = sorted(set[int]().union(*layout.fields.values()))
    first, named = block[str(used[0])], "round" if "round" in layout.fields else "date"
    is_odd = is_blank(layout.cells(block, named)) | is_blank(
        layout.cells(block, "player" if named == "round" else "table")
    )
    is_odd |= to_mask(pc.equal(first, layout.header[used[0]]))
    keep = np.ones(len(block), np.bool_)
    if named == "date":
        tables = Column.of(layout.cells(block, "table"))
        keep = tables.map(lambda cell: squash(cell) in ONLY_TOTALS).among(False)
    for row in np.flatnonzero(is_odd & keep).tolist():
        cells = [trim(block[str(at)][row].as_py()) for at in used]
        filled, flaw = list(filter(None, cells)), block["flaw"][row].as_py()
        is_header = cells == [layout.header[at] for at in used]
        keep[row] = (
            not (is_header or is_total_or_remark(filled)) if filled else flaw not in (0, Flaw.CUT)
        )
    return block.filter(keep)


def _notation(detection: FormatDetection, flags: ReadOptions) -> Notation:
    """The flags are meant for the log first, so they only decide what the ledger leaves open."""
    with suppress(AuditError):
        detected = detection.settle(ReadOptions(timezone=flags.timezone))
        flags = replace(flags, decimal=detected.decimal)
    with suppress(AuditError):
        if not detection.settle(replace(flags, date_order=None)).date_order_assumed:
            flags = replace(flags, date_order=None)
    notation = detection.settle(flags)
    notation.refuse_assumed_dates()
    return notation


class _Rows:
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
        columns |= self._times(kind, settings) | {
            "type": texts_as_array(types),
            "line": self._block["line"],
        }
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
                self._note(field, (amounts.units < 0) * Flaw.OTHER_SIGN)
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


def _signed(rows: pa.Table, layout: Layout) -> pa.Table:
    """Sign the amounts from the player's side. Under a type, a file may write either sign."""
    types, amounts = rows["type"].cast(pa.string()), rows["amount"].combine_chunks()
    signs, flaws = np.asarray(pc.sign(amounts)), rows["flaw"].combine_chunks()
    for kind, signed in ((DEBIT, pc.negate(pc.abs(amounts))), (CREDIT, pc.abs(amounts))):
        is_of_kind = pc.equal(types, kind).to_numpy()
        usual = -1 if signs[is_of_kind].sum() < 0 else 1
        is_odd = is_of_kind & (signs == -usual) & to_mask(flaws.is_null())
        why = (
            explain(Flaw.OTHER_SIGN, layout.title("amount"), str(tidy(n))).json
            for n in amounts.filter(is_odd).to_pylist()
        )
        flaws = pc.replace_with_mask(flaws, is_odd, pa.array(why, pa.string()))
        amounts = pc.if_else(is_of_kind, signed, amounts)
    return with_columns(rows, amount=amounts, flaw=flaws)


def with_columns(rows: pa.Table, **columns: pa.Array) -> pa.Table:
    """Return a table with some columns replaced or added."""
    return pa.table(dict(zip(rows.column_names, rows.columns, strict=True)) | columns)
