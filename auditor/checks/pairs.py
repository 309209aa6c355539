"""Find the two cards that a seat was dealt, on which its side bets are decided."""

from collections import Counter
from itertools import combinations

from auditor.base.cards import Card, ends_with_total
from auditor.checks.records import says_split
from auditor.checks.round import Bet, Round, Seat
from auditor.logs.table.rows import Row

Pair = tuple[Card, Card]


class PossiblePairs:
    """After a split, each hand begins with one card of the pair or with one that was drawn."""

    def __init__(self, round: Round) -> None:
        self._seats = {bet: seat for seat in round.seats for bet in seat.bets}
        self._by_seat: dict[str, list[Row]] = {}
        self._seatless: dict[tuple[str, int], Counter[Card]] = {}
        for row in (*(bet.row for bet in self._seats), *round.voided):
            if row.seat:
                self._by_seat.setdefault(row.seat, []).append(row)
            elif row.cards:
                key = row.player, row.cards[0].value
                self._seatless.setdefault(key, Counter())[row.cards[0]] += 1
        self._firsts: dict[str, list[Card]] = {}

    def of(self, bet: Bet) -> set[Pair]:
        """Return every pair that the bet's seat may have been dealt; none if the log cannot say."""
        row, seat = bet.row, self._seats[bet]
        if ends_with_total(row.cards) or not seat.whole:
            return set()
        if not row.seat:
            return self._without_a_seat(bet)
        if not seat.split:
            return {(row.cards[0], row.cards[1])}
        firsts = self._first_cards(row.seat, seat)
        if any(card.is_total or not card.rank for card in firsts):
            return set()
        pairs = set(combinations(firsts, 2))
        if row.hand.lstrip("0") == "1":
            # Only the first hand is sure to begin with a card of the pair.
            return {pair for pair in pairs if row.cards[0] in pair}
        return pairs

    def _first_cards(self, name: str, seat: Seat) -> list[Card]:
        """Return the first card of each of the seat's hands, void ones included."""
        if name not in self._firsts:
            hands = {(row.hand, row.cards) for row in self._by_seat[name]}
            firsts = Counter(cards[0] if cards else Card(0) for _, cards in hands)
            if len(hands) < max(seat.hand_count, 2):
                firsts += firsts  # Some rows stand for two hands with the same cards.
            self._firsts[name] = sorted(
                card for card, n in firsts.items() for _ in range(min(n, 2))
            )
        return self._firsts[name]

    def _without_a_seat(self, bet: Bet) -> set[Pair]:
        """Any other hand of the player that begins with such a card may be the other half."""
        first, second = bet.row.cards[:2]
        others = self._seatless[bet.row.player, first.value] - Counter([first])
        pairs = {(first, other) for other in others}
        if says_split([bet.row]):
            return pairs
        # Unnamed rows are taken for a split only where their hand numbers suggest one.
        return {(first, second), *(pairs if bet.row.player or bet.if_split else ())}
