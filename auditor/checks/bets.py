"""All that the checks need to know of some rows, as columns of which any rows can be taken."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from operator import attrgetter
from typing import Any

import numpy as np

from auditor.base.cards import Card, Values, values_of
from auditor.base.columns import (
    Column,
    Ints,
    Mask,
    anywhere,
    each_alone,
    group,
    one_of_each,
    size,
    zeros,
)
from auditor.base.money import smallest_unit
from auditor.base.vocabulary import Decisions, Result
from auditor.checks.seating import Seating
from auditor.config.in_force import InForce
from auditor.game.rules import Rules
from auditor.game.settlement import Unchecked
from auditor.logs.cells.amounts import Amount, Amounts
from auditor.logs.cells.card_lists import RANK_BITS, CardLists
from auditor.logs.events.hands import EventHands
from auditor.logs.layout import side_bets_among
from auditor.logs.table.hands import Hands
from auditor.logs.table.log import Log
from auditor.logs.table.rows import Row, rows_at

_ALL_CARDS = 1 << 16


@dataclass(frozen=True)
class Bets:
    """What a log records of whole rounds, and how their rows are seated."""

    log: Log
    fetch: Callable[[Ints], Iterable[Row]]
    """Returns the plain rows for some `origins`."""
    origins: Ints
    rules: Column[Rules]
    possible_rules: Column[tuple[Rules, ...]]
    """The rules that a round may have been dealt under, where the log leaves that open."""
    # Groups of rows, as the attributes of `Hands` with the same names.
    rounds: Ints
    boxes: Ints
    seats: Ints
    hands: Ints
    # Codes of names, and 0 where a row gives none.
    seat_names: Ints
    logged_seats: Ints
    """The seats as logged. In `seat_names`, each player at a shared seat has his own."""
    players: Ints
    hand_names: Column[str]
    lines: Ints
    currencies: Column[str]
    amounts: Mapping[str, Amounts]
    values: Column[Values]
    cards: CardLists
    decisions: Column[Decisions]
    results: Column[Result | None]
    totals: Column[Card | None]
    dealer_totals: Column[Card | None]
    dealer_cards: CardLists
    """The round's, on each of its rows. So are the next three."""
    burnt_ranks: Ints
    """A bit for each rank that was seen among the burnt cards."""
    dealer_values: Column[Values]
    up_cards: Column[Card]
    own_dealer_values: Column[Values]
    """The dealer's cards on the row itself, or else those of its round."""
    dealt_before_void: Ints
    """How many of those the dealer had when the hand was voided. Only events show that."""
    damaged: Mask
    """The rows that cannot be replayed."""
    bad_cells: Mapping[str, Mask]
    """By field, the rows whose cell is unreadable. Such an amount is not given."""
    face_down: Mask
    # Explained in `Seating`.
    in_play: Mask
    seated: Mask
    void: Mask
    whole: Mask
    hand_count: Ints
    other_hand: Ints
    dealer_in_doubt: Mask
    money_hand: Column[int]
    """Which hand of a free split with no hand numbers is taken to hold the money."""
    why_unverified: Column[Unchecked | None]
    """Set where another reading of the round would make the payout wrong."""

    def __len__(self) -> int:
        return len(self.origins)

    @staticmethod
    def of_part(hands: Hands, seating: Seating, in_force: InForce) -> "Bets":
        """Return the bets of one part of a log."""

        def names(field: str) -> Ints:
            codes, _, given = hands.names(field)
            return (codes + 1) * given if given.any() else zeros(len(hands))

        rules, bad_cells = in_force.rules, {field: hands.spoilt(field) for field in hands.flaws}
        amounts = {field: hands.amounts(field) for field in hands.log.layout.sums}
        return Bets(
            log=hands.log,
            fetch=partial(rows_at, hands),
            rules=rules,
            possible_rules=in_force.possible,
            rounds=hands.rounds,
            boxes=hands.boxes,
            seats=hands.seats,
            seat_names=hands.own_seats,
            logged_seats=names("seat") if hands.shared.any() else hands.own_seats,
            hand_names=hands.names("hand").column(),
            players=names("player"),
            lines=hands.lines,
            currencies=hands.currencies,
            amounts=_of_one_type(_without(bad_cells, amounts), rules),
            values=hands.cards.values,
            cards=hands.cards,
            burnt_ranks=_burnt_ranks(hands),
            dealt_before_void=_dealt_before_void(hands, seating),
            decisions=hands.decisions,
            results=hands.results,
            totals=hands.stated_totals["player"],
            dealer_totals=hands.stated_totals["dealer"],
            damaged=hands.unplayable,
            bad_cells=bad_cells,
            face_down=hands.face_down,
            **_seated(seating, hands.dealer_cards),
        )

    @staticmethod
    def of_rows(
        rows: Sequence[Row], rounds: Ints, seating: Seating, log: Log, rules: Column[Rules]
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
        boxes = group(rounds, names("own_seat"))
        spoilt = {field for row in rows if row.damage for field in row.damage.fields}
        bad_cells = {field: np.array([row.spoils(field) for row in rows]) for field in spoilt}
        return Bets(
            log=log,
            fetch=Column(np.arange(len(rows)), rows).at,
            rules=rules,
            possible_rules=Column.repeating((), len(rows)),
            rounds=rounds,
            boxes=boxes,
            seats=group(boxes, each_alone(names("own_seat") == 0)),
            seat_names=names("own_seat"),
            logged_seats=names("seat"),
            hand_names=column("hand"),
            players=names("player"),
            lines=np.array([row.line for row in rows]),
            currencies=column("currency"),
            amounts=_of_one_type(_without(bad_cells, amounts), rules),
            values=column("cards").map(values_of),
            cards=CardLists.of(column("cards")),
            burnt_ranks=zeros(len(rows)),
            dealt_before_void=np.full(len(rows), _ALL_CARDS),
            decisions=column("decisions"),
            results=column("result"),
            totals=column("total"),
            dealer_totals=column("dealer_total"),
            damaged=~column("is_playable").where(),
            bad_cells=bad_cells,
            face_down=column("face_down").where(),
            **_seated(seating, CardLists.of(column("dealer_cards"))),
        )

    def take(self, rows: Ints) -> "Bets":
        """Return some of the bets. A row may be taken more than once."""
        taken: dict[str, Any] = {
            name: column.take(rows)
            for name, column in vars(self).items()
            if isinstance(column, Column | CardLists | np.ndarray)
        }
        amounts = {field: column.take(rows) for field, column in self.amounts.items()}
        bad_cells = {field: mask.take(rows) for field, mask in self.bad_cells.items()}
        return replace(self, amounts=amounts, bad_cells=bad_cells, **taken)

    def spoilt(self, *fields: str) -> Mask:
        """Return the rows on which a cell of one of these fields is unreadable."""
        masks = [self.bad_cells[field] for field in fields if field in self.bad_cells]
        return np.asarray(np.any([np.zeros(len(self), np.bool_), *masks], axis=0))

    def units(self, field: str) -> Ints:
        """Return a column of amounts in units, with 0 where the log gives none."""
        return self.amounts[field].units

    @property
    def hand_order(self) -> Ints:
        """A number for each row by which the hands of a seat sort as their names do."""
        names = sorted(self.hand_names.values, key=lambda name: (len(name.lstrip("0")), name))
        return self.hand_names.numbers({name: nth for nth, name in enumerate(names)}.__getitem__)

    @property
    def coins(self) -> Column[int]:
        """The smallest unit of each row's currency."""
        return self.currencies.map(smallest_unit)

    @property
    def side_bets(self) -> list[str]:
        """The names of the side bets."""
        return side_bets_among(self.amounts)

    def rows(self, rows: Ints) -> list[Row]:
        """Return some rows as plain values."""
        return list(self.fetch(self.origins[rows]))

    def openings(self, rows: Mask) -> Ints:
        """Return the row that stands first in each round that has one of these rows."""
        near = np.flatnonzero(anywhere(rows, self.rounds))
        near = near[np.argsort(self.lines[near], kind="stable")]
        return near[one_of_each(self.rounds[near])]


def _seated(seating: Seating, on_rows: CardLists) -> dict[str, Any]:
    """Return the fields that follow from the seating, given the dealer's cards on each row."""
    rows, values = seating.dealer_rows, on_rows.values
    cards, unseen = on_rows.take(rows), rows < 0
    of_round = values.take(rows).replaced(unseen, Column.repeating((), int(unseen.sum())))
    if unseen.any():
        cards = cards.replaced(unseen, Column.repeating((), len(rows)))
    names = ("hands", "hand_count", "in_play", "seated", "void", "whole", "other_hand")
    return {name: getattr(seating, name) for name in (*names, "dealer_in_doubt")} | {
        "origins": np.arange(len(rows)),
        "money_hand": Column.repeating(0, len(rows)),
        "why_unverified": Column.repeating(None, len(rows)),
        "dealer_cards": cards,
        "dealer_values": of_round,
        "up_cards": cards.first,
        "own_dealer_values": Column(
            np.where(on_rows.count > 0, values.codes, of_round.codes), of_round.values
        ),
    }


def _dealt_before_void(hands: Hands, seating: Seating) -> Ints:
    if isinstance(hands, EventHands) and seating.void.any():
        return hands.timeline.dealer_cards_before_void(hands.shown_by)
    return np.broadcast_to(_ALL_CARDS, len(hands))


def _burnt_ranks(hands: Hands) -> Ints:
    if not isinstance(hands, EventHands):
        return zeros(len(hands))
    timeline, burnt = hands.timeline, np.flatnonzero(hands.timeline.burnt)
    bits = np.zeros(size(timeline.rounds), np.int64)
    np.bitwise_or.at(bits, timeline.rounds[burnt], RANK_BITS[timeline.burnt[burnt]])
    return bits.take(hands.rounds)


def _without(bad_cells: Mapping[str, Mask], amounts: dict[str, Amounts]) -> dict[str, Amounts]:
    """Blank the amounts that are flawed although they are numbers, such as a negative stake."""
    for field in amounts.keys() & bad_cells.keys():
        own, is_sound = amounts[field], ~bad_cells[field]
        amounts[field] = own._replace(units=own.units * is_sound, given=own.given & is_sound)
    return amounts


def _of_one_type(amounts: Mapping[str, Amounts], rules: Column[Rules]) -> Mapping[str, Amounts]:
    """Make all columns Python's integers if one is, or if a win could overflow 64 bits."""
    if all(column.units.dtype == np.int64 for column in amounts.values()):
        largest = max(int(column.units.max(initial=0)) for column in amounts.values())
        # A doubled stake is twice the bet, and sums are compared by subtracting them.
        if 4 * largest * max((each.longest_odds for each in rules.values), default=0) < 1 << 63:
            return amounts
    return {name: each._replace(units=each.units.astype(object)) for name, each in amounts.items()}


def _amount(units: int | None) -> Amount | None:
    return None if units is None else Amount(units)
