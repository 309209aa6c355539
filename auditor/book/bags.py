"""Write a zipped BagIt bag (RFC 8493), and open one without trusting anything in it."""

import hashlib
import io
import lzma
import re
import time
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import IO
from urllib.parse import unquote

from auditor.base.errors import AuditError, refuse_full_disk
from auditor.base.phrases import Phrase, say
from auditor.book.recorded_logs import without_folders
from auditor.book.stored_logs import copy_with_digest
from auditor.logs.files.own_reports import SEALED_BY
from auditor.logs.formats import archives
from auditor.version import VERSION

_DECLARATION = b"BagIt-Version: 1.0\nTag-File-Character-Encoding: UTF-8\n"
_MANIFEST, _TAG_MANIFEST = "manifest-sha256.txt", "tagmanifest-sha256.txt"
_LINE = re.compile(r"([0-9a-fA-F]{64})[ \t]+(.+)")
_MOST_FILES = 100_000
_LONGEST_NAME = 40  # A seal's own folders take 100 of the 260 characters that Windows allows.
_DEVICE_OF_WINDOWS = re.compile(r"(CON|PRN|AUX|NUL|COM[0-9]|LPT[0-9]) *(\.|$)", re.IGNORECASE)
# A document is held in memory. Those of a seal pack to about a thirtieth, and a bomb to far less.
_SMALL_DOCUMENT, _MOST_PACKING = 16 << 20, 200
_UNPACKING_ERRORS = (
    zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError, RuntimeError,
    ValueError,
)  # fmt: skip


class BagWriter:
    """Writes the files of a bag into a zip, under one top folder."""

    def __init__(self, archive: zipfile.ZipFile, top: str) -> None:
        self._archive, self._top = archive, top
        self._hashes: dict[str, str] = {}

    def open(self, path: str, sha256: str) -> IO[bytes]:
        """Return a stream for a file of the bag. The caller sees to it that the hash holds."""
        self._hashes[path] = sha256
        member = zipfile.ZipInfo(f"{self._top}/{path}", time.localtime()[:6])
        member.compress_type, member.external_attr = zipfile.ZIP_DEFLATED, 0o100600 << 16
        return self._archive.open(member, "w", force_zip64=True)

    def add(self, path: str, content: bytes) -> None:
        """Write a file of the bag."""
        with self.open(path, hashlib.sha256(content).hexdigest()) as stream:
            stream.write(content)

    def finish(self, made: date) -> None:
        """Write the manifests and the other tag files. All that was written before is payload."""
        payload, self._hashes = self._hashes, {}
        size = sum(member.file_size for member in self._archive.infolist())
        info = f"{SEALED_BY} {VERSION}\nBagging-Date: {made}\nPayload-Oxum: {size}.{len(payload)}\n"
        self.add("bagit.txt", _DECLARATION)
        self.add("bag-info.txt", info.encode())
        self.add(_MANIFEST, _manifest(payload))
        self.add(_TAG_MANIFEST, _manifest(self._hashes))


def _manifest(hashes: dict[str, str]) -> bytes:
    return "".join(f"{hashes[path]}  {path}\n" for path in sorted(hashes)).encode()


def portable_name(name: str) -> str:
    """Return a file's name without its folders, in a form that any system and manifest can hold."""
    plain = re.sub(r"[^\w .,()+=-]", "_", without_folders(name), flags=re.ASCII)
    # The end is kept, since it has the file's kind and most often its date.
    short = plain[-_LONGEST_NAME:].strip(" .") or "_"
    return f"_{short}" if _DEVICE_OF_WINDOWS.match(short) else short


class BagReader:
    """Reads a bag's files from a zip. No name in it is ever used as a path on the disk."""

    def __init__(self, archive: zipfile.ZipFile, most_bytes: int) -> None:
        self._archive = archive
        members = [each for each in archive.infolist() if not each.is_dir()]
        names = [each.orig_filename for each in members]
        if not members or len({name.partition("/")[0] for name in names}) > 1:
            raise AuditError(no_seal(say("its files are not in one folder")))
        if len(members) > _MOST_FILES or sum(each.file_size for each in members) > most_bytes:
            raise AuditError(no_seal(say("it unpacks to too much")))
        if len(set(names)) < len(names) or any(map(_leads_out, names)):
            raise AuditError(no_seal(say("a name in it stands twice, or leads out of its folder")))
        self._members = {each.filename.partition("/")[2]: each for each in members}

    def __contains__(self, path: str) -> bool:
        return path in self._members

    @property
    def payload(self) -> set[str]:
        """The paths of the files that the bag carries."""
        return {path for path in self._members if path.startswith("data/")}

    def copy(self, path: str, target: IO[bytes] | None = None) -> str:
        """Read a file to its end, copy it if there is a target, and return its SHA-256."""
        with _unpacking(), self._archive.open(self._members[path]) as stream:
            return copy_with_digest(stream, target)

    def read(self, path: str) -> bytes:
        """Return a document. Refuse one that is missing, or too large to be a seal's."""
        if path not in self._members:
            raise AuditError(no_seal(say("it lacks {file}", file=path)))
        member = self._members[path]
        if member.file_size > max(_SMALL_DOCUMENT, _MOST_PACKING * member.compress_size):
            raise AuditError(no_seal(say("it unpacks to too much")))
        content = io.BytesIO()
        self.copy(path, content)
        return content.getvalue()

    def faults(self) -> Iterator[Phrase]:
        """Yield each file that is missing, that is not listed, or whose hash does not hold."""
        # RFC 8493 counts a file as payload only if the payload manifest lists it.
        tags = self._listed(_TAG_MANIFEST)
        listed = self._listed(_MANIFEST)
        listed |= {path: tags[path] for path in tags if not path.startswith("data/")}
        for path in sorted(listed.keys() | self._members.keys() - {_TAG_MANIFEST}):
            if path not in self._members:
                yield say("{file} is missing.", file=path)
            elif path not in listed:
                yield say("{file} has been added.", file=path)
            elif not self._has_hash(path, listed[path]):
                yield say("{file} has been changed.", file=path)

    def _has_hash(self, path: str, sha256: str) -> bool:
        try:
            return self.copy(path) == sha256
        except AuditError:
            return False  # A changed byte often fails the zip's own checksum first.

    def _listed(self, manifest: str) -> dict[str, str]:
        lines = map(_LINE.fullmatch, self.read(manifest).decode(errors="replace").splitlines())
        return {unquote(line[2]): line[1].lower() for line in lines if line}


def _leads_out(name: str) -> bool:
    return bool({"", ".", ".."} & set(name.split("/")) or re.search(r"[\\:\x00]", name))


@contextmanager
def open_bag(stream: IO[bytes]) -> Iterator[BagReader]:
    """Open a zipped bag."""
    with _unpacking():
        archive = zipfile.ZipFile(stream)
    with archive:
        yield BagReader(archive, archives.size_limit(stream))


@contextmanager
def _unpacking() -> Iterator[None]:
    """Explain whatever a damaged zip makes the library raise."""
    try:
        yield
    except (*_UNPACKING_ERRORS, OSError) as error:
        refuse_full_disk(error)
        raise AuditError(no_seal(str(error)[:200] or type(error).__name__)) from error


def no_seal(cause: object) -> Phrase:
    """Return the message for a file that cannot even be compared with what it claims."""
    return say(
        "The file is no seal of bj-audit, or is damaged ({cause}). Ask for the original.",
        cause=cause,
    )
