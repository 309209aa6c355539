"""Print one round on the screen, step by step."""

from decimal import Decimal
from typing import IO

from auditor.base.phrases import joined, say
from auditor.reports import case_wording, provenance, round_wording, wording
from auditor.reports.document import Remarks, remarks
from auditor.reports.printer import Printer
from auditor.reports.terminal import show_finding
from auditor.results.audit import Dispute, HandView, StakeView


def show(dispute: Dispute, stream: IO[str]) -> None:
    """Print the disputed round with its settlements, its findings and the evidence."""
    round, audit = dispute.round, dispute.audit
    out = Printer(stream, audit.language)
    out.line(wording.when_and_where(round), "bold")
    out.line(wording.place(round), "dim")
    if round["for_guest"]:
        out.line(round_wording.GUESTS_PART, "dim")
    for phase in round_wording.phases(round):
        _phase(out, phase)
    out.heading(say("Settlement"))
    for hand in round["hands"]:
        for each in hand["settlements"]:
            _settlement(out, hand, each)
    if round["rows_left_out"]:
        out.line(round_wording.rows_left_out(round), indent=2)
    out.show([round_wording.transactions(dispute)])
    for finding in audit.findings.to_pylist():
        show_finding(out, finding)
    for total in round_wording.guests_total(audit.findings) if round["for_guest"] else ():
        out.heading(total)
    if not len(audit.findings):
        out.heading(round_wording.no_finding(round["for_guest"]))
    out.show(remarks((say("Not checked"), provenance.not_checked(audit.head))))
    out.show(provenance.evidence_parts(audit.head, in_full=False))
    out.show(remarks((say("The rounds before and after"), dispute.neighbours)))


def show_cases(dispute: Dispute, stream: IO[str]) -> None:
    """Print how far the casebook's cases on the round have come, with all their notes."""
    out = Printer(stream, dispute.audit.language)
    for case in dispute.cases:
        notes = case_wording.note_lines(case)
        out.show([Remarks(case_wording.case_title(case), notes)])


def _phase(out: Printer, phase: round_wording.Phase) -> None:
    out.heading(phase.title)
    for label, step in phase.steps:
        line = f"{out.language.show(label):<18} {' '.join(step['cards']):<9} {step['total']}"
        out.line(line, "red" if step["surplus"] else "", indent=2)


def _settlement(out: Printer, hand: HandView, each: StakeView) -> None:
    who = [wording.hand_name(hand), *filter(None, [each["player"]])]
    out.line(joined([joined(who, ", "), each["about"]], ": "), indent=2)
    if not (each["stake"] or each["paid"]):
        return
    sums = say(
        "stake {stake}, paid {paid}, due {due}",
        stake=round_wording.stake(each, each["currency"]) or "-",
        paid=round_wording.if_known(each["paid"], each["currency"]) or "-",
        due=round_wording.if_known(each["due"], each["currency"]) or "-",
    )
    if each["difference"] and Decimal(each["difference"]):
        difference = wording.signed(each["difference"], each["currency"])
        wrong = say("WRONG by {difference}", difference=difference)
        out.line(joined([sums, wrong], ": "), "red", indent=4)
    else:
        out.line(sums, indent=4)
