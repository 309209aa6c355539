"""Tell what kind of file something is by how it begins."""

import re
import zipfile
from contextlib import suppress
from enum import Enum, auto
from typing import IO

from auditor.base.errors import AuditError
from auditor.base.phrases import Phrase, say

HEAD = 512


class FileKind(Enum):
    """A file is read as one of these kinds."""

    TEXT = auto()
    WORKBOOK = auto()
    PARQUET = auto()
    SQLITE = auto()
    ZIP = auto()
    GZIP = auto()
    BZIP2 = auto()
    XZ = auto()


_MARKS = {
    rb"\xd0\xcf\x11\xe0": FileKind.WORKBOOK,
    rb"PAR1": FileKind.PARQUET,
    rb"SQLite format 3\0": FileKind.SQLITE,
    rb"PK(\x03\x04|\x05\x06)": FileKind.ZIP,
    rb"\x1f\x8b": FileKind.GZIP,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": FileKind.BZIP2,
    rb"\xfd7zXZ\0": FileKind.XZ,
}
_OF_A_DOCUMENT = re.compile(r"\[Content_Types\]\.xml|mimetype|xl/.*\.(xml|bin)")

_EXPORT = say("Export the log as CSV, Parquet or JSON.")
_UNPACK = say("Unpack it first, or pack it as zip, gzip, bz2 or xz.")
_WITH_ITS_DATABASE = say("Unpack it beside its database, and audit that.")
_SAVE_AS = say("Open it in Excel, and save it as .xlsx or CSV.")
_OTHER_KINDS = {
    rb"ARROW1|FEA1": (say("a Feather (Arrow) file"), _EXPORT),
    rb"\xff\xff\xff\xff..\0\0\x10\0\0\0": (say("an Arrow stream"), _EXPORT),
    rb"PARE[\0-\x08\x0b-\x1f\x80-\xff]|PARE.{,3}\0": (say("an encrypted Parquet file"), _EXPORT),
    rb"ORC[\0-\x08\x0a\x11]|ORC.{,2}\0": (say("an ORC file"), _EXPORT),
    rb"Obj\x01": (say("an Avro file"), _EXPORT),
    rb".{8}DUCK.\0": (say("a DuckDB database"), _EXPORT),
    rb"\0\x01\0\0Standard (Jet|ACE) DB": (say("an Access database"), _EXPORT),
    rb"PGDMP": (say("a dump of a PostgreSQL database"), _EXPORT),
    rb"\x80[\x02-\x05]": (say("a Python pickle"), _EXPORT),
    rb"\x89HDF": (say("an HDF5 file"), _EXPORT),
    rb"\x37\x7f\x06[\x82\x83]": (say("the latest rows of a SQLite database"), _WITH_ITS_DATABASE),
    rb"\x28\xb5\x2f\xfd": (say("packed with Zstandard"), _UNPACK),
    rb"\x04\x22\x4d\x18": (say("packed with LZ4"), _UNPACK),
    rb"7z\xbc\xaf": (say("a 7z archive"), _UNPACK),
    rb"Rar!\x1a": (say("a RAR archive"), _UNPACK),
    rb".{257}ustar[\0 ]": (say("a tar archive"), _UNPACK),
}
_NO_TABLES = {
    rb"%PDF": (say("a PDF file"), _EXPORT),
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": (say("a picture"), _EXPORT),
}
_MARKUP = {
    r"<(!doctype|html|head|meta|body|table|style|div)\b|<\?xml.*<html|mime-version:": say(
        "a web page (HTML), whatever its name says"
    ),
    r"<\?xml": say("XML"),
}


def head_of(stream: IO[bytes]) -> bytes:
    """Return the first bytes of a stream, and rewind it."""
    stream.seek(0)
    head = stream.read(HEAD)
    stream.seek(0)
    return head


def kind_of(stream: IO[bytes]) -> FileKind:
    """Return how a file is to be read. One that begins like no known kind is taken for text."""
    head = head_of(stream)
    kind = next((kind for mark, kind in _MARKS.items() if re.match(mark, head)), FileKind.TEXT)
    return FileKind.WORKBOOK if kind is FileKind.ZIP and _is_document(stream) else kind


def _is_document(stream: IO[bytes]) -> bool:
    try:
        with zipfile.ZipFile(stream) as package:
            return any(map(_OF_A_DOCUMENT.fullmatch, package.namelist()))
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
        # A file that is cut has lost its list of members, but still names the first.
        return bool(re.search(rb"\[Content_Types\]|mimetype|xl/|_rels/|docProps/", head_of(stream)))


def refuse_other_kinds(stream: IO[bytes]) -> None:
    """Raise an error that names an unsupported binary format, so that nobody looks for damage."""
    head = head_of(stream)
    for mark, (kind, remedy) in (_OTHER_KINDS | _NO_TABLES).items():
        if re.match(mark, head, re.DOTALL):
            raise _cannot_read(kind, remedy)


def may_hide_a_table(stream: IO[bytes]) -> bool:
    """Return whether a file is of a kind that can hold a log, but that bj-audit does not read."""
    return any(re.match(mark, head_of(stream), re.DOTALL) for mark in _OTHER_KINDS)


def is_other_document(stream: IO[bytes]) -> bool:
    """Return whether a file that is packaged like a workbook is a letter, slides or the like."""
    head = head_of(stream)
    if not head.startswith(b"PK"):
        stream.seek(0)
        content = stream.read()
        marks = ("Workbook", "Book\0", "EncryptedPackage")
        return not any(mark.encode("utf-16-le") in content for mark in marks)
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(stream) as package:
        names = package.namelist()
        return b"spreadsheet" not in head and not any(name.startswith("xl/") for name in names)
    return False


def refuse_markup(start: str) -> None:
    """Raise an error if a text begins as HTML or XML. Many systems save a web page as .xls."""
    for mark, kind in _MARKUP.items():
        if re.match(mark, start, re.IGNORECASE | re.DOTALL):
            raise _cannot_read(kind, _SAVE_AS)


def _cannot_read(kind: Phrase, remedy: Phrase) -> AuditError:
    return AuditError(
        say("This is {kind}, which bj-audit does not read. {remedy}", kind=kind, remedy=remedy)
    )
