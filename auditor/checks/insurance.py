"""Was insurance offered, within its limit, and settled at 2:1?"""

from auditor.base.money import to_decimal
from auditor.base.phrases import Phrase, say
from auditor.base.vocabulary import Event
from auditor.checks.basis import as_net
from auditor.checks.payouts import report_out_of_bounds
from auditor.checks.reasons import missettled
from auditor.checks.round import Extra, Finding, Listed, Round
from auditor.game.settlement import Due, insurance_due, insurance_offered, most_insurance
from auditor.logs.table.rows import Row
from auditor.results.codes import Code


def check_insurance(round: Round) -> None:
    for bet in round.bets.values():
        row = bet.row
        if not (row.insurance or row.insurance_payout):
            continue
        if objection := _objection(round, row):
            round.report(Finding(Code.ILLEGAL_DECISION, row, objection, subject=Event.INSURANCE))
        if row.insurance_payout is not None:
            _check_payout(round, row)


def _objection(round: Round, row: Row) -> Phrase | None:
    if not row.insurance:
        return None
    if not round.rules.insurance:
        return say("Insurance was taken, which this table does not offer.")
    if round.up_card and not insurance_offered(round.up_card, round.rules):
        return say("Insurance was taken although the dealer showed no ace.")
    if row.bet is not None and row.insurance > most_insurance(row.bet, row.coin):
        return say(
            "The insurance of {insurance} is more than half the bet of {bet}.",
            insurance=to_decimal(row.insurance),
            bet=to_decimal(row.bet),
        )
    return None


def _check_payout(round: Round, row: Row) -> None:
    stake = row.insurance or 0
    paid = as_net(row.insurance_payout or 0, stake, round.log.basis, loss=-stake)
    sums = {insurance_due(stake, end.blackjack) for end in round.draw.ends}
    due = max(sums)
    extra = Extra(say("Insurance"), stake, paid, due if len(sums) == 1 else None)
    round.extras.setdefault(row.place, []).append(extra)
    if len(sums) > 1:
        listed = Listed(row, paid, bounds=Due(min(sums), due))
        round.wait(listed)
        report_out_of_bounds(round, Code.INSURANCE_PAYOUT, listed)
    elif paid != due:
        if due > 0:
            why = say("Insurance pays 2:1 on the dealer's blackjack")
        elif due < 0:
            why = say("Insurance is lost, as the dealer has no blackjack")
        else:
            why = say("No insurance was taken")
        message = missettled(why, stake, paid, due)
        round.report(Finding(Code.INSURANCE_PAYOUT, row, message, paid=paid, due=due))
