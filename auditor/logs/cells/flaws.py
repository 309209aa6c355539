"""Define the ways in which a row can be unreadable, and explain each to the log's author."""

import re
from enum import IntEnum
from typing import Self, cast

from auditor.base.phrases import Phrase, quoted, say


class Flaw(IntEnum):
    """The ways in which a row can be unreadable, each with its explanation.

    They count from 1, so that 0 can mean a sound row. Casebooks store the numbers, so a new flaw
    goes last.
    """

    explanation: Phrase

    def __new__(cls, explanation: object) -> Self:
        number = len(cls.__members__) + 1
        flaw = int.__new__(cls, number)
        flaw._value_, flaw.explanation = number, cast(Phrase, explanation)
        return flaw

    CUT = say("The row is cut: it ends with {cell}, before the column {column}.")
    OVERLONG = say(
        "The row runs past the header: {cell} stands after the last column, {column}. "
        "A cell that holds the separator needs quotes."
    )
    OPEN_QUOTE = say("Column {column}: {cell} opens a quote that is never closed.")
    NOT_A_ROW = say("{cell} is not one whole JSON object with each key once.")
    NO_ROWS = say("The record shows play, but has no list of hands at {cell}.")
    NOT_A_RECORD = say(
        "The query could not read this record, at {cell}. It is cut, runs past the header, is no "
        "JSON, or has a key twice."
    )
    OTHER_LENGTH = say("Column {column}: {cell} does not have one entry for each hand.")
    EMPTY = say("Column {column} is empty, but this row needs it.")
    NO_ROUND = say(
        "Column {column} is empty. If the round is typed only on its first row, use --fill-down."
    ).on_pages("Column {column} is empty, but this row needs it.")
    MADE_DATE = say(
        "Column {column}: a spreadsheet has turned the cell into a date, {cell}. "
        "Export the log again, with this column formatted as text."
    )
    MADE_SCIENTIFIC = say(
        "Column {column}: a spreadsheet has turned the id into the rounded number {cell}. "
        "Export the log again, with this column formatted as text."
    )
    NOT_AN_AMOUNT = say("Column {column}: {cell} is not an amount.")
    OTHER_DECIMAL_MARK = say(
        "Column {column}: {cell} does not fit the decimal mark of the rest of the file."
    )
    TOO_MANY_DIGITS = say("Column {column}: {cell} has more than 15 digits or 8 decimals.")
    NEGATIVE = say("Column {column}: the stake {cell} is negative.")
    OTHER_CURRENCY = say("Column {column}: {cell} is not in the currency of the row.")
    YEN_OR_YUAN = say(
        "Column {column}: {cell} may count yen, or hundredths of a yuan. Name the currency as JPY "
        "or CNY."
    )
    NOT_CARDS = say('Column {column}: {cell} is not a list of cards, such as "AS 10H".')
    FACE_DOWN = say(
        "Column {column}: {cell} has a face-down card, which only the dealer's hole card may be, "
        "beside his up-card alone. Export the log with the cards as they were turned over."
    )
    TWO_HANDS = say(
        "Column {column}: {cell} seems to hold two hands. Give each a row, or use split_lists in "
        "a mapping."
    ).on_pages("Column {column}: {cell} seems to hold two hands. Give each a row.")
    TOTAL = say(
        "Column {column}: {cell} is a number, not cards. List each card, or put totals in a "
        "column player_total or dealer_total."
    ).on_pages("Column {column}: {cell} is a number, not cards. List each card.")
    WITH_TOTAL = say("Column {column}: {cell} seems to end with its total. List the cards alone.")
    NUMBER_FOR_ACE = say(
        "Column {column}: {cell} has a 1 or an 11, which are aces only in a file that writes "
        "every rank as its value. A spreadsheet turns 10,10 into 10,1."
    )
    NOT_A_TOTAL = say("Column {column}: {cell} is not a hand's total, such as 19 or BJ.")
    BEYOND_THE_DEALERS_REACH = say(
        "Column {column}: no lawful draw gives the dealer {cell}. Only his cards can show where "
        "he had to stand."
    )
    NOT_A_DECISION = say(
        "Column {column}: {cell} holds a word that is none of hit, stand, double, split, "
        "surrender, even-money and cash-out."
    )
    NOT_A_RESULT = say(
        "Column {column}: {cell} is none of win, blackjack, lose, bust, standoff, surrender, "
        "cash-out and void."
    )
    NOT_A_TIME = say("Column {column}: {cell} is not a date or a time.")
    NOT_AN_EVENT = say(
        "Column {column}: {cell} is none of bet, card, decision, insurance, payout, "
        "insurance_payout, burn and void."
    ).on_pages("Column {column}: {cell} is no event of a round, such as a bet or a card.")
    NOT_ONE = say("Column {column}: {cell} must be exactly one card or one decision.")
    NOT_A_SEAT = say("Column {column}: this event needs a box, not {cell}.")
    NOT_A_HAND = say("Column {column}: {cell} is not the number of a hand.")
    # The remaining flaws belong to hands that were put together from events.
    NO_BET = say("A bet is missing for this hand, or it was settled twice. It cannot be verified.")
    NO_CARDS = say("The log holds no card for this bet, which cannot be verified.")
    NO_PAYOUT = say("The hand, or its insurance, was never settled and cannot be verified.")
    PAID_IN_OTHER_CURRENCY = say("The payout is not in the currency of the bet.")
    UNREADABLE_EVENT = say("An event of this hand cannot be read.")
    UNREADABLE_CELL_OF_EVENT = say("An event of this hand cannot be read.")
    # These belong to ledgers.
    NOT_A_TYPE = say("Column {column}: {cell} is no word for a debit, a credit or a rollback.")
    OTHER_SIGN = say("Column {column}: {cell} has another sign than the others of its kind.")
    NEGATIVE_COUNT = say("Column {column}: {cell} is negative. Write it without a sign.")


