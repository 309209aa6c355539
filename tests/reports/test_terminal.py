from tests.helpers import HEADER, SAMPLES


def test_a_finding_says_where_who_and_how_much(run, write):
    log = f"time,table,dealer,{HEADER}\n2026-03-14 21:04:10,BJ1,D07,341,1,20,AS KH,,9D 8C,20"
    assert run("check", write(log)).out.splitlines()[:8] == [
        "ERRORS FOUND: 1 error in 1 hand.",
        "Overpaid 0.00, underpaid 10.00.",
        "1 round. Hands: 0 verified, 1 flagged, 0 void, 0 unverified.",
        "",
        "log.csv:2  blackjack-payout  -10.00",
        "  2026-03-14 21:04:10, table BJ1, round 341, dealer D07, seat 1",
        "  Hand: AS KH   Dealer: 9D 8C",
        "  Blackjack on 20.00 was paid 20.00; 3:2 is 30.00. The player is owed 10.00.",
    ]


def test_a_pipe_gets_80_columns_and_no_escape_codes(run):
    for command in (["check", SAMPLES / "shift.csv"], ["explain"], ["rules", "list"]):
        out = run(*command).out
        assert max(map(len, out.splitlines())) <= 80
        assert "\x1b" not in out


def test_colour_on_a_terminal_unless_refused(run, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    assert "31m" in run("check", SAMPLES / "shift.csv").out
    monkeypatch.setenv("NO_COLOR", "1")
    assert "31m" not in run("check", SAMPLES / "shift.csv").out


def test_a_long_list_keeps_the_largest_sums(run, write):
    log = write("\n".join([HEADER, *(f"{n},1,{n},10 8,,10 8,{-n - 1}" for n in range(1, 41))]))
    out = run("check", log).out
    assert "30 largest of 40" in out
    assert ["log.csv:11 " in out, "log.csv:12 " in out] == [False, True]
    assert run("check", log, "--all").out.count("standoff-taken") == 41


def test_what_was_not_checked_is_named_with_the_missing_column(run, write):
    out = run("check", write("round,player_cards,dealer_cards,result\n1,A K,9,win")).out
    assert "No sums were checked" in out
    assert "no columns bet, payout" in out
    assert "no column decisions" in out


def test_text_from_a_log_stays_text(run, write):
    dealer = '"[red]x\x1b[2J\n::error::y ##[error]z\u202e"'
    out = run("check", write(f"{HEADER},dealer\n1,1,20,A K,,9 8,20,{dealer}")).out
    assert r"[red]x\x1b[2J\n: :error: :y ## [error]z\u202e" in out
