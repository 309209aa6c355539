"""A finding's id: made of what the finding is about, and of nothing that re-saving changes.

Review files refer to findings by these ids, so what goes into them must never change.
"""

from collections.abc import Iterable
from hashlib import blake2b
from itertools import groupby

from auditor.checks.round import About, Finding, Round
from auditor.logs.rows import Row
from auditor.logs.times import MINUTE
from auditor.vocabulary import spell


class Identity:
    """Gives ids to the findings of one round."""

    def __init__(self, round: Round) -> None:
        self._rows = round.rows
        # Excel drops seconds and leading zeros when it saves a CSV file.
        minute = round.time.seconds // MINUTE if round.time.has else ""
        names = (
            name.lstrip("0") for name in (round.first.table, round.first.shoe, round.first.round)
        )
        self._round = "\x1f".join([str(minute), *names, spell(round.dealer_cards)])
        self._ranks: dict[int, int] = {}
        for _, bettors in groupby(self._rows, lambda row: (row.seat, row.hand, row.cards)):
            self._ranks.update((row.place, rank) for rank, row in enumerate(bettors))

    def of(self, finding: Finding) -> str:
        sums = f"{finding.paid} {finding.due}"
        parts = [self._round, finding.code, finding.subject, sums, *self._about(finding)]
        digest = blake2b("\x1e".join(parts).encode(), digest_size=8).hexdigest()
        # The letter keeps a spreadsheet from taking an id such as 123e45 for a number.
        return f"F{digest}"

    def _about(self, finding: Finding) -> Iterable[str]:
        row = finding.row
        if finding.about is About.BET:
            # The rank tells equal bets apart without names, which an id must not betray.
            return _evidence(row), str(self._ranks[row.place])
        if finding.about is About.ROUND:
            return sorted(map(_evidence, self._rows))
        rows = [each for each in self._rows if each.seat == row.seat] if row.seat else [row]
        hand = [row.hand.lstrip("0"), spell(row.cards)] * (finding.about is About.HAND)
        return "seat", *hand, *sorted(map(_evidence, rows))


def _evidence(row: Row) -> str:
    names = f"{row.seat.lstrip('0')}\x1f{row.hand.lstrip('0')}"
    play = f"{spell(row.cards)}\x1f{' '.join(row.decisions)}\x1f{spell(row.dealer_cards)}"
    stakes = f"{row.bet} {row.double or 0} {row.insurance or 0}"
    return f"{names}\x1f{play}\x1f{stakes} {row.payout} {row.insurance_payout or 0}"
