"""Replay one round, from its record to its settlement."""

from auditor.checks.draw import check_draw, follow_dealer
from auditor.checks.insurance import check_insurance
from auditor.checks.payouts import settle
from auditor.checks.plays import check_plays
from auditor.checks.records import agree_on_dealer, rows_to_replay
from auditor.checks.round import Round, first_of
from auditor.checks.seat_sums import settle_seat_sums
from auditor.checks.seating import seat_rows
from auditor.checks.side_bets import check_side_bets
from auditor.checks.voids import check_voids
from auditor.game.dealer import follow_draw
from auditor.game.rules import Rules
from auditor.logs.log import Log
from auditor.logs.rows import Recorded


def replay(recorded: Recorded, log: Log, rules: Rules) -> Round:
    # In an order of their own content, so that the order of the file decides nothing.
    rows = sorted(
        recorded.rows,
        key=lambda row: (
            row.seat,
            row.hand,
            row.cards,
            row.player,
            row.bet or 0,
            row.cells,
            row.line,
        ),
    )
    times = [row.time for row in rows if row.time.has]
    round = Round(
        log,
        rules,
        rows,
        recorded.events,
        first=first_of(rows),
        time=min(times, key=lambda time: (-time.has, time), default=rows[0].time),
        draw=follow_draw((), rules),
    )
    played = rows_to_replay(round)
    agreed = agree_on_dealer(round, played)
    check_voids(round)
    if agreed and played:
        seat_rows(round, played)
        follow_dealer(round)
        check_plays(round)
        settled = settle_seat_sums(round)
        for bet in round.bets.values():
            if bet not in settled:
                settle(round, bet)
        check_insurance(round)
        check_side_bets(round)
        check_draw(round)
    return round
