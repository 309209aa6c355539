"""Read a wallet or the counts of tables, from any container and dialect that a log may have."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.columns import Column, to_mask
from auditor.base.errors import AuditError, reason
from auditor.base.phrases import Phrase, joined, say
from auditor.base.threads import in_threads
from auditor.base.vocabulary import LedgerKind
from auditor.config.privacy import Aliases, without_quotations
from auditor.config.settings import Settings
from auditor.game.rulebook import Rulebook
from auditor.ledgers.rows import LedgerRows, signed
from auditor.logs.cells.flaws import Flaw
from auditor.logs.cells.text import is_blank, squash, trim
from auditor.logs.files.sources import Opened, Source, name_of, open_source
from auditor.logs.layout import (
    Layout,
    clearest,
    free_titles,
    listed,
    mapped_layout,
    position_of,
    recogniser,
)
from auditor.logs.ledger_fields import (
    NEEDED,
    OPTIONAL,
    SUMS,
    TITLES,
    field_of_ledger,
    heads_play,
    kind_of_ledger,
    named_as,
)
from auditor.logs.mapping import NO_MAPPING, Mapping
from auditor.logs.options import ReadOptions
from auditor.logs.reader import as_one_sheet
from auditor.logs.sheet import Sheet, check_cell_lengths
from auditor.logs.skipping import ONLY_TOTALS, currencies_as_units, is_total_or_remark
from auditor.logs.table.notation import FormatDetection, Notation
from auditor.logs.table.reshaping import Reshaper

_FAILED = re.compile(
    "fail|error|reject|declin|denied|pending|timeout|fehl|abgelehnt|ausstehend", re.IGNORECASE
)
_NO_ROW = say("The ledger has no row. Fill it in, or export it again.")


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
    ignored: list[str]
    """The titles of the columns that were not read."""
    supersedes: bool = False
    """Where other ledgers differ from it, that is no finding."""

    def ignored_in_words(self, aliases: Aliases) -> list[Phrase]:
        """Return the sentence that names the columns that were not read, if there are any."""
        said = say(
            "Columns of {file} that were ignored: {found}.",
            file=self.file,
            found=listed(self.ignored),
        )
        return [without_quotations(said) if aliases else said] if self.ignored else []


def _open(given: LedgerFile, encoding: str | None = None) -> AbstractContextManager[Opened]:
    mapping = given.mapping or NO_MAPPING
    recognise = recogniser(mapping, field_of_ledger)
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
    parts, ignored = list[pa.Table](), dict[str, None]()
    try:
        with _open(given, settings.reading.encoding) as opened:
            for sheet, layout in _sheets_of(kind, opened, mapping):
                parts += _read_sheet(kind, sheet, layout, mapping, settings)
                ignored |= dict.fromkeys(layout.ignored)
        if not parts:
            raise AuditError(_NO_ROW)
    except AuditError as error:
        why = without_quotations(reason(error)) if settings.aliases else reason(error)
        raise AuditError(joined([f"{name}:", why])) from error
    rows = pa.concat_tables(parts)
    return Ledger(kind, name, opened.sha256, rows, settings.rulebook, list(ignored))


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
        raise (refusals[0] if refusals else AuditError(_NO_ROW))


def _layout(kind: LedgerKind, sheet: Sheet, mapping: Mapping) -> Layout:
    mapped = mapped_layout(sheet, mapping)
    header, fields = mapped.header, dict(mapped.fields)
    titles = {
        at: title.removeprefix(f"{mapping.rows}.")
        for at, title in free_titles(mapped, mapping).items()
        if at not in sheet.objects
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
        raise AuditError(_why_not(kind, header, missing))
    return replace(mapped, fields=fields)


def _why_not(kind: LedgerKind, header: Sequence[str], missing: list[str]) -> Phrase:
    if heads_play(header):
        return say("By its columns, this is a log of hands, and not {ledger}.", ledger=TITLES[kind])
    if other := kind_of_ledger(header):
        return named_as(other)
    return say(
        "No column for {missing}. The ledger's columns are {found}.",
        missing=", ".join(missing),
        found=listed(header),
    ).with_flag("Name them under [columns] in a file, and add --{kind}-mapping FILE.", kind=kind)


def _read_sheet(
    kind: LedgerKind, sheet: Sheet, layout: Layout, mapping: Mapping, settings: Settings
) -> Iterator[pa.Table]:
    ignored = {position_of(name, layout.header) for name in mapping.ignore}
    unused = set(range(len(layout.header))).difference(ignored, *layout.fields.values())
    may_lack_sums = kind is LedgerKind.COUNTS and not {"fills", "credits"} <= layout.fields.keys()
    statuses = {at for at in unused if re.search(r"(status|state)$", squash(layout.header[at]))}
    sheet.unused.update(ignored, () if may_lack_sums else unused - statuses)
    reshaper, detection, blocks = Reshaper(layout, mapping, False), FormatDetection(layout), []
    for block in map(check_cell_lengths, filter(len, sheet.blocks)):
        if len(block := _without_remarks(block, layout)):
            if may_lack_sums:
                _refuse_unknown_sums(block, unused, layout)
            _refuse_failures(block, statuses, layout)
            blocks.append(block := reshaper.reshape(block))
            detection.look_at(block)
            for field in layout.fields.keys() & set(SUMS):
                detection.add_amounts(field, layout.cells(block, field), block["line"])
    notation = _notation(detection, settings.reading)

    def parsed(block: pa.RecordBatch) -> pa.Table:
        return LedgerRows(block, layout, notation, mapping).table(kind, sheet.name, settings)

    # Each block is let go once it is parsed, to save memory.
    taken = (blocks.pop(0) for _ in range(len(blocks)))
    if parts := list(in_threads(parsed, taken, settings.reading.threads)):
        rows = pa.concat_tables(parts)
        yield signed(rows, layout) if kind is LedgerKind.WALLET else rows


def _refuse_unknown_sums(block: pa.RecordBatch, unused: set[int], layout: Layout) -> None:
    """Fills or credits under an unknown title would be taken for missing chips."""
    for at in sorted(unused):
        has_sums = pc.match_substring_regex(block[str(at)], r"^\W*[1-9][\d.,' ]*\W*([A-Z]{3})?$")
        if not field_of_ledger(layout.header[at]) and pc.any(has_sums).as_py():
            raise AuditError(
                say(
                    "The column {column} holds sums, which may be fills or credits. If so, call it "
                    "Fills or Credits. If not, add both those columns, and leave them empty.",
                    column=listed([layout.header[at]]),
                )
            )


def _refuse_failures(block: pa.RecordBatch, statuses: set[int], layout: Layout) -> None:
    """A try that failed would be taken for money that was moved."""
    for at in sorted(statuses):
        if failed := list(filter(_FAILED.search, pc.unique(block[str(at)]).to_pylist())):
            raise AuditError(
                say(
                    "The column {column} has {cell}, and such rows may have moved no money. "
                    "Export only what was booked.",
                    column=listed([layout.header[at]]),
                    cell=listed(failed[:3]),
                ).with_flag("If they did, list the column under ignore in a mapping.")
            )


def _without_remarks(block: pa.RecordBatch, layout: Layout) -> pa.RecordBatch:
    """Drop the empty rows, repeated headers, units, totals and remarks."""
    used = sorted(set[int]().union(*layout.fields.values()))
    sums = layout.fields.keys() & set(SUMS)
    names = ("round", "player") if "round" in layout.fields else ("date", "table")
    is_odd = to_mask(pc.equal(block[str(used[0])], layout.header[used[0]]))
    is_odd = is_odd | (np.arange(len(block)) == 0)  # A row of units stands at the top.
    for field in names:
        is_odd = is_odd | is_blank(layout.cells(block, field))
    keep = np.ones(len(block), np.bool_)
    if "table" in names:
        tables = Column.of(layout.cells(block, "table"))
        keep = tables.map(lambda cell: squash(cell) in ONLY_TOTALS).among(False)
    for row in np.flatnonzero(is_odd & keep).tolist():
        cells = [trim(block[str(at)][row].as_py()) for at in used]
        if filled := list(filter(None, cells)):
            is_header = cells == [layout.header[at] for at in used]
            amounts = [trim(layout.cells(block, field)[row].as_py()) for field in sums]
            is_units = currencies_as_units(amounts, cells)
            keep[row] = not (is_header or is_units or is_total_or_remark(filled))
        else:
            keep[row] = block["flaw"][row].as_py() not in (0, Flaw.CUT)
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
