"""Find the money in a log that nothing can judge, and make one finding for each such bet."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.audit.lookup import gaming_days, in_period
from auditor.base.columns import Column, Ints, Mask, cases, hash_texts, mix
from auditor.base.phrases import Phrase, count, joined, quoted, say, shortened
from auditor.checks.replay import Replay
from auditor.config.in_force import in_force
from auditor.config.settings import Settings
from auditor.game.built_in import SIDE_BETS
from auditor.game.rules import Rules
from auditor.game.settlement import Unchecked
from auditor.logs.cells.text import as_key, squash
from auditor.logs.cells.times import MINUTE, day_name, iso
from auditor.logs.fields import (
    field_term,
    partner_of,
    payout_of,
    side_bet_term,
    side_field,
    side_fields,
)
from auditor.logs.table.hands import Hands
from auditor.logs.table.log import Log
from auditor.results.codes import Code
from auditor.results.findings import FINDINGS, digest

_LONGEST_NAME = 100


class _First(NamedTuple):
    """Where the first of some bets stands."""

    line: int
    gaming_day: str
    time: str
    table: str
    round: str


@dataclass
class UncheckedBets:
    """The bets of some parts that nothing can judge, by their names."""

    stakes: Counter[tuple[str, Unchecked]] = field(default_factory=Counter)
    """The bets in columns of their own. The rows of `unchecked_bet` are counted in `named`."""
    named: int = 0
    unaccepted: Counter[str] = field(default_factory=Counter)
    """The bets that the rules do not list under `unchecked_bets`."""
    checksums: Counter[str] = field(default_factory=Counter)
    """What tells one night's bets from another's, in whatever order the rows stand."""
    firsts: dict[str, _First] = field(default_factory=dict)

    @property
    def total(self) -> int:
        """The number of all such bets."""
        return self.stakes.total() + self.named

    def update(self, other: "UncheckedBets") -> None:
        """Add the bets of another part."""
        self.stakes.update(other.stakes)
        self.named += other.named
        self.unaccepted.update(other.unaccepted)
        self.checksums.update(other.checksums)
        for name, first in other.firsts.items():
            self.firsts[name] = min(first, self.firsts.get(name, first))

    def note(self, name: str, hands: Hands, rows: Ints, rules: Column[Rules], days: Ints) -> None:
        """Note the bets of one name on some rows, unless the house accepts them."""
        rows = rows[~rules.take(rows).where(lambda each: _accepts(each, name))]
        if not len(rows):
            return
        self.unaccepted[name] += len(rows)
        self.checksums[name] += _checksum(name, hands, rows)
        at = rows[[hands.lines[rows].argmin()]]
        table, round = (hands.texts(each, at)[0] for each in ("table", "round"))
        time, day = iso(hands.times.at(at)[0]) or "", day_name(int(days[at[0]]))
        first = _First(int(hands.lines[at[0]]), day, time, table, round)
        self.firsts[name] = min(first, self.firsts.get(name, first))

    def findings(self, log: Log, titles: Mapping[str, str]) -> pa.Table:
        """Return the findings of a log whose parts have all been added."""
        return pa.Table.from_pylist(
            [self._finding(name, log, titles) for name in self.firsts], FINDINGS
        )

    def _finding(self, name: str, log: Log, titles: Mapping[str, str]) -> dict[str, Any]:
        bets = self.unaccepted[name]
        why = say("The log marks it as a bet that bj-audit does not know.")
        if self.stakes[name, Unchecked.UNKNOWN_BET]:
            why = how_to_define(name)
        elif self.stakes[name, Unchecked.NO_COLUMN]:
            half = next(each for each in log.layout.halves if _name_in(each) == name)
            why = say(
                "The log has the column {column}, but none for {missing}. Export that too, or "
                "name it in a mapping.",
                column=quoted(log.layout.title(half)),
                missing=field_term(partner_of(half)),
            )
        sentences = [
            count(
                bets,
                "{n} bet on {name} could not be checked.",
                "{n} bets on {name} could not be checked.",
                name=side_bet_term(name, titles),
            ),
            why,
            say(
                "To accept this, add {name} to the rule unchecked_bets.", name=quoted(name)
            ).on_pages(
                "To accept this, list {name} in the house rules as a bet that goes unchecked."
            ),
        ]
        return {key: value or None for key, value in self.firsts[name]._asdict().items()} | {
            "id": digest([Code.UNCHECKED_BET, name, str(bets), str(self.checksums[name])]),
            "code": Code.UNCHECKED_BET.value,
            "severity": Code.UNCHECKED_BET.severity.value,
            "file": log.file,
            "sheet": log.sheet,
            "line": self.firsts[name].line,
            "message": joined(sentences).json,
            "hands": [],
        }


def staked_in(hands: Hands, replay: Replay, among: Mask, days: Ints) -> UncheckedBets:
    """Return the stakes on some rows that lack a pay table, or one of their two columns."""
    found, rules = UncheckedBets(), replay.rules
    for name, why, staked in _stakes(hands, rules, replay.bets.void):
        if len(rows := np.flatnonzero(staked & among)):
            found.stakes[name, why] += len(rows)
            found.note(name, hands, rows, rules, days)
    return found


def _stakes(
    hands: Hands, rules: Column[Rules], void: Mask
) -> Iterator[tuple[str, Unchecked, Mask]]:
    """A void stake is due nothing, which can be checked if the log gives it with its payout."""
    log = hands.log
    for name in log.layout.side_bets:
        unknown = rules.where(lambda each: name not in each.pay_tables) & ~void  # noqa: B023
        yield name, Unchecked.UNKNOWN_BET, unknown & (hands.amounts(side_field(name)).units != 0)
    for half in log.layout.halves:
        is_in_payout = half == "insurance" and log.mapping.payout_includes_insurance
        if not (is_in_payout or log.results_only):
            is_at_risk = ~void | half.endswith("_payout")
            yield _name_in(half), Unchecked.NO_COLUMN, is_at_risk & (hands.amounts(half).units != 0)


def named_in(rows: Hands, settings: Settings, repeated: set[tuple[str, str]]) -> UncheckedBets:
    """Return the bets in the column `unchecked_bet`, less those of some tables' rounds."""
    found, days = UncheckedBets(), gaming_days(rows, settings.period.day_starts)
    counted = np.flatnonzero(in_period(rows, days, settings.period))
    places = zip(rows.texts("table", counted), rows.texts("round", counted), strict=True)
    counted = counted[np.array([place not in repeated for place in places], np.bool_)]
    rules, names = in_force(rows, settings.rulebook).rules, rows.names("unchecked_bet").column()
    for (name,), own in cases(names.take(counted)):
        found.named += len(own)
        found.note(shortened(name, _LONGEST_NAME), rows, counted[own], rules, days)
    return found


