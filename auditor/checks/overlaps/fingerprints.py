"""Describe each round in a few bytes, by which its copies in other logs can be found."""

from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from auditor.base.columns import (
    Column,
    Hashes,
    Ints,
    Mask,
    anywhere,
    firsts,
    group,
    hash_texts,
    lowest,
    mix,
    runs,
    size,
)
from auditor.config.settings import CopyMatching
from auditor.logs.cells.card_lists import CardLists
from auditor.logs.cells.times import DAY, MINUTE, NO_DAY, Has
from auditor.logs.table.hands import Hands

_DATE_AND_CLOCK = Has.DATE | Has.CLOCK
_BITS_OF_THE_MINUTE = np.uint64(26)  # This is enough for 127 years.
_LOW_BITS = (1 << 63) - 1
UNKNOWN = 0
"""This stands for the dealer's cards in a round that shows fewer than two."""


class Fingerprints(NamedTuple):
    """These arrays describe some rounds, with an entry for each."""

    key: Hashes
    """This is a hash of the table and the round's number, with the minute in its lowest bits."""
    dealer: NDArray[np.uint32]
    """This and the next are made of the cards' values, which every notation shows."""
    hands: NDArray[np.uint32]
    content: Hashes
    """This is a hash of the round's cards, decisions, sums and names of seats and players."""
    names_table: Mask

    def take(self, rounds: Ints | Mask) -> "Fingerprints":
        """Return the fingerprints of some of the rounds."""
        return Fingerprints(*(each[rounds] for each in self))  # type: ignore[arg-type]


_NONE = Fingerprints(
    np.zeros(0, np.uint64),
    np.zeros(0, np.uint32),
    np.zeros(0, np.uint32),
    np.zeros(0, np.uint64),
    np.zeros(0, np.bool_),
)


def concatenated(prints: Sequence[Fingerprints]) -> Fingerprints:
    """Return several sets of fingerprints as one."""
    return Fingerprints(*map(np.concatenate, zip(_NONE, *prints, strict=True)))


def has_a_time(hands: Hands) -> Mask:
    """Return the rows whose round has a date and a time, which tell it from other nights'."""
    return anywhere(_timed(hands), hands.rounds)


def _timed(hands: Hands) -> Mask:
    timed: Mask = hands.placed.has & _DATE_AND_CLOCK == _DATE_AND_CLOCK
    return timed


def fingerprints_of(
    hands: Hands, days: Ints, out_of_order: Mask, matching: CopyMatching
) -> Fingerprints:
    """Return the fingerprints of a part's rounds, by their numbers in `Hands.rounds`."""
    first = firsts(hands.rounds)
    dealer_rows = hands.dealer_rows[first]
    # Python hashes a tuple of integers alike in every process.
    dealer = hands.dealer_cards.values.numbers(hash).view(np.uint64)[dealer_rows]
    distinct = np.zeros(len(hands), np.bool_)
    distinct[firsts(group(hands.rounds, hands.cards.values.codes))] = True
    held = _over_rounds(mix(hands.cards.values.numbers(hash).view(np.uint64)) * distinct, hands)
    # A round with no number is known by its cards.
    number = np.where(
        hands.names("round").given[first], _hash_names(hands, "round")[first], mix(dealer, held)
    )
    name = mix(_hash_names(hands, "table")[first] * matching.by_table, number)
    # So is a round with no day, since its number may come again on any night.
    minutes = np.where(days[first] == NO_DAY, mix(dealer, held), _minutes(hands, days, matching))
    key = name << _BITS_OF_THE_MINUTE | minutes % (np.uint64(1) << _BITS_OF_THE_MINUTE)
    shown = hands.dealer_cards.dealt[dealer_rows]
    return Fingerprints(
        key,
        np.where(shown, mix(name, dealer).astype(np.uint32) | 1, UNKNOWN).astype(np.uint32),
        mix(name, held).astype(np.uint32),
        mix(
            key,
            _hash_cards(hands.dealer_cards)[dealer_rows],
            _over_rounds(_hash_rows(hands, out_of_order), hands),
        ),
        hands.names("table").given[first] & matching.by_table,
    )


def _minutes(hands: Hands, days: Ints, matching: CopyMatching) -> Hashes:
    """Return the minute in which each round began, or one that stands for its gaming day."""
    timed = _timed(hands) & matching.by_clock
    of_day = days * (DAY // MINUTE)
    minutes = np.where(timed, hands.placed.seconds // MINUTE, of_day)
    return lowest(minutes, hands.rounds).view(np.uint64)


def _hash_rows(hands: Hands, out_of_order: Mask) -> Hashes:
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
        _hash_cards(hands.cards),
        _hash_words(hands.decisions.map(" ".join)),
        _hash_words(hands.results.map(str)),
        _hash_words(hands.currencies),
        money,
        this_log * odd,
    )


def _hash_names(hands: Hands, field: str) -> Hashes:
    codes, names, _ = hands.names(field)
    # Excel drops leading zeros when it saves a CSV file.
    return hash_texts(pc.ascii_ltrim(names, "0"))[codes]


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
