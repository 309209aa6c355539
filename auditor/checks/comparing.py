"""What the checks of hands, insurance and side bets all do with a sum that is wrong or in doubt."""

from collections.abc import Iterable, Iterator
from itertools import repeat
from typing import Any, TypeVar

import numpy as np

from auditor.base.columns import Column, Ints, judge
from auditor.base.money import to_decimal
from auditor.base.phrases import Phrase, say
from auditor.checks.ledger import Entries, Finding, Ledger, Listed
from auditor.checks.reasons import DIFFERENCE, Signs, did, missettled
from auditor.checks.replay import Replay
from auditor.game.settlement import Due, nearest_due
from auditor.logs.table.rows import by_content
from auditor.results.codes import Code

T = TypeVar("T")

_NOT_DRAWN = say("Whatever the dealer had drawn")


def nearest_sums(right: Due[Ints], paid: Ints) -> Ints:
    """Return for each payout the right sum that is nearest to it."""
    return np.maximum(right.least, np.minimum(paid, right.most))


def each_of(choices: Column[tuple[T, ...]]) -> Iterator[Column[T]]:
    """Yield every row's first choice, then its second, and so on. Shorter lists start again."""
    for nth in range(choices.numbers(len).max(initial=1)):
        yield Column(choices.codes, [each[nth % len(each)] for each in choices.values])


def widest(sums: Iterable[Due[Ints]]) -> Due[Ints]:
    """Return for each row the least and the most that is due under any of several readings."""
    least, most = zip(*sums, strict=True)
    return Due(np.min(least, axis=0), np.max(most, axis=0))


def listed_bets(replay: Replay, entries: Entries, bounds: Due[Ints] | None = None) -> list[Listed]:
    """Return some bets as a finding about the dealer's draw lists them."""
    _, rows, _, paid, right = entries
    columns: list[Iterable[Any]] = [rows.tolist(), replay.bets.rows(rows)]
    if replay.log.has_money:
        columns += [paid.tolist(), repeat(None) if right is None else right.tolist()]
        columns += [map(Due, bounds.least.tolist(), bounds.most.tolist())] if bounds else []
    bets = map(Listed, *columns)
    return sorted(bets, key=lambda bet: by_content(bet.row))


def report_missettled(
    ledger: Ledger,
    code: Code,
    whys: Column[Phrase],
    wrong: Entries,
    subject: str = "",
) -> None:
    """Report some wrong sums, each with why another sum was due."""
    assert wrong.due is not None
    messages = judge(missettled, whys, Signs.of(wrong.paid, wrong.due))
    codes = Column.repeating(code, len(wrong.rows))
    ledger.report_sums(codes, messages, wrong, subject)


def report_out_of_bounds(
    ledger: Ledger, code: Code, bets: Iterable[Listed], subject: str = "", why: Phrase = _NOT_DRAWN
) -> None:
    """Report the sums that are wrong however the bets would have ended."""
    for at, _, paid, _, bounds in bets:
        if paid is not None and bounds and paid != (bound := nearest_due(bounds, paid)):
            message = say(
                "{why}, the result lies between {least} and {most}, but {did}: at least {amount} "
                "off.",
                why=why,
                least=to_decimal(bounds.least),
                most=to_decimal(bounds.most),
                did=did(paid),
                amount=DIFFERENCE,
            )
            ledger.report(Finding(code, at, message, paid=paid, due=bound, subject=subject))
