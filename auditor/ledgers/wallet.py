"""Hold what the wallet booked for each round, player and currency against what the log says."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from itertools import islice, product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.columns import (
    Hashes,
    Ints,
    Mask,
    anywhere,
    encode,
    give_back_memory,
    group,
    grouped,
    hash_texts,
    mix,
    one_of_each,
    size,
)
from auditor.base.errors import AuditError, reason
from auditor.base.money import tidy
from auditor.base.phrases import Phrase, joined, quoted, say
from auditor.base.vocabulary import table_key
from auditor.config.privacy import Aliases, without_quotations
from auditor.game.strategy import Floats
from auditor.ledgers.differences import Differences, Row, Unmatched
from auditor.ledgers.reading import Ledger, with_columns
from auditor.ledgers.transactions import hashes_of, transactions_in
from auditor.logs.cells.times import DAY, FIRST_DAY, HOUR, MINUTE, day_name
from auditor.logs.ledger_fields import CREDIT, ROLLBACK
from auditor.results.codes import Code
from auditor.results.findings import ON_DAMAGED_ROW
from auditor.results.sums import ZERO

_EDGE, _NEAR, ANOTHER_NIGHT = 5 * MINUTE, 15 * MINUTE, 12 * HOUR
_HARDLY_ANY, _FEWEST_SUMS, _MOST_LISTED = 0.2, 4, 8
_AT_ONCE = 1 << 17
_SECONDS_BITS = 38  # Enough for the year 9999.


class MisfitError(AuditError):
    """A wallet hardly matches the logs."""

    def __init__(self, why: Phrase, ledger: int = 0) -> None:
        super().__init__(why)
        self.ledger = ledger

    def under(self, aliases: Aliases) -> Phrase:
        """Return the reason. Its samples name players, so aliases leave them out."""
        return without_quotations(reason(self)) if aliases else reason(self)


class _Side:
    """The bets of the logs, or the transactions of the wallets, with the times that they cover."""

    def __init__(self, rows: pa.Table) -> None:
        self.rows, self.days = rows, np.asarray(rows["day"].fill_null(0), np.int64)
        self.seconds = np.where(
            self.days > 0, np.asarray(rows["seconds"].cast(pa.float64())), np.nan
        )
        evening = (self.days - FIRST_DAY) * DAY + 20 * HOUR
        self.moments = (
            np.where(np.isnan(self.seconds), evening, self.seconds).astype(np.int64).clip(0)
        )
        self.accounts = np.zeros(len(rows), np.int64)

    def bounds(self, days: Ints) -> tuple[Floats, Floats]:
        """Return the first and last time of the run of gaming days around each of some days.

        They enclose nothing on a day that this side lacks, and all where either side has no time.
        """
        own, codes = np.unique(self.days, return_inverse=True)
        if not own.any():
            return np.full(len(days), -np.inf if len(own) else np.inf), np.full(
                len(days), np.inf if len(own) else -np.inf
            )
        runs = np.cumsum(np.diff(own, prepend=own[0]) > 1)
        first, last = np.full((2, runs[-1] + 1), np.nan)
        np.fmin.at(first, runs[codes], self.seconds)
        np.fmax.at(last, runs[codes], self.seconds)
        at = np.searchsorted(own, days).clip(max=len(own) - 1)
        span = (
            np.nan_to_num(first, nan=-np.inf)[runs[at]],
            np.nan_to_num(last, nan=np.inf)[runs[at]],
        )
        cases = [days == 0, own[at] == days]
        return np.select(cases, [-np.inf, span[0]], np.inf), np.select(
            cases, [np.inf, span[1]], -np.inf
        )

    def covers(self, other: "_Side") -> Mask:
        """Return the rows of the other side that lie within this one's times."""
        first, last = self.bounds(other.days)
        return np.asarray((first <= last) & ~(other.seconds < first) & ~(other.seconds > last))


def hold_against_wallets(
    ledgers: Sequence[Ledger], bets: pa.Table, most_days_late: int | None = None
) -> Differences:
    """Return the differences. A credit may come any time later, unless that is limited."""
    differences = Differences(ledgers)
    rows = transactions_in(differences)
    unreadable = rows.filter(rows["flaw"].is_valid()).to_pylist()
    for row in unreadable:
        differences.report_unreadable(row)
    sound = rows.filter(rows["flaw"].is_null()) if unreadable else rows
    give_back_memory()
    _Match(differences, _Side(bets), _Side(sound), most_days_late).report(unreadable)
    return differences


