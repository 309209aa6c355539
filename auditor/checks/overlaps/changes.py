"""Tell whether a copy of a round that arrives later has been changed."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from auditor.base.cards import Cards, spell
from auditor.base.money import to_decimal
from auditor.base.vocabulary import Decision, Result
from auditor.checks.overlaps.agreement import Difference, sums_of
from auditor.checks.overlaps.copies import Copy, Disagreement, Together
from auditor.logs.table.rows import Row

_NOT_ABOUT_MONEY = (Decision.HIT, Decision.STAND, Decision.SPLIT)


class Changed(NamedTuple):
    """This says how one log's copy of a round departs from a copy that arrived earlier."""

    sheet: str | None
    line: int | None
    """The line is unknown if the log only repeats the changed copy of another log."""
    disagreement: Disagreement


def first_change(earlier: Sequence[Copy], later: Copy) -> Disagreement | None:
    """Return the first thing on which a copy contradicts the earlier ones, if there is any."""
    together, number = Together([*earlier, later]), len(earlier)
    if number in together.disputes:
        return together.disputes[number]
    return next(_filled_in(together, number), None)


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
