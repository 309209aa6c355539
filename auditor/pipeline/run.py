"""Audit every file of a run, and count a round that stands in two of them only once."""

import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import Any

import pyarrow as pa

from auditor.base.phrases import say
from auditor.checks.gaps import find_gaps
from auditor.config.settings import CopyMatching, Settings
from auditor.logs.files.sources import CHANGED, STANDARD_INPUT, LogFile, Source, name_of
from auditor.pipeline.file import FileAudit, Overlaps, audit_file
from auditor.pipeline.sharing import SharedRounds
from auditor.pipeline.workers import Workers, workers_for
from auditor.results.findings import FINDINGS, in_order

Progress = Callable[[float], None]
"""This function is told the share of the work that is done."""


def audit_files(
    sources: Sequence[Source], settings: Sequence[Settings], progress: Progress
) -> list[FileAudit]:
    """Audit each source under its settings, and then check the overlaps and gaps between them.

    The settings of the first source say how the work is spread, and whether gaps are looked for.
    """
    arrivals = [(each.matching or CopyMatching()).arrival for each in settings]
    with workers_for(settings[0], len(sources)) as workers:
        audit = partial(_audit, sources, settings, workers, progress)
        files = audit(dict.fromkeys(range(len(sources))))
        _settle_overlaps(sources, arrivals, files, audit)
    audited = [files[position] for position in range(len(sources))]
    audited = _in_one_currency(audited)
    if settings[0].check_gaps:
        _add_gaps(audited)
    for file in audited:
        # Each table is popped, so that it is freed while its sorted copy is made.
        file.findings = [in_order([file.findings.pop(0)]) for _ in range(len(file.findings))]
    return audited


def _settle_overlaps(
    sources: Sequence[Source],
    arrivals: Sequence[int],
    files: dict[int, FileAudit],
    audit: Callable[[Mapping[int, Overlaps]], dict[int, FileAudit]],
) -> None:
    """Audit again the files that share rounds. That is rare, so it need not be fast.

    Where the copies differ, one reading collects them, and a further one audits them together.
    """

    def audit_again(tasks: Mapping[int, Overlaps]) -> None:
        for position, file in audit(tasks).items():
            changed = not file.refusal and file.sha256 != files[position].sha256
            files[position] = FileAudit(file.file, refusal=CHANGED) if changed else file

    shared = SharedRounds(files, arrivals)
    if pipes := [position for position in shared.tasks() if is_pipe(sources[position])]:
        why = say(
            "It repeats rounds of another log, and a pipe cannot be read again. Save it as a file."
        )
        files |= {position: FileAudit(files[position].file, refusal=why) for position in pipes}
        _settle_overlaps(sources, arrivals, files, audit)
        return
    audit_again(shared.tasks())
    audit_again(shared.tasks_with_copies(files))
    for position, changes in shared.changes.items():
        files[position].changes = changes


def _in_one_currency(files: list[FileAudit]) -> list[FileAudit]:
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


def is_pipe(source: Source) -> bool:
    """Return whether a source can be read only once, and only by this process."""
    return isinstance(source, LogFile) and not _is_plain_file(source.path)


def _add_gaps(files: Sequence[FileAudit]) -> None:
    logs = [(file, at) for file in files for at in range(len(file.stretches))]
    if not logs:
        return
    gaps: dict[int, list[dict[str, Any]]] = {}
    for log, finding in find_gaps([file.stretches[at] for file, at in logs]):
        file, at = logs[log]
        gaps.setdefault(log, []).append(
            finding | {"file": file.file, "sheet": file.readings[at].sheet}
        )
    for log, findings in gaps.items():
        file, at = logs[log]
        added = pa.Table.from_pylist(findings, FINDINGS)
        file.findings[at] = pa.concat_tables([file.findings[at], added])


def _audit(
    sources: Sequence[Source],
    settings: Sequence[Settings],
    workers: Workers | None,
    progress: Progress,
    tasks: Mapping[int, Overlaps | None],
) -> dict[int, FileAudit]:
    files: dict[int, FileAudit] = {}

    def advance(share_of_file: float = 0) -> None:
        progress((len(files) + share_of_file) / len(tasks))

    several = len(sources) > 1
    elsewhere = {
        position: partial(audit_file, source, _for_a_worker(settings[position]), several, overlaps)
        for position, overlaps in tasks.items()
        if workers and isinstance(source := sources[position], LogFile) and not is_pipe(source)
    }
    for position in sorted(tasks.keys() - elsewhere.keys()):
        files[position] = audit_file(
            sources[position], settings[position], several, tasks[position], advance
        )
    if workers:
        for position, future in workers(elsewhere):
            files[position] = _result(future, name_of(sources[position]))
            advance()
    return files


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
            "A worker failed on this file ({cause}). If it ran out of memory, try fewer --jobs.",
            cause=f"{type(error).__name__}: {error}",
        )
        return FileAudit(name, refusal=why)
