"""Run a mapping's query in DuckDB, which is shown the log and can reach nothing else."""

import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from tempfile import TemporaryDirectory
from typing import TypeVar

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.errors import AuditError, refuse_full_disk
from auditor.base.phrases import Phrase, joined, quoted, say
from auditor.logs.cells.flaws import Flaw
from auditor.logs.cells.text import TYPED, is_blank, trim
from auditor.logs.formats.databases import identifier
from auditor.logs.formats.values import column_text
from auditor.logs.layout import has_columns
from auditor.logs.sheet import Record, Sheet, blocks_of, make_block

_RESULT = "bj_audit_result"
"""DuckDB keeps the query's result in the table of this name."""

_LINES_NAMED = 5
_QUOTED = 100  # Characters of an unreadable record.

# JSON parsers silently keep one value of a key that stands twice.
_SOUND_JSON = """
    CASE WHEN json_valid(cell0)
    THEN list_transform([json_keys(cell0)], lambda keys: list_unique(keys) = len(keys))[1]
    ELSE false END
"""

Connection = duckdb.DuckDBPyConnection
T = TypeVar("T")

MEMORY_LIMIT = "768MiB"
"""DuckDB spills its tables beyond this. It is no cap: what one expression makes is not counted."""
SPILL_LIMIT = "8GiB"
SECONDS_FOR_A_QUERY = 60
_RECORDS_FOR_A_SECOND = 1_000  # A query on a long log gets that much more time.

_MOST_THREADS = 4  # Each takes its share of the memory.
_ROWS_AT_ONCE = 50_000
_SECONDS_BETWEEN_LOOKS = 0.1
_ROOM_FOR_LINES = 1 << 65  # A rowid may be any signed number of 64 bits.


@dataclass
class _Table:
    """A sheet as the query sees it."""

    name: str
    sheet: Sheet
    store: str
    """DuckDB keeps the cells in the table of this name. The query is shown a view of it."""
    columns: list[str]
    records: int = 0
    numbering: str = "line"


def _distinct_names(header: Sequence[str]) -> list[str]:
    """Return a name for each column, none blank or repeated in any case, as SQL requires."""
    names, taken = [], {"line"}
    for number, title in enumerate(header, 1):
        name = trim(title) or f"column{number}"
        while name.lower() in taken:
            name += f"_{number}"
        taken.add(name.lower())
        names.append(name)
    return names


def _declare(database: Connection, table: _Table) -> None:
    """Create the empty table for a sheet, and the view of it that the query sees."""
    kind = "JSON" if table.sheet.container == "json" else "TEXT"
    cells = ", ".join(f"cell{at} {kind}" for at in range(len(table.columns)))
    database.execute(
        f"CREATE TABLE {table.store} "
        f"(line BIGINT, number BIGINT, filled BOOLEAN, damage TEXT, {cells})"
    )
    _show(database, table)


def _show(database: Connection, table: _Table, shift: int = 0) -> None:
    """Let the query see the table under its name, with `shift` added to each line."""
    cells = ", ".join(f"cell{at} AS {identifier(name)}" for at, name in enumerate(table.columns))
    database.execute(
        f"CREATE OR REPLACE VIEW {identifier(table.name)} AS "
        f"SELECT {table.numbering} + {shift} AS line, {cells} "
        f"FROM {table.store} WHERE damage IS NULL"
    )


def _load(database: Connection, table: _Table) -> None:
    """Copy a sheet's rows into its table. An unreadable one keeps only the text that is quoted."""
    cells = ", ".join(f"cell{at}" for at in range(len(table.columns)))
    insert = f"SELECT line, number, filled, damage, {cells} FROM block"
    if table.sheet.container == "json":
        insert = f"""
            SELECT line, number, filled, if(sound, NULL, cell0[:{_QUOTED}]), if(sound, cell0, NULL)
            FROM (SELECT *, {_SOUND_JSON} AS sound FROM block)
        """
    for block in table.sheet.blocks:
        database.register("block", _to_store(block, table))
        database.execute(f"INSERT INTO {table.store} {insert}")
        database.unregister("block")
        table.records += block.num_rows
    if _number_from(database, f"SELECT count(DISTINCT line) FROM {table.store}") < table.records:
        table.numbering = "number"
        table.sheet.notes.append(
            say("Several records stand on one line, so `line` counts the records, from 1.")
        )
        _show(database, table)


