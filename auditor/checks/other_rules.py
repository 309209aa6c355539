"""Name the settings under which a finding may vanish. Then the rules are wrong, not the dealer."""

import json
from collections.abc import Iterator
from decimal import Decimal
from functools import cache, lru_cache
from math import gcd
from typing import Any, Literal, NamedTuple, get_args, get_origin

from auditor.base.cards import ACE
from auditor.base.columns import Column, judge
from auditor.base.money import to_units
from auditor.checks.ledger import Entries, Setting
from auditor.checks.replay import Replay
from auditor.game.play import State
from auditor.game.rules import Rules, changed
from auditor.results.codes import Code

CHIPS = {chip: to_units(Decimal(chip)) for chip in ("0.50", "1", "0.25", "2.50", "5", "0.10")}
_SIMPLEST_TERMS = 5


@lru_cache(maxsize=1 << 10, typed=True)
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


def as_ratio(won: int, stake: int) -> list[str]:
    """Return a win as the ratio that a house might print on its felt, if it is one."""
    divisor = gcd(won, stake)
    wins, per = won // divisor, stake // divisor
    return [f"{wins}:{per}"] if 0 < wins < 10_000 and per <= _SIMPLEST_TERMS else []


class _Hand(NamedTuple):
    """What the settings that may explain a wrong sum depend on."""

    state: State
    raised: bool
    against_blackjack: bool
    sevens: bool
    doubled_ace: bool


def other_settlements(
    replay: Replay, codes: Column[Code], wrong: Entries
) -> Column[tuple[Setting, ...]]:
    """Return for each wrongly settled hand the settings that may make its sum right."""
    rows, plays = wrong.rows, replay.plays.take(wrong.rows)
    values, doubled = replay.bets.values.take(rows), replay.doubled[rows]
    facts = (
        replay.split[rows] | doubled,
        replay.dealer_blackjack[rows],
        values.among((7, 7, 7)),
        doubled & values.where(lambda each: ACE in each[:2]),
    )
    hands = judge(_Hand, plays.map(lambda play: play.finish.state), *map(Column.of, facts))
    sums = map(Column.of, (replay.bets.units("bet")[rows], wrong.paid, wrong.due))
    return judge(lambda *case: tuple(_worth_trying(*case)), codes, hands, *sums)


def _worth_trying(code: Code, hand: _Hand, bet: int, paid: int, due: int) -> Iterator[Setting]:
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
