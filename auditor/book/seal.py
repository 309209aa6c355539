"""Seal a period: put its logs, rules, cases and report into one file that can be verified."""

import hashlib
import json
import re
import zipfile
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any

from pydantic import Field

from auditor.base.errors import AuditError
from auditor.base.phrases import Language, say
from auditor.base.vocabulary import LedgerKind
from auditor.book.audit_days import AuditedDays, shifted
from auditor.book.bags import BagWriter, portable_name
from auditor.book.cases import case_records, findings_where, load_with_linked
from auditor.book.ledgers import REACH
from auditor.book.period import ReportScope, period_report
from auditor.book.recorded_logs import (
    NOT_IN_SEALS,
    RecordedLog,
    all_days_of,
    ledgers_between,
    logs_between,
    logs_numbered,
    logs_that_count,
    logs_where,
    runs_by_number,
    with_those_replaced,
    without_folders,
)
from auditor.book.store import Book, file_mode, open_to_read
from auditor.book.stored_logs import copy_log
from auditor.config.privacy import Aliases
from auditor.notebook.cases import Case
from auditor.reports import case_list, period_page
from auditor.reports.files import check_target, explained, whole_file
from auditor.results.casebook import CaseNote, RecordedRun
from auditor.results.report import Model, Tool
from auditor.version import VERSION

RUNS, CASES, REPORT, PAGE = (
    f"data/{name}" for name in ("runs.json", "cases.json", "report.json", "report.html")
)
SETTINGS_IN_FILES = {"rules": "data/rules", "mapping": "data/mappings"}
"""The audit settings that stand in files of their own, which `check` takes as they are."""
SEAL_VERSION = 2
KEEP_THE_DIGEST = say(
    "Write this SHA-256 on the signed page, and keep that page elsewhere. Without it, the seal "
    "proves nothing."
)


class SealedNote(CaseNote):
    """A note with the gaming day of its case, which may lie beyond the period."""

    day: str


class SealedGap(Model):
    """In a seal of format 1, a recorded log and a run that found a gap in it."""

    entry: int
    run: int


class SealedRuns(Model):
    """What a seal needs to make its period's part of the casebook anew."""

    format_version: int
    tool: Tool
    language: Language
    house: str | None
    first_day: date
    last_day: date
    made: date
    staff_statistics: bool
    runs: list[RecordedRun]
    entries: list[dict[str, Any]]
    """Each is a `RecordedLog`, with the path of a file in place of its rules and its mapping."""
    notes: list[SealedNote]
    gaps: list[SealedGap] = Field([], exclude=True)

    @property
    def scope(self) -> ReportScope:
        """What the sealed report covers."""
        return ReportScope(
            self.house, self.first_day, self.last_day, self.made, self.staff_statistics
        )


def path_of_log(log: RecordedLog) -> str:
    """Return where a log lies in a seal."""
    return f"data/logs/{log.sha256}/{portable_name(log.name)}"


def write_seal(folder: Path, scope: ReportScope, language: Language, path: Path) -> str:
    """Write the seal of a period into a new file, and return the file's SHA-256."""
    check_target(path, [], endings=[".zip"])
    _refuse_to_replace(path)
    # Stored logs never change, so the book need not be held while they are copied.
    with open_to_read(folder) as book:
        cases = load_with_linked(book, str(scope.first), str(scope.last))
        logs = _logs_for(book, scope, cases)
        documents = dict(_documents(book, scope, language, logs, cases))
    with (
        explained(path),
        whole_file(path, file_mode(folder), lambda: _refuse_to_replace(path)) as temporary,
        temporary.open("r+b") as file,
    ):
        with zipfile.ZipFile(file, "w") as archive:
            bag = BagWriter(archive, f"seal-{scope.first}-to-{scope.last}")
            for name, log in {path_of_log(each): each for each in logs}.items():
                with bag.open(name, log.sha256) as stream:
                    copy_log(folder, log, stream)
            for name, content in documents.items():
                bag.add(name, content)
            bag.finish(scope.made)
        file.seek(0)
        return hashlib.file_digest(file, "sha256").hexdigest()


def _refuse_to_replace(path: Path) -> None:
    if path.exists():
        raise AuditError(
            say("{file} exists, and a seal never replaces a file. Give it another name.", file=path)
        )


