"""Parse one part of a hand log into typed columns, with a row for each bet on a hand."""

from collections.abc import Iterable, Iterator
from copy import copy

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.cards import Card, Cards, begins
from auditor.base.columns import (
    Column,
    Ints,
    Mask,
    anywhere,
    each_alone,
    encode,
    first_among,
    first_where,
    group,
    group_sizes,
    highest,
    judge,
    lowest,
    members,
)
from auditor.base.money import as_net
from auditor.base.threads import lazy
from auditor.base.vocabulary import Basis, Decision, Decisions, Result
from auditor.logs.cells.amounts import AmountCells, Amounts, currency_named
from auditor.logs.cells.card_lists import DECK, CardLists, read_card_lists
from auditor.logs.cells.cards import dealer_stand_in, read_dealer_total, read_total, read_up_card
from auditor.logs.cells.decisions import read_decisions, read_result, takes_insurance
from auditor.logs.cells.flaws import OF_MISSING_EVENTS, RAGGED, Flaw, flaw_of
from auditor.logs.cells.times import Has, Times
from auditor.logs.fields import Content, fields_holding, payout_of
from auditor.logs.table.log import Log
from auditor.logs.table.rounds import (
    Steps,
    numbering_started_again,
    other_cards_after_a_pause,
    round_numbers,
    split_by_time,
)
from auditor.logs.table.typed import Damage, Names, TypedCells


