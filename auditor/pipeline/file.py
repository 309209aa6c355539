"""Lead one file through reading and checking."""

import os
import pickle
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import pyarrow as pa

from auditor.base.errors import AuditError, broke_off, reason
from auditor.base.phrases import Phrase, joined, say
from auditor.base.threads import in_threads
from auditor.checks.overlaps.copies import Copy
from auditor.checks.overlaps.fingerprints import Fingerprints, concatenated
from auditor.checks.overlaps.shared_rounds import Overlap
from auditor.config.privacy import without_literals, without_quotations
from auditor.config.settings import Settings
from auditor.logs.files.discovery import find_logs, no_log_found
from auditor.logs.files.sheet_choice import NoHandsError
from auditor.logs.files.sources import Source, name_of
from auditor.logs.reader import read_file, typed_hands
from auditor.logs.table.hands import Hands
from auditor.logs.table.log import ReadLog
from auditor.pipeline.coverage import Omission, omissions_in, refuse_misreading
from auditor.pipeline.part import Checked, check_part
from auditor.pipeline.reading import describe
from auditor.pipeline.tally import Tally
from auditor.results.findings import in_order
from auditor.results.report import Input, NotChecked, Reading
from auditor.results.views import RoundView

_MOST_SAMPLED = 300_000  # Hands.

Overlaps = Mapping[str | None, Overlap]
"""By sheet, the rounds that other logs hold too."""


@dataclass
class FileAudit:
    file: str
    sha256: str | None = None
    refusal: Phrase | None = None
    """Why the file could not be audited. Nothing else is then filled in."""
    skipped: Phrase | None = None
    """Why the file is no log, and was not audited."""
    readings: list[Reading] = field(default_factory=list)
    skipped_sheets: list[str] = field(default_factory=list)
    findings: list[pa.Table] = field(default_factory=list)
    not_checked: list[NotChecked] = field(default_factory=list)
    asked_for: list[RoundView] = field(default_factory=list)
    stretches: list[pa.Table] = field(default_factory=list)
    """Of consecutive rounds, for each log, if gaps are looked for."""
    fingerprints: dict[str | None, Fingerprints] = field(default_factory=dict)
    copies: dict[str | None, dict[int, Copy]] = field(default_factory=dict)
    """By sheet and fingerprint, the rounds that other logs tell differently."""
    packed_tallies: list[bytes] = field(default_factory=list)
    """A thousand files wait with theirs until overlaps are settled; packed, they take little."""

    @property
    def tallies(self) -> Iterator[Tally]:
        return (pickle.loads(zlib.decompress(packed)) for packed in self.packed_tallies)

    @property
    def input(self) -> Input:
        return Input(
            file=self.file,
            sha256=self.sha256,
            logs=self.readings,
            skipped_sheets=self.skipped_sheets,
        )


def refusals(files: Iterable[FileAudit]) -> Phrase:
    return joined((joined([f"{file.file}:", file.refusal]) for file in files if file.refusal), "\n")


def audit_file(
    source: Source,
    settings: Settings,
    one_of_several: bool = False,
    overlaps: Overlaps | None = None,
    progress: Callable[[float], None] = lambda _: None,
    on_part: Callable[[Hands], None] = lambda _: None,
) -> FileAudit:
    def counts_shoes(table: str) -> bool:
        return not settings.rulebook.at(table).continuous_shuffler

    def audit_log(read: ReadLog) -> _LogAudit:
        overlap = None
        if one_of_several or read.log.sheet is not None:
            overlap = (overlaps or {}).get(read.log.sheet, Overlap())

        def check(cells: pa.RecordBatch) -> Checked:
            on_part(hands := typed_hands(read, cells))
            return check_part(hands, settings, overlap)

        whole = Checked()
        for done, part in enumerate(in_threads(check, read.parts, settings.reading.threads), 1):
            whole.take_over(part)
            progress((1 + done / len(read.parts)) / 2)
        return _conclude(read, whole, settings, one_of_several)

    try:
        read = read_file(
            source, settings.reading, audit_log, counts_shoes, lambda n: progress(n / 2)
        )
    except AuditError as error:
        why = without_quotations(reason(error)) if settings.aliases else reason(error)
        return FileAudit(name_of(source), refusal=why)
    except Exception as error:  # It costs this file, and the others are still reported.
        if os.environ.get("BJ_AUDIT_DEBUG"):
            raise
        cause = type(error).__name__ if settings.aliases else f"{type(error).__name__}: {error}"
        return FileAudit(name_of(source), refusal=broke_off(cause))
    audit = FileAudit(
        name_of(source), read.sha256, skipped=read.skipped, skipped_sheets=read.skipped_sheets
    )
    while read.logs:
        _add(audit, read.logs.pop(0))
    if one_of_several:
        # What is kept of a file lies scattered among what was freed, which would else stay ours.
        pa.default_memory_pool().release_unused()
    return audit


