"""Tell each log of a run which of its rounds stand in other logs too."""

from collections.abc import Mapping
from functools import cache

from auditor.checks.overlaps.search import find_overlaps
from auditor.checks.overlaps.shared_rounds import Copies, Overlap
from auditor.pipeline.file import FileAudit, Overlaps
from auditor.results.views import log_name


class SharedRounds:
    """The overlaps among some audited files, which are known by their places in the run."""

    def __init__(self, files: Mapping[int, FileAudit]) -> None:
        self._logs = [(at, sheet) for at in sorted(files) for sheet in files[at].fingerprints]
        self._names = [log_name(files[at].file, sheet) for at, sheet in self._logs]
        self._found = find_overlaps([files[at].fingerprints[sheet] for at, sheet in self._logs])
        involved = {self._logs[log][0] for places in self._found.differing for log, _ in places}
        self._players = {
            (at, sheet): {name for field, name in tally.names if field == "player" and name}
            for at in involved
            for sheet, tally in zip(files[at].fingerprints, files[at].tallies, strict=True)
        }
        self._share_a_name = cache(self._compare_names)

    def _compare_names(self, one: int, other: int) -> bool:
        players = self._players[self._logs[one]]
        return one == other or not players.isdisjoint(self._players[self._logs[other]])

    def tasks(self) -> dict[int, Overlaps]:
        """Return the files to audit again: without their repeats, and collecting what differs."""
        differing: dict[int, dict[int, Copies | None]] = {log: {} for log in self._found.repeats}
        for places in self._found.differing:
            for log, content in places:
                differing.setdefault(log, {})[content] = None
        return self._by_file(differing)

    def tasks_with_copies(self, files: Mapping[int, FileAudit]) -> dict[int, Overlaps]:
        """Return the files that hold differing copies, each with all that has been collected."""
        collected = [files[at].copies.get(sheet, {}) for at, sheet in self._logs]
        differing: dict[int, dict[int, Copies | None]] = {}
        for places in self._found.differing:
            found = {place: collected[place.log].get(place.content) for place in places}
            copies = {place: copy for place, copy in found.items() if copy}
            # A bet is audited in the first log that holds it, and one that shows money says more.
            in_order = sorted(copies, key=lambda place: (not copies[place].has_money, place))
            every = []
            for place in in_order:
                alike = (log for log, _ in in_order if self._share_a_name(log, place.log))
                every.append(copies[place]._replace(naming=next(alike)))
            for own, (log, content) in enumerate(in_order):
                differing.setdefault(log, {})[content] = Copies(every, own)
        return self._by_file(differing)

    def _by_file(self, differing: Mapping[int, Mapping[int, Copies | None]]) -> dict[int, Overlaps]:
        """A file is audited whole, so each of its sheets is told of its repeats."""
        tasks: dict[int, dict[str | None, Overlap]] = {self._logs[log][0]: {} for log in differing}
        for log, (at, sheet) in enumerate(self._logs):
            if at in tasks:
                tasks[at][sheet] = Overlap(differing=differing.get(log, {}))
            if at in tasks and log in self._found.repeats:
                contents, originals = self._found.repeats[log]
                names = [self._names[original] for original in originals.tolist()]
                tasks[at][sheet] = tasks[at][sheet]._replace(repeated=contents, originals=names)
        return dict(tasks)
