"""Find the one round that someone asks about."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.errors import AuditError
from auditor.base.phrases import Phrase, When, joined, say
from auditor.config.settings import Wanted
from auditor.logs.cells.conventions import DateOrder
from auditor.logs.cells.times import DAY, read_times
from auditor.pipeline.selection import moment_named, since
from auditor.results.audit import Audit, Dispute
from auditor.results.views import RoundView

_MOST_NAMED = 10


def check_wanted(wanted: Wanted) -> None:
    """Refuse a request that names no round, before the log is read."""
    if wanted.at:
        moment_named(wanted.at)
    elif wanted.round is None:
        raise AuditError(say("Say which round: --round NUMBER, or --at TIME with --table NAME."))


def find_round(result: Audit, wanted: Wanted) -> Dispute:
    """Return the wanted round of a presented audit. Refuse if none fits, or more than one."""
    rounds = sorted(result.asked_for, key=lambda view: (view["time"] or "", view["line"]))
    if not rounds:
        raise AuditError(_none_found(result, wanted))
    candidates = _nearest(rounds, wanted.at) if wanted.at else rounds
    if len(candidates) > 1:
        raise AuditError(
            say(
                "{n} rounds fit. Choose one with --table, --shoe, or --at with its date:\n{rounds}",
                n=len(candidates),
                rounds=joined(map(name_round, candidates[:_MOST_NAMED]), "\n"),
            )
        )
    (round,) = candidates
    position = rounds.index(round)
    around = rounds[max(position - 1, 0) : position + 2]
    neighbours = [name_round(other) for other in around if other != round]
    # A missing column affects this round too, but counts of other unchecked hands do not.
    omissions = [
        omission
        for omission in result.head.not_checked
        if omission.missing_columns or omission.check == "side-bets"
    ]
    result = replace(result, head=result.head.model_copy(update={"not_checked": omissions}))
    return Dispute(
        replace(result, findings=_findings_of(round, result.findings)), round, neighbours
    )


def _nearest(rounds: list[RoundView], at: str) -> list[RoundView]:
    """Return the round nearest to the time, for each table and night that has one."""
    written = pa.array([view["time"] for view in rounds], pa.string())
    times = read_times(np.arange(len(rounds)), written, DateOrder.DAY_FIRST)
    apart = since(moment_named(at), times)
    nights = ((times.seconds - apart) // DAY).tolist()
    nearest: dict[object, RoundView] = {}
    for position in np.argsort(abs(apart), kind="stable").tolist():
        nearest.setdefault((rounds[position]["table"], nights[position]), rounds[position])
    return list(nearest.values())


def _findings_of(round: RoundView, findings: pa.Table) -> pa.Table:
    lines = [line for line, _ in round["lines"]]
    of_sheet = (
        pc.field("sheet") == round["sheet"] if round["sheet"] else pc.field("sheet").is_null()
    )
    of_round = pc.field("line").isin(lines) & (pc.field("file") == round["file"]) & of_sheet
    # Many rounds may stand on one line of JSON.
    for name in ("table", "shoe", "round"):
        of_round &= pc.field(name).is_null() | (pc.field(name) == dict(round)[name])
    return findings.filter(of_round)


def name_round(round: RoundView) -> Phrase:
    """Describe a round by its time, the flags that select it, and its line."""
    names = {"--table": round["table"], "--shoe": round["shoe"], "--round": round["round"]}
    flags = [f"{flag} {name}" for flag, name in names.items() if name]
    time = [When(round["time"])] if round["time"] else []
    return joined([*time, *flags, say("(line {line})", line=str(round["line"]))])


def _none_found(result: Audit, wanted: Wanted) -> Phrase:
    tables = [card.name for card in result.head.scorecards.table]
    if wanted.table is not None and wanted.table.strip() not in tables:
        return say(
            "The log has no table {table}. Its tables are: {tables}.",
            table=wanted.table,
            tables=", ".join(tables[:50]) or "-",
        )
    if wanted.at:
        return say(
            "No such round was dealt within ten minutes of {at}. Check the time.", at=wanted.at
        )
    return say(
        "The log has no such round {round}. Check its number, or use --at.", round=wanted.round
    )
