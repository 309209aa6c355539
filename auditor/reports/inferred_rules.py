"""Write inferred rules as a rules file, with the evidence for each key as a comment."""

import textwrap
import tomllib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from auditor.base.phrases import Language, Phrase, joined, say
from auditor.base.safe import for_console
from auditor.base.toml_files import toml_value
from auditor.game.rulebook import Rulebook
from auditor.game.rules import Rules, flat_settings
from auditor.game.side_bets import BUILT_IN_ODDS
from auditor.game.values import UNSET
from auditor.reports.rules_files import in_full, section
from auditor.results.audit import Inferred, Trial

_NEVER_DECIDED = ("min_bet", "max_bet", "max_box", "bet_step")
_GO_WITH_ANOTHER = ("chip", "three_sevens_pays")


def inferred_rules_file(inferred: Inferred, language: Language) -> str:
    """Return the text of a rules file, with a section for each table whose rules differ."""
    settings = {table: flat_settings(rules) for table, rules in inferred.rules.items()}
    house, start = _house(settings, inferred.hands), inferred.start
    # The log says nothing of the other tables in the rules, which stay as they are.
    settings = {table: flat_settings(rules) for table, rules in start.tables.items()} | settings
    trials = defaultdict(list, inferred.trials)
    lines: list[Phrase | str] = [
        say(
            "The rules that best explain {hands} of the log's {all} hands. Findings under them: "
            "{findings}. A log shows how the tables were dealt, not how they should be: check "
            "each key against the house rules.",
            hands=inferred.hands.total(),
            all=inferred.hands_in_log,
            findings=inferred.findings.total(),
        )
    ]
    defaults = flat_settings(Rules())
    for key, value in house.items():
        if key in _NEVER_DECIDED and value is None:
            continue
        if key in BUILT_IN_ODDS and value == defaults.get(key):
            continue
        tables = [table for table, own in settings.items() if own.get(key) == value]
        lines += _key(key, value, [trial for table in tables for trial in trials[table]])
    lines += [
        "",
        say(
            "UNDECIDED: {keys}, and any side bet odds that are not listed.",
            keys=", ".join(_NEVER_DECIDED),
        ),
    ]
    changes = list(start.written.get("changes", ()))
    for table, own in sorted(settings.items()):
        apart = _keys_that_change_apart(start, table)
        differing = {k: value for k, value in own.items() if value != house.get(k) or k in apart}
        if differing:
            lines += ["", f"[tables.{toml_value(table)}]"]
            for key, value in differing.items():
                lines += _key(key, value, trials[table])
            changes += _changes_of_the_house_for(start, table, differing)
    lines += [line for change in changes for line in section("[[changes]]", change)]
    return "".join(f"{text}\n" for line in lines for text in _as_text(line, language))


def _keys_that_change_apart(start: Rulebook, table: str) -> set[str]:
    """Return the keys in which a change for the house does not reach a table."""
    own = {change.since: flat_settings(change.rules) for change in start.changes_at(table)}
    return {
        key
        for change in start.changes_at(None)
        for key, value in flat_settings(change.rules).items()
        if key.partition(".")[0] in change.keys and own[change.since].get(key) != value
    }


def _changes_of_the_house_for(
    start: Rulebook, table: str, written: Collection[str]
) -> Iterator[dict[str, Any]]:
    """Yield the house's changes again, for the keys with which a table would now shut them out."""
    before, of_house = flat_settings(start.at(table)), start.changes_at(None)
    for change in start.changes_at(table):
        now = flat_settings(change.rules)
        keys = {key for each in of_house if each.since == change.since for key in each.keys}
        # Bonuses add up, so the house's reach a table whatever it writes.
        reached = (key for key in written if key.partition(".")[0] in keys - {"bonuses"})
        if own := {key: now[key] for key in reached if now.get(key) != before.get(key)}:
            yield {"from": change.since, "table": table} | tomllib.loads(
                "\n".join(in_full(key, UNSET if own[key] is None else own[key]) for key in own)
            )
        before = now


def _house(settings: dict[str, dict[str, Any]], hands: Counter[str]) -> dict[str, Any]:
    """Return for each key that all tables have the value under which most hands were played."""
    tables, house = sorted(settings), {}
    for key in settings[tables[0]]:
        if all(key in own for own in settings.values()):
            values = [settings[table][key] for table in tables]
            votes: Counter[int] = Counter()
            for table, value in zip(tables, values, strict=True):
                votes[values.index(value)] += hands[table]
            # A limit that only some tables have is theirs, and no rule of the house.
            house[key] = None if None in values else values[votes.most_common(1)[0][0]]
            # A table's bonuses and lines do not simply replace the house's, so each states its own.
            if len(votes) > 1 and key.endswith(("bonuses", ".lines")):
                del house[key]
    return house


def _key(key: str, value: Any, trials: Sequence[Trial]) -> Iterator[Phrase | str]:
    if key not in _GO_WITH_ANOTHER:
        yield ""
        yield _evidence(key, trials)
    yield in_full(key, UNSET if value is None else value)


def _evidence(key: str, trials: Sequence[Trial]) -> Phrase:
    more: Counter[str] = Counter()
    for trial in trials:
        if key == next(iter(trial.setting)):
            more[" / ".join(map(toml_value, trial.setting.values()))] += trial.more_findings
    against = [f"{other} ({n:+})" for other, n in more.items() if n]
    sentences = []
    if as_good := [other for other, n in more.items() if not n]:
        sentences.append(
            say("UNDECIDED: {values} would fit the log as well.", values=", ".join(as_good))
        )
    if against:
        sentences.append(say("Findings more or fewer with: {values}.", values=", ".join(against)))
    return joined(sentences or [say("UNDECIDED: no other value was tried.")])


def _as_text(line: Phrase | str, language: Language) -> list[str]:
    if isinstance(line, str):
        return [line]
    comment = for_console(language.word(line))
    return textwrap.wrap(
        comment, 80, initial_indent="# ", subsequent_indent="# ", break_on_hyphens=False
    )
