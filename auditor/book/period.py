"""Add up a period of a casebook: its nights, its hands, its cases and their money."""

from calendar import monthrange
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from fractions import Fraction
from typing import Any, NamedTuple

import pyarrow as pa

from auditor.audit.tally import Counted
from auditor.base.errors import AuditError
from auditor.base.money import UNIT, in_coins, to_decimal
from auditor.base.phrases import (
    Language,
    Phrase,
    added_up,
    count,
    from_json,
    joined,
    say,
    without_counts,
)
from auditor.base.vocabulary import table_key, usual_spellings
from auditor.book.cases import findings_of, load_cases, why_superseded
from auditor.book.recorded_logs import (
    RecordedLog,
    days_from,
    days_missing,
    days_of,
    days_without_ledger,
    hands_by_day,
    ledgers_between,
    logs_between,
    runs_by_number,
    without_folders,
)
from auditor.book.store import Book, from_blob
from auditor.config.privacy import Aliases
from auditor.config.settings import DAY_STARTS, read_period
from auditor.game.expected_win import rate_of
from auditor.game.rules import rules_in
from auditor.ledgers.differences import NOT_HELD, Matching, in_words
from auditor.notebook.cases import Case, CurrencyAndDirection, Sums, as_money
from auditor.patterns.leads import find_patterns
from auditor.patterns.rule_hints import rule_hints, unexplained
from auditor.patterns.scorecards import per_1000, scorecards, table_errors
from auditor.reports.presenting import Presenter
from auditor.results.casebook import (
    AgeGroup,
    CaseMoney,
    CaseStatus,
    DayRate,
    DealerCard,
    EditedLog,
    ListedLog,
    PeriodReport,
    Progression,
    Rates,
    Supersession,
    TableCount,
    TableLine,
    TableMoney,
    Turnover,
)
from auditor.results.codes import Code
from auditor.results.report import Money, Tool
from auditor.results.sums import counts, owed_to_players
from auditor.version import VERSION

_LONGEST_PERIOD = 3_700  # Days.
_AGES = ((0, 7), (8, 30), (31, 90), (91, None))
_LEAVE_HANDS_UNVERIFIED = (
    Code.DEALER_UNDERDRAW,
    Code.UNRECORDED_DECISION,
    Code.UNREADABLE_ROW,
    Code.INCOMPLETE_ROUND,
    Code.ROUND_CONFLICT,
)


class ReportScope(NamedTuple):
    """The house and the days that a report covers, and what it shows."""

    house: str | None
    first: date
    last: date
    made: date
    staff_statistics: bool = True

    def includes(self, day: str) -> bool:
        """Return whether a gaming day lies in the period."""
        return str(self.first) <= day <= str(self.last)


def scope_for(house: str | None, first: str, last: str, staff_statistics: bool) -> ReportScope:
    """Return the scope of a report that is made today. Refuse days that are no period."""
    period = read_period(first, last, DAY_STARTS)
    assert period.first
    assert period.last
    if (period.last - period.first).days >= _LONGEST_PERIOD or period.first.year < 1900:
        raise AuditError(
            say("A report covers ten years at most.").with_flag("Check --from and --to.")
        )
    return ReportScope(house, period.first, period.last, date.today(), staff_statistics)


