"""State the lines of bonuses and side bets in words, with all that decides what they pay."""

from collections.abc import Iterator
from functools import cache

from auditor.base.cards import NO_SUIT, Card
from auditor.base.phrases import Phrase, joined, say
from auditor.game.built_in import PRESETS
from auditor.game.card_tests import Seen
from auditor.game.pay_tables import FIRST_TWO, BonusLine, CardNames, Line, SideLine
from auditor.game.side_bets import PayTable
from auditor.game.values import JACKPOT, odds
from auditor.reports.card_names import card_name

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


def bonus_in_words(line: BonusLine) -> Phrase:
    """Return what a bonus pays, for which hands, and when."""
    tests = []
    # The name of a line that is built in says which cards it takes.
    if line not in _built_in_bonuses():
        tests += [say("only a blackjack")] if line.blackjack else []
        tests += _tests(line)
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
