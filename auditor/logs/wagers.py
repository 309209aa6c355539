"""Match an event log's bets, insurance and payouts to each other, and to the hands."""

from typing import NamedTuple

import numpy as np

from auditor.columns import (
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
from auditor.logs.amounts import Amount
from auditor.logs.timeline import Timeline
from auditor.vocabulary import MONEY_EVENTS, Event

NONE = -1


class Wagers(NamedTuple):
    """A row for each bet on a hand. Each entry is an event's place in the timeline, or NONE."""

    shown_by: Ints
    """The event that stands for the row: its payout if it has one."""
    bet: Ints
    payout: Ints
    insurance: Ints
    insurance_payout: Ints
    raises: dict[int, list[int]]
    """By the place of a named player's bet, his further bets on that box."""


def match_wagers(timeline: Timeline, hand_ids: Ints) -> Wagers:
    sound = ~timeline.unreadable & (timeline.seats >= 0)
    bets, insurances, payouts, insurance_payouts = (
        timeline.are(event) & sound for event in MONEY_EVENTS
    )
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
        (sound & timeline.are(Event.CARD, Event.DECISION), hand_ids),
        (~timeline.are(Event.BURN, Event.VOID) | timeline.unreadable, timeline.rounds),
    ):
        alone = np.flatnonzero(leftovers & ~anywhere(shown, within))
        shown[alone[firsts(group(within[alone]))]] = True

    rows = np.flatnonzero(shown)
    # A hand that was never settled is put to the first who bet on its box.
    bet = np.where(money, of_bettor(bets), first_where(bets, timeline.boxes))[rows]
    carries_insurance = (first_where(shown & money, bettors) == np.arange(len(bets)))[rows]
    raises: dict[int, list[int]] = {}
    further = np.flatnonzero(bets & ~opening)
    for first, place in zip(of_bettor(bets)[further].tolist(), further.tolist(), strict=True):
        raises.setdefault(first, []).append(place)
    return Wagers(
        rows,
        bet,
        np.where(payouts[rows], rows, NONE),
        np.where(carries_insurance, of_bettor(insurances)[rows], NONE),
        np.where(carries_insurance, of_bettor(insurance_payouts)[rows], NONE),
        raises,
    )


def _bettors(timeline: Timeline, bets: Mask, money: Mask) -> Ints:
    """A number for each person at each box."""
    boxes, names = timeline.boxes, timeline.typed.names("player")
    players = np.where(names.given, names.codes + 1, 0)[timeline.rows] * money
    # Where a box has one bet, its player need not be named on every event.
    one_bet = np.bincount(boxes[bets], minlength=size(boxes))[boxes] == 1
    bettor = highest(players * bets, boxes)[boxes]
    players = np.where(one_bet & ((players == 0) | (bettor == 0)), bettor, players)

    # Guests without a name are told apart by size: the largest bet gets the largest payout.
    nth = np.zeros(len(boxes), np.int64)
    insurance = timeline.are(Event.INSURANCE, Event.INSURANCE_PAYOUT)
    # A second insurance gets a person of its own, and is then reported for having no bet.
    places = np.flatnonzero(money & ((~one_bet & (players == 0)) | insurance))
    if len(places):
        sizes = sorted({abs(v.units) for v in timeline.values.values if isinstance(v, Amount)})
        order = {units: at for at, units in enumerate(reversed(sizes))}
        amounts = timeline.values.take(places)
        ranks = amounts.numbers(lambda v: order[abs(v.units)] if isinstance(v, Amount) else 0)
        alike = group(
            *(key[places] for key in (boxes, players, timeline.events.codes, timeline.hands))
        )
        by_size = np.argsort(ranks, kind="stable")
        nth[places[by_size]] = nth_in_group(alike[by_size])
    return group(boxes, players, nth)
