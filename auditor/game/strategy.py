"""Work out what each decision is worth, and so the house edge of the main game.

Every hand that a fresh shoe can give is played out against every way in which the dealer can draw.
The functions that judge a log say what a hand may do, and what it is paid. Values are in opening
bets. Where the dealer peeks, his blackjacks count as 0 until the end, which spares conditioning
every draw on there being none.
"""

from collections import Counter
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import combinations_with_replacement, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from auditor.base.cards import ACE, TEN, Card, Values
from auditor.base.money import UNIT
from auditor.base.threads import in_threads
from auditor.base.vocabulary import Decision, Decisions
from auditor.game.bonuses import narrowed
from auditor.game.card_tests import SUITS, TEN_VALUES, seen
from auditor.game.dealer import BLACKJACK, LOWEST_BUST, STANDS_ON, End, must_draw, peeks_under
from auditor.game.play import Fault, Finish, Play, State, follow_play, split_fault, splits_free
from auditor.game.rules import Rules
from auditor.game.settlement import Outcome, due, ruling, stakes_of, taken_by_blackjack
from auditor.game.shoe import Shoe, copies_of_value
from auditor.game.totals import BEST, is_ace_and_ten, total

Floats = NDArray[np.float64]
VALUES = range(ACE, TEN + 1)
_ENDS = (*map(End, range(STANDS_ON, LOWEST_BUST + 2)), BLACKJACK)
_MOVES = (Decision.STAND, Decision.HIT, Decision.DOUBLE)
_BUST, _ANY_BUST = -1, (TEN,) * 4
_MOST_HANDS = 8  # Further resplits change no figure that is printed.
_MOST_WITH_SUITS, _ROWS_AT_ONCE = 3, 32
_NO_BEARING = {
    "rounding", "chip", "min_bet", "max_bet", "max_box", "bet_step", "unchecked_bets", "side_bets",
    "currencies", "continuous_shuffler", "shared_hands", "cash_out", "insurance", "even_money",
    "count_tolerance",
}  # fmt: skip


class _Role(NamedTuple):
    """Which of a seat's hands is played."""

    split: bool = False
    of_aces: bool = False
    is_further: bool = False
    """Whether it is a hand of a split other than the first."""
    is_free: bool = False


@cache
def _dealers_draws(up: int, rules: Rules) -> tuple[NDArray[np.int64], Floats]:
    """Return each set of cards that the dealer can draw, and its orders that reach each end."""
    drawing, finished = Counter[Values]({(): 1}), Counter[Values]()
    while drawing:
        further = Counter[Values]()
        for (drawn, orders), card in product(drawing.items(), VALUES):
            cards = tuple(sorted((*drawn, card)))
            (further if must_draw(total((up, *cards)), rules) else finished)[cards] += orders
        drawing = further
    orders_by_end = np.zeros((len(finished), len(_ENDS)))
    for at, (cards, orders) in enumerate(finished.items()):
        hand = (up, *cards)
        end = End(min(total(hand).points, LOWEST_BUST + 1), is_ace_and_ten(hand))
        orders_by_end[at, _ENDS.index(end)] = orders
    return _counts_of(finished), orders_by_end


@lru_cache(maxsize=1 << 8)
def fresh_shoe(rules: Rules) -> NDArray[np.int64]:
    """Return how many cards of each value a shoe holds, the aces first."""
    shoe = Shoe(rules.decks, rules.missing_ranks)
    return np.array([copies_of_value(value, shoe) for value in VALUES])


def _counts_of(hands: Iterable[Values]) -> NDArray[np.int64]:
    return np.array([[hand.count(value) for value in VALUES] for hand in hands])


