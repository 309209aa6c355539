"""Take dropped files into the casebook one after another, or work out what must be asked first."""

import os
import shutil
import threading
import traceback
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from queue import SimpleQueue
from typing import IO, NamedTuple

import pyarrow.compute as pc
from flask import current_app

from auditor.audit.result import ZONE_NOT_NAMED, logs_in_order
from auditor.base.errors import AuditError, broke_off, reason
from auditor.base.phrases import Language, Phrase, from_json, joined, say
from auditor.base.vocabulary import Basis
from auditor.book.cases import import_notes
from auditor.book.check import report_on
from auditor.book.new_files import BookOptions, PendingRun, prepare_run
from auditor.book.record import record
from auditor.book.store import Answers, remember, remembered_in
from auditor.config.options import ReadingFlags
from auditor.config.settings import read_day
from auditor.desk.columns import Preview, likeness_of, preview_of
from auditor.desk.pages import Desk
from auditor.desk.questions import QUESTIONS, as_flags, questions_raised_by, worth_remembering
from auditor.ledgers.run import as_ledger
from auditor.logs.cells.flaws import Flaw
from auditor.logs.files.discovery import FoundLogs, no_log_found
from auditor.logs.files.own_reports import is_own_report
from auditor.notebook.review_files import NoteRow, read_note_rows
from auditor.notebook.reviewing import Imported
from auditor.reports.files import explained
from auditor.results.audit import Audit
from auditor.results.codes import Code

_STILL_UNCLEAR = say("With this answer the log cannot be read. Change it, or export the log again.")
_OTHER_PAYOUTS = say("The payouts do not fit the answer that was given for a log like this one.")
_ASKED_AGAIN = say("These answers were given for a log like this one. Check that they hold.")


class OpenQuestion(NamedTuple):
    """Why a file is not recorded, and the flags whose answers may change that."""

    why: Phrase
    flags: Sequence[str] = ()
    preview: Preview | None = None


@dataclass(eq=False)
class Upload:
    """A dropped file, which is at work until it has an audit, notes or an open question."""

    number: int
    name: str
    """The name that the browser gave. It is shown and recorded, and never used as a path."""
    path: Path
    layout: str | None = None
    answers: Answers = field(default_factory=dict)
    """Those given for this very file, which go before those that are remembered."""
    applied: Answers = field(default_factory=dict)
    progress: float = 0
    days: dict[str, str] = field(default_factory=dict)
    """The filter for the cases of the nights that the file has brought."""
    question: OpenQuestion | None = None
    audit: Audit | None = None
    notes: Imported | None = None

    @property
    def is_at_work(self) -> bool:
        """Return whether the file waits for its turn, or is being audited."""
        return not (self.question or self.audit or self.notes)


def take_in(upload: Upload, desk: Desk) -> Audit | Imported | OpenQuestion:
    """Record a log, or the notes of a filled-in report, as `check --book` does."""
    if (rows := _notes_in(upload)) is not None:
        return import_notes(desk.folder, rows)
    found = _logs_in(upload)
    likeness = likeness_of(found.files, desk.options.reading)
    upload.layout = likeness.layout if likeness else None
    known = remembered_in(desk.folder).get(upload.layout or "")
    remembered = worth_remembering(known.answers if known else {})
    if desk.options.timezone:
        remembered.pop("timezone", None)
    # Whoever corrects a night may be correcting one of these very answers.
    needs_a_look = upload.answers.get("supersede") or (likeness and not likeness.is_certain)
    if needs_a_look and remembered.keys() - upload.answers.keys():
        upload.applied = remembered | upload.answers
        return _ask(upload, found, desk, _ASKED_AGAIN)
    at_once = {flag: each for flag, each in remembered.items() if not QUESTIONS[flag].is_detected}
    upload.applied = at_once | upload.answers
    while isinstance(outcome := _attempt(upload, found, desk), OpenQuestion):
        unanswered = set(outcome.flags) - upload.applied.keys()
        answerable = unanswered & remembered.keys()
        if not answerable:
            return outcome
        upload.applied |= {flag: remembered[flag] for flag in answerable}
    if upload.layout and (lasting := remembered | worth_remembering(upload.answers)):
        remember(desk.folder, upload.layout, upload.name, lasting)
    return outcome


