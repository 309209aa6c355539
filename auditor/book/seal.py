"""Seal a period: put its logs, terms, cases and report into one file that can be verified."""

import hashlib
import json
import os
import zipfile
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any, Literal

from auditor.base.errors import AuditError
from auditor.base.phrases import Language, say
from auditor.book.bags import BagWriter, portable_name
from auditor.book.entries import Entry, entries_between, entries_numbered
from auditor.book.listing import case_records
from auditor.book.loading import load_cases
from auditor.book.period import ReportScope, period_report
from auditor.book.registers import register_stored, sharing_with
from auditor.book.runs import RecordedRun, runs_by_number
from auditor.book.store import Book, file_mode, open_to_read
from auditor.book.stored_logs import copy_log
from auditor.config.privacy import Aliases
from auditor.reports import case_list, period_page
from auditor.reports.files import check_target, draft_of, explained
from auditor.results.report import Model, Tool
from auditor.version import VERSION

RUNS, CASES, REPORT, PAGE = (
    f"data/{name}" for name in ("runs.json", "cases.json", "report.json", "report.html")
)
TERMS_IN_FILES = {"rules": "data/rules", "mapping": "data/mappings"}
"""These terms of an entry stand in files of their own, which `check` can be given as they are."""
SEAL_VERSION = 1
KEEP_THE_DIGEST = say(
    "Write this SHA-256 on the signed page, and keep that page elsewhere. Without it, the seal "
    "proves nothing."
)


class SealedRuns(Model):
    """This is what a seal needs to make its period's part of the casebook anew."""

    format_version: Literal[1]
    tool: Tool
    language: Language
    house: str | None
    first_day: date
    last_day: date
    made: date
    staff_statistics: bool
    runs: list[RecordedRun]
    entries: list[dict[str, Any]]
    """Each is an `Entry`, with the path of a file in place of its rules and its mapping."""

    @property
    def scope(self) -> ReportScope:
        """The report is of these days."""
        return ReportScope(
            self.house, self.first_day, self.last_day, self.made, self.staff_statistics
        )


def path_of_log(entry: Entry) -> str:
    """Return where a log lies in a seal."""
    return f"data/logs/{entry.sha256}/{portable_name(entry.name)}"


def write_seal(folder: Path, scope: ReportScope, language: Language, path: Path) -> str:
    """Write the seal of a period into a new file, and return the file's SHA-256."""
    check_target(path, [], endings=[".zip"])
    _refuse_to_replace(path)
    # Stored logs never change, so the book need not be held while they are copied.
    with open_to_read(folder) as book:
        entries = _entries_for(book, scope)
        documents = dict(_documents(book, scope, language, entries))
    with explained(path), draft_of(path, file_mode(folder)) as draft:
        with draft.open("r+b") as file:
            with zipfile.ZipFile(file, "w") as archive:
                bag = BagWriter(archive, f"seal-{scope.first}-to-{scope.last}")
                for name, entry in {path_of_log(each): each for each in entries}.items():
                    with bag.open(name) as stream:
                        copy_log(folder, entry, stream)
                for name, content in documents.items():
                    bag.add(name, content)
                bag.finish(scope.made)
            file.flush()
            os.fsync(file.fileno())
            file.seek(0)
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        _refuse_to_replace(path)
        draft.replace(path)
    return sha256


def _refuse_to_replace(path: Path) -> None:
    if path.exists():
        raise AuditError(
            say("{file} exists, and a seal never replaces a file. Give it another name.", file=path)
        )


def _entries_for(book: Book, scope: ReportScope) -> list[Entry]:
    """Return the period's entries, and those that share rounds with them and so bear on them."""
    numbers = {each.number for each in entries_between(book, str(scope.first), str(scope.last))}
    if not numbers:
        raise AuditError(say("The casebook has no log for these days. Check --from and --to."))
    numbers |= sharing_with(book, (register_stored(book, number) for number in numbers))
    return sorted(entries_numbered(book, numbers), key=lambda entry: entry.number)


def _documents(
    book: Book, scope: ReportScope, language: Language, entries: list[Entry]
) -> Iterator[tuple[str, bytes]]:
    files: dict[tuple[str, str], str] = {}
    listed = [entry.model_dump(mode="json") for entry in entries]
    for terms in (each["terms"] for each in listed):
        for key, inside in TERMS_IN_FILES.items():
            if terms[key] is not None:
                terms[key] = files.setdefault((key, terms[key]), f"{inside}/{len(files) + 1}.toml")
    yield from ((path, text.encode()) for (_, text), path in files.items())

    cases = load_cases(book, str(scope.first), str(scope.last))
    numbers = {number for each in entries for number in (each.run, each.replaced_by)}
    sealed = SealedRuns(
        format_version=1,
        tool=Tool(name="bj-audit", version=VERSION),
        language=language,
        house=scope.house,
        first_day=scope.first,
        last_day=scope.last,
        made=scope.made,
        staff_statistics=scope.staff_statistics,
        runs=[run for number, run in runs_by_number(book).items() if number in numbers],
        entries=listed,
    )
    report = period_report(book, scope, language, Aliases())
    yield RUNS, json.dumps(sealed.model_dump(mode="json"), indent=2).encode()
    yield CASES, case_list.as_json(case_records(cases, language, Aliases()))
    yield REPORT, period_page.as_json(report)
    yield PAGE, period_page.as_html(report, language)
