"""Find a round in the stored logs, with the cases that the casebook has on it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from auditor.audit.file import refusals
from auditor.audit.lookup import (
    NEAR,
    asked_for,
    audit_wanted,
    check_wanted,
    find_round,
    gaming_days,
    moment_named,
)
from auditor.audit.result import add_up
from auditor.audit.run import with_findings_in_order
from auditor.base.errors import AuditError
from auditor.base.money import to_text
from auditor.base.phrases import say
from auditor.base.vocabulary import LedgerKind, table_key
from auditor.book.audit_days import AuditedDays, audit_stored
from auditor.book.cases import case_records, load_cases
from auditor.book.ledgers import ledgers_that_count, read_stored
from auditor.book.recorded_logs import RecordedLog, days_of, logs_that_count
from auditor.book.store import Book, open_to_read
from auditor.book.stored_logs import rows_of
from auditor.config.settings import Period, Settings, Wanted
from auditor.copies.agreement import fit
from auditor.ledgers.disputes import with_transactions
from auditor.logs.cells.text import trim_all
from auditor.logs.cells.times import Has, day_name, read_time
from auditor.logs.events.hands import hands_of
from auditor.logs.stored_rows import load_rows
from auditor.notebook.cases import Case
from auditor.notebook.review_files import Reviews
from auditor.reports.case_wording import spans
from auditor.reports.presenting import Presenter, present
from auditor.results.audit import AskedRound, Audit, Dispute, Facts
from auditor.results.casebook import CaseStatus
from auditor.results.codes import Code
from auditor.results.findings import FINDINGS, FORMER_IDS, PLAIN_MESSAGE

_ABOUT_NO_ROUND = (Code.LOG_CHANGED, Code.ROUND_GAP, Code.UNREADABLE_ROW, Code.WALLET_ORPHAN)
_MOST_NAMED = 31
_PARTLY_REPAID = say("A part of the money for this has been put right since.")
_CLOSED = {
    CaseStatus.LOG_ERROR: say("The log is wrong here, and not the table. Nothing is owed for it."),
    CaseStatus.ACCEPTED: say("This was looked into, and is left as it was settled."),
    CaseStatus.CORRECTED: say("This has been put right since."),
}
MOST_DAYS = 7
"""A shoe or a player may tell rounds of one number apart, so that many days are searched."""


class Search(NamedTuple):
    """What someone looks for in a casebook."""

    wanted: Wanted
    day: date | None = None
    log: str | None = None
    """A log's name tells rounds apart where the logs name no tables."""


def look_up(folder: Path, search: Search, settings: Settings) -> Dispute:
    """Return the wanted round with its cases. The settings give only the language and aliases."""
    check_wanted(search.wanted)
    with open_to_read(folder) as book:
        found = rounds_that_fit(book, search, settings)
    return with_cases(find_round(found, search.wanted), folder, search.wanted, settings)


def round_of_case(case: Case, folder: Path, settings: Settings) -> Dispute | None:
    """Return the round that a case is about, or None if it is about no round that can be read."""
    finding = case.finding
    if not finding.get("round") or finding["code"] in _ABOUT_NO_ROUND:
        return None
    time = finding.get("time", "")
    at = time if read_time(time).has & Has.CLOCK else None
    wanted = Wanted(finding["round"], at, finding.get("table"), finding.get("shoe"))
    return look_up(folder, Search(wanted, date.fromisoformat(case.day), finding["file"]), settings)


def rounds_that_fit(book: Book, search: Search, settings: Settings) -> Audit:
    """Audit the stored logs that may hold the wanted rounds, and present the result."""

    def audit(wanted: Wanted) -> Audit:
        return _audit_days_with(book, search._replace(wanted=wanted), settings)

    return audit_wanted(audit, search.wanted, settings.aliases)


