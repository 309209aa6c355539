"""Does a table deal the cards of full decks, and does its dealer draw what the others do?"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy.special import betainc, ndtr

from auditor.analysis.leads import Trial, per_cent, table_named
from auditor.analysis.play import STIFF, VALUE_OF_CARD, PlayedRounds
from auditor.analysis.totals import Totals
from auditor.base.cards import ACE, KING, PICTURE, TEN, Card, Values, card_name
from auditor.base.columns import cases, group, judge, size
from auditor.base.phrases import say
from auditor.game.card_tests import SUITS
from auditor.game.rules import Rules
from auditor.game.strategy import VALUES, Floats, fresh_shoe
from auditor.game.totals import BEST, is_unlisted, total
from auditor.logs.cells.card_lists import DECK

_FEWEST_CARDS, _FEWEST_DRAWS = 2_000, 200
_FEW_TOTALS = 0.002
"""With more hands than this share as totals, those that are listed may be a biased sample."""
_CUT_CARD_EFFECT, _CARDS_ON_THE_TABLE = 0.003, 0.01
"""An honest table may be off by so much of a card's share, and of a draw's chance."""

_RANKS = range(ACE, KING + 1)
_COUNTED = [
    Card(PICTURE),
    *map(Card, _RANKS),
    *(Card(rank, suit) for rank in _RANKS for suit in SUITS),
]
"""The first stands for all ten-values."""
_LEVELS = (1, len(_RANKS), len(_RANKS) * len(SUITS))
_IS = np.array(
    [
        [
            card.value == TEN,
            *(card.rank == each.rank and each.suit in (0, card.suit) for each in _COUNTED[1:]),
        ]
        for card in DECK
    ],
    np.float32,
)
_AMONG = np.array(
    [[card.value and (card.suit or not each.suit) for each in _COUNTED] for card in DECK], bool
).astype(np.float32)
"""A card without a suit says nothing of single cards."""


class _Seen(NamedTuple):
    """A table's cards. Those of one round may be copies, so their spread is measured."""

    cards: Floats
    """By their numbers."""
    squares: Floats
    """For each of `_COUNTED`, the squares of each round's excess, added up."""
    totals: Floats
    """How many hands are known only by their totals, and how many there are."""


@cache
def _shares(missing_ranks: frozenset[int]) -> Floats:
    deck = np.array([bool(card.suit) and card.rank in set(_RANKS) - missing_ranks for card in DECK])
    return np.asarray(deck @ _IS / deck.sum(), float)


class CardCounts:
    """Counts the cards that nobody chose by what they are: the players', and the up-cards."""

    def __init__(self) -> None:
        self._seen: dict[tuple[str, frozenset[int]], _Seen] = {}

    def add(self, play: PlayedRounds) -> None:
        """Add some rounds."""
        keys = (play.column("table"), play.rules.map(lambda rules: rules.missing_ranks))
        for key, own in cases(*(each.take(play.hands) for each in keys)):
            rows = play.hands[own]
            rounds = group(play.rounds[rows])
            cells = np.repeat(rounds, play.cards.count[rows]) * len(DECK) + play.cards.flat(rows)
            by_round = np.bincount(cells, minlength=size(rounds) * len(DECK)).reshape(-1, len(DECK))
            if play.up_values[rows].all():
                by_round[rounds, play.dealer_cards.first.codes[rows]] += 1  # Once for each round.
            counts = by_round.astype(np.float32)
            excess = counts @ (_IS - _AMONG * _shares(key[1])).astype(np.float32)
            totals = np.array([play.cards.unlisted[rows].sum(), len(rows)])
            seen = _Seen(by_round.sum(axis=0), np.square(excess).sum(axis=0, dtype=float), totals)
            self._seen[key] = _Seen(*map(np.add, seen, self._seen.get(key, (0, 0, 0))))

    def _usable(self) -> Iterator[tuple[str, Floats, _Seen]]:
        for (table, missing_ranks), seen in self._seen.items():
            if (
                seen.cards @ _AMONG[:, 0] >= _FEWEST_CARDS
                and seen.totals[0] <= _FEW_TOTALS * seen.totals[1]
            ):
                yield table, _shares(missing_ranks), seen

    def trials(self) -> Iterator[Trial]:
        """Test each table's ten-values, ranks and single cards, and name the furthest off."""
        untested = {table for table, _ in self._seen}
        for table, shares, seen in self._usable():
            untested.discard(table)
            found, among = seen.cards @ _IS, seen.cards @ _AMONG
            has_ranks = not any(
                n for card, n in zip(DECK, seen.cards, strict=True) if card.rank == PICTURE
            )
            is_told = np.array([has_ranks or not TEN <= card.rank <= KING for card in _COUNTED])
            # The cards that lack a suit may not be just any, as where a blackjack is written BJ.
            is_told &= among >= among[0] * (1 - _FEW_TOTALS)
            tested = np.flatnonzero(is_told & (shares > 0))
            copies = _copies(seen, shares)[tested]
            hits, misses = found[tested] / copies, (among - found)[tested] / copies
            seldom = betainc(misses, hits + 1, 1 - shares[tested] * (1 - _CUT_CARD_EFFECT))
            often = betainc(hits, misses + 1, shares[tested] * (1 + _CUT_CARD_EFFECT))
            # The ten-values, the ranks and the single cards each get a third of the risk.
            tests = np.repeat(_LEVELS, _LEVELS)[tested] * len(_LEVELS)
            p = 2 * np.fmin(seldom, often) * tests
            at = tested[np.nanargmin(p)]
            message = say(
                "Table {table} dealt {share}% {card} in {cards} cards; a full shoe has "
                "{expected}%. Have its decks counted.",
                table=table_named(table),
                share=per_cent(found[at] / among[at]),
                card=say('cards of the kind "{name}"', name=card_name(_COUNTED[at]))
                if at
                else say("ten-values"),
                cards=int(among[at]),
                expected=per_cent(shares[at]),
            )
            yield Trial({"table": table}, float(np.nanmin(p)), message)
        yield from (Trial({"table": table}) for table in sorted(untested))

    def by_value(self) -> dict[str, Floats]:
        """Return each table's counts of the ten values, as if no card stood twice."""
        counts: dict[str, Any] = defaultdict(float)
        for table, shares, seen in self._usable():
            counts[table] += np.bincount(VALUE_OF_CARD, seen.cards)[1:] / _copies(seen, shares)[0]
        return dict(counts)


