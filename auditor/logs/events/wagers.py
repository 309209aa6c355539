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
    first_where,
    firsts,
    group,
    highest,
    nth_in_group,
    size,
)
from auditor.base.vocabulary import MONEY_EVENTS, Event
from auditor.logs.cells.amounts import Amount
from auditor.logs.events.timeline import Timeline

NONE = -1
_HALF = ((1, 2),)
_USUAL_RATIOS = ((1, 1), (2, 1), (3, 2), (1, 2), (6, 5), (5, 2), (4, 1), (11, 5))
"""A hand usually wins or loses these multiples of its stake, net or with the stake."""


class Wagers(NamedTuple):
    """This has a row for each bet on a hand. An entry is a position in the timeline, or NONE."""

    shown_by: Ints
    """This event stands for the row. It is the payout, if the row has one."""
    bet: Ints
    payout: Ints
    insurance: Ints
    insurance_payout: Ints
    raises: dict[int, list[int]]
    """This maps the position of a named player's bet to those of his further bets on that box."""


def match_wagers(timeline: Timeline) -> Wagers:
    """Return a row for each bet on a hand, with its payout and insurance."""
    sound = ~timeline.unreadable & (timeline.seats >= 0)
    bets, insurances, payouts, insurance_payouts = (
        timeline.are(event) & sound for event in MONEY_EVENTS
    )
    odd_stakes = _odd_split_stakes(timeline, bets)
    # Some logs book the stake of a split, which is the bet again and no new one.
    bets &= timeline.hands == 1
    money = bets | insurances | payouts | insurance_payouts
    bettors = _bettors(timeline, bets, money)

    def of_bettor(events: Mask) -> Ints:
        return first_where(events, bettors)

    paid_first_hand = anywhere(payouts & (timeline.hands == 1), bettors)
    opening = bets & (of_bettor(bets) == np.arange(len(bets)))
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
    shown |= odd_stakes & ~replaces
    rows = np.flatnonzero(shown)
    # A hand that was never settled is assigned to the first person who bet on its box.
    bet = np.where(money, of_bettor(bets), first_where(bets, timeline.boxes))[rows]
    odd = np.where(odd_stakes[rows], rows, first_where(replaces, hands)[rows])
    bet = np.where(odd == NONE, bet, odd)
    carries_insurance = (first_where(shown & money, bettors) == np.arange(len(bets)))[rows]
    raises: dict[int, list[int]] = {}
    further = np.flatnonzero(bets & ~opening)
    for first, position in zip(of_bettor(bets)[further].tolist(), further.tolist(), strict=True):
        raises.setdefault(first, []).append(position)
    return Wagers(
        rows,
        bet,
        np.where(payouts[rows], rows, NONE),
        np.where(carries_insurance, of_bettor(insurances)[rows], NONE),
        np.where(carries_insurance, of_bettor(insurance_payouts)[rows], NONE),
        raises,
    )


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
    players = group(timeline.boxes, timeline.typed.names("player").codes[timeline.rows])
    whole_bets = np.zeros(size(players), np.int64)
    np.add.at(whole_bets, players[opening], sizes[opening])
    odd: Mask = further & ~(dealt & (repeats | (sizes == whole_bets[players])))
    return odd


def _bettors(timeline: Timeline, bets: Mask, money: Mask) -> Ints:
    """Return for each event a number that stands for one person at one box."""
    boxes, names = timeline.boxes, timeline.typed.names("player")
    players = np.where(names.given, names.codes + 1, 0)[timeline.rows] * money
    # Where a box has one bet, its player need not be named on every event.
    one_bet = np.bincount(boxes[bets], minlength=size(boxes))[boxes] == 1
    bettor = highest(players * bets, boxes)[boxes]
    players = np.where(one_bet & ((players == 0) | (bettor == 0)), bettor, players)

    # Payouts that name nobody cannot be matched by name, whatever the bets say.
    payouts = timeline.are(Event.PAYOUT) & money
    by_name = anywhere(payouts & (players > 0), boxes) | ~anywhere(payouts, boxes)
    players = players * by_name

    # A second insurance gets a person of its own, and is then reported for having no bet.
    insurance = money & ~bets & ~payouts
    keys = boxes, players, timeline.events.codes, np.where(insurance, 1, timeline.hands)
    nth = np.zeros(len(boxes), np.int64)
    counted = np.flatnonzero(money & ((players == 0) | insurance))
    nth[counted] = nth_in_group(group(*(key[counted] for key in keys)))
    shared = np.flatnonzero(money & (players == 0) & anywhere(bets & (nth > 0), boxes))
    by_box = shared[np.argsort(boxes[shared], kind="stable")].tolist()
    for _, positions in groupby(by_box, lambda position: boxes[position]):
        for position, guest in _guests(timeline, list(positions)):
            nth[position] = guest
    return group(boxes, players, nth)


def _guests(timeline: Timeline, positions: list[int]) -> Iterator[tuple[int, int]]:
    """Tell unnamed guests on a box apart by their sums, and yield each event with its guest."""
    lists: dict[tuple[Event | None, int], dict[int, int]] = {}
    at = np.array(positions)
    columns = (timeline.events.at(at), timeline.hands[at].tolist(), timeline.values.at(at))
    for position, event, hand, value in zip(positions, *columns, strict=True):
        units = abs(value.units) if isinstance(value, Amount) else 0
        lists.setdefault((event, hand if event is Event.PAYOUT else 1), {})[position] = units
    stakes = sorted(lists[Event.BET, 1].values(), reverse=True)
    for (event, _), sums in lists.items():
        if event is Event.INSURANCE_PAYOUT and (Event.INSURANCE, 1) in lists:
            insured = _pair(stakes, lists[Event.INSURANCE, 1], _HALF)
            premiums = {guest: lists[Event.INSURANCE, 1][at] for at, guest in insured.items()}
            yield from _pair([premiums.get(n, -1) for n in range(len(stakes))], sums).items()
        else:
            ratios = _HALF if event is Event.INSURANCE else _USUAL_RATIOS
            yield from _pair(stakes, sums, ratios).items()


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
