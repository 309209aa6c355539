"""Say how a wallet differs from the log, with the cause where one fits exactly."""

from collections import Counter
from collections.abc import Callable, Iterator
from decimal import Decimal
from itertools import islice

from auditor.base.money import tidy
from auditor.base.phrases import Phrase, joined, say
from auditor.ledgers.differences import Row
from auditor.logs.ledger_fields import CREDIT, ROLLBACK

_MOST_LISTED = 8


def difference_in_words(
    bets: list[Row], booked: list[Row], paid: Decimal, due: Decimal, place: Callable[[Row], str]
) -> Phrase:
    """Return the message of a finding on one account, with the lines of both sides."""
    listed: list[Phrase | str] = [
        joined([place(row), tidy(row["amount"])], ": ") for row in booked[:_MOST_LISTED]
    ]
    listed += ["…"] if len(booked) > _MOST_LISTED else []
    lines = say("Transactions: {listed}.", listed=joined(listed, "; ") if listed else say("none"))
    if not bets:
        sums = say(
            "The wallet booked {paid} for this player, and the log has no such bet.", paid=paid
        )
        return joined([sums, lines])
    sums = say(
        "The wallet booked {paid} for this player, and the log has {due} (line {lines}).",
        paid=paid,
        due=due,
        lines=", ".join(dict.fromkeys(str(row["line"]) for row in bets[:_MOST_LISTED])),
    )
    return joined([sums, *islice(_causes(bets, booked, paid - due), 1), lines])


def _causes(bets: list[Row], booked: list[Row], difference: Decimal) -> Iterator[Phrase]:
    """Yield each cause that explains a difference exactly, the surest first."""
    dues = [row["due"] for row in bets]
    if None not in dues and difference == sum(dues) - sum(row["paid"] for row in bets):
        yield say(
            "The wallet booked what the rules give, so this cancels the log's error: nothing is "
            "to be repaid for either."
        )
    is_over = difference > 0
    twice = say("A credit was booked twice.") if is_over else say("A debit was booked twice.")
    alike = Counter((row["transaction"], row["amount"]) for row in booked)
    if any(id and amount * (times - 1) == difference for (id, amount), times in alike.items()):
        yield twice
    if any(row["type"] == ROLLBACK and row["amount"] == difference for row in booked):
        yield say("A transaction that the log needs was rolled back.")
    staked = sum(row["stake"] or 0 for row in bets)
    debited = -sum(row["amount"] for row in booked if _is_of_stake(row))
    returns = {row["stake"] + row["paid"] for row in bets if row["stake"]}
    returns.add(staked + sum(row["paid"] for row in bets))
    if not is_over and debited == staked and -difference in returns:
        yield say("A credit is missing.")
    # Without types, a row may be a net sum, from which no debit is missing.
    if is_over and any(row["type"] for row in booked) and difference == staked - debited:
        yield say("A debit is missing.")
    if sum(row["amount"] == difference for row in booked) > 1:
        yield twice


def _is_of_stake(row: Row) -> bool:
    return bool(row["type"] != CREDIT if row["type"] else row["amount"] < 0)
