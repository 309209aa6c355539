"""Describe each round in a few bytes, by which its copies in other logs can be found."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from auditor.base.cards import Values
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
from auditor.config.settings import CopyMatching, RoundName
from auditor.game.totals import BEST, total
from auditor.logs.cells.card_lists import CardLists
from auditor.logs.cells.text import table_keys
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
    totals: NDArray[np.uint16]
    """This is made of the dealer's total and those of the hands, for logs that list no cards."""
    lists_cards: Mask
    content: Hashes
    """This is a hash of the round's cards, decisions, sums and names of seats and players."""
    names_table: Mask
    has_clock: Mask
    """The minute in the key is the round's own, and does not just stand for its day."""

    def take(self, rounds: Ints | Mask) -> "Fingerprints":
        """Return the fingerprints of some of the rounds."""
        return Fingerprints(*(each[rounds] for each in self))  # type: ignore[arg-type]


_NONE = Fingerprints(
    np.zeros(0, np.uint64),
    np.zeros(0, np.uint32),
    np.zeros(0, np.uint32),
    np.zeros(0, np.uint16),
    np.zeros(0, np.bool_),
    np.zeros(0, np.uint64),
    np.zeros(0, np.bool_),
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
    hands: Hands,
    days: Ints,
    out_of_order: Mask,
    matching: CopyMatching,
    renamed: Mapping[int, RoundName],
) -> Fingerprints:
    """Return the fingerprints of a part's rounds, by their numbers in `Hands.rounds`.

    The rounds in `renamed` are described as if the log had called them so.
    """
    first = firsts(hands.rounds)
    dealer_rows = hands.dealer_rows[first]
    # Python hashes a tuple of integers alike in every process.
    dealer, held = _measured(hands, hash)
    # A round with no number is known by its cards.
    number = np.where(
        hands.names("round").given[first], _hash_names(hands, "round")[first], mix(dealer, held)
    )
    codes, tables, _ = hands.names("table")
    table, began = _hash_tables(tables)[codes[first]], _minutes(hands, days, matching)
    if renamed:
        rounds, names = list(renamed), list(renamed.values())
        table[rounds] = _hash_tables(pa.array([each.table for each in names]))
        number[rounds] = _hash_without_zeros(pa.array([each.round for each in names]))
        for round, each in renamed.items():
            if matching.by_clock and each.seconds is not None:
                began[round] = np.int64(each.seconds // MINUTE).view(np.uint64)
    name = mix(table * matching.by_table, number)
    # So is a round with no day, since its number may come again on any night.
    minutes = np.where(days[first] == NO_DAY, mix(dealer, held), began)
    key = name << _BITS_OF_THE_MINUTE | minutes % (np.uint64(1) << _BITS_OF_THE_MINUTE)
    # An export that begins or ends in the middle of a round may lack some of the dealer's cards.
    has_a_whole_hand = anywhere(~hands.lacks_events, hands.rounds)[first]
    shown = hands.dealer_cards.dealt[dealer_rows] & has_a_whole_hand
    unlisted = hands.cards.unlisted | hands.dealer_cards.unlisted
    return Fingerprints(
        key,
        np.where(shown, mix(name, dealer).astype(np.uint32) | 1, UNKNOWN).astype(np.uint32),
        mix(name, held).astype(np.uint32),
        mix(name, *_measured(hands, _points)).astype(np.uint16),
        ~anywhere(unlisted, hands.rounds)[first],
        mix(
            key,
            _hash_cards(hands.dealer_cards)[dealer_rows],
            _over_rounds(_hash_rows(hands, out_of_order), hands),
        ),
        hands.names("table").given[first] & matching.by_table,
        has_a_time(hands)[first] & matching.by_clock,
    )


def card_marks(hands: Hands) -> Ints:
    """Return for each round a number that is made of its cards' values, or 0 if it lacks some.

    Casebooks store these numbers, so the way in which they are made must never change.
    """
    dealer, held = _measured(hands, lambda values: crc32(repr(tuple(map(int, values))).encode()))
    in_doubt = hands.cards.unlisted | hands.dealer_cards.unlisted | hands.unreadable
    marks = (mix(dealer, held) >> np.uint64(32)).astype(np.int64) | 1
    return np.where(anywhere(in_doubt, hands.rounds)[firsts(hands.rounds)], 0, marks)


def _measured(hands: Hands, measure: Callable[[Values], int]) -> tuple[Hashes, Hashes]:
    """Return for each round a measure of the dealer's cards, and a hash of those of its hands.

    Hands that measure alike count once, since several bets may ride on one hand.
    """
    dealer = hands.dealer_cards.values.numbers(measure)[hands.dealer_rows[firsts(hands.rounds)]]
    own = hands.cards.values.numbers(measure)
    distinct = np.zeros(len(hands), np.bool_)
    distinct[firsts(group(hands.rounds, _kinds(hands.cards.values, own)))] = True
    return dealer.view(np.uint64), _over_rounds(mix(own.view(np.uint64)) * distinct, hands)


def _kinds(cards: Column[Values], measures: Ints) -> Ints:
    """Number the distinct measures. Sorting them by their cards is quicker than by their rows."""
    by_cards = np.zeros(len(cards.values), np.int64)
    by_cards[cards.codes] = measures
    kinds: Ints = np.unique(by_cards, return_inverse=True)[1][cards.codes]
    return kinds


def _points(values: Values) -> int:
    """All busts count alike, since a log may not say by how much a hand went over."""
    return min(total(values).points, BEST + 1)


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
    return _hash_without_zeros(names)[codes]


def _hash_tables(names: pa.Array) -> Hashes:
    return _hash_without_zeros(table_keys(names))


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
