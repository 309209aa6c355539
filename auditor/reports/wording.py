"""Build the sentences and labels that all reports for human readers share."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from pathlib import PurePath
from typing import Any

from auditor.base.phrases import Phrase, When, count, joined, say
from auditor.base.vocabulary import DECISIONS, Decision
from auditor.reports.document import ReportTable
from auditor.results.analysis import AnalysisReport
from auditor.results.audit import log_name
from auditor.results.casebook import STATUS_WORDS, CaseStatus, Owed, PeriodReport
from auditor.results.codes import Code, Severity
from auditor.results.report import Head, Money, Pattern, ReviewStatus, Scorecard, Summary

LABELS = {
    "table": say("table {name}"),
    "round": say("round {name}"),
    "dealer": say("dealer {name}"),
    "seat": say("seat {name}"),
    "player": say("player {name}"),
}
NO_SUMS = say("No sums were checked, only results.")
SEVERITIES = {Severity.ERROR: say("error"), Severity.WARNING: say("warning")}
STATUSES = {status: STATUS_WORDS[CaseStatus(status)] for status in ReviewStatus}
_CLOSED = say("Accepted or corrected")
SUM_TITLES = {
    None: say("Still open"),
    ReviewStatus.ACCEPTED: _CLOSED,
    ReviewStatus.CORRECTED: _CLOSED,
    ReviewStatus.LOG_ERROR: say("Log errors"),
}
"""The sums of findings with each review status go under this title."""
SIDES = (say("Overpaid"), say("Underpaid"), say("Currency"))
RATES = (say("Hands"), say("Errors"), say("Per 1,000"), say("95% interval"))
SCORECARDS = {
    "dealer": say("By dealer"),
    "table": say("By table"),
    "shift": say("By shift"),
    "gaming_day": say("By gaming day"),
}
_MOST_PLAYERS = 30


def verdict(head: Head) -> Phrase:
    """Return the report's headline, which says what was found in how many hands."""
    if not head.unreadable_files:
        return _verdict(head.summary)
    return count(
        len(head.unreadable_files),
        "INCOMPLETE: {n} file could not be audited. In the others: {verdict}",
        "INCOMPLETE: {n} files could not be audited. In the others: {verdict}",
        verdict=_verdict(head.summary),
    )


def _verdict(summary: Summary) -> Phrase:
    verdict = _what_was_found(summary)
    if any(each.code == Code.LOG_CHANGED for each in summary.by_code):
        verdict = say(
            "LOG CHANGED: it differs from the casebook's copy. {verdict}", verdict=verdict
        )
    if summary.unverified_bets:
        verdict = count(
            summary.unverified_bets,
            "{verdict} {n} bet is UNVERIFIED.",
            "{verdict} {n} bets are UNVERIFIED.",
            verdict=verdict,
        )
    if summary.open_cases is None:
        return verdict
    return count(
        summary.open_cases,
        "{verdict} {n} case of these gaming days is open.",
        "{verdict} {n} cases of these gaming days are open.",
        verdict=verdict,
    )


def _what_was_found(summary: Summary) -> Phrase:
    hands = count(summary.hands, "{n} hand", "{n} hands")
    errors = count(summary.errors, "{n} error", "{n} errors")
    warnings = count(summary.warnings, "{n} warning", "{n} warnings")
    if summary.errors:
        found = joined([errors, warnings] if summary.warnings else [errors], ", ")
        return say("ERRORS FOUND: {found} in {hands}.", found=found, hands=hands)
    if summary.warnings:
        return say("WARNINGS: {found} and no error in {hands}.", found=warnings, hands=hands)
    if not summary.hands:
        return say("NOTHING COMPARED: there is no log of these gaming days yet.")
    if summary.reviewed:
        return say("NOTHING OPEN: every finding in {hands} has been reviewed.", hands=hands)
    if summary.left_out:
        return say("NO FINDINGS of the selected kinds in {hands}.", hands=hands)
    return say("NO FINDINGS in {hands}.", hands=hands)


def tone(head: Head) -> str:
    """Return "error", "warning" or "clean", which decides the colour of the verdict."""
    if head.summary.errors or head.unreadable_files:
        return "error"
    is_left = head.summary.warnings or head.summary.unverified_bets or head.summary.open_cases
    return "warning" if is_left or not head.summary.hands else "clean"


def subject(head: Head) -> Phrase:
    """Return the span of gaming days and the first few names of the audited files."""
    days = [card.name for card in head.scorecards.gaming_day]
    span = [joined(map(When, dict.fromkeys([days[0], days[-1]])), " – ")] if days else []
    return joined([*span, some([PurePath(file.file).name for file in head.inputs], 3)], " · ")


def money_lines(head: Head) -> list[Phrase]:
    """Return the lines on open and reviewed sums, or a note that no sums were checked."""
    if not money_was_checked(head):
        return [NO_SUMS] if head.summary.hands else []
    still_open = list(map(money_line, head.summary.money)) if head.summary.findings else []
    return still_open + list(reviewed_lines(head))


