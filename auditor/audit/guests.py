"""Tell a guest's part of a round from that of the others, for a page that is handed to him."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa

from auditor.base.columns import Mask
from auditor.base.money import sums_as_text
from auditor.base.phrases import Phrase, phrases_in, say
from auditor.base.vocabulary import MONEY_EVENTS, Event
from auditor.checks.findings import About, Finding
from auditor.config.privacy import Aliases, without_quotations
from auditor.config.settings import Wanted
from auditor.logs.events.timeline import Happening
from auditor.logs.fields import REMARKS, TEXTS
from auditor.logs.table.hands import Hands
from auditor.logs.table.log import Log
from auditor.logs.table.rows import Row, rounds_at
from auditor.results.codes import Code
from auditor.results.findings import FINDINGS, STAKED, VIEW

_OF_A_BET = ("seat", "hand", "player", "player_cards", "decisions", "bet", "paid", "due", STAKED)
_OF_THE_DRAW = (Code.DEALER_OVERDRAW, Code.DEALER_UNDERDRAW)


@dataclass(frozen=True)
class Asker:
    """Whoever asks to see a round: a guest with a seat or a name, or else the house."""

    wanted: Wanted
    aliases: Aliases
    log: Log

    def is_player(self, name: str) -> bool:
        """Return whether a name fits. The player may be asked for by his alias too."""
        player = self.wanted.player
        return player is None or player.strip() in (name, self.aliases.of(name))

    def owns(self, row: Row) -> bool:
        """Return whether a row is the asker's own. The house owns them all."""
        if not self.wanted.is_for_guest:
            return True
        seat = self.wanted.seat
        at_seat = seat is None or seat.strip() == self.log.seat_name(row.seat)
        return at_seat and self.is_player(row.player) and _shows_its_owner(row)

    def seats_among(self, rows: Sequence[Row]) -> list[str]:
        """Return the seats of the wanted player, or those of everyone if none is named."""
        played = (row for row in rows if self.is_player(row.player) and _shows_its_owner(row))
        return list(dict.fromkeys(self.log.seat_name(row.seat) for row in played))


