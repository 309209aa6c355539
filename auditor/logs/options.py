"""Define what a user can tell the reader about a log."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from auditor.base.vocabulary import Basis, CardLetters, DateOrder, DecimalMark

if TYPE_CHECKING:
    from auditor.logs.mapping import Mapping


@dataclass(frozen=True)
class ReadOptions:
    """How to read a log. Whatever is left unsaid is detected."""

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
    day_begins: datetime | None = None
    """The rounds that have no date were dealt on the gaming day which begins at this time."""
    side_bets: dict[str, str] = field(default_factory=dict)
    """Side bets that need no "side" in their columns' titles. Each name has its title."""
    folder: str = ""
    """Relative paths start from this folder, or from the working folder if it is empty."""
    threads: int = 2
    """A large log gets this many threads beside the one that reads it."""
