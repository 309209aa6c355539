"""In an event log a finding points at the event at fault, or else at the round's first line."""

from collections.abc import Iterable, Sequence

from auditor.base.cards import Card
from auditor.base.vocabulary import Decision, Event
from auditor.checks.ledger import About, Finding
from auditor.game.dealer import Draw
from auditor.game.play import Fault
from auditor.game.totals import BEST, total
from auditor.logs.events.timeline import Happening
from auditor.logs.fields import payout_of, side_field
from auditor.logs.table.rows import Row
from auditor.results.codes import Code


class EventLines:
    """This indexes a round's events, so that thousands of findings need not each search them."""

    def __init__(self, events: list[Happening]) -> None:
        self._events = events
        self._by_line = {event.line: event for event in reversed(events)}
        self._in_play: dict[str, list[Happening]] = {}
        self._firsts: dict[tuple[str, str, str | None], Happening] = {}
        for event in events:
            if event.event in (Event.CARD, Event.DECISION):
                self._in_play.setdefault(event.seat, []).append(event)
            kind = event.field or event.event or ""
            self._firsts.setdefault((kind, event.seat, event.player), event)
            self._firsts.setdefault((kind, event.seat, None), event)

    def at_fault(self, finding: Finding, row: Row, draw: Draw) -> Happening:
        """Return the event that a finding on this row points at."""
        return finding.event or next(iter(self._candidates(finding, row, draw)), self._events[0])

    def _candidates(self, finding: Finding, row: Row, draw: Draw) -> Sequence[Happening]:
        code = finding.code
        if code.at_first_line:
            return []
        if code is Code.DEALER_OVERDRAW:
            shown = (event for event in self._events if isinstance(event.value, Card))
            return [event for event in shown if event.of_dealer][draw.counted :]
        if own_money := _money_at_fault(finding):
            return self._first_of((own_money, row.seat, player) for player in ("", row.player))
        if code is Code.VOID_HAND:
            return self._first_of((Event.VOID, seat, None) for seat in ("", row.seat))
        if code in (Code.CARD_AFTER_BUST, Code.DECISION_MISMATCH, Code.ILLEGAL_DECISION):
            at_seat = self._in_play.get(row.seat, [])
            if row.shared:
                # An event that names no player stands once for each.
                own = (each for each in at_seat if each.player in ("", row.player))
                at_seat = list({each.line: each for each in own}.values())
            return _in_play(finding, row, at_seat)
        return [self._by_line[row.line]] if row.line in self._by_line else []

    def _first_of(self, kinds: Iterable[tuple[str, str, str | None]]) -> list[Happening]:
        found = (self._firsts[kind] for kind in kinds if kind in self._firsts)
        return sorted(found, key=lambda event: event.at)


def _money_at_fault(finding: Finding) -> str | None:
    """Return the field of the stake or payout that a finding is about, unless it is the hand's."""
    code, subject = finding.code, finding.subject
    if code is Code.BET_LIMIT:
        return side_field(subject) if subject and finding.about is About.BET else Event.BET
    if code is Code.SIDE_BET_PAYOUT:
        return payout_of(side_field(subject))
    if code is Code.ILLEGAL_DECISION and subject == Event.INSURANCE:
        return Event.INSURANCE
    return Event.INSURANCE_PAYOUT if code is Code.INSURANCE_PAYOUT else None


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
