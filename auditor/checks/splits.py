"""Tell which hands come from a split, whose they are, and which of them the house has staked."""

from operator import attrgetter
from typing import NamedTuple

import numpy as np

from auditor.base.columns import (
    Column,
    Ints,
    Mask,
    anywhere,
    departs,
    first_among,
    first_where,
    group,
    group_sizes,
    judge,
    lowest,
    members,
    nth_in_group,
    zeros,
)
from auditor.base.threads import lazy
from auditor.base.vocabulary import Decision
from auditor.checks.bets import Bets
from auditor.checks.seating import OtherHand
from auditor.game.play import splits_free
from auditor.game.totals import is_unlisted


class FreeSplits(NamedTuple):
    """What a free split means for each row's bet."""

    free: Mask
    opening_bets: Ints
    """A free hand has its player's opening bet, even where the log gives it 0."""
    unclear: Mask
    """The hands of which the log leaves open whether they are free, or what they are worth."""
    accounts: Ints
    """The rows grouped by seat and player."""
    choices: Ints
    """How many hands of the row's account may be the one that holds the money."""


class Splits:
    """Derives each fact about the splits among some bets when it is first asked for."""

    def __init__(self, bets: Bets) -> None:
        self.bets, self.log, self.rules = bets, bets.log, bets.rules

    @lazy
    def split(self) -> Mask:
        """The hands that come from a split."""
        bets = self.bets
        says_so = bets.decisions.where(lambda made: Decision.SPLIT in made)
        split: Mask = anywhere(says_so & bets.seated, bets.seats) | (bets.hand_count > 1)
        split |= bets.other_hand == OtherHand.SURELY
        if not bets.void.any():
            return split
        # A box that was dealt again after a void also has two hands, but not two numbers for them.
        numbered, names = bets.hand_names.where(), bets.hand_names.codes
        other = numbered & (names != names[first_where(numbered, bets.seats)])
        return np.where(bets.void, anywhere(says_so | other, bets.seats), split)

    @lazy
    def maybe_split(self) -> Mask:
        """The hands that may come from a split, although the log does not show one."""
        bets = self.bets
        maybe: Mask = bets.other_hand == OtherHand.PERHAPS
        if not bets.seat_names.all():
            several_numbers = anywhere(departs(bets.hand_names.codes, bets.rounds), bets.rounds)
            several_numbers |= bets.spoilt("decisions")
            # The other half would begin with a card of the same value, unless that is unknown.
            unknown = anywhere(bets.cards.unlisted | bets.damaged, bets.rounds)
            has_a_match = group_sizes(group(bets.rounds, self.first_values)) > 1
            maybe |= (bets.seat_names == 0) & several_numbers & (has_a_match | unknown)
        maybe |= self.begin_alike & ((bets.players > 0) | self._beside_other_cards)
        return maybe & ~self.split

    @lazy
    def _alike(self) -> Ints:
        """The rows grouped by what the halves of a split share: box, player, first card and bet."""
        bets = self.bets
        pairs = group(bets.boxes, bets.players, self.first_values, bets.seated.astype(np.int64))
        stakes = Column.of(bets.units("bet")).codes
        return group(pairs, stakes * ~anywhere(bets.spoilt("bet"), pairs))

    @lazy
    def begin_alike(self) -> Mask:
        """The hands that may be halves of a split, in a log that has no column to show one."""
        if self.log.has("decisions") or self.log.has("hand"):
            return np.zeros(len(self.bets), np.bool_)
        return np.asarray((group_sizes(self._alike) > 1) & (self.first_values > 0))

    @property
    def _beside_other_cards(self) -> Mask:
        """Unnamed rows with the very same cards count as several bets on one hand."""
        if not self.begin_alike.any():
            return self.begin_alike
        return anywhere(departs(self.bets.values.codes, self._alike), self._alike)

    @lazy
    def first_values(self) -> Ints:
        """The value of each hand's first card, or 0 if that is unknown."""
        return self.bets.cards.first.numbers(lambda card: card.value)

    @lazy
    def possible_seats(self) -> Ints:
        """The rows that may be of one seat.

        With no seat, those are a player's hands that begin with one value. All who have no name
        count as one player.
        """
        bets, seatless = self.bets, self.bets.seat_names == 0
        if not seatless.any():
            return bets.boxes
        return group(bets.boxes, bets.players * seatless, self.first_values * seatless)

    @lazy
    def _split_with_no_seat(self) -> Mask:
        bets = self.bets
        return np.asarray(self.split & (bets.seat_names == 0) & (bets.players > 0) & bets.seated)

    @lazy
    def split_seats(self) -> Ints:
        """The rows grouped by seat. With none, a player's split hands of one pair are one seat."""
        rows, seats = self._split_with_no_seat, self.bets.seats
        return group(self.possible_seats, (seats + 1) * ~rows) if rows.any() else seats

    @lazy
    def dealt_seats(self) -> Ints:
        """The rows grouped by deal. With no seat, split hands that begin alike are one."""
        return group(self.possible_seats, (self.bets.seats + 1) * ~self.split)

    @lazy
    def opens_seat(self) -> Mask:
        """The rows with an opening bet: all but those on the further hands of a split."""
        bets, rows, order = self.bets, np.flatnonzero(self.split), self.bets.hand_order
        in_order = rows[np.lexsort((bets.lines[rows], order[rows], self.free_splits.free[rows]))]
        first = first_among(in_order, self.dealt_seats)[self.dealt_seats]
        is_first = np.where(
            bets.hand_names.where(), order == order[first], bets.hands == bets.hands[first]
        )
        return np.asarray(is_first | ~self.split)

    @lazy
    def hand_count(self) -> Ints:
        """For each row, the fewest hands that its seat can have."""
        bets, rows = self.bets, self._split_with_no_seat & (self.first_values > 0)
        if not rows.any():
            return bets.hand_count
        numbers = members(group(self.split_seats, bets.hand_names.codes), self.split_seats)
        # Without numbers, three hands must be of one seat, but four may be of two.
        unnumbered = np.where(group_sizes(self.split_seats) == 3, 3, 1)
        fewest = np.where(bets.hand_names.where(), numbers, unnumbered)
        return np.where(rows, fewest, bets.hand_count)

    @lazy
    def free_splits(self) -> FreeSplits:
        """The hands of splits that the house has staked."""
        bets, nothing = self.bets, np.zeros(len(self.bets), np.bool_)
        offered = self.rules.where(attrgetter("has_free_splits"))
        if not offered.any():
            return FreeSplits(nothing, bets.units("bet"), nothing, bets.seats, zeros(len(bets)))
        return _free_splits(self, offered)

    @property
    def opening_bets(self) -> Ints:
        """Each row's opening bet, which a log may give as 0 on a free hand."""
        return self.free_splits.opening_bets


