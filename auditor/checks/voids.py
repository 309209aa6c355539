"""A void hand is not replayed: no money may move, and it should not have lost already."""

from auditor.base.cards import is_dealt, values_of
from auditor.base.phrases import say
from auditor.base.vocabulary import Decision
from auditor.checks.bare_21 import BARE_21
from auditor.checks.basis import as_net
from auditor.checks.reasons import missettled, showdown
from auditor.checks.records import says_split
from auditor.checks.round import Finding, Round, Status
from auditor.game.dealer import follow_draw
from auditor.game.play import follow_play, recorded_decisions
from auditor.game.settlement import LOSSES, outcomes
from auditor.logs.table.rows import Row
from auditor.results.codes import Code


def check_voids(round: Round) -> None:
    split_seats = _split_seats(round) if round.voided else set()
    for row in round.voided:
        round.mark([row], Status.VOID)
        _check_cards(round, row, row.seat in split_seats)
        doubled = Decision.DOUBLE in row.decisions and row.double is None
        stake = (row.bet or 0) * (1 + doubled) + (row.double or 0)
        if round.log.mapping.payout_includes_insurance:
            stake += row.insurance or 0
        _check_money(round, row, Code.WRONG_AMOUNT, stake, row.payout)
        _check_money(round, row, Code.INSURANCE_PAYOUT, row.insurance or 0, row.insurance_payout)
        for name, staked, payout in row.side_bets:
            _check_money(round, row, Code.SIDE_BET_PAYOUT, staked or 0, payout, name)


def _split_seats(round: Round) -> set[str]:
    """A box that was dealt again after a void also has two hands, but not two numbers for them."""
    seats: dict[str, list[Row]] = {}
    for row in round.rows:
        seats.setdefault(row.seat, []).append(row)
    return {
        seat
        for seat, rows in seats.items()
        if seat and (says_split(rows) or len({row.hand for row in rows} - {""}) > 1)
    }


def _check_money(
    round: Round, row: Row, code: Code, stake: int, payout: int | None, subject: str = ""
) -> None:
    if payout is not None and (paid := as_net(payout, stake, round.log.basis, loss=0)):
        message = missettled(say("The hand is void"), stake, paid, 0)
        round.report(Finding(code, row, message, paid=paid, due=0, subject=subject))


def _check_cards(round: Round, row: Row, at_split_seat: bool) -> None:
    # A bare 21 may be a blackjack, which cannot lose.
    if not is_dealt(row.cards) or row.cards == (BARE_21,):
        return
    # The round may have been dealt again under its number, so a row's own cards come first.
    dealer = follow_draw(values_of(row.dealer_cards or round.dealer_cards), round.rules)
    decisions = recorded_decisions(row.decisions, bool(row.double))
    split = at_split_seat or Decision.SPLIT in decisions
    finish = follow_play(values_of(row.cards), decisions, split, round.rules).finish
    possible = outcomes(finish, dealer.ends, round.rules)
    if LOSSES.issuperset(possible):
        why = showdown(possible[0], finish, min(dealer.ends))
        message = say("{why}, and was then declared void.", why=why)
        round.report(Finding(Code.VOID_HAND, row, message))
