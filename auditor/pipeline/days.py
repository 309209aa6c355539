"""Count a part day by day, and list its rounds, which is all that a casebook keeps of hands."""

from collections import Counter
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from auditor.base.columns import Column, Ints, Mask, cases, count_together, first_among
from auditor.checks.checked import Checked
from auditor.checks.ledger import Status
from auditor.checks.overlaps.fingerprints import card_marks
from auditor.config.settings import RoundName
from auditor.logs.cells.times import Has
from auditor.logs.table.hands import Hands
from auditor.logs.table.rounds import earliest_in_round


class Counted(StrEnum):
    """What is counted for each gaming day. Casebooks store these words, so they never change."""

    HANDS = "hands"
    """Hands are counted by their status."""
    ROUNDS = "rounds"
    """Rounds are counted by their dealer."""
    DEALT = "dealt"
    """Hands are counted by their dealer and their player."""
    TURNOVER = "turnover"
    """The players' own money in bets and doubles is added up by currency, in units."""
    FOLLOWED = "followed"
    """The cases that bear out a rule in force are counted by its key and their table."""


class Registered(NamedTuple):
    """This is one round in the register of a log."""

    day: str
    table: str
    round: str
    seconds: int | None
    """The round began at this time on the house's clock, if the log gives a time of day."""
    moved: int
    """So many seconds were added to the log's own stamp, to put it on the house's clock."""
    cards: int = 0
    """This number is made of the values of the round's cards. It is 0 if some are unknown."""

    @property
    def name(self) -> RoundName:
        """What the log calls the round."""
        return RoundName(self.day, self.table, self.round, self.seconds)


def count_days(
    checked: Checked, counted: Mask, of_counted_round: Mask, days: Column[str], statuses: Ints
) -> Counter[tuple[str, ...]]:
    """Count some rows of a part. A row may count although its round is counted in another log."""
    hands, replay = checked.hands, checked.replay
    # Any cell of an unreadable row may have slipped, so such a row is counted under no name.
    sound = counted & ~hands.unreadable
    dealers, players = hands.of_round("dealer").column(), hands.names("player").column()
    opens_round = hands.opens_round & of_counted_round & hands.names("round").given
    nobody = Column.repeating("", len(hands))
    status_names = Column(statuses, [status.name.lower() for status in Status])
    counts = {
        Counted.HANDS: count_together(counted, days, status_names),
        Counted.ROUNDS: count_together(opens_round & sound, days, dealers)
        + count_together(opens_round & ~sound, days, nobody),
        Counted.DEALT: count_together(sound & dealers.where(), days, dealers, players),
        Counted.TURNOVER: Counter(),
    }
    if hands.log.has_money:
        staked, money = sound & ~replay.bets.void, replay.settlement.stakes.money
        for day_and_currency, rows in cases(days, hands.currencies):
            # Python's integers cannot overflow, however many stakes are added.
            counts[Counted.TURNOVER][day_and_currency] = sum(money[rows[staked[rows]]].tolist())
    return Counter(
        {
            (day, kind, *names): number
            for kind, own in counts.items()
            for (day, *names), number in own.items()
        }
    )


def register_of(hands: Hands, days: Column[str]) -> dict[int, Registered]:
    """Return the rounds whose names can be read, by their numbers in `Hands.rounds`."""
    rows = first_among(np.flatnonzero(~hands.unreadable | hands.lacks_events), hands.rounds)
    rows = rows[rows >= 0]
    rounds = hands.rounds[rows]
    began = hands.placed.at(earliest_in_round(hands.placed, hands.rounds)[rows])
    names = zip(days.at(rows), hands.texts("table", rows), hands.texts("round", rows), strict=True)
    marks = card_marks(hands)[rounds].tolist()
    return {
        round: Registered(*name, time.seconds if time.has & Has.CLOCK else None, time.moved, mark)
        for round, name, time, mark in zip(rounds.tolist(), names, began, marks, strict=True)
    }
