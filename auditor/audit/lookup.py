"""Select the rounds of some gaming days, and find the one that someone asks about."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial
from operator import eq

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.columns import Ints, Mask, anywhere, lowest
from auditor.base.errors import AuditError
from auditor.base.phrases import Phrase, When, joined, quoted, say, term
from auditor.base.vocabulary import DateOrder, table_key
from auditor.config.privacy import Aliases, without_literals
from auditor.config.settings import Period, Wanted
from auditor.logs.cells.times import (
    DAY,
    MINUTE,
    NO_DAY,
    Has,
    Moment,
    Times,
    gaming_days_of,
    read_time,
    read_times,
)
from auditor.logs.fields import FIELDS
from auditor.logs.table.hands import Hands
from auditor.results.audit import AskedRound, Audit, Dispute
from auditor.results.report import REVIEW_COLUMNS, Head, Reading

NEAR = 10 * MINUTE
_MOST_NAMED = 10


def gaming_days(hands: Hands, day_starts: int) -> Ints:
    """Return for each row the ordinal of the gaming day on which its round began, or NO_DAY."""
    return lowest(gaming_days_of(hands.placed, day_starts), hands.rounds)[hands.rounds]


def in_period(hands: Hands, days: Ints, period: Period) -> Mask:
    """Mark the rows in the period. Rounds with no date are kept, since they may lie in it."""
    if not period.is_limited:
        return np.ones(len(days), np.bool_)
    hands.log.notation.refuse_assumed_dates()
    first, last = (period.first or date.min).toordinal(), (period.last or date.max).toordinal()
    within: Mask = (first <= days) & (days <= last)
    return within | np.equal(days, NO_DAY)


def asked_for(hands: Hands, wanted: Wanted) -> Mask:
    """Mark all rows of the rounds that match the wanted round, table, shoe and time."""
    rows = np.ones(len(hands), np.bool_)
    if wanted.table is not None:
        rows &= hands.tables.column().among(table_key(wanted.table))
    for field in ("round", "shoe"):
        name = getattr(wanted, field)
        if name is not None:
            rows &= hands.names(field).column().where(partial(eq, name.strip()))
    if wanted.player is not None and wanted.round is None and not wanted.at:
        # Nothing else narrows the search, so only this player's rounds are listed.
        rows &= hands.names("player").column().where(partial(eq, wanted.player.strip()))
    if wanted.at:
        moment = moment_named(wanted.at)
        if moment.has & Has.DATE:
            hands.log.notation.refuse_assumed_dates()
        rows &= (hands.times.has & Has.CLOCK != 0) & (abs(since(moment, hands.times)) <= NEAR)
    return anywhere(rows, hands.rounds)


def since(moment: Moment, times: Times) -> Ints:
    """Return the wall-clock seconds from the moment to each time.

    Where either has no date, they are counted from the nearest such time of day.
    """
    apart = times.seconds - moment.seconds
    return np.where(times.has & moment.has & Has.DATE, apart, (apart + DAY // 2) % DAY - DAY // 2)


def moment_named(text: str) -> Moment:
    """Parse the value of `--at`. Refuse one that has no time of day, or a date with slashes."""
    moment = read_time(text)
    if not moment.has & Has.CLOCK or "/" in text:
        raise AuditError(
            say("{time} is not a time of day.", time=quoted(text)).with_flag(
                'Write 21:04, "2026-03-14 21:04" or "14.03.2026 21:04" after --at.',
                asks=["at"],
            )
        )
    return moment


def check_wanted(wanted: Wanted) -> None:
    """Refuse a request that names no round, or an empty guest, before the log is read."""
    if any(name is not None and not name.strip() for name in (wanted.seat, wanted.player)):
        raise AuditError(say("--seat and --player cannot be empty. Give a seat or a name."))
    if wanted.at:
        moment_named(wanted.at)
    elif wanted.round is None:
        raise AuditError(say("Say which round: --round NUMBER, or --at TIME with --table NAME."))


def audit_wanted(audit: Callable[[Wanted], Audit], wanted: Wanted, aliases: Aliases) -> Audit:
    """Audit the wanted rounds. A player may be named loosely, as long as only one fits."""
    result, typed = audit(wanted), (wanted.player or "").strip()
    if not typed or typed in result.players:
        return result
    meant = sorted(name for name in result.players if aliases.is_called(name, typed))
    meant = [name for name in meant if name.casefold() == typed.casefold()] or meant
    if len(meant) > 1:
        names = ", ".join(sorted(map(aliases.of, meant))[:_MOST_NAMED])
        why = say("Several players fit: {names}. Give the whole name.", names=names)
        raise AuditError(why.about("player"))
    return audit(wanted._replace(player=meant[0])) if meant else result


def find_round(result: Audit, wanted: Wanted) -> Dispute:
    """Return the wanted round of a presented audit. Refuse if none fits, or more than one.

    The audit's settings must have had the same `wanted`, since a guest's part is cut out there.
    """
    rounds = rounds_in_question(result, wanted)
    candidates = nearest_rounds(rounds, wanted)
    if len(candidates) > 1:
        raise AuditError(
            say("{n} rounds fit.", n=len(candidates)).with_flag(
                "Choose one with --table, --shoe, or --at with its date:\n{rounds}",
                rounds=joined(map(name_round, candidates[:_MOST_NAMED]), "\n"),
            )
        )
    (round,) = candidates
    if wanted.seat is not None and not round["hands"]:
        raise AuditError(_no_such_seat(round, wanted))
    position = rounds.index(round)
    around = rounds[max(position - 1, 0) : position + 2]
    neighbours = [name_round(other) for other in around if other != round]
    # A missing column affects this round too, but counts of other unchecked hands do not.
    omissions = [
        omission
        for omission in result.head.not_checked
        if omission.missing_columns or omission.check == "side-bets"
    ]
    head = result.head.model_copy(update={"not_checked": omissions})
    findings = _findings_of(round, result.findings)
    if wanted.is_for_guest:
        head, findings = _head_for_guest(head), _without_reviews(findings)
    return Dispute(
        replace(result, head=head, findings=findings, asked_for=[round]), round, neighbours
    )


def rounds_in_question(result: Audit, wanted: Wanted) -> list[AskedRound]:
    """Return all the rounds that may be meant, in the order of time. Refuse if there is none."""
    rounds = sorted(result.asked_for, key=lambda view: (view["time"] or "", view["line"]))
    if not rounds:
        raise AuditError(_none_found(result, wanted))
    if any(view["for_guest"] != wanted.is_for_guest for view in rounds):
        raise ValueError("The audit was made for another request.")
    return _with_player(rounds, result, wanted)


def _with_player(rounds: list[AskedRound], result: Audit, wanted: Wanted) -> list[AskedRound]:
    """Return the rounds in which the wanted player has a bet. Refuse if there is none."""
    if wanted.player is None:
        return rounds
    if played := [view for view in rounds if view["seats"]]:
        return played
    if not any("player" in log.columns for file in result.head.inputs for log in file.logs):
        raise AuditError(say("The log names no players.").with_flag("Use --seat."))
    player = quoted(wanted.player)
    if wanted.round is None:
        raise AuditError(
            say(
                "The player {player} has no bet within ten minutes of {at}. Check the name and the "
                "time.",
                player=player,
                at=wanted.at,
            ).about("player")
        )
    raise AuditError(
        say(
            "The player {player} has no bet in round {round}.", player=player, round=wanted.round
        ).with_flag("Check the name, or use --seat.", asks=["player"])
    )


def _no_such_seat(round: AskedRound, wanted: Wanted) -> Phrase:
    seats = ", ".join(filter(None, round["seats"]))
    facts = {"seat": quoted(wanted.seat or ""), "round": name_round(round), "seats": seats}
    if not seats:
        return say("The round {round} names no seats.", **facts).with_flag("Use --player.")
    if wanted.player is None:
        return say("The round {round} has no seat {seat}. Its seats are: {seats}.", **facts)
    return say(
        "In the round {round}, this player has no bet on seat {seat}, but on: {seats}.", **facts
    )


def _head_for_guest(head: Head) -> Head:
    """Return the head without the staff's notes and leads, and without the names in a query."""

    def reading(log: Reading) -> Reading:
        if not log.mapping or "query" not in log.mapping:
            return log
        query = without_literals(log.mapping["query"])
        return log.model_copy(update={"mapping": log.mapping | {"query": query}})

    inputs = [
        file.model_copy(update={"logs": list(map(reading, file.logs))}) for file in head.inputs
    ]
    of_staff = ("review_files", "unmatched_reviews", "overruled_reviews", "patterns")
    return head.model_copy(update={"inputs": inputs} | {name: [] for name in of_staff})