def _dealers_ends(left: NDArray[np.int64], up: int, rules: Rules) -> Floats:
    """Return for each of some shoes, given by their counts of values, how the dealer ends.

    The chance of a draw is a product of counts, so its logarithm is one product of matrices.
    """
    drawn, orders = _dealers_draws(up, rules)
    taken = np.column_stack([drawn, drawn.sum(axis=1)])
    held = np.column_stack([left, left.sum(axis=1)])
    column, nth = np.nonzero(taken.max(axis=0)[:, None] > np.arange(BEST))
    logarithms = np.log(np.maximum(held[:, column] - nth, 1e-30))
    logarithms[:, column == len(VALUES)] *= -1  # The size of the shoe divides.
    is_taken = (taken[:, column] > nth).T.astype(float)
    # A few rows at a time stay in the processor's cache.
    some_rows = np.array_split(logarithms, len(left) // _ROWS_AT_ONCE + 1)
    return np.concatenate([np.exp(some @ is_taken) @ orders for some in some_rows])


@lru_cache(maxsize=1 << 12)
def _payoffs(play: Play, role: _Role, rules: Rules) -> Floats:
    """Return what a finished hand wins against each of the dealer's ends."""
    stakes = stakes_of(UNIT, UNIT, play.doubled, play.free_double, role.is_free)
    before = [(stakes_of(UNIT, 0, False, False, False), Outcome.LOSE)] * role.is_further
    wins = []
    for end in _ENDS:
        settled = ruling(play.finish, end, rules)
        net = due(settled, stakes, rules, 1).least
        if end.blackjack and settled.outcome in (Outcome.LOSE, Outcome.BUST) and not settled.bonus:
            hands = [*before, (stakes, settled.outcome)]
            net = taken_by_blackjack(before, rules) - taken_by_blackjack(hands, rules)
        wins.append(net / UNIT)
    return np.array(wins)


@lru_cache(maxsize=1 << 15)
def _pays(hand: Values, moves: Decisions, role: _Role, rules: Rules) -> Floats:
    """Return a hand's payoffs, on average over the ranks and suits that its bonuses may need."""
    play = follow_play(hand, moves, role.split, rules)._replace(fault=None)
    claims = play.finish.claims
    readings = Counter([claims])
    if any(claim.unclear for claim in claims) and len(hand) <= _MOST_WITH_SUITS:
        ranks = [
            set(TEN_VALUES if value == TEN else [value]) - rules.missing_ranks for value in hand
        ]
        faces = ([seen(Card(*face), False) for face in product(own, SUITS)] for own in ranks)
        readings = Counter(narrowed(claims, tuple(sorted(cards))) for cards in product(*faces))
    payoffs = np.zeros(len(_ENDS))
    for reading, ways in readings.items():
        finish = play.finish._replace(claims=tuple(each for each in reading if not each.unclear))
        payoffs += _payoffs(play._replace(finish=finish), role, rules) * (ways / readings.total())
    return payoffs


def _hits(hand: Values) -> Decisions:
    return (Decision.HIT,) * (len(hand) - 2)


class _Hands:
    """All the hands that a seat can reach in one role, with what each may do and is paid."""

    def __init__(self, role: _Role, rules: Rules) -> None:
        self._role, self._rules = role, rules
        firsts = [ACE] if role.of_aces else VALUES[1:] if role.split else VALUES
        self.rows: dict[Values, int] = {}
        self._hands: list[Values] = []
        self._lawful: dict[object, bool] = {}
        for hand in product(firsts, VALUES):
            self._row_of(hand)
        # The list grows while it is walked, and keeps each hand in an order that is lawful.
        self.after = np.array([self._hands_after(hand) for hand in self._hands])
        self.counts = _counts_of(self._hands)
        self._may = np.array([[self._allows(h, move) for move in _MOVES] for h in self._hands])
        self.standing = np.array([_pays(hand, _hits(hand), role, rules) for hand in self._hands])
        self._busted = _payoffs(Play(Finish(State.BUST, LOWEST_BUST), False, None), role, rules)
        self._doubled = np.zeros((len(self._hands), len(VALUES), 2, len(_ENDS)))
        self._when_doubled = cache(self._pays_when_doubled)
        for row in np.flatnonzero(self._may[:, -1]).tolist():
            self._doubled[row] = [self.doubled(row, card) for card in VALUES]

    def _row_of(self, hand: Values) -> int:
        row = self.rows.setdefault(tuple(sorted(hand)), len(self._hands))
        if row == len(self._hands):
            self._hands.append(hand)
        return row

    def _hands_after(self, hand: Values) -> list[int]:
        most = BEST - sum(hand) if self._allows(hand, Decision.HIT) else 0
        return [self._row_of((*hand, card)) if card <= most else _BUST for card in VALUES]

    def _allows(self, hand: Values, move: Decision) -> bool:
        # Once a hand has drawn lawfully, only its total decides what it may do.
        case = hand if len(hand) == 2 else (sum(hand), ACE in hand, "drawn"), move
        if case not in self._lawful:
            cards = hand if move is Decision.STAND else (*hand, ACE)
            fault = follow_play(cards, (*_hits(hand), move), self._role.split, self._rules).fault
            self._lawful[case] = fault is None or (
                move is Decision.HIT and fault is Fault.STOOD_BELOW_12
            )
        return self._lawful[case]

    def doubled(self, row: int, card: int) -> list[Floats]:
        """Return a doubled hand's payoffs with its card: if it stands, and if it is rescued."""
        hand, after = self._hands[row], self.after[row, card - 1]
        if len(hand) == 2:  # Only a double on two cards can depend on which they were.
            return self._when_doubled((*hand, card))
        return self._when_doubled(_ANY_BUST if after == _BUST else self._hands[after])

    def _pays_when_doubled(self, hand: Values) -> list[Floats]:
        moves = (*_hits(hand)[1:], Decision.DOUBLE)
        rescue = (*moves, Decision.SURRENDER) if self._rules.rescue and sum(hand) <= BEST else moves
        return [_pays(hand, each, self._role, self._rules) for each in (moves, rescue)]

    def values(
        self, rows: NDArray[np.int64], left: NDArray[np.int64], ends: Floats, up: int
    ) -> Floats:
        """Return what each move is worth on the hands of some rows, which hold all that follow.

        `left` is what each leaves in the shoe, and `ends` is how the dealer then ends.
        """
        draws = np.maximum(left, 0) / left.sum(axis=1, keepdims=True)
        position = np.zeros(len(self._hands), np.int64)
        position[rows] = np.arange(len(rows))
        busts, after = self.after[rows] == _BUST, position[self.after[rows]]
        # A bust needs to know only whether the dealer has a blackjack.
        blackjack = chance_of_blackjack(left[:, None] - np.eye(len(VALUES), dtype=int), up)
        beside_bust = np.zeros((*blackjack.shape, len(_ENDS)))
        beside_bust[..., 0] = 1 - blackjack
        beside_bust[..., -1] = 0 if peeks_under(up, self._rules) else blackjack
        doubling = np.flatnonzero(self._may[rows, -1])
        then = np.where(busts[doubling, :, None], beside_bust[doubling], ends[after[doubling]])
        doubled = np.einsum("hcre,hce->hcr", self._doubled[rows[doubling]], then).max(axis=2)
        values = np.zeros((len(rows), len(_MOVES)))
        values[:, 0] = (self.standing[rows] * ends).sum(axis=1)
        values[doubling, 2] = (draws[doubling] * doubled).sum(axis=1)
        barred, lost = np.where(self._may[rows], 0, -np.inf), beside_bust @ self._busted
        hard_totals, best = self.counts[rows] @ VALUES, np.zeros(len(rows))
        for points in range(BEST, 1, -1):
            own = np.flatnonzero(hard_totals == points)
            drawn = np.where(busts[own], lost[own], best[after[own]])
            values[own, 1] = (draws[own] * drawn).sum(axis=1)
            best[own] = (values[own] + barred[own]).max(axis=1)
        return values + barred


def chance_of_blackjack(left: NDArray[np.int64], up: int) -> Floats:
    """Return how likely the next card of some shoes makes a blackjack of an up-card."""
    makes_one = np.array([is_ace_and_ten((up, card)) for card in VALUES])
    return np.asarray(np.maximum(left, 0) @ makes_one / left.sum(axis=-1))


class Strategy:
    """The value of every decision under some rules, for one player and a fresh shoe."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.shoe = fresh_shoe(rules)
        self._hands = cache(lambda role: _Hands(role, rules))
        self._solved, self._split = cache(self._solve), cache(self._value_of_split)
        self.edge = self.blackjacks = self.surrenders = 0.0
        """The house edge, and how often the best play wins with a blackjack or surrenders."""
        pairs = [pair for pair in VALUES if not split_fault([pair], 2, rules)]
        for pair in (0, *pairs):
            self._hands(self._role(pair, False))
        # With the hands known, the rest is NumPy's work, which two threads can share.
        list(in_threads(lambda case: self._solved(*case), product((0, *pairs), VALUES), 2))
        for hand, up in product(combinations_with_replacement(VALUES, 2), VALUES):
            self._add_deal(hand, up)

    def _add_deal(self, hand: Values, up: int) -> None:
        left, chance = self.shoe.copy(), len(set(hand))
        for card in (*hand, up):
            chance *= left[card - 1] / left.sum()
            left[card - 1] -= 1
        if chance > 0:
            values, played = self.values(hand, up), 1 - self.chance_of_blackjack(hand, up)
            self.edge -= chance * self.before_the_peek(max(values.values()), hand, up)
            self.blackjacks += chance * played * is_ace_and_ten(hand)
            is_given_up = values.get(Decision.SURRENDER) == max(values.values())
            self.surrenders += chance * played * is_given_up

    def chance_of_blackjack(self, hand: Values, up: int) -> float:
        """Return how likely the dealer is to have a blackjack, beside these cards."""
        return float(chance_of_blackjack(self._without(*hand, up), up))

    def before_the_peek(self, value: float, hand: Values, up: int) -> float:
        """Return what a deal is worth in all, if it has this value once there is no blackjack."""
        ended = self._ended_by_peek(hand, up)
        return float((1 - ended) * value + ended * _pays(hand, (), _Role(), self.rules)[-1])

    def values(
        self, hand: Values, up: int, split: bool = False, is_further: bool = False
    ) -> dict[Decision, float]:
        """Return the value of each lawful decision, given no blackjack if the dealer has peeked.

        A split hand begins with its card of the pair, and is offered a resplit whenever it is a
        pair. A hand that no lawful play can reach has no decisions.
        """
        pair = hand[0] if split else 0
        role = self._role(pair, is_further)
        row = self._hands(role).rows.get(tuple(sorted(hand)))
        left = self._without(*hand, up, pair)
        if row is None or left.min() < 0:
            return {}
        solved = self._solved(pair, up)[is_further]
        values = {
            move: value for move, value in zip(_MOVES, solved[row], strict=True) if value > -np.inf
        }
        if len(hand) == 2 and hand[0] == hand[1] and not split_fault(hand, 2 + split, self.rules):
            values[Decision.SPLIT] = self._split(hand[0], up, is_further)
        ended = self._ended_by_peek((*hand, pair), up)
        gives_up = (Decision.SURRENDER,)
        if len(hand) == 2 and not follow_play(hand, gives_up, split, self.rules).fault:
            pays, blackjack = (
                _pays(hand, gives_up, role, self.rules),
                self.chance_of_blackjack(hand, up),
            )
            # An early surrender also saves what a peek would have taken.
            taken = ended * _pays(hand, (), role, self.rules)[-1]
            values[Decision.SURRENDER] = (1 - blackjack) * pays[0] + blackjack * pays[-1] - taken
        return {move: float(value / (1 - ended)) for move, value in values.items()}

    def values_after_double(
        self, hand: Values, up: int, split: bool = False, is_further: bool = False
    ) -> dict[Decision, float]:
        """Return what standing and a rescue are worth on a hand that was lawfully doubled."""
        pair = hand[0] if split else 0
        hands = self._hands(self._role(pair, is_further))
        ends = self._ends(self._without(*hand, up, pair)[None], up)[0]
        payoffs = hands.doubled(hands.rows[tuple(sorted(hand[:-1]))], hand[-1])
        stands, rescued = (float(each @ ends / ends.sum()) for each in payoffs)
        return {Decision.STAND: stands, Decision.SURRENDER: rescued}

    def _without(self, *cards: int) -> NDArray[np.int64]:
        """Return the shoe less some cards. The pair of an unsplit hand is 0, which is no card."""
        return np.asarray(self.shoe - np.bincount(cards, minlength=TEN + 1)[1:])

    def _ended_by_peek(self, cards: Values, up: int) -> float:
        return self.chance_of_blackjack(cards, up) if peeks_under(up, self.rules) else 0.0

    def _ends(self, left: NDArray[np.int64], up: int) -> Floats:
        ends = _dealers_ends(left, up, _ON_SOFT_17[self.rules.dealer_hits_soft_17])
        ends[:, -1] *= not peeks_under(up, self.rules)
        return ends

    def _role(self, pair: int, is_further: bool) -> _Role:
        is_free = is_further and splits_free((pair,), self.rules)
        is_spared = self.rules.dealer_blackjack_takes != "all" and self.rules.hole_card != "peek"
        return _Role(bool(pair), pair == ACE, is_free or (is_further and is_spared), is_free)

    def _solve(self, pair: int, up: int) -> list[Floats]:
        """Return the values of all hands, or of the first and the further hands of a split."""
        places = (False, True) if pair else (False,)
        kinds = [self._hands(self._role(pair, is_further)) for is_further in places]
        counts = kinds[0].counts
        rows = np.flatnonzero(counts[:, pair - 1]) if pair else np.arange(len(counts))
        left = self._without(up, pair) - counts[rows]
        ends, solved = self._ends(left, up), {}
        for hands in set(kinds):
            solved[hands] = np.zeros((len(counts), len(_MOVES)))
            solved[hands][rows] = hands.values(rows, left, ends, up)
        return [solved[hands] for hands in kinds]

    def _value_of_split(self, pair: int, up: int, is_further: bool) -> float:
        """Each hand is valued as if only the pair were gone, which is exact with no resplit."""
        left, rows = self._without(pair, pair, up), self._hands(self._role(pair, False)).rows
        starts = [rows[tuple(sorted((pair, card)))] for card in VALUES]
        by_card = [solved[starts].max(axis=1) for solved in self._solved(pair, up)]
        others = np.where(np.equal(VALUES, pair), 0, left)

        @cache
        def rest(hands: int, done: int, pairs: int) -> float:
            """The hands that lack their second card, after so many further cards of the pair."""
            if done == hands:
                return 0.0
            own = by_card[is_further or done > 0]
            unpaired = own @ others / others.sum() + rest(hands, done + 1, pairs)
            paired = own[pair - 1] + rest(hands, done + 1, pairs + 1)
            if hands < _MOST_HANDS and not split_fault([pair], hands + 1, self.rules):
                paired = max(paired, rest(hands + 1, done, pairs + 1))
            chance = max(left[pair - 1] - pairs, 0) / (left.sum() - (hands - 2) - done)
            return float(chance * paired + (1 - chance) * unpaired)

        return rest(2, 0, 0)


_ON_SOFT_17 = {draws: Rules(dealer_hits_soft_17=draws) for draws in (False, True)}


@lru_cache(maxsize=1 << 8)
def strategy_for(rules: Rules) -> Strategy:
    """Return the values under some rules. Tables that differ only in their limits share them."""
    return _strategy(Rules.model_validate(rules.model_dump(exclude=_NO_BEARING)))


_strategy = lru_cache(maxsize=16)(Strategy)
