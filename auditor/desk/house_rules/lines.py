"""Make the fields for the lines of a pay table, and put what was entered back into the lines."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from auditor.base.errors import AuditError
from auditor.base.phrases import Phrase, joined, quoted, say
from auditor.base.toml_files import Place
from auditor.desk.house_rules.controls import CARDS, NONE, NUMBER_OR_ODDS, control_for
from auditor.desk.house_rules.fields import (
    Entries,
    FieldGroup,
    FormField,
    fill_in,
    schemas_of,
    tag_of,
    tick_box,
)
from auditor.game.built_in import Keys
from auditor.game.pay_tables import Line
from auditor.reports.rules_in_words import CARDS_READ, CONDITIONS, SAME, WHEN_PAID, value_in_words

FIRST_LINE_DECIDES = say(
    "The first line whose tests all hold decides, so the best line goes first. An empty field of "
    "a line tests nothing."
)
CARDS_TITLE = say("Cards that count")
CARDS_HINT = say(
    "With spaces between them: {names}.",
    names=joined((joined(each, " = ") for each in CARDS_READ.items()), ", "),
)
_ODDS_HINT = say('Odds such as 19 or 3:2, 0 to let the stake stay, or "jackpot".')
_RANGE_HINT = say("A number, or a range such as 22-26.")
_WORDS: dict[str, tuple[Phrase, Phrase | None]] = {
    "name": (say("Name"), say("Findings call the line by this name.")),
    "pays": (say("Pays"), _ODDS_HINT),
    "is": (
        say("Exactly these cards"),
        say("Such as QH QH or 6 7 8. Ranks: A, 2 to 10, J, Q, K, or * for any. Suits: S, H, D, C."),
    ),
    "same": (say("All cards have the"), None),
    "total": (say("Total of the cards"), _RANGE_HINT),
    "hard_total": (say("Total with aces as 1"), _RANGE_HINT),
    "count": (say("Number of cards"), _RANGE_HINT),
    "run": (say("Ranks in a row"), None),
    "if": (say("Condition"), None),
    "cards": (CARDS_TITLE, say("Only if they are not those of the bet.")),
    "blackjack": (say("For a blackjack alone"), None),
    "after_double": (say("Also after a double"), None),
    "after_split": (say("Also after a split"), None),
    "wins": (say("When it is paid"), None),
}
"""These are the title and the hint of each key of a line, in the order of the form."""
_CHOICES = {"same": SAME, "if": CONDITIONS, "wins": WHEN_PAID}
_NEW = "new"


@dataclass(frozen=True)
class LineEditor:
    """This gives each line of a pay table a group of fields, and one more to a new line."""

    model: type[Line]
    place: Place
    lines: list[Keys]
    in_words: Callable[[Any], Phrase]

    def groups(self) -> list[FieldGroup]:
        """Return the groups. The one for a new line is open if it would be the first."""
        groups = []
        for index, line in enumerate(self.lines):
            words = self.in_words(self.model.model_validate(line))
            title = say("Line {n}: {words}", n=index + 1, words=words)
            tag = tag_of(line)
            removal = tick_box(f"{tag}.remove", say("Remove"), say("remove this line on saving"))
            fields = [*self._fields(tag, index, line), _position(tag, index + 1), removal]
            groups.append(FieldGroup(title, fields, is_folded=True))
        fields = [*self._fields(_NEW, len(self.lines), {}), _position(_NEW, None)]
        return [*groups, FieldGroup(say("A new line"), fields, is_folded=bool(self.lines))]

    def edited(self, entries: Entries) -> list[Keys]:
        """Return the lines with the entries put in, in the order that was asked for."""
        tagged = [*((tag_of(line), line) for line in self.lines), (_NEW, {})]
        lines, moved = [], []
        for index, (tag, before) in enumerate(tagged):
            line = dict(before)
            fill_in(line, self._fields(tag, index, before), entries)
            if not line or entries.get(f"{tag}.remove"):
                continue
            if position := entries.get(f"{tag}.position"):
                moved.append((_read_position(position), line))
            else:
                lines.append(line)
        for number, line in sorted(moved, key=lambda each: each[0]):
            lines.insert(number - 1, line)
        return lines

    def _fields(self, tag: str, index: int, line: Mapping[str, Any]) -> list[FormField]:
        schemas = schemas_of(self.model)
        return [
            FormField(
                name=f"{tag}.{key}",
                title=title,
                control=CARDS if key in ("is", "cards") else control_for(schemas[key]),
                value=line.get(key),
                place=(*self.place, index, key),
                hint=hint,
                if_empty=_default_in_words(key, schemas[key].get("default")),
                in_words=partial(_choice_in_words, key),
            )
            for key, (title, hint) in _WORDS.items()
            if key in schemas
        ]


def _choice_in_words(key: str, choice: Any) -> Phrase:
    return _CHOICES[key][choice] if key in _CHOICES else value_in_words(key, choice)


def _default_in_words(key: str, default: Any) -> Phrase | None:
    if key == "if":
        return NONE
    if default in (None, "", []):
        return None
    return say("{value} (default)", value=_choice_in_words(key, default))


def _position(tag: str, number: int | None) -> FormField:
    if_empty = None if number else say("last")
    return FormField(f"{tag}.position", say("Position"), NUMBER_OR_ODDS, number, if_empty=if_empty)


def _read_position(text: str) -> int:
    number = NUMBER_OR_ODDS.read(text)
    if not isinstance(number, int) or number < 1:
        raise AuditError(
            say("{text} is no position of a line. The first line has 1.", text=quoted(text))
        )
    return number
