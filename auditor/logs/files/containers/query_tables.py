"""Show a log's sheets to DuckDB as tables, and count the records that a query left out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.phrases import Phrase, quoted, say
from auditor.logs.cells.flaws import Flaw
from auditor.logs.cells.text import TYPED, is_blank, trim
from auditor.logs.files.containers.databases import identifier
from auditor.logs.sheet import Record, Sheet

RESULT = "bj_audit_result"
"""DuckDB keeps the query's result in the table of this name."""

_LINES_NAMED = 5
_QUOTED = 100  # This many characters of an unreadable record are quoted.

# JSON parsers silently keep one value of a key that stands twice.
_SOUND_JSON = """
    CASE WHEN json_valid(cell0)
    THEN list_transform([json_keys(cell0)], lambda keys: list_unique(keys) = len(keys))[1]
    ELSE false END
"""

Connection = duckdb.DuckDBPyConnection


@dataclass
class Table:
    """This is a sheet as the query sees it."""

    name: str
    sheet: Sheet
    store: str
    """DuckDB keeps the cells in the table of this name. The query is shown a view of it."""
    columns: list[str]
    loaded: bool = False
    records: int = 0
    unreadable: list[Record] = field(default_factory=list)
    numbering: str = "line"


def distinct_names(header: Sequence[str]) -> list[str]:
    """Return a name for each column, none blank or repeated in any case, as SQL requires."""
    names, taken = [], {"line"}
    for number, title in enumerate(header, 1):
        name = trim(title) or f"column{number}"
        while name.lower() in taken:
            name += f"_{number}"
        taken.add(name.lower())
        names.append(name)
    return names


def declare(database: Connection, table: Table) -> None:
    """Create the empty table for a sheet, and the view of it that the query sees."""
    kind = "JSON" if table.sheet.container == "json" else "TEXT"
    cells = ", ".join(f"cell{at} {kind}" for at in range(len(table.columns)))
    database.execute(
        f"CREATE TABLE {table.store} "
        f"(line BIGINT, number BIGINT, filled BOOLEAN, damage TEXT, {cells})"
    )
    show(database, table)


def show(database: Connection, table: Table, shift: int = 0) -> None:
    """Let the query see the table under its name, with `shift` added to each line."""
    cells = ", ".join(f"cell{at} AS {identifier(name)}" for at, name in enumerate(table.columns))
    database.execute(
        f"CREATE OR REPLACE VIEW {identifier(table.name)} AS "
        f"SELECT {table.numbering} + {shift} AS line, {cells} "
        f"FROM {table.store} WHERE damage IS NULL"
    )


def load(database: Connection, table: Table) -> None:
    """Copy a sheet's rows into its table, and keep a list of those that are unreadable."""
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
    table.loaded = True
    if number_from(database, f"SELECT count(DISTINCT line) FROM {table.store}") < table.records:
        table.numbering = "number"
        table.sheet.notes.append(
            say("Several records stand on one line, so `line` counts the records, from 1.")
        )
        show(database, table)
    damaged = f"SELECT {table.numbering}, damage FROM {table.store} WHERE damage IS NOT NULL"
    table.unreadable = [
        Record(line, [], Flaw.NOT_A_RECORD, text)
        for line, text in database.execute(f"{damaged} ORDER BY 1").fetchall()
    ]


def _to_store(block: pa.RecordBatch, table: Table) -> pa.Table:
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


def number_from(database: Connection, select: str) -> int:
    """Run a SELECT statement that gives one number, and return it."""
    return int(database.execute(select).fetchall()[0][0])


def left_out_of(database: Connection, table: Table) -> Iterator[Phrase]:
    """Yield a sentence on the records of a table that the query's result lacks, if it lacks any."""
    records = f"FROM {table.store} WHERE filled AND damage IS NULL"
    missing = f"{records} AND {table.numbering} NOT IN (SELECT CAST(line AS BIGINT) FROM {RESULT})"
    first = f"SELECT {table.numbering} {missing} ORDER BY 1 LIMIT {_LINES_NAMED}"
    # The query never saw the rows above a table's header.
    above = [record.line for record in table.sheet.above_header if any(map(trim, record.cells))]
    lines = [*above, *(line for (line,) in database.execute(first).fetchall())]
    if lines:
        left_out = number_from(database, f"SELECT count(*) {missing}") + len(above)
        named = ", ".join(map(str, lines[:_LINES_NAMED]))
        if left_out > _LINES_NAMED:
            named += ", …"
        yield say(
            "Records{where} that the query left out, or merged into another's row: {n} of {all}"
            "{examples}.",
            where=say(" of {table}", table=quoted(table.name))
            if table.sheet.container == "sqlite"
            else "",
            n=left_out,
            all=number_from(database, f"SELECT count(*) {records}") + len(above),
            examples=say(" (lines {lines})", lines=named),
        )
