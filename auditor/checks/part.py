"""Check one part of a log: screen it, replay what is suspect, and count."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from auditor.checks import screen
from auditor.checks.findings_table import FindingsTable
from auditor.checks.order import Order
from auditor.checks.replay import replay
from auditor.checks.tally import Tally, count_part
from auditor.checks.verdicts import Verdicts
from auditor.findings import Code
from auditor.logs.hands import Hands
from auditor.logs.rows import recorded_rounds
from auditor.phrases import Language
from auditor.rulebook import Rulebook


class Checked(NamedTuple):
    findings: pa.Table
    tally: Tally


def check_part(hands: Hands, rulebook: Rulebook, language: Language) -> Checked:
    verdicts = Verdicts(hands, rulebook)
    suspects = screen.suspects(verdicts)
    order = Order(hands.timeline, rulebook) if hands.timeline else None
    if order:
        suspects |= np.isin(hands.rounds, order.suspect_rounds)
    findings = FindingsTable(language)
    statuses = np.zeros(len(hands), np.int64)
    conflicts = 0
    for recorded in recorded_rounds(hands, np.flatnonzero(suspects)):
        round = replay(recorded, hands.log, rulebook)
        if order:
            order.check(round)
        findings.add(round)
        for place, status in round.statuses.items():
            statuses[place] = status
        conflicts += any(finding.code is Code.ROUND_CONFLICT for finding in round.findings)
    return Checked(findings.finish(), count_part(verdicts, statuses, conflicts))
