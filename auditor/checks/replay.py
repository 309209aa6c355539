"""Replay one round, from its record to its settlement."""

from auditor.checks.draw import check_draw, follow_dealer
from auditor.checks.insurance import check_insurance
from auditor.checks.payouts import settle
from auditor.checks.plays import check_plays
from auditor.checks.records import agree_on_dealer, rows_to_replay
from auditor.checks.round import Round
from auditor.checks.seat_sums import settle_seat_sums
from auditor.checks.seating import seat_rows
from auditor.checks.voids import check_voids
from auditor.game.dealer import follow_draw
from auditor.game.rules import Rules
from auditor.logs.log import Log
from auditor.logs.rows import Row


def replay(rows: list[Row], log: Log, rules: Rules) -> Round:
    round = Round(log, rules, rows, draw=follow_draw((), rules))
    played = rows_to_replay(round)
    agreed = agree_on_dealer(round, played)
    check_voids(round)
    if agreed and played:
        seat_rows(round, played)
        follow_dealer(round)
        check_plays(round)
        settled = settle_seat_sums(round)
        for bet in round.bets:
            if bet not in settled:
                settle(round, bet)
        check_insurance(round)
        check_draw(round)
    return round
