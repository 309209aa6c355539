"""Find the flags that a message names, and word the message for someone who has no command line.

Only templates are looked at, and never their facts, so no text in a log is taken for a flag.
"""

import re
from itertools import takewhile

from auditor.base.phrases import Language, Phrase, translations, with_facts_changed

_FLAG = re.compile(r"--([a-z]+(?:-[a-z]+)*)")
_OF_THE_COMMAND_LINE = re.compile(r"--[a-z]|bj-audit (?:book|check)")
_BETWEEN_SENTENCES = re.compile(r"(?<=[.?])(?= [A-ZÄÖÜ`])")


def flags_named(message: Phrase) -> set[str]:
    """Return the flags in a message, without their dashes."""
    inner = (flags_named(fact) for fact in message.facts.values() if isinstance(fact, Phrase))
    return set(_FLAG.findall(message.template)).union(*inner)


def without_flags(message: Phrase, language: Language) -> Phrase:
    """Return a message up to its first sentence on the command line, unless that is its first."""

    def shorten(fact: object) -> object:
        if not (isinstance(fact, Phrase) and _OF_THE_COMMAND_LINE.search(fact.template)):
            return fact
        template = translations(language).get(fact.template, fact.template)
        sentences = _BETWEEN_SENTENCES.split(template)
        kept = takewhile(lambda sentence: not _OF_THE_COMMAND_LINE.search(sentence), sentences)
        return Phrase("".join(kept).strip(), fact.facts)

    shorter: Phrase = with_facts_changed(message, shorten)
    return shorter if language.word(shorter).strip() else message
