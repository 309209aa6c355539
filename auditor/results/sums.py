"""Add up the money of findings: hand by hand, each currency apart, and never netted."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.columns import Ints, Mask, give_back_memory, grouped
from auditor.base.money import PLACES, tidy, to_decimal
from auditor.results.casebook import Owed
from auditor.results.codes import Code
from auditor.results.report import Money

EXACT = pa.decimal128(38, PLACES)
ZERO = pa.scalar(Decimal(0), EXACT)


def as_decimals(units: Ints, known: Mask | None = None) -> pa.Array:
    """Return amounts in units as Arrow's decimals, which are null where they are not `known`."""
    known = np.ones(len(units), np.bool_) if known is None else known
    if units.dtype == object:
        return pa.array(list(map(to_decimal, units)), EXACT, mask=~known)
    # A decimal is its count of units in 128 bits, whose upper half repeats the sign.
    halves = np.stack([units, units >> 63], axis=1)
    buffers = [pa.py_buffer(np.packbits(known, bitorder="little")), pa.py_buffer(halves)]
    return pa.Array.from_buffers(EXACT, len(units), buffers)


def errors_by_hand(findings: pa.Table, *carried: str) -> pa.Table:
    """Return a row for each wrong sum: a finding's own, or those of the hands that it lists.

    The columns are `finding` (its row), `player`, `currency`, `overpaid`, `underpaid`, and the
    `carried` columns of the finding.
    """
    give_back_memory(len(findings))
    listed = findings["hands"].combine_chunks()
    hands, parents = listed.flatten(), pc.list_parent_indices(listed)
    has_own_sum = pc.and_(
        pc.equal(pc.list_value_length(listed), 0), findings["difference"].is_valid()
    )
    has_own_sum = pc.and_(has_own_sum, pc.invert(_is_of_chips(findings)))
    own, with_sum = np.flatnonzero(has_own_sum.to_numpy()), hands.field("difference").is_valid()
    rows = np.concatenate([own, parents.filter(with_sum).to_numpy()])

    def column(name: str) -> pa.ChunkedArray:
        chunks = [*findings[name].filter(has_own_sum).chunks, hands.field(name).filter(with_sum)]
        return pa.chunked_array(chunks)

    difference = column("difference").cast(EXACT)
    return pa.table(
        {"finding": rows, "player": column("player"), "currency": column("currency")}
        | {name: findings[name].take(rows) for name in carried}
        | {
            "overpaid": pc.max_element_wise(difference, ZERO),
            "underpaid": pc.max_element_wise(pc.negate(difference), ZERO),
        }
    )


def _is_of_chips(findings: pa.Table) -> pa.ChunkedArray:
    """Chips that are missing from a table are owed to nobody."""
    return pc.equal(findings["code"], Code.COUNT_MISMATCH.value)


def after_repayments(errors: pa.Table) -> pa.Table:
    """Return the rows of `errors_by_hand` with each part repayment as a `corrected` row of its own.

    They must carry `status` and `repaid`. A part repayment does not say which of several players
    received it, so their rest is one row, whose further column `players` lists them all.
    """
    is_repaid = errors["repaid"].is_valid()
    rests: dict[int, dict[str, Any]] = {}
    repayments = {}
    for row in errors.filter(is_repaid).to_pylist():
        side, repaid = "overpaid" if row["overpaid"] else "underpaid", Decimal(row["repaid"])
        repayments[row["finding"]] = row | {side: repaid, "status": "corrected"}
        rest = rests.setdefault(row["finding"], row | {side: -repaid, "players": []})
        rest[side] += row[side]
        rest["players"] += {row["player"]} - {None, *rest["players"]}
    whole = errors.filter(pc.invert(is_repaid)) if rests else errors
    whole = whole.append_column("players", pa.nulls(len(whole), pa.list_(pa.string())))
    parts = pa.Table.from_pylist([*rests.values(), *repayments.values()], whole.schema)
    return pa.concat_tables([whole, parts])


def open_with_players(findings: pa.Table) -> pa.Table:
    """Return the rows of `after_repayments` that are still to be settled with the players.

    A wallet shows what a player really got. Where it departs from a wrong log, the two cancel.
    """
    carried = "id", "status", "repaid", "code", "gaming_day", "table", "round"
    errors = after_repayments(errors_by_hand(findings, *carried))
    of_wallet = errors.filter(pc.equal(errors["code"], Code.WALLET_MISMATCH.value))
    if len(of_wallet):
        in_question = pc.is_in(errors["round"], of_wallet["round"].combine_chunks())
        rows = errors.filter(in_question).to_pylist()
        for own in grouped(
            [row for row in rows if row["status"] != "corrected"], _account
        ).values():
            if any(row["code"] == Code.WALLET_MISMATCH for row in own):
                _cancel(own)
        others = errors.filter(pc.invert(in_question))
        errors = pa.concat_tables([others, pa.Table.from_pylist(rows, errors.schema)])
    return errors.filter(errors["status"].is_null())


