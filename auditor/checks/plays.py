"""Were the hands played by the rules? This covers cards, decisions, splits and their stakes."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np

from auditor.base.cards import spell
from auditor.base.columns import Column, Ints, Mask, anywhere, departs, group, judge, size
from auditor.base.money import to_decimal
from auditor.base.phrases import Phrase, joined, say
from auditor.base.vocabulary import Decision
from auditor.checks.bets import Bets
from auditor.checks.findings import About, Collector, Finding
from auditor.checks.irregular_rounds import about_hand
from auditor.checks.replay import Bet, Replay, Seat, first_bet, seats_in
from auditor.checks.rule_settings import each_value, setting
from auditor.game.play import Fault, double_stake_fault, may_be_doubled, split_fault, up_card_fault
from auditor.game.settlement import most_insurance
from auditor.game.totals import is_unlisted
from auditor.logs.cells.card_lists import RANK_BITS, ranks_in
from auditor.logs.fields import side_field
from auditor.logs.table.log import Log
from auditor.logs.table.rows import Row
from auditor.results.codes import Code

_CODES = {
    Fault.CARD_AFTER_BUST: Code.CARD_AFTER_BUST,
    Fault.DRAWS_DIFFER: Code.DECISION_MISMATCH,
    Fault.PLAYED_ON: Code.DECISION_MISMATCH,
}
"""Every other fault is an illegal decision."""
_KEYS = {
    Fault.PLAYED_ON: "rescue",
    Fault.NOT_FIRST_DECISION: "double_after_hit",
    Fault.SPLIT_ACE_DREW: "hit_split_aces",
    Fault.DREW_ON_21: "no_card_on_21",
    Fault.STOOD_BELOW_12: "must_hit_below_12",
    Fault.DOUBLE_TOTAL: "double_on",
    Fault.DOUBLE_AFTER_SPLIT: "double_after_split",
    Fault.DOUBLE_FOR_LESS: "double_for_less",
    Fault.SURRENDER_NOT_OFFERED: "surrender",
    Fault.EVEN_MONEY_NOT_OFFERED: "even_money",
    Fault.SPLIT_NOT_OFFERED: "split_by",
    Fault.SPLIT_NO_PAIR: "split_by",
    Fault.ACES_RESPLIT: "resplit_aces",
    Fault.CASH_OUT_NOT_OFFERED: "cash_out",
}
"""Another value of this rule key may allow the play."""
_MESSAGES = {
    Fault.CARD_AFTER_BUST: say("The hand was over 21 and got another card."),
    Fault.DRAWS_DIFFER: say(
        "The decisions do not explain the cards: {asked} asked for, {drawn} drawn."
    ),
    Fault.PLAYED_ON: say("The decisions go on after the hand was closed."),
    Fault.BLACKJACK_DREW: say("A blackjack takes no further card, but this one drew."),
    Fault.SPLIT_ACE_DREW: say("A split ace takes one card only, but this one drew more."),
    Fault.DREW_ON_21: say("A hand that counts 21 takes no further card here, but this one drew."),
    Fault.STOOD_BELOW_12: say("A hand below 12 must take a card here, but this one stood."),
    Fault.NOT_FIRST_DECISION: say(
        "A hand that has drawn a card may only hit or stand (no double, split, surrender or even "
        "money)."
    ),
    Fault.DOUBLE_TOTAL: say('{first_two} may not be doubled here (double_on = "{double_on}").'),
    Fault.DOUBLE_AFTER_SPLIT: say("A split hand may not be doubled here."),
    Fault.DOUBLE_FOR_MORE: say("The double of {double} is more than the bet of {bet}."),
    Fault.DOUBLE_FOR_LESS: say("The double of {double} must equal the bet of {bet} here."),
    Fault.SURRENDER_NOT_OFFERED: say("The hand was surrendered, which this table does not offer."),
    Fault.SURRENDER_AFTER_SPLIT: say("A split hand may not be surrendered."),
    Fault.EVEN_MONEY_NO_BLACKJACK: say("Even money was given to a hand that is no blackjack."),
    Fault.EVEN_MONEY_NOT_OFFERED: say("Even money is not offered against this up-card here."),
    Fault.SPLIT_NOT_OFFERED: say("The hand was split, which this table does not offer."),
    Fault.SPLIT_NO_PAIR: say(
        'The seat has split hands that begin with {pair}: no pair here (split_by = "{split_by}").'
    ),
    Fault.SPLIT_TOO_OFTEN: say("The seat was split into {hands} hands; {most} are allowed."),
    Fault.ACES_RESPLIT: say("Aces may be split only once here, but the seat has {hands} hands."),
    Fault.CASH_OUT_NOT_OFFERED: say(
        "The hand was cashed out, which this table does not offer (cash_out = false)."
    ),
}
SplitHands = list[list[Bet]]
"""The bets of one player, or of all who have no name, on each hand of a split."""


def check_plays(replay: Replay, collector: Collector) -> None:
    """Report what the house rules forbid, and decisions that do not explain the cards."""
    ended_by_peek = replay.dealer_blackjack & replay.peeked
    _check_hands(replay, collector, ended_by_peek)
    _check_splits(replay, collector)
    _check_peek(replay, collector, ended_by_peek)


def _finding(fault: Fault, at: int, about: About, **facts: object) -> Finding:
    code, message = _CODES.get(fault, Code.ILLEGAL_DECISION), _MESSAGES[fault].filled(facts)
    others = each_value(_KEYS[fault]) if fault in _KEYS else ()
    return Finding(code, at, message, about, subject=fault.name, other_rules=others)


def _check_hands(replay: Replay, collector: Collector, ended_by_peek: Mask) -> None:
    """A hand gets one finding for its play, however many have bet on it."""
    faults = _faults(replay, ended_by_peek)
    faulty = replay.played & faults.where()
    for bets in replay.together(faulty, replay.bets.hands):
        ((hand,),) = seats_in(bets)
        at_fault = [bet for bet in hand if faulty[bet.at]]
        bet = min(at_fault, key=lambda each: faults[each.at].value)
        # A message with a sum among its facts is kept from the other guests on the hand.
        sums = {"bet": to_decimal(bet.row.bet or 0), "double": to_decimal(bet.row.double or 0)}
        finding = _finding(
            faults[bet.at],
            bet.at,
            about_hand(hand),
            asked=sum(made in (Decision.HIT, Decision.DOUBLE) for made in bet.decisions),
            drawn=len(bet.values) - 2,
            first_two=spell(bet.row.cards[: max(2, len(bet.row.cards) - 1)]),
            double_on=bet.rules.double_on,
            **(sums if faults[bet.at] in (Fault.DOUBLE_FOR_MORE, Fault.DOUBLE_FOR_LESS) else {}),
        )
        collector.report(finding, (each.at for each in at_fault))


def _faults(replay: Replay, ended_by_peek: Mask) -> Column[Any]:
    """Return the first thing that is wrong with each bet, or None."""
    bets, rules = replay.bets, replay.rules
    faults: Column[Any] = judge(up_card_fault, replay.finishes, replay.up_values, rules)
    unknown = np.flatnonzero(~replay.up_values.where())
    faults = faults.replaced(unknown, Column.repeating(None, len(unknown)))

    opening, doubles = bets.amounts["bet"], bets.units("double")
    rows = np.flatnonzero(
        opening.given & (doubles != 0) & ~replay.plays.where(lambda play: play.free_double)
    )
    stakes = map(Column.of, (replay.opening_bets[rows], doubles[rows]))
    faults = faults.replaced(rows, judge(double_stake_fault, *stakes, rules.take(rows)))

    # A play is held against a hand only if it is wrong under both readings.
    own = replay.plays.map(lambda play: play.fault)
    wrong = own.where() & replay.plays_if_split.where(lambda play: play.fault)
    rows = np.flatnonzero(wrong & ~(ended_by_peek & own.among(Fault.STOOD_BELOW_12)))
    return faults.replaced(rows, own.take(rows))


def _check_splits(replay: Replay, collector: Collector) -> None:
    bets = replay.bets
    rows = np.flatnonzero(replay.split & bets.seated)
    seats = group(replay.split_seats[rows])
    # The ranks that a seat's hands begin with are gathered as the bits of one number.
    bits = RANK_BITS[bets.cards.take(rows).first.codes]
    gathered = np.zeros(size(seats), np.int64)
    np.bitwise_or.at(gathered, seats, bits)
    ranks = Column.of(gathered[seats]).map(ranks_in)
    judged = judge(split_fault, ranks, Column.of(replay.hand_count[rows]), replay.rules.take(rows))
    faults: Column[Any] = Column.repeating(None, len(bets))
    faults = faults.replaced(rows, judged)
    for box in replay.together(faults.where(), replay.split_seats):
        seat = [bet for bet in box if bets.seated[bet.at]]
        first = first_bet(seat)
        finding = _finding(
            faults[first.at],
            first.at,
            About.SEAT,
            pair=spell(sorted({bet.row.cards[0] for bet in seat if not is_unlisted(bet.values)})),
            split_by=first.rules.split_by,
            hands=first.hand_count,
            most=first.rules.max_hands,
        )
        if faults[first.at] is Fault.SPLIT_TOO_OFTEN:
            finding = finding._replace(other_rules=[setting(max_hands=first.hand_count)])
        collector.report(finding, (bet.at for bet in seat))


def _check_peek(replay: Replay, collector: Collector, ended_by_peek: Mask) -> None:
    """A dealer who peeks and finds a blackjack deals no more cards: one mistake for the round."""
    played_on = replay.played_on(ended_by_peek)
    collector.flagged |= played_on
    message = say(
        "The dealer peeks at this table and had a blackjack, but the hands were played on."
    )
    others = each_value("hole_card")
    for at in replay.bets.openings(played_on).tolist():
        collector.report(
            Finding(Code.ILLEGAL_DECISION, at, message, About.ROUND, other_rules=others)
        )


def check_stakes(replay: Replay, collector: Collector) -> None:
    """Report split hands whose bets differ, or that hold one insurance or side bet twice."""
    suspects = replay.played & replay.split
    if not suspects.any():
        return
    suspects[suspects] = _may_disagree(
        replay.bets.take(np.flatnonzero(suspects)), replay.opening_bets[suspects]
    )
    for box in replay.together(suspects, replay.bets.boxes):
        splits = (
            _by_player(seats_in(box)[0]) if box[0].row.own_seat else _splits_without_a_seat(box)
        )
        for hands in splits:
            bets = list(chain(*hands))
            at, account = first_bet(bets).at, [bet.at for bet in bets]
            for subject, message in _objections(replay.log, hands):
                finding = Finding(Code.ILLEGAL_DECISION, at, message, About.ACCOUNT)
                collector.report(finding._replace(subject=subject, account=account))


def _may_disagree(bets: Bets, opening: Ints) -> Mask:
    """Return the split hands that are worth a closer look, which most are not."""
    boxes = group(bets.boxes)
    # A row with no name may be anyone's at its seat.
    unnamed = anywhere(bets.players == 0, boxes)
    accounts = group(boxes, np.where(unnamed, 0, bets.players))
    suspects = departs(opening, accounts)
    for field in ("insurance", *map(side_field, bets.side_bets)):
        suspects |= np.bincount(accounts, bets.units(field) != 0)[accounts] > 1
    return suspects


def _by_player(seat: Seat) -> Iterator[SplitHands]:
    bets = list(chain(*seat))
    # With one bet on each hand, a player need be named on one of his rows only.
    names = {bet.row.player for bet in bets} - {""}
    is_one_player = len(names) == 1 and len(bets) == len(seat)
    players: dict[str, dict[tuple[str, int], list[Bet]]] = {}
    for bet in bets:
        name = "" if is_one_player else bet.row.player
        # A named player's two rows on the same cards are two hands.
        hand = ("row", bet.at) if bet.row.player else ("hand", bet.hand)
        players.setdefault(name, {}).setdefault(hand, []).append(bet)
    yield from (list(hands.values()) for hands in players.values() if len(hands) > 1)


def _splits_without_a_seat(box: list[Bet]) -> Iterator[SplitHands]:
    """Yield the splits among rows with no seat, taking a player's split rows for one seat."""
    players: dict[str, list[Bet]] = {}
    for bet in box:
        if bet.played and bet.split:
            players.setdefault(bet.row.player, []).append(bet)
    for name, bets in players.items():
        # Among more unnamed rows, one may be a bet behind that declined the split.
        one_on_each = len(bets) == 2 or len({bet.row.hand for bet in bets} - {""}) == len(bets)
        if name or (one_on_each and len({bet.row.cards[0].value for bet in bets}) == 1):
            yield from ([[bet] for bet in seat] for seat in _seats_of(bets) if len(seat) > 1)


