"""Read JSON Lines or a JSON document: as a sheet of columns, or record by record for a query.

`json` parses each record. A document is walked here, because `json` would load all of it at once,
and would not tell on which line a record stands.
"""

import io
import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import IO, Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.errors import AuditError
from auditor.base.phrases import Phrase, quoted, say
from auditor.logs.cells.cards import is_card
from auditor.logs.cells.text import is_blank
from auditor.logs.formats.nesting import (
    Records,
    RepeatedKeys,
    leaves,
    lists_in,
    nested_sheet,
)
from auditor.logs.formats.text_files import line_blocks
from auditor.logs.mapping import Mapping
from auditor.logs.sheet import LONGEST_ROW, Sheet, make_block
from auditor.logs.skipping import field_of, shows_play

DEEPEST = 32

_SPACE = re.compile(r"[\s\ufeff]*")
_LIST_OF_OBJECTS = re.compile(r"\[\s*(?=\{)")

_Path = tuple[str, ...]

_TEXT_AT_ONCE = 4 << 20


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    plain = dict(pairs)
    return plain if len(plain) == len(pairs) else RepeatedKeys(plain)


# Integers stay text, so that a long id keeps every digit.
_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_int=str)


class _Entry(NamedTuple):
    """One record of a document, with its text and where it stands."""

    line: int
    value: Any
    text: str
    path: _Path = ()
    """The keys of the wrapper that lead to the record's list."""
    wrapper: int = 0
    """The position of the record's wrapper among those of the document."""


class _Document:
    """Reads the records of a JSON document piece by piece, also from inside wrappers.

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
        """Each wrapper's fields but its lists, complete once it has been read past."""
        self._reader, self._is_wrapper, self._envelopes = reader, is_wrapper, envelopes
        self._text, self._at, self._line = "", 0, 1

    def entries(self) -> Iterator[_Entry]:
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
            raise _too_deep(self._line) from None

    def _record_or_wrapper(self, is_first: bool) -> Iterator[_Entry]:
        if whole := self._ahead():
            value, end = whole
            is_alone = is_first and not self._text[end:].strip()
            if not self._is_wrapper(value, is_alone):
                yield self._entry((), value, end)
                return
        self.wrappers.append({})
        yield from self._wrapper((), self.wrappers[-1])

    def _list(self, path: _Path) -> Iterator[_Entry]:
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

    def _wrapper(self, path: _Path, fields: dict[str, Any]) -> Iterator[_Entry]:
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

    def _entry(self, path: _Path, value: Any, end: int) -> _Entry:
        entry = _Entry(self._line, value, self._text[self._at : end], path, len(self.wrappers) - 1)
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
            return _DECODER.raw_decode(self._text, self._at if start is None else start)
        except ValueError:
            return None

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


def _check_depth(value: Any, line: int, depth: int = 1) -> None:
    """Raise an error if a value is nested too many levels deep."""
    if depth > DEEPEST:
        raise _too_deep(line)
    if not isinstance(value, dict | list):
        return
    for each in value.values() if isinstance(value, dict) else value:
        if isinstance(each, dict | list):
            _check_depth(each, line, depth + 1)


def _too_deep(line: int) -> AuditError:
    """Return the error for a line that is nested too many levels deep."""
    return AuditError(
        say(
            "Line {line} is nested more than {most} levels deep. Export one flat object a row.",
            line=str(line),
            most=DEEPEST,
        )
    )


def read_json(stream: IO[bytes], encoding: str, named_lines: bool, mapping: Mapping) -> Sheet:
    """Read JSON as a sheet. `named_lines` says that the file's ending is that of JSON Lines."""
    by_line = _has_a_record_a_line(stream, encoding, named_lines)
    source = (_Lines if by_line else _Wrapped)(stream, encoding, mapping)
    if mapping.query:
        return Sheet(["record"], source.texts(), "json", notes=source.notes)
    return replace(nested_sheet(source.records, mapping, "json"), notes=source.notes)


def _has_a_record_a_line(stream: IO[bytes], encoding: str, named_lines: bool) -> bool:
    stream.seek(0)
    head = stream.read(LONGEST_ROW)
    first, _, rest = head.decode(encoding, errors="replace").lstrip("\ufeff \r\n").partition("\n")
    try:
        return isinstance(json.loads(first), dict) and (named_lines or bool(rest.strip()))
    except (ValueError, RecursionError):
        is_a_long_document = len(head) == LONGEST_ROW and not rest
        return named_lines and first.strip() != "{" and not is_a_long_document


def _envelopes(mapping: Mapping) -> frozenset[str]:
    """Return the keys in `rows`, whose lists are opened for a query wherever a record has one."""
    return frozenset(mapping.rows.split(".") if mapping.query and mapping.rows else ())


