"""Refuse a wallet that hardly matches the logs, since every round would be accused."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.columns import Mask
from auditor.base.errors import AuditError, reason
from auditor.base.money import tidy
from auditor.base.phrases import Phrase, joined, quoted, say
from auditor.config.privacy import Aliases, without_quotations
from auditor.ledgers.accounts import FEWEST, Accounts
from auditor.ledgers.sides import Side
from auditor.results.sums import ZERO

_HARDLY_ANY = 0.2


class MisfitError(AuditError):
    """A wallet hardly matches the logs."""

    def __init__(self, why: Phrase, ledger: int = 0) -> None:
        super().__init__(why)
        self.ledger = ledger

    def under(self, aliases: Aliases) -> Phrase:
        """Return the reason. Any cell of its samples may be a name, so aliases withhold them."""
        return without_quotations(reason(self)) if aliases else reason(self)


def refuse_other_zones(transactions: pa.Table, bets: pa.Table) -> None:
    """Without the house's zone, stamps are as they were written, and two systems may differ."""
    one, other = _offsets(transactions), _offsets(bets)
    is_local = None in one | other and 0 not in one | other
    if one and other and one.isdisjoint(other) and not is_local:
        why = say("The log and the wallet are stamped in different zones.")
        raise AuditError(
            why.with_flag("Name the house's, as in --timezone Europe/Berlin.", asks=["timezone"])
        )


def _offsets(rows: pa.Table) -> set[int | None]:
    return set(pc.unique(rows["offset"].filter(rows["seconds"].is_valid())).to_pylist())


def other_names(accounts: Accounts, rows: Mask, in_logs: Mask) -> Phrase | None:
    """Return why the rounds and players of some transactions are not the logs', if they are not."""
    log, wallet = accounts.log, accounts.wallet
    own = accounts.having(wallet, rows)
    matched = (own & accounts.is_logged).sum()
    if matched >= _HARDLY_ANY * (own & in_logs).sum():
        return None
    times = Side(wallet.rows.select(["day", "seconds"]).filter(rows))
    times.seconds -= accounts.clock_ahead
    logged = accounts.having(log, times.covers(log))
    if matched >= _HARDLY_ANY * logged.sum():
        return None
    return say(
        "hardly any round and player of this wallet is in the log. The wallet has {found}, and "
        "the log has {cell}. Export both with the same rounds, players, tables and currencies.",
        found=_sample(wallet.rows.filter(rows & in_logs[wallet.accounts])),
        cell=_sample(log.rows.filter(logged[log.accounts])),
    )


def other_sums(accounts: Accounts, rows: Mask, compared: Mask) -> Phrase | None:
    """Return why the sums of some transactions are not the logs', if they are not."""
    own = accounts.having(accounts.wallet, rows) & compared & accounts.is_logged
    own &= np.asarray(pc.not_equal(accounts.due, ZERO))
    samples = np.flatnonzero(own)[:FEWEST]
    paid, due = accounts.paid.take(samples).to_pylist(), accounts.due.take(samples).to_pylist()
    is_in_cents = paid and paid == [100 * each for each in due]
    # Without any debit, it has most likely lost its types or its signs.
    least = _HARDLY_ANY if accounts.is_debit.any() else 0.5
    hardly_agree = own.sum() >= FEWEST and (own & ~accounts.differ).sum() < least * own.sum()
    if not (is_in_cents or hardly_agree):
        return None
    return say(
        "hardly any player's sum for a round is the log's. The wallet has {paid} where the log "
        "has {due}. Check the unit and the signs of its amounts.",
        paid=joined(map(tidy, paid), "; "),
        due=joined(map(tidy, due), "; "),
    ).with_flag("For cents, put minor_units = true into a file, and add --wallet-mapping FILE.")


def _sample(rows: pa.Table) -> str:
    first = rows.select(["round", "player", "table", "currency"]).slice(0, 50).to_pylist()
    names = dict.fromkeys(" / ".join(filter(None, row.values())) for row in first)
    return "; ".join(map(quoted, list(names)[:3]))
