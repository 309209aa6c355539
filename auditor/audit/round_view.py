"""Make the view of a round: card by card, with each settlement beside what was due."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, repeat
from typing import Any, NamedTuple

import numpy as np

from auditor.audit.guests import Asker, GuestsPart
from auditor.base.cards import BUST_TOTAL, Card, Cards, ends_with_total, values_of
from auditor.base.columns import Mask, first_where, grouped
from auditor.base.money import amount_text, sums_as_text
from auditor.base.phrases import FreeText, Person, Phrase, say
from auditor.base.vocabulary import DECISIONS, RESULTS, Decision, Event, Result
from auditor.checks.checked import CheckedBets
from auditor.checks.findings import Collector
from auditor.checks.reasons import count_of, why_settled
from auditor.checks.replay import Bet, Replay
from auditor.config.privacy import WITHHELD
from auditor.game.dealer import BLACKJACK, Draw, follow_draw
from auditor.game.play import State
from auditor.game.totals import BEST, Total, total
from auditor.logs.cells.text import TYPED
from auditor.logs.cells.times import iso
from auditor.logs.events.timeline import Happening
from auditor.logs.fields import PEOPLE, REMARKS
from auditor.logs.layout import Layout
from auditor.logs.table.log import Log
from auditor.logs.table.rows import Row, first_of, time_of
from auditor.results.audit import Facts

_MOST_ROWS = 60
_MOST_LINES = 200
_LONGEST_CELL = 1_000
_UNKNOWN_CARD = "?"
_DEALT = say("dealt")
_BY_TOTAL = say("total in the log")
_BLACKJACK = RESULTS[Result.BLACKJACK]


class _Entry(NamedTuple):
    title: Phrase | None
    stake: int | None
    paid: int | None
    due: int | None


def views_of(
    checked: CheckedBets,
    rows: Mask,
    events: Mapping[int, Sequence[Happening]],
    asker: Asker | None = None,
) -> dict[int, Facts]:
    """Return the view of each round that some rows make up, by the round's number.

    If someone has asked for the rounds, each is an `AskedRound` with what he may see.
    """
    replay = checked.replay
    found = replay.bets_at(np.flatnonzero(rows))
    rounds = grouped(found, lambda bet: int(replay.bets.rounds[bet.at]))
    viewer = _Viewer(replay, checked.collector, rows, asker)
    dealers = replay.bets.dealer_cards.at(np.array([bets[0].at for bets in rounds.values()], int))
    return {
        number: viewer.round(bets, cards, events.get(number, ()))
        for (number, bets), cards in zip(rounds.items(), dealers, strict=True)
    }


class _Viewer:
    def __init__(
        self, replay: Replay, collector: Collector, rows: Mask, asker: Asker | None
    ) -> None:
        self._replay, self._collector, self._log = replay, collector, replay.log
        self._asker = asker
        self._guest = asker if asker and asker.wanted.is_for_guest else None
        # The hand in play may be one that another log counts, and so be none of these rows.
        self._in_play = first_where(replay.bets.in_play, replay.bets.rounds)
        self._entries: dict[int, dict[Phrase | None, _Entry]] = defaultdict(dict)
        for entries in collector.entries if replay.log.has_money else ():
            title, own, stakes, paid, right, *_ = entries.take(rows[entries.rows])
            sums = (
                stakes.tolist(),
                paid.tolist(),
                repeat(None) if right is None else right.tolist(),
            )
            for at, entry in zip(own.tolist(), map(_Entry, repeat(title), *sums), strict=True):
                self._entries[at][title] = entry

    def round(self, bets: list[Bet], dealer_cards: Cards, events: Sequence[Happening]) -> Facts:
        log, guest = self._log, self._guest
        in_order = sorted(bets, key=_in_dealing_order)
        rows = [bet.row for bet in in_order]
        own = [bet for bet in in_order if not guest or guest.owns(bet.row)]
        shown, first = own[:_MOST_ROWS], first_of(rows)
        steps = self._dealer_steps(bets, dealer_cards)
        recorded: Sequence[Row | Happening] = events or rows
        readable = GuestsPart(guest, rows).lines(events) if guest else recorded
        distinct = {(each.line, each.cells): each for each in readable}
        lines = [distinct[key] for key in sorted(distinct)[:_MOST_LINES]]
        by_hand = groupby(shown, lambda bet: (bet.seat, bet.row.hand, bet.row.cards))
        hands = [list(on_hand) for _, on_hand in by_hand]
        # In a row whose cells have slipped, the dealer's column may hold a guest's name.
        dealers = (row.dealer for row in rows if not (row.damage and row.damage.ragged))
        view: Facts = {
            "file": log.file,
            "sheet": log.sheet,
            "line": min(each.line for each in lines or recorded),
            "time": iso(time_of(rows)),
            **{name: _if_sound(first, getattr(first, name)) for name in ("table", "shoe", "round")},
            "dealer": Person(next(filter(None, dealers), "")),
            "dealer_steps": steps,
            "dealer_total": _last_total(steps),
            "hands": list(map(self._hand, hands)),
            "rows_left_out": len(own) - len(shown),
            "delimiter": log.delimiter,
            "header": list(log.layout.header),
            "lines": [[each.line, self._cells(each)] for each in lines],
        }
        if self._asker:
            view["deals"] = _deals(hands, view["hands"], bets, log)
            view["rules"] = _rules_of(shown or bets)
            view["seats"] = self._asker.seats_among(rows)
            view["all_lines"] = sorted({each.line for each in recorded})
            view["for_guest"] = bool(guest)
        return view

    def _dealer_steps(self, bets: list[Bet], cards: Cards) -> list[Facts]:
        # With no hand in play, the dealer's cards are shown, but not judged.
        in_play = int(self._in_play[bets[0].at])
        draw = self._replay.draws[in_play] if in_play >= 0 else follow_draw((), bets[0].rules)
        waiting = any(bet.at in self._collector.waiting for bet in bets)
        # A card that lies face down, or that cannot be read, may have completed his hand.
        waiting &= not any(bet.row.face_down or bet.row.hides_the_dealer for bet in bets)
        return _dealer_steps(cards, draw, waiting, bets[0].rules.hole_card != "none")

    def _hand(self, bets: list[Bet]) -> Facts:
        bet = next((bet for bet in bets if bet.played), bets[0])
        row = bet.row
        decisions = bet.decisions if bet.played else row.decisions
        was_split = bet.split if bet.played else Decision.SPLIT in decisions
        steps = list(_hand_steps(row.cards, decisions, was_split))
        if bet.played and bet.play.finish.state is State.BLACKJACK:
            steps[0]["total"] = _BLACKJACK
        if bet.played and bet.play.finish.points < total(bet.values).points <= BEST:
            # The rules have counted a doubled ace as 1.
            last = next(step for step in reversed(steps) if step["cards"])
            for step in steps[steps.index(last) :]:
                step["total"] = step["total"] and count_of(Total(bet.play.finish.points, False))
        is_split = bet.split if bet.played else row.hand != "1"
        return {
            "seat": _if_sound(row, self._log.seat_name(row.seat)),
            "hand": _if_sound(row, row.hand if is_split else ""),
            "player": Person(row.player if row.shared else ""),
            "steps": steps,
            "total": _last_total(steps),
            "settlements": [view for bet in bets for view in self._stakes(bet)],
        }

    def _stakes(self, bet: Bet) -> Iterator[Facts]:
        row, entries = bet.row, self._entries[bet.at]
        own = entries.pop(None, _Entry(None, None, None, None))
        title, stake = say("Cannot be verified"), None if row.bet is None else bet.stakes.whole
        if ended := self._collector.rulings[bet.at]:
            title = why_settled(ended, bet.play, min(bet.draw.ends))
        elif not bet.played:
            void = row.result is Result.VOID and not row.damage
            title, stake = say("The hand is void") if void else say("Not replayed"), row.bet
        for entry in (own._replace(title=title, stake=stake), *entries.values()):
            yield {
                "line": row.line,
                "player": Person(row.player),
                "about": entry.title,
                "currency": _if_sound(row, row.currency),
                "stake": amount_text(entry.stake),
                "parts": _parts_of_stake(bet) if entry.title is title else [],
                **sums_as_text(entry.paid, entry.due),
            }

    def _cells(self, row: Row | Happening) -> list[object]:
        cells = _marked_cells(row, self._log.layout)
        if not self._guest:
            return cells
        players = self._log.layout.fields.get("player", ())
        is_nobodys = isinstance(row, Happening) and (row.of_dealer or not row.seat)
        for position, cell in enumerate(cells):
            if isinstance(cell, FreeText) or (cell and is_nobodys and position in players):
                cells[position] = WITHHELD
        return cells


def _parts_of_stake(bet: Bet) -> list[Facts]:
    """Return the opening bet and its double, unless the stake is just the player's own bet."""
    if not bet.played or bet.row.bet is None:
        return []
    opening, double = bet.row.bet, bet.stakes.whole - bet.row.bet
    parts = [{"amount": amount_text(opening), "is_double": False, "is_free": bet.play.free_hand}]
    if double:
        is_free = bet.play.free_double
        parts.append({"amount": amount_text(double), "is_double": True, "is_free": is_free})
    return parts if double or bet.play.free_hand else []


