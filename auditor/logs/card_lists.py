"""A whole column of card cells, split by Arrow so that each distinct card is parsed once."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.columns import Column, Ints, encode, firsts, group, runs
from auditor.lazy import lazy
from auditor.logs.cards import MAYBE_A_TOTAL, CardNotation, Clue, clues_in, read_cards, words_of
from auditor.logs.flaws import Flaw
from auditor.vocabulary import PICTURE, TEN, Card, Cards, Values

_SUITS = 5
DECK = tuple(Card(rank, suit) for rank in range(PICTURE + 1) for suit in range(_SUITS))
"""Every card by its number. Number 0 is no card."""
NUMBERS = {card: number for number, card in enumerate(DECK)}
_VALUES_PER_KEY = 15  # Four bits each, in a signed 64-bit integer.


@dataclass(frozen=True)
class CardLists:
    cell: Ints
    """For each row, which of the distinct cells it holds. All other fields are by that cell."""
    starts: Ints
    lengths: Ints
    numbers: Ints
    flaws: Ints

    @lazy
    def count(self) -> Ints:
        return self.lengths[self.cell]

    def nth(self, place: int) -> Column[Card]:
        found = self.numbers[np.minimum(self.starts + place, len(self.numbers) - 1)]
        return Column(np.where(place < self.lengths, found, 0)[self.cell], DECK)

    def flat(self, rows: Ints) -> Ints:
        """The numbers of all the cards on some rows, one row after another."""
        return self.numbers[runs(self.starts[self.cell[rows]], self.count[rows])]

    def at(self, rows: Ints) -> list[Cards]:
        cards = [DECK[number] for number in self.flat(rows).tolist()]
        ends = np.cumsum(self.count[rows]).tolist()
        return [tuple(cards[start:end]) for start, end in zip([0, *ends], ends, strict=False)]

    @lazy
    def values(self) -> Column[Values]:
        """What the cards count, which repeats far more often than the cards do."""
        points = np.minimum(self.numbers // _SUITS, TEN)
        keys = np.zeros(len(self.lengths), np.int64)
        longer = np.arange(len(keys))
        for place in range(_VALUES_PER_KEY):
            longer = longer[self.lengths[longer] > place]
            keys[longer] |= points[self.starts[longer] + place] << 4 * place
        too_long = np.flatnonzero(self.lengths > _VALUES_PER_KEY)
        keys[too_long] = -1 - too_long
        distinct = group(keys)
        examples = firsts(distinct)
        flat = points[runs(self.starts[examples], self.lengths[examples])].tolist()
        ends = np.cumsum(self.lengths[examples]).tolist()
        values = [tuple(flat[start:end]) for start, end in zip([0, *ends], ends, strict=False)]
        return Column(distinct[self.cell], values)


def read_card_lists(cells: pa.Array, notation: CardNotation) -> CardLists:
    cell, distinct = encode(cells)
    split = pc.ascii_split_whitespace(distinct)
    bounds = split.offsets.to_numpy().astype(np.int64)
    starts, lengths = bounds[:-1].copy(), np.diff(bounds)
    numbers = Column.of(split.flatten()).numbers(lambda word: _one_card(word, notation))
    flaws = np.zeros(len(distinct), np.int64)

    # Cells that are not simply one card a word are read whole, and their cards appended.
    whole = np.unique(np.searchsorted(bounds, np.flatnonzero(numbers == 0), "right") - 1)
    more: list[int] = []
    for place, text in zip(whole.tolist(), distinct.take(whole).to_pylist(), strict=True):
        cards = read_cards(text, notation)
        if isinstance(cards, Flaw):
            flaws[place], cards = cards, ()
        starts[place], lengths[place] = len(numbers) + len(more), len(cards)
        more += [NUMBERS[card] for card in cards]
    # The closing 0 gives a column with no card at all something to point at.
    return CardLists(cell, starts, lengths, np.append(numbers, [*more, 0]), flaws)


def _one_card(word: str, notation: CardNotation) -> int:
    needs_its_cell = notation.spaced_suits or MAYBE_A_TOTAL.match(word)
    cards = () if needs_its_cell else read_cards(word, notation)
    return NUMBERS[cards[0]] if not isinstance(cards, Flaw) and len(cards) == 1 else 0


def count_clues(cells: pa.Array) -> Counter[Clue]:
    """How many words of a column show each clue to the notation."""
    counted = pc.value_counts(pc.ascii_split_whitespace(cells).flatten())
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
