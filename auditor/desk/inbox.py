"""Keep the dropped files, and take them into the casebook one after another."""

import os
import shutil
import threading
import traceback
from contextlib import suppress
from itertools import count
from queue import SimpleQueue
from typing import IO

from flask import current_app

from auditor.base.errors import AuditError, broke_off, reason
from auditor.book.answers import Answers
from auditor.desk.questions import worth_remembering
from auditor.desk.state import Desk
from auditor.desk.uploads import Halt, Upload, take_in
from auditor.notebook.imports import Imported
from auditor.reports.files import explained
from auditor.results.audit import Audit


class Inbox:
    """This holds the files that were dropped since the desk was started."""

    def __init__(self, desk: Desk) -> None:
        self._desk, self._numbers, self._lock = desk, count(1), threading.Lock()
        self._queue: SimpleQueue[Upload] = SimpleQueue()
        self.uploads: dict[int, Upload] = {}
        # A run is recorded whole or not at all, so ending the desk need not wait for this thread.
        threading.Thread(target=self._work, daemon=True).start()

    @property
    def halted(self) -> int:
        """So many files are not recorded, and wait for someone."""
        return sum(bool(upload.halt) for upload in list(self.uploads.values()))

    def add(self, name: str, content: IO[bytes], answers: Answers) -> None:
        """Keep a file, and give it its turn."""
        number = next(self._numbers)
        upload = Upload(number, name, self._desk.scratch / f"upload-{number}", answers=answers)
        with explained(upload.path), upload.path.open("wb") as file:
            shutil.copyfileobj(content, file)
        self.uploads[number] = upload
        self._queue.put(upload)

    def answer(self, upload: Upload, answers: Answers) -> None:
        """Try a halted file again, and the others of its layout that were asked the same."""
        lasting = worth_remembering(answers)
        with self._lock:
            for each in list(self.uploads.values()):
                is_alike = upload.layout and each.layout == upload.layout
                if each.halt and each is upload:
                    self._try_again(each, answers)
                elif each.halt and is_alike and lasting.keys() & set(each.halt.flags):
                    self._try_again(each, lasting)

    def _try_again(self, upload: Upload, answers: Answers) -> None:
        upload.answers |= answers
        upload.halt, upload.progress = None, 0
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
            if isinstance(outcome, Halt):
                upload.halt = outcome
                continue
            with suppress(OSError):
                upload.path.unlink()
            if isinstance(outcome, Imported):
                upload.notes = outcome
            else:
                upload.audit = outcome

    def _outcome_of(self, upload: Upload) -> Audit | Imported | Halt:
        try:
            return take_in(upload, self._desk)
        except AuditError as error:
            return Halt(reason(error))
        except Exception as error:  # It costs this file, and the others still get their turn.
            if os.environ.get("BJ_AUDIT_DEBUG"):
                traceback.print_exc()
            return Halt(broke_off(f"{type(error).__name__}: {error}"))


def this_inbox() -> Inbox:
    """Return the inbox of the desk that the current request has come to."""
    inbox: Inbox = current_app.extensions["inbox"]
    return inbox