def _attempt(upload: Upload, found: FoundLogs, desk: Desk) -> Audit | OpenQuestion:
    try:
        return _record(upload, found, desk)
    except AuditError as error:
        why = reason(error)
        raised = questions_raised_by(why)
        if raised and all(flag in upload.answers for flag in raised):
            why = joined([_STILL_UNCLEAR, why], "\n")
        return _ask(upload, found, desk, why)


def _ask(upload: Upload, found: FoundLogs, desk: Desk, why: Phrase) -> OpenQuestion:
    """Return the questions that a message raises.

    The questions that have an answer already are asked again, since a wrong one may be the cause.
    """
    flags = list(dict.fromkeys([*questions_raised_by(why), *upload.applied]))
    reading = ReadingFlags(encoding=upload.applied.get("encoding")).laid_over(desk.options.reading)
    preview = preview_of(found.files[0], reading) if {"mapping", "sheet"} & set(flags) else None
    return OpenQuestion(why, flags, preview)


def _record(upload: Upload, found: FoundLogs, desk: Desk) -> Audit | OpenQuestion:
    def advance(done: float) -> None:
        upload.progress = done

    answers = upload.applied
    reading = as_flags(answers).laid_over(desk.options.reading)
    # The language plays no part until the audit is presented.
    settings = desk.options.settings(Language.ENGLISH, desk.config, reading)
    day, supersede = (answers.get(flag) or None for flag in ("day", "supersede"))
    options = BookOptions(desk.folder, read_day(day), supersede)
    with ExitStack() as stack:
        ledgers = {
            file: ledger for file in found.files if (ledger := as_ledger(file, desk.options))
        }
        found = found._replace(files=[file for file in found.files if file not in ledgers])
        pending = prepare_run(found, settings, options, advance, stack, list(ledgers.values()))
        if "payout" in answers.keys() - upload.answers.keys() and _belies_its_payouts(pending):
            return OpenQuestion(_OTHER_PAYOUTS, ["payout"])
        for question in _before_recording(pending):
            if any(flag not in answers for flag in question.flags):
                return question
        recorded = record(pending, options)
        upload.days = {"from": min(recorded.days), "to": max(recorded.days)}
        audit = report_on(recorded, settings, desk.folder, pending.skipped, [])
    # The findings are in the book, and the verdict needs only the head.
    return replace(audit, findings=audit.findings.schema.empty_table())


def _belies_its_payouts(pending: PendingRun) -> bool:
    """A short log proves nothing to the command, but is enough to doubt a remembered answer."""
    basis = pending.settings.reading.payout or Basis.NET
    for evidence in (tally.basis for file in pending.files for tally in file.tallies):
        has_stray_signs = evidence.negative_payouts and basis is not Basis.NET
        if has_stray_signs or max(evidence.fits.values(), default=0) > evidence.fits[basis]:
            return True
    return False


def _before_recording(pending: PendingRun) -> Iterator[OpenQuestion]:
    """Yield the questions on what the command would record, and only report."""
    for file in pending.files:
        if not pending.settings.reading.timezone and file.has_zones:
            yield OpenQuestion(ZONE_NOT_NAMED, questions_raised_by(ZONE_NOT_NAMED))
        for findings in file.findings:
            unreadable = findings.filter(pc.field("code") == Code.UNREADABLE_ROW.value)
            for message in map(from_json, pc.unique(unreadable["message"]).to_pylist()):
                # A casebook stores this message by its template, so that is its name for good.
                if message.template == Flaw.NO_ROUND.explanation.template:
                    why = say("Column {column} is empty.", column=message.facts["column"])
                    yield OpenQuestion(why, ["fill-down"])


