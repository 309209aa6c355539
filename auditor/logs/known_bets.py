"""Tell the reader which side bets the rules know."""

from typing import NamedTuple


class KnownSideBets(NamedTuple):
    """The rules know these side bets, whose columns therefore need no "side" in their titles."""

    titles: dict[str, str]
    """They are kept by the bets' names."""
    new: frozenset[str]
    """Version 1.0 refused rules with these, so their columns can be read as firmly as any."""


NO_SIDE_BETS = KnownSideBets({}, frozenset())
