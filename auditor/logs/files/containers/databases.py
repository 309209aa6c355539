"""Read SQLite, table by table. A row's line is its rowid."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

import pyarrow as pa

from auditor.base.errors import AuditError
from auditor.base.phrases import say
from auditor.logs.files.containers.values import cell_text
from auditor.logs.sheet import Sheet, make_block

_CELLS_AT_ONCE = 300_000
_TABLES = """
    SELECT name FROM sqlite_master
    WHERE type = 'table' AND name NOT LIKE 'sqlite\\_%' ESCAPE '\\' AND rootpage > 0
"""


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
        journals = _copy_journals(path, copy) if path else []
        with closing(sqlite3.connect(copy)) as database, ExitStack() as cursors:
            database.text_factory = cell_text
            with _explained():
                database.execute("PRAGMA trusted_schema = OFF")
                database.execute("PRAGMA query_only = ON")
                # SQLite fills a page that is cut with zeros, and so loses rows without a word.
                if copy.stat().st_size % database.execute("PRAGMA page_size").fetchone()[0]:
                    raise sqlite3.DatabaseError("incomplete page")
                names = [name for (name,) in database.execute(_TABLES)]
                sheets = [_table(database, name, keep_nulls, cursors) for name in names]
            for sheet in sheets:
                sheet.notes += [
                    say("It was read with {file}, which its checksum does not cover.", file=name)
                    for name in journals
                ]
            yield sheets


def _copy_journals(path: Path, copy: Path) -> list[str]:
    """Copy the journals that lie beside a database, and return their names.

    They hold the latest rows of a database that is in use or was not closed.
    """
    copied = []
    for ending in ("-wal", "-journal"):
        journal = path.with_name(path.name + ending)
        with suppress(FileNotFoundError):
            if journal.stat().st_size:
                shutil.copyfile(journal, f"{copy}{ending}")
                copied.append(journal.name)
    return copied


def _table(database: sqlite3.Connection, name: str, keep_nulls: bool, cursors: ExitStack) -> Sheet:
    table = '"' + name.replace('"', '""') + '"'
    header = [each[0] for each in database.execute(f"SELECT * FROM {table} LIMIT 0").description]
    try:
        database.execute(f"SELECT _rowid_ FROM {table} LIMIT 0")
        select = f"SELECT _rowid_, * FROM {table} ORDER BY 1"
    except sqlite3.OperationalError:
        select = f"SELECT row_number() OVER (), * FROM {table}"  # It is WITHOUT ROWID.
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

    return Sheet(header, blocks(), "sqlite", name, share_read=lambda: read / rows)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise AuditError(
            say(
                "The SQLite file is cut or damaged ({cause}). Export the log again.",
                cause=str(error)[:200],
            )
        ) from error
