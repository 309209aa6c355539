"""Complete the side bets of some rules, and work out what one pays from the lines that hold."""

import string
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from auditor.game.built_in import SIDE_BETS
from auditor.game.card_tests import Holds
from auditor.game.pay_tables import CardNames, SideBet, SideLine, with_keys
from auditor.game.values import JACKPOT, Odds, as_pays, odds

BUILT_IN_ODDS = {
    f"side_bets.{name}.{line['key']}": as_pays(line["pays"])
    for name, bet in SIDE_BETS.items()
    for line in bet["lines"]
}
"""The odds of all built-in lines, under the keys that set them."""


class PayTable(NamedTuple):
    """A side bet with all that its section left to the one that is built in."""

    title: str
    selections: tuple[CardNames, ...]
    lines: tuple[SideLine, ...]

    @property
    def reads(self) -> set[str]:
        """The names of all the cards that any line reads."""
        return {
            name for each in self.selections for line in self.lines for name in line.reads(each)
        }


class Win(NamedTuple):
    """The odds at which a side bet wins, and the names of the lines that pay them."""

    odds: Odds
    lines: tuple[str, ...] = ()
    is_jackpot: bool = False
    """It wins an unknown sum on top."""


class Verdict(NamedTuple):
    """What a side bet pays, as far as the log shows."""

    wins: tuple[Win | None, ...] = (None,)
    """Each of these is possible, and None stands for the loss of the stake."""
    waits: bool = False
    """It depends on a card that the dealer has not drawn."""


def with_all_odds(name: str, bet: SideBet) -> SideBet:
    """Return a bet that states the odds of all its lines, if those are built in."""
    built_in = {} if bet.lines else {line["key"]: line["pays"] for line in SIDE_BETS[name]["lines"]}
    stated = {key: as_pays(pays) for key, pays in (built_in | bet.keyed_odds).items()}
    return SideBet.model_validate(bet.model_dump() | stated)


def pay_table(name: str, bet: SideBet) -> PayTable:
    """Return the pay table of a side bet that has been through `with_all_odds`."""
    stated = bet.keyed_odds
    if not bet.lines:
        own = bet.model_dump(include={"name", "cards", "each"})
        bet = SideBet.model_validate(with_keys(SIDE_BETS[name], own))
    lines = (
        line.model_copy(update={"pays": stated.get(line.key, line.pays)}) for line in bet.lines
    )
    return PayTable(
        bet.name or string.capwords(name.replace("_", " ")), bet.selections, tuple(lines)
    )


def verdict(table: PayTable, held: Sequence[Holds]) -> Verdict:
    """Return what a bet pays. `held` says how each line holds, for one selection after another."""
    count = len(table.lines)
    choices, doubts = [], set[Holds]()
    for start in range(0, len(held), count):
        own = held[start : start + count]
        own = own[: own.index(Holds.YES) + 1] if Holds.YES in own else own
        lines: list[SideLine | None] = [
            line for line, holds in zip(table.lines, own, strict=False) if holds
        ]
        choices.append(lines if Holds.YES in own else [*lines, None])
        if len({line and line.pays for line in choices[-1]}) > 1:
            doubts.update(own)
    wins = (_added([line for line in lines if line]) for lines in product(*choices))
    return Verdict(_distinct(wins), Holds.WAITS in doubts and Holds.UNCLEAR not in doubts)


def any_of(verdicts: Sequence[Verdict]) -> Verdict:
    """Return the verdict on a bet for which each of several deals is possible."""
    wins = _distinct(win for each in verdicts for win in each.wins)
    return Verdict(wins, any(each.waits for each in verdicts))


def _added(lines: Sequence[SideLine]) -> Win | None:
    names = tuple(line.name for line in lines if line.name)
    is_jackpot = any(line.pays == JACKPOT for line in lines)
    if len(lines) < 2:
        return Win(odds(lines[0].pays), names, is_jackpot) if lines else None
    in_all = sum((Fraction(*odds(line.pays)) for line in lines), Fraction())
    return Win(Odds(in_all.numerator, in_all.denominator), names, is_jackpot)


def _distinct(wins: Iterable[Win | None]) -> tuple[Win | None, ...]:
    """Keep one win for each sum. It names no line if several may have given it."""
    by_sum: dict[Win | None, Win | None] = {}
    for win in wins:
        unnamed = win._replace(lines=()) if win else None
        by_sum[unnamed] = win if by_sum.get(unnamed, win) == win else unnamed
    return tuple(sorted(by_sum.values(), key=str))
