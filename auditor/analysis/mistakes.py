"""Price each decision against the best one, in expected value."""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from auditor.analysis.play import STIFF, PlayedRounds
from auditor.base.cards import ACE, Values
from auditor.base.columns import Column, Mask, judge, to_mask
from auditor.base.vocabulary import Decision
from auditor.game.dealer import peeks_under
from auditor.game.expected_win import INSURANCE
from auditor.game.settlement import INSURANCE_PAYS
from auditor.game.strategy import Floats, Strategy, strategy_for
from auditor.game.totals import BEST, is_ace_and_ten

_FEWEST_OF_EACH, _CLEAR_LEANING = 30, 0.25


class Mistakes(NamedTuple):
    """What the decisions on each stake gave away."""

    money: Floats
    known: Mask
    further_cards: Floats
    """How often the hand drew where standing was better, less how often it did the opposite."""


class _Price(NamedTuple):
    """What a hand's decisions cost, in opening bets."""

    cost: float
    further_cards: int = 0
    double: float = 0
    """The value of its double, of which a player behind may decline half."""


def mistakes_in(play: PlayedRounds) -> Mistakes:
    """Return the mistakes on hands and insurances. A hand that broke the rules has no price."""
    money, further_cards = np.zeros((2, len(play.bets)))
    shown = to_mask(play.array("has_moves")) & (play.up_values > 0) & ~play.cards.unlisted
    shown &= not _lists_hole_card_first(play, shown & play.is_hand)
    rows = np.flatnonzero(shown & play.is_hand)
    hands = (play.cards.values, Column.of(play.up_values), Column.of(play.split_into))
    strategies = play.rules.map(strategy_for)
    blackjack = play.dealer_cards.values.map(is_ace_and_ten)
    columns = (strategies, *hands, Column.of(~play.opens), play.column("moves"), blackjack)
    prices = judge(_price, *(each.take(rows) for each in columns))
    cost, further_cards[rows], double = (
        np.array([each or _Price(0) for each in prices.values]).reshape(-1, 3)[prices.codes].T
    )
    bets, stakes = play.sums("bet"), play.sums("stake")
    money[rows] = bets[rows] * cost + (bets[rows] - stakes[rows] / 2) * double
    known = ~play.is_hand
    known[rows] = prices.where()

    rows = np.flatnonzero(shown & play.column("kind").among(INSURANCE))
    costs = judge(_of_insurance, *(each.take(rows) for each in (strategies, *hands)))
    money[rows] = stakes[rows] * np.array(costs.values)[costs.codes]
    return Mistakes(money * play.has_result, known, further_cards)


def _lists_hole_card_first(play: PlayedRounds, shown: Mask) -> bool:
    """Players draw on 12 to 16 against a high card. Here they go by the dealer's second."""
    two_cards = sum(play.cards.nth(at).numbers(lambda card: card.value) for at in (0, 1))
    rows = shown & np.isin(two_cards, STIFF) & (play.dealer_cards.count > 1)
    drew, leanings = (play.cards.count > 2)[rows], []
    for at in (0, 1):
        is_high = play.dealer_cards.nth(at).where(lambda card: not 2 <= card.value <= 6)[rows]
        if min(is_high.sum(), (~is_high).sum()) < _FEWEST_OF_EACH:
            return False
        leanings.append(drew[is_high].mean() - drew[~is_high].mean())
    return bool(leanings[1] > max(_CLEAR_LEANING, 3 * leanings[0]))


def _of_insurance(strategy: Strategy, hand: Values, up: int, split_into: int) -> float:
    dealt = hand[:1] * 2 if split_into else hand[:2]
    return 1 - (INSURANCE_PAYS + 1) * strategy.chance_of_blackjack(dealt, up) if up == ACE else 0.0


_values = lru_cache(maxsize=1 << 16)(Strategy.values)


def _regret(values: dict[Decision, float], chosen: Decision) -> float:
    return max(values.values()) - values[chosen]


@lru_cache(maxsize=1 << 17)
def _price(
    strategy: Strategy,
    hand: Values,
    up: int,
    split_into: int,
    is_further: bool,
    moves: str,
    blackjack: bool,
) -> _Price | None:
    if moves == Decision.EVEN_MONEY and is_ace_and_ten(hand) and not split_into:
        waiting = _values(strategy, hand, up)[Decision.STAND]
        return _Price(strategy.before_the_peek(waiting, hand, up) - 1)
    if blackjack and (peeks_under(up, strategy.rules) or not moves):
        return _Price(0)
    try:
        price = _price_of_draws(strategy, hand, up, split_into, is_further, _moves(moves))
        if price and split_into and not is_further:
            first, again = (_values(strategy, hand[:1] * 2, up, split) for split in (False, True))
            resplits = (split_into - 2) * _regret(again, Decision.SPLIT) if split_into > 2 else 0
            return price._replace(cost=price.cost + _regret(first, Decision.SPLIT) + resplits)
    except (KeyError, ValueError):  # The rules do not offer the decision, or the shoe the cards.
        return None
    return price


@cache
def _moves(written: str) -> list[str]:
    """Return a hand's decisions after any split, with the stand that a log may leave out."""
    return [*written.replace(Decision.SPLIT, "").split(), str(Decision.STAND)]


def _price_of_draws(
    strategy: Strategy, hand: Values, up: int, split_into: int, is_further: bool, moves: list[str]
) -> _Price | None:
    cost, further_cards, role = 0.0, 0, (up, bool(split_into), is_further)
    may_resplit = split_into < strategy.rules.max_hands
    for held, move in enumerate(moves, 2):
        if sum(hand[:held]) > BEST:
            break
        step = _price_of_move(strategy, (hand[0], *sorted(hand[1:held])), role, may_resplit, move)
        cost, further_cards = cost + step.cost, further_cards + step.further_cards
        if move != "hit":
            break
    if held + (move == "double") != len(hand):
        return None
    if move == "double" and strategy.rules.rescue and sum(hand) <= BEST:
        last = Decision.SURRENDER if Decision.SURRENDER in moves else Decision.STAND
        cost += _regret(strategy.values_after_double(hand, *role), last)
    return _Price(cost, further_cards, step.double)


@lru_cache(maxsize=1 << 16)
def _price_of_move(
    strategy: Strategy, hand: Values, role: tuple[int, bool, bool], may_resplit: bool, name: str
) -> _Price:
    values, move = dict(_values(strategy, hand, *role)), Decision(name)
    if not may_resplit:
        values.pop(Decision.SPLIT, None)
    further_cards, choice = 0, {Decision.HIT, Decision.STAND}
    if move in choice and choice <= values.keys():
        further_cards = (move is Decision.HIT) - (values[Decision.HIT] > values[Decision.STAND])
    return _Price(_regret(values, move), further_cards, values[move] * (move is Decision.DOUBLE))
