"""Verify a seal: check its hashes, record its logs in a new casebook, and compare the two."""

import hashlib
import json
import re
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from packaging.version import Version

from auditor.audit.file import FileAudit, refusals
from auditor.base.errors import AuditError, reason
from auditor.base.phrases import Phrase, When, joined, say
from auditor.book.audit_days import audit_original, days_in, unpacked
from auditor.book.bags import BagReader, no_seal, open_bag
from auditor.book.cases import CaseKey, case_records, load_cases
from auditor.book.ledgers import days_changed_by, days_in_ledger, read_stored, update_ledger_cases
from auditor.book.period import period_report
from auditor.book.recorded_logs import NOT_IN_SEALS, RecordedLog, add_log, logs_numbered
from auditor.book.seal import (
    CASES,
    PAGE,
    REPORT,
    RUNS,
    SEAL_VERSION,
    SETTINGS_IN_FILES,
    SealedRuns,
    path_of_log,
)
from auditor.book.store import Book, open_book
from auditor.book.stored_logs import store_log, store_rows
from auditor.book.update_cases import look_for_gaps, update_cases
from auditor.config.privacy import Aliases
from auditor.logs.cells.times import TZDATA
from auditor.reports import period_page
from auditor.reports.case_wording import span
from auditor.results.casebook import PeriodReport
from auditor.version import VERSION

# The period before is not in the seal, and a later version of the tool names itself.
_NOT_COMPARED = ("rates_before", "counts_before", "days_without_ledger", "tool")
_IN_WORDS = ("message", "not_checked", "unverified")

_Cases = Mapping[CaseKey, Mapping[str, Any]]


class Comparison(NamedTuple):
    """Compares sealed documents with new ones as plain JSON, which no later model can refuse.

    Another version may add keys, and word its sentences otherwise.
    """

    is_same_version: bool

    def of_cases(self, sealed: _Cases, found: _Cases) -> Iterator[Phrase]:
        """Yield each case that only one side has, or that differs."""
        for key in sorted(sealed.keys() | found.keys()):
            one, other = sealed.get(key), found.get(key)
            facts = {"day": When(key[0]), "id": key[1], "code": (other or one or {}).get("code")}
            if one is None:
                yield say(
                    "The logs show {id} ({code}, {day}), which the seal does not list.", **facts
                )
            elif other is None:
                yield say(
                    "The seal lists {id} ({code}, {day}), which the logs do not show.", **facts
                )
            elif keys := ", ".join(self._other_keys(one, other)):
                yield say("The case {id} ({code}, {day}) differs in: {keys}.", **facts, keys=keys)

    def of_reports(self, sealed: Mapping[str, Any], found: Mapping[str, Any]) -> Iterator[Phrase]:
        """Yield the sentence that names the keys in which two reports differ, if there are any."""
        sealed, found = map(_without_other_periods, (sealed, found))
        if keys := ", ".join(
            key for key in self._other_keys(sealed, found) if key not in _NOT_COMPARED
        ):
            yield say("The report does not follow from the logs and notes, in: {keys}.", keys=keys)

    def _other_keys(self, sealed: Mapping[str, Any], found: Mapping[str, Any]) -> list[str]:
        if self.is_same_version:
            keys = list({**sealed, **found})
        else:
            keys = [key for key in sealed if key not in _IN_WORDS]
        return [
            key
            for key in keys
            if key not in sealed or key not in found or not self._agree(sealed[key], found[key])
        ]

    def _agree(self, sealed: object, found: object) -> bool:
        if isinstance(sealed, dict) and isinstance(found, dict):
            return not self._other_keys(sealed, found)
        if isinstance(sealed, list) and isinstance(found, list):
            return len(sealed) == len(found) and all(map(self._agree, sealed, found))
        return sealed == found


def _without_other_periods(report: Mapping[str, Any]) -> Mapping[str, Any]:
    """A seal does not hold the logs of the period before, from which some tables are known."""
    if "tables" not in report:
        return report
    return {**report, "tables": [each for each in report["tables"] if each["days_received"]]}


