"""Define the house rules of a table."""

from collections.abc import Mapping
from decimal import Decimal
from functools import cached_property, lru_cache
from math import lcm
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StrictBool, field_validator, model_validator
from pydantic_core import PydanticCustomError

from auditor.base.cards import RANKS_BY_NAME
from auditor.base.toml_files import Place, toml_key
from auditor.game.built_in import AT_EVERY_TABLE
from auditor.game.pay_tables import (
    BonusLine,
    PayTable,
    SideBet,
    SideBetLimits,
    pay_table,
    with_all_odds,
)
from auditor.game.values import (
    JACKPOT,
    UNSET,
    BetStep,
    CardCount,
    Chip,
    Limit,
    Rank,
    Ratio,
    Section,
    SparseSection,
    Tolerance,
    odds,
)

_WINS_OF_SEVENS = {"on-top": "on-top", "instead": "always"}


class CurrencyLimits(SparseSection):
    """The keys for the bets in one currency, whatever else the rules say."""

    chip: Chip = Decimal("0.01")
    min_bet: Limit = None
    max_bet: Limit = None
    max_box: Limit = None
    bet_step: BetStep = None
    count_tolerance: Tolerance = Decimal(0)
    side_bets: dict[str, SideBetLimits] = Field(default_factory=dict)


class RuleKeys(Section):
    """The keys that any part of a rules file may set. The defaults are `european`."""

    decks: Annotated[int, Field(strict=True, ge=1, le=8, examples=[1, 2, 4, 6, 8])] = 6
    """Decks of 52 cards in the shoe."""
    ranks_removed: Annotated[tuple[Rank, ...], Field(max_length=6, examples=[[], ["10"]])] = ()
    """The decks lack these ranks, such as the 10."""
    continuous_shuffler: StrictBool = False
    """Cards go back into a shuffler after each round, so none are counted per shoe."""
    hole_card: Literal["none", "peek", "peek-ace", "no-peek"] = "none"
    """Whether the dealer takes a hole card, and looks at it under ace and ten, or ace alone."""
    dealer_hits_soft_17: StrictBool = False
    """The dealer draws on a 17 that counts an ace as 11."""
    dealer_22: Literal["bust", "standoff"] = "bust"
    """What the dealer's 22 is against every hand still in play but a blackjack."""
    ties: Literal["standoff", "lose"] = "standoff"
    """How a hand with the dealer's total ends. Two blackjacks are always a stand-off."""
    charlie: Annotated[CardCount, Field(examples=[5, 6, 7, UNSET])] = None
    """An unbusted hand of so many cards or more wins 1:1, unless the dealer has a blackjack."""
    blackjack_pays: Annotated[Ratio, Field(examples=["3:2", "6:5", "7:5", "1:1"])] = "3:2"
    """What a winning blackjack is paid."""
    rounding: Literal["exact", "down", "up"] = "exact"
    """How a blackjack's win, a bonus and a surrender's refund are rounded to whole chips."""
    chip: Chip = Decimal("0.01")
    """The smallest chip, to which wins are rounded down or up."""
    double_on: Literal["any", "9-11", "10-11", "none"] = "any"
    """The totals of two cards that may be doubled. Aces may count 1."""
    double_after_split: StrictBool = True
    """A split hand may be doubled."""
    double_for_less: StrictBool = False
    """A double may be smaller than the bet."""
    double_after_hit: StrictBool = False
    """A hand may be doubled on any number of cards."""
    rescue: StrictBool = False
    """A doubled hand that has not busted may be given up, which costs the opening bet."""
    free_double: Literal["none", "9-11"] = "none"
    """The double is free on two cards without an ace that make this total."""
    split_by: Literal["value", "rank", "none"] = "value"
    """What two cards must share to be split."""
    max_hands: Annotated[int, Field(strict=True, ge=2, examples=[2, 3, 4, 8])] = 4
    """The most hands that one seat may split into."""
    resplit_aces: StrictBool = True
    """Split aces may be split again."""
    hit_split_aces: StrictBool = False
    """A split ace may take more than one card."""
    free_split: Literal["none", "not-tens"] = "none"
    """Every hand of a split but the first is free, unless the pair counts ten."""
    surrender: Literal["none", "early", "late"] = "none"
    """Giving up an unsplit hand for half the bet. If late, a dealer's blackjack takes all."""
    insurance: StrictBool = True
    """Against an ace, up to half the bet may be staked on a dealer's blackjack, at 2:1."""
    even_money: Literal["ace", "ace-or-ten", "none"] = "ace"
    """The up-cards against which a blackjack may become a certain 1:1 win."""
    cash_out: StrictBool = False
    """A player may sell his hand at the house's price."""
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
    shared_hands: StrictBool = False
    """The players at a seat share the deal, and each plays it alone. Shoes are not counted."""
    min_bet: Limit = None
    """The smallest opening bet."""
    max_bet: Limit = None
    """The largest opening bet."""
    max_box: Limit = None
    """The most that all the opening bets on one seat may add up to."""
    bet_step: BetStep = None
    """Every opening bet is a multiple of this amount."""
    count_tolerance: Tolerance = Decimal(0)
    """A table's counted win may differ from the log's by this much."""
    unchecked_bets: tuple[str, ...] = ()
    """The house accepts that the bets with these names cannot be checked."""
    bonuses: tuple[BonusLine, ...] = ()
    """The lines on which a hand's own cards earn a bonus."""
    side_bets: dict[str, SideBet] = Field(default_factory=dict, validate_default=True)
    """The pay tables of the side bets."""
    currencies: dict[str, CurrencyLimits] = Field(default_factory=dict)
    """The limits and the chip for single currencies."""


