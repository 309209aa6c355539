"""Was a card dealt of a rank that the table's decks lack?"""

from functools import partial
from operator import attrgetter

import numpy as np

from auditor.base.cards import Card
from auditor.base.columns import Column, group, judge, size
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
    rounds = group(bets.rounds[rows])
    shown = np.zeros(size(rounds), np.int64)
    on_rows = (
        bets.cards.rank_bits(rows) | bets.dealer_cards.rank_bits(rows) | bets.burnt_ranks[rows]
    )
    np.bitwise_or.at(shown, rounds, on_rows)
    foreign = partial(_foreign_ranks, replay.log.notation.tens_by_value)
    found = judge(foreign, Column.of(shown[rounds]), replay.rules.take(rows))
    names = Column.repeating("", len(bets)).replaced(rows, found)
    by_round = dict(zip(bets.rounds[names.where()].tolist(), names.at(names.where()), strict=True))
    for at in bets.openings(names.where()).tolist():
        ranks = by_round[bets.rounds[at]]
        message = say("This round shows the rank {ranks}, which these decks lack.", ranks=ranks)
        finding = Finding(Code.SHOE_OVERFLOW, at, message, About.ROUND, subject=ranks)
        ledger.report(finding._replace(other_rules=each_value("ranks_removed")))


def _foreign_ranks(tens_by_value: bool, bits: int, rules: Rules) -> str:
    shoe = Shoe(rules.decks, rules.missing_ranks)
    return ", ".join(
        str(Card(rank)) for rank in ranks_in(bits) if is_missing(rank, shoe, tens_by_value)
    )
