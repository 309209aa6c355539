"""Settle on a player's sum over a seat, where the money cannot be told apart by hand.

That is so where a dealer's blackjack takes less than all, since houses book it on either hand, and
where a log gives only the seat's sum, or the sum with its insurance.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from auditor.base.columns import Column
from auditor.base.money import as_net
from auditor.base.phrases import say
from auditor.base.vocabulary import Result
from auditor.checks.ledger import About, Entries, Finding, Ledger, Listed, Setting
from auditor.checks.other_rules import other_settlements
from auditor.checks.payouts import check_words, name_fault
from auditor.checks.reasons import Signs, missettled
from auditor.checks.replay import Bet, Replay, Seat, first_bet, seats_in
from auditor.game.dealer import End
from auditor.game.outcomes import Outcome, Ruling, ruling
from auditor.game.settlement import (
    Due,
    due,
    insurance_due,
    nearest_due,
    taken_by_blackjack,
)
from auditor.logs.table.log import Log
from auditor.results.codes import Code

_WON = (Result.WIN, Result.BLACKJACK)


class Account(NamedTuple):
    """Bets whose payouts only make sense added up."""

    bets: list[Bet]
    people: Sequence[int]
    """So many guests may stand behind them."""


class _Summed(NamedTuple):
    bets: list[Bet]
    paid: int
    due: int


def check_accounts(replay: Replay, ledger: Ledger) -> None:
    """Take in the bets that must be added up, and report the accounts whose sum is wrong."""
    bets, mapping = replay.bets, replay.log.mapping
    raised = replay.split | replay.maybe_split | replay.doubled
    in_doubt = replay.spared & raised
    in_doubt |= replay.split & mapping.sums_seats
    in_doubt |= (bets.units("insurance") != 0) & mapping.payout_includes_insurance
    settled: list[_Summed] = []
    for box in replay.together(in_doubt & replay.played, bets.boxes):
        for account in _accounts(box):
            if not _is_one_sum(replay.log, account.bets):
                account = account._replace(
                    bets=[bet for bet in account.bets if not _stands_alone(bet)]
                )
            if account.bets and _needs_summing(replay.log, account.bets):
                ledger.summed[[bet.at for bet in account.bets]] = True
                if summed := _settle(replay.log, ledger, account):
                    settled.append(summed)
    if settled:
        _conclude(replay, ledger, settled)


def _accounts(box: list[Bet]) -> Iterator[Account]:
    seatless: dict[object, list[Bet]] = {}
    for seat in seats_in(box):
        first = seat[0][0]
        if first.row.own_seat and first.split:
            yield from _split_accounts(seat)
        elif first.row.own_seat or not (first.split or first.maybe_split):
            yield from (Account([bet], [1]) for bet in chain(*seat))
        else:
            # With no seat column, a player's split hands are known by the card they begin with.
            key = (first.row.player or first.row.bet, first.row.currency, first.values[0])
            seatless.setdefault(key, []).append(first)
    for bets in seatless.values():
        most = len(bets) - sum(bet.split for bet in bets) // 2
        yield Account(bets, range(1, most + 1))


def _split_accounts(seat: Seat) -> Iterator[Account]:
    shared = any(len(hand) > 1 for hand in seat)

    def name(bet: Bet) -> object:
        return bet.row.player or (bet.row.bet if shared else None), bet.row.currency

    by_name: dict[object, list[Bet]] = {}
    most: Counter[object] = Counter()
    for hand in seat:
        most |= Counter(map(name, hand))
        for bet in hand:
            by_name.setdefault(name(bet), []).append(bet)
    for key, bets in by_name.items():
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
    outcome, bonus, unchecked = bet.ruling
    return bool(bonus or unchecked) or outcome is Outcome.RESCUE


def _is_spared(bets: list[Bet]) -> bool:
    """Return whether the dealer's blackjack takes less than all from these bets."""
    raised = len(bets) > 1 or any(bet.split or bet.play.doubled for bet in bets)
    outcomes = {bet.ruling.outcome for bet in bets if not _stands_alone(bet)}
    return bets[0].spared and raised and bool(outcomes) and outcomes <= {Outcome.LOSE, Outcome.BUST}


