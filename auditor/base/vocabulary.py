"""Define the words of the table, and the ways in which logs write them."""

from collections import Counter
from enum import Enum, StrEnum

from auditor.base.phrases import say


class QuickEnum(Enum):
    """Hashes by identity, which is quick, since its members are keys of cached verdicts."""

    __hash__ = object.__hash__


class Decision(StrEnum):
    """A player's choice on a hand."""

    HIT = "hit"
    STAND = "stand"
    DOUBLE = "double"
    SPLIT = "split"
    SURRENDER = "surrender"
    EVEN_MONEY = "even-money"
    CASH_OUT = "cash-out"


Decisions = tuple[Decision, ...]


class Result(StrEnum):
    """A log's word for how a hand was settled."""

    WIN = "win"
    BLACKJACK = "blackjack"
    LOSE = "lose"
    BUST = "bust"
    STANDOFF = "standoff"
    SURRENDER = "surrender"
    VOID = "void"
    CASH_OUT = "cash-out"


class Event(StrEnum):
    """What a row of an event log records."""

    BET = "bet"
    INSURANCE = "insurance"
    CARD = "card"
    DECISION = "decision"
    PAYOUT = "payout"
    INSURANCE_PAYOUT = "insurance_payout"
    SIDE_BET = "side_NAME"
    SIDE_PAYOUT = "side_NAME_payout"
    BURN = "burn"
    VOID = "void"


STAKE_EVENTS = (Event.BET, Event.INSURANCE, Event.SIDE_BET)
MONEY_EVENTS = (*STAKE_EVENTS, Event.PAYOUT, Event.INSURANCE_PAYOUT, Event.SIDE_PAYOUT)


class LedgerKind(StrEnum):
    """The second records that a log is held against. Each is given with the flag of its name."""

    WALLET = "wallet"
    COUNTS = "counts"


class Basis(StrEnum):
    """What a log's payout columns hold."""

    NET = "net"
    GROSS = "gross"
    WINNINGS = "winnings"


BASES = {Basis.NET: say("net"), Basis.GROSS: say("gross"), Basis.WINNINGS: say("winnings")}
DECISIONS = {
    Decision.HIT: say("hit"),
    Decision.STAND: say("stand"),
    Decision.DOUBLE: say("double"),
    Decision.SPLIT: say("split"),
    Decision.SURRENDER: say("surrender"),
    Decision.EVEN_MONEY: say("even-money"),
    Decision.CASH_OUT: say("cash-out"),
}
RESULTS = {
    Result.WIN: say("win"),
    Result.BLACKJACK: say("blackjack"),
    Result.LOSE: say("lose"),
    Result.BUST: say("bust"),
    Result.STANDOFF: say("standoff"),
    Result.SURRENDER: say("surrendered"),
    Result.VOID: say("void"),
    Result.CASH_OUT: say("cash-out"),
}


def table_key(name: str) -> str:
    """Return a table's name as it is compared: without case and spaces."""
    return "".join(name.casefold().split())


def usual_spellings(names: Counter[str]) -> dict[str, str]:
    """Return for each name of a table the spelling that reports show: its most frequent one."""
    usual: dict[str, str] = {}
    for name in sorted(names, key=lambda name: (-names[name], name)):
        usual.setdefault(table_key(name), name)
    return {name: usual[table_key(name)] for name in names}


class DecimalMark(StrEnum):
    """A log writes one of these marks before the decimals of an amount."""

    POINT = "point"
    COMMA = "comma"


class DateOrder(StrEnum):
    """A log writes the day, the month and the year of a date in one of these orders."""

    DAY_FIRST = "dmy"
    MONTH_FIRST = "mdy"
    YEAR_FIRST = "ymd"


class CardLetters(StrEnum):
    """The letters S, H, D and C in a card are suits, or else part of a German rank."""

    SUITS = "suits"
    GERMAN = "german"
