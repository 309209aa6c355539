"""Open a casebook's database, change it in whole transactions, and keep the desk's answers."""

import json
import os
import re
import sqlite3
import stat
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from auditor.base.errors import AuditError
from auditor.base.phrases import Phrase, say
from auditor.logs.files.own_reports import (
    APPLICATION_ID,
    CASEBOOK,
    STORED_LOG,
    STORED_LOGS,
    STORED_ROWS,
)

FORMAT_VERSION = 2
_SCHEMA = Path(__file__).with_name("schema.sql")
_SECONDS_TO_WAIT = 600
_SECONDS_AT_A_TIME = 0.2
_APPLICATION = int.from_bytes(APPLICATION_ID)
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB")


class Book:
    """An open casebook."""

    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self.folder, self._database = folder, database

    def rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        """Run one SQL statement, and return its rows."""
        # While SQLite waits for a lock, Python sees no Ctrl-C. So it waits a moment at a time.
        deadline = time.monotonic() + _SECONDS_TO_WAIT
        while True:
            try:
                return self._database.execute(query, values).fetchall()
            except sqlite3.OperationalError as error:
                is_locked = getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY")
                if not is_locked or time.monotonic() > deadline:
                    raise

    def insert(self, table: str, rows: Iterable[dict[str, object]], or_else: str = "ABORT") -> None:
        """Add rows to a table. `or_else` is what SQLite does if a row's key is taken."""
        if listed := list(rows):
            columns, marks = ", ".join(listed[0]), ", ".join(f":{name}" for name in listed[0])
            statement = f"INSERT OR {or_else} INTO {table} ({columns}) VALUES ({marks})"
            self._database.executemany(statement, listed)

    def next_number(self, table: str) -> int:
        """Return the number that the next row of a table gets."""
        return int(self.rows(f"SELECT coalesce(max(number), 0) + 1 FROM {table}")[0][0])

    @property
    def version(self) -> int:
        """The version of the book's format."""
        return int(self.rows("PRAGMA user_version")[0][0])

    def as_bytes(self) -> bytes:
        """Return the database's file. Opening that a second time would drop SQLite's locks."""
        return self._database.serialize()

    @contextmanager
    def transaction(self, *, writing: bool) -> Iterator[None]:
        """See one state of the book. A writer waits for other writers before it reads anything."""
        self.rows("BEGIN IMMEDIATE" if writing else "BEGIN")
        try:
            # A run's own row is added last, once it is known to have changed something.
            self.rows("PRAGMA defer_foreign_keys = ON")
            yield
            self.rows("COMMIT")
        except BaseException:
            # If even this fails, the journal undoes the changes when the book is next opened.
            with suppress(sqlite3.Error):
                self._database.rollback()
            raise


def as_blob(content: object) -> bytes:
    """Return plain data in the form in which the database keeps large values."""
    return zlib.compress(json.dumps(content, separators=(",", ":")).encode())


def from_blob(value: bytes) -> Any:
    """Return what `as_blob` was given, with lists in place of tuples."""
    return json.loads(zlib.decompress(value))


def is_started(folder: Path) -> bool:
    """Return whether a folder holds a casebook, sound or not."""
    with _explained(folder):
        _refuse_a_file(folder)
        database = folder / CASEBOOK
        return (database.exists() and database.stat().st_size > 0) or _has_stored_logs(folder)


