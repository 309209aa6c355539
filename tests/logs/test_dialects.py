"""Text files, however they were saved."""

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import auditor
from auditor.logs.formats import text_files
from tests import dialects
from tests.helpers import HEADER, assert_finds_exactly, found
from tests.simulator import PLAY_FAULTS, simulate

SHORT_PAID = "1,1,20,A K,,9 8,20"
DIALECTS = st.builds(
    dialects.Dialect,
    headers=st.sampled_from(list(dialects.HEADERS)),
    numbers=st.sampled_from(list(dialects.NUMBERS)),
    times=st.sampled_from(list(dialects.TIMES)),
    cards=st.sampled_from(list(dialects.CARDS)),
    delimiter=st.sampled_from(",;\t|"),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"]),
    quote_all=st.booleans(),
    title=st.booleans(),
)


@pytest.mark.slow
@settings(max_examples=120)
@given(dialect=DIALECTS, seed=st.integers(0, 1_000), block=st.sampled_from([997, 1 << 20]))
def test_any_dialect_reads_back(write, dialect, seed, block):
    assume((dialect.encoding, dialect.cards) != ("cp1252", "symbols"))
    shift = simulate(60, seed=seed, fault_rate=0.4, faults=PLAY_FAULTS)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text_files, "BLOCK_BYTES", block)
        report = auditor.check(write(dialect.text(shift.rows).encode(dialect.encoding)))
    assert_finds_exactly(report, shift)
    times = {row["time"].replace(" ", "T") for row in shift.rows}
    assert {time[:19] for time in report.findings["time"]} <= times


@pytest.mark.parametrize("block", [7, 50, 1 << 20])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_lines_stay_right_after_quoted_line_breaks(check, monkeypatch, block, end):
    monkeypatch.setattr(text_files, "BLOCK_BYTES", block)
    monkeypatch.setattr(text_files, "_HEAD_BYTES", 70)
    rows = [f'{n},1,20,A K,,9 8,20,"see\n""video""\n\nat {n}"\n' for n in range(5)]
    report = check("\n".join([f"{HEADER},note", *rows]).replace("\n", end).encode())
    assert list(report.findings["line"]) == [2, 7, 12, 17, 22]
    assert report.findings["note"][4] == 'see\n"video"\n\nat 4'


@pytest.mark.parametrize("later", ["", '5" chip', 'done"'])
def test_an_unclosed_quote_swallows_no_row(check, later):
    log = (
        f'{HEADER},note\n1,1,20,A K,,9 8,30,"oops\n2,1,20,A K,,9 8,20,\n3,1,20,A K,,9 8,20,{later}'
    )
    assert found(check(log)) == [
        "2 unreadable-row",
        "3 blackjack-payout -10.00",
        "4 blackjack-payout -10.00",
    ]


def test_the_encoding_is_judged_on_the_whole_file(check, monkeypatch):
    monkeypatch.setattr(text_files, "BLOCK_BYTES", 64)
    rows = [f"{n},1,20,A K,,9 8,30,Jo" for n in range(2, 400)]
    log = "\n".join([f"{HEADER},dealer", *rows, f"{SHORT_PAID},Jürgen\n"])
    assert check(log.encode("cp1252")).findings["dealer"][0] == "Jürgen"
    assert check(log.encode("cp850"), encoding="cp850").findings["dealer"][0] == "Jürgen"
    with pytest.raises(auditor.AuditError, match="Line 401 is not valid utf-8"):
        check(log.encode() + b"0,1,20,A K,,9 8,30,J\xfcrgen\n")


def test_damaged_utf_8_is_refused_and_not_read_as_windows_1252(check):
    log = f"{HEADER},dealer\n{SHORT_PAID},Jürgen\n2,1,20,A K,,9 8,30,Jürgen".encode()
    with pytest.raises(auditor.AuditError, match="Line 3 is not valid utf-8"):
        check(log[:-5] + b"\n")


@pytest.mark.parametrize(
    ("odd", "due"),
    [
        ('1,20,A K,,9 8,30,"see\nvideo, at 9"', ["3003 blackjack-payout -10.00"]),
        ('1,20,A K,,9 8,30,"oops', ["1501 unreadable-row", "3002 blackjack-payout -10.00"]),
        ("1,20,A K", ["1501 unreadable-row", "3002 blackjack-payout -10.00"]),
    ],
)
def test_an_odd_line_among_many_costs_only_itself(check, odd, due):
    rows = [f'{n},1,20,A K,,9 8,30,"a, b"' for n in range(1, 3001)]
    rows[1499] = f"1500,{odd}"
    assert found(check("\n".join([f"{HEADER},note", *rows, "3001,1,20,A K,,9 8,20,"]))) == due


