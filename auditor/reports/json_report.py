"""The JSON report: the head indented, then one finding a line."""

import json
from typing import IO

from auditor.results import Audit

_FINDINGS_AT_ONCE = 5_000


def write(audit: Audit, stream: IO[bytes]) -> None:
    head = json.dumps(audit.head.model_dump(mode="json"), indent=2)
    stream.write(_inert(head.removesuffix("\n}") + ',\n  "findings": ['))
    separator = "\n    "
    for batch in audit.records().to_batches(_FINDINGS_AT_ONCE):
        if batch.num_rows:
            stream.write(_inert(separator + ",\n    ".join(map(json.dumps, batch.to_pylist()))))
            separator = ",\n    "
    stream.write(b"\n  ]\n}\n")


def _inert(text: str) -> bytes:
    # Plain ASCII survives any console, and CI runners obey "##[" wherever a job prints it.
    return text.replace("##", "#\\u0023").replace("::", ":\\u003a").encode("ascii")


show = write
