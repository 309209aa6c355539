"""Record logs in a casebook, and report on them with the book's cases as their findings."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from auditor.audit.file import FileAudit, refusals
from auditor.audit.result import add_up, logs_in_order
from auditor.audit.run import Progress
from auditor.base.errors import AuditError, reason
from auditor.base.phrases import Phrase, joined
from auditor.base.vocabulary import LedgerKind
from auditor.book.audit_days import AuditedDays, audit_stored, audit_together
from auditor.book.cases import CaseKey, StoredFinding, import_notes, load_cases, standing_on
from auditor.book.ledgers import outcomes_on
from auditor.book.new_files import BookOptions, prepare_run
from auditor.book.record import Recorded, record, supersede_days
from auditor.book.recorded_logs import RecordedLog, all_days_of, ledgers_between, logs_numbered
from auditor.book.store import Book, open_to_read
from auditor.book.stored_logs import counts_in_full, summary_from_tallies, summary_of
from auditor.config.settings import Settings
from auditor.ledgers.reading import LedgerFile
from auditor.ledgers.run import as_reconciled
from auditor.notebook.cases import Case, as_reported
from auditor.notebook.review_files import Reviews, read_review_files
from auditor.results.audit import Audit
from auditor.results.bets import Spool, pack
from auditor.results.codes import Code
from auditor.results.findings import ADDRESS, FINDINGS, FORMER_IDS, with_unique_ids
from auditor.results.report import ReviewFile


def check_into_book(
    names: Sequence[str],
    ledgers: Sequence[LedgerFile],
    settings: Settings,
    options: BookOptions,
    reviewed: Sequence[str],
    progress: Progress,
) -> tuple[Audit, list[Phrase]]:
    """Record logs and then the notes in review files. Return the audit, and the refused rows.

    With no files, the stored logs of the settings' period are recorded anew.
    """
    review_files, rows = read_review_files(reviewed)
    skipped, refused = dict[str, Phrase](), list[Phrase]()
    if names or ledgers:
        with ExitStack() as stack:
            pending = prepare_run(logs_in_order(names), settings, options, progress, stack, ledgers)
            recorded, skipped = record(pending, options), pending.skipped
    else:
        recorded = supersede_days(settings, options)
    if review_files:
        _, remarks, refused = import_notes(options.folder, rows)
        recorded.remarks.extend(remarks)
    try:
        return report_on(recorded, settings, options.folder, skipped, review_files), refused
    except AuditError as error:
        raise AuditError(joined([reason(error), recorded.remarks[0]], "\n")) from error


def report_on(
    recorded: Recorded,
    settings: Settings,
    folder: Path,
    skipped: dict[str, Phrase],
    reviews: list[ReviewFile],
) -> Audit:
    """Return the audit of recorded logs under the user's settings, with the book's cases."""
    with open_to_read(folder) as book:
        files = [each.audit or _as_stored(book, each.log_as_named) for each in recorded.files]
        sharing = [
            each.log
            for each, file in zip(recorded.files, files, strict=True)
            if not counts_in_full(book, each.log, file)
        ]
        rows = _cases_on_rounds_of(book, recorded, sharing, files)
        files = _audited_for_report(book, recorded, files, settings, bool(sharing))
        if sharing and settings.list_bets:
            files = [replace(file, bets=[]) for file in files]
            files[0].bets.extend(_bets_that_count(book, recorded, settings))
        days = recorded.days | {day for day, _ in rows}
        cases = load_cases(book, min(days), max(days))
        days = set(filter(settings.period.includes, days))
        of_ledgers = {row.key for kind in LedgerKind for row in standing_on(book, days, kind)}
        held = {
            each.name: each.sha256
            for each in (
                *ledgers_between(book, min(recorded.days), max(recorded.days)),
                *recorded.ledgers,
            )
            if not each.replaced_by
        }
        outcomes = outcomes_on(book, days)
    cases = [each for each in cases if each.day in days]
    positions = {each.log.number: at for at, each in reversed(list(enumerate(recorded.files)))}
    shown = {
        case: positions.get(row.entry) for case in cases if (row := rows.get((case.day, case.id)))
    }
    first = recorded.files[0].log if recorded.files else recorded.ledgers[0]
    zone = settings.reading.timezone or first.to_settings().reading.timezone
    settings = replace(settings, reading=replace(settings.reading, timezone=zone))
    findings = [as_reported(case) for case in cases if (case.day, case.id) in of_ledgers]
    ledgers = as_reconciled(held, findings, outcomes)
    result = add_up(
        _with_cases(files, shown),
        skipped,
        settings,
        Reviews(reviews, []),
        ledgers._replace(notes=[]),
    )
    still_open = {"open_cases": sum(case.status.is_open for case in cases)}
    summary = result.head.summary.model_copy(update=still_open)
    # A brief report shows only the first notes, so what was recorded comes before the ledgers'.
    notes = [*result.head.notes, *recorded.remarks, *ledgers.notes]
    return replace(result, head=result.head.model_copy(update={"notes": notes, "summary": summary}))


def _as_stored(book: Book, log: RecordedLog) -> FileAudit:
    return summary_of(book, log) or summary_from_tallies(book, log)


def _cases_on_rounds_of(
    book: Book, recorded: Recorded, sharing: Sequence[RecordedLog], files: Sequence[FileAudit]
) -> dict[CaseKey, StoredFinding]:
    """Return the standing cases of the given files, and those of other copies of their rounds."""
    given = {each.log.number for each in recorded.files}
    if not sharing:
        return {row.key: row for row in standing_on(book, recorded.days) if row.entry in given}
    # A log that a longer export stands for keeps its cases until its day is next judged.
    days, audited = all_days_of(book, sharing), recorded.audited
    wanted = {row.entry for row in standing_on(book, days)} | {each.number for each in sharing}
    if not (audited and wanted <= {*audited.files, *audited.refused}):
        audited = AuditedDays(book, days, {}, logs_numbered(book, wanted))
    is_given, others = audited.copies_of(given), audited.sharing_with(given)
    has_unchecked = any(n.unchecked_bets.unaccepted for file in files for n in file.tallies)

    def is_on_a_copy(row: StoredFinding) -> bool:
        if row.entry not in others or row.code == Code.LOG_CHANGED:
            return False
        if row.code == Code.UNCHECKED_BET:
            return has_unchecked
        round = audited.round_of(row.entry, row.finding)
        return round is not None and bool(is_given[round])

    standing = standing_on(book, recorded.days | audited.days_reached())
    return {row.key: row for row in standing if row.entry in given or is_on_a_copy(row)}


def _bets_that_count(book: Book, recorded: Recorded, settings: Settings) -> Iterator[Spool]:
    """Yield the bets on the given logs' rounds, each from the copy that counts in the book."""
    given = [each.log for each in recorded.files]
    audited = AuditedDays(book, recorded.days, {}, given, period=settings.period, list_bets=True)
    is_wanted = audited.copies_of(each.number for each in given)
    for number, file in audited.files.items():
        addresses = audited.plan.rounds["address"][is_wanted & audited.rounds_of([number])]
        for part in (table for spool in file.bets for table in spool.tables()):
            yield Spool(pack(part.filter(pc.is_in(part[ADDRESS], pa.array(addresses)))))


