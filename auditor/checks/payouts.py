"""Did each hand get what it was due? At most one finding for each."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from auditor.base.money import to_decimal
from auditor.base.phrases import Phrase, joined, say
from auditor.base.vocabulary import RESULTS, Decision, Result
from auditor.checks.basis import as_net
from auditor.checks.reasons import did, missettled, showdown, who_gained
from auditor.checks.round import About, Bet, Finding, Listed, Round, Status
from auditor.game.dealer import End
from auditor.game.play import Finish, Play, offered_plays
from auditor.game.rules import Rules
from auditor.game.settlement import (
    BESIDE_THE_BONUS,
    BEST_WITHOUT_CASH_OUT,
    LOSSES,
    RIGHT_WORDS,
    WINS,
    Due,
    Outcome,
    due,
    nearest_due,
    outcomes,
)
from auditor.game.totals import BEST
from auditor.results.codes import Code

_LOST = (Result.LOSE, Result.BUST, Result.SURRENDER)
_NOT_DRAWN = say("Whatever the dealer had drawn")
_UNRECORDED = {
    Decision.DOUBLE: say("a double"),
    Decision.SURRENDER: say("a surrender"),
    Decision.EVEN_MONEY: say("even money"),
}


class Settled(NamedTuple):
    """How a bet was settled, beside one outcome that it may have had."""

    outcome: Outcome
    right: bool
    paid: int | None
    due: int | None


def settle(round: Round, bet: Bet) -> None:
    ends, as_laid = round.draw.ends, round.draw.as_laid
    possible = outcomes(bet.play.finish, ends, round.rules)
    if possible[0] in BEST_WITHOUT_CASH_OUT:
        _check_cash_out(round, bet, possible[0])
        return
    logged = compare(round, bet, bet.play, possible[0])
    certain = len(possible) == 1
    lawful = logged if logged.right else None
    if not lawful and (bet.if_split or not certain):
        lawful = _first_right(round, bet, bet.readings, ends)
    if lawful and certain:
        bet.outcome, _, bet.paid, bet.due = lawful
        check_word(round, bet, lawful.outcome)
        return
    if not lawful and _fits_unrecorded_decision(round, bet):
        return
    if not certain:
        _wait_for_dealer(round, bet, possible)
        return
    bet.outcome, _, bet.paid, bet.due = logged
    if as_laid and _first_right(round, bet, bet.readings, frozenset({as_laid})):
        round.paid_as_laid.append(Listed(bet.row, logged.paid, logged.due))
    else:
        _report(round, bet, logged)


def _check_cash_out(round: Round, bet: Bet, settled: Outcome) -> None:
    """The house's price is not in the rules, so only a sum beyond all reason is a finding."""
    bet.outcome = settled
    listed = _with_bounds(round, bet, bet.play, (settled,))
    bet.paid = listed.paid
    why = say("Whatever the price of the cash-out")
    report_out_of_bounds(round, Code.WRONG_AMOUNT, listed, why=why)


@lru_cache(maxsize=1 << 14)
def _due(settled: Outcome, stake: int, rules: Rules, coin: int) -> Due[int]:
    return due(settled, stake, rules, coin)


def compare(round: Round, bet: Bet, play: Play, settled: Outcome) -> Settled:
    if not round.log.has_money:
        false_blackjack = bet.row.result is Result.BLACKJACK and _is_plain_21(play, settled)
        right = _direction(bet, None) == (settled in WINS) - (settled in LOSSES)
        right = bet.row.result in RIGHT_WORDS[settled] if settled in BESIDE_THE_BONUS else right
        return Settled(settled, right and not false_blackjack, None, None)
    right_sums = _due(settled, bet.stake(play), round.rules, bet.row.coin)
    paid = net_paid(round, bet, play, right_sums)
    nearest = nearest_due(right_sums, paid)
    return Settled(settled, paid == nearest, paid, nearest)


def net_paid(round: Round, bet: Bet, play: Play, right_sums: Due[int]) -> int:
    stake, loss = bet.stake(play), 0
    if bet.row.result in _LOST:
        if right_sums.most < 0:
            loss = right_sums.most
        else:
            word = Outcome.SURRENDER if bet.row.result is Result.SURRENDER else Outcome.LOSE
            loss = due(word, stake, round.rules, bet.row.coin).most
    return as_net(bet.row.payout or 0, stake, round.log.basis, loss)


def _direction(bet: Bet, paid: int | None) -> int:
    """Which way the money went: by its sum, or else by the log's word for it."""
    if paid is not None:
        return (paid > 0) - (paid < 0)
    return -1 if bet.row.result in _LOST else int(bet.row.result is not Result.STANDOFF)


def _is_plain_21(play: Play, settled: Outcome) -> bool:
    return settled is Outcome.WIN and play.finish.points == BEST


def _first_right(
    round: Round, bet: Bet, plays: Iterable[Play], ends: frozenset[End]
) -> Settled | None:
    for play in plays:
        for possible in outcomes(play.finish, ends, round.rules):
            settled = compare(round, bet, play, possible)
            if settled.right:
                return settled
    return None


def check_word(round: Round, bet: Bet, settled: Outcome) -> None:
    word = bet.row.result
    if word and word not in RIGHT_WORDS[settled]:
        message = say(
            '{why}, but the log says "{word}". No money is affected.',
            why=_why(round, bet, settled),
            word=RESULTS[word],
        )
        round.report(Finding(Code.RESULT_MISMATCH, bet.row, message, subject=word))


