"""Put bets and transactions into accounts: one for each round, player and currency."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.columns import (
    Ints,
    Mask,
    anywhere,
    departs,
    encode,
    give_back_memory,
    group,
    grouped,
    one_of_each,
    size,
    with_columns,
)
from auditor.ledgers.differences import Row
from auditor.ledgers.keys import codes_of_names, hashes_of, told_apart
from auditor.ledgers.rows import of_type
from auditor.ledgers.sides import ANOTHER_NIGHT, Side
from auditor.logs.cells.times import MINUTE
from auditor.logs.ledger_fields import ROLLBACK
from auditor.results.sums import ZERO

_AT_ONCE = 1 << 17
_SECONDS_BITS = 38  # Enough for the year 9999.
_LONGEST_ROUND = 2 * MINUTE
FEWEST = 4
"""Fewer rounds say nothing about a wallet as a whole."""


class Accounts:
    """Numbers the accounts of both sides, and holds what the wallet `paid` and what was `due`."""

    def __init__(self, bets: pa.Table, transactions: pa.Table, most_days_late: float) -> None:
        self.most_days_late = most_days_late
        self.log, self.wallet = log, wallet = Side(bets), Side(transactions)
        signs = np.asarray(pc.sign(transactions["amount"]))
        self.is_debit, self.is_credit = (signs < 0) & ~of_type(transactions, ROLLBACK), signs > 0
        self.clock_ahead = 0.0
        """By how many seconds the wallet's clock was ahead. `wallet` has the log's clock."""
        self._number()
        give_back_memory()
        self.count = max(size(log.accounts), size(wallet.accounts))
        self.paid = _sums(transactions["amount"], wallet.accounts, self.count)
        self.due = _sums(bets["paid"], log.accounts, self.count)
        self.differ = np.asarray(pc.not_equal(self.paid, self.due))
        self.is_logged, self.is_booked = self.having(log), self.having(wallet)

    def having(self, side: Side, rows: Mask | slice = slice(None)) -> Mask:
        """Return the accounts that have one of some rows."""
        found = np.zeros(self.count, np.bool_)
        found[side.accounts[rows]] = True
        return found

    def days(self) -> Ints:
        """Return each account's gaming day: that of its bets, or else of its first transaction."""
        days = np.zeros(self.count, np.int64)
        for side in (self.wallet, self.log):
            first = one_of_each(side.accounts)
            first = first[side.days[first] > 0]
            days[side.accounts[first]] = side.days[first]
        return days

    def rows_of(self, side: Side, accounts: Mask) -> dict[int, list[Row]]:
        """Return the rows of some accounts, in an order that does not depend on the files'."""
        rows = accounts[side.accounts]
        listed = with_columns(side.rows.filter(rows), account=side.accounts[rows]).to_pylist()
        return grouped(sorted(listed, key=_order), lambda row: int(row["account"]))

    def of_several_currencies(self) -> Mask:
        """Return the accounts whose sums cannot be added up, since one side names no currency."""
        found = np.zeros(self.count, np.bool_)
        for side in (self.log, self.wallet):
            if pc.count_distinct(side.rows["currency"]).as_py() > 1:
                names = codes_of_names([side.rows["currency"]])
                named = names != 0
                found[side.accounts[named][departs(names[named], side.accounts[named])]] = True
        return found

    def in_logged_rounds(self, rows: Mask) -> Mask:
        """Return the accounts of some transactions, if the log has their round for any player."""
        some = Side(self.wallet.rows.filter(rows))
        bets = self.log.rows
        log = Side(bets.filter(pc.is_in(bets["round"], pc.unique(some.rows["round"]))))
        nearest, is_far = _nearest_bets(log, some, *_keys(log, some, ["round"]))
        return self.having(self.wallet, _among(rows, (nearest >= 0) & ~is_far))

    def _number(self) -> None:
        log, wallet = self.log, self.wallet
        log_keys, keys = _keys(log, wallet, ["round", "player"])
        log.accounts = group(log_keys, encode(log.days)[0])
        give_back_memory(len(keys))
        nearest, is_far = _nearest_bets(log, wallet, log_keys, keys)
        is_own = (nearest >= 0) & ~is_far
        self._set_clock(is_own & self.is_debit, nearest)
        if is_far.any():
            is_own |= self._late(keys, nearest, is_far)
        others = _by_night(keys[~is_own], wallet.moments()[~is_own], self.is_debit[~is_own])
        wallet.accounts[~is_own] = size(log.accounts) + others
        wallet.accounts[is_own] = log.accounts[nearest[is_own]]

    def _set_clock(self, debits: Mask, bets: Ints) -> None:
        """A stake is debited when it is placed, so the debits show how far two clocks are apart."""
        ahead = self.wallet.seconds[debits] - self.log.seconds[bets[debits]]
        ahead = ahead[~np.isnan(ahead)]
        if len(ahead) >= FEWEST and abs(usual := float(np.median(ahead))) > _LONGEST_ROUND:
            self.clock_ahead = usual
            self.wallet.seconds -= usual

    def _late(self, keys: Ints, bets: Ints, is_far: Mask) -> Mask:
        """Return the rows of a later night that belong to a logged round all the same.

        The round's number may have come again, which shows by a debit of its own.
        """
        log, wallet = self.log, self.wallet
        is_late = is_far & (wallet.moments() > log.moments()[bets])
        is_late &= wallet.days - log.days[bets] <= self.most_days_late
        is_late &= ~anywhere(is_far & self.is_debit, keys)
        # With no type, a row may be the net win of such a round. It counts where money is lacking.
        if (may_be_net := is_late & of_type(wallet.rows, "")).any():
            is_near, count = (bets >= 0) & ~is_far, size(log.accounts)
            paid = _sums(wallet.rows["amount"].filter(is_near), log.accounts[bets[is_near]], count)
            is_short = np.asarray(pc.less(paid, _sums(log.rows["paid"], log.accounts, count)))
            is_late &= ~may_be_net | is_short[log.accounts[bets]]
        return np.asarray(is_late)


