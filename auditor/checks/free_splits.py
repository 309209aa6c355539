"""Tell which hands of a split the house has staked, and which holds the player's money."""

from operator import attrgetter
from typing import NamedTuple

import numpy as np

from auditor.base.columns import (
    Column,
    Ints,
    Mask,
    anywhere,
    first_among,
    group,
    group_sizes,
    judge,
    lowest,
    nth_in_group,
    zeros,
)
from auditor.checks.bets import Bets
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


def free_splits(bets: Bets, split: Mask, maybe_split: Mask) -> FreeSplits:
    """Return the free hands among those that come from a split."""
    opening, nothing = bets.units("bet"), np.zeros(len(bets), np.bool_)
    offered = bets.rules.where(attrgetter("has_free_splits"))
    if not offered.any():
        return FreeSplits(nothing, opening, nothing, bets.seats, zeros(len(bets)))
    # A total does not show whether the pair was one of tens, whose split is never free.
    only_total = offered & bets.values.where(is_unlisted)
    eligible = judge(splits_free, bets.values, bets.rules).where() | only_total
    accounts = _accounts(bets)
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
    unclear |= eligible & ~split & (maybe_split | _may_hide_a_split(bets, accounts))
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


def _accounts(bets: Bets) -> Ints:
    """With no seat, a player's split hands are known by the card that they begin with."""
    seated = bets.seat_names > 0
    # A row with no name may be anyone's at its seat.
    players = np.where(seated & anywhere(bets.players == 0, bets.boxes), 0, bets.players)
    return group(bets.boxes, players, bets.cards.first.numbers(lambda card: card.value) * ~seated)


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
