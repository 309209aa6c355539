"""Notice when one setting would explain most findings of a kind at a table."""

import json
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.phrases import When, joined, say
from auditor.base.toml_files import toml_line
from auditor.results.findings import EXPLAINED_BY
from auditor.results.report import RuleHint

_FEWEST = 3
_LEAST_SHARE_OF_CASES = 0.2
_KIND = ["table", "code", "gaming_day"]

Followed = Mapping[tuple[str, str, str], int]
"""This counts, by rule, table and gaming day, the cases in which the rule in force was followed."""
Day = dict[str, Any]


def rule_hints(findings: pa.Table, followed: Followed) -> list[RuleHint]:
    """Return a hint for each table and code whose findings another setting would mostly explain.

    Each day is judged alone, so that a year of honest slips cannot hide one bad day.
    """
    kinds = findings.group_by(_KIND, use_threads=False).aggregate([([], "count_all")])
    of_kind = {tuple(row[key] for key in _KIND): row["count_all"] for row in kinds.to_pylist()}
    groups = _explained(findings).group_by([*_KIND, "setting"], use_threads=False)
    spans: dict[tuple[str, str, str], list[Day]] = {}
    for day in groups.aggregate([([], "count_all"), ("time", "min"), ("time", "max")]).to_pylist():
        day["of_kind"] = of_kind[tuple(day[key] for key in _KIND)]
        spans.setdefault((day["table"] or "", day["code"], day["setting"]), []).append(day)
    spans = {key: _bad_days(days, followed) for key, days in spans.items()}

    hints: dict[tuple[str, str], RuleHint] = {}
    said = set()
    for key in sorted(spans, key=lambda key: (-_found(spans[key]), len(key[2]), key)):
        table, code, setting = key
        if (
            _found(spans[key]) >= _FEWEST
            and (table, code) not in hints
            and (table, setting) not in said
        ):
            hints[table, code] = _hint(spans[key])
            said.add((table, setting))
    return [hints[key] for key in sorted(hints)]


def unexplained(findings: pa.Table, hints: Sequence[RuleHint]) -> pa.Table:
    """Return the findings that no hint explains, so that wrong rules raise no lead on a dealer."""
    if not hints:
        return findings
    explained, keep = _explained(findings), np.ones(len(findings), np.bool_)
    for hint in hints:
        at_table = pc.field("table") == hint.table if hint.table else pc.field("table").is_null()
        covered = explained.filter(at_table & (pc.field("setting") == json.dumps(hint.setting)))
        keep[covered["finding"].to_numpy()] = False
    return findings.filter(keep)


def _explained(findings: pa.Table) -> pa.Table:
    """Return a row for each pair of a finding and a setting that would explain it."""
    lists = findings[EXPLAINED_BY].combine_chunks()
    rows = pc.list_parent_indices(lists)
    own = findings.select([*_KIND, "time"]).take(rows)
    return own.append_column("setting", lists.flatten()).append_column("finding", rows)


def _bad_days(days: list[Day], followed: Followed) -> list[Day]:
    """Return the days on which a wrong rule is widespread, and adjacent ones it may reach."""

    def number(day: Day) -> int:
        return date.fromisoformat(day["gaming_day"]).toordinal() if day["gaming_day"] else 0

    bad = {
        number(day) + step for day in days if _is_widespread(day, followed) for step in (-1, 0, 1)
    }
    return [day for day in days if number(day) in bad]


def _is_widespread(day: Day, followed: Followed) -> bool:
    """Return whether the setting explains enough of a day's cases to suggest another rule.

    A few blackjacks paid 1:1 among hundreds paid 3:2 are only slips.
    """
    rules = {key.rpartition(".")[0] or key for key in json.loads(day["setting"])}
    against = sum(
        followed.get((rule, day["table"] or "", day["gaming_day"] or ""), 0) for rule in rules
    )
    found: int = day["count_all"]
    common = found >= max(2, _LEAST_SHARE_OF_CASES * (found + against)) or not against
    return common and 2 * found > day["of_kind"]


def _found(days: Sequence[Day]) -> int:
    return sum(day["count_all"] for day in days)


def _hint(days: Sequence[Day]) -> RuleHint:
    table, code, setting = days[0]["table"], days[0]["code"], json.loads(days[0]["setting"])
    times = sorted(filter(None, (day[end] for day in days for end in ("time_min", "time_max"))))
    where = [say("table {name}", name=table)] if table else []
    if times:
        where.append(joined([When(times[0]), When(times[-1])], " – "))
    message = say(
        "{setting} would explain {found} of the {all} {code} findings{where}. Either the rules in "
        "force are not this table's, or the table was dealt by the wrong rule.",
        setting=", ".join(toml_line(*each) for each in setting.items()),
        found=_found(days),
        all=sum(day["of_kind"] for day in days),
        code=code,
        where=joined([" (", joined(where, ", "), ")"], "") if where else "",
    )
    return RuleHint(
        table=table,
        code=code,
        setting=setting,
        explained=_found(days),
        first=min(times, default=None),
        last=max(times, default=None),
        message=message,
    )
