"""Replay one round, from its record to its settlement."""

from functools import partial

from auditor.checks.accounts import settle_seat_sums
from auditor.checks.bare_21 import best_reading
from auditor.checks.dealer import check_draw, follow_dealer
from auditor.checks.insurance import check_insurance
from auditor.checks.payouts import settle
from auditor.checks.plays import check_plays
from auditor.checks.records import agree_on_dealer, rows_to_replay
from auditor.checks.round import Round, Status, TakenFor, first_of, time_of
from auditor.checks.seating import seat_rows
from auditor.checks.side_bets import check_side_bets
from auditor.checks.stakes import check_stakes
from auditor.checks.totals import check_totals
from auditor.checks.voids import check_voids
from auditor.game.dealer import follow_draw
from auditor.game.rules import Rules
from auditor.game.settlement import BEST_WITHOUT_CASH_OUT
from auditor.logs.table.log import Log
from auditor.logs.table.rows import Recorded


def replay(recorded: Recorded, log: Log, rules: Rules) -> Round:
    """Replay a round with every check that needs no other round."""
    return best_reading(partial(_replay, recorded, log, rules))


def _replay(recorded: Recorded, log: Log, rules: Rules, taken_for: TakenFor) -> Round:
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
    round = Round(
        log,
        rules,
        rows,
        recorded.events,
        first=first_of(rows),
        time=time_of(rows),
        draw=follow_draw((), rules),
        taken_for=taken_for,
        rows_for_ids=recorded.for_ids,
    )
    played = rows_to_replay(round)
    agreed = agree_on_dealer(round, played)
    check_voids(round)
    if agreed and played:
        seat_rows(round, played)
        follow_dealer(round)
        check_plays(round)
        check_stakes(round)
        check_totals(round)
        settled = settle_seat_sums(round)
        for bet in round.bets.values():
            if bet not in settled:
                settle(round, bet)
            if bet.outcome in BEST_WITHOUT_CASH_OUT:
                round.mark([bet.row], Status.UNVERIFIED)
        check_insurance(round)
        check_side_bets(round)
        check_draw(round)
    return round
