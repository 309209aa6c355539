"""Describe each round of a log in a few numbers, by which its copies can be found."""

from collections.abc import Callable
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.cards import Values
from auditor.base.columns import (
    Column,
    Hashes,
    Ints,
    Mask,
    anywhere,
    encode,
    firsts,
    group,
    hash_texts,
    highest,
    lowest,
    mix,
    runs,
    size,
)
from auditor.game.totals import BEST, total
from auditor.logs.cells.card_lists import CardLists
from auditor.logs.cells.times import Has
from auditor.logs.events.hands import EventHands
from auditor.logs.table.hands import Hands
from auditor.logs.table.rounds import earliest_in_round, round_numbers

_LOW_BITS = (1 << 63) - 1

INDEX = pa.schema(
    {
        # The log finds the round again by this hash of its names, its time and its first line.
        "address": pa.uint64(),
        "table": pa.dictionary(pa.int32(), pa.string()),
        "round": pa.string(),
        "first_line": pa.int64(),
        "last_line": pa.int64(),
        # The beginning of the round, as a `Moment`, and the ordinal of its gaming day.
        "seconds": pa.int64(),
        "has": pa.int8(),
        "offset": pa.int32(),
        "day": pa.int64(),
        # Hashes of the names as they are compared, each 0 where the log gives none.
        "table_key": pa.uint32(),
        "shoe_key": pa.uint32(),
        "round_key": pa.uint64(),
        # The number at the end of the round's name, or -1.
        "number": pa.int64(),
        # Hashes of the cards' values, which every notation shows. The dealer's is 0 if unknown.
        "dealer": pa.uint32(),
        "hands": pa.uint32(),
        "totals": pa.uint16(),
        # Each hand sets one of these bits, by its hash.
        "hand_bits": pa.uint32(),
        # A hash of the cards with their suits, or 0 if some have none.
        "suits": pa.uint32(),
        # The count of the round's cards, or 0 unless the log lists them all.
        "cards": pa.uint8(),
        # A hash of the cards, decisions, sums, seats and players.
        "content": pa.uint64(),
        # Some row of the round has its number and can be replayed.
        "is_sound": pa.bool_(),
    }
)
"""The index of a log has a row for each round."""


def has_a_date(hands: Hands) -> Mask:
    """Return the rows whose round has a date, without which another night may have its number."""
    return anywhere(hands.placed.has & Has.DATE != 0, hands.rounds)


def index_of(hands: Hands, days: Ints, out_of_order: Mask) -> pa.Table:
    """Return the index of a part, in the order of its rounds' numbers in `Hands.rounds`."""
    rounds, first = hands.rounds, firsts(hands.rounds)
    dealer_rows, names = hands.dealer_rows[first], hands.names("round")
    began = hands.placed.take(earliest_in_round(hands.placed, rounds)[first])
    lines, of_lines = hands.lines, rounds
    if isinstance(hands, EventHands):
        lines, of_lines = hands.timeline.typed.lines[hands.timeline.rows], hands.timeline.rounds
    first_line, last_line = (
        extreme(lines, of_lines)[rounds[first]] for extreme in (lowest, highest)
    )

    def in_round(rows: Mask) -> Mask:
        return anywhere(rows, rounds)[first]

    # Python hashes a tuple of integers alike in every process.
    dealer, held = _measured(hands, hash)
    table = _hash_without_zeros(hands.tables.distinct)[hands.tables.codes[first]]
    shoe, number = (_hash_names(hands, field)[first] for field in ("shoe", "round"))
    # An export that begins or ends in the middle of a round may lack some of the dealer's cards.
    shows_dealer = hands.dealer_cards.dealt[dealer_rows] & in_round(~hands.lacks_events)
    is_listed = shows_dealer & ~in_round(hands.cards.unlisted | hands.dealer_cards.unlisted)
    one_of_hand = np.zeros(len(hands), np.bool_)
    one_of_hand[firsts(group(rounds, hands.cards.values.codes))] = True
    cards = (
        np.bincount(rounds, hands.cards.count * one_of_hand) + hands.dealer_cards.count[dealer_rows]
    )
    dealers_cards = _hash_cards(hands.dealer_cards)[dealer_rows]
    has_suits = [
        each.first.where(lambda card: card.suit) for each in (hands.cards, hands.dealer_cards)
    ]
    shows_suits = ~in_round(~has_suits[0]) & has_suits[1][dealer_rows] & is_listed
    # Several bets may ride on one hand, so each distinct one counts once.
    own_cards, is_new = _hash_cards(hands.cards), np.zeros(len(hands), np.bool_)
    is_new[firsts(group(rounds, encode(own_cards)[0]))] = True
    columns = {
        "address": mix(
            table, shoe, number, *(each.view(np.uint64) for each in (began.seconds, first_line))
        ),
        "table": hands.names("table").at(first).dictionary_encode(),
        "round": names.at(first),
        "first_line": first_line,
        "last_line": last_line,
        "seconds": began.seconds,
        "has": began.has,
        "offset": began.offset,
        "day": days[first],
        "table_key": _short(table) * hands.tables.given[first],
        "shoe_key": _short(shoe) * hands.names("shoe").given[first],
        "round_key": (number | np.uint64(1)) * names.given[first],
        "number": round_numbers(names.distinct)[1][names.codes[first]],
        "dealer": _short(dealer) * shows_dealer,
        "hands": _short(held),
        "totals": mix(*_measured(hands, _points)).astype(np.uint16),
        "hand_bits": _bits_of_hands(hands),
        "suits": _short(mix(dealers_cards, _over_rounds(own_cards * is_new, hands))) * shows_suits,
        "cards": cards.clip(max=255).astype(np.uint8) * is_listed,
        "content": mix(
            dealers_cards, _over_rounds(_hash_rows(hands, own_cards, out_of_order), hands)
        ),
        "is_sound": names.given[first] & in_round(~hands.unplayable),
    }
    return pa.table(columns).cast(INDEX)


