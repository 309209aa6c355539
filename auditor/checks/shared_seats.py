"""Tell whether the players at one seat began with the same deal."""

from collections import Counter

from auditor.base.cards import begins, ends_with_total
from auditor.checks.records import says_split
from auditor.logs.table.rows import Row


def may_share_the_deal(rows: list[Row]) -> bool:
    """Return whether several players at a seat began with the same cards."""
    unsplit = _unsplit(rows)
    return bool(unsplit) and len({row.player for row in rows}) > 1 and not another_deal(rows)


def _unsplit(rows: list[Row]) -> list[Row]:
    """Return the rows of named players who did not split, and whose cards are listed."""
    rows_of = Counter(row.player for row in rows)
    alone = (row for row in rows if row.player and rows_of[row.player] == 1)
    listed = (row for row in alone if len(row.cards) > 1 and not ends_with_total(row.cards))
    return [row for row in listed if not says_split([row])]


def another_deal(rows: list[Row]) -> tuple[Row, Row] | None:
    """Return two rows that cannot come from one deal, if there are any."""
    unsplit = _unsplit(rows)
    for row in unsplit[1:]:
        one, other = row.cards[:2]
        if not any(begins(unsplit[0].cards, deal) for deal in ((one, other), (other, one))):
            return unsplit[0], row
    dealt = {card.value for row in unsplit[:1] for card in row.cards[:2]}
    listed = (row for row in rows if dealt and not ends_with_total(row.cards))
    odd = next((row for row in listed if row.cards[0].value not in dealt), None)
    return (unsplit[0], odd) if odd else None
