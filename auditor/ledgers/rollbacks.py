"""Find what each rollback of a wallet undoes."""

from collections import Counter
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.columns import (
    Ints,
    encode,
    group,
    nth_in_group,
    one_of_each,
    with_columns,
)
from auditor.base.money import tidy
from auditor.base.phrases import say
from auditor.ledgers.differences import Differences, Matching
from auditor.ledgers.keys import hashes_of
from auditor.ledgers.rows import of_type
from auditor.logs.ledger_fields import ROLLBACK

_OF_WHAT_IS_UNDONE = ("round", "player", "table", "currency")


def with_rollbacks(rows: pa.Table, differences: Differences) -> pa.Table:
    """Give each rollback the round, the player and the opposite sum of what it undoes."""
    is_rollback = of_type(rows, ROLLBACK) & np.asarray(rows["flaw"].is_null())
    if not is_rollback.any():
        return rows
    rollbacks, others = rows.filter(is_rollback), rows.filter(~is_rollback)
    is_named = pc.is_in(others["transaction"], rollbacks["reference"].combine_chunks())
    is_sound = pc.field("flaw").is_null() & (pc.field("transaction") != "")
    named = others.filter(is_named).filter(is_sound)
    undoing, undone = _first_rollbacks(rollbacks, named, *_pairs(rollbacks, named))
    idle = np.delete(np.asarray(rollbacks["day"].fill_null(0)), undoing)
    for day, number in Counter(idle.tolist()).items():
        differences.count(day, Matching.UNDID_NOTHING, number)
    rollbacks, named = rollbacks.take(undoing), named.take(undone)
    flaws = map(_other_sum, rollbacks["amount"].to_pylist(), named["amount"].to_pylist())
    taken_over = {key: named[key] for key in _OF_WHAT_IS_UNDONE}
    taken_over |= {"amount": pc.negate(named["amount"]), "flaw": pa.array(flaws, pa.string())}
    return pa.concat_tables([others, with_columns(rollbacks, **taken_over).cast(rows.schema)])


def _other_sum(stated: Decimal, undone: Decimal) -> str | None:
    """Return the flaw of a rollback that states a sum of its own, which may be the one it moved."""
    if abs(stated) in (0, abs(undone)):
        return None
    return say(
        "This rollback has {sum}, and the transaction that it names has {other}. Ask which sum "
        "was moved.",
        sum=tidy(abs(stated)),
        other=tidy(abs(undone)),
    ).json


def _pairs(rollbacks: pa.Table, booked: pa.Table) -> tuple[Ints, Ints]:
    """Return the rollbacks that name a booked row, and the row that each names."""
    one, other = (
        with_columns(
            rows.select(["round", "player", "seconds"]), id=rows[id], at=np.arange(len(rows))
        )
        for rows, id in ((rollbacks, "reference"), (booked, "transaction"))
    )
    pairs = one.join(other, "id", join_type="inner", right_suffix="_booked", use_threads=False)
    # Ids may start again, so the rollback's own round, player and time choose among them.
    for key in ("round", "player"):
        pairs = pairs.filter((pc.field(key) == "") | (pc.field(key) == pc.field(f"{key}_booked")))
    undoing, undone = pairs["at"].to_numpy(), pairs["at_booked"].to_numpy()
    if not len(pairs):
        return undoing, undone
    apart = pc.abs(pc.subtract(pairs["seconds"], pairs["seconds_booked"])).fill_null(0).to_numpy()
    order = np.lexsort((undone, apart, undoing))
    nearest = order[np.unique(undoing[order], return_index=True)[1]]
    return undoing[nearest], undone[nearest]


def _first_rollbacks(
    rollbacks: pa.Table, booked: pa.Table, undoing: Ints, undone: Ints
) -> tuple[Ints, Ints]:
    """Drop each rollback that finds nothing left, unless it is an earlier one booked twice."""
    if not len(undoing):
        return undoing, undone
    same = encode(hashes_of(booked, ["transaction", "round", "player", "day"]))[0]
    has_id = pc.not_equal(rollbacks["transaction"], "").to_numpy()[undoing]
    ids = encode(hashes_of(rollbacks, ["transaction"]))[0][undoing]
    ids = np.where(has_id, ids, len(rollbacks) + undoing)
    targets = same[undone]
    distinct = group(targets, ids)
    earlier = nth_in_group(targets[one_of_each(distinct)])[distinct]
    finds_some = earlier < np.bincount(same)[targets]
    return undoing[finds_some], undone[finds_some]
