"""Print to a terminal or a pipe. Everything passes through here, so nothing is taken as markup."""

from collections.abc import Iterable, Sequence
from typing import IO

from rich.console import Console
from rich.table import Table
from rich.text import Text

from auditor.base.phrases import Language, Phrase
from auditor.reports.safe import for_console

_WIDEST = 100


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """rich would exit with 1, which here means findings."""
        raise BrokenPipeError


class Printer:
    def __init__(self, stream: IO[str], language: Language) -> None:
        self.language = language
        self._console = _Console(file=stream, markup=False, highlight=False, emoji=False)
        self.width = min(self._console.width, _WIDEST) if self._console.is_terminal else 80
        self._console.width = self.width

    def text(self, content: object, style: str = "") -> Text:
        return Text(for_console(self.language.show(content)), style)

    def line(self, content: object = "", style: str = "", indent: int = 0, lead: str = "") -> None:
        """Wrap at words, with following lines set under the first."""
        text = content if isinstance(content, Text) else self.text(content, style)
        margin = indent + len(lead)
        for at, line in enumerate(text.wrap(self._console, max(self.width - margin, 10))):
            line.rstrip()
            start = " " * indent + lead if at == 0 else " " * margin
            self._console.print(Text(start) + line, soft_wrap=True)

    def verbatim(self, line: str) -> None:
        """For what would be spoilt by wrapping, because it is meant to be copied."""
        self._console.print(self.text(line), soft_wrap=True)

    def heading(self, title: Phrase) -> None:
        self.line()
        self.line(title, "bold")

    def bullets(self, items: Iterable[object]) -> None:
        for item in items:
            self.line(item, lead="- ")

    def table(
        self, titles: Sequence[object], rows: Iterable[Sequence[object]], left: int = 1
    ) -> None:
        """The first `left` columns are text; the others are numbers, and are set to the right."""
        table = Table(box=None, pad_edge=False, header_style="dim", show_header=any(titles))
        for at, title in enumerate(titles):
            table.add_column(
                self.text(title), justify="left" if at < left else "right", overflow="fold"
            )
        for row in rows:
            table.add_row(*map(self.text, row))
        options = self._console.options.update(width=self.width - 2)
        for segments in self._console.render_lines(table, options, pad=False):
            line = Text.assemble("  ", *((each.text, each.style or "") for each in segments))
            line.rstrip()
            self._console.print(line, soft_wrap=True)
