"""Do one player's stakes on the hands of a split agree with each other?"""

from collections import Counter
from collections.abc import Iterator

from auditor.base.money import to_decimal
from auditor.base.phrases import Phrase, joined, say
from auditor.checks.records import says_split
from auditor.checks.round import About, Bet, Finding, Round, Seat, Status, first_of
from auditor.game.settlement import most_insurance
from auditor.game.totals import is_unlisted
from auditor.logs.table.rows import Row
from auditor.results.codes import Code

SplitHands = list[list[Bet]]
"""The bets of one player, or of all who have no name, on each hand of a split."""


def check_stakes(round: Round) -> None:
    splits = [hands for seat in round.seats for hands in _by_player(seat)]
    for hands in (*splits, *_splits_without_a_seat(round)):
        rows = [bet.row for hand in hands for bet in hand]
        for subject, objection in _objections(round, hands):
            first = first_of(rows)
            round.report(
                Finding(
                    Code.ILLEGAL_DECISION,
                    first,
                    objection,
                    About.ACCOUNT,
                    subject=subject,
                    rows=rows,
                )
            )
            round.mark(rows, Status.FLAGGED)


def _by_player(seat: Seat) -> Iterator[SplitHands]:
    if len(seat.bets) < 2 or not seat.split:
        return
    # With one bet on each hand, a player need be named on one of his rows only.
    names = {bet.row.player for bet in seat.bets} - {""}
    is_one_player = len(names) == 1 and len(seat.bets) == len(seat.hands)
    players: dict[str, dict[int, list[Bet]]] = {}
    for number, hand in enumerate(seat.hands):
        for bet in hand:
            name = "" if is_one_player else bet.row.player
            # A named player's two rows on the same cards are two hands.
            key = -1 - bet.row.place if bet.row.player else number
            players.setdefault(name, {}).setdefault(key, []).append(bet)
    yield from (list(hands.values()) for hands in players.values() if len(hands) > 1)


def _splits_without_a_seat(round: Round) -> Iterator[SplitHands]:
    """One player's rows that say `split` are one seat, unless they make up several splits."""
    players: dict[str, list[Bet]] = {}
    for bet in round.bets.values():
        if not bet.row.seat and says_split([bet.row]):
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


def _objections(round: Round, hands: SplitHands) -> Iterator[tuple[str, Phrase]]:
    """Yield each objection with the subject that goes into its finding's id."""
    bets = [bet for hand in hands for bet in hand]
    people = max(map(len, hands))
    if _bets_differ(round, hands):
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


def _bets_differ(round: Round, hands: SplitHands) -> bool:
    """One who bets behind may decline the split, so a hand may hold fewer bets, but no others."""
    opening = {bet.row.bet for hand in hands for bet in hand}
    on_hands = [Counter(_opening_bet(round, bet, opening) for bet in hand) for hand in hands]
    for bets in on_hands:
        del bets[None]
    fullest = max(on_hands, key=Counter.total)
    return any(bets - fullest for bets in on_hands)


def _opening_bet(round: Round, bet: Bet, others: set[int | None]) -> int | None:
    """A log that cannot show a double may give a doubled hand's whole stake as its bet."""
    stake = bet.row.bet
    cannot_show = not (round.log.has("decisions") or round.log.has("double"))
    may_have_doubled = cannot_show and (len(bet.values) == 3 or is_unlisted(bet.values))
    return stake // 2 if stake and may_have_doubled and stake // 2 in others else stake


def _is_overinsured(rows: list[Row], people: int) -> bool:
    """Some logs book one insurance half on each hand. One row above its limit is reported alone."""
    limits = [most_insurance(row.bet or 0, row.coin) for row in rows]
    stakes = [row.insurance or 0 for row in rows]
    each_within = all(stake <= limit for stake, limit in zip(stakes, limits, strict=True))
    return each_within and sum(stakes) > sum(sorted(limits)[-people:])
