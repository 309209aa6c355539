"""Count a part day by day, for a casebook's reports on periods."""

from collections import Counter
from enum import StrEnum

from auditor.base.columns import Column, Ints, Mask, cases, count_together
from auditor.checks.checked import Checked
from auditor.checks.ledger import Status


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
