"""Define the house rules of a table, and the presets."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import cache, cached_property, reduce
from operator import getitem
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictBool,
    WithJsonSchema,
    model_validator,
)
from pydantic_core import PydanticCustomError

from auditor.base.money import PLACES

_RATIO = r"^([1-9][0-9]{0,3}):([1-9][0-9]{0,3})$"
_TWO_READINGS = r",|^[1-9][0-9]{0,2}(\.[0-9]{3})+$"


class Odds(NamedTuple):
    """A bet at these odds wins `wins` for each `per` that is staked."""

    wins: int
    per: int


@cache
def odds(ratio: str) -> Odds:
    """Return the odds that a ratio such as "3:2" stands for."""
    wins, per = ratio.split(":")
    return Odds(int(wins), int(per))


def _as_ratio(written: object) -> str:
    ratio = f"{written}:1" if type(written) is int else str(written).replace(" ", "")
    if not re.match(_RATIO, ratio):
        raise PydanticCustomError("ratio", "not a ratio")
    return ratio


Ratio = Annotated[
    str,
    BeforeValidator(_as_ratio),
    WithJsonSchema(
        {"anyOf": [{"type": "string", "pattern": _RATIO}, {"type": "integer", "minimum": 1}]}
    ),
]


def _as_amount(written: object) -> object:
    if re.search(_TWO_READINGS, str(written)):
        raise PydanticCustomError("decimal_parsing", "an amount with two readings")
    return written


_Positive = Annotated[Decimal, Field(gt=0, lt=10**15, decimal_places=PLACES)]
Limit = Annotated[_Positive, BeforeValidator(_as_amount)]
Chip = Annotated[_Positive, Field(le=10**6), BeforeValidator(_as_amount)]


class _Section(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", use_attribute_docstrings=True, serialize_by_alias=True
    )


class PerfectPairs(_Section):
    """The hand's first two cards are of one rank."""

    mixed: Ratio = "6:1"
    coloured: Ratio = "12:1"
    perfect: Ratio = "25:1"


class TwentyOnePlusThree(_Section):
    """The hand's first two cards and the dealer's up-card make a poker hand."""

    flush: Ratio = "5:1"
    straight: Ratio = "10:1"
    trips: Ratio = "30:1"
    straight_flush: Ratio = "40:1"
    suited_trips: Ratio = "100:1"


class Twins(_Section):
    """The hand's first two cards are of one rank, whatever their suits."""

    same_rank: Ratio = "11:1"


class Bust(_Section):
    """The dealer busts."""

    bust: Ratio = "5:2"


class SideBets(_Section):
    perfect_pairs: PerfectPairs = PerfectPairs()
    twenty_one_plus_three: TwentyOnePlusThree = Field(TwentyOnePlusThree(), alias="21_3")
    twins: Twins = Twins()
    bust: Bust = Bust()


