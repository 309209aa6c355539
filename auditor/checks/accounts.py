"""Settle on a player's sum over a seat, where the money cannot be told apart by hand.

That is so where a dealer's blackjack takes less than all, since houses book it on either hand, and
where a log gives only the seat's sum, or the sum with its insurance.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import chain, product
from math import prod
from typing import NamedTuple

import numpy as np

from auditor.base.columns import Column, grouped
from auditor.base.money import as_net
from auditor.base.phrases import say
from auditor.base.vocabulary import Result
from auditor.checks.findings import About, Collector, Entries, Finding
from auditor.checks.payouts import check_words, name_fault, other_settlements
from auditor.checks.possible_sums import (
    Allowed,
    PossibleSums,
    conclude,
    each_of,
    findings_from_nearest,
    listed_bets,
)
from auditor.checks.reasons import Signs, missettled
from auditor.checks.replay import Bet, Replay, Seat, first_bet, seats_in
from auditor.game.dealer import End
from auditor.game.settlement import (
    Due,
    Outcome,
    Ruling,
    Stakes,
    Unchecked,
    due,
    insurance_due,
    ruling,
    taken_by_blackjack,
)
from auditor.logs.table.log import Log
from auditor.results.codes import Code

_WON = (Result.WIN, Result.BLACKJACK)
_MOST_READINGS = 4_096


class Account(NamedTuple):
    """Bets whose payouts only make sense added up."""

    bets: list[Bet]
    people: Sequence[int]
    """The possible numbers of players who own these bets."""


class _Reading(NamedTuple):
    """What an account was paid and is due, under one reading of all its bets."""

    paid: int
    due: Due[int]
    waits: bool
    is_jackpot: bool


def check_accounts(replay: Replay, collector: Collector) -> None:
    """Settle the bets that must be added up, and report the accounts whose sum is wrong."""
    bets, log = replay.bets, replay.log
    raised = replay.split | replay.maybe_split | replay.doubled
    to_sum = replay.spared & raised
    to_sum |= replay.split & log.mapping.sums_seats
    to_sum |= (bets.units("insurance") != 0) & log.mapping.payout_includes_insurance

    accounts: list[Account] = []
    lacks_a_sum = replay.lacks_a_sum | replay.lacks_its_stake
    for box in replay.together(to_sum & replay.played, bets.boxes):
        for account in _accounts(box):
            own = account.bets
            if not _is_one_sum(log, own):
                own = [bet for bet in own if not _stands_alone(bet)]
            if not (own and _needs_summing(log, own)):
                continue
            rows = [bet.at for bet in own]
            collector.summed[rows] = True
            if not first_bet(own).whole or any(lacks_a_sum[bet.at] for bet in box):
                collector.unverified[rows] = True
            elif log.shows_losses or any(bet.row.payout for bet in own):
                accounts.append(account._replace(bets=own))
    if accounts:
        _conclude(replay, collector, accounts)


def _accounts(box: list[Bet]) -> Iterator[Account]:
    seatless = []
    for seat in seats_in(box):
        first = seat[0][0]
        if first.row.own_seat and first.split:
            yield from _split_accounts(seat)
        elif first.row.own_seat or not (first.split or first.maybe_split):
            yield from (Account([bet], [1]) for bet in chain(*seat))
        else:
            seatless.append(first)
    # With no seat column, a player's split hands are known by the card they begin with.
    for bets in grouped(seatless, lambda bet: (_owner(bet), bet.values[0])).values():
        yield Account(bets, _seats_among(bets))


def _owner(bet: Bet, among_others: bool = True) -> object:
    """Return whose a bet is. Among other guests, one with no name is known by his stake."""
    return bet.row.player or (bet.row.bet if among_others else None), bet.row.currency


def _seats_among(bets: list[Bet]) -> range:
    """Return how many seats some hands may be of, which have none and begin with one value."""
    splits = [bet.row for bet in bets if bet.split]
    most = len(splits) - len(splits) // 2  # A guest who bets behind may have declined the split.
    if splits and splits[0].player:
        numbers = Counter(row.hand for row in splits)
        most = max(len(splits) // 2, 1) if "" in numbers else max(numbers.values())
    return range(1, most + len(bets) - len(splits) + 1)


def _split_accounts(seat: Seat) -> Iterator[Account]:
    owner = partial(_owner, among_others=any(len(hand) > 1 for hand in seat))
    most: Counter[object] = Counter()
    for hand in seat:
        most |= Counter(map(owner, hand))
    for key, bets in grouped(chain(*seat), owner).items():
        # Without hand numbers, equal anonymous rows are several guests or one guest's equal hands.
        fewest = most[key] if bets[0].row.hand else 1
        yield Account(bets, [1] if bets[0].row.player else range(fewest, most[key] + 1))


def _needs_summing(log: Log, bets: list[Bet]) -> bool:
    if not log.shows_losses:
        words = {bet.row.result for bet in bets}
        lost = words.isdisjoint(_WON) and words != {Result.STANDOFF}
        return _is_spared(bets) and (lost or any(bet.row.payout for bet in bets))
    return _is_one_sum(log, bets) or _is_spared(bets)


def _is_one_sum(log: Log, bets: list[Bet]) -> bool:
    """Return whether the log gives one sum for some bets, or for a bet with its insurance."""
    insured = log.mapping.payout_includes_insurance and any(bet.row.insurance for bet in bets)
    return log.shows_losses and (insured or (log.mapping.sums_seats and bets[0].split))


def _stands_alone(bet: Bet) -> bool:
    """Return whether a bet is settled by itself, whatever a blackjack takes from others."""
    return bool(bet.ruling.bonus) or bet.ruling.outcome is Outcome.RESCUE


def _is_spared(bets: list[Bet]) -> bool:
    """Return whether the dealer's blackjack takes less than all from these bets."""
    raised = len(bets) > 1 or any(bet.split or bet.play.doubled for bet in bets)
    outcomes = {bet.ruling.outcome for bet in bets if not _stands_alone(bet)}
    return bets[0].spared and raised and bool(outcomes) and outcomes <= {Outcome.LOSE, Outcome.BUST}