def _seats_of(bets: list[Bet]) -> list[list[Bet]]:
    """Group the rows by their first card and their bet, as far as that leaves no hand alone."""
    for by_bet in (True, False):
        seats: dict[object, list[Bet]] = {}
        for bet in bets:
            key = bet.row.cards[0].value, bet.row.bet if by_bet else None
            seats.setdefault(key, []).append(bet)
        if all(len(seat) > 1 for seat in seats.values()):
            return list(seats.values())
    return [bets]


def _objections(log: Log, hands: SplitHands) -> Iterator[tuple[str, Phrase]]:
    """Yield each objection with the subject that goes into its finding's id."""
    bets = [bet for hand in hands for bet in hand]
    people = max(map(len, hands))
    if _bets_differ(log, hands):
        amounts = sorted({bet.row.bet for bet in bets if bet.row.bet is not None})
        message = say(
            "Each hand of a split takes the opening bet again, but these hold {bets}.",
            bets=joined(map(to_decimal, amounts[:5]), " / "),
        )
        yield "split-stakes", message
    insured = [bet.row for bet in bets if bet.row.insurance]
    if len(insured) > people and _is_overinsured(insured, people):
        yield "insured-twice", say("The seat was insured on more than one of its split hands.")
    staked = Counter(side.name for bet in bets for side in bet.row.side_bets if side.stake)
    for name in sorted(name for name, times in staked.items() if times > people):
        message = say("The side bet {name} stands on more than one hand of the split.", name=name)
        yield f"{name}-twice", message


