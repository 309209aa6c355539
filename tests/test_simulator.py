"""The oracle must be sound before its word counts against the auditor."""

import tomllib
from collections import Counter, defaultdict
from datetime import date, datetime
from decimal import Decimal
from fractions import Fraction
from itertools import product
from random import Random

import pytest

from tests.simulator import (
    EVENT_FAULTS,
    LOG_FAULTS,
    PLAY_FAULTS,
    VARIANT_FAULTS,
    as_basis,
    rules_toml,
    side_bets,
    simulate,
)
from tests.simulator.cards import DECK, PIPS, total
from tests.simulator.lines import fits
from tests.simulator.rulebook import Rulebook
from tests.simulator.rules import Rules
from tests.simulator.settle import settle
from tests.simulator.table import Bet, Hand, Round, Seat, Table

LIMITS = {"min_bet": "5", "max_bet": "100"}
SPANISH, FREE_BET, INFINITE = ({"extends": name} for name in ("spanish-21", "free-bet", "infinite"))
NOON = datetime(2026, 3, 14, 12)


def test_the_seed_decides_everything():
    first, again, other = (simulate(500, seed=seed, fault_rate=0.3) for seed in (1, 1, 2))
    assert (first.rows, first.planted) == (again.rows, again.planted)
    assert first.rows != other.rows


def test_every_kind_is_planted_at_the_rate_asked_and_one_to_a_round():
    faults = LOG_FAULTS + EVENT_FAULTS
    shift = simulate(6000, seed=3, rules=LIMITS, fault_rate=0.3, faults=faults, side_bets=True)
    kinds = Counter(fault.code for fault in shift.planted)
    assert min(kinds[code] for code in faults) >= 5
    rounds = {(row["table"], row["round"]) for row in shift.rows}
    assert len({(fault.table, fault.round) for fault in shift.planted}) == len(shift.planted)
    assert 0.25 < len(shift.planted) / len(rounds) < 0.35
    assert shift.overpaid - shift.underpaid == sum(f.difference or 0 for f in shift.planted)


@pytest.mark.parametrize("decks", [1, 6])
def test_no_shoe_shows_a_card_too_often(decks):
    shift = simulate(
        3000, seed=4, rules={"decks": decks}, fault_rate=0.5, faults=PLAY_FAULTS, plain_doubles=True
    )
    seen = Counter(
        (event["table"], event["shoe"], event["value"])
        for event in shift.events
        if event["event"] in ("card", "burn")
    )
    assert max(seen.values()) == decks


@pytest.mark.parametrize("hole_card", ["none", "peek"])
def test_both_logs_show_the_same_cards(hole_card):
    rules = {"hole_card": hole_card}
    shift = simulate(
        3000, seed=5, rules=rules, fault_rate=0.5, faults=PLAY_FAULTS, plain_doubles=True
    )
    boxes = defaultdict(lambda: [[]])
    for event in shift.events:
        hands = boxes[event["table"], event["round"], event["seat"]]
        cards = hands[int(event["hand"] or 1) - 1]
        if event["event"] == "card":
            cards.append(event["value"])
        elif event["value"] == "split":
            hands.append([cards.pop()])
    for row in shift.rows:
        round_ = row["table"], row["round"]
        assert boxes[*round_, row["seat"]][int(row["hand"]) - 1] == row["player_cards"].split()
        assert boxes[*round_, "dealer"] == [row["dealer_cards"].split()]


def test_the_house_edge_is_plausible():
    shift = simulate(40_000, seed=6, rules={"min_bet": "10", "max_bet": "10"})
    won = sum(Decimal(row["payout"]) for row in shift.rows)
    assert -0.04 < won / (10 * len(shift.rows)) < 0.015
    assert not shift.planted


def test_a_stacked_shoe_brings_its_ranks_early_and_holds_no_extra_card():
    events = simulate(1000, seed=8, stacked="7", plain_doubles=True).events
    cards = [event for event in events if event["event"] in ("card", "burn")]
    assert sum(card["value"][0] == "7" for card in cards[:40]) > 15
    seen = Counter((card["table"], card["shoe"], card["value"]) for card in cards)
    assert max(seen.values()) == 6


def test_named_side_bets_are_on_every_seat():
    seats = defaultdict(list)
    for row in simulate(500, seed=9, side_bets=("twins",)).rows:
        if row["result"] != "void":
            seats[row["table"], row["round"], row["seat"]].append(row)
    assert all(rows[0]["side_twins"] and not rows[0]["side_bust"] for rows in seats.values())


