"""List the side bets of a section, and make the form for one of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from auditor.base.errors import AuditError
from auditor.base.phrases import Phrase, say
from auditor.base.toml_files import Place
from auditor.desk.house_rules.controls import CARDS, NUMBER_OR_ODDS, control_for
from auditor.desk.house_rules.fields import (
    Entries,
    FieldGroup,
    FormField,
    RulesForm,
    fill_in,
    inherited,
    schemas_of,
    tick_box,
)
from auditor.desk.house_rules.keys_form import EMPTY_INHERITS, how_to_unset
from auditor.desk.house_rules.lines import (
    CARDS_HINT,
    CARDS_TITLE,
    FIRST_LINE_DECIDES,
    LineEditor,
)
from auditor.desk.house_rules.sections import RulesSection, remove_entry
from auditor.game.built_in import AT_EVERY_TABLE, SIDE_BETS, Keys
from auditor.game.pay_tables import FIRST_TWO, SideBet, SideBetLimits, SideLine, with_keys
from auditor.game.side_bets import PayTable, pay_table, with_all_odds
from auditor.logs.cells.text import as_key
from auditor.reports.rules_in_words import (
    RuleLine,
    keys_in_words,
    name_of_line,
    side_line_in_words,
    title_of,
    value_in_words,
)


@dataclass(frozen=True)
class BetInSection:
    """This is a side bet as one section sees it, whether that offers it or not."""

    section: RulesSection
    name: str
    """The logs' columns call the bet by this name."""

    @property
    def key(self) -> str:
        """The name as the section spells it."""
        spellings = self.section.own.get("side_bets", {})
        return next((each for each in spellings if as_key(each) == self.name), self.name)

    @property
    def place(self) -> Place:
        """The place that the bet's keys have in the file, or would have."""
        return *self.section.place, "side_bets", self.key

    @property
    def own(self) -> Keys:
        """The keys that the section sets for the bet."""
        return dict(self.section.own.get("side_bets", {}).get(self.key, {}))

    @property
    def below(self) -> Keys:
        """The keys that earlier sections set for the bet."""
        return dict(self.section.below.get("side_bets", {}).get(self.name, {}))

    @property
    def is_stated(self) -> bool:
        """Whether the section names the bet."""
        return self.key in self.section.own.get("side_bets", {})

    @property
    def is_inherited(self) -> bool:
        """Whether the bet would be offered even if the section did not name it."""
        return self.name in (*AT_EVERY_TABLE, *self.section.below.get("side_bets", {}))

    @property
    def is_offered(self) -> bool:
        """Whether the bet holds under the section's rules."""
        return self.is_stated or self.is_inherited

    @property
    def is_new(self) -> bool:
        """Whether the bet has no pay table yet."""
        return not self.is_offered and self.name not in SIDE_BETS

    def table_with(self, own: Keys) -> PayTable:
        """Return the bet's pay table if the section sets these keys."""
        bet = SideBet.model_validate(with_keys(self.below, own))
        return pay_table(self.name, with_all_odds(self.name, bet))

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
        own = bet.own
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

    title = say("A new side bet") if bet.is_new else bet.in_words().title
    notes = [] if bet.is_offered else [say("Saving switches this side bet on.")]
    if not has_own_lines:
        copy = tick_box("copy", say("Other lines"), say("copy the lines here, to change them"))
        groups = [basics, odds, FieldGroup(say("The pay table"), [copy])]
        return RulesForm(title, groups, apply, [*notes, EMPTY_INHERITS])
    groups = [basics, *editor.groups(), *([odds] if odds.fields else [])]
    return RulesForm(title, groups, apply, [*notes, FIRST_LINE_DECIDES])


def _with_lines_copied(bet: BetInSection, own: Keys) -> Keys:
    """Return a bet's keys with a copy of its inherited lines, under which it pays as it did."""
    table = bet.table_with({})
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
    def field(key: str, title: Phrase, hint: Phrase | None, if_empty: Phrase | None) -> FormField:
        control = CARDS if key == "cards" else control_for(schemas_of(SideBet)[key])
        return FormField(key, title, control, bet.own.get(key), (*bet.place, key), hint, if_empty)

    columns = say("In a log, its columns are side_{name} and side_{name}_payout.", name=bet.name)
    name = None if has_own_lines else inherited(bet.table_with({}).title)
    yield field("name", say("Name"), columns, name)
    for key in SideBetLimits.model_fields:
        limit = None if has_own_lines else bet.below.get(key)
        words = value_in_words(key, None if limit is None else str(limit))
        if_empty = words if has_own_lines else inherited(words)
        yield field(key, title_of(key), how_to_unset() if limit else None, if_empty)
    if has_own_lines:
        yield field("cards", CARDS_TITLE, CARDS_HINT, say("{value} (default)", value=FIRST_TWO))
        hint = say("Such as p1 up, p2 up. The lines are judged on each, and the wins are added.")
        yield field("each", say("Or several sets of cards"), hint, None)


def _odds(bet: BetInSection, has_own_lines: bool) -> FieldGroup:
    """Return the fields for the odds that the section can set under the keys of the lines."""
    if has_own_lines:
        lines = map(SideLine.model_validate, bet.own.get("lines", ()))
        overridden = [_odds_of(bet, line) for line in lines if line.key in bet.own]
        return FieldGroup(say("Odds that replace those of a line"), overridden)
    table = bet.table_with({})
    fixed = [side_line_in_words(line, False) for line in table.lines if not line.key]
    fields = [_odds_of(bet, line) for line in table.lines if line.key]
    return FieldGroup(say("Odds"), fields, remarks=fixed)


def _odds_of(bet: BetInSection, line: SideLine) -> FormField:
    return FormField(
        name=f"odds.{line.key}",
        title=name_of_line(line) if line.name else say("Pays"),
        control=NUMBER_OR_ODDS,
        value=bet.own.get(line.key),
        place=(*bet.place, line.key),
        if_empty=inherited(line.pays),
    )
