"""The counts and sums at the head of a report."""

import pyarrow as pa
import pyarrow.compute as pc

from auditor.checks.round import Status
from auditor.config.settings import FailOn
from auditor.pipeline.tally import Tally
from auditor.results.codes import Code, Severity
from auditor.results.report import CodeCount, Money, ReviewStatus, Summary
from auditor.results.sums import counts, errors_by_hand, money_by, money_in_all


def summarise(
    findings: pa.Table, found: int, tally: Tally, fail_on: FailOn, files_unread: bool
) -> Summary:
    """`found` counts the findings before any were switched off."""
    is_open = pc.field("status").is_null()
    by_code = counts(findings["code"])
    still_open = counts(findings.select(["severity", "status"]).filter(is_open)["severity"])
    errors, warnings = (still_open.get(severity, 0) for severity in Severity)
    failing = {FailOn.ERROR: errors, FailOn.WARNING: errors + warnings, FailOn.NEVER: 0}[fail_on]
    wrong_sums = errors_by_hand(findings, "code", "status")
    money = money_by(wrong_sums, ["code"])

    def money_of(*statuses: ReviewStatus) -> list[Money]:
        return money_in_all(
            wrong_sums.filter(pc.field("status").isin(list(map(str, statuses)))), ()
        )

    return Summary(
        passed=not (failing or files_unread),
        rounds=tally.rounds,
        hands=tally.hands,
        verified_hands=tally.statuses[Status.VERIFIED],
        flagged_hands=tally.statuses[Status.FLAGGED],
        void_hands=tally.statuses[Status.VOID],
        unverified_hands=tally.statuses[Status.UNVERIFIED],
        findings=len(findings),
        errors=errors,
        warnings=warnings,
        reviewed=len(findings) - errors - warnings,
        left_out=found - len(findings),
        money=money_in_all(wrong_sums.filter(is_open), tally.currencies),
        closed_money=money_of(ReviewStatus.ACCEPTED, ReviewStatus.CORRECTED),
        log_error_money=money_of(ReviewStatus.LOG_ERROR),
        by_code=[
            CodeCount(code=code, findings=by_code[code], money=money.get((code,), []))
            for code in Code
            if code in by_code
        ],
    )