def period_report(
    book: Book, scope: ReportScope, language: Language, aliases: Aliases
) -> PeriodReport:
    """Return the report on a period, as readers see it."""
    # A seal's page must follow from its JSON, so every format has the page's wording.
    shown = Presenter(language, aliases, plainly=True)
    first, last = str(scope.first), str(scope.last)
    cases, counted = load_cases(book, first, last), counts_between(book, first, last)
    standing = findings_of([case for case in cases if not case.superseded_by])
    errors, hands = table_errors(standing), counted[Counted.HANDS]
    hints = rule_hints(standing, counted[Counted.FOLLOWED])
    dealers, patterns = [], []
    if scope.staff_statistics:
        rounds = {dealer: n for (dealer,), n in counted[Counted.ROUNDS].items() if dealer}
        dealers = _dealers(errors, counted[Counted.DEALT])
        patterns = find_patterns(unexplained(errors, hints), counted[Counted.DEALT], rounds)
    turnover = sorted(counted[Counted.TURNOVER].items())
    logs, runs = logs_between(book, first, last), runs_by_number(book)
    files = [*logs, *ledgers_between(book, first, last)]
    superseding = {n.run for n in files if n.supersedes} | {n.replaced_by for n in files}
    missing = days_missing(book, scope.first, scope.last)
    outcomes = Counter({Matching(why): n for (why,), n in counted[Counted.OUTCOME].items()})
    statuses = Counter(case.status for case in cases)
    before = _period_before(scope.first, scope.last)
    days_before = str(before[0]), str(before[1])
    return PeriodReport(
        format_version=1,
        tool=Tool(name="bj-audit", version=VERSION),
        house=scope.house,
        first_day=scope.first,
        last_day=scope.last,
        made=scope.made,
        staff_statistics=scope.staff_statistics,
        pseudonymised=bool(aliases),
        days_received=len(days_from(scope.first, scope.last)) - len(missing),
        days_missing=missing,
        tables=list(_tables(book, scope, counted, standing)),
        counts=list(_counts(counted)),
        counts_before=list(_counts(counts_between(book, *days_before, ["ledger_tallies"]))),
        days_without_ledger=days_without_ledger(book, scope.first, scope.last),
        rounds=counted[Counted.ROUNDS].total(),
        hands=hands.total(),
        **{
            f"{status}_hands": hands[status,]
            for status in ("verified", "flagged", "void", "unverified")
        },
        turnover=[Turnover(currency=name or None, amount=to_decimal(n)) for (name,), n in turnover],
        unverified=shown.shown(_why_unverified(book, logs, cases)) if hands["unverified",] else [],
        not_checked=shown.shown(
            [*in_words(outcomes, NOT_HELD), *_omissions(book, logs, "not_checked")]
        ),
        changed_logs=[
            EditedLog(id=case.id, day=case.day, file=without_folders(case.finding["file"]))
            for case in cases
            if case.finding["code"] == Code.LOG_CHANGED and case.status.is_open
        ],
        cases={status: statuses[status] for status in CaseStatus},
        **money_of(cases, [name or None for (name,), _ in turnover])._asdict(),
        open_by_age=list(_by_age(cases, scope.made)),
        rates=_rates(book, scope.first, scope.last, errors),
        rates_before=_rates_before(book, scope.first, scope.last),
        dealers=shown.dealers(dealers),
        patterns=shown.patterns(patterns),
        rule_hints=[shown.worded(hint, "message") for hint in hints],
        owed=shown.owed(owed_to_players(standing)),
        supersessions=[
            Supersession(entered=run.entered, reason=shown.shown(why_superseded(run)))
            for run in runs.values()
            if run.number in superseding
        ],
        logs=[
            ListedLog(
                file=each.name,
                sha256=each.sha256,
                entered=runs[each.run].entered,
                replaced=each.replaced_by is not None,
            )
            for each in sorted(files, key=lambda log: log.number)
        ],
    )


def _tables(
    book: Book, scope: ReportScope, counted: dict[Counted, Counter[Any]], findings: pa.Table
) -> Iterator[TableLine]:
    """Yield each table. One that only the period before has may be missing altogether."""
    nights, hands, spellings = defaultdict(set), Counter[str](), Counter[str]()
    for (name,), played in counted[Counted.TABLE].items():
        hands[table_key(name)] += played
        spellings[name] += played
    before, _ = _period_before(scope.first, scope.last)
    logs = [n for n in logs_between(book, str(before), str(scope.last)) if not n.replaced_by]
    for days in days_of(book, logs).values():
        for day, names in days.items():
            for name in names if str(before) <= day <= str(scope.last) else ():
                nights[table_key(name)].add(day)
                spellings[name] += 0
    found = Counter(table_key(name or "") for name in findings["table"].to_pylist())
    period, money = days_from(scope.first, scope.last), _money_by_table(counted)
    for name in sorted(set(usual_spellings(spellings).values()) - {""}):
        key = table_key(name)
        missing = [day for day in period if str(day) not in nights[key]]
        yield TableLine(
            name=name,
            days_received=len(period) - len(missing),
            days_missing=missing,
            hands=hands[key],
            findings=found[key],
            money=money[key],
        )