def _rules_of(bets: list[Bet]) -> Facts:
    """Return the rules in force for some bets, with only the side bets that were placed."""
    keys = bets[0].rules.model_dump(mode="json")
    placed = {side.name for bet in bets for side in bet.row.side_bets if side.stake}
    side_bets = {name: section for name, section in keys["side_bets"].items() if name in placed}
    return keys | {"side_bets": side_bets}


def _if_sound(row: Row, text: str) -> str | FreeText:
    """Any cell of a row that cannot be read may be someone's name."""
    return FreeText(text) if row.damage else text


def _marked_cells(row: Row | Happening, layout: Layout) -> list[object]:
    """Return a row's cells, with those marked that are names or may hold one."""
    is_a_reason = isinstance(row, Happening) and row.event in (Event.VOID, Event.BURN)
    fields = {} if row.damage else {at: name for name, own in layout.fields.items() for at in own}
    cells: list[object] = []
    for position, written in enumerate(row.cells):
        cell, field = written.replace(TYPED, "")[: _LONGEST_CELL + 1], fields.get(position)
        may_name = field in (None, *REMARKS, *PEOPLE) or (field == "value" and is_a_reason)
        if not cell or not may_name:
            cells.append(cell)
        else:
            cells.append(Person(cell) if field in PEOPLE else FreeText(cell, WITHHELD))
    return cells


