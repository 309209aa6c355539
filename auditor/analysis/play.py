"""Read a part of the table of bets as rounds, in the order in which they were dealt."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.columns import (
    Column,
    Ints,
    Mask,
    encode,
    firsts,
    group,
    nth_in_group,
    one_of_each,
    rows_by_group,
    runs,
    to_mask,
)
from auditor.base.threads import lazy
from auditor.game.dealer import Stage, stage_of_card
from auditor.game.expected_win import HAND
from auditor.game.rules import rules_in
from auditor.game.strategy import Floats
from auditor.logs.cells.card_lists import DECK, CardLists
from auditor.logs.cells.times import EPOCH
from auditor.logs.table.rounds import round_numbers

VALUE_OF_CARD = np.array([card.value for card in DECK])
"""By a card's number. A total has the value 0."""
STIFF = range(12, 17)
"""The hard totals on which one card can bust a hand that is too low."""
_PORTION = 60_000  # Rows.


class CardsInOrder(NamedTuple):
    """Cards in the order in which they left the shoe, as far as a hand log shows that."""

    cards: Ints
    rounds: Ints


class PlayedRounds:
    """Some whole rounds. Each column has an entry for every stake."""

    def __init__(self, bets: pa.Table) -> None:
        self.bets = bets.unify_dictionaries().combine_chunks()
        self._columns: dict[str, Column[str]] = {}
        self.is_hand, self.is_void = (
            self.column("kind").among(HAND),
            to_mask(self.array("void")),
        )
        self.split_into, self.opens = self.numbers("split_into"), to_mask(self.array("opens"))
        self.rules = self.column("rules").map(rules_in)
        self.cards = CardLists.of_lists(self.array("cards"))
        self.dealer_cards = CardLists.of_lists(self.array("cards_of_dealer"))
        self.up_values = self.dealer_cards.first.numbers(lambda card: card.value)

        rounds = group(self.numbers("part"), self.numbers("round_id"))
        first = firsts(rounds)
        numbers = round_numbers(self.array("round").take(first).fill_null(""))[1]
        where = (self.column(name).codes[first] for name in ("shoe", "file"))
        days = self.column("gaming_day")
        when = (
            self.numbers("seconds")[first],
            np.argsort(np.argsort(days.values))[days.codes[first]],
        )
        order = np.lexsort(
            (self.numbers("line")[first], numbers, *where, *when, self.column("table").codes[first])
        )
        self.rounds: Ints = np.argsort(order)[rounds]
        """Each table's rounds have consecutive numbers, in the order of play."""
        self.first_rows: Ints = first[order]
        """A row of each round."""
        self.seats = group(self.rounds, self.numbers("seat_id"))

    def array(self, name: str) -> pa.Array:
        """Return a column as Arrow holds it."""
        return self.bets[name].chunk(0)

    def column(self, name: str) -> Column[str]:
        """Return a column of texts, with "" for null."""
        if name not in self._columns:
            texts = self.array(name)
            if isinstance(texts, pa.DictionaryArray):
                self._columns[name] = Column(
                    np.asarray(texts.indices, np.int64), texts.dictionary.to_pylist()
                )
            else:
                self._columns[name] = Column.of(texts.fill_null(""))
        return self._columns[name]

    def numbers(self, name: str) -> Ints:
        """Return a column of whole numbers, with 0 for null."""
        return np.asarray(self.array(name).fill_null(0), np.int64)

    def sums(self, name: str) -> Floats:
        """Return a column of amounts as floats, with 0 for null."""
        return np.asarray(self.array(name).cast(pa.float64()).fill_null(0))

    def names(self, rows: Ints | Mask, *fields: str) -> dict[str, pa.Array]:
        """Return the names on some rows, under their fields."""
        rows = np.flatnonzero(rows) if rows.dtype == np.bool_ else rows
        return {field: self.array(field).take(rows).fill_null("") for field in fields}

    @lazy
    def has_result(self) -> Mask:
        """The stakes that were played, and whose size and payout the log gives."""
        known = pc.and_(self.array("stake").is_valid(), self.array("paid").is_valid())
        return to_mask(known) & ~self.is_void

    @lazy
    def hand_ids(self) -> Ints:
        """The rows grouped by hand."""
        return group(self.seats, self.numbers("hand_id"))

    @lazy
    def hands(self) -> Ints:
        """A row for each hand, however many bets it has, in the order of play."""
        rows = np.flatnonzero(self.is_hand)
        rows = rows[one_of_each(self.hand_ids[rows])]
        seat = self.column("seat").numbers(lambda name: int(name[:9]) if name.isdecimal() else 0)
        begins = self.numbers("line")[firsts(self.seats)][self.seats]
        keys = (self.numbers("hand_order"), ~self.opens, begins, seat, self.rounds)
        return rows[np.lexsort([key[rows] for key in keys])]

    @lazy
    def dealt(self) -> CardsInOrder:
        """All the cards that the log lists."""
        rows = self.hands
        # Where no seat tells them apart, hands with the same two cards may be one deal.
        may_share = ~self.column("seat").where() | self.rules.where(lambda each: each.shared_hands)
        deals = group(self.rounds, self.cards.first.codes, self.cards.nth(1).codes)
        rows = rows[~may_share[rows] | (nth_in_group(deals[rows]) == 0)]
        owners, position = _each_card(self.cards, rows)
        stages = np.array([Stage.FIRST_CARDS, Stage.SECOND_CARDS, Stage.PLAY])
        # The pair of a split is the first card of its first two hands.
        nth_hand = np.repeat(nth_in_group(self.seats[rows]), self.cards.count[rows])
        held = np.where(self.split_into[owners] > 0, np.where(position, 2, nth_hand), position)
        of_dealer, position = _each_card(self.dealer_cards, self.first_rows)
        hole_stage = self.rules.numbers(lambda rules: stage_of_card(1, True, rules))[of_dealer]
        dealers_stages = np.choose(
            position.clip(max=2), [Stage.UP_CARD, hole_stage, Stage.DEALER_DRAWS]
        )
        rounds = self.rounds[np.append(owners, of_dealer)]
        order = np.argsort(
            rounds * len(Stage) + np.append(stages[held.clip(max=2)], dealers_stages), kind="stable"
        )
        cards = np.append(self.cards.flat(rows), self.dealer_cards.flat(self.first_rows))
        order = order[VALUE_OF_CARD[cards[order]] > 0]
        return CardsInOrder(cards[order], rounds[order])


def _each_card(cards: CardLists, rows: Ints) -> tuple[Ints, Ints]:
    """Return for each card on some rows its row, and its position in the hand."""
    lengths = cards.count[rows]
    return np.repeat(rows, lengths), runs(np.zeros_like(lengths), lengths)


def in_portions(parts: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Yield bets in portions of whole shoes: small ones cost time, and large ones memory."""
    waiting: list[pa.Table] = []
    for part in filter(len, parts):
        shoes = group(
            *(encode(part[key].combine_chunks().fill_null(""))[0] for key in ("table", "shoe"))
        )
        for rows in rows_by_group(np.cumsum(np.bincount(shoes))[shoes] // _PORTION):
            waiting.append(
                part.take(rows).append_column("part", pa.repeat(len(waiting), len(rows)))
            )
            if sum(map(len, waiting)) > _PORTION // 2:
                yield pa.concat_tables(waiting)
                waiting = []
    if waiting:
        yield pa.concat_tables(waiting)


def time_of(day: str | None, seconds: int | None) -> str | None:
    """Return a moment of a gaming day in ISO 8601, or as much of it as the log gives."""
    if seconds is None or not day:
        return day or None
    return (EPOCH + timedelta(seconds=seconds)).isoformat(timespec="minutes")
