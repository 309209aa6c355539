"""Was each side bet settled at the odds of its pay table?

It is decided on the cards that its seat was dealt. After a split, each hand begins with one card of
the pair, or with one that was drawn. Where the log cannot show which, several deals are possible.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, permutations, product
from typing import NamedTuple

import numpy as np

from auditor.base.cards import ACE, KING, TEN, Card, Cards, Values, ends_with_total
from auditor.base.columns import (
    Column,
    Ints,
    Mask,
    anywhere,
    cases,
    first_where,
    group,
    group_sizes,
    judge,
    lowest,
    rows_by_group,
)
from auditor.base.money import as_net
from auditor.base.phrases import Phrase, joined, say
from auditor.checks.findings import Collector, Entries, Setting
from auditor.checks.other_rules import as_ratio, setting
from auditor.checks.possible_sums import (
    Allowed,
    PossibleSums,
    conclude,
    each_of,
    findings_from_nearest,
    listed_bets,
    nearest_sums,
)
from auditor.checks.reasons import Signs, line_named, missettled, missettled_at_odds
from auditor.checks.replay import Replay
from auditor.game.card_tests import Holds, SeenCards, Tests, for_all, holds, seen, seen_by_value
from auditor.game.dealer import Draw
from auditor.game.pay_tables import (
    DRAWN_BY_DEALER,
    WHOLE_HAND,
    CardNames,
    PayTable,
    SideLine,
    Verdict,
    Win,
    any_of,
    verdict,
)
from auditor.game.rules import Rules
from auditor.game.settlement import Due, at_odds, in_chips
from auditor.game.totals import is_ace_and_ten, is_unlisted
from auditor.logs.fields import side_field, side_fields
from auditor.results.codes import Code

Wins = Column[Win | None]
Shown = Column[SeenCards | None]
"""Some cards for each deal, or None where one of them was not dealt."""
UNKNOWN = Card(0)
_MOST_EQUAL_HANDS = 3  # A deal is made of three cards at most.

Deal = tuple[Card, Card, Card | None]
"""A seat's first two cards, and the next card of its first hand if there was one."""
_UNKNOWN_DEAL: Deal = (UNKNOWN, UNKNOWN, UNKNOWN)
_BLACKJACKS: list[Deal] = [
    (first, second, None)
    for rank in range(TEN, KING + 1)
    for first, second in permutations([Card(ACE), Card(rank)])
]


class Deals(NamedTuple):
    """Every possible deal of some rows, with the row that each belongs to."""

    rows: Ints
    cards: dict[str, Column[Card | None]]
    """By the names that pay tables give them."""

    def take(self, some: Mask) -> "Deals":
        """Return some of the deals."""
        return Deals(self.rows[some], {name: each.take(some) for name, each in self.cards.items()})


def check_side_bets(replay: Replay, collector: Collector) -> None:
    """Settle every side bet, and report those that were paid wrongly."""
    bets = replay.bets
    readable = {name: replay.played & ~bets.spoilt(*side_fields(name)) for name in bets.side_bets}
    staked = {name: rows & (bets.units(side_field(name)) != 0) for name, rows in readable.items()}
    if not staked:
        return
    deals = deals_of(replay, np.any(list(staked.values()), axis=0))
    for name in staked:
        stakes, payouts = map(bets.units, side_fields(name))
        not_placed = readable[name] & (stakes == 0) & (payouts != 0)
        tables = replay.rules.map(lambda rules: rules.pay_tables.get(name))  # noqa: B023
        for table in tables.values:
            rows = tables.among(table)
            bet = _SideBet(
                replay, collector, name, table, deals.take((staked[name] & rows)[deals.rows])
            )
            bet.check(np.flatnonzero(not_placed & rows))


