"""Settle how a file writes its amounts, cards and dates, on the evidence of all its rows."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple, Self
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa

from auditor.base.columns import Column, Ints, encode
from auditor.base.errors import AuditError
from auditor.base.money import UNIT
from auditor.base.phrases import quoted, say
from auditor.base.vocabulary import MONEY_EVENTS, CardLetters, DateOrder, DecimalMark, Event
from auditor.logs.cells.amounts import Amount, AmountCells, read_amount
from auditor.logs.cells.card_lists import count_clues
from auditor.logs.cells.cards import CardNotation, Clue, read_held, read_total
from auditor.logs.cells.decisions import field_of_event, read_decisions, read_event, read_result
from auditor.logs.cells.flaws import Flaw
from auditor.logs.cells.text import trim
from auditor.logs.cells.times import DateClues, count_date_clues, read_times
from auditor.logs.fields import FIELDS, Content, currency_in, is_amount, is_side_bet
from auditor.logs.layout import Layout
from auditor.logs.options import ReadOptions
from auditor.logs.sheet import Sheet

# If some cells are outnumbered by this factor, they are taken for typing errors.
_OVERWHELMING = 10

_NOTATIONS = (
    CardNotation(number_aces=True),
    CardNotation(suit_letters=False),
    CardNotation(spaced_suits=True),
    CardNotation(suits_first=True),
)


class Notation(NamedTuple):
    """How one log writes its numbers, cards and dates."""

    decimal: DecimalMark
    currency: str
    """The one currency that the amounts name, if they name exactly one."""
    cards: CardNotation
    tens_by_value: bool
    """The file shows no picture, so its tens may stand for jacks, queens and kings."""
    date_order: DateOrder
    date_order_assumed: bool
    zone: ZoneInfo | None
    """The house's clock, if the user named it."""

    def refuse_assumed_dates(self) -> None:
        """Stop if the order of the dates is a guess. Call this wherever the day matters."""
        if self.date_order_assumed:
            raise AuditError(
                say(
                    "The dates do not show whether day, month or year comes first, and the gaming "
                    "day depends on that."
                ).with_flag(
                    "Add --date-order dmy, --date-order mdy or --date-order ymd.",
                    asks=["date-order"],
                )
            )


class _Example(NamedTuple):
    line: int
    cell: str


