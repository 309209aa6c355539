"""Read JSON Lines or a JSON document: as a sheet of columns, or record by record for a query."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.errors import AuditError
from auditor.base.phrases import Phrase, quoted, say
from auditor.logs.cells.text import is_blank
from auditor.logs.files.containers.decoding import LONGEST_ROW
from auditor.logs.files.containers.json_documents import (
    DECODER,
    DEEPEST,
    Document,
    JsonEntry,
    Path,
    check_depth,
    too_deep,
)
from auditor.logs.files.containers.nesting import Records, leaves, lists_in, nested_sheet
from auditor.logs.files.containers.text_lines import line_blocks
from auditor.logs.mapping import Mapping
from auditor.logs.sheet import Sheet, make_block
from auditor.logs.skipping import field_of, shows_play

_TEXT_AT_ONCE = 4 << 20


def read_json(stream: IO[bytes], encoding: str, named_lines: bool, mapping: Mapping) -> Sheet:
    """Read JSON as a sheet. `named_lines` says that the file's ending is that of JSON Lines."""
    size = stream.seek(0, io.SEEK_END)
    by_line = _has_a_record_a_line(stream, encoding, named_lines)
    source = (_Lines if by_line else _Wrapped)(stream, encoding, mapping)
    if mapping.query:
        sheet = Sheet(["record"], source.texts(), container="json")
    else:
        sheet = nested_sheet(source.records, mapping, container="json")
    return replace(
        sheet, encoding=encoding, share_read=lambda: stream.tell() / size, notes=source.notes
    )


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
    """This reads the records of JSON Lines. A line that is no JSON is handed on as its text."""

    def __init__(self, stream: IO[bytes], encoding: str, mapping: Mapping) -> None:
        self.notes: list[Phrase] = []
        self._stream, self._encoding, self._envelopes = stream, encoding, _envelopes(mapping)

    def records(self) -> Records:
        """Yield each parsed record with its line."""
        for block in self._blocks():
            for line, text in zip(block["line"].to_pylist(), block["0"].to_pylist(), strict=True):
                try:
                    record = DECODER.decode(text)
                except ValueError:
                    record = text
                except RecursionError:
                    raise too_deep(line) from None
                if text.count("[") + text.count("{") > DEEPEST:
                    check_depth(record, line)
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

    def _opened(self, line: int, text: str) -> list[JsonEntry]:
        def is_envelope(value: dict[str, Any], _: bool) -> bool:
            return not self._envelopes.isdisjoint(value)

        try:
            entries = Document(io.StringIO(text), is_envelope, self._envelopes).entries()
            return [entry._replace(line=line) for entry in entries]
        except AuditError:
            return [JsonEntry(line, None, text)]

    def _blocks(self) -> Iterator[pa.RecordBatch]:
        for block in line_blocks(self._stream, self._encoding):
            yield block.filter(~is_blank(block["0"]))


class _Wrapped:
    """This reads the records of a document: its own list, or a wrapper's lists that show play."""

    def __init__(self, stream: IO[bytes], encoding: str, mapping: Mapping) -> None:
        self.notes: list[Phrase] = []
        self._stream, self._encoding, self._mapping = stream, encoding, mapping
        self._wrappers: list[dict[str, Any]] = []
        self._skipped: set[Path] = set()
        stream.seek(0)
        if not stream.read(400).decode(encoding, "ignore").lstrip("\ufeff \t\r\n").startswith("["):
            self._choose_lists()

    def records(self) -> Records:
        """Yield each parsed record with its line."""
        for entry in self._entries():
            check_depth(entry.value, entry.line)
            if entry.path and self._leads_to_rows(entry.path):
                yield entry.line, _put_back(entry.value, entry.path, self._wrappers[entry.wrapper])
            else:
                yield entry.line, entry.value

    def texts(self) -> Iterator[pa.RecordBatch]:
        """Return the records as blocks of JSON text, for a query."""
        return _text_blocks(self._entries())

    def _choose_lists(self) -> None:
        has_play: dict[Path, bool] = {}
        for entry in self._entries():
            if entry.path and not has_play.get(entry.path):
                check_depth(entry.value, entry.line)
                has_play[entry.path] = self._leads_to_rows(entry.path) or (
                    isinstance(entry.value, dict) and shows_play(leaves(entry.value), self._mapping)
                )
        self._refuse_play_outside_lists(has_play)
        # Where none is seen to show play, all are read, and the error can name their columns.
        if any(has_play.values()):
            self._skipped = {path for path, played in has_play.items() if not played}
        if names := sorted(quoted(".".join(path)) for path in self._skipped):
            self.notes.append(say("Lists that show no play: {lists}.", lists=", ".join(names[:30])))

    def _refuse_play_outside_lists(self, lists: Iterable[Path]) -> None:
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

    def _leads_to_rows(self, path: Path) -> bool:
        if self._mapping.query:
            return path[-1] in _envelopes(self._mapping)
        return tuple(self._mapping.rows.split("."))[: len(path)] == path

    def _is_wrapper(self, value: dict[str, Any], is_alone: bool) -> bool:
        """Return whether an object only holds the records, and is none itself."""
        check_depth(value, 1)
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

    def _entries(self) -> Iterator[JsonEntry]:
        self._stream.seek(0)
        reader = io.TextIOWrapper(self._stream, self._encoding)
        document = Document(reader, self._is_wrapper, _envelopes(self._mapping))
        try:
            yield from (entry for entry in document.entries() if entry.path not in self._skipped)
            self._wrappers = document.wrappers
        finally:
            if not self._stream.closed:
                reader.detach()


def _put_back(record: Any, path: Path, wrapper: dict[str, Any]) -> dict[str, Any]:
    """Return the wrapper with this record alone in its list, so that the row has its fields."""
    key, *further = path
    return wrapper | {key: _put_back(record, tuple(further), wrapper[key]) if further else [record]}


def _text_blocks(entries: Iterator[JsonEntry]) -> Iterator[pa.RecordBatch]:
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
