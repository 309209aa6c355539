"""Find the accounts that cannot be compared, because one side's export does not reach them."""

from collections.abc import Iterator, Sequence

import numpy as np

from auditor.base.columns import Mask, anywhere, encode, group, members
from auditor.base.vocabulary import table_key
from auditor.ledgers.accounts import FEWEST, Accounts
from auditor.ledgers.keys import codes_of_names, hashes_of
from auditor.ledgers.reading import Ledger
from auditor.ledgers.sides import Side
from auditor.logs.cells.times import MINUTE

_EDGE = 5 * MINUTE


def beyond_the_logs(accounts: Accounts) -> Mask:
    """Return the accounts that only the wallet has, at a time of which the logs tell nothing."""
    wallet = accounts.wallet
    is_outside = ~accounts.is_logged[wallet.accounts] & ~accounts.log.covers(wallet)
    return accounts.having(wallet, is_outside) & ~accounts.in_logged_rounds(is_outside)


def beyond_the_wallets(accounts: Accounts, ledgers: Sequence[Ledger]) -> Mask:
    """Return the logged accounts whose transactions may lie beyond the wallets, or some of them."""
    log = accounts.log
    is_covered = accounts.wallet.covers(log) & ~_of_tables_left_out(accounts)
    is_outside = accounts.having(log, ~is_covered)
    # Rounds of one day with one number share an account, and the wallet may cover only some.
    may_lack_rows = (is_outside & accounts.having(log, is_covered)) | _at_an_edge(accounts)
    for ends, begins in _gaps(ledgers):
        # The gaps are on the wallet's clock.
        seconds = log.seconds + accounts.clock_ahead
        if ((ends < seconds) & (seconds < begins)).any():
            may_lack_rows |= accounts.having(
                log, (ends - MINUTE <= seconds) & (seconds <= begins + MINUTE)
            )
    is_cut = accounts.is_logged & accounts.differ & may_lack_rows
    return np.asarray(is_cut | (is_outside & ~accounts.is_booked))


def _at_an_edge(accounts: Accounts) -> Mask:
    """Return the accounts that the wallet's start or end may have cut, where the log goes on."""
    log, wallet = accounts.log, accounts.wallet
    at_start, at_end = np.zeros((2, accounts.count), np.bool_)
    # A bet is near for a shorter time, since all of a round's debits are booked at once.
    for side, near in ((wallet, _EDGE), (log, MINUTE)):
        (first, last), (log_first, log_last) = wallet.bounds(side.days), log.bounds(side.days)
        at_start |= accounts.having(side, (side.seconds <= first + near) & (log_first < first))
        at_end |= accounts.having(side, (side.seconds >= last - near) & (log_last > last))
    began_before = accounts.having(log, (log_first < log.seconds) & (log.seconds < first))
    may_lack_debit = at_start & (began_before | ~accounts.having(wallet, accounts.is_debit))
    return np.asarray(may_lack_debit | (at_end & ~accounts.having(wallet, accounts.is_credit)))


def _of_tables_left_out(accounts: Accounts) -> Mask:
    """Return the bets of tables that dealt several rounds on a day, none of them in the wallet."""
    log = accounts.log
    tables = codes_of_names([log.rows["table"]], table_key).astype(np.int64)
    places = group(tables, encode(log.days)[0])
    is_left_out = ~anywhere(accounts.is_booked[log.accounts], places)
    if is_left_out.any():
        rounds = group(places, encode(hashes_of(log.rows, ["round"]))[0])
        is_left_out &= members(rounds, places) >= FEWEST
    return is_left_out


def _gaps(ledgers: Sequence[Ledger]) -> Iterator[tuple[float, float]]:
    """Yield the times between the end of one export and the start of the next."""
    if len(ledgers) == 1:
        return
    times = (Side(each.rows).seconds for each in ledgers)
    dated = (each for each in times if not np.isnan(each).all())
    ends = np.nan
    for first, last in sorted((np.nanmin(each), np.nanmax(each)) for each in dated):
        if first - ends > _EDGE:
            yield ends, first
        ends = np.fmax(ends, last)
