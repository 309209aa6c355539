"""Lead one file through reading and checking."""

import os
import pickle
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import pyarrow as pa

from auditor.audit.bets_table import of_unknown_kinds
from auditor.audit.lookup import gaming_days
from auditor.audit.not_checked import Omission, omissions_in, refuse_misreading
from auditor.audit.part import PartAudit, check_part, place_overflows
from auditor.audit.tally import Tally
from auditor.audit.unchecked_bets import named_in
from auditor.base.columns import give_back_memory
from auditor.base.errors import AuditError, broke_off, reason, said_once
from auditor.base.phrases import Phrase, joined, say
from auditor.base.threads import in_threads
from auditor.base.vocabulary import DateOrder, LedgerKind
from auditor.checks.shoes import count_shoes
from auditor.config.privacy import without_quotations
from auditor.config.settings import Settings
from auditor.copies.index import INDEX
from auditor.copies.merge import Copy
from auditor.copies.shares import Overlap
from auditor.logs.events.hands import hands_of
from auditor.logs.fields import PEOPLE
from auditor.logs.files.discovery import find_logs, no_log_found
from auditor.logs.files.sources import Source, name_of
from auditor.logs.options import ReadOptions
from auditor.logs.reader import ReadFile, read_file
from auditor.logs.sheet import NoHandsError
from auditor.logs.stored_rows import StoredRows, load_rows, pack_rows
from auditor.logs.table.hands import Hands
from auditor.logs.table.log import Log, ReadLog
from auditor.logs.table.parts import Part
from auditor.results.audit import Facts
from auditor.results.bets import Spool
from auditor.results.report import Input, NotChecked, Reading, Skipped

_MOST_SAMPLED = 300_000  # Hands.

Overlaps = Mapping[str | None, Overlap]
"""For each sheet, these are the rounds that other logs hold too."""
_MAY_NAME_PEOPLE = {section: set(PEOPLE) for section in ("constants", "words")}
IN_UTC = say(
    "The log's times are in UTC, and the gaming day depends on the house's clock."
).with_flag(
    "Name its zone, as in --timezone Europe/Berlin, or keep them with --timezone UTC.",
    asks=["timezone"],
)
_ORDER_UNCLEAR = say("The dates do not show whether day, month or year comes first.")
_ASSUMED = {
    DateOrder.DAY_FIRST: _ORDER_UNCLEAR.with_flag(
        "They are read day first; use --date-order mdy or --date-order ymd if that is wrong."
    ),
    DateOrder.MONTH_FIRST: _ORDER_UNCLEAR.with_flag(
        "They are read month first; use --date-order dmy or --date-order ymd if that is wrong."
    ),
}


@dataclass
class FileAudit:
    """What one file yields. The lists have an entry for each of its logs."""

    file: str
    sha256: str | None = None
    refusal: Phrase | None = None
    """If the file could not be audited, this says why, and nothing else is filled in."""
    skipped: Phrase | None = None
    """If the file is no log, this says why."""
    readings: list[Reading] = field(default_factory=list)
    skipped_sheets: list[str] = field(default_factory=list)
    findings: list[pa.Table] = field(default_factory=list)
    not_checked: list[NotChecked] = field(default_factory=list)
    asked_for: list[Facts] = field(default_factory=list)
    bets: list[Spool] = field(default_factory=list)
    unknown_bets: list[pa.Table] = field(default_factory=list)
    """For a wallet, the bets of unknown kinds, which the table of bets lacks."""
    stretches: list[pa.Table] = field(default_factory=list)
    """These are the runs of round numbers, if gaps are looked for."""
    indexes: list[pa.Table] = field(default_factory=list)
    """The index of each log, which is empty if no other log could hold its rounds."""
    copies: list[dict[int, Copy]] = field(default_factory=list)
    """By address, the rounds that other logs tell differently, while they are being collected."""
    rows: list[bytes] = field(default_factory=list)
    """For a casebook, the rows of each log as they were read."""
    implied_currencies: set[str] = field(default_factory=set)
    packed_tallies: list[bytes] = field(default_factory=list)
    """A thousand files wait with theirs until overlaps are settled; packed, they take little."""

    @property
    def tallies(self) -> Iterator[Tally]:
        """The tally of each log."""
        return (pickle.loads(zlib.decompress(each)) for each in self.packed_tallies)

    @property
    def has_zones(self) -> bool:
        """Whether any of the file's times carries a zone."""
        return any(tally.with_zone for tally in self.tallies)

    @property
    def stored(self) -> StoredRows:
        """The file as it was read, if that was for a casebook."""
        return StoredRows(self.file, self.sha256 or "", self.rows, self.skipped_sheets)

    @property
    def input(self) -> Input:
        """What the report says of the file."""
        return Input(
            file=self.file,
            sha256=self.sha256,
            logs=self.readings,
            skipped_sheets=self.skipped_sheets,
        )


