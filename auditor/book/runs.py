"""Keep the list of a casebook's runs."""

from auditor.book.store import Book
from auditor.results.report import Model


class RecordedRun(Model):
    """This is one `check` that added something to the casebook."""

    number: int
    entered: str
    version: str
    """This version of bj-audit made the run."""
    supersede: str | None
    """This reason was given for auditing rounds again."""


def runs_by_number(book: Book) -> dict[int, RecordedRun]:
    """Return all the runs of a casebook."""
    return {row["number"]: RecordedRun(**row) for row in book.rows("SELECT * FROM runs")}
