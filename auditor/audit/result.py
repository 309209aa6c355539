"""Audit the files of a run, and add up the result."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from operator import lt
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from auditor.audit.file import FileAudit, refusals
from auditor.audit.run import Progress, audit_files
from auditor.audit.tally import Tally
from auditor.base.errors import AuditError
from auditor.base.phrases import Phrase, count, joined, quoted, say, term
from auditor.base.vocabulary import table_key, usual_spellings
from auditor.checks.findings import Status
from auditor.config.settings import Settings
from auditor.game.built_in import AT_EVERY_TABLE
from auditor.game.card_tests import Tests
from auditor.game.rulebook import Rulebook
from auditor.game.rules import Rules
from auditor.game.values import odds
from auditor.logs.files.discovery import FoundLogs, find_logs, no_log_found
from auditor.logs.files.sources import STANDARD_INPUT, Source
from auditor.notebook.review_files import Reviews
from auditor.notebook.reviewing import apply_reviews, note_of
from auditor.patterns.leads import find_patterns
from auditor.patterns.rule_hints import rule_hints, unexplained
from auditor.patterns.scorecards import alike_names, scorecards, table_errors
from auditor.results.audit import Audit, Reconciled
from auditor.results.codes import Code, FailOn, Severity
from auditor.results.findings import FINDINGS, in_one_table, with_unique_ids, with_usual_spellings
from auditor.results.report import (
    CodeCount,
    Days,
    Head,
    Money,
    PassedOver,
    ReviewStatus,
    Scorecards,
    Summary,
    Tool,
)
from auditor.results.sums import after_repayments, counts, errors_by_hand, money_by, money_in_all
from auditor.version import VERSION

if TYPE_CHECKING:
    import pandas as pd

ZONE_NOT_NAMED = say(
    "The log's times carry a zone, and were put on gaming days as they are written."
).with_flag(
    "If the house's clock shows another time, name it, as in --timezone Europe/Berlin.",
    asks=["timezone"],
)

_NO_LEDGERS = Reconciled([], FINDINGS.empty_table(), [], [])


def audit(
    sources: Sequence["str | pd.DataFrame"],
    settings: Settings,
    reviews: Reviews,
    progress: Progress = lambda _: None,
) -> Audit:
    """Audit logs. The result holds facts, which `present` puts into words for a report."""
    return add_up(*audit_sources(sources, settings, reviews, progress), settings, reviews)


def audit_sources(
    sources: Sequence["str | pd.DataFrame"],
    settings: Settings,
    reviews: Reviews,
    progress: Progress,
) -> tuple[list[FileAudit], dict[str, Phrase]]:
    """Return the audit of each file, and why some were skipped unread."""
    for row in reviews.rows:
        note_of(row)  # A row that cannot be read is refused before a long audit.
    names = [source for source in sources if isinstance(source, str)]
    paths, skipped = logs_in_order(names)
    in_order: list[Source] = [*paths, *(each for each in sources if not isinstance(each, str))]
    tried = audit_files(in_order, settings, progress)
    if all(file.skipped for file in tried):
        raise AuditError(no_log_found(names))
    return tried, skipped


def logs_in_order(names: Sequence[str]) -> FoundLogs:
    """Return the files that some names stand for, in the order in which they are audited."""
    found = find_logs(names)
    # Standard input goes first, since it cannot be read again if it overlaps with a file.
    found.files.sort(key=lambda file: (file.path != STANDARD_INPUT, file.name))
    return found


def add_up(
    tried: Sequence[FileAudit],
    skipped: dict[str, Phrase],
    settings: Settings,
    reviews: Reviews,
    ledgers: Reconciled = _NO_LEDGERS,
) -> Audit:
    """Return the result of a run from that of each file. This takes the files' findings away."""
    files = [file for file in tried if not file.refusal and not file.skipped]
    skipped = dict(sorted((skipped | {f.file: f.skipped for f in tried if f.skipped}).items()))
    refused = {file.file: file.refusal for file in tried if file.refusal}
    if tried and not files:
        raise AuditError(refusals(tried))
    tally = Tally()
    for of_log in (each for file in files for each in file.tallies):
        tally.add(of_log)
    if files and not tally.hands:
        raise AuditError(
            say("No hand was played on these gaming days.").with_flag("Check --from and --to.")
        )

    found = with_unique_ids(in_one_table([*(file.findings for file in files), [ledgers.findings]]))
    found = with_usual_spellings(found, tally.by_table)
    reviewed = apply_reviews(found, reviews.rows)
    found = reviewed.findings
    switched_off = sorted(map(str, settings.switched_off))
    findings = found.filter(~pc.field("code").isin(switched_off)) if switched_off else found
    period, zone = settings.period, settings.reading.timezone
    # Before the errors are copied out, which with a million findings is a fifth of the memory.
    summary = summarise(findings, len(found), tally, settings.fail_on, bool(refused))
    hints = rule_hints(findings, tally.rule_followed)
    errors = table_errors(findings)
    head = Head(
        format_version=1,
        tool=Tool(name="bj-audit", version=VERSION),
        inputs=[*(file.input for file in files), *ledgers.inputs],
        unreadable_files=_passed_over(refused),
        skipped_files=_passed_over(skipped),
        config=settings.config,
        rules=settings.rulebook,
        fail_on=settings.fail_on,
        switched_off=switched_off,
        gaps_checked=settings.check_gaps,
        staff_statistics=settings.staff_statistics,
        pseudonymised=bool(settings.aliases),
        gaming_days=Days(
            first=period.first,
            last=period.last,
            day_starts=period.day_starts,
            timezone=zone.key if zone else None,
            hands_outside=tally.outside_period,
        ),
        review_files=reviews.files,
        unmatched_reviews=list(reviewed.unmatched),
        overruled_reviews=list(reviewed.overruled),
        earlier_payments=list(reviewed.earlier_payments),
        not_checked=[each for file in files for each in file.not_checked] + ledgers.not_checked,
        notes=[*_notes(tally, settings), *reviewed.remarks, *ledgers.notes],
        summary=summary,
        rule_hints=hints,
        patterns=find_patterns(
            unexplained(errors, hints), tally.by_dealer_and_player, tally.rounds_by_dealer
        )
        if settings.staff_statistics
        else [],
        scorecards=_scorecards(errors, tally, settings.staff_statistics),
    )
    asked_for = [view for file in files for view in file.asked_for]
    players = {name for field, name in tally.names if field == "player" and name}
    bets = [each for file in files for each in file.bets]
    return Audit(head, findings, asked_for, bets=bets, players=players, situations=tally.situations)


