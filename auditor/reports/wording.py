"""What every report for people says in the same words."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any

from auditor.logs.reading import Reading, Skipped
from auditor.phrases import Phrase, count, joined, quoted, say
from auditor.results import Head, Money, Summary
from auditor.rulebook import Rulebook, changed_settings, toml_line

_PLACE = {
    "table": say("table {name}"),
    "round": say("round {name}"),
    "dealer": say("dealer {name}"),
    "seat": say("seat {name}"),
    "player": say("player {name}"),
}
_SKIPPED = {
    "title": say("titles or remarks"),
    "empty": say("empty"),
    "repeated-header": say("the header again"),
    "totals": say("totals"),
}
_LINES_SHOWN = 8


def verdict(head: Head) -> Phrase:
    if not head.unreadable_files:
        return _verdict(head.summary)
    return count(
        len(head.unreadable_files),
        "INCOMPLETE: {n} file could not be audited. In the others: {verdict}",
        "INCOMPLETE: {n} files could not be audited. In the others: {verdict}",
        verdict=_verdict(head.summary),
    )


def _verdict(summary: Summary) -> Phrase:
    hands = count(summary.hands, "{n} hand", "{n} hands")
    errors = count(summary.errors, "{n} error", "{n} errors")
    warnings = count(summary.warnings, "{n} warning", "{n} warnings")
    if summary.errors:
        found = joined([errors, warnings][: 1 + bool(summary.warnings)], ", ")
        return say("ERRORS FOUND: {found} in {hands}.", found=found, hands=hands)
    if summary.warnings:
        return say("WARNINGS: {found} and no error in {hands}.", found=warnings, hands=hands)
    if summary.left_out:
        return say("NO FINDINGS of the selected kinds in {hands}.", hands=hands)
    return say("NO FINDINGS in {hands}.", hands=hands)


def money_line(money: Money) -> Phrase:
    return say(
        "Overpaid {overpaid}, underpaid {underpaid}.",
        overpaid=amount(money.overpaid, money.currency),
        underpaid=amount(money.underpaid, money.currency),
    )


def money_was_checked(head: Head) -> bool:
    return any(log.payout for file in head.inputs for log in file.logs)


def amount(value: Decimal, currency: str | None) -> Phrase:
    return joined([value, currency] if currency else [value])


def signed(difference: str, currency: str | None) -> Phrase:
    value = Decimal(difference)
    return joined(["+" if value > 0 else "", amount(value, currency)], "")


def coverage(summary: Summary) -> Phrase:
    return say(
        "{rounds}. Hands: {verified} verified, {flagged} flagged, {void} void, "
        "{unverified} unverified.",
        rounds=count(summary.rounds, "{n} round", "{n} rounds"),
        verified=summary.verified_hands,
        flagged=summary.flagged_hands,
        void=summary.void_hands,
        unverified=summary.unverified_hands,
    )


def place(finding: Mapping[str, Any]) -> Phrase:
    """When and where, as one would say it to find the video."""
    parts = [
        phrase.filled({"name": finding[key]}) for key, phrase in _PLACE.items() if finding[key]
    ]
    time = [finding["time"].replace("T", " ")] if finding["time"] else []
    return joined([*time, *parts], ", ")


def cards(finding: Mapping[str, Any]) -> Phrase | None:
    hand, dealer = finding["player_cards"], finding["dealer_cards"]
    if hand and finding["decisions"]:
        hand = f"{hand} ({finding['decisions']})"
    parts = [say("Hand: {cards}", cards=hand)] * bool(hand)
    parts += [say("Dealer: {cards}", cards=dealer)] * bool(dealer)
    return joined(parts, "   ") if parts else None


def listed_hand(hand: Mapping[str, Any]) -> Phrase:
    who = [say("line {line}", line=str(hand["line"]))]
    who += [_PLACE[key].filled({"name": hand[key]}) for key in ("seat", "player") if hand[key]]
    sums = {
        key: Decimal(hand[key]) for key in ("paid", "due", "least_due", "most_due") if hand[key]
    }
    parts: list[Phrase | str] = [*who, hand["player_cards"]]
    if "due" in sums:
        parts.append(say("paid {paid}, due {due}", **sums))
    elif "least_due" in sums:
        parts.append(say("paid {paid}, due between {least_due} and {most_due}", **sums))
    return joined(parts, ", ")


def not_checked(head: Head) -> Iterator[Phrase]:
    """Each reason once, with the files that it holds for unless it holds for all."""
    yield from (joined([f"{each.file}:", each.reason]) for each in head.unreadable_files)
    files: dict[str, list[str]] = {}
    for gap in head.not_checked:
        files.setdefault(gap.reason, []).append(log_name(gap.file, gap.sheet))
    logs = sum(len(file.logs) for file in head.inputs)
    for reason, names in files.items():
        yield joined([reason] if len(names) == logs else [reason, f"({some(names, 3)})"])
    if head.switched_off:
        yield say(
            "Switched off, which leaves out {findings}: {codes}.",
            findings=count(head.summary.left_out, "{n} finding", "{n} findings"),
            codes=", ".join(head.switched_off),
        )


def log_name(file: str, sheet: str | None) -> str:
    return f"{file}[{sheet}]" if sheet else file


def some(items: Sequence[object], most: int, total: int = 0) -> str:
    more = max(total, len(items)) > most
    return ", ".join(map(str, items[:most])) + (", …" if more else "")


def how_read(log: Reading) -> Phrase:
    parts: list[Phrase | str] = [log.container.upper()]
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
        parts.append(say("payouts {basis}", basis=log.payout))
    return joined([joined([*parts, count(log.hands, "{n} hand", "{n} hands")], ", "), "."], "")


def reading_notes(log: Reading) -> Iterator[Phrase]:
    if log.ignored_columns:
        columns = some(list(map(quoted, log.ignored_columns)), 30)
        yield say("Columns ignored: {columns}.", columns=columns)
    yield from map(_skipped, log.skipped)
    yield from (joined([note]) for note in log.notes)


def _skipped(rows: Skipped) -> Phrase:
    return count(
        rows.count,
        "Skipped as {kind}: line {lines}.",
        "Skipped as {kind}: {n} rows (lines {lines}).",
        kind=_SKIPPED[rows.kind],
        lines=some(rows.lines, _LINES_SHOWN, rows.count),
    )


def skipped(head: Head) -> Iterator[Phrase]:
    for file in head.inputs:
        if file.skipped_sheets:
            sheets = ", ".join(map(quoted, file.skipped_sheets))
            yield say("Sheets of {file} not audited: {sheets}.", file=file.file, sheets=sheets)
    for each in head.skipped_files:
        yield say("Skipped {file}: {reason}.", file=each.file, reason=each.reason)


def table_rules(rulebook: Rulebook) -> Iterator[Phrase]:
    for table, rules in rulebook.tables.items():
        if changes := changed_settings(rules, rulebook.house):
            settings = ", ".join(toml_line(key, value) for key, value in changes.items())
            yield say("Table {table}: {settings}", table=table, settings=settings)