def refuse_other_clocks(rows: pa.Table, bets: pa.Table) -> None:
    """Without the house's zone, stamps are as they were written, and two systems may differ."""
    one, other = (
        set(pc.unique(each["offset"].filter(each["seconds"].is_valid())).to_pylist())
        for each in (rows, bets)
    )
    if one and other and one.isdisjoint(other) and (0 in one | other or None not in one | other):
        raise AuditError(
            say("The log and the wallet are stamped in different zones.").with_flag(
                "Name the house's, as in --timezone Europe/Berlin.", asks=["timezone"]
            )
        )


class _Match:
    """Puts the rows of both sides into accounts: one for each round, player and currency."""

    def __init__(
        self, differences: Differences, log: _Side, wallet: _Side, most_days_late: int | None
    ) -> None:
        self._differences, self._log, self._wallet = differences, log, wallet
        keys = self._codes(["round", "player"])
        log.accounts = group(keys[0], encode(log.days)[0])
        logged = size(log.accounts)
        nearest = _nearest(keys[0], log.moments, keys[1], wallet.moments)
        nights = self._nights_from(nearest)
        # A number may come again on another night, which then has its own debit.
        is_credit = pc.is_in(
            wallet.rows["type"].cast(pa.string()), pa.array([CREDIT, ROLLBACK])
        ).to_numpy()
        is_other = anywhere((nights > 0) & ~is_credit, keys[1]) | (
            nights > (most_days_late or np.inf)
        )
        is_own = (nearest >= 0) & ~((nights > 0) & is_other)
        is_debit = np.asarray(pc.sign(wallet.rows["amount"])) < 0
        wallet.accounts[~is_own] = logged + _by_night(
            keys[1][~is_own], wallet.moments[~is_own], is_debit[~is_own]
        )
        wallet.accounts[is_own] = log.accounts[nearest[is_own]]
        self._count = max(logged, size(wallet.accounts))
        del keys, nearest, nights
        give_back_memory()
        rounds = self._codes(["round"])
        same_round = _nearest(rounds[0], log.moments, rounds[1], wallet.moments)
        self._in_logs = log.covers(wallet) | (
            (same_round >= 0) & (self._nights_from(same_round) == 0)
        )
        self._in_wallet = wallet.covers(log)
        del rounds, same_round
        give_back_memory()
        self._paid = self._sums(wallet, wallet.rows["amount"])
        self._due = self._sums(log, log.rows["paid"])

    def _codes(self, fields: list[str]) -> list[Ints]:
        """Tables and currencies tell rows apart too, where all rows with these fields name them."""
        sides = self._log.rows, self._wallet.rows
        hashes = np.concatenate([hashes_of(each, fields) for each in sides])
        alike = encode(hashes)[0]
        for field, key in (("table", table_key), ("currency", str)):
            names = np.concatenate([_hashes_of_names(each[field], key) for each in sides])
            names[anywhere(names == 0, alike)] = 0
            hashes = mix(hashes, names)
        return np.split(encode(hashes)[0], [len(sides[0])])

    def _nights_from(self, bets: Ints) -> Ints:
        """Return how many nights lie between each transaction and a bet, or 0 if unknown."""
        log, wallet = self._log, self._wallet
        if not len(log.days):
            return np.zeros_like(bets)
        days, seconds = abs(wallet.days - log.days[bets]), abs(wallet.seconds - log.seconds[bets])
        is_far = np.where(np.isnan(seconds), days > 1, seconds > ANOTHER_NIGHT)
        return np.where(
            is_far & (wallet.days > 0) & (log.days[bets] > 0) & (bets >= 0), days.clip(1), 0
        )

    def _sums(self, side: _Side, amounts: pa.ChunkedArray) -> pa.Array:
        """Return each account's sum. They are added up in portions, to save memory."""
        every = pa.table({"account": side.accounts, "sum": amounts})
        parts = []
        for first in range(0, self._count, _AT_ONCE):
            own = every.filter((side.accounts >= first) & (side.accounts < first + _AT_ONCE))
            sums = own.group_by("account", use_threads=False).aggregate([("sum", "sum")])
            rows = np.full(min(_AT_ONCE, self._count - first), -1)
            rows[sums["account"].to_numpy() - first] = np.arange(len(sums))
            parts.append(sums["sum_sum"].combine_chunks().take(pa.array(rows, mask=rows < 0)))
        return pa.concat_arrays(parts or [pa.array([], amounts.type)]).fill_null(ZERO)

    def _any(self, side: _Side, rows: Mask | bool = True) -> Mask:
        """Return the accounts that have one of some rows."""
        found = np.zeros(self._count, np.bool_)
        found[side.accounts[np.broadcast_to(rows, len(side.accounts))]] = True
        return found

    def _cut_off(self) -> Mask:
        """Return the accounts whose other transactions may lie beyond an end of the wallet."""
        log, wallet = self._log, self._wallet
        (first, last), (log_first, log_last) = wallet.bounds(wallet.days), log.bounds(wallet.days)
        signs = np.asarray(pc.sign(wallet.rows["amount"]))
        at_end = self._any(wallet, (wallet.seconds >= last - _EDGE) & (log_last > last))
        at_start = self._any(wallet, (wallet.seconds <= first + _EDGE) & (log_first < first))
        (first, last), (log_first, log_last) = wallet.bounds(log.days), log.bounds(log.days)
        began_before = (log.seconds < first) & (log.seconds > log_first)
        at_start &= ~self._any(wallet, signs < 0) | self._any(log, began_before)
        # An export may be cut among one round's debits, which leaves some players with no row.
        at_cut = ((log.seconds >= last - MINUTE) & (log_last > last)) | (
            (log.seconds <= first + MINUTE) & (log_first < first)
        )
        is_left_out = self._any(log, at_cut) & ~self._any(wallet)
        return np.asarray((at_end & ~self._any(wallet, signs > 0)) | at_start | is_left_out)

    def report(self, unreadable: list[Row]) -> None:
        give_back_memory()
        log, wallet = self._log, self._wallet
        is_logged, is_booked = self._any(log), self._any(wallet)
        is_unsettled = self._any(log, log.rows["paid"].is_null().to_numpy())
        differs = np.asarray(pc.not_equal(self._paid, self._due))
        beyond_logs = ~is_logged & self._any(wallet, ~self._in_logs)
        beyond_wallet = (~is_booked & self._any(log, ~self._in_wallet)) | (
            is_logged & differs & self._cut_off()
        )
        for at in range(len(self._differences.ledgers)):
            self._refuse_misfit(
                at, is_logged & is_booked, ~beyond_logs, ~is_unsettled & ~beyond_wallet, differs
            )
        self._leave(wallet, beyond_logs, Unmatched.BEYOND_THE_LOGS)
        self._leave(log, beyond_wallet, Unmatched.BEYOND_THE_WALLET)
        self._leave(log, is_unsettled & ~beyond_wallet, Unmatched.IN_DOUBT)
        wrong = differs & ~(beyond_logs | beyond_wallet | is_unsettled)
        bets, transactions = (self._rows_of(side, wrong) for side in (log, wallet))
        doubts = _Doubts(unreadable, log.rows, wallet.rows)
        rows = one_of_each(encode(wallet.days)[0])
        ledger_of_day = dict(
            zip(
                wallet.days[rows].tolist(),
                wallet.rows["ledger"].take(rows).to_pylist(),
                strict=True,
            )
        )
        for account in np.flatnonzero(wrong).tolist():
            own, booked = bets.get(account, []), transactions.get(account, [])
            row = (own or booked)[0]
            if doubts.touch(row):
                self._differences.unmatched[
                    day_name(row["day"]) if row["day"] else "", Unmatched.IN_DOUBT
                ] += 1
                continue
            known = {key: row[key] or (booked or own)[0][key] for key in ("table", "currency")}
            known["ledger"] = booked[0]["ledger"] if booked else ledger_of_day.get(row["day"], 0)
            sums = tidy(self._paid[account].as_py()), tidy(self._due[account].as_py())
            code = Code.WALLET_MISMATCH if own else Code.WALLET_ORPHAN
            self._differences.report(
                code,
                row | known | {"table": known["table"] or ""},
                self._message(own, booked, *sums),
                sums,
            )

    def _rows_of(self, side: _Side, accounts: Mask) -> dict[int, list[Row]]:
        rows = accounts[side.accounts]
        listed = with_columns(side.rows.filter(rows), account=side.accounts[rows]).to_pylist()
        in_order = sorted(
            listed,
            key=lambda row: (
                row["seconds"] or 0,
                row.get("seat") or "",
                row.get("transaction") or "",
                row["line"],
            ),
        )
        return grouped(in_order, lambda row: int(row["account"]))

    def _leave(self, side: _Side, accounts: Mask, why: Unmatched) -> None:
        rows = one_of_each(side.accounts)
        for day, number in Counter(side.days[rows[accounts[side.accounts[rows]]]].tolist()).items():
            self._differences.unmatched[day_name(day) if day else "", why] += number

    def _refuse_misfit(
        self, at: int, matched: Mask, in_logs: Mask, comparable: Mask, differs: Mask
    ) -> None:
        log, wallet = self._log, self._wallet
        is_own = wallet.rows["ledger"].to_numpy() == at
        own = self._any(wallet, is_own)
        logged = self._any(
            log, _Side(wallet.rows.select(["day", "seconds"]).filter(is_own)).covers(log)
        )
        sums = own & matched & comparable & np.asarray(pc.not_equal(self._due, ZERO))
        facts = {"file": self._differences.ledgers[at].file}
        if (own & matched).sum() < _HARDLY_ANY * min((own & in_logs).sum(), logged.sum()):
            why = say(
                "{file}: hardly any round and player of this wallet is in the log. The wallet has "
                "{found}, and the log has {cell}. Export both with the same numbers and names.",
                found=_sample(wallet.rows.filter(is_own & in_logs[wallet.accounts])),
                cell=_sample(log.rows.filter(logged[log.accounts])),
                **facts,
            )
            raise MisfitError(why, at)
        paid, due = (
            each.filter(sums)[:_FEWEST_SUMS].to_pylist() for each in (self._paid, self._due)
        )
        is_in_cents = paid and paid == [100 * each for each in due]
        if is_in_cents or (
            sums.sum() >= _FEWEST_SUMS and (sums & ~differs).sum() < _HARDLY_ANY * sums.sum()
        ):
            why = say(
                "{file}: hardly any player's sum for a round is the log's. The wallet has {paid} "
                "where the log has {due}. Check the unit and the signs of its amounts.",
                paid=joined(map(tidy, paid), "; "),
                due=joined(map(tidy, due), "; "),
                **facts,
            ).with_flag(
                "For cents, put minor_units = true into a file, and add --wallet-mapping FILE."
            )
            raise MisfitError(why, at)

    def _message(self, bets: list[Row], booked: list[Row], paid: Decimal, due: Decimal) -> Phrase:
        listed = [
            joined([self._differences.place(row), ": ", tidy(row["amount"])], "")
            for row in booked[:_MOST_LISTED]
        ]
        lines = say(
            "Transactions: {listed}.",
            listed=joined([*listed, *["…"] * (len(booked) > len(listed))], "; ")
            if listed
            else say("none"),
        )
        if not bets:
            return joined(
                [
                    say(
                        "The wallet booked {paid} for this player, and the log has no such bet.",
                        paid=paid,
                    ),
                    lines,
                ]
            )
        logged = ", ".join(dict.fromkeys(str(row["line"]) for row in bets[:_MOST_LISTED]))
        sums = say(
            "The wallet booked {paid} for this player, and the log has {due} (line {lines}).",
            paid=paid,
            due=due,
            lines=logged,
        )
        return joined([sums, *islice(_causes(bets, booked, paid - due), 1), lines])


