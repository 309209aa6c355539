"""Point out names that may be one name typed in two ways. They are never merged."""

from collections.abc import Iterable, Iterator

from auditor.base.phrases import Person, Phrase, joined, say, shortened
from auditor.logs.fields import PEOPLE

_MOST_SHOWN = 20


def alike_names(names: Iterable[tuple[str, str]]) -> Iterator[Phrase]:
    """Yield a note for each field that has names which differ only in case or spacing."""
    spellings: dict[str, dict[str, list[str]]] = {}
    for field, name in sorted(names):
        key = "".join(name.casefold().split())
        spellings.setdefault(field, {}).setdefault(key, []).append(name)
    for field, groups in spellings.items():
        kind = Person if field in PEOPLE else str
        alike: list[Phrase | str] = [
            joined(['"', joined((kind(shortened(name, 60)) for name in group), '" / "'), '"'], "")
            for group in groups.values()
            if len(group) > 1
        ]
        if len(alike) > _MOST_SHOWN:
            alike[_MOST_SHOWN:] = ["…"]
        if alike:
            yield say(
                "Names in the column {field} differ only in case or spacing, and are counted "
                "apart: {names}. If they mean the same, have the log spell them alike.",
                field=field,
                names=joined(alike, "; "),
            )
