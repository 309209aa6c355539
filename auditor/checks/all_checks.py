"""The checks that need nothing but a round's own bets."""

from collections.abc import Callable

import numpy as np

from auditor.checks.accounts import check_accounts
from auditor.checks.dealer import check_dealer
from auditor.checks.findings import Collector
from auditor.checks.insurance import check_insurance
from auditor.checks.limits import check_limits
from auditor.checks.payouts import check_payouts
from auditor.checks.plays import check_plays, check_stakes
from auditor.checks.replay import Replay
from auditor.checks.shoes import check_missing_ranks
from auditor.checks.side_bets import check_side_bets
from auditor.checks.totals import check_totals
from auditor.checks.voids import check_voids

CHECKS: list[Callable[[Replay, Collector], None]] = [
    check_voids,
    check_plays,
    check_limits,
    check_missing_ranks,
    check_stakes,
    check_totals,
    check_accounts,  # The next check skips the bets that this one has settled.
    check_payouts,
    check_insurance,
    check_side_bets,
    check_dealer,  # It comes last, because it lists the bets that the others left to the dealer.
]


def run_checks(replay: Replay) -> Collector:
    """Return what all these checks find."""
    collector = Collector(len(replay.bets))
    for check in CHECKS:
        check(replay, collector)
    for why in set(filter(None, replay.bets.why_unverified.values)):
        rows = replay.bets.why_unverified.among(why) & ~collector.flagged
        collector.leave_unchecked("", why, np.flatnonzero(rows))
    return collector
