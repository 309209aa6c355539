"""Choose the findings that the HTML report lists, and work out what each can be filtered by."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any, NamedTuple
from urllib.parse import quote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.columns import Ints, Mask
from auditor.base.money import to_units
from auditor.base.phrases import Phrase, When, joined, say, shortened
from auditor.base.safe import printable
from auditor.reports import provenance, wording
from auditor.results.audit import Audit
from auditor.results.codes import code_named
from auditor.results.findings import RANKED_BY, VIEW, rows_to_list
from auditor.results.report import Pattern, ReviewStatus
from auditor.results.sums import counts, ranking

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


class Option(NamedTuple):
    """This is one value that a filter offers."""

    value: str
    label: object
    left_out: int
    """So many findings have the value, but are not on the page."""


class Filter(NamedTuple):
    """A filter keeps the findings that have exactly one value."""

    key: str
    title: Phrase
    options: list[Option]


class Hour(NamedTuple):
    """An hour of the day with its number of findings."""

    hour: str
    findings: int


class Listing:
    """This holds the findings on the page, and counts those that are left out."""

    def __init__(self, audit: Audit) -> None:
        table, self._head = audit.findings, audit.head
        self._columns = _columns_to_filter_by(table)
        rows = rows_to_list(table)
        of_leads = [_rows_of(lead, table) for lead in self._head.patterns]
        if len(rows) < len(table):
            for lead, own in zip(self._head.patterns, of_leads, strict=True):
                rows = np.union1d(rows, _kept_of(lead, own, table))
        is_left_out = np.ones(len(table), np.bool_)
        is_left_out[rows] = False
        self.left_out = len(table) - len(rows)

        listed = table.take(rows)
        self.findings: list[Record] = listed.to_pylist()
        """Each has the further keys `players`, `values` by filter, and `sums`."""
        leads = _leads_by_row(of_leads, is_left_out)
        plain = self._columns.take(rows).to_pylist()
        for row, finding, values in zip(rows.tolist(), self.findings, plain, strict=True):
            _complete(finding, values, leads[row])
        highest = (self.findings[row] for row in ranking(listed)[:_AT_THE_TOP])
        self.largest = [finding for finding in highest if not finding["status"]]

        left_out = self._count_left_out(table, is_left_out, of_leads)
        filters = (Filter(key, _TITLES[key], self._options(key, left_out[key])) for key in _TITLES)
        self.filters = [each for each in filters if each.options]
        self._offered = {(each.key, one.value) for each in self.filters for one in each.options}

    def link(self, key: str, name: object) -> str | None:
        """Return the address that sets one filter, or None if no finding has that value."""
        value = _as_option(str(name))
        return f"#{key}={quote(value, safe='')}" if (key, value) in self._offered else None

    def by_hour(self) -> list[Hour]:
        """Count all findings by hour, from the gaming day's first hour with one to its last."""
        found = counts(self._columns["hour"])
        hours = [f"{(self._head.gaming_days.day_starts + n) % 24:02d}" for n in range(24)]
        seen = [position for position, hour in enumerate(hours) if hour in found]
        span = hours[seen[0] : seen[-1] + 1] if seen else []
        return [Hour(hour, found.get(hour, 0)) for hour in span]

    def _count_left_out(
        self, table: pa.Table, is_left_out: Mask, of_leads: list[Ints]
    ) -> dict[str, Counter[str]]:
        rest = self._columns.filter(is_left_out)
        by_name = {key: counts(rest[key].drop_null()) for key in rest.column_names}
        by_name["player"] = _count_players(table.select(["player", "hands"]).filter(is_left_out))
        by_name["lead"] = {
            str(number): int(is_left_out[rows].sum()) for number, rows in enumerate(of_leads, 1)
        }
        left_out: dict[str, Counter[str]] = defaultdict(Counter)
        for key, counted in by_name.items():
            for name, findings in counted.items():
                left_out[key][_as_option(name)] += findings
        return left_out

    def _options(self, key: str, left_out: Counter[str]) -> list[Option]:
        values = {value for finding in self.findings for value in finding["values"][key]}
        values.update(value for value, _ in left_out.most_common(_MOST_FURTHER_OPTIONS))
        in_order = sorted(values)
        if key == "status":
            in_order = [_OPEN, *map(str, ReviewStatus)]
        elif key == "hour":
            in_order = [each.hour for each in self.by_hour() if each.findings]
        elif key == "lead":
            in_order.sort(key=int)
        return [Option(value, self._label(key, value), left_out[value]) for value in in_order]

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


