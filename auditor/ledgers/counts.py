"""Hold each table's counted win against the log's, and its opening against its last closing."""

from collections import Counter
from collections.abc import Mapping, Sequence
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
from auditor.ledgers.differences import Differences, Row, Unmatched
from auditor.ledgers.reading import Ledger
from auditor.logs.cells.times import day_name
from auditor.results.codes import Code

MOST_DAYS_CLOSED = 31
"""An opening is held against a closing of at most so many days before."""
_SUMS = ("opening", "closing", "drop", "fills", "credits")

Place = tuple[str, str, str]
"""A gaming day, a `table_key` and a currency. A log may leave any of them empty."""


def counted_win(row: Row) -> Decimal:
    """Return what a table won by its chips and its drop box."""
    return tidy(row["closing"] + row["credits"] + row["drop"] - row["opening"] - row["fills"])


def hold_against_counts(
    ledgers: Sequence[Ledger], daily: Mapping[tuple[str, ...], int]
) -> tuple[Differences, list[Row]]:
    """Return the differences from the logs' daily sums, and the ledgers' rows that count."""
    differences, wins, unsettled = Differences(ledgers), Counter[Place](), Counter[Place]()
    for (day, kind, *names), number in daily.items():
        if kind in (Counted.WIN, Counted.UNSETTLED):
            place = day, table_key(names[0]), names[1]
            wins[place] += number * (kind == Counted.WIN)
            unsettled[place] += number * (kind == Counted.UNSETTLED)
    counts, in_doubt = _rows_that_count(differences)
    logged_on, counts_on = (grouped(each, lambda place: place[0]) for each in (wins, counts))
    for place, row in counts.items():
        day = place[0]
        of_day = [*logged_on.get(day, ()), *logged_on.get("", ())]
        logged = [each for each in of_day if _fit(each, place)]
        is_shared = any(
            _fit(each, other)
            for each in logged
            for other in (counts_on[day] if each[0] else counts)
            if other != place
        )
        if not of_day:
            differences.unmatched[day, Unmatched.NO_LOG] += 1
        elif (
            is_shared
            or place in in_doubt
            or len({each[2] for each in logged} - {""}) > 1
            or any(unsettled[each] for each in logged)
        ):
            differences.unmatched[day, Unmatched.NO_WIN] += 1
        else:
            _compare(differences, row, to_decimal(sum(wins[each] for each in logged)), bool(logged))
    for place in wins:
        if not any(
            _fit(place, each) for each in (counts_on.get(place[0], []) if place[0] else counts)
        ):
            differences.unmatched[place[0], Unmatched.NO_COUNT] += 1
    _check_openings(differences, counts, in_doubt)
    return differences, list(counts.values())


def _fit(one: Place, other: Place) -> bool:
    return all(map(fit, one, other))


def _rows_that_count(differences: Differences) -> tuple[dict[Place, Row], set[Place]]:
    """Return the first row of each place, and the places for which a file has two, or a bad one."""
    counts, in_doubt, unreadable = dict[Place, Row](), set[Place](), []
    for row in differences.all_rows().to_pylist():
        place = day_name(row["day"]) if row["day"] else "", table_key(row["table"]), row["currency"]
        if row["flaw"]:
            unreadable.append((place, row))
        elif any((first := counts.setdefault(place, row))[key] != row[key] for key in _SUMS):
            differences.report_conflict(row, first)
            in_doubt |= {place} if first["ledger"] == row["ledger"] else set()
    for place, row in unreadable:
        # A sheet that was typed again mends the row.
        if counts.get(place, row)["ledger"] == row["ledger"]:
            differences.report_unreadable(row)
            in_doubt.add(place)
    return counts, in_doubt


def _compare(differences: Differences, row: Row, logged: Decimal, has_log: bool) -> None:
    counted, rulebook = counted_win(row), differences.ledgers[row["ledger"]].rulebook
    if abs(logged - counted) > _tolerance(rulebook, row):
        message = say(
            "The count of {day} gives a win of {counted}, and {log}. {chips}",
            day=When(day_name(row["day"])),
            counted=counted,
            log=say("the log one of {win}", win=logged)
            if has_log
            else say("no log has this table"),
            chips=_chips(logged - counted),
        )
        differences.report(Code.COUNT_MISMATCH, row, message, (-counted, -logged))


def _chips(missing: Decimal) -> Phrase:
    if missing > 0:
        return say("{sum} is missing.", sum=missing)
    return say("{sum} is there that nothing explains.", sum=-missing)


def _tolerance(rulebook: Rulebook, row: Row) -> Decimal:
    """Return the tolerance that holds at a table when the date of its gaming day ends."""
    ends, rules = (
        datetime.combine(date.fromordinal(row["day"]), time.max),
        rulebook.at(row["table"]),
    )
    for change in rulebook.changes_at(row["table"]):
        rules = change.rules if change.since.replace(tzinfo=None) <= ends else rules
    return in_currency(rules, row["currency"]).count_tolerance


def _check_openings(
    differences: Differences, counts: Mapping[Place, Row], in_doubt: set[Place]
) -> None:
    for places in grouped(sorted({*counts, *in_doubt}), lambda place: place[1:]).values():
        for pair in pairwise(places):
            if not in_doubt.isdisjoint(pair):
                continue
            before, row = map(counts.__getitem__, pair)
            opening, closing = tidy(row["opening"]), tidy(before["closing"])
            # A row whose day or table is unreadable may be that of a day between the two.
            may_lie_between = any(
                _fit(each, ("", *pair[0][1:])) for each in in_doubt if "" in each[:2]
            )
            most_days = 1 if may_lie_between else MOST_DAYS_CLOSED
            if opening != closing and row["day"] - before["day"] <= most_days:
                message = say(
                    "On {date} the table opened with {opening}, and had closed with {closing} on "
                    "{day}"
                    "({place}). {chips}",
                    date=When(pair[1][0]),
                    opening=opening,
                    closing=closing,
                    day=When(pair[0][0]),
                    place=differences.place(before),
                    chips=_chips(closing - opening),
                )
                differences.report(Code.COUNT_MISMATCH, row, message, (closing, opening), "opening")
