"""Put the copies of a round together: which rows are one bet, and where they disagree."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, combinations
from typing import NamedTuple

from auditor.base.cards import Card, spell, values_of
from auditor.base.columns import grouped
from auditor.base.phrases import Person, Phrase, say
from auditor.checks.findings import About, Finding
from auditor.checks.seating import Round, says_split
from auditor.copies.agreement import (
    NO_REAL_SEAT,
    Difference,
    completed,
    differences,
    fit,
    how_much,
    may_be_one_hand,
    omissions,
    other_sums,
    same_cards,
    seat_name,
    shows,
    spelt_plainly,
)
from auditor.logs.cells.flaws import OF_MISSING_EVENTS, Flaw
from auditor.logs.fields import field_term
from auditor.logs.table.log import Log
from auditor.logs.table.rows import Row
from auditor.results.audit import log_name
from auditor.results.codes import Code

_MOST_COMPARED = 50  # Without a limit, thousands of bets on one hand would take quadratic time.

OF_DAMAGE = (Code.UNREADABLE_ROW, Code.INCOMPLETE_ROUND)

Key = Callable[[Row], Hashable]

# Rows are paired within groups of equal keys, the surest first, so that no bet is taken for its
# neighbour. The later keys find the rows of a log that lacks a column, or fills it otherwise.
_KEYS_OF_EQUAL_ROWS: tuple[Key, ...] = (
    lambda row: (seat_name(row), row.player, values_of(row.cards), row.bet, row.payout),
    lambda row: (seat_name(row), values_of(row.cards), row.bet, row.payout),
    lambda row: (row.bet, row.payout),
    lambda row: (seat_name(row), row.player),
    lambda row: (),
)
_KEYS_OF_DIFFERING_ROWS: tuple[Key, ...] = (
    lambda row: (seat_name(row), row.player, row.bet),
    lambda row: (),
)


class Copy(NamedTuple):
    """What one log says of a round that stands in others too."""

    log: str
    rows: list[Row]
    dealer_row: Row | None
    """A row with all the dealer's cards that the log shows, if they are undisputed."""
    has_money: bool
    tens_by_value: bool
    record_findings: list[tuple[Hashable, Finding]]
    """The findings about how the log is written, each with a key that all logs agree on."""
    fields: frozenset[str]
    """The fields that the log has."""
    events: tuple[Hashable, ...]
    """What happened in the round, in its order, if the log is one of events."""
    naming: int = 0
    """The same for copies whose logs call players by the same names."""
    begins_log: bool = False
    """Whether the round is its log's first at its table. `ends_log` says so of the last."""
    ends_log: bool = False

    @staticmethod
    def of(round: Round, dealer_at: int, findings: Sequence[Finding], log: Log) -> "Copy":
        """Return what a log says of a round, whose dealer's cards stand on the row `dealer_at`."""
        rows, name = round.rows, log_name(log.file, log.sheet)
        if log.has("insurance"):
            # An empty cell says that none was taken, where a missing column says nothing.
            rows = [row._replace(insurance=row.insurance or 0) for row in rows]
        if log.layout.seats_are_rows:
            rows = [row._replace(seat=f"{NO_REAL_SEAT}{name} {row.seat}") for row in rows]
        cards = next((row.dealer_cards for row in rows if row.at == dealer_at), ())
        dealer_row = next((row for row in rows if row.dealer_cards == cards), rows[0])
        in_doubt = _lacks_its_start(rows) or any(map(_disputes_the_dealer, findings))
        return Copy(
            name,
            rows,
            None if in_doubt else dealer_row,
            log.has_money,
            log.notation.tens_by_value,
            list(_record_findings(round, findings)),
            frozenset(log.layout.fields),
            tuple((each.event, each.seat, each.field, each.value) for each in round.events),
        )

    @property
    def rows_at_fault(self) -> dict[Hashable, int]:
        """The row of each of the `record_findings`, by its key."""
        return {key: finding.at for key, finding in self.record_findings}


