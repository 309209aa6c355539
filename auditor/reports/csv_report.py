"""Write the findings as CSV that Excel opens correctly in the report's language."""

import csv
import io
from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from typing import IO, Any

from auditor.base.phrases import Language, When, joined, shortened
from auditor.base.safe import for_console, no_formula, printable
from auditor.reports import grid, provenance, wording
from auditor.results.audit import Audit

_LONGEST_CELL = 30_000


def write(audit: Audit, stream: IO[bytes]) -> None:
    """Write the CSV report for a file, with a byte order mark."""
    # Without the byte order mark, Excel reads UTF-8 as Windows-1252.
    stream.write("\ufeff".encode())
    _write(audit, stream, printable)


def show(audit: Audit, stream: IO[bytes]) -> None:
    """Write the CSV report for standard output, with its text made safe for a console."""
    _write(audit, stream, lambda text, _: for_console(text))


def _write(audit: Audit, stream: IO[bytes], inert: Callable[[str, str], str]) -> None:
    language = audit.language
    german = language is Language.GERMAN

    def cell(key: str, value: Any) -> str:
        kind = grid.WITH_PAYMENT[key].kind
        if value is None:
            return ""
        if kind is int:
            return str(value)
        if kind is Decimal:
            return str(value.replace(".", ",") if german else value)
        if kind is datetime and value[:1].isdigit():
            value = language.show(When(value if key == "date" else wording.on_the_clock(value)))
        return no_formula(inert(value, grid.LINES_KEPT.get(key, "")))

    text = io.TextIOWrapper(stream, "utf-8", newline="")
    writer = csv.writer(text, delimiter=";" if german else ",")
    checksums = {file.file: file.sha256 for file in audit.head.inputs}
    # The evidence is written once: in the first row, or in the header if there is no row.
    evidence = _evidence(audit)
    title = (
        "evidence"
        if len(audit.findings) or audit.left_over or audit.head.overruled_reviews
        else no_formula(inert(f"evidence: {evidence}", ""))
    )
    writer.writerow([*grid.WITH_PAYMENT, "sha256", title])
    for finding in grid.rows(audit.findings, audit):
        cells = [cell(key, value) for key, value in finding.items()]
        writer.writerow([*cells, checksums.get(finding["file"]), no_formula(inert(evidence, ""))])
        evidence = ""
    text.detach()


def _evidence(audit: Audit) -> str:
    """Return the evidence as one cell. Omissions precede the files, as the end may be cut off."""
    head = audit.head
    entries = [
        *(joined(each, ": ") for each in provenance.queries(head)),
        *(joined(each, ": ") for each in provenance.earlier_checksums(head)),
        *provenance.skipped_input(head),
        *provenance.not_checked(head),
        *(joined(each, ": ") for each in provenance.evidence(head)),
    ]
    texts = dict.fromkeys(map(audit.language.word, entries))
    return shortened(" | ".join(texts), _LONGEST_CELL)
