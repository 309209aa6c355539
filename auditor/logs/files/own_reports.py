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
FINDINGS_SHEETS, CASES_SHEETS = ("Findings", "Befunde"), ("Cases (bj-audit)", "Fälle (bj-audit)")

_PLACE_OF_THE_ID = slice(68, 72)
_OWN_JSON = re.compile(
    r'\{\s*"format_version":\s*\d+,\s*"tool":\s*\{\s*"name":\s*"bj-audit"|'
    r'\{"cases": \[\s*(\]\}|\{"id": "F[0-9a-f]{16})'
)
_OWN_CSV = re.compile(r'"?id\W+status\W+reason\W+reviewer\W+date\W+code\W', re.IGNORECASE)
# A run's output begins with a finding, a list of remarks or the verdict. The count of hands must
# follow that, because a log's title may begin as a verdict does.
_OWN_TEXT = re.compile(
    r"[^\n]+:\d+  [a-z-]+\s.{0,200}\sF[0-9a-f]{16}|"
    r"(Was the game fair|War das Spiel fair)\?\s+(The house's win|Der Gewinn des Hauses) |"
    r"\s+(Not checked|Notes|Read|Nicht geprft|Anmerkungen|Gelesen)\s+- |"
    r"\s*(ERRORS FOUND|NO FINDINGS|WARNINGS|NOTHING OPEN|INCOMPLETE|FEHLER GEFUNDEN|KEINE BEFUNDE|"
    r"WARNUNGEN|NICHTS OFFEN|UNVOLLSTNDIG)[: ].*(Hands|Hnde):\s[\d.,]+\s\w+,\s[\d.,]+\s\w+,",
    re.DOTALL,
)
_SHEETS_OF_A_RUN = (
    {"Summary", "Findings"},
    {"Summary", "Findings", "Owed"},
    {"Übersicht", "Befunde"},
    {"Übersicht", "Befunde", "Geschuldet"},
)
SHEETS_OF_A_CASEBOOK = (
    *CASES_SHEETS,
    *(f"{name} (bj-audit)" for name in ("Period", "Zeitraum", "Analysis", "Analyse")),
)
_SHEET = re.compile(r'<(?:\w+:)?sheet\s[^>]*?\bname="([^"]*)"')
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
        with suppress(Exception), zipfile.ZipFile(stream) as package:
            return _is_seal(package) or _is_own_workbook(package)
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


def _is_seal(package: zipfile.ZipFile) -> bool:
    infos = (name for name in package.namelist() if name.partition("/")[2] == "bag-info.txt")
    return any(SEALED_BY in _start_of(package, name) for name in infos)


def _is_own_workbook(package: zipfile.ZipFile) -> bool:
    """Return whether a workbook has just the sheets of a report, since a further may hold hands."""
    sheets = _SHEET.findall(_start_of(package, "xl/workbook.xml"))
    if len(sheets) == 1:
        return sheets[0] in SHEETS_OF_A_CASEBOOK
    # A house may name its own sheets as a run's report does, so the header must fit too.
    # Saving a workbook again moves its texts into a part of their own.
    texts = (name for name in package.namelist() if name.startswith(("xl/shared", "xl/worksheets")))
    return set(sheets) in _SHEETS_OF_A_RUN and any(
        _OWN_HEADER.search(_start_of(package, name)) for name in texts
    )


def _start_of(package: zipfile.ZipFile, name: str) -> str:
    with package.open(name) as part:
        return part.read(1 << 22).decode(errors="ignore")