def packed(tally: Tally) -> bytes:
    """Return a tally in the form in which a `FileAudit` holds it."""
    return zlib.compress(pickle.dumps(tally), level=1)


def refusals(files: Iterable[FileAudit]) -> Phrase:
    """Return why some files could not be audited, with a line for each reason."""
    return joined(said_once((file.file, file.refusal) for file in files if file.refusal), "\n")


def audit_file(
    source: "Source | StoredRows",
    settings: Settings,
    one_of_several: bool = False,
    overlaps: Overlaps | None = None,
    progress: Callable[[float], None] = lambda _: None,
    on_part: Callable[[Hands], None] = lambda _: None,
) -> FileAudit:
    """Audit one file. Whatever goes wrong with it is returned as its refusal."""

    def audit_log(read: ReadLog) -> _LogAudit:
        overlap = None
        if one_of_several or settings.is_for_book or read.log.sheet is not None:
            overlap = (overlaps or {}).get(read.log.sheet, Overlap({}, {}))
        whole = _check_parts(read, settings, overlap, progress, on_part)
        audited = _conclude(read, whole, settings, one_of_several)
        is_new = settings.is_for_book and not isinstance(source, StoredRows)
        return audited._replace(rows=pack_rows(read)) if is_new else audited

    name, options = (
        source.name if isinstance(source, StoredRows) else name_of(source),
        settings.reading_by_rules,
    )
    try:
        if isinstance(source, StoredRows):
            logs = [audit_log(load_rows(name, each, options)) for each in source.logs]
            read = ReadFile(source.sha256, logs, source.skipped_sheets)
        else:
            read = read_file(source, options, audit_log, lambda n: progress(n / 2))
    except AuditError as error:
        why = without_quotations(reason(error)) if settings.aliases else reason(error)
        return FileAudit(name, refusal=why)
    except Exception as error:  # It costs this file, and the others are still reported.
        if os.environ.get("BJ_AUDIT_DEBUG"):
            raise
        cause = type(error).__name__ if settings.aliases else f"{type(error).__name__}: {error}"
        return FileAudit(name, refusal=broke_off(cause))
    audit = FileAudit(name, read.sha256, skipped=read.skipped, skipped_sheets=read.skipped_sheets)
    while read.logs:
        _add(audit, read.logs.pop(0))
    if one_of_several:
        # What is kept of a file lies scattered among what was freed, which would else stay ours.
        give_back_memory()
    return audit


def _check_parts(
    read: ReadLog,
    settings: Settings,
    overlap: Overlap | None,
    progress: Callable[[float], None],
    on_part: Callable[[Hands], None],
) -> PartAudit:
    def check(part: Part) -> PartAudit:
        on_part(hands := hands_of(read.log, part.load()))
        return check_part(hands, settings, overlap)

    whole, parts, overflows = PartAudit(), read.parts, list[pa.Table]()
    for done, audited in enumerate(in_threads(check, parts, settings.reading.threads), 1):
        whole.take_over(audited)
        bucket = parts[done - 1].bucket
        if done == len(parts) or parts[done].bucket != bucket:
            own = [part for part in parts if part.bucket == bucket]
            overflows += _count_shoes(whole, own, len(own) == len(parts), read.log, settings)
        progress((1 + done / len(parts)) / 2)
    if whole.tally.tells_shoes_apart:
        whole.findings += overflows
    return whole


def _count_shoes(
    whole: PartAudit, bucket: list[Part], is_whole_log: bool, log: Log, settings: Settings
) -> list[pa.Table]:
    """Count the shoes of a bucket whose parts have all been audited, and return the findings."""
    dealt, whole.dealt = whole.dealt, []
    if not dealt:
        return []
    found, shoes, overfull = count_shoes(dealt, log, is_whole_log)
    whole.tally.shoes += shoes
    whole.tally.overfull_shoes += overfull
    return [place_overflows(found, part.load(), log, settings) for part in bucket if found]


class _LogAudit(NamedTuple):
    checked: PartAudit
    reading: Reading
    not_checked: list[NotChecked]
    implied_currency: str
    rows: bytes | None = None


