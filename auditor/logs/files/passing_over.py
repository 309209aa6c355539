"""Decide whether a file that was only come across, and is no readable log, may be skipped."""

import io
import re
from typing import IO

from auditor.base.phrases import Phrase, say
from auditor.logs.fields import OF_PLAY
from auditor.logs.files.containers.decoding import LONGEST_ROW, detect_encoding
from auditor.logs.files.containers.kinds import (
    FileKind,
    head_of,
    is_other_document,
    kind_of,
    may_hide_a_table,
)
from auditor.logs.files.sheet_choice import sheet_shows_play
from auditor.logs.files.sources import Opened
from auditor.logs.mapping import Mapping
from auditor.logs.skipping import field_of, holds_cards, may_be_a_hand

NO_TABLE = say("not a kind of file that holds a log")
_NO_PLAY = say("it shows no play")

# Files with these endings quote hands only as examples or findings, and are no evidence.
_PROSE_AND_PROGRAMS = (
    ".md", ".rst", ".html", ".htm", ".xml", ".svg", ".toml", ".yaml", ".yml", ".ini",
    ".py", ".js", ".css", ".sql", ".sh", ".cmd", ".bat", ".ps1", ".rtf", ".eml",
)  # fmt: skip
_PACKED = (".zip", ".gz", ".bz2", ".xz", ".sqlite", ".sqlite3")
_BETWEEN_CELLS = re.compile(r"[,;\t|]")
_BETWEEN_TITLES = re.compile(r"[,;\t|:{}\"]")


def reason_to_skip(name: str, opened: Opened, mapping: Mapping) -> Phrase | None:
    """Return why the file holds no log, or None if it may hold one."""
    stream = opened.stream
    if stream is None or may_hide_a_table(stream):
        return None
    kind = kind_of(stream)
    if kind is FileKind.TEXT:
        return _why_text_holds_no_log(name, stream, mapping)
    if kind is FileKind.WORKBOOK and is_other_document(stream):
        return NO_TABLE
    return None if any(sheet_shows_play(sheet, mapping) for sheet in opened.sheets()) else _NO_PLAY


def _why_text_holds_no_log(name: str, stream: IO[bytes], mapping: Mapping) -> Phrase | None:
    encoding, head = detect_encoding(stream), head_of(stream)
    if name.lower().endswith(_PACKED):
        return None  # It lacks the first bytes that its ending calls for, so it is damaged.
    # A crash leaves zeros behind a text.
    start = head.decode(encoding, "ignore").rstrip("\0")
    is_binary = len(re.findall(r"[\0-\x08\x0e-\x19]", start)) * 50 > len(start)
    if is_binary or head.startswith(b"%PDF") or name.lower().endswith(_PROSE_AND_PROGRAMS):
        return NO_TABLE
    text = io.TextIOWrapper(stream, encoding, errors="replace")
    try:
        lines = iter(lambda: text.readline(LONGEST_ROW), "")
        return None if any(_line_shows_play(line, mapping) for line in lines) else _NO_PLAY
    finally:
        text.detach()


def _line_shows_play(line: str, mapping: Mapping) -> bool:
    """Return whether a line shows play or is a log's header, below which an export broke off."""
    fields = {field_of(title[:100], mapping) for title in _BETWEEN_TITLES.split(line)}
    names_play = fields.intersection(OF_PLAY)
    if names_play and len(fields - {None}) > 2:
        return True
    # Where spaces separate the columns, only a name such as player_total can be told from prose.
    spaced = {field_of(word[:100], mapping) for word in re.findall(r"\w+_\w+", line[:2_000])}
    if len(spaced.intersection(OF_PLAY)) > 1:
        return True
    return holds_cards([line]) or may_be_a_hand(_BETWEEN_CELLS.split(line))
