"""Define the one error that users and programs are meant to see, and word its messages."""

import errno
import tempfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from difflib import get_close_matches

from auditor.base.phrases import Phrase, joined, quoted, say

_ALIKE = 0.7  # Two words are alike if they have this share of their letters in common.


class AuditError(Exception):
    """The audit could not be carried out. The message names the cause and the remedy."""

    def __init__(self, phrase: Phrase) -> None:
        super().__init__(str(phrase))
        self._phrase = phrase

    def __reduce__(self) -> tuple[type["AuditError"], tuple[Phrase]]:
        return type(self), (self._phrase,)


def reason(error: AuditError) -> Phrase:
    """Return an error's message as a phrase, which can be put into the reader's language."""
    return error._phrase


def said_once(of_files: Iterable[tuple[str, object]]) -> Iterator[Phrase]:
    """Yield each message after the names of all the files that it was said of."""
    files: dict[object, list[str]] = {}
    for file, message in of_files:
        files.setdefault(message, []).append(file)
    return (joined([", ".join(names) + ":", message]) for message, names in files.items())


def refuse_full_disk(error: BaseException) -> None:
    """Raise an error that says so if the temporary folder has no room, and else do nothing."""
    if not isinstance(error, OSError):
        return
    # On a disk with no room at all, `tempfile` finds no folder, and names no file.
    has_no_folder = isinstance(error, FileNotFoundError) and error.filename is None
    if has_no_folder or error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        raise AuditError(no_room(error.strerror)) from error


def no_room(cause: object) -> Phrase:
    """Return the message for a temporary folder that cannot be written."""
    return say(
        "The temporary folder {folder} cannot take a copy of the log: {cause}. Free some space, "
        "or name another folder in the variable TMPDIR.",
        folder=tempfile.tempdir or "",
        cause=cause,
    )


def broke_off(cause: str) -> Phrase:
    """Return the message for an error that nobody foresaw."""
    return say(
        "The audit broke off ({cause}). If the file is not damaged, and the machine is not out of "
        "memory or disk space, this is a fault in bj-audit: please report it, with what the "
        "command prints when BJ_AUDIT_DEBUG=1 is set.",
        cause=cause[:300],
    )


def nearest(mistyped: str, valid: Iterable[str]) -> str | None:
    """Return the word that was probably meant, or None if none is like it."""
    word, words = mistyped.strip().lower(), list(valid)
    begun = [each for each in words if len(word) > 2 and (word in each or each in word.split("_"))]
    close = get_close_matches(word, words, 1, _ALIKE) or get_close_matches(word, begun, 1, 0)
    return close[0] if close else None


def with_guess(objection: Phrase, guess: str | None, remedy: Phrase) -> Phrase:
    """Return an error message that offers the word which was probably meant, if there is one."""
    question = [say("Did you mean {nearest}?", nearest=guess)] if guess else []
    return joined([objection, *question, remedy])


def not_a_choice(key: str, value: str, shown: str, choices: Sequence[str]) -> Phrase:
    """Return the message for a setting whose value is none of its choices."""
    guess = nearest(value, choices)
    return with_guess(
        say("{key} cannot be {value}.", key=key, value=shown),
        quoted(guess) if guess else None,
        say("It takes {choices}.", choices=", ".join(map(quoted, choices))),
    )


def not_among(objection: Phrase, mistyped: str, valid: Collection[str]) -> Phrase:
    """Return an error message with the name that was probably meant, or else with all names."""
    if guess := nearest(mistyped, valid):
        return joined([objection, say("Did you mean {nearest}?", nearest=guess)])
    return joined([objection, say("There are: {names}.", names=", ".join(valid))])
