"""Tell which accounts a damaged row may belong to, so that none of them is accused."""

from collections import defaultdict
from itertools import product

import pyarrow.compute as pc

from auditor.ledgers.accounts import Accounts
from auditor.ledgers.differences import Row
from auditor.ledgers.sides import ANOTHER_NIGHT
from auditor.logs.cells.times import MINUTE
from auditor.results.findings import ON_DAMAGED_ROW

_NEAR = 15 * MINUTE
"""A row without a round may be of any round within this time."""
_ANY = ""


class DamagedRows:
    """The rows of either side that may belong to another round or player than they seem to."""

    def __init__(self, unreadable: list[Row], accounts: Accounts) -> None:
        self._near = _NEAR + abs(accounts.clock_ahead)
        is_unnamed = pc.field("round").is_null() | pc.field("player").is_null()
        is_unclear, bets = pc.field(ON_DAMAGED_ROW) | is_unnamed, accounts.log.rows
        rows = [*unreadable, *bets.filter(is_unclear).to_pylist()]
        # Where cells may have slipped, a name counts only if a sound row has it too.
        slipped = [row for row in rows if row.get("is_ragged") or row.get(ON_DAMAGED_ROW)]
        for field in ("round", "player") if slipped else ():
            known = set(pc.unique(bets.filter(~is_unclear)[field]).to_pylist())
            known.update(pc.unique(accounts.wallet.rows[field]).to_pylist())
            for row in slipped:
                row[field] = row[field] if row[field] in known else _ANY
        self._times: dict[tuple[str, str], list[int | None]] = defaultdict(list)
        for row in rows:
            names = row["round"] or _ANY, row["player"] or _ANY
            self._times[names].append(row["seconds"] if row["day"] else None)

    def touch(self, row: Row) -> bool:
        """Return whether any of them may belong to the account of a row."""
        for round, player in product((row["round"] or _ANY, _ANY), (row["player"] or _ANY, _ANY)):
            reach = ANOTHER_NIGHT if round else self._near
            for time in self._times.get((round, player), ()):
                if None in (time, row["seconds"]) or abs(time - row["seconds"]) <= reach:
                    return True
        return False
