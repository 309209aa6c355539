"""All that the checks need to know of some rows, as columns of which any rows can be taken."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from operator import attrgetter
from typing import Any

import numpy as np

from auditor.base.cards import Card, Cards, Values, values_of
from auditor.base.columns import (
    Column,
    Ints,
    Mask,
    anywhere,
    each_alone,
    group,
    one_of_each,
    zeros,
)
from auditor.base.money import smallest_unit
from auditor.base.vocabulary import Decisions, Result
from auditor.checks.seating import Seating
from auditor.game.rules import Rulebook, Rules
from auditor.logs.cells.amounts import Amount, Amounts
from auditor.logs.layout import side_bets_among
from auditor.logs.table.hands import Hands
from auditor.logs.table.log import Log
from auditor.logs.table.rows import Row, rows_at

_NO_CARD = Card(0)


@dataclass(frozen=True)
class Bets:
    """What a log records of whole rounds, and how their rows are seated."""

    log: Log
    fetch: Callable[[Ints], Iterable[Row]]
    """It returns the plain rows for some `origins`."""
    origins: Ints
    rules: Column[Rules]
    # These group the rows, as the attributes of `Hands` with the same names do.
    rounds: Ints
    boxes: Ints
    seats: Ints
    hands: Ints
    # These are codes of names, and 0 where a row gives none.
    seat_names: Ints
    hand_names: Ints
    players: Ints
    lines: Ints
    coins: Column[int]
    amounts: Mapping[str, Amounts]
    values: Column[Values]
    first_cards: Column[Card]
    second_cards: Column[Card]
    decisions: Column[Decisions]
    results: Column[Result | None]
    totals: Column[Card | None]
    dealer_totals: Column[Card | None]
    dealer_origins: Ints
    """This and the next two are of the round. The origin is -1 if no row shows the dealer."""
    dealer_values: Column[Values]
    up_cards: Column[Card]
    own_dealer_values: Column[Values]
    """These are the dealer's cards on the row itself, or else those of its round."""
    damaged: Mask
    # These are explained in `Seating` and `SeatRows`.
    in_play: Mask
    seated: Mask
    void: Mask
    whole: Mask
    hand_count: Ints
    other_hand: Ints
    dealer_in_doubt: Mask

    def __len__(self) -> int:
        return len(self.origins)

    @staticmethod
    def of_part(hands: Hands, seating: Seating, rulebook: Rulebook) -> "Bets":
        """Return the bets of one part of a log."""

        def names(field: str) -> Ints:
            codes, _, given = hands.names(field)
            return (codes + 1) * given if given.any() else zeros(len(hands))

        return Bets(
            log=hands.log,
            fetch=partial(rows_at, hands),
            rules=hands.names("table").column().map(rulebook.at),
            rounds=hands.rounds,
            boxes=hands.boxes,
            seats=hands.seats,
            seat_names=names("seat"),
            hand_names=names("hand"),
            players=names("player"),
            lines=hands.lines,
            coins=hands.currencies.map(smallest_unit),
            amounts=_of_one_type({field: hands.amounts(field) for field in hands.log.layout.sums}),
            values=hands.cards.values,
            first_cards=hands.cards.first,
            second_cards=hands.cards.nth(1),
            decisions=hands.decisions,
            results=hands.results,
            totals=hands.stated_totals["player"],
            dealer_totals=hands.stated_totals["dealer"],
            damaged=hands.unreadable,
            **_seated(seating, hands.dealer_cards.values, hands.dealer_cards.first),
        )

    @staticmethod
    def of_rows(
        rows: Sequence[Row], rounds: Ints, seating: Seating, log: Log, rulebook: Rulebook
    ) -> "Bets":
        """Return the bets of rows that were put together from several logs."""

        def column(field: str) -> Column[Any]:
            return Column.listing(map(attrgetter(field), rows))

        def names(field: str) -> Ints:
            return (column(field).codes + 1) * column(field).where()

        sums = [row.amounts for row in rows]
        amounts = {
            field: Amounts.of([_amount(each.get(field)) for each in sums])
            for field in dict.fromkeys(chain(log.layout.sums, *sums))
        }
        cards, dealer_cards = column("cards"), column("dealer_cards")
        boxes = group(rounds, names("seat"))
        return Bets(
            log=log,
            fetch=Column(np.arange(len(rows)), rows).at,
            rules=column("table").map(rulebook.at),
            rounds=rounds,
            boxes=boxes,
            seats=group(boxes, each_alone(names("seat") == 0)),
            seat_names=names("seat"),
            hand_names=names("hand"),
            players=names("player"),
            lines=np.array([row.line for row in rows]),
            coins=column("coin"),
            amounts=_of_one_type(amounts),
            values=cards.map(values_of),
            first_cards=cards.map(partial(_nth, 0)),
            second_cards=cards.map(partial(_nth, 1)),
            decisions=column("decisions"),
            results=column("result"),
            totals=column("total"),
            dealer_totals=column("dealer_total"),
            damaged=column("damage").where(),
            **_seated(seating, dealer_cards.map(values_of), dealer_cards.map(partial(_nth, 0))),
        )

    def take(self, rows: Ints) -> "Bets":
        """Return some of the bets. A row may be taken more than once."""
        taken: dict[str, Any] = {
            name: column.take(rows)
            for name, column in vars(self).items()
            if isinstance(column, Column | np.ndarray)
        }
        amounts = {field: column.take(rows) for field, column in self.amounts.items()}
        return replace(self, amounts=amounts, **taken)

    def units(self, field: str) -> Ints:
        """Return a column of amounts in units, with 0 where the log gives none."""
        return self.amounts[field].units

    @property
    def side_bets(self) -> list[str]:
        """The names of the side bets."""
        return side_bets_among(self.amounts)

    def rows(self, rows: Ints) -> list[Row]:
        """Return some rows as plain values."""
        return list(self.fetch(self.origins[rows]))

    def dealer_cards(self, rows: Ints) -> list[Cards]:
        """Return the dealer's cards in the rounds of some rows."""
        origins = self.dealer_origins[rows]
        shown = {row.at: row.dealer_cards for row in self.fetch(np.unique(origins[origins >= 0]))}
        return [shown.get(origin, ()) for origin in origins.tolist()]

    def openings(self, rows: Mask) -> Ints:
        """Return the row that stands first in each round that has one of these rows."""
        near = np.flatnonzero(anywhere(rows, self.rounds))
        near = near[np.argsort(self.lines[near], kind="stable")]
        return near[one_of_each(self.rounds[near])]