def _causes(bets: list[Row], booked: list[Row], difference: Decimal) -> Iterator[Phrase]:
    """Yield each cause that explains a difference exactly, the surest first."""
    alike = Counter((row["transaction"], row["amount"]) for row in booked)
    twice = (
        say("A credit was booked twice.") if difference > 0 else say("A debit was booked twice.")
    )
    if any(id and amount * (times - 1) == difference for (id, amount), times in alike.items()):
        yield twice
    if any(row["type"] == ROLLBACK and row["amount"] == difference for row in booked):
        yield say("A transaction that the log needs was rolled back.")
    staked = sum(row["stake"] or 0 for row in bets)
    debited = -sum(
        row["amount"]
        for row in booked
        if row["type"] != CREDIT and (row["type"] or row["amount"] < 0)
    )
    if (
        difference < 0
        and debited == staked
        and -difference
        in {
            *(row["stake"] + row["paid"] for row in bets if row["stake"]),
            staked + sum(row["paid"] for row in bets),
        }
    ):
        yield say("A credit is missing.")
    if any(row["type"] for row in booked) and difference > 0 and difference == staked - debited:
        yield say("A debit is missing.")
    if sum(row["amount"] == difference for row in booked) > 1:
        yield twice


class _Doubts:
    """The rows of either side that may belong to another round or player than they seem to."""

    def __init__(self, unreadable: list[Row], bets: pa.Table, transactions: pa.Table) -> None:
        is_unclear = (
            pc.field(ON_DAMAGED_ROW) | pc.field("round").is_null() | pc.field("player").is_null()
        )
        rows = [*unreadable, *bets.filter(is_unclear).to_pylist()]
        sound = [bets.filter(~is_unclear), transactions] if rows else []
        known = {
            field: {name for each in sound for name in pc.unique(each[field]).to_pylist()}
            if any(map(_may_have_slipped, rows))
            else set()
            for field in ("round", "player")
        }
        self._times: dict[tuple[str, ...], list[int | None]] = defaultdict(list)
        for row in rows:
            names = (
                row[key] if row[key] in known[key] or not _may_have_slipped(row) else ""
                for key in known
            )
            self._times[tuple(name or "" for name in names)].append(
                row["seconds"] if row["day"] else None
            )

    def touch(self, row: Row) -> bool:
        """Return whether any of them may belong to the account of a row."""
        for round, player in product((row["round"] or "", ""), (row["player"] or "", "")):
            reach = ANOTHER_NIGHT if round else _NEAR
            for time in self._times.get((round, player), ()):
                if None in (time, row["seconds"]) or abs(time - row["seconds"]) <= reach:
                    return True
        return False


