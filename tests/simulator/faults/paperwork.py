"""Mistakes in the hand log itself, about a round that was played and paid rightly."""

from ..cards import PIPS
from ..hand_log import hand_rows
from ..money import text
from .choosing import any_way, one_of

SPOILT_CELLS = (
    ("player_cards", "KH ZZ"),
    ("player_cards", "18"),
    ("dealer_cards", "9D ??"),
    ("bet", "ten"),
    ("bet", "-10"),
    ("payout", ""),
    ("payout", "#REF!"),
    ("payout", "1234567890123456"),
)


def unreadable_row(round_, rng):
    for place, seat in _one_row(round_, rng, lambda hand: True):
        column, cell = rng.choice(SPOILT_CELLS)
        _write(round_)[place][column] = cell
        round_.plant("unreadable-row", seat)


def duplicate_row(round_, rng):
    for place, seat in _one_row(round_, rng, lambda hand: not hand.split):
        rows = _write(round_)
        rows.insert(place + 1, dict(rows[place]))
        round_.plant("duplicate-row", seat)


def round_conflict(round_, rng):
    any_way((_dispute_dealer_cards, _dispute_player_cards, _settle_twice), round_, rng)


def incomplete_round(round_, rng):
    any_way((_lose_second_card, _lose_split_hand, _lose_dealer_cards), round_, rng)


def _dispute_dealer_cards(round_, rng):
    if len(round_.seats) > 1:
        row = rng.choice(_write(round_))
        row["dealer_cards"] = _with_another_last_card(round_.dealer_cards, round_.table.shoe)
        round_.plant("round-conflict")


def _dispute_player_cards(round_, rng):
    for place, seat in _one_row(round_, rng, lambda hand: len(hand.bets) > 1 and not hand.split):
        cards = _with_another_last_card(seat.hands[0].cards, round_.table.shoe)
        _write(round_)[place]["player_cards"] = cards
        round_.plant("round-conflict", seat)


def _settle_twice(round_, rng):
    for place, seat in _one_row(round_, rng, lambda hand: hand.plain):
        bet, rows = seat.hands[0].bets[0], _write(round_)
        result, payout = ("lose", -bet.whole_stake) if bet.payout > 0 else ("win", bet.whole_stake)
        rows.insert(place + 1, rows[place] | {"result": result, "payout": text(payout)})
        round_.plant("round-conflict", seat)


def _lose_second_card(round_, rng):
    for place, seat in _one_row(round_, rng, lambda hand: hand.plain and len(hand.cards) == 2):
        _write(round_)[place].update(player_cards=seat.hands[0].cards[0], decisions="")
        round_.plant("incomplete-round", seat)


def _lose_split_hand(round_, rng):
    pairs = [s for s in round_.seats if len(s.hands) == 2 and not s.hands[0].bets[0].sides]
    for seat in one_of((seat for seat in pairs if not seat.hands[0].shared), rng):
        lost = str(seat.number), rng.choice("12")
        round_.rows = [row for row in hand_rows(round_) if (row["seat"], row["hand"]) != lost]
        round_.plant("incomplete-round", seat)


def _lose_dealer_cards(round_, rng):
    if round_.has_live_hand():
        for row in _write(round_):
            row["dealer_cards"] = ""
        round_.plant("incomplete-round")


def _one_row(round_, rng, suits):
    """Pick the place and seat of a row whose hand suits, if there is one."""
    rows = [(place, seat) for place, (seat, hand, _) in enumerate(round_.bets()) if suits(hand)]
    return one_of(rows, rng)


def _write(round_):
    round_.rows = hand_rows(round_)
    return round_.rows


def _with_another_last_card(cards, shoe):
    card = shoe.draw()
    # Another suit or picture alone might be forgiven; another count cannot be.
    while PIPS[card] == PIPS[cards[-1]]:
        card = shoe.draw()
    return " ".join([*cards[:-1], card])