def _to_store(block: pa.RecordBatch, table: _Table) -> pa.Table:
    cells = [block[str(at)] for at in range(len(table.columns))]
    flawed = pc.not_equal(block["flaw"], 0)
    columns = {
        "line": block["line"],
        "number": np.arange(block.num_rows) + table.records + 1,
        "filled": ~np.all([is_blank(each.fill_null("")) for each in cells], axis=0),
        "damage": pc.if_else(flawed, block["flaw_cell"], pa.scalar(None, pa.string())),
    }
    # DuckDB could not cast a number that still had its invisible tag.
    return pa.table(columns | {f"cell{at}": pc.utf8_rtrim(c, TYPED) for at, c in enumerate(cells)})


def _number_from(database: Connection, select: str) -> int:
    """Run a SELECT statement that gives one number, and return it."""
    return int(database.execute(select).fetchall()[0][0])


def _left_out_of(database: Connection, table: _Table) -> Iterator[Phrase]:
    """Yield a sentence on the records of a table that the query's result lacks, if it lacks any."""
    records = f"FROM {table.store} WHERE filled AND damage IS NULL"
    missing = f"{records} AND {table.numbering} NOT IN (SELECT CAST(line AS BIGINT) FROM {_RESULT})"
    select = f"SELECT count(*), min({table.numbering}, {_LINES_NAMED}) {missing}"
    [(count, first)] = database.execute(select).fetchall()
    # The query never saw the rows above a table's header.
    above = [record.line for record in table.sheet.above_header if any(map(trim, record.cells))]
    if left_out := count + len(above):
        named = ", ".join(map(str, [*above, *(first or ())][:_LINES_NAMED]))
        of_table = say(" of {table}", table=quoted(table.name))
        yield say(
            "Records{where} that the query left out, or merged into another's row: {n} of {all}"
            "{examples}.",
            where=of_table if table.sheet.container == "sqlite" else "",
            n=left_out,
            all=_number_from(database, f"SELECT count(*) {records}") + len(above),
            examples=say(" (lines {lines})", lines=named + ", …" * (left_out > _LINES_NAMED)),
        )


@contextmanager
def run_query(query: str, sheets: Mapping[str, Sheet]) -> Iterator[Sheet]:
    """Yield the query's result as a sheet. Each of `sheets` is a table under its name."""
    tables = [
        _Table(name, sheet, f"bj_audit_{number}", _distinct_names(sheet.header))
        for number, (name, sheet) in enumerate(sheets.items())
    ]
    named = [t for t in tables if t.sheet.container != "sqlite" or t.name.lower() in query.lower()]
    with TemporaryDirectory(prefix="bj-audit-") as folder, _isolated(folder) as database:
        with _explained(tables):
            for table in tables:
                _declare(database, table)
            # A mistake shows now, and not after a large log has been loaded.
            _stoppable(database, tables, lambda: _check(database, query))
            for table in named:
                _load(database, table)
            _stoppable(database, tables, lambda: database.sql(query).create(_RESULT))
            result = _result(database, query, named)
        yield result


def _isolated(folder: str) -> Connection:
    """Open a database that can use no file outside the folder, no network and no extension."""
    database = duckdb.connect(
        config={
            "temp_directory": folder,
            "max_temp_directory_size": SPILL_LIMIT,
            "memory_limit": MEMORY_LIMIT,
            "threads": min(os.cpu_count() or 1, _MOST_THREADS),
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "allow_community_extensions": False,
            "allow_persistent_secrets": False,
            "python_enable_replacements": False,
        }
    )
    # The machine's own zone must not change a result.
    database.execute("SET GLOBAL TimeZone = 'UTC'")
    database.execute("SET enable_progress_bar = false")
    database.execute("SET enable_external_access = false")
    database.execute("SET lock_configuration = true")
    return database


def _stoppable(database: Connection, tables: list[_Table], work: Callable[[], T]) -> T:
    """Do the work on another thread, so that Ctrl-C or the limit on its time can end it."""
    records = sum(table.records for table in tables)
    seconds = SECONDS_FOR_A_QUERY + records // _RECORDS_FOR_A_SECOND
    deadline = time.monotonic() + seconds
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(work)
        try:
            # Windows delivers Ctrl-C only between two waits.
            while not wait([running], _SECONDS_BETWEEN_LOOKS).done:
                if time.monotonic() > deadline:
                    raise AuditError(
                        say(
                            "The query was stopped after {seconds} seconds. Check that each of "
                            "its joins has a condition, and that it ends.",
                            seconds=seconds,
                        )
                    )
        finally:
            while not running.done():
                database.interrupt()
                wait([running], _SECONDS_BETWEEN_LOOKS)
        return running.result()