class _SideBet:
    """Checks one side bet on the rows at which it has one pay table."""

    def __init__(
        self, replay: Replay, collector: Collector, name: str, table: PayTable | None, deals: Deals
    ) -> None:
        self._replay, self._collector, self._name = replay, collector, name
        self._table, self._deals = table, deals
        self._title = table.title if table else name

    def check(self, not_placed: Ints) -> None:
        """Settle the stakes, and report a payout on a row that has none."""
        if len(not_placed):
            self._settle(not_placed, Column.repeating(Verdict(), len(not_placed)))
        if self._table is None:
            rows = np.unique(self._deals.rows)
            self._collector.entries.append(self._entries(rows))
            return
        rows, found = verdicts(self._replay, self._table, self._deals)
        # Most bets have one possible sum, and need not go through the readings of the others.
        is_open = found.where(lambda each: len(each.wins) > 1)
        for some in (~is_open, is_open):
            self._settle(rows[some], found.take(some))

    def _entries(self, rows: Ints) -> Entries:
        stakes, payouts = (self._replay.bets.units(each)[rows] for each in side_fields(self._name))
        paid = as_net(payouts, stakes, self._replay.log.basis, loss=-stakes)
        title = say("Side bet {name}", name=self._title)
        return Entries(title, rows, stakes, paid, None, side_fields(self._name)[1])

    def _settle(self, rows: Ints, found: Column[Verdict]) -> None:
        if not len(rows):
            return
        replay, collector = self._replay, self._collector
        sums = self._possible_sums(rows, found)
        wins = sums.chosen(found.map(lambda each: each.wins))
        entries = self._entries(rows)._replace(paid=sums.paid, due=sums.due)
        # A sure win is shown under the line that it is on, in place of the bet's bare name.
        is_won = wins.where() & ~sums.is_open
        won = entries.take(is_won)
        for (win,), own in cases(wins.take(is_won)):
            collector.entries.append(won.take(own)._replace(title=self._pays(win), win=win))
        others = entries.take(~is_won)
        conclude(replay, collector, others, sums.take(~is_won), name=self._name)

        wrong = ~sums.any_fits
        with_surplus = self._paid_with_surplus(rows, wrong)
        collector.list_paid_with_surplus(listed_bets(replay, entries.take(with_surplus)))
        unclear = wrong & ~with_surplus & sums.is_open
        waiting = sums.waiting[unclear]
        for finding in findings_from_nearest(Code.SIDE_BET_PAYOUT, entries.take(unclear), waiting):
            collector.report(finding._replace(subject=self._name))
        wrong &= ~with_surplus & ~sums.is_open
        self._report(entries.take(wrong), wins.take(wrong), sums.due[wrong])

    def _report(self, wrong: Entries, wins: Wins, due: Ints) -> None:
        signs = Signs.of(wrong.paid, due)
        messages = judge(self._sentence, wins, Column.of(wrong.stakes != 0), signs)
        others = judge(self._other_odds, *map(Column.of, (wrong.stakes, wrong.paid, due)))
        codes = Column.repeating(Code.SIDE_BET_PAYOUT, len(wrong.rows))
        self._collector.report_sums(codes, messages, wrong, self._name, others)

    def _paid_with_surplus(self, rows: Ints, wrong: Mask) -> Mask:
        """Return the wrong sums that would be right if the dealer's surplus cards counted."""
        overdrawn = wrong & self._replay.draws.take(rows).where(lambda draw: draw.with_surplus)
        if self._table is None or not overdrawn.any():
            return np.zeros_like(wrong)
        deals = self._deals.take(np.isin(self._deals.rows, rows[overdrawn]))
        own, found = verdicts(self._replay, self._table, deals, with_surplus=True)
        return np.isin(rows, own[self._possible_sums(own, found).any_fits])

    def _possible_sums(self, rows: Ints, found: Column[Verdict]) -> PossibleSums:
        possible, waits = found.map(lambda each: each.wins), found.where(lambda each: each.waits)
        return PossibleSums.of(self._allowed(rows, wins, waits) for wins in each_of(possible))

    def _allowed(self, rows: Ints, wins: Wins, waits: Mask) -> Allowed:
        """Return the sums under one reading. The exact win is right, and so is a rounded one."""
        replay = self._replay
        stakes, payouts = (replay.bets.units(field)[rows] for field in side_fields(self._name))
        # Where payouts hold winnings alone, a stake that stays shows as 0, just as a lost one does.
        stays = wins.where(lambda win: win and not win.odds.wins)
        paid = as_net(payouts, stakes, replay.log.basis, loss=-stakes * ~stays)

        def exactly(win: Win | None, own: Ints, _: Rules, coin: int) -> Due[Ints]:
            return at_odds(stakes[own], win.odds, coin) if win else Due(-stakes[own], -stakes[own])

        def rounded(win: Win, own: Ints, rules: Rules, coin: int) -> Due[Ints]:
            return in_chips(stakes[off][own], win.odds, rules, coin)

        due = replay.sums_due(rows, exactly, wins)
        off = np.flatnonzero((nearest_sums(due, paid) != paid) & wins.where())
        in_whole_chips = replay.sums_due(rows[off], rounded, wins.take(off))
        fits = off[nearest_sums(in_whole_chips, paid[off]) == paid[off]]
        due.least[fits] = due.most[fits] = paid[fits]
        return Allowed(paid, due, waits, wins.where(lambda win: win and win.is_jackpot))

    def _pays(self, win: Win) -> Phrase:
        facts = {"bet": self._title, "odds": str(win.odds)}
        if not win.lines:
            return say("{bet} pays {odds}", **facts)
        return say(
            "{bet}, {line}, pays {odds}", line=joined(map(line_named, win.lines), " + "), **facts
        )

    def _sentence(self, win: Win | None, is_placed: bool, signs: Signs) -> Phrase:
        if win and signs.due > 0:
            return missettled_at_odds(self._pays(win), signs)
        why = (
            say("{bet} has lost", bet=self._title)
            if is_placed
            else say("{bet} was not placed", bet=self._title)
        )
        return missettled(self._pays(win) if win else why, signs)

    def _other_odds(self, stake: int, paid: int, due: int) -> tuple[Setting, ...]:
        ratios = as_ratio(paid, stake) if stake and due > 0 else []
        keys = [line.key for line in self._table.lines if line.key] if self._table else []
        return tuple(
            setting(**{f"side_bets.{self._name}.{key}": ratio}) for key in keys for ratio in ratios
        )


