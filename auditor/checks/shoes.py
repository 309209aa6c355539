"""Does a shoe show a card more often than its decks hold it?

A shoe may lie in several parts, so each part only lists what was dealt, and the count follows.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from auditor.base.cards import ACE, NO_SUIT, PICTURE, TEN, Card
from auditor.base.columns import (
    Column,
    Ints,
    Mask,
    cases,
    encode,
    firsts,
    group,
    highest,
    judge,
    one_of_each,
    rows_by_group,
    size,
)
from auditor.base.phrases import Phrase, joined, say
from auditor.checks.findings import About, Collector, Finding
from auditor.checks.former_ids import VERSIONS_THAT_COUNTED_OTHERWISE, versions_that_left_out
from auditor.checks.other_rules import each_value, setting
from auditor.checks.replay import Replay
from auditor.checks.seating import Seating
from auditor.game.rules import Rules
from auditor.game.shoe import Excess, Shoe, copies, copies_of_value, excesses, is_missing
from auditor.logs.cells.card_lists import DECK, ranks_in
from auditor.logs.cells.times import Has, Times
from auditor.logs.events.hands import EventHands
from auditor.logs.table.hands import Hands
from auditor.logs.table.log import Log
from auditor.logs.table.rounds import PAUSE, Steps, earliest_in_round, round_numbers, split_by_time
from auditor.results.codes import Code

_VALUES = range(ACE, TEN + 1)
_IS_OF_VALUE = np.array([[card.value == value for value in _VALUES] for card in DECK], float)
_LONG_JUMP = 4  # Times the usual step from one round's number to the next.
_MOST_DECKS = 8
_CARDS_IN_A_DECK = 52


class Dealt(NamedTuple):
    """The cards that were surely dealt in some rounds, so that an overflow is certain."""

    rounds: pa.Table
    """A row for each round."""
    owners: NDArray[np.int32]
    """For each hand, its row in `rounds`. `lengths` says how many of the `cards` it has."""
    lengths: NDArray[np.uint8]
    cards: NDArray[np.uint8]
    left_out_by: NDArray[np.uint8]
    """How many earlier versions did not count the hand. See `former_ids`."""

    def as_counted_by(self, version: int) -> "Dealt":
        """Return only the cards that an earlier version counted. They are numbered from 0."""
        counted = self.left_out_by <= version
        cards = self.cards[np.repeat(counted, self.lengths)]
        return self._replace(lengths=self.lengths * counted, cards=cards)


class Overflow(NamedTuple):
    """A shoe with too many cards, and the first of its rounds that the run counts."""

    table: str
    """The table's name, as it is compared."""
    round: str
    line: int
    finding: Finding
    """Its row is still to be found."""


def dealt_in(
    hands: Hands, seating: Seating, rules: Column[Rules], doubtful: Mask, counted: Mask
) -> Dealt | None:
    """Return what was dealt from the shoes in one part, or None if none can be counted."""
    in_a_shoe = hands.names("shoe").given & rules.where(lambda each: each.counts_shoes)
    sound = in_a_shoe & seating.seated & ~doubtful
    if not sound.any():
        return None
    times, entries = hands.times, hands.rounds
    rows = earliest_in_round(times, entries)[firsts(entries)]
    rounds = pa.table(
        {"table": hands.tables.at(rows)}
        | {field: hands.names(field).at(rows) for field in ("shoe", "round")}
        | {name: getattr(times, name)[rows] for name in ("seconds", "has", "offset")}
        | {"line": hands.lines[hands.first_rows[rows]], "counted": counted[rows]}
        | {"decks": rules.take(rows).numbers(lambda each: each.decks).astype(np.int8)}
        | {"missing": rules.take(rows).numbers(_missing_ranks).astype(np.int16)}
    )
    of_players, *of_dealers = _hands_dealt(hands, seating, sound)
    owners, lengths, cards = map(np.concatenate, zip(of_players, *of_dealers, strict=True))
    left_out_by = versions_that_left_out(hands, seating, sound, owners, len(of_players[0]))
    return Dealt(
        rounds,
        entries[owners].astype(np.int32),
        lengths.astype(np.uint8),
        cards.astype(np.uint8),
        left_out_by,
    )


