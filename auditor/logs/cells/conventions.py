"""Define the ways of writing numbers, dates and cards between which a user may have to choose."""

from enum import StrEnum


class DecimalMark(StrEnum):
    """A log writes one of these marks before the decimals of an amount."""

    POINT = "point"
    COMMA = "comma"


class DateOrder(StrEnum):
    """A log writes the day, the month and the year of a date in one of these orders."""

    DAY_FIRST = "dmy"
    MONTH_FIRST = "mdy"
    YEAR_FIRST = "ymd"


class CardLetters(StrEnum):
    """The letters S, H, D and C in a card are suits, or else part of a German rank."""

    SUITS = "suits"
    GERMAN = "german"
