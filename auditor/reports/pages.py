"""Render templates as pages in one language. Every value passes through here, so none is markup."""

import base64
import hashlib
import re
from collections.abc import Mapping
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from auditor.base.cards import CARDS_BY_CODE, card_name
from auditor.base.phrases import Language, When, say, shortened
from auditor.base.safe import printable
from auditor.config.rules_in_words import main_rules, rules_in_words
from auditor.reports import case_wording, provenance, round_wording, wording
from auditor.results.audit import log_name
from auditor.results.codes import Code, code_named
from auditor.results.findings import MOST_DRAWN, PLAIN_MESSAGE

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
_CARD = re.compile(r"(?<!\S)((?:10|[2-9AJQK]|Bild)[SHDC])(?=[.,:;]?(?:\s|$))")


def render(template: str, language: Language, **content: Any) -> bytes:
    """Return one of the reports' templates as a page."""
    return environment(language).get_template(template).render(**content).encode()


@cache
def environment(language: Language, *folders: Path) -> Environment:
    """Return the reports' templates, and those in any further folders, set to a language."""

    def finalize(value: object) -> object:
        if isinstance(value, Markup):
            return value
        text = "" if value is None else language.show(value, plainly=True)
        return printable(shortened(text, _LONGEST_TEXT))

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
        "round_wording": round_wording,
        "rules_in_words": rules_in_words,
        "main_rules": main_rules,
        "cards_by_code": CARDS_BY_CODE,
        "card_name": card_name,
        "suits": _SUITS,
        "faces": _FACES,
        "most_drawn": MOST_DRAWN,
        "most_rows": _MOST_ROWS,
        "source_of": source_of,
        "hash_of": hash_of,
    }
    templates.filters["money"] = lambda text: "–" if text is None else Decimal(text)
    return templates


def pieces(finding: Mapping[str, Any]) -> list[str]:
    """Return a finding's plain message in stretches, of which every second is a card to draw."""
    message = finding.get(PLAIN_MESSAGE) or Language.ENGLISH.show(finding["message"], plainly=True)
    return _CARD.split(message) if finding["code"] in _NAMING_CARDS else [message]
