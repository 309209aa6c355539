"""Audit every file of a run, and count a round that stands in two of them only once."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np
import pyarrow as pa

from auditor.audit.file import FileAudit, Overlaps, audit_file
from auditor.audit.workers import Workers, workers_for
from auditor.base.phrases import say
from auditor.checks.gaps import find_gaps
from auditor.config.settings import Settings
from auditor.copies.plan import CopyPlan, IndexedLog, with_least_ids
from auditor.copies.shares import Overlap
from auditor.logs.files.sources import CHANGED, STANDARD_INPUT, LogFile, Source
from auditor.logs.stored_rows import StoredRows
from auditor.results.audit import log_name
from auditor.results.findings import FINDINGS, in_order

Progress = Callable[[float], None]
"""This function is told the share of the work that is done."""
_PIPED = say(
    "It repeats rounds of another log, and a pipe cannot be read again. Save it as a file."
)


class FileRun:
    """Some files, each with its settings. The first one's say how the work is spread."""

    def __init__(
        self,
        sources: Sequence["Source | StoredRows"],
        settings: Sequence[Settings],
        workers: Workers | None = None,
        progress: Progress = lambda _: None,
    ) -> None:
        self._sources, self._settings = sources, settings
        self._workers, self._progress = workers, progress

    def alone(self) -> list[FileAudit]:
        """Audit each file as if there were no other."""
        files = self._audit(dict.fromkeys(range(len(self._sources))))
        return [files[position] for position in range(len(files))]

    def together(self, alone: Sequence[FileAudit]) -> "Merged":
        """Audit again the files that share rounds, so that each counts once.

        Where copies differ, one reading collects them, and a further one audits them together.
        """
        files = list(alone)
        logs = [(at, nth) for at, file in enumerate(files) for nth in range(len(file.indexes))]
        plan = CopyPlan([log for at, file in enumerate(files) for log in self._indexed(at, file)])

        def audit_again(overlaps: Mapping[int, Overlap]) -> None:
            for log, overlap in overlaps.items():
                tasks.setdefault(logs[log][0], {})[plan.logs[log].sheet] = overlap
            for at, file in self._audit(
                {logs[log][0]: tasks[logs[log][0]] for log in overlaps}
            ).items():
                changed = not file.refusal and file.sha256 != files[at].sha256
                files[at] = FileAudit(file.file, refusal=CHANGED) if changed else file

        tasks: dict[int, dict[str | None, Overlap]] = {}
        to_collect = plan.to_collect()
        if pipes := {logs[log][0] for log in to_collect if is_pipe(self._sources[logs[log][0]])}:
            return self.together(
                [
                    FileAudit(each.file, refusal=_PIPED) if at in pipes else each
                    for at, each in enumerate(files)
                ]
            )
        audit_again(to_collect)
        audit_again(
            plan.to_merge([{} if files[at].refusal else files[at].copies[nth] for at, nth in logs])
        )
        shared = {int(log): logs[log] for log in np.unique(plan.rounds.log[plan.is_copied])}
        shared = {log: (at, nth) for log, (at, nth) in shared.items() if not files[at].refusal}
        own, counting = (
            {log: each[at].findings[nth] for log, (at, nth) in shared.items()}
            for each in (alone, files)
        )
        files = [replace(file, findings=list(file.findings)) for file in files]
        for log, findings in with_least_ids(plan, own, counting).items():
            files[logs[log][0]].findings[logs[log][1]] = findings
        return Merged(files, plan, [at for at, _ in logs])

    def _indexed(self, at: int, file: FileAudit) -> Iterator[IndexedLog]:
        for reading, index, tally in zip(file.readings, file.indexes, file.tallies, strict=False):
            players = frozenset(name for field, name in tally.names if field == "player" and name)
            content = file.sha256 and (file.sha256, reading.sheet)
            name, arrival = log_name(file.file, reading.sheet), self._settings[at].arrival or 0
            yield IndexedLog(name, reading.sheet, content, arrival, index, players)

    def _audit(self, tasks: Mapping[int, Overlaps | None]) -> dict[int, FileAudit]:
        sources, settings, files = self._sources, self._settings, dict[int, FileAudit]()

        def advance(share_of_file: float = 0) -> None:
            self._progress((len(files) + share_of_file) / len(tasks))

        several = len(sources) > 1
        elsewhere = {
            at: partial(audit_file, source, _for_a_worker(settings[at]), several, overlaps)
            for at, overlaps in tasks.items()
            if self._workers and isinstance(source := sources[at], LogFile) and not is_pipe(source)
        }
        for at in sorted(tasks.keys() - elsewhere.keys()):
            files[at] = audit_file(sources[at], settings[at], several, tasks[at], advance)
        for at, future in self._workers(elsewhere) if self._workers else ():
            files[at] = _result(future, cast(LogFile, sources[at]).name)
            advance()
        return files


