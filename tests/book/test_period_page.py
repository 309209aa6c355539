"""The page on a month prints on two sheets, however full the month was."""

import pytest

from tests.book.nights import BOOK, JUNE, Night, succeed
from tests.browser import is_too_wide, laid_out, on_paper, printed_pages, texts
from tests.simulator import MONEY_FAULTS, PLAY_FAULTS

LONG_NAME = "Maximiliane Freifrau von Hohenzollern-Sigmaringen zu Salm"


@pytest.mark.parametrize("language", ["en", "de"])
def test_a_full_month_prints_on_two_sheets_with_room_to_sign(opened, language):
    faults = [*MONEY_FAULTS, *PLAY_FAULTS]
    nights = [
        Night(day, hands=400, faults=faults, tables=20, dealers=60) for day in range(1, 31, 6)
    ]
    for night, currency in zip(nights, ("EUR", "CHF") * 3, strict=False):
        for row in night.rows:
            row["currency"] = currency
            row["dealer"] = LONG_NAME if row["dealer"] == "D01" else row["dealer"]
    succeed("check", *(night.write() for night in nights), *BOOK, code=1)
    page = opened("book", "report", *BOOK, *JUNE, "--lang", language, "--house", "Am <b>See</b>")
    assert printed_pages(page) == 2
    with on_paper(page):
        assert not is_too_wide(page)
        assert len(texts(page, ".sign-off p")) == 3
    with laid_out(page, 375):
        assert not is_too_wide(page)
    assert "Am <b>See</b>" in texts(page, ".eyebrow")[0]
    assert len(texts(page, ".days .missing")) == 25