class _Lines:
    """Reads the records of JSON Lines. A line that is no JSON is handed on as its text."""

    def __init__(self, stream: IO[bytes], encoding: str, mapping: Mapping) -> None:
        self.notes: list[Phrase] = []
        self._stream, self._encoding, self._envelopes = stream, encoding, _envelopes(mapping)

    def records(self) -> Records:
        """Yield each parsed record with its line."""
        for block in self._blocks():
            for line, text in zip(block["line"].to_pylist(), block["0"].to_pylist(), strict=True):
                try:
                    record = _DECODER.decode(text)
                except ValueError:
                    record = text
                except RecursionError:
                    raise _too_deep(line) from None
                if text.count("[") + text.count("{") > DEEPEST:
                    _check_depth(record, line)
                yield line, record

    def texts(self) -> Iterator[pa.RecordBatch]:
        """Yield the records as blocks of JSON text, for a query."""
        keys = "|".join(map(re.escape, self._envelopes))
        for block in self._blocks():
            if keys and pc.any(pc.match_substring_regex(block["0"], rf'"({keys})"\s*:')).as_py():
                lines = zip(block["line"].to_pylist(), block["0"].to_pylist(), strict=True)
                yield from _text_blocks(each for pair in lines for each in self._opened(*pair))
            else:
                yield block

    def _opened(self, line: int, text: str) -> list[_Entry]:
        def is_envelope(value: dict[str, Any], _: bool) -> bool:
            return not self._envelopes.isdisjoint(value)

        try:
            entries = _Document(io.StringIO(text), is_envelope, self._envelopes).entries()
            return [entry._replace(line=line) for entry in entries]
        except AuditError:
            return [_Entry(line, None, text)]

    def _blocks(self) -> Iterator[pa.RecordBatch]:
        for block in line_blocks(self._stream, self._encoding):
            yield block.filter(~is_blank(block["0"]))


class _Wrapped:
    """Reads the records of a document: its own list, or a wrapper's lists that show play."""

    def __init__(self, stream: IO[bytes], encoding: str, mapping: Mapping) -> None:
        self.notes: list[Phrase] = []
        self._stream, self._encoding, self._mapping = stream, encoding, mapping
        self._wrappers: list[dict[str, Any]] = []
        self._skipped: set[_Path] = set()
        stream.seek(0)
        if not stream.read(400).decode(encoding, "ignore").lstrip("\ufeff \t\r\n").startswith("["):
            self._choose_lists()

    def records(self) -> Records:
        """Yield each parsed record with its line."""
        for entry in self._entries():
            _check_depth(entry.value, entry.line)
            if entry.path and self._leads_to_rows(entry.path):
                yield entry.line, _put_back(entry.value, entry.path, self._wrappers[entry.wrapper])
            else:
                yield entry.line, entry.value

    def texts(self) -> Iterator[pa.RecordBatch]:
        """Return the records as blocks of JSON text, for a query."""
        return _text_blocks(self._entries())

    def _choose_lists(self) -> None:
        has_play: dict[_Path, bool] = {}
        for entry in self._entries():
            if entry.path and not has_play.get(entry.path):
                _check_depth(entry.value, entry.line)
                has_play[entry.path] = self._leads_to_rows(entry.path) or (
                    isinstance(entry.value, dict) and shows_play(leaves(entry.value), self._mapping)
                )
        self._refuse_play_outside_lists(has_play)
        # Where none is seen to show play, all are read, and the error can name their columns.
        if any(has_play.values()):
            self._skipped = {path for path, played in has_play.items() if not played}
        if names := sorted(quoted(".".join(path)) for path in self._skipped):
            self.notes.append(say("Lists that show no play: {lists}.", lists=", ".join(names[:30])))

    def _refuse_play_outside_lists(self, lists: Iterable[_Path]) -> None:
        """Raise an error if a wrapper's own fields show play, because they would not be read."""
        if self._mapping.path_of_rows and any(map(self._leads_to_rows, lists)):
            return  # The fields then go to every row, as the dealer's cards of a single round do.
        for key, value in (field for wrapper in self._wrappers for field in wrapper.items()):
            if shows_play(leaves({key: value}), self._mapping):
                raise AuditError(
                    say(
                        "The JSON holds play under {key}, outside its lists of records. Export "
                        "every hand as an object in a list.",
                        key=quoted(key),
                    )
                )

    def _leads_to_rows(self, path: _Path) -> bool:
        if self._mapping.query:
            return path[-1] in _envelopes(self._mapping)
        return tuple(self._mapping.rows.split("."))[: len(path)] == path

    def _is_wrapper(self, value: dict[str, Any], is_alone: bool) -> bool:
        """Return whether an object only holds the records, and is none itself."""
        _check_depth(value, 1)
        lists = lists_in([value])
        if any(self._leads_to_rows(tuple(path.split("."))) for path in lists):
            return True
        if not lists or (self._mapping.rows and not is_alone) or _envelopes(self._mapping):
            return False
        inside = tuple(f"{path}." for path in lists)
        own = [(path, cell) for path, cell in leaves(value) if not path.startswith(inside)]
        titled = [(path, cell) for path, cell in own if field_of(path, self._mapping)]
        if shows_play(titled, self._mapping):
            return False
        # Of several objects in a row, each is a record unless its lists are what shows play.
        return is_alone or (not self._mapping.query and shows_play(leaves(value), self._mapping))

    def _entries(self) -> Iterator[_Entry]:
        self._stream.seek(0)
        reader = io.TextIOWrapper(self._stream, self._encoding)
        document = _Document(reader, self._is_wrapper, _envelopes(self._mapping))
        try:
            yield from (entry for entry in document.entries() if entry.path not in self._skipped)
            self._wrappers = document.wrappers
        finally:
            if not self._stream.closed:
                reader.detach()


def _put_back(record: Any, path: _Path, wrapper: dict[str, Any]) -> dict[str, Any]:
    """Return the wrapper with this record alone in its list, so that the row has its fields."""
    key, *further = path
    return wrapper | {key: _put_back(record, tuple(further), wrapper[key]) if further else [record]}


def _text_blocks(entries: Iterator[_Entry]) -> Iterator[pa.RecordBatch]:
    while True:
        lines, texts, size = [], [], 0
        for entry in entries:
            lines.append(entry.line)
            texts.append(entry.text)
            size += len(entry.text)
            if size > _TEXT_AT_ONCE:
                break
        if not lines:
            return
        yield make_block([pa.array(texts, pa.string())], lines)
