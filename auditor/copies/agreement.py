"""Compare two records of one bet, of which either may say less than the other."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from auditor.base.cards import Cards, begins, ends_with_total, spell, values_of
from auditor.base.money import to_decimal
from auditor.base.vocabulary import Decision, Decisions, Result
from auditor.checks.seating import fullest
from auditor.game.totals import adds_up_to
from auditor.logs.fields import AMOUNTS, side_field
from auditor.logs.table.rows import Row

NO_REAL_SEAT = "\0"
"""A seat that begins with this only numbers the rows of its log, and means nothing in another."""

_PLAINER_WORD = {Result.BLACKJACK: Result.WIN, Result.BUST: Result.LOSE}


class Difference(NamedTuple):
    """A column in which two records of a bet disagree, with both values."""

    column: str
    one: object
    other: object


def differences(one: Row, other: Row, tens_by_value: bool) -> Iterator[Difference]:
    """Yield each thing that both rows state, but state differently."""
    if not same_cards(one.cards, other.cards, tens_by_value):
        yield Difference("player_cards", spell(one.cards), spell(other.cards))
    yield from other_sums(one, other)
    # A sign such as $ stands for several currencies.
    if not fit(*(row.currency for row in (one, other) if len(row.currency) > 2)):
        yield Difference("currency", one.currency, other.currency)
    if not fit(*(_PLAINER_WORD.get(word, word) for word in (one.result, other.result) if word)):
        yield Difference("result", one.result, other.result)
    if not fit(_telling(one.decisions), _telling(other.decisions)):
        yield Difference("decisions", " ".join(one.decisions), " ".join(other.decisions))
    if not fit(one.total, other.total):
        yield Difference("player_total", str(one.total), str(other.total))


def other_sums(one: Row, other: Row) -> Iterator[Difference]:
    """Yield each sum that both rows state readably, but differently."""
    others = _sums_of(other)
    for column, units in _sums_of(one).items():
        if others.get(column, units) != units:
            yield Difference(column, to_decimal(units), to_decimal(others[column]))


def omissions(one: Row, other: Row) -> Iterator[Difference]:
    """Yield what only one of two rows states, although both logs have a column for it.

    An empty cell then means no, and filling it in could explain a finding away.
    """
    ones, others = (_on_money(row) for row in (one, other))
    for column in ones:
        if ones[column] != others[column]:
            yield Difference(column, ones[column] or "-", others[column] or "-")


def _on_money(row: Row) -> dict[str, str]:
    decisions = (each for each in _telling(row.decisions) if each is not Decision.HIT)
    is_settled_apart = row.result in (Result.VOID, Result.CASH_OUT)
    return {"decisions": " ".join(decisions), "result": str(row.result) if is_settled_apart else ""}


def same_cards(one: Cards, other: Cards, tens_by_value: bool) -> bool:
    """Return whether two records can show the same hand. An empty record fits any hand."""
    if one == other or not (one and other):
        return True
    as_many = len(values_of(one)) == len(values_of(other))
    by_total = ends_with_total(one) or ends_with_total(other)
    cards = _fuller(one, other)
    return (as_many or by_total) and all(shows(each, cards, tens_by_value) for each in (one, other))


def shows(record: Cards, cards: Cards, tens_by_value: bool) -> bool:
    """Return whether a record shows these cards, the first of them, or their total."""
    values = values_of(cards)
    if ends_with_total(record) and adds_up_to(values, record[-1]) and begins(cards, record[:-1]):
        return True
    return begins(cards, record) or (tens_by_value and values[: len(record)] == values_of(record))


def seat_name(row: Row) -> str:
    """Return a row's seat in the form in which it is compared, so that `Box 01` becomes `1`."""
    return "" if row.seat.startswith(NO_REAL_SEAT) else number_of_seat(row.seat)


def number_of_seat(name: str) -> str:
    """Return the number in a seat's name, or the name if it has none."""
    numbered = re.fullmatch(r"\D*0*(\d+)", name)
    return numbered[1] if numbered else name


def spelt_plainly(name: str) -> str:
    """Return a player's name in the form in which it is compared."""
    return "".join(name.casefold().split()).lstrip("0")


def fit(*said: object) -> bool:
    """Return whether all the values that are not empty are equal."""
    return len(set(filter(None, said))) < 2


def may_be_one_hand(one: Row, other: Row) -> bool:
    """Return whether two rows agree on the seat and the hand, as far as they name them."""
    return fit(seat_name(one), seat_name(other)) and fit(
        one.hand.lstrip("0"), other.hand.lstrip("0")
    )


def _sums_of(row: Row) -> dict[str, int]:
    """Return the sums that a row states, by their columns."""
    sums = row.amounts | {side_field(side.name): side.stake or 0 for side in row.side_bets}
    return {
        column: units
        for column, units in sums.items()
        if units is not None and not row.spoils(column)
    }


def _telling(decisions: Decisions) -> Decisions:
    """Return the decisions that every system records in the same way."""
    return tuple(each for each in decisions if each not in (Decision.STAND, Decision.SPLIT))


def how_much(cards: Cards) -> tuple[object, ...]:
    """Return a sort key that ranks records of a hand's cards by how much they say."""
    is_listed = len(cards) > 1 and not ends_with_total(cards)
    return bool(cards), is_listed, *fullest(cards)


def _fuller(one: Cards, other: Cards) -> Cards:
    return max(one, other, key=how_much)


def completed(row: Row, other: Row) -> Row:
    """Return a row with its gaps filled from another record of the same bet."""
    added: dict[str, Any] = {
        field: getattr(other, field)
        for field in (*AMOUNTS, "result", "currency", "hand", "total", "dealer_total")
        if getattr(row, field) in (None, "")
    }
    if seat_name(other) and not seat_name(row):
        added["seat"] = other.seat
    names = {side.name for side in row.side_bets}
    return row._replace(
        **added,
        cards=_fuller(row.cards, other.cards),
        decisions=max(row.decisions, other.decisions, key=lambda d: (len(_telling(d)), len(d))),
        side_bets=(*row.side_bets, *(each for each in other.side_bets if each.name not in names)),
    )