class Verification(NamedTuple):
    """The result of verifying a seal."""

    sha256: str
    differences: list[Phrase]
    sealed: SealedRuns | None = None
    """None if a hash did not hold."""
    earlier_version: str | None = None
    """The earlier version that made the audit, if every hash holds and only the audit differs."""
    other_tzdata: str | None = None
    """Likewise, the other time zone data that the audit was made with."""

    @property
    def is_unchanged(self) -> bool:
        """Whether nothing shows that the seal has been altered."""
        return not self.differences or bool(self.earlier_version or self.other_tzdata)

    def lines(self, digest_given: bool) -> Iterator[Phrase]:
        """Yield the verdict in words, and what differs."""
        if not (self.is_unchanged and self.sealed):
            yield say("ALTERED: the seal is not as it was made.")
        elif self.earlier_version:
            yield say(
                "UNCHANGED: every hash holds. But version {earlier} made the audit, and version "
                "{version} now finds otherwise.",
                earlier=self.earlier_version,
                version=VERSION,
            )
        elif self.other_tzdata:
            yield say(
                "UNCHANGED: every hash holds. But the audit was made with tzdata {sealed}, and "
                "with {installed} it now finds otherwise. To be sure, install that version.",
                sealed=self.other_tzdata,
                installed=TZDATA,
            )
        else:
            yield say(
                "UNCHANGED: every hash holds, and a new audit gives the same cases and report for "
                "{days}.",
                days=span(self.sealed.first_day, self.sealed.last_day),
            )
        yield from (joined(["-", each]) for each in self.differences)
        yield joined(["SHA-256", self.sha256])
        if self.is_unchanged and not digest_given:
            yield say(
                "Compare this with the signed page, or pass that with --digest. Anyone can make a "
                "new seal from other logs and notes."
            )


def verify_seal(path: Path, digest: str | None) -> Verification:
    """Return what differs in a seal. Refuse a file that is none."""
    expected = digest and "".join(digest.split()).lower()
    if expected is not None and not re.fullmatch(r"[0-9a-f]{64}", expected):
        raise AuditError(say("--digest takes the 64 digits and letters that `book seal` printed."))
    try:
        stream = path.open("rb")
    except OSError as error:
        raise AuditError(
            say(
                "{file} cannot be opened: {cause}. Check its path and your access to it.",
                file=path,
                cause=error.strerror,
            )
        ) from error
    with stream:
        sha256 = hashlib.file_digest(stream, "sha256").hexdigest()
        if expected in (None, sha256):
            with open_bag(stream) as bag:
                return _verified(bag, sha256)
        differences = [say("The file's SHA-256 is {sha256}, and not the one given.", sha256=sha256)]
        try:
            with open_bag(stream) as bag:
                differences += bag.faults()
        except AuditError as error:
            differences.append(reason(error))
        return Verification(sha256, differences)


def _verified(bag: BagReader, sha256: str) -> Verification:
    if faults := list(bag.faults()):
        return Verification(sha256, faults)
    with _as_document(RUNS):
        content = json.loads(bag.read(RUNS))
        if content["format_version"] > SEAL_VERSION:
            raise AuditError(_NEWER)
        sealed = SealedRuns.model_validate(content)
        logs = [_log_of(each, bag, sealed) for each in sealed.entries]
        versions = sorted({sealed.tool.version, *(run.version for run in sealed.runs)}, key=Version)
    if faults := list(_payload_faults(bag, sealed, logs)):
        return Verification(sha256, faults)
    with _as_document(CASES):
        listed = json.loads(bag.read(CASES))["cases"]
        cases = {(str(each["day"]), str(each["id"])): dict(each) for each in listed}
    with _as_document(REPORT):
        report = dict(json.loads(bag.read(REPORT)))
        page_is_changed = sealed.tool.version == VERSION and not _page_follows(bag, sealed)
    comparison = Comparison(is_same_version=versions == [VERSION])
    differences = list(_differences(bag, sealed, logs, cases, report, comparison))
    if page_is_changed or len(cases) < len(listed):
        changed = say("{file} has been changed.", file=PAGE if page_is_changed else CASES)
        return Verification(sha256, [*differences, changed], sealed)
    if differences and Version(versions[-1]) > Version(VERSION):
        raise AuditError(_NEWER)
    is_older = differences and Version(versions[0]) < Version(VERSION)
    # A country may change its clocks, which moves rounds to other gaming days.
    tzdata = {each.settings.tzdata for each in logs if each.settings.timezone not in (None, "UTC")}
    tzdata.discard(TZDATA)
    other_tzdata = min(filter(None, tzdata), default=None) if differences else None
    return Verification(
        sha256, differences, sealed, versions[0] if is_older else None, other_tzdata
    )


_NEWER = say("This seal was made by a newer bj-audit. Verify it with that version.")


def _page_follows(bag: BagReader, sealed: SealedRuns) -> bool:
    """Return whether the page shows the report. Only the version that made it can tell."""
    report = PeriodReport.model_validate_json(bag.read(REPORT))
    return period_page.as_html(report, sealed.language) == bag.read(PAGE)


@contextmanager
def _as_document(path: str) -> Iterator[None]:
    """Explain whatever a document makes its parser or its model raise."""
    try:
        yield
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise AuditError(no_seal(say("{file} cannot be read", file=path))) from error


