"""Render the HTML report and the printable replay, each as one file that loads nothing else."""

import base64
import hashlib
import json
from collections import Counter
from decimal import Decimal
from pathlib import Path
from typing import IO, Any, NamedTuple

import pyarrow.compute as pc
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from auditor.base.phrases import Language, When, say, shortened
from auditor.reports import provenance, wording
from auditor.reports.safe import printable
from auditor.results.audit import Audit, Dispute
from auditor.results.codes import code_named
from auditor.results.findings import MOST_DRAWN, VIEW
from auditor.results.sums import counts, largest
from auditor.results.views import log_name

_TEMPLATES = Path(__file__).parent / "templates"
_LONGEST_TEXT = 3_000
_MOST_ROWS = 40
_SUITS = {"S": "♠", "H": "♥", "D": "♦", "C": "♣"}


class Hour(NamedTuple):
    """An hour of the day with its number of findings."""

    hour: int
    findings: int


def write(audit: Audit, stream: IO[bytes]) -> None:
    """Write the audit as an HTML page."""
    findings = largest(audit.findings, MOST_DRAWN).to_pylist()
    for finding in findings:
        finding[VIEW] = finding[VIEW] and json.loads(finding[VIEW])
    page = _render("report.html", audit, findings=findings, hours=_by_hour(audit))
    stream.write(page)


def replay_page(dispute: Dispute) -> bytes:
    """Return the printable HTML page of a disputed round."""
    findings = dispute.audit.findings.to_pylist()
    return _render("replay.html", dispute.audit, round=dispute.round, findings=findings)


def _by_hour(audit: Audit) -> list[Hour]:
    """Count the findings by hour, from the gaming day's first hour with a finding to its last."""
    clocks = pc.extract_regex(audit.findings["time"], r"(?:^|T)(?P<hour>\d\d):").drop_null()
    found = Counter({int(hour): n for hour, n in counts(pc.struct_field(clocks, "hour")).items()})
    hours = [(audit.head.gaming_days.day_starts + n) % 24 for n in range(24)]
    seen = [position for position, hour in enumerate(hours) if hour in found]
    return [Hour(hour, found[hour]) for hour in hours[seen[0] : seen[-1] + 1]] if seen else []


def _render(template: str, audit: Audit, **content: Any) -> bytes:
    script = (_TEMPLATES / "report.js").read_text(encoding="utf-8")
    page = (
        _environment(audit.language)
        .get_template(template)
        .render(
            language=audit.language.value,
            head=audit.head,
            style=Markup((_TEMPLATES / "report.css").read_text(encoding="utf-8")),
            script=Markup(script),
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            **content,
        )
    )
    return page.encode()


def _environment(language: Language) -> Environment:
    def finalize(value: object) -> object:
        if isinstance(value, Markup):
            return value
        return "" if value is None else printable(shortened(language.show(value), _LONGEST_TEXT))

    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        finalize=finalize,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "say": say,
        "wording": wording,
        "provenance": provenance,
        "When": When,
        "log_name": log_name,
        "code_named": code_named,
        "suits": _SUITS,
        "most_rows": _MOST_ROWS,
    }
    environment.filters["money"] = lambda text: "–" if text is None else Decimal(text)
    return environment
