"""Were the stakes within the limits, and did each split repeat them as it must?"""

from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from itertools import chain
from operator import attrgetter

import numpy as np

from auditor.base.columns import Mask, cases, departs, group, grouped
from auditor.base.money import tidy, to_decimal, to_units
from auditor.base.phrases import Phrase, joined, say
from auditor.checks.findings import About, Collector, Finding
from auditor.checks.replay import Bet, Replay, Seat, first_bet, seats_in
from auditor.checks.splits import by_player
from auditor.game.play import may_be_doubled
from auditor.game.rules import Rules
from auditor.game.settlement import is_outside_limits, most_insurance
from auditor.logs.fields import side_field
from auditor.logs.table.log import Log
from auditor.logs.table.rows import Row
from auditor.results.codes import Code

SplitHands = list[list[Bet]]
"""The bets of one player, or of all who have no name, on each hand of a split."""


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


def check_stakes(replay: Replay, collector: Collector) -> None:
    """Report split hands whose bets differ, or that hold one insurance or side bet twice."""
    if not replay.split.any():
        return
    for box in replay.together(_may_disagree(replay), replay.bets.boxes):
        splits = (
            _splits_at(seats_in(box)[0]) if box[0].row.own_seat else _splits_without_a_seat(box)
        )
        for hands in splits:
            bets = list(chain(*hands))
            at, account = first_bet(bets).at, [bet.at for bet in bets]
            for subject, message in _objections(replay.log, hands):
                finding = Finding(Code.ILLEGAL_DECISION, at, message, About.ACCOUNT)
                collector.report(finding._replace(subject=subject, account=account))


def _may_disagree(replay: Replay) -> Mask:
    """Return the split hands that are worth a closer look, which most are not."""
    bets, rows = replay.bets, replay.played & replay.split
    accounts = by_player(group(bets.boxes[rows]), bets.players[rows])
    suspects = departs(replay.opening_bets[rows], accounts)
    for field in ("insurance", *map(side_field, bets.side_bets)):
        suspects |= np.bincount(accounts, bets.units(field)[rows] != 0)[accounts] > 1
    rows[rows] = suspects
    return rows


def _splits_at(seat: Seat) -> Iterator[SplitHands]:
    for name, bets in grouped(chain(*seat), lambda bet: bet.row.player).items():
        # A named player's two rows on the same cards are two hands.
        hands = grouped(bets, attrgetter("at" if name else "hand"))
        if len(hands) > 1:
            yield list(hands.values())


def _splits_without_a_seat(box: list[Bet]) -> Iterator[SplitHands]:
    """Yield the splits among rows with no seat, taking a player's split rows for one seat."""
    split = (bet for bet in box if bet.played and bet.split)
    for name, bets in grouped(split, lambda bet: bet.row.player).items():
        # Among more unnamed rows, one may be a bet behind that declined the split.
        one_on_each = len(bets) == 2 or len({bet.row.hand for bet in bets} - {""}) == len(bets)
        if name or (one_on_each and len({bet.row.cards[0].value for bet in bets}) == 1):
            yield from ([[bet] for bet in seat] for seat in _seats_of(bets) if len(seat) > 1)


def _seats_of(bets: list[Bet]) -> list[list[Bet]]:
    """Group the rows by their first card and their bet, as far as that leaves no hand alone."""
    by_card = grouped(bets, lambda bet: bet.row.cards[0].value).values()
    by_bet = grouped(bets, lambda bet: (bet.row.cards[0].value, bet.row.bet)).values()
    return next((list(seats) for seats in (by_bet, by_card) if min(map(len, seats)) > 1), [bets])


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
