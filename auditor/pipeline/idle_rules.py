"""Point out the parts of the rules that had no effect on a run, since they may be mistakes."""

from collections.abc import Iterator

from auditor.base.phrases import Phrase, quoted, say
from auditor.base.table_names import table_key
from auditor.game.built_in import AT_EVERY_TABLE
from auditor.game.card_tests import Tests
from auditor.game.rulebook import Rulebook
from auditor.game.rules import Rules
from auditor.pipeline.tally import Tally


def notes_on_rules(rulebook: Rulebook, tally: Tally) -> Iterator[Phrase]:
    """Yield a note on each name in the rules that no log holds, and each key without effect."""
    all_rules = rulebook.all_rules()
    logged = set(map(table_key, tally.by_table))
    if unseen := sorted(name for name in rulebook.tables if table_key(name) not in logged):
        yield say(
            "The rules name tables that no log holds: {tables}. Check their spelling.",
            tables=", ".join(map(quoted, unseen)),
        )
    if rulebook.tables and tally.by_table[""]:
        yield say("Some rows name no table, and were judged by the rules of the house.")
    named = {currency for rules in all_rules for currency in rules.currencies}
    if (unseen := sorted(named - tally.currencies.keys())) and tally.currencies.keys() - named:
        yield say(
            "The rules name currencies that no log holds: {currencies}. Check their spelling.",
            currencies=", ".join(map(quoted, unseen)),
        )
    if unseen := sorted(rulebook.side_bet_titles().keys() - {*tally.side_bets, *AT_EVERY_TABLE}):
        yield say(
            "The rules name side bets that no log holds: {names}. If they were played, call their "
            "columns side_NAME and side_NAME_payout.",
            names=", ".join(unseen),
        )
    chips = {rules.chip for rules in all_rules} - {Rules().chip}
    if chips - {rules.chip for rules in all_rules if rules.rounding != "exact"}:
        yield say('The rules set chip, which has no effect unless rounding is "down" or "up".')
    if any(map(_overrides_blackjack_pays, all_rules)):
        yield say(
            "The rules set blackjack_pays, but a line of bonuses pays every blackjack otherwise. "
            "To change that, put a line with blackjack = true before it."
        )


def _overrides_blackjack_pays(rules: Rules) -> bool:
    lines = (line for line in rules.bonuses if line.blackjack and line.wins != "on-top")
    for_all = next((line for line in lines if line.tests == Tests() and not line.condition), None)
    return bool(for_all and rules.blackjack_pays not in (for_all.pays, Rules().blackjack_pays))