class Rules(_Section):
    """The house rules of one table. The defaults are the preset `european`."""

    decks: Annotated[int, Field(strict=True, ge=1, le=8, examples=[1, 2, 4, 6, 8])] = 6
    """Decks of 52 cards in the shoe."""
    continuous_shuffler: StrictBool = False
    """Cards go back into a shuffler after each round, so none are counted per shoe."""
    hole_card: Literal["none", "peek", "peek-ace", "no-peek"] = "none"
    """Whether the dealer takes a hole card, and looks at it under ace and ten, or ace alone."""
    dealer_hits_soft_17: StrictBool = False
    """The dealer draws on a 17 that counts an ace as 11."""
    blackjack_pays: Annotated[Ratio, Field(examples=["3:2", "6:5", "7:5", "1:1"])] = "3:2"
    """What a winning blackjack is paid."""
    rounding: Literal["exact", "down", "up"] = "exact"
    """How a blackjack's win, a bonus and a surrender's refund are rounded to whole chips."""
    chip: Chip = Decimal("0.01")
    """The smallest chip, for `rounding` down or up."""
    double_on: Literal["any", "9-11", "10-11", "none"] = "any"
    """The totals of two cards that may be doubled. Aces may count 1."""
    double_after_split: StrictBool = True
    """A split hand may be doubled."""
    double_for_less: StrictBool = False
    """A double may be smaller than the bet."""
    split_by: Literal["value", "rank", "none"] = "value"
    """What two cards must share to be split."""
    max_hands: Annotated[int, Field(strict=True, ge=2, examples=[2, 3, 4, 8])] = 4
    """The most hands that one seat may split into."""
    resplit_aces: StrictBool = True
    """Split aces may be split again."""
    hit_split_aces: StrictBool = False
    """A split ace may take more than one card."""
    surrender: Literal["none", "early", "late"] = "none"
    """Giving up an unsplit hand for half the bet. `late` loses all to a dealer's blackjack."""
    insurance: StrictBool = True
    """Against an ace, up to half the bet may be staked on a dealer's blackjack, at 2:1."""
    even_money: Literal["ace", "ace-or-ten", "none"] = "ace"
    """The up-cards against which a blackjack may become a certain 1:1 win."""
    dealer_blackjack_takes: Literal["all", "original", "busted-plus-one", "original-and-busted"] = (
        "all"
    )
    """Which of a doubled or split seat's stakes are lost to a dealer's blackjack."""
    three_sevens: Literal["none", "on-top", "instead"] = "none"
    """A bonus for an unsplit hand of exactly 7 7 7: on top of its result, or in its place."""
    three_sevens_pays: Ratio = "3:2"
    """The bonus for three sevens, on the hand's whole stake."""
    must_hit_below_12: StrictBool = False
    """A hand that counts less than 12 must take a card."""
    no_card_on_21: StrictBool = False
    """A hand that counts 21 takes no further card."""
    doubled_ace_counts_1: StrictBool = False
    """An ace among the first two cards of a double on 9, 10 or 11 stays 1."""
    min_bet: Limit | None = None
    """The smallest opening bet."""
    max_bet: Limit | None = None
    """The largest opening bet."""
    side_bets: SideBets = SideBets()
    """The pay tables of the side bets."""

    @model_validator(mode="after")
    def _limits_in_order(self) -> Self:
        if self.min_bet and self.max_bet and self.min_bet > self.max_bet:
            raise PydanticCustomError("limits", "min_bet is above max_bet")
        return self

    @cached_property
    def _text(self) -> str:
        return self.model_dump_json()

    # Every cached verdict is keyed on the rules, and a worker gets a new copy with each file, so
    # hashing and comparing them must cost next to nothing.
    def __hash__(self) -> int:
        return hash(self._text)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rules) and self._text == other._text


Preset = Literal["european", "european-9-11", "american-s17", "american-h17", "american-6-5"]
DEFAULT_PRESET: Preset = "european"
_AMERICAN: dict[str, object] = {
    "hole_card": "peek",
    "surrender": "late",
    "dealer_blackjack_takes": "original",
}
PRESETS: dict[str, dict[str, object]] = {
    "european": {},
    "european-9-11": {"double_on": "9-11"},
    "american-s17": _AMERICAN,
    "american-h17": _AMERICAN | {"dealer_hits_soft_17": True},
    "american-6-5": _AMERICAN
    | {
        "dealer_hits_soft_17": True,
        "blackjack_pays": "6:5",
        "surrender": "none",
        "even_money": "none",
    },
}


class Rulebook(BaseModel):
    """The rules in force, in full."""

    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)

    source: str
    """The preset or the file that they came from."""
    house: Rules
    """In force at every table that `tables` does not name."""
    tables: dict[str, Rules]

    def at(self, table: str) -> Rules:
        """Return the rules in force at a table."""
        return self.tables.get(table, self.house)


def changed(rules: Rules, settings: Mapping[str, Any]) -> Rules:
    """Return the rules with other values for some dotted keys."""
    content = rules.model_dump()
    for key, value in settings.items():
        *sections, last = key.split(".")
        reduce(getitem, sections, content)[last] = value
    return Rules.model_validate(content)


def changed_settings(rules: Rules, base: Rules) -> dict[str, Any]:
    """Return the settings in which one set of rules departs from another, under dotted keys."""
    before = flat_settings(base)
    return {key: value for key, value in flat_settings(rules).items() if value != before[key]}


def flat_settings(rules: Rules) -> dict[str, Any]:
    """Return all the settings of some rules, under dotted keys."""

    def walk(settings: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
        for key, value in settings.items():
            if isinstance(value, Mapping):
                yield from walk(value, f"{prefix}{key}.")
            else:
                yield prefix + key, value

    return dict(walk(rules.model_dump(mode="json"), ""))
