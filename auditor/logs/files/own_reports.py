"""Recognise bj-audit's own reports, seals and casebooks, which often lie beside the logs."""

import re
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import IO

from auditor.logs.formats.kinds import head_of

CASEBOOK, FORMER_CASEBOOK = "casebook.sqlite", "casebook-format-1.sqlite"
STORED_LOGS, STORED_ROWS = "logs", "rows"
STORED_LOG = re.compile(r"[0-9a-f]{64}\.(gz|parquet)")
APPLICATION_ID = b"bjau"
"""SQLite keeps these bytes in the header of a casebook's database."""
MARK_OF_BETS = "bj-audit bets"
"""The table of bets has this key among its metadata."""
SEALED_BY = "Bag-Software-Agent: bj-audit"

_PLACE_OF_THE_ID = slice(68, 72)
_OWN_JSON = re.compile(
    r'\{\s*"format_version":\s*\d+,\s*"tool":\s*\{\s*"name":\s*"bj-audit"|'
    r'\{"cases": \[\s*(\]\}|\{"id": "F[0-9a-f]{16})'
)
_OWN_CSV = re.compile(r'"?id\W+status\W+reason\W+reviewer\W+date\W+code\W', re.IGNORECASE)
# The count of hands must follow the verdict, because a log's title may begin as a verdict does.
_OWN_TEXT = re.compile(
    r"(ERRORS FOUND|NO FINDINGS|WARNINGS|NOTHING OPEN|INCOMPLETE|FEHLER GEFUNDEN|KEINE BEFUNDE|"
    r"WARNUNGEN|NICHTS OFFEN|UNVOLLSTNDIG)[: ].*(Hands|Hnde):\s[\d.,]+\s\w+,\s[\d.,]+\s\w+,",
    re.DOTALL,
)
_OWN_SHEETS = re.compile(r'name="(Summary|Übersicht)".*name="(Findings|Befunde)"', re.DOTALL)
_SHEET_OF_DEBTS = re.compile(r'<sheet [^>]*name="(Owed|Geschuldet)"')
_SHEETS_OF_A_CASEBOOK = re.compile(r'name="(Period|Zeitraum|Cases|Fälle) \(bj-audit\)"')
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
    """Return whether a stream holds a report that bj-audit wrote."""
    head = head_of(stream)
    if head.startswith(b"PK"):
        # A damaged package can fail in many ways, each of which is reported when it is read.
        with suppress(Exception):
            return _is_seal(stream) or _is_of_a_casebook(stream) or _is_own_workbook(stream)
    if head.startswith(b"PAR1"):
        import pyarrow.parquet as pq

        with suppress(Exception):
            return MARK_OF_BETS.encode() in pq.read_metadata(stream).metadata
    text = head.replace(b"\0", b"").decode("ascii", "ignore")
    return bool(_OWN_JSON.match(text) or _OWN_CSV.match(text) or _OWN_TEXT.match(text))


def holds_casebook(name: str) -> bool:
    """Return whether a file is the database of a casebook."""
    with suppress(OSError):
        if Path(name).name in (CASEBOOK, FORMER_CASEBOOK) and Path(name).is_file():
            with Path(name).open("rb") as stream:
                return stream.read(_PLACE_OF_THE_ID.stop)[_PLACE_OF_THE_ID] == APPLICATION_ID
    return False


def is_stored_log(path: Path) -> bool:
    """Return whether a file is a casebook's copy of a log."""
    is_named_so = STORED_LOG.fullmatch(path.name) and path.parent.name in (STORED_LOGS, STORED_ROWS)
    return bool(is_named_so) and holds_casebook(str(path.parent.parent / CASEBOOK))


def is_workbook_of_a_casebook(path: Path) -> bool:
    """Return whether a file is a list of cases or a period's report, with no sheet added."""
    with suppress(Exception), path.open("rb") as stream:
        return _is_of_a_casebook(stream)
    return False


def _is_of_a_casebook(stream: IO[bytes]) -> bool:
    with zipfile.ZipFile(stream) as package, package.open("xl/workbook.xml") as xml:
        listed = xml.read(1 << 22).decode(errors="ignore")
    return listed.count("<sheet ") == 1 and bool(_SHEETS_OF_A_CASEBOOK.search(listed))


def _is_seal(stream: IO[bytes]) -> bool:
    with zipfile.ZipFile(stream) as package:
        for name in package.namelist():
            if name.partition("/")[2] == "bag-info.txt":
                with package.open(name) as info:
                    return SEALED_BY.encode() in info.read(1 << 12)
    return False


def has_further_sheets(listed: str) -> bool:
    """Return whether a workbook's list of sheets has more than those of a report."""
    return listed.count("<sheet ") > 2 + bool(_SHEET_OF_DEBTS.search(listed))


def _is_own_workbook(stream: IO[bytes]) -> bool:
    """Return whether a workbook has just the sheets of a report, and a report's header.

    The names are not enough: a further sheet may hold hands, and a house may name its own sheets as
    a report does.
    """

    def head(part: str) -> str:
        with package.open(part) as xml:
            return xml.read(1 << 22).decode(errors="ignore")

    with zipfile.ZipFile(stream) as package:
        listed = head("xl/workbook.xml")
        if has_further_sheets(listed) or not _OWN_SHEETS.search(listed):
            return False
        # Saving it again moves a sheet's texts into a part of their own.
        texts = {"xl/sharedStrings.xml", "xl/worksheets/sheet2.xml"} & set(package.namelist())
        return any(_OWN_HEADER.search(head(part)) for part in texts)
