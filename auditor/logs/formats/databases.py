"""Read SQLite, table by table. A row's line is its rowid."""

import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

import pyarrow as pa

from auditor.base.errors import AuditError, no_room
from auditor.base.phrases import Phrase, quoted, say
from auditor.logs.cells.text import ERROR
from auditor.logs.formats.kinds import head_of, refusing_damage
from auditor.logs.formats.values import cell_text
from auditor.logs.sheet import Sheet, make_block

_CELLS_AT_ONCE = 300_000
_TABLES = """
    SELECT name FROM sqlite_master
    WHERE type = 'table' AND name NOT LIKE 'sqlite\\_%' ESCAPE '\\' AND rootpage > 0
"""
_COLUMNS = "SELECT name FROM pragma_table_xinfo(?)"
_COLLATION = re.compile(r"""COLLATE\s*(?:["'`\[]([^"'`\]]+)|([\w$]+))""", re.IGNORECASE)
_COLLATIONS_OF_SQLITE = ("BINARY", "NOCASE", "RTRIM")
_NAMES_OF_THE_ROWID = ("_rowid_", "rowid", "oid")
_WAL_MODE_AT, _WAL_MODE = 18, b"\2"  # The byte for the journal's mode in the file's header.
_WITHOUT_WAL = say(
    "The database is in WAL mode, and came without its -wal file. If it was copied while in use, "
    "its latest rows are missing: audit it where it lies, or a backup of it."
)


@contextmanager
def open_database(stream: IO[bytes], path: Path | None, keep_nulls: bool) -> Iterator[list[Sheet]]:
    """Yield a sheet for each table. `path` is the file's own, if it has one.

    SQLite writes beside a file even to read it, and the log is evidence, so a copy is opened.
    """
    with TemporaryDirectory(prefix="bj-audit-") as folder:
        copy = Path(folder, "log.db")
        with copy.open("wb") as file:
            stream.seek(0)
            shutil.copyfileobj(stream, file)
        notes = _copy_journals(path, copy) if path else []
        is_in_wal_mode = head_of(stream)[_WAL_MODE_AT:].startswith(_WAL_MODE)
        if is_in_wal_mode and not (path and Path(f"{path}-wal").exists()):
            notes.append(_WITHOUT_WAL)
        with closing(sqlite3.connect(copy)) as database, ExitStack() as cursors:
            database.text_factory = cell_text
            with _explained():
                database.execute("PRAGMA trusted_schema = OFF")
                database.execute("PRAGMA query_only = ON")
                # SQLite fills a page that is cut with zeros, and so loses rows without a word.
                if copy.stat().st_size % database.execute("PRAGMA page_size").fetchone()[0]:
                    raise sqlite3.DatabaseError("incomplete page")
                _stand_in_for_collations(database)
                names = [name for (name,) in database.execute(_TABLES)]
                sheets = [_table(database, name, keep_nulls, cursors) for name in names]
            for sheet in sheets:
                sheet.notes += notes
            yield sheets


def _stand_in_for_collations(database: sqlite3.Connection) -> None:
    """Define the collations that another program has added, without which no table opens.

    Rows are only ever read in their stored order, so it does not matter how these sort.
    """
    statements = database.execute("SELECT sql FROM sqlite_master WHERE sql NOT NULL").fetchall()
    for (statement,) in statements:
        for name in map("".join, _COLLATION.findall(statement)):
            if name.upper() not in _COLLATIONS_OF_SQLITE:
                database.create_collation(name, lambda _one, _other: 0)


def _copy_journals(path: Path, copy: Path) -> list[Phrase]:
    """Copy the journals that lie beside a database, and return a note on each.

    They hold the latest rows of a database that is in use or was not closed.
    """
    copied = []
    for ending in ("-wal", "-journal"):
        journal = path.with_name(path.name + ending)
        with suppress(FileNotFoundError):
            if journal.stat().st_size:
                shutil.copyfile(journal, f"{copy}{ending}")
                copied.append(journal.name)
    return [
        say("It was read with {file}, which its checksum does not cover.", file=name)
        for name in copied
    ]


def _table(database: sqlite3.Connection, name: str, keep_nulls: bool, cursors: ExitStack) -> Sheet:
    table = identifier(name)
    header = [each for (each,) in database.execute(_COLUMNS, [name])]
    # A column may be computed by a function that only the program which wrote the file has.
    unknown = [each for each in header if not _can_select(database, identifier(each), table)]
    notes = [
        say("Column {column} is computed by another program, and is unreadable.", column=quoted(c))
        for c in unknown
    ]
    cells = ", ".join(f"'{ERROR}'" if each in unknown else identifier(each) for each in header)
    taken = set(map(str.lower, header))
    rowid = next((each for each in _NAMES_OF_THE_ROWID if each not in taken), None)
    if rowid and _can_select(database, rowid, table):
        select = f"SELECT {rowid}, {cells} FROM {table} ORDER BY 1"
    else:
        select = f"SELECT row_number() OVER (), {cells} FROM {table}"  # It is WITHOUT ROWID.
    read = rows = 1

    def text(value: object) -> str | None:
        return None if value is None and keep_nulls else cell_text(value)

    def blocks() -> Iterator[pa.RecordBatch]:
        nonlocal read, rows
        with _explained():
            rows += database.execute(f"SELECT count(*) FROM {table}").fetchone()[0]
            # Windows cannot remove the copy while a cursor that was not read out is open.
            cursor = cursors.enter_context(closing(database.execute(select)))
            while some := cursor.fetchmany(_CELLS_AT_ONCE // len(header)):
                lines, *columns = zip(*some, strict=True)
                read += len(some)
                yield make_block(
                    [pa.array(map(text, each), pa.string()) for each in columns], lines
                )

    return Sheet(header, blocks(), "sqlite", name, share_read=lambda: read / rows, notes=notes)


def identifier(name: str) -> str:
    """Quote a name for use in SQL."""
    return '"' + name.replace('"', '""') + '"'


def _can_select(database: sqlite3.Connection, column: str, table: str) -> bool:
    try:
        database.execute(f"SELECT {column} FROM {table} LIMIT 0")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_ERROR:
            raise
        return False
    return True


@contextmanager
def _explained() -> Iterator[None]:
    with refusing_damage("SQLite", sqlite3.Error):
        try:
            yield
        except sqlite3.OperationalError as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
                raise AuditError(no_room(str(error))) from error
            raise