def _ways_of(replay: Replay, bets: list[Bet]) -> dict[int, list[Bet]]:
    """Return by row each way in which a bet may have been staked and played."""
    rows = np.array([bet.at for bet in bets])
    ways: dict[int, dict[object, Bet]] = {bet.at: {} for bet in bets}
    for readings in each_of(replay.readings(rows, replay.ends.take(rows))):
        settlement = replay.settle_by(rows, readings)
        stakes = map(Stakes, *(each.tolist() for each in settlement.stakes))
        for bet, reading, staked in zip(bets, readings.at(), stakes, strict=True):
            way = bet._replace(play=reading.play, ruling=reading.ruling, stakes=staked)
            ways[bet.at].setdefault((reading.play.finish, staked), way)
    return {at: list(own.values()) for at, own in ways.items()}


def _readings(
    log: Log, account: Account, ways: dict[int, list[Bet]], ends: Collection[End]
) -> list[_Reading]:
    """Return every sum that an account may be due against some ends of the dealer's hand."""
    payouts = [bet.row.payout or 0 for bet in account.bets]
    # A seat's sum may be written on one of its rows, or repeated on each.
    written = sum(set(payouts) if log.mapping.sums_seats else payouts)
    choices, insurance = [ways[bet.at] for bet in account.bets], _insurance(log, account.bets)
    if prod(map(len, choices)) > _MOST_READINGS:
        return _between_extremes(log, written, choices, insurance, ends)
    readings = []
    for bets, people in product(map(list, product(*choices)), account.people):
        paid = as_net(written, sum(bet.stakes.money for bet in bets) + insurance, log.basis, loss=0)
        by_end = dict.fromkeys(_due(log, bets, people, end) for end in sorted(ends))
        is_jackpot = any(bet.ruling.is_jackpot for bet in bets)
        readings += [_Reading(paid, due, len(by_end) > 1, is_jackpot) for due in by_end]
    return list(dict.fromkeys(readings))


def _between_extremes(
    log: Log, written: int, choices: list[list[Bet]], insurance: int, ends: Collection[End]
) -> list[_Reading]:
    """Allow any sum from the loss of all stakes to the best win, where readings are too many."""
    staked = sum(max(way.stakes.money for way in ways) for ways in choices) + insurance
    best = insurance_due(insurance, True) + sum(
        max(_due_alone(way, end).most for way in ways for end in ends) for ways in choices
    )
    paid = as_net(written, staked, log.basis, loss=0)
    bounds = [Due(-staked, max(best, 0)), Due(-staked, -staked), Due(best, best)]
    return [_Reading(paid, each, False, False) for each in bounds]


def _as_sums(readings: list[list[_Reading]]) -> PossibleSums:
    def allowed(reading: Column[_Reading]) -> Allowed:
        paid, due, waits, is_jackpot = zip(*reading.at(), strict=True)
        bounds = Due(*np.array(due, object).T)
        return Allowed(np.array(paid, object), bounds, np.array(waits), np.array(is_jackpot))

    return PossibleSums.of(map(allowed, each_of(Column.listing(map(tuple, readings)))))