def _log_of(listed: dict[str, Any], bag: BagReader, sealed: SealedRuns) -> RecordedLog:
    settings = dict(listed["terms"])
    for key in SETTINGS_IN_FILES:
        settings[key] = settings[key] and bag.read(settings[key]).decode()
    found_gaps = (gap.run for gap in sealed.gaps if gap.entry == listed["number"])
    own = {key: listed[key] for key in listed.keys() - NOT_IN_SEALS}
    return RecordedLog.model_validate(
        {"gaps_since": min(found_gaps, default=None)} | own | {"terms": settings}
    )


def _payload_faults(
    bag: BagReader, sealed: SealedRuns, logs: Sequence[RecordedLog]
) -> Iterator[Phrase]:
    """Yield what differs from the list of runs, which a forger must rewrite beside the manifest."""
    paths = {path_of_log(log): log.sha256 for log in logs}
    for path, sha256 in paths.items():
        if path not in bag:
            yield say("{file} is missing.", file=path)
        elif bag.copy(path) != sha256:
            yield say("{file} has been changed.", file=path)
    files = {each["terms"][key] for each in sealed.entries for key in SETTINGS_IN_FILES}
    for path in sorted(bag.payload - {RUNS, CASES, REPORT, PAGE, *paths, *files}):
        yield say("{file} has been added.", file=path)


def _differences(
    bag: BagReader,
    sealed: SealedRuns,
    logs: Sequence[RecordedLog],
    cases: Mapping[CaseKey, dict[str, Any]],
    report: dict[str, Any],
    comparison: Comparison,
) -> Iterator[Phrase]:
    scope, language = sealed.scope, sealed.language
    with (
        TemporaryDirectory(prefix="bj-audit-") as scratch,
        open_book(Path(scratch, "book"), create=True) as book,
        _as_document(RUNS),
    ):
        try:
            with book.transaction(writing=True):
                _repeat_runs(book, bag, sealed, logs)
        except AuditError as error:
            yield reason(error)
            return
        found = case_records(
            load_cases(book, str(scope.first), str(scope.last)), language, Aliases()
        )
        again = period_report(book, scope, language, Aliases()).model_dump(mode="json")
    yield from comparison.of_cases(cases, {(each["day"], each["id"]): each for each in found})
    yield from comparison.of_reports(report, again)


def _repeat_runs(
    book: Book, bag: BagReader, sealed: SealedRuns, logs: Sequence[RecordedLog]
) -> None:
    """Record the sealed logs in an empty book, run by run, and add the sealed notes."""
    try:
        for run in sealed.runs:
            book.insert("runs", [run.model_dump()])
            new = [each for each in logs if each.run == run.number]
            alone = {n.number: _add(book, bag, n) for n in new if not n.settings.ledger}
            ledgers = [_add_ledger(book, bag, each) for each in new if each.settings.ledger]
            days = days_changed_by(book, ledgers)
            if alone:
                days |= update_cases(
                    book, run.number, logs_numbered(book, alone), alone
                ).audited.days
            update_ledger_cases(book, run.number, days)
            if asked := [each.number for each in logs if each.run < run.number == each.gaps_since]:
                look_for_gaps(book, run.number, logs_numbered(book, asked), {})
        found = {tuple(row) for row in book.rows("SELECT day, id FROM findings")}
        notes = (note.model_dump() for note in sealed.notes if (note.day, note.id) in found)
        book.insert("notes", notes)
        if book.rows("PRAGMA foreign_key_check"):
            raise sqlite3.IntegrityError
    except (sqlite3.IntegrityError, OverflowError) as error:
        raise AuditError(say("The seal's runs or notes contradict each other.")) from error


def _add(book: Book, bag: BagReader, sealed: RecordedLog) -> FileAudit:
    """Add a sealed log to a book as its run found it, and return its audit."""
    gaps_since = sealed.run if sealed.gaps_since == sealed.run else None
    log = sealed.model_copy(update={"replaced_by": None, "gaps_since": gaps_since})
    file = audit_original(log, partial(bag.copy, path_of_log(log)))
    if file.refusal:
        raise AuditError(say("A stored log cannot be audited again.\n{why}", why=refusals([file])))
    add_log(book, log.model_copy(update=store_rows(book.folder, file)), days_in(file))
    return file


def _add_ledger(book: Book, bag: BagReader, sealed: RecordedLog) -> RecordedLog:
    log = sealed.model_copy(update={"replaced_by": None})
    with unpacked(log, partial(bag.copy, path_of_log(log))) as source:
        store_log(book.folder, source, log.sha256)
    add_log(book, log, days_in_ledger(read_stored(book, log)))
    return log
