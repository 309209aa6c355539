"""Turn a part's findings into rows of the table of findings, column by column."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.cards import spell
from auditor.base.columns import Column, Hashes, Ints, texts_as_array
from auditor.base.money import amount_text, sums_as_text
from auditor.checks.checked import Checked
from auditor.checks.event_lines import EventLines
from auditor.checks.ledger import About, Finding, Listed
from auditor.logs.cells.text import trim_all
from auditor.logs.cells.times import Has, day_name, iso
from auditor.logs.events.hands import EventHands, events_of
from auditor.logs.fields import TEXTS, TEXTS_OF_THE_ROUND
from auditor.logs.table.log import Log
from auditor.logs.table.rounds import earliest_in_round
from auditor.logs.table.rows import rows_at
from auditor.pipeline.identity import ids_of
from auditor.results.findings import (
    ADDRESS,
    EXPLAINED_BY,
    FINDINGS,
    FORMER_IDS,
    ON_DAMAGED_ROW,
    STAKED,
)

_OF_THE_ROW = [field for field in TEXTS if field not in TEXTS_OF_THE_ROUND]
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
    # This turns the findings around, so that each attribute is a tuple with a value for each.
    every: Any = Finding._make(zip(*findings, strict=True))
    at, about = np.array(every.at), np.array(every.about)
    rows = np.flatnonzero(checked.rounds_with(findings))
    ids, former_ids = ids_of(findings, hands, rows, _dealer_cards(checked, rows))
    codes = Column.listing(every.code)
    sums = zip(every.paid, every.due, strict=True)
    columns = _of_the_rows(findings, checked, at) | {
        "id": ids,
        FORMER_IDS: former_ids,
        "code": texts_as_array(codes),
        "severity": texts_as_array(codes.map(attrgetter("severity"))),
        "file": pa.repeat(hands.log.file, len(at)),
        "sheet": pa.repeat(pa.scalar(hands.log.sheet, pa.string()), len(at)),
        "gaming_day": texts_as_array(Column.of(days[at]).map(lambda day: day_name(day) or None)),
        STAKED: _amounts(every.stake),
        "paid": _amounts(every.paid),
        "due": _amounts(every.due),
        "difference": _amounts(None if None in pair else pair[0] - pair[1] for pair in sums),
        "message": texts_as_array(Column.listing(every.message).map(attrgetter("json"))),
        "hands": [[_listed(bet, hands.log) for bet in listed] for listed in every.listed],
        EXPLAINED_BY: every.other_rules,
        ON_DAMAGED_ROW: hands.unreadable[at],
    }
    if addresses is not None:
        columns[ADDRESS] = addresses[at]
    columns["line"], columns["time"] = _when_and_where(findings, checked, at, about, rows)
    for name, narrowest in _SHOWN_FROM.items():
        columns[name] = pc.if_else(about >= narrowest, columns[name], None)
    arrays = (_as_type(columns.get(each.name, [None] * len(at)), each.type) for each in FINDINGS)
    return pa.table(list(arrays), schema=FINDINGS)


def _as_type(column: Any, kind: pa.DataType) -> pa.Array:
    return column.cast(kind) if isinstance(column, pa.Array) else pa.array(column, kind)


def _amounts(units: Iterable[int | None]) -> pa.Array:
    return texts_as_array(Column.listing(units).map(amount_text))


def _dealer_cards(checked: Checked, rows: Ints) -> pa.Array:
    """Return the dealer's cards in the round of each row, or "" where the log has none."""
    shown_by = checked.seating.dealer_rows[rows]
    return pc.if_else(shown_by >= 0, checked.hands.dealer_cards.spelt(shown_by), "")


def _of_the_rows(findings: Sequence[Finding], checked: Checked, at: Ints) -> dict[str, Any]:
    """Return the columns that repeat what the findings' own rows say."""
    hands, dealer_cards = checked.hands, _dealer_cards(checked, at)
    bets = hands.amounts("bet").take(at).column()
    texts = {field: trim_all(hands.text(field).take(at)) for field in _OF_THE_ROW} | {
        "player_cards": hands.cards.spelt(at),
        "dealer_cards": pc.if_else(
            pc.equal(dealer_cards, ""), hands.dealer_cards.spelt(at), dealer_cards
        ),
        "decisions": texts_as_array(hands.decisions.take(at).map(" ".join)).cast(pa.string()),
        "currency": texts_as_array(hands.currencies.take(at)).cast(pa.string()),
        "bet": texts_as_array(bets.map(amount_text)).cast(pa.string()),
    }
    for field in TEXTS_OF_THE_ROUND:
        texts[field] = hands.of_round(field).at(at)
    for name, changes in _changes(findings).items():
        changed = np.isin(np.arange(len(at)), list(changes))
        texts[name] = pc.replace_with_mask(
            texts[name], changed, pa.array(changes.values(), pa.string())
        )
    if hands.log.layout.seats_are_rows:
        texts["seat"] = pa.repeat("", len(at))
    return {name: pc.if_else(pc.equal(each, ""), None, each) for name, each in texts.items()}


def _changes(findings: Sequence[Finding]) -> dict[str, dict[int, str | None]]:
    """Return by column and finding what other logs, or the hands that it lists, add to its row."""
    changes: dict[str, dict[int, str | None]] = defaultdict(dict)
    for number, finding in enumerate(findings):
        if row := finding.completed:
            completed = {
                "seat": row.seat,
                "hand": row.hand,
                "player_cards": spell(row.cards),
                "dealer_cards": spell(row.dealer_cards),
                "decisions": " ".join(row.decisions),
                "currency": row.currency,
                "bet": amount_text(row.bet),
            }
            for name, text in completed.items():
                changes[name][number] = text
        if finding.listed:
            currencies = {bet.row.currency for bet in finding.listed}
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
