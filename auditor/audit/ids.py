"""A finding's id is made of what the finding is about, and of nothing that re-saving changes.

Review files refer to findings by these ids, so what goes into them must never change.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.columns import (
    Column,
    Ints,
    encode,
    group,
    group_sizes,
    judge,
    one_of_each,
    size,
    texts_as_array,
)
from auditor.base.threads import lazy
from auditor.base.vocabulary import Result
from auditor.checks.findings import About, Finding
from auditor.checks.former_ids import as_formerly_found, as_read_for_ids
from auditor.logs.cells.times import MINUTE
from auditor.logs.table.hands import Hands
from auditor.logs.table.rounds import PAUSE, earliest_in_round, split_by_time
from auditor.logs.table.rows import by_content, rows_at
from auditor.results.codes import Code
from auditor.results.findings import BETWEEN_PARTS, digest

_MOST_IDS = 8
_BETWEEN_CELLS = "\x1f"


def ids_of(
    findings: Sequence[Finding], hands: Hands, rows: Ints, dealer_cards: pa.Array
) -> tuple[list[str], list[list[str] | None]]:
    """Return each finding's id, and any others that an earlier version may have given it.

    The rows make up the findings' rounds, and `dealer_cards` has those of each row's round.
    """
    rounds = group(hands.rounds[rows])
    ids, former_ids = _Identity(hands, rows, rounds, dealer_cards).of(findings)
    # Before version 1.2, a pause made two rounds of one.
    parted = split_by_time(rounds, hands.times.take(rows), rounds, lambda steps: steps.gaps > PAUSE)
    if size(parted) > size(rounds):
        as_parted, _ = _Identity(hands, rows, parted, dealer_cards).of(findings)
        for nth, former in enumerate(as_parted):
            if former != ids[nth]:
                former_ids[nth] = [*(former_ids[nth] or ()), former]
    return ids, former_ids


class _Identity:
    def __init__(self, hands: Hands, rows: Ints, rounds: Ints, dealer_cards: pa.Array) -> None:
        plain = as_read_for_ids(hands)
        self._positions = np.zeros(len(hands), np.int64)
        self._positions[rows] = np.arange(len(rows))
        self._rounds = rounds.tolist()
        evidence = _evidence(plain, rows)
        self._seats = plain.texts("seat", rows)
        self._evidence: list[str] = evidence.to_pylist()
        self._beginnings = _beginnings(plain, rows, rounds, dealer_cards)
        self._ranks = self._rank_equal_bets(hands, rows, group(rounds, encode(evidence)[0]))
        self._has_bad_total = hands.spoilt("dealer_total", "up_card")
        """Before version 1.2, such a row did not show the dealer's cards."""
        self._at_seats: dict[tuple[int, str], str] = {}

    def of(self, findings: Sequence[Finding]) -> tuple[list[str], list[list[str] | None]]:
        ids, former_ids = [], []
        positions = self._positions[[finding.at for finding in findings]].tolist()
        for finding, position in zip(findings, positions, strict=True):
            others: list[str] = []
            if finding.account and not self._seats[position]:
                # Version 1.0 made the id of an account with no seat from whichever row stood first.
                examples = {self._evidence[n]: n for n in self._positions[list(finding.account)]}
                position, *rest = (examples[each] for each in sorted(examples)[:_MOST_IDS])
                others = [self._id(finding, each) for each in rest]
            elif finding.formerly:
                others = [self._id(each, position) for each in as_formerly_found(finding)]
            elif finding.code is Code.UNREADABLE_ROW and self._has_bad_total[finding.at]:
                others = [self._id(finding, position, with_dealer=False)]
            ids.append(self._id(finding, position))
            former_ids.append(others or None)
        return ids, former_ids

    def _id(self, finding: Finding, position: int, with_dealer: bool = True) -> str:
        sums = f"{finding.paid} {finding.due}"
        beginning = self._beginnings[self._rounds[position]]
        if not with_dealer:
            beginning = beginning[: beginning.rindex(_BETWEEN_CELLS) + 1]
        about = self._about(finding, position)
        return digest((beginning, finding.code, finding.subject, sums, *about))

    def _about(self, finding: Finding, position: int) -> Iterable[str]:
        if finding.about is About.BET:
            return self._evidence[position], self._ranks.get(position, "1 of 1")
        round, seat = self._rounds[position], self._seats[position]
        if finding.about <= About.ROUND:
            return sorted(self._evidence[each] for each in self._by_round[round])
        # The evidence begins with the seat, the hand's number and its cards.
        hand = (
            self._evidence[position].split(_BETWEEN_CELLS)[1:3]
            if finding.about is About.HAND
            else []
        )
        if not seat:
            return "seat", *hand, self._evidence[position]
        if (round, seat) not in self._at_seats:
            rows = (each for each in self._by_round[round] if self._seats[each] == seat)
            self._at_seats[round, seat] = BETWEEN_PARTS.join(
                sorted(self._evidence[n] for n in rows)
            )
        return "seat", *hand, self._at_seats[round, seat]

    @lazy
    def _by_round(self) -> dict[int, list[int]]:
        rounds: dict[int, list[int]] = {}
        for position, round in enumerate(self._rounds):
            rounds.setdefault(round, []).append(position)
        return rounds

    def _rank_equal_bets(self, hands: Hands, rows: Ints, alike: Ints) -> dict[int, str]:
        """Number equal bets as "2 of 3", because an id must not betray the players' names.

        The total is included, so that correcting one row never gives its id to another.
        """
        sizes, seen, ranks = group_sizes(alike), Counter[int](), {}
        for row in sorted(rows_at(hands, rows[sizes > 1]), key=by_content):
            position = int(self._positions[row.at])
            seen[alike[position]] += 1
            ranks[position] = f"{seen[alike[position]]} of {sizes[position]}"
        return ranks


