"""Choose the sheets of a workbook that hold a log."""

import re
from collections.abc import Callable, Iterable
from itertools import chain

from auditor.errors import AuditError, reason
from auditor.logs.cards import CardNotation, read_cards, words_of
from auditor.logs.cells import trim
from auditor.logs.fields import field_named
from auditor.logs.flaws import Flaw
from auditor.logs.layout import names_play
from auditor.logs.log import NoHandsError
from auditor.logs.mapping import NO_MAPPING
from auditor.logs.options import ReadOptions
from auditor.logs.sheet import HEADER_WITHIN, Sheet
from auditor.phrases import quoted, say

NOT_AUDITED = "[bj-audit: examples]"
"""A sheet with this text above its header holds examples, and no evidence."""
_OF_A_REPORT = frozenset({"id", "status", "reason", "reviewer", "code"})
_NUMBERS = re.compile(r"[\d.,/-]+")  # An amount, a date or the hours of a shift, such as 10-6.


def for_each_log(
    sheets: Iterable[Sheet], options: ReadOptions, use: Callable[[Sheet], None]
) -> list[str]:
    """Returns the names of the sheets that were skipped."""
    chosen = {name.casefold() for name in options.sheets}
    used: list[str] = []
    skipped: list[Sheet] = []
    empty: NoHandsError | None = None
    for sheet in sheets:
        if sheet.name is None:
            use(sheet)
            return []
        try:
            if sheet.name.casefold() in chosen if chosen else _holds_log(sheet, options):
                _use_named(sheet, use)
                used.append(sheet.name)
                continue
        except NoHandsError as error:
            empty = error
        skipped.append(sheet)
    names = [sheet.name or "" for sheet in skipped]
    if unknown := chosen - {name.casefold() for name in used + names}:
        raise AuditError(
            say(
                "The workbook has no sheet {name}. Give --sheet one of these: {names}.",
                name=quoted(min(unknown)),
                names=", ".join(map(quoted, used + names)),
            )
        )
    if used:
        return names
    if skipped and not empty and not any(_OF_A_REPORT.issubset(s.header) for s in skipped):
        # The sheet most like a log can best say which columns it lacks.
        _use_named(max(skipped, key=lambda sheet: sum(map(bool, sheet.header))), use)
    raise empty or AuditError(say("The workbook holds no log. Export it again."))


def _holds_log(sheet: Sheet, options: ReadOptions) -> bool:
    marked = any(NOT_AUDITED in cell for record in sheet.above_header for cell in record.cells)
    if marked or _OF_A_REPORT.issubset(sheet.header):
        return False
    mapping = options.mapping or NO_MAPPING
    if names_play(sheet.header, mapping):
        return True
    if not _shows_play(sheet):
        return False
    if mapping.columns_of("player_cards"):  # It may go by their numbers.
        return True
    raise AuditError(
        say(
            "Sheet {name} seems to hold hands, but no column is headed player_cards or "
            "dealer_cards. Add or correct its header, name its columns with --mapping, or "
            "choose the other sheets with --sheet.",
            name=quoted(sheet.name or ""),
        )
    )


def _shows_play(sheet: Sheet) -> bool:
    """Hands under unknown headers, or under none, must not pass for a cover sheet."""
    if {"round", "bet", "payout"} <= set(map(field_named, sheet.header)):
        return True
    rows = [sheet.header, *(record.cells for record in sheet.above_header)]
    if block := next(sheet.blocks, None):
        sheet.blocks = chain([block], sheet.blocks)
        columns = (block[str(at)][:HEADER_WITHIN].to_pylist() for at in range(len(sheet.header)))
        rows += zip(*columns, strict=True)
    return any(sum(map(_is_a_hand, row)) > 1 for row in rows)


def _is_a_hand(cell: str) -> bool:
    """Only cards that stand apart count: initials, or a table's name such as BJ2, spell some."""
    cards = read_cards(cell, CardNotation())
    apart = not isinstance(cards, Flaw) and len(cards) == len(words_of(cell)) > 1
    return apart and not _NUMBERS.fullmatch(trim(cell))


def _use_named(sheet: Sheet, use: Callable[[Sheet], None]) -> None:
    try:
        use(sheet)
    except AuditError as error:
        why = say("Sheet {name}: {why}", name=quoted(sheet.name or ""), why=reason(error))
        raise type(error)(why) from error