def test_events_need_plain_doubles():
    with pytest.raises(ValueError, match="plain_doubles"):
        _ = simulate(10, seed=7).events


def test_other_payout_bases():
    row = {"bet": "10", "double": "5", "payout": "-15", "insurance": "5", "insurance_payout": "10"}
    assert as_basis([row], "gross") == [row | {"payout": "0", "insurance_payout": "15"}]
    assert as_basis([row], "winnings") == [row | {"payout": "0"}]


def test_rules_survive_as_toml():
    rules = {"tables": {"BJ 2": {"blackjack_pays": "6:5"}}, "decks": 2, "insurance": False}
    rules["changes"] = [{"from": date(2026, 3, 15), "bonuses": [{"count": [5, 6], "pays": 2}]}]
    assert tomllib.loads(rules_toml(rules)) == rules


def payouts(house, dealer, *plays):
    """Settle one seat's hands, each written as `cards: decisions`, on an opening bet of 10."""
    rules, hands = Rulebook(house, "BJ1").at(NOON), []
    for number, play in enumerate(plays, 1):
        cards, decisions = (part.split() for part in play.split(":"))
        bet = Bet("P", 1000, free_split=number > 1 and rules.split_is_free(cards[0]))
        if "double" in decisions:
            bet.double, bet.free_double = 1000, rules.double_is_free(cards[:-1])
        hands.append(Hand(number, cards, [bet], split=len(plays) > 1, decisions=decisions))
    table = Table("BJ1", None, None, Random(1), False, False, False, rules=rules)
    seats = [Seat(1, hands, rules)]
    settle(Round(table, 1, NOON, "D", "S", "day", seats, dealer_cards=dealer.split()))
    return [hand.bets[0].payout / 100 for hand in hands]


def bonus(wins, **keys):
    return {"bonuses": [{"is": "6 7 8", "pays": 2, "wins": wins}], **keys}


@pytest.mark.parametrize(
    ("house", "dealer", "play", "due"),
    [
        (SPANISH, "AH QC", "AS KD:", 15),
        (SPANISH, "AH QC", "AS KD: even-money", 10),
        (SPANISH, "9H 7C 5D", "KS 5H 6D: hit", 10),
        (SPANISH, "9H 7C 5D", "2S 3H 4D 5C 7S: hit hit hit", 15),
        (SPANISH, "9H 9C", "2S 3H 4D 5C 2H 5S: hit hit hit hit", 20),
        (SPANISH, "9H 9C", "2S 3H 4D 2C 2H 3S 5S: hit hit hit hit hit", 30),
        (SPANISH, "9H 9C", "7S 7H 7S: hit", 15),
        (SPANISH, "9H 9C", "8H 6H 7H: hit", 20),
        (SPANISH, "9H 9C", "6S 7S 8S: hit", 30),
        (SPANISH, "9H 9C", "6S 7S 8S: double", 20),
        (SPANISH, "9H 9C", "5S 6H 2D: double surrender", -10),
        (FREE_BET, "KH 6C 6D", "KS 9H: stand", 0),
        (FREE_BET, "KH 6C 6D", "KS 6H 9D: hit", -10),
        (FREE_BET, "KH 6C 6D", "AS KH:", 15),
        (FREE_BET, "KH 6C 7D", "KS 9H: stand", 10),
        (FREE_BET, "KH 9C", "6S 5H 9D: double", 20),
        (FREE_BET, "KH 9C", "6S 5H 2D: double", -10),
        (FREE_BET, "KH 9C", "AS 8H 5D: double", -20),
        (INFINITE, "KH QC", "2S 2H 3D 3C 2D 4S: hit hit hit hit", 10),
        (INFINITE, "KH AC", "2S 2H 3D 3C 2D 4S: hit hit hit hit", -10),
        (INFINITE, "KH QC", "2S 2H 3D 3C 2D KS: hit hit hit hit", -10),
        ({"ties": "lose"}, "KH 9C", "KS 9H: stand", -10),
        ({"ties": "lose"}, "KH AC", "KS AH:", 0),
        (bonus("if-won"), "KH 9C", "6S 7H 8D: hit", 20),
        (bonus("if-won"), "KH 9C 2D", "6S 7H 8D: hit", 0),
        (bonus("if-won", charlie=3), "KH 9C 2D", "6S 7H 8D: hit", 20),
        (bonus("always"), "KH AC", "6S 7H 8D: double", 40),
        (bonus("unless-blackjack"), "KH 9C 2D", "6S 7H 8D: hit", 20),
        (bonus("unless-blackjack"), "KH AC", "6S 7H 8D: hit", -10),
        (bonus("on-top"), "KH 9C", "6S 7H 8D: hit", 30),
        (bonus("on-top", dealer_blackjack_takes="original"), "KH AC", "6S 7H 8D: double", 20),
    ],
)
def test_a_hand_is_paid_what_the_rules_say(house, dealer, play, due):
    assert payouts(house, dealer, play) == [due]


