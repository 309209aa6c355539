"""Check that one player's stakes on the hands of a split agree with each other."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain

import numpy as np

from auditor.base.columns import Ints, Mask, anywhere, departs, group
from auditor.base.money import to_decimal
from auditor.base.phrases import Phrase, joined, say
from auditor.checks.bets import Bets
from auditor.checks.ledger import About, Finding, Ledger
from auditor.checks.replay import Bet, Replay, Seat, first_bet, seats_in
from auditor.game.play import may_be_doubled
from auditor.game.settlement import most_insurance
from auditor.logs.fields import side_field
from auditor.logs.table.log import Log
from auditor.logs.table.rows import Row
from auditor.results.codes import Code

SplitHands = list[list[Bet]]
"""These are the bets of one player, or of all who have no name, on each hand of a split."""


def check_stakes(replay: Replay, ledger: Ledger) -> None:
    """Report split hands whose bets differ, or that hold one insurance or side bet twice."""
    in_doubt = replay.played & replay.split
    if not in_doubt.any():
        return
    in_doubt[in_doubt] = _may_disagree(
        replay.bets.take(np.flatnonzero(in_doubt)), replay.opening_bets[in_doubt]
    )
    for box in replay.together(in_doubt, replay.bets.boxes):
        splits = (
            _by_player(seats_in(box)[0]) if box[0].row.own_seat else _splits_without_a_seat(box)
        )
        for hands in splits:
            bets = list(chain(*hands))
            at, account = first_bet(bets).at, [bet.at for bet in bets]
            for subject, message in _objections(replay.log, hands):
                finding = Finding(Code.ILLEGAL_DECISION, at, message, About.ACCOUNT)
                ledger.report(finding._replace(subject=subject, account=account))


def _may_disagree(bets: Bets, opening: Ints) -> Mask:
    """Return the split hands that are worth a closer look, which most are not."""
    boxes = group(bets.boxes)
    # A row with no name may be anyone's at its seat.
    unnamed = anywhere(bets.players == 0, boxes)
    accounts = group(boxes, np.where(unnamed, 0, bets.players))
    in_doubt = departs(opening, accounts)
    for field in ("insurance", *map(side_field, bets.side_bets)):
        in_doubt |= np.bincount(accounts, bets.units(field) != 0)[accounts] > 1
    return in_doubt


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
    """Part the rows by their first card and their bet, as far as that leaves no hand alone."""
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
