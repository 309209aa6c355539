"""Turn a part's findings into rows of the table of findings, column by column."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.audit.ids import ids_of
from auditor.base.cards import Card, spell
from auditor.base.columns import Column, Hashes, Ints, texts_as_array
from auditor.base.money import amount_text, sums_as_text
from auditor.base.vocabulary import Decision, Event
from auditor.checks.checked import Checked
from auditor.checks.findings import About, Finding, Listed
from auditor.game.dealer import Draw
from auditor.game.play import Fault
from auditor.game.totals import BEST, total
from auditor.logs.cells.text import trim_all
from auditor.logs.cells.times import Has, day_name, iso
from auditor.logs.events.hands import EventHands, events_of
from auditor.logs.events.timeline import Happening
from auditor.logs.fields import TEXTS, TEXTS_OF_THE_ROUND, payout_of, side_field
from auditor.logs.table.log import Log
from auditor.logs.table.rounds import earliest_in_round
from auditor.logs.table.rows import Row, rows_at
from auditor.results.codes import Code
from auditor.results.findings import (
    ADDRESS,
    EXPLAINED_BY,
    FINDINGS,
    FORMER_IDS,
    ON_DAMAGED_ROW,
    STAKED,
)

_SHOWN_FROM = {
    "dealer_cards": About.ROUND,
    "seat": About.SEAT,
    "hand": About.HAND,
    "player_cards": About.HAND,
    "decisions": About.HAND,
    "player": About.ACCOUNT,
    "bet": About.ACCOUNT,
}
"""A finding about something wider leaves the column empty."""


def tabulate(
    findings: Sequence[Finding], checked: Checked, days: Ints, addresses: Hashes | None
) -> pa.Table:
    """Return the findings with all that a report says of them, but without their views."""
    if not findings:
        return FINDINGS.empty_table()
    hands = checked.hands
    # Transposed, so that each attribute is a tuple with a value for each.
    every: Any = Finding._make(zip(*findings, strict=True))
    at, about = np.array(every.at), np.array(every.about)
    rows = np.flatnonzero(checked.rounds_with(findings))
    ids, former_ids = ids_of(findings, hands, rows, _dealer_cards(checked, rows))
    codes = Column.listing(every.code)
    sums = zip(every.paid, every.due, strict=True)
    columns = describe_rows(checked, at, days, TEXTS) | {
        "id": ids,
        FORMER_IDS: former_ids,
        "code": texts_as_array(codes),
        "severity": texts_as_array(codes.map(attrgetter("severity"))),
        "bet": _as_texts(hands.amounts("bet").take(at).column().map(amount_text)),
        STAKED: _amounts(every.stake),
        "paid": _amounts(every.paid),
        "due": _amounts(every.due),
        "difference": _amounts(None if None in pair else pair[0] - pair[1] for pair in sums),
        "message": texts_as_array(Column.listing(every.message).map(attrgetter("json"))),
        "hands": [[_listed(bet, hands.log) for bet in listed] for listed in every.listed],
        EXPLAINED_BY: every.other_rules,
    }
    for name, changes in _changes(findings, hands.log).items():
        changed = np.isin(np.arange(len(at)), list(changes))
        texts = pa.array(changes.values(), pa.string())
        columns[name] = pc.replace_with_mask(columns[name], changed, texts)
    if addresses is not None:
        columns[ADDRESS] = addresses[at]
    columns["line"], columns["time"] = _when_and_where(findings, checked, at, about, rows)
    for name, narrowest in _SHOWN_FROM.items():
        columns[name] = pc.if_else(about >= narrowest, columns[name], None)
    arrays = (_as_type(columns.get(each.name, [None] * len(at)), each.type) for each in FINDINGS)
    return pa.table(list(arrays), schema=FINDINGS)


def _as_type(column: Any, kind: pa.DataType) -> pa.Array:
    return column.cast(kind) if isinstance(column, pa.Array) else pa.array(column, kind)


def _as_texts(column: Column[Any]) -> pa.Array:
    return texts_as_array(column).cast(pa.string())


def _amounts(units: Iterable[int | None]) -> pa.Array:
    return texts_as_array(Column.listing(units).map(amount_text))


def _dealer_cards(checked: Checked, rows: Ints) -> pa.Array:
    """Return the dealer's cards in the round of each row, or "" where the log has none."""
    shown_by = checked.seating.dealer_rows[rows]
    return pc.if_else(shown_by >= 0, checked.hands.dealer_cards.spelt(shown_by), "")


