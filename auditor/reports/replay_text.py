"""Print one round on the screen, step by step."""

from collections.abc import Iterable
from decimal import Decimal
from typing import IO

from auditor.base.phrases import Phrase, joined, say
from auditor.reports import provenance, wording
from auditor.reports.printer import Printer
from auditor.reports.terminal import show_finding, show_queries
from auditor.results.audit import Dispute
from auditor.results.views import Step, log_name


def show(dispute: Dispute, stream: IO[str]) -> None:
    """Print the disputed round with its settlements, its findings and the evidence."""
    round, audit = dispute.round, dispute.audit
    out = Printer(stream, audit.language)
    out.line(wording.when_and_where(round), "bold")
    out.line(f"{log_name(round['file'], round['sheet'])}:{round['line']}", "dim")
    _steps(out, say("Dealer"), round["dealer_steps"][:1])
    for hand in round["hands"]:
        _steps(out, wording.whose_hand(hand), hand["steps"])
    _steps(out, say("Dealer"), round["dealer_steps"][1:])

    out.heading(say("Settlement"))
    for hand in round["hands"]:
        for each in hand["settlements"]:
            who = [wording.hand_name(hand), *filter(None, [each["player"]])]
            out.line(joined([joined(who, ", "), each["about"]], ": "), indent=2)
            stake, paid, due = (
                Decimal(n) if n else "-" for n in (each["stake"], each["paid"], each["due"])
            )
            sums = [say("stake {stake}, paid {paid}, due {due}", stake=stake, paid=paid, due=due)]
            wrong = each["difference"] and Decimal(each["difference"])
            if wrong:
                sums.append(
                    say("WRONG by {difference}", difference=wording.signed(str(wrong), None))
                )
            if each["stake"] or each["paid"]:
                out.line(joined(sums, ": "), "red" if wrong else "", indent=4)
    if round["rows_left_out"]:
        out.line(wording.rows_left_out(round), indent=2)
    for finding in audit.findings.to_pylist():
        show_finding(out, finding)
    if not len(audit.findings):
        out.heading(say("No finding in this round."))
    if omissions := list(provenance.not_checked(audit.head)):
        out.heading(say("Not checked"))
        out.bullets(omissions)
    out.heading(say("Evidence"))
    out.bullets(joined(each, ": ") for each in provenance.evidence(audit.head, in_full=False))
    show_queries(out, audit.head, everything=False)
    if dispute.neighbours:
        out.heading(say("The rounds before and after"))
        out.bullets(dispute.neighbours)


def _steps(out: Printer, who: Phrase, steps: Iterable[Step]) -> None:
    for position, step in enumerate(steps):
        if position == 0:
            out.heading(who)
        line = f"{step['action']:<18} {' '.join(step['cards']):<9} {step['total']}"
        out.line(line, "red" if step["surplus"] else "", indent=2)
