"""The table's own words: what a log records and the rules speak of."""

from enum import Enum, StrEnum

from auditor.base.phrases import say

PEOPLE = ("dealer", "supervisor", "player")
"""The fields of a log that name a person."""


class QuickEnum(Enum):
    """An enumeration that hashes as quickly as any object, since verdicts are cached by theirs."""

    __hash__ = object.__hash__


class Decision(StrEnum):
    HIT = "hit"
    STAND = "stand"
    DOUBLE = "double"
    SPLIT = "split"
    SURRENDER = "surrender"
    EVEN_MONEY = "even-money"
    CASH_OUT = "cash-out"


Decisions = tuple[Decision, ...]


class Result(StrEnum):
    """The word that a log gives for how a hand was settled."""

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
    BURN = "burn"
    VOID = "void"


MONEY_EVENTS = (Event.BET, Event.INSURANCE, Event.PAYOUT, Event.INSURANCE_PAYOUT)


class Basis(StrEnum):
    """What a log's payout columns hold."""

    NET = "net"
    GROSS = "gross"
    WINNINGS = "winnings"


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
