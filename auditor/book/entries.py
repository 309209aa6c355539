"""Keep the list of the files that a casebook's runs have recorded."""

import json
import sqlite3
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Self

from pydantic import StringConstraints

from auditor.book.store import Book
from auditor.book.terms import Terms
from auditor.logs.files.sources import LogFile
from auditor.results.report import Model


class Entry(Model):
    """This is one file, as one run recorded it."""

    number: int
    run: int
    arrival: int
    """The file first came with this run. Of two copies that disagree, the earlier one counts."""
    supersedes: bool
    """The file's rounds are judged under its own terms, although earlier files hold them too."""
    replaces: tuple[int, ...] = ()
    """These entries are of the same file under other terms, or of a download that was cut off."""
    replaced_by: int | None = None
    """This run replaced the entry, which counts no more."""
    name: str
    folders: str
    sha256: Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]
    terms: Terms

    @property
    def precedence(self) -> tuple[int, int]:
        """A round that several files hold counts in the one that sorts first by this key."""
        return -self.run if self.supersedes else 0, self.number

    def source_at(self, path: Path) -> LogFile:
        """Return a copy of the file as a source that goes by the original's name."""
        return LogFile(str(path), copy_of=self.name, folders=self.folders)

    def as_row(self) -> dict[str, object]:
        """Return the entry as a row of the database."""
        row = self.model_dump(mode="python") | {"terms": self.terms.model_dump(mode="json")}
        return row | {name: json.dumps(row[name]) for name in _IN_JSON}

    @classmethod
    def of_row(cls, row: sqlite3.Row) -> Self:
        """Return the entry that a row of the database holds."""
        return cls(**dict(row) | {name: json.loads(row[name]) for name in _IN_JSON})


_IN_JSON = ("name", "folders", "terms", "replaces")


def entries_numbered(book: Book, numbers: Iterable[int]) -> list[Entry]:
    """Return some entries, in the order of their precedence."""
    listed = ", ".join(str(int(number)) for number in set(numbers))
    rows = book.rows(f"SELECT * FROM entries WHERE number IN ({listed})")
    return sorted(map(Entry.of_row, rows), key=lambda entry: entry.precedence)


def entries_of_file(book: Book, sha256: str) -> list[Entry]:
    """Return the entries of a file that have not been replaced."""
    rows = book.rows("SELECT * FROM entries WHERE sha256 = ? AND replaced_by IS NULL", sha256)
    return list(map(Entry.of_row, rows))


def entries_between(book: Book, first: str, last: str) -> list[Entry]:
    """Return the entries with rounds or findings on some gaming days, replaced ones too."""
    query = "SELECT entry FROM {} WHERE day BETWEEN ? AND ?"
    tables = ("registers", "tallies", "findings")
    rows = (row for table in tables for row in book.rows(query.format(table), first, last))
    return entries_numbered(book, (number for (number,) in rows))


def with_those_replaced(book: Book, numbers: Iterable[int]) -> list[Entry]:
    """Return some entries, and all whose place they took, directly or through others."""
    found: dict[int, Entry] = {}
    while wanted := entries_numbered(book, set(numbers) - found.keys()):
        found |= {each.number: each for each in wanted}
        numbers = [number for each in wanted for number in each.replaces]
    return list(found.values())


def without_folders(name: str) -> str:
    """Return the last part of a file's name, whichever system wrote it."""
    return name.replace("\\", "/").rpartition("/")[2]
