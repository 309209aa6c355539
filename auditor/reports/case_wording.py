"""Build the sentences and labels that all reports on a casebook share."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from auditor.base.phrases import Phrase, When, count, joined, say, shortened
from auditor.base.vocabulary import LedgerKind
from auditor.reports import wording
from auditor.results.casebook import STATUS_WORDS, EditedLog, PeriodReport
from auditor.results.codes import code_named

_MOST_SPANS = 20
_MOST_CHANGED_LOGS = 5
_LONGEST_NAME = 40
_LACKING = {
    LedgerKind.WALLET: say("No wallet for: {days}."),
    LedgerKind.COUNTS: say("No counts for: {days}."),
}


def note_line(note: Mapping[str, Any], currency: str | None) -> Phrase:
    """Return a note with its date, its reviewer, and what it says of the case and its money."""
    about: list[object] = [f"#{note['number']}", When(note["date"]), note["reviewer"]]
    if note["status"]:
        about.append(STATUS_WORDS[note["status"]])
    if note["settled"] and Decimal(note["settled"]):
        about.append(wording.amount(Decimal(note["settled"]), currency))
    if note["receipt"]:
        about.append(say("receipt {receipt}", receipt=note["receipt"]))
    if note["withdraws"]:
        about.append(say("in place of #{n}", n=str(note["withdraws"])))
    return joined([joined(about, ", "), note["reason"]], ": ")


def note_lines(case: Mapping[str, Any]) -> list[Phrase]:
    """Return all the notes of a case, with a mark on each that no longer counts."""
    withdrawn = {note["withdraws"] for note in case["notes"]}
    lines = ((note["number"], note_line(note, case["currency"])) for note in case["notes"])
    return [say("WITHDRAWN: {note}", note=line) if n in withdrawn else line for n, line in lines]


def open_sums(money: Sequence[Mapping[str, Any]]) -> list[Phrase]:
    """Return a case's open sums, with a plus for what a player got too much."""
    return [
        wording.signed(sign + str(each[side]), each["currency"])
        for each in money
        for side, sign in (("overpaid", ""), ("underpaid", "-"))
        if Decimal(each[side])
    ]


def standing(case: Mapping[str, Any]) -> Phrase:
    """Return a case's status, with what has been put right and what is open."""
    parts: list[object] = [STATUS_WORDS[case["status"]]]
    if case["superseded"]:
        parts = [joined([parts[0], " (", case["superseded"], ")"], "")]
    if case["repaid"] and Decimal(case["repaid"]):
        parts.append(
            say("{sum} put right", sum=wording.amount(Decimal(case["repaid"]), case["currency"]))
        )
    if sums := open_sums(case["open_money"]):
        parts.append(say("{sum} outstanding", sum=joined(sums, " / ")))
    return joined(parts, ", ")


def case_title(case: Mapping[str, Any]) -> Phrase:
    """Return a line that names a case beside its round, and says how far it has come."""
    about = joined(
        filter(None, [code_named(case["code"]).as_term, case["seat"] and wording.hand_name(case)]),
        ", ",
    )
    return say(
        "Case {id} ({about}): {standing}", id=case["id"], about=about, standing=standing(case)
    )


def span(first: date, last: date) -> Phrase:
    """Return a run of days as its first and its last."""
    return joined(map(When, dict.fromkeys([str(first), str(last)])), " – ")


def spans(days: Sequence[date]) -> Phrase:
    """Return some days, with each run of them as its first and its last."""
    runs: list[list[date]] = []
    for day in days:
        if runs and runs[-1][-1] + timedelta(1) == day:
            runs[-1][-1] = day
        else:
            runs.append([day, day])
    return wording.some([span(*run) for run in runs], _MOST_SPANS)


def missing_nights(days: Sequence[date]) -> Phrase:
    """Return the sentence that names the gaming days with no log."""
    return say("No log for: {days}.", days=spans(days))


