"""State the house rules and their pay tables in words, for people who read no rules file."""

from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from decimal import Decimal
from functools import cache
from typing import Any, NamedTuple

from auditor.base.cards import CARDS_BY_CODE, NO_SUIT, Card, card_name
from auditor.base.money import tidy
from auditor.base.phrases import Phrase, When, joined, say
from auditor.game.built_in import PRESETS, SIDE_BETS
from auditor.game.card_tests import Seen
from auditor.game.pay_tables import (
    FIRST_TWO,
    BonusLine,
    CardNames,
    Line,
    PayTable,
    SideBet,
    SideLine,
    pay_table,
    with_all_odds,
)
from auditor.game.rulebook import Rulebook
from auditor.game.rules import Rules
from auditor.game.values import JACKPOT, UNSET, odds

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
    "count_tolerance": say("Tolerance of a count"),
    "unchecked_bets": say("Bets that go unchecked"),
    "bonuses": say("Bonuses"),
    "side_bets": say("Side bets"),
    "currencies": say("Limits by currency"),
}
PRESET = say("Preset")
PRESET_TITLES = {
    "european": say("European"),
    "european-9-11": say("European, doubling on 9 to 11"),
    "american-s17": say("American, dealer stands on soft 17"),
    "american-h17": say("American, dealer draws on soft 17"),
    "american-6-5": say("American, blackjack pays 6:5"),
    "spanish-21": say("Spanish 21"),
    "free-bet": say("Free Bet"),
    "infinite": say("Infinite"),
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
_NO_UPPER_END = 99  # No hand reaches this, so a range that ends here is open.
SAME = {"rank": say("same rank"), "suit": say("same suit"), "colour": say("same colour")}
CONDITIONS = {
    "dealer-blackjack": say("if the dealer has a blackjack"),
    "player-blackjack": say("if the player has a blackjack"),
}
WHEN_PAID = {
    "if-won": say("if the hand wins"),
    "always": say("whatever the dealer holds"),
    "unless-blackjack": say("unless the dealer has a blackjack"),
    "on-top": say("on top of the hand's result"),
}
CARDS_READ = {
    "p1": say("first card"),
    "p2": say("second card"),
    "p3": say("third card"),
    "up": say("up-card"),
    "dealer": say("dealer's hand"),
    "last": say("dealer's last card"),
}
_AMOUNTS = ("chip", "min_bet", "max_bet", "max_box", "bet_step", "count_tolerance")
_ALWAYS_STATED = (
    "decks", "hole_card", "dealer_hits_soft_17", "blackjack_pays", "double_on",
    "double_after_split", "split_by", "max_hands", "surrender", "insurance",
    "dealer_blackjack_takes",
)  # fmt: skip


class RuleLine(NamedTuple):
    """One rule, or one entry of a key that holds several, such as a side bet."""

    title: Phrase
    words: Phrase


class RuleGroup(NamedTuple):
    """The rules of the house, or those in which a table or a change departs."""

    title: Phrase
    lines: list[RuleLine]


def title_of(key: str) -> Phrase:
    """Return the short label of a rule key."""
    return _TITLES[key]


def value_in_words(key: str, value: Any) -> Phrase:
    """Return a key's value in words. The value is as `model_dump(mode="json")` gives it."""
    if key == "extends":
        return PRESET_TITLES[value]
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


def setting_in_words(setting: Mapping[str, Any]) -> Phrase:
    """Return some dotted keys with their values, in quotation marks."""
    lines = (joined(_key_in_words(key, value), ": ") for key, value in setting.items())
    return joined(['"', joined(lines, ", "), '"'], "")


def _key_in_words(dotted: str, value: Any) -> tuple[object, object]:
    key, _, within = dotted.partition(".")
    if key == "extends":
        return PRESET, PRESET_TITLES[value]
    if not within:
        return title_of(key), value_in_words(key, value)
    name, _, line_key = within.partition(".")
    bet = SIDE_BETS.get(name, {"name": name, "lines": ()})
    lines = (SideLine.model_validate(each) for each in bet["lines"] if each["key"] == line_key)
    return joined([bet["name"], *(name_of_line(each) for each in lines if each.name)], ", "), value


def where_and_when(table: str | None, since: datetime | None) -> Phrase:
    """Return the title of the rules that hold at a table, or from some time on, or both."""
    if since is None:
        return say("Rules at table {table}", table=table)
    time = When(since.isoformat(timespec="seconds" if since.second else "minutes"))
    if table is None:
        return say("Rules from {time}", time=time)
    return say("Rules at table {table} from {time}", table=table, time=time)


def rules_in_words(rulebook: Rulebook, in_brief: bool = False) -> Iterator[RuleGroup]:
    """Yield the rules of the house, and then what each table and each change alters."""
    in_words = main_rules if in_brief else keys_in_words
    yield RuleGroup(say("Rules of the house"), in_words(rulebook.house.model_dump(mode="json")))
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
"""The keys that hold several entries, which get a line each."""


def bonus_in_words(line: BonusLine) -> Phrase:
    """Return what a bonus pays, for which hands, and when."""
    tests = []
    # The name of a line that is built in says which cards it takes.
    if line not in _built_in_bonuses():
        tests += [say("only a blackjack")] if line.blackjack else []
        tests += _tests(line)
        tests = tests or [say("on every hand")]
    if not line.after_double:
        tests.append(say("not after a double"))
    if not line.after_split:
        tests.append(say("not after a split"))
    return joined([_priced(line, tests), WHEN_PAID[line.wins]], ", ")


def side_bet_in_words(table: PayTable, is_built_in: bool) -> Phrase:
    """Return the cards that a side bet reads and its lines. A built-in line's name says enough."""
    lines = joined((side_line_in_words(line, is_built_in) for line in table.lines), "; ")
    cards = joined(map(_cards_read, table.selections), "; ")
    if len(table.selections) > 1:
        return say(
            "The wins on each of these are added: {cards}. {lines}", cards=cards, lines=lines
        )
    return joined([cards, lines], ": ")


def name_of_line(line: Line) -> Phrase:
    """Return a line's name as a phrase, since those that are built in have a translation."""
    return Phrase(line.name.replace("{", "{{").replace("}", "}}"), {})


@cache
def _built_in_bonuses() -> list[BonusLine]:
    lines = (line for preset in PRESETS.values() for line in preset.get("bonuses", ()))
    return list(map(BonusLine.model_validate, lines))


def side_line_in_words(line: SideLine, is_built_in: bool) -> Phrase:
    """Return what one line of a side bet pays, and for which cards."""
    if is_built_in and line.name:
        return _priced(line, [])
    own_cards = [_cards_read(line.reads(()))] if line.cards else []
    return _priced(line, [*own_cards, *_tests(line)])


def _cards_read(names: CardNames) -> Phrase:
    if " ".join(names) == FIRST_TWO:
        return say("first two cards")
    return joined((CARDS_READ[name] for name in names), " + ")


def _priced(line: Line, tests: list[Phrase]) -> Phrase:
    """Return a line's odds, followed by its name and its tests."""
    price: Phrase | str = line.pays
    if line.pays == JACKPOT:
        price = say("a jackpot")
    elif not odds(line.pays).wins:
        price = say("the stake stays")
    if line.name:
        price = say("{odds} for {cards}", odds=price, cards=name_of_line(line))
    return joined([price, " (", joined(tests, ", "), ")"] if tests else [price], "")


def _tests(line: Line) -> Iterator[Phrase]:
    tests = line.tests
    if tests.pattern:
        yield joined(map(_card_wanted, tests.pattern), " + ")
    if tests.total:
        yield say("a total of {points}", points=_span(tests.total))
    if tests.hard_total:
        yield say("a total of {points} with aces as 1", points=_span(tests.hard_total))
    if tests.card_count:
        yield say("{number} cards", number=_span(tests.card_count))
    if tests.run:
        yield say("ranks in a row")
    yield from (SAME[each] for each in line.same)
    if line.condition:
        yield CONDITIONS[line.condition]


def _card_wanted(card: Seen) -> Phrase:
    rank = card.ranks[0] if len(card.ranks) == 1 else 0
    suit = card.suits[0] if len(card.suits) == 1 else NO_SUIT
    return card_name(Card(rank, suit))


def _span(numbers: range) -> Phrase | str:
    if numbers[-1] >= _NO_UPPER_END:
        return say("{n} or more", n=numbers[0])
    return f"{numbers[0]}–{numbers[-1]}" if len(numbers) > 1 else str(numbers[0])
