"""Find the logs that the user means: files, folders and wildcards."""

import glob
import os
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from auditor.errors import AuditError
from auditor.phrases import Phrase, say

SHEETS_OF_A_REPORT = 2
_LOG_ENDINGS = (
    ".csv", ".tsv", ".txt", ".tab", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods",
    ".parquet", ".pq", ".json", ".jsonl", ".ndjson",
)  # fmt: skip
_OWN_JSON = re.compile(r'\{\s*"format_version":\s*\d+,\s*"tool":\s*\{\s*"name":\s*"bj-audit"')
_OWN_CSV = re.compile(r'"?id\W+status\W+reason\W+reviewer\W+date\W+code\W', re.IGNORECASE)
_OWN_SHEETS = re.compile(r'name="(Summary|Übersicht)".*name="(Findings|Befunde)"', re.DOTALL)
_OWN_HEADER = re.compile(r">status<.{0,200}>reason<.{0,200}>reviewer<", re.DOTALL)


class Found(NamedTuple):
    files: list[str]
    skipped: dict[str, Phrase]
    """Each with the reason."""


def find_logs(names: Sequence[str]) -> Found:
    found = Found([], {})
    seen = set()
    for name, in_folder in (each for given in names for each in _expand(given)):
        if (real := os.path.realpath(name)) not in seen:
            seen.add(real)
            if reason := _why_skip(Path(name), in_folder):
                found.skipped[name] = reason
            else:
                found.files.append(name)
    if names and not found.files:
        raise AuditError(
            say(
                "{names}: no log found. Name a CSV, Excel, Parquet or JSON file of hands; "
                "bj-audit's own reports are not logs.",
                names=", ".join(names[:5]),
            )
        )
    return found


def _expand(given: str) -> Iterator[tuple[str, bool]]:
    # Windows shells pass wildcards on as they are.
    is_pattern = not os.path.lexists(given) and re.search(r"[*?\[]", given)
    matches = sorted(glob.glob(given, recursive=True)) if is_pattern else []  # noqa: PTH207
    for name in matches or [given]:
        if name and os.path.isdir(name):  # noqa: PTH112 - Path.is_dir raises on a name too long
            yield from ((inner, True) for inner in _walk(name))
        else:
            yield name, False


def _walk(folder: str) -> Iterator[str]:
    """A folder that is not entered is yielded like a file, so that the report names it."""
    closed: list[str] = []
    for parent, folders, files in os.walk(folder, onerror=lambda e: closed.append(e.filename)):
        passed = [name for name in folders if name[0] == "." or Path(parent, name).is_symlink()]
        folders[:] = sorted(set(folders) - set(passed))
        yield from (str(Path(parent, name)) for name in sorted(files + passed))
    yield from closed


def _why_skip(path: Path, in_folder: bool) -> Phrase | None:
    if path.name.startswith(("~$", ".~lock")):
        return say("a spreadsheet's lock file")
    if in_folder and path.name.startswith("."):
        return say("hidden")
    if in_folder and path.is_symlink() and path.is_dir():
        return say("a link to a folder")
    known = path.name.lower().removesuffix(".gz").endswith(_LOG_ENDINGS)
    if in_folder and not known and not path.is_dir():
        return say("not a kind of file that holds a log")
    return say("a report by bj-audit") if is_own_report(path) else None


def is_own_report(path: Path) -> bool:
    # Whatever keeps a file from being looked into here is reported when it is read as a log.
    with suppress(OSError, KeyError, zipfile.BadZipFile, RuntimeError, NotImplementedError):
        if not path.is_file():
            return False
        if path.suffix.lower() == ".xlsx":
            return _is_own_workbook(path)
        with path.open("rb") as file:
            head = file.read(400).replace(b"\0", b"").decode("ascii", "ignore")
        return bool(_OWN_JSON.match(head) or _OWN_CSV.match(head))
    return False


def _is_own_workbook(path: Path) -> bool:
    """A third sheet may hold hands, and a house may call its own sheets as we do."""

    def head(part: str) -> str:
        with package.open(part) as xml:
            return xml.read(1 << 22).decode(errors="ignore")

    with zipfile.ZipFile(path) as package:
        listed = head("xl/workbook.xml")
        if listed.count("<sheet ") != SHEETS_OF_A_REPORT or not _OWN_SHEETS.search(listed):
            return False
        # Saving it again moves a sheet's texts into a part of their own.
        texts = {"xl/sharedStrings.xml", "xl/worksheets/sheet2.xml"} & set(package.namelist())
        return any(_OWN_HEADER.search(head(part)) for part in texts)