class Merged(NamedTuple):
    """The files of a run, once every round counts once."""

    files: list[FileAudit]
    plan: CopyPlan
    file_of_log: list[int]


def audit_files(
    sources: Sequence[Source], settings: Settings, progress: Progress
) -> list[FileAudit]:
    """Audit some files, and then the copies and the gaps among them."""
    with workers_for(settings, sources) as workers:
        run = FileRun(sources, [settings] * len(sources), workers, progress)
        files = in_one_currency(run.together(run.alone()).files)
    if settings.check_gaps:
        for at, log, gaps in gaps_among(files):
            files[at].findings[log] = pa.concat_tables([files[at].findings[log], gaps])
    return with_findings_in_order(files)


def with_findings_in_order(files: list[FileAudit]) -> list[FileAudit]:
    """Sort the findings of each log by their lines."""
    for file in files:
        # Each table is popped, so that it is freed while its sorted copy is made.
        file.findings = [in_order([file.findings.pop(0)]) for _ in range(len(file.findings))]
    return files


def in_one_currency(files: list[FileAudit]) -> list[FileAudit]:
    """Refuse the logs whose sums would be added together although their currencies differ."""
    currencies = set[str]().union(*(file.implied_currencies for file in files))
    if len(currencies) < 2:
        return files
    why = say(
        "The headers or cell formats of these logs show several currencies: {currencies}. These "
        "cannot be added together. Add a column currency to each log, or audit them apart.",
        currencies=", ".join(sorted(currencies)),
    )
    return [
        FileAudit(each.file, refusal=why) if each.implied_currencies else each for each in files
    ]


def is_pipe(source: "Source | StoredRows") -> bool:
    """Return whether a source can be read only once, and only by this process."""
    return isinstance(source, LogFile) and not _is_plain_file(source.path)


def gaps_among(files: Sequence[FileAudit]) -> Iterator[tuple[int, int, pa.Table]]:
    """Yield the gaps in round numbers, each time with the positions of a file and of its log."""
    logs = [(at, nth) for at, file in enumerate(files) for nth in range(len(file.stretches))]
    gaps: dict[int, list[dict[str, Any]]] = {}
    for log, finding in find_gaps([files[at].stretches[nth] for at, nth in logs]) if logs else ():
        at, nth = logs[log]
        place = {"file": files[at].file, "sheet": files[at].readings[nth].sheet}
        gaps.setdefault(log, []).append(finding | place)
    return ((*logs[log], pa.Table.from_pylist(own, FINDINGS)) for log, own in gaps.items())


def _for_a_worker(settings: Settings) -> Settings:
    """A worker may have another working folder. It gets no threads, as others use the cores."""
    reading = replace(settings.reading, folder=os.getcwd(), threads=0)  # noqa: PTH109
    return replace(settings, reading=reading)


def _is_plain_file(name: str) -> bool:
    """Return whether a file can be read again and by another process, which a pipe cannot."""
    of_this_process = name == STANDARD_INPUT or name.startswith(("/dev/stdin", "/dev/fd/"))
    return not of_this_process and os.path.isfile(name)  # noqa: PTH113


def _result(future: Future[FileAudit], name: str) -> FileAudit:
    try:
        return future.result()
    except Exception as error:  # Whatever ended one worker, the other files are still reported.
        why = say(
            "A worker failed on this file ({cause}).", cause=f"{type(error).__name__}: {error}"
        ).with_flag("If it ran out of memory, try fewer --jobs.")
        return FileAudit(name, refusal=why)
