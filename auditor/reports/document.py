"""The parts of which a report is made, whether it goes to the screen, a workbook or a page."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from auditor.base.phrases import Phrase, joined


class Headline(NamedTuple):
    """A title, or a verdict in the colour of its tone: "error", "warning" or "clean"."""

    text: Phrase
    tone: str = ""


class ReportTable(NamedTuple):
    """Rows under their headings, of which the first names the table. None is an empty cell."""

    headings: Sequence[object]
    rows: Sequence[Sequence[object]]
    left: int = 1
    """How many of the first columns hold text. The others hold numbers."""

    def without_empty_columns(self) -> "ReportTable":
        """Return the table for a reader. In a workbook, each column keeps its place."""
        columns = enumerate(zip(*self.rows, strict=True))
        kept = [at for at, cells in columns if any(cell not in (None, "") for cell in cells)]
        headings, *rows = ([row[at] for at in kept] for row in (self.headings, *self.rows))
        return ReportTable(headings, rows, sum(at < self.left for at in kept))


class Remarks(NamedTuple):
    """A list of sentences under a title."""

    title: Phrase
    lines: Sequence[object]


class Verbatim(NamedTuple):
    """A text under a title that is never wrapped, so that it can be copied."""

    title: Phrase
    text: str

    @property
    def lines(self) -> list[str]:
        """The text's lines, with spaces for tabs."""
        return self.text.expandtabs().splitlines()


Part = Headline | ReportTable | Remarks | Verbatim | Phrase
EMPTY_LINE = joined([])


def remarks(*titled: tuple[Phrase, Iterable[object]]) -> Iterator[Remarks]:
    """Yield each title with its lines, unless it has none."""
    for title, lines in titled:
        if listed := list(lines):
            yield Remarks(title, listed)
