"""Write hands and rules as a log and a rules file do, for tests that call the engine directly."""

from auditor.base.cards import BUST_TOTAL, RANKS_BY_NAME, SUITS_BY_LETTER, Card, total_of, values_of
from auditor.base.vocabulary import Decision
from auditor.game.play import follow_play
from auditor.game.rules import Rules


def card(word):
    """Read a card such as `K` or `10H`, or a total such as `(20)` or `(bust)`."""
    if word.startswith("("):
        return BUST_TOTAL if word == "(bust)" else total_of(int(word.strip("()")))
    return Card(RANKS_BY_NAME[word.rstrip("SHDC")], SUITS_BY_LETTER.get(word[-1], 0))


def values(text):
    return values_of(map(card, text.split()))


def decisions(text):
    return tuple(map(Decision, text.split()))


def play(cards, made="", **keys):
    """Follow a hand, which is a split one if its decisions say so."""
    return follow_play(values(cards), decisions(made), "split" in made, Rules(**keys))
