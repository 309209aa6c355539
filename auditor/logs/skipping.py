"""Tell what shows play from what does not, and take the rows that show none out of a log.

Rows, sheets, lists and files are all put to this test, and in doubt it says that they show play.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby, tee
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.cards import Card
from auditor.base.columns import to_mask
from auditor.base.errors import AuditError
from auditor.base.phrases import Phrase, say, shortened
from auditor.base.vocabulary import Event, Result
from auditor.logs.cells.amounts import currency_named, is_currency
from auditor.logs.cells.cards import CardNotation, read_cards, read_total, words_of
from auditor.logs.cells.decisions import read_decisions, read_event, read_result
from auditor.logs.cells.flaws import Flaw
from auditor.logs.cells.text import UNCALCULATED, fold, is_blank, squash, trim, trim_all
from auditor.logs.fields import OF_PLAY, further_field_named, is_amount, is_vague
from auditor.logs.layout import Layout
from auditor.logs.mapping import Mapping
from auditor.logs.sheet import Record, Sheet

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

_MOST_LISTED = 1_000
_MOST_SKIPPED = 1_100_000  # Excel can save a million empty rows.
_TOTALS = re.compile(r"\b(sub)?(totals?|totaux|sum)\b|summen?\b|\bgesamt|ergebnis\b")
ONLY_TOTALS = ("total", "totals", "grandtotal", "summe", "gesamt", "gesamtsumme", "gesamtergebnis")
_WORD = re.compile(r"[A-Za-z][a-z]{4,}")
_PROSE = re.compile(r"[^\W\d]{3}.*[\s:]|[\s:].*[^\W\d]{3}|^[-=_*#`]{3}|^\x1a$")
_START = 100  # Only this many characters of a cell tell what kind of row it is in.

_Skip = Literal["title", "empty", "repeated-header", "totals", "units"]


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
        or (fields >= {"round", "bet"} and _may_be_a_hand(others))
        or holds_cards(others)
    )


def sheet_shows_play(sheet: Sheet, mapping: Mapping) -> bool:
    """Return whether any row of a sheet shows play. The sheet can still be read afterwards."""
    top = [sheet.header, *(record.cells for record in sheet.above_header)]
    if any(map(_may_be_a_hand, top)):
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
    return holds_cards([line]) or _may_be_a_hand(_BETWEEN_CELLS.split(line))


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


def _may_be_a_hand(cells: Sequence[str]) -> bool:
    """Return whether a row that stands under no header shows play, if only as totals and sums."""
    filled = list(filter(None, map(trim, cells)))
    if filled and filled[0].isalpha() and _counts_up(list(filter(str.isdecimal, filled))):
        # Such a row is the header of a table by hours or by chips, unless it also lists cards.
        return any(map(is_a_hand, filled))
    numbers = sum(bool(_NUMBER.fullmatch(cell)) or cell == UNCALCULATED for cell in filled)
    return (numbers > 3 and 2 * numbers > len(filled)) or holds_cards(filled)


def _tells_of_a_hand(remark: str) -> bool:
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


class RowFilter:
    """Takes the rows that are no hands out of a log, and counts them."""

    def __init__(self, layout: Layout, above_header: Sequence[Record]) -> None:
        """Skip the rows above the header, and refuse a log with hands there or in the header."""
        self.layout = layout
        self.skipped: dict[str, tuple[int, list[int]]] = {}
        """By their kind, the count of the skipped rows and the first of their lines."""
        self.unchecked_bets: list[pa.RecordBatch] = []
        """Rows that name a bet that the audit cannot judge."""
        self.currencies: set[str] = set()
        """The currencies that a row of units names."""
        self._bare_sums: list[pa.RecordBatch] = []
        self._is_at_the_top = True
        words = ("", "Total", "Summe", "Gesamt", "-", "text", *layout.header)
        self._signs_of_no_hand = pa.array(f(w) for w in words for f in (str, str.lower, str.upper))
        for record in above_header:
            if _may_be_a_hand(record.cells):
                raise AuditError(
                    say(
                        "Line {line} looks like a hand, but stands above the header. Move the "
                        "header to the top.",
                        line=str(record.line),
                    )
                )
            self._note("title" if any(map(trim, record.cells)) else "empty", [record.line])
        if any("\n" in title and holds_cards([title]) for title in layout.header):
            raise AuditError(
                say("A quote in the header encloses hands. Remove it, in a copy of the log.")
            )

    def apply(self, block: pa.RecordBatch) -> pa.RecordBatch:
        """Return a block without its empty rows, titles, repeated headers and totals."""
        if "unchecked_bet" in self.layout.fields:
            block = self._without_unchecked_bets(block)
        self._refuse_hands_with_no_header(block)
        # Every hand has this cell and few other rows do, so only those few are looked at.
        cells = trim_all(self.layout.cells(block, self.layout.play[0]))
        # A row of units stands at the top, and may have any word there.
        is_first = (np.arange(block.num_rows) == 0) & self._is_at_the_top
        self._is_at_the_top = False
        odd = np.flatnonzero(to_mask(pc.is_in(cells, self._signs_of_no_hand)) | is_first)
        if not len(odd):
            return block
        keep = np.ones(block.num_rows, np.bool_)
        rows = block.take(odd)
        columns = [trim_all(rows[str(position)]) for position in range(len(self.layout.header))]
        empty = np.all([is_blank(column) for column in columns], axis=0)
        empty &= rows["flaw"].to_numpy() == 0
        self._note("empty", rows["line"].filter(empty).to_pylist())
        keep[odd[empty]] = False
        texts = zip(*(column.filter(~empty).to_pylist() for column in columns), strict=True)
        for position, row in zip(odd[~empty].tolist(), texts, strict=True):
            line = block["line"][position].as_py()
            if why := self._why_no_hand(row, block["flaw"][position].as_py(), line):
                self._note(why, [line])
                keep[position] = False
            elif self._holds_bare_sums(row) and len(self._bare_sums) < _MOST_LISTED:
                self._bare_sums.append(block.take([position]))
                keep[position] = False
        return block if keep.all() else block.filter(keep)

    def _refuse_hands_with_no_header(self, block: pa.RecordBatch) -> None:
        """Refuse a second log beside the first. A single untitled column may hold remarks."""
        untitled = (block[str(at)] for at, title in enumerate(self.layout.header) if not title)
        samples = (pc.unique(cells)[:_MOST_LISTED].drop_null().to_pylist() for cells in untitled)
        if sum(any(is_a_hand(cell[:_START]) for cell in cells) for cells in samples) > 1:
            raise AuditError(
                say(
                    "Columns with no header hold hands. Move those below the others, or to a "
                    "sheet of their own."
                )
            )

    def unless_totals(self, adds_up: Callable[[str, str], bool]) -> Iterator[pa.RecordBatch]:
        """Skip each row of bare sums that holds its columns' totals, and yield the others.

        Without a word such as Total, only its sums tell such a row from a second player's bet.
        """
        for row in self._bare_sums:
            sums = {name: self.layout.cells(row, name)[0].as_py() for name in self.layout.amounts}
            if all(
                cell == UNCALCULATED or adds_up(name, cell)
                for name, cell in sums.items()
                if trim(cell)
            ):
                self._note("totals", row["line"].to_pylist())
            else:
                yield row

    def _holds_bare_sums(self, cells: Sequence[str]) -> bool:
        sums = [name for name in self.layout.amounts if self._cell(cells, name)]
        return len(sums) > 1 and len(sums) == sum(map(bool, cells))

    def _without_unchecked_bets(self, block: pa.RecordBatch) -> pa.RecordBatch:
        """Keep such bets apart. A row that holds one and no hand has nothing else to audit."""
        named = ~is_blank(self.layout.cells(block, "unchecked_bet"))
        if named.any():
            self.unchecked_bets.append(block.filter(named))
        of_hand = (self.layout.play[0], *self.layout.amounts)
        no_hand = np.all([is_blank(self.layout.cells(block, name)) for name in of_hand], axis=0)
        return block.filter(~(named & no_hand))

    def not_checked(self) -> Iterator[Phrase]:
        """Yield a note on the bets of unknown kinds, if the log has any."""
        names = (self.layout.cells(block, "unchecked_bet") for block in self.unchecked_bets)
        counted = Counter(name for cells in names for name in trim_all(cells).to_pylist())
        if bets := sorted(counted.items()):
            yield say(
                "Bets of a kind that bj-audit does not know were not checked: {bets}.",
                bets=Counter({shortened(name, _START): n for name, n in bets[:_MOST_LISTED]}),
            )

    def _why_no_hand(self, cells: Sequence[str], flaw: int, line: int) -> _Skip | None:
        if self._is_header(cells, line):
            return "repeated-header"
        if not flaw and self._is_units(cells):
            return "units"
        filled = [cell[:_START] for cell in cells if cell]
        play = [self._cell(cells, name) for name in self.layout.play]
        if not filled or flaw == Flaw.OPEN_QUOTE or any(map(_is_other_text, play)):
            return None
        if holds_cards([cell for cell in cells if not cell.isdigit()]):
            return None
        # A spreadsheet's totals row may add up the numbers of rounds and seats as well.
        if squash(filled[0]) in ONLY_TOTALS:
            return "totals"
        is_placed = any(_is_other_text(self._cell(cells, name)) for name in ("round", "seat"))
        if not is_placed and any(map(_names_total, filled[:3])):
            return "totals"
        return "title" if self._is_remark(cells, filled, flaw) else None

    def _is_header(self, cells: Sequence[str], line: int) -> bool:
        titles, header = list(map(squash, cells)), list(map(squash, self.layout.header))
        if titles != header and len(set(filter(None, titles)) & set(header)) >= 3:
            raise AuditError(
                say(
                    "Line {line} is a second header, with other columns than the first. Save the "
                    "two logs as files of their own.",
                    line=str(line),
                )
            )
        return titles == header

    def _is_units(self, cells: Sequence[str]) -> bool:
        """Return whether a row has currencies in place of amounts, and no figure or card."""
        amounts = ["value"] if self.layout.of_events else self.layout.amounts
        currencies = currencies_as_units([self._cell(cells, name) for name in amounts], cells)
        # A word such as "Karten" can be read as cards, which nobody writes so.
        if not currencies or any(is_a_hand(cell) for cell in cells if not _WORD.fullmatch(cell)):
            return False
        self.currencies.update(currencies)
        return True

    def _is_remark(self, cells: Sequence[str], filled: list[str], flaw: int) -> bool:
        if len(filled) > 2 or not _PROSE.search(filled[0]) or _tells_of_a_hand(" ".join(filled)):
            return False
        # A whole row in one cell, or all that is left of a cut one, is no remark.
        longest = max(cells, key=len)
        in_one_cell = any(2 * longest.count(mark) >= len(cells) for mark in ",;\t|")
        cut_short = flaw == Flaw.CUT and filled[0].count(" ") < 2 and ":" not in filled[0]
        is_sum = any(self._cell(cells, name) == filled[-1] for name in self.layout.amounts)
        return not (in_one_cell or cut_short or (is_sum and len(filled) > 1))

    def _cell(self, cells: Sequence[str], name: str) -> str:
        return " ".join(
            cells[at] for at in self.layout.fields.get(name, ()) if at < len(cells)
        ).strip()

    def _note(self, why: _Skip, lines: list[int]) -> None:
        if lines:
            count, listed = self.skipped.get(why, (0, []))
            self.skipped[why] = count + len(lines), sorted((listed + lines)[:_MOST_LISTED])
            if count + len(lines) > _MOST_SKIPPED:
                raise AuditError(
                    say("More than {most} rows hold no hand. Remove them.", most=_MOST_SKIPPED)
                )


def currencies_as_units(amounts: Sequence[str], cells: Sequence[str]) -> set[str]:
    """Return the currencies that stand in place of a row's amounts, if it has no figure at all."""
    if any(map(str.isdigit, "".join(cells))):
        return set()
    units = (each.strip("()[]-").removeprefix("in ") for each in amounts)
    return {currency_named(each) for each in units if each and is_currency(each)}


def is_total_or_remark(filled: Sequence[str]) -> bool:
    """Return whether the filled cells of a ledger's row are its totals, or a line of prose."""
    is_remark = (
        len(filled) == 1 and bool(_PROSE.search(filled[0])) and not _BETWEEN_CELLS.search(filled[0])
    )
    return is_remark or squash(filled[0]) in ONLY_TOTALS


def _names_total(cell: str) -> bool:
    return _TOTALS.search(fold(cell[:_START])) is not None


def _is_other_text(cell: str) -> bool:
    return bool(cell) and not _names_total(cell)
