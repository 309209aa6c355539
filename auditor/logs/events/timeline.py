"""Read one part of an event log as typed columns, with each round's events in their order."""

import re
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from auditor.base.cards import Card
from auditor.base.columns import (
    Column,
    Ints,
    Mask,
    anywhere,
    first_where,
    firsts,
    group,
    highest,
    judge,
    runs,
    size,
    zeros,
)
from auditor.base.threads import lazy
from auditor.base.vocabulary import MONEY_EVENTS, STAKE_EVENTS, Decision, Event
from auditor.logs.cells.amounts import Amount, read_amount
from auditor.logs.cells.card_lists import NUMBERS
from auditor.logs.cells.cards import read_cards
from auditor.logs.cells.decisions import (
    DEALER,
    field_of_event,
    is_housekeeping,
    read_decisions,
    read_event,
)
from auditor.logs.cells.flaws import Flaw, flaw_of
from auditor.logs.cells.text import squash
from auditor.logs.cells.times import Has, Moment
from auditor.logs.table.log import Log
from auditor.logs.table.rounds import LONGEST_USE, PAUSE
from auditor.logs.table.typed import Damage, TypedCells

Value = Amount | Card | Decision | Flaw | None
THE_DEALER, NO_SEAT = -1, -2
_LINES_BETWEEN = 200  # This many events of other tables may stand between two of one round.


class Happening(NamedTuple):
    """One event, for the few rounds that must be looked at one by one."""

    at: int
    """The events of a timeline are numbered from 0."""
    line: int
    time: Moment
    event: Event | None
    seat: str
    of_dealer: bool
    hand: int
    player: str
    field: str
    """A hand log would hold the event's sum in this field."""
    value: Value
    damage: Damage | None
    is_lost: bool
    cells: tuple[str, ...]