class Rules(RuleKeys):
    """All the house rules that hold at one table at one time."""

    @field_validator("side_bets")
    @classmethod
    def _complete(cls, named: dict[str, SideBet]) -> dict[str, SideBet]:
        every = dict.fromkeys(AT_EVERY_TABLE, SideBet()) | named
        return {name: with_all_odds(name, bet) for name, bet in every.items()}

    @model_validator(mode="after")
    def _limits_fit(self) -> Self:
        limited: dict[Place, Rules | SideBet] = {(): self}
        limited |= {("side_bets", name): bet for name, bet in self.side_bets.items()}
        for place, bet in limited.items():
            if bet.min_bet and bet.max_bet and bet.min_bet > bet.max_bet:
                at = {"at": (*place, "min_bet")}
                raise PydanticCustomError("limits", "min_bet is above max_bet", at)
        return self

    @cached_property
    def pay_tables(self) -> dict[str, PayTable]:
        """The pay table of each side bet, by its name."""
        return {name: pay_table(name, bet) for name, bet in self.side_bets.items()}

    @cached_property
    def bonus_lines(self) -> tuple[BonusLine, ...]:
        """All the lines of bonuses, of which three sevens are the first."""
        if self.three_sevens == "none":
            return self.bonuses
        sevens = {"name": "three sevens", "is": "7 7 7", "after_split": False}
        sevens |= {"pays": self.three_sevens_pays, "wins": _WINS_OF_SEVENS[self.three_sevens]}
        return BonusLine.model_validate(sevens), *self.bonuses

    @cached_property
    def longest_odds(self) -> int:
        """No line of a pay table multiplies a stake by more than this."""
        tables = [
            (self.bonus_lines, 1),
            *((t.lines, len(t.selections)) for t in self.pay_tables.values()),
        ]
        longest = 0
        for lines, selections in tables:
            priced = [odds(line.pays) for line in lines if line.pays != JACKPOT]
            # The wins on several selections are added over a common denominator.
            denominator = lcm(*(each.per for each in priced)) if selections > 1 else 1
            longest = max([longest, *(each.wins * selections * denominator for each in priced)])
        return longest

    @cached_property
    def missing_ranks(self) -> frozenset[int]:
        """The ranks that the decks lack."""
        return frozenset(RANKS_BY_NAME[name] for name in self.ranks_removed)

    @property
    def counts_shoes(self) -> bool:
        """Whether the cards that a log lists show how many of each a shoe has dealt."""
        return not (self.continuous_shuffler or self.shared_hands)

    @property
    def has_free_splits(self) -> bool:
        """Whether the house puts up the further stakes of some splits."""
        return self.free_split != "none"

    @property
    def has_free_stakes(self) -> bool:
        """Whether the house puts up the stake for some doubles or splits."""
        return self.free_double != "none" or self.has_free_splits

    @cached_property
    def as_json(self) -> str:
        """The rules as JSON, which `rules_in` reads."""
        return self.model_dump_json()

    # Every cached verdict is keyed on the rules, and a worker gets a new copy with each file, so
    # hashing and comparing them must cost next to nothing.
    def __hash__(self) -> int:
        return hash(self.as_json)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rules) and self.as_json == other.as_json


@lru_cache(maxsize=1 << 8)
def rules_in(json: str) -> Rules:
    """Return the rules that were written `as_json`."""
    return Rules.model_validate_json(json)


def changed_settings(rules: Rules, base: Rules) -> dict[str, Any]:
    """Return the settings in which one set of rules departs from another, under dotted keys."""
    now = flat_settings(rules)
    # As text, the amounts "25" and "25.00" would differ.
    exactly, exactly_before = (flattened(each.model_dump()) for each in (rules, base))
    changed = (key for key in now if exactly[key] != exactly_before.get(key))
    return {key: UNSET if now[key] is None else now[key] for key in changed}


def flat_settings(rules: Rules) -> dict[str, Any]:
    """Return all the settings of some rules, under dotted keys."""
    return flattened(rules.model_dump(mode="json"))


def flattened(keys: Mapping[str, Any], above: str = "") -> dict[str, Any]:
    """Return the keys of a section and of those within it, with dots as TOML writes them."""
    flat: dict[str, Any] = {}
    for key, value in keys.items():
        path = above + toml_key(key)
        # A side bet's section names the bet, and so means something even if it is empty.
        is_section = isinstance(value, Mapping) and (value or not above)
        flat |= flattened(value, f"{path}.") if is_section else {path: value}
    return flat