def _beginnings(hands: Hands, rows: Ints, rounds: Ints, dealer_cards: pa.Array) -> dict[int, str]:
    """Return by round how its ids begin. Excel drops seconds and leading zeros when it saves."""
    first = earliest_in_round(hands.times.take(rows), rounds)
    first = first[one_of_each(rounds)]
    minutes = (
        time.as_written // MINUTE if time.has else "" for time in hands.times.at(rows[first])
    )
    texts = [_without_zeros(hands, field, rows[first]) for field in ("table", "shoe", "round")]
    texts.append(dealer_cards.take(first))
    columns = zip(map(str, minutes), *(each.to_pylist() for each in texts), strict=True)
    return dict(zip(rounds[first].tolist(), map(_BETWEEN_CELLS.join, columns), strict=True))


def _without_zeros(hands: Hands, field: str, rows: Ints) -> pa.Array:
    return pc.ascii_ltrim(hands.names(field).at(rows), "0")


def _evidence(hands: Hands, rows: Ints) -> pa.Array:
    """Return as one text for each row all that it records of its bet, except for names."""

    def amounts(field: str) -> Column[int | None]:
        return hands.amounts(field).take(rows).column()

    stakes = map(amounts, ("bet", "double", "insurance"))
    settled = amounts("payout"), hands.results.take(rows), amounts("insurance_payout")
    pieces = (
        _without_zeros(hands, "seat", rows),
        _without_zeros(hands, "hand", rows),
        hands.cards.spelt(rows),
        texts_as_array(hands.decisions.take(rows).map(" ".join)).cast(pa.string()),
        hands.dealer_cards.spelt(rows),
        texts_as_array(judge(_money, *stakes, *settled)).cast(pa.string()),
    )
    return pc.binary_join_element_wise(*pieces, _BETWEEN_CELLS)


def _money(
    bet: int | None,
    double: int | None,
    insurance: int | None,
    payout: int | None,
    result: Result | None,
    insurance_payout: int | None,
) -> str:
    # Where no sum shows how a hand was settled, its result does.
    settled = result if payout is None else payout
    return f"{bet} {double or 0} {insurance or 0} {settled} {insurance_payout or 0}"
