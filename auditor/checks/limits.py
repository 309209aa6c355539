"""Were the opening bets, each seat's bets together, and the side bets within the limits?"""

from collections import Counter
from decimal import Decimal
from operator import attrgetter

import numpy as np

from auditor.base.columns import Mask, cases, group
from auditor.base.money import tidy, to_decimal, to_units
from auditor.base.phrases import Phrase, say
from auditor.checks.findings import About, Collector, Finding
from auditor.checks.replay import Bet, Replay, first_bet, seats_in
from auditor.game.rules import Rules
from auditor.game.settlement import is_outside_limits
from auditor.logs.fields import side_field
from auditor.results.codes import Code


def check_limits(replay: Replay, collector: Collector) -> None:
    """Report each stake that the table's limits do not allow."""
    bets, outside = replay.bets, np.zeros(len(replay.bets), np.bool_)
    opening = bets.amounts["bet"]
    for (rules,), rows in cases(replay.rules):
        limits = rules.min_bet, rules.max_bet, rules.bet_step
        outside[rows] = any(limits) and is_outside_limits(opening.units[rows], *limits)
        for name in rules.side_bets.keys() & bets.side_bets:
            own = rules.side_bets[name]
            if own.min_bet or own.max_bet:
                stakes = bets.units(side_field(name))[rows]
                odd = (stakes != 0) & is_outside_limits(stakes, own.min_bet, own.max_bet)
                _report_side_bets(replay, collector, name, rows[odd & replay.played[rows]].tolist())
    _report_bets(
        replay, collector, outside & opening.given & replay.played & ~replay.free_splits.free
    )
    _check_boxes(replay, collector)


def _report_bets(replay: Replay, collector: Collector, outside: Mask) -> None:
    """A split repeats the opening bet, so each player's bet is reported once."""
    for bets in replay.together(outside, replay.bets.seats):
        reported: Counter[tuple[str, int | None]] = Counter()
        for hand in seats_in(bets)[0]:
            on_hand: Counter[tuple[str, int | None]] = Counter()
            for bet in (bet for bet in hand if outside[bet.at]):
                bettor = (bet.row.player, bet.row.bet)
                on_hand[bettor] = 1 if bet.row.player else on_hand[bettor] + 1
                if on_hand[bettor] > reported[bettor]:
                    reported[bettor] += 1
                    message = _outside_limits(to_decimal(bet.row.bet or 0), bet.rules)
                    collector.report(Finding(Code.BET_LIMIT, bet.at, message))


def _outside_limits(bet: Decimal, rules: Rules) -> Phrase:
    if rules.max_bet and bet > rules.max_bet:
        most = tidy(rules.max_bet)
        return say("The bet of {bet} is above the table's maximum of {most}.", bet=bet, most=most)
    if rules.min_bet and bet < rules.min_bet:
        least = tidy(rules.min_bet)
        return say(
            "The bet of {bet} is below the table's minimum of {least}.", bet=bet, least=least
        )
    return say(
        "The bet of {bet} is no multiple of {step}.", bet=bet, step=tidy(rules.bet_step or bet)
    )


def _report_side_bets(replay: Replay, collector: Collector, name: str, rows: list[int]) -> None:
    for at in rows:
        rules, stake = replay.rules[at], to_decimal(int(replay.bets.units(side_field(name))[at]))
        limits, facts = rules.side_bets[name], {"bet": rules.pay_tables[name].title, "stake": stake}
        if limits.max_bet and stake > limits.max_bet:
            message = say(
                "The stake of {stake} on {bet} is above its maximum of {most}.",
                most=tidy(limits.max_bet),
                **facts,
            )
        else:
            message = say(
                "The stake of {stake} on {bet} is below its minimum of {least}.",
                least=tidy(limits.min_bet or stake),
                **facts,
            )
        collector.report(Finding(Code.BET_LIMIT, at, message, subject=name))


def _check_boxes(replay: Replay, collector: Collector) -> None:
    bets = replay.bets
    limited = replay.played & replay.rules.where(attrgetter("max_box"))
    if not limited.any():
        return
    # Currencies are never added together, and a row with no seat is a box of its own.
    seats = np.where(bets.logged_seats > 0, 0, bets.seats + 1)
    boxes = group(bets.rounds, bets.logged_seats, seats, bets.currencies.codes)
    in_all = np.zeros(len(bets), bets.units("bet").dtype)
    np.add.at(in_all, boxes, bets.units("bet") * limited)
    most = np.array([to_units(each.max_box or Decimal(0)) for each in replay.rules.values], object)
    for box in replay.together(limited & (in_all[boxes] > most[replay.rules.codes]), boxes):
        _report_box(collector, [bet for bet in box if bet.played])


def _report_box(collector: Collector, box: list[Bet]) -> None:
    opening: list[int] = []
    for seat in seats_in(box):
        # A split repeats the opening bets, so only the hand that holds the most of them counts.
        opening += max((_bets_on(hand) for hand in seat), key=sum)
    rules = box[0].rules
    assert rules.max_box
    # What a single bet has too much is a finding of its own.
    allowed = [min(bet, to_units(rules.max_bet)) if rules.max_bet else bet for bet in opening]
    if sum(allowed) > to_units(rules.max_box):
        message = say(
            "The bets on this seat add up to {sum}, above the maximum of {most} for a box.",
            sum=to_decimal(sum(opening)),
            most=tidy(rules.max_box),
        )
        subject = f"box {box[0].row.currency}"
        finding = Finding(Code.BET_LIMIT, first_bet(box).at, message, About.SEAT, subject=subject)
        collector.report(finding, (bet.at for bet in box))


def _bets_on(hand: list[Bet]) -> list[int]:
    """Return the bets on a hand. On a split, one player's two rows with equal cards are one bet."""
    bettors = {
        (bet.row.player, bet.row.bet)
        if bet.split and (bet.row.player or not bet.row.hand)
        else bet.at: bet.row.bet or 0
        for bet in hand
    }
    return list(bettors.values())