def test_a_line_inside_a_note_is_no_row_however_the_blocks_fall(check, monkeypatch):
    monkeypatch.setattr(text_files, "BLOCK_BYTES", 1_000)
    monkeypatch.setattr(text_files, "_HEAD_BYTES", 70)
    monkeypatch.setattr(text_files, "_CELLS_AT_ONCE", 40)
    rows = [f'{n},1,20,A K,,9 8,20,"see\nthe\nvideo"\n{n},2,20,A K,,9 8,30,' for n in range(150)]
    report = check("\n".join([f"{HEADER},note", *rows]))
    assert (list(report.findings["line"]), report.summary.hands) == (list(range(2, 602, 4)), 300)


def test_rows_that_are_no_hands_are_skipped_and_listed(check):
    rows = ["Pit 2", "", HEADER, SHORT_PAID, ",,,,,,", HEADER.upper(), "Total,,20,,,,20"]
    report = check("\n".join([*rows, "Printed on: 15 March"]))
    assert (found(report), report.summary.hands) == (["4 blackjack-payout -10.00"], 1)
    skipped = report.to_dict()["inputs"][0]["logs"][0]["skipped"]
    assert {each["kind"]: each["lines"] for each in skipped} == {
        "title": [1, 8],
        "empty": [2, 5],
        "repeated-header": [6],
        "totals": [7],
    }


@pytest.mark.parametrize(
    ("log", "message"),
    [
        (f"2,1,20,A K,,9 8,20\n{HEADER}\n{SHORT_PAID}", "stands above the header"),
        (f"{HEADER},profit\n{SHORT_PAID},30", 'claim to be payout: "payout" and "profit"'),
        (f'{HEADER}\n1,1,7.50,K K,,9 8,7.50\n2,1,"7,50",K K,,9 8,"7,50"', "two decimal marks"),
        (f"{HEADER}\n1,1,10,KD,,9D,10", "--cards"),
        ("<html><table>", "web page"),
    ],
)
def test_what_is_ambiguous_stops_the_audit(check, log, message):
    with pytest.raises(auditor.AuditError, match=message):
        check(log)


def test_columns_that_only_look_like_fields_are_ignored(check):
    report = check(f"game,side_bet_type,event,{HEADER}\nBJ,pairs,Gala,{SHORT_PAID}")
    ignored = report.to_dict()["inputs"][0]["logs"][0]["ignored_columns"]
    assert (ignored, report.summary.errors) == (["game", "side_bet_type", "event"], 1)


def test_french_headers(check):
    log = "Coup;Case;Mise (€);Cartes joueur;Cartes banque;Paiement\n1;1;7,50;A R;9 8;7,50"
    assert found(check(log)) == ["2 blackjack-payout -3.75"]


def test_cells_typed_only_once_need_fill_down(check):
    log = (
        f"table,dealer,{HEADER}\nT1,Eva,1,1,10,K K,,9 8,10\n,,,2,10,K K,,9 8,10\n,,,3,10,K K,,9 8,0"
    )
    with pytest.raises(auditor.AuditError, match="--fill-down"):
        check(log)
    report = check(log, fill_down=True)
    assert report.findings[["line", "table", "dealer", "round"]].values.tolist() == [
        [4, "T1", "Eva", "1"]
    ]


def test_ids_stay_text_and_a_spoilt_one_merges_no_rounds(check):
    log = f"{HEADER},player\n007,1,20,A K,,9 8,20,NA\n7,1,20,A K,,9 9,20,null"
    assert check(log).findings[["round", "player"]].values.tolist() == [
        ["007", "NA"],
        ["7", "null"],
    ]
    report = check(f'{HEADER}\n"9,45E+12",1,20,A K,,9 8,30\n"9,45E+12",1,20,K K,,9 9,20')
    assert found(report) == ["2 unreadable-row", "3 unreadable-row"]
    assert "spreadsheet has turned the id" in report.findings["message"][0]


