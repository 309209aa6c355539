"""Tell what kind of file something is by how it begins."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import Enum, auto
from typing import IO

from auditor.base.errors import AuditError, refuse_full_disk
from auditor.base.phrases import say

HEAD = 512


class FileKind(Enum):
    """The kinds of file that are read."""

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

_OTHER_TABLES = re.compile(
    rb"ARROW1|FEA1|\xff\xff\xff\xff..\0\0\x10\0\0\0|Obj\x01|\x80[\x02-\x05]|\x89HDF"  # Data files.
    rb"|PARE[\0-\x08\x0b-\x1f\x80-\xff]|PARE.{,3}\0|ORC[\0-\x08\x0a\x11]|ORC.{,2}\0"
    rb"|.{8}DUCK.\0|\0\x01\0\0Standard (Jet|ACE) DB|PGDMP|\x37\x7f\x06[\x82\x83]"  # Databases.
    rb"|\x28\xb5\x2f\xfd|\x04\x22\x4d\x18|7z\xbc\xaf|Rar!\x1a|.{257}ustar[\0 ]",  # Archives.
    re.DOTALL,
)
_PDF_OR_PICTURE = re.compile(rb"%PDF|\x89PNG|\xff\xd8\xff|GIF8[79]a")
_MARKUP = re.compile(r"(?i)<(!doctype|html|head|meta|body|table|style|div|\?xml)\b|mime-version:")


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
    """Refuse a sound file of a binary format that is not read, so that nobody looks for damage."""
    if may_hide_a_table(stream) or _PDF_OR_PICTURE.match(head_of(stream)):
        raise AuditError(
            say(
                "bj-audit does not read this kind of file. If it is an archive, unpack it. "
                "Otherwise export the log as CSV, Excel, Parquet or JSON."
            )
        )


def may_hide_a_table(stream: IO[bytes]) -> bool:
    """Return whether a file is of a kind that can hold a log, but that bj-audit does not read."""
    return _OTHER_TABLES.match(head_of(stream)) is not None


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
    if _MARKUP.match(start):
        raise AuditError(
            say(
                "This is a web page (HTML) or XML, whatever its name says. Open it in Excel, and "
                "save it as .xlsx or CSV."
            )
        )


@contextmanager
def refusing_damage(kind: str, *errors: type[BaseException]) -> Iterator[None]:
    """Turn the errors with which a library gives up on a file into a refusal."""
    try:
        yield
    except (AuditError, KeyboardInterrupt, GeneratorExit, Warning):
        raise
    except NotImplementedError as error:
        raise AuditError(
            say(
                "The {kind} file uses something that cannot be read here ({cause}). If it is an "
                "archive, unpack it. Otherwise export the log with plain text and numbers.",
                kind=kind,
                cause=str(error).strip()[:200],
            )
        ) from error
    except errors as error:
        refuse_full_disk(error)
        raise AuditError(
            say(
                "The {kind} file is cut or damaged ({cause}). Export the log again.",
                kind=kind,
                cause=str(error).strip()[:200],
            )
        ) from error
