"""Name the settings under which a finding may vanish. Then the rules are wrong, not the dealer."""

from collections.abc import Iterator
from decimal import Decimal
from math import gcd
from typing import NamedTuple

import numpy as np

from auditor.base.cards import ACE, Values
from auditor.base.columns import Column, judge
from auditor.base.money import to_units
from auditor.checks.findings import Entries, Setting
from auditor.checks.replay import Replay
from auditor.checks.rule_settings import each_value, setting
from auditor.game.dealer import LOWEST_BUST, End
from auditor.game.play import Play, State
from auditor.game.totals import BEST
from auditor.results.codes import Code

CHIPS = {chip: to_units(Decimal(chip)) for chip in ("0.50", "1", "0.25", "2.50", "5", "0.10")}
_SIMPLEST_TERMS = 5
_FEWEST_CARDS_OF_A_CHARLIE = 5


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
    assert wrong.due is not None
    rows, plays = wrong.rows, replay.plays.take(wrong.rows)
    values, doubled = replay.bets.values.take(rows), replay.doubled[rows]
    facts = (
        replay.split[rows] | doubled,
        replay.dealer_blackjack[rows],
        values.among((7, 7, 7)),
        doubled & values.where(lambda each: ACE in each[:2]),
    )
    hands = judge(_Hand, plays.map(lambda play: play.finish.state), *map(Column.of, facts))
    bets = replay.opening_bets[rows]
    sums = map(Column.of, (bets, wrong.paid, wrong.due))
    others = judge(lambda *case: tuple(_worth_trying(*case)), codes, hands, *sums)

    # Another game moves the sum by whole bets, or by half a bet for a bonus of 3:2.
    some = np.flatnonzero((bets != 0) & (2 * (wrong.paid - wrong.due) % np.maximum(bets, 1) == 0))
    columns = values, plays, Column.of(replay.split[rows]), replay.ends.take(rows).map(min), others
    games = judge(lambda *case: tuple(_other_games(*case)), *(each.take(some) for each in columns))
    return others.replaced(some, games)


def _other_games(
    values: Values, play: Play, split: bool, dealer: End, others: tuple[Setting, ...]
) -> Iterator[Setting]:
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
