"""Read a whole column of card cells. Arrow splits them, so each distinct card is parsed once."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.cards import (
    BLACKJACK_TOTAL,
    BUST_TOTAL,
    PICTURE,
    TEN,
    Card,
    Cards,
    Values,
    total_of,
    values_of,
)
from auditor.base.columns import Column, Ints, Mask, encode, firsts, group, runs, to_mask
from auditor.base.threads import lazy
from auditor.logs.cells.cards import (
    MAYBE_A_TOTAL,
    POINTS,
    TOTAL_BEHIND_CARDS,
    CardNotation,
    Clue,
    Held,
    clues_in,
    read_cards,
    read_held,
    up_card_beside_hole_card,
    words_of,
)
from auditor.logs.cells.flaws import Flaw

_SUITS = 5
_CARDS = [Card(rank, suit) for rank in range(PICTURE + 1) for suit in range(_SUITS)]
DECK = (*_CARDS, BLACKJACK_TOTAL, BUST_TOTAL, *map(total_of, POINTS))
"""Every card by its number, and then every total. Number 0 is no card."""

NUMBERS = {card: number for number, card in enumerate(DECK)}
RANK_BITS = np.array([0 if card.is_total or not card.rank else 1 << card.rank for card in DECK])
_VALUES_PER_KEY = 15  # Four bits each, in a signed 64-bit integer.


@dataclass(frozen=True)
class CardLists:
    """A column of hands. Each distinct cell's cards are a run in `numbers`."""

    cell: Ints
    """For each row, which of the distinct cells it holds. All other fields are by that cell."""
    starts: Ints
    lengths: Ints
    numbers: Ints
    flaws: Ints
    totals: Ints
    """The number of the total that is written behind the cards, or 0."""

    @staticmethod
    def of(hands: Column[Cards]) -> "CardLists":
        """Return the column of some hands that were read one by one."""
        nothing = np.zeros(0, np.int64)
        empty = CardLists(hands.codes, *[nothing] * 5)
        return empty.replaced(np.ones(len(hands.codes), np.bool_), hands)

    def take(self, rows: Ints) -> "CardLists":
        """Return the lists of some rows."""
        return replace(self, cell=self.cell.take(rows))

    @lazy
    def count(self) -> Ints:
        """How many cards each row lists."""
        return self.lengths[self.cell]

    @lazy
    def unlisted(self) -> Mask:
        """The rows whose hand is known by its total, and not card by card."""
        return self._ends_with_total[self.cell]

    @lazy
    def dealt(self) -> Mask:
        """The rows that have enough of a hand to settle it."""
        return (self.count > 1) | self.unlisted

    @lazy
    def blank(self) -> Mask:
        """The rows whose cell is empty."""
        return np.asarray((self.lengths == 0) & (self.flaws == 0))[self.cell]

    @lazy
    def _ends_with_total(self) -> Mask:
        return (self.lengths > 0) & (self.numbers[self.starts + self.lengths - 1] >= len(_CARDS))

    def replaced(self, rows: Mask, others: Column[Cards]) -> "CardLists":
        """Return these lists with other cards on some of the rows."""
        lengths = np.array([len(cards) for cards in others.values], np.int64)
        numbers = [NUMBERS[card] for cards in others.values for card in cards]
        return CardLists(
            np.where(rows, len(self.lengths) + others.codes, self.cell),
            np.append(self.starts, len(self.numbers) + np.cumsum(lengths) - lengths),
            np.append(self.lengths, lengths),
            np.append(self.numbers, [*numbers, 0]),
            np.append(self.flaws, np.zeros_like(lengths)),
            np.append(self.totals, np.zeros_like(lengths)),
        )

    @lazy
    def first(self) -> Column[Card]:
        """Each row's first card."""
        return self.nth(0)

    def nth(self, position: int | Ints) -> Column[Card]:
        """Return each row's card at a position, counted from 0, or a card of rank 0."""
        found = self.numbers.take(self.starts.take(self.cell) + position, mode="clip")
        return Column(found * (position < self.count), DECK)

    def rank_bits(self, rows: Ints) -> Ints:
        """Return for some rows a number with a bit for each rank among their cards."""
        lengths, bits = self.count[rows], np.zeros(len(rows), np.int64)
        starts = (np.cumsum(lengths) - lengths)[lengths > 0]
        bits[lengths > 0] = np.bitwise_or.reduceat(RANK_BITS[self.flat(rows)], starts)
        return bits

    def flat(self, rows: Ints) -> Ints:
        """Return the numbers of all the cards on some rows, one row after another."""
        cells = self.cell[rows]
        return self.numbers.take(runs(self.starts[cells], self.lengths[cells]))

    def at(self, rows: Ints) -> list[Cards]:
        """Return the cards of some rows."""
        cards = [DECK[number] for number in self.flat(rows).tolist()]
        ends = np.cumsum(self.count[rows]).tolist()
        return [tuple(cards[start:end]) for start, end in zip([0, *ends], ends, strict=False)]

    @staticmethod
    def of_lists(lists: pa.ListArray) -> "CardLists":
        """Return the column whose rows hold these numbers of cards."""
        lengths = lists.value_lengths().to_numpy().astype(np.int64)
        numbers, nothing = np.append(lists.flatten().to_numpy(), [0]), np.zeros_like(lengths)
        starts = np.cumsum(lengths) - lengths
        return CardLists(np.arange(len(lists)), starts, lengths, numbers, nothing, nothing)

    def spelt(self, rows: Ints) -> pa.Array:
        """Return the cards of some rows as text, with spaces between them."""
        ends = np.append(0, np.cumsum(self.count[rows])).astype(np.int32)
        names = pa.array(map(str, DECK), pa.string()).take(self.flat(rows))
        return pc.binary_join(pa.ListArray.from_arrays(ends, names), " ")

    @lazy
    def values(self) -> Column[Values]:
        """What the cards count, which repeats far more often than the cards do."""
        points = np.minimum(self.numbers // _SUITS, TEN)
        keys = np.zeros(len(self.lengths), np.int64)
        longer = np.arange(len(keys))
        for position in range(_VALUES_PER_KEY):
            longer = longer[self.lengths[longer] > position]
            keys[longer] |= points[self.starts[longer] + position] << 4 * position
        unpacked = np.flatnonzero((self.lengths > _VALUES_PER_KEY) | self._ends_with_total)
        keys[unpacked] = -1 - unpacked
        distinct = group(keys)
        examples = firsts(distinct)
        flat = points[runs(self.starts[examples], self.lengths[examples])].tolist()
        ends = np.cumsum(self.lengths[examples]).tolist()
        values = [tuple(flat[start:end]) for start, end in zip([0, *ends], ends, strict=False)]
        column = Column(distinct[self.cell], values)
        if not self._ends_with_total.any():
            return column
        for code in np.flatnonzero(self._ends_with_total[examples]).tolist():
            start, length = self.starts[examples[code]], self.lengths[examples[code]]
            numbers = self.numbers[start : start + length]
            values[code] = values_of(DECK[number] for number in numbers)
        # Totals under other up-cards, and BJ beside A K, count the same.
        return column.map(tuple)


def ranks_in(bits: int) -> tuple[int, ...]:
    """Return the ranks that a number has the bits of."""
    return tuple(rank for rank in range(PICTURE + 1) if bits & (1 << rank))


def read_card_lists(cells: pa.Array, notation: CardNotation, of_dealer: bool = False) -> CardLists:
    """Parse a column of cells that each hold the cards of one hand.

    A cell with the dealer's hole card face down has that flaw, and still lists his up-card.
    """
    cell, distinct = encode(cells)
    split = pc.ascii_split_whitespace(distinct)
    bounds = split.offsets.to_numpy().astype(np.int64)
    starts, lengths = bounds[:-1].copy(), np.diff(bounds)
    words = Column.of(split.flatten())
    numbers = words.numbers(lambda word: _one_card(word, notation))
    flaws, totals = np.zeros((2, len(distinct)), np.int64)

    # Cells that are not simply one card a word are read whole, and their cards appended.
    whole = np.union1d(
        np.searchsorted(bounds, np.flatnonzero(numbers == 0), "right") - 1,
        _may_hold_two_hands(distinct, lengths),
    )
    more: list[int] = []
    for code, text in zip(whole.tolist(), distinct.take(whole).to_pylist(), strict=True):
        held = read_held(text, notation)
        if isinstance(held, Flaw):
            may_show_up_card = of_dealer and held is Flaw.FACE_DOWN
            flaws[code] = held
            held = Held(up_card_beside_hole_card(text, notation) if may_show_up_card else ())
        starts[code], lengths[code] = len(numbers) + len(more), len(held.cards)
        totals[code] = NUMBERS[held.total] if held.total else 0
        more += [NUMBERS[card] for card in held.cards]
    # The closing 0 gives a column with no card at all something to point at.
    return CardLists(cell, starts, lengths, np.append(numbers, [*more, 0]), flaws, totals)


def _may_hold_two_hands(cells: pa.Array, words: Ints) -> Ints:
    """Return the cells of four words or more whose cards are parted in more than one way."""
    long = np.flatnonzero(words > 3)
    texts = cells.take(long)
    only_spaces = pc.match_substring_regex(texts, r"^\s*[\w♠♥♦♣]+( [\w♠♥♦♣]+)*\s*$")
    only_commas = pc.match_substring_regex(texts, r"^[\[{(]?([^\s,\[\]{}()]+, )+[^\s,]+$")
    return long[~to_mask(pc.or_(only_spaces, only_commas))]


def _one_card(word: str, notation: CardNotation) -> int:
    needs_its_cell = notation.spaced_suits or MAYBE_A_TOTAL.match(word)
    cards = () if needs_its_cell else read_cards(word, notation)
    return NUMBERS[cards[0]] if not isinstance(cards, Flaw) and len(cards) == 1 else 0


def count_clues(cells: pa.Array) -> Counter[Clue]:
    """How many words of a column show each clue to the notation."""
    counted = _count_words(cells)
    if pc.any(pc.match_substring_regex(counted.field(0), "[=(]")).as_py():
        # A total of 12 or 13 must not pass for a queen or a king.
        counted = _count_words(pc.replace_substring_regex(cells, TOTAL_BEHIND_CARDS, ""))
    clues: Counter[Clue] = Counter()
    for text, times in zip(counted.field(0).to_pylist(), counted.field(1).to_pylist(), strict=True):
        for word in words_of(text):
            for clue in (Clue.ANY_WORD, *clues_in(word)):
                clues[clue] += times
    if clues[Clue.DOUBTFUL_D] and not clues[Clue.SUIT_LETTER]:
        for cell in cells.unique().to_pylist():
            words = words_of(cell)
            if len(words) > 1 and any(Clue.DOUBTFUL_D in clues_in(word) for word in words):
                clues[Clue.SPACED_D] += 1
    return clues


def _count_words(cells: pa.Array) -> pa.StructArray:
    return pc.value_counts(pc.ascii_split_whitespace(cells).flatten())