def _without_reviews(findings: pa.Table) -> pa.Table:
    empty = pa.nulls(len(findings), pa.string())
    for name in REVIEW_COLUMNS:
        findings = findings.set_column(findings.schema.get_field_index(name), name, empty)
    return findings


def nearest_rounds(rounds: list[AskedRound], wanted: Wanted) -> list[AskedRound]:
    """Return the round nearest to the wanted time for each table and night, or with no time all."""
    if not wanted.at:
        return rounds
    times = _times_of(rounds)
    apart = since(moment_named(wanted.at), times)
    nights = ((times.seconds - apart) // DAY).tolist()
    nearest: dict[object, AskedRound] = {}
    for position in np.argsort(abs(apart), kind="stable").tolist():
        table = table_key(rounds[position]["table"])
        nearest.setdefault((table, nights[position]), rounds[position])
    return list(nearest.values())


def rounds_of_the_minute(rounds: list[AskedRound], wanted: Wanted) -> list[AskedRound]:
    """Return the rounds that began in the wanted minute, unless its seconds were given too."""
    if not wanted.at or wanted.at.count(":") > 1:
        return []
    later = since(moment_named(wanted.at), _times_of(rounds)).tolist()
    return [view for view, seconds in zip(rounds, later, strict=True) if 0 <= seconds < MINUTE]


def _times_of(rounds: list[AskedRound]) -> Times:
    written = pa.array([view["time"] for view in rounds], pa.string())
    return read_times(np.arange(len(rounds)), written, DateOrder.DAY_FIRST)


def _findings_of(round: AskedRound, findings: pa.Table) -> pa.Table:
    lines = round["all_lines"]
    of_sheet = (
        pc.field("sheet") == round["sheet"] if round["sheet"] else pc.field("sheet").is_null()
    )
    of_round = pc.field("line").isin(lines) & (pc.field("file") == round["file"]) & of_sheet
    # Many rounds may stand on one line of JSON.
    for name in ("shoe", "round"):
        of_round &= pc.field(name).is_null() | (pc.field(name) == dict(round)[name])
    findings = findings.filter(of_round)
    tables, own = findings["table"].to_pylist(), table_key(round["table"])
    return findings.filter(pa.array([not t or table_key(t) == own for t in tables], pa.bool_()))


def name_round(round: AskedRound) -> Phrase:
    """Describe a round by its time, the flags that select it, and its line."""
    names = {"table": round["table"], "shoe": round["shoe"], "round": round["round"]}
    flags = [
        term(f"--{field} {name}", joined([FIELDS[field].title, name]))
        for field, name in names.items()
        if name
    ]
    time = [When(round["time"])] if round["time"] else []
    return joined([*time, *flags, say("(line {line})", line=str(round["line"]))])


def _none_found(result: Audit, wanted: Wanted) -> Phrase:
    tables = [card.name for card in result.head.scorecards.table]
    if wanted.table is not None and table_key(wanted.table) not in map(table_key, tables):
        return say(
            "The log has no table {table}. Its tables are: {tables}.",
            table=wanted.table,
            tables=", ".join(tables[:50]) or "-",
        ).about("table")
    if wanted.round is None and not wanted.at:
        return say(
            "The player {player} has no bet on these days.", player=quoted(wanted.player or "")
        ).about("player")
    if wanted.at:
        return say(
            "No such round was dealt within ten minutes of {at}. Check the time.", at=wanted.at
        ).about("at")
    return say("The log has no such round {round}.", round=wanted.round).with_flag(
        "Check its number, or use --at.", asks=["round"]
    )
