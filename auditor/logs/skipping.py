"""Tell what shows play from what does not. Only the latter may ever be skipped.

Rows, sheets, lists and files are all put to this test, and in doubt it says that they show play.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby, tee

from auditor.base.cards import Card
from auditor.base.vocabulary import Event, Result
from auditor.logs.cells.cards import CardNotation, read_cards, read_total, words_of
from auditor.logs.cells.decisions import read_decisions, read_event, read_result
from auditor.logs.cells.flaws import Flaw
from auditor.logs.cells.text import UNCALCULATED, squash, trim
from auditor.logs.fields import OF_PLAY, further_field_named, is_amount, is_vague
from auditor.logs.mapping import Mapping
from auditor.logs.sheet import Sheet

_NEVER_CARDS = ("table", "shoe", "seat", "shift", "supervisor")
_NOTHING = ("", "0", "[]", "{}", "False")
_LOOKED_AT = 2_000  # Only this many characters of a cell are looked at.
_ANY_NOTATION = CardNotation(number_aces=True)

_NUMBER = re.compile(r"[-+−(]?[€$£]? ?\d[\d.,']* ?[€$£)]?")
_NUMBERS = re.compile(r"[\d.,/-]+")  # An amount, a date or a shift such as 10-6.
_TABLE_NAME = re.compile(r"bj ?\d*|t\d+", re.IGNORECASE)
_BETWEEN_CELLS = re.compile(r"[,;\t|]")
_BETWEEN_TITLES = re.compile(r"[,;\t|:{}\"]")
_BETWEEN_WORDS = re.compile(r"[\s,;|=\[\]{}()'\"]+")


def field_of(title: str, mapping: Mapping) -> str | None:
    """Return the field that a header or a path names, in the mapping or by itself."""
    for field in mapping.columns:
        if squash(title) in (squash(str(name)) for name in mapping.columns_of(field)):
            return field
    return further_field_named(title, mapping.rows)


def shows_play(
    cells: Iterable[tuple[str, str]], mapping: Mapping, in_a_round: bool = False
) -> bool:
    """Return whether a record shows play, by its cells or by the titles that they stand under.

    If the record is known to be part of a round, any sum of money counts as play.
    """
    filled = [(title, cell) for title, cell in cells if trim(cell) not in _NOTHING]
    named = {field_of(title, mapping) or "": (title, cell) for title, cell in filled}
    fields = {field for field, (title, cell) in named.items() if _fits(field, title, cell)}
    if in_a_round and any(is_amount(field) or field == "result" for field in fields):
        return True
    # The name of a table or a supervisor's initials may spell cards.
    others = [cell for title, cell in filled if field_of(title, mapping) not in _NEVER_CARDS]
    return (
        not fields.isdisjoint(("player_cards", "dealer_cards", "event"))
        or fields >= {"player_total", "dealer_total"}
        or fields >= {"round", "bet", "payout"}
        or (in_a_round and not fields.isdisjoint(("player_total", "dealer_total", "decisions")))
        or (fields >= {"round", "bet"} and may_be_a_hand(others))
        or holds_cards(others)
    )


def sheet_shows_play(sheet: Sheet, mapping: Mapping) -> bool:
    """Return whether any row of a sheet shows play. The sheet can still be read afterwards."""
    top = [sheet.header, *(record.cells for record in sheet.above_header)]
    if any(map(may_be_a_hand, top)):
        return True
    sheet.blocks, blocks = tee(sheet.blocks)
    for block in blocks:
        columns = (block[str(at)].fill_null("").to_pylist() for at in range(len(sheet.header)))
        rows = dict.fromkeys(zip(*columns, strict=True))
        if any(shows_play(zip(sheet.header, row, strict=True), mapping) for row in rows):
            return True
    return False


def line_shows_play(line: str, mapping: Mapping) -> bool:
    """Return whether a line shows play or is a log's header, below which an export broke off."""
    fields = {field_of(title[:100], mapping) for title in _BETWEEN_TITLES.split(line)}
    names_play = fields.intersection(OF_PLAY)
    if names_play and len(fields - {None}) > 2:
        return True
    # Where spaces separate the columns, only a name such as player_total can be told from prose.
    spaced = {field_of(word[:100], mapping) for word in re.findall(r"\w+_\w+", line[:2_000])}
    if len(spaced.intersection(OF_PLAY)) > 1:
        return True
    return holds_cards([line]) or may_be_a_hand(_BETWEEN_CELLS.split(line))


