"""Write the HTML report and the page of one round, each as one file that loads nothing else."""

import json
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from functools import partial
from typing import IO, Any, NamedTuple
from urllib.parse import quote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.columns import Ints
from auditor.base.money import PLACES, to_units
from auditor.base.phrases import Phrase, When, joined, say, shortened
from auditor.base.safe import printable
from auditor.reports import provenance, wording
from auditor.reports.pages import render
from auditor.results.audit import Audit, Dispute
from auditor.results.codes import code_named
from auditor.results.findings import RANKED_BY, VIEW, rows_to_list
from auditor.results.report import Pattern, ReviewStatus
from auditor.results.sums import after_repayments, counts, errors_by_hand, ranking

_AT_THE_TOP = 5
_MOST_OF_A_LEAD = 50
_MOST_FURTHER_OPTIONS = 500
_LONGEST_OPTION = 200
_OPEN = "open"
_TITLES = {
    "code": say("Kind"),
    "dealer": say("Dealer"),
    "table": say("Table"),
    "player": say("Player"),
    "shift": say("Shift"),
    "day": say("Gaming day"),
    "hour": say("Hour"),
    "lead": say("Lead"),
    "status": say("Review"),
}

Record = dict[str, Any]


def write(audit: Audit, stream: IO[bytes]) -> None:
    """Write the audit as an HTML page."""
    listing = Listing(audit)
    content = {"head": audit.head, "listing": listing, "given": _for_script(audit, listing)}
    stream.write(render("report.html", audit.language, **content))


def replay_page(dispute: Dispute) -> bytes:
    """Return the printable HTML page of a disputed round."""
    return render("replay.html", dispute.audit.language, dispute=dispute)


class Filter(NamedTuple):
    """A choice of values, which keeps the findings that have the chosen one."""

    title: Phrase
    labels: dict[str, object]
    left_out: Counter[str]
    """How many findings have each value, but are not on the page."""


class Listing:
    """The findings on the page, and the filters on them."""

    def __init__(self, audit: Audit) -> None:
        table, self._head = audit.findings, audit.head
        of_leads = [_rows_with(lead.finding_ids, table) for lead in self._head.patterns]
        kept = map(partial(_kept_of_lead, table), self._head.patterns, of_leads)
        rows = np.unique(np.concatenate([rows_to_list(table), *kept]))
        self.left_out = len(table) - len(rows)
        listed = table.take(rows)
        self.findings = _as_records(listed)
        highest = (self.findings[row] for row in ranking(listed)[:_AT_THE_TOP])
        self.largest = [finding for finding in highest if not finding["status"]]

        values = _values_by_filter(table, of_leads)
        self.hours = _by_hour(values["hour"]["value"], self._head.gaming_days.day_starts)
        by_row = dict(zip(rows.tolist(), self.findings, strict=True))
        self.filters: dict[str, Filter] = {}
        for key, title in _TITLES.items():
            is_listed = pc.field("row").isin(rows)
            for each in values[key].filter(is_listed).drop_null().to_pylist():
                by_row[each["row"]]["values"][key].append(_as_option(each["value"]))
            left_out = Counter[str]()
            for name, findings in counts(values[key].filter(~is_listed)["value"]).items():
                left_out[_as_option(name or "")] += findings
            del left_out[""]
            if labels := {value: self._label(key, value) for value in self._options(key, left_out)}:
                self.filters[key] = Filter(title, labels, left_out)

    def link(self, key: str, name: object) -> str | None:
        """Return the address that sets one filter, or None if no finding has that value."""
        value = _as_option(str(name))
        is_offered = key in self.filters and value in self.filters[key].labels
        return f"#{key}={quote(value, safe='')}" if is_offered else None

    def _options(self, key: str, left_out: Counter[str]) -> list[str]:
        if key == "status":
            return [_OPEN, *map(str, ReviewStatus)]
        if key == "hour":
            return [hour for hour, findings in self.hours.items() if findings]
        values = {value for finding in self.findings for value in finding["values"][key]}
        values.update(value for value, _ in left_out.most_common(_MOST_FURTHER_OPTIONS))
        return sorted(values, key=int if key == "lead" else str)

    def _label(self, key: str, value: str) -> object:
        match key:
            case "code":
                return code_named(value).headline
            case "day":
                return When(value)
            case "hour":
                return f"{value}:00–{value}:59"
            case "lead":
                lead = self._head.patterns[int(value) - 1]
                return joined(filter(None, [lead.dealer, lead.player]), " / ")
            case "status":
                return say("open") if value == _OPEN else wording.STATUSES[ReviewStatus(value)]
        return value


