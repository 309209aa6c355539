"""Show the columns of a log, and make a mapping of what someone says about them."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from auditor.base.errors import AuditError
from auditor.base.phrases import Phrase, joined, shortened
from auditor.game.rulebook import Rulebook
from auditor.logs.fields import FIELDS, side_fields
from auditor.logs.files.sources import LogFile, open_source
from auditor.logs.files.starter_mapping import ColumnGuess, column_name, likeliest_columns
from auditor.logs.options import ReadOptions
from auditor.logs.sheet import Sheet
from auditor.logs.skipping import is_a_hand

IGNORE = "-"
_IN_THE_FORM = ("columns", "ignore", "round_per_row")
_MOST_COLUMNS, _MOST_EXAMPLES, _LONGEST_EXAMPLE = 200, 3, 30


class ShownColumn(NamedTuple):
    """A column of a log, with a few of its cells."""

    position: int
    title: str
    examples: list[str]
    field: str | None
    """The field that it is read as, unless someone says otherwise."""
    chosen: str | None
    """The field that an earlier answer gave it, or `IGNORE`."""


class Preview(NamedTuple):
    """What the start of a log shows."""

    sheets: list[str]
    guess: ColumnGuess

    def columns(self, mapping: Mapping[str, Any]) -> Iterator[ShownColumn]:
        """Yield the columns that a mapping can name, with what the given one says of each."""
        layout, chosen = self.guess.layout, dict.fromkeys(mapping.get("ignore", ()), IGNORE)
        for field, names in mapping.get("columns", {}).items():
            chosen |= dict.fromkeys(names if isinstance(names, list) else [names], field)
        fields = {at: field for field, positions in layout.fields.items() for at in positions}
        for position, title in enumerate(layout.header[:_MOST_COLUMNS]):
            if position not in layout.objects or position in fields:
                cells = list(dict.fromkeys(filter(None, self.guess.cells[position])))
                examples = [shortened(cell, _LONGEST_EXAMPLE) for cell in cells[:_MOST_EXAMPLES]]
                said = chosen.get(column_name(position, layout)) or chosen.get(position + 1)
                yield ShownColumn(position, title, examples, fields.get(position), said)

    def can_show(self, mapping: Mapping[str, Any]) -> bool:
        """Return whether the form for columns has a place for all that a mapping says."""
        return mapping.keys() <= {*_IN_THE_FORM, *self.guess.settings}

    def mapping_from(self, form: Mapping[str, str], earlier: dict[str, Any]) -> dict[str, Any]:
        """Return the mapping that a form describes, or an earlier one that it could not show."""
        if not self.can_show(earlier):
            return earlier
        chosen: dict[str, list[str | int]] = {}
        for column in self.columns({}):
            if field := form.get(f"column-{column.position}"):
                name = column_name(column.position, self.guess.layout)
                chosen.setdefault(field, []).append(name)
        ignored = chosen.pop(IGNORE, [])
        columns = {field: names if len(names) > 1 else names[0] for field, names in chosen.items()}
        said = dict(zip(_IN_THE_FORM, (columns, ignored, "round_per_row" in form), strict=True))
        return self.guess.settings | {key: value for key, value in said.items() if value}


def preview_of(log: LogFile, reading: ReadOptions) -> Preview | None:
    """Return the columns of a log's widest sheet, or None if the file cannot be opened."""
    plain = ReadOptions(encoding=reading.encoding, delimiter=reading.delimiter)
    with suppress(AuditError), open_source(log, plain) as opened:
        guesses = {sheet.name or "": likeliest_columns(sheet) for sheet in opened.sheets()}
        chosen = [guesses[name] for name in reading.sheets if name in guesses] or guesses.values()
        if guesses:
            widest = max(chosen, key=lambda guess: sum(map(bool, guess.layout.header)))
            return Preview(list(filter(None, guesses)), widest)
    return None


class Likeness(NamedTuple):
    """What logs have in common if one system exported them."""

    layout: str
    is_certain: bool
    """A log with no header has only its width to show, which another system's may have too."""


def likeness_of(logs: Sequence[LogFile], reading: ReadOptions) -> Likeness | None:
    """Return the layout of some logs, or None if it is unclear or they have several."""
    layouts: set[tuple[tuple[str, ...], ...]] = set()
    for log in logs:
        try:
            with open_source(log, reading) as opened:
                layouts.add(tuple(sorted(set(map(_steady_header, opened.sheets())))))
        except AuditError:
            if not log.may_be_no_log:
                return None
    if len(layouts) != 1:
        return None
    headers = layouts.pop()
    is_certain = any(title for header in headers for title in header)
    return Likeness(hashlib.sha256(json.dumps(headers).encode()).hexdigest(), is_certain)


def _steady_header(sheet: Sheet) -> tuple[str, ...]:
    """Return a header without what changes from night to night."""
    if any(map(is_a_hand, sheet.header)):
        return ("",) * len(sheet.header)
    # The inner keys of nested data may be those of the night's seats or players.
    return tuple(dict.fromkeys(title.partition(".")[0] for title in sheet.header))


def field_titles(rulebook: Rulebook) -> dict[str, Phrase]:
    """Return the fields that a column may hold at this house, with their titles."""
    titles = {name: field.title for name, field in FIELDS.items()}
    for name, title in rulebook.side_bet_titles().items():
        stake, payout = side_fields(name)
        titles[stake] = joined([title, FIELDS["bet"].title], ": ")
        titles[payout] = joined([title, FIELDS["payout"].title], ": ")
    return titles
