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
    currencies = {seat.number: seat.currency for seat in round_.seats}
    for position, event in enumerate(events):
        time = round_.time + timedelta(seconds=position * PLAY_SECONDS // len(events))
        row = {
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
        if round_.table.currencies:
            row["currency"] = currencies.get(event.seat, "")
        yield row


def _opening(round_):
    if round_.burnt:
        yield Event("burn", round_.burnt)
    for seat in round_.seats:
        if seat is not round_.bet_late:
            yield from _bets(seat)
    for seat, _, bet in round_.bets():
        for name, stake in bet.sides.items():
            yield Event(f"side_{name}", text(stake), seat.number, 1, bet.player)
    for seats in _first_card_order(round_):
        if seats[0] is round_.bet_late:
            yield from _bets(seats[0])
        yield from _dealt(seats[0].hands[0].cards[0], seats, round_.table)
    yield Event("card", round_.dealer_cards[0], "dealer")
    for seats in round_.boxes():
        yield from _dealt(_second_cards(seats[0].hands[0])[0], seats, round_.table)


def _bets(seat):
    for bet in seat.hands[0].bets:
        yield Event("bet", text(bet.stake), seat.number, 1, bet.player)


def _dealt(card, seats, table):
    """Yield a card of the deal, once for its box or once for each player who shares it."""
    if table.rules.shared_hands and table.deal_per_player:
        for seat in seats:
            yield Event("card", card, seat.number, 1, seat.hands[0].bets[0].player)
    else:
        yield Event("card", card, seats[0].number, 1)


def _first_card_order(round_):
    boxes = round_.boxes()
    if round_.dealt_out_of_turn:
        place = [seats[0] for seats in boxes].index(round_.dealt_out_of_turn)
        boxes[place - 1], boxes[place] = boxes[place], boxes[place - 1]
    return boxes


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
        yield from _turn(seat, hand, round_.table)
    for card in round_.dealer_cards[dealt:]:
        yield Event("card", card, "dealer")


def _turn(seat, hand, table):
    owner = hand.bets[0].player if table.rules.shared_hands else ""

    def card(value):
        return Event("card", value, seat.number, hand.number, owner)

    def decision(value):
        return Event("decision", value, seat.number, hand.number, hand.bets[0].player)

    second, *after_splits = _second_cards(hand)
    if hand.number > 1:
        yield card(second)
    for other, replacement in zip(hand.split_off, after_splits, strict=True):
        yield decision("split")
        yield from _free_bets(seat, other, table.free_stakes)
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


def _free_bets(seat, hand, free_stakes):
    for bet in hand.bets:
        if bet.free_split and free_stakes != "unstated":
            stake = 0 if free_stakes == "zero" else bet.stake
            yield Event("bet", text(stake), seat.number, hand.number, bet.player)


def _payouts(round_):
    for seat, hand, bet in round_.bets():
        whose = seat.number, hand.number, bet.player
        if bet.insurance:
            yield Event("insurance_payout", text(bet.insurance_payout), *whose)
        for name, amount in bet.side_payouts.items():
            yield Event(f"side_{name}_payout", text(amount), *whose)
        yield Event("payout", text(bet.payout), *whose)
