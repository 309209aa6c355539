"""Work out the house edge of a side bet, by following every deal that a fresh shoe can give.

The cards are turned up bit by bit: a card's value, then its rank, its colour and its suit, and only
as far as the first line that is still open needs them. Deals that look alike are followed once.
"""

from collections import defaultdict
from collections.abc import Iterator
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
    Tests,
    holds,
)
from auditor.game.dealer import must_draw
from auditor.game.pay_tables import (
    DRAWN_BY_DEALER,
    WHOLE_HAND,
    CardNames,
    PayTable,
    SideLine,
    verdict,
)
from auditor.game.rules import Rules
from auditor.game.totals import BEST, total
from auditor.game.values import JACKPOT

_Turned = tuple[int, ...]
"""The seat's three cards and then the dealer's, each by its number in `_FACES`."""

_POSITIONS = {"p1": 0, "p2": 1, "p3": 2, "up": 3, "last": -1}
_UP = _POSITIONS["up"]
_MOST_DEALS = 700_000  # Following so many takes about ten seconds.
_BLACK = tuple(suit for suit in SUITS if suit not in RED)
_BEAR_ON_THE_CARDS = {"decks", "ranks_removed", "dealer_hits_soft_17"}


def _finer(card: Seen, by_rank: bool) -> list[Seen]:
    """Return what a card may turn out to be when one more thing about it is shown.

    Unless a line goes `by_rank`, the cards that count ten need not be told apart.
    """
    if card.ranks == RANKS:
        return [*(Seen((rank,)) for rank in RANKS if rank < TEN), Seen(TEN_VALUES)]
    if by_rank and len(card.ranks) > 1:
        return [Seen((rank,)) for rank in card.ranks]
    if card.suits == SUITS:
        return [Seen(card.ranks, RED), Seen(card.ranks, _BLACK)]
    return [Seen(card.ranks, (suit,)) for suit in card.suits] if len(card.suits) > 1 else []


def _faces(card: Seen, by_rank: bool) -> Iterator[Seen]:
    yield card
    for each in _finer(card, by_rank):
        yield from _faces(each, by_rank)


_FACES = sorted(
    {*_faces(ANY_CARD, by_rank=True), *_faces(ANY_CARD, by_rank=False)},
    key=lambda card: (card.ranks != RANKS, -len(card.suits), -len(card.ranks), card),
)
"""All the ways in which a card can be partly shown, the vaguest first."""
_FACE_DOWN = 0


class _Part(NamedTuple):
    """A line holds if its tests hold on its cards, and any hand that it names is a blackjack."""

    tests: Tests
    cards: CardNames


class Edge(NamedTuple):
    """The share of a stake that the house expects to win, and the variance of that share."""

    mean: float
    variance: float


def house_edge(table: PayTable, rules: Rules) -> Edge | None:
    """Return a side bet's edge, or None for a jackpot.

    The shoe is fresh, the dealer draws out, and the seat always gets a third card. A bet that
    reads so many cards that its deals cannot all be followed raises an `OverflowError`.
    """
    if any(line.pays == JACKPOT for line in table.lines):
        return None
    # No other rule bears on a side bet, so tables that differ in others share one enumeration.
    keys = _BEAR_ON_THE_CARDS - (
        set() if table.reads & DRAWN_BY_DEALER else {"dealer_hits_soft_17"}
    )
    return _edge(table, Rules.model_validate(rules.model_dump(include=keys)))


@cache
def _edge(table: PayTable, rules: Rules) -> Edge:
    chances = _Enumeration(table, rules).chances()
    wins = ((verdict(table, held).wins[0], chance) for held, chance in chances.items())
    results = [(-win.odds.wins / win.odds.per if win else 1, chance) for win, chance in wins]
    mean = sum(result * chance for result, chance in results)
    return Edge(mean, sum((result - mean) ** 2 * chance for result, chance in results))


def _parts(line: SideLine, selection: CardNames) -> list[_Part]:
    twenty_one = Tests(total=range(BEST, BEST + 1), card_count=range(2, 3))
    parts = [_Part(line.tests, line.reads(selection))] if line.tests != Tests() else []
    if line.condition == "player-blackjack":
        return [_Part(twenty_one, ("p1", "p2")), *parts]
    return [*parts, _Part(twenty_one, (WHOLE_HAND,))] if line.condition else parts