@dataclass
class FormatDetection:
    """Gathers the evidence for a log's notation, block by block."""

    layout: Layout
    events: set[Event | None] = field(default_factory=set)
    side_bets: set[str] = field(default_factory=set)
    """The events name these fields of side bets."""
    marks: Counter[DecimalMark | None] = field(default_factory=Counter)
    """Counts the amounts that fit only one mark, and under None those that fit either."""
    three_decimals: Counter[DecimalMark] = field(default_factory=Counter)
    """Counts the amounts that fit either mark, under the one that gives three decimals."""
    examples: dict[DecimalMark | None, _Example] = field(default_factory=dict)
    sums: Counter[tuple[str, DecimalMark]] = field(default_factory=Counter)
    """What each column of amounts adds up to, under each decimal mark."""
    currencies: set[str] = field(default_factory=set)
    clues: Counter[Clue] = field(default_factory=Counter)
    dates: list[DateClues] = field(default_factory=list)
    vague: set[tuple[str, bool | None]] = field(default_factory=set)
    """Each vague field, with whether any of its cells in some block could be read."""

    @property
    def mistaken(self) -> list[str]:
        """The vague fields whose columns hold something else: no cell of theirs can be read."""
        spoilt = (name for name, is_read in self.vague if is_read is False)
        return sorted(name for name in spoilt if (name, True) not in self.vague)

    def add(self, later: "FormatDetection") -> None:
        """Add the evidence of a later block."""
        self.events |= later.events
        self.side_bets |= later.side_bets
        self.marks += later.marks
        self.three_decimals += later.three_decimals
        self.examples = later.examples | self.examples
        self.currencies |= later.currencies
        self.sums.update(later.sums)
        self.clues += later.clues
        self.vague |= later.vague
        self.dates += later.dates

    def look_at(self, block: pa.RecordBatch) -> Self:
        """Add the evidence in one block."""
        layout = self.layout
        for name in layout.vague:
            self.vague.add((name, _can_be_read(name, layout.cells(block, name))))
        if layout.of_events:
            self._add_events(block)
        else:
            for name in layout.amounts:
                self.add_amounts(name, layout.cells(block, name), block["line"])
            for name in {"player_cards", "dealer_cards", "up_card"} & layout.fields.keys():
                self.clues += count_clues(layout.cells(block, name))
        for name in {"date", "time"} & layout.fields.keys():
            self.dates.append(count_date_clues(layout.cells(block, name)))
        return self

    def _add_events(self, block: pa.RecordBatch) -> None:
        written = Column.of(self.layout.cells(block, "event"))
        events = written.map(read_event)
        self.events.update(events.values)
        self.side_bets.update(filter(is_side_bet, map(field_of_event, written.values)))
        values, money = self.layout.cells(block, "value"), events.where(MONEY_EVENTS.__contains__)
        self.add_amounts("value", values.filter(money), block["line"].filter(money))
        self.clues += count_clues(values.filter(events.where(lambda event: event is Event.CARD)))
        # An event holds one card, so its D cannot be a second one.
        self.clues[Clue.SPACED_D] += 1

    def add_amounts(self, name: str, cells: pa.Array, lines: pa.Array) -> None:
        """Add the evidence in a column of amounts."""
        codes, distinct = encode(cells)
        times, written = np.bincount(codes), AmountCells(distinct)
        readings = {mark: written.read(mark) for mark in DecimalMark}
        for mark, amounts in readings.items():
            self.currencies.update(filter(None, amounts.currencies.values))
            self.sums[name, mark] += _sum_of(amounts.units, times)
        point, comma = readings[DecimalMark.POINT], readings[DecimalMark.COMMA]
        either = point.given & comma.given & (point.units != comma.units)
        by_point = abs(point.units) <= abs(comma.units)
        self.three_decimals[DecimalMark.POINT] += int(times[either & by_point].sum())
        self.three_decimals[DecimalMark.COMMA] += int(times[either & ~by_point].sum())
        telling = {
            DecimalMark.POINT: point.given & ~comma.given,
            DecimalMark.COMMA: comma.given & ~point.given,
            None: either,
        }
        for fitting, found in telling.items():
            if found.any():
                self.marks[fitting] += int(times[found].sum())
                row = int(found[codes].argmax())
                example = _Example(lines[row].as_py(), trim(cells[row].as_py()))
                self.examples.setdefault(fitting, example)

    def adds_up(self, name: str, cell: str) -> bool:
        """Return whether a cell holds the sum of a column of amounts."""
        for mark in DecimalMark:
            amount = read_amount(cell, mark)
            if isinstance(amount, Amount) and amount.units == self.sums[name, mark]:
                return True
        return False

    def settle(self, options: ReadOptions) -> Notation:
        """Return the notation that the evidence shows, where the user's options do not fix it."""
        order, assumed = (options.date_order, False) if options.date_order else self._date_order()
        letters = options.cards or self._card_letters()
        suit_letters = letters is CardLetters.SUITS
        return Notation(
            decimal=options.decimal or self._decimal_mark(),
            currency=next(iter(self.currencies)) if len(self.currencies) == 1 else "",
            cards=CardNotation(
                suit_letters=suit_letters,
                spaced_suits=suit_letters
                and self.clues[Clue.SPACED_SUIT] > self.clues[Clue.SUIT_LETTER],
                number_aces=not self.clues[Clue.LETTER_RANK] and not self._numbers_pictures(),
                suits_first=suit_letters
                and 2 * self.clues[Clue.SUIT_FIRST] > self.clues[Clue.SUIT_LETTER],
            ),
            tens_by_value=not self.clues[Clue.PICTURE],
            date_order=order,
            date_order_assumed=assumed,
            zone=options.timezone,
        )

    def _numbers_pictures(self) -> bool:
        """Return whether 12 and 13 are the queen and the king. If so, 11 is a jack and no ace."""
        return self.clues[Clue.PICTURE_NUMBER] * 20 > self.clues[Clue.ANY_WORD]

    def _decimal_mark(self) -> DecimalMark:
        ahead, behind = sorted(DecimalMark, key=lambda mark: -self.marks[mark])
        margin = _OVERWHELMING if self.marks[None] else 1
        # One stray 22.5 must not turn a file of 1.000s into ones.
        outweighed = self.three_decimals[ahead] > self.marks[ahead]
        if (self.marks[ahead] > margin * self.marks[behind] and not outweighed) or not self.marks:
            return ahead
        if self.marks[behind]:
            point, comma = self.examples[DecimalMark.POINT], self.examples[DecimalMark.COMMA]
            raise AuditError(
                say(
                    "The amounts use two decimal marks: {point} on line {point_line} and {comma} "
                    "on line {comma_line}.",
                    point=quoted(point.cell),
                    point_line=str(point.line),
                    comma=quoted(comma.cell),
                    comma_line=str(comma.line),
                ).with_flag(
                    "Say which is right with --decimal point or --decimal comma.", asks=["decimal"]
                )
            )
        raise AuditError(
            say(
                "The decimal mark is unclear: in {cell} on line {line} the mark may set off "
                "thousands or decimals, and no other amount tells.",
                cell=quoted(self.examples[None].cell),
                line=str(self.examples[None].line),
            ).with_flag(
                "Use --decimal comma if a thousand is written 1.000,00, or --decimal point if it "
                "is written 1,000.00.",
                asks=["decimal"],
            )
        )

    def _card_letters(self) -> CardLetters:
        clues = self.clues
        suits = clues[Clue.SUIT_LETTER] + clues[Clue.SPACED_SUIT]
        runs = clues[Clue.RUN_WITHOUT_SUITS]
        if not clues[Clue.DOUBTFUL_D]:
            return CardLetters.SUITS if suits else CardLetters.GERMAN
        if suits > _OVERWHELMING * runs:
            return CardLetters.SUITS
        if not suits and clues[Clue.SPACED_D] and not runs:
            return CardLetters.SUITS
        if not suits and bool(clues[Clue.ENGLISH_RANK]) != bool(clues[Clue.GERMAN_RANK] or runs):
            return CardLetters.SUITS if clues[Clue.ENGLISH_RANK] else CardLetters.GERMAN
        if runs > _OVERWHELMING * suits and not clues[Clue.ENGLISH_RANK]:
            return CardLetters.GERMAN
        raise AuditError(
            say(
                "The cards are ambiguous: KD may be the king of diamonds, or König and Dame."
            ).with_flag(
                "Use --cards suits if D is a suit, or --cards german if it is the Dame.",
                asks=["cards"],
            )
        )

    def _date_order(self) -> tuple[DateOrder, bool]:
        dates = DateClues(*map(sum, zip(*self.dates, strict=True)))
        if dates.day_first or dates.month_first:
            month_first = dates.month_first > dates.day_first
            assumed = bool(dates.day_first and dates.month_first)
        else:
            month_first, assumed = dates.american_clock > 0, dates.open_either_way > 0
        assumed |= dates.may_be_year_first > 0 and not dates.not_year_first
        return DateOrder.MONTH_FIRST if month_first else DateOrder.DAY_FIRST, assumed


