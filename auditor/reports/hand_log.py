"""Restate any log as a plain hand log, so that a user can see how it was read."""

import csv
import io
from collections.abc import Iterator, Sequence
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa

from auditor.base.cards import Card, Cards, ends_with_total, spell
from auditor.base.errors import AuditError, reason
from auditor.base.money import as_net, to_text
from auditor.base.phrases import Language, Phrase, joined, quoted, say
from auditor.base.safe import for_console, no_formula
from auditor.base.vocabulary import Basis, Decision
from auditor.config.in_force import as_played
from auditor.config.privacy import Aliases, without_quotations
from auditor.config.settings import Settings
from auditor.game.rulebook import Rulebook
from auditor.game.settlement import size_of_double
from auditor.logs.cells.times import iso
from auditor.logs.events.hands import hands_of
from auditor.logs.fields import FIELDS, PEOPLE, REMARKS, TEXTS, is_amount, side_fields
from auditor.logs.files.discovery import find_logs
from auditor.logs.layout import listed
from auditor.logs.reader import read_file
from auditor.logs.table.hands import Hands
from auditor.logs.table.log import Log, ReadLog
from auditor.logs.table.rows import Row, rows_at

UNREADABLE = "unreadable"
"""The column that says why a row cannot be read. A log without such rows does not get it."""

_LAST = (*REMARKS, UNREADABLE)
_ORDER = [name for name in FIELDS if name not in (*_LAST, "up_card")]
_ORDER.insert(_ORDER.index("dealer_total"), "up_card")  # The up-card is dealt before the total.
_ROWS_AT_ONCE = 20_000


class HandLog(NamedTuple):
    """The hands of some logs in the standard columns, with what was said of them."""

    rows: pa.Table
    """All cells are text, and null where a log has no such column."""
    notes: list[Phrase]
    refusals: list[Phrase]


def restate(names: Sequence[str], settings: Settings) -> HandLog:
    """Read logs without auditing them."""
    aliases, rulebook = settings.aliases, settings.rulebook

    def restated(read: ReadLog) -> tuple[pa.Table, list[Phrase]]:
        to_net = _is_restated_as_net(read.log, rulebook)
        hands = (as_played(hands_of(read.log, part.load()), rulebook)[0] for part in read.parts)
        parts = (_Restater(each, to_net, aliases, settings.language) for each in hands)
        tables = [table for part in parts for table in part.tables()]
        rows = pa.concat_tables(tables, promote_options="default").sort_by("line")
        return rows.drop_columns("line"), list(_notes(read, to_net))

    tables, notes, refusals = [], [], []
    files, skipped = find_logs(names)
    for file in files:
        try:
            read = read_file(file, settings.reading_by_rules, restated)
        except AuditError as error:
            why = without_quotations(reason(error)) if aliases else reason(error)
            refusals.append(joined([f"{file.name}:", why]))
            continue
        for rows, said in read.logs:
            tables.append(rows)
            notes += said
        if read.skipped:
            skipped[file.name] = read.skipped
        if read.skipped_sheets:
            sheets = ", ".join(map(quoted, read.skipped_sheets))
            notes.append(
                say("Sheets of {file} not audited: {sheets}.", file=file.name, sheets=sheets)
            )
    notes += [
        say("Skipped {file}: {reason}.", file=name, reason=why) for name, why in skipped.items()
    ]
    if len(tables) > 1:
        notes.append(say("These are the hands of several logs, whose rounds may share a number."))
    if not tables:
        raise AuditError(joined(refusals, "\n"))
    rows = pa.concat_tables(tables, promote_options="default")
    columns = [name for name in _ORDER if name in rows.column_names]
    columns += [name for name in rows.column_names if name not in (*_ORDER, *_LAST)]
    columns += [name for name in _LAST if name in rows.column_names]
    return HandLog(rows.select(columns), notes, refusals)


def _notes(read: ReadLog, to_net: bool) -> Iterator[Phrase]:
    log = read.log
    yield from read.circumstances.notes
    yield from (why for _, why in read.circumstances.not_checked)
    if log.layout.ignored:
        yield say("Columns ignored: {columns}.", columns=listed(log.layout.ignored))
    if log.has_money and not to_net:
        yield say(
            "The payouts are printed as the log has them, since no hand's net result can be told "
            "from them. To audit this output, say again what they hold."
        )


