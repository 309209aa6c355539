"""Untangle the record of a damaged round: its repeated rows, and the dealer's cards."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from math import ceil

from auditor.base.cards import (
    Cards,
    begins,
    spell,
    values_of,
)
from auditor.base.phrases import say
from auditor.base.table_names import table_key
from auditor.base.vocabulary import Decision, Event, Result
from auditor.checks.ledger import About, Finding, Ledger
from auditor.logs.cells.times import Has
from auditor.logs.events.timeline import Happening
from auditor.logs.table.log import Log
from auditor.logs.table.rounds import PAUSE
from auditor.logs.table.rows import Row, first_of, time_of
from auditor.logs.table.strays import Stray
from auditor.results.codes import Code


class Tangle:
    """One round whose rows must be looked at one by one. They are sorted by content."""

    def __init__(self, rows: list[Row], events: Sequence[Happening], log: Log, ledger: Ledger):
        self.rows, self.ledger = rows, ledger
        self._events, self._log = events, log
        self.damaged = [row for row in rows if not row.is_playable]
        readable = self._without_repeats([row for row in rows if row.is_playable])
        self.voided = [row for row in readable if row.result is Result.VOID]
        self.in_play = [row for row in readable if row.result is not Result.VOID]
        """The list is empty if the rows dispute the dealer's cards."""
        self.dealer_row: Row | None = None
        self.dealer_in_doubt = False
        """An unreadable row may hold more of the dealer's cards."""
        self.strays: list[Stray] = []
        """These rows of the log have lost their round, and may belong to this one."""
        self._report_unreadable_events()
        self._agree_on_dealer()

    def leave_unverified(self, rows: Iterable[Row]) -> None:
        """Note that some rows cannot be verified."""
        self.ledger.unverified[[row.at for row in rows]] = True

    def _report_unreadable_events(self) -> None:
        # At a shared seat, an event may stand once for each player.
        for event in {(event.line, event.cells): event for event in self._events}.values():
            if event.damage:
                at_seat = next((row for row in self.rows if row.seat == event.seat), None)
                row, why = at_seat or first_of(self.rows), event.damage.explanation
                about, cell = About.SEAT if at_seat else About.ROUND, str(why.facts["cell"])
                self.ledger.report(
                    Finding(Code.UNREADABLE_ROW, row.at, why, about, subject=cell, event=event)
                )
                may_be_his_card = event.of_dealer and event.event in (Event.CARD, None)
                self.dealer_in_doubt |= event.is_lost and may_be_his_card

    def _without_repeats(self, rows: list[Row]) -> list[Row]:
        equal_rows: dict[object, list[Row]] = {}
        for row in rows:
            # A mapping may unpack several hands from one row of the file.
            equal_rows.setdefault((row.seat, row.hand, row.cells, row.unread), []).append(row)
        if len(equal_rows) == len(rows):
            return rows
        twin_seats = _seats_that_may_hold_twins(rows)
        # In an event log each payout has a bet of its own, so equal ones are those of equal guests.
        times = 1 if self._events else _times_round_stands(list(equal_rows.values()), twin_seats)
        repeats = set()
        for equal in equal_rows.values():
            first = equal[0]
            one_bet_only = first.seat and first.player and first.own_seat not in twin_seats
            genuine = 1 if one_bet_only else ceil(len(equal) / times)
            for row in equal[genuine:]:
                message = say(
                    "This row repeats line {line}, and is left out of all sums.",
                    line=str(first.line),
                )
                self.ledger.report(Finding(Code.DUPLICATE_ROW, row.at, message))
                repeats.add(row.at)
        return [row for row in rows if row.at not in repeats]

    def _agree_on_dealer(self) -> None:
        """Find the row with all the dealer's cards, or report that the rows dispute them."""
        self.dealer_in_doubt |= any(row.hides_the_dealer for row in self.rows)
        lists = {r.dealer_cards: r for r in reversed(self.in_play) if not r.hides_the_dealer}
        cards = max(lists, key=fullest, default=())
        if odd := next((other for other in sorted(lists) if not begins(cards, other)), None):
            self._report_dispute(*sorted((lists[cards], lists[odd]), key=lambda row: row.line))
            return
        self.dealer_row = lists.get(cards)
        # A void or unreadable row may be the one that carries them, but can dispute nothing.
        for row in sorted(self.damaged + self.voided, key=lambda row: fullest(row.dealer_cards)):
            has_more = len(row.dealer_cards) > len(cards) and begins(row.dealer_cards, cards)
            if has_more and not row.hides_the_dealer:
                self.dealer_row, cards = row, row.dealer_cards
        if self._log.strays and not self._events:
            self.strays = list(self._strays_that_fit(cards))
        for stray in self.strays:
            self.dealer_in_doubt |= len(stray.dealer_cards) > len(cards) or not cards

    def _report_dispute(self, one: Row, other: Row) -> None:
        message = say(
            "The rows disagree on the dealer's cards: {one} on line {line}, {other} on line "
            "{other_line}. The round cannot be verified.",
            one=spell(one.dealer_cards),
            line=str(one.line),
            other=spell(other.dealer_cards),
            other_line=str(other.line),
        )
        first = first_of(self.rows)
        self.ledger.report(Finding(Code.ROUND_CONFLICT, first.at, message, About.ROUND))
        self.leave_unverified(self.in_play)
        self.in_play = []

    def _strays_that_fit(self, cards: Cards) -> Iterator[Stray]:
        first, time = self.rows[0], time_of(self.rows)
        for names in product({"", table_key(first.table)}, {"", first.shoe}):
            for stray in self._log.strays.get(names, ()):
                clocked = stray.time.has == time.has and time.has & Has.CLOCK
                if clocked and abs(stray.time.seconds - time.seconds) > PAUSE:
                    continue
                if begins(cards, stray.dealer_cards) or begins(stray.dealer_cards, cards):
                    yield stray


def says_split(rows: Iterable[Row]) -> bool:
    """Return whether any of some rows records the decision to split."""
    return any(Decision.SPLIT in row.decisions for row in rows)


def _seats_that_may_hold_twins(rows: Sequence[Row]) -> set[str]:
    """Return the split seats with no hand numbers, where two equal hands make the same row."""
    seats: dict[str, list[Row]] = {}
    for row in rows:
        seats.setdefault(row.own_seat, []).append(row)
    return {
        seat
        for seat, at_seat in seats.items()
        if not any(row.hand for row in at_seat)
        and (says_split(at_seat) or len({row.cards for row in at_seat}) > 1)
    }


def _times_round_stands(equal_rows: Sequence[list[Row]], twin_seats: set[str]) -> int:
    """Return how often a round of several seats is repeated, which cannot happen by chance."""
    seats = {equal[0].own_seat for equal in equal_rows}
    if len(seats) < 2 or "" in seats:
        return 1
    all_twins = len(seats) == len(equal_rows) and seats <= twin_seats
    times = min(map(len, equal_rows))
    return max(1, times // 2 if all_twins else times)


def fullest(cards: Cards) -> tuple[int, int, Cards]:
    """Return a key that ranks lists of cards by how much they say."""
    # Of a blackjack, the two cards say more than the word.
    detail = sum([card.suit > 0 for card in cards]) + len(cards)
    return len(values_of(cards)), detail, cards
