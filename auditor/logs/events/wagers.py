"""Match an event log's bets, insurance and payouts to each other, and to the hands."""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain, count, groupby
from math import gcd
from typing import NamedTuple

import numpy as np

from auditor.base.columns import (
    Ints,
    Mask,
    anywhere,
    first_among,
    first_where,
    firsts,
    group,
    highest,
    nth_in_group,
    size,
)
from auditor.base.vocabulary import MONEY_EVENTS, Event
from auditor.logs.cells.amounts import Amount
from auditor.logs.events.timeline import Timeline, Value

NONE = -1
_OF_THE_HAND = ("bet", "double", "payout")
_HALF = ((1, 2),)
_USUAL_RATIOS = ((1, 1), (2, 1), (3, 2), (1, 2), (6, 5), (5, 2), (4, 1), (11, 5))
"""A hand usually wins or loses these multiples of its stake, net or with the stake."""


class Wagers(NamedTuple):
    """A row for each bet on a hand. An entry is a position in the timeline, or NONE."""

    shown_by: Ints
    """The event that stands for the row. It is the payout, if the row has one."""
    bet: Ints
    payout: Ints
    extras: dict[str, Ints]
    """The stakes and payouts of the insurance and the side bets, by their fields."""
    raises: dict[int, list[int]]
    """By the position of a named player's bet, those of his further bets on that box."""


def match_wagers(timeline: Timeline) -> Wagers:
    """Return a row for each bet on a hand, with its payout, insurance and side bets."""
    sound = ~timeline.lost & (timeline.seats >= 0)
    bets, payouts = timeline.are(Event.BET) & sound, timeline.are(Event.PAYOUT) & sound
    extras = sound & timeline.are(*MONEY_EVENTS) & ~bets & ~payouts
    odd_stakes = _odd_split_stakes(timeline, bets)
    # Some logs book the stake of a split, which is the bet again and no new one.
    bets &= timeline.hands == 1
    money = bets | payouts | extras
    bettors = _bettors(timeline, bets, money)

    first_bets = first_where(bets, bettors)
    paid_first_hand = anywhere(payouts & (timeline.hands == 1), bettors)
    opening = bets & (first_bets == np.arange(len(bets)))
    shown = payouts | (opening & ~paid_first_hand)
    # Money, a hand or a whole round that no row shows yet must not go unseen.
    for leftovers, within in (
        (money, bettors),
        (sound & timeline.are(Event.CARD, Event.DECISION), timeline.hand_ids),
        (~timeline.are(Event.BURN, Event.VOID) | timeline.unreadable, timeline.rounds),
    ):
        alone = np.flatnonzero(leftovers & ~anywhere(shown, within))
        shown[alone[firsts(group(within[alone]))]] = True

    # An odd stake replaces the opening bet if its hand has one bet, and else gets its own row.
    hands = timeline.hand_ids
    has_one_row = np.bincount(hands[shown], minlength=size(hands))[hands] == 1
    replaces = odd_stakes & has_one_row & (first_where(odd_stakes, hands) == np.arange(len(hands)))
    shown |= odd_stakes & ~replaces & timeline.values.where(is_a_sum)
    rows = np.flatnonzero(shown)
    # A hand that was never settled is assigned to the first person who bet on its box.
    bet = np.where(money, first_bets, first_where(bets, timeline.boxes))[rows]
    odd = np.where(odd_stakes[rows], rows, first_where(replaces, hands)[rows])
    bet = np.where(odd == NONE, bet, odd)
    carries_extras = first_among(np.flatnonzero(shown & money), bettors)[bettors[rows]] == rows

    def extra(field: str) -> Ints:
        events = np.flatnonzero(extras & timeline.fields.among(field))
        return np.where(carries_extras, first_among(events, bettors)[bettors[rows]], NONE)

    raises: dict[int, list[int]] = {}
    further = np.flatnonzero(bets & ~opening)
    for first, position in zip(first_bets[further].tolist(), further.tolist(), strict=True):
        raises.setdefault(first, []).append(position)
    return Wagers(
        rows,
        bet,
        np.where(payouts[rows], rows, NONE),
        {field: extra(field) for field in timeline.log.layout.amounts if field not in _OF_THE_HAND},
        raises,
    )


def is_a_sum(value: Value) -> bool:
    """Return whether an event holds an amount other than 0."""
    return isinstance(value, Amount) and value.units != 0


def _odd_split_stakes(timeline: Timeline, bets: Mask) -> Mask:
    """Return the bets on split hands that repeat no opening bet, or whose hand has no card."""
    further = bets & (timeline.hands > 1)
    if not further.any():
        return further
    dealt = anywhere(timeline.are(Event.CARD), timeline.hand_ids)
    units = timeline.values.map(lambda value: value.units if isinstance(value, Amount) else None)
    opening = bets & (timeline.hands == 1)
    repeats = anywhere(opening, group(timeline.boxes, units.codes))
    # A player who raised his bet splits for the sum of its parts.
    sizes = units.numbers(lambda size: min(size or 0, 1 << 56))
    players = group(timeline.boxes, timeline.players)
    whole_bets = np.zeros(size(players), np.int64)
    np.add.at(whole_bets, players[opening], sizes[opening])
    odd: Mask = further & ~(dealt & (repeats | (sizes == whole_bets[players])))
    return odd