def missing_ledgers(lacking: Mapping[LedgerKind, Sequence[date]]) -> Iterator[Phrase]:
    """Yield for each kind of ledger the sentence that names the gaming days without one."""
    for kind, days in lacking.items():
        yield _LACKING[kind].filled({"days": spans(days)})


def title(report: PeriodReport) -> Phrase:
    """Return the house and the period."""
    return joined(filter(None, [report.house, span(report.first_day, report.last_day)]), " · ")


def open_cases(report: PeriodReport) -> int:
    """Return how many cases still need someone's work."""
    return sum(number for status, number in report.cases.items() if status.is_open)


def verdict(report: PeriodReport) -> Phrase:
    """Return the headline of a period. It tells of missing nights and of changed logs."""
    if not report.changed_logs:
        return _nights_and_cases(report)
    changed = count(len(report.changed_logs), "{n} log was changed.", "{n} logs were changed.")
    return joined([changed, _nights_and_cases(report)])


def tables_lacking_nights(report: PeriodReport) -> list[str]:
    """Return the tables that were closed on some gaming days, or whose logs are missing."""
    return [table.name for table in report.tables if table.days_missing]


def _nights_and_cases(report: PeriodReport) -> Phrase:
    cases = count(open_cases(report), "{n} case is open.", "{n} cases are open.")
    if report.days_missing:
        return say(
            "INCOMPLETE: no log for {missing} of {days} gaming days. {cases}",
            missing=len(report.days_missing),
            days=len(report.days_missing) + report.days_received,
            cases=cases,
        )
    if lacking := tables_lacking_nights(report):
        return say(
            "Not every table has a log for every gaming day: {tables}. {cases}",
            tables=wording.some(lacking, _MOST_CHANGED_LOGS),
            cases=cases,
        )
    if open_cases(report):
        return say("Every gaming day has a log. {cases}", cases=cases)
    return say("Every gaming day has a log, and no case is open.")


def tone(report: PeriodReport) -> str:
    """Return "error", "warning" or "clean", which decides the colour of the verdict."""
    if report.days_missing or report.changed_logs:
        return "error"
    return "warning" if open_cases(report) or tables_lacking_nights(report) else "clean"


def coverage(report: PeriodReport) -> Iterator[Phrase]:
    """Yield the sentences on the nights, the hands, the turnover and the cases of a period."""
    received = say("Gaming days with a log: {n}.", n=report.days_received)
    yield joined(
        [received, *([missing_nights(report.days_missing)] if report.days_missing else [])]
    )
    yield from missing_ledgers(report.days_without_ledger)
    yield joined([count(report.hands, "{n} hand", "{n} hands"), wording.coverage(report)], ", ")
    if report.unverified:
        yield say("Why hands are unverified: {reasons}", reasons=joined(report.unverified))
    if report.turnover:
        sums = joined(
            (wording.amount(each.amount, each.currency) for each in report.turnover), ", "
        )
        yield say("Turnover in bets, splits and doubles: {sums}.", sums=sums)
    counted = [joined([n, STATUS_WORDS[status]]) for status, n in report.cases.items() if n]
    yield say("Cases: {cases}.", cases=joined(counted, ", ") if counted else say("none"))
    if report.changed_logs:
        yield _changed_logs(report.changed_logs)


def _changed_logs(logs: Sequence[EditedLog]) -> Phrase:
    named = [
        joined([shortened(each.file, _LONGEST_NAME), " (", When(each.day), ")"], "")
        for each in logs
    ]
    return say(
        "Logs that differ from the casebook's earlier copy, and whose case is open: {logs}.",
        logs=wording.some(named, _MOST_CHANGED_LOGS),
    )


def money_apart(report: PeriodReport) -> Iterator[Phrase]:
    """Yield the sentences on the sums that need a word of their own."""
    for money in report.log_errors:
        yield say("Errors of the log, which stand apart: {sums}", sums=wording.money_line(money))
    for money in report.repaid_without_finding:
        yield say(
            "Put right for findings that were later withdrawn or reduced: {sums}",
            sums=wording.money_line(money),
        )