def _bets_differ(log: Log, hands: SplitHands) -> bool:
    """Return whether a hand holds a bet that the fullest lacks. A backer may decline a split."""
    opening = {bet.row.bet for hand in hands for bet in hand}
    on_hands = [Counter(_opening_bet(log, bet, opening) for bet in hand) for hand in hands]
    for bets in on_hands:
        del bets[None]
    fullest = max(on_hands, key=Counter.total)
    return any(bets - fullest for bets in on_hands)


def _opening_bet(log: Log, bet: Bet, others: set[int | None]) -> int | None:
    """Return the opening bet, halved if a log that cannot show doubles gave the whole stake."""
    stake = bet.row.bet
    cannot_show = not (log.has("decisions") or log.has("double"))
    may_have_doubled = cannot_show and may_be_doubled(bet.values, bet.rules)
    if stake and may_have_doubled and stake // 2 in others:
        return stake // 2
    return stake


def _is_overinsured(rows: list[Row], people: int) -> bool:
    """Return whether insurances that are each within their limit exceed it together."""
    # Some logs book one insurance half on each hand. A row above its limit is reported alone.
    limits = [most_insurance(row.bet or 0, row.coin) for row in rows]
    stakes = [row.insurance or 0 for row in rows]
    each_within = all(stake <= limit for stake, limit in zip(stakes, limits, strict=True))
    return each_within and sum(stakes) > sum(sorted(limits)[-people:])
