"""Notice when one setting would explain most findings of a kind at a table."""

import json
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.phrases import When, joined, say, term
from auditor.base.toml_files import toml_line
from auditor.base.vocabulary import table_key
from auditor.config.rules_in_words import setting_in_words
from auditor.game.built_in import KEYS_OF_VARIANTS, PRESETS, VARIANTS
from auditor.results.codes import code_named
from auditor.results.findings import EXPLAINED_BY
from auditor.results.report import RuleHint
from auditor.results.sums import counts

_FEWEST = 3
_LEAST_SHARE_OF_CASES = 0.2
_KIND = ["table", "code", "gaming_day"]

Followed = Mapping[tuple[str, str, str], int]
"""By rule, `table_key` and gaming day, the cases in which the rule in force was followed."""
Day = dict[str, Any]


def rule_hints(findings: pa.Table, followed: Followed) -> list[RuleHint]:
    """Return a hint for each table and code whose findings another setting would mostly explain.

    A table that deals another game gets one hint for all that this explains.
    """
    if not len(_explained(findings)):
        return []
    findings = findings.select([*_KIND, "time", EXPLAINED_BY])
    of_games = _other_games(findings, followed)
    spans = _spans(unexplained(findings, of_games), followed)
    hints: dict[tuple[str, str], RuleHint] = {}
    said = set()
    for key in sorted(spans, key=lambda key: (-_found(spans[key]), len(key[2]), key)):
        table, code, setting = key
        is_new = (table, code) not in hints and (table, setting) not in said
        is_new &= not any(
            _is_part_of(setting, hint) for hint in of_games if (hint.table or "") == table
        )
        if is_new and _found(spans[key]) >= _FEWEST and not _game_of(setting):
            hints[table, code] = _hint(spans[key], code, followed)
            said.add((table, setting))
    return sorted([*of_games, *hints.values()], key=lambda hint: (hint.table or "", hint.code))


def _spans(findings: pa.Table, followed: Followed) -> dict[tuple[str, str, str], list[Day]]:
    """Return by table, code and setting the days on which that setting explains many findings.

    Each day is judged alone, so that a year of honest slips cannot hide one bad day.
    """
    kinds = findings.group_by(_KIND, use_threads=False).aggregate([([], "count_all")])
    of_kind = {tuple(row[key] for key in _KIND): row["count_all"] for row in kinds.to_pylist()}
    groups = _explained(findings).group_by([*_KIND, "setting"], use_threads=False)
    spans: dict[tuple[str, str, str], list[Day]] = {}
    for day in groups.aggregate([([], "count_all"), ("time", "min"), ("time", "max")]).to_pylist():
        day["of_kind"] = of_kind[tuple(day[key] for key in _KIND)]
        spans.setdefault((day["table"] or "", day["code"], day["setting"]), []).append(day)
    return {key: _bad_days(days, followed) for key, days in spans.items()}


def _other_games(findings: pa.Table, followed: Followed) -> list[RuleHint]:
    """Return a hint for each table at which a variant's preset explains more than any one key."""
    explained = _explained(findings)
    if not any(map(_game_of, explained["setting"].unique().to_pylist())):
        return []
    of_any_code = findings.set_column(_KIND.index("code"), "code", pa.repeat("", len(findings)))
    spans = _spans(of_any_code, followed)
    best: dict[str, tuple[str, list[Day]]] = {}
    # Of settings that explain as many, a single key is the simpler explanation.
    for key in sorted(spans, key=lambda key: (-_found(spans[key]), bool(_game_of(key[2])), key)):
        best.setdefault(key[0], (key[2], spans[key]))
    hints = []
    for table, (setting, days) in best.items():
        if _game_of(setting) and _found(days) >= _FEWEST:
            at_table = explained.filter(_is_at(table))
            own = at_table.filter(pc.field("setting") == setting)
            if _needs_the_game(own, at_table):
                codes = counts(own["code"])
                hints.append(_hint(days, max(sorted(codes), key=codes.__getitem__), followed))
    return hints


def _needs_the_game(own: pa.Table, at_table: pa.Table) -> bool:
    """Return whether a preset explains some findings that no key of classic blackjack does."""
    settings = at_table["setting"].unique().to_pylist()
    classic = [
        each for each in settings if not {"extends", *KEYS_OF_VARIANTS} & json.loads(each).keys()
    ]
    anyway = at_table.filter(pc.is_in(at_table["setting"], pa.array(classic, pa.string())))
    return len(np.setdiff1d(own["finding"].to_numpy(), anyway["finding"].to_numpy())) > 1


def _is_part_of(setting: str, game: RuleHint) -> bool:
    preset = PRESETS[game.setting["extends"]]
    return all(preset.get(key) == value for key, value in json.loads(setting).items())


