"""Nested JSON and Parquet: paths, rows, wrappers, card objects, and columns that do not fit."""

import json
import tomllib

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import auditor
from tests.helpers import HEADER, found, reading

FLAT = {"round": 1, "bet": 20, "player_cards": "A K", "dealer_cards": "9 8", "payout": 20}
HAND = {"cards": ["A", "K"], "bet": 20, "payout": 20}
ROUND = {"round": 1, "bank": {"cards": ["9", "8"]}, "guests": [{"seat": 1, "hands": [HAND]}]}
ROWS = {"rows": "guests.hands"}


def write_records(name, *records):
    if name.endswith(".parquet"):
        keys = {key: None for record in records for key in record}
        pq.write_table(pa.Table.from_pylist([keys | record for record in records]), name)
    else:
        with open(name, "w") as file:  # noqa: PTH123
            file.writelines(json.dumps(record) + "\n" for record in records)
    return name


def codes(report):
    return list(report.findings["code"])


@pytest.mark.parametrize("name", ["log.jsonl", "log.parquet"])
@pytest.mark.parametrize(
    "record",
    [
        {
            "runde": 1,
            "einsatz": 20,
            "gewinn": 20,
            "karten": {"spieler": ["A", "K"], "dealer": [9, 8]},
        },
        {"game": {"id": 1}, "player": HAND | {"id": "P1"}, "dealer": {"cards": "9 8", "total": 17}},
        {"round": 1, "hand": HAND, "result": {"dealer": {"cards": [9, 8]}, "outcome": "win"}},
        FLAT | {"player_cards": [{"value": "ACE", "suit": "SPADES"}, {"value": "K", "suit": "h"}]},
        FLAT | {"dealer_cards": [{"rank": 9, "suit": 2}, {"rank": 8, "suit": 3}]},
        FLAT | {"bet": {"amount": 20}, "payout": {"amount": 20}},
    ],
)
def test_plain_cases_need_no_mapping(name, record):
    report = auditor.check(write_records(name, record))
    assert [each.split(maxsplit=1)[1] for each in found(report)] == ["blackjack-payout -10.00"]


def test_an_object_that_is_no_card_is_not_read_as_one():
    cards = [{"rank": "A", "suit": "spades"}, {"rank": "K", "suit": "stars"}]
    assert codes(auditor.check(write_records("log.jsonl", FLAT | {"player_cards": cards}))) == [
        "unreadable-row"
    ]


def test_a_key_that_stands_twice_in_an_inner_object_is_not_read(write):
    player = '{"cards": "A K", "bet": 20, "payout": 20, "payout": 30}'
    log = write(f'{{"round": 1, "dealer_cards": "9 8", "player": {player}}}', "log.jsonl")
    assert codes(auditor.check(log)) == ["unreadable-row"]


@pytest.mark.parametrize("name", ["log.jsonl", "log.parquet"])
@pytest.mark.parametrize(
    ("other", "more"),
    [
        ({"round": 2, "bank": {"cards": ["9", "8"]}}, ["unreadable-row"]),
        (ROUND | {"round": 2, "guests": []}, ["unreadable-row"]),
        (ROUND | {"round": 2, "guests": [{"seat": 3, "bet": 5}]}, ["unreadable-row"]),
        (ROUND | {"round": 2, "guests": [{"seat": 3, "hands": []}]}, []),
        ({"event": "shuffle"}, []),
    ],
)
def test_a_record_without_the_list_is_unreadable_if_it_shows_play(name, other, more):
    report = auditor.check(write_records(name, ROUND, other), mapping=ROWS)
    assert codes(report) == ["blackjack-payout", *more]


def test_a_payout_above_the_rows_is_not_taken_for_each_hands():
    record = ROUND | {"payout": 99, "currency": "EUR"}
    record["guests"] = [ROUND["guests"][0] | {"currency": "CHF"}]
    report = auditor.check(write_records("log.jsonl", record), mapping=ROWS)
    assert (found(report), report.findings["currency"][0]) == (["1 blackjack-payout -10.00"], "CHF")