class Hands(TypedCells):
    """The rows of one part of a log. Each column is parsed when first asked for."""

    def __init__(self, log: Log, cells: pa.RecordBatch) -> None:
        super().__init__(log, cells)
        self._written_amounts: dict[str, Amounts] = {}
        self._amounts: dict[str, Amounts] = {}
        self.shared: Mask = np.zeros(len(self), np.bool_)
        """On these rows the players at a seat share the deal, and each then plays alone."""

    def sharing(self, shared: Mask) -> "Hands":
        """Return the same rows, given on which of them the players share their seats."""
        hands = copy(self)
        hands.shared = shared
        for grouping in ("own_seats", "boxes", "seats", "hands", "hand_count", "repeats_a_bettor"):
            vars(hands).pop(grouping, None)
        return hands

    def amounts(self, field: str) -> Amounts:
        """Return a column of amounts, as the mapping says that they are meant."""
        if field not in self._amounts:
            self._amounts[field] = self._as_meant(field)
        return self._amounts[field]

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
        given = up_cards.where()
        first = first_where(given, self.rounds)
        up_cards = up_cards.take(np.where(given | (first < 0), np.arange(len(self)), first))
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
        return {
            field: read_card_lists(self.text(field), self.log.notation.cards, of_dealer)
            for field, of_dealer in (("player_cards", False), ("dealer_cards", True))
        }

    @lazy
    def face_down(self) -> Mask:
        """The rows that show the dealer's hole card face down."""
        listed = self._listed["dealer_cards"]
        return np.asarray((listed.flaws == Flaw.FACE_DOWN) & (listed.lengths > 0))[listed.cell]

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
        """Each row's decisions, or none if its cell cannot be read."""
        return self._read_decisions.map(lambda read: () if isinstance(read, Flaw) else read)

    @lazy
    def results(self) -> Column[Result | None]:
        """Each row's result word, or None if it has none that can be read."""
        return self._read_results.map(lambda read: None if isinstance(read, Flaw) else read)

    @lazy
    def currencies(self) -> Column[str]:
        """Each row's currency, from its own column, its amounts or the rest of the log."""

        def of_row(named: str, *signs: str) -> str:
            return currency_named(named) or next(filter(None, signs), self.log.notation.currency)

        signs = (self._as_written(field).currencies for field in ("bet", "payout"))
        return judge(of_row, self.names("currency").column(), *signs)

    @lazy
    def rounds(self) -> Ints:
        """Each row's round, as a number."""
        likeness = self._listed["dealer_cards"].cell
        return split_by_time(self.round_names, self.times, likeness, self._begin_another_round)

    def _begin_another_round(self, steps: Steps) -> Mask:
        listed = self._listed["dealer_cards"]

        def fit(ones: Ints, others: Ints) -> Mask:
            cards = (Column.listing(listed.at(rows)) for rows in (ones, others))
            fitting = judge(
                lambda one, other: begins(one, other) or begins(other, one), *cards
            ).where()
            for stated in (self.stated_totals["dealer"], self._read_totals["up_card"]):
                fitting &= judge(_fit, stated.take(ones), stated.take(others)).where()
            return fitting

        codes, names, _ = self.names("round")
        prefixes, numbers = round_numbers(names)
        rows, own = steps.rows, codes[steps.rows]
        series = group(
            self.tables.codes[rows], self.names("shoe").codes[rows], encode(prefixes)[0][own]
        )
        restarts = numbering_started_again(steps, series, numbers[own])
        return restarts | other_cards_after_a_pause(steps, listed.count, fit)

    @lazy
    def placed(self) -> Times:
        """Each row's moment, where a round with no date is on the gaming day given for the log."""
        if self.log.day_begins is None:
            return self.times
        undated = ~anywhere(self.times.has & Has.DATE != 0, self.rounds)
        return self.times.on_gaming_day(self.log.day_begins, undated)

    @lazy
    def own_seats(self) -> Ints:
        """A number for each row's `Row.own_seat`, or 0 if it has none."""
        codes, _, given = self.names("seat")
        if self.shared.any():
            players = self.names("player")
            codes = group(codes, players.codes * self.shared)
            given = given & (players.given | ~self.shared)
        return (codes + 1) * given

    @lazy
    def boxes(self) -> Ints:
        """The rows grouped by round and seat. Those of a round that name no seat are one group."""
        return group(self.rounds, self.own_seats)

    @lazy
    def seats(self) -> Ints:
        """The rows grouped by round and seat. A row that names no seat is a seat of its own."""
        seated = self.own_seats > 0
        return self.boxes if seated.all() else group(self.boxes, each_alone(~seated))

    @lazy
    def hands(self) -> Ints:
        """The rows grouped by hand: by its number, or by its cards where it has none."""
        numbers = self.names("hand")
        return group(self.seats, numbers.codes, self.cards.values.codes * ~numbers.given)

    @lazy
    def hand_count(self) -> Ints:
        """For each row, how many hands its seat has."""
        return members(self.hands, self.seats)

    @lazy
    def repeats_a_bettor(self) -> Mask:
        """The rows that share their hand and their player, or their lack of one, with another."""
        rows = group_sizes(self.hands) > 1
        rows[rows] = group_sizes(group(self.hands[rows], self.names("player").codes[rows])) > 1
        return rows

    @lazy
    def dealer_rows(self) -> Ints:
        """For each row, the row of its round that lists the most of the dealer's cards."""
        rows = len(self)
        # The count and the row are packed into one number, so that the highest names its row.
        fullest: Ints = highest(self.dealer_cards.count * rows + np.arange(rows), self.rounds)
        return (fullest % rows).take(self.rounds)

    @lazy
    def first_rows(self) -> Ints:
        """For each row, the row of its round that stands first in the file."""
        return first_where(
            self.lines == lowest(self.lines, self.rounds).take(self.rounds), self.rounds
        )

    @lazy
    def opens_round(self) -> Mask:
        """The rows that stand first in their rounds."""
        first: Mask = self.first_rows == np.arange(len(self))
        return first

    def of_round(self, field: str) -> Names:
        """Return each row's own name, or else the one at its round's first seat that gives any.

        The order of the rows plays no part, and a row that cannot be read lends no name.
        """
        names = self.names(field)
        lacking = anywhere(~names.given, self.rounds)
        lenders = np.flatnonzero(lacking & names.given & ~self.unreadable)
        if not len(lenders):
            return names
        keys = pa.table({each: self.names(each).at(lenders) for each in ("seat", "hand", field)})
        order = pc.sort_indices(keys, [(each, "ascending") for each in keys.column_names])
        lender = first_among(lenders[order.to_numpy()], self.rounds)[self.rounds]
        rows = np.where(names.given | (lender < 0), np.arange(len(self)), lender)
        return Names(names.codes[rows], names.distinct, names.given[rows])

    @lazy
    def unreadable(self) -> Mask:
        """The rows that have a flaw as a whole or in any cell."""
        return np.asarray(np.any([self.ragged, *self.flaws.values()], axis=0))

    @lazy
    def unplayable(self) -> Mask:
        """The unreadable rows that cannot be replayed. Any other bad cell costs only its checks."""
        if not self.unreadable.any():
            return self.unreadable
        rows = self._lacks_play | self.spoilt(*fields_holding(Content.ID)) | ~self.cards.dealt
        # A word that is unknown may say that the hand is void, unless money moved on it.
        payouts, stakes = self.amounts("payout"), self.amounts("bet").units
        moved = payouts.given & (as_net(payouts.units, stakes, self.log.basis, loss=0) != 0)
        rows |= self._read_results.among(Flaw.NOT_A_RESULT) & ~moved
        return rows & self.unreadable

    @lazy
    def _slipped(self) -> Mask:
        """The rows that are flawed as a whole, so that their cells may be in the wrong columns."""
        return np.isin(self.cells["flaw"].to_numpy(), RAGGED)

    @property
    def _lacks_play(self) -> Mask:
        """The rows whose cards or decisions cannot be trusted, although they can be read."""
        return self.ragged

    @lazy
    def hides_the_dealer(self) -> Mask:
        """The unreadable rows that may hold more of the dealer's hand than can be read."""
        by_total = self.spoilt("dealer_total") & (self.dealer_cards.count < 2)
        return self._slipped | self.spoilt("dealer_cards") | by_total

    def spoilt(self, *fields: str) -> Mask:
        """Return the rows on which a cell of one of these fields is unreadable."""
        rows = np.zeros(len(self), np.bool_)
        for field in self.flaws.keys() & fields:
            rows |= self.flaws[field] != 0
        return rows

    @lazy
    def lacks_events(self) -> Mask:
        """The rows of an event log whose bet, cards or payout the log does not hold."""
        return np.isin(self.cells["flaw"].to_numpy(), OF_MISSING_EVENTS)

    def damage_at(self, rows: Ints) -> list[Damage]:
        """Return why each of some unreadable rows is so."""
        return self.damages(rows, {field: found[rows] for field, found in self.flaws.items()})

    def find_flaws(self) -> Iterable[tuple[str, Ints]]:
        """Yield the flaws of the cards, decisions, results and amounts as well."""
        yield from super().find_flaws()
        for field, listed in self._listed.items():
            yield field, (listed.flaws * (listed.lengths == 0))[listed.cell]
        for field in filter(self.log.has, ("player_total", "dealer_total", "up_card")):
            yield field, self._read_totals[field].numbers(flaw_of)
        yield "decisions", self._read_decisions.numbers(flaw_of)
        yield "result", self._read_results.numbers(flaw_of)
        for field in self.log.layout.amounts:
            amounts = self.amounts(field)
            yield field, amounts.flaws
            if not field.endswith("payout"):
                yield field, (amounts.units < 0) * Flaw.NEGATIVE
            if any(amounts.currencies.values):
                flaws = judge(_other_currency, amounts.currencies, self.currencies)
                yield field, flaws.numbers(int)
        for field, empty in self._needed_but_empty():
            yield field, empty * Flaw.EMPTY

    def _needed_but_empty(self) -> Iterator[tuple[str, Mask]]:
        played, no_result = ~self.results.among(Result.VOID), self.results.among(None)
        yield self.log.layout.play[0], played & (self.cards.count == 0)
        if not self.log.has_money:
            yield "result", no_result
            return
        payouts = self.amounts("payout")
        settled = payouts.given
        if self.log.mapping.sums_seats:
            settled = anywhere(settled, group(self.seats, self.names("player").codes))
        yield "bet", played & ~self.amounts("bet").given
        yield "payout", played & ~settled
        if self.log.basis is Basis.WINNINGS:
            yield "result", no_result & payouts.given & (payouts.units == 0)
        for field in self.log.layout.amounts:
            if self.log.has(payout := payout_of(field)):
                staked = played & (self.amounts(field).units != 0)
                yield payout, staked & ~self.amounts(payout).given

    def _as_meant(self, field: str) -> Amounts:
        mapping, amounts = self.log.mapping, self._as_written(field)
        if mapping.minor_units:
            amounts = amounts.from_minor_units(self.currencies)
        if field == "bet" and mapping.bet_includes_double:
            doubles = self.amounts("double")
            halved = ~doubles.given & self.decisions.where(lambda made: Decision.DOUBLE in made)
            opening = np.where(halved, amounts.units // 2, amounts.units - doubles.units)
            return amounts._replace(units=opening * amounts.given)
        if field == "insurance" and mapping.insurance_is_half_bet:
            insured = self.read("decisions", takes_insurance).where()
            halves = np.where(insured, self.amounts("bet").units // 2, 0)
            return amounts._replace(units=halves, given=np.ones(len(self), np.bool_))
        return amounts

    def _as_written(self, field: str) -> Amounts:
        if field not in self._written_amounts:
            codes, cells = self.encoded(field)
            read = AmountCells(cells).read(self.log.notation.decimal)
            self._written_amounts[field] = read.take(codes)
        return self._written_amounts[field]

    @lazy
    def _read_decisions(self) -> Column[Decisions | Flaw]:
        return self.read("decisions", lambda cell: read_decisions(cell, self.log.has("insurance")))

    @lazy
    def _read_results(self) -> Column[Result | Flaw | None]:
        return self.read("result", read_result)


def _fit(one: Card | Flaw | None, other: Card | Flaw | None) -> bool:
    return not (isinstance(one, Card) and isinstance(other, Card)) or one.could_be(other)


def _as_cards(read: Card | Flaw | None) -> Cards:
    return (read,) if isinstance(read, Card) else ()


def _first_card(*read: Card | Flaw | None) -> Card | None:
    return next((each for each in read if isinstance(each, Card)), None)


def _other_currency(sign: str, currency: str) -> int:
    # A bare $ or kr stands for several currencies, so it contradicts no code.
    vague = len(sign) < 3 and currency.isalpha() and currency not in ("EUR", "GBP", "CHF")
    return Flaw.OTHER_CURRENCY if sign not in ("", currency) and not vague else 0
