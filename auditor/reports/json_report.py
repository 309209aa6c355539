"""Write the JSON report: an indented head, then one finding a line, built column by column."""

import json
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.columns import text_bytes
from auditor.base.threads import in_threads
from auditor.results.audit import Audit

_FINDINGS_AT_ONCE = 5_000
_PLAIN = bytes(range(ord(" "), ord("~") + 1)).translate(None, b'"\\#')
_NEEDS_ESCAPES = r'[^ -~]|["\\]|##|::'


def write(audit: Audit, stream: IO[bytes]) -> None:
    """Write the audit as JSON."""
    head = safe_json(audit.head.model_dump(mode="json"), indent=2)
    stream.write(head.removesuffix("\n}").encode() + b',\n  "findings": [')
    batches = filter(len, audit.records().to_batches(_FINDINGS_AT_ONCE))
    for position, lines in enumerate(in_threads(_lines, batches, threads=2)):
        stream.write(lines if position else lines[len(b",") :])
    stream.write(b"\n  ]\n}\n")


show = write


def _lines(batch: pa.RecordBatch) -> memoryview:
    """Return the findings as lines of JSON, each with a comma before it."""
    pieces: list[Any] = [",\n    {"]
    for name, column in zip(batch.schema.names, batch.columns, strict=True):
        # Neighbouring texts are joined here, since Arrow has a cost for each piece of each row.
        for piece in (f'"{name}": ', *_values(column), ", "):
            if isinstance(piece, str) and isinstance(pieces[-1], str):
                pieces[-1] += piece
            else:
                pieces.append(piece)
    pieces[-1] = pieces[-1].removesuffix(", ") + "}"
    _, lines = text_bytes(pc.binary_join_element_wise(*pieces, ""))
    return lines.data


def _values(column: pa.Array) -> list[Any]:
    """Return the pieces that make up each value as JSON. A piece is a text, or a column of them."""
    if pa.types.is_integer(column.type):
        return [column.cast(pa.string())]
    if column.null_count == len(column):
        return ["null"]
    if pa.types.is_list(column.type):
        is_odd, plain = pc.greater(pc.list_value_length(column), 0), pa.repeat("[]", len(column))
    else:
        column = column.cast(pa.string())
        may_be_odd = _may_need_escapes(text_bytes(column)[1].tobytes())
        if not may_be_odd and not column.null_count:
            return ['"', column, '"']
        plain = pc.binary_join_element_wise('"', column, '"', "").fill_null("null")
        if not may_be_odd:
            return [plain]
        is_odd = pc.match_substring_regex(column, _NEEDS_ESCAPES).fill_null(False)
    odd = pa.array([safe_json(value) for value in column.filter(is_odd).to_pylist()], pa.string())
    return [pc.replace_with_mask(plain, is_odd, odd) if len(odd) else plain]


def _may_need_escapes(texts: bytes) -> bool:
    return bool(texts.translate(None, _PLAIN)) or b"::" in texts


def safe_json(value: object, indent: int | None = None) -> str:
    """Return JSON that is safe to print."""
    # Plain ASCII survives any console, and CI runners obey "##[" wherever a job prints it.
    return json.dumps(value, indent=indent).replace("##", "#\\u0023").replace("::", ":\\u003a")