def _missing_ranks(rules: Rules) -> int:
    return sum(1 << rank for rank in rules.missing_ranks)


def _hands_dealt(hands: Hands, seating: Seating, sound: Mask) -> Iterator[tuple[Ints, Ints, Ints]]:
    """Yield rows, their counts of cards and the cards. Each hand counts once."""
    rows = np.flatnonzero(sound)
    one_hand = seating.hands[rows]
    seatless = ~hands.names("seat").given[rows] | hands.log.layout.seats_are_rows
    # With no seat, equal cards in one round may be one hand with bets behind.
    alike = group(hands.rounds[rows[seatless]], hands.cards.cell[rows[seatless]])
    one_hand[seatless] = 2 * len(hands) + alike
    # A resolved hand is numbered after its most telling row, which may show more suits.
    of_hands = rows[one_of_each(one_hand)]
    resolved = seating.resolved[of_hands] & hands.names("seat").given[of_hands]
    of_hands[resolved] = seating.hands[of_hands[resolved]] - len(hands)
    yield of_hands, hands.cards.count[of_hands], hands.cards.flat(of_hands)

    of_rounds = rows[one_of_each(hands.rounds[rows])]
    of_dealer = seating.dealer_rows[of_rounds]
    is_sure = (of_dealer >= 0) & sound[of_dealer]
    of_rounds, of_dealer = of_rounds[is_sure], of_dealer[is_sure]
    yield of_rounds, hands.dealer_cards.count[of_dealer], hands.dealer_cards.flat(of_dealer)

    if isinstance(hands, EventHands):
        timeline = hands.timeline
        row_of_round = np.full(size(timeline.rounds), -1)
        row_of_round[hands.rounds[of_rounds]] = of_rounds
        burnt = np.flatnonzero((timeline.burnt > 0) & (row_of_round[timeline.rounds] >= 0))
        yield row_of_round[timeline.rounds[burnt]], np.ones_like(burnt), timeline.burnt[burnt]


class CountedShoes(NamedTuple):
    """The result of counting some shoes."""

    overflows: list[Overflow]
    shoes: int
    overfull: int
    """How many of the shoes hold over twice the cards of their decks."""


def count_shoes(parts: Sequence[Dealt], log: Log, is_whole_log: bool) -> CountedShoes:
    """Count the cards of each shoe. The parts must hold whole shoes between them."""
    rounds = pa.concat_tables(part.rounds for part in parts)
    starts = np.cumsum([0, *(len(part.rounds) for part in parts)])
    shoes, by_value = _shoes(rounds, is_whole_log), log.notation.tens_by_value
    seen, decks = _count(shoes, parts, starts), _contents(rounds, shoes)
    too_full = np.zeros(size(shoes), np.bool_)
    for (held,), own in cases(decks):
        too_full[own] = _too_full(seen[own], held, by_value)
    within_limits = int(np.count_nonzero(seen.sum(axis=1)[~too_full]))
    if not too_full.any():
        return CountedShoes([], within_limits, 0)

    with_cards = np.zeros(len(rounds), np.bool_)
    for start, part in zip(starts, parts, strict=False):
        with_cards[start + part.owners] = True
    suspects = np.flatnonzero(too_full[shoes] & with_cards)
    stretches = [
        stretch
        for own in rows_by_group(shoes[suspects])
        for stretch in _unbroken_stretches(rounds, suspects[own])
    ]
    counts, overflows, overfull = _cards_in(stretches, parts, starts), [], 0
    former_counts = (
        _cards_in(stretches, [part.as_counted_by(version) for part in parts], starts)
        for version in range(VERSIONS_THAT_COUNTED_OTHERWISE)
    )
    for stretch, cards, *former_cards in zip(stretches, counts, *former_counts, strict=True):
        held, first = decks[shoes[stretch[0]]], _first_counted(rounds.take(stretch))
        overfull += cards.total() > 2 * _CARDS_IN_A_DECK * held.decks
        if first and (found := excesses(cards, held, by_value)):
            fits_more_decks = not excesses(cards, held._replace(decks=_MOST_DECKS), by_value)
            finding = _finding(found, held.decks, fits_more_decks)
            former = (excesses(each, held, by_value) for each in former_cards if each != cards)
            finding = finding._replace(formerly=[{"subject": _subject(each)} for each in former])
            overflows.append(Overflow(first["table"], first["round"], first["line"], finding))
    return CountedShoes(overflows, within_limits + len(stretches), overfull)


