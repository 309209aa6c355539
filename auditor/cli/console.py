"""Handle a command's messages, progress bar, signals and closed output streams."""

import errno
import io
import os
import signal
import sys
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NoReturn

from auditor.base.errors import AuditError
from auditor.base.phrases import Language, Phrase, say
from auditor.base.safe import for_console

if TYPE_CHECKING:
    from auditor.results.report import Config

HAS_FINDINGS, CANNOT_AUDIT, INTERRUPTED = 1, 2, 130


@contextmanager
def reader_may_leave() -> Iterator[None]:
    """Ignore a closed standard output, as after `| head`, so that the exit code is unchanged."""
    try:
        yield
        sys.stdout.flush()
    except OSError as error:
        _discard(sys.stdout)
        # Windows calls a write to a closed pipe an invalid argument.
        if not isinstance(error, BrokenPipeError) and error.errno != errno.EINVAL:
            raise AuditError(
                say(
                    "Standard output cannot be written: {cause}. Send it elsewhere.",
                    cause=error.strerror,
                )
            ) from error


def _discard(stream: IO[str]) -> None:
    """Point a stream at the null device, or Python's last flush would change the exit code."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


class Expendable:
    """Wraps standard error, so that its being full or closed does not change the exit code."""

    def __init__(self, stream: IO[str] | None) -> None:
        self._stream = stream or io.StringIO()

    def write(self, text: str) -> int:
        """Write and flush the text. If that fails, discard it and all later text."""
        try:
            self._stream.write(text)
            self._stream.flush()
        except OSError:
            _discard(self._stream)
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextmanager
def ended_like_ctrl_c() -> Iterator[None]:
    """Tidy up after SIGTERM and SIGHUP as after Ctrl-C, and end with the signal's exit code."""
    code = INTERRUPTED

    def interrupt(number: int, _: object) -> None:
        nonlocal code
        code = 128 + number
        # A second signal would break off the tidying up.
        signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    # A signal that is ignored, as under nohup, stays ignored.
    handled = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in handled:
        signal.signal(number, interrupt)
    try:
        yield
    except (KeyboardInterrupt, SystemExit) as stop:
        if isinstance(stop, SystemExit) and stop.code != INTERRUPTED:
            raise
        # All is tidied up by now; a plain exit would wait for threads to finish their parts.
        os._exit(code)
    finally:
        for number in handled:
            signal.signal(number, signal.SIG_DFL)


@dataclass
class Run:
    """Holds the language and config file of one command, and prints its messages."""

    language: Language = Language.ENGLISH
    config: "Config | None" = None
    named: Collection[str] = ()
    """The options that a flag or the config file has set, even to their defaults."""

    def note(self, phrase: Phrase) -> None:
        """Print a message on standard error."""
        # Lines are not wrapped, since a mapping or a command in a message is meant to be copied.
        for line in self.language.word(phrase).split("\n"):
            print(for_console(line), file=sys.stderr)

    def give_up(self, why: Phrase) -> NoReturn:
        """Print an error message, and exit with 2."""
        self.note(say("Error: {why}", why=why))
        sys.exit(CANNOT_AUDIT)

    def open_in_browser(self, page: Path | str) -> None:
        """Open a file or an address in a browser, or say that none could be started."""
        import webbrowser

        if not webbrowser.open(page.resolve().as_uri() if isinstance(page, Path) else page):
            self.note(say("No browser could be started. Open {file} yourself.", file=page))


QUIET_SECONDS = 1.0


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Yield a function that takes the share done. On a terminal, a slow run shows it as a bar."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    task, started = bar.add_task(title, total=1), time.monotonic()

    def show(done: float) -> None:
        bar.update(task, completed=done)
        if time.monotonic() - started >= QUIET_SECONDS:
            bar.start()

    try:
        yield show
    finally:
        if bar.live.is_started:
            bar.stop()