def _columns_to_filter_by(table: pa.Table) -> pa.Table:
    """Return the columns of the filters in which a finding has one value at most."""
    clocks = pc.extract_regex(table["time"], r"(?:^|T)(?P<hour>\d\d):")
    return pa.table(
        {key: table[key] for key in ("code", "dealer", "table", "shift")}
        | {
            "day": table["gaming_day"],
            "hour": pc.struct_field(clocks, "hour"),
            "status": table["status"].fill_null(_OPEN),
        }
    )


def _as_option(name: str) -> str:
    """Return a name as the page writes it, so that a finding and its option agree."""
    return shortened(printable(name), _LONGEST_OPTION)


def _rows_with(ids: list[str], column: pa.ChunkedArray) -> Ints:
    return np.flatnonzero(pc.is_in(column, pa.array(ids, pa.string())).to_numpy())


def _rows_of(lead: Pattern, table: pa.Table) -> Ints:
    return _rows_with(lead.finding_ids, table["id"])


def _kept_of(lead: Pattern, rows: Ints, table: pa.Table) -> Ints:
    """Return the rows of the findings that a lead quotes, and of its largest."""
    own = table.select(["id", *RANKED_BY]).take(rows)
    quoted = _rows_with(provenance.quoted_ids(lead), own["id"])
    return rows[np.union1d(quoted, ranking(own)[:_MOST_OF_A_LEAD])]


def _leads_by_row(of_leads: list[Ints], is_left_out: Mask) -> dict[int, list[str]]:
    leads = defaultdict(list)
    for number, rows in enumerate(of_leads, 1):
        for row in rows[~is_left_out[rows]].tolist():
            leads[row].append(str(number))
    return leads


def _count_players(findings: pa.Table) -> Counter[str]:
    """Count each player's findings, among them those about a round that list his hands."""
    hands = findings["hands"].combine_chunks()
    listed = pa.table(
        {"finding": pc.list_parent_indices(hands), "player": hands.flatten().field("player")}
    )
    once = listed.group_by(["finding", "player"], use_threads=False).aggregate([])
    own, in_lists = (Counter(counts(each["player"].drop_null())) for each in (findings, once))
    return own + in_lists


def _complete(finding: Record, plain: Mapping[str, str | None], leads: list[str]) -> None:
    """Add to a finding what the page and its script need."""
    finding[VIEW] = finding[VIEW] and json.loads(finding[VIEW])
    finding["players"] = list(dict.fromkeys(filter(None, _players(finding))))
    names = {key: [name] if name else [] for key, name in plain.items()}
    names |= {"player": finding["players"], "lead": leads}
    finding["values"] = {key: list(map(_as_option, each)) for key, each in names.items()}
    # The units are text, since a number in JSON becomes a float in the script.
    finding["sums"] = [
        {
            "player": _as_option(bet["player"] or ""),
            "currency": _as_option(bet["currency"] or ""),
            "units": str(to_units(Decimal(bet["difference"]))),
        }
        for bet in finding["hands"] or [finding]
        if bet["difference"] is not None
    ]
    if finding["repaid"] and not finding["status"]:
        finding["sums"] = _less_repaid(finding["sums"], to_units(Decimal(finding["repaid"])))


def _less_repaid(sums: list[dict[str, str]], repaid: int) -> list[dict[str, str]]:
    """Return what is open of some sums in one direction. Of several players, it is no one's own."""
    units = sum(int(each["units"]) for each in sums)
    player = sums[0]["player"] if len({each["player"] for each in sums}) == 1 else ""
    return [sums[0] | {"player": player, "units": str(units - repaid * (1 if units > 0 else -1))}]


def _players(finding: Record) -> Iterator[str | None]:
    """Yield a finding's own player, those of the hands it lists, or all who bet on its hand."""
    yield finding["player"]
    yield from (hand["player"] for hand in finding["hands"])
    if finding["player"] or not (finding["seat"] and finding[VIEW]):
        return
    for hand in finding[VIEW]["hands"]:
        bets = hand["settlements"]
        is_other_hand = finding["hand"] and hand["hand"] not in ("", finding["hand"])
        # Where players share the deal, each has a hand of his own at the seat.
        is_anothers = hand["player"] and all(bet["line"] != finding["line"] for bet in bets)
        if hand["seat"] == finding["seat"] and not (is_other_hand or is_anothers):
            yield from (bet["player"] for bet in bets)