def _sum_of(units: Ints, times: Ints) -> int:
    """Return the exact sum of amounts that each stand so many times."""
    # The two halves are added apart, because the whole could overflow 64 bits.
    return int((units // UNIT * times).sum()) * UNIT + int((units % UNIT * times).sum())


def _can_be_read(field: str, cells: pa.Array) -> bool | None:
    """Return whether any cell can be read as the field, or None if they all say nothing."""
    distinct = cells.unique()
    if not is_amount(field) and FIELDS[field].holds is Content.TIME:
        times = [read_times(np.arange(len(distinct)), distinct, order) for order in DateOrder]
        if any(each.has.any() for each in times):
            return True
        return False if times[0].unreadable.any() else None
    found = None
    for cell in distinct.to_pylist():
        for read in filter(None, _readings(field, cell)):
            if not isinstance(read, Flaw):
                return True
            found = False
    return found


def _readings(field: str, cell: str) -> list[object]:
    """Return what a cell is in each notation, since the file's own is not settled yet."""
    if is_amount(field):
        return [read_amount(cell, mark) for mark in DecimalMark]
    match FIELDS[field].holds:
        case Content.DECISIONS:
            return [read_decisions(cell, insurance_apart=True)]
        case Content.RESULT:
            return [read_result(cell)]
        case Content.TOTAL:
            return [read_total(cell)]
    held = (read_held(cell, notation) for notation in _NOTATIONS)
    return [each if isinstance(each, Flaw) else each.cards for each in held]


def implied_currency(
    layout: Layout, sheet: Sheet, units: Collection[str], signs: Collection[str]
) -> str:
    """Return the currency of a log whose rows name none, or "". Refuse a log with several.

    `units` stand in a row below the header, and `signs` in the amounts themselves.
    """
    amounts = ["value"] if layout.of_events else layout.amounts
    headed = {currency_in(layout.title(field)) for field in amounts}.union(units) - {""}
    if len(headed) > 1:
        raise AuditError(
            say(
                "The amounts are headed {currencies}. Export them in one currency.",
                currencies=", ".join(sorted(headed)),
            )
        )
    if "currency" in layout.fields:
        return ""
    positions = (at for field in amounts for at in layout.fields[field])
    formats = set[str]().union(*(sheet.currencies.get(at, ()) for at in positions))
    if formats and len(shown := formats.union(signs)) > 1:
        raise AuditError(
            say(
                "The cells' formats show several currencies: {currencies}. These cannot be added "
                "together. Add a column currency that names each row's.",
                currencies=", ".join(sorted(shown)),
            )
        )
    return "" if signs else next(iter(headed or formats), "")
