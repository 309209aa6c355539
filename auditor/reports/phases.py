"""Put the steps of a round in the order in which they happened at the table."""

from collections.abc import Iterator
from typing import NamedTuple

from auditor.base.phrases import Phrase, say
from auditor.reports import wording
from auditor.reports.card_names import CARDS_BY_CODE
from auditor.results.views import AskedRound, Step


class Phase(NamedTuple):
    """This is the deal, a split, or the play of one hand."""

    title: Phrase
    steps: list[tuple[Phrase | str, Step]]
    """Each step comes with its label."""


def phases(round: AskedRound) -> list[Phase]:
    """Return the deal with the up-card, each split before its hands, and the dealer's draw."""
    return [phase for phase in _phases(round) if phase.steps]


def _phases(round: AskedRound) -> Iterator[Phase]:
    hands, of_dealer = round["hands"], round["dealer_steps"]
    deal: list[tuple[Phrase | str, Step]] = [
        (wording.whose_seat(hands[each["first_hand"]]), each["dealt"])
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
            yield _labelled(wording.whose_seat(hand), [split])
        yield _labelled(wording.whose_hand(hand), hand["steps"])
    yield _labelled(say("Dealer"), of_dealer)


def _labelled(title: Phrase, steps: list[Step]) -> Phase:
    return Phase(title, [(step["action"], step) for step in steps])