def _money_by_table(counted: dict[Counted, Counter[Any]]) -> dict[str, list[TableMoney]]:
    sums: dict[tuple[str, str], Counter[Counted]] = defaultdict(Counter)
    for kind in (Counted.AT_STAKE, Counted.WIN, Counted.RATED):
        for (table, currency, *rated), units in sorted(counted[kind].items()):
            rate = rate_of(rated[0], rules_in(rated[1])) if rated else 1
            sums[table_key(table), currency][kind] += round(units * Fraction(rate))
    money = defaultdict(list)
    for (table, currency), own in sorted(sums.items()):
        if any(own.values()):
            money[table].append(
                TableMoney(
                    currency=currency or None,
                    turnover=to_decimal(own[Counted.AT_STAKE]),
                    win=to_decimal(own[Counted.WIN]),
                    expected_win=in_coins(own[Counted.RATED] / UNIT, currency),
                )
            )
    return money


def _counts(counted: dict[Counted, Counter[Any]]) -> Iterator[TableCount]:
    spellings = usual_spellings(Counter(table for table, _ in counted[Counted.DROP]))
    sums: dict[tuple[str, str], Counter[Counted]] = defaultdict(Counter)
    for kind in (Counted.DROP, Counted.COUNTED_WIN):
        for (table, currency), units in counted[kind].items():
            sums[spellings[table], currency][kind] += units
    for (table, currency), own in sorted(sums.items()):
        drop, win = own[Counted.DROP], own[Counted.COUNTED_WIN]
        hold = round(100 * win / drop, 1) if drop else None
        yield TableCount(
            name=table,
            currency=currency or None,
            drop=to_decimal(drop),
            counted_win=to_decimal(win),
            hold=hold,
        )


def _why_unverified(book: Book, logs: Sequence[RecordedLog], cases: Sequence[Case]) -> list[Phrase]:
    """Return the kinds of case that leave hands unverified, and then the other reasons."""
    codes = Counter(case.finding["code"] for case in cases if not case.superseded_by)
    of_cases = [
        count(
            codes[code],
            "{headline} ({n} case).",
            "{headline} ({n} cases).",
            headline=code.headline,
        )
        for code in _LEAVE_HANDS_UNVERIFIED
        if codes[code]
    ]
    return of_cases + _omissions(book, logs, "unverified")


def _omissions(book: Book, logs: Sequence[RecordedLog], column: str) -> list[Phrase]:
    """Return each reason in a column of the recorded logs, with their counts added up."""
    alike, in_all = defaultdict(list), 0
    for log in logs:
        ((stored,),) = book.rows(f"SELECT {column} FROM entries WHERE number = ?", log.number)
        in_all += log.replaced_by is None
        for phrase in from_json(stored):
            alike[without_counts(phrase)].append((log.number, phrase))
    reasons = []
    for own in alike.values():
        reason, files = added_up([phrase for _, phrase in own]), len(dict(own))
        where = say("(In {n} of {all} logs.)", n=files, all=in_all)
        reasons.append(reason if files == in_all else joined([reason, where]))
    return reasons


def _by_age(cases: Sequence[Case], today: date) -> Iterator[AgeGroup]:
    ages = {
        case: max((today - date.fromisoformat(case.day)).days, 0)
        for case in cases
        if case.status.is_open
    }
    for least, most in _AGES:
        own = [case for case, age in ages.items() if age >= least and (most is None or age <= most)]
        money = as_money(sum((case.still_open for case in own), Sums()))
        yield AgeGroup(least=least, most=most, cases=len(own), money=money)


