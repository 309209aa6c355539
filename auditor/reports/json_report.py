"""Write the JSON report: an indented head, then one finding a line, built column by column."""

import json
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.columns import text_bytes
from auditor.base.threads import in_threads
from auditor.results.audit import Audit

_FINDINGS_AT_ONCE = 5_000
_NEEDS_ESCAPES = r'[^ -~]|["\\]|##|::'


def write(audit: Audit, stream: IO[bytes]) -> None:
    """Write the audit as JSON."""
    head = _dumps(audit.head.model_dump(mode="json"), indent=2)
    stream.write(head.removesuffix("\n}").encode() + b',\n  "findings": [')
    batches = filter(len, audit.records().to_batches(_FINDINGS_AT_ONCE))
    for position, lines in enumerate(in_threads(_lines, batches, threads=2)):
        stream.write(lines if position else lines[len(b",") :])
    stream.write(b"\n  ]\n}\n")


show = write


def _lines(batch: pa.RecordBatch) -> memoryview:
    """Return the findings as JSON text, each on a line of its own and preceded by a comma."""
    pieces: list[object] = []
    for name, column in zip(batch.schema.names, batch.columns, strict=True):
        pieces += [f', "{name}": ' if pieces else f',\n    {{"{name}": ', _values(column)]
    _, lines = text_bytes(pc.binary_join_element_wise(*pieces, "}", ""))
    return lines.data


def _values(column: pa.Array) -> pa.Array:
    """Return each value of the column as JSON text."""
    if pa.types.is_list(column.type):
        is_odd, plain = pc.greater(pc.list_value_length(column), 0), pa.repeat("[]", len(column))
    elif pa.types.is_integer(column.type):
        return column.cast(pa.string())
    else:
        column = column.cast(pa.string())
        is_odd = pc.match_substring_regex(column, _NEEDS_ESCAPES).fill_null(False)
        plain = pc.binary_join_element_wise('"', column, '"', "").fill_null("null")
    odd = pa.array([_dumps(value) for value in column.filter(is_odd).to_pylist()], pa.string())
    return pc.replace_with_mask(plain, is_odd, odd) if len(odd) else plain


def _dumps(value: object, indent: int | None = None) -> str:
    # Plain ASCII survives any console, and CI runners obey "##[" wherever a job prints it.
    return json.dumps(value, indent=indent).replace("##", "#\\u0023").replace("::", ":\\u003a")