class Timeline:
    """The events of one part of a log, sorted by round."""

    def __init__(self, typed: TypedCells, rows: Ints, sharers: Ints | None = None) -> None:
        self.log, self.typed = typed.log, typed
        self.rows = rows
        """Each event's row in the part. All other columns here are in this order."""
        self.sharers = zeros(len(rows)) if sharers is None else sharers
        """At a seat that players share, whose hand an event is. Elsewhere it is 0."""
        self._written_events = typed.read("event", str).take(rows)
        self.events = self._written_events.map(read_event)
        self._masks: dict[tuple[Event, ...], Mask] = {}
        self.rounds = self._number_rounds(typed.round_names[rows])

    @staticmethod
    def of_part(log: Log, cells: pa.RecordBatch) -> "Timeline":
        """Return the timeline of one part of an event log."""
        typed = TypedCells(log, cells)
        return Timeline(typed, np.argsort(typed.round_names, kind="stable"))

    @lazy
    def fields(self) -> Column[str]:
        """Return for each event the field of a hand log that holds its sum, or ""."""
        return self._written_events.map(field_of_event)

    @lazy
    def players(self) -> Ints:
        """Return a number for each event's player, and 0 if it names none."""
        names = self.typed.names("player")
        return np.where(names.given, names.codes + 1, 0)[self.rows]

    def are(self, *events: Event) -> Mask:
        """Return which events are of any of these kinds."""
        if events not in self._masks:
            self._masks[events] = self.events.where(lambda event: event in events)
        return self._masks[events]

    @lazy
    def seats(self) -> Ints:
        """Return each event's seat as its position in dealing order, THE_DEALER or NO_SEAT."""
        names = self.typed.names("seat").column()
        boxes = [name for name in names.values if name and squash(name) not in DEALER]
        # Among numbered boxes, a word is a mistyped "dealer".
        boxes = [name for name in boxes if any(map(str.isdecimal, name))] or boxes
        boxes.sort(key=lambda name: (len(name.lstrip("0")), name.lstrip("0")))
        positions = {name: position for position, name in enumerate(boxes)}
        return names.numbers(
            lambda name: THE_DEALER if squash(name) in DEALER else positions.get(name, NO_SEAT)
        )[self.rows]

    @lazy
    def boxes(self) -> Ints:
        """Return a number for each seat of each round, counting the dealer and no seat too."""
        boxes = group(self.rounds, self.seats - NO_SEAT, self.sharers)
        voids = self.are(Event.VOID) & (self.seats >= 0)
        if not voids.any():
            return boxes
        # A bet on a box that was voided starts that box afresh.
        positions, void = np.arange(len(boxes)), first_where(voids, boxes)
        afresh = first_where(self.are(Event.BET) & (void >= 0) & (positions > void), boxes)
        return group(boxes, ((afresh >= 0) & (positions >= afresh)).astype(np.int64))

    @lazy
    def values(self) -> Column[Value]:
        """Return each event's amount, card or decision, or the flaw of its cell."""
        return judge(self._read_value, self.events, self.typed.read("value", str).take(self.rows))

    @lazy
    def hands(self) -> Ints:
        """Return the hand that each event ends up on, once the splits have moved their cards."""
        hands = self._written_hands.copy()
        is_card = self.are(Event.CARD)
        in_split_box = anywhere(self.splits, self.boxes) & is_card
        positions = np.flatnonzero(in_split_box | self.splits)
        held: dict[int, dict[int, list[int]]] = {}
        columns = (self.boxes[positions], hands[positions], is_card[positions], positions)
        for box, hand, card, position in zip(*(each.tolist() for each in columns), strict=True):
            at_box = held.setdefault(box, {1: []})
            cards = at_box.setdefault(hand, [])
            if card:
                cards.append(position)
            elif len(cards) > 1:
                new = max(at_box) + 1
                at_box[new] = [cards.pop(1)]
                hands[at_box[new]] = new
        return hands

    @lazy
    def burnt(self) -> Ints:
        """Return the number of each burnt card that was seen, and 0 for any other event."""
        cards = self.values.numbers(lambda value: NUMBERS[value] if isinstance(value, Card) else 0)
        return cards * self.are(Event.BURN)

    @lazy
    def hand_ids(self) -> Ints:
        """Return for each event a number that tells its hand from all others in the part."""
        return group(self.boxes, self.hands)

    @lazy
    def splits(self) -> Mask:
        """Return which events are a seat's decision to split."""
        return self.values.where(lambda value: value is Decision.SPLIT) & (self.seats >= 0)

    @lazy
    def void(self) -> Mask:
        """Return which events belong to a round, a box or a hand that was declared void."""
        return self._voided_at < len(self.rounds)

    @lazy
    def _voided_at(self) -> Ints:
        """Return the position of the event that voids each, or else the number of events."""
        voids, never = self.are(Event.VOID) & ~self.lost, len(self.rounds)
        if not voids.any():
            return np.full(never, never)
        of_hand = (
            voids & self.typed.names("hand").given[self.rows] & anywhere(self.splits, self.boxes)
        )
        positions = np.array(
            [
                first_where(voids & (self.seats == NO_SEAT), self.rounds),
                first_where(voids & ~of_hand, self.boxes),
                first_where(of_hand, self.hand_ids),
            ]
        )
        return np.asarray(np.where(positions < 0, never, positions).min(axis=0))

    def dealer_cards_before_void(self, events: Ints) -> Ints:
        """Return how many cards the dealer had when some events were voided, or else in the end."""
        dealt = np.flatnonzero(self.are(Event.CARD) & (self.seats == THE_DEALER) & ~self.face_down)
        span = len(self.rounds) + 1
        in_order, starts = np.sort(self.rounds[dealt] * span + dealt), self.rounds[events] * span
        ends = starts + self._voided_at[events]
        return np.asarray(np.searchsorted(in_order, ends) - np.searchsorted(in_order, starts))

    @lazy
    def in_doubt(self) -> Mask:
        """Return which events share a round with an unreadable one that may concern any seat."""
        unknown = self.events.where(lambda event: event is None)
        astray = self.lost & (unknown | (self.seats == NO_SEAT))
        if astray.any():
            astray &= ~self._written_events.where(is_housekeeping)
        return anywhere(astray, self.rounds) | self._beside_rows_without_round()[self.rounds]

    def _beside_rows_without_round(self) -> Mask:
        """Return the rounds that were in play at a table where an event has lost its round."""
        beside = np.zeros(size(self.rounds), np.bool_)
        if self.log.rows_without_round:
            lines, starts = self.typed.lines[self.rows], firsts(self.rounds)
            tables = self.typed.tables.column().take(self.rows[starts])
            first, last = lines[starts], highest(lines, self.rounds)
            named = self.typed.names("round").given[self.rows[starts]]
            for row in chain(*self.log.rows_without_round.values()):
                near = named & (first <= row.line + 1) & (row.line <= last + _LINES_BETWEEN)
                if row.table:
                    near &= tables.among(row.table)
                begun = np.where(near & (first <= row.line), first, 0).max()
                beside |= near & (first >= begun)
        return beside

    @lazy
    def flaws(self) -> dict[str, Ints]:
        """Return for each flawed field the flaw of its cell in each event, or 0."""
        named = self.typed.names("seat").given[self.rows]
        needs_box = ~self.are(Event.BURN, Event.VOID) | (self.are(Event.VOID) & named)
        dealt_to_dealer = self.are(Event.CARD) & (self.seats == THE_DEALER)
        found = {field: flaws[self.rows] for field, flaws in self.typed.flaws.items()}
        own = {
            "event": self.events.where(lambda event: event is None) * Flaw.NOT_AN_EVENT,
            "value": self.values.numbers(flaw_of) * ~self.face_down,
            "seat": (needs_box & (self.seats < 0) & ~dealt_to_dealer) * Flaw.NOT_A_SEAT,
            "hand": (self._written_hands == 0) * Flaw.NOT_A_HAND,
        }
        return found | {field: flaws for field, flaws in own.items() if flaws.any()}

    @property
    def ragged(self) -> Mask:
        """Return which events stand on a row that is flawed as a whole."""
        return self.typed.ragged[self.rows]

    @lazy
    def unreadable(self) -> Mask:
        """Return which events have any flaw."""
        return np.asarray(np.any([self.ragged, *self.flaws.values()], axis=0))

    @lazy
    def lost(self) -> Mask:
        """Return the unreadable events that take no part in the play. A bad sum or time does."""
        flaws = {field: own for field, own in self.flaws.items() if field not in ("time", "date")}
        if "value" in flaws:
            flaws["value"] = flaws["value"] * ~self.are(*MONEY_EVENTS)
        return np.asarray(np.any([self.ragged, *flaws.values()], axis=0))

    @lazy
    def face_down(self) -> Mask:
        """Return the events that deal the dealer a card face down. A later one may show it."""
        to_dealer: Mask = self.are(Event.CARD) & (self.seats == THE_DEALER)
        return to_dealer & self.values.among(Flaw.FACE_DOWN)

    def happenings(self, rounds: Ints) -> dict[int, list[Happening]]:
        """Return the events of some rounds as plain values, by round."""
        rounds = np.unique(rounds)
        starts, ends = (np.searchsorted(self.rounds, rounds, side) for side in ("left", "right"))
        events = runs(starts, ends - starts)
        rows, bad = self.rows[events], events[self.unreadable[events]]
        flaws = {field: found[bad] for field, found in self.flaws.items()}
        damages = dict(zip(bad.tolist(), self.typed.damages(self.rows[bad], flaws), strict=True))
        flat = map(
            Happening,
            events.tolist(),
            self.typed.lines[rows].tolist(),
            self.typed.times.at(rows),
            self.events.at(events),
            self.typed.texts("seat", rows),
            (self.seats[events] == THE_DEALER).tolist(),
            self.hands[events].tolist(),
            self.typed.texts("player", rows),
            self.fields.at(events),
            self.values.at(events),
            map(damages.get, events.tolist()),
            self.lost[events].tolist(),
            self.typed.as_written(rows),
        )
        lengths = zip(rounds.tolist(), (ends - starts).tolist(), strict=True)
        return {round: list(islice(flat, length)) for round, length in lengths}

    @lazy
    def _written_hands(self) -> Ints:
        def number(cell: str) -> int:
            if re.fullmatch(r"[0-9]{1,3}(\.0)?", cell):
                return int(cell.partition(".")[0])
            return 0 if cell else 1  # An empty cell is the first hand, and 0 marks a flaw.

        return self.typed.names("hand").column().numbers(number)[self.rows]

    def _read_value(self, event: Event | None, cell: str) -> Value:
        notation = self.log.notation
        if event in MONEY_EVENTS:
            amount = read_amount(cell, notation.decimal)
            is_stake = event in STAKE_EVENTS
            if isinstance(amount, Amount) and is_stake and amount.units < 0:
                return Flaw.NEGATIVE
            return Flaw.EMPTY if amount is None else amount
        if event is Event.DECISION:
            return _only_one(read_decisions(cell, False))
        if event in (Event.CARD, Event.BURN):
            card = _only_one(read_cards(cell, notation.cards))
            # A burnt card is often not seen, and then written as "?" or "hidden".
            return None if event is Event.BURN and isinstance(card, Flaw) else card
        return None

    def _number_rounds(self, names: Ints) -> Ints:
        """Number the rounds. A bet after a payout or a void begins one, and so does a new deal."""
        voided = self.are(Event.VOID) & (self.seats == NO_SEAT)
        closings = np.cumsum(self.are(Event.PAYOUT) | voided | self._deals_again(names))
        bets = np.flatnonzero(self.are(Event.BET, Event.SIDE_BET))
        starts = np.diff(names, prepend=-1) != 0
        again = (np.diff(closings[bets]) > 0) & (np.diff(names[bets]) == 0)
        starts[bets[1:][again]] = True
        # A card after a voided round begins a new round too, since the round is dealt again.
        starts[1:] |= voided[:-1] & self.are(Event.CARD)[1:]
        return np.cumsum(starts, dtype=np.int64) - 1

    def _deals_again(self, names: Ints) -> Mask:
        """Return the bets with which an unsettled round is begun anew, after a pause."""
        times = self.typed.times.take(self.rows)
        clocked = times.has & Has.CLOCK != 0
        are_comparable = clocked[1:] & clocked[:-1] & (np.diff(times.has & Has.DATE) == 0)
        gaps = np.append(0, np.diff(times.seconds - times.offset) * are_comparable)
        # A bet after a decision stakes a double or a split, and one after a bet is only slow.
        before_the_deal = self.are(Event.BET, Event.SIDE_BET, Event.BURN)
        follows_play = ~np.roll(before_the_deal | self.are(Event.DECISION), 1)
        paused = (gaps > PAUSE) & before_the_deal & follows_play
        if not paused.any():
            return gaps > LONGEST_USE
        # A bet that is merely late stands on a box that had none.
        since_pause, boxes = np.cumsum(paused, dtype=np.int64), group(names, self.seats - NO_SEAT)
        opens_box = self.are(Event.BET) & (self._written_hands == 1)
        again = opens_box & (since_pause > since_pause[first_where(opens_box, boxes)])
        return (gaps > LONGEST_USE) | (paused & anywhere(again, group(names, since_pause)))


def _only_one(read: tuple[Card, ...] | tuple[Decision, ...] | Flaw) -> Card | Decision | Flaw:
    if isinstance(read, Flaw):
        return read
    if not read:
        return Flaw.EMPTY
    return read[0] if len(read) == 1 else Flaw.NOT_ONE
