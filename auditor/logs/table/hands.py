"""One part of a hand log as typed columns, with a row for each bet on a hand."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

import numpy as np
import pyarrow as pa

from auditor.base.cards import Card, Cards
from auditor.base.columns import Column, Ints, Mask, anywhere, each_alone, first_where, group, judge
from auditor.base.threads import lazy
from auditor.base.vocabulary import Basis, Decision, Decisions, Result
from auditor.logs.cells.amounts import Amount, currency_named, from_minor_units, read_amount
from auditor.logs.cells.card_lists import DECK, CardLists, read_card_lists
from auditor.logs.cells.decisions import read_decisions, read_result, takes_insurance
from auditor.logs.cells.flaws import Flaw
from auditor.logs.cells.totals import dealer_stand_in, read_dealer_total, read_total, read_up_card
from auditor.logs.events.timeline import Timeline
from auditor.logs.fields import FIELDS
from auditor.logs.table.log import Log
from auditor.logs.table.rounds import split_at_pauses
from auditor.logs.table.typed import TypedCells

T = TypeVar("T")


class Hands(TypedCells):
    timeline: Timeline | None = None
    """The events that the hands were made from, if they were."""

    def __init__(self, log: Log, cells: pa.RecordBatch) -> None:
        super().__init__(log, cells)
        self._written_amounts: dict[str, Column[Amount | Flaw | None]] = {}
        self._amounts: dict[str, Column[Amount | Flaw | None]] = {}

    def amounts(self, field: str) -> Column[int | None]:
        """In units; None where the cell is empty or unreadable."""
        mapping = self.log.mapping
        if field == "bet" and mapping.bet_includes_double:
            return judge(_opening_bet, self._units(field), self._units("double"), self.decisions)
        if field == "insurance" and mapping.insurance_is_half_bet:
            insured = self.read("decisions", takes_insurance)
            return judge(lambda bet, taken: (bet or 0) // 2 * taken, self.amounts("bet"), insured)
        return self._units(field)

    @lazy
    def cards(self) -> CardLists:
        """The player's cards, or his total on a row that lists none."""
        listed = self._listed["player_cards"]
        if not self.log.has("player_total"):
            return listed
        alone = self._read_totals["player_total"].map(_as_cards)
        return listed.replaced(listed.blank, alone)

    @lazy
    def dealer_cards(self) -> CardLists:
        """The dealer's cards, or his up-card and total in a round that lists none."""
        listed = self._listed["dealer_cards"]
        if not self.log.has("dealer_total"):
            return listed
        up_cards = self._read_totals["up_card"]
        up_cards = self._over_round(up_cards, up_cards.where(bool))
        known = judge(dealer_stand_in, up_cards, self._read_totals["dealer_total"])
        return listed.replaced(~anywhere(~listed.blank, self.rounds), known)

    @lazy
    def stated_totals(self) -> dict[str, Column[Card | None]]:
        """The totals that the log gives for the `player` and the `dealer`, wherever they stand."""
        return {side: self._stated_total(side) for side in ("player", "dealer")}

    def _stated_total(self, side: str) -> Column[Card | None]:
        listed = self._listed[f"{side}_cards"]
        behind_cards = Column(listed.totals[listed.cell], (None, *DECK[1:]))
        if not self.log.has(f"{side}_total"):
            return behind_cards
        return judge(_first_card, self._read_totals[f"{side}_total"], behind_cards)

    @lazy
    def _listed(self) -> dict[str, CardLists]:
        fields = ("player_cards", "dealer_cards")
        return {each: read_card_lists(self.text(each), self.log.notation.cards) for each in fields}

    @lazy
    def _read_totals(self) -> dict[str, Column[Card | Flaw | None]]:
        return {
            "player_total": self.read("player_total", read_total),
            "dealer_total": self.read("dealer_total", read_dealer_total),
            "up_card": self.read(
                "up_card", lambda cell: read_up_card(cell, self.log.notation.cards)
            ),
        }

    @lazy
    def decisions(self) -> Column[Decisions]:
        return self._read_decisions.map(lambda read: () if isinstance(read, Flaw) else read)

    @lazy
    def results(self) -> Column[Result | None]:
        return self._read_results.map(lambda read: None if isinstance(read, Flaw) else read)

    @lazy
    def currencies(self) -> Column[str]:
        def of_row(named: str, *signs: str) -> str:
            return currency_named(named) or next(filter(None, signs), self.log.notation.currency)

        return judge(of_row, self.names("currency").column(), *map(self._signs, ("bet", "payout")))

    @lazy
    def rounds(self) -> Ints:
        """Each row's round, as a number."""
        return split_at_pauses(
            self.round_names, self.times, self._listed["dealer_cards"].cell, self.log.notation.zone
        )

    @lazy
    def seats(self) -> Ints:
        """Each row's seat in its round, as a number. A row that names none is a seat of its own."""
        seats = self.names("seat")
        return group(self.rounds, seats.codes, each_alone(~seats.given))

    @property
    def for_ids(self) -> "Hands":
        """The same rows, read from the columns that finding ids are made of."""
        return self if self.log.layout.for_ids is None else self._for_ids

    @lazy
    def _for_ids(self) -> "Hands":
        layout = self.log.layout.for_ids or self.log.layout
        kept = [
            name for name in self.cells.schema.names if name in layout.fields or name not in FIELDS
        ]
        return Hands(replace(self.log, layout=layout), self.cells.select(kept))

    def of_round(self, field: str) -> Column[str]:
        """A name that holds for a whole round, and may be written on one of its rows only."""
        names = self.names(field)
        return self._over_round(names.column(), names.given)

    def _over_round(self, column: Column[T], given: Mask) -> Column[T]:
        first = first_where(given, self.rounds)
        return column.take(np.where(given | (first < 0), np.arange(len(self)), first))

    @lazy
    def unreadable(self) -> Mask:
        return np.asarray(np.any([self.ragged, *self.flaws.values()], axis=0))

    def find_flaws(self) -> Iterable[tuple[str, Ints]]:
        yield from super().find_flaws()
        for field, listed in self._listed.items():
            yield field, listed.flaws[listed.cell]
        for field in filter(self.log.has, ("player_total", "dealer_total", "up_card")):
            yield field, self._read_totals[field].numbers(_flaw_of)
        yield "decisions", self._read_decisions.numbers(_flaw_of)
        yield "result", self._read_results.numbers(_flaw_of)
        for field in self.log.layout.amounts:
            yield field, self._read_amounts(field).numbers(_flaw_of)
            if not field.endswith("payout"):
                yield field, self.amounts(field).numbers(lambda n: Flaw.NEGATIVE * ((n or 0) < 0))
            if any(self._signs(field).values):
                yield (
                    field,
                    judge(_other_currency, self._signs(field), self.currencies).numbers(int),
                )
        for field, empty in self._needed_but_empty():
            yield field, empty * Flaw.EMPTY

    def _needed_but_empty(self) -> Iterator[tuple[str, Mask]]:
        def empty(field: str) -> Mask:
            return self.amounts(field).where(lambda units: units is None)

        played = self.results.where(lambda result: result is not Result.VOID)
        no_result = self.results.where(lambda result: result is None)
        yield self.log.layout.play[0], played & (self.cards.count == 0)
        if not self.log.has_money:
            yield "result", no_result
            return
        unsettled = empty("payout")
        if self.log.mapping.sums_seats:
            unsettled = ~anywhere(~unsettled, group(self.seats, self.names("player").codes))
        yield "bet", played & empty("bet")
        yield "payout", played & unsettled
        if self.log.basis is Basis.WINNINGS:
            yield "result", no_result & self.amounts("payout").where(lambda units: units == 0)
        for field in self.log.layout.amounts:
            if self.log.has(payout := f"{field}_payout"):
                yield payout, played & self.amounts(field).where(bool) & empty(payout)

    def _units(self, field: str) -> Column[int | None]:
        read = self._read_amounts(field)
        units = [amount.units if isinstance(amount, Amount) else None for amount in read.values]
        return Column(read.codes, units)

    def _read_amounts(self, field: str) -> Column[Amount | Flaw | None]:
        if field not in self._amounts:
            amounts = self._amounts_as_written(field)
            if self.log.mapping.minor_units:
                amounts = judge(from_minor_units, amounts, self.currencies)
            self._amounts[field] = amounts
        return self._amounts[field]

    def _amounts_as_written(self, field: str) -> Column[Amount | Flaw | None]:
        if field not in self._written_amounts:
            mark = self.log.notation.decimal
            self._written_amounts[field] = self.read(field, lambda cell: read_amount(cell, mark))
        return self._written_amounts[field]

    def _signs(self, field: str) -> Column[str]:
        return self._amounts_as_written(field).map(
            lambda a: a.currency if isinstance(a, Amount) else ""
        )

    @lazy
    def _read_decisions(self) -> Column[Decisions | Flaw]:
        return self.read("decisions", lambda cell: read_decisions(cell, self.log.has("insurance")))

    @lazy
    def _read_results(self) -> Column[Result | Flaw | None]:
        return self.read("result", read_result)


def _flaw_of(read: object) -> int:
    return read if isinstance(read, Flaw) else 0


def _as_cards(read: Card | Flaw | None) -> Cards:
    return (read,) if isinstance(read, Card) else ()


def _first_card(*read: Card | Flaw | None) -> Card | None:
    return next((each for each in read if isinstance(each, Card)), None)


def _opening_bet(whole: int | None, double: int | None, decisions: Decisions) -> int | None:
    if whole is None or (double is None and Decision.DOUBLE not in decisions):
        return whole
    return whole // 2 if double is None else whole - double


def _other_currency(sign: str, currency: str) -> int:
    # A bare $ or kr stands for several currencies, so it contradicts no code.
    vague = len(sign) < 3 and currency.isalpha() and currency not in ("EUR", "GBP", "CHF")
    return Flaw.OTHER_CURRENCY if sign not in ("", currency) and not vague else 0