@pytest.mark.parametrize(
    ("cells", "cards"),
    [
        (("As K", "9 8"), "A K"),
        (("As Kh", "9d 8c"), "AS KH"),
        (("AsD", "B7"), "A Q"),
        (("Ass Bild", "9 8"), "A Bild"),
        (("AD KD", "9D 8D"), "AD KD"),
        (("AD", "K7"), "A Q"),
        (("A D 10 H", "9 S 8 D"), None),
        (("Pik As Karo 10", "9 8"), "AS 10D"),
        (("Ace of Spades / King of Hearts", "9 8"), "AS KH"),
        (("[1, 10]", "9 8"), "A 10"),
    ],
)
def test_the_card_notation_is_settled_for_the_whole_file(check, cells, cards):
    report = check(
        'round,bet,player_cards,dealer_cards,payout\n1,10,"{}","{}",10'.format(*cells),
        {"even_money": "none"},
    )
    assert report.findings[["code", "player_cards"]].values.tolist() == [
        ["blackjack-payout", cards or "AD 10H"]
    ]


def test_one_and_eleven_are_aces_only_among_values(check):
    assert found(check(f'{HEADER}\n1,1,10,"10,1",,K 9,10')) == ["2 unreadable-row"]
    pictures = f"{HEADER}\n1,1,10,11 10,,10 9,10\n2,1,10,12 13,,10 9,10"
    assert found(check(pictures)) == ["2 unreadable-row", "3 unreadable-row"]


@pytest.mark.parametrize(
    ("other", "order", "time", "noted"),
    [
        ("13/04/2026 21:00", None, "2026-04-03", False),
        ("04/13/2026 21:00", None, "2026-03-04", False),
        ("", None, "2026-04-03", True),
        ("", "mdy", "2026-03-04", False),
    ],
)
def test_an_unclear_day_and_month_is_stated_and_blocks_nothing(check, other, order, time, noted):
    log = f"time,{HEADER}\n03/04/2026 21:00,{SHORT_PAID}\n{other},2,1,20,A K,,9 8,30"
    report = check(log, date_order=order)
    assert list(report.findings["time"]) == [f"{time}T21:00:00"]
    assert ("--date-order" in str(report.to_dict()["inputs"])) == noted


@pytest.mark.parametrize(
    "row",
    [
        '"2,1,10,KS 6H,stand,9D 8C,500"',
        '"2,1,10,KS 6H,stand,9D 8C,500',
        "2;1;10;KS 6H;stand;9D 8C;500",
        "total disputed,1,10,,,,500",
        "2,,,,,,",
    ],
)
def test_a_damaged_hand_is_not_taken_for_a_title_or_a_total(check, row):
    assert found(check(f"{HEADER}\n1,1,20,A K,,9 8,30\n{row}")) == ["3 unreadable-row"]


@pytest.mark.parametrize(
    "row",
    [
        "Gesamtergebnis,,20,,,,30",
        "Total,482,20,,,,30",
        "Tagessumme,,20,,,,30",
        ",,20,Summe,,,30",
        ",,20,,,,30",
        "Seite 1 von 3",
        "Erstellt am,14.03.2026,,,,,",
    ],
)
def test_totals_and_footers(check, row):
    report = check(f"{HEADER}\n1,1,20,A K,,9 8,30\n{row}")
    assert (found(report), report.summary.hands) == ([], 1)


@pytest.mark.parametrize(
    ("log", "message"),
    [
        (
            f"{HEADER}\n{SHORT_PAID}\nround,seat,payout,player_cards,decisions,dealer_cards,bet",
            "second header",
        ),
        ("round,bet (EUR),player_cards,dealer_cards,payout (CHF)\n1,1,A K,9,1", "CHF, EUR"),
        (f"{HEADER}\n1,1,1.000,K K,,9 8,1.000\n2,1,15,A K,,9 8,22.5", "decimal mark is unclear"),
        (
            f"table,{HEADER}\nA,{SHORT_PAID}"
            + "".join(f"\n,{n},1,20,A K,,9 8,30" for n in (2, 3, 4)),
            "--fill-down",
        ),
    ],
)
def test_what_would_be_misread_stops_the_audit(check, log, message):
    with pytest.raises(auditor.AuditError, match=message):
        check(log)


def test_windows_1252_that_is_partly_sound_utf_8(check):
    report = check(f"{HEADER},dealer\n{SHORT_PAID},Müller „Weiß“\n".encode("cp1252"))
    assert report.findings["dealer"][0] == "Müller „Weiß“"
