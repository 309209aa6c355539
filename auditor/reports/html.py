"""Render the HTML report and the printable replay, each as one file that loads nothing else."""

import json
from collections import Counter
from typing import IO, NamedTuple

import pyarrow.compute as pc

from auditor.reports.pages import render
from auditor.results.audit import Audit, Dispute
from auditor.results.findings import MOST_DRAWN, VIEW
from auditor.results.sums import counts, largest


class Hour(NamedTuple):
    """An hour of the day with its number of findings."""

    hour: int
    findings: int


def write(audit: Audit, stream: IO[bytes]) -> None:
    """Write the audit as an HTML page."""
    findings = largest(audit.findings, MOST_DRAWN).to_pylist()
    for finding in findings:
        finding[VIEW] = finding[VIEW] and json.loads(finding[VIEW])
    content = {"head": audit.head, "findings": findings, "hours": _by_hour(audit)}
    stream.write(render("report.html", audit.language, **content))


def replay_page(dispute: Dispute) -> bytes:
    """Return the printable HTML page of a disputed round."""
    audit = dispute.audit
    content = {"head": audit.head, "round": dispute.round, "findings": audit.findings.to_pylist()}
    return render("replay.html", audit.language, **content)


def _by_hour(audit: Audit) -> list[Hour]:
    """Count the findings by hour, from the gaming day's first hour with a finding to its last."""
    clocks = pc.extract_regex(audit.findings["time"], r"(?:^|T)(?P<hour>\d\d):").drop_null()
    found = Counter({int(hour): n for hour, n in counts(pc.struct_field(clocks, "hour")).items()})
    hours = [(audit.head.gaming_days.day_starts + n) % 24 for n in range(24)]
    seen = [position for position, hour in enumerate(hours) if hour in found]
    return [Hour(hour, found[hour]) for hour in hours[seen[0] : seen[-1] + 1]] if seen else []
