"""Write the wallet and the counts that belong to a hand log, and plant faults in them."""

from collections import Counter, defaultdict
from datetime import datetime, timedelta
from itertools import count
from random import Random
from typing import NamedTuple

from .money import cents, decimal, text

WALLET_FAULTS = (
    "debit-twice",
    "no-debit",
    "credit-twice",
    "no-credit",
    "short",
    "undone",
    "orphan",
)
_DAY_STARTS = timedelta(hours=6)


class Booking(NamedTuple):
    type: str
    amount: int
    seconds_after: int = 0
    undoes: "Booking | None" = None


def wallet_of(rows, *, seed, fault_rate=0.0, mishap_rate=0.05):
    """Return a wallet's rows, and each planted fault as (code, round, player, difference).

    The wallet books what the log says was paid, right or wrong. Mishaps move no money: a debit
    that is rolled back and tried again, a rollback of nothing, and a credit that comes hours late.
    """
    rng, accounts = Random(seed), defaultdict(list)
    for row in rows:
        accounts[row["table"], row["round"], row["player"], row.get("currency")].append(row)
    wallet, planted, numbers = [], [], count(1)
    for at, ((table, round_, player, currency), bets) in enumerate(accounts.items()):
        net = sum(map(_net, bets))
        stake = max(sum(cents(bet["bet"]) for bet in bets), -net)
        bookings = [Booking("debit", stake)]
        bookings += [Booking("credit", stake + net, 20)] if stake + net else []
        owners = {player: bookings}
        # At either end of an export, a missing transaction may just lie beyond it.
        is_inside = 0.2 < at / len(accounts) < 0.8
        if is_inside and stake + net > 1 and rng.random() < fault_rate:
            planted.append(_plant(rng.choice(WALLET_FAULTS), owners, round_, player))
        elif rng.random() < mishap_rate:
            _mishap(rng, bookings)
        start = datetime.fromisoformat(bets[0]["time"])
        for owner, own in owners.items():
            ids = {}
            for booking in own:
                ids.setdefault(booking, transaction := f"t{next(numbers)}")
                row = {
                    "time": str(start + timedelta(seconds=booking.seconds_after)),
                    "transaction": transaction,
                    "reference": ids.get(booking.undoes, "unknown") if booking.undoes else "",
                    "table": table,
                    "round": round_,
                    "player": owner,
                    "type": booking.type,
                    "amount": "" if booking.undoes else text(booking.amount),
                }
                wallet.append(row | ({"currency": currency} if currency else {}))
    return sorted(wallet, key=lambda row: row["time"]), planted


def _net(row):
    return sum(cents(cell) for name, cell in row.items() if name.endswith("payout") and cell)


def _mishap(rng, bookings):
    kind = rng.choice(["retry", "nothing to undo", "late"])
    if kind == "retry":
        bookings += [bookings[0], Booking("rollback", 0, 1, bookings[0])]
    elif kind == "nothing to undo":
        bookings.append(Booking("rollback", 0, 1, Booking("debit", -1)))
    elif len(bookings) > 1:
        bookings[1] = bookings[1]._replace(seconds_after=7 * 3600)


def _plant(fault, owners, round_, player):
    debit, credit = owners[player]
    if fault == "orphan":
        owners[f"not {player}"] = [credit]
        return "wallet-orphan", round_, f"not {player}", decimal(credit.amount)
    owners[player], difference = {
        "debit-twice": ([debit, debit, credit], -debit.amount),
        "no-debit": ([credit], debit.amount),
        "credit-twice": ([debit, credit, credit], credit.amount),
        "no-credit": ([debit], -credit.amount),
        "short": ([debit, credit._replace(amount=credit.amount - 1)], -1),
        "undone": ([debit, credit, Booking("rollback", 0, 30, credit)], -credit.amount),
    }[fault]
    return "wallet-mismatch", round_, player, decimal(difference)


def counts_of(rows, *, seed, missing=None):
    """Return the counts of a log's tables. `missing` takes cents from some (day, table)'s tray."""
    rng, wins, trays, counts = Random(seed), Counter(), {}, []
    for row in rows:
        day = (datetime.fromisoformat(row["time"]) - _DAY_STARTS).date()
        wins[str(day), row["table"], row.get("currency")] -= _net(row)
    for (day, table, currency), win in sorted(wins.items()):
        opening = trays.get((table, currency), 10_000_000)
        drop, fills, credits = (rng.randrange(1, most) * 10_000 for most in (200, 200, 20))
        closing = opening + fills - credits - drop + win - (missing or {}).get((day, table), 0)
        trays[table, currency] = closing
        sums = {
            "opening": opening,
            "fills": fills,
            "credits": credits,
            "closing": closing,
            "drop": drop,
        }
        row = {"date": day, "table": table} | {name: text(sums[name]) for name in sums}
        counts.append(row | ({"currency": currency} if currency else {}))
    return counts
