"""Was a card dealt of a rank that the table's decks lack?"""

from functools import partial
from operator import attrgetter

import numpy as np

from auditor.base.cards import ACE, PICTURE, Card
from auditor.base.columns import size
from auditor.base.phrases import say
from auditor.checks.ledger import About, Finding, Ledger
from auditor.checks.replay import Replay
from auditor.checks.settings import each_value
from auditor.game.rules import Rules
from auditor.game.shoe import Shoe, is_missing
from auditor.logs.cells.card_lists import ranks_in
from auditor.results.codes import Code


def check_missing_ranks(replay: Replay, ledger: Ledger) -> None:
    """Report once each round that shows such a card, be it on a void hand or burnt."""
    bets = replay.bets
    rows = np.flatnonzero(
        (bets.in_play | bets.void) & replay.rules.where(attrgetter("ranks_removed"))
    )
    if not len(rows):
        return
    foreign = partial(_foreign_ranks, replay.log.notation.tens_by_value)
    shown = bets.cards.rank_bits(rows) | bets.dealer_cards.rank_bits(rows) | bets.burnt_ranks[rows]
    shown &= replay.rules.take(rows).numbers(foreign)
    rows, by_round = rows[shown > 0], np.zeros(size(bets.rounds), np.int64)
    np.bitwise_or.at(by_round, bets.rounds[rows], shown[shown > 0])
    for at in bets.openings(by_round[bets.rounds] > 0).tolist():
        ranks = ", ".join(str(Card(rank)) for rank in ranks_in(by_round[bets.rounds[at]]))
        message = say("This round shows the rank {ranks}, which these decks lack.", ranks=ranks)
        finding = Finding(Code.SHOE_OVERFLOW, at, message, About.ROUND, subject=ranks)
        ledger.report(finding._replace(other_rules=each_value("ranks_removed")))


def _foreign_ranks(tens_by_value: bool, rules: Rules) -> int:
    """Return a number with a bit for each rank that a log must not show."""
    shoe = Shoe(rules.decks, rules.missing_ranks)
    return sum(
        1 << rank for rank in range(ACE, PICTURE + 1) if is_missing(rank, shoe, tens_by_value)
    )
