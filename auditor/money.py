"""Money is a whole number of units, so no sum is ever rounded by accident."""

from decimal import Decimal
from functools import lru_cache

PLACES = 8
UNIT: int = 10**PLACES
CENT = UNIT // 100


def to_units(amount: Decimal) -> int:
    return int(amount.scaleb(PLACES))


@lru_cache(maxsize=1 << 14)
def to_text(units: int) -> str:
    """Write an amount with two decimals, and with more only where it has more."""
    whole, fraction = divmod(abs(units), UNIT)
    digits = f"{fraction:0{PLACES}d}".rstrip("0")
    return f"{'-' if units < 0 else ''}{whole}.{digits:0<2}"


@lru_cache(maxsize=1 << 14)
def to_decimal(units: int) -> Decimal:
    return Decimal(to_text(units))


def tidy(amount: Decimal) -> Decimal:
    """The same amount, without the zeros that a fixed-point column pads it with."""
    return to_decimal(to_units(amount))


def sums_as_text(paid: int | None, due: int | None) -> dict[str, str | None]:
    return {
        "paid": None if paid is None else to_text(paid),
        "due": None if due is None else to_text(due),
        "difference": None if paid is None or due is None else to_text(paid - due),
    }