def _shoes(rounds: pa.Table, is_whole_log: bool) -> Ints:
    """Group the rounds by shoe, whose number may be used again."""
    tables, shoes = (encode(rounds[field].combine_chunks())[0] for field in ("table", "shoe"))
    seconds, has, offset = (rounds[name].to_numpy() for name in ("seconds", "has", "offset"))
    times = Times(seconds, has, offset, np.zeros_like(offset), np.zeros(len(rounds), np.bool_))
    numbers = round_numbers(rounds["round"].combine_chunks())[1]
    # Rounds with one stamp are taken in the order of their numbers, so that rows may be in any.
    order = np.lexsort((numbers, seconds - offset, tables))
    order = order[(has[order] & Has.CLOCK != 0) & (rounds["shoe"].to_numpy()[order] != "")]
    uses = np.zeros(len(rounds), np.int64)
    uses[order] = np.cumsum(np.diff(shoes[order], prepend=-1) != 0)

    in_order = np.argsort(np.argsort(numbers))

    def is_another_shoe(steps: Steps) -> Mask:
        rows = steps.rows
        advance = np.diff(numbers[rows])
        starts_again = (numbers[rows[1:]] >= 0) & (advance <= 0) & (steps.gaps > 0)
        # The table's other shoes may lie in other parts, and then show only as a break in play.
        may_hide_one = (steps.gaps > PAUSE) & (advance != 1) & (not is_whole_log)
        return np.asarray((np.diff(uses[rows]) != 0) | starts_again | may_hide_one)

    return split_by_time(group(tables, shoes), times, in_order, is_another_shoe)


def _contents(rounds: pa.Table, shoes: Ints) -> Column[Shoe]:
    """Return what each shoe holds. If the rules change within one, the larger counts."""
    missing = np.full(size(shoes), -1)
    np.bitwise_and.at(missing, shoes, rounds["missing"].to_numpy().astype(np.int64))
    decks = highest(rounds["decks"].to_numpy().astype(np.int64), shoes)
    return judge(Shoe, Column.of(decks), Column.of(missing).map(ranks_in).map(frozenset))


def _too_full(seen: Ints, shoe: Shoe, tens_by_value: bool) -> Mask:
    by_card = [copies(card, shoe, tens_by_value) or np.inf for card in DECK]
    by_value = [copies_of_value(value, shoe) for value in _VALUES]
    return np.asarray(
        (seen > by_card).any(axis=1) | (seen.astype(float) @ _IS_OF_VALUE > by_value).any(axis=1)
    )


def _unbroken_stretches(rounds: pa.Table, rows: Ints) -> list[Ints]:
    """With no clock to tell, a long jump in the round numbers shows a shoe's number used again."""
    if (rounds["has"].take(rows).to_numpy() & Has.CLOCK).any():
        return [rows]
    _, numbers = round_numbers(rounds["round"].take(rows).combine_chunks())
    distinct = np.unique(numbers)
    if distinct[0] < 0 or len(distinct) < 2:
        return [rows]
    steps = np.diff(distinct)
    restarts = distinct[1:][steps > _LONG_JUMP * np.median(steps)]
    return [rows[own] for own in rows_by_group(np.searchsorted(restarts, numbers, "right"))]