def _conclude(
    read: ReadLog, whole: PartAudit, settings: Settings, one_of_several: bool
) -> _LogAudit:
    """Refuse a log that was misread, and say how it was read and what could not be checked."""
    log, tally, titles = read.log, whole.tally, settings.reading_by_rules.side_bets
    if not tally.rows:
        raise NoHandsError(say("The log has events, but holds no hand. Export it again."))
    if settings.period.is_limited and tally.by_day[""] == tally.rows:
        raise AuditError(say("--from and --to need dates, and the log has none. Leave them out."))
    if settings.is_for_book:
        _refuse_unknown_days(log, tally)
    elif settings.ledgers:
        log.notation.refuse_assumed_dates()
    if settings.rulebook.changes and tally.undated == tally.rows:
        raise AuditError(
            say(
                "The rules change on a date, and the log has no dates. Export it with its dates, "
                "or audit it under a rules file without [[changes]]."
            )
        )
    if tally.in_utc and settings.needs_the_houses_clock and not settings.reading.timezone:
        raise AuditError(IN_UTC)
    refuse_misreading(log, tally)
    for cells in read.unchecked_bets:
        rows = Hands(log, cells)
        tally.unchecked_bets.update(named_in(rows, settings, whole.repeated))
        if LedgerKind.WALLET in settings.ledgers:
            whole.unknown_bets.append(
                of_unknown_kinds(rows, gaming_days(rows, settings.period.day_starts))
            )
    if not settings.wanted:
        whole.findings.append(tally.unchecked_bets.findings(log, titles))
    if not settings.check_gaps:
        tally.unnumbered_rounds = 0
    omissions = [Omission(check, (), why) for check, why in read.circumstances.not_checked]
    omissions += omissions_in(log, tally, one_of_several and not settings.is_for_book, titles)
    reading = describe(read, settings.reading, tally.hands)
    not_checked = [_not_checked(each, log.file, log.sheet, settings) for each in omissions]
    return _LogAudit(whole, reading, not_checked, log.implied_currency)


def _refuse_unknown_days(log: Log, tally: Tally) -> None:
    """Refuse a log whose rounds a casebook could not put on their gaming days."""
    if tally.undated == tally.rows:
        raise AuditError(
            say("The log has no dates, and the casebook needs its gaming day.").with_flag(
                "Add --day DAY.", asks=["day"]
            )
        )
    log.notation.refuse_assumed_dates()


def _add(audit: FileAudit, log: _LogAudit) -> None:
    whole = log.checked
    if whole.stretches:
        audit.stretches.append(pa.concat_tables(whole.stretches))
    audit.not_checked += log.not_checked
    audit.implied_currencies |= {log.implied_currency} - {""}
    audit.readings.append(log.reading)
    audit.findings.append(pa.concat_tables(whole.findings))
    audit.asked_for += whole.asked_for
    audit.bets += filter(None, [whole.bets])
    audit.unknown_bets += whole.unknown_bets
    audit.indexes.append(pa.concat_tables([INDEX.empty_table(), *whole.index]))
    audit.copies.append(whole.copies)
    audit.rows += filter(None, [log.rows])
    audit.packed_tallies.append(packed(whole.tally))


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
        reason=omission.reason,
        phrase=omission.reason,
        leaves_unverified=omission.leaves_unverified,
    )


def sample_of(names: Sequence[str], settings: Settings) -> tuple[list[Hands], int]:
    """Return a sample of whole rounds, and the number of hands in all.

    A full audit comes first, since it refuses a log that was misread.
    """
    parts: list[Hands] = []

    def keep(part: Hands) -> None:
        if sum(map(len, parts)) < _MOST_SAMPLED:
            parts.append(part)

    in_order = replace(settings, reading=replace(settings.reading, threads=0))
    files = [audit_file(name, in_order, on_part=keep) for name in find_logs(names).files]
    if any(file.refusal for file in files):
        raise AuditError(refusals(files))
    if not parts:
        raise AuditError(no_log_found(names))
    return parts, sum(tally.hands for file in files for tally in file.tallies)


def describe(read: ReadLog, options: ReadOptions, hands: int) -> Reading:
    """Return what a report says of how a log was read."""
    log, sheet = read.log, read.circumstances
    notation, layout = log.notation, log.layout
    notes = list(sheet.notes)
    if notation.date_order_assumed:
        notes.append(_ASSUMED[notation.date_order])
    mapping = None
    if options.mapping:
        mapping = options.mapping.model_dump(
            mode="json", exclude_defaults=True, exclude=_MAY_NAME_PEOPLE
        )
    return Reading(
        sheet=log.sheet,
        container=sheet.container,
        events=layout.of_events,
        encoding=sheet.encoding,
        delimiter=sheet.delimiter,
        decimal=notation.decimal,
        date_order=notation.date_order,
        suit_letters=notation.cards.suit_letters,
        payout=log.basis if log.has_money else None,
        fill_down=options.fill_down,
        mapping=mapping,
        columns={field: layout.title(field) for field, at in layout.fields.items() if at},
        ignored_columns=list(layout.ignored),
        skipped=[
            Skipped(kind=kind, count=count, lines=lines)
            for kind, (count, lines) in sheet.skipped.items()
        ],
        hands=hands,
        notes=notes,
    )
