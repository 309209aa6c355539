"""Did each hand get what it was due? There is at most one finding for each."""

from collections.abc import Iterator
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from auditor.base.cards import Values
from auditor.base.columns import Column, Ints, Mask, Selection, judge
from auditor.base.money import as_net
from auditor.base.phrases import Phrase, joined, say
from auditor.base.vocabulary import RESULTS, Basis, Decision, Decisions, Result
from auditor.checks.comparing import (
    each_of,
    listed_bets,
    nearest_sums,
    report_out_of_bounds,
    widest,
)
from auditor.checks.ledger import Entries, Finding, Ledger, Listed
from auditor.checks.other_rules import other_settlements
from auditor.checks.reasons import DUE, PAID, STAKE, Signs, missettled, who_gained, why_settled
from auditor.checks.replay import Replay, Settlement
from auditor.game.dealer import Draw, End
from auditor.game.outcomes import LOSSES, WINS, Outcome, Ruling, ruling, rulings
from auditor.game.play import Finish, Play, State, doubles_free, offered_moves
from auditor.game.rules import Rules
from auditor.game.settlement import Due, Stakes
from auditor.game.totals import BEST
from auditor.game.unchecked import Unchecked
from auditor.results.codes import Code

_LOST = (Result.LOSE, Result.BUST, Result.SURRENDER)
_NO_BLACKJACK = say("This 21 is no blackjack")
_UNRECORDED = {
    Decision.DOUBLE: say("a double"),
    Decision.SURRENDER: say("a surrender"),
    Decision.EVEN_MONEY: say("even money"),
}


class _Comparison(NamedTuple):
    """How some bets were settled, beside what they are due under one reading."""

    rulings: Column[Ruling]
    right: Mask
    paid: Ints
    due: Ints

    def take(self, some: Ints | Mask) -> "_Comparison":
        return _Comparison(
            self.rulings.take(some), self.right[some], self.paid[some], self.due[some]
        )

    def or_else(self, other: "_Comparison") -> "_Comparison":
        """Return the other comparison wherever this one is not right."""
        return _Comparison(
            self.rulings.replaced(~self.right, other.rulings.take(~self.right)),
            self.right | other.right,
            np.where(self.right, self.paid, other.paid),
            np.where(self.right, self.due, other.due),
        )


def check_payouts(replay: Replay, ledger: Ledger) -> None:
    """Settle every bet that no account has taken in, and report those that were paid wrongly."""
    ledger.unverified |= replay.cashed_out
    alone = replay.played & ~ledger.summed
    _check_cash_outs(replay, ledger, np.flatnonzero(alone & replay.cashed_out))
    logged = _compare(replay, replay.settlement)
    _leave_unchecked(replay, ledger, logged.paid)
    alone &= ~replay.cashed_out & ~replay.unchecked.where()
    rows = np.flatnonzero(alone & logged.right & replay.certain)
    _accept(replay, ledger, rows, logged.take(rows))

    rows = np.flatnonzero(alone & ~(logged.right & replay.certain))
    lawful, certain = _first_right(replay, rows, replay.ends.take(rows)), replay.certain[rows]
    _accept(replay, ledger, rows[lawful.right & certain], lawful.take(lawful.right & certain))
    unexplained = ~lawful.right
    unexplained[unexplained] = ~_report_unrecorded(replay, ledger, rows[unexplained])
    _wait_for_dealer(replay, ledger, rows[~certain & (lawful.right | unexplained)])
    wrong = rows[certain & unexplained]
    _report_wrong(replay, ledger, wrong, logged.take(wrong))


def _leave_unchecked(replay: Replay, ledger: Ledger, paid: Ints) -> None:
    for why in Unchecked:
        rows = np.flatnonzero(replay.played & replay.unchecked.among(why))
        ledger.unverified[rows] = True
        ledger.unchecked.append(("", why, rows))
        ledger.entries.append(
            Entries(None, rows, replay.settlement.stakes.whole[rows], paid[rows], None)
        )


def _compare(replay: Replay, settlement: Settlement) -> _Comparison:
    rows, plays, ended, stakes, right_sums = settlement
    paid = _net_paid(replay, rows, stakes, right_sums)
    nearest = nearest_sums(right_sums, paid)
    right = paid == nearest
    if not replay.log.has_money:
        right = judge(_went_the_right_way, replay.bets.results.take(rows), plays, ended).where()
    return _Comparison(ended, right & ~ended.where(lambda each: each.unchecked), paid, nearest)