def _logs_for(book: Book, scope: ReportScope, cases: list[Case]) -> list[RecordedLog]:
    """Return the period's logs, and those that share rounds or bets and so bear on them."""
    numbers = {each.number for each in logs_between(book, str(scope.first), str(scope.last))}
    if not numbers:
        raise AuditError(
            say("The casebook has no log for these days.").with_flag("Check --from and --to.")
        )
    for kind, (before, after) in REACH.items():
        near = shifted(str(scope.first), -before), shifted(str(scope.last), after)
        numbers |= {each.number for each in ledgers_between(book, *near, kind)}
        if kind is LedgerKind.WALLET and ledgers_between(book, *near, kind):
            # Its transactions at the period's ends may belong to the rounds of the days beside it.
            numbers |= {each.number for each in logs_between(book, *near)}
    for case in cases:
        if not scope.includes(case.day):
            rows = findings_where(book, "day = ? AND id = ?", case.day, case.id)
            numbers |= {row.entry for row in rows}
    # A log is judged with all the others of its days, and with its copies on the days beside them.
    days = all_days_of(book, logs_numbered(book, numbers))
    numbers |= {each.number for day in days for each in logs_between(book, day, day)}
    edges = {day for day in days if not {shifted(day, -1), shifted(day, 1)} <= days}
    beside = logs_that_count(book, {shifted(day, step) for day in edges for step in (-1, 1)})
    if any(each.number not in numbers for each in beside):
        audited = AuditedDays(book, edges, {})
        with_gaps = {n.arrival for n in audited.logs if n.number in numbers and n.gaps_since}
        numbers |= audited.sharing_with(numbers)
        numbers |= {each.number for each in beside if each.arrival in with_gaps}
    # A log that was moved to another day stops counting only with the one that replaces it.
    runs = {each.replaced_by for each in logs_numbered(book, numbers)} - {None}
    later = (each for run in runs for each in logs_where(book, "run = ?", run))
    numbers |= {each.number for each in later if not numbers.isdisjoint(each.replaces)}
    return sorted(with_those_replaced(book, numbers), key=lambda log: log.number)


def _documents(
    book: Book, scope: ReportScope, language: Language, logs: list[RecordedLog], cases: list[Case]
) -> Iterator[tuple[str, bytes]]:
    """Yield each document with its path. None tells in which folders the user keeps files."""
    files: dict[tuple[str, str], str] = {}
    listed = [log.model_dump(mode="json", by_alias=True, exclude=NOT_IN_SEALS) for log in logs]
    for each in listed:
        each["name"] = without_folders(each["name"])
    for settings in (each["terms"] for each in listed):
        settings["rules_name"] = without_folders(settings["rules_name"])
        for key, inside in SETTINGS_IN_FILES.items():
            if settings[key] is not None:
                settings[key] = files.setdefault(
                    (key, settings[key]), f"{inside}/{len(files) + 1}.toml"
                )
    yield from ((path, text.encode()) for (_, text), path in files.items())

    numbers = {n for each in logs for n in (each.run, each.replaced_by, each.gaps_since)}
    sealed = SealedRuns(
        format_version=SEAL_VERSION,
        tool=Tool(name="bj-audit", version=VERSION),
        language=language,
        house=scope.house,
        first_day=scope.first,
        last_day=scope.last,
        made=scope.made,
        staff_statistics=scope.staff_statistics,
        runs=[run for number, run in runs_by_number(book).items() if number in numbers],
        entries=listed,
        notes=[SealedNote(**dict(note), day=case.day) for case in cases for note in case.notes],
    )
    records = case_records(
        [each for each in cases if scope.includes(each.day)], language, Aliases()
    )
    report = period_report(book, scope, language, Aliases())
    named = [each.model_copy(update={"file": without_folders(each.file)}) for each in report.logs]
    report = report.model_copy(update={"logs": named})
    yield RUNS, json.dumps(sealed.model_dump(mode="json"), indent=2).encode()
    yield CASES, case_list.as_json(_with_short_names(records, logs))
    yield REPORT, period_page.as_json(report)
    yield PAGE, period_page.as_html(report, language)


def _with_short_names(
    records: list[dict[str, Any]], logs: list[RecordedLog]
) -> list[dict[str, Any]]:
    """Return cases without the folders of the logs that they stand in, or that they speak of."""
    longest_first = sorted({each.name for each in logs}, key=len, reverse=True)
    names = re.compile("|".join(map(re.escape, longest_first)))
    return [
        each
        | {
            "file": without_folders(each["file"]),
            "message": names.sub(lambda name: without_folders(name[0]), each["message"]),
        }
        for each in records
    ]
