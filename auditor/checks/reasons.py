"""The sentences that settlement findings are made of."""

from auditor.base.money import to_decimal
from auditor.base.phrases import Phrase, joined, say
from auditor.game.dealer import End
from auditor.game.play import UNKNOWN_POINTS, Finish, State
from auditor.game.settlement import BESIDE_THE_BONUS, BEST_WITHOUT_CASH_OUT, Outcome
from auditor.game.totals import BEST, Total

_WHATEVER_THE_DEALER_HAS = {
    Outcome.BLACKJACK: say("The hand is a blackjack"),
    Outcome.EVEN_MONEY: say("The player took even money"),
    Outcome.BUST: say("The hand busted with {points}"),
    Outcome.SURRENDER: say("The hand was surrendered"),
    Outcome.SURRENDER_TOO_LATE: say("A late surrender loses all to the dealer's blackjack"),
    Outcome.VOID: say("The hand is void"),
    **dict.fromkeys(BESIDE_THE_BONUS, say("Three sevens get a bonus")),
    **dict.fromkeys(BEST_WITHOUT_CASH_OUT, say("The hand was cashed out")),
}


def count_of(hand: Total) -> Phrase:
    soft = hand.soft and hand.points < BEST
    return say("soft {points}", points=hand.points) if soft else joined([hand.points])


def showdown(settled: Outcome, hand: Finish, dealer: End) -> Phrase:
    totals = {"points": hand.points, "dealer": dealer.points}
    if hand.points == UNKNOWN_POINTS and settled is Outcome.BUST:
        return say("The hand busted")
    if settled in _WHATEVER_THE_DEALER_HAS:
        return _WHATEVER_THE_DEALER_HAS[settled].filled(totals)
    if hand.state is State.BLACKJACK:
        return say("Two blackjacks are a stand-off")
    if dealer.blackjack:
        return say("{points} loses to the dealer's blackjack", **totals)
    if dealer.bust:
        return say("{points} wins, as the dealer busted", **totals)
    if settled is Outcome.WIN:
        return say("{points} beats the dealer's {dealer}", **totals)
    if settled is Outcome.LOSE:
        return say("{points} loses to the dealer's {dealer}", **totals)
    return say("{points} against {dealer} is a stand-off", **totals)


def missettled(why: Phrase, stake: int, paid: int, due: int) -> Phrase:
    facts = {"why": why, "stake": to_decimal(stake), "due": to_decimal(abs(due)), "did": did(paid)}
    if due > 0:
        sentence = say("{why}: the stake of {stake} wins {due}, but {did}.", **facts)
    elif due < 0:
        sentence = say("{why}: the stake of {stake} loses {due}, but {did}.", **facts)
    else:
        sentence = say("{why}: the stake of {stake} stays, but {did}.", **facts)
    return joined([sentence, who_gained(paid - due)])


def did(paid: int) -> Phrase:
    if paid > 0:
        return say("{amount} was paid", amount=to_decimal(paid))
    if paid < 0:
        return say("{amount} was taken", amount=to_decimal(-paid))
    return say("no money moved")


def who_gained(difference: int) -> Phrase:
    if difference < 0:
        return say("The player is owed {amount}.", amount=to_decimal(-difference))
    return say("The player got {amount} too much.", amount=to_decimal(difference))
