"""The table's words for decisions and results, as people read them."""

from auditor.base.phrases import say
from auditor.base.vocabulary import Decision, Result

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
