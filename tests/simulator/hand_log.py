"""Write a round as hand-log rows: one for each bet on each hand."""

from .money import text
from .side_bets import PAY_TABLES

SIDE_COLUMNS = {name: (f"side_{name}", f"side_{name}_payout") for name in PAY_TABLES}
NO_SIDE_BETS = {column: "" for pair in SIDE_COLUMNS.values() for column in pair}


def hand_rows(round_):
    """Return the rows in the order of `round_.bets()`."""
    table = round_.table
    time = round_.time.isoformat(" ", "seconds")
    shoe, number = str(round_.shoe_number), str(round_.number)
    dealer_cards = " ".join(round_.dealer_cards)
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
            "bet": text(bet.stake),
            "player_cards": " ".join(hand.cards),
            "decisions": " ".join(splits + hand.decisions),
            "double": "" if bet.double is None else text(bet.double),
            "dealer_cards": dealer_cards,
            "result": bet.result,
            "payout": text(bet.payout),
            "insurance": text(bet.insurance) if bet.insurance else "",
            "insurance_payout": text(bet.insurance_payout) if bet.insurance else "",
        }
        if table.side_bets:
            row |= NO_SIDE_BETS
            for name, stake in bet.sides.items():
                stake_column, payout_column = SIDE_COLUMNS[name]
                row[stake_column], row[payout_column] = text(stake), text(bet.side_payouts[name])
        rows.append(row)
    return rows
