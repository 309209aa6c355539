"""Show with a disputed round what the wallet booked for its players."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import itemgetter

import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.money import tidy
from auditor.base.phrases import When, say
from auditor.base.vocabulary import table_key
from auditor.config.privacy import Aliases
from auditor.copies.agreement import fit
from auditor.ledgers.differences import Differences, Row, time_of
from auditor.ledgers.reading import Ledger
from auditor.ledgers.sides import ANOTHER_NIGHT
from auditor.ledgers.transactions import transactions_in
from auditor.logs.cells.times import Has, read_time
from auditor.logs.ledger_fields import CREDIT, DEBIT, ROLLBACK
from auditor.results.audit import Dispute
from auditor.results.codes import Code

_TYPES = {DEBIT: say("debit"), CREDIT: say("credit"), ROLLBACK: say("rollback"), "": ""}


def with_transactions(dispute: Dispute, wallets: Sequence[Ledger], aliases: Aliases) -> Dispute:
    """Add the rows of the players whom the round shows. Drop the wallet's findings on others."""
    round, differences, findings = dispute.round, Differences(wallets), dispute.audit.findings
    players = [bet["player"] for hand in round["hands"] for bet in hand["settlements"]]
    is_anothers = ~pc.field("player").isin(pa.array(players, pa.string()))
    findings = findings.filter(~((pc.field("code") == Code.WALLET_MISMATCH.value) & is_anothers))
    of_round = (pc.field("round") == round["round"]) & pc.field("flaw").is_null()
    rows = transactions_in(differences).filter(of_round).to_pylist() if wallets else []
    shown = {each.lower() for each in players if each}
    rows = [row for row in rows if aliases.of(row["player"]).lower() in shown]
    rows = [row for row in rows if fit(table_key(row["table"]), table_key(round["table"]))]
    transactions = [
        [
            aliases.of(row["player"]),
            _TYPES[row["type"]],
            differences.place(row),
            When(time_of(row) or ""),
            row["currency"],
            tidy(row["amount"]),
        ]
        for row in sorted(_of_one_round(rows, round["time"]), key=itemgetter("ledger", "line"))
    ]
    return dispute._replace(
        audit=replace(dispute.audit, findings=findings), transactions=transactions
    )


def _of_one_round(rows: list[Row], time: str | None) -> Iterator[Row]:
    """Leave out other nights' rounds with this number. A late credit has no debit of its own."""
    dealt = read_time(time or "")
    later = [
        row["seconds"] - dealt.seconds if time_of(row) and dealt.has & Has.DATE else 0
        for row in rows
    ]
    comes_again = any(
        abs(seconds) > ANOTHER_NIGHT and row["type"] not in (CREDIT, ROLLBACK)
        for row, seconds in zip(rows, later, strict=True)
    )
    for row, seconds in zip(rows, later, strict=True):
        if abs(seconds) <= ANOTHER_NIGHT or (seconds > 0 and not comes_again):
            yield row
