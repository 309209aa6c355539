"""Hold what the wallet booked for each round, player and currency against what the log says."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from auditor.base.columns import Mask, encode, give_back_memory, one_of_each
from auditor.base.errors import reason
from auditor.base.money import tidy
from auditor.base.phrases import joined, say
from auditor.ledgers.accounts import Accounts
from auditor.ledgers.coverage import beyond_the_logs, beyond_the_wallets
from auditor.ledgers.damaged_rows import DamagedRows
from auditor.ledgers.differences import Differences, Matching
from auditor.ledgers.misfit import MisfitError, other_names, other_sums
from auditor.ledgers.reading import Ledger
from auditor.ledgers.sides import Side
from auditor.ledgers.transactions import transactions_in
from auditor.ledgers.wallet_wording import difference_in_words
from auditor.logs.cells.times import MINUTE
from auditor.results.codes import Code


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

    beyond_logs, beyond_wallet = beyond_the_logs(accounts), beyond_the_wallets(accounts, ledgers)
    in_doubt = accounts.having(accounts.log, np.asarray(bets["paid"].is_null()))
    in_doubt = (in_doubt | accounts.of_several_currencies()) & ~(beyond_logs | beyond_wallet)
    compared = ~(beyond_logs | beyond_wallet | in_doubt)
    _refuse_misfits(differences, accounts, ~beyond_logs, compared)
    if minutes := round(accounts.clock_ahead / MINUTE):
        differences.remarks.append(
            say(
                "The wallet's clock differs from the log's, which was allowed for. Minutes ahead: "
                "{n}.",
                n=minutes,
            )
        )

    damaged = DamagedRows(unreadable, accounts)
    excused = _report(differences, accounts, compared & accounts.differ, damaged)
    days = accounts.days()
    for outcome, own in {
        Matching.BEYOND_THE_LOGS: beyond_logs,
        Matching.BEYOND_THE_WALLET: beyond_wallet,
        Matching.IN_DOUBT: in_doubt | excused,
        Matching.HELD_AGAINST_WALLET: compared & ~excused,
    }.items():
        for day, number in Counter(days[own].tolist()).items():
            differences.count(day, outcome, number)
    return differences.with_unique_ids()


def _refuse_misfits(
    differences: Differences, accounts: Accounts, in_logs: Mask, compared: Mask
) -> None:
    """A misfit spoils the sums of the wallets that it overlaps, so each suspect is tried alone."""
    ledgers, misfits = differences.ledgers, []
    in_conflict = {at for at, each in differences.findings if each["code"] == Code.ROUND_CONFLICT}
    for at, ledger in enumerate(ledgers):
        own = np.asarray(accounts.wallet.rows["ledger"]) == at
        why = other_names(accounts, own, in_logs) or other_sums(accounts, own, compared)
        if len(ledgers) > 1 and (why or at in in_conflict):
            try:
                hold_against_wallets([ledger], accounts.log.rows, accounts.most_days_late)
            except MisfitError as error:
                raise MisfitError(reason(error), at) from error
        # The few rows that are left of a copy say nothing about it.
        if why and (len(ledgers) == 1 or 2 * own.sum() > len(ledger.rows)):
            misfits.append(MisfitError(joined([f"{ledger.file}:", why]), at))
    if misfits:
        raise misfits[-1]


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
        if not row["day"]:
            row |= {key: other[key] for key in ("day", "seconds", "offset")}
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