class GuestsPart:
    """Decides which lines and findings of one round a guest may see."""

    def __init__(self, guest: Asker, rows: Sequence[Row]) -> None:
        self._guest, self._rows = guest, {row.at: row for row in rows}
        self._own = [row for row in rows if guest.owns(row)]
        self._others = [row for row in rows if not guest.owns(row)]
        self._seats = {row.seat for row in self._own}
        self._seats_alone = self._seats - {row.seat for row in self._others}

    def lines(self, events: Sequence[Happening]) -> Sequence[Row | Happening]:
        """Return the guest's own rows, or in an event log his events and the dealer's."""
        if events:
            return list(filter(self._sees, events))
        # A mapping may unpack the hands of several guests from one row of the file.
        shared = {(row.line, row.cells) for row in self._others}
        return [row for row in self._own if (row.line, row.cells) not in shared]

    def _sees(self, event: Happening) -> bool:
        if event.damage:
            return event.seat in self._seats_alone and not event.damage.ragged
        if event.of_dealer or not event.seat:
            return event.event in (Event.CARD, Event.DECISION, Event.BURN, Event.VOID)
        if event.player:
            return event.seat in self._seats and self._guest.is_player(event.player)
        # A sum that names nobody may be anyone's at the seat, but its cards are everyone's.
        return event.seat in (self._seats_alone if event.event in MONEY_EVENTS else self._seats)

    def changes_to(self, finding: Finding) -> dict[str, Any] | None:
        """Return the columns that the guest must see otherwise, or None if it is not his."""
        row = self._rows[finding.at]
        changes: dict[str, Any] = dict.fromkeys((*REMARKS, VIEW))
        if not _shows_its_owner(row):
            # Its cells may have slipped, so that any of them is someone's name or stake.
            changes |= dict.fromkeys((*TEXTS, "currency"))
        if finding.code is Code.UNREADABLE_ROW and self._may_be_anyones(finding, row):
            message = say("A row of this round cannot be read, and may be this guest's.")
            return changes | dict.fromkeys((*_OF_A_BET, "difference")) | {"message": message.json}
        if not self._concerns_guest(finding, row):
            return None
        if finding.code in _OF_THE_DRAW:
            changes |= self._own_sums(finding)
        return changes | {"message": _without_others(finding).json}

    def _may_be_anyones(self, finding: Finding, row: Row) -> bool:
        if finding.event and finding.event.damage:
            return finding.about is About.ROUND or finding.event.damage.ragged
        return not _shows_its_owner(row)

    def _concerns_guest(self, finding: Finding, row: Row) -> bool:
        if finding.event:
            # The cell of an unreadable event is withheld, so all at its seat may hear of it.
            is_unreadable = finding.code is Code.UNREADABLE_ROW and row.seat in self._seats
            return is_unreadable or self._sees(finding.event)
        if finding.about <= About.ROUND:
            return True
        if finding.about >= About.ACCOUNT:
            return self._guest.owns(row)
        # What is left is about a seat or a hand, on which others may have bet too.
        if finding.about is About.HAND and self._guest.owns(row):
            return True
        facts = (fact for part in phrases_in(finding.message) for fact in part.facts.values())
        if any(isinstance(fact, Decimal) for fact in facts):  # The sum may be another guest's.
            return row.seat in self._seats_alone
        return any(_is_played_with(own, row, finding.about) for own in self._own)

    def _own_sums(self, finding: Finding) -> dict[str, Any]:
        own = [bet for bet in finding.listed if self._guest.owns(bet.row)]
        currencies = {bet.row.currency for bet in own}
        if len(currencies) != 1 or any(bet.paid is None or bet.due is None for bet in own):
            return {"currency": None, **sums_as_text(None, None)}
        paid, due = sum(bet.paid or 0 for bet in own), sum(bet.due or 0 for bet in own)
        return {"currency": currencies.pop() or None, **sums_as_text(paid, due)}


def guests_findings(
    guest: Asker, table: pa.Table, findings: Sequence[Finding], hands: Hands, rows: Mask
) -> pa.Table:
    """Return what a guest may see of the findings in the rounds of some rows.

    The table has a row for each of the findings. It is changed only now, so that the ids stay.
    """
    parts: Mapping[int, GuestsPart] = {
        hands.rounds[of_round[0].at]: GuestsPart(guest, of_round)
        for of_round in rounds_at(hands, rows)
    }
    records = []
    for number in np.flatnonzero(rows[[finding.at for finding in findings]]).tolist():
        finding = findings[number]
        if changes := parts[hands.rounds[finding.at]].changes_to(finding):
            (record,) = table.slice(number, 1).to_pylist()
            listed = zip(record["hands"], finding.listed, strict=True)
            record["hands"] = [hand for hand, bet in listed if guest.owns(bet.row)]
            records.append(record | changes)
    return pa.Table.from_pylist(records, FINDINGS)


def _shows_its_owner(row: Row) -> bool:
    return not (row.damage and (row.damage.spoils("seat") or row.damage.spoils("player")))


def _is_played_with(own: Row, row: Row, about: About) -> bool:
    """Return whether two rows are bets on one seat, or on one hand if that is what is asked."""
    at_one_seat = own.at == row.at or (bool(own.own_seat) and own.own_seat == row.own_seat)
    if about is About.SEAT:
        return at_one_seat
    return at_one_seat and (own.hand == row.hand if own.hand else own.cards == row.cards)


def _without_others(finding: Finding) -> Phrase:
    """Return a finding's message without what it tells of other guests."""
    if finding.code in _OF_THE_DRAW:
        # The first sentence tells what the dealer did. The others count and add up all the bets.
        first = next(iter(finding.message.facts.values()))
        assert isinstance(first, Phrase)
        return first
    if finding.code is Code.ROUND_CONFLICT and finding.subject == "overlap":
        return say("This round also stands in another log, and the copies disagree.")
    return without_quotations(finding.message)
