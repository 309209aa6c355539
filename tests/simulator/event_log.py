"""Write rounds as event-log rows, in the order things happened at the table."""

from datetime import datetime, timedelta
from functools import partial
from operator import itemgetter
from typing import NamedTuple

from .money import text
from .pit import ROUND_SECONDS, START_SECONDS

# Short enough that a table's round always ends before its next begins.
PLAY_SECONDS = ROUND_SECONDS - START_SECONDS


class Event(NamedTuple):
    event: str
    value: str
    seat: int | str = ""
    hand: int | str = ""
    player: str = ""


def event_rows(rounds):
    # The sort is stable: it interleaves the tables and keeps each round's order.
    interleaved = partial(sorted, key=itemgetter("time"))
    rows, last_end = [], datetime.min
    for round_ in rounds:
        if round_.time >= last_end:
            yield from interleaved(rows)
            rows = []
        rows += _rows(round_)
        last_end = round_.time + timedelta(seconds=PLAY_SECONDS)
    yield from interleaved(rows)


def _rows(round_):
    events = [*_opening(round_), *_play(round_), *_payouts(round_)]
    for position, event in enumerate(events):
        time = round_.time + timedelta(seconds=position * PLAY_SECONDS // len(events))
        yield {
            "time": time.isoformat(" ", "seconds"),
            "table": round_.table.name,
            "shoe": str(round_.shoe_number),
            "round": str(round_.number),
            "dealer": round_.dealer,
            "player": event.player,
            "event": event.event,
            "seat": str(event.seat),
            "hand": str(event.hand),
            "value": event.value,
        }


def _opening(round_):
    if round_.burnt:
        yield Event("burn", round_.burnt)
    for seat in round_.seats:
        if seat is not round_.bet_late:
            yield from _bets(seat)
    for seat in _first_card_order(round_):
        if seat is round_.bet_late:
            yield from _bets(seat)
        yield Event("card", seat.hands[0].cards[0], seat.number, 1)
    yield Event("card", round_.dealer_cards[0], "dealer")
    for seat in round_.seats:
        yield Event("card", _second_cards(seat.hands[0])[0], seat.number, 1)


def _bets(seat):
    for bet in seat.hands[0].bets:
        yield Event("bet", text(bet.stake), seat.number, 1, bet.player)


def _first_card_order(round_):
    seats = list(round_.seats)
    if round_.dealt_out_of_turn:
        place = seats.index(round_.dealt_out_of_turn)
        seats[place - 1], seats[place] = seats[place], seats[place - 1]
    return seats


def _second_cards(hand):
    """Each card that was this hand's second: those split away, then the one that stayed."""
    return [other.cards[0] for other in hand.split_off] + [hand.cards[1]]


def _play(round_):
    if round_.void:
        yield Event("void", "misdeal")
        return
    rules = round_.table.rules
    dealt = 1 if rules.hole_card == "none" else 2
    for card in round_.dealer_cards[1:dealt]:
        yield Event("card", card, "dealer")
    for seat, _, bet in round_.bets():
        if bet.insurance:
            yield Event("insurance", text(bet.insurance), seat.number, 1, bet.player)
    early = [["even-money"], ["surrender"]] if rules.surrender == "early" else [["even-money"]]
    for seat, hand in sorted(round_.hands(), key=lambda turn: turn[1].decisions not in early):
        yield from _turn(seat, hand)
    for card in round_.dealer_cards[dealt:]:
        yield Event("card", card, "dealer")


def _turn(seat, hand):
    def card(value):
        return Event("card", value, seat.number, hand.number)

    def decision(value):
        return Event("decision", value, seat.number, hand.number, hand.bets[0].player)

    second, *after_splits = _second_cards(hand)
    if hand.number > 1:
        yield card(second)
    for replacement in after_splits:
        yield decision("split")
        yield card(replacement)
    drawn = hand.cards[2:]
    # Cards that nobody asked for come first, while it is plainly still this hand's turn.
    while len(drawn) > sum(word in ("hit", "double") for word in hand.decisions):
        yield card(drawn.pop(0))
    for word in hand.decisions:
        yield decision(word)
        if word in ("hit", "double") and drawn:
            yield card(drawn.pop(0))
    if hand.void:
        yield Event("void", "dispute", seat.number, hand.number)


def _payouts(round_):
    for seat, hand, bet in round_.bets():
        whose = seat.number, hand.number, bet.player
        if bet.insurance:
            yield Event("insurance_payout", text(bet.insurance_payout), *whose)
        yield Event("payout", text(bet.payout), *whose)
