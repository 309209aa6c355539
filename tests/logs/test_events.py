import pytest

import auditor
from auditor.logs.table import parts
from tests.helpers import assert_finds_exactly, found, without_places
from tests.simulator import EVENT_FAULTS, PLAY_FAULTS, simulate, write_csv
from tests.test_simulated_play import HOUSES

DEAL = "bet 1 10; bet 2 10; card 1 K; card 2 8; card dealer 10; card 1 9; card 2 8"
PLAY = "decision 1 stand; decision 2 stand; card dealer 8"
PAY = "payout 1 10; payout 2 -10"


def log(*steps):
    """Each event is `event seat value hand player`, with `_` for an empty cell."""
    events = [event.split() for step in steps for event in step.split("; ")]
    rows = (",".join(["1", *cells, *"_____"][:6]).replace(",_", ",") for cells in events)
    return "\n".join(["round,event,seat,value,hand,player", *rows])


@pytest.mark.parametrize("house", HOUSES)
def test_the_same_play_as_hands_and_as_events(house, monkeypatch):
    rules = HOUSES[house]
    shift = simulate(
        5_000, seed=31, rules=rules, fault_rate=0.2, faults=PLAY_FAULTS, plain_doubles=True
    )
    as_hands = auditor.check(write_csv(shift.rows, "hands.csv"), rules)
    monkeypatch.setattr(parts, "PART_ROWS", 9_000)
    as_events = auditor.check(write_csv(shift.events, "events.csv"), rules)
    assert_finds_exactly(as_events, shift)
    assert [each[1:] for each in sorted(without_places(as_events), key=lambda f: f[1:])] == sorted(
        each[1:] for each in without_places(as_hands)
    )
    assert as_events.summary == as_hands.summary


@pytest.mark.parametrize("house", ["european", "american"])
def test_planted_faults_of_order(house):
    rules = HOUSES[house]
    shift = simulate(
        2_000, seed=32, rules=rules, fault_rate=0.2, faults=EVENT_FAULTS, plain_doubles=True
    )
    assert_finds_exactly(auditor.check(write_csv(shift.events, "events.csv"), rules), shift)


def test_guests_without_names_raise_no_alarm():
    events = simulate(4_000, seed=33, plain_doubles=True).events
    columns = [column for column in events[0] if column != "player"]
    assert found(auditor.check(write_csv(events, "events.csv", columns=columns))) == []


@pytest.mark.parametrize(
    ("steps", "due"),
    [
        ((DEAL, PLAY, PAY), []),
        (("burn _ ?", DEAL, PLAY, PAY, DEAL, PLAY, PAY), []),
        ((DEAL, PLAY, "payout 1 0; payout 2 -10"), ["12 false-standoff -10.00"]),
        ((DEAL, PLAY, "card dealer 2", PAY), ["12 dealer-overdraw 0.00"]),
        ((DEAL, PAY), ["2 dealer-underdraw"]),
        ((DEAL, PLAY, "payout 1 10"), ["2 incomplete-round"]),
        ((DEAL, PLAY, PAY, "payout 2 -10"), ["14 duplicate-row"]),
        ((DEAL, "void _ misdeal"), []),
        ((DEAL, PLAY, "void 2; payout 1 10"), ["12 void-hand"]),
        ((DEAL, "bet 1 5 _ P1", PLAY, PAY, "payout 1 5 _ P1"), ["9 late-bet"]),
        ((DEAL, "card dealer 8; decision 1 stand", PAY), ["9 deal-order"]),
        ((DEAL.replace("card 1 K; card 2 8", "card 2 8; card 1 K"), PLAY, PAY), ["4 deal-order"]),
        ((DEAL, "decision 2 hit; card 2 K; card 2 2; card dealer 8", PAY), ["11 card-after-bust"]),
        ((DEAL, "insurance 1 5", PLAY, PAY, "insurance_payout 1 -5"), ["9 illegal-decision"]),
        ((DEAL.replace("1 9", "1 ?"), PLAY, PAY), ["7 unreadable-row"]),
        ((DEAL, PLAY.replace("dealer 8", "dealer ZZ"), PAY), ["11 unreadable-row"]),
        ((DEAL, PLAY.replace("dealer 8", "dealer ?"), PAY), ["2 incomplete-round"]),
        ((DEAL, "void 2", PLAY.replace("decision 2 stand; ", ""), "payout 1 10"), []),
        ((DEAL.replace("bet 1 10", "bet 1 ten"), PLAY, PAY), ["2 unreadable-row"]),
        ((DEAL.replace("card 1 9", "card _ 9"), PLAY, PAY), ["7 unreadable-row"]),
        (
            ("shuffle", DEAL, PLAY, "payout 1 10; payout 2 0"),
            ["2 unreadable-row", "14 false-standoff 10.00"],
        ),
    ],
)
def test_a_finding_points_at_the_event_at_fault(check, steps, due):
    text = log(*steps)
    if "duplicate-row" in str(due):
        text = text.replace(",,\n", ",,P1\n").removesuffix(",,") + ",,P1"
    assert found(check(text, payout="net")) == due


