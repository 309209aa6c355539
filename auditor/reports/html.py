"""Render the HTML report and the printable replay, each as one file that loads nothing else."""

from decimal import Decimal
from typing import IO

from auditor.base.money import PLACES
from auditor.base.phrases import say
from auditor.reports import wording
from auditor.reports.listing import Listing
from auditor.reports.pages import render
from auditor.results.audit import Audit, Dispute


def write(audit: Audit, stream: IO[bytes]) -> None:
    """Write the audit as an HTML page."""
    listing = Listing(audit)
    content = {"head": audit.head, "listing": listing, "given": _for_script(audit, listing)}
    stream.write(render("report.html", audit.language, **content))


def replay_page(dispute: Dispute) -> bytes:
    """Return the printable HTML page of a disputed round."""
    return render("replay.html", dispute.audit.language, dispute=dispute)


def _for_script(audit: Audit, listing: Listing) -> dict[str, object]:
    """Return the script's facts, and its sentences with a blank in braces for each of its own."""
    word = audit.language.word
    sentences = {
        "shown": say("Showing {shown} of {all}.", shown="{n}", all=len(listing.findings)),
        "filtered": say("Only these findings: {filters}", filters="{filters}"),
        "sums": wording.overpaid_and_underpaid("{overpaid}", "{underpaid}"),
        "leftOut": say(
            "Further findings that fit, but are neither on this page nor in these sums: {n}.",
            n="{n}",
        ),
        "upTo": say("up to {n}", n="{n}"),
    }
    return {
        "sentences": {name: word(phrase) for name, phrase in sentences.items()},
        "sumTitles": {status or "open": word(each) for status, each in wording.SUM_TITLES.items()},
        "labels": [word(label.filled({"name": ""})).strip() for label in wording.LABELS.values()],
        "hasMoney": wording.money_was_checked(audit.head),
        "places": PLACES,
        "decimalMark": audit.language.show(Decimal("0.0")).strip("0"),
        "leftOut": listing.left_out,
    }