@contextmanager
def open_book(folder: Path, *, create: bool = False) -> Iterator[Book]:
    """Open a casebook, and explain whatever goes wrong with its files while it is open."""
    path = folder / CASEBOOK
    with _explained(folder):
        _refuse_a_file(folder)
        if _has_stored_logs(folder) and not path.exists():
            raise AuditError(damaged(folder, say("its database is missing")))
        if create:
            _make_files(folder)
        elif not path.is_file():
            raise AuditError(_no_book(folder))
        connection = sqlite3.connect(path, timeout=_SECONDS_AT_A_TIME, isolation_level=None)
        with closing(connection) as database:
            database.row_factory = sqlite3.Row
            book = Book(folder, database)
            book.rows("PRAGMA trusted_schema = OFF")
            book.rows("PRAGMA foreign_keys = ON")
            # A note is acknowledged only once even the removal of the journal is on the disk.
            book.rows("PRAGMA synchronous = EXTRA")
            book.rows("PRAGMA fullfsync = ON")
            with book.transaction(writing=False):
                is_blank = _check(book)
            if is_blank and not create:
                raise AuditError(_no_book(folder))
            if is_blank:
                _lay_out(book)
            if book.version < FORMAT_VERSION:
                # It audits logs, and so needs most of the modules that need this one.
                from auditor.book.migration import migrate

                _make_files(folder)
                migrate(book)
            yield book


@contextmanager
def open_to_read(folder: Path) -> Iterator[Book]:
    """Open a casebook, and see one state of it throughout."""
    with open_book(folder) as book, book.transaction(writing=False):
        yield book