def _copies(seen: _Seen, shares: Floats) -> Floats:
    """Return how many times the spread of independent cards was seen, and at least 1."""
    independent = seen.cards @ _AMONG * shares * (1 - shares)
    return np.maximum(seen.squares / np.maximum(independent, 1), 1)


_MAKES = np.array(
    [
        [[points + value in ends for value in VALUES] for points in STIFF]
        for ends in (range(BEST + 1, 30), (20, BEST))
    ],
    float,
)
"""Whether a value makes each stiff total bust, and whether it makes it 20 or 21."""
_ENDINGS = (say("busted"), say("reached 20 or 21"))
_ON, _MADE, _OWN = list(map(str, STIFF)), ["busts", "highs"], ["own_busts", "own_highs"]
"""The draws on each total; how they ended; and what the lack of the dealer's own cards adds."""


@lru_cache(maxsize=1 << 15)
def _stiff_draws(hand: Values, rules: Rules) -> tuple[float, ...]:
    """Count a dealer's draws on each stiff total, what they made, and what his own cards add."""
    draws, made, own = np.zeros(len(STIFF)), np.zeros(2), np.zeros(2)
    fresh = fresh_shoe(rules)
    for held in range(2, 0 if is_unlisted(hand) else len(hand)):
        points, is_soft = total(hand[:held])
        if points in STIFF and not is_soft:
            makes = _MAKES[:, STIFF.index(points)]
            left = fresh - np.bincount(hand[:held], minlength=TEN + 1)[1:]
            draws[STIFF.index(points)] += 1
            made += makes[:, hand[held] - 1]
            own += makes @ (left / left.sum() - fresh / fresh.sum())
    return *draws, *made, *own


class DealerDraws:
    """Counts what the dealer draws on 12 to 16, where one card decides."""

    def __init__(self) -> None:
        self._draws = Totals("table", "dealer")

    def add(self, play: PlayedRounds) -> None:
        """Add some rounds."""
        rows = play.first_rows
        counted = judge(_stiff_draws, play.dealer_cards.values.take(rows), play.rules.take(rows))
        columns = np.array(counted.values).T[:, counted.codes]
        sums = dict(zip([*_ON, *_MADE, *_OWN], columns, strict=True))
        is_total = play.dealer_cards.values.where(is_unlisted)[rows]
        self._draws.add(play.names(rows, "table", "dealer") | sums | {"totals": is_total * 1})

    def trials(self, cards: dict[str, Floats]) -> Iterator[Trial]:
        """Test each table and each dealer. A table gets one lead: that with the best evidence."""
        by_dealer: dict[str, list[dict[str, Any]]] = defaultdict(list)
        for row in self._draws.rows("dealer", "table"):
            by_dealer[row["dealer"]].append(row)
        trials = [_trial([row], "", cards) for row in self._draws.rows("table")]
        trials += [_trial(rows, dealer, cards) for dealer, rows in by_dealer.items() if dealer]
        named = set()
        for trial in sorted(trials, key=lambda trial: trial.p or 0):
            table = trial.subject["table"] if trial.p is not None else None
            yield trial._replace(message=None) if table in named else trial
            named.add(table)


def _trial(rows: list[dict[str, Any]], dealer: str, cards: dict[str, Floats]) -> Trial:
    made, expected, variance = np.zeros((3, 2))
    draws, excesses = 0, {}
    for row in rows:
        on, ended, own = (np.array([row[key] for key in keys]) for keys in (_ON, _MADE, _OWN))
        # A log may give just the dealer's busts as totals.
        if row["table"] not in cards or row["totals"] > _FEW_TOTALS * on.sum():
            continue
        of_table = cards[row["table"]]
        shares = of_table / of_table.sum()
        chances, by_card = _MAKES @ shares, on @ _MAKES
        due = chances @ on + own
        draws, made, expected = draws + int(on.sum()), made + ended, expected + due
        # The table's shares are themselves measured, with an error of their own.
        of_shares = (by_card**2 @ shares - (by_card @ shares) ** 2) / of_table.sum()
        variance += chances * (1 - chances) @ on + of_shares
        excesses[row["table"]] = abs(ended - due).max()
    if draws < _FEWEST_DRAWS:
        return Trial({"dealer": dealer} if dealer else {"table": rows[0]["table"]})
    beyond = (abs(made - expected) - _CARDS_ON_THE_TABLE * draws) / np.sqrt(variance)
    at, table = int(beyond.argmax()), max(excesses, key=excesses.__getitem__)
    message = say(
        "{who} {ended} on {share}% of {draws} draws to 12 to 16; the cards that table {table} "
        "deals would give {expected}%. Have the draws watched, unless the log lists his cards out "
        "of order.",
        who=say("Dealer {name}", name=dealer) if dealer else say("The dealer"),
        ended=_ENDINGS[at],
        share=per_cent(made[at] / draws),
        draws=draws,
        table=table_named(table),
        expected=per_cent(expected[at] / draws),
    )
    return Trial({"table": table, "dealer": dealer}, 4 * float(ndtr(-beyond[at])), message)
