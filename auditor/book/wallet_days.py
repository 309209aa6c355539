"""Hold one gaming day against the wallets, with the days right around it and nothing else.

So a day's cases are the same in whichever run it is judged, and in a seal of it.
"""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from auditor.book.audit_days import shifted
from auditor.ledgers.differences import Differences, Matching
from auditor.ledgers.misfit import MisfitError
from auditor.ledgers.wallet import hold_against_wallets
from auditor.results.bets import FOR_WALLET
from auditor.results.codes import Code

DAYS_BEFORE, DAYS_AFTER = 2, 1
"""A credit may come by the next day, so yesterday's rows may be of the day before it."""


class Dated(NamedTuple):
    """The bets or the transactions of one file, with all its gaming days."""

    file: str
    rows: pa.Table
    days: set[str]

    def on(self, days: set[str]) -> pa.Table:
        """Return the rows of some days, and those without a date, which may be of any."""
        ordinals = [date.fromisoformat(day).toordinal() for day in days]
        return self.rows.filter(pc.field("day").isin(ordinals) | pc.field("day").is_null())


def hold_day(
    differences: Differences,
    day: str,
    wallets: Sequence[Dated],
    logs: Sequence[Dated],
) -> dict[int, MisfitError]:
    """Add a day's findings and outcomes. `wallets` are those of `differences`, in their order.

    Return, by their positions, why some were left out.
    """
    near = {shifted(day, step) for step in range(-DAYS_BEFORE, DAYS_AFTER + 1)}
    logs = [each for each in logs if each.days & near]
    bets = pa.concat_tables([FOR_WALLET.empty_table(), *(each.on(near) for each in logs)])
    ledgers = {
        at: differences.ledgers[at]._replace(rows=each.on(near))
        for at, each in enumerate(wallets)
        if each.days & near
    }
    found, left_out = None, dict[int, MisfitError]()
    while ledgers and found is None:
        try:
            found = hold_against_wallets(list(ledgers.values()), bets, DAYS_AFTER)
        except MisfitError as error:
            del ledgers[at := list(ledgers)[error.ledger]]
            if day in wallets[at].days:
                differences.outcomes[day, Matching.MISFIT] += len(wallets[at].on({day}))
                left_out[at] = error
    if found is None:
        return left_out
    differences.outcomes += Counter({key: n for key, n in found.outcomes.items() if key[0] == day})
    differences.remarks = found.remarks or differences.remarks
    positions = list(ledgers)
    for at, finding in found.findings:
        of_logs = {day for each in logs if each.file == finding["file"] for day in each.days}
        days = of_logs or wallets[positions[at]].days
        if (finding["gaming_day"] or min(days)) != day:
            continue
        # A row without a date may have its counterpart on any day of its file.
        if finding["gaming_day"] or finding["code"] == Code.UNREADABLE_ROW or days <= near:
            differences.findings.append((positions[at], finding | {"gaming_day": day}))
        else:
            differences.outcomes[day, Matching.IN_DOUBT] += 1
    return left_out
