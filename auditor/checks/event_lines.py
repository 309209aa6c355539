"""In an event log a finding points at the event at fault, or else at the round's first line."""

from collections.abc import Sequence

from auditor.checks.round import About, Finding, Round
from auditor.findings import Code
from auditor.game.play import Fault
from auditor.game.totals import BEST, total
from auditor.logs.timeline import Happening
from auditor.vocabulary import Card, Decision, Event

_AT_THE_FIRST_LINE = (
    Code.DEALER_UNDERDRAW,
    Code.INCOMPLETE_ROUND,
    Code.ROUND_CONFLICT,
    Code.DUPLICATE_ROUND,
    Code.SHOE_OVERFLOW,
)


def event_at_fault(round: Round, finding: Finding) -> Happening:
    return finding.event or next(iter(_candidates(round, finding)), round.events[0])


def _candidates(round: Round, finding: Finding) -> Sequence[Happening]:
    code, row = finding.code, finding.row
    if code in _AT_THE_FIRST_LINE:
        return []
    if code is Code.DEALER_OVERDRAW:
        return [event for event in round.events if event.of_dealer][round.draw.counted :]
    at_seat = [event for event in round.events if event.seat == row.seat]
    own_money = {
        Code.INSURANCE_PAYOUT: Event.INSURANCE_PAYOUT,
        Code.BET_LIMIT: Event.BET,
        Code.ILLEGAL_DECISION: Event.INSURANCE if finding.subject == Event.INSURANCE else None,
    }.get(code)
    if own_money:
        return [e for e in at_seat if e.event is own_money and e.player in ("", row.player)]
    if code is Code.VOID_HAND:
        return [e for e in round.events if e.event is Event.VOID and e.seat in ("", row.seat)]
    if code in (Code.CARD_AFTER_BUST, Code.DECISION_MISMATCH, Code.ILLEGAL_DECISION):
        return _in_play(finding, at_seat)
    return [event for event in round.events if event.line == row.line]


def _in_play(finding: Finding, at_seat: list[Happening]) -> list[Happening]:
    if finding.about in (About.SEAT, About.ROUND):
        return [event for event in at_seat if event.value is Decision.SPLIT][-1:]
    of_hand = [event for event in at_seat if str(event.hand) == finding.row.hand]
    cards = [event for event in of_hand if isinstance(event.value, Card)]
    if finding.code is Code.CARD_AFTER_BUST:
        values = tuple(card.value for card in finding.row.cards)
        return [card for at, card in enumerate(cards) if total(values[:at]).points > BEST]
    decisions = [event for event in of_hand if isinstance(event.value, Decision)]
    if finding.subject in (Fault.BLACKJACK_DREW.name, Fault.SPLIT_ACE_DREW.name):
        return cards[2:]
    if finding.subject == Fault.DRAWS_DIFFER.name:
        asked = sum(event.value in (Decision.HIT, Decision.DOUBLE) for event in decisions)
        return cards[2 + asked :]
    return [event for event in decisions if event.value is not Decision.STAND][-1:]
