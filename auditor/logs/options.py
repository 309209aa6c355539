"""What a user can tell the reader. Whatever is left unsaid is detected."""

from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from auditor.base.vocabulary import Basis

if TYPE_CHECKING:
    from auditor.logs.mapping import Mapping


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


@dataclass(frozen=True)
class ReadOptions:
    payout: Basis | None = None
    results_only: bool = False
    encoding: str | None = None
    delimiter: str | None = None
    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    cards: CardLetters | None = None
    sheets: tuple[str, ...] = ()
    mapping: "Mapping | None" = None
    fill_down: bool = False
    timezone: ZoneInfo | None = None
    folder: str = ""
    """What relative paths start from, if not the working folder."""
    threads: int = 2
    """Beside the one that reads; for a large log only."""