def _is_restated_as_net(log: Log, rulebook: Rulebook) -> bool:
    if log.basis is Basis.GROSS and any(rules.has_free_stakes for rules in rulebook.all_rules()):
        return False  # Only a replay tells which stakes were free, and so not handed back.
    sums_bets = log.mapping.sums_seats or log.mapping.payout_includes_insurance
    return log.basis is not Basis.WINNINGS and not sums_bets


class _Restater:
    """Writes the rows of one part."""

    def __init__(self, hands: Hands, to_net: bool, aliases: Aliases, language: Language) -> None:
        self._hands, self._log, self._to_net = hands, hands.log, to_net
        self._aliases, self._language = aliases, language

    def tables(self) -> Iterator[pa.Table]:
        for start in range(0, len(self._hands), _ROWS_AT_ONCE):
            positions = np.arange(start, min(start + _ROWS_AT_ONCE, len(self._hands)))
            texts = zip(*(self._hands.texts(name, positions) for name in TEXTS), strict=True)
            rows = list(map(self._cells, rows_at(self._hands, positions), texts))
            filled = {name for row in rows for name, cell in row.items() if cell}
            names = [name for name in rows[0] if name in filled or self._log.has(name)]
            yield pa.table(
                {name: pa.array([row[name] for row in rows], pa.string()) for name in names}
                | {"line": self._hands.lines[positions]}
            )

    def _cells(self, row: Row, texts: Sequence[str]) -> dict[str, str]:
        cells = dict(zip(TEXTS, texts, strict=True))
        if self._aliases:
            cells |= dict.fromkeys(REMARKS, "")
        cells |= {name: self._aliases.of(cells[name]) for name in PEOPLE}
        cells |= _hand("player", row.cards, row.total)
        cells |= _hand("dealer", row.dealer_cards, row.dealer_total)
        cells |= self._money(row)
        cells |= {
            "time": iso(row.time) or "",
            "currency": row.currency,
            "decisions": " ".join(row.decisions),
            "result": row.result or "",
            UNREADABLE: "",
        }
        if not self._log.has("dealer_cards"):
            cells["up_card"], cells["dealer_cards"] = cells["dealer_cards"], ""
        return self._unreadable(row, cells) if row.damage else cells

    def _money(self, row: Row) -> dict[str, str]:
        doubled = bool(row.double) or Decision.DOUBLE in row.decisions
        stake = row.bet or 0
        if doubled:
            stake += size_of_double(stake, row.double or 0, row.double is not None)
        amounts = {
            "bet": row.bet,
            "double": row.double,
            "payout": self._net(row.payout, stake),
            "insurance": row.insurance,
            "insurance_payout": self._net(row.insurance_payout, row.insurance),
        }
        for name, staked, payout in row.side_bets:
            amounts |= zip(side_fields(name), (staked, self._net(payout, staked)), strict=True)
        return {name: "" if units is None else to_text(units) for name, units in amounts.items()}

    def _net(self, payout: int | None, stake: int | None) -> int | None:
        if payout is None or not self._to_net:
            return payout
        return as_net(payout, stake or 0, self._log.basis, loss=0)

    def _unreadable(self, row: Row, cells: dict[str, str]) -> dict[str, str]:
        """Its cards are left out, so that the row cannot pass for a sound one in the output."""
        assert row.damage
        why = row.damage.explanation
        if self._aliases:
            cells, why = dict.fromkeys(cells, ""), without_quotations(why)
        where = say("(line {line})", line=str(row.line))
        said = self._language.word(joined([where, why]))
        return cells | {"player_cards": "", "player_total": "", UNREADABLE: said}


def _hand(side: str, cards: Cards, stated: Card | None) -> dict[str, str]:
    if ends_with_total(cards):
        cards, stated = cards[:-1], cards[-1]
    return {f"{side}_cards": spell(cards), f"{side}_total": str(stated or "").strip("()")}


def show(rows: pa.Table, stream: IO[bytes]) -> None:
    """Write the rows as CSV, with their text made safe for consoles and spreadsheets."""
    text = io.TextIOWrapper(stream, "utf-8", newline="")
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(rows.column_names)
    for batch in rows.to_batches(5_000):
        columns = (_cells(name, batch[name].fill_null("")) for name in rows.column_names)
        writer.writerows(zip(*columns, strict=True))
    text.detach()


def _cells(name: str, column: pa.Array) -> list[str]:
    cells: list[str] = column.to_pylist()
    return cells if is_amount(name) else [no_formula(for_console(cell)) for cell in cells]
