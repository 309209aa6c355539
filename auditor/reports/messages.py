"""Find the cards and rule keys in a finding's message, so that a page can draw or word them.

The message itself stays as the JSON, CSV and Excel reports have it.
"""

import re
import tomllib
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from auditor.base.phrases import Language, Phrase, joined
from auditor.game.rules import RuleKeys
from auditor.reports.rules_in_words import title_of, value_in_words
from auditor.results.codes import Code

# Other messages may quote a cell or name a bet, and such text must stay as it is written.
_NAMING_CARDS = (
    Code.DEALER_OVERDRAW,
    Code.DEAL_ORDER,
    Code.ILLEGAL_DECISION,
    Code.ROUND_CONFLICT,
    Code.SHOE_OVERFLOW,
    Code.TOTAL_MISMATCH,
)
_CARD = r"(?<!\S)(?P<card>(?:10|[2-9AJQK]|Bild)[SHDC])(?=[.,:;]?(?:\s|$))"
_SETTING = r"(?<=\()(?P<setting>(?:decks|double_on|split_by|dealer_blackjack_takes) = [^()]+)(?=\))"
_KEY = re.compile(r"[a-z]+(?:_[a-z]+)+")
_CARD_OR_SETTING = re.compile(f"{_CARD}|{_SETTING}")


class Piece(NamedTuple):
    """This is a stretch of a message, or the code of one card in it."""

    text: Phrase | str
    is_card: bool = False


def pieces(finding: Mapping[str, Any]) -> Iterator[Piece]:
    """Yield a finding's message with its cards set apart, and its rule keys in words."""
    message, end = finding["message"], 0
    quotes_the_log = finding["code"] == Code.UNREADABLE_ROW
    for found in () if quotes_the_log else _CARD_OR_SETTING.finditer(message):
        piece = _setting(found[0]) if found["setting"] else Piece(found[0], is_card=True)
        if not piece.is_card or finding["code"] in _NAMING_CARDS:
            yield Piece(message[end : found.start()])
            yield piece
            end = found.end()
    yield Piece(message[end:])


def rule_of(code: Code, language: str) -> str:
    """Return what a kind of finding means, with each rule key in it under its title."""
    word = Language(language).word

    def titled(found: re.Match[str]) -> str:
        return f'"{word(title_of(found[0]))}"' if found[0] in RuleKeys.model_fields else found[0]

    return _KEY.sub(titled, word(code.meaning))


def _setting(written: str) -> Piece:
    try:
        ((key, value),) = tomllib.loads(written).items()
        return Piece(joined([title_of(key), value_in_words(key, value)], ": "))
    except (ValueError, KeyError):
        # A file or a side bet may have a name that only looks like a setting.
        return Piece(written)
