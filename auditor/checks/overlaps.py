"""Recognise a round that stands in two logs of one run, by a fingerprint of a few bytes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
import pyarrow.compute as pc

from auditor.checks.round import About, Finding, Round
from auditor.checks.verdicts import Verdicts
from auditor.columns import (
    Hashes,
    Ints,
    Mask,
    anywhere,
    firsts,
    group,
    hash_texts,
    lowest,
    mix,
    size,
)
from auditor.findings import Code
from auditor.logs.times import MINUTE, Has
from auditor.phrases import say

_DATE_AND_CLOCK = Has.DATE | Has.CLOCK


class Fingerprints(NamedTuple):
    play: Hashes
    """Of a round's time, table, number and cards."""
    money: Hashes


NO_FINGERPRINTS = Fingerprints(np.zeros(0, np.uint64), np.zeros(0, np.uint64))


class Earlier(NamedTuple):
    """Rounds of a log that an earlier log holds too, sorted by their fingerprint."""

    fingerprints: Fingerprints
    logs: Sequence[str]


def fingerprints_by_row(verdicts: Verdicts) -> tuple[Fingerprints, Mask]:
    """And which rows have one: every night has a round 1, so a round needs its date and time."""
    hands, rounds = verdicts.hands, verdicts.hands.rounds

    def named(field: str) -> Hashes:
        codes, names = hands.names(field)
        # Excel drops leading zeros and seconds when it saves a CSV file.
        return hash_texts(pc.ascii_ltrim(names, "0"))[codes]

    def over_round(hashes: Hashes) -> Hashes:
        sums = np.zeros(size(rounds), np.uint64)
        np.add.at(sums, rounds, hashes)
        return sums[rounds]

    timed = hands.times.has & _DATE_AND_CLOCK == _DATE_AND_CLOCK
    minutes = lowest(np.where(timed, hands.times.seconds // MINUTE, 1 << 62), rounds)[rounds]
    # Python hashes a tuple of integers alike in every process.
    cards, dealer_cards = (
        each.values.numbers(hash).view(np.uint64) for each in (hands.cards, hands.dealer_cards)
    )
    distinct = np.zeros(len(hands), np.bool_)
    distinct[firsts(group(rounds, hands.cards.values.codes))] = True
    play = mix(
        minutes.view(np.uint64),
        named("table"),
        named("round"),
        dealer_cards[verdicts.dealer_rows],
        over_round(mix(cards) * distinct),
    )
    # An amount of 0 adds nothing, so that logs with other columns still compare.
    amounts = {field: verdicts.units(field) for field in hands.log.layout.amounts} | {
        "double": verdicts.stakes
    }
    money = np.zeros(len(hands), np.uint64)
    for field, units in amounts.items():
        money += mix(units.view(np.uint64)) * np.uint64(crc32(field.encode()) | 1)
    return Fingerprints(play, over_round(mix(cards, money))), anywhere(timed, rounds)


def of_rounds(by_row: Fingerprints, rounds: Ints, rows: Mask) -> Fingerprints:
    places = np.flatnonzero(rows)
    places = places[firsts(group(rounds[places]))]
    return Fingerprints(by_row.play[places], by_row.money[places])


def concatenated(prints: Sequence[Fingerprints]) -> Fingerprints:
    return Fingerprints(*map(np.concatenate, zip(NO_FINGERPRINTS, *prints, strict=True)))


def find_overlaps(logs: Sequence[tuple[str, Fingerprints]]) -> Iterator[tuple[int, Earlier]]:
    """For each log that repeats rounds of those before it, its place and those rounds."""
    plays = np.concatenate([NO_FINGERPRINTS.play, *(prints.play for _, prints in logs)])
    plays.sort()
    twice = np.unique(plays[1:][plays[1:] == plays[:-1]])
    del plays
    first_in, money = np.full(len(twice), -1), np.zeros(len(twice), np.uint64)
    for place, (_, prints) in enumerate(logs if len(twice) else ()):
        at = np.searchsorted(twice, prints.play).clip(max=len(twice) - 1)
        found = twice[at] == prints.play
        again, new = np.unique(at[found & (first_in[at] >= 0)]), found & (first_in[at] < 0)
        first_in[at[new]], money[at[new]] = place, prints.money[new]
        if len(again):
            names = [logs[earlier][0] for earlier in first_in[again].tolist()]
            yield place, Earlier(Fingerprints(twice[again], money[again]), names)


def report_repeat(round: Round, earlier: Earlier, by_row: Fingerprints) -> None:
    """The earlier log's copy is the one that is audited, so this is the round's only finding."""
    at = int(np.searchsorted(earlier.fingerprints.play, by_row.play[round.first.place]))
    if earlier.fingerprints.money[at] == by_row.money[round.first.place]:
        code = Code.DUPLICATE_ROUND
        message = say(
            "This round also stands in {file}, and is counted only there.", file=earlier.logs[at]
        )
    else:
        code = Code.ROUND_CONFLICT
        message = say(
            "This round also stands in {file}, but with other bets or payouts. Only that copy "
            "was audited.",
            file=earlier.logs[at],
        )
    round.findings = [Finding(code, round.first, message, About.ROUND, subject="overlap")]
