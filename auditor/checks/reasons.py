"""The sentences that settlement findings are made of."""

from typing import NamedTuple

import numpy as np

from auditor.base.columns import Column, Ints, judge
from auditor.base.phrases import Blank, Phrase, joined, say
from auditor.game.bonuses import Bonus
from auditor.game.dealer import End
from auditor.game.play import UNKNOWN_POINTS, Finish, Play, State
from auditor.game.settlement import BEST_WITHOUT_CASH_OUT, Outcome, Ruling
from auditor.game.totals import BEST, Total

STAKE, PAID, DUE, DIFFERENCE = map(Blank, ("stake", "paid", "due", "difference"))

_WHATEVER_THE_DEALER_HAS = {
    Outcome.BLACKJACK: say("The hand is a blackjack"),
    Outcome.EVEN_MONEY: say("The player took even money"),
    Outcome.BUST: say("The hand busted with {points}"),
    Outcome.SURRENDER: say("The hand was surrendered"),
    Outcome.SURRENDER_TOO_LATE: say("A late surrender loses all to the dealer's blackjack"),
    Outcome.RESCUE: say("A rescue costs the opening bet"),
    **dict.fromkeys(BEST_WITHOUT_CASH_OUT, say("The hand was cashed out")),
}


def count_of(hand: Total) -> Phrase:
    """Return what a hand counts, as it is called at the table."""
    soft = hand.soft and hand.points < BEST
    return say("soft {points}", points=hand.points) if soft else joined([hand.points])


def line_named(name: str) -> Phrase:
    """Return the name of a pay table's line. Those that are built in have a translation."""
    return Phrase(name.replace("{", "{{").replace("}", "}}"), {})


def why_settled(ended: Ruling, play: Play, dealer: End) -> Phrase:
    """Return why a hand is due what it is, as the first half of a sentence."""
    why = _showdown(ended.outcome, play.finish, dealer)
    if ended.bonus and ended.outcome not in BEST_WITHOUT_CASH_OUT:
        why = _with_bonus(why, ended.bonus)
    if play.free_hand and play.free_double:
        return say("{why} (free split, free double)", why=why)
    if play.free_hand:
        return say("{why} (free split)", why=why)
    return say("{why} (free double)", why=why) if play.free_double else why


def _with_bonus(why: Phrase, bonus: Bonus) -> Phrase:
    facts = {"odds": bonus.pays, "line": line_named(bonus.name) if bonus.name else say("its cards")}
    if bonus.wins == "on-top":
        return say("{why}, and the hand earns {odds} on top for {line}", why=why, **facts)
    return say("The hand earns {odds} for {line}", **facts)


def _showdown(settled: Outcome, hand: Finish, dealer: End) -> Phrase:
    totals = {"points": hand.points, "dealer": dealer.points}
    if hand.points == UNKNOWN_POINTS and settled is Outcome.BUST:
        return say("The hand busted")
    if settled in _WHATEVER_THE_DEALER_HAS:
        return _WHATEVER_THE_DEALER_HAS[settled].filled(totals)
    if hand.state is State.BLACKJACK:
        return say("Two blackjacks are a stand-off")
    if dealer.blackjack:
        return say("{points} loses to the dealer's blackjack", **totals)
    if dealer.bust and settled is Outcome.WIN:
        return say("{points} wins, as the dealer busted", **totals)
    if settled is Outcome.WIN:
        return say("{points} beats the dealer's {dealer}", **totals)
    if settled is Outcome.LOSE and hand.points == dealer.points:
        return say("{points} against {dealer} is a tie, which loses here", **totals)
    if settled is Outcome.LOSE:
        return say("{points} loses to the dealer's {dealer}", **totals)
    return say("{points} against {dealer} is a stand-off", **totals)


class Signs(NamedTuple):
    """Which way the money went, which way it should have gone, and who gained by that."""

    paid: int
    due: int
    difference: int

    @staticmethod
    def of(paid: Ints, due: Ints) -> "Column[Signs]":
        """Return the signs of each of some settlements."""
        signs = (np.sign(units).astype(np.int64) + 1 for units in (paid, due, paid - due))
        return judge(Signs, *(Column(codes, (-1, 0, 1)) for codes in signs))


def missettled(why: Phrase, signs: Signs) -> Phrase:
    """Return the sentence for a wrong sum. The finding's own sums fill its blanks."""
    facts = {"why": why, "stake": STAKE, "due": DUE, "did": did(signs.paid)}
    if signs.due > 0:
        sentence = say("{why}: the stake of {stake} wins {due}, but {did}.", **facts)
    elif signs.due < 0:
        sentence = say("{why}: the stake of {stake} loses {due}, but {did}.", **facts)
    else:
        sentence = say("{why}: the stake of {stake} stays, but {did}.", **facts)
    return joined([sentence, who_gained(signs.difference)])


def missettled_at_odds(odds: Phrase, signs: Signs) -> Phrase:
    """Return the sentences for a wrong sum on a stake that has won at some odds."""
    facts = {"odds": odds, "stake": STAKE, "due": DUE, "did": did(signs.paid)}
    sentences = say("{odds}. The stake of {stake} wins {due}, but {did}.", **facts)
    return joined([sentences, who_gained(signs.difference)])


def did(paid: int) -> Phrase:
    """Return what the dealer did with the money. Only the sign of `paid` counts."""
    if paid > 0:
        return say("{amount} was paid", amount=PAID)
    return say("{amount} was taken", amount=PAID) if paid < 0 else say("no money moved")


def who_gained(difference: int) -> Phrase:
    """Return whether the player got too much or too little. Only the sign counts."""
    if difference < 0:
        return say("The player is owed {amount}.", amount=DIFFERENCE)
    return say("The player got {amount} too much.", amount=DIFFERENCE)
