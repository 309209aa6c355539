"""Find the bonuses that a hand may have earned by its cards."""

from functools import lru_cache
from typing import NamedTuple

from auditor.base.cards import Values
from auditor.game.card_tests import ANY_CARD, Holds, SeenCards, Tests, holds, seen_by_value
from auditor.game.pay_tables import BonusLine
from auditor.game.rules import Rules
from auditor.game.totals import BEST, is_unlisted


class Bonus(NamedTuple):
    """What settlement needs to know of a bonus."""

    name: str
    pays: str
    wins: str
    only_against_blackjack: bool = False
    has_own_code: bool = True
    """A wrong sum under the `three_sevens` keys keeps the code that it would have without them."""


CHARLIE = Bonus("a Charlie", "1:1", "unless-blackjack")


class Claim(NamedTuple):
    """A bonus whose tests a hand's cards pass, or may pass."""

    bonus: Bonus
    unclear: Tests | None = None
    """The tests, if what is known of the cards does not decide them."""


class LiveHand(NamedTuple):
    """A hand that has not busted, as its bonuses see it."""

    values: Values
    """Sorted, since no line can see their order."""
    points: int
    cards_drawn: int | None
    """The decisions show how many cards it drew, if any are recorded."""
    blackjack: bool
    doubled: bool
    split: bool


@lru_cache(maxsize=1 << 14)
def claims_of(hand: LiveHand, rules: Rules) -> tuple[Claim, ...]:
    """Return the bonuses whose lines may hold on a hand's values, in the order of the lines."""
    claims = (
        _claim(bonus, line.tests, hand) for line, bonus in _lines(rules) if _applies(line, hand)
    )
    return tuple(filter(None, claims))


def charlie_of(hand: LiveHand, rules: Rules) -> Claim | None:
    """Return a hand's claim to be a Charlie, if it has one."""
    if rules.charlie is None or hand.blackjack:
        return None
    return _claim(CHARLIE, Tests(card_count=range(rules.charlie, BEST + 1)), hand)


def narrowed(claims: tuple[Claim, ...], cards: SeenCards) -> tuple[Claim, ...]:
    """Return the claims that are left once a hand's ranks and suits have been looked at."""
    judged = ((each, holds(each.unclear, cards) if each.unclear else Holds.YES) for each in claims)
    return tuple(Claim(each.bonus) if held is Holds.YES else each for each, held in judged if held)


@lru_cache(maxsize=1 << 8)
def _lines(rules: Rules) -> list[tuple[BonusLine, Bonus]]:
    lines = []
    for line in rules.bonus_lines:
        against_blackjack = line.condition == "dealer-blackjack"
        has_own_code = line in rules.bonuses
        lines.append(
            (line, Bonus(line.name, line.pays, line.wins, against_blackjack, has_own_code))
        )
    return lines


def _applies(line: BonusLine, hand: LiveHand) -> bool:
    if (hand.doubled and not line.after_double) or (hand.split and not line.after_split):
        return False
    if line.condition == "player-blackjack" and not hand.blackjack:
        return False
    return line.blackjack == hand.blackjack


def _claim(bonus: Bonus, tests: Tests, hand: LiveHand) -> Claim | None:
    # The rules may count a doubled ace as 1, so the total is the hand's and not that of its cards.
    if tests.total and hand.points not in tests.total:
        return None
    tests = tests._replace(total=None)
    held = holds(tests, seen_by_value(hand.values))
    if held is Holds.UNCLEAR and is_unlisted(hand.values) and hand.cards_drawn is not None:
        held = holds(tests, (ANY_CARD,) * (2 + hand.cards_drawn))
    return Claim(bonus, None if held is Holds.YES else tests) if held else None
