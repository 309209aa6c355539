"""Read an amount as people and spreadsheets write it."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from auditor.base.columns import (
    Column,
    Ints,
    Mask,
    Selection,
    from_bytes,
    judge,
    spread,
    text_bytes,
)
from auditor.base.money import PLACES, UNIT, smallest_unit
from auditor.base.vocabulary import DecimalMark
from auditor.logs.cells.flaws import Flaw, date_or
from auditor.logs.cells.text import TYPED, trim

MOST_DIGITS = 15
_LARGEST = 4 * 10**14  # Units. At the longest odds, a doubled stake of more would overflow 64 bits.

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
    """What one cell holds: a sum, and its currency as far as the cell itself names one."""

    units: int
    currency: str = ""


def currency_named(text: str) -> str:
    """Return the code of a currency that is written as a sign, a name or a code."""
    name = trim(text).upper().rstrip(".")
    return _CURRENCY_NAMES.get(name, name)


def is_currency(text: str) -> bool:
    """Return whether a text is the sign, name or code of a known currency."""
    return _CURRENCY.fullmatch(text) is not None


def currency_of_format(number_format: str) -> str:
    """Return the currency that a spreadsheet's number format shows, or an empty text."""
    if tagged := re.search(r"\[\$([^\]-]+)", number_format):  # As in [$€-407].
        return currency_named(tagged[1])
    # Brackets hold a colour or a locale, and _ and * only make room for the next character.
    shown = re.sub(r'\[[^\]]*\]|[_*].|["\\]', "", number_format)
    return next(map(currency_named, filter(is_currency, re.split(r"[\s#0?,.;()@-]+", shown))), "")


@lru_cache(maxsize=1 << 16)
def read_amount(cell: str, mark: DecimalMark) -> Amount | Flaw | None:
    """Return the amount in a cell, or None if the cell is empty, which is not zero."""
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
    if text in ("", "-") and not sign:
        return None
    if text == "-":  # Excel's accounting format writes zero as a dash beside the currency.
        return Amount(0, currency)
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


class Amounts(NamedTuple):
    """A column of amounts."""

    units: Ints
    """An empty or unreadable cell has 0. See `exact_column` for amounts that are very large."""
    given: Mask
    flaws: Ints
    currencies: Column[str]
    """Each cell's currency is given as far as the cell itself names one."""

    @staticmethod
    def of(read: Sequence[Amount | Flaw | None]) -> "Amounts":
        """Return the column of some amounts that were read one by one."""
        amounts = [each if isinstance(each, Amount) else Amount(0) for each in read]
        return Amounts(
            exact_column([amount.units for amount in amounts]),
            np.array([isinstance(each, Amount) for each in read], np.bool_),
            np.array([each if isinstance(each, Flaw) else 0 for each in read], np.int64),
            Column.listing(amount.currency for amount in amounts),
        )

    def take(self, rows: Selection) -> "Amounts":
        """Return the amounts of some rows."""
        units, given, flaws, currencies = self
        return Amounts(spread(units, rows), given[rows], spread(flaws, rows), currencies.take(rows))

    def at(self, rows: Ints) -> list[int | None]:
        """Return the units of some rows, with None for a cell that holds no amount."""
        return list(map(_units_if_given, self.units[rows].tolist(), self.given[rows].tolist()))

    def column(self) -> Column[int | None]:
        """Return the units, with None for a cell that holds no amount."""
        return judge(_units_if_given, Column.of(self.units), Column.of(self.given))

    def from_minor_units(self, currencies: Column[str]) -> "Amounts":
        """Return what these amounts are worth if they count cents, or the like."""
        coins_in_a_unit = currencies.numbers(lambda name: UNIT // smallest_unit(name))
        flaws = np.where(self.units % coins_in_a_unit != 0, Flaw.TOO_MANY_DIGITS, self.flaws)
        flaws[self.given & currencies.among("¥")] = Flaw.YEN_OR_YUAN
        given = self.given & (flaws == 0)
        units = exact_column(self.units // coins_in_a_unit * given)
        return Amounts(units, given, flaws, self.currencies)


def _units_if_given(units: int, given: bool) -> int | None:
    return units if given else None


def exact_column(units: Sequence[int] | NDArray[Any]) -> Ints:
    """Return units as 64-bit integers, or as Python's if a win on them could overflow those."""
    column = units if isinstance(units, np.ndarray) else np.array(units, object)
    return column.astype(np.int64 if np.abs(column).max(initial=0) <= _LARGEST else object)


class AmountCells:
    """Reads a column of amounts.

    An online table's amounts may all differ, but their shapes do not: `111.11` or `1.111,11 €`.
    Each shape is read once, which tells what the digits of every cell of that shape are worth.
    """

    def __init__(self, cells: pa.Array) -> None:
        bounds, data = text_bytes(cells)
        digits = data - np.uint8(ord("0"))
        is_digit = digits < 10
        follows_digit = np.append(False, is_digit)
        follows_digit[bounds] = False
        # A leading zero stays, because 0.500 cannot mean five hundred as 1.500 may.
        masked = np.where(is_digit & (follows_digit[:-1] | (digits > 0)), np.uint8(ord("1")), data)
        self._cells, self._shapes = cells, Column.of(from_bytes(bounds, masked, pa.string()))
        self._numbers = _as_numbers(digits[is_digit], self._shapes.numbers(_count_digits))

    def read(self, mark: DecimalMark) -> Amounts:
        """Return the amounts, as they are under a decimal mark."""
        steps = [_step_of(shape, mark) for shape in self._shapes.values]
        odd = np.flatnonzero(Column(self._shapes.codes, steps).among(Flaw.TOO_MANY_DIGITS))
        singly = [read_amount(cell, mark) for cell in self._cells.take(odd).to_pylist()]
        codes, numbers = self._shapes.codes.copy(), self._numbers.copy()
        codes[odd], numbers[odd] = len(steps) + np.arange(len(odd)), 1
        read = Amounts.of([*steps, *singly]).take(codes)
        if (np.abs(read.units) * numbers.astype(float)).max(initial=0) > _LARGEST:
            numbers = numbers.astype(object)
        return read._replace(units=read.units * numbers)


def _count_digits(shape: str) -> int:
    return shape.count("0") + shape.count("1")


def _as_numbers(digits: NDArray[np.uint8], counts: Ints) -> Ints:
    """Return the number that each run of digits spells, if it has no more than an amount may."""
    numbers, ends = np.zeros(len(counts), np.int64), np.cumsum(counts)
    for power in range(min(counts.max(initial=0), MOST_DIGITS)):
        digit = digits.take(ends - 1 - power, mode="clip") * (counts > power)
        numbers += np.multiply(digit, 10**power, dtype=np.int64)
    return numbers


@lru_cache(maxsize=1 << 10)
def _step_of(shape: str, mark: DecimalMark) -> Amount | Flaw | None:
    """Return what a 1 in a shape's last digit is worth, or why no cell of that shape is an amount.

    With `TOO_MANY_DIGITS`, the shape does not tell, and each cell must be read alone.
    """
    if _count_digits(shape) > MOST_DIGITS or re.search(r"[eE]\W?\d", shape):
        return Flaw.TOO_MANY_DIGITS
    amount = read_amount(shape, mark)
    if not isinstance(amount, Amount):
        return amount
    number = int(re.sub("[^01]", "", shape) or "0")
    return Amount(amount.units // (number or 1), amount.currency)