@pytest.mark.parametrize(
    ("house", "dealer", "plays", "due"),
    [
        (FREE_BET, "KD 9C", ("8S KH:", "8H KC:"), [-10, 0]),
        (FREE_BET, "KD 7C", ("8S KH:", "8H 3C KC: double"), [10, 20]),
        (FREE_BET, "KD 9C", ("KS 8H:", "QH 8C:"), [-10, -10]),
        (FREE_BET, "KD AC", ("8S KH:", "8H KC:"), [-10, 0]),
        (SPANISH, "KD AC", ("8S 3H KH: hit", "8H KC:"), [10, -10]),
        (SPANISH, "KD AC", ("8S 3H 2H: double surrender", "8H KC:"), [-10, -10]),
    ],
)
def test_split_hands_are_paid_what_the_rules_say(house, dealer, plays, due):
    assert payouts(house, dealer, *plays) == due


@pytest.mark.parametrize(
    ("line", "holds", "fails"),
    [
        ({"is": "7 *"}, "KS 7H", "KS 7H 2D"),
        ({"is": "*D 10"}, "TD 4D", "TD 4S"),
        ({"same": ["rank", "colour"]}, "9H 9D", "9H 9S"),
        ({"total": [19, 20]}, "AS 9H", "AS KH"),
        ({"hard_total": 10}, "AS 9H", "KS KH"),
        ({"count": 3}, "2S 3S 4S", "2S 3S"),
        ({"run": True}, "AS QH KD", "AS 2H KD"),
        ({"run": True}, "3S AH 2D", "2S 2H 3D"),
    ],
)
def test_a_line_holds_for_the_cards_that_it_describes(line, holds, fails):
    assert fits(line, holds.split())
    assert not fits(line, fails.split())


def test_a_house_side_bet_adds_its_selections_and_skips_a_card_that_was_not_dealt():
    lines = [{"same": ["rank", "suit"], "pays": 11}, {"same": ["rank"], "pays": 4}]
    rules = Rules(side_bets={"own": {"each": ["p1 up", "p2 up", "p3 up"], "lines": lines}})
    deal = side_bets.Deal(("9S", "9H"), None, ["9S", "KD"])
    assert side_bets.payout("own", 5, deal, rules) == 75
    assert side_bets.payout("own", 5, deal._replace(third="9D"), rules) == 95
    assert side_bets.payout("own", 5, deal._replace(dealer=["8S"]), rules) == -5


def edge(name, chances):
    """Return a side bet's house edge in per cent, from each deal and its chance."""
    rules = Rules()
    won = sum(chance * side_bets.payout(name, 2, deal, rules) for deal, chance in chances)
    return f"{-50 * float(won):.4f}"


def three_card_deals(decks):
    """Yield every deal of three cards. Since no suit is special, the first is always a spade."""
    cards = 52 * decks
    for first, second, third in product(DECK[:13], DECK, DECK):
        ways = 4 * decks * (decks - (second == first)) * (decks - [first, second].count(third))
        deal = side_bets.Deal((first, second), third, [third])
        yield deal, ways / (cards * (cards - 1) * (cards - 2))


def dealer_hands(cards=(), chance=1.0):
    """Yield every hand on which the dealer ends, drawing from six decks."""
    if total(cards) >= 17:
        yield side_bets.Deal((), None, cards), chance
        return
    for card in DECK[:10]:
        left = (96 if PIPS[card] == 10 else 24) - cards.count(card)
        yield from dealer_hands((*cards, card), chance * left / (312 - len(cards)))


