"""Make the form for the plain keys of a section, from the model of the rules file."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from auditor.base.phrases import Phrase, joined, say
from auditor.config.rules_file import TableSection
from auditor.desk.house_rules.controls import AMOUNT, NONE, control_for
from auditor.desk.house_rules.fields import (
    EMPTY_INHERITS,
    HOW_TO_UNSET,
    Entries,
    FieldGroup,
    FormField,
    KeysAt,
    RulesForm,
    fill_in,
    inherited,
)
from auditor.desk.house_rules.sections import ADDING, PRESET, RulesSection, with_defaults
from auditor.game.built_in import DEFAULT_PRESET, PRESETS, Keys
from auditor.game.layers import reset_by
from auditor.game.rules import CurrencyLimits, RuleKeys
from auditor.reports.rules_in_words import title_of, value_in_words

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


def keys_form(section: RulesSection) -> RulesForm:
    """Return the form for a section, with a field for every key that holds one value."""
    groups = list(_groups(section))

    def apply(keys: Keys, entries: Entries) -> None:
        if "extends" in entries:
            _make_way_for_preset(keys, section, entries["extends"])
        fill_in(keys, (field for group in groups for field in group.fields), entries)

    notes = [EMPTY_INHERITS]
    if section.kind == "changes":
        notes.append(say("While the rules have a dated change, a log with no dates is refused."))
    removal = say("Remove all that this part sets: {part}", part=section.title)
    return RulesForm(groups, apply, notes, removal if section.place else None)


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
    no_preset = inherited(DEFAULT_PRESET) if section.kind == "house" else NONE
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
        hints.append(HOW_TO_UNSET)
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