def _bettors(timeline: Timeline, bets: Mask, money: Mask) -> Ints:
    """Return for each event a number that stands for one person at one box."""
    boxes, players = timeline.boxes, timeline.players * money
    # Where a box has one bet, its player need not be named on every event.
    one_bet = np.bincount(boxes[bets], minlength=size(boxes))[boxes] == 1
    bettor = highest(players * bets, boxes)[boxes]
    players = np.where(one_bet & ((players == 0) | (bettor == 0)), bettor, players)

    # Payouts that name nobody cannot be matched by name, whatever the bets say.
    payouts = timeline.are(Event.PAYOUT) & money
    by_name = anywhere(payouts & (players > 0), boxes) | ~anywhere(payouts, boxes)
    players = players * by_name

    # A second insurance or side bet gets a person of its own, and is reported for having no bet.
    extras = money & ~bets & ~payouts
    keys = boxes, players, timeline.fields.codes, np.where(extras, 1, timeline.hands)
    nth = np.zeros(len(boxes), np.int64)
    counted = np.flatnonzero(money & ((players == 0) | extras))
    nth[counted] = nth_in_group(group(*(key[counted] for key in keys)))
    shared = np.flatnonzero(money & (players == 0) & anywhere(bets & (nth > 0), boxes))
    by_box = shared[np.argsort(boxes[shared], kind="stable")].tolist()
    for _, positions in groupby(by_box, lambda position: boxes[position]):
        for position, guest in _guests(timeline, list(positions)):
            nth[position] = guest
    return group(boxes, players, nth)


def _guests(timeline: Timeline, positions: list[int]) -> Iterator[tuple[int, int]]:
    """Tell unnamed guests on a box apart by their sums, and yield each event with its guest."""
    lists: dict[tuple[str, int], dict[int, int]] = {}
    at = np.array(positions)
    columns = (timeline.fields.at(at), timeline.hands[at].tolist(), timeline.values.at(at))
    for position, field, hand, value in zip(positions, *columns, strict=True):
        units = abs(value.units) if isinstance(value, Amount) else 0
        lists.setdefault((field, hand if field == "payout" else 1), {})[position] = units
    stakes = sorted(lists["bet", 1].values(), reverse=True)
    for (field, _), sums in lists.items():
        staked = lists.get((field.removesuffix("_payout"), 1))
        if field.endswith("_payout") and staked:
            own = {guest: staked[at] for at, guest in _pair(stakes, staked, _HALF).items()}
            yield from _pair([own.get(guest, -1) for guest in range(len(stakes))], sums).items()
        else:
            is_extra_stake = field not in _OF_THE_HAND and not field.endswith("_payout")
            yield from _pair(stakes, sums, _HALF if is_extra_stake else _USUAL_RATIOS).items()


def _pair(
    stakes: list[int], sums: dict[int, int], ratios: Sequence[tuple[int, int]] = _USUAL_RATIOS
) -> dict[int, int]:
    """Return the guest of each sum, by the position of its event.

    All guests on one hand get the same multiple of their stakes, or half of it if they declined a
    double. Sums that fit this are paired first, and the rest by size.
    """
    paired = max((_at_ratios(stakes, sums, [ratio]) for ratio in ratios), key=len)
    if len(paired) < len(sums) == len(stakes) and len(ratios) > 1:
        mixed = max((_at_ratios(stakes, sums, [(2 * n, 1), (n, 1)]) for n in (1, 2)), key=len)
        if len(mixed) == len(sums):
            paired = mixed
        elif any(_is_rounded(stakes, sums, ratio) for ratio in ratios if ratio[1] > 1):
            paired = {}
    taken = set(paired.values())
    by_size = sorted(range(len(stakes)), key=lambda guest: -stakes[guest])
    guests = (guest for guest in chain(by_size, count(len(stakes))) if guest not in taken)
    rest = sorted(sums.keys() - paired.keys(), key=lambda position: (-sums[position], position))
    return paired | dict(zip(rest, guests, strict=False))


def _at_ratios(
    stakes: list[int], sums: dict[int, int], ratios: Sequence[tuple[int, int]]
) -> dict[int, int]:
    """Pair the sums that are exactly one of these multiples of a stake."""
    free: dict[int, deque[int]] = {}
    for position, units in sums.items():
        free.setdefault(units, deque()).append(position)
    paired = {}
    for guest in sorted(range(len(stakes)), key=lambda guest: -stakes[guest]):
        for wins, per in ratios:
            units, rest = divmod(stakes[guest] * wins, per)
            if not rest and (positions := free.get(units)):
                paired[positions.popleft()] = guest
                break
    return paired


def _is_rounded(stakes: list[int], sums: dict[int, int], ratio: tuple[int, int]) -> bool:
    """Return whether the sums, in order of size, are this multiple rounded one way to some chip."""
    wins, per = ratio
    chip = gcd(*sums.values())
    pairs = zip(sorted(stakes), sorted(sums.values()), strict=True)
    off = [units * per - stake * wins for stake, units in pairs]
    one_way = min(off) >= 0 or max(off) <= 0
    return all(sums.values()) and one_way and max(map(abs, off)) < min(chip, *stakes) * per