def _passed_over(files: Mapping[str, Phrase]) -> list[PassedOver]:
    return [PassedOver(file=name, reason=why) for name, why in files.items()]


def _scorecards(errors: pa.Table, tally: Tally, of_staff: bool) -> Scorecards:
    by_table = Counter[str]()
    for name, spelling in usual_spellings(tally.by_table).items():
        by_table[spelling] += tally.by_table[name]
    hands = {
        "dealer": tally.by_dealer if of_staff else Counter[str](),
        "table": by_table,
        "shift": tally.by_shift,
        "gaming_day": tally.by_day,
    }
    named = {column: played.copy() for column, played in hands.items()}
    for played in named.values():
        del played[""]
    return Scorecards(**scorecards(errors, named))


def _notes(tally: Tally, settings: Settings) -> Iterator[Phrase]:
    yield from notes_on_rules(settings.rulebook, tally)
    yield from alike_names(tally.names)
    if tally.with_zone and not settings.reading.timezone:
        yield ZONE_NOT_NAMED
    if settings.period.is_limited and (undated := tally.by_day[""]):
        yield count(
            undated,
            "{n} hand has no date, and was audited whatever its gaming day.",
            "{n} hands have no date, and were audited whatever their gaming day.",
        )


def summarise(
    findings: pa.Table, found: int, tally: Tally, fail_on: FailOn, files_unread: bool
) -> Summary:
    """Return a run's counts and sums. `found` includes the findings that were switched off."""
    is_open = pc.field("status").is_null()
    by_code = counts(findings["code"])
    still_open = counts(findings.select(["severity", "status"]).filter(is_open)["severity"])
    errors, warnings = (still_open.get(severity, 0) for severity in Severity)
    failing = {FailOn.ERROR: errors, FailOn.WARNING: errors + warnings, FailOn.NEVER: 0}[fail_on]
    wrong_sums = after_repayments(errors_by_hand(findings, "code", "status", "repaid"))
    money = money_by(wrong_sums, ["code"])

    def money_of(*statuses: ReviewStatus) -> list[Money]:
        return money_in_all(
            wrong_sums.filter(pc.field("status").isin(list(map(str, statuses)))), ()
        )

    return Summary(
        passed=not (failing or files_unread),
        rounds=tally.rounds,
        hands=tally.hands,
        verified_hands=tally.statuses[Status.VERIFIED],
        flagged_hands=tally.statuses[Status.FLAGGED],
        void_hands=tally.statuses[Status.VOID],
        unverified_hands=tally.statuses[Status.UNVERIFIED],
        unverified_bets=tally.unverified_bets,
        findings=len(findings),
        errors=errors,
        warnings=warnings,
        reviewed=len(findings) - errors - warnings,
        left_out=found - len(findings),
        money=money_in_all(wrong_sums.filter(is_open), tally.currencies),
        closed_money=money_of(ReviewStatus.ACCEPTED, ReviewStatus.CORRECTED),
        log_error_money=money_of(ReviewStatus.LOG_ERROR),
        by_code=[
            CodeCount(code=code, findings=by_code[code], money=money.get((code,), []))
            for code in Code
            if code in by_code
        ],
    )


