"""Give a finding on a round that several logs hold the least of the ids that they give it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from auditor.copies.agreement import number_of_seat, spelt_plainly
from auditor.copies.plan import CopyPlan
from auditor.results.findings import ADDRESS, FORMER_IDS

_NEEDED = ("id", FORMER_IDS, ADDRESS, "code", "seat", "hand", "player", "paid", "due")

_Finding = dict[str, Any]


def with_least_ids(
    plan: CopyPlan, alone: Mapping[int, pa.Table], together: Mapping[int, pa.Table]
) -> dict[int, pa.Table]:
    """Return the findings that some logs have `together`, given those that each has `alone`."""
    counting, twins = defaultdict(list), defaultdict(list)
    for log, findings in together.items():
        for key, finding in _on_copies(plan, log, findings):
            counting[key].append(finding)
        for key, finding in _on_copies(plan, log, alone[log]):
            twins[key].append(finding)
    ids: dict[int, dict[int, list[str]]] = defaultdict(dict)
    for key, own in counting.items():
        others = [each for each in twins[key] if each["id"] not in {one["id"] for one in own}]
        for finding in own:
            # Among several guests on one hand, only their names tell which is which.
            same = [each for each in others if len(own) == 1 or _is_same_player(each, finding, own)]
            if same:
                every = [finding, *same]
                former = {id for each in every for id in each[FORMER_IDS] or ()}
                current = sorted({each["id"] for each in every})
                ids[finding["log"]][finding["row"]] = [*current, *sorted(former)]
    return {log: _renamed(together[log], own) for log, own in ids.items()}


def _on_copies(plan: CopyPlan, log: int, findings: pa.Table) -> Iterator[tuple[object, _Finding]]:
    """Yield a log's findings on rounds that have copies, with a key that all copies agree on."""
    rounds = plan.rounds
    is_own = plan.is_copied & (rounds.log == log)
    is_own[list(plan.changes)] = False
    firsts = dict(zip(rounds["address"][is_own].tolist(), plan.first[is_own].tolist(), strict=True))
    rows = pc.indices_nonzero(pc.is_in(findings[ADDRESS], pa.array(firsts, pa.uint64())))
    for row, each in zip(
        rows.to_pylist(), findings.select(_NEEDED).take(rows).to_pylist(), strict=True
    ):
        seat, hand = number_of_seat(each["seat"] or ""), (each["hand"] or "1").lstrip("0")
        key = firsts[each[ADDRESS]], each["code"], seat, hand, each["paid"], each["due"]
        yield key, each | {"log": log, "row": row}


def _is_same_player(twin: _Finding, finding: _Finding, rivals: list[_Finding]) -> bool:
    named = [
        each
        for each in rivals
        if spelt_plainly(each["player"] or "") == spelt_plainly(twin["player"] or "")
    ]
    return named == [finding]


def _renamed(findings: pa.Table, ids: Mapping[int, list[str]]) -> pa.Table:
    own, former = findings["id"].to_pylist(), findings[FORMER_IDS].to_pylist()
    for row, (least, *others) in ids.items():
        own[row], former[row] = least, others
    for name, cells in (("id", own), (FORMER_IDS, former)):
        at = findings.schema.get_field_index(name)
        findings = findings.set_column(
            at, findings.field(at), pa.array(cells, findings.field(at).type)
        )
    return findings
