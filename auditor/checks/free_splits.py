"""Tell which hands of a split the house has staked, and which holds the player's money."""

from typing import NamedTuple

import numpy as np

from auditor.base.columns import (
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
    """This says for each row what a free split means for its bet."""

    free: Mask
    opening_bets: Ints
    """A free hand has its player's opening bet, even where the log gives it 0."""
    unclear: Mask
    """The log cannot show whether these are free, or what they are worth."""
    accounts: Ints
    """These group each player's bets at a seat."""
    choices: Ints
    """So many hands of the row's account may be the one that holds the money."""


def may_split_free(bets: Bets) -> Mask:
    """Return the hands that would be a free split's, if they came from a split."""
    rows = bets.rules.where(lambda rules: rules.free_split != "none")
    rows[rows] = judge(splits_free, bets.values.take(rows), bets.rules.take(rows)).where()
    return rows


def free_splits(bets: Bets, split: Mask) -> FreeSplits:
    """Return the free hands among those that come from a split."""
    opening, nothing = bets.units("bet"), np.zeros(len(bets), np.bool_)
    split = split & bets.rules.where(lambda rules: rules.free_split != "none")
    if not split.any():
        return FreeSplits(nothing, opening, nothing, bets.seats, zeros(len(bets)))
    rows, accounts = split & may_split_free(bets), _accounts(bets)
    numbered = bets.hand_names.where()
    order = np.where(numbered, hand_order(bets), len(bets.hand_names.values))
    free = rows & numbered & (order > lowest(order, accounts)[accounts])

    # Without numbers, the hands that have a bet may each be the one, in the order of their content.
    candidates = _by_content(bets, np.flatnonzero(rows))
    unnumbered = candidates[~anywhere(numbered, accounts)[candidates]]
    choices = np.zeros(len(bets), np.int64)
    own = group(accounts[unnumbered])
    staked = np.bincount(own, opening[unnumbered] != 0).astype(np.int64)
    choices[unnumbered] = np.where(staked > 0, staked, np.bincount(own))[own]
    free[unnumbered] = nth_in_group(own) != bets.money_hand[unnumbered] % choices[unnumbered]

    unstated = free & (opening == 0)
    opening = np.where(unstated, opening[first_among(candidates, accounts)[accounts]], opening)
    anyones = (bets.players == 0) & ((bets.seat_names == 0) | (group_sizes(bets.hands) > 1))
    unclear = rows & (~bets.whole | (anyones & (unstated | ~numbered)))
    return FreeSplits(
        free, opening, unclear | (split & bets.values.where(is_unlisted)), accounts, choices
    )


def hand_order(bets: Bets) -> Ints:
    """Return for each row a number by which the hands of a seat sort as their names do."""
    names = sorted(bets.hand_names.values, key=lambda name: (len(name.lstrip("0")), name))
    return bets.hand_names.numbers({name: nth for nth, name in enumerate(names)}.__getitem__)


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
