"""Single cells: known spellings, and anything at all."""

from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from auditor.base.money import to_decimal
from auditor.base.vocabulary import DateOrder, DecimalMark
from auditor.logs.cells.amounts import Amount, read_amount
from auditor.logs.cells.card_lists import read_card_lists
from auditor.logs.cells.cards import CardNotation, read_held
from auditor.logs.cells.decisions import read_decisions
from auditor.logs.cells.flaws import Flaw
from auditor.logs.cells.times import iso, read_times

POINT, COMMA = DecimalMark


@pytest.mark.parametrize(
    ("cell", "mark", "due"),
    [
        ("1.250,00 €", COMMA, "1250"),
        ("1’250.00", POINT, "1250"),
        ("CHF 15.–", POINT, "15"),
        ("Fr. -15.–", POINT, "-15"),
        ("($15.00)", POINT, "-15"),
        ("-$15", POINT, "-15"),
        ("15.00-", POINT, "-15"),
        ("15,00- EUR", COMMA, "-15"),
        ("−15", COMMA, "-15"),
        ("1 250,5", COMMA, "1250.5"),
        (" -   € ", COMMA, "0"),
        ("0.125", POINT, "0.125"),
        ("0.125", COMMA, Flaw.OTHER_DECIMAL_MARK),
        ("1,25.00", POINT, Flaw.NOT_AN_AMOUNT),
        ("1e3", POINT, "1000"),
        ("-2e-05", POINT, "-0.00002"),
        ("1,5E+02", COMMA, "150"),
        ("1,5E+02", POINT, Flaw.OTHER_DECIMAL_MARK),
        ("1e-9", POINT, Flaw.TOO_MANY_DIGITS),
        ("1e999", POINT, Flaw.TOO_MANY_DIGITS),
        ("1e", POINT, Flaw.NOT_AN_AMOUNT),
        ("--15", POINT, Flaw.NOT_AN_AMOUNT),
        ("12€50", POINT, Flaw.NOT_AN_AMOUNT),
        ("NaN", POINT, Flaw.NOT_AN_AMOUNT),
        ("1234567890123456", POINT, Flaw.TOO_MANY_DIGITS),
        ("7-May", POINT, Flaw.MADE_DATE),
    ],
)
def test_amount(cell, mark, due):
    read = read_amount(cell, mark)
    assert read is due if isinstance(due, Flaw) else to_decimal(read.units) == Decimal(due)


@pytest.mark.parametrize(
    ("cell", "due"),
    [
        ("2026-03-14T21:04:10.250Z", "2026-03-14T21:04:10+00:00"),
        ("2026-03-14 21:04:10-0530", "2026-03-14T21:04:10-05:30"),
        ("Sa, 14.03.26 21:04 Uhr", "2026-03-14T21:04:00"),
        ("14. März 2026 21:04", "2026-03-14T21:04:00"),
        ("Mar 14, 2026 12:04\u202fAM", "2026-03-14T00:04:00"),
        ("46095,875", "2026-03-14T21:00:00"),
        ("1773522250000", "2026-03-14T21:04:10+00:00"),
        ("20260314210410", "2026-03-14T21:04:10"),
        ("14.03.2026", "2026-03-14"),
        ("9:04 pm", "21:04:00"),
        ("30.02.2026 21:04", None),
        ("25:00", None),
    ],
)
def test_time(cell, due):
    times = read_times(np.array([0]), pa.array([cell]), DateOrder.DAY_FIRST)
    assert (iso(*times.at(np.array([0]))), times.unreadable[0]) == (due, due is None)


@pytest.mark.parametrize(
    ("cell", "due"),
    [
        ("Karte, keine Karte", "hit stand"),
        ("['P', 'H', 'S']", "split hit stand"),
        ("HHS", "hit hit stand"),
        ("split > Double Down", "split double"),
        ("no insurance, Even-Money", "even-money"),
        ("insurance stand", None),
        ("hit fold", None),
    ],
)
def test_decisions(cell, due):
    read = read_decisions(cell, False)
    assert read is Flaw.NOT_A_DECISION if due is None else " ".join(read) == due


CELLS = st.text(max_size=30) | st.text(
    "0123456789 ,.'-–()€$:/AKQJTBDSHCRPEas♠[]=_²٣\n", max_size=20
)


@settings(max_examples=1_500)
@given(cell=CELLS, notation=st.builds(CardNotation, st.booleans(), st.booleans(), st.booleans()))
def test_no_cell_raises_and_the_fast_card_reader_agrees_with_the_plain_one(cell, notation):
    for mark in DecimalMark:
        assert isinstance(read_amount(cell, mark), Amount | Flaw | None)
    assert isinstance(read_decisions(cell, True), tuple | Flaw)
    first = np.array([0])
    iso(*read_times(first, pa.array([cell]), DateOrder.DAY_FIRST).at(first))
    held, lists = read_held(cell, notation), read_card_lists(pa.array([cell]), notation)
    cards = held if isinstance(held, Flaw) else held.cards
    assert cards == (Flaw(lists.flaws[0]) if lists.flaws[0] else lists.at(first)[0])
