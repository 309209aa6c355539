"""Work out the exact house edge of a side bet.

The cards are turned up bit by bit: a card's value, then its rank, its colour and its suit, and only
as far as the first line that is still open needs them. Deals that look alike are followed once.
"""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from auditor.base.cards import TEN
from auditor.game.card_tests import (
    ANY_CARD,
    RANKS,
    RED,
    SUITS,
    TEN_VALUES,
    Holds,
    Seen,
    SeenCards,
    Tests,
    holds,
)
from auditor.game.dealer import must_draw
from auditor.game.pay_tables import DRAWN_BY_DEALER, WHOLE_HAND, Selection, SideLine
from auditor.game.rules import Rules
from auditor.game.side_bets import PayTable, verdict
from auditor.game.totals import BEST, total
from auditor.game.values import JACKPOT

_BEAR_ON_THE_CARDS = {"decks", "ranks_removed", "dealer_hits_soft_17"}
_OF_THE_SEAT = ("p1", "p2", "p3")
_UP = len(_OF_THE_SEAT)
_BLACK = tuple(suit for suit in SUITS if suit not in RED)
_BLACKJACK = Tests(total=range(BEST, BEST + 1))

Deal = SeenCards
"""This is what has been turned up of the seat's three cards, and then of the dealer's."""


class _Judged(NamedTuple):
    holds: Holds
    to_turn: int | None = None
    """This card must be turned up further. One past the last is a card for the dealer to draw."""


def house_edge(table: PayTable, rules: Rules) -> Fraction | None:
    """Return the share of the stake that the house expects to win, or None for a jackpot.

    The shoe is fresh, the dealer draws out, and the seat always gets a third card.
    """
    if any(line.pays == JACKPOT for line in table.lines):
        return None
    # No other rule bears on a side bet, so tables that differ in others share one enumeration.
    return _edge(table, Rules.model_validate(rules.model_dump(include=_BEAR_ON_THE_CARDS)))


@cache
def _edge(table: PayTable, rules: Rules) -> Fraction:
    return -_Enumeration(table, rules).expected_win()


@cache
def _finer(card: Seen) -> SeenCards:
    """Return what a card may turn out to be when one more thing about it is shown."""
    if card.ranks == RANKS:
        return *(Seen((rank,)) for rank in RANKS if rank < TEN), Seen(TEN_VALUES)
    if len(card.ranks) > 1:
        return tuple(Seen((rank,)) for rank in card.ranks)
    if card.suits == SUITS:
        return Seen(card.ranks, RED), Seen(card.ranks, _BLACK)
    return tuple(Seen(card.ranks, (suit,)) for suit in card.suits)


def _vagueness(card: Seen) -> int:
    return len(card.ranks) * len(card.suits)


_is_surely = cache(Seen.is_surely)


class _Enumeration:
    def __init__(self, table: PayTable, rules: Rules) -> None:
        self._table, self._rules = table, rules
        self._keeps_up, self._keeps_last = ("up" in table.reads), ("last" in table.reads)
        self._in_shoe = cache(self._count_in_shoe)
        self._must_draw = cache(self._dealer_must_draw)

    def expected_win(self) -> Fraction:
        chances: dict[tuple[Holds, ...], Fraction] = defaultdict(Fraction)
        deals = {(ANY_CARD,) * (_UP + 2): Fraction(1)}
        while deals:
            further: dict[Deal, Fraction] = defaultdict(Fraction)
            for deal, chance in deals.items():
                held, to_turn = self._judge(deal)
                if to_turn is None:
                    chances[held] += chance
                    continue
                for turned, share in self._turn(deal, to_turn):
                    further[turned] += chance * share
            deals = further
        wins = ((verdict(self._table, held).wins[0], chance) for held, chance in chances.items())
        return sum(
            (chance * (Fraction(*win.odds) if win else -1) for win, chance in wins), Fraction()
        )

    def _judge(self, deal: Deal) -> tuple[tuple[Holds, ...], int | None]:
        """Return how each line holds, or else the card that must be turned up first."""
        held: list[Holds] = []
        for selection in self._table.selections:
            own = [Holds.NO] * len(self._table.lines)
            for number, line in enumerate(self._table.lines):
                own[number], to_turn = self._judge_line(line, line.reads(selection), deal)
                if to_turn is not None:
                    return (), to_turn
                if own[number]:
                    break
            held += own
        return tuple(held), None

    def _judge_line(self, line: SideLine, selection: Selection, deal: Deal) -> _Judged:
        parts = [self._judge_cards(line.tests, selection, deal)]
        if line.condition == "player-blackjack":
            parts.insert(0, _on_positions(_BLACKJACK, [0, 1], deal))
        elif line.condition:
            has_drawn = len(deal) > _UP + 2
            parts.append(
                _Judged(Holds.NO) if has_drawn else _on_positions(_BLACKJACK, [_UP, _UP + 1], deal)
            )
        if not all(part.holds for part in parts):
            return _Judged(Holds.NO)
        return next((part for part in parts if part.to_turn is not None), _Judged(Holds.YES))

    def _judge_cards(self, tests: Tests, selection: Selection, deal: Deal) -> _Judged:
        if tests == Tests():
            return _Judged(Holds.YES)
        if not DRAWN_BY_DEALER.isdisjoint(selection):
            if ANY_CARD in deal[_UP:]:
                return _Judged(Holds.WAITS, deal.index(ANY_CARD, _UP))
            if self._must_draw(deal[_UP:]):
                return _Judged(Holds.WAITS, len(deal))
        places = {"up": [_UP], "last": [len(deal) - 1], WHOLE_HAND: list(range(_UP, len(deal)))}
        places |= {name: [at] for at, name in enumerate(_OF_THE_SEAT)}
        return _on_positions(tests, [at for name in selection for at in places[name]], deal)

    def _dealer_must_draw(self, cards: SeenCards) -> bool:
        return must_draw(total(tuple(min(card.ranks[0], TEN) for card in cards)), self._rules)

    def _turn(self, deal: Deal, at: int) -> Iterator[tuple[Deal, Fraction]]:
        """Yield what a deal may become when a card is turned up, and how likely that is."""
        choices = _finer(deal[at] if at < len(deal) else ANY_CARD)
        left = [
            self._in_shoe(each) - sum(_is_surely(card, each) for card in deal) for each in choices
        ]
        for card, copies in zip(choices, left, strict=True):
            if copies > 0:
                yield (
                    self._in_order((*deal[:at], card, *deal[at + 1 :])),
                    Fraction(copies, sum(left)),
                )

    def _count_in_shoe(self, card: Seen) -> int:
        ranks = set(card.ranks) - self._rules.missing_ranks
        return self._rules.decks * len(ranks) * len(card.suits)

    def _in_order(self, deal: Deal) -> Deal:
        """Sort those of the dealer's cards whose order no line can see."""
        start, end = _UP + self._keeps_up, len(deal) - self._keeps_last
        return (*deal[:start], *sorted(deal[start:end]), *deal[end:])


def _on_positions(tests: Tests, positions: list[int], deal: Deal) -> _Judged:
    held = holds(tests, tuple(sorted([deal[at] for at in positions])))
    if held is not Holds.UNCLEAR:
        return _Judged(held)
    return _Judged(held, max(positions, key=lambda at: _vagueness(deal[at])))
