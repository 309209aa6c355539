"""State the house rules in words, for people who do not read a rules file."""

from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from typing import Any, NamedTuple

from auditor.base.money import tidy
from auditor.base.phrases import Phrase, joined, say
from auditor.game.built_in import SIDE_BETS
from auditor.game.pay_tables import BonusLine, SideBet
from auditor.game.rulebook import Rulebook
from auditor.game.rules import Rules
from auditor.game.side_bets import pay_table, with_all_odds
from auditor.game.values import UNSET
from auditor.reports.card_names import CARDS_BY_CODE, card_name
from auditor.reports.pay_tables_in_words import bonus_in_words, side_bet_in_words
from auditor.reports.rules_files import where_and_when


class RuleLine(NamedTuple):
    """This is one rule, or one entry of a key that holds several, such as a side bet."""

    title: Phrase
    words: Phrase


class RuleGroup(NamedTuple):
    """These are the rules of the house, or those in which a table or a change departs."""

    title: Phrase
    lines: list[RuleLine]


_TITLES = {
    "decks": say("Decks"),
    "ranks_removed": say("Ranks taken out"),
    "continuous_shuffler": say("Continuous shuffler"),
    "hole_card": say("Hole card"),
    "dealer_hits_soft_17": say("Dealer draws on soft 17"),
    "dealer_22": say("Dealer's 22"),
    "ties": say("Equal totals"),
    "charlie": say("Charlie"),
    "blackjack_pays": say("Blackjack pays"),
    "rounding": say("Rounding"),
    "chip": say("Smallest chip"),
    "double_on": say("Doubling"),
    "double_after_split": say("Double after a split"),
    "double_for_less": say("Double for less"),
    "double_after_hit": say("Double after a hit"),
    "rescue": say("Rescue after a double"),
    "free_double": say("Free double"),
    "split_by": say("Splitting"),
    "max_hands": say("Most hands at a seat"),
    "resplit_aces": say("Aces may be split again"),
    "hit_split_aces": say("Split aces may draw"),
    "free_split": say("Free split"),
    "surrender": say("Surrender"),
    "insurance": say("Insurance"),
    "even_money": say("Even money"),
    "cash_out": say("Cash-out"),
    "dealer_blackjack_takes": say("Dealer's blackjack takes"),
    "three_sevens": say("Bonus for three sevens"),
    "three_sevens_pays": say("Three sevens pay"),
    "must_hit_below_12": say("Must draw below 12"),
    "no_card_on_21": say("No card on 21"),
    "doubled_ace_counts_1": say("A doubled ace counts 1"),
    "shared_hands": say("Players share the deal"),
    "min_bet": say("Minimum bet"),
    "max_bet": say("Maximum bet"),
    "max_box": say("Maximum for a seat"),
    "bet_step": say("Bet step"),
    "unchecked_bets": say("Bets that go unchecked"),
    "bonuses": say("Bonuses"),
    "side_bets": say("Side bets"),
    "currencies": say("Limits by currency"),
}
_NONE = say("none")
_NOT_OFFERED = say("not offered")
_ON_9_TO_11 = say("on 9, 10 or 11")
_STANDOFF = say("a stand-off")
_CHOICES = {
    "hole_card": {
        "none": _NONE,
        "peek": say("looked at under an ace or a ten"),
        "peek-ace": say("looked at under an ace"),
        "no-peek": say("taken, but not looked at"),
    },
    "dealer_22": {"bust": say("bust"), "standoff": _STANDOFF},
    "ties": {"standoff": _STANDOFF, "lose": say("the player loses")},
    "rounding": {
        "exact": _NONE,
        "down": say("down to whole chips"),
        "up": say("up to whole chips"),
    },
    "double_on": {
        "any": say("on any total"),
        "9-11": _ON_9_TO_11,
        "10-11": say("on 10 or 11"),
        "none": _NOT_OFFERED,
    },
    "free_double": {"none": _NOT_OFFERED, "9-11": _ON_9_TO_11},
    "split_by": {
        "value": say("two cards of one value"),
        "rank": say("two cards of one rank"),
        "none": _NOT_OFFERED,
    },
    "free_split": {"none": _NOT_OFFERED, "not-tens": say("every pair but ten-values")},
    "surrender": {
        "none": _NOT_OFFERED,
        "early": say("early, even against a blackjack"),
        "late": say("late, not against a blackjack"),
    },
    "even_money": {
        "ace": say("against an ace"),
        "ace-or-ten": say("against an ace or a ten"),
        "none": _NOT_OFFERED,
    },
    "dealer_blackjack_takes": {
        "all": say("every stake"),
        "original": say("only the opening bet"),
        "busted-plus-one": say("busted stakes, and one bet if any hand is left"),
        "original-and-busted": say("busted stakes, and one bet for each hand left"),
    },
    "three_sevens": {
        "none": _NOT_OFFERED,
        "on-top": say("on top of the hand's result"),
        "instead": say("in place of the hand's result"),
    },
}
_AMOUNTS = ("chip", "min_bet", "max_bet", "max_box", "bet_step")
_ALWAYS_STATED = (
    "decks", "hole_card", "dealer_hits_soft_17", "blackjack_pays", "double_on",
    "double_after_split", "split_by", "max_hands", "surrender", "insurance",
    "dealer_blackjack_takes",
)  # fmt: skip


