"""A round that stands in several logs is audited once, on all that its copies say."""

import random

import pytest

import auditor
from tests.helpers import assert_finds_exactly, not_checked
from tests.simulator import MONEY_FAULTS, simulate, write_csv

COLUMNS = "seat,player,bet,player_cards,decisions,dealer_cards,payout"
SHORT_PAID, RIGHT = "1,P,20,AS KH,,9D 8C,20", "2,Q,10,KS 9H,,9D 8C,10"
EVENTS = "bet,1,20;card,1,AS;card,dealer,9D;card,1,KH;card,dealer,8C;payout,1,30"


def log(*rows, columns=COLUMNS, time="21:04", table="T"):
    place = f"2026-03-14 {time},{table},7"
    return "\n".join([f"time,table,round,{columns}", *(f"{place},{row}" for row in rows)])


def events(text):
    return log(*text.split(";"), columns="event,seat,value")


@pytest.fixture
def audit(write):
    def audit(*logs, **options):
        names = [write(text, f"{name}.csv") for name, text in zip("abc", logs, strict=False)]
        return auditor.check(names, **options)

    return audit


def told(report):
    return sorted(
        f"{each['file'][0]} {each['code']} {each['difference'] or ''}".strip()
        for each in report.to_dict()["findings"]
    )


@pytest.mark.parametrize(
    ("logs", "due", "hands"),
    [
        ([log(SHORT_PAID, RIGHT), log(SHORT_PAID)], ["a", "b duplicate-round"], 2),
        ([log(RIGHT), log(SHORT_PAID, RIGHT)], ["b", "b duplicate-round"], 2),
        ([log(SHORT_PAID), log(RIGHT)], ["a"], 2),
        ([log(SHORT_PAID, RIGHT), log(SHORT_PAID.lower(), RIGHT)], ["a", "b duplicate-round"], 2),
        ([log(SHORT_PAID), log(SHORT_PAID.replace("1,P", "2,Q"))], ["a", "b"], 2),
        ([log(SHORT_PAID), log(SHORT_PAID, RIGHT, time="21:06")], ["a", "b duplicate-round"], 2),
        ([log(SHORT_PAID), log("Box 01,0815,20,A 10,,9 8,20")], ["a", "b duplicate-round"], 1),
        (
            [log(SHORT_PAID, RIGHT), log("1,R,40,AS KH,,9D 8C,60", RIGHT)],
            ["a", "b duplicate-round"],
            3,
        ),
        ([log(SHORT_PAID.replace(",20,", ",,")), log(SHORT_PAID)], ["a duplicate-round", "b"], 1),
        (
            [log(RIGHT), log(SHORT_PAID), log(SHORT_PAID, RIGHT)],
            ["b", "c duplicate-round"],
            2,
        ),
        (
            [log("1,A K,9 8,blackjack", columns="seat,cards,dealer_cards,result"), log(SHORT_PAID)],
            ["a duplicate-round", "b"],
            1,
        ),
    ],
)
def test_each_bet_counts_once(audit, logs, due, hands):
    report = audit(*logs)
    assert told(report) == sorted(
        each + " blackjack-payout -10.00" * (len(each) == 1) for each in due
    )
    assert (report.summary.hands, report.summary.rounds) == (hands, 1)


@pytest.mark.parametrize(
    ("copy", "column"),
    [
        ("1,P,20,AS KH,,9D 8C,30", "payout"),
        ("1,P,25,AS KH,,9D 8C,20", "bet"),
        ("1,4711,20,AS KH,,9D 8C,25", "payout"),
        ("1,P,20,9S KH,,9D 9C,20", "player_cards"),
        ("1,P,20,AS QH,,9D 8C,20", "player_cards"),
        ("1,P,20,AD KH,,9D 8C,20", "player_cards"),
        ("1,P,20,AS KH,,9D 9C,20", "dealer_cards"),
    ],
)
def test_copies_that_disagree_accuse_nobody(audit, copy, column):
    report = audit(log(SHORT_PAID), log(copy))
    assert told(report) == ["b round-conflict"]
    assert f"but {column} is" in report.findings["message"][0]
    assert (report.summary.hands, report.summary.unverified_hands) == (1, 1)


def test_a_disagreement_leaves_the_other_seats_audited(audit):
    report = audit(log(SHORT_PAID, RIGHT), log(SHORT_PAID, RIGHT + "0"))
    assert told(report) == ["a blackjack-payout -10.00", "b round-conflict"]


def test_a_split_may_be_cut_between_two_files(audit):
    report = audit(log("1,P,10,8 K,split,9 8,10"), log("1,P,10,8 9,split,9 8,10"))
    assert told(report) == ["b standoff-paid 10.00"]