def _settle(log: Log, ledger: Ledger, account: Account) -> _Summed | None:
    """Return what an account was paid and what it is due, unless that cannot be known."""
    bets, first = account.bets, first_bet(account.bets)
    if not first.whole or any(bet.ruling.unchecked for bet in bets):
        ledger.unverified[[bet.at for bet in bets]] = True
        return None
    if not (log.shows_losses or any(bet.row.payout for bet in bets)):
        return None
    payouts = [bet.row.payout or 0 for bet in bets]
    # A seat's sum may be written on one of its rows, or repeated on each.
    written = sum(set(payouts) if log.mapping.sums_seats else payouts)
    money = sum(bet.stakes.money for bet in bets)
    paid = as_net(written, money + _insurance(log, bets), log.basis, loss=0)
    by_end = [{_due(log, bets, n, end) for n in account.people} for end in first.draw.ends]
    if any(each != by_end[0] for each in by_end):
        sums = [bound for each in by_end for right in each for bound in right]
        ledger.wait([Listed(first.at, first.row, paid, bounds=Due(min(sums), max(sums)))])
        ledger.unverified[[bet.at for bet in bets]] = True
        return None
    candidates = (nearest_due(each, paid) for each in by_end[0])
    return _Summed(bets, paid, min(candidates, key=lambda units: (abs(units - paid), units)))


def _conclude(replay: Replay, ledger: Ledger, settled: list[_Summed]) -> None:
    """Enter each account at its first row, and report the sums and the results that are wrong."""
    table = [(first_bet(bets).at, _stake(bets), paid, owed) for bets, paid, owed in settled]
    rows, stakes, paid, owed = np.array(table, object).T
    entries = Entries(None, rows.astype(np.int64), stakes, paid, owed)
    ledger.entries.append(entries)
    others = other_settlements(replay, Column.repeating(Code.WRONG_AMOUNT, len(rows)), entries)
    right = np.zeros(len(replay.bets), np.bool_)
    every = np.array([bet.at for account in settled for bet in account.bets])
    ledger.note_rulings(every, replay.settlement.rulings.take(every))
    for account, signs, settings in zip(
        settled, Signs.of(paid, owed).at(), others.at(), strict=True
    ):
        own = np.array([bet.at for bet in account.bets])
        right[own] = not signs.difference
        if signs.difference:
            ledger.flagged[own] = True
            _report(replay.log, ledger, account, signs, settings)
    # A hand whose stake is handed back may well be called a stand-off.
    right &= ~(replay.spared & replay.bets.results.among(Result.STANDOFF))
    check_words(replay, ledger, np.flatnonzero(right))


def _report(
    log: Log, ledger: Ledger, account: _Summed, signs: Signs, others: Sequence[Setting]
) -> None:
    bets, paid, owed = account
    first = first_bet(bets)
    if first.draw.as_laid and paid == nearest_due(_due(log, bets, 1, first.draw.as_laid), paid):
        ledger.list_as_laid([Listed(first.at, first.row, paid, owed)])
        return
    why, code = say("Taken together, as the log gives one sum for the seat"), Code.WRONG_AMOUNT
    if _is_spared(bets):
        takes = first.rules.dealer_blackjack_takes
        why = say('The dealer has a blackjack (dealer_blackjack_takes = "{takes}")', takes=takes)
        code = name_fault(Ruling(Outcome.LOSE), first.play.finish, signs.paid) if owed < 0 else code
    message = missettled(why, signs)
    finding = Finding(code, first.at, message, About.ACCOUNT, _stake(bets), paid, owed)
    ledger.report(finding._replace(other_rules=others, account=[bet.at for bet in bets]))


def _stake(bets: list[Bet]) -> int:
    return sum(bet.stakes.whole for bet in bets)


def _insurance(log: Log, bets: list[Bet]) -> int:
    included = log.mapping.payout_includes_insurance
    return sum(bet.row.insurance or 0 for bet in bets) if included else 0


def _due(log: Log, bets: list[Bet], people: int, dealer: End) -> Due[int]:
    rules, is_spared = bets[0].rules, dealer.blackjack and _is_spared(bets)
    alone = [bet for bet in bets if not is_spared or _stands_alone(bet)]
    sums = [due(ruling(b.play.finish, dealer, rules), b.stakes, rules, b.row.coin) for b in alone]
    if is_spared:
        hands = [(bet.stakes, bet.ruling.outcome) for bet in bets if not _stands_alone(bet)]
        taken = sum(taken_by_blackjack(hands[nth::people], rules) for nth in range(people))
        sums.append(Due(-taken, -taken))
    insurance = insurance_due(_insurance(log, bets), dealer.blackjack)
    return Due(*(sum(bounds) + insurance for bounds in zip(*sums, strict=True)))
