"""Did each hand get what it was due? There is at most one finding for each."""

from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from auditor.base.cards import ACE, Values
from auditor.base.columns import Column, Ints, Mask, Selection, judge
from auditor.base.money import UNIT, as_net, as_written
from auditor.base.phrases import Phrase, joined, say
from auditor.base.vocabulary import RESULTS, Basis, Decision, Decisions, Result
from auditor.checks.findings import Collector, Entries, Finding, Listed, Setting
from auditor.checks.former_ids import by_first_reading
from auditor.checks.other_rules import WrongHand, other_games, other_payouts
from auditor.checks.possible_sums import (
    Allowed,
    PossibleSums,
    conclude,
    each_of,
    findings_from_nearest,
    listed_bets,
)
from auditor.checks.reasons import DUE, PAID, STAKE, Signs, missettled, who_gained, why_settled
from auditor.checks.replay import BetReading, Replay, Settlement
from auditor.game.dealer import Draw, End
from auditor.game.play import Finish, Play, State, doubles_free, offered_moves
from auditor.game.rules import Rules
from auditor.game.settlement import LOSSES, WINS, Due, Outcome, Ruling, Stakes, Unchecked, ruling
from auditor.game.totals import BEST, is_unlisted
from auditor.results.codes import Code

_LOST = (Result.LOSE, Result.BUST, Result.SURRENDER)
_NO_BLACKJACK = say("This 21 is no blackjack")
_UNRECORDED = {
    "double": say("a double"),
    "surrender": say("a surrender"),
    "rescue": say("a rescue"),
    "even-money": say("even money"),
}


class _Held(NamedTuple):
    """Some bets, held against all their readings."""

    rows: Ints
    readings: Column[tuple[BetReading, ...]]
    sums: PossibleSums

    @staticmethod
    def against(
        replay: Replay,
        rows: Ints,
        ends: Column[frozenset[End]],
        made: Column[Decisions] | None = None,
    ) -> "_Held":
        readings = replay.readings(rows, ends, made)
        sums = PossibleSums.of(
            _allowed(replay, replay.settle_by(rows, each), each.where(attrgetter("waits")))
            for each in each_of(readings)
        )
        return _Held(rows, readings, sums)

    def take(self, some: Mask) -> "_Held":
        return _Held(self.rows[some], self.readings.take(some), self.sums.take(some))

    @property
    def nearest(self) -> Column[BetReading]:
        return self.sums.chosen(self.readings)


def check_payouts(replay: Replay, collector: Collector) -> None:
    """Settle every bet that is in no account, and report those that were paid wrongly."""
    collector.unverified |= replay.cashed_out
    _leave_without_sums(replay, collector)
    alone = replay.played & ~collector.summed & ~replay.lacks_a_sum & ~replay.lacks_its_stake
    _check_cash_outs(replay, collector, np.flatnonzero(alone & replay.cashed_out))
    alone &= ~replay.cashed_out

    # Nearly every bet has one reading, and is right by it.
    logged = _allowed(replay, replay.settlement)
    plain = alone & replay.certain & ~replay.open_facts.where() & logged.is_right
    rows = np.flatnonzero(plain)
    stakes, paid = replay.settlement.stakes.whole[rows], logged.paid[rows]
    collector.entries.append(Entries(None, rows, stakes, paid, paid))
    collector.note_rulings(rows, replay.settlement.rulings.take(rows))
    rows = rows[replay.bets.results.where()[rows]]
    check_words(replay, collector, rows, replay.settlement.rulings.take(rows))

    rows = np.flatnonzero(alone & ~plain)
    held = _Held.against(replay, rows, replay.ends.take(rows))
    unrecorded = ~held.sums.any_fits
    unrecorded[unrecorded] = _report_unrecorded(replay, collector, rows[unrecorded])
    _conclude(replay, collector, held.take(~unrecorded) if unrecorded.any() else held)


def _leave_without_sums(replay: Replay, collector: Collector) -> None:
    """A hand whose sum is unknown is unverified, and may still have needed the dealer's cards."""
    unstaked = replay.played & replay.lacks_its_stake & ~replay.lacks_a_sum
    _check_directions(replay, collector, np.flatnonzero(unstaked))
    rows = np.flatnonzero(replay.played & (replay.lacks_a_sum | unstaked))
    readings = replay.readings(rows, replay.ends.take(rows))
    rows = rows[readings.where(lambda own: all(each.waits for each in own))]
    collector.wait(map(Listed, rows.tolist(), replay.bets.rows(rows)))


