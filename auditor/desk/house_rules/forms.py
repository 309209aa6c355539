"""Make the forms of a section: for its plain keys, its bonuses, and each of its side bets."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from auditor.base.errors import AuditError
from auditor.base.phrases import Phrase, joined, quoted, say
from auditor.base.toml_files import Place, wrong_keys
from auditor.config.rules_file import TableSection
from auditor.config.rules_in_words import (
    CARDS_READ,
    PRESET,
    PRESET_TITLES,
    RuleLine,
    bonus_in_words,
    keys_in_words,
    name_of_line,
    side_line_in_words,
    title_of,
    value_in_words,
)
from auditor.desk.house_rules.fields import (
    AMOUNT,
    NONE,
    NUMBER_OR_ODDS,
    Entries,
    FieldGroup,
    FormField,
    KeysAt,
    RulesForm,
    choice_in_words,
    control_for,
    fill_in,
    inherited,
    schemas_of,
    tag_of,
    tick_box,
)
from auditor.desk.house_rules.sections import (
    ADDING,
    RulesSection,
    remove_entry,
    with_defaults,
)
from auditor.game.built_in import AT_EVERY_TABLE, DEFAULT_PRESET, PRESETS, SIDE_BETS, Keys
from auditor.game.pay_tables import (
    FIRST_TWO,
    BonusLine,
    Line,
    PayTable,
    SideBet,
    SideBetLimits,
    SideLine,
    pay_table,
    with_all_odds,
    with_keys,
)
from auditor.game.rulebook import reset_by
from auditor.game.rules import CurrencyLimits, RuleKeys
from auditor.logs.cells.text import as_key

_EMPTY_INHERITS = say("An empty field inherits the value that it shows in grey.")
_HOW_TO_UNSET = say('Type "{none}" to take the inherited value away.', none=NONE)
_ON_OTHER_PAGES = ("bonuses", "side_bets", "currencies")
_PRESET_HINT = say(
    "Choose it first and save: the fields below then show its rules. A rule in which you "
    "departed from the old preset stays as it is."
)
_GROUPS = {
    "decks": say("The shoe"),
    "hole_card": say("The dealer's hand"),
    "blackjack_pays": say("Paying out"),
    "double_on": say("Doubling"),
    "split_by": say("Splitting"),
    "surrender": say("Surrender and insurance"),
    "three_sevens": say("Special rules"),
    "min_bet": say("Limits"),
    "unchecked_bets": say("Not checked"),
}
"""Each group starts at this key of the model, so a new key joins those declared around it."""

_FIRST_LINE_DECIDES = say(
    "The first line whose tests all hold decides, so the best line goes first. An empty field of "
    "a line tests nothing."
)
_CARDS_TITLE = say("Cards that count")
_CARDS_HINT = say(
    "With spaces between them: {names}.",
    names=joined((joined(each, ": ") for each in CARDS_READ.items()), ", "),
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
    "cards": (_CARDS_TITLE, say("Only if they are not those of the bet.")),
    "blackjack": (say("For a blackjack alone"), None),
    "after_double": (say("Also after a double"), None),
    "after_split": (say("Also after a split"), None),
    "wins": (say("When it is paid"), None),
}
"""The title and the hint of each key of a line, in the order of the form."""
_TESTS = {"is", "same", "total", "hard_total", "count", "run", "if", "blackjack"}
_NEW = "new"


def keys_form(section: RulesSection) -> RulesForm:
    """Return the form for a section, with a field for every key that holds one value."""
    groups = list(_groups(section))

    def apply(keys: Keys, entries: Entries) -> None:
        if "extends" in entries:
            _make_way_for_preset(keys, section, entries["extends"])
        fill_in(keys, (field for group in groups for field in group.fields), entries)

    removal = say("Remove all that this part sets: {part}", part=section.title)
    return RulesForm(groups, apply, [_EMPTY_INHERITS], removal if section.place else None)


def _groups(section: RulesSection) -> Iterator[FieldGroup]:
    written, below = KeysAt(section.place, TableSection, section.own), with_defaults(section.below)
    if section.kind == "currencies":
        keys = (key for key in CurrencyLimits.model_fields if key not in _ON_OTHER_PAGES)
        yield FieldGroup(say("Limits"), [_field(written, key, below[key]) for key in keys])
        return
    if section.kind == "changes":
        when_and_where = [
            replace(field, value=section.own.get(key), place=(*section.place, key))
            for key, field in zip(("from", "table"), ADDING["changes"], strict=True)
        ]
        yield FieldGroup(say("When and where"), when_and_where)
    no_preset = inherited(PRESET_TITLES[DEFAULT_PRESET]) if section.kind == "house" else NONE
    group = FieldGroup(say("The game"), [written.field("extends", PRESET, _PRESET_HINT, no_preset)])
    for key in RuleKeys.model_fields:
        if key in _GROUPS:
            yield group
            group = FieldGroup(_GROUPS[key], [])
        if key not in _ON_OTHER_PAGES:
            group.fields.append(_field(written, key, below[key]))
    yield group


def _field(written: KeysAt, key: str, below: Any) -> FormField:
    about = RuleKeys.model_fields[key]
    hints = [Phrase(about.description or "", {})]
    is_limit = control_for(written.model, key) is AMOUNT and about.default is None
    if below and (is_limit or isinstance(below, list)):
        hints.append(_HOW_TO_UNSET)
    return written.field(key, title_of(key), joined(hints), inherited(value_in_words(key, below)))


def _make_way_for_preset(keys: Keys, section: RulesSection, preset: str) -> None:
    """Remove the keys that only repeat the old preset, and that would override the new one.

    The file that `init` writes states every key, so another preset would change nothing in it.
    """
    presets = PRESETS.keys() & {preset, section.own.get("extends")}
    decided = {key for each in presets for key in reset_by(each)} - set(_ON_OTHER_PAGES)
    below, in_force = with_defaults(section.below), with_defaults(section.in_force())
    for key in decided & keys.keys():
        if in_force[key] == below[key]:
            del keys[key]


@dataclass(frozen=True)
class LineEditor:
    """Gives each line of a pay table a group of fields, and one more to a new line."""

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
            if line != before and not any(map(line.get, _TESTS)):
                why = say("This line tests nothing, and would hold for every hand. Name its cards.")
                raise wrong_keys([((index, "is"), why)], "", self.place)
            if position := entries.get(f"{tag}.position"):
                moved.append((_read_position(position), line))
            else:
                lines.append(line)
        for number, line in sorted(moved, key=lambda each: each[0]):
            lines.insert(number - 1, line)
        return lines

    def _fields(self, tag: str, index: int, line: Keys) -> list[FormField]:
        written = KeysAt((*self.place, index), self.model, line, f"{tag}.")
        schemas = schemas_of(self.model)
        return [
            written.field(key, title, hint, _default_in_words(key, schemas[key].get("default")))
            for key, (title, hint) in _WORDS.items()
            if key in schemas
        ]


def _default_in_words(key: str, default: Any) -> Phrase | None:
    if key == "if":
        return NONE
    if default in (None, "", []):
        return None
    return say("{value} (default)", value=choice_in_words(key, default))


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


def bonus_form(section: RulesSection) -> RulesForm:
    """Return the form for a section's own lines, which go before those that it inherits."""
    own = section.own.get("bonuses")
    editor = LineEditor(BonusLine, (*section.place, "bonuses"), own or [], bonus_in_words)
    groups = editor.groups()
    if handed_down := section.below.get("bonuses"):
        lines = [bonus_in_words(BonusLine.model_validate(line)) for line in handed_down]
        # A rules file can clear the inherited lines only in a section that has none of its own.
        clear = tick_box("clear", say("Switch off"), say("pay no bonus at all"), own == [])
        title = say("Inherited lines, which come after your own")
        groups.append(FieldGroup(title, [] if own else [clear], remarks=lines))

    def apply(keys: Keys, entries: Entries) -> None:
        lines = editor.edited(entries)
        clears = bool(entries["clear"]) if "clear" in entries else own == []
        if lines and entries.get("clear"):
            raise AuditError(
                say("A new line and no bonus at all cannot both hold. Take one of them back.")
            )
        if lines or clears:
            keys["bonuses"] = lines
        else:
            keys.pop("bonuses", None)

    return RulesForm(groups, apply, [_FIRST_LINE_DECIDES])


