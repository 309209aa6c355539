"""Was insurance offered, within its limit, and settled at 2:1?"""

from typing import Any

import numpy as np

from auditor.base.columns import Column, Ints, judge
from auditor.base.money import as_net, to_decimal
from auditor.base.phrases import Phrase, say
from auditor.base.vocabulary import Event
from auditor.checks.findings import Collector, Entries, Finding
from auditor.checks.other_rules import each_value
from auditor.checks.possible_sums import (
    Allowed,
    PossibleSums,
    conclude,
    findings_from_nearest,
    report_missettled,
)
from auditor.checks.replay import Replay
from auditor.game.dealer import BLACKJACK
from auditor.game.rules import Rules
from auditor.game.settlement import Due, insurance_due, insurance_offered, most_insurance
from auditor.results.codes import Code

_WHYS = (
    say("Insurance is lost, as the dealer has no blackjack"),
    say("No insurance was taken"),
    say("Insurance pays 2:1 on the dealer's blackjack"),
)
"""They are for a sum due that is negative, zero and positive."""


def check_insurance(replay: Replay, collector: Collector) -> None:
    """Report insurance that was not to be had, and insurance that was settled wrongly."""
    bets = replay.bets
    stakes, payouts = bets.units("insurance"), bets.amounts["insurance_payout"]
    judged = replay.played & ~bets.spoilt("insurance")
    _check_offer(replay, collector, np.flatnonzero(judged & (stakes != 0)))

    judged |= replay.lacks_only_its_cards
    if "insurance" not in bets.log.layout.fields and not stakes.any():
        # A payout with no column for its stake is an `unchecked-bet`, unless no stake could win.
        judged &= (payouts.units > 0) & ~replay.ends.where(lambda each: BLACKJACK in each)
    rows = np.flatnonzero(judged & payouts.given & ((stakes != 0) | (payouts.units != 0)))
    stakes, ends = stakes[rows], replay.ends.take(rows)
    paid = as_net(payouts.units[rows], stakes, replay.log.basis, loss=-stakes)
    won, lost = insurance_due(stakes, True), insurance_due(stakes, False)
    least = np.where(replay.dealer_blackjack[rows], won, lost)
    most = np.where(ends.where(lambda each: BLACKJACK in each), won, lost)
    sums = PossibleSums.of(Allowed(paid, Due(due, due), least != most) for due in (least, most))
    entries = Entries(say("Insurance"), rows, stakes, paid, None, "insurance_payout")
    entries = conclude(replay, collector, entries, sums)

    wrong = entries.take(~sums.any_fits & sums.waiting)
    for finding in findings_from_nearest(Code.INSURANCE_PAYOUT, wrong, waiting=True):
        collector.report(finding)
    is_wrong = ~sums.any_fits & ~sums.waiting
    whys = Column(np.sign(most[is_wrong]).astype(np.int64) + 1, _WHYS)
    report_missettled(collector, Code.INSURANCE_PAYOUT, whys, entries.take(is_wrong))


def _check_offer(replay: Replay, collector: Collector, rows: Ints) -> None:
    bets = replay.bets
    stakes, opening = bets.units("insurance")[rows], replay.opening_bets[rows]
    refusals = judge(_refusal, replay.up_values.take(rows), replay.rules.take(rows))
    coins: Any = bets.coins.take(rows).numbers(int)
    too_much = bets.amounts["bet"].given[rows] & (stakes > most_insurance(opening, coins))
    for nth in np.flatnonzero(refusals.where() | too_much).tolist():
        message = refusals[nth] or say(
            "The insurance of {insurance} is more than half the bet of {bet}.",
            insurance=to_decimal(int(stakes[nth])),
            bet=to_decimal(int(opening[nth])),
        )
        finding = Finding(Code.ILLEGAL_DECISION, int(rows[nth]), message, subject=Event.INSURANCE)
        collector.report(finding._replace(other_rules=each_value("insurance")))


def _refusal(up_card: int, rules: Rules) -> Phrase | None:
    if not rules.insurance:
        return say("Insurance was taken, which this table does not offer.")
    if up_card and not insurance_offered(up_card, rules):
        return say("Insurance was taken although the dealer showed no ace.")
    return None