class _Views(NamedTuple):
    """The same cards by their ranks, by their suits, and as the log has them.

    The dealer's whole hand hardly repeats by either, so its values stand for both.
    """

    ranks: Shown
    suits: Shown
    exactly: Callable[[Ints], Shown]


def verdicts(
    replay: Replay, table: PayTable, deals: Deals, with_surplus: bool = False
) -> tuple[Ints, Column[Verdict]]:
    """Return the rows that some deals belong to, and what each row's bet pays.

    With `with_surplus`, the dealer's surplus cards count too.
    """
    cards = _Cards(replay, deals, with_surplus)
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
    """The cards that the lines of a side bet can read, for some deals."""

    def __init__(self, replay: Replay, deals: Deals, with_surplus: bool) -> None:
        self._replay, self._deals, self._rows = replay, deals, deals.rows
        self._with_surplus = with_surplus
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
        return values if self._with_surplus else values[: draw.counted]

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


class _Hand(NamedTuple):
    """What tells one hand of a split from another."""

    name: str
    first: Card
    second: Card
    values: tuple[int, ...]


def deals_of(replay: Replay, staked: Mask) -> Deals:
    """Return every deal that the rows with a side bet may have had."""
    bets = replay.bets
    # A hand that is only a total, or is not whole, has no first cards to go by.
    unknown = staked & (bets.cards.unlisted | ~bets.whole | _beside_unreadable_half(replay))
    may_be_split = staked & ~unknown & (replay.split | _may_be_half(replay))
    first, second = _two_numbered_hands(replay, may_be_split)
    may_be_split &= first < 0
    plain = np.flatnonzero(staked & ~unknown & ~may_be_split)
    is_blackjack = staked & bets.cards.unlisted & bets.values.among((ACE, TEN)) & ~replay.split
    others = [(at, _UNKNOWN_DEAL) for at in np.flatnonzero(unknown & ~is_blackjack).tolist()]
    others += product(np.flatnonzero(is_blackjack).tolist(), _BLACKJACKS)
    others += _after_splits(replay, may_be_split)

    rows = np.append(plain, np.array([at for at, _ in others], np.int64))
    is_split = first[rows] >= 0
    first_hand, second_hand = (
        bets.cards.take(np.where(is_split, each[rows], rows)) for each in (first, second)
    )
    listed = first_hand.first, second_hand.nth(1 - is_split), first_hand.nth(2 - is_split)
    cards = {}
    for position, name in enumerate(("p1", "p2", "p3")):
        own = listed[position].map(lambda card: card if card.rank else None)
        added = Column.listing(deal[position] for _, deal in others)
        cards[name] = own.replaced(np.arange(len(plain), len(rows)), added)
    return Deals(rows, cards)