def _short(hashes: Hashes) -> Hashes:
    """Return hashes of 32 bits, of which none is 0."""
    return mix(hashes) >> np.uint64(32) | np.uint64(1)


def _measured(hands: Hands, measure: Callable[[Values], int]) -> tuple[Hashes, Hashes]:
    """Return for each round a measure of the dealer's cards, and a hash of those of its hands.

    Hands that measure alike count once, since several bets may ride on one hand.
    """
    dealer = hands.dealer_cards.values.numbers(measure)[hands.dealer_rows[firsts(hands.rounds)]]
    own = hands.cards.values.numbers(measure)
    distinct = np.zeros(len(hands), np.bool_)
    distinct[firsts(group(hands.rounds, _kinds(hands.cards.values, own)))] = True
    return dealer.view(np.uint64), _over_rounds(mix(own.view(np.uint64)) * distinct, hands)


def _bits_of_hands(hands: Hands) -> Hashes:
    places = mix(hands.cards.values.numbers(hash).view(np.uint64)) % np.uint64(32)
    bits = np.zeros(size(hands.rounds), np.uint64)
    np.bitwise_or.at(bits, hands.rounds, np.uint64(1) << places)
    return bits


def _kinds(cards: Column[Values], measures: Ints) -> Ints:
    """Number the distinct measures. Sorting them by their cards is quicker than by their rows."""
    by_cards = np.zeros(len(cards.values), np.int64)
    by_cards[cards.codes] = measures
    kinds: Ints = np.unique(by_cards, return_inverse=True)[1][cards.codes]
    return kinds


def _points(values: Values) -> int:
    """All busts count alike, since a log may not say by how much a hand went over."""
    return min(total(values).points, BEST + 1)


def _hash_rows(hands: Hands, cards: Hashes, out_of_order: Mask) -> Hashes:
    # An amount of 0 adds nothing, so that logs with other columns still compare.
    money = np.zeros(len(hands), np.uint64)
    for field in hands.log.layout.amounts:
        units = (hands.amounts(field).units & _LOW_BITS).astype(np.int64)
        money += mix(units.view(np.uint64)) * np.uint64(crc32(field.encode()) | 1)
    # The hashes cannot show a wrong order, an unreadable row or a dispute about the dealer's cards.
    # A round with one gets a hash of its log's name, so that it differs from all its copies.
    dealer_cards = _hash_cards(hands.dealer_cards)
    other_dealer = (dealer_cards != dealer_cards[hands.dealer_rows]) & (dealer_cards != 0)
    odd = out_of_order | hands.unreadable | other_dealer
    doubles = hands.amounts("double")
    this_log = hash_texts(pa.array([ascii((hands.log.file, hands.log.sheet))]))
    return mix(
        _hash_names(hands, "seat") * (not hands.log.layout.seats_are_rows),
        _hash_names(hands, "hand"),
        _hash_names(hands, "player"),
        # An empty cell means a double for the whole bet, whereas 0 means no double.
        (doubles.given & (doubles.units == 0)).astype(np.uint64),
        *(_hash_words(totals.map(str)) for totals in hands.stated_totals.values()),
        cards,
        _hash_words(hands.decisions.map(" ".join)),
        _hash_words(hands.results.map(str)),
        _hash_words(hands.currencies),
        money,
        this_log * odd,
    )


def _hash_names(hands: Hands, field: str) -> Hashes:
    codes, names, _ = hands.names(field)
    return _hash_without_zeros(names)[codes]


def _hash_without_zeros(names: pa.Array) -> Hashes:
    # Excel drops leading zeros when it saves a CSV file.
    return hash_texts(pc.ascii_ltrim(names, "0"))


def _hash_words(words: Column[str]) -> Hashes:
    return words.numbers(lambda word: crc32(word.encode())).view(np.uint64)


def _hash_cards(cards: CardLists) -> Hashes:
    """Return a hash of each row's cards, with their suits and their order. No card gives 0."""
    counts = cards.count.astype(np.int64)
    numbers = cards.flat(np.arange(len(counts))).astype(np.uint64)
    sums = np.zeros(len(numbers) + 1, np.uint64)
    np.cumsum(mix(numbers, runs(np.ones_like(counts), counts).view(np.uint64)), out=sums[1:])
    ends = np.cumsum(counts)
    hashes: Hashes = sums[ends] - sums[ends - counts]
    return hashes


def _over_rounds(hashes: Hashes, hands: Hands) -> Hashes:
    """Add up the rows of each round, so that their order does not count."""
    sums = np.zeros(size(hands.rounds), np.uint64)
    np.add.at(sums, hands.rounds, hashes)
    return sums
