"""Did the dealer draw by the rules, and deal in the right order?

A wrong draw is one finding for its round, which lists the bets that it touches. Only an event log
shows a card out of turn, or a bet after the first card.
"""

from collections.abc import Iterable

import numpy as np

from auditor.base.cards import Cards, spell
from auditor.base.columns import (
    Column,
    Mask,
    anywhere,
    first_among,
    first_where,
    grouped,
    judge,
    nth_in_group,
)
from auditor.base.money import UNIT, to_decimal
from auditor.base.phrases import Phrase, count, joined, say
from auditor.base.vocabulary import Decision, Event
from auditor.checks.bets import Bets
from auditor.checks.findings import About, Collector, Finding, Listed, Setting
from auditor.checks.former_ids import late_bet_subject
from auditor.checks.other_rules import each_value, setting, under
from auditor.checks.reasons import count_of
from auditor.checks.replay import Replay
from auditor.checks.seating import plain_rounds
from auditor.config.in_force import InForce
from auditor.game.dealer import BLACKJACK, STANDS_ON, Draw, Stage, stage_of_card
from auditor.game.rules import Rules
from auditor.logs.cells.amounts import Amount
from auditor.logs.cells.flaws import Flaw
from auditor.logs.events.hands import EventHands
from auditor.logs.events.timeline import THE_DEALER, Happening, Timeline
from auditor.logs.table.log import Log
from auditor.logs.table.rows import Row
from auditor.results.codes import Code

# Insurance, surrender and even money may come at any time before the dealer draws.
_IN_TURN = (Decision.HIT, Decision.STAND, Decision.DOUBLE, Decision.SPLIT)


def check_dealer(replay: Replay, collector: Collector) -> None:
    """Report each round in which the dealer drew too many cards, too few, or none."""
    bets = replay.bets
    waiting = _by_round(bets, collector.waiting.values())
    with_surplus = _by_round(bets, collector.paid_with_surplus)
    short = bets.up_cards.where(lambda card: not card.rank)
    short[list(collector.waiting)] = True
    overdrawn = replay.draws.where(lambda draw: draw.with_surplus)
    overdrawn &= bets.in_play | replay.lacks_only_its_cards
    rows = bets.openings(overdrawn | (bets.in_play & short & ~replay.draw_in_doubt))
    face_down = anywhere(bets.face_down, bets.rounds)
    columns = (rows.tolist(), replay.draws.at(rows), bets.dealer_cards.at(rows))
    for at, draw, cards in zip(*columns, strict=True):
        if draw.with_surplus:
            finding = _overdraw(at, draw, cards, with_surplus.get(bets.rounds[at], []), replay.log)
        elif face_down[at] and len(cards) == 1:
            message = say("The log never shows the dealer's face-down card.")
            listed = waiting.get(bets.rounds[at], [])
            finding = Finding(Code.INCOMPLETE_ROUND, at, message, About.ROUND, listed=listed)
        else:
            finding = _underdraw(at, draw, cards, waiting.get(bets.rounds[at], []))
        if draw.total == (STANDS_ON, True):
            finding = finding._replace(other_rules=each_value("dealer_hits_soft_17"))
        elif len(cards) == 1:
            finding = finding._replace(other_rules=each_value("hole_card"))
        collector.report(finding)


def _by_round(bets: Bets, listed: Iterable[Listed]) -> dict[int, list[Listed]]:
    return grouped(sorted(listed, key=lambda bet: bet.row.line), lambda bet: bets.rounds[bet.at])


def _underdraw(at: int, draw: Draw, cards: Cards, listed: list[Listed]) -> Finding:
    if not cards:
        message = say("The log holds no card for the dealer.")
        return Finding(Code.INCOMPLETE_ROUND, at, message, About.ROUND, listed=listed)
    stopped = say("The dealer stopped on {total}, where he must draw.", total=_total(draw))
    if len(cards) == 1 and cards[0].value:
        stopped = say("The dealer took no second card.")
    depended = count(
        len(listed),
        "{n} bet depended on his cards and cannot be verified.",
        "{n} bets depended on his cards and cannot be verified.",
    )
    message = joined([stopped, depended])
    return Finding(Code.DEALER_UNDERDRAW, at, message, About.ROUND, listed=listed)


def _total(draw: Draw) -> Phrase:
    return say("a blackjack") if draw.ends == {BLACKJACK} else count_of(draw.total)


def _overdraw(at: int, draw: Draw, cards: Cards, listed: list[Listed], log: Log) -> Finding:
    surplus = spell(cards[draw.counted :])
    drew = say("The dealer had {total} and drew {surplus}.", total=_total(draw), surplus=surplus)
    effect = say("No bet was settled on the surplus.")
    if listed:
        effect = count(
            len(listed),
            "{n} bet was settled as the cards lay.",
            "{n} bets were settled as the cards lay.",
        )
    sentences, paid, due = [drew, effect], None, None
    # Sums in two currencies have no total; each hand still carries its own.
    if log.has_money and len({bet.row.currency for bet in listed}) <= 1:
        paid, due = sum(bet.paid or 0 for bet in listed), sum(bet.due or 0 for bet in listed)
        differences = [(bet.paid or 0) - (bet.due or 0) for bet in listed]
        if overpaid := sum(each for each in differences if each > 0):
            sentences.append(say("Overpaid: {amount}.", amount=to_decimal(overpaid)))
        if underpaid := sum(-each for each in differences if each < 0):
            sentences.append(say("Underpaid: {amount}.", amount=to_decimal(underpaid)))
    message = joined(sentences)
    return Finding(Code.DEALER_OVERDRAW, at, message, About.ROUND, None, paid, due, listed=listed)


