"""Give people stable aliases. Without the secret key, not even a list of names can undo them."""

import hmac
import os
import re
import secrets
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from unicodedata import normalize

import typer

from auditor.base.errors import AuditError
from auditor.base.phrases import Phrase, say

WITHHELD = "…"
_KEY_VARIABLE = "BJ_AUDIT_KEY"
_LITERAL_OR_COMMENT = re.compile(
    r"(?P<comment>--[^\n]*|/\*.*?\*/)|'(?:[^']|'')*'|(?P<tag>\$\w*\$).*?(?P=tag)", re.DOTALL
)


@dataclass(frozen=True)
class Aliases:
    """Replaces names by aliases made with a key. With no key, it leaves names as they are."""

    key: bytes = field(default=b"", repr=False)

    def __bool__(self) -> bool:
        return bool(self.key)

    def of(self, name: str) -> str:
        """Return the alias for a name, or the name itself if it is empty or there is no key."""
        return _alias(self.key, name) if self.key and name else name

    def is_called(self, name: str, typed: str) -> bool:
        """Return whether a text has some words of the name that a person is shown by.

        Under aliases a real name finds nobody, since that would tell whose alias is whose.
        """
        return set() < _words_of(typed) <= _words_of(self.of(name))


def _words_of(name: str) -> set[str]:
    """Müller, Mueller and MULLER are one word."""
    plain = re.sub(r"(?<=[aou])e|[\u0300-\u036f]", "", normalize("NFKD", name.casefold()))
    return set(re.findall(r"\w+", plain))


def without_quotations(phrase: Phrase) -> Phrase:
    """Withhold the cells that a phrase quotes: an unreadable cell or a header may be a name."""
    facts = {
        name: without_quotations(fact) if isinstance(fact, Phrase) else fact
        for name, fact in phrase.facts.items()
    }
    return phrase.filled(facts | dict.fromkeys(("cell", "found"), WITHHELD))


def without_literals(query: str) -> str:
    """Withhold the string literals and comments of a SQL query, since they may name people."""
    return _LITERAL_OR_COMMENT.sub(lambda found: "" if found["comment"] else f"'{WITHHELD}'", query)


@lru_cache(maxsize=1 << 16)
def _alias(key: bytes, name: str) -> str:
    return "anon-" + hmac.digest(key, name.encode(), "sha256").hex()[:10]


def choose_aliases(pseudonymise: bool | None, key_file: str | os.PathLike[str] | None) -> Aliases:
    """Return the aliases to use. A key file turns them on, unless `pseudonymise` is False."""
    asked_for = bool(key_file) if pseudonymise is None else pseudonymise
    return _load_aliases(key_file) if asked_for else Aliases()


def _load_aliases(key_file: str | os.PathLike[str] | None) -> Aliases:
    """Take the key from the given file, else BJ_AUDIT_KEY, else a file made once for this user."""
    if not key_file and (key := os.environ.get(_KEY_VARIABLE, "").strip()):
        return Aliases(os.fsencode(key))
    path = Path(key_file) if key_file else Path(typer.get_app_dir("bj-audit"), "aliases.key")
    try:
        if not key_file:
            _make_key(path)
        if content := path.read_bytes().strip():
            return Aliases(content)
        cause: object = say("it is empty")
    except OSError as error:
        cause = error.strerror
    raise AuditError(
        say(
            "The key file {file} cannot be used: {cause}. Put a long secret text into it, or into "
            "the variable BJ_AUDIT_KEY.",
            file=path,
            cause=cause,
        )
    )


def _make_key(path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        path.touch(0o600, exist_ok=False)
        path.write_text(secrets.token_hex(32) + "\n")