def _order(row: Row) -> tuple[object, ...]:
    return row["seconds"] or 0, row.get("seat") or "", row.get("transaction") or "", row["line"]


def _among(rows: Mask, chosen: Mask) -> Mask:
    """Return the rows of a mask that a second one, with an element for each of them, chooses."""
    found = np.zeros(len(rows), np.bool_)
    found[rows] = chosen
    return found


def _keys(log: Side, wallet: Side, fields: list[str]) -> list[Ints]:
    """Number the rows of both sides by some fields, and by their tables and currencies."""
    sides = log.rows, wallet.rows
    numbers = encode(np.concatenate([hashes_of(each, fields) for each in sides]))[0]
    return np.split(told_apart(numbers, *sides), [len(log.rows)])


def _nearest_bets(log: Side, wallet: Side, keys: Ints, wanted: Ints) -> tuple[Ints, Mask]:
    """Return each transaction's nearest bet with its key, or -1, and whether that is far off."""
    if not len(keys):
        return np.full(len(wanted), -1), np.zeros(len(wanted), np.bool_)
    moments, wanted_at = log.moments(), wallet.moments()
    stamps = keys << _SECONDS_BITS | moments
    order = np.argsort(stamps, kind="stable")
    after = np.searchsorted(stamps[order], wanted << _SECONDS_BITS | wanted_at)
    earlier, later = order[(after - 1).clip(0)], order[after.clip(max=len(keys) - 1)]
    is_nearer = moments[later] - wanted_at < wanted_at - moments[earlier]
    is_later = (keys[earlier] != wanted) | ((keys[later] == wanted) & is_nearer)
    rows = np.where(is_later, later, earlier)
    is_found = keys[rows] == wanted
    return np.where(is_found, rows, -1), is_found & wallet.is_another_night(log, rows)


def _by_night(keys: Ints, moments: Ints, is_debit: Mask) -> Ints:
    """Part the rows of each key where a debit comes a night after a dated row."""
    order = np.lexsort((moments, keys))
    before = np.roll(moments[order], 1)
    is_later = (before > 0) & (moments[order] - before > ANOTHER_NIGHT)
    begins = (np.diff(keys[order], prepend=-1) != 0) | (is_later & is_debit[order])
    accounts = np.empty_like(order)
    accounts[order] = np.cumsum(begins) - 1
    return accounts


def _sums(amounts: pa.ChunkedArray, accounts: Ints, count: int) -> pa.Array:
    """Return each account's sum. They are added up in portions, to save memory."""
    every, parts = pa.table({"account": accounts, "sum": amounts}), [pa.array([], amounts.type)]
    for first in range(0, count, _AT_ONCE):
        own = every.filter((accounts >= first) & (accounts < first + _AT_ONCE))
        sums = own.group_by("account", use_threads=False).aggregate([("sum", "sum")])
        rows = np.full(min(_AT_ONCE, count - first), -1)
        rows[sums["account"].to_numpy() - first] = np.arange(len(sums))
        parts.append(sums["sum_sum"].combine_chunks().take(pa.array(rows, mask=rows < 0)))
    return pa.concat_arrays(parts).fill_null(ZERO)
