"""Work out which rows of some wallets moved money: copies count once, and rollbacks undo."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.columns import (
    Hashes,
    Mask,
    anywhere,
    encode,
    first_where,
    group,
    group_sizes,
    highest,
    mix,
)
from auditor.ledgers.differences import Differences
from auditor.ledgers.keys import hashes_of, told_apart
from auditor.ledgers.rollbacks import with_rollbacks


def transactions_in(differences: Differences) -> pa.Table:
    """Return the rows that count, unreadable ones too."""
    rows = differences.all_rows()
    if len(differences.ledgers) > 1:
        rows = _without_copies(rows, differences)
    return with_rollbacks(rows, differences)


def _without_copies(rows: pa.Table, differences: Differences) -> pa.Table:
    """A transaction counts as often as the file that has it most often, and of those the first."""
    files, is_sound = np.asarray(rows["ledger"], np.int64), np.asarray(rows["flaw"].is_null())
    has_id, amounts = np.asarray(pc.not_equal(rows["transaction"], "")), hashes_of(rows, ["amount"])
    nights = _nights(differences)  # Ids may start again each night.
    names = mix(hashes_of(rows, ["round", "player", "type"]), nights)
    own_ids = hashes_of(rows, ["transaction"])
    without_id = mix(names, amounts, hashes_of(rows, ["seconds"]))
    goes_by_id = ~anywhere(~has_id, encode(without_id)[0])
    same = told_apart(encode(np.where(goes_by_id, mix(names, own_ids), without_id))[0], rows)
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
    accounts = told_apart(encode(mix(hashes_of(rows, ["round", "player"]), nights))[0], rows)
    seconds = np.asarray(rows["seconds"].cast(pa.float64()))
    first, last = np.fmin.reduce(seconds[correction]), np.fmax.reduce(seconds[correction])
    is_within = ~(seconds < first) & ~(seconds > last)
    is_within &= anywhere(correction, encode(hashes_of(rows, ["type"]))[0])
    return np.asarray(anywhere(correction, accounts) & is_within)
