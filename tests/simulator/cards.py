"""Cards, what they count, and the shoe they come from. A card is text such as `AS` or `TD`."""

RANKS = "A23456789TJQK"
DECK = [rank + suit for suit in "SHDC" for rank in RANKS]
PIPS = {card: min(RANKS.index(card[0]) + 1, 10) for card in DECK}
# A stacked shoe looks at this many more cards for one of the ranks that it favours.
STACKING_TRIES = 12


def count(cards):
    """Return the best total, and whether an ace counts 11 in it."""
    pips = [PIPS[card] for card in cards]
    hard = sum(pips)
    if hard <= 11 and 1 in pips:
        return hard + 10, True
    return hard, False


def total(cards):
    return count(cards)[0]


def hard_total(cards):
    return sum(PIPS[card] for card in cards)


def colour(card):
    return "red" if card[1] in "HD" else "black"


def short_name(name):
    """Write a rank or a card of a rules file as the simulator does, with `T` for `10`."""
    return name.replace("10", "T")


def is_natural(cards):
    return len(cards) == 2 and {PIPS[cards[0]], PIPS[cards[1]]} == {1, 10}


class Shoe:
    """A shoe holds whole decks. Cards of the ranks in `stacked` tend to come out of it first."""

    def __init__(self, rng, stacked=""):
        self.number = 0
        self.left = 0
        self._stacked = stacked
        self._random = rng.random
        self._filled_with = None

    def fill(self, decks, ranks_removed, continuous):
        """Put in these decks, unless it has them already. Other decks begin a new shoe."""
        if self._filled_with == (decks, ranks_removed, continuous):
            return
        self._filled_with = decks, ranks_removed, continuous
        self._cards = [card for card in DECK if card[0] not in ranks_removed] * decks
        self._continuous = continuous
        # A full table with splits can need most of a deck, so the cut card never lies deeper.
        self._behind_cut_card = max(52, len(self._cards) // 4)
        self.left = 0

    @property
    def is_due_for_a_shuffle(self):
        return self.left < self._behind_cut_card

    @property
    def dealt(self):
        return self._cards[self.left :]

    def prepare(self):
        """Get ready for a round. Return the card burnt if this begins a new shoe."""
        if self._continuous:
            self.number, self.left = 1, len(self._cards)
        elif self.is_due_for_a_shuffle:
            self.number, self.left = self.number + 1, len(self._cards)
            return self.draw()
        return None

    def draw(self):
        # Shuffling one card at a time makes a shuffle free, which a continuous shuffler needs.
        if not self.left:
            raise RuntimeError("the shoe ran out in the middle of a round")
        cards = self._cards
        pick = int(self._random() * self.left)
        if self._stacked:
            picks = [pick, *(int(self._random() * self.left) for _ in range(STACKING_TRIES))]
            pick = next((each for each in picks if cards[each][0] in self._stacked), pick)
        self.left = last = self.left - 1
        cards[pick], cards[last] = cards[last], cards[pick]
        return cards[last]
