"""Hold each table's counted win against the log's, and its opening against its last closing."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from itertools import pairwise

from auditor.audit.tally import Counted
from auditor.base.columns import grouped
from auditor.base.money import tidy, to_decimal
from auditor.base.phrases import Phrase, When, say
from auditor.base.vocabulary import table_key
from auditor.copies.agreement import fit
from auditor.game.rulebook import Rulebook, in_currency
from auditor.ledgers.differences import Differences, Matching, Row, day_of
from auditor.ledgers.reading import Ledger
from auditor.logs.ledger_fields import COUNTED
from auditor.results.codes import Code

MOST_DAYS_CLOSED = 31
"""An opening is held against a closing of at most so many days before."""

Place = tuple[str, str, str]
"""A gaming day, a `table_key` and a currency. A log may leave any of them empty."""


def counted_win(row: Row) -> Decimal:
    """Return what a table won by its chips and its drop box."""
    return tidy(row["closing"] + row["credits"] + row["drop"] - row["opening"] - row["fills"])


def hold_against_counts(
    ledgers: Sequence[Ledger], daily: Mapping[tuple[str, ...], int]
) -> tuple[Differences, list[Row]]:
    """Return the differences from the logs' daily sums, and the ledgers' rows that count."""
    differences, (wins, unsettled) = Differences(ledgers), _logged_wins(daily)
    rows = list(_placed(differences.all_rows().to_pylist()))
    counts, in_doubt = _rows_that_count(differences, rows)
    logged_on, counts_on = _by_day(wins), _by_day(counts)

    def counts_of(logged: Place) -> list[Place]:
        of_day = counts_on.get(logged[0], []) if logged[0] else counts
        return [each for each in of_day if _fit(logged, each)]

    for place, row in counts.items():
        of_day = [*logged_on.get(place[0], ()), *logged_on.get("", ())]
        logged = [each for each in of_day if _fit(each, place)]
        is_shared = any(len(counts_of(each)) > 1 for each in logged)
        is_mixed = len({currency for _, _, currency in logged if currency}) > 1
        if not of_day:
            differences.count(row["day"], Matching.NO_LOG)
        elif is_shared or is_mixed or place in in_doubt or not unsettled.isdisjoint(logged):
            differences.count(row["day"], Matching.NO_WIN)
        else:
            differences.count(row["day"], Matching.HELD_AGAINST_COUNT)
            _compare(differences, row, to_decimal(sum(wins[each] for each in logged)), bool(logged))
    differences.outcomes.update(
        (each[0], Matching.NO_COUNT) for each in wins if not counts_of(each)
    )
    _check_openings(differences, counts, in_doubt, rows)
    return differences.with_unique_ids(), list(counts.values())


def _logged_wins(daily: Mapping[tuple[str, ...], int]) -> tuple[Counter[Place], set[Place]]:
    """Return the house's win at each place, in units, and the places that lack a payout."""
    wins, unsettled = Counter[Place](), set[Place]()
    for (day, kind, *names), number in daily.items():
        if kind in (Counted.WIN, Counted.UNSETTLED):
            place = day, table_key(names[0]), names[1]
            wins[place] += number if kind == Counted.WIN else 0
            if kind == Counted.UNSETTLED and number:
                unsettled.add(place)
    return wins, unsettled


def _by_day(places: Iterable[Place]) -> dict[str, list[Place]]:
    return grouped(places, lambda place: place[0])


def _fit(one: Place, other: Place) -> bool:
    return all(map(fit, one, other))


def _placed(rows: list[Row]) -> Iterator[tuple[Place, Row]]:
    """A row without a currency has that of the other counts of its table and day, if they agree."""
    alike = grouped(rows, lambda row: (day_of(row), table_key(row["table"])))
    for (day, table), own in alike.items():
        named = {row["currency"] for row in own} - {""}
        implied = named.pop() if len(named) == 1 else ""
        yield from (((day, table, row["currency"] or implied), row) for row in own)


def _rows_that_count(
    differences: Differences, rows: list[tuple[Place, Row]]
) -> tuple[dict[Place, Row], set[Place]]:
    """Return the first row of each place, and the places for which a file has two, or a bad one."""
    counts, in_doubt, unreadable = dict[Place, Row](), set[Place](), []
    for place, row in rows:
        if row["flaw"]:
            unreadable.append((place, row))
            continue
        first = counts.setdefault(place, row)
        if any(first[key] != row[key] for key in COUNTED):
            differences.report_conflict(row, first)
            if first["ledger"] == row["ledger"]:
                in_doubt.add(place)
    for place, row in unreadable:
        # A sheet that was typed again mends the row.
        if counts.get(place, row)["ledger"] == row["ledger"]:
            differences.report_unreadable(row)
            in_doubt.add(place)
    return counts, in_doubt


def _compare(differences: Differences, row: Row, logged: Decimal, has_log: bool) -> None:
    counted, rulebook = counted_win(row), differences.ledgers[row["ledger"]].rulebook
    if abs(logged - counted) > _tolerance(rulebook, row):
        log = say("the log one of {win}", win=logged) if has_log else say("no log has this table")
        message = say(
            "The count of {day} gives a win of {counted}, and {log}. {chips}",
            day=When(day_of(row)),
            counted=counted,
            log=log,
            chips=_chips(logged - counted),
        )
        differences.report(Code.COUNT_MISMATCH, row, message, (-counted, -logged))


def _chips(missing: Decimal) -> Phrase:
    if missing > 0:
        return say("{sum} is missing.", sum=missing)
    return say("{sum} is there that nothing explains.", sum=-missing)


def _tolerance(rulebook: Rulebook, row: Row) -> Decimal:
    """Return the tolerance that holds at a table when the date of its gaming day ends."""
    ends = datetime.combine(date.fromordinal(row["day"]), time.max)
    rules = rulebook.at(row["table"])
    for change in rulebook.changes_at(row["table"]):
        rules = change.rules if change.since.replace(tzinfo=None) <= ends else rules
    return in_currency(rules, row["currency"]).count_tolerance


def _check_openings(
    differences: Differences,
    counts: Mapping[Place, Row],
    in_doubt: set[Place],
    rows: list[tuple[Place, Row]],
) -> None:
    for places in grouped(sorted({*counts, *in_doubt}), lambda place: place[1:]).values():
        for earlier, later in filter(in_doubt.isdisjoint, pairwise(places)):
            before, row = counts[earlier], counts[later]
            opening, closing = tidy(row["opening"]), tidy(before["closing"])
            days = row["day"] - before["day"]
            if opening == closing or days > MOST_DAYS_CLOSED:
                continue
            if days > 1 and _may_lie_between(earlier, later, rows):
                continue
            message = say(
                "On {date} the table opened with {opening}, and had closed with {closing} on "
                "{day} ({place}). {chips}",
                date=When(later[0]),
                opening=opening,
                closing=closing,
                day=When(earlier[0]),
                place=differences.place(before),
                chips=_chips(closing - opening),
            )
            differences.report(Code.COUNT_MISMATCH, row, message, (closing, opening), "opening")


def _may_lie_between(earlier: Place, later: Place, rows: list[tuple[Place, Row]]) -> bool:
    """Return whether a row whose day or table is unreadable may be a count between two others."""
    for place, row in rows:
        if row["flaw"] and _fit(place, ("", *later[1:])):
            # A row without a day may be of any that its file's other rows come near.
            days = {place[0]} - {""}
            days = days or {each[0] for each, other in rows if other["ledger"] == row["ledger"]} - {
                ""
            }
            if not days or any(earlier[0] <= day <= later[0] for day in days):
                return True
    return False
