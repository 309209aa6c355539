"""Were the cards shuffled? Look for the order of new decks, and for an order that came before."""

from collections import Counter
from collections.abc import Iterator
from math import exp

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.analysis.leads import Trial
from auditor.analysis.play import VALUE_OF_CARD, PlayedRounds, time_of
from auditor.base.cards import KING, Card
from auditor.base.columns import Column, Hashes, Ints, cases, mix
from auditor.base.phrases import Phrase, say
from auditor.game.card_tests import seen
from auditor.logs.cells.card_lists import DECK
from auditor.reports.wording import when_and_where

_FEWEST_CARDS = 100
_IN_ORDER = 0.7
"""In new decks, so many cards are seen after their neighbours. The log does not show the rest."""
_DEPLETION = 1.1
"""Within a shoe, a card's neighbours may be this much likelier than on average."""
_RUN, _KEPT_ONE_IN = 24, 8
_SAME_VALUE = 0.16
"""Two cards have the same value with less than this chance."""
_PLACE = ["gaming_day", "seconds", "table", "shoe", "round"]
_ROUNDS_APART = 40


def _are_neighbours(one: Card, other: Card) -> bool:
    first, second = seen(one, True), seen(other, True)
    steps = {abs(rank - then) for rank in first.ranks for then in second.ranks}
    return bool(steps & {1, KING - 1} and set(first.suits) & set(second.suits))


_NEIGHBOURS = np.array([[_are_neighbours(one, other) for other in DECK] for one in DECK])


class Shuffles:
    """Follows each table's cards in the order in which they were dealt."""

    def __init__(self) -> None:
        self._cards = Counter[str]()
        self._unshuffled: dict[str, tuple[float, Phrase]] = {}
        self._hashes: list[Hashes] = []
        self._rounds: list[Ints] = []
        """For each hash, the row among the `_places` at which its run of cards begins."""
        self._places: list[pa.Table] = []

    def add(self, play: PlayedRounds) -> None:
        """Add some rounds."""
        places, earlier = (
            play.bets.select(_PLACE).take(play.first_rows),
            sum(map(len, self._places)),
        )
        self._places.append(places)
        self._cards.update(dict.fromkeys(play.column("table").values, 0))
        for (table,), own in cases(play.column("table").take(play.first_rows[play.dealt.rounds])):
            cards, rounds = play.dealt.cards[own], play.dealt.rounds[own]
            self._cards[table] += len(cards)
            if len(cards) >= _FEWEST_CARDS:
                evidence, start, end, hits = _most_ordered(cards)
                if evidence > self._unshuffled.get(table, (0,))[0]:
                    self._unshuffled[table] = (
                        evidence,
                        say(
                            "{hits} of {cards} cards followed their neighbours in a new deck, "
                            "from {where} on. The shoe seems not to have been shuffled.",
                            hits=hits,
                            cards=end - start,
                            where=_where(places, rounds[start]),
                        ),
                    )
            hashes = _hashes_of_runs(VALUE_OF_CARD[cards].view(np.uint64))
            # Equal runs have equal hashes, so both are kept or neither is.
            kept = np.flatnonzero(hashes % _KEPT_ONE_IN == 0)
            self._hashes.append(hashes[kept])
            self._rounds.append((rounds[kept] + earlier).astype(np.int32))

    def trials(self) -> Iterator[Trial]:
        """Test each table. Either sign's chance is added up over all places where it may begin."""
        repeats, in_all = dict(self._repeats()), self._cards.total()
        for table, cards in sorted(self._cards.items()):
            if cards < _FEWEST_CARDS:
                yield Trial({"table": table})
                continue
            evidence, message = self._unshuffled.get(table, (0, None))
            yield Trial({"table": table}, cards * exp(-evidence), message)
            p = cards * in_all * _SAME_VALUE**_RUN if table in repeats else 1
            yield Trial({"table": table}, p, repeats.get(table))

    def _repeats(self) -> Iterator[tuple[str, Phrase]]:
        if not self._hashes:
            return
        hashes, rounds = np.concatenate(self._hashes), np.concatenate(self._rounds)
        order, places = np.argsort(hashes, kind="stable"), pa.concat_tables(self._places)
        equal = np.flatnonzero(np.diff(hashes[order]) == 0)
        pairs = np.unique(np.column_stack([rounds[order[equal + 1]], rounds[order[equal]]]), axis=0)
        later, earlier = (places["shoe"].take(rows).fill_null("") for rows in pairs.T)
        # New decks repeat within their own shoe, which the other test reports.
        pairs = pairs[
            ~np.asarray(pc.equal(later, earlier)) | (pairs[:, 0] - pairs[:, 1] > _ROUNDS_APART)
        ]
        tables = places["table"].take(pairs[:, 0]).combine_chunks().fill_null("")
        for (table,), own in cases(Column.of(tables)):
            later, earlier = pairs[own[0]]
            yield (
                table,
                say(
                    "At least {cards} cards from {where} on came in the same order as from "
                    "{other} on. Rounds in which such a repeat begins: at least {n}. Have the "
                    "shuffle looked at, unless the log holds rounds twice.",
                    cards=_RUN,
                    where=_where(places, later),
                    other=_where(places, earlier),
                    n=len(set(pairs[own, 0])),
                ),
            )


def _where(places: pa.Table, row: int) -> Phrase:
    (place,) = places.slice(row, 1).to_pylist()
    return when_and_where(place | {"time": time_of(place["gaming_day"], place["seconds"])})


def _most_ordered(cards: Ints) -> tuple[float, int, int, int]:
    """Find the stretch that is likeliest to be of new decks (Page's CUSUM).

    Return the logarithm of its likelihood ratio, its ends, and how many neighbours it has.
    """
    shares = np.bincount(cards, minlength=len(DECK)) / len(cards)
    by_chance = (_NEIGHBOURS @ shares * _DEPLETION).clip(1 / 26, _IN_ORDER)
    hits = _NEIGHBOURS[cards[:-1], cards[1:]]
    if_hit, if_not = np.log(_IN_ORDER / by_chance), np.log((1 - _IN_ORDER) / (1 - by_chance))
    evidence = np.append(0, np.cumsum(np.where(hits, if_hit[cards[:-1]], if_not[cards[:-1]])))
    end = int(np.argmax(evidence - np.minimum.accumulate(evidence)))
    start = int(np.argmin(evidence[: end + 1]))
    return float(evidence[end] - evidence[start]), start, end, int(hits[start:end].sum())


def _hashes_of_runs(values: Hashes) -> Hashes:
    """Return a hash of the run of cards that begins at each card."""
    half, runs = _RUN // 2, max(len(values) - _RUN + 1, 0)
    packed = np.zeros(runs + half, np.uint64)
    for position in range(half if runs else 0):
        packed = packed << np.uint64(4) | values[position:][: runs + half]
    return mix(packed[:runs], packed[half:])
