"""Unpack zip, gzip, bz2 and xz into temporary files, within a limit on their size."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import IO, Any

from auditor.base.errors import AuditError
from auditor.base.phrases import say
from auditor.logs.formats.kinds import FileKind, kind_of, refusing_damage

MOST_PACKING = 200
"""Real logs pack about tenfold. A file that packs better than this is refused once it is large."""
SMALL = 32 << 20

_PACKED_ENDINGS = (".gz", ".bz2", ".xz")
_OPENERS: dict[FileKind, Callable[[IO[bytes]], Any]] = {
    FileKind.GZIP: gzip.open,
    FileKind.BZIP2: bz2.open,
    FileKind.XZ: lzma.open,
}
_DAMAGE = (EOFError, OSError, ValueError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_TOO_LARGE = say(
    "The file unpacks to more than {most} times its size, which no real log does. If you trust it, "
    "unpack it first.",
    most=MOST_PACKING,
)
_ENCRYPTED = 1  # A bit in a zip member's flags.


def without_packing(name: str) -> str:
    """Return a file's name in lower case, as it would be once unpacked."""
    name = name.lower()
    return name.rpartition(".")[0] if name.endswith(_PACKED_ENDINGS) else name


def size_limit(stream: IO[bytes]) -> int:
    """Return the most that a file may unpack to, through however many layers."""
    return max(SMALL, MOST_PACKING * stream.seek(0, io.SEEK_END))


def unpacked(stream: IO[bytes], limit: int, stack: ExitStack) -> IO[bytes]:
    """Return what a gzip, bz2 or xz file holds, and any other file as it is."""
    kind = kind_of(stream)
    if kind not in _OPENERS:
        return stream
    stream.seek(0)
    with refusing_damage(kind.name.lower(), *_DAMAGE):
        return _copied(_OPENERS[kind](stream), limit, stack)


def members_of(stream: IO[bytes], limit: int) -> list[zipfile.ZipInfo]:
    """Return a zip's members. Their stated sizes are binding, as no more is ever read."""
    with refusing_damage("zip", *_DAMAGE), zipfile.ZipFile(stream) as archive:
        members = archive.infolist()
    if sum(member.file_size for member in members) > limit:
        raise AuditError(_TOO_LARGE)
    return members


def member_at(
    stream: IO[bytes], positions: Sequence[int], limit: int, stack: ExitStack
) -> IO[bytes]:
    """Return a zip's member by its position. Each further position leads into a nested zip."""
    for position in positions:
        with refusing_damage("zip", *_DAMAGE), zipfile.ZipFile(stream) as archive:
            stream = content_of(archive, archive.infolist()[position], limit, stack)
    return stream


def content_of(
    archive: zipfile.ZipFile, member: zipfile.ZipInfo, limit: int, stack: ExitStack
) -> IO[bytes]:
    """Return a temporary copy of one member."""
    if member.flag_bits & _ENCRYPTED:
        raise AuditError(say("The zip file is protected by a password. Unpack it first."))
    with refusing_damage("zip", *_DAMAGE):
        return _copied(archive.open(member), limit, stack)


def _copied(packed: IO[bytes], limit: int, stack: ExitStack) -> IO[bytes]:
    with packed:
        copy = stack.enter_context(TemporaryFile())  # noqa: SIM115 - closed by the stack
        while block := packed.read(1 << 20):
            copy.write(block)
            if copy.tell() > limit:
                raise AuditError(_TOO_LARGE)
    return copy