def is_fragment_of(piece: Copy, whole: Copy) -> bool:
    """Return whether a copy lacks events of a round, and says nothing that another does not."""
    if not any(row.damage and row.damage.flaw in OF_MISSING_EVENTS for row in piece.rows):
        return False
    length = len(piece.events)
    ends = (whole.events[:length], whole.events[-length:])
    return length < len(whole.events) and piece.events in ends


def _lacks_its_start(rows: Sequence[Row]) -> bool:
    """Return whether a log has none of a round's bets, and so may lack its first cards too."""
    return all(row.damage and row.damage.flaw is Flaw.NO_BET for row in rows)


def _record_findings(
    round: Round, findings: Sequence[Finding]
) -> Iterator[tuple[Hashable, Finding]]:
    rows = {row.at: row for row in round.rows}
    for finding in findings:
        if is_about_the_record(finding, rows[finding.at]):
            seat = "" if finding.about is About.ROUND else seat_name(rows[finding.at])
            yield (finding.code, seat, finding.subject), finding


def is_about_the_record(finding: Finding, row: Row) -> bool:
    """Return whether a finding rests on how one log is written, which no other can complete."""
    on_a_damaged_row = row.damage and finding.about is About.BET and finding.code in OF_DAMAGE
    return bool(finding.event or on_a_damaged_row or _disputes_the_dealer(finding))


def _disputes_the_dealer(finding: Finding) -> bool:
    return finding.code is Code.ROUND_CONFLICT and finding.about is About.ROUND


@dataclass(eq=False)
class SharedBet:
    """One bet that stands in one or several copies of a round."""

    row: Row
    """The row of the first copy that holds the bet, with what the others add to it."""
    rows: dict[int, int]
    """Its row in each copy that holds it."""
    unreadable_in: set[int] = field(default_factory=set)
    """The copies that hold it too, but on a row that cannot be read."""

    @property
    def owner(self) -> int:
        """Return the copy in whose log the bet is counted."""
        return min(self.rows)


class Disagreement(NamedTuple):
    """A point on which a copy of a round contradicts an earlier one."""

    log: str
    """The log of the earlier copy."""
    earlier: Row
    later: Row
    difference: Difference

    @property
    def message(self) -> Phrase:
        """Return what a finding on the later copy says."""
        return say(
            "This round also stands in {file}, but {column} is {one} on line {line} there, and "
            "{other} on line {other_line} here. What the copies disagree on cannot be verified.",
            file=self.log,
            column=field_term(self.difference.column),
            one=self.difference.one,
            line=str(self.earlier.line),
            other=self.difference.other,
            other_line=str(self.later.line),
        )