def _cards_in(
    stretches: list[Ints], parts: Sequence[Dealt], starts: Ints
) -> Iterator[Counter[Card]]:
    numbers = np.full(starts[-1], len(stretches))  # The last number takes all the other rounds.
    for number, rows in enumerate(stretches):
        numbers[rows] = number
    for counts in _count(numbers, parts, starts)[: len(stretches)].tolist():
        yield +Counter(dict(zip(DECK, counts, strict=True)))


def _count(groups: Ints, parts: Sequence[Dealt], starts: Ints) -> Ints:
    """Return how often each card of the `DECK` was dealt in each group of rounds."""
    seen = np.zeros(size(groups) * len(DECK), np.int64)
    for start, part in zip(starts, parts, strict=False):
        cells = np.repeat(groups[start + part.owners] * len(DECK), part.lengths) + part.cards
        seen += np.bincount(cells, minlength=len(seen))
    return seen.reshape(-1, len(DECK))


def _first_counted(rounds: pa.Table) -> dict[str, Any] | None:
    rounds = rounds.filter(rounds["counted"])
    rounds = rounds.append_column("length", pc.utf8_length(rounds["round"]))
    order = [(key, "ascending") for key in ("seconds", "length", "round", "line")]
    return next(iter(rounds.take(pc.sort_indices(rounds, order)[:1]).to_pylist()), None)


def _finding(found: list[Excess], decks: int, fits_more_decks: bool) -> Finding:
    message = say(
        "This shoe shows more cards than it holds (decks = {decks}): {cards}.",
        decks=decks,
        cards=joined(map(_too_many, found), "; "),
    ).on_pages("This shoe shows more cards than its decks ({decks}) hold: {cards}.")
    others = [setting(decks=_MOST_DECKS)] if fits_more_decks else []
    others.append(setting(continuous_shuffler=True))
    cards = _subject(found)
    return Finding(Code.SHOE_OVERFLOW, -1, message, About.SHOE, subject=cards, other_rules=others)


def _subject(found: list[Excess]) -> str:
    return " ".join(f"{each.card}x{each.seen}" for each in found)


def _too_many(excess: Excess) -> Phrase:
    card, seen, held = excess
    name = say("ten-values") if card == Card(TEN, NO_SUIT) else str(card)
    return say("{card} {seen} times, of {held}", card=name, seen=seen, held=held)


def check_missing_ranks(replay: Replay, collector: Collector) -> None:
    """Report once each round that shows such a card, be it on a void hand or burnt."""
    bets = replay.bets
    rows = np.flatnonzero(
        (bets.in_play | bets.void) & replay.rules.where(attrgetter("ranks_removed"))
    )
    if not len(rows):
        return
    foreign = partial(_foreign_ranks, replay.log.notation.tens_by_value)
    shown = bets.cards.rank_bits(rows) | bets.dealer_cards.rank_bits(rows) | bets.burnt_ranks[rows]
    shown &= replay.rules.take(rows).numbers(foreign)
    rows, by_round = rows[shown > 0], np.zeros(size(bets.rounds), np.int64)
    np.bitwise_or.at(by_round, bets.rounds[rows], shown[shown > 0])
    for at in bets.openings(by_round[bets.rounds] > 0).tolist():
        ranks = ", ".join(str(Card(rank)) for rank in ranks_in(by_round[bets.rounds[at]]))
        message = say("This round shows the rank {ranks}, which these decks lack.", ranks=ranks)
        finding = Finding(Code.SHOE_OVERFLOW, at, message, About.ROUND, subject=ranks)
        collector.report(finding._replace(other_rules=each_value("ranks_removed")))


def _foreign_ranks(tens_by_value: bool, rules: Rules) -> int:
    """Return a number with a bit for each rank that a log must not show."""
    shoe = Shoe(rules.decks, rules.missing_ranks)
    return sum(
        1 << rank for rank in range(ACE, PICTURE + 1) if is_missing(rank, shoe, tens_by_value)
    )
