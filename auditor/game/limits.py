"""Hold stakes against the table's limits. The same lines serve one stake or a column of them."""

from decimal import Decimal
from typing import Any

from auditor.base.money import Units, to_units


def is_outside_limits(
    stake: Units, least: Decimal | None, most: Decimal | None, step: Decimal | None = None
) -> Any:
    """Return whether a stake is below the minimum, above the maximum, or off the step."""
    outside = stake < to_units(least or Decimal(0))
    if most:
        outside |= stake > to_units(most)
    if step:
        outside |= stake % to_units(step) != 0
    return outside