def describe_rows(
    checked: Checked, at: Ints, days: Ints, fields: Iterable[str], with_cards: bool = True
) -> dict[str, pa.Array]:
    """Return the columns that say where some rows stand and what was played on them."""
    hands, log = checked.hands, checked.hands.log
    texts = {
        "currency": _as_texts(hands.currencies.take(at)),
        "gaming_day": _as_texts(Column.of(days[at]).map(day_name)),
    }
    if with_cards:
        of_round, own = _dealer_cards(checked, at), hands.dealer_cards.spelt(at)
        texts["player_cards"] = hands.cards.spelt(at)
        texts["dealer_cards"] = pc.if_else(pc.equal(of_round, ""), own, of_round)
        texts["decisions"] = _as_texts(hands.decisions.take(at).map(" ".join))
    for field in fields:
        if field in TEXTS_OF_THE_ROUND:
            texts[field] = hands.of_round(field).at(at)
        else:
            texts[field] = trim_all(hands.text(field).take(at))
    if log.layout.seats_are_rows:
        texts["seat"] = pa.repeat("", len(at))
    return {name: pc.if_else(pc.equal(each, ""), None, each) for name, each in texts.items()} | {
        "file": pa.repeat(log.file, len(at)),
        "sheet": pa.repeat(pa.scalar(log.sheet, pa.string()), len(at)),
        ON_DAMAGED_ROW: pa.array(hands.unreadable[at]),
    }


def _changes(findings: Sequence[Finding], log: Log) -> dict[str, dict[int, str | None]]:
    """Return by column and finding what other logs, or the hands that it lists, add to its row."""
    changes: dict[str, dict[int, str | None]] = defaultdict(dict)
    for number, finding in enumerate(findings):
        if row := finding.completed:
            completed = {
                "seat": log.seat_name(row.seat),
                "hand": row.hand,
                "player_cards": spell(row.cards),
                "dealer_cards": spell(row.dealer_cards),
                "decisions": " ".join(row.decisions),
                "currency": row.currency,
                "bet": amount_text(row.bet),
            }
            for name, text in completed.items():
                changes[name][number] = text or None
        if finding.listed:
            currencies = {bet.row.currency or None for bet in finding.listed}
            changes["currency"][number] = currencies.pop() if len(currencies) == 1 else None
    return changes


def _when_and_where(
    findings: Sequence[Finding], checked: Checked, at: Ints, about: Ints, rows: Ints
) -> tuple[Ints, pa.Array]:
    """Return each finding's line and time: those of its own row or event, or of its round."""
    hands = checked.hands
    began = np.zeros(len(hands), np.int64)
    began[rows] = rows[earliest_in_round(hands.times.take(rows), hands.rounds[rows])]
    if not isinstance(hands, EventHands):
        has_own = (hands.times.has[at] & Has.CLOCK != 0) & (about >= About.SEAT)
        return hands.lines[at], texts_as_array(
            hands.times.take(np.where(has_own, at, began[at])).as_text()
        )
    indexes = {round: EventLines(each) for round, each in events_of(hands, at).items()}
    cases = zip(findings, rows_at(hands, at), checked.replay.draws.at(at), strict=True)
    events = [indexes[hands.rounds[case[0].at]].at_fault(*case) for case in cases]
    pairs = zip(events, hands.times.at(began[at]), strict=True)
    times = Column.listing(
        event.time if event.time.has & Has.CLOCK else time for event, time in pairs
    )
    return np.array([event.line for event in events]), texts_as_array(times.map(iso))


def _listed(bet: Listed, log: Log) -> dict[str, Any]:
    row, (least, most) = bet.row, bet.bounds or (None, None)
    return {
        "line": row.line,
        "seat": log.seat_name(row.seat) or None,
        "hand": row.hand or None,
        "player": row.player or None,
        "player_cards": spell(row.cards),
        "currency": row.currency or None,
        **sums_as_text(bet.paid, bet.due),
        "least_due": amount_text(least),
        "most_due": amount_text(most),
    }


class EventLines:
    """An index of a round's events, so that thousands of findings need not each search them."""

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