def _for_script(audit: Audit, listing: Listing) -> dict[str, object]:
    """Return the script's facts, and its sentences with a blank in braces for each of its own."""
    word = audit.language.word
    sentences = {
        "shown": say("Showing {shown} of {all}.", shown="{n}", all=len(listing.findings)),
        "filtered": say("Only these findings: {filters}", filters="{filters}"),
        "sums": wording.overpaid_and_underpaid("{overpaid}", "{underpaid}"),
        "leftOut": say(
            "Further findings that fit, but are neither on this page nor in these sums: {n}.",
            n="{n}",
        ),
        "upTo": say("up to {n}", n="{n}"),
    }
    return {
        "sentences": {name: word(phrase) for name, phrase in sentences.items()},
        "sumTitles": {status or "open": word(each) for status, each in wording.SUM_TITLES.items()},
        "labels": [word(label.filled({"name": ""})).strip() for label in wording.LABELS.values()],
        "player": word(wording.LABELS["player"].filled({"name": ""})).strip(),
        "leadPlayers": {
            number: _as_option(lead.player or "")
            for number, lead in enumerate(audit.head.patterns, 1)
        },
        "hasMoney": wording.money_was_checked(audit.head),
        "places": PLACES,
        "decimalMark": audit.language.show(Decimal("0.0")).strip("0"),
        "leftOut": listing.left_out,
    }


def _kept_of_lead(table: pa.Table, lead: Pattern, rows: Ints) -> Ints:
    """Return the rows of the findings that a lead quotes, and of its largest."""
    own = table.select(["id", *RANKED_BY]).take(rows)
    quoted = _rows_with(provenance.quoted_ids(lead), own)
    return rows[np.union1d(quoted, ranking(own)[:_MOST_OF_A_LEAD])]


def _rows_with(ids: list[str], table: pa.Table) -> Ints:
    return np.flatnonzero(pc.is_in(table["id"], pa.array(ids, pa.string())).to_numpy())


def _values_by_filter(table: pa.Table, of_leads: list[Ints]) -> dict[str, pa.Table]:
    """Return for each filter the pairs of a finding's `row` and a `value` that it has."""
    clocks = pc.extract_regex(table["time"], r"(?:^|T)(?P<hour>\d\d):")
    columns = {key: table[key] for key in ("code", "dealer", "table", "shift", "player")} | {
        "day": table["gaming_day"],
        "hour": pc.struct_field(clocks, "hour"),
        "status": table["status"].fill_null(_OPEN),
    }
    rows = np.arange(len(table))
    values = {key: pa.table({"row": rows, "value": column}) for key, column in columns.items()}
    # A finding about a round also belongs to the players of the hands that it lists.
    hands = table["hands"].combine_chunks()
    schema = values["player"].schema
    in_lists = pa.table(
        [pc.list_parent_indices(hands), hands.flatten().field("player")], schema=schema
    )
    once = in_lists.group_by(schema.names, use_threads=False).aggregate([])
    leads = (
        pa.table([own, pa.repeat(str(number), len(own))], schema=schema)
        for number, own in enumerate(of_leads, 1)
    )
    values["player"] = pa.concat_tables([values["player"], once])
    return values | {"lead": pa.concat_tables([schema.empty_table(), *leads])}


def _by_hour(hours: pa.ChunkedArray, day_starts: int) -> dict[str, int]:
    """Count all findings by hour, from the gaming day's first hour with one to its last."""
    found, day = counts(hours), [f"{(day_starts + n) % 24:02d}" for n in range(24)]
    seen = [position for position, hour in enumerate(day) if hour in found]
    return {hour: found.get(hour, 0) for hour in day[seen[0] : seen[-1] + 1]} if seen else {}


def _as_option(name: str) -> str:
    """Return a name as the page writes it, so that a finding and its option agree."""
    return shortened(printable(name), _LONGEST_OPTION)


def _as_records(listed: pa.Table) -> list[Record]:
    """Return the findings with their `sums` for the script, and room for filters' `values`."""
    findings: list[Record] = listed.to_pylist()
    for finding in findings:
        finding[VIEW] = finding[VIEW] and json.loads(finding[VIEW])
        finding["sums"], finding["values"] = [], {key: [] for key in _TITLES}
        finding["values"]["player"] += map(_as_option, filter(None, _players_at_seat(finding)))
    # Only open findings count net of repayments. The others keep each hand's own sum.
    repaid = pc.if_else(listed["status"].is_null(), listed["repaid"], None)
    errors = errors_by_hand(
        listed.select(RANKED_BY).append_column("repaid", repaid), "status", "repaid"
    )
    for bet in after_repayments(errors).to_pylist():
        finding = findings[bet["finding"]]
        if bet["status"] == finding["status"]:
            player = None if len(bet["players"] or ()) > 1 else bet["player"]
            # The units are text, since a number in JSON becomes a float in the script.
            units = to_units(bet["overpaid"] - bet["underpaid"])
            texts = {"player": player, "currency": bet["currency"], "units": str(units)}
            finding["sums"].append({key: _as_option(text or "") for key, text in texts.items()})
    return findings


def _players_at_seat(finding: Record) -> Iterator[str | None]:
    """Yield all who bet on the hand or seat of a finding that names no player."""
    if finding["player"] or not (finding["seat"] and finding[VIEW]):
        return
    for hand in finding[VIEW]["hands"]:
        bets = hand["settlements"]
        is_other_hand = finding["hand"] and hand["hand"] not in ("", finding["hand"])
        # Where players share the deal, each has a hand of his own at the seat.
        is_anothers = hand["player"] and all(bet["line"] != finding["line"] for bet in bets)
        if hand["seat"] == finding["seat"] and not (is_other_hand or is_anothers):
            yield from (bet["player"] for bet in bets)
