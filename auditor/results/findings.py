"""The findings of a run as an Arrow table, so that a million of them fit in memory."""

from collections import Counter
from collections.abc import Iterable
from hashlib import blake2b
from typing import Any, get_args, get_origin

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel

from auditor.base.columns import Ints, Mask, encode, give_back_memory, group, nth_in_group
from auditor.base.vocabulary import usual_spellings
from auditor.results.report import FindingRecord
from auditor.results.sums import ranking

_FINDINGS_AT_ONCE = 10_000
BETWEEN_PARTS = "\x1e"


_TEXTS = pa.dictionary(pa.int32(), pa.string())
# These are long or many, and are only ever shown, so each distinct value is held once.
_REPETITIVE = ("message", "player_cards", "dealer_cards", "decisions", "bet", "paid", "due", "note")


def _arrow_type(annotation: Any) -> pa.DataType:
    if get_origin(annotation) is list:
        return pa.list_(pa.struct(_arrow_fields(get_args(annotation)[0])))
    return pa.int64() if annotation is int else pa.string()


def _arrow_fields(model: type[BaseModel]) -> list[pa.Field]:
    return [pa.field(name, _arrow_type(f.annotation)) for name, f in model.model_fields.items()]


MOST_DRAWN = 2_000
_MOST_OF_EACH_KIND = 20
_ORDER = ("line", "code", "id")
RANKED_BY = ("code", "severity", "status", "player", "currency", "difference", "hands")
"""All the columns that `ranking` reads."""

# The table has these columns beside those of the report.
VIEW = "view"
"""The finding's round as a `RoundView` in JSON, or null."""
EXPLAINED_BY = "explained_by"
"""The settings, each in JSON, under which the finding would be none."""
FORMER_IDS = "former_ids"
"""The ids that an earlier version gave the finding, under which notes may be kept."""
STAKED = "stake"
"""The stake that the finding's message speaks of."""
ON_DAMAGED_ROW = "on_damaged_row"
"""Whether the finding's row cannot be read, so that any cell may be someone's name."""
ADDRESS = "address"
"""The key of the finding's round in its log's round index, if other logs may hold it too."""
PLAIN_MESSAGE = "plain_message"
"""Once the finding is presented, its message for pages, or null if that is the same."""
NOTED = "noted"
"""The status, amount and receipt of the note that the finding shows, as written."""

FINDINGS = pa.schema(
    [
        *(
            field.with_type(_TEXTS) if field.name in _REPETITIVE else field
            for field in _arrow_fields(FindingRecord)
        ),
        (VIEW, pa.string()),
        (PLAIN_MESSAGE, _TEXTS),
        (EXPLAINED_BY, pa.list_(pa.string())),
        (FORMER_IDS, pa.list_(pa.string())),
        (STAKED, _TEXTS),
        (ON_DAMAGED_ROW, pa.bool_()),
        (ADDRESS, pa.uint64()),
        (NOTED, pa.struct(dict.fromkeys(("status", "amount", "receipt"), pa.string()))),
    ]
)
"""Until the findings are presented, `message` holds a phrase in JSON and names are real."""


def digest(parts: Iterable[str]) -> str:
    """Return the id that is made of some texts."""
    # The letter keeps a spreadsheet from taking an id such as 123e45 for a number.
    return "F" + blake2b(BETWEEN_PARTS.join(parts).encode(), digest_size=8).hexdigest()


def rows_to_list(findings: pa.Table) -> Ints:
    """Return the rows that a page lists: the largest, and some of each kind in each status."""
    if len(findings) <= MOST_DRAWN:
        return np.arange(len(findings))
    order = ranking(findings)
    columns = (findings[name].combine_chunks().fill_null("") for name in ("code", "status"))
    kinds = group(*(encode(column)[0] for column in columns))
    kept = nth_in_group(kinds[order]) < _MOST_OF_EACH_KIND
    kept[:MOST_DRAWN] = True
    return np.sort(order[kept])


def rows_to_draw(findings: pa.Table, among: Mask) -> Ints:
    """Return which of some rows of one log a page may list, so that they need a view."""
    rows = np.flatnonzero(among)
    if len(rows) <= MOST_DRAWN:
        return rows
    some = findings.select(list({*_ORDER, *RANKED_BY})).take(rows)
    # Equal sums rank in the report's order, so the same must be chosen here.
    order = pc.sort_indices(some, [(key, "ascending") for key in _ORDER]).to_numpy()
    return np.sort(rows[order[rows_to_list(some.take(order))]])


def with_views(findings: pa.Table, rows: Ints, views: pa.Array) -> pa.Table:
    """Return the findings with these views on these rows, and with none on the others."""
    positions = np.full(len(findings), -1)
    positions[rows] = np.arange(len(rows))
    column = views.take(pa.array(positions, mask=positions < 0))
    return findings.set_column(findings.schema.get_field_index(VIEW), VIEW, column)


def with_fewer_views(findings: pa.Table) -> pa.Table:
    """Drop the views of the findings that no page lists."""
    if len(findings) - findings[VIEW].null_count <= MOST_DRAWN:
        return findings
    rows = rows_to_draw(findings, findings[VIEW].is_valid().to_numpy())
    return with_views(findings, rows, findings[VIEW].take(rows))


def in_order(parts: list[pa.Table]) -> pa.Table:
    """Return one log's findings by line. It empties the list, so that little is held twice."""
    columns = pa.concat_tables(parts).columns
    parts.clear()
    keys = pa.table({key: columns[FINDINGS.get_field_index(key)] for key in _ORDER})
    order = pc.sort_indices(keys, [(key, "ascending") for key in keys.column_names])
    del keys
    for position in range(len(columns)):
        columns[position] = columns[position].take(order)
        give_back_memory(len(order))
    return with_fewer_views(pa.table(columns, schema=FINDINGS))


def in_one_table(files: list[list[pa.Table]]) -> pa.Table:
    """Return the findings of all files, and empty the lists. Many small chunks are joined."""
    findings = pa.concat_tables([table for tables in files for table in tables])
    for tables in files:
        tables.clear()
    is_scattered = len(findings) < findings["id"].num_chunks * _FINDINGS_AT_ONCE // 10
    return findings.combine_chunks() if is_scattered else findings


def with_usual_spellings(findings: pa.Table, logged: Counter[str]) -> pa.Table:
    """Return the findings with one spelling for each table, given how often each is logged."""
    names = pc.unique(findings["table"]).drop_null()
    usual = usual_spellings(Counter(dict.fromkeys(names.to_pylist(), 0) | logged))
    if all(name == spelling for name, spelling in usual.items()):
        return findings
    spellings = pa.array([usual[name] for name in names.to_pylist()], pa.string())
    tables = spellings.take(pc.index_in(findings["table"], names))
    return findings.set_column(findings.schema.get_field_index("table"), "table", tables)


def with_unique_ids(findings: pa.Table) -> pa.Table:
    """Number in order the findings that are alike in all that an id is made of.

    None keeps the bare id: a note that was written on one of them alone may mean any.
    """
    if pc.count_distinct(findings["id"]).as_py() == len(findings):
        return findings
    ids = findings["id"].to_pylist()
    alike, seen = Counter(ids), Counter[str]()
    for row, name in enumerate(ids):
        if alike[name] > 1:
            seen[name] += 1
            ids[row] = f"{name}-{seen[name]}of{alike[name]}"
    return findings.set_column(0, "id", pa.array(ids, pa.string()))
