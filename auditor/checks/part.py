"""Check one part of a log: screen it, replay what is suspect, and count."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from auditor.checks import screen
from auditor.checks.replay import replay
from auditor.checks.table import FindingsTable
from auditor.checks.tally import Tally, count_part
from auditor.checks.verdicts import Verdicts
from auditor.findings import Code
from auditor.logs.hands import Hands
from auditor.logs.rows import rows_by_round
from auditor.phrases import Language
from auditor.rulebook import Rulebook


class Checked(NamedTuple):
    findings: pa.Table
    tally: Tally


def check_part(hands: Hands, rulebook: Rulebook, language: Language) -> Checked:
    verdicts = Verdicts(hands, rulebook)
    findings = FindingsTable(language)
    statuses = np.zeros(len(hands), np.int64)
    conflicts = 0
    for rows in rows_by_round(hands, np.flatnonzero(screen.suspects(verdicts))):
        round = replay(rows, hands.log, rulebook.at(rows[0].table))
        findings.add(round)
        for place, status in round.statuses.items():
            statuses[place] = status
        conflicts += any(finding.code is Code.ROUND_CONFLICT for finding in round.findings)
    return Checked(findings.finish(), count_part(verdicts, statuses, conflicts))