def notes_on_rules(rulebook: Rulebook, tally: Tally) -> Iterator[Phrase]:
    """Yield a note on each name in the rules that no log holds, and each key without effect."""
    all_rules = rulebook.all_rules()
    logged = set(map(table_key, tally.by_table))
    if unseen := sorted(name for name in rulebook.tables if table_key(name) not in logged):
        yield say(
            "The rules name tables that no log holds: {tables}. Check their spelling.",
            tables=", ".join(map(quoted, unseen)),
        )
    if rulebook.tables and tally.by_table[""]:
        yield say("Some rows name no table, and were judged by the rules of the house.")
    named = {currency for rules in all_rules for currency in rules.currencies}
    if (unseen := sorted(named - tally.currencies.keys())) and tally.currencies.keys() - named:
        yield say(
            "The rules name currencies that no log holds: {currencies}. Check their spelling.",
            currencies=", ".join(map(quoted, unseen)),
        )
    if unseen := sorted(rulebook.side_bet_titles().keys() - {*tally.side_bets, *AT_EVERY_TABLE}):
        yield say(
            "The rules name side bets that no log holds: {names}.",
            names=joined((term(name, rulebook.side_bet_titles()[name]) for name in unseen), ", "),
        ).with_flag("If they were played, call their columns side_NAME and side_NAME_payout.")
    chips = {rules.chip for rules in all_rules} - {Rules().chip}
    if chips - {rules.chip for rules in all_rules if rules.rounding != "exact"}:
        yield say(
            'The rules set chip, which has no effect unless rounding is "down" or "up".'
        ).on_pages("The rules set a smallest chip, which has no effect while nothing is rounded.")
    if short := [own.blackjack_pays for own in all_rules if lt(*odds(own.blackjack_pays))]:
        yield say("By the rules, a blackjack pays {odds}: less than its stake.", odds=short[0])
    if any(map(_overrides_blackjack_pays, all_rules)):
        yield say(
            "The rules set blackjack_pays, but a line of bonuses pays every blackjack otherwise. "
            "To change that, put a line with blackjack = true before it."
        ).on_pages(
            "The rules set what a blackjack pays, but a bonus pays every blackjack otherwise. To "
            "change that, put a bonus for a blackjack alone before it."
        )


def _overrides_blackjack_pays(rules: Rules) -> bool:
    lines = (line for line in rules.bonuses if line.blackjack and line.wins != "on-top")
    for_all = next((line for line in lines if line.tests == Tests() and not line.condition), None)
    return bool(for_all and rules.blackjack_pays not in (for_all.pays, Rules().blackjack_pays))
