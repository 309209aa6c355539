"""Name the settings under which a finding may vanish. Then the rules are wrong, not the dealer."""

import json
from collections.abc import Iterator
from decimal import Decimal
from functools import cache, lru_cache
from math import gcd
from typing import Any, Literal, NamedTuple, get_args, get_origin

from auditor.base.cards import Values
from auditor.base.money import to_units
from auditor.checks.findings import Setting
from auditor.game.built_in import PRESETS, VARIANTS
from auditor.game.dealer import LOWEST_BUST, End
from auditor.game.play import Play, State
from auditor.game.rulebook import changed
from auditor.game.rules import Rules
from auditor.game.totals import BEST
from auditor.results.codes import Code

CHIPS = {chip: to_units(Decimal(chip)) for chip in ("0.50", "1", "0.25", "2.50", "5", "0.10")}
_SIMPLEST_TERMS = 5
_FEWEST_CARDS_OF_A_CHARLIE = 5


def setting(**values: Any) -> Setting:
    """Return the setting that gives these values to these keys."""
    return json.dumps(values)


@cache
def each_value(key: str) -> tuple[Setting, ...]:
    """Return a setting for each value that a key can take, or for its usual ones."""
    field = Rules.model_fields[key]
    choices = (False, True) if field.annotation is bool else field.examples
    if get_origin(field.annotation) is Literal:
        choices = get_args(field.annotation)
    return tuple(setting(**{key: value}) for value in choices or ())


@lru_cache(maxsize=1 << 10)
def under(rules: Rules, other: Setting) -> Rules:
    """Return the rules with another setting."""
    return changed(rules, json.loads(other))


@cache
def variants_with(other: Setting) -> tuple[Setting, ...]:
    """Return the setting of each variant's preset that gives these keys these values."""
    keys = json.loads(other)
    fitting = (
        name for name in VARIANTS if all(PRESETS[name].get(key) == keys[key] for key in keys)
    )
    return tuple(setting(extends=name) for name in fitting)


def as_ratio(won: int, stake: int) -> list[str]:
    """Return a win as the ratio that a house might print on its felt, if it is one."""
    divisor = gcd(won, stake)
    wins, per = won // divisor, stake // divisor
    return [f"{wins}:{per}"] if 0 < wins < 10_000 and per <= _SIMPLEST_TERMS else []


class WrongHand(NamedTuple):
    """What the settings that may explain a wrong sum depend on."""

    state: State
    raised: bool
    against_blackjack: bool
    sevens: bool
    doubled_ace: bool


def other_games(
    values: Values, play: Play, split: bool, dealer: End, others: tuple[Setting, ...]
) -> Iterator[Setting]:
    """Yield the other settings, and then those of the games that end such a hand otherwise."""
    yield from others
    state, points = play.finish[:2]
    in_play = state is State.STANDS
    bears_on = {
        "dealer_22": in_play and dealer.points == LOWEST_BUST,
        "ties": in_play and dealer.points == points,
        "charlie": in_play and len(values) >= _FEWEST_CARDS_OF_A_CHARLIE,
        "free_double": play.doubled,
        "free_split": split,
    }
    for key in filter(bears_on.get, bears_on):
        yield from each_value(key)
    if points == BEST and (in_play or dealer.blackjack):
        yield setting(extends="spanish-21")


def other_payouts(code: Code, hand: WrongHand, bet: int, paid: int, due: int) -> Iterator[Setting]:
    """Yield the settings under which a hand that ends the same way is due another sum."""
    if not bet:
        return
    surrendered = hand.state is State.SURRENDERED
    if code is Code.BLACKJACK_PAYOUT:
        yield from (setting(blackjack_pays=ratio) for ratio in as_ratio(paid, bet))
    if surrendered or hand.state is State.BLACKJACK:
        handed_over = paid + bet if surrendered else paid
        for chip, units in CHIPS.items():
            if handed_over % units == 0 and abs(paid - due) < units:
                yield setting(rounding="down" if paid < due else "up", chip=chip)
        yield setting(rounding="exact")
    if hand.against_blackjack and (surrendered or hand.raised):
        yield from each_value("surrender" if surrendered else "dealer_blackjack_takes")
    if hand.sevens:
        for way, bonus in (("on-top", paid - due), ("instead", paid)):
            for ratio in as_ratio(bonus, bet):
                yield setting(three_sevens=way, three_sevens_pays=ratio)
    if hand.doubled_ace:
        yield from each_value("doubled_ace_counts_1")
