import pickle
from decimal import Decimal

import pandas as pd
import pytest

import auditor
from tests.helpers import HEADER, SAMPLES, found


def test_the_public_names():
    assert auditor.__all__ == [
        "Analysis",
        "AuditError",
        "Report",
        "__version__",
        "analyse",
        "check",
    ]


@pytest.mark.parametrize(
    "how", [{}, {"dtype": str}, {"dtype_backend": "pyarrow"}, {"parse_dates": ["time"]}]
)
def test_a_dataframe_gives_what_its_file_gives(how):
    from_file = auditor.check(SAMPLES / "shift.csv")
    from_frame = auditor.check(pd.read_csv(SAMPLES / "shift.csv", **how))
    assert from_frame.summary == from_file.summary
    pd.testing.assert_frame_equal(
        from_frame.findings.drop(columns="file"), from_file.findings.drop(columns="file")
    )


def test_a_dataframe_of_python_values():
    hand = {"round": 1, "bet": Decimal("1.000"), "player_cards": ["A", "K"], "dealer_cards": [9, 8]}
    report = auditor.check(pd.DataFrame([hand | {"payout": 0.1 + 0.2}]))
    assert report.findings["difference"].tolist() == [Decimal("-1.20")]
    assert not report.passed


def test_no_findings_is_an_empty_frame_with_its_columns():
    report = auditor.check(SAMPLES / "clean-shift.csv")
    assert report.passed
    assert report.findings.empty
    assert {"code", "difference", "message"} <= set(report.findings.columns)


@pytest.mark.parametrize("logs", [None, [], 7, pd.DataFrame()])
def test_what_is_no_log_is_refused(logs):
    with pytest.raises(auditor.AuditError):
        auditor.check(logs)


def test_what_is_switched_off_is_stated_and_left_out_of_the_sums(check):
    report = check(f"{HEADER}\n1,1,20,A K,,9 8,20", ignore=["blackjack-payout"])
    assert found(report) == []
    assert (report.summary.left_out, report.summary.verified_hands) == (1, 0)
    assert report.summary.money[0].underpaid == 0
    assert report.to_dict()["switched_off"] == ["blackjack-payout"]


def test_an_error_holds_plain_text_and_can_be_sent_to_another_process():
    with pytest.raises(auditor.AuditError) as refusal:
        auditor.check("missing.csv")
    assert pickle.loads(pickle.dumps(refusal.value)).args == (str(refusal.value),)
