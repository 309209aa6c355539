"""Count the errors per 1,000 hands by dealer, table, shift and gaming day."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from math import sqrt

import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.columns import give_back_memory
from auditor.base.phrases import Person, Phrase, joined, say, shortened
from auditor.logs.fields import PEOPLE
from auditor.results.codes import Code
from auditor.results.findings import EXPLAINED_BY
from auditor.results.report import ReviewStatus, Scorecard
from auditor.results.sums import counts, errors_by_hand, money_by

_Z_95 = 1.959964
_MOST_SHOWN = 20
_MEASURED = [
    "id", "code", "status", "file", "sheet", "time", "gaming_day", "table", "shoe", "round",
    "dealer", "shift", "player", "currency", "difference", "hands", EXPLAINED_BY,
]  # fmt: skip


def table_errors(findings: pa.Table) -> pa.Table:
    """Return the errors made at the table. Faults of the log count against nobody."""
    blamed = pc.field("code").isin([str(code) for code in Code if code.counts_against_dealer])
    status = pc.field("status")
    give_back_memory(len(findings))
    return findings.select(_MEASURED).filter(
        blamed & (status.is_null() | (status != ReviewStatus.LOG_ERROR.value))
    )


def scorecards(errors: pa.Table, hands: Mapping[str, Counter[str]]) -> dict[str, list[Scorecard]]:
    """Return a scorecard for each name in each column, such as each dealer or table.

    `hands` maps each of these columns to the number of hands played under each name.
    """
    wrong_sums = errors_by_hand(errors)
    cards = {}
    for column, played in hands.items():
        # Columns are added one at a time: with a million errors, all at once take too much memory.
        named = wrong_sums.append_column(column, errors[column].take(wrong_sums["finding"]))
        found, money = counts(errors[column]), money_by(named, [column])
        cards[column] = [
            Scorecard(
                name=name,
                hands=played[name],
                errors=found.get(name, 0),
                per_1000=per_1000(found.get(name, 0), played[name]),
                interval=_interval(found.get(name, 0), played[name]),
                money=money.get((name,), []),
            )
            for name in sorted(played)
        ]
    return cards


def per_1000(errors: int, hands: int) -> float:
    """Return the errors in 1,000 hands."""
    return round(1000 * min(errors / hands, 1), 2)


def _interval(errors: int, hands: int) -> tuple[float, float]:
    """Return Wilson's 95% interval per 1,000 hands, which is sound even with few errors."""
    errors = min(errors, hands)
    centre = errors + _Z_95**2 / 2
    half = _Z_95 * sqrt(errors * (hands - errors) / hands + _Z_95**2 / 4)
    low, high = (
        round(1000 * max(bound, 0) / (hands + _Z_95**2), 2)
        for bound in (centre - half, centre + half)
    )
    return low, high


def alike_names(names: Iterable[tuple[str, str]]) -> Iterator[Phrase]:
    """Yield a note on names that differ only in case or spacing, since they are counted apart."""
    spellings: dict[str, dict[str, list[str]]] = {}
    for field, name in sorted(names):
        key = "".join(name.casefold().split())
        spellings.setdefault(field, {}).setdefault(key, []).append(name)
    for field, groups in spellings.items():
        kind = Person if field in PEOPLE else str
        alike: list[Phrase | str] = [
            joined(['"', joined((kind(shortened(name, 60)) for name in group), '" / "'), '"'], "")
            for group in groups.values()
            if len(group) > 1
        ]
        if len(alike) > _MOST_SHOWN:
            alike[_MOST_SHOWN:] = ["…"]
        if alike:
            yield say(
                "Names in the column {field} differ only in case or spacing, and are counted "
                "apart: {names}. If they mean the same, have the log spell them alike.",
                field=field,
                names=joined(alike, "; "),
            )
