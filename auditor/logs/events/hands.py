"""Make hands of events, so that an event log gets the very checks that a hand log gets."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.cards import Card
from auditor.base.columns import (
    Column,
    Ints,
    Mask,
    anywhere,
    first_where,
    group,
    judge,
    lowest,
    nth_in_group,
    one_of_each,
    runs,
    size,
    to_mask,
)
from auditor.base.money import to_text
from auditor.base.vocabulary import Basis, Decision, Event
from auditor.logs.cells.amounts import Amount
from auditor.logs.cells.cards import CardNotation
from auditor.logs.cells.flaws import Flaw
from auditor.logs.cells.text import TYPED, is_blank, trim_all
from auditor.logs.events.timeline import THE_DEALER, Happening, Timeline
from auditor.logs.events.wagers import NONE, Wagers, is_a_sum, match_wagers
from auditor.logs.fields import TEXTS_OF_THE_ROUND, Content, Scope, fields_holding, payout_of
from auditor.logs.sheet import with_column
from auditor.logs.table.hands import Hands
from auditor.logs.table.log import Log

_OF_THE_ROUND = fields_holding(Content.TIME) + TEXTS_OF_THE_ROUND
_OF_THE_BET = fields_holding(Content.ID, Content.NAME, Content.CURRENCY, of=Scope.BET)

_CARDS_ASKED_FOR: dict[object, int] = {Decision.HIT: 1, Decision.DOUBLE: 1, Decision.SPLIT: 2}


def hands_of(log: Log, cells: pa.RecordBatch) -> Hands:
    """Return the hands in one part of a hand log or of an event log."""
    return EventHands(Timeline.of_part(log, cells)) if log.layout.of_events else Hands(log, cells)


def events_of(hands: Hands, rows: Ints | Mask) -> dict[int, list[Happening]]:
    """Return the events of the rounds that some rows are in, by round. A hand log has none."""
    return hands.timeline.happenings(hands.rounds[rows]) if isinstance(hands, EventHands) else {}


class EventHands(Hands):
    """The hands made from one part of an event log, with the events beside them."""

    def __init__(self, timeline: Timeline) -> None:
        self.timeline, log = timeline, timeline.log
        wagers = match_wagers(timeline)
        shown = wagers.shown_by
        made = _play(timeline, shown) | _money(timeline, wagers) | _texts(timeline, wagers)
        cells = timeline.typed.cells.take(timeline.rows[shown])
        for name, column in (made | _gaps(timeline, wagers, made)).items():
            cells = with_column(cells, name, column)
        super().__init__(replace(log, notation=log.notation._replace(cards=CardNotation())), cells)
        self.rounds = timeline.rounds[shown]
        self.shown_by = shown
        """Each hand was made from the event at this position."""
        self.face_down = anywhere(timeline.face_down, timeline.rounds)[shown]

    @property
    def _lacks_play(self) -> Mask:
        # A hand with no payout may be one in which the export breaks off. One that lacks only the
        # payout of its insurance or a side bet was played to its end.
        flaws = self.cells["flaw"].to_numpy()
        is_settled = (flaws == Flaw.NO_PAYOUT) & self.amounts("payout").given
        return np.asarray(self.ragged & ~is_settled & (flaws != Flaw.UNREADABLE_CELL_OF_EVENT))

    def sharing(self, shared: Mask) -> Hands:
        """Return the hands that the events make if the players in some rounds share their seats."""
        rounds = np.unique(self.rounds[shared])
        hands = EventHands(_shared_out(self.timeline, np.isin(self.timeline.rounds, rounds)))
        hands.shared = np.isin(hands.rounds, rounds)
        return hands


def _play(timeline: Timeline, shown: Ints) -> dict[str, pa.Array]:
    sound, hand_ids = ~timeline.lost & ~timeline.face_down, timeline.hand_ids
    cards, decisions = (timeline.are(event) & sound for event in (Event.CARD, Event.DECISION))
    to_dealer = timeline.seats == THE_DEALER
    # After an unreadable card the dealer's total is unknown, so his later cards are left out.
    lost = first_where(timeline.lost & to_dealer, timeline.rounds)
    before_lost = (lost == NONE) | (np.arange(len(lost)) < lost)
    made = _listed(timeline, decisions, hand_ids).take(hand_ids[shown])
    split_off = (timeline.hands[shown] > 1) & anywhere(timeline.splits, timeline.boxes)[shown]
    dealer_cards = _listed(timeline, cards & to_dealer & before_lost, timeline.rounds)
    return {
        "hand": pa.array(timeline.hands[shown]).cast(pa.string()),
        "player_cards": _listed(timeline, cards & ~to_dealer, hand_ids).take(hand_ids[shown]),
        "dealer_cards": dealer_cards.take(timeline.rounds[shown]),
        "decisions": pc.binary_join_element_wise(pc.if_else(split_off, "split ", ""), made, ""),
        "result": pc.if_else(timeline.void[shown], "void", ""),
    }


def _listed(timeline: Timeline, events: Mask, groups: Ints) -> pa.Array:
    """Return each group's cards or decisions in one cell, as a hand log would have them."""
    positions = np.flatnonzero(events)
    positions = positions[np.argsort(groups[positions], kind="stable")]
    words = [str(v) if isinstance(v, Card | Decision) else "" for v in timeline.values.values]
    offsets = np.append(0, np.cumsum(np.bincount(groups[positions], minlength=size(groups))))
    listed = pa.array(words, pa.string()).take(timeline.values.codes[positions])
    return pc.binary_join(pa.ListArray.from_arrays(offsets.astype(np.int32), listed), " ")