def _fits_unrecorded_decision(round: Round, bet: Bet) -> bool:
    log, draw = round.log, round.draw
    if log.has("decisions") or bet.decisions or not round.dealer_cards:
        return False
    ends = draw.ends | {draw.as_laid} if draw.as_laid else draw.ends
    offered = offered_plays(bet.values, bet.split, round.up_card or 0, round.rules)
    for decision, play in offered.items():
        # A loss that is only a word says nothing of its size.
        hidden = decision is Decision.EVEN_MONEY or (log.has_money and not _only_a_word(round, bet))
        recordable = decision is Decision.DOUBLE and log.has("double")
        if hidden and not recordable and (fit := _first_right(round, bet, [play], ends)):
            message = say(
                "The hand was settled as for {decision}, which a log without a decisions column "
                "cannot show. It cannot be verified.",
                decision=_UNRECORDED[decision],
            )
            round.report(Finding(Code.UNRECORDED_DECISION, bet.row, message, paid=fit.paid))
            round.mark([bet.row], Status.UNVERIFIED)
            bet.paid = fit.paid
            if len(possible := outcomes(play.finish, draw.ends, round.rules)) > 1:
                round.wait(_with_bounds(round, bet, play, possible))
            return True
    return False


def _only_a_word(round: Round, bet: Bet) -> bool:
    return not round.log.shows_losses and not bet.row.payout


def _with_bounds(round: Round, bet: Bet, play: Play, possible: tuple[Outcome, ...]) -> Listed:
    if not round.log.has_money:
        return Listed(bet.row, None)
    sums = [due(each, bet.stake(play), round.rules, bet.row.coin) for each in possible]
    bounds = Due(min(each.least for each in sums), max(each.most for each in sums))
    return Listed(bet.row, net_paid(round, bet, play, bounds), bounds=bounds)


def _wait_for_dealer(round: Round, bet: Bet, possible: tuple[Outcome, ...]) -> None:
    listed = _with_bounds(round, bet, bet.play, possible)
    bet.paid = listed.paid
    round.wait(listed)
    if not bet.if_split:
        report_out_of_bounds(round, Code.WRONG_AMOUNT, listed)


def report_out_of_bounds(
    round: Round, code: Code, listed: Listed, subject: str = "", why: Phrase = _NOT_DRAWN
) -> None:
    row, paid, _, bounds = listed
    if paid is None or bounds is None or paid == (nearest := nearest_due(bounds, paid)):
        return
    message = say(
        "{why}, the result lies between {least} and {most}, but {did}: at least {amount} off.",
        why=why,
        least=to_decimal(bounds.least),
        most=to_decimal(bounds.most),
        did=did(paid),
        amount=to_decimal(abs(paid - nearest)),
    )
    round.report(Finding(code, row, message, paid=paid, due=nearest, subject=subject))


def name_fault(settled: Outcome, direction: int, at_blackjack_ratio: bool = False) -> Code:
    if settled is Outcome.BLACKJACK:
        return Code.BLACKJACK_PAYOUT
    if settled is Outcome.STANDOFF:
        return Code.STANDOFF_PAID if direction > 0 else Code.STANDOFF_TAKEN
    if direction == 0:
        return Code.FALSE_STANDOFF
    if at_blackjack_ratio:
        return Code.FALSE_BLACKJACK
    if settled in WINS and direction < 0:
        return Code.WINNER_TAKEN
    return Code.LOSER_PAID if settled in LOSSES and direction > 0 else Code.WRONG_AMOUNT


def _report(round: Round, bet: Bet, wrong: Settled) -> None:
    at_blackjack_ratio = _is_plain_21(bet.play, wrong.outcome) and (
        compare(round, bet, bet.play, Outcome.BLACKJACK).right
    )
    code = name_fault(wrong.outcome, _direction(bet, wrong.paid), at_blackjack_ratio)
    message = _message(
        code, wrong, bet.play.finish, min(round.draw.ends), bet.stake(bet.play), bet.row.result,
        round.rules.blackjack_pays,
    )  # fmt: skip
    round.report(Finding(code, bet.row, message, About.BET, wrong.paid, wrong.due))


@lru_cache(maxsize=1 << 14)
def _message(
    code: Code,
    wrong: Settled,
    hand: Finish,
    dealer: End,
    stake: int,
    word: Result | None,
    ratio: str,
) -> Phrase:
    why = showdown(wrong.outcome, hand, dealer)
    if code is Code.FALSE_BLACKJACK:
        why = say("This 21 is no blackjack")
    if wrong.paid is None or wrong.due is None:
        return say(
            '{why}, but it was settled as "{word}".', why=why, word=RESULTS[word or Result.VOID]
        )
    if code is Code.BLACKJACK_PAYOUT and wrong.paid > 0:
        sentence = say(
            "Blackjack on {stake} was paid {paid}; {ratio} is {due}.",
            stake=to_decimal(stake),
            paid=to_decimal(wrong.paid),
            ratio=ratio,
            due=to_decimal(wrong.due),
        )
        return joined([sentence, who_gained(wrong.paid - wrong.due)])
    return missettled(why, stake, wrong.paid, wrong.due)


def _why(round: Round, bet: Bet, settled: Outcome) -> Phrase:
    # An unfinished dealer has several ends, but then the outcome is the same against each.
    return showdown(settled, bet.play.finish, min(round.draw.ends))
