"""Compare the cases and the report in a seal with those of a new audit, as plain JSON.

No model reads the sealed documents, since a later version's models may ask for more than they hold.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from auditor.base.phrases import Phrase, When, say
from auditor.book.findings import CaseKey

# The period before is not in the seal, and a later version of the tool names itself.
_NOT_COMPARED = ("rates_before", "tool")
_IN_WORDS = ("message", "not_checked", "unverified")

_Cases = Mapping[CaseKey, Mapping[str, Any]]


class Comparison(NamedTuple):
    """This compares documents. Another version may add keys, and word its sentences otherwise."""

    is_same_version: bool

    def of_cases(self, sealed: _Cases, found: _Cases) -> Iterator[Phrase]:
        """Yield each case that only one side has, or that differs."""
        for key in sorted(sealed.keys() | found.keys()):
            one, other = sealed.get(key), found.get(key)
            facts = {"day": When(key[0]), "id": key[1], "code": (other or one or {}).get("code")}
            if one is None:
                yield say(
                    "The logs show {id} ({code}, {day}), which the seal does not list.", **facts
                )
            elif other is None:
                yield say(
                    "The seal lists {id} ({code}, {day}), which the logs do not show.", **facts
                )
            elif keys := ", ".join(self._other_keys(one, other)):
                yield say("The case {id} ({code}, {day}) differs in: {keys}.", **facts, keys=keys)

    def of_reports(self, sealed: Mapping[str, Any], found: Mapping[str, Any]) -> Iterator[Phrase]:
        """Yield the sentence that names the keys in which two reports differ, if there are any."""
        if keys := ", ".join(
            key for key in self._other_keys(sealed, found) if key not in _NOT_COMPARED
        ):
            yield say("The report does not follow from the logs and notes, in: {keys}.", keys=keys)

    def _other_keys(self, sealed: Mapping[str, Any], found: Mapping[str, Any]) -> list[str]:
        if self.is_same_version:
            keys = list({**sealed, **found})
        else:
            keys = [key for key in sealed if key not in _IN_WORDS]
        return [
            key
            for key in keys
            if key not in sealed or key not in found or not self._agree(sealed[key], found[key])
        ]

    def _agree(self, sealed: object, found: object) -> bool:
        if isinstance(sealed, dict) and isinstance(found, dict):
            return not self._other_keys(sealed, found)
        if isinstance(sealed, list) and isinstance(found, list):
            return len(sealed) == len(found) and all(map(self._agree, sealed, found))
        return sealed == found