def reviewed_lines(head: Head) -> Iterator[Phrase]:
    """Yield how many findings have been reviewed, and their sums."""
    if reviewed := head.summary.reviewed:
        yield count(
            reviewed,
            "{n} finding has been reviewed, and is not in the open sums.",
            "{n} findings have been reviewed, and are not in the open sums.",
        )
    for title, money in sums(head)[len(head.summary.money) :]:
        yield joined([title, money_line(money)], ": ")


def sums(head: Head) -> list[tuple[Phrase, Money]]:
    """Return the open, closed and log-error sums with their titles, if money was checked."""
    kinds = (
        (SUM_TITLES[None], head.summary.money),
        (_CLOSED, head.summary.closed_money),
        (SUM_TITLES[ReviewStatus.LOG_ERROR], head.summary.log_error_money),
    )
    return [(title, money) for title, each in kinds for money in each if money_was_checked(head)]


def owed_table(debts: Iterable[Owed]) -> ReportTable:
    """Return what each player is still owed."""
    rows = [
        [creditors(debt), debt.amount, debt.currency or "", ", ".join(debt.ids)] for debt in debts
    ]
    return ReportTable([say("Still owed to"), say("Amount"), say("Currency"), say("Cases")], rows)


def creditors(debt: Owed) -> Phrase | str:
    """Return the players to whom a sum is owed."""
    return ", ".join(debt.players) or say("players with no name")


def money_table(
    headings: Sequence[Phrase], entries: Iterable[tuple[Sequence[object], Sequence[Money]]]
) -> ReportTable:
    """Return a table in which the cells of each entry are followed by its sums."""
    return ReportTable(
        [*headings, *SIDES], [row for entry in entries for row in with_money(*entry)]
    )


def with_money(cells: Sequence[object], money: Sequence[Money]) -> Iterator[list[object]]:
    """Yield the cells followed by the sums, with a further row for each further currency."""
    if not money:
        yield [*cells, None, None, None]
    for each in money:
        yield [*cells, each.overpaid, each.underpaid, each.currency]
        cells = [None] * len(cells)


def money_line(money: Money) -> Phrase:
    """Return a sentence with the overpaid and underpaid sums of one currency."""
    return overpaid_and_underpaid(
        amount(money.overpaid, money.currency), amount(money.underpaid, money.currency)
    )


def overpaid_and_underpaid(overpaid: object, underpaid: object) -> Phrase:
    """Return the sentence that gives two sums, which are never netted."""
    return say(
        "Overpaid {overpaid}, underpaid {underpaid}.", overpaid=overpaid, underpaid=underpaid
    )


def money_was_checked(head: Head) -> bool:
    """Return whether the payouts of any log were checked."""
    return any(log.payout for file in head.inputs for log in file.logs)


def amount(value: Decimal, currency: str | None) -> Phrase:
    """Return an amount with its currency, if it has one."""
    return joined([value, currency] if currency else [value])


def signed(difference: str, currency: str | None) -> Phrase:
    """Return a difference with its currency, and with a plus sign if it is positive."""
    value = Decimal(difference)
    return joined(["+" if value > 0 else "", amount(value, currency)], "")


def difference(finding: Mapping[str, Any]) -> Phrase | None:
    """Return a finding's difference, or those of its hands if they cannot be added up."""
    hands = [hand for hand in finding["hands"] if hand["difference"]]
    totals: dict[tuple[str | None, bool], Decimal] = defaultdict(Decimal)
    for bet in hands or [finding]:
        if bet["difference"]:
            value = Decimal(bet["difference"])
            totals[bet["currency"], value < 0] += value
    parts = [signed(f"{total:f}", currency) for (currency, _), total in totals.items()]
    return joined(parts, " / ") if parts else None


def findings_counted(number: int) -> Phrase:
    """Return a number of findings with its noun."""
    return count(number, "{n} finding", "{n} findings")


def coverage(summary: Summary | PeriodReport) -> Phrase:
    """Return the counts of rounds and of verified, flagged, void and unverified hands."""
    return say(
        "{rounds}. Hands: {verified} verified, {flagged} flagged, {void} void, "
        "{unverified} unverified.",
        rounds=count(summary.rounds, "{n} round", "{n} rounds"),
        verified=summary.verified_hands,
        flagged=summary.flagged_hands,
        void=summary.void_hands,
        unverified=summary.unverified_hands,
    )


def when_and_where(finding: Mapping[str, Any]) -> Phrase:
    """Return the time, table, round, dealer, seat and player, by which to find the video."""
    parts = [
        phrase.filled({"name": finding[key]}) for key, phrase in LABELS.items() if finding.get(key)
    ]
    time = [When(finding["time"])] if finding["time"] else []
    return joined([*time, *parts], ", ")


