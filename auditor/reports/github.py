"""Report to GitHub Actions, with annotations for the largest findings and a step summary."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import pyarrow.compute as pc

from auditor.base.phrases import joined, say, shortened
from auditor.base.safe import for_console
from auditor.reports import provenance, wording
from auditor.reports.document import Verbatim
from auditor.reports.files import explained
from auditor.results.audit import Audit
from auditor.results.codes import Severity
from auditor.results.sums import largest

MOST_ANNOTATIONS = 10  # GitHub shows no more of each severity for one step.
MOST_IN_SUMMARY = 200
_MOST_SUMMARY_BYTES = 1_000_000  # GitHub drops a summary of more than 1 MiB.


def show(audit: Audit, stream: IO[bytes]) -> None:
    """Print the annotations and the verdict, and add to the step summary if the job has one."""
    head, word = audit.head, audit.language.word
    closing = [wording.verdict(head), *wording.money_lines(head), wording.coverage(head.summary)]
    lines = [
        *_annotations(audit),
        *(for_console(word(p)) for p in (*closing, *provenance.caveats(head))),
    ]
    stream.write("".join(f"{line}\n" for line in lines).encode())
    if target := os.environ.get("GITHUB_STEP_SUMMARY"):
        text = "\n".join(_summary(audit)).encode()[:_MOST_SUMMARY_BYTES].decode(errors="ignore")
        with explained(Path(target)), Path(target).open("a", encoding="utf-8") as summary:
            summary.write(text + "\n")


def _annotations(audit: Audit) -> Iterator[str]:
    still_open = audit.records().filter(pc.field("status").is_null())
    for severity in Severity:
        findings = still_open.filter(pc.field("severity") == severity.value)
        for finding in largest(findings, MOST_ANNOTATIONS).to_pylist():
            file = (
                _escaped(finding["file"].replace(os.sep, "/"))
                .replace(":", "%3A")
                .replace(",", "%2C")
            )
            where = wording.when_and_where(finding)
            text = joined([finding["message"], *(["(", where, ")"] if where.facts else [])], " ")
            message = _escaped(shortened(audit.language.word(text), 2_000))
            properties = f"file={file},line={finding['line']},title={finding['code']}"
            yield f"::{severity} {properties}::{message}"


def _escaped(text: str) -> str:
    return for_console(text).replace("%", "%25")


def _summary(audit: Audit) -> Iterator[str]:
    def text(content: object, longest: int = 300) -> str:
        plain = for_console(shortened(audit.language.show(content), longest))
        # A character reference is plain text in Markdown and HTML alike, and never becomes a link.
        return re.sub(
            r"[\\`*_\[\]<>&|~#@$!]|:(?=\S\D)|(?<=www)\.", lambda c: f"&#{ord(c[0])};", plain
        )

    head, findings = audit.head, largest(audit.records(), MOST_IN_SUMMARY)
    yield f"## bj-audit: {text(wording.verdict(head))}\n"
    yield " ".join(map(text, [*wording.money_lines(head), wording.coverage(head.summary)])) + "\n"
    if len(findings):
        titles = (say("Line"), say("Code"), say("Difference"), say("Finding"), say("Review"))
        yield f"| {' | '.join(map(text, titles))} |\n|---|---|--:|---|---|"
    for finding in findings.to_pylist():
        cells = (
            wording.place(finding),
            finding["code"],
            wording.difference(finding) or "",
            joined([finding["message"], wording.when_and_where(finding)]),
            wording.review(finding) or "",
        )
        yield f"| {' | '.join(map(text, cells))} |"
    if len(findings) < head.summary.findings:
        yield "\n" + text(wording.only_largest_listed(len(findings), head.summary.findings))
    for part in (*provenance.sections(head), *provenance.evidence_parts(head)):
        yield f"\n### {text(part.title)}\n"
        if isinstance(part, Verbatim):
            # Markdown takes indented lines as code, in which nothing is markup.
            yield from (f"    {for_console(line)}" for line in part.lines)
        else:
            yield from (f"- {text(line, 3_000)}" for line in part.lines)