def _seated(seating: Seating, values: Column[Values], up_cards: Column[Card]) -> dict[str, Any]:
    """Return the fields that follow from the seating, given the dealer's cards on each row."""
    rows, lists_any = seating.dealer_rows, up_cards.where(lambda card: card.rank)
    unseen = np.flatnonzero(rows < 0)
    of_round = values.take(rows).replaced(unseen, Column.repeating((), len(unseen)))
    names = ("hands", "hand_count", "in_play", "seated", "void", "whole", "other_hand")
    return {name: getattr(seating, name) for name in (*names, "dealer_in_doubt")} | {
        "origins": np.arange(len(rows)),
        "dealer_origins": rows,
        "dealer_values": of_round,
        "up_cards": up_cards.take(rows).replaced(unseen, Column.repeating(_NO_CARD, len(unseen))),
        "own_dealer_values": Column(
            np.where(lists_any, values.codes, of_round.codes), of_round.values
        ),
    }


def _of_one_type(amounts: Mapping[str, Amounts]) -> Mapping[str, Amounts]:
    """Make all columns Python's integers if one is, so that no sum is cut to 64 bits."""
    if all(column.units.dtype == np.int64 for column in amounts.values()):
        return amounts
    return {name: each._replace(units=each.units.astype(object)) for name, each in amounts.items()}


def _amount(units: int | None) -> Amount | None:
    return None if units is None else Amount(units)


def _nth(position: int, cards: Cards) -> Card:
    return cards[position] if position < len(cards) else _NO_CARD
