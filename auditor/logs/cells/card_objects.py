"""Read cards that are objects, such as {"rank": "A", "suit": "spades"}."""

import ast
import json
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from auditor.logs.cells.cards import spell_card

# Earlier keys are preferred, since a value that stands beside a rank is only what the card counts.
_RANK_KEYS = ("rank", "rang", "face", "value", "wert", "valeur", "number", "name")
_SUIT_KEYS = ("suit", "farbe", "couleur")


def is_card(value: Any) -> bool:
    """Return whether a value is an object with a rank and a suit, or with a rank alone."""
    return isinstance(value, dict) and names_a_card(value)


def names_a_card(keys: Iterable[str]) -> bool:
    """Return whether an object with these keys is meant as a card."""
    known = {str(key).lower() for key in keys}
    if not known.isdisjoint(("round", "event")):
        return False  # It is a row of an event log that deals a card.
    # Any object may have a value or a name, so those need a suit beside them.
    if known.isdisjoint(_SUIT_KEYS):
        return "rank" in known and known <= {"rank", "value"}
    return not known.isdisjoint(_RANK_KEYS)


def _spelt(card: dict[Any, Any]) -> str | None:
    given = {str(key).lower(): str(value) for key, value in card.items() if value is not None}
    rank = next((key for key in _RANK_KEYS if key in given), None)
    suit = next((key for key in _SUIT_KEYS if key in given), None)
    if rank is None or (suit is None and rank != "rank"):
        return None
    return spell_card(given[rank], given[suit] if suit else "")


def with_cards_spelt(cell: str) -> str:
    """Write out the card objects in a cell. A cell that holds other objects stays as it is."""
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return _written_out(parse(cell))
    return cell


def _written_out(value: Any) -> str:
    if isinstance(value, list):
        return "[" + ", ".join(map(_written_out, value)) + "]"
    if isinstance(value, str):
        return value
    if isinstance(value, dict) and (card := _spelt(value)):
        return card
    raise ValueError
