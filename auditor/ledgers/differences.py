"""What comes of holding logs against ledgers, and what both kinds of ledger have in common."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from enum import StrEnum
from pathlib import PurePath
from typing import Any

import pyarrow as pa

from auditor.base.money import sums_as_text, to_units
from auditor.base.phrases import Phrase, from_json, say
from auditor.base.vocabulary import table_key
from auditor.ledgers.reading import Ledger, with_columns
from auditor.logs.cells.times import Has, Moment, day_name, iso
from auditor.results.audit import log_name
from auditor.results.codes import Code
from auditor.results.findings import ON_DAMAGED_ROW, digest

Row = dict[str, Any]


class Unmatched(StrEnum):
    """Why something was not held against the other side. Casebooks store these words."""

    BEYOND_THE_LOGS = "beyond the logs"
    BEYOND_THE_WALLET = "beyond the wallet"
    IN_DOUBT = "in doubt"
    MISFIT = "misfit"
    UNREADABLE_LOG = "unreadable log"
    NO_LOG = "no log"
    NO_WIN = "no win"
    NO_COUNT = "no count"


REASONS = {
    Unmatched.BEYOND_THE_LOGS: say(
        "Players' rounds in the wallet that lie outside the logs' times: {n}."
    ),
    Unmatched.BEYOND_THE_WALLET: say(
        "Players' rounds in the logs that the wallet's times do not cover in full: {n}."
    ),
    Unmatched.IN_DOUBT: say(
        "Players' rounds that were not held against the wallet, as a row or a payout is in doubt: "
        "{n}."
    ),
    Unmatched.MISFIT: say(
        "Transactions of a wallet that hardly matches the logs, and was left out: {n}."
    ),
    Unmatched.UNREADABLE_LOG: say(
        "Ledgers that were left out, since a log cannot be audited: {n}."
    ),
    Unmatched.NO_LOG: say("Counts of gaming days that have no log: {n}."),
    Unmatched.NO_WIN: say(
        "Counts for which the logs lack a payout, or do not tell tables, days or currencies "
        "apart: {n}."
    ),
    Unmatched.NO_COUNT: say("Tables that have a log of a gaming day, but no count of it: {n}."),
}


def reasons_in_words(unmatched: Counter[Unmatched]) -> Iterator[Phrase]:
    """Yield a sentence for each reason that applies."""
    return (REASONS[why].filled({"n": unmatched[why]}) for why in Unmatched if unmatched[why])


@dataclass
class Differences:
    """The findings on some ledgers of one kind, and what could not be compared."""

    ledgers: Sequence[Ledger]
    findings: list[tuple[int, Row]] = field(default_factory=list)
    """Each comes with the position of its ledger."""
    unmatched: Counter[tuple[str, Unmatched]] = field(default_factory=Counter)
    """By gaming day."""

    def all_rows(self) -> pa.Table:
        """Return the rows of all the ledgers, each with the position of its `ledger`."""
        return pa.concat_tables(
            with_columns(each.rows, ledger=pa.repeat(pa.scalar(at, pa.int32()), len(each.rows)))
            for at, each in enumerate(self.ledgers)
        )

    def place(self, row: Row) -> str:
        """Return where a row of a ledger stands, without the folders that a seal must not tell."""
        file = self.ledgers[row["ledger"]].file.replace("\\", "/")
        return f"{log_name(PurePath(file).name, row['sheet'])}:{row['line']}"

    def report(
        self,
        code: Code,
        row: Row,
        message: Phrase,
        sums: tuple[Decimal, Decimal] | None = None,
        subject: str = "",
    ) -> None:
        """Add a finding on a row of a ledger or of a log. Its `sums` are what was paid and due."""
        finding = {
            key: row.get(key) or None
            for key in ("sheet", "table", "shoe", "round", "player", "currency")
        }
        finding |= sums_as_text(*map(to_units, sums)) if sums else {}
        day = day_name(row["day"]) if row["day"] else None
        # A player's name stays out of the id, which reports under aliases show too.
        parts = (
            code,
            day,
            table_key(row["table"]),
            finding["round"],
            row.get("seat"),
            row.get("transaction"),
            finding["currency"],
        )
        finding |= {
            "id": digest(
                str(each or "")
                for each in (*parts, finding.get("paid"), finding.get("due"), subject)
            ),
            "code": code.value,
            "severity": code.severity.value,
            "file": row.get("file") or self.ledgers[row["ledger"]].file,
            "line": row["line"],
            "time": time_of(row),
            "gaming_day": day,
            "message": message.json,
            "hands": [],
            ON_DAMAGED_ROW: code is Code.UNREADABLE_ROW,
        }
        self.findings.append((row["ledger"], finding))

    def report_unreadable(self, row: Row) -> None:
        """Add the finding on a row that has a flaw."""
        flaw = from_json(row["flaw"])
        self.report(Code.UNREADABLE_ROW, row, flaw, subject=f"{flaw.template}{row['seconds']}")

    def report_conflict(self, row: Row, counting: Row) -> None:
        """Add the finding on a row whose copy has other sums, unless that is its correction."""
        if row["ledger"] == counting["ledger"] or not self.ledgers[counting["ledger"]].supersedes:
            message = say(
                "This row also stands at {place}, with other sums. Only that one counts.",
                place=self.place(counting),
            )
            self.report(Code.ROUND_CONFLICT, row, message, subject="ledger")


def time_of(row: Row) -> str | None:
    """Return a row's time in ISO 8601, if it has one with a date."""
    if row["seconds"] is None or not row["day"]:
        return None
    zone = Has.ZONE * (row["offset"] is not None)
    return iso(Moment(row["seconds"], Has.DATE | Has.CLOCK | zone, row["offset"] or 0))