def _conclude(replay: Replay, collector: Collector, accounts: list[Account]) -> None:
    """Record each account's sum at its first row, and report the wrong sums and results."""
    log, ways = replay.log, _ways_of(replay, [bet for each in accounts for bet in each.bets])
    sums = _as_sums([_readings(log, each, ways, each.bets[0].draw.ends) for each in accounts])
    rows = np.array([first_bet(each.bets).at for each in accounts])
    stakes = np.array([_stake(each.bets) for each in accounts], object)
    why = Column.listing(_open_fact(replay, each) for each in accounts)
    entries = conclude(replay, collector, Entries(None, rows, stakes, sums.paid, None), sums, why)
    others = other_settlements(replay, Column.repeating(Code.WRONG_AMOUNT, len(rows)), entries)
    right = np.zeros(len(replay.bets), np.bool_)
    known: list[int] = []
    for nth, account in enumerate(accounts):
        own = np.array([bet.at for bet in account.bets])
        if sums.waiting[nth]:
            collector.unverified[own] = True
        elif sums.any_fits[nth] and not sums.verified[nth]:
            collector.leave_unchecked("", why[nth] or Unchecked.CARDS_UNCLEAR, own)
        else:
            right[own] = sums.verified[nth]
            known += own.tolist()
        if not sums.any_fits[nth]:
            one, with_surplus = np.array([nth]), _was_paid_with_surplus(log, account, ways)
            if with_surplus and sums.waiting[nth]:
                continue  # The finding about the dealer's missing cards lists it already.
            collector.flagged[own] = True
            if with_surplus:
                collector.list_paid_with_surplus(listed_bets(replay, entries.take(one)))
            else:
                finding = _finding(account.bets, entries.take(one), sums.take(one))
                collector.report(finding._replace(other_rules=others[nth], account=own.tolist()))
    rows = np.array(known, np.int64)
    collector.note_rulings(rows, replay.settlement.rulings.take(rows))
    # A hand whose stake is handed back may well be called a stand-off.
    rows = np.flatnonzero(right & ~(replay.spared & replay.bets.results.among(Result.STANDOFF)))
    check_words(replay, collector, rows, replay.settlement.rulings.take(rows))


def _open_fact(replay: Replay, account: Account) -> Unchecked | None:
    if len(account.people) > 1:
        return Unchecked.SPLIT_UNCLEAR
    return next(filter(None, (replay.open_facts[bet.at] for bet in account.bets)), None)


def _was_paid_with_surplus(log: Log, account: Account, ways: dict[int, list[Bet]]) -> bool:
    ends = account.bets[0].draw.mistaken_ends
    return bool(ends and _as_sums([_readings(log, account, ways, ends)]).any_fits[0])


def _finding(bets: list[Bet], wrong: Entries, sums: PossibleSums) -> Finding:
    first, signs = first_bet(bets), Signs.of(sums.paid, sums.due)[0]
    why, code = say("Taken together, as the log gives one sum for the seat"), Code.WRONG_AMOUNT
    if _is_spared(bets):
        takes = first.rules.dealer_blackjack_takes
        why = say('The dealer has a blackjack (dealer_blackjack_takes = "{takes}")', takes=takes)
        why = why.on_pages("The dealer has a blackjack")
        if signs.due < 0:
            code = name_fault(Ruling(Outcome.LOSE), first.play.finish, signs.paid)
    (finding,) = findings_from_nearest(code, wrong, sums.waiting)
    if not sums.is_open[0]:
        finding = finding._replace(message=missettled(why, signs))
    return finding._replace(about=About.ACCOUNT, stake=_stake(bets))


def _stake(bets: list[Bet]) -> int:
    return sum(bet.stakes.whole for bet in bets)


def _insurance(log: Log, bets: list[Bet]) -> int:
    included = log.mapping.payout_includes_insurance
    return sum(bet.row.insurance or 0 for bet in bets) if included else 0


def _due(log: Log, bets: list[Bet], people: int, dealer: End) -> Due[int]:
    rules, is_spared = bets[0].rules, dealer.blackjack and _is_spared(bets)
    alone = [bet for bet in bets if not is_spared or _stands_alone(bet)]
    sums = [_due_alone(bet, dealer) for bet in alone]
    if is_spared:
        hands = [(bet.stakes, bet.ruling.outcome) for bet in bets if not _stands_alone(bet)]
        taken = sum(taken_by_blackjack(hands[nth::people], rules) for nth in range(people))
        sums.append(Due(-taken, -taken))
    insurance = insurance_due(_insurance(log, bets), dealer.blackjack)
    return Due(*(sum(bounds) + insurance for bounds in zip(*sums, strict=True)))


def _due_alone(bet: Bet, dealer: End) -> Due[int]:
    return due(ruling(bet.play.finish, dealer, bet.rules), bet.stakes, bet.rules, bet.row.coin)
