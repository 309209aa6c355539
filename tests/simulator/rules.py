"""One table's house rules, and what they allow."""

from dataclasses import dataclass, field
from fractions import Fraction

from .cards import PIPS, count, total
from .money import cents, odds

DOUBLE_TOTALS = {"any": range(2, 21), "9-11": (9, 10, 11), "10-11": (10, 11), "none": ()}
PEEKS_UNDER = {"none": (), "no-peek": (), "peek-ace": (1,), "peek": (1, 10)}
EVEN_MONEY_AGAINST = {"none": (), "ace": (1,), "ace-or-ten": (1, 10)}
CONVERSIONS = {
    "blackjack_pays": odds,
    "three_sevens_pays": odds,
    "chip": cents,
    "min_bet": cents,
    "max_bet": cents,
}


@dataclass(frozen=True, slots=True)
class Rules:
    decks: int = 6
    continuous_shuffler: bool = False
    hole_card: str = "none"
    dealer_hits_soft_17: bool = False
    blackjack_pays: Fraction = Fraction(3, 2)
    rounding: str = "exact"
    chip: int = 1
    double_on: str = "any"
    double_after_split: bool = True
    double_for_less: bool = False
    split_by: str = "value"
    max_hands: int = 4
    resplit_aces: bool = True
    hit_split_aces: bool = False
    surrender: str = "none"
    insurance: bool = True
    even_money: str = "ace"
    dealer_blackjack_takes: str = "all"
    three_sevens: str = "none"
    three_sevens_pays: Fraction = Fraction(3, 2)
    must_hit_below_12: bool = False
    no_card_on_21: bool = False
    doubled_ace_counts_1: bool = False
    min_bet: int | None = None
    max_bet: int | None = None
    side_bets: dict = field(default_factory=dict)

    @classmethod
    def for_table(cls, house, table):
        """Read a dict shaped like a rules file, with the table's own keys on top."""
        own = house.get("tables", {}).get(table, {})
        keys = {key: value for key, value in (house | own).items() if value is not None}
        keys.pop("tables", None)
        if keys.pop("extends", "european") != "european":
            raise ValueError("the simulator knows only the european preset: spell out the keys")
        for key in CONVERSIONS.keys() & keys.keys():
            keys[key] = CONVERSIONS[key](keys[key])
        shared, local = house.get("side_bets", {}), own.get("side_bets", {})
        keys["side_bets"] = {
            name: shared.get(name, {}) | local.get(name, {}) for name in shared | local
        }
        return cls(**keys)

    def within_limits(self, stake):
        return (self.min_bet or 0) <= stake <= (self.max_bet or stake)

    def dealer_must_draw(self, cards):
        points, soft = count(cards)
        return points < 17 or (points == 17 and soft and self.dealer_hits_soft_17)

    def peeks_under(self, up_card):
        return PIPS[up_card] in PEEKS_UNDER[self.hole_card]

    def offers_even_money(self, up_card):
        return PIPS[up_card] in EVEN_MONEY_AGAINST[self.even_money]

    def may_stand(self, cards):
        return not (self.must_hit_below_12 and total(cards) < 12)

    def may_draw(self, cards):
        return not (self.no_card_on_21 and total(cards) == 21)

    def may_double(self, cards, split):
        if len(cards) != 2 or (split and not self.double_after_split):
            return False
        return PIPS[cards[0]] + PIPS[cards[1]] in DOUBLE_TOTALS[self.double_on]

    def may_split(self, cards, hands_on_seat):
        first, second = cards
        if PIPS[first] != PIPS[second] or hands_on_seat >= self.max_hands:
            return False
        if PIPS[first] == 1 and hands_on_seat > 1 and not self.resplit_aces:
            return False
        return self.split_by == "value" or (self.split_by == "rank" and first[0] == second[0])
