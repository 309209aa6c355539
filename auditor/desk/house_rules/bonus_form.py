"""Make the form for the bonuses of a section."""

from auditor.base.errors import AuditError
from auditor.base.phrases import say
from auditor.desk.house_rules.fields import Entries, FieldGroup, RulesForm, tick_box
from auditor.desk.house_rules.lines import FIRST_LINE_DECIDES, LineEditor
from auditor.desk.house_rules.sections import RulesSection
from auditor.game.built_in import Keys
from auditor.game.pay_tables import BonusLine
from auditor.reports.rules_in_words import bonus_in_words, title_of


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

    return RulesForm(title_of("bonuses"), groups, apply, [FIRST_LINE_DECIDES])
