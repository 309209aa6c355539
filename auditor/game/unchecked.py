"""Name the reasons for which a log cannot show what a stake is due."""

from enum import auto

from auditor.base.vocabulary import QuickEnum


class Unchecked(QuickEnum):
    """Why a stake is unverified although no finding stands on it."""

    # Nothing can judge the stake.
    UNKNOWN_BET = auto()
    NO_COLUMN = auto()
    # Its payout is right under some readings of an open fact, and wrong under others.
    CARDS_UNCLEAR = auto()
    TOTAL_UNCLEAR = auto()
    FREE_STAKE = auto()
    SPLIT_UNCLEAR = auto()
    DOUBLE_UNCLEAR = auto()
    RULES_UNCLEAR = auto()
    JACKPOT = auto()
