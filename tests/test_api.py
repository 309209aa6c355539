from decimal import Decimal

import pandas as pd
import pytest

import auditor
from tests.helpers import CASES, HEADER, SAMPLES, found


def test_the_public_names():
    assert auditor.__all__ == ["AuditError", "Report", "__version__", "check"]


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


def test_ids_survive_resaving_and_follow_the_evidence(check):
    def ids(row):
        return list(check(f"time,table,{HEADER}\n{row}").findings["id"])

    original = ids("2026-03-14 21:04:10,007,1,1,20.00,AS KH,,9D 8C,20.00")
    assert ids("14.03.2026 21:04,7,1,1,20,as kh,,9d 8c,20") == original
    assert ids("2026-03-15 21:04:10,007,1,1,20.00,AS KH,,9D 8C,20.00") != original
    assert ids("2026-03-14 21:04:10,007,1,1,20.00,AS QH,,9D 8C,20.00") != original
    assert ids("2026-03-14 21:04:10,007,1,1,20.00,AS KH,,9D 8C,25.00") != original


@pytest.mark.parametrize("row", ["10 9,,A 7,10,{0},-{0}", "10 X{0},,A 7,10,,"])
def test_ids_differ_with_the_stake_or_the_cell_at_fault(check, row):
    header = f"{HEADER},insurance,insurance_payout"
    one, other = (check(f"{header}\n1,1,10,{row.format(n)}").findings["id"][0] for n in (8, 80))
    assert one != other


def test_what_is_switched_off_is_stated_and_left_out_of_the_sums(check):
    report = check(f"{HEADER}\n1,1,20,A K,,9 8,20", ignore=["blackjack-payout"])
    assert found(report) == []
    assert (report.summary.left_out, report.summary.verified_hands) == (1, 0)
    assert report.summary.money[0].underpaid == 0
    assert report.to_dict()["switched_off"] == ["blackjack-payout"]


def test_ids_stay_as_review_files_know_them():
    """These are pinned, not derived: users have them in their review files."""
    ids = auditor.check(CASES / "rounds.csv", CASES / "rules.toml").findings["id"]
    assert list(ids) == (CASES / "rounds.ids.txt").read_text().split()
