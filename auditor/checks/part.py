"""Check one part of a log: screen it, replay what is suspect, and count."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from auditor.checks import screen
from auditor.checks.findings_table import FindingsTable
from auditor.checks.order import Order
from auditor.checks.replay import replay
from auditor.checks.selection import asked_for, gaming_days, in_period
from auditor.checks.tally import Tally, count_part
from auditor.checks.verdicts import Verdicts
from auditor.checks.viewing import view
from auditor.findings import Code
from auditor.logs.hands import Hands
from auditor.logs.rows import recorded_rounds
from auditor.settings import Settings
from auditor.views import RoundView


class Checked(NamedTuple):
    findings: pa.Table
    tally: Tally
    asked_for: list[RoundView]


def check_part(hands: Hands, settings: Settings) -> Checked:
    verdicts = Verdicts(hands, settings.rulebook)
    suspects = screen.suspects(verdicts)
    order = Order(hands.timeline, settings.rulebook) if hands.timeline else None
    if order:
        suspects |= np.isin(hands.rounds, order.suspect_rounds)
    wanted = asked_for(hands, settings.wanted) if settings.wanted else np.zeros_like(suspects)
    days = gaming_days(hands, settings.period.day_starts)
    counted = in_period(hands, days, settings.period)

    findings, views = FindingsTable(settings, days), []
    statuses = np.zeros(len(hands), np.int64)
    conflicts = 0
    for recorded in recorded_rounds(hands, np.flatnonzero((suspects | wanted) & counted)):
        round = replay(recorded, hands.log, settings.rulebook)
        if order:
            order.check(round)
        findings.add(round)
        if wanted[round.first.place]:
            views.append(view(round, settings.language))
        for place, status in round.statuses.items():
            statuses[place] = status
        conflicts += any(finding.code is Code.ROUND_CONFLICT for finding in round.findings)
    tally = count_part(verdicts, counted, days, statuses, conflicts)
    return Checked(findings.finish(), tally, views)
