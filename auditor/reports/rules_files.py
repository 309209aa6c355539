"""Write house rules as the text of a rules file, be they given or inferred from a log."""

import textwrap
import tomllib
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterator, Mapping, Sequence
from typing import Any

from auditor.base.phrases import Language, Phrase, joined, say
from auditor.base.safe import for_console
from auditor.base.toml_files import toml_line, toml_value
from auditor.game.built_in import DEFAULT_PRESET, PRESETS
from auditor.game.pay_tables import BUILT_IN_ODDS
from auditor.game.rulebook import Rulebook, reset_by
from auditor.game.rules import Rules, flat_settings, flattened
from auditor.game.values import UNSET
from auditor.results.audit import Inferred, TriedSetting

_EXAMPLES: dict[str, Any] = {
    "charlie": 6,
    "min_bet": "5",
    "max_bet": "500",
    "max_box": "1000",
    "bet_step": "2.50",
    "bonuses": [{"name": "6-7-8", "is": "6 7 8", "pays": "3:2"}],
    "currencies": {"JPY": {"min_bet": "1000"}},
}
"""What a rules file shows as a comment where a key has no value."""
_NEVER_DECIDED = ("min_bet", "max_bet", "max_box", "bet_step", "count_tolerance")
_GO_WITH_ANOTHER = ("chip", "three_sevens_pays")


def rules_file(rulebook: Rulebook, language: Language) -> str:
    """Return the house's rules in full as a commented rules file, with its tables and changes."""
    sections = [
        *(
            (f"[tables.{toml_value(name)}]", own)
            for name, own in rulebook.written.get("tables", {}).items()
        ),
        *(("[[changes]]", own) for own in rulebook.written.get("changes", ())),
    ]
    settings, lines = flat_settings(rulebook.house), []
    preset = rulebook.written.get("extends", DEFAULT_PRESET)
    inherited = PRESETS[preset].keys() - rulebook.written.keys()
    # Another preset resets what the house only inherits, and would not once it is written out.
    if inherited - reset_by(DEFAULT_PRESET) and any("extends" in own for _, own in sections):
        lines.append(toml_line("extends", preset))
        settings = {key: settings[key] for key in settings if key not in {*inherited, "bonuses"}}
        settings |= {key: own for key, own in rulebook.written.items() if key == "bonuses"}
    lines += _commented_keys(settings, rulebook.written if lines else (), language)
    for header, own in sections:
        lines += section(header, own)
    return "\n".join(lines).lstrip() + "\n"


def section(header: str, keys: Mapping[str, Any]) -> list[str]:
    """Return the lines of one section of a rules file."""
    return ["", header, *(in_full(*each) for each in flattened(keys).items())]


def _commented_keys(
    settings: Mapping[str, Any], cleared: Container[str], language: Language
) -> Iterator[str]:
    described = Rules.model_json_schema()["properties"]
    for key, field in Rules.model_fields.items():
        choices = " | ".join(map(toml_value, described[key].get("enum", ())))
        yield ""
        for comment in (language.word(Phrase(field.description or "", {})), choices):
            yield from textwrap.wrap(comment, 80, initial_indent="# ", subsequent_indent="# ")
        own = {name: value for name, value in settings.items() if name.partition(".")[0] == key}
        if key in _EXAMPLES and not any(own.values()) and not (own and key in cleared):
            yield from (
                f"# {toml_line(*each)}" for each in flattened({key: _EXAMPLES[key]}).items()
            )
        else:
            yield from (in_full(*each) for each in own.items())


def _is_pay_table(value: Any) -> bool:
    return isinstance(value, list | tuple) and bool(value) and isinstance(value[0], Mapping)


def in_full(key: str, value: Any) -> str:
    """Write one setting as TOML, with each line of a pay table on a line of its own."""
    if not _is_pay_table(value):
        return toml_line(key, value)
    return "\n".join([f"{key} = [", *(f"  {toml_value(line)}," for line in value), "]"])


def in_brief(key: str, value: Any) -> str:
    """Write one setting on one line, with a pay table as the names and odds of its lines."""
    if not (_is_pay_table(value) and all("name" in line for line in value)):
        return toml_line(key, value)
    lines = "; ".join(f"{line['name']} {line['pays']}" for line in value)
    return f"{key} = [{lines}]"


def inferred_rules_file(inferred: Inferred, language: Language) -> str:
    """Return the text of a rules file, with a section for each table whose rules differ."""
    settings = {table: flat_settings(rules) for table, rules in inferred.rules.items()}
    house, start = _most_played(settings, inferred.hands), inferred.start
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


def _most_played(settings: dict[str, dict[str, Any]], hands: Counter[str]) -> dict[str, Any]:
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


def _key(key: str, value: Any, trials: Sequence[TriedSetting]) -> Iterator[Phrase | str]:
    if key not in _GO_WITH_ANOTHER:
        yield ""
        yield _evidence(key, trials)
    yield in_full(key, UNSET if value is None else value)


def _evidence(key: str, trials: Sequence[TriedSetting]) -> Phrase:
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
