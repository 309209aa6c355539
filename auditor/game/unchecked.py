"""Name the reasons for which a log cannot show what a stake is due."""

from enum import auto

from auditor.base.vocabulary import QuickEnum


class Unchecked(QuickEnum):
    """This says why a side bet or a hand cannot be judged."""

    UNKNOWN_BET = auto()
    CARDS_UNCLEAR = auto()
    FREE_STAKE = auto()
    JACKPOT = auto()