def when_where_and_who(finding: Mapping[str, Any]) -> Phrase:
    """Return `when_and_where`, with all the players of a listed finding that names none."""
    players = [] if finding["player"] else dict.fromkeys(finding["values"]["player"])
    named = some([LABELS["player"].filled({"name": name}) for name in players], _MOST_PLAYERS)
    return joined([*when_and_where(finding).facts.values(), *named.facts.values()], ", ")


def decisions(made: str) -> Phrase:
    """Return the space-separated decisions as a phrase that can be translated."""
    return joined(DECISIONS[Decision(each)] for each in made.split())


def cards(finding: Mapping[str, Any]) -> Phrase | None:
    """Return the player's cards and decisions and the dealer's cards, or None if there are none."""
    hand, dealer = finding["player_cards"], finding["dealer_cards"]
    if hand and finding["decisions"]:
        hand = joined([hand, " (", decisions(finding["decisions"]), ")"], "")
    parts = [say("Hand: {cards}", cards=hand)] if hand else []
    if dealer:
        parts.append(say("Dealer: {cards}", cards=dealer))
    return joined(parts, "   ") if parts else None


def review(finding: Mapping[str, Any]) -> Phrase | None:
    """Return the line that shows a finding's review note, or None if it has none."""
    note = note_in_words(finding)
    return say("Review: {note}", note=note) if note.facts else None


def note_in_words(note: Mapping[str, Any]) -> Phrase:
    """Return the status, reason, reviewer and date of a review note as one phrase."""
    date = When(note["date"]) if note["date"] and note["date"][0].isdigit() else note["date"]
    parts = [STATUS_WORDS.get(note["status"]), note["reason"], note["reviewer"], date]
    return joined(filter(None, parts), ", ")


def on_the_clock(time: str) -> str:
    """Return an ISO time without its UTC offset, which spreadsheets cannot hold."""
    return re.sub(r"(?<=:\d\d)[+-]\d\d:\d\d$", "", time)


def hand_name(hand: Mapping[str, Any]) -> Phrase:
    """Return a label such as "Seat 2, hand 1", or "Player" if the seat is unknown."""
    if hand["seat"] and hand["hand"]:
        return say("Seat {seat}, hand {hand}", seat=hand["seat"], hand=hand["hand"])
    return say("Seat {seat}", seat=hand["seat"]) if hand["seat"] else say("Player")


def only_largest_listed(shown: int, findings: int) -> Phrase:
    """Return the sentence which says that the report lists only the largest findings."""
    return say(
        "Only the {shown} largest of {all} findings are listed, open ones first. The counts and "
        "sums cover them all, and the CSV and JSON reports list them all.",
        shown=shown,
        all=findings,
    )


def rate(per_1000: float | None) -> float | None:
    """Return a rate per 1,000 hands with one decimal, or None if there were no hands."""
    return per_1000 and round(per_1000, 1)


def rate_cells(card: Scorecard) -> list[object]:
    """Return a scorecard's cells under `RATES`."""
    return [card.hands, card.errors, rate(card.per_1000), joined(map(rate, card.interval), " – ")]


def lead(pattern: Pattern) -> Phrase:
    """Return a lead for a video review, with its sums."""
    return joined([pattern.message, *map(money_line, pattern.money)])


def privacy_notes(report: Head | PeriodReport | AnalysisReport) -> Iterator[Phrase]:
    """Yield what a report leaves out for the sake of the people in it."""
    if report.pseudonymised:
        yield say("People go by aliases. Notes and other free text from the log are withheld.")
    if not report.staff_statistics:
        yield say("Statistics on staff are switched off.")


def place(record: Mapping[str, Any]) -> str:
    """Return the file, sheet and line of a finding, a case or a round."""
    return f"{log_name(record['file'], record['sheet'])}:{record['line']}"


def listed_hand(hand: Mapping[str, Any], with_cards: bool = True) -> Phrase:
    """Describe a hand that a finding lists: its line, seat, player, cards and sums."""
    who = [say("line {line}", line=str(hand["line"]))]
    who += [LABELS[key].filled({"name": hand[key]}) for key in ("seat", "player") if hand[key]]
    sums = {
        key: Decimal(hand[key]) for key in ("paid", "due", "least_due", "most_due") if hand[key]
    }
    parts: list[Phrase | str] = [*who, hand["player_cards"]] if with_cards else [*who]
    if "due" in sums:
        parts.append(say("paid {paid}, due {due}", **sums))
    elif "least_due" in sums:
        parts.append(say("paid {paid}, due between {least_due} and {most_due}", **sums))
    return joined(parts, ", ")


def some(items: Sequence[object], most: int, total: int = 0) -> Phrase:
    """Join the first `most` items with commas, and add "…" if they or `total` number more."""
    more = ["…"] if max(total, len(items)) > most else []
    return joined([*items[:most], *more], ", ")
