"""Work out which rows of some wallets moved money: copies count once, and rollbacks undo."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.columns import (
    Hashes,
    anywhere,
    encode,
    first_where,
    group,
    group_sizes,
    hash_texts,
    highest,
    mix,
)
from auditor.ledgers.outcome import Outcome, Row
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


def transactions_in(outcome: Outcome) -> pa.Table:
    """Return the rows that count, unreadable ones too."""
    rows = outcome.all_rows()
    return _with_rollbacks(_without_copies(rows, outcome) if len(outcome.ledgers) > 1 else rows)


def _without_copies(rows: pa.Table, outcome: Outcome) -> pa.Table:
    """A transaction counts as often as the file that has it most often, and of those the first."""
    files, is_sound = rows["ledger"].to_numpy().astype(np.int64), rows["flaw"].is_null().to_numpy()
    has_id, amounts = pc.not_equal(rows["transaction"], "").to_numpy(), hashes_of(rows, ["amount"])
    names = hashes_of(rows, ["transaction", "round", "player", "type"])
    same = encode(
        np.where(has_id, names, mix(names, amounts, hashes_of(rows, ["day", "seconds"])))
    )[0]
    supersedes = np.array([each.supersedes for each in outcome.ledgers])[files]
    times = (group_sizes(group(same, files)) + supersedes * len(rows)) * is_sound
    counting = first_where(times == highest(times, same)[same], same)
    is_kept = files == files[counting]
    differing = np.flatnonzero(~is_kept & is_sound & (amounts != amounts[counting]))
    for pair in zip(
        *(rows.take(each).to_pylist() for each in (differing, counting[differing])), strict=True
    ):
        outcome.report_conflict(*pair)
    if not is_sound.all():
        # A whole export mends the row that was cut in another.
        ids = encode(hashes_of(rows, ["transaction"]))[0]
        mended = anywhere(is_sound, ids) & ~anywhere(is_sound, group(ids, files))
        is_kept &= ~(mended & has_id)
    return rows.filter(is_kept)


def _with_rollbacks(rows: pa.Table) -> pa.Table:
    """Give each rollback the round, the player and the opposite sum of what it undoes."""
    is_rollback = pc.and_(
        pc.equal(rows["type"].cast(pa.string()), ROLLBACK), rows["flaw"].is_null()
    )
    if not pc.any(is_rollback).as_py():
        return rows
    rollbacks, others = rows.filter(is_rollback), rows.filter(pc.invert(is_rollback))
    named = others.filter(pc.is_in(others["transaction"], rollbacks["reference"].combine_chunks()))
    booked: dict[str, list[Row]] = {}
    for row in named.filter(
        pc.field("flaw").is_null() & (pc.field("transaction") != "")
    ).to_pylist():
        booked.setdefault(row["transaction"], []).append(row)
    undoing: dict[tuple[str, ...], list[str]] = {}
    undone = []
    for row in rollbacks.to_pylist():
        # Ids may start again, so the rollback's own round and player choose among them.
        fitting = [each for each in booked.get(row["reference"], ()) if _fits(row, each)]
        if fitting:
            earlier = undoing.setdefault((row["reference"], fitting[0]["round"]), [])
            # A second rollback finds nothing left, unless it is the first one booked twice.
            if len(set(earlier)) < len(fitting) or row["transaction"] in earlier:
                earlier.append(row["transaction"])
                undone.append(
                    row
                    | {key: fitting[0][key] for key in _OF_WHAT_IS_UNDONE}
                    | {"amount": -fitting[0]["amount"]}
                )
    return pa.concat_tables([others, pa.Table.from_pylist(undone, rows.schema)])


def _fits(rollback: Row, booked: Row) -> bool:
    return all(rollback[key] in ("", booked[key]) for key in ("round", "player"))
