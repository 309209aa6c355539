"""Define what a rules file may hold, read its names and times, and find lines that never pay."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import MAXYEAR, MINYEAR, date, datetime
from itertools import combinations, product
from math import prod
from typing import Annotated, Any, Literal

from pydantic import (
    BeforeValidator,
    Field,
    PlainValidator,
    StringConstraints,
    ValidationInfo,
    WithJsonSchema,
    field_validator,
)

from auditor.base.cards import ACE
from auditor.base.errors import nearest, not_among, with_guess
from auditor.base.phrases import Phrase, quoted, say
from auditor.base.toml_files import Objection, Place, dotted, remedy_for, wrong_value
from auditor.game.built_in import AT_EVERY_TABLE, DEFAULT_PRESET, PRESETS, SIDE_BETS, Keys
from auditor.game.card_tests import ANY_CARD, TEN_VALUES, Holds, Seen, SeenCards, Tests, holds
from auditor.game.pay_tables import (
    WHOLE_HAND,
    BonusLine,
    CardNames,
    Line,
    PayTable,
    SideBet,
    SideLine,
)
from auditor.game.rules import RuleKeys
from auditor.game.totals import BEST
from auditor.game.values import as_pays
from auditor.logs.cells.amounts import currency_named
from auditor.logs.cells.text import as_key

_WAYS_TO_WRITE_A_TIME = ("%d.%m.%Y %H:%M", "%d.%m.%Y %H:%M:%S")
IdleLine = tuple[int, Phrase]
"""The number of a line, counted from 1, and what is wrong with it."""

_MOST_TRIED = 13**3
_BLACKJACK = (Seen((ACE,)), Seen(TEN_VALUES))
_IMPOSSIBLE = say(
    "No cards of these decks can pass all the tests of this line. Correct or remove it."
)


def read_start(written: Any) -> date:
    """Return the gaming day, or the date and time, from which a change holds."""
    start = _day_or_time(written)
    # At the very ends of the calendar, a time cannot be moved to another zone.
    if start is None or start.year in (MINYEAR, MAXYEAR):
        raise ValueError(say("Write a gaming day as 2026-11-15, or a time as 2026-11-15 20:00:00."))
    return start


def _day_or_time(written: Any) -> date | None:
    if isinstance(written, date):
        return written
    text = str(written).strip()
    with suppress(ValueError):
        if re.fullmatch(r"\d{4}-\d\d-\d\d(.*)", text):
            return date.fromisoformat(text) if len(text) == 10 else datetime.fromisoformat(text)
        return datetime.strptime(text, "%d.%m.%Y").date()
    for form in _WAYS_TO_WRITE_A_TIME:
        with suppress(ValueError):
            return datetime.strptime(text, form)
    return None


def _as_list(changes: object) -> object:
    if isinstance(changes, Mapping):
        raise ValueError(say("Head each change [[changes]], with two brackets on each side."))
    return changes


class TableSection(RuleKeys):
    """The keys for one table alone."""

    extends: Literal[tuple(PRESETS)] = DEFAULT_PRESET  # type: ignore[valid-type]
    """A preset, which overrides the house in the keys on which games differ."""

    @field_validator("side_bets", "currencies")
    @classmethod
    def _each_named_once(cls, sections: Keys, about: ValidationInfo) -> Keys:
        spelt = as_key if about.field_name == "side_bets" else currency_named
        for one, other in combinations(sections, 2):
            if spelt(one) == spelt(other):
                raise ValueError(
                    say(
                        "{one} and {other} are the same name. Make them one section.",
                        one=quoted(one),
                        other=quoted(other),
                    )
                )
        return sections


class ChangeSection(TableSection):
    """The keys that hold from a certain time on."""

    since: Annotated[date, PlainValidator(read_start), WithJsonSchema({"type": "string"})] = Field(
        alias="from"
    )
    """The change holds from this gaming day, or from this date and time."""
    table: Annotated[str, StringConstraints(min_length=1)] | None = None
    """The change is for this table alone."""


class RulesFile(TableSection):
    """A bj-audit rules file (TOML)."""

    extends: Literal[tuple(PRESETS)] = DEFAULT_PRESET  # type: ignore[valid-type]
    """The preset that supplies every setting left out."""
    tables: dict[str, TableSection] = Field(default_factory=dict)
    """Settings for single tables, by the name that the log gives them."""
    changes: Annotated[list[ChangeSection], BeforeValidator(_as_list)] = Field(default_factory=list)
    """Settings that hold from a certain time on."""


def rule_keys(section: Mapping[str, Any]) -> Keys:
    """Return a section's rule keys, with side bets and currencies named as logs name them."""
    keys = {key: section[key] for key in section if key in TableSection.model_fields}
    if "side_bets" in keys:
        keys["side_bets"] = {as_key(name): bet for name, bet in keys["side_bets"].items()}
    if "currencies" in keys:
        keys["currencies"] = {
            currency_named(name): rule_keys(own) for name, own in keys["currencies"].items()
        }
    return keys


def unknown_names(keys: Keys, offered: Collection[str]) -> Iterator[Objection]:
    """Yield each side bet, and each of their odds, that the rules do not define, with a message.

    The side bets that any section of the file names are `offered`.
    """
    bets = dict.fromkeys(AT_EVERY_TABLE, Keys()) | keys.get("side_bets", {})
    for name, bet in bets.items():
        if not (lines := bet.get("lines", SIDE_BETS.get(name, {}).get("lines"))):
            yield ("side_bets", name), _no_lines(name)
            continue
        keys_of_lines = [line["key"] for line in lines if "key" in line]
        for key in (key for key in bet if key not in SideBet.model_fields):
            place: Place = ("side_bets", name, key)
            if why := _wrong_odds(dotted(place), key, bet[key], keys_of_lines):
                yield place, why
    for currency, own in keys.get("currencies", {}).items():
        for name in own.get("side_bets", {}).keys() - {*bets, *offered}:
            place = ("currencies", currency, "side_bets", name)
            why = say("{key} is no side bet of these rules.", key=dotted(place))
            yield place, not_among(why, name, bets)


def _no_lines(name: str) -> Phrase:
    if name in SIDE_BETS:
        return say("side_bets.{name}.lines is empty. Add a line, or remove the key.", name=name)
    return with_guess(
        say("side_bets.{name} is not built in, and has no lines.", name=name),
        nearest(name, SIDE_BETS),
        say("Give it lines, or choose a bet that `bj-audit rules list` shows."),
    )


def _wrong_odds(place: str, key: str, pays: object, keys_of_lines: list[str]) -> Phrase | None:
    if key in keys_of_lines:
        with suppress(ValueError):
            as_pays(pays)
            return None
        return wrong_value(place, quoted(str(pays)), remedy_for("pays"))
    if key in RuleKeys.model_fields:
        return say(
            "{key} is no key of a side bet. If it is meant for the house, move it above the "
            "first section.",
            key=place,
        )
    others = () if nearest(key, keys_of_lines) else SideBet.model_fields
    return not_among(say("{key} is not a setting.", key=place), key, [*keys_of_lines, *others])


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
            yield (
                number,
                say("Only a line with blackjack = true applies to a blackjack. Add it.").on_pages(
                    "Mark the line as one for a blackjack alone."
                ),
            )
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
    ).on_pages("The line reads {cards} cards, so name as many. Write * for any card.")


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
