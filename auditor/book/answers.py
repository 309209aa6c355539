"""Remember in a casebook how logs of one layout are read, so that the desk asks only once."""

import json
from pathlib import Path
from typing import NamedTuple

from auditor.book.store import is_started, open_book, open_to_read

Answers = dict[str, str]
"""Each key is a flag of `check` without its dashes. A mapping is given as TOML."""


class Remembered(NamedTuple):
    """The answers for a layout, with the name of the last log that they were given for."""

    example: str
    answers: Answers


def remembered_in(folder: Path) -> dict[str, Remembered]:
    """Return the answers that a book holds, by layout."""
    if not is_started(folder):
        return {}
    with open_to_read(folder) as book:
        return {
            row["layout"]: Remembered(json.loads(row["example"]), json.loads(row["answers"]))
            for row in book.rows("SELECT * FROM answers ORDER BY example")
        }


def remember(folder: Path, layout: str, example: str, answers: Answers) -> None:
    """Store the answers for a layout, in place of any earlier ones."""
    row: dict[str, object] = {"layout": layout}
    row |= {"example": json.dumps(example), "answers": json.dumps(answers)}
    with open_book(folder) as book, book.transaction(writing=True):
        book.rows("DELETE FROM answers WHERE layout = ?", layout)
        book.insert("answers", [row])


def forget(folder: Path, layout: str) -> None:
    """Remove the answers for a layout. The logs that were read by them stay as they are."""
    with open_book(folder) as book, book.transaction(writing=True):
        book.rows("DELETE FROM answers WHERE layout = ?", layout)