def _cells_at(timeline: Timeline, field: str, positions: Ints) -> pa.Array:
    rows = pa.array(timeline.rows[positions], mask=positions == NONE)
    return timeline.typed.text(field).take(rows).fill_null("")


def _money(timeline: Timeline, wagers: Wagers) -> dict[str, pa.Array]:
    events = {"bet": wagers.bet, "payout": wagers.payout} | wagers.extras
    money = {field: _cells_at(timeline, "value", at) for field, at in events.items()}
    money["double"] = pc.if_else(_declined_double(timeline, wagers), "0", "")
    raised = np.isin(wagers.bet, list(wagers.raises))
    if raised.any():
        sums = [_sum(timeline, [at, *wagers.raises[at]]) for at in wagers.bet[raised].tolist()]
        money["bet"] = pc.replace_with_mask(money["bet"], raised, pa.array(sums))
    return money


def _declined_double(timeline: Timeline, wagers: Wagers) -> Mask:
    """Return the bets that were settled without a double which another player made."""
    hands = timeline.hand_ids[wagers.shown_by]
    doubles = timeline.values.where(lambda value: value is Decision.DOUBLE)
    doubler = first_where(doubles, timeline.hand_ids)[wagers.shown_by]
    names = timeline.players
    bare = (doubler != NONE) & (wagers.bet != NONE) & _on_the_bare_bet(timeline, wagers)
    # Without names, the doubler is whoever was settled for a double, or else the first to bet.
    is_first = wagers.bet == lowest(wagers.bet, hands)[hands]
    unnamed = (names[doubler] == 0) | (names[wagers.bet] == 0)
    by_other = np.where(
        unnamed, anywhere(~bare, hands) | ~is_first, names[doubler] != names[wagers.bet]
    )
    declined: Mask = bare & by_other
    return declined


def _on_the_bare_bet(timeline: Timeline, wagers: Wagers) -> Mask:
    def is_bare(payout: object, bet: object, others_won: bool) -> bool:
        if not (isinstance(payout, Amount) and isinstance(bet, Amount)):
            return False
        if timeline.log.basis is not Basis.GROSS:
            return abs(payout.units) == bet.units
        # Twice the bet is an undoubled win if others won, and otherwise a doubled stand-off.
        return payout.units == bet.units or (payout.units == 2 * bet.units and others_won)

    def won_double(payout: object, bet: object) -> bool:
        return (
            isinstance(payout, Amount) and isinstance(bet, Amount) and payout.units > 2 * bet.units
        )

    sums = [timeline.values.take(at) for at in (wagers.payout, wagers.bet)]
    won = anywhere(judge(won_double, *sums).where(), timeline.hand_ids[wagers.shown_by])
    return judge(is_bare, *sums, Column.of(won)).where()


def _sum(timeline: Timeline, positions: list[int]) -> str:
    amounts = [each for each in timeline.values.at(np.array(positions)) if isinstance(each, Amount)]
    if len(amounts) < len(positions):
        return "?"  # One of the bets is unreadable, and so is their sum.
    # Two currencies make a cell that cannot be read, as they should.
    currencies = "".join(sorted({each.currency for each in amounts}))
    return f"{currencies}{to_text(sum(each.units for each in amounts))}{TYPED}"