def _went_the_right_way(word: Result | None, play: Play, ended: Ruling) -> bool:
    """Return whether the result in a log without sums is right about the money."""
    if word is Result.BLACKJACK and _is_plain_21(play.finish, ended):
        return False
    if ended.bonus:
        return word in ended.right_words
    if ended.outcome in WINS:
        return _direction_of(word) == 1
    return _direction_of(word) == (-1 if ended.outcome in LOSSES else 0)


def _direction_of(word: Result | None) -> int:
    return -1 if word in _LOST else int(word is not Result.STANDOFF)


def _is_plain_21(hand: Finish, ended: Ruling) -> bool:
    return ended == Ruling(Outcome.WIN) and hand.points == BEST


def _net_paid(replay: Replay, rows: Selection, stakes: Stakes[Ints], right: Due[Ints]) -> Ints:
    """Return the net results. A loss that is only a word is taken to be of the right size."""
    losses: Ints | int = 0
    if replay.log.basis is Basis.WINNINGS:
        words = replay.bets.results.take(rows)
        by_word = words.map(lambda w: Outcome.SURRENDER if w is Result.SURRENDER else Outcome.LOSE)
        usual = replay.hands_due(rows, by_word.map(Ruling), stakes).most
        losses = np.where(right.most < 0, right.most, usual) * words.among(*_LOST)
    return as_net(replay.bets.units("payout")[rows], stakes.money, replay.log.basis, losses)


def _settlements(
    replay: Replay, rows: Ints, plays: Column[Play], ends: Column[frozenset[End]]
) -> Iterator[Settlement]:
    """Yield what some bets are due under each outcome that they may have."""
    possible = _possible(replay, rows, plays, ends)
    return (replay.settle(rows, plays, ended) for ended in each_of(possible))


def _possible(
    replay: Replay, rows: Ints, plays: Column[Play], ends: Column[frozenset[End]]
) -> Column[tuple[Ruling, ...]]:
    finishes = plays.map(lambda play: play.finish)
    return judge(rulings, finishes, ends, replay.rules.take(rows))


def _first_right(
    replay: Replay, rows: Ints, ends: Column[frozenset[End]], plays: Column[Play] | None = None
) -> _Comparison:
    """Compare each bet with the first reading that makes it right, if any does."""
    readings = [replay.plays.take(rows) if plays is None else plays]
    if plays is None and replay.maybe_split[rows].any():
        readings.append(replay.plays_if_split.take(rows))
    settlements = (each for plays in readings for each in _settlements(replay, rows, plays, ends))
    return reduce(_Comparison.or_else, (_compare(replay, each) for each in settlements))


def _with_bounds(replay: Replay, ledger: Ledger, rows: Ints, plays: Column[Play]) -> list[Listed]:
    """Enter bets whose right sum is unknown, and return them with the least and the most."""
    settlements = list(_settlements(replay, rows, plays, replay.ends.take(rows)))
    stakes, bounds = settlements[0].stakes, widest(each.due for each in settlements)
    entries = Entries(None, rows, stakes.whole, _net_paid(replay, rows, stakes, bounds), None)
    ledger.entries.append(entries)
    return listed_bets(replay, entries, bounds)


def _check_cash_outs(replay: Replay, ledger: Ledger, rows: Ints) -> None:
    """The house's price is not in the rules, so only a sum beyond all reason is a finding."""
    ledger.note_rulings(rows, replay.settlement.rulings.take(rows))
    bets = _with_bounds(replay, ledger, rows, replay.plays.take(rows))
    why = say("Whatever the price of the cash-out")
    report_out_of_bounds(ledger, Code.WRONG_AMOUNT, bets, why=why)


def _wait_for_dealer(replay: Replay, ledger: Ledger, rows: Ints) -> None:
    bets = _with_bounds(replay, ledger, rows, replay.plays.take(rows))
    ledger.wait(bets)
    sure = (bet for bet in bets if not replay.maybe_split[bet.at])
    report_out_of_bounds(ledger, Code.WRONG_AMOUNT, sure)


