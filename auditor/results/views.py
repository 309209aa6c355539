"""A round as it is shown to people: plain data, already in the reader's language."""

from typing import TypedDict


class Step(TypedDict):
    action: str
    cards: list[str]
    total: str
    surplus: bool


class Settlement(TypedDict):
    """One stake. Amounts are decimal text, or None where they cannot be known."""

    line: int
    player: str
    about: str
    stake: str | None
    paid: str | None
    due: str | None
    difference: str | None


class HandView(TypedDict):
    seat: str
    hand: str
    steps: list[Step]
    total: str
    settlements: list[Settlement]


class RoundView(TypedDict):
    file: str
    sheet: str | None
    line: int
    time: str | None
    table: str
    shoe: str
    round: str
    dealer: str
    dealer_steps: list[Step]
    dealer_total: str
    hands: list[HandView]
    rows_left_out: int
    header: str
    lines: list[tuple[int, str]]
    """The log's own rows, by line."""


def log_name(file: str, sheet: str | None) -> str:
    return f"{file}[{sheet}]" if sheet else file