def _texts(timeline: Timeline, wagers: Wagers) -> dict[str, pa.Array]:
    texts = {}
    for field in filter(timeline.log.has, _OF_THE_ROUND):
        given = to_mask(pc.not_equal(timeline.typed.text(field), ""))[timeline.rows]
        first = first_where(given & ~timeline.unreadable, timeline.rounds)[wagers.shown_by]
        texts[field] = _cells_at(timeline, field, first)
    for field in filter(timeline.log.has, _OF_THE_BET):
        own, of_bet = (_cells_at(timeline, field, at) for at in (wagers.shown_by, wagers.bet))
        texts[field] = pc.if_else(pc.equal(of_bet, ""), own, of_bet)
    return texts


def _gaps(timeline: Timeline, wagers: Wagers, made: dict[str, pa.Array]) -> dict[str, pa.Array]:
    bad, shown = timeline.lost, wagers.shown_by
    touched = anywhere(bad, timeline.boxes) | timeline.in_doubt
    own, of_bet = (trim_all(_cells_at(timeline, "currency", at)) for at in (shown, wagers.bet))
    other_currency = ~to_mask(pc.equal(own, of_bet)) & ~is_blank(own) & ~is_blank(of_bet)
    played = to_mask(pc.equal(made["result"], ""))
    is_staked, unsettled = timeline.values.where(is_a_sum), wagers.payout == NONE
    for field, stakes in wagers.extras.items():
        if (payouts := wagers.extras.get(payout_of(field))) is not None:
            unsettled |= (stakes != NONE) & is_staked[stakes] & (payouts == NONE)
    gaps = {
        Flaw.UNREADABLE_EVENT: touched[shown],
        Flaw.NO_BET: played & (wagers.bet == NONE),
        Flaw.NO_CARDS: played & is_blank(made["player_cards"]),
        Flaw.NO_PAYOUT: played & unsettled,
        Flaw.PAID_IN_OTHER_CURRENCY: other_currency,
        Flaw.UNREADABLE_CELL_OF_EVENT: anywhere(timeline.unreadable, timeline.boxes)[shown],
    }
    return {"flaw": pa.array(np.select(list(gaps.values()), list(map(int, gaps))), pa.int8())}


def _shared_out(timeline: Timeline, shared: Mask) -> Timeline:
    """Return a timeline in which an event of play that names no player stands once for each.

    A card goes only to those who are waiting for one, unless nobody is.
    """
    boxes, players = timeline.boxes, timeline.players
    shared = shared & (timeline.seats >= 0)
    named_bets = np.flatnonzero(shared & timeline.are(Event.BET) & (players > 0))
    guests = named_bets[one_of_each(group(boxes[named_bets], players[named_bets]))]
    guests = guests[np.argsort(boxes[guests], kind="stable")]
    at_box = np.bincount(boxes[guests], minlength=size(boxes))
    shared &= at_box[boxes] > 1
    for_all = shared & (players == 0) & timeline.are(Event.CARD, Event.DECISION, Event.VOID)

    copies = np.where(for_all, at_box[boxes], 1)
    events = np.repeat(np.arange(len(boxes)), copies)
    sharers = (players * shared)[events]
    first_guest = np.cumsum(at_box) - at_box
    sharers[for_all[events]] = players[guests[runs(first_guest[boxes[for_all]], copies[for_all])]]

    unwanted = for_all[events] & _comes_unasked(timeline, events, sharers)
    kept = ~(unwanted & anywhere(~unwanted, events))
    return Timeline(timeline.typed, timeline.rows[events[kept]], sharers[kept])


def _comes_unasked(timeline: Timeline, events: Ints, sharers: Ints) -> Mask:
    """Return the cards that reach a player who has all that the deal and his decisions give him."""
    unasked = np.zeros(len(events), np.bool_)
    is_card = timeline.are(Event.CARD)[events]
    asks = timeline.values.numbers(lambda value: _CARDS_ASKED_FOR.get(value, 0))[events]
    owners = group(timeline.boxes[events], sharers)
    positions = np.flatnonzero((sharers > 0) & (is_card | (asks > 0)))
    owed = np.full(size(owners), 2)
    steps = nth_in_group(owners[positions])
    # All players take their first step together, then their second, and so on.
    for step in range(size(steps)):
        at = positions[steps == step]
        unasked[at] = is_card[at] & (owed[owners[at]] == 0)
        owed[owners[at]] += asks[at] - (is_card[at] & ~unasked[at])
    return unasked
