"""In an event log a finding points at the event at fault, or else at the round's first line."""

from collections.abc import Iterable, Sequence

from auditor.base.cards import Card
from auditor.base.vocabulary import Decision, Event
from auditor.checks.ledger import About, Finding
from auditor.game.dealer import Draw
from auditor.game.play import Fault
from auditor.game.totals import BEST, total
from auditor.logs.events.timeline import Happening
from auditor.logs.table.rows import Row
from auditor.results.codes import Code

_MONEY_AT_FAULT = {Code.INSURANCE_PAYOUT: Event.INSURANCE_PAYOUT, Code.BET_LIMIT: Event.BET}


class EventLines:
    """This indexes a round's events, so that thousands of findings need not each search them."""

    def __init__(self, events: list[Happening]) -> None:
        self._events = events
        self._by_line = {event.line: event for event in reversed(events)}
        self._in_play: dict[str, list[Happening]] = {}
        self._firsts: dict[tuple[Event | None, str, str | None], Happening] = {}
        for event in events:
            if event.event in (Event.CARD, Event.DECISION):
                self._in_play.setdefault(event.seat, []).append(event)
            self._firsts.setdefault((event.event, event.seat, event.player), event)
            self._firsts.setdefault((event.event, event.seat, None), event)

    def at_fault(self, finding: Finding, row: Row, draw: Draw) -> Happening:
        """Return the event that a finding on this row points at."""
        return finding.event or next(iter(self._candidates(finding, row, draw)), self._events[0])

    def _candidates(self, finding: Finding, row: Row, draw: Draw) -> Sequence[Happening]:
        code = finding.code
        if code.at_first_line:
            return []
        if code is Code.DEALER_OVERDRAW:
            return [event for event in self._events if event.of_dealer][draw.counted :]
        own_money = _MONEY_AT_FAULT.get(code)
        if code is Code.ILLEGAL_DECISION and finding.subject == Event.INSURANCE:
            own_money = Event.INSURANCE
        if own_money:
            return self._first_of((own_money, row.seat, player) for player in ("", row.player))
        if code is Code.VOID_HAND:
            return self._first_of((Event.VOID, seat, None) for seat in ("", row.seat))
        if code in (Code.CARD_AFTER_BUST, Code.DECISION_MISMATCH, Code.ILLEGAL_DECISION):
            return _in_play(finding, row, self._in_play.get(row.seat, []))
        return [self._by_line[row.line]] if row.line in self._by_line else []

    def _first_of(self, kinds: Iterable[tuple[Event, str, str | None]]) -> list[Happening]:
        found = (self._firsts[kind] for kind in kinds if kind in self._firsts)
        return sorted(found, key=lambda event: event.at)


def _in_play(finding: Finding, row: Row, at_seat: list[Happening]) -> list[Happening]:
    if finding.about in (About.SEAT, About.ROUND):
        return [event for event in at_seat if event.value is Decision.SPLIT][-1:]
    of_hand = [event for event in at_seat if str(event.hand) == row.hand]
    cards = [event for event in of_hand if isinstance(event.value, Card)]
    if finding.code is Code.CARD_AFTER_BUST:
        values = tuple(card.value for card in row.cards)
        return [card for at, card in enumerate(cards) if total(values[:at]).points > BEST]
    decisions = [event for event in of_hand if isinstance(event.value, Decision)]
    if finding.subject in (Fault.BLACKJACK_DREW.name, Fault.SPLIT_ACE_DREW.name):
        return cards[2:]
    if finding.subject == Fault.DRAWS_DIFFER.name:
        asked = sum(event.value in (Decision.HIT, Decision.DOUBLE) for event in decisions)
        return cards[2 + asked :]
    return [event for event in decisions if event.value is not Decision.STAND][-1:]