def _check(database: Connection, query: str) -> None:
    statements = database.extract_statements(query)
    if [each.type for each in statements] != [duckdb.StatementType.SELECT]:
        raise AuditError(say("The query must be exactly one SELECT statement."))
    columns = database.sql(query).columns
    if "line" not in map(str.lower, columns) or len(columns) < 2:
        raise AuditError(
            say(
                "The query's result needs the column line beside the hands, so that each finding "
                "points into the file. Select it; after GROUP BY, as min(line) AS line."
            )
        )


def _result(database: Connection, query: str, tables: list[_Table]) -> Sheet:
    counts = f"SELECT count(*), count(TRY_CAST(line AS BIGINT)) FROM {_RESULT}"
    [(rows, with_a_line)] = database.execute(counts).fetchall()
    if with_a_line < rows:
        raise AuditError(say("The query's column line must hold a line of the file on every row."))
    if not tables:
        raise AuditError(say("The query reads no table of the file. Name one after FROM."))
    sources = _sources_of_lines(database, query, tables)
    source = sources[0]
    relation = database.table(_RESULT)
    types = zip(relation.columns, map(str, relation.types), strict=True)
    kinds = {name: kind for name, kind in types if name.lower() != "line"}
    cells = ", ".join(
        identifier(n) + (" ->> '$'" if kind == "JSON" else "") for n, kind in kinds.items()
    )
    read = 0

    def blocks() -> Iterator[pa.RecordBatch]:
        nonlocal read
        with _explained(tables):
            # Rows of one line, such as the events of a record, stay in the query's own order.
            select = f"SELECT CAST(line AS BIGINT), {cells} FROM {_RESULT} ORDER BY 1, rowid"
            for batch in database.sql(select).to_arrow_reader(_ROWS_AT_ONCE):
                lines, *columns = batch.columns
                read += batch.num_rows
                yield make_block([column_text(each, lines[0].as_py()) for each in columns], lines)
            select = f"SELECT {source.numbering}, damage FROM {source.store} WHERE damage NOT NULL"
            damaged = database.execute(f"{select} ORDER BY 1").fetchall()
        database.close()  # The checks need its memory.
        records = (Record(line, [], Flaw.NOT_A_RECORD, text) for line, text in damaged)
        yield from blocks_of(records, len(kinds))

    sheet = source.sheet
    return Sheet(
        list(kinds),
        blocks(),
        sheet.container,
        sheet.name if len(sources) == 1 else None,
        encoding=sheet.encoding,
        delimiter=sheet.delimiter,
        share_read=lambda: (read + 1) / (rows + 1),
        notes=sheet.notes,
        not_checked=[each for table in sources for each in _left_out_of(database, table)],
    )


def _sources_of_lines(database: Connection, query: str, tables: list[_Table]) -> list[_Table]:
    """Return the table that the result's `line` comes from, or all that it may come from.

    Every table counts its rowids from 1, so the query is asked again with each table's lines moved
    to a range of its own. That tells nothing of a query that joins on them.
    """
    if len(tables) == 1:
        return tables
    for number, table in enumerate(tables, 1):
        _show(database, table, number * _ROOM_FOR_LINES)
    of_table = f"(CAST(line AS HUGEINT) + {_ROOM_FOR_LINES // 2}) // {_ROOM_FOR_LINES}"
    ranges = []
    with suppress(duckdb.Error):
        ranges = _stoppable(
            database, tables, lambda: database.sql(query).select(of_table).distinct().fetchall()
        )
    return [table for number, table in enumerate(tables, 1) if (number,) in ranges] or tables


@contextmanager
def _explained(tables: Sequence[_Table]) -> Iterator[None]:
    try:
        yield
    except (duckdb.Error, RuntimeError, OSError) as error:
        refuse_full_disk(error)
        if isinstance(error, duckdb.InterruptException) or "Query interrupted" in str(error):
            raise KeyboardInterrupt from error
        raise AuditError(_failure(error, tables)) from error


def _failure(error: Exception, tables: Sequence[_Table]) -> Phrase:
    # DuckDB may quote a cell, so its words are withheld with the log's under --pseudonymise.
    said = str(error).strip()[:1_500]
    if isinstance(error, duckdb.PermissionException):
        return say("A query can read the log and nothing else. DuckDB says: {cell}", cell=said)
    if isinstance(error, duckdb.OutOfMemoryException):
        return say(
            "The query needs more than {limit} of memory and {spill} in the temporary folder, or "
            "that folder is full. Split the log into smaller files, or let the query gather fewer "
            "rows at once.",
            limit=MEMORY_LIMIT,
            spill=SPILL_LIMIT,
        )
    seen = (has_columns(table.name, ["line", *table.columns]) for table in tables)
    return joined([say("The query failed. DuckDB says: {cell}", cell=said), *seen], "\n")