def _account(row: dict[str, Any]) -> tuple[object, ...]:
    return row["gaming_day"], row["table"], row["round"], row["player"], row["currency"]


def _cancel(rows: list[dict[str, Any]]) -> None:
    sides = "overpaid", "underpaid"
    both = min(sum(row[side] for row in rows) for side in sides)
    for side in sides:
        left = both
        for row in rows:
            taken = min(left, row[side])
            row[side], left = row[side] - taken, left - taken


def owed_to_players(findings: pa.Table) -> list[Owed]:
    """Return what each player is still owed, the largest sums first."""
    errors = open_with_players(findings).filter(pc.field("underpaid") > ZERO)
    owed: dict[tuple[tuple[str, ...], str], Decimal] = defaultdict(Decimal)
    ids: dict[tuple[tuple[str, ...], str], dict[str, None]] = defaultdict(dict)
    for row in errors.sort_by("finding").to_pylist():
        players = filter(None, row["players"] or [row["player"]])
        key = tuple(sorted(players)), row["currency"] or ""
        owed[key] += row["underpaid"]
        ids[key][row["id"]] = None
    return [
        Owed(
            players=list(key[0]),
            currency=key[1] or None,
            amount=tidy(owed[key]),
            ids=list(ids[key]),
        )
        for key in sorted(owed, key=lambda key: (key[1], -owed[key], key[0]))
    ]


def money_by(errors: pa.Table, keys: Sequence[str]) -> dict[tuple[Any, ...], list[Money]]:
    """Add up the rows of `errors_by_hand`, for each value of the keys and each currency."""
    groups = errors.group_by([*keys, "currency"], use_threads=False)
    sums = groups.aggregate([("overpaid", "sum"), ("underpaid", "sum")]).sort_by("currency")
    found: dict[tuple[Any, ...], list[Money]] = {}
    for row in sums.to_pylist():
        found.setdefault(tuple(row[key] for key in keys), []).append(
            Money(
                currency=row["currency"],
                overpaid=tidy(row["overpaid_sum"]),
                underpaid=tidy(row["underpaid_sum"]),
            )
        )
    return found


def money_in_all(errors: pa.Table, currencies: Iterable[str]) -> list[Money]:
    """Return the totals by currency, with zeros for those of `currencies` that have no error."""
    zero = tidy(Decimal(0))
    found = {money.currency or "": money for money in money_by(errors, []).get((), [])}
    return [
        found.get(name) or Money(currency=name or None, overpaid=zero, underpaid=zero)
        for name in sorted({*currencies, *found})
    ]


def sizes(findings: pa.Table) -> np.ndarray[Any, np.dtype[np.float64]]:
    """Return how much money each finding is about, as floats that are fit only for ranking."""
    errors = errors_by_hand(findings)
    amounts = sum(errors[side].cast(pa.float64()).to_numpy() for side in ("overpaid", "underpaid"))
    found = np.bincount(errors["finding"].to_numpy(), amounts, len(findings)).astype(np.float64)
    of_chips = _is_of_chips(findings).to_numpy()
    found[of_chips] = abs(findings["difference"].filter(of_chips).cast(pa.float64()).to_numpy())
    return found


def ranking(findings: pa.Table) -> np.ndarray[Any, np.dtype[np.intp]]:
    """Return the rows in order: open findings first, then changed logs, larger sums and errors."""
    is_of_rounds = pc.not_equal(findings["code"], Code.LOG_CHANGED.value).to_numpy()
    is_warning = pc.equal(findings["severity"], "warning").to_numpy()
    is_reviewed = findings["status"].is_valid().to_numpy()
    return np.lexsort((is_warning, -sizes(findings), is_of_rounds, is_reviewed))


def largest(findings: pa.Table, most: int) -> pa.Table:
    """Return the `most` findings that rank highest, in their original order."""
    return findings if len(findings) <= most else findings.take(np.sort(ranking(findings)[:most]))


def counts(column: pa.ChunkedArray) -> dict[Any, int]:
    """Return how often each value occurs in the column."""
    return {each["values"]: each["counts"] for each in pc.value_counts(column).to_pylist()}