def _audit_days_with(book: Book, search: Search, settings: Settings) -> Audit:
    wanted, most = search.wanted, MOST_DAYS if search.wanted.shoe or search.wanted.player else 1
    holding = _days_with(
        book, wanted._replace(player=None), _days_to_search(book, wanted, search.day)
    )
    days = sorted(map(date.fromisoformat, holding))
    if not days:
        raise AuditError(
            say(
                "The casebook has no such round. Check its day, its table, and its time or number."
            ).about("day table at round")
        )
    if len(days) > _MOST_NAMED:
        raise AuditError(
            say("Such rounds were dealt on many days.").with_flag(
                "Say which day, with --day.", asks=["day"]
            )
        )
    if len(days) > most:
        raise AuditError(
            say("Such rounds were dealt on {days}.", days=spans(days)).with_flag(
                "Say which day, with --day.", asks=["day"]
            )
        )
    changes: dict[str, Any] = {"wanted": wanted, "aliases": settings.aliases}
    audited = AuditedDays(book, holding, {}, period=Period(days[0], days[-1]), **changes)
    logs = [each for each in audited.logs if holding & audited.days_of[each.number].keys()]
    files = [audited.files[each.number] for each in logs]
    showing = next((n for n in logs if audited.files[n.number].asked_for), logs[0])
    own = replace(
        showing.to_settings(), language=settings.language, staff_statistics=False, **changes
    )
    result = add_up(with_findings_in_order(files), {}, own, Reviews([], []))
    return present(replace(result, asked_for=_one_copy_of_each(result.asked_for, search.log)), own)


def _days_to_search(book: Book, wanted: Wanted, day: date | None) -> list[str]:
    if day:
        return [str(day)]
    if wanted.at and (moment := moment_named(wanted.at)).has & Has.DATE:
        # The small hours belong to the gaming day before.
        return [str(moment.on_the_clock.date() - timedelta(back)) for back in (0, 1)]
    days = [day for (day,) in book.rows("SELECT DISTINCT day FROM days ORDER BY day")]
    # The book does not list who played when, so a player alone is looked for in the last nights.
    return days if wanted.at or wanted.round is not None else days[-MOST_DAYS:]


def _days_with(book: Book, wanted: Wanted, among: list[str]) -> set[str]:
    """Return those of some gaming days on which the stored rows hold a wanted round."""
    logs, found = logs_that_count(book, among), set[str]()
    days = days_of(book, logs)
    for log in logs:
        tables = {table_key(each) for own in days[log.number].values() for each in own}
        if len(found) <= _MOST_NAMED and (
            wanted.table is None or table_key(wanted.table) in tables
        ):
            found |= {day or min(days[log.number]) for day in _days_in(book, log, wanted)}
            found &= set(among)
    return found


def _days_in(book: Book, log: RecordedLog, wanted: Wanted) -> Iterator[str]:
    if not (rows := rows_of(book.folder, log)):
        if (file := audit_stored(book.folder, log)).refusal:
            raise AuditError(
                say("A stored log cannot be audited again.\n{why}", why=refusals([file]))
            )
        rows = file.stored
    for packed in rows.logs:
        read = load_rows(log.name, packed, log.to_settings().reading)
        for cells in (part.load() for part in read.parts):
            if wanted.round is not None and read.log.has("round"):
                numbers = trim_all(read.log.layout.cells(cells, "round"))
                if not pc.any(pc.equal(numbers, wanted.round.strip())).as_py():
                    continue
            hands = hands_of(read.log, cells)
            days = gaming_days(hands, log.settings.day_starts)[asked_for(hands, wanted)]
            yield from map(day_name, set(days.tolist()))


def _one_copy_of_each(views: Sequence[Facts], log: str | None) -> list[Facts]:
    """Of a round whose bets stand in several files, keep the copy that shows the most hands.

    If the named log has any of the rounds, the other logs are left out.
    """
    views = [view for view in views if view["file"] == log] or views
    kept: list[Facts] = []
    shown: list[list[str]] = []
    for view in sorted(views, key=lambda view: -len(view["hands"])):
        if view["copies"] not in shown:
            kept.append(view)
            if view["copies"]:
                shown.append(view["copies"])
    return kept