def _enter(replay: Replay, ledger: Ledger, rows: Ints, compared: _Comparison) -> Entries:
    ledger.note_rulings(rows, compared.rulings)
    entries = Entries(None, rows, replay.settlement.stakes.whole[rows], compared.paid, compared.due)
    ledger.entries.append(entries)
    return entries


def _accept(replay: Replay, ledger: Ledger, rows: Ints, compared: _Comparison) -> None:
    _enter(replay, ledger, rows, compared)
    check_words(replay, ledger, rows[replay.bets.results.where()[rows]])


def check_words(replay: Replay, ledger: Ledger, rows: Ints) -> None:
    """Report the bets whose money is right, but whose result says something else."""
    ended, words = ledger.rulings.take(rows), replay.bets.results.take(rows)
    wrong = judge(is_wrong_word, words, ended).where()
    columns = (replay.bets.results, replay.plays, replay.draws, replay.rules)
    wrong[wrong] = ~judge(_is_word_as_laid, *(each.take(rows[wrong]) for each in columns)).where()
    whys = _whys(replay, rows[wrong], ended.take(wrong))
    for at, why, word in zip(rows[wrong].tolist(), whys.at(), words.at(wrong), strict=True):
        assert word
        message = say(
            '{why}, but the log says "{word}". No money is affected.', why=why, word=RESULTS[word]
        )
        ledger.report(Finding(Code.RESULT_MISMATCH, at, message, subject=word))


def _is_word_as_laid(word: Result, play: Play, draw: Draw, rules: Rules) -> bool:
    """Return whether a result comes from the dealer's surplus cards, which have their finding.

    The money can be right all the same, since a free hand that loses is due nothing.
    """
    if not (play.free_hand and draw.as_laid):
        return False
    return word in ruling(play.finish, draw.as_laid, rules).right_words


def is_wrong_word(word: Result | None, ended: Ruling | None) -> bool:
    """Return whether a result and an outcome are both known, and do not fit each other."""
    return bool(word and ended and word not in ended.right_words)


def _whys(replay: Replay, rows: Ints, ended: Column[Any]) -> Column[Phrase]:
    # An unfinished dealer has several ends, but then the outcome is the same against each.
    return judge(why_settled, ended, replay.plays.take(rows), replay.ends.take(rows).map(min))


def _report_unrecorded(replay: Replay, ledger: Ledger, rows: Ints) -> Mask:
    """Report and return the bets whose sum fits a decision that the log cannot show."""
    log, bets, found = replay.log, replay.bets, np.zeros(len(rows), np.bool_)
    if log.has("decisions"):
        return found
    hands = (bets.values, Column.of(replay.split), replay.up_values, replay.rules)
    undecided = ~replay.decisions.take(rows).where() & bets.dealer_values.take(rows).where()
    # A loss that is only a word says nothing of its size.
    shows_size = log.has_money & (log.shows_losses | (bets.units("payout")[rows] != 0))
    for decision, name in _UNRECORDED.items():
        moves = judge(partial(_if_offered, decision), *(each.take(rows) for each in hands))
        hidden = undecided & ~found & moves.where()
        hidden &= shows_size | (decision is Decision.EVEN_MONEY)
        if decision is Decision.DOUBLE and log.has("double"):
            # That column may well be empty for a double that costs nothing.
            hidden &= judge(doubles_free, bets.values.take(rows), replay.rules.take(rows)).where()
        offered = replay.follow(rows[hidden], Column.listing(moves.at(hidden)))
        found[hidden] = _report_if_fitting(replay, ledger, rows[hidden], offered, name)
    return found


def _if_offered(
    decision: Decision, values: Values, split: bool, up: int, rules: Rules
) -> Decisions:
    return offered_moves(values, split, up, rules).get(decision, ())


def _report_if_fitting(
    replay: Replay, ledger: Ledger, rows: Ints, plays: Column[Play], decision: Phrase
) -> Mask:
    ends = replay.draws.take(rows).map(lambda draw: draw.ends | _as_laid(draw))
    compared = _first_right(replay, rows, ends, plays)
    fits = compared.right
    rows, plays, paid = rows[fits], plays.take(fits), compared.paid[fits]
    message = say(
        "The hand was settled as for {decision}, which a log without a decisions column "
        "cannot show. It cannot be verified.",
        decision=decision,
    )
    for at, units in zip(rows.tolist(), paid.tolist(), strict=True):
        shown = units if replay.log.has_money else None
        ledger.report(Finding(Code.UNRECORDED_DECISION, at, message, paid=shown))
    ledger.unverified[rows] = True
    waiting = _possible(replay, rows, plays, replay.ends.take(rows)).numbers(len) > 1
    ledger.wait(_with_bounds(replay, ledger, rows[waiting], plays.take(waiting)))
    ledger.entries.append(Entries(None, rows, replay.settlement.stakes.whole[rows], paid, None))
    return fits