def _in_dealing_order(bet: Bet) -> tuple[Any, ...]:
    row = bet.row
    return (
        len(row.seat),
        row.seat,
        row.own_seat,
        0 if row.own_seat else row.line,
        row.hand,
        row.cards,
    )


def _step(action: Phrase, held: Cards, new: int, surplus: bool = False) -> Facts:
    count = RESULTS[Result.BUST] if BUST_TOTAL in held else count_of(total(values_of(held)))
    cards = [str(card) for card in held[len(held) - new :]]
    return {"action": action, "cards": cards, "total": count, "surplus": surplus}


def _deals(hands: list[list[Bet]], views: list[Facts], bets: list[Bet], log: Log) -> list[Facts]:
    """Return the deal of each seat that is shown. `bets` are those of the whole round."""
    deals: dict[object, Facts] = {}
    for position, (on_hand, view) in enumerate(zip(hands, views, strict=True)):
        bet = next((bet for bet in on_hand if bet.played), on_hand[0])
        if bet.played and bet.split and bet.row.own_seat:
            at_seat = [other for other in bets if other.played and other.seat == bet.seat]
            deals.setdefault(bet.row.own_seat, {"first_hand": position, **_split(at_seat, log)})
        elif view["steps"] and view["steps"][0]["action"] is _DEALT:
            deals[position] = {"first_hand": position, "dealt": view["steps"][0], "split": None}
    return list(deals.values())


