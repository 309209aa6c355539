"""Tell which of a casebook's files hold the same rounds, under whatever names."""

from collections.abc import Mapping, Sequence

from auditor.book.entries import Entry
from auditor.book.lookalikes import Pairs, lookalikes
from auditor.book.registers import Register, days_near, register_stored, registers_near
from auditor.book.store import Book
from auditor.config.settings import RoundName


def as_named_by(own: Register, other: Register) -> Register:
    """Return a file's rounds under the names that another file gives them."""
    return own.renamed(lookalikes(own, other).same)


def may_be_copies(one: Register, other: Register) -> bool:
    """Return whether namesakes can be copies. With no table's name, only the cards can tell."""
    return (one.names_tables and other.names_tables) or one.has_the_cards_of(other) is not False


def have_rounds_in_common(one: Register, other: Register) -> bool:
    """Return whether some round may stand in both files."""
    return one.shares_with(other) or bool(lookalikes(one, other).same)


def sharing_with(book: Book, entry: int) -> set[int]:
    """Return the other entries that may hold some round of this one, unless they are replaced."""
    own = register_stored(book, entry)
    return {
        number
        for number, other in registers_near(book, own).items()
        if number != entry and have_rounds_in_common(own, other)
    }


def first_names(
    entries: Sequence[Entry], registers: Mapping[int, Register]
) -> dict[int, dict[RoundName, RoundName]]:
    """Return by entry the rounds that arrived before under another name, each with that name."""
    renamed: dict[int, Pairs] = {}
    for entry in sorted(entries, key=lambda each: (each.arrival, each.number)):
        own, names = registers[entry.number], Pairs()
        near = days_near(own.days)
        for earlier, their_names in renamed.items():
            if near.isdisjoint(registers[earlier].days):
                continue
            # A copy of a renamed round takes on the same first name.
            twins = {copy: each for each in their_names if (copy := own.copy_of(each))}
            for each, twin in (twins | lookalikes(own, registers[earlier]).same).items():
                names.setdefault(each, their_names.get(twin, twin))
        renamed[entry.number] = names
    return {
        number: {each.name: first.name for each, first in names.items()}
        for number, names in renamed.items()
    }