def _check_directions(replay: Replay, collector: Collector, rows: Ints) -> None:
    """With a stake of unknown size, only a sum that goes the wrong way is sure to be wrong."""
    written, some_stake = replay.bets.units("payout")[rows], np.full(len(rows), UNIT)

    def allowed(readings: Column[BetReading]) -> Allowed:
        plays, ended = (readings.map(attrgetter(name)) for name in ("play", "ruling"))
        _, _, _, stakes, due = replay.settle(rows, plays, ended, some_stake)
        least, most = (as_written(each, stakes.money, replay.log.basis) for each in due)
        bounds = Due(np.minimum(written, 0) * (least < 0), np.maximum(written, 0) * (most > 0))
        return Allowed(written, bounds)

    sums = PossibleSums.of(map(allowed, each_of(replay.readings(rows, replay.ends.take(rows)))))
    collector.leave_unchecked("", Unchecked.FREE_STAKE, rows[sums.any_fits])
    wrong = Entries(None, rows, np.zeros_like(written), sums.paid, sums.due).take(~sums.any_fits)
    for finding in findings_from_nearest(Code.WRONG_AMOUNT, wrong):
        collector.report(finding)


def _allowed(replay: Replay, settlement: Settlement, waits: Mask | bool = False) -> Allowed:
    rows, plays, ended, stakes, right = settlement
    fits = None
    if not replay.log.has_money:
        fits = judge(_went_the_right_way, replay.bets.results.take(rows), plays, ended).where()
    is_jackpot = ended.where(attrgetter("is_jackpot")) & replay.log.has_money
    return Allowed(_net_paid(replay, rows, stakes, right), right, waits, is_jackpot, fits)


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


def _entries(replay: Replay, held: _Held) -> Entries:
    stakes = replay.settlement.stakes.whole[held.rows]
    return Entries(None, held.rows, stakes, held.sums.paid, held.sums.due)


def _check_cash_outs(replay: Replay, collector: Collector, rows: Ints) -> None:
    """The house's price is not in the rules, so only a sum beyond all reason is a finding."""
    held = _Held.against(replay, rows, replay.ends.take(rows))
    collector.note_rulings(rows, replay.settlement.rulings.take(rows))
    collector.entries.append(_entries(replay, held)._replace(due=None))
    wrong = _entries(replay, held).take(~held.sums.any_fits & replay.log.has_money)
    why = say("Whatever the price of the cash-out")
    for finding in findings_from_nearest(Code.WRONG_AMOUNT, wrong, why=why):
        collector.report(finding)


def _conclude(replay: Replay, collector: Collector, held: _Held) -> None:
    rows, _, sums = held
    conclude(replay, collector, _entries(replay, held), sums, replay.open_facts.take(rows))
    ended, is_known = held.nearest.map(attrgetter("ruling")), sums.verified | ~sums.is_open
    collector.note_rulings(rows[is_known], ended.take(is_known))
    right = sums.any_fits & ~sums.waiting
    check_words(replay, collector, rows[right], ended.take(right))

    wrong = held.take(~sums.any_fits)
    # A sum that follows from the dealer's wrong draw belongs to the finding about that.
    ends = replay.draws.take(wrong.rows).map(attrgetter("mistaken_ends"))
    with_surplus = ends.where()
    ends = Column.listing(ends.at(with_surplus))
    with_surplus[with_surplus] = _Held.against(replay, wrong.rows[with_surplus], ends).sums.any_fits
    on_surplus = wrong.take(with_surplus & ~wrong.sums.waiting)
    collector.list_paid_with_surplus(listed_bets(replay, _entries(replay, on_surplus)))
    if replay.log.has_money:
        _report_open(replay, collector, wrong.take(~with_surplus & wrong.sums.is_open))
        _report_wrong(replay, collector, wrong.take(~with_surplus & ~wrong.sums.is_open))
    else:
        _report_wrong(replay, collector, wrong.take(~with_surplus & ~wrong.sums.waiting))


