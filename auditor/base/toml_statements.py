"""Cut the text of a valid TOML file into statements, which can then be replaced one by one."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from auditor.base.toml_files import Place

# Strings and comments are matched whole, since a bracket or a # within them means nothing.
_TOKEN = re.compile(
    r"""
      "{3} (?:\\.|[^\\])*? "{3,5}
    | '{3} .*? '{3,5}
    | " (?:\\.|[^"\\])* "
    | ' [^']* '
    | \# [^\r\n]*
    | .
    """,
    re.DOTALL | re.VERBOSE,
)


class Statement(NamedTuple):
    """This is a header, a setting, a comment or a blank line, with the end of its line."""

    kind: Literal["header", "setting", "comment", "blank"]
    text: str
    section: Place
    """This is the place of the header under which it stands. A header stands under itself."""
    keys: tuple[str, ...] = ()
    """These are the steps of a setting's dotted key."""

    @property
    def place(self) -> Place:
        """The place in the file's content that a header or a setting defines."""
        return (*self.section, *self.keys)

    def is_within(self, place: Place) -> bool:
        """Return whether it defines this place, or something in it."""
        return self.kind in ("header", "setting") and self.place[: len(place)] == place


def statements_of(text: str) -> list[Statement]:
    """Return the statements of a text whose last line is ended. Joined, they give the text."""
    statements = []
    section: Place = ()
    lengths: Counter[Place] = Counter()
    for line in _whole_lines(text):
        if line.lstrip().startswith("["):
            section = _place_of_header(line, lengths)
            statements.append(Statement("header", line, section))
        elif line.lstrip().startswith("#"):
            statements.append(Statement("comment", line, section))
        elif line.strip():
            key, _, _ = around_the_value(line)
            statements.append(Statement("setting", line, section, _steps(f"{key}0")))
        else:
            statements.append(Statement("blank", line, section))
    return statements


def around_the_value(setting: str) -> tuple[str, str, str]:
    """Return what stands before the value of a setting, the value, and what stands after it."""
    tokens = [token for token in _TOKEN.finditer(setting) if token[0].strip()]
    tokens = [token for token in tokens if not token[0].startswith("#")]
    equals = [token[0] for token in tokens].index("=")
    start, end = tokens[equals + 1].start(), tokens[-1].end()
    return setting[:start], setting[start:end], setting[end:]


def comments_in(text: str) -> list[str]:
    """Return each comment of a text, from its # to the end of its line."""
    return [token for token in _TOKEN.findall(text) if token.startswith("#")]


def _whole_lines(text: str) -> Iterator[str]:
    """Yield the lines of a text, with a value that runs over several lines as one."""
    start = depth = 0
    for token in _TOKEN.finditer(text):
        if token[0] in ("[", "{"):
            depth += 1
        elif token[0] in ("]", "}"):
            depth -= 1
        elif token[0] == "\n" and not depth:
            yield text[start : token.end()]
            start = token.end()


def _place_of_header(header: str, lengths: Counter[Place]) -> Place:
    """Return the place that a header opens. `lengths` counts the entries of each [[list]]."""
    *outer, last = _steps(header)
    place: Place = ()
    for step in outer:
        place = (*place, step)
        if lengths[place]:
            place = (*place, lengths[place] - 1)
    place = (*place, last)
    if not header.lstrip().startswith("[["):
        return place
    lengths[place] += 1
    return (*place, lengths[place] - 1)


def _steps(line: str) -> tuple[str, ...]:
    """Return the steps of the one key in a line, without their quotes and escapes."""
    steps = []
    content: Any = tomllib.loads(line)
    while isinstance(content, dict) and content:
        step, content = content.popitem()
        steps.append(step)
    return tuple(steps)
