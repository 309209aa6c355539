"""Write JUnit XML with a case for each finding and each file, so that a clean run shows a pass."""

from collections.abc import Iterator
from functools import partial
from typing import IO
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from auditor.base.phrases import Language, joined, say, shortened
from auditor.base.safe import for_console
from auditor.reports import provenance, wording
from auditor.results.audit import Audit
from auditor.results.codes import FailOn, Severity
from auditor.results.sums import ranking

MOST_CASES = 10_000
_MOST_BYTES = 20_000_000  # GitLab drops a report of 30 MB.


def write(audit: Audit, stream: IO[bytes]) -> None:
    """Write the audit as one JUnit test suite."""
    head, text = audit.head, partial(_text, audit.language)
    suite = Element("testsuite", name="bj-audit")
    properties = SubElement(suite, "properties")
    for name, value in provenance.evidence(head):
        SubElement(properties, "property", name=text(name), value=text(value, 5_000))
    for query in provenance.queries(head):
        lines = "\n".join(map(for_console, query.lines))
        SubElement(properties, "property", name=text(query.title), value=lines)
    for file in head.unreadable_files:
        case = SubElement(suite, "testcase", classname=text(file.file), name=text(file.file))
        SubElement(case, "error", message=text(file.reason))
    for number, file_read in enumerate(head.inputs, 1):
        name = text(say("log {n} was read: {file}", n=number, file=file_read.file))
        SubElement(suite, "testcase", classname=text(file_read.file), name=name)
    suite.extend(_findings(audit))
    said = [wording.verdict(head), wording.coverage(head.summary)]
    said += provenance.caveats(head)
    SubElement(suite, "system-out").text = "\n".join(map(text, said))
    kinds = {"tests": "", "failures": "/failure", "errors": "/error", "skipped": "/skipped"}
    totals = {name: str(len(suite.findall(f"testcase{path}"))) for name, path in kinds.items()}
    suite.attrib |= totals
    root = Element("testsuites", totals, name="bj-audit")
    root.append(suite)
    indent(root)
    stream.write(b'<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(root) + b"\n")


def _text(language: Language, content: object, longest: int = 1_000) -> str:
    return for_console(shortened(language.show(content), longest))


def _findings(audit: Audit) -> Iterator[Element]:
    head, text = audit.head, partial(_text, audit.language)
    written = size = 0
    for finding in audit.records().take(ranking(audit.findings)[:MOST_CASES]).to_pylist():
        name = f"{finding['code']} {text(wording.place(finding), 200)} {finding['id']}"
        case = Element(
            "testcase", classname=text(finding["file"]), name=name, file=text(finding["file"])
        )
        details = text(
            joined(
                [wording.when_and_where(finding), wording.cards(finding) or "", finding["message"]],
                ". ",
            )
        )
        if finding["status"]:
            SubElement(case, "skipped", message=text(wording.review(finding)))
        elif finding["severity"] == Severity.ERROR or head.fail_on is FailOn.WARNING:
            failure = SubElement(
                case, "failure", type=finding["code"], message=text(finding["message"])
            )
            failure.text = details
        else:
            SubElement(case, "system-out").text = details
        size += len(tostring(case))
        if size > _MOST_BYTES:
            break
        written += 1
        yield case
    if written < head.summary.findings:
        rest = Element("testcase", classname="bj-audit", name="more findings")
        message = text(wording.only_largest_listed(written, head.summary.findings))
        SubElement(rest, "skipped" if head.summary.passed else "failure", message=message)
        yield rest


show = write