def _split(seat: list[Bet], log: Log) -> Facts:
    """Return the pair that a seat was dealt, and the cards with which its hands began."""
    hands = list({bet.hand: bet.row for bet in sorted(seat, key=_in_dealing_order)}.values())
    firsts, hand_count = [row.cards[0] for row in hands], seat[0].hand_count
    action = DECISIONS[Decision.SPLIT]
    if hand_count > 2:
        action = say("split into {n} hands", n=hand_count)
    split = {"action": action, "cards": [], "total": "", "surplus": False}
    if any(card.is_total for card in firsts):
        return {"dealt": None, "split": split}
    if len(firsts) == 1 and hand_count > 1:
        firsts *= hand_count  # Hands with the same cards and no numbers look like one.
    pair = [str(card) for card in firsts[:2]] + [_UNKNOWN_CARD] * (len(firsts) == 1)
    # After a resplit, only events show which of the later hands began with a card of the deal.
    if len(firsts) > 2 and not log.layout.of_events:
        is_numbered = all(row.hand for row in hands)
        pair = [pair[0], _any_of(firsts[1:])] if is_numbered else [_any_of(firsts)] * 2
    is_a_pair = len(firsts) > 1 and len({card.value for card in firsts}) == 1
    count = count_of(total(values_of(firsts[:2]))) if is_a_pair else ""
    dealt = {"action": _DEALT, "cards": pair, "total": count, "surplus": False}
    return {"dealt": dealt, "split": split | {"cards": list(map(str, firsts))}}


def _any_of(cards: Sequence[Card]) -> str:
    """Return as much as is known of a card that is one of these."""
    if len(set(cards)) == 1:
        return str(cards[0])
    return str(Card(cards[0].rank)) if len({card.rank for card in cards}) == 1 else _UNKNOWN_CARD


def _last_total(steps: Sequence[Facts]) -> object:
    lawful = [step["total"] for step in steps if step["cards"] and not step["surplus"]]
    return lawful[-1] if lawful else ""


def _dealer_steps(cards: Cards, draw: Draw, waiting: bool, has_hole_card: bool) -> list[Facts]:
    steps = []
    for drawn, card in enumerate(cards, 1):
        surplus = 0 < draw.counted < drawn
        action = say("draws") if drawn > 1 else say("shows")
        if drawn == 2 and has_hole_card:
            action = say("turns over")
        if surplus or card.is_total:
            action = _BY_TOTAL if card.is_total else say("surplus")
        steps.append(_step(action, cards[:drawn], 1, surplus))
    if draw.finished:
        action = say("busts") if draw.total.points > BEST else say("stands")
        steps.append(_step(action, cards[: draw.counted], 0))
    elif cards and waiting:
        steps.append(_step(say("stops short"), cards, 0))
    if draw.ends == {BLACKJACK}:
        for step in steps[min(len(cards), 2) - 1 :]:
            step["total"] = _BLACKJACK
    return steps


def _hand_steps(cards: Cards, decisions: Sequence[Decision], was_split: bool) -> Iterator[Facts]:
    if not cards:
        return
    if ends_with_total(cards):
        yield _step(_BY_TOTAL, cards, 1)
        for made in decisions:
            yield {"action": DECISIONS[made], "cards": [], "total": "", "surplus": False}
        return
    dealt = say("after the split") if was_split else _DEALT
    held = min(2, len(cards))
    yield _step(dealt, cards[:held], held)
    moves = [made for made in decisions if made is not Decision.SPLIT]
    while moves or held < len(cards):
        takes_card = held < len(cards) and (
            not moves or moves[0] in (Decision.HIT, Decision.DOUBLE)
        )
        surplus = takes_card and total(values_of(cards[:held])).points > BEST
        action = DECISIONS[moves.pop(0)] if moves else say("draws")
        held += takes_card
        yield _step(say("surplus") if surplus else action, cards[:held], takes_card, surplus)
