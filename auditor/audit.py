"""Audit several files, and add up the result."""

from collections.abc import Iterator, Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from auditor.checks.findings_table import with_unique_ids
from auditor.checks.tally import Tally
from auditor.errors import AuditError
from auditor.file_audit import audit_file
from auditor.logs.discovery import find_logs
from auditor.logs.sources import Source
from auditor.patterns.scorecards import scorecards, table_errors
from auditor.phrases import Phrase, count, joined, quoted, say
from auditor.results import Audit, Days, Head, PassedOver, Scorecards, Tool
from auditor.reviews import apply_reviews, load_reviews
from auditor.settings import Settings
from auditor.summary import summarise
from auditor.version import VERSION


def audit(sources: Sequence[Source], settings: Settings, reviewed: Sequence[str] = ()) -> Audit:
    reviews = load_reviews(reviewed)
    paths, skipped = find_logs([source for source in sources if isinstance(source, str)])
    in_order: list[Source] = [*sorted(paths), *(s for s in sources if not isinstance(s, str))]
    tried = [audit_file(source, settings) for source in in_order]
    files = [file for file in tried if not file.refusal]
    refused = {file.file: file.refusal for file in tried if file.refusal}
    if not files:
        raise AuditError(joined((joined([f"{name}:", why]) for name, why in refused.items()), "\n"))
    tally = Tally()
    for file in files:
        tally.add(file.tally)
    if not tally.hands:
        raise AuditError(say("No hand was played on these gaming days. Check --from and --to."))

    found = with_unique_ids(pa.concat_tables(table for file in files for table in file.findings))
    found, unmatched = apply_reviews(found, reviews)
    switched_off = sorted(map(str, settings.switched_off))
    findings = found.filter(~pc.field("code").isin(switched_off)) if switched_off else found
    period = settings.period
    head = Head(
        format_version=1,
        tool=Tool(name="bj-audit", version=VERSION),
        inputs=[file.input for file in files],
        unreadable_files=_passed_over(refused, settings),
        skipped_files=_passed_over(skipped, settings),
        config=settings.config,
        rules=settings.rulebook,
        fail_on=settings.fail_on,
        switched_off=switched_off,
        gaming_days=Days(
            first=period.first,
            last=period.last,
            day_starts=period.day_starts,
            hands_outside=tally.outside_period,
        ),
        review_files=reviews.files,
        unmatched_reviews=unmatched,
        not_checked=[gap for file in files for gap in file.not_checked],
        notes=list(map(settings.language.word, _notes(tally, settings))),
        summary=summarise(findings, len(found), tally, settings.fail_on, bool(refused)),
        scorecards=_scorecards(table_errors(findings), tally),
    )
    asked_for = [view for file in files for view in file.asked_for]
    return Audit(head, findings, settings.language, asked_for)


def _passed_over(files: Mapping[str, Phrase], settings: Settings) -> list[PassedOver]:
    word = settings.language.word
    return [PassedOver(file=name, reason=word(why)) for name, why in files.items()]


def _scorecards(errors: pa.Table, tally: Tally) -> Scorecards:
    hands = {
        "dealer": tally.by_dealer,
        "table": tally.by_table,
        "shift": tally.by_shift,
        "gaming_day": tally.by_day,
    }
    named = {column: played.copy() for column, played in hands.items()}
    for played in named.values():
        del played[""]
    return Scorecards(**scorecards(errors, named))


def _notes(tally: Tally, settings: Settings) -> Iterator[Phrase]:
    if unseen := sorted(settings.rulebook.tables.keys() - tally.by_table.keys()):
        yield say(
            "The rules name tables that no log holds: {tables}. Check their spelling.",
            tables=", ".join(map(quoted, unseen)),
        )
    if settings.rulebook.tables and tally.by_table[""]:
        yield say("Some rows name no table, and were judged by the rules of the house.")
    if settings.period.is_limited and (undated := tally.by_day[""]):
        yield count(
            undated,
            "{n} hand has no date, and was audited whatever its gaming day.",
            "{n} hands have no date, and were audited whatever their gaming day.",
        )
