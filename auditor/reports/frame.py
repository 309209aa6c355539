"""Convert the findings and the bets to pandas DataFrames."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.money import tidy
from auditor.results.bets import SUMS

_AMOUNTS = ("bet", "paid", "due", "difference", "least_due", "most_due")


def to_frame(findings: pa.Table) -> pd.DataFrame:
    """Return the findings as a DataFrame, with every amount as a `Decimal`."""
    flat = findings.drop_columns("hands")
    plain = flat.cast(
        pa.schema((f.name, getattr(f.type, "value_type", f.type)) for f in flat.schema)
    )
    frame: pd.DataFrame = plain.to_pandas()
    for name in frame.columns.intersection(list(_AMOUNTS)):
        frame[name] = pd.Series(list(map(_exact, findings[name].to_pylist())), dtype=object)
    hands = [list(map(_with_exact_amounts, listed)) for listed in findings["hands"].to_pylist()]
    frame["hands"] = pd.Series(hands, dtype=object)
    return frame


def of_bets(parts: Iterable[pa.Table]) -> pd.DataFrame:
    """Return the bets as a DataFrame, whose amounts have no more decimals than they need."""
    bets = pa.concat_tables(parts)
    frame: pd.DataFrame = bets.drop_columns(list(SUMS)).to_pandas()
    for name in SUMS:
        distinct = pc.dictionary_encode(bets[name].combine_chunks(), null_encoding="encode")
        amounts = [None if each is None else tidy(each) for each in distinct.dictionary.to_pylist()]
        frame[name] = pd.Series(
            np.array(amounts, object)[distinct.indices.to_numpy()], dtype=object
        )
    return frame.reindex(columns=bets.column_names)


def _exact(text: str | None) -> Decimal | None:
    return None if text is None else Decimal(text)


def _with_exact_amounts(hand: dict[str, Any]) -> dict[str, Any]:
    return {key: _exact(value) if key in _AMOUNTS else value for key, value in hand.items()}
