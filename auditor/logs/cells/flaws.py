"""Define the ways in which a row can be unreadable, and explain each to the log's author."""

import re
from enum import IntEnum, auto

from auditor.base.phrases import Phrase, quoted, say


class Flaw(IntEnum):
    """A row can be unreadable in these ways. They count from 1, so that 0 can mean a sound row."""

    CUT = auto()
    OVERLONG = auto()
    OPEN_QUOTE = auto()
    NOT_A_ROW = auto()
    NO_ROWS = auto()
    NOT_A_RECORD = auto()
    OTHER_LENGTH = auto()
    EMPTY = auto()
    NO_ROUND = auto()
    MADE_DATE = auto()
    MADE_SCIENTIFIC = auto()
    NOT_AN_AMOUNT = auto()
    OTHER_DECIMAL_MARK = auto()
    TOO_MANY_DIGITS = auto()
    NEGATIVE = auto()
    OTHER_CURRENCY = auto()
    YEN_OR_YUAN = auto()
    NOT_CARDS = auto()
    FACE_DOWN = auto()
    TWO_HANDS = auto()
    TOTAL = auto()
    WITH_TOTAL = auto()
    NUMBER_FOR_ACE = auto()
    NOT_A_TOTAL = auto()
    BEYOND_THE_DEALERS_REACH = auto()
    NOT_A_DECISION = auto()
    NOT_A_RESULT = auto()
    NOT_A_TIME = auto()
    NOT_AN_EVENT = auto()
    NOT_ONE = auto()
    NOT_A_SEAT = auto()
    NOT_A_HAND = auto()
    # The remaining flaws belong to hands that were put together from events.
    NO_BET = auto()
    NO_CARDS = auto()
    NO_PAYOUT = auto()
    PAID_IN_OTHER_CURRENCY = auto()
    UNREADABLE_EVENT = auto()
    UNREADABLE_CELL_OF_EVENT = auto()


RAGGED = (Flaw.CUT, Flaw.OVERLONG, Flaw.OPEN_QUOTE, Flaw.NOT_A_ROW, Flaw.NOT_A_RECORD)
"""Flaws that affect a whole row, so that none of its cells is sure to be in its column."""
OF_MISSING_EVENTS = (Flaw.NO_BET, Flaw.NO_CARDS, Flaw.NO_PAYOUT)
"""Flaws that mean that every event of a hand was read, but that one is missing."""
OF_UNREADABLE_EVENTS = (Flaw.UNREADABLE_EVENT, Flaw.UNREADABLE_CELL_OF_EVENT)
"""With the second, only the sum or the time of an event is lost, and the play is known."""

