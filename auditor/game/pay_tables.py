"""Pay tables: how a rules file writes them, and what one pays from the lines that hold.

A side bet and a bonus are both lists of lines.
"""

import re
import string
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import product
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import AfterValidator, ConfigDict, Field, StrictBool, model_validator
from pydantic_core import PydanticCustomError

from auditor.base.cards import RANKS_BY_NAME, SUITS_BY_LETTER
from auditor.game.built_in import SIDE_BETS
from auditor.game.card_tests import RANKS, SUITS, Holds, Seen, SeenCards, Tests
from auditor.game.values import (
    JACKPOT,
    PAYS_SCHEMA,
    Limit,
    Odds,
    Pays,
    Range,
    SparseSection,
    as_pays,
    odds,
)

CardNames = tuple[str, ...]
"""The names of the cards that a line reads, such as `p1` and `up`."""

FIRST_TWO = "p1 p2"
WHOLE_HAND = "dealer"
DRAWN_BY_DEALER = frozenset({WHOLE_HAND, "last"})
"""A line that reads one of these cannot be judged until the dealer has finished his hand."""
_CARD_NAMES = ("p1", "p2", "p3", "up", WHOLE_HAND, "last")
_SUIT_SIGNS = str.maketrans("♠♥♦♣", "SHDC")
BUILT_IN_ODDS = {
    f"side_bets.{name}.{line['key']}": as_pays(line["pays"])
    for name, bet in SIDE_BETS.items()
    for line in bet["lines"]
}
"""The odds of all built-in lines, under the keys that set them."""


def _pattern(written: str) -> SeenCards:
    cards = []
    for word in written.split() or [""]:
        found = re.fullmatch(r"(\*|10|[2-9AJQK])([SHDC])?", word.upper().translate(_SUIT_SIGNS))
        if not found:
            raise PydanticCustomError("card", "not a card", {"card": word[:20]})
        rank, suit = found.groups()
        ranks = RANKS if rank == "*" else (RANKS_BY_NAME[rank],)
        cards.append(Seen(ranks, (SUITS_BY_LETTER[suit],) if suit else SUITS))
    return tuple(cards)


def _checked_pattern(written: str) -> str:
    _pattern(written)
    return written


def _checked_selection(written: str) -> str:
    names = written.split()
    if not names or not set(names) <= set(_CARD_NAMES):
        raise PydanticCustomError("selection", "no cards", {"names": ", ".join(_CARD_NAMES)})
    if len(set(names)) < len(names) or (WHOLE_HAND in names and {"up", "last"} & set(names)):
        raise PydanticCustomError("card_twice", "a card is named twice")
    return " ".join(names)


_Selected = Annotated[str, AfterValidator(_checked_selection)]


def _span(written: Range | None) -> range | None:
    if isinstance(written, int):
        return range(written, written + 1)
    return range(written[0], written[1] + 1) if written else None


class Line(SparseSection):
    """A line of a pay table. The first line whose tests all hold decides."""

    name: str = ""
    """Findings call the line by this name."""
    pattern: Annotated[str, AfterValidator(_checked_pattern)] = Field("", alias="is")
    """The cards are exactly these, in any order. A rank alone has any suit, and * is any rank."""
    same: tuple[Literal["rank", "suit", "colour"], ...] = ()
    """All the cards share each thing that is named."""
    total: Range | None = None
    """The best total is this number, or lies in this range."""
    hard_total: Range | None = None
    """The total with aces as 1 is this number, or lies in this range."""
    count: Range | None = None
    """The number of cards is this number, or lies in this range."""
    run: StrictBool = False
    """The ranks follow one another, with the ace high or low."""
    condition: Literal["dealer-blackjack", "player-blackjack"] | None = Field(None, alias="if")
    """That hand is a blackjack."""
    pays: Pays
    """The line wins at these odds. 0 lets the stake stay, and "jackpot" is not checked."""

    @cached_property
    def tests(self) -> Tests:
        """The line's tests on its cards."""
        total, hard_total, count = map(_span, (self.total, self.hard_total, self.count))
        pattern = _pattern(self.pattern) if self.pattern else ()
        return Tests(pattern, self.same, total, hard_total, count, self.run)


class BonusLine(Line):
    """A line that is judged on a hand's own cards, and pays on its whole stake."""

    blackjack: StrictBool = False
    """The line applies to a blackjack, and to nothing else."""
    after_double: StrictBool = True
    """A doubled hand can earn the bonus."""
    after_split: StrictBool = True
    """A split hand can earn the bonus."""
    wins: Literal["if-won", "always", "unless-blackjack", "on-top"] = "if-won"
    """When the bonus is paid."""


class SideLine(Line):
    """A line of a side bet."""

    cards: _Selected | None = None
    """The line reads these cards, and not those of its bet."""
    key: Annotated[str, Field(pattern=r"^\w*$")] = ""
    """The bet's section can set the line's odds under this key."""

    def reads(self, of_the_bet: CardNames) -> CardNames:
        """Return the cards that the line reads, given those that its bet does."""
        return tuple(self.cards.split()) if self.cards else of_the_bet


class SideBetLimits(SparseSection):
    """The limits of a side bet's stake."""

    min_bet: Limit = None
    """The smallest stake."""
    max_bet: Limit = None
    """The largest stake."""


class SideBet(SideBetLimits):
    """A side bet. Any further key sets the odds of the line that has this `key`."""

    model_config = ConfigDict(
        extra="allow", json_schema_extra={"additionalProperties": PAYS_SCHEMA}
    )

    name: str = ""
    """Findings call the bet by this name."""
    cards: _Selected = FIRST_TWO
    """The lines read these cards."""
    each: tuple[_Selected, ...] = ()
    """The lines are judged on each of these selections of cards, and the wins are added."""
    lines: tuple[SideLine, ...] = ()
    """The bet is lost if none of these holds. A bet that is built in has its own."""

    @model_validator(mode="after")
    def _cards_named_once(self) -> Self:
        if {"cards", "each"} <= self.model_fields_set:
            raise PydanticCustomError("cards_and_each", "both cards and each")
        return self

    @property
    def selections(self) -> tuple[CardNames, ...]:
        """The selections of cards on which the lines are judged."""
        return tuple(tuple(each.split()) for each in self.each or [self.cards])

    @property
    def keyed_odds(self) -> dict[str, Any]:
        """The odds that the section sets under the keys of its lines."""
        return dict(self.model_extra or {})


def with_keys(below: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    """Return a side bet's keys with some others laid over them."""
    if "lines" in own:
        return dict(own)
    # Both keys say which cards are read, so either replaces the other.
    replaced = ("cards", "each") if own.keys() & {"cards", "each"} else ()
    return {key: below[key] for key in below if key not in replaced} | dict(own)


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
