"""What only an event log shows: a card out of turn, a bet after the first card."""

from collections.abc import Sequence

import numpy as np

from auditor.base.columns import (
    Column,
    Ints,
    Mask,
    anywhere,
    first_where,
    flags,
    judge,
    nth_in_group,
)
from auditor.base.money import UNIT, to_decimal
from auditor.base.phrases import Phrase, say
from auditor.base.threads import lazy
from auditor.base.vocabulary import Decision, Event
from auditor.checks.other_rules import Setting, setting, under
from auditor.checks.round import About, Finding, Round, Status
from auditor.game.order import Stage, stage_of_card
from auditor.game.rules import Rulebook, Rules
from auditor.logs.cells.amounts import Amount
from auditor.logs.events.timeline import THE_DEALER, Happening, Timeline
from auditor.logs.table.rows import Row
from auditor.results.codes import Code

# Insurance, surrender and even money may come at any time before the dealer draws.
_IN_TURN = (Decision.HIT, Decision.STAND, Decision.DOUBLE, Decision.SPLIT)


class Order:
    def __init__(self, timeline: Timeline, rulebook: Rulebook) -> None:
        self._timeline = timeline
        self._rules = timeline.typed.names("table").column().map(rulebook.at).take(timeline.rows)
        self._early_under: dict[Setting, Mask] = {}

    @property
    def suspect_rounds(self) -> Ints:
        return self._timeline.rounds[self._late | self._early | self._timeline.unreadable]

    def check(self, round: Round) -> None:
        reporter = _Reporter(round)
        for event in round.events:
            if self._late[event.place] and isinstance(event.value, Amount):
                message = say(
                    "A bet of {bet} was taken after the first card had been dealt.",
                    bet=to_decimal(reporter.worth(event.value, event)),
                )
                reporter.report(Code.LATE_BET, event, message)
        if early := next((event for event in round.events if self._early[event.place]), None):
            if early.of_dealer:
                message = say("The dealer took {card} out of turn.", card=str(early.value))
            else:
                message = say("This seat got {card} out of turn.", card=str(early.value))
            # The dealer's second card, early or late, is a sign of the other kind of game.
            other = setting(hole_card="no-peek" if round.rules.hole_card == "none" else "none")
            reporter.report(Code.DEAL_ORDER, early, message, [other] * self._fits(other, early))

    def _fits(self, other: Setting, event: Happening) -> bool:
        if other not in self._early_under:
            self._early_under[other] = self._out_of_turn(self._rules.map(lambda r: under(r, other)))
        return not self._early_under[other][event.place]

    @lazy
    def _sound(self) -> Mask:
        """A void is the pit's answer to a misdeal, and needs no second one."""
        return ~(self._timeline.void | self._timeline.unreadable | self._timeline.in_doubt)

    @lazy
    def _late(self) -> Mask:
        timeline = self._timeline
        first_card = first_where(timeline.are(Event.CARD), timeline.rounds)
        after = (first_card >= 0) & (np.arange(len(first_card)) > first_card)
        late: Mask = timeline.are(Event.BET) & (timeline.hands == 1) & after
        return late & self._sound

    @lazy
    def _early(self) -> Mask:
        return self._out_of_turn(self._rules)

    def _out_of_turn(self, rules: Column[Rules]) -> Mask:
        """Cards dealt while something that comes before them was still to happen."""
        timeline = self._timeline
        cards = timeline.are(Event.CARD)
        # A seat that joins late is out of turn by that one mistake.
        joined_late = anywhere(self._late, timeline.boxes) & ~anywhere(
            timeline.are(Event.BET) & ~self._late, timeline.boxes
        )
        judged = self._sound & ~joined_late & ~anywhere(timeline.unreadable, timeline.rounds)
        places = np.flatnonzero(judged & (cards | timeline.are(Event.DECISION, Event.INSURANCE)))
        dealt, seats = cards[places], timeline.seats[places]
        held = nth_in_group(timeline.boxes[places] * 2 + dealt).clip(max=2)
        to_dealer = flags(seats == THE_DEALER)
        stages = judge(stage_of_card, Column(held, range(3)), to_dealer, rules.take(places))
        turns = timeline.rounds[places] * len(Stage) + np.where(
            dealt, stages.numbers(int), Stage.PLAY
        )
        in_turn = dealt | timeline.values.take(places).where(_IN_TURN.__contains__)
        last_seat = seats.max(initial=0)
        turns = turns * (last_seat + 1) + np.where(in_turn, seats.clip(min=0), last_seat)
        early = np.zeros(len(cards), np.bool_)
        early[places] = dealt & (turns > np.minimum.accumulate(turns[::-1])[::-1])
        return early


class _Reporter:
    """Lays the faults of a round's events to its rows."""

    def __init__(self, round: Round) -> None:
        self._round = round
        self._marked: set[tuple[str, str | None]] = set()

    @lazy
    def _rows(self) -> dict[tuple[str, str | None], list[Row]]:
        """The rows by their seat and player, and by their seat alone."""
        rows: dict[tuple[str, str | None], list[Row]] = {}
        for row in self._round.rows:
            rows.setdefault((row.seat, row.player), []).append(row)
            rows.setdefault((row.seat, None), []).append(row)
        return rows

    def worth(self, bet: Amount, event: Happening) -> int:
        """An event holds its sum as written. Only the hand that is made of it has a currency."""
        if not self._round.log.mapping.minor_units:
            return bet.units
        own = self._rows.get((event.seat, event.player or None), [self._round.first])
        return bet.units * own[0].coin // UNIT

    def report(
        self, code: Code, event: Happening, message: Phrase, explained_by: Sequence[Setting] = ()
    ) -> None:
        is_own = code is Code.LATE_BET and (event.seat, event.player) in self._rows
        whose = event.seat, event.player if is_own else None
        rows = self._rows.get(whose, self._round.rows)
        about = About.BET if is_own else About.SEAT if whose in self._rows else About.ROUND
        subject = str(event.value)
        self._round.report(
            Finding(
                code,
                rows[0],
                message,
                about,
                subject=subject,
                event=event,
                explained_by=explained_by,
            )
        )
        if whose not in self._marked:
            self._marked.add(whose)
            self._round.mark(rows, Status.FLAGGED)
