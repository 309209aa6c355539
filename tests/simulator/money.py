"""Money is whole cents inside the simulator, and text or Decimal at its edge."""

from decimal import Decimal
from fractions import Fraction
from functools import cache


def cents(amount):
    return int(Decimal(str(amount)) * 100)


def decimal(amount):
    return Decimal(amount).scaleb(-2)


@cache
def text(amount):
    """Write cents as a pit does: `20`, `7.50`."""
    return str(decimal(amount)).removesuffix(".00")


@cache
def odds(ratio):
    """Read `"3:2"`, or a bare number as so many to one."""
    won, _, staked = str(ratio).partition(":")
    return Fraction(won) / Fraction(staked or 1)
