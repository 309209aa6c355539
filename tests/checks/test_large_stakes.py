"""Stakes whose wins do not fit into 64 bits of units are settled to the cent."""

from decimal import Decimal

import pytest

from tests.helpers import HEADER, found

CENT = Decimal("0.01")
# Each has the further columns, the rows, the multiple of the stake that is due, and the code.
CASES = {
    "blackjack": ("", ["{stake},A K,,9 8,{paid}"], "1.5", "blackjack-payout"),
    "double": ("", ["{stake},6 5 9,double,10 8,{paid}"], "2", "wrong-amount"),
    "insurance": (
        ",insurance,insurance_payout",
        ["{stake},10 9,stand,A K,-{stake},{half},{paid}"],
        "1",
        "insurance-payout",
    ),
    "side bet": (
        ",side_21_3,side_21_3_payout",
        ["10,9S 9S,stand,9S 8D,10,{tenth},{paid}"],
        "10",
        "side-bet-payout",
    ),
    "split account": (
        "",
        ["{stake},8 K,split,A K,{paid}", "{stake},8 9,split,A K,0"],
        "-1",
        "wrong-amount",
    ),
}


# The stakes lie on both sides of the limit for 64 bits, and far beyond it.
@pytest.mark.parametrize("stake", ["4000000", "4000000.10", "90000000000", "900000000000.10"])
@pytest.mark.parametrize("name", CASES)
def test_a_large_stake_is_settled_to_the_cent(check, name, stake):
    columns, rows, multiple, code = CASES[name]
    stake = Decimal(stake)

    def audit(paid):
        log = "\n".join([f"{HEADER}{columns},currency", *(f"1,1,{row},IDR" for row in rows)])
        filled = log.format(stake=stake, half=stake / 2, tenth=stake / 10, paid=paid)
        return found(check(filled, {"dealer_blackjack_takes": "original"}))

    due = stake * Decimal(multiple)
    assert audit(due) == []
    assert audit(due + CENT) == [f"2 {code} 0.01"]
    assert audit(due - CENT) == [f"2 {code} -0.01"]
    # With so small a payout, only the stake shows how large the sum due is.
    (finding,) = audit(-1)
    assert finding.split()[-1] == f"{-1 - due:.2f}"