def _audited_for_report(
    book: Book, recorded: Recorded, files: list[FileAudit], settings: Settings, may_share: bool
) -> list[FileAudit]:
    """Audit from their rows the files whose summaries do not hold what this report needs.

    The given files are merged with each other alone, since the report counts only their hands.
    """
    readable = {at: each for at, each in enumerate(recorded.files) if files[at].readings}
    numbers = [each.log.number for each in readable.values()]
    are_merged = len(numbers) > 1 and (may_share or len(set(numbers)) < len(numbers))
    needs_rows = are_merged or any(settings.report_needs.values())
    changes = dict(settings.report_needs, period=settings.period, check_gaps=settings.check_gaps)
    files = list(files)
    for at, file in readable.items():
        lacks_gaps = settings.check_gaps and not file.log.gaps_since
        if settings.period.is_limited or (not file.audit and (needs_rows or lacks_gaps)):
            files[at] = audit_stored(book.folder, file.log_as_named, arrival=0, **changes)
    if any(file.refusal for file in files):
        raise AuditError(refusals(files))
    if are_merged:
        logs = (each.log for each in readable.values())
        merged = audit_together(logs, [files[at] for at in readable], arrival=0, **changes)
        for at, file_audit in zip(readable, merged.files, strict=True):
            files[at] = file_audit
    return files


def _with_cases(files: Sequence[FileAudit], cases: Mapping[Case, int | None]) -> list[FileAudit]:
    """Give files the book's cases as their findings. Each comes with the file that it stands in.

    A log alone may show other findings than the book does, which knows every copy of its rounds.
    Where the two agree, the report points to the log that was just given.
    """
    left, by_id = dict(cases), defaultdict(list)
    for case in cases:
        for id in (case.id, *case.finding.get(FORMER_IDS, ())):
            by_id[id].append(case)
    rows: list[list[dict[str, Any]]] = [[] for _ in files]
    for file, of_file in zip(files, rows, strict=True):
        for own in with_unique_ids(pa.concat_tables(file.findings)).to_pylist():
            alike = (
                each for each in by_id[own["id"]] if each in left and _agree(each.finding, own)
            )
            if same := next(alike, None):
                del left[same]
                ids = {key: same.finding.get(key) for key in ("id", FORMER_IDS)}
                of_file.append(as_reported(replace(same, finding=own | ids)))
    for case, at in left.items():
        finding = as_reported(case)
        rows[-1 if at is None else at].append(
            finding if at is None else finding | {"file": files[at].file}
        )
    return [
        replace(file, findings=[pa.Table.from_pylist(sorted(own, key=_place), FINDINGS)])
        for file, own in zip(files, rows, strict=True)
    ]


def _place(finding: Mapping[str, Any]) -> tuple[object, ...]:
    """That a log was changed is said before all else."""
    place = (finding.get(key) or "" for key in ("file", "sheet", "line", "code", "id"))
    return finding["code"] != Code.LOG_CHANGED, *place


def _agree(stored: Mapping[str, Any], own: Mapping[str, Any]) -> bool:
    """Return whether two findings of one id list the same money, as a fuller copy may add bets."""
    stored_sums = [hand["difference"] for hand in stored["hands"]]
    own_sums = [hand["difference"] for hand in own["hands"]]
    return Counter(stored_sums) == Counter(own_sums)
