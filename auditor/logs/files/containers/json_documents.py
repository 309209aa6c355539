"""Walk through a JSON document of any size, and hand out its records one at a time."""

import json
import re
from collections.abc import Callable, Iterator
from typing import IO, Any, NamedTuple

from auditor.base.errors import AuditError
from auditor.base.phrases import say
from auditor.logs.cells.card_objects import is_card
from auditor.logs.files.containers.decoding import LONGEST_ROW
from auditor.logs.files.containers.nesting import RepeatedKeys

DEEPEST = 32

_SPACE = re.compile(r"[\s\ufeff]*")
_LIST_OF_OBJECTS = re.compile(r"\[\s*(?=\{)")

Path = tuple[str, ...]


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    plain = dict(pairs)
    return plain if len(plain) == len(pairs) else RepeatedKeys(plain)


# Integers stay text, so that a long id keeps every digit.
DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_int=str)


class JsonEntry(NamedTuple):
    """This is one record of a document, with its text and where it stands."""

    line: int
    value: Any
    text: str
    path: Path = ()
    """These keys of the wrapper lead to the record's list."""
    wrapper: int = 0
    """This is the position of the record's wrapper among those of the document."""


class Document:
    """This reads the records of a JSON document piece by piece, also from inside wrappers.

    A wrapper is an object that is no record but holds lists of them, as a page from an API does.
    """

    def __init__(
        self,
        reader: IO[str],
        is_wrapper: Callable[[dict[str, Any], bool], bool],
        envelopes: frozenset[str],
    ) -> None:
        """`is_wrapper` judges a top-level object, and is told whether it is the only one.

        An entry of a list is a wrapper only if it has one of the keys in `envelopes`.
        """
        self.wrappers: list[dict[str, Any]] = []
        """This holds each wrapper's fields but its lists, complete once it has been read past."""
        self._reader, self._is_wrapper, self._envelopes = reader, is_wrapper, envelopes
        self._text, self._at, self._line = "", 0, 1

    def entries(self) -> Iterator[JsonEntry]:
        """Yield each record. Several documents may follow one another, as `jq` writes them."""
        try:
            is_first = True
            while start := self._peek():
                if start == "[":
                    yield from self._list(())
                elif start == "{":
                    yield from self._record_or_wrapper(is_first)
                else:
                    raise ValueError
                is_first = False
        except ValueError as error:
            raise AuditError(
                say(
                    "The JSON is cut or damaged near line {line}, or a row there is longer than "
                    "{most} characters. Export the log again.",
                    line=str(self._line),
                    most=LONGEST_ROW,
                )
            ) from error
        except RecursionError:
            raise too_deep(self._line) from None

    def _record_or_wrapper(self, is_first: bool) -> Iterator[JsonEntry]:
        if whole := self._ahead():
            value, end = whole
            is_alone = is_first and not self._text[end:].strip()
            if not self._is_wrapper(value, is_alone):
                yield self._entry((), value, end)
                return
        self.wrappers.append({})
        yield from self._wrapper((), self.wrappers[-1])

    def _list(self, path: Path) -> Iterator[JsonEntry]:
        for _ in self._items("[", "]"):
            whole = self._ahead()
            if whole and not (isinstance(whole[0], dict) and self._envelopes & whole[0].keys()):
                yield self._entry(path, *whole)
                continue
            fields: dict[str, Any] = {}
            if self._envelopes:
                yield from self._wrapper(path, fields)
            if not self._envelopes & fields.keys():
                raise ValueError

    def _wrapper(self, path: Path, fields: dict[str, Any]) -> Iterator[JsonEntry]:
        if len(path) > DEEPEST:
            raise RecursionError
        for _ in self._items("{", "}"):
            key = str(self._value())
            self._take(":")
            if self._peek() == "{":
                fields[key] = {}
                yield from self._wrapper((*path, key), fields[key])
            elif self._lists_records():
                fields[key] = None
                yield from self._list((*path, key))
            else:
                fields[key] = self._value()

    def _lists_records(self) -> bool:
        opening = _LIST_OF_OBJECTS.match(self._text, self._at)
        if not opening:
            return False
        first = self._ahead(opening.end())
        return not (first and is_card(first[0]))

    def _entry(self, path: Path, value: Any, end: int) -> JsonEntry:
        entry = JsonEntry(
            self._line, value, self._text[self._at : end], path, len(self.wrappers) - 1
        )
        self._advance(end)
        return entry

    def _items(self, opening: str, closing: str) -> Iterator[None]:
        self._take(opening)
        more = self._peek() != closing
        while more:
            self._peek()
            yield
            if more := self._peek() == ",":
                self._take(",")
        self._take(closing)

    def _ahead(self, start: int | None = None) -> tuple[Any, int] | None:
        """Return the next value and its end, or None if it is damaged or longer than a row."""
        try:
            return DECODER.raw_decode(self._text, self._at if start is None else start)
        except ValueError:
            return None

    def _value(self) -> Any:
        self._peek()
        value, end = DECODER.raw_decode(self._text, self._at)
        self._advance(end)
        return value

    def _take(self, mark: str) -> None:
        if self._peek() != mark:
            raise ValueError
        self._at += 1

    def _peek(self) -> str:
        """Skip spaces and return the next character, with at least a row's length read ahead."""
        while True:
            runs_low = len(self._text) - self._at < LONGEST_ROW
            if runs_low and (more := self._reader.read(LONGEST_ROW)):
                self._text, self._at = self._text[self._at :] + more, 0
            elif (space := _SPACE.match(self._text, self._at)) and space[0]:
                self._advance(space.end())
            else:
                return self._text[self._at : self._at + 1]

    def _advance(self, to: int) -> None:
        self._line += self._text.count("\n", self._at, to)
        self._at = to


def check_depth(value: Any, line: int, depth: int = 1) -> None:
    """Raise an error if a value is nested too many levels deep."""
    if depth > DEEPEST:
        raise too_deep(line)
    if not isinstance(value, dict | list):
        return
    for each in value.values() if isinstance(value, dict) else value:
        if isinstance(each, dict | list):
            check_depth(each, line, depth + 1)


def too_deep(line: int) -> AuditError:
    """Return the error for a line that is nested too many levels deep."""
    return AuditError(
        say(
            "Line {line} is nested more than {most} levels deep. Export one flat object a row.",
            line=str(line),
            most=DEEPEST,
        )
    )