def by_player(groups: Ints, players: Ints) -> Ints:
    """Part each group by player, unless it has a row with no name, which may be anyone's."""
    return group(groups, players * ~anywhere(players == 0, groups))


def _free_splits(splits: Splits, offered: Mask) -> FreeSplits:
    bets, split, opening = splits.bets, splits.split, splits.bets.units("bet")
    # A total does not show whether the pair was one of tens, whose split is never free.
    only_total = offered & bets.values.where(is_unlisted)
    eligible = judge(splits_free, bets.values, bets.rules).where() | only_total
    accounts = by_player(splits.possible_seats, bets.players)
    rows, numbered = split & eligible, bets.hand_names.where()
    order = np.where(numbered, bets.hand_order, len(bets.hand_names.values))
    free = rows & numbered & (order > lowest(order, accounts)[accounts])

    # Without numbers, the hands that have a bet may each be the one, in the order of their content.
    candidates = _by_content(bets, np.flatnonzero(rows))
    unnumbered = candidates[~anywhere(numbered, accounts)[candidates]]
    choices = np.zeros(len(bets), np.int64)
    own = group(accounts[unnumbered])
    staked = np.bincount(own, opening[unnumbered] != 0).astype(np.int64)
    choices[unnumbered] = np.where(staked > 0, staked, np.bincount(own))[own]
    free[unnumbered] = (
        nth_in_group(own) != bets.money_hand.take(unnumbered).numbers(int) % choices[unnumbered]
    )

    # A player's own rows tell his opening bet better than those of unnamed guests beside him.
    unstated = free & (opening == 0)
    for owners in (group(accounts, bets.players), accounts):
        largest = opening[first_among(candidates, owners)[owners]]
        opening = np.where(free & (opening == 0), largest, opening)

    # With no seat, four hands of one player may be two splits, and so may repeated numbers.
    unnamed, hands = bets.players == 0, group_sizes(accounts)
    repeats = anywhere(numbered & (group_sizes(group(accounts, order)) > 1), accounts)
    may_be_two_seats = repeats | (hands > np.where(unnamed, 2, 3))
    is_shared = unnamed & (group_sizes(bets.hands) > 1)
    anyones = np.where(bets.seat_names > 0, is_shared, may_be_two_seats)
    unclear = rows & (~bets.whole | (anyones & unstated) | anywhere(anyones & ~numbered, accounts))
    unclear |= only_total & free
    unclear |= eligible & ~split & (splits.maybe_split | _may_hide_a_split(bets, accounts))
    # Split or not, a seat's first hand holds the player's money.
    is_first = bets.hand_names.where(lambda name: name.lstrip("0") == "1")
    unclear &= ~(is_first & (order == lowest(order, accounts)[accounts]))
    return FreeSplits(free, opening, unclear, accounts, choices)


def _may_hide_a_split(bets: Bets, accounts: Ints) -> Mask:
    """Return the rows with no seat and no decision that another may be the other half of."""
    rows: Mask = (bets.seat_names == 0) & ~bets.decisions.where()
    if rows.any():
        has_an_equal = group_sizes(group(accounts, Column.of(bets.units("bet")).codes)) > 1
        beside_no_bet = anywhere(bets.units("bet") == 0, accounts) & (group_sizes(accounts) > 1)
        rows &= has_an_equal | beside_no_bet
    return rows


def _by_content(bets: Bets, rows: Ints) -> Ints:
    """Sort some rows, the largest bets first, so that their order in the file decides nothing."""
    keys = zip(
        (-bets.units("bet")[rows]).tolist(),
        bets.cards.at(rows),
        bets.units("payout")[rows].tolist(),
        rows.tolist(),
        strict=True,
    )
    return np.array([key[-1] for key in sorted(keys)], np.int64)