def test_with_rows_each_record_can_be_a_round():
    record = {"dealer_cards": "9 8", "hands": [HAND, HAND | {"payout": 30}]}
    log = write_records("log.jsonl", record, record | {"dealer_cards": "10 8"})
    report = auditor.check(log, mapping={"rows": "hands", "round_per_row": True})
    assert (report.summary.rounds, report.summary.hands, len(report.findings)) == (2, 4, 2)


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize(
    "wrapper",
    [
        {"links": [{"rel": "self", "href": "/1"}], "items": [FLAT]},
        {"date": "2026-03-14", "table": "BJ1", "dealer": "D1", "shift": "late", "rounds": [FLAT]},
        {"data": {"page": 1, "rounds": [FLAT]}, "players": [{"name": "P1", "profit": 20}]},
    ],
)
def test_a_wrapper_and_its_other_lists_are_no_hands(write, wrapper, indent):
    report = auditor.check(write(json.dumps(wrapper, indent=indent), "log.json"))
    assert (codes(report), report.summary.hands) == (["blackjack-payout"], 1)


def test_every_list_that_shows_play_is_read_and_the_others_are_named(write):
    wrapper = {"hands": [FLAT], "late": {"hands": [FLAT | {"round": 2}]}, "links": [{"rel": "x"}]}
    wrapper["odd"] = [{"p": "10 9", "d": "10 8"}]
    report = auditor.check(write(json.dumps(wrapper), "log.json"))
    assert sorted(codes(report)) == ["blackjack-payout", "blackjack-payout", "unreadable-row"]
    assert reading(report)["notes"] == ['Lists that show no play: "links".']


def test_rows_that_begin_at_the_wrapper_get_its_fields_and_their_own_lines(write):
    text = json.dumps({"rounds": [ROUND, ROUND | {"round": 2}], "table": "BJ7"})
    log = write(text.replace('{"round"', '\n{"round"'), "log.json")
    report = auditor.check(log, mapping={"rows": "rounds.guests.hands"})
    assert report.findings[["line", "table"]].values.tolist() == [[2, "BJ7"], [3, "BJ7"]]


def test_a_wrong_path_for_rows_gets_the_lists_that_exist():
    with pytest.raises(auditor.AuditError, match=r'"guests", "guests\.hands"'):
        auditor.check(write_records("log.jsonl", ROUND), mapping={"rows": "players.hands"})


def test_replay_shows_one_round_of_a_line_that_holds_many(run, write):
    log = write(json.dumps([FLAT, FLAT | {"round": 2, "payout": 30}]), "log.json")
    assert [run("replay", log, "--round", number).code for number in (1, 2)] == [1, 0]


@pytest.mark.parametrize(
    ("title", "cell"),
    [("player_total", "950"), ("winner", "P7"), ("meta.time", "late"), ("player.double", "yes")],
)
def test_a_further_column_that_does_not_fit_is_ignored_and_listed(check, title, cell):
    report = check(f"{HEADER},{title}\n1,1,20,A K,,9 8,20,{cell}")
    assert found(report) == ["2 blackjack-payout -10.00"]
    assert reading(report)["ignored_columns"] == [title]
    assert f'Column "{title}" is not recognised' in reading(report)["notes"][0]


def test_a_column_that_a_mapping_names_is_never_given_up(check):
    mapping = {"columns": {"player_total": "player_total"}}
    report = check(f"{HEADER},player_total\n1,1,20,A K,,9 8,20,950", mapping=mapping)
    assert found(report) == ["2 blackjack-payout -10.00", "2 unreadable-row"]


def test_a_further_column_gives_way_and_stops_no_log(check):
    header = f"{HEADER},result,winner,player_score,player_total,meta.table"
    rows = "\n".join(f"1,{n},20,A K,,9 8,30,win,dealer,5,21,BJ1" for n in range(1, 7))
    report = check(f"{header}\n{rows}")
    assert (found(report), report.summary.rounds) == ([], 1)
    assert len(reading(report)["ignored_columns"]) == 2


def test_a_table_that_is_read_from_a_path_chooses_its_rules():
    log = write_records("log.jsonl", FLAT | {"table": {"id": 4, "name": "BJ7"}})
    assert found(auditor.check(log, {"tables": {"BJ7": {"blackjack_pays": "1:1"}}})) == []


def offered_mapping(run, log):
    said = run("check", log).err
    return said.partition("\n\n")[2]


@pytest.mark.parametrize("name", ["log.jsonl", "log.parquet"])
def test_the_offered_mapping_finds_the_rows_and_works_as_it_is(run, write, name):
    offered = offered_mapping(run, write_records(name, ROUND))
    assert tomllib.loads(offered)["rows"] == "guests.hands"
    assert run("check", name, "--mapping", write(offered, "mapping.toml")).code == 1


