"""Make one part's rows of the table of bets: what each stake was paid and due, and how it ends."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from auditor.audit.findings_table import describe_rows
from auditor.audit.play_columns import play_columns
from auditor.base.columns import Hashes, Ints, Mask, texts_as_array
from auditor.base.money import as_net
from auditor.base.vocabulary import Basis, Result
from auditor.checks.checked import Checked, CheckedBets
from auditor.checks.findings import Collector, Finding, Status
from auditor.checks.replay import Replay
from auditor.config.settings import Settings
from auditor.game.expected_win import HAND
from auditor.logs.cells.times import Has
from auditor.logs.fields import is_side_bet, partner_of, side_fields
from auditor.logs.table.hands import Hands
from auditor.logs.table.rounds import earliest_in_round
from auditor.results.bets import FINDINGS_LINE, FOR_WALLET
from auditor.results.codes import Code
from auditor.results.findings import ADDRESS, ON_DAMAGED_ROW
from auditor.results.sums import as_decimals

_NAMES = ("table", "shoe", "round", "seat", "hand", "player", "dealer")
_STATUS_NAMES = pa.array([status.name.lower() for status in Status])


class Sums(NamedTuple):
    """Some amounts in units, and which of them are known."""

    units: Ints
    known: Mask


class StakeResults(NamedTuple):
    """How the stakes of one kind ended. Each column has an entry for every row."""

    kind: str
    field: str
    """The field in which the log gives their payouts."""
    placed: Mask
    stake: Sums
    paid: Sums
    difference: Sums
    statuses: Ints


def field_of(finding: Finding) -> str:
    """Return the field of the payout that a finding about money concerns."""
    if finding.code is Code.SIDE_BET_PAYOUT:
        return side_fields(finding.subject)[1]
    return "insurance_payout" if finding.code is Code.INSURANCE_PAYOUT else "payout"


def stake_results(checked: CheckedBets) -> Iterator[StakeResults]:
    """Yield the results of the hands, of the insurances and of each side bet."""
    replay, collector, bets = checked.replay, checked.collector, checked.replay.bets
    others = (each for each in bets.amounts if is_side_bet(each) or "insurance" in each)
    payouts = sorted({each if each.endswith("_payout") else partner_of(each) for each in others})
    further = [_of_further_stakes(replay, collector, field) for field in payouts]
    yield _of_hands(replay, collector, checked.statuses(), further)
    yield from further


def _of_hands(
    replay: Replay, collector: Collector, of_rows: Ints, further: Sequence[StakeResults]
) -> StakeResults:
    bets, stakes, log = replay.bets, replay.settlement.stakes, replay.log
    has_stake = bets.amounts["bet"].given & ~bets.spoilt("double")
    lost = bets.results.among(Result.LOSE, Result.BUST)
    paid = _as_logged(replay, "payout", Sums(stakes.money, has_stake), -stakes.money * lost)
    difference = _settled(replay, collector, "payout", paid)
    # The difference of a seat that is settled on its sum stands on its first row.
    is_settled = collector.summed & ~collector.unverified & ~difference.known
    difference.known[is_settled] = True
    if log.mapping.sums_seats:
        paid.units[is_settled], paid.known[is_settled] = 0, True

    statuses = _statuses(replay, difference) if log.has_money else of_rows.copy()
    # A row is also flagged for its other stakes, which have their own results.
    for_others = np.zeros(len(bets), np.bool_)
    for each in further:
        for_others |= each.statuses == Status.FLAGGED
    for_others[[each.at for each in collector.findings if field_of(each) == "payout"]] = False
    is_sound = np.isin(statuses, (Status.VERIFIED, Status.VOID))
    statuses[is_sound & (of_rows == Status.FLAGGED) & ~for_others] = Status.FLAGGED
    is_open = bets.why_unverified.where() | ~bets.whole
    unverified = is_sound & is_open & (of_rows == Status.UNVERIFIED)
    statuses[unverified], difference.known[unverified] = Status.UNVERIFIED, False
    every = np.ones(len(bets), np.bool_)
    stake = Sums(stakes.whole, has_stake)
    return StakeResults(HAND, "payout", every, stake, paid, difference, statuses)


def _of_further_stakes(replay: Replay, collector: Collector, field: str) -> StakeResults:
    bets, nothing = replay.bets, np.zeros(len(replay.bets), np.bool_)
    staked = bets.amounts.get(partner_of(field))
    stake = Sums(staked.units, staked.given) if staked else Sums(bets.units(field) * 0, nothing)
    paid = _as_logged(replay, field, stake, -stake.units)
    placed = (stake.units != 0) | (paid.units != 0) | bets.spoilt(field, partner_of(field))
    difference = _settled(replay, collector, field, paid)
    kind = partner_of(field).removeprefix("side_")
    statuses = _statuses(replay, difference)
    return StakeResults(kind, field, placed, stake, paid, difference, statuses)


def _as_logged(replay: Replay, field: str, stake: Sums, loss: Ints) -> Sums:
    """Return the net payouts in a field, before any check has looked at them."""
    bets, basis = replay.bets, replay.log.basis
    if field not in bets.amounts:
        return Sums(stake.units * 0, np.zeros(len(bets), np.bool_))
    payouts = bets.amounts[field]
    net = as_net(payouts.units, stake.units, basis, loss * ~bets.void)
    known = payouts.given & (stake.known | (basis is Basis.NET))
    return Sums(net * known, known)


def _settled(replay: Replay, collector: Collector, field: str, paid: Sums) -> Sums:
    """Return the differences in a field, and correct the payouts that the checks know better."""
    difference = Sums(paid.units * 0, replay.bets.void.copy())
    for entries in collector.entries if replay.log.has_money else ():
        if entries.field != field:
            continue
        own = entries.take(~collector.summed[entries.rows] | replay.log.mapping.sums_seats)
        own = own if field == "payout" else entries
        paid.units[own.rows], paid.known[own.rows] = own.paid, True
        difference.known[entries.rows] = entries.due is not None
        difference.units[entries.rows] = 0 if entries.due is None else entries.paid - entries.due
    for finding in collector.findings:
        is_of_a_stake = finding.paid is not None and finding.code is not Code.DEALER_OVERDRAW
        if is_of_a_stake and finding.due is not None and field_of(finding) == field:
            assert finding.paid is not None
            difference.units[finding.at] = finding.paid - finding.due
            difference.known[finding.at] = True
    return difference


def _statuses(replay: Replay, difference: Sums) -> Ints:
    ends = (Status.FLAGGED, Status.VOID, Status.VERIFIED)
    return np.select(
        [difference.units != 0, replay.bets.void, difference.known], ends, Status.UNVERIFIED
    )


def bets_of(
    checked: Checked,
    results: Iterable[tuple[CheckedBets, Ints]],
    findings: Sequence[Finding],
    table: pa.Table,
    days: Ints,
    addresses: Hashes | None,
    settings: Settings,
) -> pa.Table:
    """Return the stakes that count, in the order of their rows.

    Each of the `results` comes with the row of the part for each of its own, or -1 if that does not
    count here. The `table` has a row for each of the `findings`.
    """
    rounds = checked.hands.rounds
    of_stakes, of_rounds = {}, {}
    for nth, each in enumerate(findings):
        if each.code is Code.DEALER_OVERDRAW:
            of_rounds[rounds[each.at]] = nth
        elif each.due is not None:
            of_stakes[each.at, field_of(each)] = nth
    repeats = [each.at for each in findings if each.code is Code.DUPLICATE_ROW]
    kinds = []
    for stakes, bets, origins in ((n, *each) for each in results for n in stake_results(each[0])):
        own = np.flatnonzero(stakes.placed & (origins >= 0) & ~np.isin(origins, repeats))
        rows, holders = origins[own], np.full(len(own), -1)
        for nth in np.flatnonzero(stakes.difference.units[own] != 0).tolist():
            at = int(rows[nth])
            holders[nth] = of_stakes.get((at, stakes.field), of_rounds.get(rounds[at], -1))
        held_by = pa.array(holders, mask=holders < 0)
        due = Sums(
            stakes.paid.units - stakes.difference.units, stakes.paid.known & stakes.difference.known
        )
        sums = {
            "stake": stakes.stake,
            "paid": stakes.paid,
            "due": due,
            "difference": stakes.difference,
        }
        kinds.append(
            pa.table(
                {"at": rows, "kind": pa.repeat(stakes.kind, len(own))}
                | {
                    name: as_decimals(each.units[own], each.known[own])
                    for name, each in sums.items()
                }
                | {"status": _STATUS_NAMES.take(stakes.statuses[own])}
                | {"finding": table["id"].take(held_by), FINDINGS_LINE: table["line"].take(held_by)}
                | (
                    play_columns(bets.replay, own, checked.hands.rounds[rows])
                    if settings.for_analysis
                    else {}
                )
            )
        )
    listed = pa.concat_tables(kinds).sort_by("at")
    rows = listed["at"].to_numpy()
    # Only a report needs cards and times as text, and spelling them out takes long.
    hands, as_text = checked.hands, settings.list_bets and not settings.for_analysis
    earliest = earliest_in_round(hands.times, hands.rounds)
    timed = np.where(hands.times.has[rows] & Has.CLOCK, rows, earliest[rows])
    described = describe_rows(checked, rows, days, _NAMES, with_cards=as_text)
    described |= {"line": pa.array(hands.lines[rows])} | hands.placed.take(timed).in_columns(
        days[rows]
    )
    if as_text:
        described["time"] = texts_as_array(hands.times.take(timed).as_text()).cast(pa.string())
    if addresses is not None:
        described[ADDRESS] = pa.array(addresses).take(listed["at"])
    return pa.table(described | dict(zip(listed.column_names[1:], listed.columns[1:], strict=True)))


def of_unknown_kinds(hands: Hands, days: Ints) -> pa.Table:
    """Return the bets in the column `unchecked_bet`, whose money a wallet holds and the log not."""
    every = np.arange(len(hands))
    names = {field: hands.names(field).at(every) for field in ("table", "round", "player")}
    known = names | hands.placed.in_columns(days) | {ON_DAMAGED_ROW: pa.repeat(True, len(hands))}
    return pa.table(
        [known.get(each.name, pa.nulls(len(hands), each.type)) for each in FOR_WALLET],
        schema=FOR_WALLET,
    )
