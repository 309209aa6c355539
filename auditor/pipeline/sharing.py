"""Tell each log of a run which of its rounds stand in other logs too."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import combinations

import numpy as np

from auditor.base.columns import Hashes, Ints
from auditor.base.threads import lazy
from auditor.checks.overlaps.changes import Changed, first_change, spoilt_bets
from auditor.checks.overlaps.copies import Copy, Disagreement
from auditor.checks.overlaps.fragments import is_fragment_of
from auditor.checks.overlaps.search import CopyAt, find_overlaps
from auditor.checks.overlaps.shared_rounds import Copies, Overlap
from auditor.pipeline.file import FileAudit, Overlaps
from auditor.results.views import log_name


class SharedRounds:
    """Finds the overlaps among audited files, which are numbered by their position in the run."""

    def __init__(self, files: Mapping[int, FileAudit], arrivals: Sequence[int]) -> None:
        """`arrivals` says for each file when it arrived. Outside a casebook, all are equal."""
        self.changes: dict[int, list[Changed]] = defaultdict(list)
        """By file, these are the copies that were left out for contradicting earlier ones."""
        self._left_out: dict[int, dict[int, int]] = defaultdict(dict)
        """By log and content, this gives the earlier log for each of those copies."""
        self._logs = [(file, sheet) for file in sorted(files) for sheet in files[file].fingerprints]
        self._names = [log_name(files[file].file, sheet) for file, sheet in self._logs]
        self._arrivals = [arrivals[file] for file, _ in self._logs]
        prints = [files[file].fingerprints[sheet] for file, sheet in self._logs]
        self._found = find_overlaps(prints, self._arrivals)
        involved = {self._logs[log][0] for keys in self._found.differing for log, _ in keys}
        self._players = {
            (file, sheet): {name for field, name in tally.names if field == "player" and name}
            for file in involved
            for sheet, tally in zip(files[file].fingerprints, files[file].tallies, strict=True)
        }
        self._name_alike = cache(self._compare_names)
        self._is_same_export = cache(self._compare_rounds)

    def _compare_names(self, one: int, other: int) -> bool:
        """Return whether another name on a hand shows another player's bet, in these two logs."""
        if one == other:
            return True
        players = self._players[self._logs[one]]
        share_a_name = not players.isdisjoint(self._players[self._logs[other]])
        return share_a_name and not self._is_same_export(one, other)

    def _compare_rounds(self, one: int, other: int) -> bool:
        """Return whether two logs arrived apart, and tell most of their common rounds alike."""
        if self._arrivals[one] == self._arrivals[other]:
            return False
        repeats = sum(
            int((self._found.repeats[log][1] == original).sum())
            for log, original in ((one, other), (other, one))
            if log in self._found.repeats
        )
        return repeats >= self._differing_rounds[frozenset((one, other))]

    @lazy
    def _differing_rounds(self) -> Counter[frozenset[int]]:
        """For each pair of logs, so many rounds stand in both and are told differently."""
        logs = ({key.log for key in keys} for keys in self._found.differing)
        return Counter(frozenset(pair) for each in logs for pair in combinations(each, 2))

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
            for log, _ in copies:
                differing.setdefault(log, {})
            collected_copies, copies = len(copies), self._without_fragments(copies)
            # A bet is audited in the first log that holds it. Logs with sums go first.
            in_order = sorted(copies, key=lambda key: (not copies[key].has_money, key))
            for key in in_order:
                alike = (log for log, _ in in_order if self._name_alike(log, key.log))
                copies[key] = copies[key]._replace(naming=next(alike))
            if len(set(self._arrivals)) > 1:
                unchanged = self._without_changed(copies)
                in_order = [key for key in in_order if key in unchanged]
            if len(in_order) == 1 < collected_copies:
                continue  # The copy that is left is audited like any other round of its log.
            every = [copies[key] for key in in_order]
            for own, (log, content) in enumerate(in_order):
                differing[log][content] = Copies(every, own)
        return self._by_file(differing)

    def _without_fragments(self, copies: Mapping[CopyAt, Copy]) -> dict[CopyAt, Copy]:
        """Return the copies that are not just a piece of another, and leave the pieces out."""
        kept = {}
        for key, copy in copies.items():
            whole = next((each for each in copies if is_fragment_of(copy, copies[each])), None)
            if whole is None:
                kept[key] = copy
                continue
            self._left_out[key.log][key.content] = whole.log
            is_later = self._arrival(key) > self._arrival(whole)
            if is_later and (change := next(spoilt_bets(copies[whole], copy), None)):
                self._note_change(key, change)
        return kept

    def _without_changed(self, copies: Mapping[CopyAt, Copy]) -> list[CopyAt]:
        """Return the copies that contradict none which arrived earlier, and note the others."""
        arrival = {key: self._arrival(key) for key in copies}
        kept: list[CopyAt] = []
        for key in sorted(copies, key=lambda key: (arrival[key], key)):
            earlier = [each for each in kept if arrival[each] < arrival[key]]
            same = [n for n, each in enumerate(earlier) if self._is_same_export(each.log, key.log)]
            change = earlier and first_change([copies[each] for each in earlier], copies[key], same)
            if change:
                self._left_out[key.log][key.content] = earlier[0].log
                self._note_change(key, change)
            else:
                kept.append(key)
        return kept

    def _note_change(self, key: CopyAt, change: Disagreement) -> None:
        for log in self._logs_holding(key):
            file, sheet = self._logs[log]
            line = change.later.line if log == key.log else None
            self.changes[file].append(Changed(sheet, line, change))

    def _arrival(self, key: CopyAt) -> int:
        """Return when this version of a round first arrived."""
        return min(self._arrivals[log] for log in self._logs_holding(key))

    def _logs_holding(self, key: CopyAt) -> list[int]:
        """Return the log of a copy, and those that repeat it exactly."""
        repeats = self._found.repeats.items()
        return [key.log, *(log for log, (own, _) in repeats if np.uint64(key.content) in own)]

    def _by_file(self, differing: Mapping[int, Mapping[int, Copies | None]]) -> dict[int, Overlaps]:
        """Group the overlaps by file. A file is audited whole, so every sheet gets an entry."""
        tasks: dict[int, dict[str | None, Overlap]] = {self._logs[log][0]: {} for log in differing}
        for log, (file, sheet) in enumerate(self._logs):
            if file not in tasks:
                continue
            contents, originals = self._repeats(log)
            names = [self._names[original] for original in originals.tolist()]
            tasks[file][sheet] = Overlap(contents, names, differing.get(log, {}))
        return dict(tasks)

    def _repeats(self, log: int) -> tuple[Hashes, Ints]:
        """Return in order the contents that do not count in a log, each with a log that has it."""
        left_out = self._left_out[log]
        contents = np.fromiter(left_out, np.uint64)
        originals = np.fromiter(left_out.values(), np.int64)
        if exact := self._found.repeats.get(log):
            contents, originals = np.append(contents, exact[0]), np.append(originals, exact[1])
        order = np.argsort(contents)
        return contents[order], originals[order]
