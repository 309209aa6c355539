"""Guests with habits of their own, and tables that are rigged. All is still settled rightly."""

from dataclasses import dataclass, field

from .cards import PIPS, RANKS, Shoe, count, total

NEW_DECK = [
    rank + suit
    for suit, ranks in (("H", RANKS), ("C", RANKS), ("D", RANKS[::-1]), ("S", RANKS[::-1]))
    for rank in ranks
]
HI_LO = {card: (2 <= pips <= 6) - (pips in (1, 10)) for card, pips in PIPS.items()}
UNIT = 1000


@dataclass
class Rig:
    """What is wrong at one table."""

    removed: tuple = ()
    """These cards are missing from its shoe."""
    repeats_every: int = 0
    """Each shoe whose number is a multiple of this has the order of the one before it."""
    unshuffled: int = 0
    """The shoe with this number is dealt as it came out of its boxes."""
    redraws: float = 0
    """On this share of his busts, the dealer hides the card and takes the next."""
    dealer: str | None = None
    """Only he does so."""


@dataclass
class Guest:
    """He keeps a seat at the first table. Either habit may be left to chance."""

    seat: int
    bets: object = None
    """Given his own `memory` and the table, it returns his stake."""
    plays: object = None
    """Given a round, a hand and the lawful decisions, it returns one, or None to play as usual."""
    memory: dict = field(default_factory=dict)


class RiggedShoe(Shoe):
    """A shoe that is shuffled at once, so that it has an order."""

    def __init__(self, rng, rig):
        super().__init__(rng)
        self._rng, self._rig, self._whole = rng, rig, None

    def prepare(self):
        if self._whole is None:
            self._whole = self._cards
            for card in self._rig.removed:
                self._whole.remove(card)
        if not self.is_due_for_a_shuffle:
            return None
        self.number, self.left = self.number + 1, len(self._whole)
        if self.number == self._rig.unshuffled:
            self._cards = (NEW_DECK * 8)[: self.left]
        elif not self._rig.repeats_every or self.number % self._rig.repeats_every:
            self._cards = self._rng.sample(self._whole, self.left)
        return self.draw()

    def draw(self):
        self.left -= 1
        return self._cards[self.left]


def counts_cards(_, table):
    """Hi-Lo, with a spread of 1 to 8."""
    shoe = table.shoe
    if shoe.is_due_for_a_shuffle:
        return UNIT
    true_count = sum(HI_LO[card] for card in shoe.dealt) * 52 / shoe.left
    return UNIT * (1 if true_count < 2 else min(2 ** (int(true_count) - 1), 8))


def doubles_after_a_loss(memory, _):
    last = memory.get("bet")
    lost = last and last.payout < 0 and last.stake < 32 * UNIT
    return 2 * last.stake if lost else UNIT


def presses_a_win(memory, _):
    last = memory.get("bet")
    won = last and last.payout > 0 and last.stake < 8 * UNIT
    return 2 * last.stake if won else UNIT


def drifts(memory, table):
    """His stake changes slowly, and so does the count."""
    last = memory["bet"].stake if "bet" in memory else 5 * UNIT
    return min(max(last + table.rng.choice((-500, 0, 0, 500)), UNIT), 20 * UNIT)


def never_busts(_, hand, lawful):
    return "hit" if count(hand.cards)[0] < 12 and "hit" in lawful else "stand"


def mimics_the_dealer(_, hand, lawful):
    return "hit" if total(hand.cards) < 17 and "hit" in lawful else "stand"


def sees_the_hole_card(round_, hand, lawful):
    dealer, is_soft = count(round_.dealer_cards)
    points, has_an_ace = count(hand.cards)
    if points < 12 or "hit" not in lawful:
        return None
    if dealer >= 17:
        return "hit" if points < dealer else "stand"
    return "stand" if dealer >= 12 and not is_soft and not has_an_ace else None