def _game_of(setting: str) -> str | None:
    preset: str | None = json.loads(setting).get("extends")
    return preset


def _is_at(table: str | None) -> pc.Expression:
    return pc.field("table") == table if table else pc.field("table").is_null()


def unexplained(findings: pa.Table, hints: Sequence[RuleHint]) -> pa.Table:
    """Return the findings that no hint explains, so that wrong rules raise no lead on a dealer."""
    if not hints:
        return findings
    explained, keep = _explained(findings), np.ones(len(findings), np.bool_)
    for hint in hints:
        covered = explained.filter(
            _is_at(hint.table) & (pc.field("setting") == json.dumps(hint.setting))
        )
        keep[covered["finding"].to_numpy()] = False
    return findings.filter(keep)


def _explained(findings: pa.Table) -> pa.Table:
    """Return a row for each pair of a finding and a setting that would explain it."""
    lists = findings[EXPLAINED_BY].combine_chunks()
    rows = pc.list_parent_indices(lists)
    own = findings.select([*_KIND, "time"]).take(rows)
    return own.append_column("setting", lists.flatten()).append_column("finding", rows)


def _bad_days(days: list[Day], followed: Followed) -> list[Day]:
    """Return the days on which a wrong rule is widespread, and adjacent ones it may reach."""

    def number(day: Day) -> int:
        return date.fromisoformat(day["gaming_day"]).toordinal() if day["gaming_day"] else 0

    bad = {
        number(day) + step for day in days if _is_widespread(day, followed) for step in (-1, 0, 1)
    }
    return [day for day in days if number(day) in bad]


def _is_widespread(day: Day, followed: Followed) -> bool:
    """Return whether the setting explains enough of a day's cases to suggest another rule.

    A few blackjacks paid 1:1 among hundreds paid 3:2 are only slips.
    """
    place = table_key(day["table"] or ""), day["gaming_day"] or ""
    against = sum(followed.get((rule, *place), 0) for rule in _rules_in(day["setting"]))
    found: int = day["count_all"]
    common = found >= max(2, _LEAST_SHARE_OF_CASES * (found + against)) or not against
    return common and 2 * found > day["of_kind"]


def _rules_in(setting: str) -> set[str]:
    """Return the rules that a setting would change, as the tallies name them."""
    if preset := _game_of(setting):
        return VARIANTS[preset]
    return {key.rpartition(".")[0] or key for key in json.loads(setting)}


def _found(days: Sequence[Day]) -> int:
    return sum(day["count_all"] for day in days)


def _changed_on(days: Sequence[Day], followed: Followed) -> str | None:
    """Return the first of some bad days, if the rule in force was followed only up to then."""
    first = min(day["gaming_day"] or "" for day in days)
    rules, table = _rules_in(days[0]["setting"]), table_key(days[0]["table"] or "")
    kept = sorted(day for rule, at, day in followed if rule in rules and at == table and day)
    return first if kept and kept[0] < first and kept[-1] <= first else None


def _hint(days: Sequence[Day], code: str, followed: Followed) -> RuleHint:
    table, setting = days[0]["table"], json.loads(days[0]["setting"])
    times = sorted(filter(None, (day[end] for day in days for end in ("time_min", "time_max"))))
    where = [say("table {name}", name=table)] if table else []
    if times:
        where.append(joined([When(times[0]), When(times[-1])], " – "))
    facts = {
        "setting": term(
            ", ".join(toml_line(*each) for each in setting.items()), setting_in_words(setting)
        ),
        "found": _found(days),
        "all": sum(day["of_kind"] for day in days),
        "where": joined([" (", joined(where, ", "), ")"], "") if where else "",
    }
    message = say(
        "{setting} would explain {found} of the {all} {code} findings{where}. Either the rules in "
        "force are not this table's, or the table was dealt by the wrong rule.",
        code=code_named(code).as_term,
        **facts,
    )
    if "extends" in setting:
        message = say(
            "This table seems to deal another game: {setting} would explain {found} of its {all} "
            "findings{where}.",
            **facts,
        ).with_flag("`bj-audit rules infer` prints the keys that fit best.")
    if day := _changed_on(days, followed):
        advice = say("If the rule changed, say so under [[changes]], with from = {day}.", day=day)
        advice = advice.on_pages(
            "If the rule changed, add a dated change from {date} to the house rules.",
            date=When(day),
        )
        message = joined([message, advice])
    return RuleHint(
        table=table,
        code=code,
        setting=setting,
        explained=_found(days),
        first=min(times, default=None),
        last=max(times, default=None),
        message=message,
    )
