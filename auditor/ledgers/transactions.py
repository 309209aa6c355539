"""Work out which rows of some wallets moved money: copies count once, and rollbacks undo."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.columns import (
    Hashes,
    Ints,
    anywhere,
    encode,
    first_where,
    group,
    group_sizes,
    hash_texts,
    highest,
    mix,
    with_columns,
)
from auditor.ledgers.differences import Differences
from auditor.ledgers.rows import of_type
from auditor.logs.ledger_fields import ROLLBACK

_OF_WHAT_IS_UNDONE = ("round", "player", "table", "currency")


def hashes_of(rows: pa.Table, fields: Iterable[str]) -> Hashes:
    """Return a hash of some fields for each row. It is taken in batches, to save memory."""
    batches = rows.select(list(fields)).to_batches(1 << 17)
    parts = (
        mix(*(hash_texts(each.cast(pa.string()).fill_null("")) for each in batch.columns))
        for batch in batches
    )
    return np.concatenate([np.zeros(0, np.uint64), *parts])


def transactions_in(differences: Differences) -> pa.Table:
    """Return the rows that count, unreadable ones too."""
    rows = differences.all_rows()
    return _with_rollbacks(
        _without_copies(rows, differences) if len(differences.ledgers) > 1 else rows
    )


def _without_copies(rows: pa.Table, differences: Differences) -> pa.Table:
    """A transaction counts as often as the file that has it most often, and of those the first."""
    files, is_sound = np.asarray(rows["ledger"], np.int64), np.asarray(rows["flaw"].is_null())
    has_id, amounts = np.asarray(pc.not_equal(rows["transaction"], "")), hashes_of(rows, ["amount"])
    fields = ["transaction", "round", "player", "type"]
    if not rows["day"].filter(is_sound).null_count:
        fields.append("day")  # Ids may start again each night.
    names = hashes_of(rows, fields)
    without_id = mix(names, amounts, hashes_of(rows, ["day", "seconds"]))
    same = encode(np.where(has_id, names, without_id))[0]
    supersedes = np.array([each.supersedes for each in differences.ledgers])[files]
    times = (group_sizes(group(same, files)) + supersedes * len(rows)) * is_sound
    counting = first_where(times == highest(times, same)[same], same)
    is_kept = files == files[counting]
    differing = np.flatnonzero(~is_kept & is_sound & (amounts != amounts[counting]))
    copies, originals = rows.take(differing), rows.take(counting[differing])
    for copy, original in zip(copies.to_pylist(), originals.to_pylist(), strict=True):
        differences.report_conflict(copy, original)
    if not is_sound.all():
        # A whole export mends the row that was cut in another.
        ids = encode(hashes_of(rows, ["transaction"]))[0]
        mended = anywhere(is_sound, ids) & ~anywhere(is_sound, group(ids, files))
        is_kept &= ~(mended & has_id)
    return rows.filter(is_kept)


def _with_rollbacks(rows: pa.Table) -> pa.Table:
    """Give each rollback the round, the player and the opposite sum of what it undoes."""
    is_rollback = of_type(rows, ROLLBACK) & np.asarray(rows["flaw"].is_null())
    if not is_rollback.any():
        return rows
    rollbacks, others = rows.filter(is_rollback), rows.filter(~is_rollback)
    is_named = pc.is_in(others["transaction"], rollbacks["reference"].combine_chunks())
    named = others.filter(is_named).filter(
        pc.field("flaw").is_null() & (pc.field("transaction") != "")
    )
    undoing, undone = _first_rollbacks(rollbacks, named, *_pairs(rollbacks, named))
    rollbacks, named = rollbacks.take(undoing), named.take(undone)
    taken_over = {key: named[key] for key in _OF_WHAT_IS_UNDONE}
    rollbacks = with_columns(rollbacks, **taken_over, amount=pc.negate(named["amount"]))
    return pa.concat_tables([others, rollbacks.cast(rows.schema)])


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
    targets = same[undone].astype(np.int64)
    _, firsts, distinct = np.unique(
        targets * 2 * len(rollbacks) + ids, return_index=True, return_inverse=True
    )
    earlier = distinct - np.searchsorted(targets[firsts], targets)
    finds_some = earlier < np.bincount(same)[targets]
    return undoing[finds_some], undone[finds_some]
