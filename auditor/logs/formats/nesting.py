"""Make a flat sheet of nested records: a column for each path, and a row for each hand."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from auditor.base.errors import AuditError
from auditor.base.phrases import quoted, say
from auditor.logs.cells.cards import is_card, with_cards_spelt
from auditor.logs.cells.flaws import Flaw
from auditor.logs.formats.values import cell_text
from auditor.logs.mapping import Mapping
from auditor.logs.sheet import MOST_COLUMNS, Record, Sheet, blocks_of
from auditor.logs.skipping import field_of, shows_play

RECORD_NUMBER = "record number"
"""The column that numbers the rounds of a mapping that has both `round_per_row` and `rows`."""

SAMPLE = 200
_MOST_PATHS = 200  # A field with more paths than this is keyed by ids, which name no column.

Records = Iterator[tuple[int, Any]]
"""Each value comes with the line that it starts on."""


class RepeatedKeys(dict[str, Any]):
    """Marks an object that gives a key twice, where parsers silently keep the last value."""


class _Row(NamedTuple):
    values: dict[str, Any]
    """The row's values by their paths."""
    flaw: Flaw | None = None


def nested_sheet(records: Callable[[], Records], mapping: Mapping, container: str) -> Sheet:
    """Return nested records as a flat sheet.

    The records are read twice, first for the header, since each may leave out the keys that it has
    no use for.
    """
    columns = _Columns(mapping)
    for _, record in records():
        columns.add(record)
    if not columns.titles:
        raise AuditError(
            say('The JSON holds no rows. It needs an object for each: [{{"round": 1, …}}, …].')
        )
    columns.check_rows_were_found(records)
    titles = list(columns.titles)
    if mapping.round_per_row and mapping.rows:
        titles.append(RECORD_NUMBER)

    def flat() -> Iterator[Record]:
        for number, (line, record) in enumerate(records(), 1):
            for values, flaw in _rows(record, mapping):
                if values:
                    values.setdefault(RECORD_NUMBER, number)
                cells = [encodable(cell_text(values.get(title))) for title in titles]
                if flaw is Flaw.NOT_A_ROW:
                    yield Record(line, [], flaw, encodable(str(record)[:100]))
                else:
                    yield Record(line, cells, flaw or 0, mapping.rows if flaw else "")

    return Sheet(
        list(map(encodable, titles)),
        blocks_of(flat(), len(titles)),
        container=container,
        paths=frozenset(at for at, title in enumerate(titles) if title not in columns.plain),
        objects=frozenset(at for at, title in enumerate(titles) if title in columns.objects),
        sample=lambda: [record for _, record in islice(records(), SAMPLE)],
    )


class _Columns:
    """Gathers the header from the paths that the records have."""

    def __init__(self, mapping: Mapping) -> None:
        self.titles: dict[str, None] = {}
        self.plain: set[str] = set()
        self.objects: set[str] = set()
        self._mapping = mapping
        self._paths_in: Counter[str] = Counter()

    def add(self, record: Any) -> None:
        """Add a record's new paths to the header."""
        if not isinstance(record, dict) or len(self.titles) > MOST_COLUMNS:
            return
        for values, _ in _rows(dict(record), self._mapping):
            for title in values:
                if title not in self.titles:
                    self._add_title(title, title in record)
        if not self._mapping.rows:
            self.objects.update(key for key, value in record.items() if _is_object(value))

    def _add_title(self, title: str, is_plain: bool) -> None:
        field = title.partition(".")[0]
        is_crowded = self._paths_in[field] >= _MOST_PATHS or len(self.titles) >= MOST_COLUMNS // 2
        if is_plain:
            self.plain.add(title)
        elif is_crowded and not field_of(title, self._mapping):
            return  # A path that names a field is kept, in whichever record it first stands.
        self._paths_in[field] += 1
        self.titles[title] = None

    def check_rows_were_found(self, records: Callable[[], Records]) -> None:
        """Raise an error if no record has the list that the mapping takes its rows from."""
        rows = self._mapping.rows
        if rows and not any(title.startswith(f"{rows}.") for title in self.titles):
            lists = lists_in([record for _, record in islice(records(), SAMPLE)])
            raise AuditError(
                say(
                    "The mapping takes its rows from {rows}, but no record has a list of objects "
                    "there. The lists that the records have are: {found}.",
                    rows=quoted(rows),
                    found=", ".join(map(quoted, lists)) or "-",
                )
            )


def _is_object(value: Any) -> bool:
    return isinstance(value, dict) and not is_card(value)


def _rows(record: Any, mapping: Mapping) -> Iterator[_Row]:
    if type(record) is not dict:
        yield _Row({}, Flaw.NOT_A_ROW)
    elif mapping.rows:
        yield from _entries(record, mapping.rows.split("."), "", {}, mapping)
    else:
        # A whole object stays a column too, since ids may be made of its text.
        objects = {key: value for key, value in record.items() if isinstance(value, dict)}
        yield _Row(
            record | {at: value for at, value in flat_fields(objects, "") if at not in record}
        )


def _entries(
    holder: dict[str, Any], steps: list[str], prefix: str, above: dict[str, Any], mapping: Mapping
) -> Iterator[_Row]:
    """Yield a row for each entry of the list that the steps lead to from this object."""
    if not steps:
        yield _Row(above | dict(flat_fields(holder, prefix)))
        return
    step, *further = steps
    values = above | {
        path: value
        for path, value in flat_fields(holder, prefix)
        if not f"{path}.".startswith(f"{prefix}{step}.")
    }
    inner = holder.get(step)
    entries = inner if isinstance(inner, list) else [inner]
    for entry in entries or [None]:
        if type(entry) is dict:
            yield from _entries(entry, further, f"{prefix}{step}.", values, mapping)
        elif entry is not None:
            yield _Row(values, Flaw.NO_ROWS)
        elif not any(entries):
            # A null beside hands is an empty seat. With no hands, play in the holder is a flaw.
            played = shows_play(leaves(holder, prefix), mapping, in_a_round=True)
            yield _Row(values, Flaw.NO_ROWS) if played else _Row({})


def flat_fields(holder: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield the path and the value of every field in an object and in the objects inside it."""
    for key, value in holder.items():
        if not _is_object(value):
            yield prefix + key, value
        elif isinstance(value, RepeatedKeys):
            yield from (
                (path, "(a key stands twice)")
                for path, _ in flat_fields(dict(value), f"{prefix}{key}.")
            )
        else:
            yield from flat_fields(value, f"{prefix}{key}.")


def leaves(holder: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Yield the path and the text of every value in an object, through all of its lists."""
    for path, value in flat_fields(holder, prefix):
        if objects := _objects_in(value):
            yield from (leaf for each in objects for leaf in leaves(each, f"{path}."))
        else:
            text = cell_text(value)
            yield path, with_cards_spelt(text) if "{" in text else text


def lists_in(records: list[Any], prefix: str = "") -> list[str]:
    """Return the path of every list of objects in some records, each before those inside it."""
    entries: dict[str, list[Any]] = {}
    for record in filter(_is_object, records):
        for path, value in flat_fields(record, prefix):
            entries.setdefault(path, []).extend(_objects_in(value))
    return [
        found
        for path, objects in entries.items()
        if objects
        for found in (path, *lists_in(objects, f"{path}."))
    ]


def _objects_in(value: Any) -> list[dict[str, Any]]:
    return list(filter(_is_object, value)) if isinstance(value, list) else []


def encodable(text: str) -> str:
    """Escape the halves of surrogate pairs, which JSON can spell but UTF-8 cannot hold."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()
