"""Lead one file through reading and checking."""

from dataclasses import dataclass, field

import pyarrow as pa

from auditor.checks.coverage import Gap, gaps_in, refuse_misreading
from auditor.checks.findings_table import in_order
from auditor.checks.part import check_part
from auditor.checks.tally import Tally
from auditor.errors import AuditError, reason
from auditor.logs.event_hands import hands_of
from auditor.logs.log import NoHandsError, read_log
from auditor.logs.reading import Reading, describe
from auditor.logs.sheet import Sheet
from auditor.logs.sheet_choice import for_each_log
from auditor.logs.sources import Source, name_of, open_source
from auditor.phrases import Phrase, say
from auditor.results import Input, NotChecked
from auditor.settings import Settings
from auditor.views import RoundView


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
    tally: Tally = field(default_factory=Tally)

    @property
    def input(self) -> Input:
        return Input(
            file=self.file,
            sha256=self.sha256,
            logs=self.readings,
            skipped_sheets=self.skipped_sheets,
        )


def audit_file(source: Source, settings: Settings) -> FileAudit:
    audit = FileAudit(name_of(source))
    try:
        with open_source(source, settings.reading) as opened:
            audit.sha256 = opened.sha256
            audit.skipped_sheets = for_each_log(
                opened.sheets, settings.reading, lambda sheet: _audit_sheet(sheet, settings, audit)
            )
    except AuditError as error:
        return FileAudit(audit.file, refusal=reason(error))
    return audit


def _audit_sheet(sheet: Sheet, settings: Settings, audit: FileAudit) -> None:
    language = settings.language
    log, sieve, parts = read_log(audit.file, sheet, settings.reading, whole_shoes=False)
    tally, findings = Tally(), []
    for cells in parts:
        checked = check_part(hands_of(log, cells), settings)
        audit.asked_for += checked.asked_for
        tally.add(checked.tally)
        findings.append(checked.findings)
    if not (tally.hands or tally.outside_period):
        raise NoHandsError(say("The log has events, but holds no hand. Export it again."))
    if settings.period.is_limited and tally.by_day[""] == tally.hands + tally.outside_period:
        raise AuditError(say("--from and --to need dates, and the log has none. Leave them out."))
    refuse_misreading(log, tally)
    for gap in gaps_in(log, tally):
        _refuse_if_required(gap, settings)
        audit.not_checked.append(
            NotChecked(
                check=gap.check,
                file=log.file,
                sheet=log.sheet,
                missing_columns=list(gap.missing),
                reason=language.word(gap.reason),
            )
        )
    audit.readings.append(describe(log, sheet, sieve, settings.reading, tally.hands, language))
    audit.findings.append(in_order(pa.concat_tables(findings)))
    audit.tally.add(tally)


def _refuse_if_required(gap: Gap, settings: Settings) -> None:
    if gap.check in settings.require and not gap.partly:
        raise AuditError(
            say(
                "--require {check} cannot be met. {reason} Export the log with what is missing, "
                "or drop the requirement.",
                check=gap.check,
                reason=gap.reason,
            )
        )
