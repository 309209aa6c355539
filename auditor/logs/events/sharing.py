"""Give each player his own events, at a seat whose players share the deal and then play alone."""

import numpy as np

from auditor.base.columns import Ints, Mask, anywhere, group, nth_in_group, one_of_each, runs, size
from auditor.base.vocabulary import Decision, Event
from auditor.logs.events.timeline import Timeline

_CARDS_ASKED_FOR: dict[object, int] = {Decision.HIT: 1, Decision.DOUBLE: 1, Decision.SPLIT: 2}


def shared_out(timeline: Timeline, shared: Mask) -> Timeline:
    """Return a timeline in which an event of play that names no player stands once for each.

    A card goes only to those who are waiting for one, unless nobody is.
    """
    boxes, players = timeline.boxes, timeline.players
    shared = shared & (timeline.seats >= 0)
    named_bets = np.flatnonzero(shared & timeline.are(Event.BET) & (players > 0))
    guests = named_bets[one_of_each(group(boxes[named_bets], players[named_bets]))]
    guests = guests[np.argsort(boxes[guests], kind="stable")]
    at_box = np.bincount(boxes[guests], minlength=size(boxes))
    shared &= at_box[boxes] > 1
    for_all = shared & (players == 0) & timeline.are(Event.CARD, Event.DECISION, Event.VOID)

    copies = np.where(for_all, at_box[boxes], 1)
    events = np.repeat(np.arange(len(boxes)), copies)
    sharers = (players * shared)[events]
    first_guest = np.cumsum(at_box) - at_box
    sharers[for_all[events]] = players[guests[runs(first_guest[boxes[for_all]], copies[for_all])]]

    unwanted = for_all[events] & _comes_unasked(timeline, events, sharers)
    kept = ~(unwanted & anywhere(~unwanted, events))
    return Timeline(timeline.typed, timeline.rows[events[kept]], sharers[kept])


def _comes_unasked(timeline: Timeline, events: Ints, sharers: Ints) -> Mask:
    """Return the cards that reach a player who has all that the deal and his decisions give him."""
    unasked = np.zeros(len(events), np.bool_)
    is_card = timeline.are(Event.CARD)[events]
    asks = timeline.values.numbers(lambda value: _CARDS_ASKED_FOR.get(value, 0))[events]
    owners = group(timeline.boxes[events], sharers)
    positions = np.flatnonzero((sharers > 0) & (is_card | (asks > 0)))
    owed = np.full(size(owners), 2)
    steps = nth_in_group(owners[positions])
    # All players take their first step together, then their second, and so on.
    for step in range(size(steps)):
        at = positions[steps == step]
        unasked[at] = is_card[at] & (owed[owners[at]] == 0)
        owed[owners[at]] += asks[at] - (is_card[at] & ~unasked[at])
    return unasked
