"""Read JSON Lines, a JSON list of rows, or an object that holds such a list; a row at a time."""

import io
import json
import re
from collections.abc import Iterator
from typing import IO, Any

from auditor.errors import AuditError
from auditor.logs.containers.decoding import LONGEST_ROW, text_blocks
from auditor.logs.containers.frames import cell_text
from auditor.logs.flaws import Flaw
from auditor.logs.sheet import MOST_COLUMNS, Recogniser, Record, Sheet, blocks_of
from auditor.phrases import quoted, say

DEEPEST = 32
_SPACE = re.compile(r"[\s\ufeff]*")
_LIST_OF_OBJECTS = re.compile(r"\[\s*\{")

Rows = Iterator[tuple[int, Any]]
"""Each value with the line that it starts on."""


class _RepeatedKeys(dict[str, Any]):
    """An object that gives one key two values, of which JSON parsers silently keep the last."""


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    plain = dict(pairs)
    return plain if len(plain) == len(pairs) else _RepeatedKeys(plain)


# Integers stay text, so that a long id keeps every digit.
_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_int=str)


def read_json(stream: IO[bytes], encoding: str, by_line: bool, recognise: Recogniser) -> Sheet:
    by_line = by_line or _starts_with_a_row(stream, encoding, recognise)

    def rows() -> Rows:
        return _lines(stream, encoding) if by_line else _Document(stream, encoding).rows()

    # A row may leave out its empty keys, so the header is known only after a first pass.
    keys: dict[str, None] = {}
    for line, row in rows():
        if isinstance(row, dict):
            keys.update(dict.fromkeys(row))
        if len(keys) > MOST_COLUMNS:
            break
        _check_depth(row, line)
    if not keys:
        raise AuditError(
            say('The JSON holds no rows. It needs an object for each: [{{"round": 1, …}}, …].')
        )
    size = stream.seek(0, io.SEEK_END)
    records = (_record(line, row, keys) for line, row in rows())
    header = list(map(_encodable, keys))
    return Sheet(
        header,
        blocks_of(records, len(keys)),
        container="json",
        encoding=encoding,
        share_read=lambda: stream.tell() / size,
    )


def _record(line: int, row: Any, keys: dict[str, None]) -> Record:
    if type(row) is dict:
        return Record(line, [_encodable(cell_text(row.get(key))) for key in keys])
    return Record(line, [], Flaw.NOT_A_ROW, _encodable(str(row)[:100]))


def _encodable(text: str) -> str:
    """JSON can spell half of a surrogate pair, which no UTF-8 text can hold."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def _starts_with_a_row(stream: IO[bytes], encoding: str, recognise: Recogniser) -> bool:
    stream.seek(0)
    head = stream.read(LONGEST_ROW).decode(encoding, errors="replace").lstrip("\ufeff \r\n")
    try:
        first = json.loads(head.partition("\n")[0])
    except (ValueError, RecursionError):
        return False
    return isinstance(first, dict) and (
        recognise(list(first)) > 2 or not any(isinstance(value, list) for value in first.values())
    )


def _lines(stream: IO[bytes], encoding: str) -> Rows:
    texts = (text for block in text_blocks(stream, encoding) for text in block.splitlines())
    for line, text in enumerate(map(bytes.decode, texts), 1):
        try:
            if text.strip():
                yield line, _DECODER.decode(text)
        except ValueError:
            yield line, text
        except RecursionError:
            raise _too_deep(line) from None


class _Document:
    def __init__(self, stream: IO[bytes], encoding: str) -> None:
        stream.seek(0)
        self._stream, self._encoding = stream, encoding
        self._text, self._at, self._line = "", 0, 1

    def rows(self) -> Rows:
        self._reader = io.TextIOWrapper(self._stream, self._encoding)
        try:
            if self._peek() == "[":
                yield from self._list()
            else:
                yield from self._wrapper()
            if self._peek():
                raise ValueError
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
            raise _too_deep(self._line) from None
        finally:
            if not self._stream.closed:
                self._reader.detach()

    def _list(self) -> Rows:
        for _ in self._items("[", "]"):
            yield self._line, self._value()

    def _wrapper(self) -> Rows:
        for _ in self._items("{", "}"):
            key = self._value()
            self._take(":")
            self._peek()
            if _LIST_OF_OBJECTS.match(self._text, self._at):
                yield from self._list()
            elif _lists_objects(self._value()):
                raise AuditError(
                    say(
                        "The JSON has rows nested under {key}. Export one flat list of them.",
                        key=quoted(str(key)),
                    )
                )

    def _items(self, opening: str, closing: str) -> Iterator[None]:
        self._take(opening)
        more = self._peek() != closing
        while more:
            self._peek()
            yield
            if more := self._peek() == ",":
                self._take(",")
        self._take(closing)

    def _value(self) -> Any:
        self._peek()
        value, end = _DECODER.raw_decode(self._text, self._at)
        self._advance(end)
        return value

    def _take(self, mark: str) -> None:
        if self._peek() != mark:
            raise ValueError
        self._at += 1

    def _peek(self) -> str:
        """The next character that is no space, with at least a row's length read beyond it."""
        while True:
            if len(self._text) - self._at < LONGEST_ROW and (
                more := self._reader.read(LONGEST_ROW)
            ):
                self._text, self._at = self._text[self._at :] + more, 0
            elif (space := _SPACE.match(self._text, self._at)) and space[0]:
                self._advance(space.end())
            else:
                return self._text[self._at : self._at + 1]

    def _advance(self, to: int) -> None:
        self._line += self._text.count("\n", self._at, to)
        self._at = to


def _lists_objects(value: Any) -> bool:
    if isinstance(value, list):
        return any(isinstance(each, dict) or _lists_objects(each) for each in value)
    return isinstance(value, dict) and any(map(_lists_objects, value.values()))


def _check_depth(value: Any, line: int, depth: int = 1) -> None:
    if depth > DEEPEST:
        raise _too_deep(line)
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    for each in inner:
        if isinstance(each, dict | list):
            _check_depth(each, line, depth + 1)


def _too_deep(line: int) -> AuditError:
    return AuditError(
        say(
            "Line {line} is nested more than {most} levels deep. Export one flat object a row.",
            line=str(line),
            most=DEEPEST,
        )
    )
