"""One part of a log as typed columns, each parsed when it is first asked for."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.columns import Column, Ints, Mask, each_alone, encode, group, judge, to_mask
from auditor.logs.amounts import Amount, currency_named, read_amount
from auditor.logs.card_lists import CardLists, read_card_lists
from auditor.logs.cells import trim_all
from auditor.logs.flaws import DATE_WITH_MONTH_NAME, Flaw
from auditor.logs.log import Log
from auditor.logs.rounds import split_at_pauses
from auditor.logs.times import Times, read_times
from auditor.logs.words import read_decisions, read_result
from auditor.vocabulary import Basis, Decisions, Result

T = TypeVar("T")

_IDS = ("table", "shoe", "round", "seat", "hand", "player")
_SPOILT_IDS = {
    Flaw.MADE_SCIENTIFIC: r"^\d([.,]\d+)?[eE]\+\d+$",
    Flaw.MADE_DATE: rf"(?i)^({DATE_WITH_MONTH_NAME})$",
}


class Names(NamedTuple):
    """Text that may differ on every row, and therefore stays in Arrow."""

    codes: Ints
    distinct: pa.Array

    @property
    def given(self) -> Mask:
        return to_mask(pc.not_equal(self.distinct, ""))[self.codes]

    def column(self) -> Column[str]:
        return Column(self.codes, self.distinct.to_pylist())


class Hands:
    def __init__(self, log: Log, cells: pa.RecordBatch) -> None:
        self.log = log
        self.cells = cells
        self.lines: Ints = cells["line"].to_numpy()
        self._names: dict[str, Names] = {}
        self._amounts: dict[str, Column[Amount | Flaw | None]] = {}

    def __len__(self) -> int:
        return len(self.lines)

    def text(self, field: str) -> pa.Array:
        return self.log.layout.cells(self.cells, field)

    def names(self, field: str) -> Names:
        if field not in self._names:
            codes, written = self._encoded(field)
            trimmed = trim_all(written)
            if not trimmed.equals(written):
                merged, trimmed = encode(trimmed)
                codes = merged[codes]
            self._names[field] = Names(codes, trimmed)
        return self._names[field]

    def amounts(self, field: str) -> Column[int | None]:
        read = self._read_amounts(field)
        units = [amount.units if isinstance(amount, Amount) else None for amount in read.values]
        return Column(read.codes, units)

    @cached_property
    def cards(self) -> CardLists:
        return read_card_lists(self.text("player_cards"), self.log.notation.cards)

    @cached_property
    def dealer_cards(self) -> CardLists:
        return read_card_lists(self.text("dealer_cards"), self.log.notation.cards)

    @cached_property
    def decisions(self) -> Column[Decisions]:
        return self._read_decisions.map(lambda read: () if isinstance(read, Flaw) else read)

    @cached_property
    def results(self) -> Column[Result | None]:
        return self._read_results.map(lambda read: None if isinstance(read, Flaw) else read)

    @cached_property
    def times(self) -> Times:
        clock, dates = self._read_times["time"], self._read_times["date"]
        return clock.on(dates) if self.log.has("date") else clock

    @cached_property
    def currencies(self) -> Column[str]:
        def of_row(named: str, *signs: str) -> str:
            return currency_named(named) or next(filter(None, signs), self.log.notation.currency)

        return judge(of_row, self.names("currency").column(), *map(self._signs, ("bet", "payout")))

    @cached_property
    def rounds(self) -> Ints:
        """Each row's round, numbered from 0. A row that cannot name its round stands alone."""
        names = [self.names(field).codes for field in ("table", "shoe", "round")]
        lost = ~self.names("round").given | (self._spoilt("round") != 0)
        return split_at_pauses(group(*names, each_alone(lost)), self.times)

    @cached_property
    def flaws(self) -> dict[str, Ints]:
        """For each field that has any, the flaw of its cell on each row, or 0."""
        found: dict[str, Ints] = {}
        for field, flaws in self._find_flaws():
            if flaws.any():
                found[field] = (
                    np.where(found[field], found[field], flaws) if field in found else flaws
                )
        return found

    @cached_property
    def unreadable(self) -> Mask:
        return np.asarray(np.any([self.cells["flaw"].to_numpy(), *self.flaws.values()], axis=0))

    def _find_flaws(self) -> Iterator[tuple[str, Ints]]:
        yield "round", ~self.names("round").given * Flaw.NO_ROUND
        for field in filter(self.log.has, _IDS):
            yield field, self._spoilt(field)
        yield "player_cards", self.cards.flaws[self.cards.cell]
        yield "dealer_cards", self.dealer_cards.flaws[self.dealer_cards.cell]
        yield "decisions", self._read_decisions.numbers(_flaw_of)
        yield "result", self._read_results.numbers(_flaw_of)
        for field, times in self._read_times.items():
            yield field, times.unreadable * Flaw.NOT_A_TIME
        for field in self.log.layout.amounts:
            yield field, self._read_amounts(field).numbers(_flaw_of)
            if not field.endswith("payout"):
                yield field, self.amounts(field).numbers(lambda n: Flaw.NEGATIVE * ((n or 0) < 0))
            yield field, judge(_other_currency, self._signs(field), self.currencies).numbers(int)
        for field, empty in self._needed_but_empty():
            yield field, empty * Flaw.EMPTY

    def _needed_but_empty(self) -> Iterator[tuple[str, Mask]]:
        def empty(field: str) -> Mask:
            return self.amounts(field).where(lambda units: units is None)

        played = self.results.where(lambda result: result is not Result.VOID)
        no_result = self.results.where(lambda result: result is None)
        yield "player_cards", played & (self.cards.count == 0)
        if not self.log.has_money:
            yield "result", no_result
            return
        yield "bet", played & empty("bet")
        yield "payout", played & empty("payout")
        if self.log.basis is Basis.WINNINGS:
            yield "result", no_result & self.amounts("payout").where(lambda units: units == 0)
        for field in self.log.layout.amounts:
            if self.log.has(payout := f"{field}_payout"):
                yield payout, played & self.amounts(field).where(bool) & empty(payout)

    def _spoilt(self, field: str) -> Ints:
        codes, names = self.names(field)
        flaws = np.zeros(len(names), np.int64)
        for flaw, pattern in _SPOILT_IDS.items():
            flaws[to_mask(pc.match_substring_regex(names, pattern))] = flaw
        return flaws[codes]

    def _encoded(self, field: str) -> tuple[Ints, pa.Array]:
        if self.log.has(field):
            return encode(self.text(field))
        return np.zeros(len(self), np.int64), pa.array([""])

    def _read(self, field: str, read: Callable[[str], T]) -> Column[T]:
        codes, cells = self._encoded(field)
        return Column(codes, [read(cell) for cell in cells.to_pylist()])

    def _read_amounts(self, field: str) -> Column[Amount | Flaw | None]:
        if field not in self._amounts:
            mark = self.log.notation.decimal
            self._amounts[field] = self._read(field, lambda cell: read_amount(cell, mark))
        return self._amounts[field]

    def _signs(self, field: str) -> Column[str]:
        return self._read_amounts(field).map(lambda a: a.currency if isinstance(a, Amount) else "")

    @cached_property
    def _read_decisions(self) -> Column[Decisions | Flaw]:
        return self._read("decisions", lambda cell: read_decisions(cell, self.log.has("insurance")))

    @cached_property
    def _read_results(self) -> Column[Result | Flaw | None]:
        return self._read("result", read_result)

    @cached_property
    def _read_times(self) -> dict[str, Times]:
        order = self.log.notation.date_order
        return {field: read_times(*self._encoded(field), order) for field in ("time", "date")}


def _flaw_of(read: object) -> int:
    return read if isinstance(read, Flaw) else 0


def _other_currency(sign: str, currency: str) -> int:
    # A bare $ or kr stands for several currencies, so it contradicts no code.
    vague = len(sign) < 3 and currency.isalpha() and currency not in ("EUR", "GBP", "CHF")
    return Flaw.OTHER_CURRENCY if sign not in ("", currency) and not vague else 0