def _report_open(replay: Replay, collector: Collector, held: _Held) -> None:
    """Report the payouts that fit none of several readings."""
    sums, wrong = held.sums, _entries(replay, held)
    directions = Signs.of(sums.paid, sums.due).map(attrgetter("paid"))
    codes = judge(_common_code, held.readings, directions)
    first_codes = judge(_common_code, held.readings.map(lambda own: own[:1]), directions)
    formerly = map(by_first_reading, first_codes.at(), sums.due_by_reading[0].tolist())
    findings = findings_from_nearest(Code.WRONG_AMOUNT, wrong, sums.waiting)
    others = other_settlements(replay, first_codes, wrong._replace(due=sums.due_by_reading[0]))
    columns = findings, codes.at(), others.at(), formerly
    for finding, code, settings, former in zip(*columns, strict=True):
        collector.report(finding._replace(code=code, other_rules=settings, formerly=former))


def _common_code(readings: tuple[BetReading, ...], direction: int) -> Code:
    codes = {name_fault(each.ruling, each.play.finish, direction) for each in readings}
    is_agreed = len(codes) == 1 and not any(each.waits for each in readings)
    return codes.pop() if is_agreed else Code.WRONG_AMOUNT


def check_words(replay: Replay, collector: Collector, rows: Ints, ended: Column[Ruling]) -> None:
    """Report the bets whose money is right, but whose result says something else."""
    words = replay.bets.results.take(rows)
    wrong = judge(is_wrong_word, words, ended).where()
    if not replay.log.has("decisions"):
        # A rescue costs the opening bet, just as the plain loss that the log seems to show.
        rescued = wrong & words.among(Result.SURRENDER)
        wrong[rescued] = ~_offered(replay, rows[rescued], "rescue").where()
    columns = (replay.bets.results, replay.plays, replay.draws, replay.rules)
    wrong[wrong] = ~judge(
        _is_word_with_surplus, *(each.take(rows[wrong]) for each in columns)
    ).where()
    whys = _whys(replay, rows[wrong], ended.take(wrong))
    for at, why, word in zip(rows[wrong].tolist(), whys.at(), words.at(wrong), strict=True):
        assert word
        message = say(
            '{why}, but the log says "{word}". No money is affected.', why=why, word=RESULTS[word]
        )
        collector.report(Finding(Code.RESULT_MISMATCH, at, message, subject=word))


def _is_word_with_surplus(word: Result, play: Play, draw: Draw, rules: Rules) -> bool:
    """Return whether a result comes from the dealer's surplus cards, which have their finding.

    The money can be right all the same, since a free hand that loses is due nothing.
    """
    if not (play.free_hand and draw.with_surplus):
        return False
    return word in ruling(play.finish, draw.with_surplus, rules).right_words


def is_wrong_word(word: Result | None, ended: Ruling | None) -> bool:
    """Return whether a result and an outcome are both known, and do not fit each other."""
    return bool(word and ended and word not in ended.right_words)


def _whys(replay: Replay, rows: Ints, ended: Column[Any]) -> Column[Phrase]:
    # An unfinished dealer has several ends, but then the outcome is the same against each.
    return judge(why_settled, ended, replay.plays.take(rows), replay.ends.take(rows).map(min))


def _report_unrecorded(replay: Replay, collector: Collector, rows: Ints) -> Mask:
    """Report and return the bets whose sum fits a decision that the log cannot show."""
    log, bets, found = replay.log, replay.bets, np.zeros(len(rows), np.bool_)
    if log.has("decisions"):
        return found
    undecided = ~replay.decisions.take(rows).where()
    only_doubled = replay.decisions.take(rows).where(lambda made: made[-1:] == (Decision.DOUBLE,))
    # A column for doubles shows all of them, but may well be empty for one that costs nothing.
    may_be_free = judge(_may_double_free, bets.values.take(rows), replay.rules.take(rows)).where()
    may_hide_a_double = undecided & (may_be_free | (not log.has("double")))
    # A loss that is only a word says nothing of its size.
    shows_size = log.has_money & (log.shows_losses | (bets.units("payout")[rows] != 0))
    may_hide = {
        "double": may_hide_a_double & shows_size,
        "surrender": undecided & shows_size,
        "rescue": (may_hide_a_double | only_doubled) & shows_size,
        "even-money": undecided,
    }
    for decision, name in _UNRECORDED.items():
        moves = _offered(replay, rows, decision)
        hidden = may_hide[decision] & ~found & moves.where() & bets.dealer_values.take(rows).where()
        offered = Column.listing(moves.at(hidden))
        found[hidden] = _report_if_fitting(replay, collector, rows[hidden], offered, name)
    return found


def _may_double_free(values: Values, rules: Rules) -> bool:
    return rules.free_double != "none" if is_unlisted(values) else doubles_free(values, rules)


