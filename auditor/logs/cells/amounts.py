"""Read an amount as people and spreadsheets write it."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from auditor.base.money import PLACES, UNIT, smallest_unit
from auditor.logs.cells.conventions import DecimalMark
from auditor.logs.cells.flaws import Flaw, date_or
from auditor.logs.cells.text import TYPED, trim

MOST_DIGITS = 15

_CURRENCY_NAMES = {"€": "EUR", "EURO": "EUR", "£": "GBP", "US$": "USD", "FR": "CHF", "SFR": "CHF"}
_CURRENCY = re.compile(
    r"euro|s?fr\b\.?|s?fr(?=\d)|(?:us|hk|nz|[acrs])?\$|[€£¥₹]|kč|zł|kr\.?|"
    r"eur|usd|gbp|chf|cad|aud|nzd|hkd|mop|sgd|jpy|krw|sek|nok|dkk|pln|czk|huf|ron|zar|"
    r"btc|eth|ltc",
    re.IGNORECASE,
)
_PLAIN = str.maketrans(
    dict.fromkeys("−–—‐‑", "-") | dict.fromkeys("\u00a0\u2009\u202f", " ") | {"’": "'", "`": "'"}
)
_SIGNED = re.compile(
    r"\((?P<bracketed>[^()]*)\)|- ?(?P<leading>.*)|(?P<trailing>.*\d) ?-|[+±]? ?(?P<positive>.*)"
)
_WHOLE_NUMBER = re.compile(r"-?[0-9]{1,7}")
_NO_CENTS = re.compile(r"(?<=\d)[.,]--?$")
_NUMBER = {
    mark: re.compile(
        rf"(?=.*\d)(?P<whole>\d*|[1-9]\d{{0,2}}(?P<by>[{other}' ])\d{{3}}(?:(?P=by)\d{{3}})*)"
        rf"(?:[{own}](?P<fraction>\d*))?",
        re.ASCII,
    )
    for mark, own, other in ((DecimalMark.POINT, ".", ","), (DecimalMark.COMMA, ",", "."))
}


_WITH_EXPONENT = {
    mark: re.compile(rf"\d+(?:[{own}]\d*)?[eE][+-]?\d{{1,3}}", re.ASCII)
    for mark, own in ((DecimalMark.POINT, "."), (DecimalMark.COMMA, ","))
}


class Amount(NamedTuple):
    units: int
    currency: str = ""
    """As far as the cell itself names one."""


def currency_named(text: str) -> str:
    name = trim(text).upper().rstrip(".")
    return _CURRENCY_NAMES.get(name, name)


def is_currency(text: str) -> bool:
    return _CURRENCY.fullmatch(text) is not None


@lru_cache(maxsize=1 << 16)
def read_amount(cell: str, mark: DecimalMark) -> Amount | Flaw | None:
    """None is an empty cell, which is not zero."""
    if _WHOLE_NUMBER.fullmatch(cell):  # As most amounts are, and the rest takes ten times as long.
        return Amount(int(cell) * UNIT)
    if cell.endswith(TYPED):
        mark = DecimalMark.POINT
    text = trim(cell).translate(_PLAIN).removeprefix("'")
    sign = _CURRENCY.search(text)
    currency = currency_named(sign[0]) if sign else ""
    if sign:
        before, after = text[: sign.start()].strip(), text[sign.end() :].strip()
        if re.search(r"\d", before) and re.search(r"\d", after):
            return date_or(Flaw.NOT_AN_AMOUNT, text)
        text = before + after
    if text in ("", "-"):
        # Excel's accounting format writes zero as a dash beside the currency.
        return Amount(0, currency) if sign and text else Flaw.NOT_AN_AMOUNT if sign else None
    units = _signed(_NO_CENTS.sub("", text), mark)
    return units if isinstance(units, Flaw) else Amount(units, currency)


def _signed(text: str, mark: DecimalMark) -> int | Flaw:
    signed = _SIGNED.fullmatch(text)
    if not (signed and signed.lastgroup):
        return Flaw.NOT_AN_AMOUNT
    digits = signed[signed.lastgroup].strip()
    number = _NUMBER[mark].fullmatch(_without_exponent(digits, mark))
    if not number:
        patterns = (*_NUMBER.values(), *_WITH_EXPONENT.values())
        fits_other = any(pattern.fullmatch(digits) for pattern in patterns)
        return Flaw.OTHER_DECIMAL_MARK if fits_other else date_or(Flaw.NOT_AN_AMOUNT, text)
    whole = re.sub(r"\D", "", number["whole"]).lstrip("0")
    fraction = (number["fraction"] or "").rstrip("0")
    if len(whole + fraction) > MOST_DIGITS or len(fraction) > PLACES:
        return Flaw.TOO_MANY_DIGITS
    units = int(whole + fraction.ljust(PLACES, "0"))
    return units if signed.lastgroup == "positive" else -units


def _without_exponent(digits: str, mark: DecimalMark) -> str:
    """Write out a number such as 2e-05, and leave any other text as it is."""
    if not _WITH_EXPONENT[mark].fullmatch(digits):
        return digits
    plain = f"{Decimal(digits.replace(',', '.')):f}"
    return plain.replace(".", ",") if mark is DecimalMark.COMMA else plain


def from_minor_units(amount: Amount | Flaw | None, currency: str) -> Amount | Flaw | None:
    """Take an amount that was read from a count of cents, or the like, for what it is worth."""
    if not isinstance(amount, Amount):
        return amount
    if currency == "¥":
        return Flaw.YEN_OR_YUAN
    units, rest = divmod(amount.units * smallest_unit(currency), UNIT)
    return Flaw.TOO_MANY_DIGITS if rest else amount._replace(units=units)