class _Enumeration:
    def __init__(self, table: PayTable, rules: Rules) -> None:
        self._rules = rules
        self._by_rank = any(line.pattern or line.run or "rank" in line.same for line in table.lines)
        self._lines = [[_parts(line, each) for line in table.lines] for each in table.selections]
        selections = [part.cards for lines in self._lines for line in lines for part in line]
        named = {name for selection in selections for name in selection}
        self._dealer_in_order = slice(_UP + ("up" in named), -1 if "last" in named else None)
        alike: dict[tuple[bool, ...], list[int]] = defaultdict(list)
        for name in ("p1", "p2", "p3", *(() if named & DRAWN_BY_DEALER else ("up",))):
            alike[tuple(name in selection for selection in selections)].append(_POSITIONS[name])
        self._alike = [positions for positions in alike.values() if len(positions) > 1]
        """No line can tell the cards at these positions apart."""
        self._must_draw, self._choices = cache(self._dealer_must_draw), cache(self._in_the_shoe)

    def chances(self) -> dict[tuple[Holds, ...], float]:
        """Return each way in which the lines can hold, and how likely it is."""
        chances: dict[tuple[Holds, ...], float] = defaultdict(float)
        deals = {(_FACE_DOWN,) * (_UP + 2): 1.0}
        left = _MOST_DEALS
        while deals:
            if (left := left - len(deals)) < 0:
                raise OverflowError
            further: dict[_Turned, float] = defaultdict(float)
            for deal, chance in deals.items():
                held = self._judge(deal)
                if isinstance(held, tuple):
                    chances[held] += chance
                    continue
                for turned, share in self._turn(deal, held):
                    further[turned] += chance * share
            deals = further
        return chances

    def _judge(self, deal: _Turned) -> tuple[Holds, ...] | int:
        """Return how each line holds, or else the position of a card that must be turned first."""
        held = []
        for lines in self._lines:
            own = [Holds.NO] * len(lines)
            for number, parts in enumerate(lines):
                for part in parts:
                    own[number], to_turn = self._judge_part(part, deal)
                    if to_turn is not None:
                        return to_turn
                    if not own[number]:
                        break
                else:
                    own[number] = Holds.YES
                    break
            held += own
        return tuple(held)

    def _judge_part(self, part: _Part, deal: _Turned) -> tuple[Holds, int | None]:
        if not DRAWN_BY_DEALER.isdisjoint(part.cards):
            if _FACE_DOWN in deal[_UP:]:
                return Holds.WAITS, deal.index(_FACE_DOWN, _UP)
            if self._must_draw(deal[_UP:]):
                # A hand that must draw on will have too many cards for some lines.
                counts = part.tests.card_count
                is_too_long = (
                    counts and part.cards == (WHOLE_HAND,) and len(deal) - _UP >= counts[-1]
                )
                return (Holds.NO, None) if is_too_long else (Holds.WAITS, len(deal))
        positions = _positions(part.cards, len(deal))
        held = _holds(part.tests, tuple([deal[at] for at in positions]))
        return held, min(positions, key=deal.__getitem__) if held is Holds.UNCLEAR else None

    def _dealer_must_draw(self, cards: _Turned) -> bool:
        values = tuple(min(_FACES[card].ranks[0], TEN) for card in cards)
        return must_draw(total(values), self._rules)

    def _turn(self, deal: _Turned, at: int) -> Iterator[tuple[_Turned, float]]:
        """Yield what a deal may become when a card is turned or drawn, and how likely that is."""
        copies, becomes = self._choices(deal[at] if at < len(deal) else _FACE_DOWN)
        left = copies.copy()
        for card in deal:
            if card in becomes:
                left[becomes[card]] -= 1
        in_all = sum(left.values())
        for card, count in left.items():
            if count:
                yield self._in_order([*deal[:at], card, *deal[at + 1 :]]), count / in_all

    def _in_the_shoe(self, card: int) -> tuple[dict[int, int], dict[int, int]]:
        """Return how often the shoe holds each face that a card may turn into.

        The second result tells for each face that shows as much or more which of those it has.
        """
        copies, becomes = {}, dict[int, int]()
        for face in _finer(_FACES[card], self._by_rank):
            ranks = set(face.ranks) - self._rules.missing_ranks
            copies[_FACES.index(face)] = self._rules.decks * len(ranks) * len(face.suits)
            becomes |= {
                _FACES.index(each): _FACES.index(face) for each in _faces(face, self._by_rank)
            }
        return copies, becomes

    def _in_order(self, deal: list[int]) -> _Turned:
        """Sort the cards whose order no line can see."""
        deal[self._dealer_in_order] = sorted(deal[self._dealer_in_order])
        for positions in self._alike:
            for at, card in zip(positions, sorted([deal[at] for at in positions]), strict=True):
                deal[at] = card
        return tuple(deal)


@cache
def _positions(cards: CardNames, length: int) -> list[int]:
    whole_hand = list(range(_UP, length)) if WHOLE_HAND in cards else []
    return whole_hand + [_POSITIONS[name] % length for name in cards if name != WHOLE_HAND]


@cache
def _holds(tests: Tests, cards: _Turned) -> Holds:
    return holds(tests, tuple([_FACES[card] for card in cards]))
