"""Add up columns under some keys, part by part."""

from collections.abc import Iterator, Mapping
from typing import Any

import pyarrow as pa

_MOST_PARTS = 8


class Totals:
    """The sums of all the columns that are no keys."""

    def __init__(self, *keys: str) -> None:
        self._keys, self._parts = keys, list[pa.Table]()

    def add(self, columns: Mapping[str, Any]) -> None:
        """Add some rows."""
        self._parts.append(self._summed(pa.table(columns), self._keys))
        if len(self._parts) > _MOST_PARTS:
            self._parts = [self._summed(pa.concat_tables(self._parts), self._keys)]

    def table(self, *keys: str) -> pa.Table:
        """Return the sums under some of the keys, sorted by those."""
        summed = self._summed(pa.concat_tables(self._parts), keys)
        return summed.sort_by([(key, "ascending") for key in keys])

    def rows(self, *keys: str) -> Iterator[dict[str, Any]]:
        """Yield the rows of `table`."""
        for batch in self.table(*keys).to_batches(10_000):
            yield from batch.to_pylist()

    def _summed(self, rows: pa.Table, keys: tuple[str, ...]) -> pa.Table:
        names = [name for name in rows.column_names if name not in self._keys]
        summed = rows.group_by(keys, use_threads=False).aggregate([(each, "sum") for each in names])
        return summed.rename_columns([*keys, *names])