def how_to_define(name: str) -> Phrase:
    """Return how to give a side bet its pay table."""
    if name in SIDE_BETS:
        return say(
            "If `bj-audit rules show {name}` prints your pay table, add [side_bets.{name}] to the "
            "rules file.",
            name=name,
        ).on_pages("Switch this side bet on in the house rules, and check its odds.")
    return say(
        "Describe its pay table in the rules file, under [side_bets.{name}].", name=name
    ).on_pages("Enter its pay table in the house rules.")


def _name_in(field: str) -> str:
    return field.removeprefix("side_").removesuffix("_payout")


def _accepts(rules: Rules, name: str) -> bool:
    """Return whether the rules list a bet, by its name or its column's, however it is spelt."""
    return squash(_name_in(as_key(name))) in (
        squash(_name_in(as_key(each))) for each in rules.unchecked_bets
    )


def _checksum(name: str, hands: Hands, rows: Ints) -> int:
    """Return a number for some rows that goes into an id, and so must never be made otherwise."""
    minutes = (hands.times.seconds - hands.times.moved)[rows] // MINUTE
    rounds = hash_texts(pc.ascii_ltrim(hands.names("round").at(rows), "0"))
    cards = hands.cards.values.take(rows).numbers(lambda values: crc32(bytes(values)))
    hashes = mix(minutes.view(np.uint64), rounds, np.array(cards).view(np.uint64))
    for field_of_bet in (*side_fields(name), name, payout_of(name)):
        if field_of_bet in hands.log.layout.amounts:
            units = hands.amounts(field_of_bet).units[rows] % (1 << 62)
            hashes = mix(hashes, units.astype(np.uint64))
    return int((hashes >> np.uint64(32)).sum())
