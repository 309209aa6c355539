"""Render templates as pages in one language. Every value passes through here, so none is markup."""

import base64
import hashlib
import re
import tomllib
from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from auditor.base.phrases import Language, Phrase, When, joined, say, shortened
from auditor.base.safe import printable
from auditor.game.rules import RuleKeys
from auditor.reports import case_wording, provenance, round_wording, wording
from auditor.reports.rules_in_words import main_rules, rules_in_words, title_of, value_in_words
from auditor.results.audit import log_name
from auditor.results.codes import Code, code_named
from auditor.results.findings import MOST_DRAWN

TEMPLATES = Path(__file__).parent / "templates"
_LONGEST_TEXT = 3_000
_MOST_ROWS = 40
_SUITS = {"S": "♠", "H": "♥", "D": "♦", "C": "♣"}
_FACES = {"Bild": say("face"), "(bust)": say("(bust)")}
"""Codes of cards that are words, which a drawn card shows in the reader's language."""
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


def render(template: str, language: Language, **content: Any) -> bytes:
    """Return one of the reports' templates as a page."""
    return environment(language).get_template(template).render(**content).encode()


@cache
def environment(language: Language, *folders: Path) -> Environment:
    """Return the reports' templates, and those in any further folders, set to a language."""

    def finalize(value: object) -> object:
        if isinstance(value, Markup):
            return value
        return "" if value is None else printable(shortened(language.show(value), _LONGEST_TEXT))

    def source_of(name: str) -> Markup:
        """Return a style sheet or a script, for a page that must load nothing."""
        return Markup(loader.get_source(templates, name)[0])

    def hash_of(script: str) -> str:
        """Return the hash by which a page's security policy admits this script and no other."""
        return base64.b64encode(hashlib.sha256(source_of(script).encode()).digest()).decode()

    loader = FileSystemLoader([TEMPLATES, *folders])
    templates = Environment(
        loader=loader,
        autoescape=True,
        finalize=finalize,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals |= {
        "language": language.value,
        "say": say,
        "cached": cache,
        "wording": wording,
        "case_wording": case_wording,
        "provenance": provenance,
        "When": When,
        "log_name": log_name,
        "code_named": code_named,
        "pieces": pieces,
        "rule_of": rule_of,
        "round_wording": round_wording,
        "rules_in_words": rules_in_words,
        "main_rules": main_rules,
        "suits": _SUITS,
        "faces": _FACES,
        "most_drawn": MOST_DRAWN,
        "most_rows": _MOST_ROWS,
        "source_of": source_of,
        "hash_of": hash_of,
    }
    templates.filters["money"] = lambda text: "–" if text is None else Decimal(text)
    return templates


class Piece(NamedTuple):
    """A stretch of a message, or the code of one card in it."""

    text: Phrase | str
    is_card: bool = False


def pieces(finding: Mapping[str, Any]) -> Iterator[Piece]:
    """Yield a finding's message with its cards set apart, and its rule keys in words.

    The message itself stays as the JSON, CSV and Excel reports have it.
    """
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
