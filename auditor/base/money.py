"""Money is a whole number of units, so no sum is ever rounded by accident."""

from decimal import Decimal
from functools import lru_cache
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from auditor.base.vocabulary import Basis

Units = TypeVar("Units", int, NDArray[np.int64])
"""Money is worked out by the same lines for one amount and for a column of them."""

PLACES = 8
UNIT: int = 10**PLACES
CENT = UNIT // 100

_CRYPTO = frozenset({"BTC", "BCH", "LTC", "ETH", "DOGE", "XRP", "SOL", "BNB", "TRX", "ADA"})
"""ISO 4217 does not list these. They are counted to all eight decimals."""


@lru_cache(maxsize=1 << 10)
def smallest_unit(currency: str) -> int:
    """Return a currency's smallest coin in units: a cent, unless its code says otherwise."""
    if currency in _CRYPTO:
        return 1
    if currency in ("", "EUR", "USD", "GBP", "CHF"):
        return CENT
    from iso4217 import Currency  # Importing it takes as long as auditing a small log.

    decimals = {each.code: each.exponent for each in Currency}.get(currency)
    return CENT if decimals is None else int(10 ** (PLACES - decimals))


def to_units(amount: Decimal) -> int:
    """Return an amount as a whole number of units."""
    return int(amount.scaleb(PLACES))


@lru_cache(maxsize=1 << 14)
def to_text(units: int) -> str:
    """Write an amount with two decimals, and with more only where it has more."""
    whole, fraction = divmod(abs(units), UNIT)
    digits = f"{fraction:0{PLACES}d}".rstrip("0")
    return f"{'-' if units < 0 else ''}{whole}.{digits:0<2}"


@lru_cache(maxsize=1 << 14)
def to_decimal(units: int) -> Decimal:
    """Return units as a decimal with two places, or with more if it needs them."""
    return Decimal(to_text(units))


def tidy(amount: Decimal) -> Decimal:
    """Return an amount without the zeros that a fixed-point column pads it with."""
    return to_decimal(to_units(amount))


def in_coins(expected: float, currency: str) -> Decimal:
    """Return an expected sum, which is no exact one, to the nearest coin."""
    coin = smallest_unit(currency)
    return to_decimal(round(expected * UNIT / coin) * coin)


def amount_text(units: int | None) -> str | None:
    """Return an amount as text, or None if there is no amount."""
    return None if units is None else to_text(units)


def sums_as_text(paid: int | None, due: int | None) -> dict[str, str | None]:
    """Return what was paid, what was due and their difference, under their keys in a report."""
    difference = None if paid is None or due is None else paid - due
    return {
        "paid": amount_text(paid),
        "due": amount_text(due),
        "difference": amount_text(difference),
    }


def as_written(net: Units, stake: Units, basis: Basis) -> Units:
    """Return a net result as a log with this basis writes it."""
    if basis is Basis.GROSS:
        return net + stake
    if basis is Basis.WINNINGS:
        return net * (net > 0)  # A loss becomes 0. Unlike max(), this works on a column too.
    return net


def as_net(payout: Units, stake: Units, basis: Basis, loss: Units | int) -> Units:
    """Return a payout as a net result. Where it is winnings alone, a 0 stands for `loss`."""
    if basis is Basis.GROSS:
        return payout - stake
    if basis is not Basis.WINNINGS:
        return payout
    net: Units = payout + loss * (payout == 0)
    return net