def _as_laid(draw: Draw) -> frozenset[End]:
    return frozenset({draw.as_laid} if draw.as_laid else ())


def _report_wrong(replay: Replay, ledger: Ledger, rows: Ints, compared: _Comparison) -> None:
    wrong = _enter(replay, ledger, rows, compared)
    as_laid = replay.draws.take(rows).where(_as_laid)
    ends = Column.listing(map(_as_laid, replay.draws.at(rows[as_laid])))
    as_laid[as_laid] = _first_right(replay, rows[as_laid], ends).right
    ledger.list_as_laid(listed_bets(replay, wrong.take(as_laid)))

    wrong, compared = wrong.take(~as_laid), compared.take(~as_laid)
    rows, ended = wrong.rows, replay.settlement.rulings.take(wrong.rows)
    blackjacks = Column.repeating(Ruling(Outcome.BLACKJACK), len(rows))
    overrated = judge(_is_plain_21, replay.finishes.take(rows), ended).where()
    overrated &= _compare(replay, replay.settle(rows, replay.plays.take(rows), blackjacks)).right
    whys, words = _whys(replay, rows, ended), replay.bets.results.take(rows)
    if replay.log.has_money:
        signs = Signs.of(compared.paid, compared.due)
        codes = judge(
            name_fault,
            ended,
            replay.finishes.take(rows),
            signs.map(lambda each: each.paid),
            Column.of(overrated),
        )
        messages = judge(_sentence, codes, ended, whys, signs, replay.rules.take(rows))
        ledger.report_sums(codes, messages, wrong, "", other_settlements(replay, codes, wrong))
    else:
        codes = judge(
            name_fault,
            ended,
            replay.finishes.take(rows),
            words.map(_direction_of),
            Column.of(overrated),
        )
        messages = judge(_sentence_without_sums, codes, whys, words)
        for finding in map(Finding, codes.at(), rows.tolist(), messages.at()):
            ledger.report(finding)


def name_fault(
    ended: Ruling, hand: Finish, direction: int, paid_as_blackjack: bool = False
) -> Code:
    """Return the code for a wrong sum, from the ruling and the way that the money went."""
    outcome, bonus, _ = ended
    if outcome is Outcome.BLACKJACK or (bonus and hand.state is State.BLACKJACK):
        return Code.BLACKJACK_PAYOUT
    if bonus and bonus.has_own_code:
        return Code.BONUS_PAYOUT
    if outcome is Outcome.STANDOFF and not bonus:
        return Code.STANDOFF_PAID if direction > 0 else Code.STANDOFF_TAKEN
    if direction == 0:
        return Code.FALSE_STANDOFF
    if paid_as_blackjack:
        return Code.FALSE_BLACKJACK
    if outcome in WINS and direction < 0:
        return Code.WINNER_TAKEN
    has_lost = outcome in LOSSES and not bonus
    return Code.LOSER_PAID if has_lost and direction > 0 else Code.WRONG_AMOUNT


def _sentence(code: Code, ended: Ruling, why: Phrase, signs: Signs, rules: Rules) -> Phrase:
    if code is not Code.BLACKJACK_PAYOUT or ended.bonus or signs.paid <= 0:
        return missettled(_NO_BLACKJACK if code is Code.FALSE_BLACKJACK else why, signs)
    sentence = say(
        "Blackjack on {stake} was paid {paid}; {ratio} is {due}.",
        stake=STAKE,
        paid=PAID,
        ratio=rules.blackjack_pays,
        due=DUE,
    )
    return joined([sentence, who_gained(signs.difference)])


def _sentence_without_sums(code: Code, why: Phrase, word: Result) -> Phrase:
    why = _NO_BLACKJACK if code is Code.FALSE_BLACKJACK else why
    return say('{why}, but it was settled as "{word}".', why=why, word=RESULTS[word])
