"""Replay the rounds of one part that need it, one by one."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from auditor.base.columns import Ints, Mask
from auditor.checks import screen
from auditor.checks.order import Order
from auditor.checks.other_rules import Explainer, setting
from auditor.checks.overlaps.shared_rounds import Copies, share_of
from auditor.checks.replay import replay
from auditor.checks.round import About, Finding, Round, Status
from auditor.checks.shoes import Overflow, overflows
from auditor.checks.side_bets import SideBetColumns
from auditor.checks.verdicts import Verdicts
from auditor.game.rules import Rulebook
from auditor.game.shoe import excesses
from auditor.game.side_bets import NoOdds
from auditor.logs.table.hands import Hands
from auditor.logs.table.rows import Recorded, recorded_rounds
from auditor.results.codes import Code

_MOST_DECKS = 8


class Replayer:
    """Replays a part's rounds with every check, and keeps what they show beside their findings."""

    def __init__(self, hands: Hands, rulebook: Rulebook, explain: bool) -> None:
        self._hands, self._rulebook, self._explain = hands, rulebook, explain
        self.verdicts = Verdicts(hands, rulebook)
        self.side_bets = SideBetColumns(self.verdicts)
        self._order = Order(hands.timeline, rulebook) if hands.timeline else None
        self.out_of_order = np.isin(hands.rounds, self._order.suspect_rounds if self._order else ())
        self.suspects = screen.suspects(self.verdicts, self.side_bets) | self.out_of_order
        self.statuses: Ints = np.where(self.verdicts.cashed_out, Status.UNVERIFIED, Status.VERIFIED)
        self.unchecked_side_bets: Counter[tuple[str, NoOdds]] = Counter()
        self.conflicting_rounds = 0
        self._disputed = np.zeros(len(hands), np.bool_)

    def rounds(self, rows: Mask) -> Iterator[Round]:
        """Replay the rounds as `untallied` does, and keep how their rows end."""
        for round in self.untallied(rows):
            self._tally(round)
            if any(finding.code is Code.ROUND_CONFLICT for finding in round.findings):
                self.conflicting_rounds += 1
                self._disputed[[row.place for row in round.rows]] = True
            yield round

    def untallied(self, rows: Mask) -> Iterator[Round]:
        """Replay the rounds of these rows, with the check on order and with explanations."""
        for round in map(self._explained, self.plain(np.flatnonzero(rows))):
            if self._order:
                self._order.check(round)
            yield round

    def share(self, alone: Round, copies: Copies) -> Round:
        """Replay a round together with its copies in other logs."""
        share = share_of(alone, copies, lambda recorded: self._explained(self._replay(recorded)))
        self._tally(share)
        return share

    def overflowing_shoes(self, replayed: Mask, counted: Mask) -> Iterator[Round]:
        """Yield a round for each shoe that overflows."""
        # A round that is not replayed may be in dispute for all we know.
        in_doubt = self._disputed | (self.suspects & ~replayed)
        return map(self._overflowing, overflows(self.verdicts, in_doubt, counted))

    def plain(self, places: Ints) -> Iterator[Round]:
        """Replay some rounds, for a finding that takes the place of all their own."""
        return map(self._replay, recorded_rounds(self._hands, places))

    def _replay(self, recorded: Recorded) -> Round:
        return replay(recorded, self._hands.log, self._rulebook.at(recorded.rows[0].table))

    def _explained(self, round: Round) -> Round:
        if self._explain and round.findings:
            round.findings = list(map(Explainer(round).explained, round.findings))
        return round

    def _tally(self, round: Round) -> None:
        for place, status in round.statuses.items():
            self.statuses[place] = status
        for _, name, why in round.unchecked_side_bets:
            self.unchecked_side_bets[name, why] += 1

    def _overflowing(self, overflow: Overflow) -> Round:
        (round,) = self.plain(overflow.rows)
        by_value = round.log.notation.tens_by_value
        others = [setting(continuous_shuffler=True)]
        if not excesses(overflow.seen, _MOST_DECKS, by_value):
            others.insert(0, setting(decks=_MOST_DECKS))
        cards = " ".join(f"{each.card}x{each.seen}" for each in overflow.excesses)
        round.findings = [
            Finding(
                Code.SHOE_OVERFLOW,
                round.first,
                overflow.message,
                About.SHOE,
                subject=cards,
                explained_by=others,
            )
        ]
        return round
