import pytest

from auditor import AuditError
from tests.helpers import HEADER, found


def log(name, *rows):
    return "\n".join(
        [f"{HEADER},side_{name},side_{name}_payout", *(f"1,1,10,{row}" for row in rows)]
    )


@pytest.mark.parametrize(
    ("name", "rows", "rules", "due"),
    [
        ("perfect_pairs", ["KH KD,,10C 8D,10,5,60"], {}, ""),
        ("perfect_pairs", ["KH KS,,10C 8D,10,5,60"], {}, "side-bet-payout 30.00"),
        ("perfect_pairs", ["KH KS,,10C 8D,10,5,25"], {"perfect_pairs": {"mixed": 5}}, ""),
        ("perfect_pairs", ["KH QH,,10C 8D,10,,5"], {}, "side-bet-payout 5.00"),
        ("perfect_pairs", ["8H KD,split,10C 7D,10,5,125", "8H 9D,split,10C 7D,0,,"], {}, ""),
        (
            "perfect_pairs",
            ["8H 8H,split,10C 7D,-10,5,125", "8S 9D,split,10C 7D,0,,"],
            {},
            "side-bet-payout 95.00",
        ),
        ("21_3", ["QH KD,,AC 8D,10,5,50"], {}, ""),
        ("21_3", ["2H KD,,AC 8D,-10,5,50"], {}, "side-bet-payout 55.00"),
        ("twins", ["K K,,10 8,10,5,55"], {}, ""),
        ("twins", ["K Q,,10 8,10,5,55"], {}, "side-bet-payout 60.00"),
        ("bust", ["K 6 9,,10 6 9,-10,2,5"], {}, ""),
        ("bust", ["K 6 9,,10 6 9,-10,2,6"], {"bust": {"bust": "3:1"}}, ""),
        ("bust", ["K 6 9,,10 6,-10,2,-2"], {}, "dealer-underdraw"),
        ("bust", ["K 6 9,,10 7 9,-10,2,5"], {}, "dealer-overdraw 7.00"),
    ],
)
def test_side_bet(check, name, rows, rules, due):
    report = check(log(name, *rows), {"side_bets": rules}, require="side-bets")
    assert found(report) == ([f"2 {due}"] if due else [])


@pytest.mark.parametrize(
    ("name", "row", "reason"),
    [
        ("lucky_ladies", "KH KD,,10C 8D,10,5,20", "is unknown"),
        ("perfect_pairs", "K K,,10 8,10,5,20", "needs suits"),
        ("twins", "10 10,,10 8,10,5,-5", "needs suits or cards"),
    ],
)
@pytest.mark.parametrize("main_bet", [",10,5", ",0,5"])
def test_what_cannot_be_judged_is_named_as_not_checked(check, name, row, reason, main_bet):
    text = log(name, row.replace(",10,5", main_bet))
    report = check(text).to_dict()
    assert "side-bet-payout" not in str(report["findings"])
    (gap,) = (gap for gap in report["not_checked"] if gap["check"] == "side-bets")
    assert reason in gap["reason"]
    assert gap["reason"].endswith(": 1.")
    with pytest.raises(AuditError, match="--require side-bets"):
        check(text, require="side-bets")