def _offered(replay: Replay, rows: Ints, move: str) -> Column[Decisions]:
    """Return the decisions that some hands had if they made a move, or none if they could not."""
    hands = (replay.bets.values, Column.of(replay.split), replay.up_values, replay.rules)
    return judge(lambda *hand: offered_moves(*hand).get(move, ()), *(c.take(rows) for c in hands))


def _report_if_fitting(
    replay: Replay, collector: Collector, rows: Ints, made: Column[Decisions], decision: Phrase
) -> Mask:
    ends = replay.draws.take(rows).map(lambda draw: draw.ends | draw.mistaken_ends)
    sums = _Held.against(replay, rows, ends, made).sums
    fits = sums.any_fits
    rows, made, paid = rows[fits], made.take(fits), sums.paid[fits]
    message = say(
        "The hand was settled as for {decision}, which a log without a decisions column "
        "cannot show. It cannot be verified.",
        decision=decision,
    )
    for at, units in zip(rows.tolist(), paid.tolist(), strict=True):
        shown = units if replay.log.has_money else None
        collector.report(Finding(Code.UNRECORDED_DECISION, at, message, paid=shown))
    collector.unverified[rows] = True
    held = _Held.against(replay, rows, replay.ends.take(rows), made)
    waiting = held.take(held.sums.waiting)
    why = replay.open_facts.take(waiting.rows)
    conclude(replay, collector, _entries(replay, waiting), waiting.sums, why)
    collector.entries.append(Entries(None, rows, replay.settlement.stakes.whole[rows], paid, None))
    return fits


def _report_wrong(replay: Replay, collector: Collector, held: _Held) -> None:
    wrong = _entries(replay, held)
    rows, ended = wrong.rows, replay.settlement.rulings.take(wrong.rows)
    blackjacks = Column.repeating(Ruling(Outcome.BLACKJACK), len(rows))
    overrated = judge(_is_plain_21, replay.finishes.take(rows), ended).where()
    overrated &= _allowed(replay, replay.settle(rows, replay.plays.take(rows), blackjacks)).is_right
    whys, words = _whys(replay, rows, ended), replay.bets.results.take(rows)
    signs = Signs.of(held.sums.paid, held.sums.due)
    directions = signs.map(attrgetter("paid")) if replay.log.has_money else words.map(_direction_of)
    codes = judge(name_fault, ended, replay.finishes.take(rows), directions, Column.of(overrated))
    if replay.log.has_money:
        messages = judge(_sentence, codes, ended, whys, signs, replay.rules.take(rows))
        collector.report_sums(codes, messages, wrong, "", other_settlements(replay, codes, wrong))
    else:
        messages = judge(_sentence_without_sums, codes, whys, words)
        for finding in map(Finding, codes.at(), rows.tolist(), messages.at()):
            collector.report(finding)


def other_settlements(
    replay: Replay, codes: Column[Code], wrong: Entries
) -> Column[tuple[Setting, ...]]:
    """Return for each wrongly settled hand the settings that may make its sum right."""
    assert wrong.due is not None
    rows, plays = wrong.rows, replay.plays.take(wrong.rows)
    values, doubled = replay.bets.values.take(rows), replay.doubled[rows]
    facts = (
        replay.split[rows] | doubled,
        replay.dealer_blackjack[rows],
        values.among((7, 7, 7)),
        doubled & values.where(lambda each: ACE in each[:2]),
    )
    hands = judge(WrongHand, plays.map(lambda play: play.finish.state), *map(Column.of, facts))
    bets = replay.opening_bets[rows]
    sums = map(Column.of, (bets, wrong.paid, wrong.due))
    others = judge(lambda *case: tuple(other_payouts(*case)), codes, hands, *sums)

    # Another game moves the sum by whole bets, or by half a bet for a bonus of 3:2.
    some = np.flatnonzero((bets != 0) & (2 * (wrong.paid - wrong.due) % np.maximum(bets, 1) == 0))
    columns = values, plays, Column.of(replay.split[rows]), replay.ends.take(rows).map(min), others
    games = judge(lambda *case: tuple(other_games(*case)), *(each.take(some) for each in columns))
    return others.replaced(some, games)


def name_fault(
    ended: Ruling, hand: Finish, direction: int, paid_as_blackjack: bool = False
) -> Code:
    """Return the code for a wrong sum, from the ruling and the way that the money went."""
    outcome, bonus = ended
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
