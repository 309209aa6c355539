"""Work out which rows of some wallets moved money: copies count once, and rollbacks undo."""

from collections import Counter
from collections.abc import Callable
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.columns import (
    Hashes,
    Ints,
    Mask,
    anywhere,
    encode,
    first_where,
    group,
    group_sizes,
    hash_texts,
    highest,
    mix,
    nth_in_group,
    one_of_each,
    with_columns,
)
from auditor.base.money import tidy
from auditor.base.phrases import say
from auditor.base.vocabulary import table_key
from auditor.ledgers.differences import Differences, Outcome
from auditor.ledgers.rows import of_type
from auditor.logs.ledger_fields import ROLLBACK

_OF_WHAT_IS_UNDONE = ("round", "player", "table", "currency")


def hashes_of(rows: pa.Table, fields: list[str]) -> Hashes:
    """Return a hash of some fields for each row. It is taken in batches, to save memory."""
    batches = rows.select(fields).to_batches(1 << 17)
    parts = (mix(*(hash_texts(_as_text(batch, each)) for each in fields)) for batch in batches)
    return np.concatenate([np.zeros(0, np.uint64), *parts])


def _as_text(batch: pa.RecordBatch, field: str) -> pa.Array:
    cells = batch[field].cast(pa.string()).fill_null("")
    # Two systems may write one player's name in different cases.
    return pc.utf8_lower(cells) if field == "player" else cells


def numbered(hashes: Hashes, *tables: pa.Table) -> Ints:
    """Number the rows of some tables by their hashes.

    Table and currency tell rows apart too, where all rows with one hash name them.
    """
    numbers, further = encode(hashes)[0], []
    for field, key in (("table", table_key), ("currency", str)):
        names = np.concatenate([hashes_of_names(each[field], key) for each in tables])
        names[anywhere(names == 0, numbers)] = 0
        further += [names] if names.any() else []
    return group(numbers, encode(mix(*further))[0]) if further else numbers


def hashes_of_names(cells: pa.ChunkedArray, key: Callable[[str], str] = str) -> Hashes:
    """Return a hash for each of a few distinct names, and 0 for none."""
    distinct = pc.unique(cells)
    keys = pa.array([key(each or "") for each in distinct.to_pylist()], pa.string())
    hashes = hash_texts(keys) * pc.not_equal(keys, "").to_numpy(zero_copy_only=False)
    return np.asarray(hashes[pc.index_in(cells, distinct).to_numpy()])


def transactions_in(differences: Differences) -> pa.Table:
    """Return the rows that count, unreadable ones too."""
    rows = differences.all_rows()
    if len(differences.ledgers) > 1:
        rows = _without_copies(rows, differences)
    return _with_rollbacks(rows, differences)


def _without_copies(rows: pa.Table, differences: Differences) -> pa.Table:
    """A transaction counts as often as the file that has it most often, and of those the first."""
    files, is_sound = np.asarray(rows["ledger"], np.int64), np.asarray(rows["flaw"].is_null())
    has_id, amounts = np.asarray(pc.not_equal(rows["transaction"], "")), hashes_of(rows, ["amount"])
    nights = _nights(differences)  # Ids may start again each night.
    names = mix(hashes_of(rows, ["round", "player", "type"]), nights)
    own_ids = hashes_of(rows, ["transaction"])
    without_id = mix(names, amounts, hashes_of(rows, ["seconds"]))
    goes_by_id = ~anywhere(~has_id, encode(without_id)[0])
    same = numbered(np.where(goes_by_id, mix(names, own_ids), without_id), rows)
    supersedes = np.array([each.supersedes for each in differences.ledgers])
    times = (group_sizes(group(same, files)) + supersedes[files] * len(rows)) * is_sound
    counting = first_where(times == highest(times, same)[same], same)
    is_kept = files == files[counting]

    differing = np.flatnonzero(~is_kept & is_sound & (amounts != amounts[counting]))
    copies, originals = rows.take(differing), rows.take(counting[differing])
    for copy, original in zip(copies.to_pylist(), originals.to_pylist(), strict=True):
        differences.report_conflict(copy, original)
    if not is_sound.all():
        # A whole export mends the row that was cut in another.
        ids = encode(mix(own_ids, nights))[0]
        is_kept &= ~(has_id & anywhere(is_sound, ids) & ~anywhere(is_sound, group(ids, files)))
    for file in np.flatnonzero(supersedes).tolist():
        is_kept &= (files <= file) | ~_corrected_by(files == file, rows, nights)
    return rows.filter(is_kept)


def _nights(differences: Differences) -> Hashes:
    """Return each row's gaming day, or else its neighbour's. All are 0 if a file has no dates."""
    own = (each.rows["day"] for each in differences.ledgers)
    filled = [
        np.asarray(pc.fill_null_backward(pc.fill_null_forward(each)).fill_null(0)) for each in own
    ]
    days = np.concatenate(filled).astype(np.uint64)
    return days if days.all() else np.zeros_like(days)


def _corrected_by(correction: Mask, rows: pa.Table, nights: Hashes) -> Mask:
    """A file that supersedes stands for its players' rounds, within its times and types."""
    accounts = numbered(mix(hashes_of(rows, ["round", "player"]), nights), rows)
    seconds = np.asarray(rows["seconds"].cast(pa.float64()))
    first, last = np.fmin.reduce(seconds[correction]), np.fmax.reduce(seconds[correction])
    is_within = ~(seconds < first) & ~(seconds > last)
    is_within &= anywhere(correction, encode(hashes_of(rows, ["type"]))[0])
    return np.asarray(anywhere(correction, accounts) & is_within)


def _with_rollbacks(rows: pa.Table, differences: Differences) -> pa.Table:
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
        differences.count(day, Outcome.UNDID_NOTHING, number)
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
