"""Find the rounds that stand in more than one log of a run, by their fingerprints."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from auditor.base.columns import Hashes, Ints, anywhere, firsts, group, group_sizes
from auditor.checks.overlaps.fingerprints import UNKNOWN, Fingerprints, concatenated

_MINUTES_APART = 5  # One system stamps a round when it begins, and another when it is paid.
_MOST_NAMESAKES = 8
_TOO_FEW_FOR_A_VOTE = 3


class CopyAt(NamedTuple):
    """This locates one copy of a round among the logs of a run."""

    log: int
    content: int
    """The log finds the round again by this fingerprint."""


class FoundOverlaps(NamedTuple):
    """This holds the rounds that stand in several logs, apart by whether their copies agree."""

    repeats: dict[int, tuple[Hashes, Ints]]
    """This gives each log's exact repeats: their sorted contents, and the earlier log of each."""
    differing: list[list[CopyAt]]
    """This lists one copy of each version, for every round whose copies are not all alike."""


def find_overlaps(logs: Sequence[Fingerprints], arrivals: Sequence[int]) -> FoundOverlaps:
    """Return the rounds that repeat an earlier log exactly, and those whose copies differ."""
    log, rounds = _with_a_namesake(logs)
    if not len(log):
        return FoundOverlaps({}, [])
    original = _originals(log, rounds, np.array(arrivals, np.int64)[log])
    kinds = group(original, rounds.content.view(np.int64) & (1 << 62) - 1)
    first = firsts(kinds)[kinds]
    repeated = log != log[first]
    repeats = {}
    for own in _by(log, np.flatnonzero(repeated)):
        contents, at = np.unique(rounds.content[own], return_index=True)
        repeats[int(log[own[0]])] = contents, log[first[own[at]]]
    is_first = first == np.arange(len(log))
    differs = is_first & anywhere(is_first & (log != log[original]), original)
    differing = [
        list(map(CopyAt, log[copies].tolist(), rounds.content[copies].tolist()))
        for copies in _by(original, np.flatnonzero(differs))
    ]
    return FoundOverlaps(repeats, differing)


def _by(groups: Ints, rows: Ints) -> Iterator[Ints]:
    """Yield the rows that belong to each group, in their order."""
    rows = rows[np.argsort(groups[rows], kind="stable")]
    if len(rows):
        yield from np.split(rows, np.flatnonzero(np.diff(groups[rows])) + 1)


def _with_a_namesake(logs: Sequence[Fingerprints]) -> tuple[Ints, Fingerprints]:
    """Return the rounds that share their table and number with one of about the same time."""
    keys = np.concatenate([np.zeros(0, np.uint64), *(log.key for log in logs)])
    keys.sort()
    close = np.diff(keys) <= _MINUTES_APART
    keys = np.union1d(keys[1:][close], keys[:-1][close])
    found = [
        log.take(keys[np.searchsorted(keys, log.key).clip(max=len(keys) - 1)] == log.key)
        for log in (logs if len(keys) else ())
    ]
    lengths = np.array([len(each.key) for each in found], np.int64)
    return np.repeat(np.arange(len(found)), lengths), concatenated(found)


def _originals(log: Ints, rounds: Fingerprints, arrival: Ints) -> Ints:
    """Return for each round the first that it is a copy of, or else itself.

    Namesakes are rounds of one table name and number, at about the same time. Two tables with no
    name, or the same name, may both deal a round 7 then. So rounds that differ are copies only if
    most of the namesakes in their two logs share some cards, or their totals. Where there are too
    few namesakes for that, the table's name and the minute decide.

    If two logs reach a casebook in different runs, namesakes with a table's name and a time of day
    are copies whatever their cards. Otherwise a log that was rewritten throughout would pass.
    """
    keys, key_of = np.unique(rounds.key, return_inverse=True)
    apart = np.diff(keys, prepend=keys[0]) > _MINUTES_APART
    namesakes = np.cumsum(apart, dtype=np.int64)[key_of]
    dealer, hands = rounds.dealer, rounds.hands
    equal = group(key_of, dealer.astype(np.int64), hands.astype(np.int64))
    in_own_log = group(namesakes, log)
    only_one = group_sizes(in_own_log) == 1
    original = np.arange(len(log))
    left = original.copy()
    for _ in range(_MOST_NAMESAKES):
        first = left[firsts(namesakes[left])[namesakes[left]]]
        elsewhere = log[left] != log[first]
        same_dealer = (dealer[left] == dealer[first]) | (dealer[[left, first]] == UNKNOWN).any(0)
        same_hands, same_minute = hands[left] == hands[first], key_of[left] == key_of[first]
        pairs = group(log[left], log[first])
        namesakes_in_pair, named = np.bincount(pairs)[pairs], rounds.names_table[left]
        alike = (same_dealer | same_hands) & (named | same_minute) | same_dealer & same_hands
        # Totals agree by chance more often than cards, so they need a table's name or a vote.
        by_totals = ~rounds.lists_cards[[left, first]].all(0)
        by_totals &= named | (namesakes_in_pair > _TOO_FEW_FOR_A_VOTE)
        alike |= by_totals & (rounds.totals[left] == rounds.totals[first])
        logs_overlap = 2 * np.bincount(pairs, alike)[pairs] > namesakes_in_pair
        is_placed = named & rounds.has_clock[left]
        are_few = namesakes_in_pair <= _TOO_FEW_FOR_A_VOTE
        logs_overlap |= is_placed & are_few & (same_minute | alike)
        logs_overlap |= is_placed & (arrival[left] != arrival[first])
        # With no time of day, a second shift may have the same numbers, so the logs must also
        # agree in all the cards of one round.
        shares_a_round = anywhere(same_dealer & same_hands & elsewhere, pairs)
        logs_overlap |= named & ~is_placed & are_few & shares_a_round
        unmistakable = alike | (only_one[left] & only_one[first])
        copies = elsewhere & ((equal[left] == equal[first]) | (logs_overlap & unmistakable))
        original[left[copies]] = first[copies]
        left = left[~copies & (left != first)]
        if not len(left):
            return original
    # The namesakes that are still left count as copies only if minute and cards are the same.
    original[left] = left[firsts(equal[left])[equal[left]]]
    return original
