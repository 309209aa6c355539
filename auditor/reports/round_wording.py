"""Put a round into words: its cards, its phases in the order of play, and its settlements."""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any, NamedTuple

import pyarrow as pa

from auditor.base.cards import CARDS_BY_CODE
from auditor.base.phrases import Phrase, joined, say
from auditor.reports import wording
from auditor.reports.document import ReportTable
from auditor.results.audit import AskedRound, Dispute, RoundView, StakeView, Step
from auditor.results.sums import money_in_all, open_with_players

GUESTS_PART = say("This shows one guest's part of the round, and the dealer's. Notes are withheld.")


class Phase(NamedTuple):
    """The deal, a split, or the play of one hand."""

    title: Phrase
    steps: list[tuple[Phrase | str, Step]]
    """Each step comes with its label."""


def phases(round: AskedRound) -> list[Phase]:
    """Return the deal with the up-card, each split before its hands, and the dealer's draw."""
    return [phase for phase in _phases(round) if phase.steps]


def _phases(round: AskedRound) -> Iterator[Phase]:
    hands, of_dealer = round["hands"], round["dealer_steps"]
    deal: list[tuple[Phrase | str, Step]] = [
        (whose_seat(hands[each["first_hand"]]), each["dealt"])
        for each in round["deals"]
        if each["dealt"]
    ]
    # A log of totals may not say which card the dealer showed.
    if of_dealer and of_dealer[0]["cards"][0] in CARDS_BY_CODE:
        deal.append((say("Dealer shows"), of_dealer[0]))
        of_dealer = of_dealer[1:]
    yield Phase(say("The deal"), deal)

    splits = {each["first_hand"]: each["split"] for each in round["deals"]}
    for position, hand in enumerate(hands):
        if split := splits.get(position):
            yield _labelled(whose_seat(hand), [split])
        yield _labelled(whose_hand(hand), hand["steps"])
    yield _labelled(say("Dealer"), of_dealer)


def _labelled(title: Phrase, steps: list[Step]) -> Phase:
    return Phase(title, [(step["action"], step) for step in steps])


def common_currency(round: RoundView) -> str:
    """Return the currency of all the stakes in a round, or "" if they have none or several."""
    currencies = {each["currency"] for hand in round["hands"] for each in hand["settlements"]}
    return currencies.pop() if len(currencies) == 1 else ""


def titles_of_sums(currency: str) -> dict[str, Phrase]:
    """Return the titles of a settlement's sums by their keys, each with the currency if any."""
    titles = {
        "stake": say("Stake"),
        "paid": say("Paid"),
        "due": say("Due"),
        "difference": say("Difference"),
    }
    unit = [f"({currency})"] if currency else []
    return {key: joined([title, *unit]) for key, title in titles.items()}


def if_known(text: str | None, currency: str | None) -> Phrase | None:
    """Return an amount that is given as text with its currency, or None if it is not known."""
    return wording.amount(Decimal(text), currency) if text else None


def stake(settlement: StakeView, currency: str | None) -> Phrase | None:
    """Return a settlement's stake, with its double and anything that is free set apart."""
    parts = []
    for part in settlement["parts"]:
        staked = wording.amount(Decimal(part["amount"]), currency)
        if part["is_double"]:
            staked = say("{stake} doubled", stake=staked)
        parts.append(say("{stake} (free)", stake=staked) if part["is_free"] else staked)
    return joined(parts, " + ") if parts else if_known(settlement["stake"], currency)


def no_finding(for_guest: bool) -> Phrase:
    """Return the verdict on a round, or on a guest's part of it, in which nothing is wrong."""
    if for_guest:
        return say("No finding in this part of the round.")
    return say("No finding in this round.")


def guests_total(findings: pa.Table) -> Iterator[Phrase]:
    """Yield what is still open in all on a guest's own hands."""
    for money in money_in_all(open_with_players(findings), ()):
        if money.underpaid:
            owed = wording.amount(money.underpaid, money.currency)
            yield say("In all, this guest is still owed {sum} for this round.", sum=owed)
        if money.overpaid:
            excess = wording.amount(money.overpaid, money.currency)
            yield say("In all, this guest got {sum} too much in this round.", sum=excess)


def transactions(dispute: Dispute) -> ReportTable:
    """Return what the wallet booked for the round."""
    headings = [say("In the wallet"), say("Kind"), say("Line"), say("Time"), say("Currency")]
    return ReportTable([*headings, say("Amount")], dispute.transactions, left=len(headings))


def whose_hand(hand: Mapping[str, Any]) -> Phrase:
    """Return a hand's label, with its player if others share the seat."""
    return joined(filter(None, [wording.hand_name(hand), hand["player"]]), ", ")


def whose_seat(hand: Mapping[str, Any]) -> Phrase:
    """Return the label of a hand's seat, with its player if others share the seat."""
    return whose_hand({**hand, "hand": ""})


def rows_left_out(round: Mapping[str, Any]) -> Phrase:
    """Return the sentence that counts the rows of a round that are not shown."""
    return say("Further rows of this round, not shown: {n}.", n=round["rows_left_out"])
