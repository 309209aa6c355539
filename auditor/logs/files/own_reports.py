"""Recognise bj-audit's own reports, which often lie beside the logs."""

import re
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import IO

from auditor.logs.files.containers.kinds import head_of

SHEETS_OF_A_REPORT = 2

_OWN_JSON = re.compile(r'\{\s*"format_version":\s*\d+,\s*"tool":\s*\{\s*"name":\s*"bj-audit"')
_OWN_CSV = re.compile(r'"?id\W+status\W+reason\W+reviewer\W+date\W+code\W', re.IGNORECASE)
# The count of hands must follow the verdict, because a log's title may begin as a verdict does.
_OWN_TEXT = re.compile(
    r"(ERRORS FOUND|NO FINDINGS|WARNINGS|NOTHING OPEN|INCOMPLETE|FEHLER GEFUNDEN|KEINE BEFUNDE|"
    r"WARNUNGEN|NICHTS OFFEN|UNVOLLSTNDIG)[: ].*(Hands|Hnde):\s[\d.,]+\s\w+,\s[\d.,]+\s\w+,",
    re.DOTALL,
)
_OWN_SHEETS = re.compile(r'name="(Summary|Übersicht)".*name="(Findings|Befunde)"', re.DOTALL)
_OWN_HEADER = re.compile(r">status<.{0,200}>reason<.{0,200}>reviewer<", re.DOTALL)


def is_own_report(path: Path) -> bool:
    """Return whether the file at a path is a report that bj-audit wrote."""
    # Whatever keeps a file from being looked into here is reported when it is read as a log.
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as stream:
                return holds_own_report(stream)
    return False


def holds_own_report(stream: IO[bytes]) -> bool:
    """Return whether a stream holds a JSON, CSV, text or Excel report that bj-audit wrote."""
    head = head_of(stream)
    if head.startswith(b"PK"):
        # A damaged package can fail in many ways, each of which is reported when it is read.
        with suppress(Exception):
            return _is_own_workbook(stream)
    text = head.replace(b"\0", b"").decode("ascii", "ignore")
    return bool(_OWN_JSON.match(text) or _OWN_CSV.match(text) or _OWN_TEXT.match(text))


def _is_own_workbook(stream: IO[bytes]) -> bool:
    """Return whether a workbook has just the two sheets of a report, and a report's header.

    The names are not enough: a third sheet may hold hands, and a house may name its own sheets as a
    report does.
    """

    def head(part: str) -> str:
        with package.open(part) as xml:
            return xml.read(1 << 22).decode(errors="ignore")

    with zipfile.ZipFile(stream) as package:
        listed = head("xl/workbook.xml")
        if listed.count("<sheet ") != SHEETS_OF_A_REPORT or not _OWN_SHEETS.search(listed):
            return False
        # Saving it again moves a sheet's texts into a part of their own.
        texts = {"xl/sharedStrings.xml", "xl/worksheets/sheet2.xml"} & set(package.namelist())
        return any(_OWN_HEADER.search(head(part)) for part in texts)
