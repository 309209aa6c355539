"""The ways of writing numbers, dates and cards between which a user may have to choose."""

from enum import StrEnum


class DecimalMark(StrEnum):
    POINT = "point"
    COMMA = "comma"


class DateOrder(StrEnum):
    DAY_FIRST = "dmy"
    MONTH_FIRST = "mdy"


class CardLetters(StrEnum):
    """What the letters S, H, D and C mean in a card."""

    SUITS = "suits"
    GERMAN = "german"