def with_cases(dispute: Dispute, folder: Path, wanted: Wanted, settings: Settings) -> Dispute:
    """Return a dispute with the cases of its round, or only those that concern its guest."""
    round, ids = dispute.round, set(dispute.audit.findings["id"].to_pylist())
    days = dispute.audit.head.scorecards.gaming_day
    with open_to_read(folder) as book:
        cases = load_cases(book, *([days[0].name, days[-1].name] if days else []))
        stored = (
            ledgers_that_count(book, [day.name for day in days], LedgerKind.WALLET) if days else []
        )
        wallets = [read_stored(book, each) for each in stored]
    if wallets and not dispute.transactions:
        dispute = with_transactions(
            _with_wallets_cases(dispute, cases, settings), wallets, settings.aliases
        )
        ids = set(dispute.audit.findings["id"].to_pylist())
    of_round = [
        case
        for case in cases
        if not ids.isdisjoint([case.id, *case.finding.get(FORMER_IDS, ())])
        or is_of_round(case, round)
    ]
    records = case_records(of_round, settings.language, settings.aliases)
    own = [each for each in records if each["id"] in ids or _concerns(each, wanted)]
    if wanted.is_for_guest:
        by_id = {
            id: case for case in of_round for id in (*case.finding.get(FORMER_IDS, ()), case.id)
        }
        rows = dispute.audit.findings.to_pylist()
        rows = [_as_it_stands(row, by_id.get(row["id"]), settings) for row in rows]
        audit = replace(dispute.audit, findings=pa.Table.from_pylist(rows, FINDINGS))
        dispute = dispute._replace(audit=audit)
    return dispute._replace(cases=own)


def _with_wallets_cases(dispute: Dispute, cases: Sequence[Case], settings: Settings) -> Dispute:
    """Add the findings that an audit of the log alone does not show."""
    standing = (
        each for each in cases if not each.superseded_by and is_of_round(each, dispute.round)
    )
    rows = [each.finding for each in standing if each.finding["code"] == Code.WALLET_MISMATCH]
    shown = map(
        Presenter(settings.language, settings.aliases).findings,
        pa.Table.from_pylist(rows, FINDINGS).to_batches(),
    )
    findings = pa.concat_tables([dispute.audit.findings, pa.Table.from_batches(shown, FINDINGS)])
    return dispute._replace(audit=replace(dispute.audit, findings=findings))


def _as_it_stands(finding: dict[str, Any], case: Case | None, settings: Settings) -> dict[str, Any]:
    """Return a guest's finding, which must not promise him money once its case is closed."""
    if case and case.status in _CLOSED:
        message = settings.language.word(_CLOSED[case.status])
        return finding | {"status": case.status.value, "message": message, PLAIN_MESSAGE: None}
    if not (case and case.repaid):
        return finding
    finding |= {"message": settings.language.word(_PARTLY_REPAID), PLAIN_MESSAGE: None}
    if case.finding.get("difference") == finding["difference"]:
        return finding | {"repaid": to_text((case.repaid & case.found).total())}
    # A part repayment does not say which of several players received it, so no sum is promised.
    return finding | {"difference": None, "hands": []}


def is_of_round(case: Case, round: AskedRound) -> bool:
    """Return whether a case is of a round, although this audit of it may not show the finding."""
    finding = case.finding
    if finding.get("round") != round["round"]:
        return False
    tables = (table_key(each.get("table") or "") for each in (finding, round))
    names = fit(*tables) and fit(finding.get("shoe"), round["shoe"])
    # Without a table's name, another log's round of this number may be another table's.
    both_name_tables = finding.get("table") and round["table"]
    is_of_a_copy = any(place.startswith(finding["file"]) for place in round["copies"])
    is_placed = both_name_tables or is_of_a_copy or finding["file"] == round["file"]
    if not (names and is_placed):
        return False
    times = [read_time(each or "") for each in (finding.get("time"), round["time"])]
    return abs(times[0].seconds - times[1].seconds) <= NEAR


def _concerns(case: dict[str, Any], wanted: Wanted) -> bool:
    return any(
        wanted.seat in (None, bet["seat"]) and wanted.player in (None, bet["player"])
        for bet in case["hands"] or [case]
    )