_EXPLANATIONS = {
    Flaw.NOT_A_ROW: say("{cell} is not one whole JSON object with each key once."),
    Flaw.NO_ROWS: say("The record shows play, but has no list of hands at {cell}."),
    Flaw.NOT_A_RECORD: say(
        "The query could not read this record, at {cell}. It is cut, runs past the header, is no "
        "JSON, or has a key twice."
    ),
    Flaw.OTHER_LENGTH: say("Column {column}: {cell} does not have one entry for each hand."),
    Flaw.CUT: say("The row is cut: it ends with {cell}, before the column {column}."),
    Flaw.OVERLONG: say(
        "The row runs past the header: {cell} stands after the last column, {column}. "
        "A cell that holds the separator needs quotes."
    ),
    Flaw.OPEN_QUOTE: say("Column {column}: {cell} opens a quote that is never closed."),
    Flaw.EMPTY: say("Column {column} is empty, but this row needs it."),
    Flaw.NO_ROUND: say(
        "Column {column} is empty. If the round is typed only on its first row, use --fill-down."
    ),
    Flaw.MADE_DATE: say(
        "Column {column}: a spreadsheet has turned the cell into a date, {cell}. "
        "Export the log again, with this column formatted as text."
    ),
    Flaw.MADE_SCIENTIFIC: say(
        "Column {column}: a spreadsheet has turned the id into the rounded number {cell}. "
        "Export the log again, with this column formatted as text."
    ),
    Flaw.NOT_AN_AMOUNT: say("Column {column}: {cell} is not an amount."),
    Flaw.OTHER_DECIMAL_MARK: say(
        "Column {column}: {cell} does not fit the decimal mark of the rest of the file."
    ),
    Flaw.TOO_MANY_DIGITS: say("Column {column}: {cell} has more than 15 digits or 8 decimals."),
    Flaw.NEGATIVE: say("Column {column}: the stake {cell} is negative."),
    Flaw.OTHER_CURRENCY: say("Column {column}: {cell} is not in the currency of the row."),
    Flaw.YEN_OR_YUAN: say(
        "Column {column}: {cell} may count yen, or hundredths of a yuan. Name the currency as JPY "
        "or CNY."
    ),
    Flaw.TWO_HANDS: say(
        "Column {column}: {cell} seems to hold two hands. Give each a row, or use split_lists in "
        "a mapping."
    ),
    Flaw.NOT_CARDS: say('Column {column}: {cell} is not a list of cards, such as "AS 10H".'),
    Flaw.FACE_DOWN: say(
        "Column {column}: {cell} has a face-down card, which only the dealer's hole card may be, "
        "beside his up-card alone. Export the log with the cards as they were turned over."
    ),
    Flaw.TOTAL: say(
        "Column {column}: {cell} is a number, not cards. List each card, or put totals in a "
        "column player_total or dealer_total."
    ),
    Flaw.NOT_A_TOTAL: say("Column {column}: {cell} is not a hand's total, such as 19 or BJ."),
    Flaw.BEYOND_THE_DEALERS_REACH: say(
        "Column {column}: no lawful draw gives the dealer {cell}. Only his cards can show where "
        "he had to stand."
    ),
    Flaw.WITH_TOTAL: say(
        "Column {column}: {cell} seems to end with its total. List the cards alone."
    ),
    Flaw.NUMBER_FOR_ACE: say(
        "Column {column}: {cell} has a 1 or an 11, which are aces only in a file that writes "
        "every rank as its value. A spreadsheet turns 10,10 into 10,1."
    ),
    Flaw.NOT_A_DECISION: say(
        "Column {column}: {cell} holds a word that is none of hit, stand, double, split, "
        "surrender, even-money and cash-out."
    ),
    Flaw.NOT_A_RESULT: say(
        "Column {column}: {cell} is none of win, blackjack, lose, bust, standoff, surrender, "
        "cash-out and void."
    ),
    Flaw.NOT_A_TIME: say("Column {column}: {cell} is not a date or a time."),
    Flaw.NOT_AN_EVENT: say(
        "Column {column}: {cell} is none of bet, card, decision, insurance, payout, "
        "insurance_payout, burn and void."
    ),
    Flaw.NOT_ONE: say("Column {column}: {cell} must be exactly one card or one decision."),
    Flaw.NOT_A_SEAT: say("Column {column}: this event needs a box, not {cell}."),
    Flaw.NOT_A_HAND: say("Column {column}: {cell} is not the number of a hand."),
    Flaw.NO_BET: say(
        "A bet is missing for this hand, or it was settled twice. It cannot be verified."
    ),
    Flaw.NO_CARDS: say("The log holds no card for this bet, which cannot be verified."),
    Flaw.NO_PAYOUT: say("The hand, or its insurance, was never settled and cannot be verified."),
    Flaw.PAID_IN_OTHER_CURRENCY: say("The payout is not in the currency of the bet."),
    **dict.fromkeys(OF_UNREADABLE_EVENTS, say("An event of this hand cannot be read.")),
}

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
    return _EXPLANATIONS[flaw].filled({"column": quoted(column), "cell": quoted(cell)})