class MergedRound:
    """The copies of one round, put together. Each is known by its position among them."""

    def __init__(self, copies: Sequence[Copy]) -> None:
        self.copies = copies
        self.bets: list[SharedBet] = []
        self.disputes: dict[int, list[Disagreement]] = {}
        """For each copy, the first point on which it contradicts an earlier one."""
        self.mended: set[tuple[int, int]] = set()
        """The unreadable rows, each with its copy, that another copy holds whole."""
        self._disputed: set[Hashable] = set()
        self._by_value = any(copy.tens_by_value for copy in copies)
        for number, copy in enumerate(copies):
            self._add_sound(number, [row for row in copy.rows if not row.damage])
        for number, copy in enumerate(copies):
            self._add_damaged(number, [row for row in copy.rows if row.damage])
        self._dealer_agreed = self._agree_on_dealer()
        for earlier, later in combinations(range(len(copies)), 2):
            self._find_exchanged_bets(earlier, later)
        spellings: dict[str, str] = {}
        for bet in self.bets:
            if seat := seat_name(bet.row):
                bet.row = bet.row._replace(seat=spellings.setdefault(seat, bet.row.seat))

    def is_disputed(self, bet: SharedBet) -> bool:
        """Return whether the copies disagree on the bet, on its seat, or on the dealer."""
        return not self._dealer_agreed or not self._disputed.isdisjoint((bet, seat_name(bet.row)))

    def _add_sound(self, number: int, rows: list[Row]) -> None:
        for keys, test in (
            (_KEYS_OF_EQUAL_ROWS, self._agree),
            (_KEYS_OF_DIFFERING_ROWS, self._cannot_be_two),
        ):
            for key in keys:
                pairs, rows = self._pair(number, rows, key, test)
                for bet, row in pairs:
                    self._join(bet, number, row)
        self.bets += [SharedBet(row, {number: row.at}) for row in rows]

    def _add_damaged(self, number: int, rows: list[Row]) -> None:
        """Add each unreadable row as a further bet, unless another copy has its hand."""

        def stands_for(known: Row, row: Row) -> bool:
            are_seated = seat_name(known) and seat_name(row)
            is_sound_at_seat = not known.damage and are_seated and may_be_one_hand(known, row)
            # Such a row is judged as far as it can be read, and that must happen only once.
            is_replayed = row.is_playable and known.is_playable and self._cannot_be_two(known, row)
            return known.cells == row.cells or bool(is_sound_at_seat) or is_replayed

        for key in (seat_name, lambda _: ()):
            pairs, rows = self._pair(number, rows, key, stands_for)
            for bet, row in pairs:
                self._mend(bet, number, row)
        self.bets += [SharedBet(row, {number: row.at}) for row in rows]

    def _mend(self, bet: SharedBet, number: int, row: Row) -> None:
        """Let a bet stand for an unreadable row, if all that can be read of that agrees with it."""
        assert row.damage
        bet.unreadable_in.add(number)
        found = differences(bet.row, row, self._by_value)
        if not row.is_playable:
            found = other_sums(bet.row, row)  # Its cards may be only some of the hand's.
        if differing := list(found):
            self._disputed.add(seat_name(bet.row) or bet)
            self._dispute((bet.owner, bet.row), (number, row), *differing)
        elif not bet.row.damage:
            self.mended.add((number, row.at))

    def _find_exchanged_bets(self, earlier: int, later: int) -> None:
        """Two copies that share a bet disagree if each has one that the other lacks."""
        one, other = self.copies[earlier], self.copies[later]
        if (one.ends_log and other.begins_log) or (one.begins_log and other.ends_log):
            return  # A page may cut a round.
        held: dict[tuple[bool, bool], list[SharedBet]] = defaultdict(list)
        for bet in (each for each in self.bets if not each.row.damage):
            holders = bet.rows.keys() | bet.unreadable_in
            held[earlier in holders, later in holders].append(bet)
        if held[True, True] and held[True, False] and held[False, True]:
            self._disputed.update(held[True, False], held[False, True])
            gone, new = held[True, False][0].row, held[False, True][0].row
            column = "seat" if seat_name(gone) != seat_name(new) else "player"
            names = [getattr(row, column) or spell(row.cards) for row in (gone, new)]
            values = map(Person, names) if column == "player" else names
            self._dispute((earlier, gone), (later, new), Difference(column, *values))

    def _pair(
        self, number: int, rows: list[Row], key: Key, are_one: Callable[[Row, Row], bool]
    ) -> tuple[list[tuple[SharedBet, Row]], list[Row]]:
        """Return a copy's rows that are one with a bet of another copy, and its other rows."""
        if not rows:
            return [], []
        free: dict[Hashable, list[SharedBet]] = {}
        for bet in self.bets:
            if number not in bet.rows and number not in bet.unreadable_in:
                free.setdefault(key(bet.row), []).append(bet)
        pairs, unpaired = [], []
        for row in rows:
            bets = free.get(key(row), [])
            candidates = (b for b in bets[:_MOST_COMPARED] if not self._is_others(b, number, row))
            if same := next((bet for bet in candidates if are_one(bet.row, row)), None):
                bets.remove(same)
                pairs.append((same, row))
            else:
                unpaired.append(row)
        return pairs, unpaired

    def _is_others(self, bet: SharedBet, number: int, row: Row) -> bool:
        """Return whether a bet is another player's on the same hand.

        Names are compared only between logs that name players alike, as one may use numbers.
        """
        return (
            self.copies[bet.owner].naming == self.copies[number].naming
            and not fit(spelt_plainly(bet.row.player), spelt_plainly(row.player))
            and (row.shared or same_cards(bet.row.cards, row.cards, self._by_value))
        )

    def _agree(self, one: Row, other: Row) -> bool:
        return may_be_one_hand(one, other) and not any(differences(one, other, self._by_value))

    def _cannot_be_two(self, one: Row, other: Row) -> bool:
        """Return whether two rows that differ must be records of one bet."""
        if not may_be_one_hand(one, other):
            return False
        if same_cards(one.cards, other.cards, self._by_value):
            return True
        if says_split([one, other]) and not (one.hand and other.hand):
            return False
        if seat_name(one) and seat_name(other):
            return True
        if one.player and other.player:
            return one.player == other.player and one.bet == other.bet
        return one.bet == other.bet and any(map(Card.could_be, one.cards, other.cards))

    def _join(self, bet: SharedBet, number: int, row: Row) -> None:
        bet.rows[number] = row.at
        found = differences(bet.row, row, self._by_value)
        if self._have_same_columns(bet.owner, number):
            found = chain(found, omissions(bet.row, row))
        if differing := list(found):
            self._disputed.add(seat_name(bet.row) or bet)
            self._dispute((bet.owner, bet.row), (number, row), *differing)
        else:
            bet.row = completed(bet.row, row)

    def _have_same_columns(self, one: int, other: int) -> bool:
        return self.copies[one].fields == self.copies[other].fields

    def _dispute(self, one: tuple[int, Row], other: tuple[int, Row], *found: Difference) -> None:
        earlier, later = (other, one) if other[0] < one[0] else (one, other)
        # A column may differ both in what it states and in what it leaves out.
        for column, *values in (
            own[0] for own in grouped(found, lambda each: each.column).values()
        ):
            difference = Difference(column, *(values if earlier is one else reversed(values)))
            disagreement = Disagreement(
                self.copies[earlier[0]].log, earlier[1], later[1], difference
            )
            self.disputes.setdefault(later[0], []).append(disagreement)

    def _agree_on_dealer(self) -> bool:
        """Give every bet the fullest record of the dealer's cards, if no other disputes it."""
        whole = [
            (number, copy.dealer_row)
            for number, copy in enumerate(self.copies)
            if any((number, row.at) not in self.mended for row in copy.rows) or copy.dealer_row
        ]
        records = [(number, row) for number, row in whole if row]
        if len(records) < len(whole):
            return False
        model = max(records, key=lambda record: how_much(record[1].dealer_cards))
        cards = model[1].dealer_cards
        odd = [each for each in records if not self._shows_dealer(each, model)]
        for record in odd:
            spelt = (spell(row.dealer_cards) for _, row in (model, record))
            self._dispute(model, record, Difference("dealer_cards", *spelt))
        for bet in self.bets:
            bet.row = bet.row._replace(dealer_cards=cards)
        return not odd

    def _shows_dealer(self, record: tuple[int, Row], model: tuple[int, Row]) -> bool:
        """A single card says nothing, but a hand that stops short is a statement of its log."""
        (number, row), (of_model, fullest) = record, model
        is_whole = not any(each.damage for each in self.copies[number].rows)
        is_short = 1 < len(row.dealer_cards) < len(fullest.dealer_cards)
        if is_whole and is_short and self._have_same_columns(number, of_model):
            return False
        return shows(row.dealer_cards, fullest.dealer_cards, self._by_value)
