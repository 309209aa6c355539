"""Keep the list of a casebook's runs."""

from auditor.book.store import Book
from auditor.results.cases import RecordedRun


def runs_by_number(book: Book) -> dict[int, RecordedRun]:
    """Return all the runs of a casebook."""
    return {row["number"]: RecordedRun(**row) for row in book.rows("SELECT * FROM runs")}