RAGGED = (Flaw.CUT, Flaw.OVERLONG, Flaw.OPEN_QUOTE, Flaw.NOT_A_ROW, Flaw.NOT_A_RECORD)
"""Flaws that affect a whole row, so that none of its cells is sure to be in its column."""
OF_MISSING_EVENTS = (Flaw.NO_BET, Flaw.NO_CARDS, Flaw.NO_PAYOUT)
"""Flaws that mean that every event of a hand was read, but that one is missing."""
OF_UNREADABLE_EVENTS = (Flaw.UNREADABLE_EVENT, Flaw.UNREADABLE_CELL_OF_EVENT)
"""With the second, only the sum or the time of an event is lost, and the play is known."""

_MONTH = "(?:jan|feb|mar|mär|mrz|apr|ma[iy]|ju[nl]|aug|sep|o[ck]t|nov|de[cz])[a-z]*"
DATE_WITH_MONTH_NAME = rf"\d\d?(?:\. ?|[- ]){_MONTH}\.?(?:[- ]\d+)?|{_MONTH}[- ]\d\d"
_DATE = re.compile(
    rf"{DATE_WITH_MONTH_NAME}|(?:\d{{4}}-\d\d-\d\d|\d\d?[./]\d\d?[./](?:\d{{4}}|\d\d))(?:[ T].*)?",
    re.IGNORECASE,
)


def flaw_of(read: object) -> int:
    """Return the flaw that reading a cell gave, or 0 if it gave a value."""
    return read if isinstance(read, Flaw) else 0


def date_or(otherwise: Flaw, cell: str) -> Flaw:
    """Return the flaw for a cell that a spreadsheet made a date, if it looks so, or `otherwise`."""
    return Flaw.MADE_DATE if _DATE.fullmatch(cell) else otherwise


def explain(flaw: Flaw, column: str, cell: str) -> Phrase:
    """Return the sentence that tells the user what is wrong with a cell."""
    return flaw.explanation.filled({"column": quoted(column), "cell": quoted(cell)})
