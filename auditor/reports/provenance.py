"""Describe a run: what was read, how and under which rules, and what was not checked."""

from collections.abc import Callable, Iterator, Mapping

from auditor.base.columns import grouped
from auditor.base.errors import said_once
from auditor.base.phrases import (
    Language,
    Phrase,
    When,
    Worded,
    added_up,
    count,
    joined,
    quoted,
    say,
    without_counts,
)
from auditor.base.toml_files import toml_line
from auditor.base.vocabulary import BASES
from auditor.config.rules_in_words import where_and_when
from auditor.game.rules import Rules, changed_settings, flat_settings
from auditor.reports.document import Remarks, Verbatim, remarks
from auditor.reports.rules_files import in_brief, rules_file
from auditor.reports.wording import (
    LABELS,
    findings_counted,
    lead,
    money_line,
    note_in_words,
    privacy_notes,
    some,
)
from auditor.results.audit import log_name
from auditor.results.codes import code_named
from auditor.results.report import Head, NotChecked, Note, Pattern, Reading, Skipped

_SKIPPED = {
    "title": say("titles or remarks"),
    "empty": say("empty"),
    "repeated-header": say("the header again"),
    "totals": say("totals"),
    "units": say("units"),
}
_CONTAINERS: dict[str, Phrase | str] = {
    "workbook": say("workbook"),
    "text": say("text"),
    "sqlite": "SQLite",
}
LEADS, NOT_CHECKED = say("Leads for a video review"), say("Not checked")
_LINES_SHOWN = 8
_MOST_LISTED = 50
_IDS_SHOWN = 4
_LONGEST_QUERY = 40  # A query of more lines would push the findings off the screen.


def sections(head: Head, with_reading: bool = True, in_brief: bool = False) -> Iterator[Remarks]:
    """Yield the remarks on a run. In brief, they tell only what was guessed about its files."""
    return remarks(
        (say("Are these the right rules?"), (hint.message for hint in head.rule_hints)),
        (LEADS, map(_short_lead if in_brief else _lead, head.patterns)),
        (NOT_CHECKED, [*not_checked(head, in_brief), *(skipped_files(head) if in_brief else ())]),
        (say("Notes"), _notes(head)),
        (say("Read"), _guesses(head) if in_brief else reading(head) if with_reading else ()),
    )


def _guesses(head: Head) -> Iterator[Phrase]:
    logs = ((file.file, log) for file in head.inputs for log in file.logs)
    return said_once((log_name(file, log.sheet), note) for file, log in logs for note in log.notes)


def _short_lead(pattern: Pattern) -> Phrase:
    people = {"dealer": pattern.dealer, "player": pattern.player}
    named = (LABELS[role].filled({"name": name}) for role, name in people.items() if name)
    found = findings_counted(len(pattern.finding_ids))
    return joined([joined(named, ", "), ": ", found, ". ", *map(money_line, pattern.money[:1])], "")


def _lead(pattern: Pattern) -> Phrase:
    ids = say("Findings: {ids}", ids=some(pattern.finding_ids, _IDS_SHOWN))
    return joined([lead(pattern), ids])


def quoted_ids(pattern: Pattern) -> list[str]:
    """Return the few ids of a lead's findings that the reports quote."""
    return pattern.finding_ids[:_IDS_SHOWN]


def _notes(head: Head) -> Iterator[Phrase | str]:
    yield from head.notes
    yield from privacy_notes(head)
    if head.config:
        defaults = say("Defaults for the flags came from {file}.", file=head.config.file)
        yield defaults.on_pages("The house's settings apply, as the evidence lists them.")
    yield from changed_logs(head)
    yield from _overruled_notes(head)
    for note in head.unmatched_reviews[:_MOST_LISTED]:
        yield say(
            "The review entry {id} ({file}:{line}) matches no finding.",
            id=note.id,
            file=note.file,
            line=str(note.line),
        )
    if more := head.unmatched_reviews[_MOST_LISTED:]:
        yield say("Further entries that match none, listed in the JSON report: {n}.", n=len(more))


def changed_logs(head: Head) -> Iterator[Phrase]:
    """Yield a warning for each log that has changed since an earlier report."""
    for each in head.changed_logs:
        yield say(
            "{file} has changed since an earlier report of this name, which gave its checksum as "
            "{sha256}.",
            file=each.file,
            sha256=each.sha256,
        )


def _overruled_notes(head: Head) -> Iterator[Phrase]:
    """Yield a sentence for each overruled review note, up to a limit, and count the rest."""
    for each in head.overruled_reviews[:_MOST_LISTED]:
        yield say(
            "On {id}, the note {note} is overruled by the note {by}.",
            id=each.note.id,
            note=_quote(each.note),
            by=_quote(each.by),
        )
    if more := head.overruled_reviews[_MOST_LISTED:]:
        yield say(
            "Further overruled notes, listed in the CSV, Excel and JSON reports: {n}.", n=len(more)
        )