class _LogAudit(NamedTuple):
    checked: Checked
    reading: Reading
    not_checked: list[NotChecked]


def _conclude(read: ReadLog, whole: Checked, settings: Settings, one_of_several: bool) -> _LogAudit:
    """Refuse a log that was misread, and say how it was read and what could not be checked."""
    log, tally = read.log, whole.tally
    if not tally.rows:
        raise NoHandsError(say("The log has events, but holds no hand. Export it again."))
    if settings.period.is_limited and tally.by_day[""] == tally.rows:
        raise AuditError(say("--from and --to need dates, and the log has none. Leave them out."))
    refuse_misreading(log, tally)
    omissions = [Omission("query", (), why) for why in read.sheet.not_checked]
    omissions += [Omission("side-bets", (), why) for why in read.sieve.not_checked()]
    omissions += omissions_in(log, tally, one_of_several)
    reading = describe(read, settings.reading, tally.hands, settings.language)
    if settings.aliases and reading.mapping and log.mapping.query:
        reading.mapping["query"] = without_literals(log.mapping.query)
    return _LogAudit(
        whole, reading, [_not_checked(g, log.file, log.sheet, settings) for g in omissions]
    )


def _add(audit: FileAudit, log: _LogAudit) -> None:
    whole = log.checked
    if whole.stretches:
        audit.stretches.append(pa.concat_tables(whole.stretches))
    audit.not_checked += log.not_checked
    audit.readings.append(log.reading)
    audit.findings.append(in_order(whole.findings))
    audit.asked_for += whole.asked_for
    audit.fingerprints[log.reading.sheet] = concatenated(whole.fingerprints)
    audit.copies[log.reading.sheet] = whole.copies
    audit.packed_tallies.append(zlib.compress(pickle.dumps(whole.tally)))


def _not_checked(
    omission: Omission, file: str, sheet: str | None, settings: Settings
) -> NotChecked:
    if omission.check in settings.require and not omission.partly:
        raise AuditError(
            say(
                "--require {check} cannot be met. {reason} Export the log with what is missing, "
                "or drop the requirement.",
                check=omission.check,
                reason=omission.reason,
            )
        )
    return NotChecked(
        check=omission.check,
        file=file,
        sheet=sheet,
        missing_columns=list(omission.missing),
        reason=settings.language.word(omission.reason),
        phrase=omission.reason,
    )


def sample_of(names: Sequence[str], settings: Settings) -> tuple[list[Hands], int]:
    """Return a sample of whole rounds, and the hands in all.

    A full audit first refuses what was misread.
    """
    parts: list[Hands] = []

    def keep(part: Hands) -> None:
        # A log that is read again, without a column that did not fit, replaces its first reading.
        place = part.log.file, part.log.sheet
        parts[:] = [
            each
            for each in parts
            if (each.log.file, each.log.sheet) != place or each.log.layout is part.log.layout
        ]
        if sum(map(len, parts)) < _MOST_SAMPLED:
            parts.append(part)

    in_order = replace(settings, reading=replace(settings.reading, threads=0))
    files = [audit_file(name, in_order, on_part=keep) for name in find_logs(names).files]
    if any(file.refusal for file in files):
        raise AuditError(refusals(files))
    if not parts:
        raise AuditError(no_log_found(names))
    return parts, sum(tally.hands for file in files for tally in file.tallies)