def _may_have_slipped(row: Row) -> bool:
    return bool(row.get("is_ragged") or row.get(ON_DAMAGED_ROW))


def _hashes_of_names(cells: pa.ChunkedArray, key: Callable[[str], str]) -> Hashes:
    """Return a hash for each of a few distinct names, and 0 for none."""
    distinct = pc.unique(cells)
    keys = pa.array([key(each or "") for each in distinct.to_pylist()], pa.string())
    hashes = hash_texts(keys) * pc.not_equal(keys, "").to_numpy(zero_copy_only=False)
    return np.asarray(hashes[pc.index_in(cells, distinct).to_numpy()])


def _by_night(keys: Ints, moments: Ints, is_debit: Mask) -> Ints:
    """Part the rows of each key where a debit comes a night after the row before it."""
    order = np.lexsort((moments, keys))
    is_later = np.diff(moments[order], prepend=0) > ANOTHER_NIGHT
    begins = (np.diff(keys[order], prepend=-1) != 0) | (is_later & is_debit[order])
    accounts = np.empty_like(order)
    accounts[order] = np.cumsum(begins) - 1
    return accounts


def _nearest(keys: Ints, moments: Ints, wanted: Ints, wanted_at: Ints) -> Ints:
    """Return for each wanted key the row that has it and is nearest in time, or -1."""
    if not len(keys):
        return np.full(len(wanted), -1)
    order = np.lexsort((moments, keys))
    after = np.searchsorted(
        (keys << _SECONDS_BITS | moments)[order], wanted << _SECONDS_BITS | wanted_at
    )
    earlier, later = order[(after - 1).clip(0)], order[after.clip(max=len(keys) - 1)]
    is_later = (keys[earlier] != wanted) | (
        (keys[later] == wanted) & (moments[later] - wanted_at < wanted_at - moments[earlier])
    )
    rows = np.where(is_later, later, earlier)
    return np.where(keys[rows] == wanted, rows, -1)


def _sample(rows: pa.Table) -> str:
    fields = ("round", "player", "table", "currency")
    return "; ".join(
        quoted(" / ".join(filter(None, row.values())))
        for row in rows.select(fields).slice(0, 3).to_pylist()
    )
