"""Turn the tests of a run into leads, so that all together err in 1% of honest runs at most.

Each kind of test gets an equal share of that, and divides it among its subjects (Bonferroni).
"""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import NamedTuple

from auditor.base.phrases import Phrase, say
from auditor.reports.wording import LABELS, some
from auditor.results.analysis import LEAD_TITLES, Lead, LeadKind, Untested

_FALSE_LEADS = 0.01
_NAMES_SHOWN = 4
_NEEDS = {
    LeadKind.CARDS_MISSING: say("2,000 cards, and no hands that are known only by their totals"),
    LeadKind.SHUFFLE: say("100 cards"),
    LeadKind.DEALER_DRAWS: say(
        "200 draws on 12 to 16, the dealer's cards in all rounds, and the test of the cards in "
        "the shoe"
    ),
    LeadKind.RESULT: say("the payouts of 30 rounds, and of many more if the bets are uneven"),
    LeadKind.COUNTS_CARDS: say("a player's bets and the cards of 20 numbered shoes"),
    LeadKind.SEES_HOLE_CARD: say(
        "a player's decisions on 50 hands, and the dealer's up-card first"
    ),
    LeadKind.VOIDS: say("the names of two dealers or two players"),
}


class Trial(NamedTuple):
    """One test of one subject. Without a p-value, the log was too small or too poor for it."""

    subject: dict[str, str]
    """The names of its table, dealer and player, as far as they apply."""
    p: float | None = None
    message: Phrase | None = None


def judged(kind: LeadKind, trials: Iterable[Trial]) -> Iterator[Lead | Untested]:
    """Yield the leads among all the tests of one kind, and say which could not be made."""
    made, suspects, untested = 0, [], []
    for trial in trials:
        if trial.p is None:
            untested += [
                LABELS[role].filled({"name": name}) for role, name in trial.subject.items() if name
            ]
            continue
        made += 1
        if trial.message and trial.p < _FALSE_LEADS:
            suspects.append((trial, trial.p))
    for trial, unadjusted in suspects:
        if (p := unadjusted * made * len(LeadKind)) < _FALSE_LEADS:
            names = {
                role: trial.subject.get(role) or None for role in ("table", "dealer", "player")
            }
            yield Lead(kind=kind, p=float(f"{p:.2g}"), message=trial.message, **names)
    facts = {"test": LEAD_TITLES[kind], "needs": _NEEDS[kind]}
    if not made:
        yield Untested(check=kind, reason=say("{test}: not tested. It needs {needs}.", **facts))
    elif untested:
        reason = say(
            "{test}: not tested for {n} of {all} ({names}). It needs {needs}.",
            n=len(untested),
            all=made + len(untested),
            names=some(untested, _NAMES_SHOWN),
            **facts,
        )
        yield Untested(check=kind, reason=reason)


def per_cent(share: float) -> Decimal:
    """Return a share in per cent, with as many decimals as a reader needs."""
    return Decimal(f"{100 * share:.{1 if share > 0.05 else 2}f}")


def table_named(name: str) -> Phrase | str:
    """Return what a sentence calls a table, which a log need not name."""
    return name or say("(unnamed)")
