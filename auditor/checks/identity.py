"""A finding's id: made of what the finding is about, and of nothing that re-saving changes.

Review files refer to findings by these ids, so what goes into them must never change.
"""

from hashlib import blake2b

from auditor.checks.round import About, Finding, Round
from auditor.logs.rows import Row
from auditor.logs.times import MINUTE
from auditor.vocabulary import spell


def round_identity(round: Round) -> str:
    row = round.rows[0]
    # Excel drops seconds and leading zeros when it saves a CSV file.
    minute = min((each.time.seconds // MINUTE for each in round.rows if each.time.has), default="")
    names = (name.lstrip("0") for name in (row.table, row.shoe, row.round))
    return "\x1f".join([str(minute), *names, spell(round.dealer_cards)])


def finding_id(round: Round, identity: str, finding: Finding) -> str:
    row = finding.row
    if finding.about is About.ROUND:
        about = sorted(map(_whole_row, round.rows))
    elif finding.about is About.SEAT or finding.subject == "seat":
        at_seat = [each for each in round.rows if row.seat and each.seat == row.seat] or [row]
        about = sorted(map(_whole_row, at_seat))
    elif finding.about is About.HAND:
        about = [_hand(row)]
    else:
        about = [_whole_row(row), str(_rank_among_bettors(round, row))]
    parts = [identity, finding.code, finding.subject, str(finding.paid), str(finding.due), *about]
    digest = blake2b("\x1e".join(parts).encode(), digest_size=8).hexdigest()
    # The letter keeps a spreadsheet from taking an id such as 123e45 for a number.
    return f"F{digest}"


def _hand(row: Row) -> str:
    return f"{row.seat.lstrip('0')}\x1f{row.hand.lstrip('0')}\x1f{spell(row.cards)}"


def _whole_row(row: Row) -> str:
    return f"{_hand(row)}\x1f{spell(row.dealer_cards)}\x1f{row.bet}\x1f{row.payout}"


def _rank_among_bettors(round: Round, row: Row) -> int:
    """Tells two players' equal bets apart without their names, which an id must not betray."""
    return sum(
        each.player < row.player and each.seat == row.seat and each.cards == row.cards
        for each in round.rows
    )