def _quote(note: Note) -> Phrase:
    return joined(['"', note_in_words(note.model_dump()), f'" ({note.file}:{note.line})'], "")


def caveats(head: Head) -> list[Phrase]:
    """Return what even the briefest report must say beside its verdict."""
    return [*not_checked(head), *skipped_input(head), *changed_logs(head), *_overruled_notes(head)]


def skipped_input(head: Head) -> Iterator[Phrase]:
    """Yield the skipped rows and reading notes of each log, then the skipped sheets and files."""
    for file in head.inputs:
        for log in file.logs:
            if log.skipped or log.notes:
                yield joined([f"{log_name(file.file, log.sheet)}:", *_skipped_and_noted(log)])
    yield from skipped_files(head)


def reading(head: Head) -> Iterator[Phrase]:
    """Yield how each log was read, up to a limit, then the skipped sheets and files."""
    logs = [(file.file, log) for file in head.inputs for log in file.logs]
    # Logs with notes come first, so that cutting a long list hides no warning.
    for file, log in sorted(logs, key=lambda each: not each[1].notes)[:_MOST_LISTED]:
        name = log_name(file, log.sheet)
        yield joined([f"{name}:", _how_read(log), *_ignored(log), *_skipped_and_noted(log)])
    if more := logs[_MOST_LISTED:]:
        yield say("Further logs, listed in the JSON report: {n}.", n=len(more))
    yield from skipped_files(head)


def evidence(
    head: Head, in_full: bool = True, with_rule_keys: bool = True
) -> Iterator[tuple[Phrase | str, Phrase | str]]:
    """Yield the names and values that are needed to repeat the audit with the same result.

    A report that states the rules in words needs only their source here, and not their keys.
    """
    yield say("Tool"), f"{head.tool.name} {head.tool.version}"
    files = [(file.file, file.sha256) for file in head.inputs]
    files += [(file.file, file.sha256) for file in head.review_files]
    for name, sha256 in files if in_full else files[:_MOST_LISTED]:
        yield name, f"SHA-256 {sha256 or '-'}"
    yield from earlier_checksums(head)
    if head.unreadable_files and in_full:
        yield say("Not audited"), ", ".join(each.file for each in head.unreadable_files)
    yield from _rules(head, in_full) if with_rule_keys else [(say("Rules"), head.rules.source)]
    if head.config:
        yield head.config.file, _settings(head.config.settings)
    if in_full:
        yield say("Checks switched off"), ", ".join(head.switched_off) or say("none")
        yield (
            say("Gaps in round numbers"),
            say("checked") if head.gaps_checked else say("not checked"),
        )
    if in_full or head.gaming_days.timezone:
        yield say("Gaming days"), _gaming_days(head)


def _rules(head: Head, in_full: bool) -> Iterator[tuple[Phrase, Phrase | str]]:
    house = head.rules.house
    settings = flat_settings(house) if in_full else changed_settings(house, Rules())
    write = toml_line if in_full else in_brief
    yield say("Rules"), joined(filter(None, [head.rules.source, _settings(settings, write)]), ": ")
    for table, since, rules, before in head.rules.departures():
        yield where_and_when(table, since), _settings(changed_settings(rules, before), write)


def rule_keys(head: Head) -> list[str]:
    """Return the lines of a rules file that holds the audit's rules, without its comments."""
    lines = rules_file(head.rules, Language.ENGLISH).split("\n")
    return [line for line in lines if line and not line.startswith("#")]


def earlier_checksums(head: Head) -> Iterator[tuple[str, Phrase]]:
    """Yield the name of each changed log with the checksum that an earlier report gave it."""
    for each in head.changed_logs:
        yield each.file, say("earlier SHA-256 {sha256}", sha256=each.sha256)


def evidence_parts(head: Head, in_full: bool = True) -> Iterator[Remarks | Verbatim]:
    """Yield the evidence with each name before its value, and then the queries."""
    yield Remarks(say("Evidence"), [joined(each, ": ") for each in evidence(head, in_full)])
    for query in queries(head):
        elsewhere = say(
            "It has {n} lines. Every report file holds it, and so does check --all.",
            n=len(query.lines),
        )
        fits = in_full or len(query.lines) <= _LONGEST_QUERY
        yield query if fits else Remarks(query.title, [elsewhere])