def test_a_draw_error_is_reported_once(audit):
    report = audit(log("1,P,10,K 8,,9 8 2,-10"), log("2,Q,20,Q 8,,9 8 2,-20"))
    assert told(report) == ["a dealer-overdraw -60.00"]


def test_what_only_one_copy_shows_is_checked(audit):
    row = "1,P,20,K 9,,A 7,20"
    insured = log(f"{row},10,20", columns=f"{COLUMNS},insurance,insurance_payout")
    assert told(audit(log(row), insured)) == ["a insurance-payout 30.00", "b duplicate-round"]


def test_a_late_bet_in_two_event_logs_is_one_finding(audit):
    late = events(EVENTS.replace("bet,1,20;card,1,AS", "card,1,AS;bet,1,20"))
    report = audit(events(EVENTS), late, late)
    assert told(report) == ["b duplicate-round", "b late-bet", "c duplicate-round"]
    assert (report.summary.hands, report.summary.flagged_hands) == (1, 1)


def test_an_underdraw_is_found_whichever_log_holds_the_waiting_hand(audit):
    results = log("2,K 9,K 5,win", columns="seat,cards,dealer_cards,result")
    assert told(audit(log("1,P,10,K 6 9,hit,K 5,-10"), results)) == ["b dealer-underdraw"]


def test_a_log_that_contradicts_itself_keeps_its_finding_beside_a_copy(audit):
    disputed = log(SHORT_PAID, RIGHT.replace("8C", "9C"))
    (alone,) = audit(disputed).findings["id"]
    report = audit(disputed, disputed)
    assert told(report) == ["a round-conflict", "b duplicate-round"]
    assert report.findings["id"][0] == alone


def test_a_declined_double_is_no_repeat_of_one_that_was_made(audit):
    row, columns = "1,P,10,6 5 9,double,9 8,20,", f"{COLUMNS},double"
    report = audit(log(row, columns=columns), log(row + "0", columns=columns))
    assert not report.passed


def test_equal_rows_are_found_among_many_bets_on_a_seat(audit):
    split = ["1,,10,8 K,split,9 8,10"] * 60 + ["1,,10,8 2 9,split hit,9 8,10"] * 5
    assert told(audit(log(*split), log(*split[-5:]))) == ["b duplicate-round"]


def test_one_like_draw_does_not_make_two_unnamed_tables_one(audit):
    one, other = (
        log("1,,10,K 9,,10 7,10", table=""),
        log("1,,20,Q Q,,K 7,20", table="", time="21:07"),
    )
    assert told(audit(one, other)) == []


def test_a_report_says_which_copies_it_could_not_have_found(audit):
    undated = log(RIGHT).replace("2026-03-14 ", "")
    report = audit(log(RIGHT), undated)
    assert not_checked(report, "overlaps").endswith("in the other logs: 1.")


def test_a_copy_need_not_name_its_table(audit):
    report = audit(log(SHORT_PAID), log(SHORT_PAID, table=""))
    assert told(report) == ["a blackjack-payout -10.00", "b duplicate-round"]


def test_a_finding_keeps_its_id_beside_a_fuller_copy(audit):
    plain = log("1,P,20,A K,,9 8,20")
    (alone,) = audit(plain).findings["id"]
    assert alone in list(audit(plain, log(SHORT_PAID, RIGHT)).findings["id"])


def test_tables_with_no_name_are_not_taken_for_copies():
    hands = 0
    for seed in range(12):
        rows = [row | {"table": ""} for row in simulate(300, seed=seed, tables=1).rows]
        write_csv(rows, f"{seed}.csv")
        hands += len(rows)
    report = auditor.check(".")
    assert (told(report), report.summary.hands) == ([], hands)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("jobs", [1, 2])
def test_rows_that_are_strewn_over_files_give_the_planted_faults(seed, jobs):
    shift = simulate(1_000, seed=seed, tables=2, fault_rate=0.2, faults=MONEY_FAULTS)
    chance = random.Random(seed)
    # Copies that share a bet and each have one more would disagree. So the files either share no
    # row of a round, or each holds all that the next one does.
    rounds = dict.fromkeys((row["table"], row["round"]) for row in shift.rows)
    orders = {each: chance.choice([None, chance.sample(range(3), 3)]) for each in rounds}
    homes = [
        order[: chance.randint(1, 3)] if order else [chance.randrange(3)]
        for order in (orders[row["table"], row["round"]] for row in shift.rows)
    ]
    for file in range(3):
        rows = [row for row, home in zip(shift.rows, homes, strict=True) if file in home]
        write_csv(rows, f"{file}.csv")
    report = auditor.check(".", ignore="duplicate-round", jobs=jobs)
    assert_finds_exactly(report, shift)
    assert (report.summary.hands, report.summary.rounds) == (len(shift.rows), len(rounds))
