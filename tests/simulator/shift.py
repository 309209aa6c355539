"""Run the pit for a number of hands, and keep both its logs and the truth about them."""

from copy import deepcopy
from datetime import datetime
from functools import cached_property, partial
from itertools import islice
from random import Random

from .cards import Shoe
from .event_log import event_rows
from .faults import LOG_FAULTS, Planter
from .habits import Rig, RiggedShoe
from .hand_log import hand_rows
from .money import decimal
from .pit import open_rounds
from .play import dispute_a_hand, play
from .rulebook import Rulebook
from .table import Table

OPENING_TIME = datetime(2026, 3, 14, 18)
DISPUTE_RATE = 0.005


class Shift:
    """Simulated play: `rows`, `events`, what was `planted`, and what was over- and underpaid."""

    def __init__(self, deal_rounds, plain_doubles):
        self._deal_rounds = deal_rounds
        self._plain_doubles = plain_doubles
        self.rows, self.planted, errors = [], [], []
        for round_ in deal_rounds():
            self.rows += round_.rows
            self.planted += round_.planted
            errors += round_.errors
        self.overpaid = decimal(sum(error for error in errors if error > 0))
        self.underpaid = decimal(sum(-error for error in errors if error < 0))

    @cached_property
    def events(self):
        """The same play as an event log, which cannot show mistakes in the hand log itself."""
        return list(self.each_event())

    def each_event(self):
        if not self._plain_doubles:
            raise ValueError("an event log cannot state a double's amount: pass plain_doubles=True")
        # Dealing again from the seed spares a hand-log run from keeping every round in memory.
        return event_rows(self._deal_rounds())


def simulate(
    hands,
    *,
    seed,
    rules=None,
    tables=2,
    fault_rate=0.0,
    faults=None,
    side_bets=False,
    dealers=4,
    players=30,
    start=OPENING_TIME,
    favour=None,
    plain_doubles=False,
    reckless=False,
    stacked="",
    resplit_side_bets=False,
    currencies=(),
    free_stakes="unstated",
    deal_per_player=False,
    rigs=None,
    regulars=None,
    rounds=None,
):
    """Deal whole rounds until the hand log has at least `hands` rows.

    `rules` is a dict shaped like a rules file. `fault_rate` is the share of rounds that get one
    of `faults`. `favour=(dealer, player, share)` has that dealer leave that share of the player's
    losing bets standing. With `plain_doubles` every bet follows each double and split in full.
    With `side_bets=True` some seats place some side bets; given a tuple of names, all place those.

    Two options make rare hands common. `reckless` guests often stand below 12, draw on 21 and
    double a soft hand, where the rules let them. `stacked="A7"` brings aces and sevens out early.
    A seat with a side bet splits only once, unless `resplit_side_bets` is true. Given `currencies`,
    each box is played in one of them; `overpaid` and `underpaid` then mean nothing.

    Two options change only how play is written down. `free_stakes` is `"zero"` or `"bet"` to log a
    free stake as 0 or as the opening bet, and `"unstated"` to leave out what a log can do without.
    With `deal_per_player` an event log repeats a shared deal under each player's name.

    `rigs` gives some tables a `Rig`, and `regulars` names the first table's `Guest`s. With
    `rounds`, play ends after so many.
    """
    rigs = rigs or {}
    house = {f"BJ{n}": Rulebook(rules or {}, f"BJ{n}") for n in range(1, tables + 1)}
    new_planter = partial(
        Planter, sorted(set(LOG_FAULTS if faults is None else faults)), fault_rate, favour
    )

    def deal_rounds():
        rng = Random(seed)
        pit = [
            Table(
                name,
                rulebook,
                RiggedShoe(rng, rigs[name]) if name in rigs else Shoe(rng, stacked),
                rng,
                side_bets,
                plain_doubles,
                reckless,
                resplit_side_bets,
                currencies,
                free_stakes,
                deal_per_player,
                rigs.get(name, Rig()),
                deepcopy(regulars or {}) if name == "BJ1" else {},
            )
            for name, rulebook in house.items()
        ]
        opened = open_rounds(pit, dealers, players, start, rng)
        return islice(_deal(opened, hands, new_planter(rng), rng), rounds)

    return Shift(deal_rounds, plain_doubles)


def _deal(rounds, hands, planter, rng):
    while hands > 0:
        round_ = next(rounds)
        play(round_)
        is_watched = round_.void or (rng.random() < DISPUTE_RATE and dispute_a_hand(round_))
        planter.visit(round_, spare=is_watched)
        if round_.rows is None:
            round_.rows = hand_rows(round_)
        hands -= len(round_.rows)
        yield round_