class BetInSection:
    """A side bet as one section sees it, under the name that the logs' columns give it."""

    def __init__(self, section: RulesSection, name: str) -> None:
        stated, handed_down = section.own.get("side_bets", {}), section.below.get("side_bets", {})
        self.name = name
        self.key = next((spelt for spelt in stated if as_key(spelt) == name), name)
        """The name as the section spells it."""
        self.place: Place = (*section.place, "side_bets", self.key)
        self.own: Keys = stated.get(self.key, {})
        self.below: Keys = handed_down.get(name, {})
        self.is_stated = self.key in stated
        self.is_inherited = name in AT_EVERY_TABLE or name in handed_down
        self.is_offered = self.is_stated or self.is_inherited
        self.is_new = not self.is_offered and name not in SIDE_BETS
        """Whether the bet has no pay table yet."""

    def inherited_table(self) -> PayTable:
        """Return the pay table that holds if the section sets nothing."""
        return pay_table(self.name, with_all_odds(self.name, SideBet.model_validate(self.below)))

    def in_words(self) -> RuleLine:
        """Return the bet's title, and its pay table and limits in words."""
        bet = SideBet.model_validate(with_keys(self.below, self.own))
        return keys_in_words({"side_bets": {self.name: bet.model_dump(mode="json")}})[0]