def queries(head: Head) -> list[Verbatim]:
    """Return each query that a log was read through."""
    mappings = (log.mapping or {} for file in head.inputs for log in file.logs)
    distinct = dict.fromkeys(each["query"].strip() for each in mappings if "query" in each)
    return [Verbatim(say("Query"), query) for query in distinct]


def _settings(
    settings: Mapping[str, object], write: Callable[[str, object], str] = toml_line
) -> str:
    return ", ".join(write(key, value) for key, value in settings.items() if value is not None)


def _gaming_days(head: Head) -> Phrase:
    days = head.gaming_days
    first, last = (When(day.isoformat()) if day else "…" for day in (days.first, days.last))
    span = joined([first, last], " – ") if days.first or days.last else say("all")
    turning = say("{span}, turning at {hour}:00", span=span, hour=f"{days.day_starts:02d}")
    return joined([turning, days.timezone]) if days.timezone else turning


def not_checked(head: Head, in_brief: bool = False) -> Iterator[Phrase]:
    """Yield each reason why something was not checked, naming the logs unless it holds for all."""
    unreadable = head.unreadable_files
    if in_brief and unreadable:
        # The command's error gives the reasons.
        yield joined([say("Not audited"), some([each.file for each in unreadable], 3)], ": ")
    else:
        # A reason may end in a mapping of several lines. The error message keeps the line breaks.
        yield from said_once((each.file, _on_one_line(each.reason)) for each in unreadable)
    alike: dict[str, list[NotChecked]] = {}
    for omission in head.not_checked:
        alike.setdefault(without_counts(omission.phrase), []).append(omission)
    logs = sum(len(file.logs) for file in head.inputs)
    for omissions in alike.values():
        reason = added_up([each.phrase for each in omissions])
        names = list(dict.fromkeys(log_name(each.file, each.sheet) for each in omissions))
        is_of_all = len(names) == logs or omissions[0].check == "ledgers"
        yield reason if is_of_all else joined([reason, " (", some(names, 3), ")"], "")
    if outside := head.gaming_days.hands_outside:
        yield say("Hands outside the gaming days {days}: {n}.", days=_gaming_days(head), n=outside)
    if head.switched_off:
        yield say(
            "Switched off, which leaves out {findings}: {codes}.",
            findings=findings_counted(head.summary.left_out),
            codes=joined((code_named(each).as_term for each in head.switched_off), ", "),
        )


def _on_one_line(text: str) -> str:
    plain = Language.ENGLISH.show(text, plainly=True)
    return Worded.of(" ".join(text.split()), " ".join(plain.split()))


def _how_read(log: Reading) -> Phrase:
    """Return a sentence on a log's format, how it was read, and how many hands it has."""
    parts: list[Phrase | str] = [_CONTAINERS.get(log.container, log.container.upper())]
    if log.encoding and log.delimiter:
        delimiter = "tab" if log.delimiter == "\t" else quoted(log.delimiter)
        parts += [log.encoding, say("separator {delimiter}", delimiter=delimiter)]
    if log.events:
        parts.append(say("an event log"))
    if log.mapping is not None:
        parts.append(say("with a mapping"))
    if log.fill_down:
        parts.append(say("filled down"))
    if log.payout:
        parts.append(say("decimal comma") if log.decimal == "comma" else say("decimal point"))
        parts.append(say("payouts {basis}", basis=BASES[log.payout]))
    return joined([joined([*parts, count(log.hands, "{n} hand", "{n} hands")], ", "), "."], "")


def _ignored(log: Reading) -> Iterator[Phrase]:
    if log.ignored_columns:
        columns = some(list(map(quoted, log.ignored_columns)), 30)
        yield say("Columns ignored: {columns}.", columns=columns)


def _skipped_and_noted(log: Reading) -> list[Phrase | str]:
    return [*map(_skipped, log.skipped), *log.notes]


def _skipped(rows: Skipped) -> Phrase:
    return count(
        rows.count,
        "Skipped as {kind}: line {lines}.",
        "Skipped as {kind}: {n} rows (lines {lines}).",
        kind=_SKIPPED[rows.kind],
        lines=some(list(map(str, rows.lines)), _LINES_SHOWN, rows.count),
    )


def skipped_files(head: Head) -> Iterator[Phrase]:
    """Yield a sentence on each file that was skipped, or that has skipped sheets."""
    for sheets, files in grouped(head.inputs, lambda file: tuple(file.skipped_sheets)).items():
        if sheets:
            names, listed = some([each.file for each in files], 3), ", ".join(map(quoted, sheets))
            yield say("Sheets of {file} not audited: {sheets}.", file=names, sheets=listed)
    for why, skipped in grouped(head.skipped_files, lambda each: each.reason).items():
        names = joined((each.file for each in skipped), ", ")
        yield say("Skipped {file}: {reason}.", file=names, reason=why)
