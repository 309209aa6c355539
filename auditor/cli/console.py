"""What one run of the command knows about itself, and how it speaks on standard error."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from auditor.phrases import Language, Phrase, say
from auditor.reports.safe import for_console

if TYPE_CHECKING:
    from auditor.results import Config

FINDINGS, CANNOT_AUDIT, INTERRUPTED = 1, 2, 130


@contextmanager
def reader_may_leave() -> Iterator[None]:
    """A reader that stops early, as `head` does, changes nothing in the verdict."""
    try:
        yield
        sys.stdout.flush()
    except OSError as error:
        # Windows calls a write to a closed pipe an invalid argument.
        if not isinstance(error, BrokenPipeError) and error.errno != errno.EINVAL:
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@dataclass
class Run:
    language: Language = Language.ENGLISH
    config: "Config | None" = None

    def note(self, phrase: Phrase) -> None:
        # Not wrapped: a mapping or a command in a message is meant to be copied.
        for line in self.language.word(phrase).split("\n"):
            print(for_console(line), file=sys.stderr)

    def give_up(self, why: Phrase) -> NoReturn:
        self.note(say("Error: {why}", why=why))
        sys.exit(CANNOT_AUDIT)

    def open_in_browser(self, page: Path) -> None:
        import webbrowser

        if not webbrowser.open(page.resolve().as_uri()):
            self.note(say("No browser could be started. Open {file} yourself.", file=page))
