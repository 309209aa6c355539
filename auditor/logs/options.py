"""What a user can tell the reader. Whatever is left unsaid is detected."""

from dataclasses import dataclass
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from auditor.base.vocabulary import Basis
from auditor.logs.cells.conventions import CardLetters, DateOrder, DecimalMark

if TYPE_CHECKING:
    from auditor.logs.mapping import Mapping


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
