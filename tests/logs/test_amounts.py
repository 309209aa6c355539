"""A column of amounts is read by its shapes, and must give what each cell gives alone."""

import pyarrow as pa
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from auditor.base.vocabulary import DecimalMark
from auditor.logs.cells.amounts import AmountCells, Amounts, read_amount

SEPARATORS = st.sampled_from([".", ",", "'", " ", "\u00a0"])
FRAMES = [
    "{}", "-{}", "+{}", "−{}", "{}-", "({})", " {} ", "{}.-", "{},--",
    "€{}", "-${}", "{} EUR", "Fr. {}", "{} kr.", "{} BTC",
]  # fmt: skip


@st.composite
def cells(draw):
    """Draw up to 17 digits, with whatever may stand between and around them."""
    zeros = st.text("0", max_size=4)
    number = (draw(zeros) + draw(st.text("0123456789", max_size=17)) + draw(zeros))[:17]
    cut = draw(st.integers(0, len(number)))
    whole, fraction = number[:cut], number[cut:]
    if whole and draw(st.booleans()):
        whole = f"{int(whole):_}".replace("_", draw(SEPARATORS))
    mark = draw(st.sampled_from(["", ".", ","]) | SEPARATORS)
    exponent = draw(st.just("") | st.from_regex(r"[eE][+-]?[0-9]{1,2}", fullmatch=True))
    return draw(st.sampled_from(FRAMES)).format(whole + mark + fraction + exponent)


def plain(amounts):
    units, is_given, flaws, currencies = amounts
    return list(zip(units.tolist(), is_given, flaws, currencies.at(), strict=True))


@pytest.mark.parametrize("mark", DecimalMark)
@settings(max_examples=150)
@given(st.lists(cells(), min_size=1, max_size=6))
@example(["", "-", "€ -", "0.500", "1.500", "0,500", "1,500", "1.0000000000", "2e-05"])
@example(["999999999999999", "0.00000001", "92233720368.55", "1", "00000000000000001"])
def test_a_column_gives_what_each_cell_gives_alone(mark, column):
    alone = Amounts.of([read_amount(cell, mark) for cell in column])
    assert plain(AmountCells(pa.array(column, pa.string())).read(mark)) == plain(alone)
