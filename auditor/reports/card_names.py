"""Name cards in the reader's language, since a code such as QD is English."""

from auditor.base.cards import (
    ACE,
    CLUBS,
    DIAMONDS,
    HEARTS,
    JACK,
    KING,
    NO_SUIT,
    PICTURE,
    QUEEN,
    SPADES,
    Card,
)
from auditor.base.phrases import Phrase, joined, say

_RANKS = {
    ACE: say("ace"),
    JACK: say("jack"),
    QUEEN: say("queen"),
    KING: say("king"),
    PICTURE: say("picture card"),
}
_SUITS = {
    SPADES: say("spades"),
    HEARTS: say("hearts"),
    DIAMONDS: say("diamonds"),
    CLUBS: say("clubs"),
}

CARDS_BY_CODE = {
    str(Card(rank, suit)): Card(rank, suit)
    for rank in range(ACE, PICTURE + 1)
    for suit in (NO_SUIT, *_SUITS)
}
"""These are all real cards, under the codes that findings and views give them."""


def card_name(card: Card) -> Phrase:
    """Return a name such as "queen of diamonds". A rank of 0 stands for any card."""
    if not card.rank:
        return say("any card of {suit}", suit=_SUITS[card.suit]) if card.suit else say("any card")
    rank = _RANKS.get(card.rank, joined([card.rank]))
    return say("{rank} of {suit}", rank=rank, suit=_SUITS[card.suit]) if card.suit else rank
