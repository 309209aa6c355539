"""Print to a terminal or a pipe. All text passes through here, so none is taken as markup."""

from collections.abc import Iterable
from typing import IO

from rich.console import Console
from rich.table import Table
from rich.text import Text

from auditor.base.phrases import Language, Phrase
from auditor.base.safe import for_console
from auditor.reports.document import Headline, Part, Remarks, ReportTable, Verbatim

COLOURS = {"error": "red", "warning": "yellow", "clean": "green"}
_WIDEST = 100


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Raise the error. Rich would exit with 1, which is our exit code for findings."""
        raise BrokenPipeError


class Printer:
    """Prints wrapped lines, lists and tables to a stream, in one language."""

    def __init__(self, stream: IO[str], language: Language) -> None:
        self.language = language
        self._console = _Console(file=stream, markup=False, highlight=False, emoji=False)
        self.width = min(self._console.width, _WIDEST) if self._console.is_terminal else 80
        self._console.width = self.width

    def text(self, content: object, style: str = "") -> Text:
        """Return the content as styled text, translated and made safe for a console."""
        return Text("" if content is None else for_console(self.language.show(content)), style)

    def show(self, parts: Iterable[Part]) -> None:
        """Print the parts of a report."""
        for part in parts:
            match part:
                case Headline(text, tone):
                    self.line(text, f"bold {COLOURS.get(tone, '')}")
                case Remarks(title, lines):
                    self.heading(title)
                    self.bullets(lines)
                case Verbatim(title):
                    self.heading(title)
                    for line in part.lines:
                        self.verbatim(f"  {line}")
                case ReportTable() if part.rows:
                    self.line()
                    self.table(part)
                case Phrase():
                    self.line(part)

    def line(self, content: object = "", style: str = "", indent: int = 0, lead: str = "") -> None:
        """Print the content, wrapped between words. Further lines are indented past `lead`."""
        text = content if isinstance(content, Text) else self.text(content, style)
        margin = indent + len(lead)
        for position, line in enumerate(text.wrap(self._console, max(self.width - margin, 10))):
            line.rstrip()
            start = " " * indent + lead if position == 0 else " " * margin
            self._console.print(Text(start) + line, soft_wrap=True)

    def verbatim(self, line: str) -> None:
        """Print a line without wrapping it, so that it can be copied."""
        self._console.print(self.text(line), soft_wrap=True)

    def heading(self, title: Phrase) -> None:
        """Print an empty line and a bold title."""
        self.line()
        self.line(title, "bold")

    def bullets(self, items: Iterable[object]) -> None:
        """Print the items as a bulleted list."""
        for item in items:
            self.line(item, lead="- ")

    def table(self, part: ReportTable) -> None:
        """Print a table, without the columns that are empty."""
        table = Table(box=None, pad_edge=False, header_style="bold")
        headings, rows, left = part.without_empty_columns()
        for at, heading in enumerate(map(self.text, headings)):
            table.add_column(heading, justify="left" if at < left else "right", overflow="fold")
        for row in rows:
            table.add_row(*map(self.text, row))
        for segments in self._console.render_lines(table, pad=False):
            line = Text.assemble(*((each.text, each.style or "") for each in segments))
            line.rstrip()
            self._console.print(line, soft_wrap=True)
