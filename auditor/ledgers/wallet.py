"""Hold what the wallet booked for each round, player and currency against what the log says."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from auditor.base.columns import Mask, encode, give_back_memory, one_of_each
from auditor.base.money import tidy
from auditor.base.phrases import joined
from auditor.ledgers.accounts import Accounts
from auditor.ledgers.damaged_rows import DamagedRows
from auditor.ledgers.differences import Differences, Outcome
from auditor.ledgers.misfit import MisfitError, other_names, other_sums
from auditor.ledgers.reading import Ledger
from auditor.ledgers.sides import Side
from auditor.ledgers.transactions import transactions_in
from auditor.ledgers.wallet_wording import difference_in_words
from auditor.logs.cells.times import MINUTE
from auditor.results.codes import Code

_EDGE = 5 * MINUTE


def hold_against_wallets(
    ledgers: Sequence[Ledger], bets: pa.Table, most_days_late: float = np.inf
) -> Differences:
    """Return the differences. Raise MisfitError if one of the wallets hardly matches."""
    differences = Differences(ledgers)
    rows = transactions_in(differences)
    unreadable = rows.filter(rows["flaw"].is_valid()).to_pylist()
    for row in unreadable:
        differences.report_unreadable(row)
    give_back_memory()
    sound = rows.filter(rows["flaw"].is_null()) if unreadable else rows
    accounts = Accounts(bets, sound, most_days_late)
    log, wallet = accounts.log, accounts.wallet

    beyond_logs, beyond_wallet = _beyond_the_logs(accounts), _beyond_the_wallet(accounts)
    in_doubt = accounts.having(log, np.asarray(bets["paid"].is_null())) & ~beyond_wallet
    compared = ~(beyond_logs | beyond_wallet | in_doubt)
    for at, ledger in enumerate(ledgers):
        own = np.asarray(wallet.rows["ledger"]) == at
        if why := other_names(accounts, own, ~beyond_logs) or other_sums(accounts, own, compared):
            raise MisfitError(joined([f"{ledger.file}:", why]), at)

    damaged = DamagedRows(unreadable, accounts)
    excused = _report(differences, accounts, compared & accounts.differ, damaged)
    days = np.zeros(accounts.count, np.int64)
    for side in (wallet, log):
        first = one_of_each(side.accounts)
        first = first[side.days[first] > 0]
        days[side.accounts[first]] = side.days[first]
    for outcome, own in {
        Outcome.BEYOND_THE_LOGS: beyond_logs,
        Outcome.BEYOND_THE_WALLET: beyond_wallet,
        Outcome.IN_DOUBT: in_doubt | excused,
        Outcome.HELD_AGAINST_WALLET: compared & ~excused,
    }.items():
        for day, number in Counter(days[own].tolist()).items():
            differences.count(day, outcome, number)
    return differences.with_unique_ids()


def _beyond_the_logs(accounts: Accounts) -> Mask:
    """Return the accounts that only the wallet has, at a time of which the logs tell nothing."""
    wallet = accounts.wallet
    is_outside = ~accounts.is_logged[wallet.accounts] & ~accounts.log.covers(wallet)
    return accounts.having(wallet, is_outside) & ~accounts.in_logged_rounds(is_outside)


def _beyond_the_wallet(accounts: Accounts) -> Mask:
    """Return the logged accounts whose transactions may lie beyond the wallet, or some of them.

    That is so at an edge of the wallet beyond which the log goes on: a credit may follow the
    edge, and a debit may come before it.
    """
    log, wallet = accounts.log, accounts.wallet
    at_start, at_end = np.zeros((2, accounts.count), np.bool_)
    # A bet is near for a shorter time, since all of a round's debits are booked at once.
    for side, near in ((wallet, _EDGE), (log, MINUTE)):
        (first, last), (log_first, log_last) = wallet.bounds(side.days), log.bounds(side.days)
        at_start |= accounts.having(side, (side.seconds <= first + near) & (log_first < first))
        at_end |= accounts.having(side, (side.seconds >= last - near) & (log_last > last))
    began_before = accounts.having(log, (log_first < log.seconds) & (log.seconds < first))
    may_lack_debit = at_start & (began_before | ~accounts.having(wallet, accounts.is_debit))
    may_lack_credit = at_end & ~accounts.having(wallet, accounts.is_credit)
    is_covered = wallet.covers(log)
    is_outside = accounts.having(log, ~is_covered)
    # Rounds of one day with one number share an account, and the wallet may cover only some.
    may_lack_round = is_outside & accounts.having(log, is_covered)
    is_cut = accounts.differ & (may_lack_debit | may_lack_credit | may_lack_round)
    return np.asarray((accounts.is_logged & is_cut) | (is_outside & ~accounts.is_booked))


def _report(
    differences: Differences, accounts: Accounts, wrong: Mask, damaged: DamagedRows
) -> Mask:
    """Report some accounts. Return those that are spared, as a damaged row may be theirs."""
    logged = accounts.rows_of(accounts.log, wrong)
    transactions = accounts.rows_of(accounts.wallet, wrong)
    ledger_of_day, spared = _ledger_of_each_day(accounts.wallet), np.zeros_like(wrong)
    for account in np.flatnonzero(wrong).tolist():
        bets, booked = logged.get(account, []), transactions.get(account, [])
        row, other = (bets or booked)[0], (booked or bets)[0]
        if damaged.touch(row):
            spared[account] = True
            continue
        row |= {key: row[key] or other[key] or "" for key in ("table", "currency")}
        row |= {} if row["day"] else {key: other[key] for key in ("day", "seconds", "offset")}
        row["ledger"] = other["ledger"] if booked else ledger_of_day.get(row["day"], 0)
        paid, due = tidy(accounts.paid[account].as_py()), tidy(accounts.due[account].as_py())
        message = difference_in_words(bets, booked, paid, due, differences.place)
        code = Code.WALLET_MISMATCH if bets else Code.WALLET_ORPHAN
        differences.report(code, row, message, (paid, due))
    return spared


def _ledger_of_each_day(wallet: Side) -> dict[int, int]:
    """A bet without a transaction is missed in the first wallet that has its day."""
    rows = one_of_each(encode(wallet.days)[0])
    ledgers = wallet.rows["ledger"].take(rows).to_pylist()
    return dict(zip(wallet.days[rows].tolist(), ledgers, strict=True))
