"""Tell whether a copy of a round that arrives later has been changed."""

from collections.abc import Container, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from auditor.base.cards import Cards, spell
from auditor.base.money import to_decimal
from auditor.base.phrases import say
from auditor.base.vocabulary import Decision, Result
from auditor.checks.overlaps.agreement import (
    Difference,
    may_be_one_hand,
    same_cards,
    seat_name,
    sums_of,
)
from auditor.checks.overlaps.copies import Copy, Disagreement, Together
from auditor.logs.cells.flaws import OF_MISSING_EVENTS, Flaw
from auditor.logs.table.rows import Row

_NOT_ABOUT_MONEY = (Decision.HIT, Decision.STAND, Decision.SPLIT)


class Changed(NamedTuple):
    """This says how one log's copy of a round departs from a copy that arrived earlier."""

    sheet: str | None
    line: int | None
    """The line is unknown if the log only repeats the changed copy of another log."""
    disagreement: Disagreement

    @property
    def may_be_a_cut(self) -> bool:
        """Whether a log that merely begins or ends in this round would look the same."""
        damage = self.disagreement.later.damage
        return damage is not None and (damage.ragged or damage.flaw in OF_MISSING_EVENTS)


def first_change(
    earlier: Sequence[Copy], later: Copy, same_export: Container[int]
) -> Disagreement | None:
    """Return the first thing on which a copy contradicts the earlier ones, if there is any.

    The earlier copies at the positions in `same_export` are of logs that the later one repeats in
    most rounds, so they hold the same bets and not those of other seats or players.
    """
    together, number = Together([*earlier, later]), len(earlier)
    if number in together.disputes:
        return together.disputes[number]
    changes = chain(
        _filled_in(together, number),
        *(spoilt_bets(each, later) for each in earlier),
        _moved_bets(together, number, same_export),
    )
    return next(changes, None)


def spoilt_bets(earlier: Copy, later: Copy) -> Iterator[Disagreement]:
    """Yield the bets that a log with the same columns had whole, and that cannot be read now."""
    if earlier.fields != later.fields or any(row.damage for row in earlier.rows):
        return
    if not any(row.damage for row in later.rows):
        return
    gone = [bet.row for bet in Together([earlier, later]).bets if list(bet.rows) == [0]]
    for row in later.rows:
        sound = next((each for each in gone if may_be_one_hand(each, row)), None)
        if row.damage and sound:
            column = next(iter(row.damage.fields), "payout")
            if row.damage.flaw is Flaw.NO_BET:
                column = "bet"
            difference = Difference(column, _stated(sound, column), "-")
            yield Disagreement(earlier.log, sound, row, difference)


def _stated(row: Row, column: str) -> object:
    cells: dict[str, object] = {name: to_decimal(units) for name, units in sums_of(row).items()}
    cells |= {"player_cards": spell(row.cards), "dealer_cards": spell(row.dealer_cards)}
    return cells.get(column, say("readable"))


def _moved_bets(
    together: Together, number: int, same_export: Container[int]
) -> Iterator[Disagreement]:
    """Yield the bets that a copy lacks at their seat, and has with the same cards at another."""
    added = [bet.row for bet in together.bets if bet.owner == number]
    for bet in together.bets:
        if number in bet.rows or bet.owner not in same_export:
            continue
        for row in added:
            is_elsewhere = seat_name(row) != seat_name(bet.row)
            if is_elsewhere and same_cards(bet.row.cards, row.cards, tens_by_value=False):
                seats = Difference("seat", bet.row.seat or "-", row.seat or "-")
                yield Disagreement(together.copies[bet.owner].log, bet.row, row, seats)


def _filled_in(together: Together, number: int) -> Iterator[Disagreement]:
    """Yield what a copy adds to the cells of a log with the same columns, or takes from them.

    A log with more columns may complete a round. Where the columns are the same, an empty cell or a
    short list of cards is a statement too, and adding to it could explain a finding away.
    """
    later = together.copies[number]
    rows = {row.at: row for row in later.rows}
    for position, earlier in enumerate(together.copies[:number]):
        # An export may end in the middle of a round, which the next one then has whole.
        if earlier.fields != later.fields or any(row.damage for row in earlier.rows + later.rows):
            continue
        one, other = earlier.dealer_row, later.dealer_row
        if one and other and _differ_in_number(one.dealer_cards, other.dealer_cards):
            cards = Difference("dealer_cards", spell(one.dealer_cards), spell(other.dealer_cards))
            yield Disagreement(earlier.log, one, other, cards)
        earlier_rows = {row.at: row for row in earlier.rows}
        for bet in together.bets:
            if {position, number} <= bet.rows.keys():
                pair = earlier_rows[bet.rows[position]], rows[bet.rows[number]]
                yield from (Disagreement(earlier.log, *pair, each) for each in _other_cells(*pair))


def _differ_in_number(one: Cards, other: Cards) -> bool:
    """A single card says nothing, since the dealer's other cards may stand on a missing row."""
    return len(one) != len(other) and min(len(one), len(other)) > 1


def _other_cells(one: Row, other: Row) -> Iterator[Difference]:
    ones, others = _cells(one), _cells(other)
    for column in sorted(ones.keys() | others.keys()):
        if ones.get(column) != others.get(column):
            yield Difference(column, ones.get(column, "-"), others.get(column, "-"))


def _cells(row: Row) -> dict[str, object]:
    """Return the cells that bear on what a bet is due, unless they are empty or 0."""
    cells: dict[str, object] = {name: to_decimal(n) for name, n in sums_of(row).items() if n}
    if decisions := [each for each in row.decisions if each not in _NOT_ABOUT_MONEY]:
        cells["decisions"] = " ".join(decisions)
    if row.result in (Result.VOID, Result.CASH_OUT):
        cells["result"] = row.result
    return cells