def check_order(hands: EventHands, in_force: InForce, collector: Collector) -> None:
    """Report each bet after a round's first card, and each round's first card that came early."""
    timeline = hands.timeline
    if not len(hands):
        return
    # A round with no row has only burnt cards or a void, and is not judged.
    row = first_among(np.arange(len(hands)), hands.rounds).take(timeline.rounds, mode="clip")
    rules = in_force.of_rounds.take(row)
    # A void is the pit's answer to a misdeal, and needs no second one.
    sound = ~(timeline.void | timeline.lost | timeline.in_doubt | in_force.in_doubt[row])
    first_card = first_where(timeline.are(Event.CARD), timeline.rounds)
    after = (first_card >= 0) & (np.arange(len(first_card)) > first_card)
    late = timeline.are(Event.BET, Event.SIDE_BET) & (timeline.hands == 1) & after & sound
    late &= ~timeline.unreadable
    early = _out_of_turn(timeline, sound, late, rules)
    rows = np.isin(hands.rounds, timeline.rounds[late | early])
    if not rows.any():
        return
    # The dealer's second card, early or late, is a sign of the other kind of game.
    other_rules = rules.map(lambda each: under(each, _other_game(each)))
    still_early = _out_of_turn(timeline, sound, late, other_rules)
    for round in plain_rounds(hands, rows):
        reporter = _Reporter(round.rows, hands.log, collector)
        for event in (event for event in round.events if late[event.at]):
            reporter.report_late(event)
        if card := next((event for event in round.events if early[event.at]), None):
            reporter.report_early(
                card, [] if still_early[card.at] else [_other_game(rules[card.at])]
            )


def _other_game(rules: Rules) -> Setting:
    return setting(hole_card="no-peek" if rules.hole_card == "none" else "none")


def _out_of_turn(timeline: Timeline, sound: Mask, late: Mask, rules: Column[Rules]) -> Mask:
    """Return the cards that were dealt while something that comes before them was still due."""
    cards, on_time = timeline.are(Event.CARD), timeline.are(Event.BET) & ~late
    # A seat that joins late is out of turn by that one mistake.
    joined_late = anywhere(late & timeline.are(Event.BET), timeline.boxes) & ~anywhere(
        on_time, timeline.boxes
    )
    judged = sound & ~joined_late & ~anywhere(timeline.lost, timeline.rounds)
    events = np.flatnonzero(judged & (cards | timeline.are(Event.DECISION, Event.INSURANCE)))
    dealt, seats = cards[events], timeline.seats[events]
    held = Column(nth_in_group(timeline.boxes[events] * 2 + dealt).clip(max=2), range(3))
    stages = judge(stage_of_card, held, Column.of(seats == THE_DEALER), rules.take(events))
    turns = timeline.rounds[events] * len(Stage) + np.where(dealt, stages.numbers(int), Stage.PLAY)
    in_turn = dealt | timeline.values.take(events).among(*_IN_TURN)
    last_seat = seats.max(initial=0)
    turns = turns * (last_seat + 1) + np.where(in_turn, seats.clip(min=0), last_seat)
    early = np.zeros(len(cards), np.bool_)
    early[events] = dealt & (turns > np.minimum.accumulate(turns[::-1])[::-1])
    return early


class _Reporter:
    """Attaches each finding about an event to the bets that it affects."""

    def __init__(self, rows: list[Row], log: Log, collector: Collector) -> None:
        self._all, self._log, self._collector = rows, log, collector
        self._flagged: set[tuple[str, str | None]] = set()
        self._rows: dict[tuple[str, str | None], list[Row]] = {}
        """The rows by seat and player, and by seat alone."""
        for row in rows:
            self._rows.setdefault((row.seat, row.player), []).append(row)
            self._rows.setdefault((row.seat, None), []).append(row)

    def report_late(self, event: Happening) -> None:
        assert isinstance(event.value, Amount)
        units, subject = event.value.units, late_bet_subject(event.value)
        if self._log.mapping.minor_units:
            # An event holds its sum as written. Only the hand that is made of it has a currency.
            own = self._rows.get((event.seat, event.player or None), self._all)
            units = units * own[0].coin // UNIT
        message = say(
            "A bet of {bet} was taken after the first card had been dealt.", bet=to_decimal(units)
        )
        player = event.player if (event.seat, event.player) in self._rows else None
        self._report(Code.LATE_BET, event, player, message, subject, [])

    def report_early(self, event: Happening, others: list[Setting]) -> None:
        card = "?" if event.value is Flaw.FACE_DOWN else str(event.value)
        message = say("This seat got {card} out of turn.", card=card)
        if event.of_dealer:
            message = say("The dealer took {card} out of turn.", card=card)
        self._report(Code.DEAL_ORDER, event, None, message, card, others)

    def _report(
        self,
        code: Code,
        event: Happening,
        player: str | None,
        message: Phrase,
        subject: str,
        others: list[Setting],
    ) -> None:
        whose, about = (event.seat, player), About.SEAT if player is None else About.BET
        rows = self._rows.get(whose, self._all)
        finding = Finding(code, rows[0].at, message, about if whose in self._rows else About.ROUND)
        self._collector.report(
            finding._replace(subject=subject, event=event, other_rules=others),
            () if whose in self._flagged else (row.at for row in rows),
        )
        self._flagged.add(whose)
