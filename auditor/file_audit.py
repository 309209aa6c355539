"""Lead one file through reading and checking."""

import pickle
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

import pyarrow as pa

from auditor.checks.coverage import Gap, gaps_in, refuse_misreading
from auditor.checks.findings_table import in_order
from auditor.checks.overlaps import Earlier, Fingerprints, concatenated
from auditor.checks.part import Checked, check_part
from auditor.checks.tally import Tally
from auditor.errors import AuditError, reason
from auditor.logs.event_hands import hands_of
from auditor.logs.hands import Hands
from auditor.logs.log import NoHandsError, ReadLog, read_log
from auditor.logs.reading import Reading, describe
from auditor.logs.sheet import Sheet
from auditor.logs.sheet_choice import for_each_log
from auditor.logs.sources import Source, name_of, open_source
from auditor.phrases import Phrase, joined, say
from auditor.privacy import without_quotations
from auditor.results import Input, NotChecked
from auditor.settings import Settings
from auditor.threads import in_threads
from auditor.views import RoundView

Repeats = Mapping[str | None, Earlier]
"""By sheet, the rounds that another log has counted already."""


@dataclass
class FileAudit:
    file: str
    sha256: str | None = None
    refusal: Phrase | None = None
    """Why the file could not be audited. Nothing else is then filled in."""
    readings: list[Reading] = field(default_factory=list)
    skipped_sheets: list[str] = field(default_factory=list)
    findings: list[pa.Table] = field(default_factory=list)
    not_checked: list[NotChecked] = field(default_factory=list)
    asked_for: list[RoundView] = field(default_factory=list)
    stretches: list[pa.Table] = field(default_factory=list)
    """Of consecutive rounds, for each log, if gaps are looked for."""
    fingerprints: dict[str | None, Fingerprints] = field(default_factory=dict)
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
    repeats: Repeats | None = None,
    progress: Callable[[float], None] = lambda _: None,
    on_part: Callable[[Hands], None] = lambda _: None,
) -> FileAudit:
    audit = FileAudit(name_of(source))

    def counts_shoes(table: str) -> bool:
        return not settings.rulebook.at(table).continuous_shuffler

    def audit_sheet(sheet: Sheet) -> None:
        fingerprint = one_of_several or sheet.name is not None
        earlier = (repeats or {}).get(sheet.name)

        def check(cells: pa.RecordBatch) -> Checked:
            on_part(hands := hands_of(read.log, cells))
            return check_part(hands, settings, fingerprint, earlier)

        whole = Checked()
        with read_log(
            audit.file, sheet, settings.reading, counts_shoes, lambda n: progress(n / 2)
        ) as read:
            for done, part in enumerate(in_threads(check, read.parts, settings.reading.threads), 1):
                whole.take_over(part)
                progress((1 + done / len(read.parts)) / 2)
        _conclude(audit, read, sheet, whole, settings, one_of_several)

    try:
        with open_source(source, settings.reading) as opened:
            audit.sha256 = opened.sha256
            audit.skipped_sheets = for_each_log(opened.sheets, settings.reading, audit_sheet)
    except AuditError as error:
        why = without_quotations(reason(error)) if settings.aliases else reason(error)
        return FileAudit(audit.file, refusal=why)
    if one_of_several:
        # What is kept of a file lies scattered among what was freed, which would else stay ours.
        pa.default_memory_pool().release_unused()
    return audit


def _conclude(
    audit: FileAudit,
    read: ReadLog,
    sheet: Sheet,
    whole: Checked,
    settings: Settings,
    one_of_several: bool,
) -> None:
    """What only a whole log can show."""
    log, tally = read.log, whole.tally
    if not tally.rows:
        raise NoHandsError(say("The log has events, but holds no hand. Export it again."))
    if settings.period.is_limited and tally.by_day[""] == tally.rows:
        raise AuditError(say("--from and --to need dates, and the log has none. Leave them out."))
    refuse_misreading(log, tally)
    if whole.stretches:
        audit.stretches.append(pa.concat_tables(whole.stretches))

    audit.not_checked += [
        _not_checked(gap, log.file, log.sheet, settings)
        for gap in gaps_in(log, tally, one_of_several)
    ]
    audit.readings.append(
        describe(log, sheet, read.sieve, settings.reading, tally.hands, settings.language)
    )
    audit.findings.append(in_order(whole.findings))
    audit.asked_for += whole.asked_for
    audit.fingerprints[sheet.name] = concatenated(whole.fingerprints)
    audit.packed_tallies.append(zlib.compress(pickle.dumps(tally)))


def _not_checked(gap: Gap, file: str, sheet: str | None, settings: Settings) -> NotChecked:
    if gap.check in settings.require and not gap.partly:
        raise AuditError(
            say(
                "--require {check} cannot be met. {reason} Export the log with what is missing, "
                "or drop the requirement.",
                check=gap.check,
                reason=gap.reason,
            )
        )
    return NotChecked(
        check=gap.check,
        file=file,
        sheet=sheet,
        missing_columns=list(gap.missing),
        reason=settings.language.word(gap.reason),
    )
