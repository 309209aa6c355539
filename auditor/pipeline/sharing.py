"""Tell each log of a run which of its rounds stand in other logs too."""

from collections.abc import Mapping
from functools import cache

from auditor.checks.overlaps.search import find_overlaps
from auditor.checks.overlaps.shared_rounds import Copies, Overlap
from auditor.pipeline.file import FileAudit, Overlaps
from auditor.results.views import log_name


class SharedRounds:
    """Finds the overlaps among audited files, which are numbered by their position in the run."""

    def __init__(self, files: Mapping[int, FileAudit]) -> None:
        self._logs = [(file, sheet) for file in sorted(files) for sheet in files[file].fingerprints]
        self._names = [log_name(files[file].file, sheet) for file, sheet in self._logs]
        self._found = find_overlaps([files[file].fingerprints[sheet] for file, sheet in self._logs])
        involved = {self._logs[log][0] for keys in self._found.differing for log, _ in keys}
        self._players = {
            (file, sheet): {name for field, name in tally.names if field == "player" and name}
            for file in involved
            for sheet, tally in zip(files[file].fingerprints, files[file].tallies, strict=True)
        }
        self._share_a_name = cache(self._compare_names)

    def _compare_names(self, one: int, other: int) -> bool:
        players = self._players[self._logs[one]]
        return one == other or not players.isdisjoint(self._players[self._logs[other]])

    def tasks(self) -> dict[int, Overlaps]:
        """Return the files to audit again, to skip repeated rounds and collect differing copies."""
        differing: dict[int, dict[int, Copies | None]] = {log: {} for log in self._found.repeats}
        for keys in self._found.differing:
            for log, content in keys:
                differing.setdefault(log, {})[content] = None
        return self._by_file(differing)

    def tasks_with_copies(self, files: Mapping[int, FileAudit]) -> dict[int, Overlaps]:
        """Return the files that hold differing copies, each with all the collected copies."""
        collected = [files[file].copies.get(sheet, {}) for file, sheet in self._logs]
        differing: dict[int, dict[int, Copies | None]] = {}
        for keys in self._found.differing:
            found = {key: collected[key.log].get(key.content) for key in keys}
            copies = {key: copy for key, copy in found.items() if copy}
            # A bet is audited in the first log that holds it. Logs with sums go first.
            in_order = sorted(copies, key=lambda key: (not copies[key].has_money, key))
            every = []
            for key in in_order:
                alike = (log for log, _ in in_order if self._share_a_name(log, key.log))
                every.append(copies[key]._replace(naming=next(alike)))
            for own, (log, content) in enumerate(in_order):
                differing.setdefault(log, {})[content] = Copies(every, own)
        return self._by_file(differing)

    def _by_file(self, differing: Mapping[int, Mapping[int, Copies | None]]) -> dict[int, Overlaps]:
        """Group the overlaps by file. A file is audited whole, so every sheet gets an entry."""
        tasks: dict[int, dict[str | None, Overlap]] = {self._logs[log][0]: {} for log in differing}
        for log, (file, sheet) in enumerate(self._logs):
            if file not in tasks:
                continue
            overlap = Overlap(differing=differing.get(log, {}))
            if log in self._found.repeats:
                contents, originals = self._found.repeats[log]
                names = [self._names[original] for original in originals.tolist()]
                overlap = overlap._replace(repeated=contents, originals=names)
            tasks[file][sheet] = overlap
        return dict(tasks)