@pytest.mark.parametrize(
    ("name", "decks", "known"),
    [
        ("perfect_pairs", 6, "6.1093"),
        ("21_3", 6, "4.6210"),
        ("twins", 6, "11.2540"),
        ("any_pair", 8, "4.0964"),
        ("21_3_flat", 6, "3.2386"),
        ("hot_3", 8, "5.4049"),
        ("match_the_dealer", 6, "4.0618"),
        ("super_sevens", 6, "11.4000"),
    ],
)
def test_a_side_bet_on_the_deal_has_its_known_edge(name, decks, known):
    assert edge(name, three_card_deals(decks)) == known


@pytest.mark.parametrize(("name", "known"), [("bust", "1.3275"), ("buster", "8.2462")])
def test_a_side_bet_on_the_dealer_has_its_known_edge(name, known):
    assert edge(name, dealer_hands()) == known


def test_lucky_ladies_has_its_known_edge():
    # Only the queens of hearts care for the dealer's cards, and they leave 94 ten-values.
    blackjack = Fraction(2 * 24 * 94, 310 * 309)
    chances = []
    for first_two in product(DECK, DECK):
        chance = Fraction(6 * (6 - (first_two[0] == first_two[1])), 312 * 311)
        chances.append((side_bets.Deal(first_two, None, ["AS", "KS"]), chance * blackjack))
        chances.append((side_bets.Deal(first_two, None, ["9S", "KS"]), chance * (1 - blackjack)))
    assert edge("lucky_ladies", chances) == "24.7089"


def test_the_later_layer_of_the_rules_wins():
    house = {
        "extends": "spanish-21",
        "max_bet": "100",
        "changes": [
            {"from": datetime(2026, 3, 16, 20), "table": "BJ2", "max_bet": "none"},
            {"from": date(2026, 3, 15), "max_bet": "200"},
        ],
        "tables": {"BJ2": {"extends": "european", "max_bet": "300"}},
        "currencies": {"JPY": {"max_bet": "400"}},
    }
    first, second = Rulebook(house, "BJ1"), Rulebook(house, "BJ2")
    assert first.at(datetime(2026, 3, 15, 5, 59)).max_bet == 100_00
    assert first.at(datetime(2026, 3, 15, 6)).max_bet == 200_00
    assert second.at(datetime(2026, 3, 16, 19)).max_bet == 300_00
    assert second.at(datetime(2026, 3, 16, 20)).max_bet is None
    assert second.at(datetime(2026, 3, 16, 20), "JPY").max_bet == 400_00
    rules = second.at(NOON)
    assert (rules.bonuses, rules.rescue, rules.hit_split_aces) == ([], False, False)


def test_spanish_decks_hold_no_ten():
    rows = simulate(1000, seed=10, rules=SPANISH).rows
    assert not any("T" in row["player_cards"] + row["dealer_cards"] for row in rows)


def test_players_who_share_a_box_get_the_same_deal_and_draw_alone():
    boxes = defaultdict(list)
    for row in simulate(1000, seed=11, rules=INFINITE).rows:
        if "split" not in row["decisions"]:
            boxes[row["table"], row["round"], row["seat"]].append(row["player_cards"])
    assert all(len({cards[:5] for cards in box}) == 1 for box in boxes.values())
    assert any(len(set(box)) > 1 for box in boxes.values())


def test_the_way_to_log_a_free_stake_changes_no_play():
    as_zero, as_bet = (
        simulate(500, seed=12, rules=FREE_BET, free_stakes=way).rows for way in ("zero", "bet")
    )
    assert [row["payout"] for row in as_zero] == [row["payout"] for row in as_bet]
    assert any(row["bet"] == "0" for row in as_zero)
    assert not any(row["bet"] == "0" for row in as_bet)


@pytest.mark.parametrize("fault", VARIANT_FAULTS)
def test_every_fault_of_a_special_rule_finds_an_opening(fault):
    rules = SPANISH | {
        "free_double": "9-11",
        "dealer_22": "standoff",
        "max_bet": "50",
        "max_box": "80",
        "bet_step": "2.50",
        "side_bets": {"buster": {"max_bet": "10"}},
    }
    placed = ("buster",) if fault.startswith("side-bet") else False
    shift = simulate(600, seed=13, rules=rules, side_bets=placed, fault_rate=1, faults=[fault])
    assert shift.planted
    assert shift.overpaid - shift.underpaid == sum(f.difference or 0 for f in shift.planted)