def _fits(field: str, title: str, cell: str) -> bool:
    """Return whether a cell holds what its field is meant to hold.

    The title is not enough: a column of events also holds shuffles, and a wrapper's `result` may be
    `ok`.
    """
    if field == "event":
        return read_event(cell) is not None
    if field == "decisions":
        return not isinstance(read_decisions(cell, True), Flaw)
    if field == "result":
        return isinstance(read_result(cell), Result)
    if field.endswith("_total"):
        return isinstance(read_total(cell), Card)
    return not (field.endswith("_cards") and is_vague(title)) or is_a_hand(cell)


def holds_cards(cells: Sequence[str]) -> bool:
    """Return whether the cells of a row hold the cards of a round, under whatever titles."""
    cells = [trim(cell)[:_LOOKED_AT] for cell in cells if cell]
    if any(map(_has_cards_among_words, cells)):
        return True
    numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)
    hands = [cell for cell in cells if is_a_hand(cell)]
    if len(hands) > 1 or (hands and numbers > 1):
        return True
    counts = {cell: _cards_in(cell) for cell in cells}
    run_together = [cell for cell in cells if counts[cell] > 1 and not _NUMBERS.fullmatch(cell)]
    singles = [cell for cell in cells if counts[cell] == 1]
    lettered = [cell for cell in singles if not cell.isdigit()]
    is_a_card_event = len(cells) > 2 and singles and Event.CARD in map(read_event, cells)
    # Initials and the letters of a roster spell cards too, but stand beside fewer numbers.
    return bool(
        is_a_card_event
        or (len(run_together) > 1 and numbers > 1)
        or (len(singles) > 3 and lettered and numbers > 2)
    )


def may_be_a_hand(cells: Sequence[str]) -> bool:
    """Return whether a row that stands under no header shows play, if only as totals and sums."""
    filled = list(filter(None, map(trim, cells)))
    if filled and filled[0].isalpha() and _counts_up(list(filter(str.isdecimal, filled))):
        # Such a row is the header of a table by hours or by chips, unless it also lists cards.
        return any(map(is_a_hand, filled))
    numbers = sum(bool(_NUMBER.fullmatch(cell)) or cell == UNCALCULATED for cell in filled)
    return (numbers > 3 and 2 * numbers > len(filled)) or holds_cards(filled)


def tells_of_a_hand(remark: str) -> bool:
    """Return whether a text has as many numbers as it takes to place and settle a hand."""
    words = [word.rstrip(".,;") for word in remark.split()]
    numbers = [word for word in words if _NUMBER.fullmatch(word) and word.count(".") < 2]
    is_a_list = _counts_up(numbers) and " ".join(numbers[:3]) in " ".join(words)
    return len(numbers) > 3 and not is_a_list


@lru_cache(maxsize=1 << 14)
def is_a_hand(cell: str) -> bool:
    """Return whether a cell is two cards or more that stand apart, and no number or date."""
    cards = read_cards(cell, _ANY_NOTATION)
    apart = not isinstance(cards, Flaw) and 1 < len(cards) <= len(words_of(cell))
    return apart and not _NUMBERS.fullmatch(trim(cell))


def _cards_in(word: str) -> int:
    """Return how many cards a single word spells. A word such as `Bar` does not count."""
    if (
        " " in word
        or _TABLE_NAME.fullmatch(word)
        or (word.isalpha() and len(word) > 2 and not word.isupper())
    ):
        return 0
    cards = read_cards(word, _ANY_NOTATION)
    return 0 if isinstance(cards, Flaw) else len(cards)


@lru_cache(maxsize=1 << 14)
def _has_cards_among_words(text: str) -> bool:
    """Return whether a text lists cards, as a whole row does that has ended up in one cell."""
    words = [word for word in _BETWEEN_WORDS.split(text) if word not in ("", "of")]
    listed: list[str] = []
    for are_cards, group in groupby(words, _is_cards):
        run = list(group)
        if are_cards and len(run) > 1 and not _counts_up(run):
            listed += run
    lettered = any(not word.isdigit() and not word.islower() for word in listed)
    return len(listed) >= (3 if lettered else 4) and (lettered or any(map(str.isdigit, listed)))


def _is_cards(word: str) -> bool:
    is_a_date_or_sum = _NUMBERS.fullmatch(word) and not word.isdigit()
    return not is_a_date_or_sum and _cards_in(word) > 0


def _counts_up(words: list[str]) -> bool:
    """Return whether the words are three or more rising numbers, as in "tables 2, 3, 4"."""
    numbers = [int(word) for word in words if word.isdecimal()]
    return len(numbers) == len(words) > 2 and numbers == sorted(set(numbers))