def test_a_split_moves_the_second_card_to_the_next_free_hand(check):
    play = (
        "decision 2 split; card 2 8 2; decision 2 split 2; card 2 A 3; card 2 K 1; card 2 9 2; "
        "card dealer 8"
    )
    report = check(log(DEAL, play, "payout 1 10; payout 2 0 1; payout 2 -10 2; payout 2 0 3"))
    assert report.findings[["hand", "player_cards"]].values.tolist() == [["3", "8 A"]]


def test_a_hole_card_follows_the_second_cards(check):
    dealt = log(DEAL, "card dealer 8; decision 1 stand; decision 2 stand", PAY)
    assert found(check(dealt, {"hole_card": "no-peek"})) == []


ALONE = "card 1 K; card dealer 9; card 1 K; decision 1 stand; card dealer 8"
DOUBLED = "card 1 6; card dealer 9; card 1 5; decision 1 double _ A; card 1 9; card dealer 8"
SPLIT = "card 1 8; card dealer 9; card 1 8; decision 1 split; {}card 1 K; card 1 K 2; card dealer 8"
INSURED = "bet 1 10; card 1 K; card dealer A; card 1 K"


@pytest.mark.parametrize(
    ("steps", "due"),
    [
        (("bet 1 10", ALONE, "payout 1 10; payout 1 10"), ["incomplete-round"]),
        (
            ("bet 1 10; bet 1 20; bet 1 50", ALONE, "payout 1 10; payout 1 20; payout 1 0"),
            ["false-standoff -50.00"],
        ),
        (("bet 1 10; bet 1 50", ALONE, "payout 1 10"), ["incomplete-round"]),
        (("bet 1 10 _ A; bet 1 20 _ B", ALONE, "payout 1 20; payout 1 10"), []),
        (("bet 1 10; bet 1 50", SPLIT.format(""), "payout 1 10; payout 1 50; payout 1 10 2"), []),
        (("bet 1 10", SPLIT.format("bet 1 10 2; "), "payout 1 10; payout 1 10 2"), []),
        (("bet 1 10", SPLIT.format(""), "payout 1 10; void 1 _ 2"), ["void-hand"]),
        (("bet 1 10 _ A; bet 1 50 _ B", DOUBLED, "payout 1 20 _ A; payout 1 50 _ B"), []),
        (("bet 1 10 _ A", DOUBLED, "payout 1 10 _ A"), ["wrong-amount -10.00"]),
        (("bet 1 10; void 1; bet 1 20", ALONE, "payout 1 20"), []),
        (
            ("bet 1 10", ALONE, "void dealer; payout 1 0"),
            ["unreadable-row", "false-standoff -10.00"],
        ),
        (("bet 1 10", ALONE, "viod; payout 1 0"), ["unreadable-row"]),
        (("bet 1 10", ALONE.replace("dealer 8", "dealr 8"), "payout 1 10"), ["unreadable-row"]),
        (
            (INSURED, "card dealer K; insurance 1 5; payout 1 -10; insurance_payout 1 10"),
            ["deal-order"],
        ),
        (
            (
                INSURED,
                "insurance 1 5; card dealer K; payout 1 -10",
                "insurance_payout 1 10; insurance_payout 1 500 2",
            ),
            ["incomplete-round"],
        ),
    ],
)
def test_whose_money_an_event_is(check, steps, due):
    assert [each.partition(" ")[2] for each in found(check(log(*steps), payout="net"))] == due


def test_an_event_that_lost_its_round_causes_no_other_finding(check):
    text = log(DEAL, PLAY, PAY).replace("1,card,dealer,8", ",card,dealer,8")
    assert found(check(text)) == ["11 unreadable-row"]


def test_a_payout_in_another_currency_is_not_verified(check):
    text = log("bet 1 10 _ EUR", ALONE, "payout 1 10 _ USD").replace("player", "currency")
    assert found(check(text)) == ["8 unreadable-row"]


def test_a_misdeal_after_the_hole_card_has_decided_nothing(check):
    deal = "bet 1 10; card 1 10; card dealer 10; card 1 4; card dealer 9"
    assert found(check(log(deal, "void"), "american-s17")) == []
    assert found(check(log(deal, "decision 1 stand; void"), "american-s17")) == ["8 void-hand"]


def test_a_hole_card_is_dealt_face_down_and_turned_later(check):
    deal = "bet 1 10; card 1 10; card dealer 10; card 1 9; card dealer **"
    play = "decision 1 stand; card dealer 8; payout 1 10"
    assert found(check(log(deal, play), "american-s17")) == []
