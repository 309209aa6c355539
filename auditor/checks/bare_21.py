"""Decide whether a 21 was a blackjack, where a log gives the total and no cards.

The round is replayed under each reading that the up-card and the decisions allow. The reading that
fits the result words counts, and among those the one with the smallest difference in money.
"""

from collections.abc import Callable, Collection
from typing import NamedTuple

from auditor.base.cards import ACE, TEN, Values, total_of
from auditor.checks.round import Bet, Finding, Round, TakenFor, seat_of
from auditor.game.dealer import has_seen_blackjack
from auditor.game.play import hands_behind_21
from auditor.game.settlement import RIGHT_WORDS
from auditor.game.totals import BEST

BARE_21 = total_of(BEST)

Replay = Callable[[TakenFor], Round]


class _Misfit(NamedTuple):
    """How badly a reading fits the log. The earlier fields weigh more."""

    wrong_words: int
    wrong_money: int
    findings: int
    """With the bets that wait for a card which the dealer did not draw."""


def best_reading(replay: Replay) -> Round:
    """Return the round as replayed under the reading that fits it best."""
    round = replay(TakenFor())
    choices = {
        seat_of(bet.row): hands_behind_21(bet.decisions, round.rules)
        for bet in round.bets.values()
        if bet.row.cards == (BARE_21,) and not bet.split
    }
    dealer_hands: list[Values] = [(), (ACE, TEN)] if _dealer_may_have_blackjack(round) else [()]
    if not choices and len(dealer_hands) == 1:
        return round
    readings = [_with_best_hands(replay, dealer, choices) for dealer in dealer_hands]
    return min(readings, key=lambda each: _misfit(each, each.bets.values(), each.findings))


def _dealer_may_have_blackjack(round: Round) -> bool:
    if round.dealer_cards[-1:] != (BARE_21,) or round.up_card not in (None, ACE, TEN):
        return False
    played_on = any(bet.was_played for bet in round.bets.values())
    return not (played_on and has_seen_blackjack(round.up_card, round.rules))


def _with_best_hands(
    replay: Replay, dealer: Values, choices: dict[str | int, list[Values]]
) -> Round:
    """No seat depends on another, so one replay tries a reading at all of them at once."""
    tried = [
        replay(TakenFor(dealer, {seat: hands[nth % len(hands)] for seat, hands in choices.items()}))
        for nth in range(max(map(len, choices.values()), default=1))
    ]
    if len(tried) == 1:
        return tried[0]
    misfits = list(map(_misfits_by_seat, tried))
    best = {}
    for seat in choices:
        nth = min(range(len(tried)), key=lambda nth: misfits[nth][seat])
        best[seat] = tried[nth].taken_for.hands[seat]
    same = (round for round in tried if round.taken_for.hands == best)
    return next(same, None) or replay(TakenFor(dealer, best))


def _misfits_by_seat(round: Round) -> dict[str | int, _Misfit]:
    bets: dict[str | int, list[Bet]] = {}
    for bet in round.bets.values():
        bets.setdefault(seat_of(bet.row), []).append(bet)
    findings: dict[str | int, list[Finding]] = {seat: [] for seat in bets}
    for finding in round.findings:
        findings.get(seat_of(finding.row), []).append(finding)
    return {seat: _misfit(round, bets[seat], findings[seat]) for seat in bets}


def _misfit(round: Round, bets: Collection[Bet], findings: list[Finding]) -> _Misfit:
    places = {bet.row.place for bet in bets}
    findings = [finding for finding in findings if finding.row.place in places]
    words = [(bet.row.result, bet.outcome) for bet in bets]
    return _Misfit(
        sum(word not in RIGHT_WORDS[outcome] for word, outcome in words if word and outcome),
        sum(
            abs(finding.paid - finding.due)
            for finding in findings
            if finding.paid is not None and finding.due is not None
        ),
        len(findings) + sum(place in round.waiting for place in places),
    )
