"""Does a shoe show a card more often than its decks hold it?"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from auditor.base.cards import ACE, NO_SUIT, TEN, Card
from auditor.base.columns import Ints, Mask, firsts, group, size
from auditor.base.phrases import Phrase, joined, say
from auditor.base.vocabulary import Result
from auditor.checks.verdicts import Verdicts
from auditor.game.rules import Rules
from auditor.game.shoe import Excess, copies, copies_of_value, excesses
from auditor.logs.cells.card_lists import DECK
from auditor.logs.cells.times import Has
from auditor.logs.table.rounds import round_numbers, split_at_pauses

_VALUES = range(ACE, TEN + 1)
_IS_OF_VALUE = np.array([[card.value == value for value in _VALUES] for card in DECK], np.int64)
_LONG_JUMP = 4  # Times the usual step from one round's number to the next.


class Overflow(NamedTuple):
    rows: Ints
    """Of the shoe's first round that the run counts."""
    excesses: list[Excess]
    seen: Counter[Card]
    decks: int

    @property
    def message(self) -> Phrase:
        return say(
            "This shoe shows more cards than it holds (decks = {decks}): {cards}.",
            decks=self.decks,
            cards=joined(map(_too_many, self.excesses), "; "),
        )


def _too_many(excess: Excess) -> Phrase:
    card, seen, held = excess
    name = say("ten-values") if card == Card(TEN, NO_SUIT) else str(card)
    return say("{card} {seen} times, of {held}", card=name, seen=seen, held=held)


def in_counted_shoe(verdicts: Verdicts) -> Mask:
    shuffled = verdicts.rules.where(lambda rules: rules.continuous_shuffler)
    return verdicts.hands.names("shoe").given & ~shuffled


def overflows(verdicts: Verdicts, disputed: Mask, counted: Mask) -> Iterator[Overflow]:
    """Only cards that were surely dealt are counted, so an overflow is certain."""
    hands = verdicts.hands
    played = hands.results.where(lambda result: result is not Result.VOID)
    sound = in_counted_shoe(verdicts) & played & ~hands.unreadable & ~disputed
    if not sound.any():
        return
    names = group(hands.names("table").codes, hands.names("shoe").codes)
    shoes = split_at_pauses(names, hands.times, hands.rounds, hands.log.notation.zone)
    rows, cards = _cards_dealt(verdicts, sound)
    seen = np.bincount(shoes[rows] * len(DECK) + cards, minlength=size(shoes) * len(DECK))
    seen = seen.reshape(-1, len(DECK))
    tens_by_value = hands.log.notation.tens_by_value
    shoe_rules = verdicts.rules.take(firsts(shoes))
    for code, rules in enumerate(shoe_rules.values):
        too_full = (shoe_rules.codes == code) & _too_full(seen, rules, tens_by_value)
        for shoe in np.flatnonzero(too_full).tolist():
            in_shoe = shoes[rows] == shoe
            for stretch in _unbroken_stretches(verdicts, rows[in_shoe]):
                own = Counter(DECK[number] for number in cards[in_shoe][stretch].tolist())
                dealt = rows[in_shoe][stretch]
                if counted[dealt].any() and (found := excesses(own, rules.decks, tens_by_value)):
                    yield Overflow(
                        _first_round(verdicts, dealt[counted[dealt]]), found, own, rules.decks
                    )


def _cards_dealt(verdicts: Verdicts, sound: Mask) -> tuple[Ints, Ints]:
    """Each card once, with a row of its round: a shared hand and the dealer's stand on several."""
    hands, rows = verdicts.hands, np.flatnonzero(sound)
    seated = hands.names("seat").given[rows] & (not hands.log.layout.seats_are_rows)
    # With no seat, equal cards in one round may be one hand with bets behind.
    one_hand = np.where(seated, verdicts.hand_ids[rows], len(hands) + hands.cards.cell[rows])
    of_hands = rows[firsts(group(hands.rounds[rows], one_hand))]
    of_rounds = rows[firsts(group(hands.rounds[rows]))]
    of_dealer = verdicts.dealer_rows[of_rounds]
    of_rounds, of_dealer = of_rounds[sound[of_dealer]], of_dealer[sound[of_dealer]]
    at = [
        np.repeat(of_hands, hands.cards.count[of_hands]),
        np.repeat(of_rounds, hands.dealer_cards.count[of_dealer]),
    ]
    cards = [hands.cards.flat(of_hands), hands.dealer_cards.flat(of_dealer)]
    if timeline := hands.timeline:
        row_of_round = np.full(size(timeline.rounds), -1)
        row_of_round[hands.rounds[of_rounds]] = of_rounds
        burnt = timeline.burnt * (row_of_round[timeline.rounds] >= 0)
        at.append(row_of_round[timeline.rounds[burnt > 0]])
        cards.append(burnt[burnt > 0])
    return np.concatenate(at), np.concatenate(cards)


def _too_full(seen: Ints, rules: Rules, tens_by_value: bool) -> Mask:
    by_card = [copies(card, rules.decks, tens_by_value) or np.inf for card in DECK]
    by_value = [copies_of_value(value, rules.decks) for value in _VALUES]
    return np.asarray((seen > by_card).any(axis=1) | (seen @ _IS_OF_VALUE > by_value).any(axis=1))


def _unbroken_stretches(verdicts: Verdicts, rows: Ints) -> list[Mask]:
    """With no clock to tell, a long jump in the round numbers shows a shoe's number used again."""
    hands = verdicts.hands
    _, numbers = round_numbers(pa.array(hands.texts("round", rows)))
    timed = (hands.times.has[rows] & Has.CLOCK != 0).any()
    if timed or (numbers < 0).any():
        return [np.ones(len(rows), np.bool_)]
    rounds = np.unique(numbers)
    steps = np.diff(rounds)
    restarts = rounds[1:][steps > _LONG_JUMP * np.median(steps)] if len(steps) else steps
    stretches = np.searchsorted(restarts, numbers, "right")
    return [stretches == each for each in range(len(restarts) + 1)]


def _first_round(verdicts: Verdicts, rows: Ints) -> Ints:
    hands = verdicts.hands
    names = hands.texts("round", rows)
    ranks = zip(
        hands.times.seconds[rows].tolist(), map(len, names), names, rows.tolist(), strict=True
    )
    return np.flatnonzero(hands.rounds == hands.rounds[min(ranks)[-1]])
