from decimal import Decimal

import pytest

import auditor
from tests.helpers import HEADER, assert_finds_exactly, found
from tests.simulator import as_basis, simulate, write_csv


def test_gross_payouts_give_the_same_findings_in_net():
    shift = simulate(3_000, seed=5, fault_rate=0.2, faults=["false-standoff", "wrong-amount"])
    write_csv(as_basis(shift.rows, "gross"), "log.csv")
    assert_finds_exactly(auditor.check("log.csv", payout="gross"), shift)


def test_winnings_are_told_apart_by_the_result():
    shift = simulate(3_000, seed=6, fault_rate=0.1, faults=["standoff-taken", "blackjack-payout"])
    write_csv(as_basis(shift.rows, "winnings"), "log.csv")
    assert_finds_exactly(auditor.check("log.csv", payout="winnings"), shift)


@pytest.mark.parametrize("written", ["net", "gross", "winnings"])
@pytest.mark.parametrize("said", [None, "net", "gross", "winnings"])
def test_a_wrong_basis_stops_the_audit_and_names_the_right_one(written, said):
    rows = simulate(200, seed=7).rows
    write_csv(rows if written == "net" else as_basis(rows, written), "log.csv")
    if written == (said or "net"):
        assert found(auditor.check("log.csv", payout=said)) == []
    else:
        with pytest.raises(auditor.AuditError, match=f"Use --payout {written}\\."):
            auditor.check("log.csv", payout=said)


def test_a_lone_loss_shown_as_zero_needs_the_flag(check):
    log = f"{HEADER}\n1,1,10,10 7,,10 9,0"
    with pytest.raises(auditor.AuditError, match="--payout gross"):
        check(log)
    assert found(check(log, payout="gross")) == []
    assert found(check(log, payout="net")) == ["2 false-standoff 10.00"]
    with pytest.raises(auditor.AuditError, match="needs a result column"):
        check(log, payout="winnings")


def test_payouts_from_the_houses_side_stop_the_audit():
    rows = [row | {"payout": -Decimal(row["payout"])} for row in simulate(200, seed=7).rows]
    with pytest.raises(auditor.AuditError, match="with their sign reversed"):
        auditor.check(write_csv(rows, "log.csv"))


def test_a_double_marked_with_1_is_not_taken_for_a_stake_of_1(check):
    log = f"{HEADER},Doppel\n1,1,10,5 6 K,double,10 8,20,1\n2,1,10,K 7,,10 8,-10,0"
    with pytest.raises(auditor.AuditError, match='"Doppel" seems to mark a double'):
        check(log)
    assert found(check(log, mapping={"ignore": ["Doppel"]})) == []
    as_amounts = check(log, {"double_for_less": True}, mapping={"columns": {"double": "Doppel"}})
    assert found(as_amounts) == ["2 wrong-amount 9.00"]
