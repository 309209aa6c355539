"""Convert the findings to a pandas DataFrame."""

from decimal import Decimal
from typing import Any

import pandas as pd
import pyarrow as pa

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


def _exact(text: str | None) -> Decimal | None:
    return None if text is None else Decimal(text)


def _with_exact_amounts(hand: dict[str, Any]) -> dict[str, Any]:
    return {key: _exact(value) if key in _AMOUNTS else value for key, value in hand.items()}
