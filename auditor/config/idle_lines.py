"""Find the lines of a pay table that can never pay, which are nearly always mistakes."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from math import prod

from auditor.base.cards import ACE
from auditor.base.phrases import Phrase, say
from auditor.game.card_tests import ANY_CARD, TEN_VALUES, Holds, Seen, SeenCards, Tests, holds
from auditor.game.pay_tables import WHOLE_HAND, BonusLine, CardNames, Line, SideLine
from auditor.game.side_bets import PayTable
from auditor.game.totals import BEST

IdleLine = tuple[int, Phrase]
"""The number of a line, counted from 1, and what is wrong with it."""

_MOST_TRIED = 13**3
_BLACKJACK = (Seen((ACE,)), Seen(TEN_VALUES))
_IMPOSSIBLE = say(
    "No cards of these decks can pass all the tests of this line. Correct or remove it."
)


def idle_side_lines(table: PayTable, ranks: Sequence[int]) -> Iterator[IdleLine]:
    """Yield the lines of a side bet that no cards fit, or that an earlier one always covers."""
    for number, line in enumerate(table.lines, 1):
        selections = [_unknown(line.reads(each)) for each in table.selections]
        lengths = [len(cards) for cards in selections if cards]
        pattern = line.tests.pattern
        if pattern and all(selections) and len(pattern) not in lengths:
            yield number, _other_length(lengths[0])
        elif not any(_is_possible(line.tests, cards, ranks) for cards in selections):
            yield number, _IMPOSSIBLE
        for earlier_number, earlier in enumerate(table.lines[: number - 1], 1):
            if all(_side_line_covers(earlier, line, each) for each in table.selections):
                yield number, _covered_by(earlier_number)
                break


def idle_bonus_lines(lines: Sequence[BonusLine], ranks: Sequence[int]) -> Iterator[IdleLine]:
    """Yield the lines of bonuses that no hand fits, or that an earlier one always covers."""
    for number, line in enumerate(lines, 1):
        known = _BLACKJACK if line.blackjack else None
        busted = line.tests.total and line.tests.total.start > BEST
        if line.condition == "player-blackjack" and not line.blackjack:
            yield number, say("Only a line with blackjack = true applies to a blackjack. Add it.")
        elif busted or not _is_possible(line.tests, known, ranks):
            yield number, _IMPOSSIBLE
        for earlier_number, earlier in enumerate(lines[: number - 1], 1):
            if _applies_as_widely(earlier, line) and _follows(earlier.tests, line.tests, known):
                yield number, _covered_by(earlier_number)
                break


def _other_length(cards: int) -> Phrase:
    return say(
        'The line reads {cards} cards, and "is" must name as many. Write * for any card, or give '
        "the line its own cards.",
        cards=cards,
    )


def _covered_by(number: int) -> Phrase:
    return say(
        "Line {number} holds whenever this one does, so this one is never reached. Move it above "
        "that line, or remove it.",
        number=number,
    )


def _unknown(selection: CardNames) -> SeenCards | None:
    """Return what is known of a selection before the deal, unless even its length is open."""
    return None if WHOLE_HAND in selection else (ANY_CARD,) * len(selection)


def _is_possible(tests: Tests, known: SeenCards | None, ranks: Sequence[int]) -> bool:
    """Return whether cards of the decks' ranks can pass, as far as that is quick to try."""
    if known and not holds(tests, known):
        return False
    cards = tests.pattern or known or ()
    choices = [
        [Seen((rank,), card.suits) for rank in card.ranks if rank in ranks] for card in cards
    ]
    if not cards or prod(map(len, choices)) > _MOST_TRIED:
        return True
    return any(holds(tests, tuple(sorted(each))) for each in product(*choices))


def _condition_follows(earlier: Line, line: Line) -> bool:
    return earlier.condition in (None, line.condition)


def _applies_as_widely(earlier: BonusLine, line: BonusLine) -> bool:
    return (
        earlier.blackjack == line.blackjack
        and (earlier.after_double or not line.after_double)
        and (earlier.after_split or not line.after_split)
        and _condition_follows(earlier, line)
    )


def _side_line_covers(earlier: SideLine, line: SideLine, of_the_bet: CardNames) -> bool:
    some, every = earlier.reads(of_the_bet), line.reads(of_the_bet)
    if not _condition_follows(earlier, line):
        return False
    if earlier.tests == Tests() and set(some) <= {*every, "p1", "p2", "up"}:
        return True
    if set(some) == set(every):
        return _follows(earlier.tests, line.tests, _unknown(every))
    if not set(some) < set(every) or WHOLE_HAND in every:
        return False
    # The earlier line reads only some of the cards, and must hold on whichever those are.
    parts = combinations(line.tests.pattern or (ANY_CARD,) * len(every), len(some))
    return all(_follows(earlier.tests, Tests(same=line.same), part) for part in parts)


def _follows(wanted: Tests, given: Tests, known: SeenCards | None) -> bool:
    """Return whether cards that pass the `given` tests are sure to pass the `wanted` ones."""
    shared = {*given.same, "colour"} if "suit" in given.same else set(given.same)
    still_open = Tests(
        wanted.pattern,
        tuple(each for each in wanted.same if each not in shared),
        None if _is_within(given.total, wanted.total) else wanted.total,
        None if _is_within(given.hard_total, wanted.hard_total) else wanted.hard_total,
        None if _is_within(given.card_count, wanted.card_count) else wanted.card_count,
        wanted.run and not given.run,
    )
    cards = given.pattern or known
    return still_open == Tests() or bool(cards and holds(still_open, cards) is Holds.YES)


def _is_within(inner: range | None, outer: range | None) -> bool:
    return bool(inner and outer and inner[0] in outer and inner[-1] in outer)
