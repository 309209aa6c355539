"""Make the form for the plain keys of a section, from the model of the rules file."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from auditor.base.phrases import Phrase, joined, say
from auditor.config.rules_file import TableSection
from auditor.desk.house_rules.controls import AMOUNT, NONE, control_for
from auditor.desk.house_rules.fields import (
    Entries,
    FieldGroup,
    FormField,
    RulesForm,
    fill_in,
    inherited,
    schemas_of,
)
from auditor.desk.house_rules.sections import ADDING, PRESET, RulesSection, with_defaults
from auditor.game.built_in import DEFAULT_PRESET, PRESETS, Keys
from auditor.game.layers import reset_by
from auditor.game.rules import CurrencyLimits, RuleKeys
from auditor.reports.rules_in_words import title_of, value_in_words

ON_OTHER_PAGES = ("bonuses", "side_bets", "currencies")
EMPTY_INHERITS = say("An empty field inherits the value that it shows in grey.")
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
    return RulesForm(section.title, groups, apply, notes)


def _groups(section: RulesSection) -> Iterator[FieldGroup]:
    below = with_defaults(section.below)
    if section.kind == "currencies":
        keys = (key for key in CurrencyLimits.model_fields if key not in ON_OTHER_PAGES)
        yield FieldGroup(say("Limits"), [_field(section, key, below) for key in keys])
        return
    if section.kind == "changes":
        yield FieldGroup(say("When and where"), _when_and_where(section))
    group = FieldGroup(say("The game"), [_preset(section)])
    for key in RuleKeys.model_fields:
        if key in _GROUPS:
            yield group
            group = FieldGroup(_GROUPS[key], [])
        if key not in ON_OTHER_PAGES:
            group.fields.append(_field(section, key, below))
    yield group


def _field(section: RulesSection, key: str, below: Keys) -> FormField:
    schema = schemas_of(RuleKeys)[key]
    control = control_for(schema)
    hints = [Phrase(RuleKeys.model_fields[key].description or "", {})]
    can_be_unset = control is AMOUNT and schema["default"] is None
    if below[key] and (can_be_unset or schema.get("type") == "array"):
        hints.append(how_to_unset())
    return FormField(
        name=key,
        title=title_of(key),
        control=control,
        value=section.own.get(key),
        place=(*section.place, key),
        hint=joined(hints),
        if_empty=inherited(value_in_words(key, below[key])),
        in_words=partial(value_in_words, key),
    )


def how_to_unset() -> Phrase:
    """Return the hint for a field whose inherited value can be taken away."""
    return say('Type "{none}" to take the inherited value away.', none=NONE)


def _preset(section: RulesSection) -> FormField:
    return FormField(
        name="extends",
        title=PRESET,
        control=control_for(schemas_of(TableSection)["extends"]),
        value=section.own.get("extends"),
        place=(*section.place, "extends"),
        hint=say(
            "Choose it first and save: the fields below then show its rules. A rule in which you "
            "departed from the old preset stays as it is."
        ),
        if_empty=inherited(DEFAULT_PRESET) if section.kind == "house" else NONE,
    )


def _when_and_where(section: RulesSection) -> list[FormField]:
    return [
        replace(field, value=section.own.get(key), place=(*section.place, key))
        for key, field in zip(("from", "table"), ADDING["changes"], strict=True)
    ]


def _make_way_for_preset(keys: Keys, section: RulesSection, preset: str) -> None:
    """Remove the keys that only repeat the old preset, and that would override the new one.

    The file that `init` writes states every key, so another preset would change nothing in it.
    """
    presets = PRESETS.keys() & {preset, section.own.get("extends")}
    decided = {key for each in presets for key in reset_by(each)} - set(ON_OTHER_PAGES)
    below, in_force = with_defaults(section.below), with_defaults(section.in_force())
    for key in decided & keys.keys():
        if in_force[key] == below[key]:
            del keys[key]
