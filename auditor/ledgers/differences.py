"""What comes of holding logs against ledgers, and what both kinds of ledger have in common."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from enum import StrEnum
from pathlib import PurePath
from typing import Any

import pyarrow as pa

from auditor.base.columns import with_columns
from auditor.base.money import sums_as_text, to_units
from auditor.base.phrases import Phrase, from_json, say
from auditor.base.vocabulary import table_key
from auditor.ledgers.reading import Ledger
from auditor.logs.cells.times import NO_DAY, Has, Moment, day_name, iso
from auditor.results.audit import log_name
from auditor.results.codes import Code
from auditor.results.findings import ON_DAMAGED_ROW, digest, with_unique_ids

Row = dict[str, Any]


class Matching(StrEnum):
    """That something was held against the other side, or why not. Casebooks store these words."""

    HELD_AGAINST_WALLET = "held against the wallet"
    HELD_AGAINST_COUNT = "held against the count"
    UNDID_NOTHING = "undid nothing"
    BEYOND_THE_LOGS = "beyond the logs"
    BEYOND_THE_WALLET = "beyond the wallet"
    IN_DOUBT = "in doubt"
    MISFIT = "misfit"
    UNREADABLE_LOG = "unreadable log"
    NO_LOG = "no log"
    NO_WIN = "no win"
    NO_COUNT = "no count"


HELD = {
    Matching.HELD_AGAINST_WALLET: say("Players' rounds that were held against the wallet: {n}."),
    Matching.HELD_AGAINST_COUNT: say("Counts that were held against the logs: {n}."),
    Matching.UNDID_NOTHING: say("Rollbacks that found no transaction to undo: {n}."),
}
NOT_HELD = {
    Matching.BEYOND_THE_LOGS: say(
        "Players' rounds in the wallet that lie outside the logs' times: {n}."
    ),
    Matching.BEYOND_THE_WALLET: say(
        "Players' rounds in the logs that the wallet does not cover in full: {n}."
    ),
    Matching.IN_DOUBT: say(
        "Players' rounds that were not held against the wallet, as a row, a payout or a "
        "currency is in doubt: {n}."
    ),
    Matching.MISFIT: say(
        "Transactions of a wallet that hardly matches the logs, and was left out: {n}."
    ),
    Matching.UNREADABLE_LOG: say("Ledgers that were left out, since a log cannot be audited: {n}."),
    Matching.NO_LOG: say("Counts of gaming days that have no log: {n}."),
    Matching.NO_WIN: say(
        "Counts that stand twice, or for which the logs lack a payout or do not tell tables, days "
        "or currencies apart: {n}."
    ),
    Matching.NO_COUNT: say("Tables that have a log of a gaming day, but no count of it: {n}."),
}


def in_words(outcomes: Counter[Matching], sentences: Mapping[Matching, Phrase]) -> list[Phrase]:
    """Return those of some sentences that apply, with their numbers."""
    return [
        text.filled({"n": outcomes[each]}) for each, text in sentences.items() if outcomes[each]
    ]


def day_of(row: Row) -> str:
    """Return a row's gaming day in ISO 8601, or an empty text."""
    return day_name(row["day"] or NO_DAY)


@dataclass
class Differences:
    """The findings on some ledgers of one kind, and what could not be compared."""

    ledgers: Sequence[Ledger]
    findings: list[tuple[int, Row]] = field(default_factory=list)
    """Each comes with the position of its ledger."""
    outcomes: Counter[tuple[str, Matching]] = field(default_factory=Counter)
    """By gaming day."""
    remarks: list[Phrase] = field(default_factory=list)

    def count(self, day: int, outcome: Matching, number: int = 1) -> None:
        """Count an outcome on a gaming day, which is an ordinal, or 0 for none."""
        self.outcomes[day_name(day or NO_DAY), outcome] += number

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
        names = ("sheet", "table", "shoe", "round", "player", "currency")
        finding = {key: row.get(key) or None for key in names}
        finding |= sums_as_text(*map(to_units, sums)) if sums else {}
        # A player's name stays out of the id, which reports under aliases show too.
        parts: list[object] = [code, day_of(row), table_key(row["table"])]
        parts += map(row.get, ("round", "seat", "transaction", "currency"))
        parts += [finding.get("paid"), finding.get("due"), subject]
        finding |= {
            "id": digest(str(each or "") for each in parts),
            "code": code.value,
            "severity": code.severity.value,
            "file": row.get("file") or self.ledgers[row["ledger"]].file,
            "line": row["line"],
            "time": time_of(row),
            "gaming_day": day_of(row) or None,
            "message": message.json,
            "hands": [],
            ON_DAMAGED_ROW: code is Code.UNREADABLE_ROW,
        }
        self.findings.append((row["ledger"], finding))

    def with_unique_ids(self) -> "Differences":
        """Number the findings that share an id, by their players and not by the files' order."""
        self.findings.sort(key=lambda pair: pair[1]["player"] or "")
        ids = pa.array([each["id"] for _, each in self.findings], pa.string())
        unique = with_unique_ids(pa.table({"id": ids}))["id"].to_pylist()
        for (_, finding), id in zip(self.findings, unique, strict=True):
            finding["id"] = id
        return self

    def report_unreadable(self, row: Row) -> None:
        """Add the finding on a row that has a flaw."""
        flaw = from_json(row["flaw"])
        self.report(Code.UNREADABLE_ROW, row, flaw, subject=f"{flaw.template}{row['seconds']}")

    def report_conflict(self, row: Row, counting: Row) -> None:
        """Add the finding on a row whose copy has other sums, unless that is its correction."""
        if row["ledger"] == counting["ledger"]:
            message = say(
                "This table and day also stand at {place}, with other sums, so neither is held "
                "against the log. Give one row for the whole gaming day.",
                place=self.place(counting),
            )
        elif self.ledgers[counting["ledger"]].supersedes:
            return
        else:
            message = say(
                "This row also stands at {place}, with other sums. Only that one counts.",
                place=self.place(counting),
            ).with_flag('To correct a casebook, give the right file with --supersede "REASON".')
        self.report(Code.ROUND_CONFLICT, row, message, subject="ledger")


def time_of(row: Row) -> str | None:
    """Return a row's time in ISO 8601, if it has one with a date."""
    if row["seconds"] is None or not row["day"]:
        return None
    zone = Has.ZONE * (row["offset"] is not None)
    return iso(Moment(row["seconds"], Has.DATE | Has.CLOCK | zone, row["offset"] or 0))
