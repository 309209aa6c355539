"""Change what a TOML file says, and keep its comments, its order and all other lines as they are.

tomlkit drops the comments of what it deletes, and may move a section. So it never sees a comment:
it edits a copy in which each line ends in its own number, and each line is put back by that number.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Array, InlineTable, Item

from auditor.base.errors import AuditError
from auditor.base.phrases import say
from auditor.base.toml_files import Place, encoding_of, parse_toml, toml_value

_LINE = re.compile(
    r"""
    # A header owns the comments directly above it, and the blank lines above those.
    (?P<above> (?: (?:[ \t\r]*\n)* (?:[ \t]*\#[^\n]*\n)* (?=[ \t]*\[) )? )
    # Strings are matched whole, since a hash or a line break within them means nothing.
    (?P<code> (?> "{3} (?:\\.|[^\\])*? "{3,5} | '{3} .*? '{3,5}
                | " (?:\\.|[^"\\])* "         | ' [^']* '       | [^\#\n] )*? )
    (?P<end> [ \t\r]* (?P<comment> \#[^\n]* )? \n )
    """,
    re.DOTALL | re.VERBOSE,
)


def edited_file(raw: bytes, content: dict[str, Any], path: Path) -> bytes:
    """Return a file's bytes with this content, in its own encoding and with its comments."""
    encoding = encoding_of(raw)
    try:
        text = rewritten(raw.decode(encoding), content, headed=["changes"])
    except ValueError as error:
        raise AuditError(
            say(
                "{file} is laid out in a way that the desk cannot change safely, so it is left as "
                "it is. Make this change in a text editor.",
                file=path,
            )
        ) from error
    # Windows-1252 lacks most letters, and the editors that write it know UTF-8 by its BOM.
    return text.encode("utf-8-sig" if encoding == "cp1252" else encoding)


def rewritten(text: str, content: dict[str, Any], headed: Collection[str] = ()) -> str:
    """Return a text that has this content, or raise a `ValueError` if none was found.

    A new list is written as [[sections]] if its key is among `headed`, and else in brackets.
    """
    # Beside dotted keys there may be no room for a header, and braces have to do.
    for style in (headed, None):
        with suppress(ValueError, LookupError, TOMLKitError):
            result = text
            # A section that had no header vanishes with its last key. A second pass adds it again.
            for _ in range(2):
                for edit in _edits((), tomlkit.parse(result), parse_toml(result), content):
                    result = _edited(result, edit, style)
            if parse_toml(result) == content:
                return result
    raise ValueError("the edited text is not what was asked for")


class _Edit(NamedTuple):
    """The value that a place has, and the one that it should have. None stands for no value."""

    place: Place
    old: Any
    new: Any


def _edits(place: Place, written: Any, old: Any, new: Any) -> Iterator[_Edit]:
    """Yield the edits that turn one value into another. Keys in braces are replaced as a whole."""
    if isinstance(old, dict) and isinstance(new, dict) and not isinstance(written, InlineTable):
        for key in {**new, **old}:
            yield from _edits((*place, key), written.get(key), old.get(key), new.get(key))
    elif _is_list_of_sections(old) and _is_list_of_sections(new):
        matcher = SequenceMatcher(None, list(map(repr, old)), list(map(repr, new)), autojunk=False)
        # The last entry comes first, so that no edit shifts the index of the next.
        for _, start, end, new_start, new_end in reversed(matcher.get_opcodes()):
            pairs = list(zip_longest(old[start:end], new[new_start:new_end]))
            for index, (before, after) in reversed(list(enumerate(pairs, start))):
                entry = None if before is None else written[index]
                yield from _edits((*place, min(index, end)), entry, before, after)
    elif old != new:
        yield _Edit(place, old, new)


def _edited(text: str, edit: _Edit, headed: Collection[str] | None) -> str:
    """Make one edit. tomlkit reads the text anew for each, since a deletion can confuse it."""
    newline = "\r\n" if "\r\n" in text else "\n"
    lines = list(_LINE.finditer(text if text.endswith("\n") or not text else text + newline))
    document = tomlkit.parse("".join(f"{line['code']} #{n}\n" for n, line in enumerate(lines)))
    *outer, key = edit.place
    parent: Any = document
    for step in outer:
        parent = parent[step]
    if edit.old is not None or isinstance(parent, Array):
        headed = None
    if edit.new is None:
        del parent[key]
    elif edit.old is None and isinstance(key, int):
        parent.insert(key, _new_item(key, edit.new, headed))
    else:
        parent[key] = _new_item(key, edit.new, headed)
    return _with_comments(document.as_string(), lines, newline)


def _new_item(key: str | int, value: Any, headed: Collection[str] | None) -> Item:
    """Return a value as tomlkit holds it. If `headed` is None, nothing in it gets a header."""
    if headed is not None and isinstance(value, dict):
        section = tomlkit.table()
        for name, each in value.items():
            section[name] = _new_item(name, each, headed)
        return section
    if not _is_list_of_sections(value):
        return tomlkit.value(toml_value(value))
    if headed and key in headed:
        return tomlkit.item([_new_item(key, entry, headed) for entry in value])
    return tomlkit.value("\n".join(["[", *(f"  {toml_value(entry)}," for entry in value), "]"]))


def _with_comments(numbered: str, lines: Sequence[re.Match[str]], newline: str) -> str:
    """Return the lines in their old order, with the code that tomlkit has left them and added."""
    kept, added_below, number = dict[int, str](), defaultdict[int, str](str), -1
    for line in _LINE.finditer(numbered + "\n"):
        code, mark = line["code"], line["comment"]
        # A new header may bear the number of the one below it.
        if mark and (not _is_header(line) or code == lines[int(mark[1:])]["code"]):
            number = int(mark[1:])
            kept[number] = code
        elif _is_header(line):
            while number + 1 < len(lines) and not _is_header(lines[number + 1]):
                number += 1
            added_below[number] += newline + code + newline
        elif code:
            added_below[_example_of(code, lines[: number + 1])] += code + newline
    return added_below[-1] + "".join(
        _restored(line, kept.get(number)) + added_below[number] for number, line in enumerate(lines)
    )


def _example_of(setting: str, above: Sequence[re.Match[str]]) -> int:
    """Return the line of a comment in this section that shows the key, or else the last line."""
    example = re.compile(rf"#\s*{re.escape(setting.partition(' =')[0])}\s*=")
    for number, line in reversed(list(enumerate(above))):
        if _is_header(line) or setting.endswith("["):
            break
        if example.match(line[0]):
            return number
    return len(above) - 1


def _restored(line: re.Match[str], code: str | None) -> str:
    """Return a line with its new code. Of one that has gone, only the comments are left."""
    if code or line["code"] == code:
        return f"{line['above']}{code}{line['end']}"
    comments = line["above"] + line["end"].lstrip()
    return comments if comments.strip() else ""


def _is_header(line: re.Match[str]) -> bool:
    return line["code"].lstrip().startswith("[")


def _is_list_of_sections(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, dict) for v in value)
