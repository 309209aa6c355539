"""Write a round as hand-log rows: one for each bet on each hand."""

from functools import cache

from .money import text
from .shipped_bets import STANDARD


def hand_rows(round_):
    """Return the rows in the order of `round_.bets()`."""
    table = round_.table
    time = round_.time.isoformat(" ", "seconds")
    shoe, number = str(round_.shoe_number), str(round_.number)
    dealer_cards = " ".join(round_.dealer_cards)
    no_side_bets = _empty_side_columns(table.side_bets)
    rows = []
    for seat, hand, bet in round_.bets():
        splits = ["split"] * (len(hand.split_off) + (hand.number > 1))
        row = {
            "time": time,
            "table": table.name,
            "shoe": shoe,
            "round": number,
            "dealer": round_.dealer,
            "supervisor": round_.supervisor,
            "shift": round_.shift,
            "seat": str(seat.number),
            "hand": str(hand.number),
            "player": bet.player,
            "bet": _opening_stake(bet, table.free_stakes),
            "player_cards": " ".join(hand.cards),
            "decisions": " ".join(splits + hand.decisions),
            "double": _double(bet, table.free_stakes),
            "dealer_cards": dealer_cards,
            "result": bet.result,
            "payout": text(bet.payout),
            "insurance": text(bet.insurance) if bet.insurance else "",
            "insurance_payout": text(bet.insurance_payout) if bet.insurance else "",
        }
        if seat.currency:
            row["currency"] = seat.currency
        row |= no_side_bets
        for name, stake in bet.sides.items():
            row[f"side_{name}"] = text(stake)
            row[f"side_{name}_payout"] = text(bet.side_payouts[name])
        rows.append(row)
    return rows


@cache
def _empty_side_columns(wanted):
    if not wanted:
        return {}
    names = STANDARD if wanted is True else (*STANDARD, *wanted)
    return {f"side_{name}{ending}": "" for name in names for ending in ("", "_payout")}


def _opening_stake(bet, free_stakes):
    return "0" if bet.free_split and free_stakes == "zero" else text(bet.stake)


def _double(bet, free_stakes):
    if bet.free_double:
        return {"unstated": "", "zero": "0", "bet": text(bet.double)}[free_stakes]
    return "" if bet.double is None else text(bet.double)
