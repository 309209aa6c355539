"""A rulebook tells which rules hold at each table, and from when."""

from datetime import datetime

import pytest

from auditor.game.rulebook import Change, Rulebook
from auditor.game.rules import Rules

MAY, JUNE, JULY = (datetime(2026, month, 1) for month in (5, 6, 7))


@pytest.fixture
def book():
    """Return a rulebook in which the number of decks tells the sets of rules apart."""
    changes = [
        (MAY, None, 2),
        (MAY, "own", 4),
        (JUNE, "own", 4),
        (JUNE, "own", 5),
        (JULY, "own", 3),
    ]
    return Rulebook(
        source="house.toml",
        house=Rules(decks=1),
        tables={"own": Rules(decks=3), "same": Rules(decks=1), "fixed": Rules(decks=8)},
        changes=[Change(since=at, table=table, rules=Rules(decks=n)) for at, table, n in changes],
    )


@pytest.mark.parametrize(
    ("table", "first", "later"),
    [(None, 1, [2]), ("unnamed", 1, [2]), ("own", 3, [4, 4, 5, 3]), ("fixed", 8, [])],
)
def test_a_table_that_is_not_named_follows_the_house(book, table, first, later):
    assert book.at(table).decks == first
    assert [change.rules.decks for change in book.changes_at(table)] == later


def test_every_set_of_rules_is_listed(book):
    assert {rules.decks for rules in book.all_rules()} == {1, 2, 3, 4, 5, 8}


def test_only_rules_that_differ_from_those_before_are_a_departure(book):
    assert [(table, at, now.decks, was.decks) for table, at, now, was in book.departures()] == [
        (None, MAY, 2, 1),
        ("own", None, 3, 1),
        ("own", MAY, 4, 3),
        ("own", JUNE, 5, 4),
        ("own", JULY, 3, 5),
        ("fixed", None, 8, 1),
    ]


def test_the_titles_cover_the_side_bets_of_every_table():
    tables = {"own": Rules(side_bets={"hot_3": {}})}
    assert Rulebook(source="", house=Rules(), tables=tables).side_bet_titles() == {
        "perfect_pairs": "Perfect Pairs",
        "21_3": "21+3",
        "twins": "Twins",
        "bust": "Bust",
        "hot_3": "Hot 3",
    }