def title_of(key: str) -> Phrase:
    """Return the short label of a rule key."""
    return _TITLES[key]


def value_in_words(key: str, value: Any) -> Phrase:
    """Return a key's value in words. The value is as `model_dump(mode="json")` gives it."""
    if key in _CHOICES:
        return _CHOICES[key][value]
    if isinstance(value, bool):
        return say("yes") if value else say("no")
    if key == "charlie":
        return _NOT_OFFERED if value in (None, UNSET) else say("from {n} cards", n=value)
    if key in _AMOUNTS:
        return say("not set") if value in (None, UNSET) else joined([tidy(Decimal(value))])
    if not value:
        return _NONE
    if key in _ENTRIES:
        return joined((joined(line, ": ") for line in _ENTRIES[key](value)), ". ")
    if key == "ranks_removed":
        return joined((card_name(CARDS_BY_CODE[rank]) for rank in value), ", ")
    return joined(value if isinstance(value, list | tuple) else [value], ", ")


def rules_in_words(rulebook: Rulebook) -> Iterator[RuleGroup]:
    """Yield all the rules of the house, and then what each table and each change alters."""
    yield RuleGroup(
        say("Rules of the house"), keys_in_words(rulebook.house.model_dump(mode="json"))
    )
    for table, since, rules, before in rulebook.departures():
        if lines := keys_in_words(_altered(rules, before)):
            yield RuleGroup(where_and_when(table, since), lines)


def main_rules(keys: Mapping[str, Any]) -> list[RuleLine]:
    """Return the rules that every table has, and any others that depart from the defaults."""
    defaults = Rules().model_dump(mode="json")
    stated = {
        key: value
        for key, value in keys.items()
        if key in _ALWAYS_STATED or (value != defaults[key] and key != "side_bets")
    }
    return [*keys_in_words(stated), *_side_bets(keys["side_bets"])]


def _altered(rules: Rules, before: Rules) -> dict[str, Any]:
    """Return the keys that differ, with only those side bets and currencies that do."""
    written = rules.model_dump(mode="json")
    # As text, the amounts "25" and "25.00" would differ.
    now, earlier = rules.model_dump(), before.model_dump()
    altered = {key: written[key] for key in now if now[key] != earlier[key]}
    for key in altered.keys() & {"side_bets", "currencies"}:
        names = (name for name in now[key] if now[key][name] != earlier[key].get(name))
        altered[key] = {name: written[key][name] for name in names}
    return altered


def keys_in_words(keys: Mapping[str, Any]) -> list[RuleLine]:
    """Return a line for each key, or for each of its entries if it holds several."""
    lines: list[RuleLine] = []
    for key, value in keys.items():
        if key in _ENTRIES and value:
            lines += _ENTRIES[key](value)
        else:
            lines.append(RuleLine(title_of(key), value_in_words(key, value)))
    return lines


def _bonuses(lines: list[dict[str, Any]]) -> Iterator[RuleLine]:
    for number, line in enumerate(lines, 1):
        yield RuleLine(say("Bonus {n}", n=number), bonus_in_words(BonusLine.model_validate(line)))


def _side_bets(sections: Mapping[str, dict[str, Any]]) -> Iterator[RuleLine]:
    for name, section in sections.items():
        bet = with_all_odds(name, SideBet.model_validate(section))
        table = pay_table(name, bet)
        words = joined([side_bet_in_words(table, not bet.lines), *_amounts(section)], "; ")
        yield RuleLine(say("Side bet {name}", name=table.title), words)


def _currencies(sections: Mapping[str, dict[str, Any]]) -> Iterator[RuleLine]:
    for currency, section in sections.items():
        limits = _amounts(section)
        for name, own in section.get("side_bets", {}).items():
            title = say("Side bet {name}", name=SIDE_BETS.get(name, {}).get("name", name))
            limits.append(joined([title, " (", joined(_amounts(own), ", "), ")"], ""))
        words = joined(limits, "; ") if limits else _NONE
        yield RuleLine(say("Limits in {currency}", currency=currency), words)


def _amounts(section: Mapping[str, Any]) -> list[Phrase]:
    stated = (key for key in _AMOUNTS if key in section)
    return [joined([title_of(key), value_in_words(key, section[key])], ": ") for key in stated]


_ENTRIES: dict[str, Callable[[Any], Iterator[RuleLine]]] = {
    "bonuses": _bonuses,
    "side_bets": _side_bets,
    "currencies": _currencies,
}
"""Each of these keys holds several entries, which get a line each."""