def bets_of(section: RulesSection) -> list[BetInSection]:
    """Return every side bet that is built in, or that the section or an earlier one defines."""
    names = dict.fromkeys([*SIDE_BETS, *section.in_force().get("side_bets", {})])
    return [BetInSection(section, name) for name in names]


def bet_named(section: RulesSection, name: str) -> BetInSection:
    """Return the side bet that a person calls by this name. It may be a new one."""
    if not as_key(name):
        raise AuditError(say("The name of a side bet needs a letter or a digit."))
    return BetInSection(section, as_key(name))


def bet_form(bet: BetInSection) -> RulesForm:
    """Return the form for a bet's own lines if it has any, and else for the inherited odds."""
    has_own_lines = "lines" in bet.own or bet.is_new
    in_words = partial(side_line_in_words, is_built_in=False)
    editor = LineEditor(SideLine, (*bet.place, "lines"), bet.own.get("lines", []), in_words)
    basics = FieldGroup(say("The bet"), list(_basics(bet, has_own_lines)))
    odds = _odds(bet, has_own_lines)

    def apply(keys: Keys, entries: Entries) -> None:
        own = dict(bet.own)
        fill_in(own, [*basics.fields, *odds.fields], entries)
        if has_own_lines:
            own["lines"] = editor.edited(entries)
            if not own["lines"]:
                raise AuditError(say("A pay table needs at least one line."))
        elif entries.get("copy"):
            own = _with_lines_copied(bet, own)
        if own or not bet.is_inherited:
            keys.setdefault("side_bets", {})[bet.key] = own
        elif bet.own:
            remove_entry(keys, "side_bets", bet.key)

    notes = [] if bet.is_offered else [say("Saving switches this side bet on.")]
    if not has_own_lines:
        copy = tick_box("copy", say("Other lines"), say("copy the lines here, to change them"))
        groups = [basics, odds, FieldGroup(say("The pay table"), [copy])]
        return RulesForm(groups, apply, [*notes, _EMPTY_INHERITS], _removal(bet))
    groups = [basics, *editor.groups(), *([odds] if odds.fields else [])]
    return RulesForm(groups, apply, [*notes, _FIRST_LINE_DECIDES], _removal(bet))


def _with_lines_copied(bet: BetInSection, own: Keys) -> Keys:
    """Return a bet's keys with a copy of its inherited lines, under which it pays as it did."""
    table = bet.inherited_table()
    selections = [" ".join(cards) for cards in table.selections]
    cards = {"each": selections} if len(selections) > 1 else {"cards": selections[0]}
    # A bet with lines starts afresh, so it has to state all that it inherited.
    limits = {key: bet.below[key] for key in SideBetLimits.model_fields if key in bet.below}
    keys = with_keys({"name": table.title, **cards, **limits}, own)
    lines = [
        line.model_dump(mode="json") | {"pays": keys.pop(line.key, line.pays)}
        for line in table.lines
    ]
    return keys | {"lines": lines}


def _basics(bet: BetInSection, has_own_lines: bool) -> Iterator[FormField]:
    field = KeysAt(bet.place, SideBet, bet.own).field
    columns = say("A log heads its columns with this name, and with this name and Payout.")
    name = None if has_own_lines else inherited(bet.inherited_table().title)
    yield field("name", say("Name"), columns, name)
    for key in SideBetLimits.model_fields:
        limit = None if has_own_lines else bet.below.get(key)
        words = value_in_words(key, None if limit is None else str(limit))
        if_empty = words if has_own_lines else inherited(words)
        yield field(key, title_of(key), _HOW_TO_UNSET if limit else None, if_empty)
    if has_own_lines:
        yield field("cards", _CARDS_TITLE, _CARDS_HINT, say("{value} (default)", value=FIRST_TWO))
        hint = say("Such as p1 up, p2 up. The lines are judged on each, and the wins are added.")
        yield field("each", say("Or several sets of cards"), hint)


def _odds(bet: BetInSection, has_own_lines: bool) -> FieldGroup:
    """Return the fields for the odds that the section can set under the keys of the lines."""

    def field(line: SideLine) -> FormField:
        title = name_of_line(line) if line.name else say("Pays")
        written = KeysAt(bet.place, SideBet, bet.own, "odds.")
        return written.field(line.key, title, if_empty=inherited(line.pays))

    if has_own_lines:
        own_lines = map(SideLine.model_validate, bet.own.get("lines", ()))
        overridden = [field(line) for line in own_lines if line.key in bet.own]
        return FieldGroup(say("Odds that replace those of a line"), overridden)
    lines = bet.inherited_table().lines
    fixed = [side_line_in_words(line, False) for line in lines if not line.key]
    return FieldGroup(say("Odds"), [field(line) for line in lines if line.key], remarks=fixed)


def _removal(bet: BetInSection) -> Phrase | None:
    if not bet.is_stated:
        return None
    if bet.is_inherited:
        return say("Go back to the inherited odds and limits of this side bet")
    return say("Switch this side bet off, and remove its odds and limits")
