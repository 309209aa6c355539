"""Write report files: whole or not at all, and never over a log."""

import os
import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import IO

from auditor.errors import AuditError
from auditor.phrases import say
from auditor.results import Audit

# Imported on demand: a run should not pay for the libraries of formats that it does not write.
_WRITERS = {".json": "json_report"}


def writer(ending: str) -> Callable[[Audit, IO[bytes]], None]:
    module = import_module(f"auditor.reports.{_WRITERS[ending]}")
    write: Callable[[Audit, IO[bytes]], None] = module.write
    return write


def check_target(path: Path, inputs: Sequence[str]) -> None:
    """Refuse a bad path before an audit that may take minutes, not after it."""
    if path.suffix.lower() not in _WRITERS:
        raise AuditError(
            say(
                "{file}: a report's name must end in {endings}.",
                file=path,
                endings=", ".join(_WRITERS),
            )
        )
    with _explained(path):
        if path.exists():
            if any(Path(name).exists() and path.samefile(name) for name in inputs):
                raise AuditError(
                    say(
                        "{file} is an input of this audit. Give the report another name.", file=path
                    )
                )
            path.open("r+b").close()
        with _draft(path):
            pass


def write_report(audit: Audit, path: Path) -> None:
    with _explained(path), _draft(path) as draft:
        with draft.open("wb") as stream:
            writer(path.suffix.lower())(audit, stream)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)


@contextmanager
def _draft(path: Path) -> Iterator[Path]:
    draft = path.with_name(f".bj-audit-{secrets.token_hex(4)}.tmp")
    draft.touch(exist_ok=False)
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise AuditError(
            say(
                "{file} cannot be written: {cause}. Check that its folder exists and that no "
                "other program has it open, or choose another path.",
                file=path,
                cause=error.strerror,
            )
        ) from error