def test_the_offered_mapping_names_the_paths_to_choose_from(run, write):
    record = {"round": 1, "dealer_cards": "9 8", "seats": [{"held": "A K", "bet": 20, "net": 20}]}
    offered = offered_mapping(run, write_records("log.jsonl", record))
    assert '"seats.held" (A K)' in run("check", "log.jsonl").err
    mapping = write(offered.replace("?", "seats.held"), "mapping.toml")
    assert run("check", "log.jsonl", "--mapping", mapping).code == 1


def test_the_offered_mapping_has_the_key_that_the_file_needs(run, write):
    assert tomllib.loads(offered_mapping(run, write("1,20,A K,9 8,20")))["header"] is False
    no_round = write("bet,player_cards,dealer_cards,payout\n20,A K,9 8,20")
    assert "round_per_row = true" in offered_mapping(run, no_round)


def test_the_refusal_shows_a_cell_of_each_column_and_what_may_stand_in_for_a_field(run, write):
    log = write("user score,dealer score,round outcome\n19,17,win")
    said = run("check", log).err
    assert '"user score" (19), "dealer score" (17), "round outcome" (win)' in said
    assert all(word in said for word in ("player_total", "result", "# time =", "# player ="))


def test_the_cells_in_that_refusal_are_withheld_with_the_names(run, write, monkeypatch):
    monkeypatch.setenv("BJ_AUDIT_KEY", "secret")
    ran = run("check", write("player,score\nNovak,19"), "--pseudonymise")
    assert (ran.code, "Novak" in ran.out + ran.err) == (2, False)


def test_the_refusal_of_prose_points_to_queries(run, write):
    log = "Deal 1\nGuest: 2S, 8C, 3C, 9C (22)\nBank: KC, 7S\nBank wins"
    assert "a query" in run("check", write(log)).err


@pytest.mark.parametrize(
    "other", [[None, FLAT], [[FLAT]], FLAT, [["2", "20", "AS KH", "9D 8C", "20"]], {"7": FLAT}]
)
def test_play_in_a_wrapper_outside_its_lists_of_records_is_not_passed_over(write, other):
    with pytest.raises(auditor.AuditError, match='play under "late"'):
        auditor.check(write(json.dumps({"hands": [FLAT], "late": other}), "log.json"))


def test_a_wrapper_may_name_an_event_and_events_may_have_suits(write):
    steps = [("bet", 1, 20), ("card", 1, "A"), ("card", "dealer", 9), ("card", 1, "K")]
    steps += [("card", "dealer", 8), ("payout", 1, 20)]
    events = [{"round": 1, "event": e, "seat": s, "value": v, "suit": ""} for e, s, v in steps]
    log = write(json.dumps({"event": "Spring tournament", "events": events}), "log.json")
    assert codes(auditor.check(log)) == ["blackjack-payout"]


def test_a_field_is_read_behind_any_number_of_other_paths():
    others = [FLAT | {"round": n, "payout": 30, "player": {"tx": {n: 1}}} for n in range(2, 300)]
    insured = FLAT | {"payout": 30, "player": {"insurance": 5, "insurance_payout": 500}}
    assert "insurance-payout" in codes(auditor.check(write_records("log.jsonl", *others, insured)))


def test_one_odd_cell_in_a_nested_log_costs_its_row_and_not_its_column():
    records = [
        {"round": n, "dealer_cards": "9 8", "player": HAND | {"payout": 30, "result": word}}
        for n, word in enumerate(["win", "winn", "lose"], 1)
    ]
    report = auditor.check(write_records("log.jsonl", *records))
    assert found(report) == ["2 unreadable-row", "3 result-mismatch"]


def test_the_currency_beside_a_bets_amount_keeps_the_sums_apart():
    records = [
        FLAT | {"round": name, "bet": {"amount": 20, "currency": name}} for name in ("EUR", "JPY")
    ]
    money = auditor.check(write_records("log.jsonl", *records)).summary.money
    assert [(each.currency, each.underpaid) for each in money] == [("EUR", 10), ("JPY", 10)]


def test_no_mapping_is_offered_for_seats_that_are_keys(run):
    seats = {str(seat): HAND for seat in (1, 2)}
    log = write_records("log.jsonl", {"round": 1, "dealer_cards": "9 8", "seats": seats})
    assert "[columns]" not in run("check", log).err