def _refuse_a_file(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise AuditError(
            say(
                "{folder} is a file, but a casebook is a folder. Give --book the name of a folder, "
                "as in: bj-audit check LOG --book casebook",
                folder=folder,
            )
        )


def _check(book: Book) -> bool:
    """Refuse a database that is newer, damaged or no casebook. Return whether it is still blank."""
    application, version = book.rows("PRAGMA application_id")[0][0], book.version
    if not book.rows("SELECT 1 FROM sqlite_master LIMIT 1"):
        if _has_stored_logs(book.folder):
            raise AuditError(damaged(book.folder, say("its database is empty")))
        return True
    if application != _APPLICATION or version < 1:
        raise AuditError(damaged(book.folder, say("its database is of another program")))
    if version > FORMAT_VERSION:
        raise AuditError(
            say(
                "The casebook {folder} was written by a newer bj-audit, and is left untouched. "
                "Install that version.",
                folder=book.folder,
            )
        )
    tables = {name for (name,) in book.rows("SELECT name FROM sqlite_master")}
    needed = set(re.findall(r"CREATE TABLE (\w+)", _SCHEMA.read_text("utf-8")))
    if version == 1:
        needed = needed - {"days", "summaries", "ledger_days", "ledger_tallies"} | {"registers"}
    if not tables >= needed:
        raise AuditError(damaged(book.folder, say("a table of its database is missing")))
    if (verdict := book.rows("PRAGMA quick_check(1)")[0][0]) != "ok":
        raise AuditError(damaged(book.folder, " ".join(verdict.split())))
    return False


def _lay_out(book: Book) -> None:
    with book.transaction(writing=True):
        # Another writer may have been quicker.
        if _check(book):
            for statement in _SCHEMA.read_text(encoding="utf-8").split("\n\n"):
                book.rows(statement)
            book.rows(f"PRAGMA application_id = {_APPLICATION}")
            book.rows(f"PRAGMA user_version = {FORMAT_VERSION}")


def _has_stored_logs(folder: Path) -> bool:
    return any(STORED_LOG.fullmatch(path.name) for path in (folder / STORED_LOGS).glob("*.gz"))


def file_mode(folder: Path) -> int:
    """Return the permissions of a book's files, which are private unless its folder is shared."""
    return 0o660 if folder.stat().st_mode & stat.S_IWGRP else 0o600


def _make_files(folder: Path) -> None:
    folder.mkdir(0o700, parents=True, exist_ok=True)
    mode = file_mode(folder)
    # The permissions are set again after each step, since the umask takes the group's away.
    folder_mode = 0o770 if mode & stat.S_IWGRP else 0o700
    passes_on_its_group = folder.stat().st_mode & stat.S_ISGID
    for name in (STORED_LOGS, STORED_ROWS):
        with suppress(FileExistsError):
            (folder / name).mkdir(0o777 if os.name == "nt" else folder_mode)
            (folder / name).chmod(folder_mode | passes_on_its_group)
    with suppress(FileExistsError):
        (folder / CASEBOOK).touch(mode, exist_ok=False)
        (folder / CASEBOOK).chmod(mode)


def _no_book(folder: Path) -> Phrase:
    return say("There is no casebook in {folder}.", folder=folder).with_flag(
        "Check the name, or start one with: bj-audit check LOG --book {folder}"
    )


def in_use(folder: Path) -> Phrase:
    """Return the message for a run that another one has got in the way of."""
    return say("The casebook {folder} is in use by another run. Try again after it.", folder=folder)


def damaged(folder: Path, cause: object) -> Phrase:
    """Return the message for a casebook that cannot be trusted."""
    return say(
        "The casebook {folder} is damaged ({cause}), and is left untouched. Restore the whole "
        "folder from a backup.",
        folder=folder,
        cause=cause,
    )


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except (zlib.error, json.JSONDecodeError) as error:
        raise AuditError(damaged(folder, str(error))) from error
    except sqlite3.Error as error:
        raise AuditError(_of_the_database(folder, error)) from error
    except OSError as error:
        raise AuditError(_of_a_file(folder, error)) from error


def _of_the_database(folder: Path, error: sqlite3.Error) -> Phrase:
    kind, cause = getattr(error, "sqlite_errorname", ""), str(error)[:200]
    # Python itself raises this error, with no name of SQLite's, for stored text that is garbled.
    is_garbled = isinstance(error, sqlite3.OperationalError) and not kind
    if kind.startswith(_DAMAGE) or is_garbled:
        return damaged(folder, cause)
    if kind.startswith("SQLITE_BUSY"):
        return in_use(folder)
    if not kind or kind.startswith("SQLITE_ERROR"):
        return say(
            "A step on the casebook {folder} failed ({cause}). It holds all that it held before. "
            "If a backup of it fails too, the fault is bj-audit's: please report it.",
            folder=folder,
            cause=cause,
        )
    return _unusable(folder, cause)


def _of_a_file(folder: Path, error: OSError) -> Phrase:
    """Return what went wrong with a file, which may be a log or a temporary one, not the book's."""
    cause = error.strerror or str(error)
    if isinstance(error.filename, str | os.PathLike):
        file, book = Path(error.filename).absolute(), folder.absolute()
        if not (file.is_relative_to(book) or book.is_relative_to(file)):
            return say(
                "{file} cannot be used: {cause}. Check the free disk space there, and your access "
                "to it. The casebook holds all that it held before.",
                file=error.filename,
                cause=cause,
            )
    return _unusable(folder, cause)


def _unusable(folder: Path, cause: str) -> Phrase:
    return say(
        "The casebook {folder} cannot be used: {cause}. It holds all that it held before. "
        "Check the free disk space and your access to the folder.",
        folder=folder,
        cause=cause,
    )


Answers = dict[str, str]
"""Each key is a flag of `check` without its dashes. A mapping is given as TOML."""


class Remembered(NamedTuple):
    """How logs of one layout are read, so that the desk asks only once, and the last such log."""

    example: str
    answers: Answers


def remembered_in(folder: Path) -> dict[str, Remembered]:
    """Return the answers that a book holds, by layout."""
    if not is_started(folder):
        return {}
    with open_to_read(folder) as book:
        return {
            row["layout"]: Remembered(json.loads(row["example"]), json.loads(row["answers"]))
            for row in book.rows("SELECT * FROM answers ORDER BY example")
        }


def remember(folder: Path, layout: str, example: str, answers: Answers) -> None:
    """Store the answers for a layout, in place of any earlier ones."""
    row: dict[str, object] = {"layout": layout}
    row |= {"example": json.dumps(example), "answers": json.dumps(answers)}
    with open_book(folder) as book, book.transaction(writing=True):
        book.rows("DELETE FROM answers WHERE layout = ?", layout)
        book.insert("answers", [row])


def forget(folder: Path, layout: str) -> None:
    """Remove the answers for a layout. The logs that were read by them stay as they are."""
    with open_book(folder) as book, book.transaction(writing=True):
        book.rows("DELETE FROM answers WHERE layout = ?", layout)
