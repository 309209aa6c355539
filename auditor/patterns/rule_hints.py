"""Notice when one setting would explain most findings of a kind at a table."""

import json
from collections.abc import Mapping
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from auditor.phrases import Language, When, joined, say
from auditor.results import EXPLAINED_BY, RuleHint
from auditor.rulebook import toml_line

_FEWEST = 3
_LEAST_SHARE_OF_CASES = 0.2


def rule_hints(
    findings: pa.Table, followed: Mapping[tuple[str, str, str], int], language: Language
) -> list[RuleHint]:
    """`followed` counts by key, table and gaming day the cases that bear out the rule in force."""
    lists = findings[EXPLAINED_BY].combine_chunks()
    explained = findings.select(["table", "code", "time", "gaming_day"]).take(
        pc.list_parent_indices(lists)
    )
    groups = explained.append_column("setting", lists.flatten()).group_by(
        ["table", "code", "setting"], use_threads=False
    )
    measures = [([], "count_all"), ("time", "min"), ("time", "max"), ("gaming_day", "distinct")]
    kinds = findings.group_by(["table", "code"], use_threads=False).aggregate([([], "count_all")])
    of_kind = {(row["table"], row["code"]): row["count_all"] for row in kinds.to_pylist()}

    hints: dict[tuple[str | None, str], RuleHint] = {}
    for row in sorted(groups.aggregate(measures).to_pylist(), key=lambda row: -row["count_all"]):
        table, code, found = row["table"], row["code"], row["count_all"]
        setting = json.loads(row["setting"])
        days = row["gaming_day_distinct"] or [""]
        against = sum(followed.get((key, table or "", day), 0) for key in setting for day in days)
        # A few blackjacks paid 1:1 among hundreds paid 3:2 are slips, and no other rule.
        widespread = found >= max(_FEWEST, _LEAST_SHARE_OF_CASES * (found + against))
        said = any((hint.table, hint.setting) == (table, setting) for hint in hints.values())
        if widespread and 2 * found > of_kind[table, code] and not said:
            hints.setdefault((table, code), _hint(row, setting, of_kind[table, code], language))
    return sorted(hints.values(), key=lambda hint: (hint.table or "", hint.code))


def _hint(
    row: dict[str, Any], setting: dict[str, Any], of_kind: int, language: Language
) -> RuleHint:
    where = [say("table {name}", name=row["table"])] * bool(row["table"])
    if row["time_min"]:
        where.append(joined([When(row["time_min"]), When(row["time_max"])], " – "))
    message = say(
        "{setting} would explain {found} of the {all} {code} findings{where}. Either the rules in "
        "force are not this table's, or the table was dealt by the wrong rule.",
        setting=", ".join(toml_line(*each) for each in setting.items()),
        found=row["count_all"],
        all=of_kind,
        code=row["code"],
        where=joined([" (", joined(where, ", "), ")"], "") if where else "",
    )
    return RuleHint(
        table=row["table"],
        code=row["code"],
        setting=setting,
        explained=row["count_all"],
        first=row["time_min"],
        last=row["time_max"],
        message=language.word(message),
    )
