"""Notice that a log has changed since the report which is about to be replaced."""

import csv
import html
import json
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import IO

from python_calamine import CalamineError

from auditor.logs.formats.decoding import detect_encoding
from auditor.reports import grid
from auditor.reports.summary_sheet import summary_of
from auditor.results.audit import Audit
from auditor.results.report import ChangedLog

_SHA256 = r"SHA-256 ([0-9a-f]{64})"
_IN_JSON = r'"file":\s*("(?:[^"\\]|\\.)*"),\s*"sha256":\s*"([0-9a-f]{64})"'
_IN_MARKUP = {
    ".html": rf"<dt>([^<]*)</dt>\s*<dd>[^<]*{_SHA256}",
    ".xml": rf'<property name="([^"]*)" value="[^"]*{_SHA256}',
}
_FILE = list(grid.COLUMNS).index("file")
_LONGEST_HEAD = 50_000_000  # This many characters of JSON are searched; the findings come last.


def with_changed_logs(audit: Audit, reports: Sequence[Path]) -> Audit:
    """Return the audit, noting each log for which these reports give a different checksum."""
    inputs = {_same_file(each.file): each for each in audit.head.inputs if each.sha256}
    earlier = []
    for path in filter(Path.is_file, reports):
        for name, sha256 in _readable_checksums(path):
            now = inputs.get(_same_file(name))
            if now and now.sha256 != sha256:
                earlier.append((now.file, sha256))
    changed = [ChangedLog(file=file, sha256=sha256) for file, sha256 in dict.fromkeys(earlier)]
    return replace(audit, head=audit.head.model_copy(update={"changed_logs": changed}))


def _same_file(name: str) -> str:
    # A CSV report puts an apostrophe before a name that looks like a formula.
    return os.path.normcase(os.path.abspath(name.replace("'", "")))  # noqa: PTH100


def _readable_checksums(path: Path) -> list[tuple[str, str]]:
    """Return a report's checksums, or none if it is damaged, so that it can still be replaced."""
    try:
        return list(dict.fromkeys(_checksums_in(path)))
    except (OSError, ValueError, csv.Error, CalamineError):
        return []


def _checksums_in(path: Path) -> Iterator[tuple[str, str]]:
    """Yield each file name and checksum in a report, including the earlier checksums it kept."""
    ending = path.suffix.lower()
    if ending == ".parquet":
        return
    if ending == ".xlsx":
        for name, *cells in summary_of(path):
            yield from ((str(name), found) for found in re.findall(_SHA256, str(cells)))
        return
    with path.open("rb") as stream:
        encoding = detect_encoding(stream)
    with path.open(encoding=encoding, errors="replace", newline="") as text:
        if ending == ".csv":
            yield from _in_csv(text)
        elif ending == ".json":
            for name, sha256 in re.findall(_IN_JSON, text.read(_LONGEST_HEAD)):
                yield json.loads(name), sha256
        else:
            for name, sha256 in re.findall(_IN_MARKUP[ending], text.read()):
                yield html.unescape(name), sha256


def _in_csv(text: IO[str]) -> Iterator[tuple[str, str]]:
    delimiter = ";" if ";" in text.read(len('"id";"')) else ","
    text.seek(0)
    for number, row in enumerate(csv.reader(text, delimiter=delimiter)):
        if len(row) - 2 not in (len(grid.COLUMNS), len(grid.WITH_PAYMENT)):
            continue
        *_, sha256, evidence = row
        if number and sha256:
            yield row[_FILE], sha256
        for entry in evidence.removeprefix("evidence: ").split(" | "):
            yield from re.findall(rf"^(.*): [^:]*{_SHA256}$", entry)