def _notes_in(upload: Upload) -> list[NoteRow] | None:
    """Return the filled-in rows of a report, or None if the file is no report."""
    try:
        rows = read_note_rows(str(upload.path)).rows
    except AuditError:
        if is_own_report(upload.path):
            raise
        return None
    return None if rows is None else [row._replace(file=upload.name) for row in rows]


def _logs_in(upload: Upload) -> FoundLogs:
    """Return the file, or the members of a zip, under the name that the user knows."""

    def renamed(name: str) -> str:
        return upload.name + name.removeprefix(str(upload.path))

    try:
        files, skipped = logs_in_order([str(upload.path)])
    except AuditError as error:
        raise AuditError(no_log_found([upload.name])) from error
    return FoundLogs(
        [file._replace(copy_of=renamed(file.name)) for file in files],
        {renamed(name): why for name, why in skipped.items()},
    )


class Inbox:
    """The files that were dropped since the desk was started."""

    def __init__(self, desk: Desk) -> None:
        self._desk, self._numbers, self._lock = desk, count(1), threading.Lock()
        self._queue: SimpleQueue[Upload] = SimpleQueue()
        self.uploads: dict[int, Upload] = {}
        # A run is recorded whole or not at all, so ending the desk need not wait for this thread.
        threading.Thread(target=self._work, daemon=True).start()

    @property
    def waiting(self) -> int:
        """The number of files that are not recorded, and wait for someone."""
        return sum(bool(upload.question) for upload in list(self.uploads.values()))

    def add(self, name: str, content: IO[bytes], answers: Answers) -> None:
        """Keep a file, and give it its turn."""
        number = next(self._numbers)
        upload = Upload(number, name, self._desk.scratch / f"upload-{number}", answers=answers)
        with explained(upload.path), upload.path.open("wb") as file:
            shutil.copyfileobj(content, file)
        self.uploads[number] = upload
        self._queue.put(upload)

    def answer(self, upload: Upload, answers: Answers) -> None:
        """Try a waiting file again, and the others of its layout that were asked the same."""
        lasting = worth_remembering(answers)
        with self._lock:
            for each in list(self.uploads.values()):
                is_alike = upload.layout and each.layout == upload.layout
                if each.question and each is upload:
                    self._try_again(each, answers)
                elif each.question and is_alike and lasting.keys() & set(each.question.flags):
                    self._try_again(each, lasting)

    def _try_again(self, upload: Upload, answers: Answers) -> None:
        upload.answers |= answers
        upload.question, upload.progress = None, 0
        self._queue.put(upload)

    def remove(self, upload: Upload) -> None:
        """Take a file off the list, unless it is being audited. The casebook stays as it is."""
        with self._lock:
            if not upload.is_at_work:
                self.uploads.pop(upload.number, None)
                upload.path.unlink(missing_ok=True)

    def _work(self) -> None:
        while True:
            upload = self._queue.get()
            outcome = self._outcome_of(upload)
            if isinstance(outcome, OpenQuestion):
                upload.question = outcome
                continue
            with suppress(OSError):
                upload.path.unlink()
            if isinstance(outcome, Imported):
                upload.notes = outcome
            else:
                upload.audit = outcome

    def _outcome_of(self, upload: Upload) -> Audit | Imported | OpenQuestion:
        try:
            return take_in(upload, self._desk)
        except AuditError as error:
            return OpenQuestion(reason(error))
        except Exception as error:  # It costs this file, and the others still get their turn.
            if os.environ.get("BJ_AUDIT_DEBUG"):
                traceback.print_exc()
            return OpenQuestion(broke_off(f"{type(error).__name__}: {error}"))


def this_inbox() -> Inbox:
    """Return the inbox of the desk that the current request has come to."""
    inbox: Inbox = current_app.extensions["inbox"]
    return inbox