def _two_numbered_hands(replay: Replay, among: Mask) -> tuple[Ints, Ints]:
    """Return a row of the first hand and one of the second where a seat split once, else -1.

    Most splits are such, and a large log has too many of them for the loop in `_after_splits`.
    """
    bets = replay.bets
    rows = np.flatnonzero(anywhere(among & (bets.seat_names > 0), bets.boxes))
    boxes, order = group(bets.boxes[rows]), bets.hand_order[rows]
    is_first = order == lowest(order, boxes)[boxes]
    is_plain = (
        replay.played[rows] & (bets.hand_count[rows] == 2) & bets.hand_names.take(rows).where()
    )
    is_plain = ~anywhere(~is_plain | bets.cards.unlisted[rows], boxes) & anywhere(~is_first, boxes)
    first, second = np.full((2, len(bets)), -1)
    first[rows[is_plain]] = rows[first_where(is_first, boxes)[is_plain]]
    second[rows[is_plain]] = rows[first_where(~is_first, boxes)[is_plain]]
    return first, second


def _beside_unreadable_half(replay: Replay) -> Mask:
    """Return the rows with no seat whose split may show only on a row that cannot be read."""
    bets = replay.bets
    rows: Mask = (bets.seat_names == 0) & ~bets.decisions.where()
    if (rows & bets.damaged).any():
        return rows & anywhere(bets.damaged, group(bets.boxes, bets.players))
    return np.zeros_like(rows)


def _may_be_half(replay: Replay) -> Mask:
    """Return the rows that another could be the other half of, although no row says so."""
    bets = replay.bets
    rows: Mask = (bets.seat_names == 0) & (bets.players > 0)
    if rows.any():
        rows &= group_sizes(replay.possible_seats) > 1
    return rows | replay.maybe_split | replay.begin_alike


def _after_splits(replay: Replay, may_be_split: Mask) -> Iterator[tuple[int, Deal]]:
    if not may_be_split.any():
        return
    bets = replay.bets
    rows = np.flatnonzero(anywhere(may_be_split, bets.boxes) & (replay.played | bets.void))
    listed = bets.cards.take(rows)
    columns = bets.hand_names.at(rows), listed.first.at(), listed.nth(1).at(), bets.values.at(rows)
    hands = dict(zip(rows.tolist(), map(_Hand, *columns), strict=True))
    seatless, owners = bets.seat_names[rows] == 0, replay.possible_seats[rows]
    # Equal rows with no hand number may be equal hands, unless they are different players'.
    equal = Counter(zip(owners.tolist(), bets.players[rows].tolist(), hands.values(), strict=True))
    near: dict[int, Counter[_Hand]] = defaultdict(Counter)
    for (owner, _, hand), times in equal.items():
        near[owner][hand] = max(near[owner][hand], min(times, _MOST_EQUAL_HANDS))

    positions, third_cards = np.flatnonzero(may_be_split[rows]), listed.nth(2)
    for nth, at in zip(positions.tolist(), rows[positions].tolist(), strict=True):
        own, others = hands[at], near[owners[nth]]
        if seatless[nth] or not replay.split[at]:
            held = [hand for hand in others.elements() if hand.first.rank]
            deals = {deal for deal in _deals_among(held, own) if own.first in deal[:2]}
            if not replay.split[at]:
                deals.add(
                    (own.first, own.second, third_cards[nth] if third_cards[nth].rank else None)
                )
        else:
            held = [hand for hand in others for _ in range(1 if hand.name else others[hand])]
            deals = _at_a_seat(own, held, int(bets.hand_count[at]))
        yield from ((at, deal) for deal in deals or [_UNKNOWN_DEAL])


def _at_a_seat(own: _Hand, hands: list[_Hand], hand_count: int) -> set[Deal]:
    if any(hand.first.is_total or not hand.first.rank for hand in hands):
        return set()
    if len(hands) < max(hand_count, 2):
        hands = hands * 2  # Some rows stand for two hands with the same cards.
    return set(_deals_among(hands, own))


def _deals_among(hands: list[_Hand], own: _Hand) -> Iterator[Deal]:
    """Yield each deal from which a split may have made these hands."""
    # Only the first hand is sure to begin with a card of the pair.
    for first in {own} if own.name.lstrip("0") == "1" else set(hands):
        others = Counter(hand.first for hand in hands) - Counter([first.first])
        yield from ((first.first, other, first.second) for other in others)
        # In a resplit, the first hand's next card may have gone to begin a further hand.
        twice = ((card, card) for card, times in others.items() if times > 1)
        yield from ((first.first, *cards) for cards in (*permutations(others, 2), *twice))
