"""Judge the lines of a side bet on columns.

Three cards hardly repeat, but their ranks do, and so do their suits. A line is therefore judged on
the ranks alone, then on the suits alone, and on the cards themselves only where both leave it open.
"""

from collections.abc import Callable
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from auditor.base.cards import Card, Cards, Values, ends_with_total
from auditor.base.columns import Column, Ints, group_sizes, judge, rows_by_group
from auditor.checks.deals import UNKNOWN, Deals
from auditor.checks.replay import Replay
from auditor.game.card_tests import Holds, SeenCards, Tests, for_all, holds, seen, seen_by_value
from auditor.game.dealer import Draw
from auditor.game.pay_tables import DRAWN_BY_DEALER, WHOLE_HAND, CardNames, SideLine
from auditor.game.side_bets import PayTable, Verdict, any_of, verdict
from auditor.game.totals import is_ace_and_ten, is_unlisted

Shown = Column[SeenCards | None]
"""These are some cards for each deal, or None where one of them was not dealt."""


class _Views(NamedTuple):
    """These are the same cards by their ranks, by their suits, and as the log has them.

    The dealer's whole hand hardly repeats by either, so its values stand for both.
    """

    ranks: Shown
    suits: Shown
    exactly: Callable[[Ints], Shown]


def verdicts(
    replay: Replay, table: PayTable, deals: Deals, as_laid: bool = False
) -> tuple[Ints, Column[Verdict]]:
    """Return the rows that some deals belong to, and what each row's bet pays.

    With `as_laid`, the dealer's surplus cards count too.
    """
    cards = _Cards(replay, deals, as_laid)
    held = [
        Column(cards.judge(line, line.reads(selection)), list(Holds))
        for selection in table.selections
        for line in table.lines
    ]
    found = judge(lambda *each: verdict(table, each), *held)
    several = np.flatnonzero(group_sizes(deals.rows) > 1)
    of_one_row = [several[own] for own in rows_by_group(deals.rows[several])]
    first = np.array([own[0] for own in of_one_row], np.int64)
    merged = Column.listing(frozenset(found.at(own)) for own in of_one_row)
    found = found.replaced(first, merged.map(lambda each: any_of(list(each))))
    kept = np.ones(len(deals.rows), np.bool_)
    kept[several], kept[first] = False, True
    return deals.rows[kept], found.take(kept)


class _Cards:
    """This holds the cards that the lines of a side bet can read, for some deals."""

    def __init__(self, replay: Replay, deals: Deals, as_laid: bool) -> None:
        self._replay, self._deals, self._rows = replay, deals, deals.rows
        self._as_laid = as_laid
        self._views: dict[CardNames, _Views] = {}

    def judge(self, line: SideLine, selection: CardNames) -> Ints:
        """Return how a line holds on each deal."""
        if selection not in self._views:
            self._views[selection] = _joined([self._named(name) for name in selection])
        views, test = self._views[selection], partial(_holds, line.tests)
        held = np.array(views.ranks.numbers(test))
        for view in (views.suits.take, views.exactly):
            still_open = np.flatnonzero(held == Holds.UNCLEAR)
            held[still_open] = view(still_open).numbers(test)
        if WHOLE_HAND in selection and len(selection) > 1:
            # The dealer's total says nothing of what his cards make with the seat's.
            held[self._replay.bets.dealer_values.take(self._rows).where(is_unlisted)] = (
                Holds.UNCLEAR
            )
        if not DRAWN_BY_DEALER.isdisjoint(selection):
            held[~self._replay.draws.take(self._rows).where(lambda draw: draw.finished)] = (
                Holds.WAITS
            )
        return np.minimum(held, self._condition(line.condition)) if line.condition else held

    def _condition(self, condition: str) -> Ints:
        replay, rows = self._replay, self._rows
        if condition == "dealer-blackjack":
            held = replay.ends.take(rows).numbers(lambda ends: for_all(e.blackjack for e in ends))
            return np.where(held == Holds.UNCLEAR, Holds.WAITS, held)
        natural = replay.bets.values.take(rows).where(is_ace_and_ten) & ~replay.split[rows]
        return np.select([~natural, replay.maybe_split[rows]], [Holds.NO, Holds.UNCLEAR], Holds.YES)

    def _named(self, name: str) -> _Views:
        bets, rows = self._replay.bets, self._rows
        if name in self._deals.cards:
            return self._one_card(self._deals.cards[name])
        if name == "up":
            return self._one_card(bets.up_cards.take(rows).map(_unless_total))
        values = judge(
            self._that_count, bets.dealer_values.take(rows), self._replay.draws.take(rows)
        )
        listed = bets.dealer_cards.take(rows)
        if name != WHOLE_HAND:
            last = listed.nth(values.numbers(len) - 1).map(_unless_total)
            return self._one_card(
                last.replaced(
                    listed.unlisted, Column.repeating(UNKNOWN, int(listed.unlisted.sum()))
                )
            )

        def exactly(some: Ints) -> Shown:
            return judge(self._whole_hand, Column.listing(listed.at(some)), values.take(some))

        by_value: Shown = values.map(seen_by_value)
        return _Views(by_value, by_value, exactly)

    def _that_count(self, values: Values, draw: Draw) -> Values:
        return values if self._as_laid else values[: draw.counted]

    def _whole_hand(self, cards: Cards, values: Values) -> SeenCards:
        return (
            seen_by_value(values) if ends_with_total(cards) else self._seen(*cards[: len(values)])
        )

    def _one_card(self, cards: Column[Card | None] | Column[Card]) -> _Views:
        def view(kept: Callable[[Card], Card]) -> Shown:
            return cards.map(lambda card: None if card is None else self._seen(kept(card)))

        ranks, suits = view(lambda card: Card(card.rank)), view(lambda card: Card(0, card.suit))
        return _Views(ranks, suits, view(lambda card: card).take)

    def _seen(self, *cards: Card) -> SeenCards:
        return tuple([seen(card, self._replay.log.notation.tens_by_value) for card in cards])


def _unless_total(card: Card) -> Card:
    return UNKNOWN if card.is_total else card


def _joined(views: list[_Views]) -> _Views:
    return _Views(
        judge(_together, *(each.ranks for each in views)),
        judge(_together, *(each.suits for each in views)),
        lambda some: judge(_together, *(each.exactly(some) for each in views)),
    )


def _together(*parts: SeenCards | None) -> SeenCards | None:
    return None if None in parts else tuple(sorted(chain(*filter(None, parts))))


def _holds(tests: Tests, cards: SeenCards | None) -> Holds:
    """A line that names a card which was not dealt does not hold."""
    return holds(tests, cards) if cards else Holds.NO
