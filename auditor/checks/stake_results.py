"""Say of every stake on some rows what it was paid, what it was due, and how it ends."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from auditor.base.columns import Ints, Mask
from auditor.base.money import as_net
from auditor.base.vocabulary import Basis, Result
from auditor.checks.ledger import Finding, Ledger, Status
from auditor.checks.replay import Replay
from auditor.logs.fields import is_side_bet, partner_of, side_fields
from auditor.results.codes import Code

HAND = "hand"


class Sums(NamedTuple):
    """Some amounts in units, and which of them are known."""

    units: Ints
    known: Mask


class StakeResults(NamedTuple):
    """How the stakes of one kind ended. Each column has an entry for every row."""

    kind: str
    field: str
    """The log gives their payouts in this field."""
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


def stake_results(replay: Replay, ledger: Ledger, statuses: Ints) -> Iterator[StakeResults]:
    """Yield the results of the hands, of the insurances and of each side bet."""
    bets = replay.bets
    others = (each for each in bets.amounts if is_side_bet(each) or "insurance" in each)
    payouts = sorted({each if each.endswith("_payout") else partner_of(each) for each in others})
    further = [_of_further_stakes(replay, ledger, field) for field in payouts]
    yield _of_hands(replay, ledger, statuses, further)
    yield from further


def _of_hands(
    replay: Replay, ledger: Ledger, of_rows: Ints, further: Sequence[StakeResults]
) -> StakeResults:
    bets, stakes, log = replay.bets, replay.settlement.stakes, replay.log
    has_stake = bets.amounts["bet"].given & ~bets.spoilt("double")
    lost = bets.results.among(Result.LOSE, Result.BUST)
    paid = _as_logged(replay, "payout", Sums(stakes.money, has_stake), -stakes.money * lost)
    difference = _settled(replay, ledger, "payout", paid)
    # The difference of a seat that is settled on its sum stands on its first row.
    is_settled = ledger.summed & ~ledger.unverified & ~difference.known
    difference.known[is_settled] = True
    if log.mapping.sums_seats:
        paid.units[is_settled], paid.known[is_settled] = 0, True

    statuses = _statuses(replay, difference) if log.has_money else of_rows.copy()
    # A row is also flagged for its other stakes, which have their own results.
    for_others = np.zeros(len(bets), np.bool_)
    for each in further:
        for_others |= each.statuses == Status.FLAGGED
    for_others[[each.at for each in ledger.findings if field_of(each) == "payout"]] = False
    is_sound = np.isin(statuses, (Status.VERIFIED, Status.VOID))
    statuses[is_sound & (of_rows == Status.FLAGGED) & ~for_others] = Status.FLAGGED
    in_doubt = is_sound & (bets.doubts.where() | ~bets.whole) & (of_rows == Status.UNVERIFIED)
    statuses[in_doubt], difference.known[in_doubt] = Status.UNVERIFIED, False
    every = np.ones(len(bets), np.bool_)
    stake = Sums(stakes.whole, has_stake)
    return StakeResults(HAND, "payout", every, stake, paid, difference, statuses)


def _of_further_stakes(replay: Replay, ledger: Ledger, field: str) -> StakeResults:
    bets, nothing = replay.bets, np.zeros(len(replay.bets), np.bool_)
    staked = bets.amounts.get(partner_of(field))
    stake = Sums(staked.units, staked.given) if staked else Sums(bets.units(field) * 0, nothing)
    paid = _as_logged(replay, field, stake, -stake.units)
    placed = (stake.units != 0) | (paid.units != 0) | bets.spoilt(field, partner_of(field))
    difference = _settled(replay, ledger, field, paid)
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


def _settled(replay: Replay, ledger: Ledger, field: str, paid: Sums) -> Sums:
    """Return the differences in a field, and correct the payouts that the checks know better."""
    difference = Sums(paid.units * 0, replay.bets.void.copy())
    for entries in ledger.entries if replay.log.has_money else ():
        if entries.field != field:
            continue
        own = entries.take(~ledger.summed[entries.rows] | replay.log.mapping.sums_seats)
        own = own if field == "payout" else entries
        paid.units[own.rows], paid.known[own.rows] = own.paid, True
        difference.known[entries.rows] = entries.due is not None
        difference.units[entries.rows] = 0 if entries.due is None else entries.paid - entries.due
    for finding in ledger.findings:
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
