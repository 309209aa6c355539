"""Settle on a player's sum over a seat, where the money cannot be told apart by hand.

That is so where a dealer's blackjack takes less than all, since houses book it on either hand, and
where a log gives only the seat's sum, or the sum with its insurance.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from auditor.base.phrases import say
from auditor.base.vocabulary import Result
from auditor.checks.basis import as_net
from auditor.checks.payouts import check_word, name_fault
from auditor.checks.reasons import missettled
from auditor.checks.round import About, Bet, Finding, Listed, Round, Seat, Status, first_of
from auditor.game.dealer import BLACKJACK, End
from auditor.game.play import State
from auditor.game.settlement import (
    Due,
    Outcome,
    Stake,
    due,
    insurance_due,
    nearest_due,
    outcome,
    taken_by_blackjack,
)
from auditor.results.codes import Code

_WON = (Result.WIN, Result.BLACKJACK)


class Account(NamedTuple):
    """Bets whose payouts only make sense added up."""

    bets: list[Bet]
    people: Sequence[int]
    """How many guests may stand behind them."""
    whole: bool


def settle_seat_sums(round: Round) -> set[Bet]:
    """Returns the bets that it has judged."""
    mapping = round.log.mapping
    if not (_spares(round) or mapping.sums_seats or mapping.payout_includes_insurance):
        return set()
    judged: set[Bet] = set()
    for account in _accounts(round):
        if not _needs_summing(round, account):
            continue
        judged.update(account.bets)
        if not account.whole:
            round.mark((bet.row for bet in account.bets), Status.UNVERIFIED)
        elif round.log.shows_losses or any(bet.row.payout for bet in account.bets):
            _settle(round, account)
    return judged


def _spares(round: Round) -> bool:
    return round.rules.dealer_blackjack_takes != "all" and round.draw.ends == {BLACKJACK}


def _accounts(round: Round) -> Iterator[Account]:
    seatless: dict[object, list[Bet]] = {}
    for seat in round.seats:
        if not (seat.split or any(bet.if_split and not bet.row.seat for bet in seat.bets)):
            yield from (Account([bet], [1], seat.whole) for bet in seat.bets)
        elif seat.rows[0].seat:
            yield from _split_accounts(seat)
        else:
            # With no seat column, a player's split hands are known by the card they begin with.
            for bet in seat.bets:
                key = (bet.row.player or bet.row.bet, bet.row.currency, bet.values[0])
                seatless.setdefault(key, []).append(bet)
    for bets in seatless.values():
        most = len(bets) - sum(bet.split for bet in bets) // 2
        yield Account(bets, range(1, most + 1), whole=True)


def _split_accounts(seat: Seat) -> Iterator[Account]:
    shared = any(len(hand) > 1 for hand in seat.hands)

    def name(bet: Bet) -> object:
        return bet.row.player or (bet.row.bet if shared else None), bet.row.currency

    by_name: dict[object, list[Bet]] = {}
    most: Counter[object] = Counter()
    for hand in seat.hands:
        most |= Counter(map(name, hand))
        for bet in hand:
            by_name.setdefault(name(bet), []).append(bet)
    for key, bets in by_name.items():
        # Without hand numbers, equal anonymous rows are several guests or one guest's equal hands.
        fewest = most[key] if bets[0].row.hand else 1
        people = [1] if bets[0].row.player else range(fewest, most[key] + 1)
        yield Account(bets, people, seat.whole)


def _needs_summing(round: Round, account: Account) -> bool:
    bets, mapping = account.bets, round.log.mapping
    if not round.log.shows_losses:
        words = {bet.row.result for bet in bets}
        lost = words.isdisjoint(_WON) and words != {Result.STANDOFF}
        return _is_spared(round, bets) and (lost or any(bet.row.payout for bet in bets))
    insured = mapping.payout_includes_insurance and any(bet.row.insurance for bet in bets)
    return insured or (mapping.sums_seats and bets[0].split) or _is_spared(round, bets)


def _is_spared(round: Round, bets: list[Bet]) -> bool:
    raised = len(bets) > 1 or any(bet.split or bet.play.doubled for bet in bets)
    all_lost = all(bet.play.finish.state in (State.STANDS, State.BUST) for bet in bets)
    return _spares(round) and raised and all_lost


def _settle(round: Round, account: Account) -> None:
    rows = [bet.row for bet in account.bets]
    row, stake = first_of(rows), sum(bet.stake(bet.play) for bet in account.bets)
    paid = _paid(round, account.bets, stake)
    by_end = [{_due(round, account, n, end) for n in account.people} for end in round.draw.ends]
    if any(each != by_end[0] for each in by_end):
        sums = [bound for each in by_end for right in each for bound in right]
        round.wait(Listed(row, paid, bounds=Due(min(sums), max(sums))))
        round.mark(rows, Status.UNVERIFIED)
        return
    right = min((nearest_due(each, paid) for each in by_end[0]), key=lambda n: (abs(n - paid), n))
    for bet in account.bets:
        bet.outcome = outcome(bet.play.finish, min(round.draw.ends), round.rules)
        bet.paid, bet.due = (paid, right) if bet.row is row else (None, None)
    if paid == right:
        for bet in account.bets:
            # A hand whose stake is handed back may well be called a stand-off.
            if bet.outcome and not (_spares(round) and bet.row.result is Result.STANDOFF):
                check_word(round, bet, bet.outcome)
        return
    round.mark(rows, Status.FLAGGED)
    as_laid = round.draw.as_laid
    if as_laid and paid == nearest_due(_due(round, account, 1, as_laid), paid):
        round.paid_as_laid.append(Listed(row, paid, right))
        return
    if _is_spared(round, account.bets):
        why = say(
            'The dealer has a blackjack (dealer_blackjack_takes = "{takes}")',
            takes=round.rules.dealer_blackjack_takes,
        )
        code = name_fault(Outcome.LOSE, (paid > 0) - (paid < 0)) if right < 0 else Code.WRONG_AMOUNT
    else:
        why, code = say("Taken together, as the log gives one sum for the seat"), Code.WRONG_AMOUNT
    message = missettled(why, stake, paid, right)
    round.report(Finding(code, row, message, About.ACCOUNT, paid, right, rows=rows))


def _paid(round: Round, bets: list[Bet], stake: int) -> int:
    log = round.log
    payouts = [bet.row.payout or 0 for bet in bets]
    # A seat's sum may be written on one of its rows, or repeated on each.
    written = sum(set(payouts)) if log.mapping.sums_seats else sum(payouts)
    return as_net(written, stake + _insurance(round, bets), log.basis, loss=0)


def _insurance(round: Round, bets: list[Bet]) -> int:
    included = round.log.mapping.payout_includes_insurance
    return sum(bet.row.insurance or 0 for bet in bets) if included else 0


def _due(round: Round, account: Account, people: int, dealer: End) -> Due[int]:
    bets, rules = account.bets, round.rules
    if dealer.blackjack and _is_spared(round, bets):
        stakes = [
            Stake(bet.row.bet or 0, bet.stake(bet.play), bet.play.finish.state is State.BUST)
            for bet in bets
        ]
        taken = sum(taken_by_blackjack(stakes[nth::people], rules) for nth in range(people))
        sums = [Due(-taken, -taken)]
    else:
        sums = [
            due(outcome(b.play.finish, dealer, rules), b.stake(b.play), rules, b.row.coin)
            for b in bets
        ]
    insurance = insurance_due(_insurance(round, bets), dealer.blackjack)
    return Due(*(sum(bounds) + insurance for bounds in zip(*sums, strict=True)))
