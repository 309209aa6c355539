"""Say what the rules give the house on a stake: some sums, each times a rate.

The sums add up over any bets, so a casebook can count them long before the rates are worked out.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from auditor.base.money import Units
from auditor.game.edge import Edge, house_edge
from auditor.game.rules import Rules
from auditor.game.settlement import HALF, in_chips
from auditor.game.strategy import strategy_for
from auditor.game.values import odds

HAND, INSURANCE = "hand", "insurance"
_OFF_BLACKJACKS, _OFF_REFUNDS = "rounded off blackjacks", "rounded off refunds"


def sums_with_a_rate(kind: str, stake: Units, rules: Rules) -> Iterator[tuple[str, Units]]:
    """Yield an opening stake, and what rounding would keep of its blackjack or its surrender."""
    yield kind, stake
    if kind == HAND and rules.rounding != "exact":
        for name, ratio in ((_OFF_BLACKJACKS, odds(rules.blackjack_pays)), (_OFF_REFUNDS, HALF)):
            yield name, stake * ratio.wins // ratio.per - in_chips(stake, ratio, rules, 1).least


def rate_of(name: str, rules: Rules) -> float:
    """Return the share of such a sum that the house expects. It is the same on every machine."""
    of_main_game = {HAND: "edge", _OFF_BLACKJACKS: "blackjacks", _OFF_REFUNDS: "surrenders"}
    if name in of_main_game:
        return round(float(getattr(strategy_for(rules), of_main_game[name])), 8)
    edge = side_edge(name, rules)
    return round(edge.mean, 8) if edge else 0


@cache
def side_edge(name: str, rules: Rules) -> Edge | None:
    """Return the edge of a side bet, unless it has no pay table or none that gives a figure."""
    with suppress(KeyError, OverflowError):
        return house_edge(rules.pay_tables[name], rules)
    return None
