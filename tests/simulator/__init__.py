"""A simulated blackjack pit that knows which mistakes it made: the auditor's test oracle.

It shares no code with the auditor, and must never import it: two independent readings of the
rules that agree are evidence, one reading that agrees with itself is not.
"""

from .faults import EVENT_FAULTS, LOG_FAULTS, MONEY_FAULTS, PLAY_FAULTS, VARIANT_FAULTS
from .files import as_basis, rules_toml, write_csv
from .shift import Shift, simulate
from .table import Planted

__all__ = [
    "EVENT_FAULTS",
    "LOG_FAULTS",
    "MONEY_FAULTS",
    "PLAY_FAULTS",
    "VARIANT_FAULTS",
    "Planted",
    "Shift",
    "as_basis",
    "rules_toml",
    "simulate",
    "write_csv",
]
