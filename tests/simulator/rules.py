"""One table's house rules, and what they allow."""

from dataclasses import dataclass, field
from fractions import Fraction

from .cards import PIPS, count, hard_total, short_name, total
from .money import cents, odds

DOUBLE_TOTALS = {"any": range(2, 22), "9-11": (9, 10, 11), "10-11": (10, 11), "none": ()}
PEEKS_UNDER = {"none": (), "no-peek": (), "peek-ace": (1,), "peek": (1, 10)}
EVEN_MONEY_AGAINST = {"none": (), "ace": (1,), "ace-or-ten": (1, 10)}
CONVERSIONS = {
    "blackjack_pays": odds,
    "three_sevens_pays": odds,
    "chip": cents,
    "min_bet": cents,
    "max_bet": cents,
    "max_box": cents,
    "bet_step": cents,
    "ranks_removed": lambda ranks: [short_name(rank) for rank in ranks],
}
UNSET_BY_NONE = ("min_bet", "max_bet", "max_box", "bet_step", "charlie")


@dataclass(frozen=True, slots=True, eq=False)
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
    max_box: int | None = None
    bet_step: int | None = None
    charlie: int | None = None
    dealer_22: str = "bust"
    ties: str = "standoff"
    ranks_removed: list = field(default_factory=list)
    double_after_hit: bool = False
    rescue: bool = False
    free_double: str = "none"
    free_split: str = "none"
    shared_hands: bool = False
    bonuses: list = field(default_factory=list)
    side_bets: dict = field(default_factory=dict)

    @classmethod
    def from_keys(cls, keys):
        """Read keys whose values are written as in a rules file."""
        values = {}
        for key, value in keys.items():
            if value is None or (value == "none" and key in UNSET_BY_NONE):
                continue
            values[key] = CONVERSIONS[key](value) if key in CONVERSIONS else value
        return cls(**values)

    def within_limits(self, stake):
        return (self.min_bet or 0) <= stake <= (self.max_bet or stake)

    def fits_step(self, stake):
        return not self.bet_step or stake % self.bet_step == 0

    def fits_box(self, all_stakes):
        return not self.max_box or all_stakes <= self.max_box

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
        if len(cards) > 2 and not self.double_after_hit:
            return False
        if split and not self.double_after_split:
            return False
        return hard_total(cards) in DOUBLE_TOTALS[self.double_on]

    def double_is_free(self, cards):
        if self.free_double == "none" or len(cards) != 2:
            return False
        return all(card[0] != "A" for card in cards) and total(cards) in (9, 10, 11)

    def split_is_free(self, card):
        return self.free_split == "not-tens" and PIPS[card] != 10

    def may_split(self, cards, hands_on_seat):
        first, second = cards
        if PIPS[first] != PIPS[second] or hands_on_seat >= self.max_hands:
            return False
        if PIPS[first] == 1 and hands_on_seat > 1 and not self.resplit_aces:
            return False
        return self.split_by == "value" or (self.split_by == "rank" and first[0] == second[0])
