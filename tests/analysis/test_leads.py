import json

import pytest

import auditor
from tests.analysis.pits import HONEST, RULES, SKILLED, TWELVE_TENS, analysed, leads, pit
from tests.helpers import HEADER, SAMPLES
from tests.simulator import habits
from tests.simulator.cards import is_natural, total
from tests.simulator.habits import Guest, Rig

KINDS = {
    "cards-missing",
    "shuffle",
    "dealer-draws",
    "result",
    "counts-cards",
    "sees-hole-card",
    "voids",
}


def without(rows, *columns):
    return [{key: cell for key, cell in row.items() if key not in columns} for row in rows]


def by_value(rows):
    def plain(cards):
        return " ".join("10" if card[0] in "TJQK" else card[0] for card in cards.split())

    return [
        row | {key: plain(row[key]) for key in ("player_cards", "dealer_cards")} for row in rows
    ]


def test_the_sample_has_one_rigged_table_which_check_cannot_see(run):
    assert "bj-audit analyse" in (checked := run("check", SAMPLES / "rigged.csv")).out
    ran = run("analyse", SAMPLES / "rigged.csv", "--format", "json")
    assert (checked.code, ran.code) == (0, 1)
    assert leads(json.loads(ran.out)) == {("cards-missing", "BJ2", None, None)}
    assert "ten-values" in ran.out
    assert "a full shoe has 30.8%" in ran.out


def test_a_small_log_is_not_called_fair(run, write):
    write(f"{HEADER}\n1,1,10,10 9,stand,10 8,10")
    analysis = json.loads(run("analyse", "log.csv", "--format", "json").out)
    assert (analysis["leads"], {each["check"] for each in analysis["not_checked"]}) == ([], KINDS)
    assert "7 of the 7 tests lacked data" in run("analyse", "log.csv").out


@pytest.mark.parametrize("rig", [Rig(repeats_every=7), Rig(unshuffled=5)])
@pytest.mark.parametrize("as_written", [list, by_value])
def test_an_order_that_was_not_shuffled_is_found(rig, as_written):
    analysis = analysed(as_written(pit(1, 150, rig, rules={})), "european")
    assert leads(analysis) == {("shuffle", "BJ1", None, None)}


@pytest.mark.slow
def test_one_missing_card_is_named():
    (lead,) = analysed(pit(1, 9_000, Rig(("7D",))))["leads"]
    assert (lead["kind"], "7 of diamonds" in lead["message"]) == ("cards-missing", True)


@pytest.mark.slow
def test_a_dealer_who_draws_again_is_named_unless_staff_are_not_compared():
    assert ("dealer-draws", "BJ1", "D02", None) in leads(
        analysed(pit(2, rig=Rig(redraws=0.9, dealer="D02")))
    )
    private = analysed(pit(2, 1_500, Rig(redraws=0.9), dealers=1), staff_statistics=False)
    assert ("dealer-draws", "BJ1", None, None) in leads(private)
    assert "D01" not in json.dumps(private)


def test_skilled_players_are_named_by_their_aliases_if_asked(write):
    rows = pit(3, 1_200, regulars=SKILLED)
    found = {lead for lead in leads(analysed(rows)) if lead[0] != "result"}
    assert found == {
        ("counts-cards", None, None, "Counter"),
        ("sees-hole-card", None, None, "Seer"),
    }
    private = analysed(rows, key_file=write("a long secret", "key"))
    assert len(private["leads"]) >= 2
    assert not any(name in json.dumps(private) for name in ("Counter", "Seer", "D01", "P001"))


def test_a_player_who_always_wins_and_one_whose_hands_are_voided(write):
    def row(number, seat):
        wins = seat == 1 or (number + seat) % 2
        is_void = seat == 2 and number % 9 == 0
        end = "void,0" if is_void else "win,10" if wins else "lose,-10"
        return f"{number},{seat},P{seat},10,{20 if wins else 17},18,{end}"

    header = "round,seat,player,bet,player_total,dealer_total,result,payout"
    log = "\n".join([header, *(row(number, seat) for number in range(200) for seat in range(1, 8))])
    found = leads(auditor.analyse(write(log)).to_dict())
    assert found - {("result", None, None, None)} == {
        ("result", None, None, "P1"),
        ("voids", None, None, "P2"),
    }


def hole_card_only_if_needed(rows):
    live = {row["round"] for row in rows if row["result"] != "bust"}
    return [
        row
        if row["round"] in live or is_natural(row["dealer_cards"].split())
        else row | {"dealer_cards": row["dealer_cards"].split()[0]}
        for row in rows
    ]


def blackjacks_as_a_word(rows):
    return [n | {"player_cards": "BJ"} if n["result"] == "blackjack" else n for n in rows]


def hole_card_first(rows):
    cards = (row["dealer_cards"].split() for row in rows)
    swapped = (" ".join([*each[1::-1], *each[2:]]) for each in cards)
    return [row | {"dealer_cards": each} for row, each in zip(rows, swapped, strict=True)]


def dealers_busts_as_totals(rows):
    totals = (total(row["dealer_cards"].split()) for row in rows)
    return [
        row | {"dealer_total": n} | ({"dealer_cards": ""} if n > 21 else {})
        for row, n in zip(rows, totals, strict=True)
    ]


def some_losses_left_blank(rows):
    return [
        row | {"payout": ""} if row["result"] == "lose" and n % 3 == 0 else row
        for n, row in enumerate(rows)
    ]


def test_a_short_shoe_shows_although_blackjacks_are_a_word():
    rows = blackjacks_as_a_word(pit(1, 1_000, Rig(TWELVE_TENS * 2)))
    assert leads(analysed(rows)) == {("cards-missing", "BJ1", None, None)}


def with_crowds_behind(rows):
    crowded = [row | {"player": f"{row['player']}-{n}"} for row in rows for n in range(4)]
    return without(by_value(crowded), "seat")


@pytest.mark.slow
@pytest.mark.parametrize(
    "as_written",
    [
        hole_card_only_if_needed,
        blackjacks_as_a_word,
        hole_card_first,
        with_crowds_behind,
        dealers_busts_as_totals,
        some_losses_left_blank,
        lambda rows: without(rows, "decisions", "time", "shoe"),
    ],
)
def test_what_biases_an_honest_log_raises_no_lead(as_written):
    assert leads(analysed(as_written(pit(4, regulars=HONEST)))) == set()


@pytest.mark.slow
@pytest.mark.parametrize(
    "rules", [{"extends": "infinite"}, {"extends": "spanish-21"}, RULES | {"decks": 2}]
)
def test_other_honest_games_raise_no_lead(rules):
    regulars = {"Timid": Guest(1, habits.doubles_after_a_loss, habits.never_busts)}
    assert leads(analysed(pit(5, rules=rules, regulars=regulars), rules)) == set()