def _rates(book: Book, first: date, last: date, errors: pa.Table) -> Rates:
    hands, found = Counter(hands_by_day(book, first, last)), Counter(counts(errors["gaming_day"]))

    def rate(errors: int, hands: int) -> dict[str, Any]:
        return {
            "hands": hands,
            "errors": errors,
            "per_1000": per_1000(errors, hands) if hands else None,
        }

    days = [
        DayRate(day=day, **rate(found[str(day)], hands[str(day)])) for day in days_from(first, last)
    ]
    return Rates(first_day=first, last_day=last, days=days, **rate(len(errors), hands.total()))


def _period_before(first: date, last: date) -> tuple[date, date]:
    end = first - timedelta(1)
    is_a_month = first == last.replace(day=1) and last.day == monthrange(last.year, last.month)[1]
    return end.replace(day=1) if is_a_month else end - (last - first), end


def _rates_before(book: Book, first: date, last: date) -> Rates:
    start, end = _period_before(first, last)
    cases = [case for case in load_cases(book, str(start), str(end)) if not case.superseded_by]
    return _rates(book, start, end, table_errors(findings_of(cases)))


def _dealers(errors: pa.Table, dealt: Counter[tuple[str, str]]) -> list[DealerCard]:
    hands, codes = Counter[str](), defaultdict[str, Counter[str]](Counter)
    for (dealer, _), played in dealt.items():
        hands[dealer] += played
    for error in errors.select(["dealer", "code"]).sort_by("code").to_pylist():
        codes[error["dealer"]][error["code"]] += 1
    return [
        DealerCard(
            **dict(card),
            commonest=max(codes[card.name], key=codes[card.name].__getitem__, default=None),
        )
        for card in scorecards(errors, {"dealer": hands})["dealer"]
    ]


class MoneyOfCases(NamedTuple):
    """The sums of a period's report, under its keys."""

    money: list[CaseMoney]
    log_errors: list[Money]
    repaid_without_finding: list[Money]


def money_of(cases: Iterable[Case], currencies: Iterable[str | None]) -> MoneyOfCases:
    """Return the sums of some cases, with zeros for those of `currencies` that have none.

    Money that has changed hands counts as found and corrected, even if its finding is gone.
    """
    still_open, corrected, accepted, log_errors, unfounded = (Sums() for _ in range(5))
    for case in cases:
        status, repaid = case.status, case.repaid - case.passed_on
        stands = status not in (CaseStatus.LOG_ERROR, CaseStatus.SUPERSEDED)
        corrected += repaid
        unfounded += repaid - case.found if stands else repaid
        still_open += case.still_open
        if status is CaseStatus.ACCEPTED:
            accepted += case.outstanding
        elif status is CaseStatus.LOG_ERROR:
            log_errors += case.outstanding
    found = still_open + corrected + accepted

    def progression(kind: CurrencyAndDirection) -> Progression:
        sums = {"found": found, "open": still_open, "corrected": corrected, "accepted": accepted}
        return Progression(**{name: to_decimal(own[kind]) for name, own in sums.items()})

    named = {*currencies, *(kind.currency for kind in found + log_errors)}
    money = [
        CaseMoney(
            currency=currency,
            overpaid=progression(CurrencyAndDirection(currency, "overpaid")),
            underpaid=progression(CurrencyAndDirection(currency, "underpaid")),
        )
        for currency in sorted(named, key=lambda name: name or "")
    ]
    return MoneyOfCases(money, as_money(log_errors), as_money(unfounded))


def counts_between(
    book: Book, first: str, last: str, tables: Sequence[str] = ("tallies", "ledger_tallies")
) -> dict[Counted, Counter[Any]]:
    """Return the counts of some gaming days by their kind, each under its names."""
    counts = {kind: Counter[Any]() for kind in Counted}
    queries = (f"SELECT day, counts FROM {each} WHERE day BETWEEN ?1 AND ?2" for each in tables)
    for day, stored in book.rows(" UNION ALL ".join(queries), first, last):
        for number, kind, *names in from_blob(stored):
            # Whether a rule is the right one is judged day by day.
            if kind == Counted.FOLLOWED:
                names = [names[0], table_key(names[1]), day]
            counts[kind][tuple(names)] += number
    return counts
