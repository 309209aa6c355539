"""Was insurance offered, within its limit, and settled at 2:1?"""

from typing import Any

import numpy as np

from auditor.base.columns import Column, Ints, judge
from auditor.base.money import as_net, to_decimal
from auditor.base.phrases import Phrase, say
from auditor.base.vocabulary import Event
from auditor.checks.comparing import listed_bets, report_missettled, report_out_of_bounds
from auditor.checks.ledger import Entries, Finding, Ledger
from auditor.checks.replay import Replay
from auditor.checks.settings import each_value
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


def check_insurance(replay: Replay, ledger: Ledger) -> None:
    """Report insurance that was not to be had, and insurance that was settled wrongly."""
    stakes, payouts = replay.bets.units("insurance"), replay.bets.amounts["insurance_payout"]
    _check_offer(replay, ledger, np.flatnonzero(replay.played & (stakes != 0)))
    rows = np.flatnonzero(replay.played & payouts.given & ((stakes != 0) | (payouts.units != 0)))
    stakes, ends = stakes[rows], replay.ends.take(rows)
    paid = as_net(payouts.units[rows], stakes, replay.log.basis, loss=-stakes)
    won, lost = insurance_due(stakes, True), insurance_due(stakes, False)
    least = np.where(replay.dealer_blackjack[rows], won, lost)
    most = np.where(ends.where(lambda each: BLACKJACK in each), won, lost)
    entries, certain = Entries(say("Insurance"), rows, stakes, paid, most), least == most
    in_doubt = entries._replace(due=None).take(~certain)
    ledger.entries += [entries.take(certain), in_doubt]

    waiting = listed_bets(replay, in_doubt, Due(least[~certain], most[~certain]))
    ledger.wait(waiting)
    report_out_of_bounds(ledger, Code.INSURANCE_PAYOUT, waiting)
    wrong = certain & (paid != most)
    whys = Column(np.sign(most[wrong]).astype(np.int64) + 1, _WHYS)
    report_missettled(ledger, Code.INSURANCE_PAYOUT, whys, entries.take(wrong))


def _check_offer(replay: Replay, ledger: Ledger, rows: Ints) -> None:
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
        ledger.report(finding._replace(other_rules=each_value("insurance")))


def _refusal(up_card: int, rules: Rules) -> Phrase | None:
    if not rules.insurance:
        return say("Insurance was taken, which this table does not offer.")
    if up_card and not insurance_offered(up_card, rules):
        return say("Insurance was taken although the dealer showed no ace.")
    return None
