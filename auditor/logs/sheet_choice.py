"""Choose the sheets of a workbook that hold a log."""

from collections.abc import Callable, Iterable

from auditor.errors import AuditError, reason
from auditor.logs.layout import names_play
from auditor.logs.log import NoHandsError
from auditor.logs.mapping import NO_MAPPING
from auditor.logs.options import ReadOptions
from auditor.logs.sheet import Sheet
from auditor.phrases import quoted, say

NOT_AUDITED = "[bj-audit: examples]"
"""A sheet with this text above its header holds examples, and no evidence."""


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
    if skipped and not empty:
        # The sheet most like a log can best say which columns it lacks.
        _use_named(max(skipped, key=lambda sheet: sum(map(bool, sheet.header))), use)
    raise empty or AuditError(say("The workbook holds no log. Export it again."))


def _holds_log(sheet: Sheet, options: ReadOptions) -> bool:
    marked = any(NOT_AUDITED in cell for record in sheet.above_header for cell in record.cells)
    return not marked and names_play(sheet.header, options.mapping or NO_MAPPING)


def _use_named(sheet: Sheet, use: Callable[[Sheet], None]) -> None:
    try:
        use(sheet)
    except AuditError as error:
        why = say("Sheet {name}: {why}", name=quoted(sheet.name or ""), why=reason(error))
        raise type(error)(why) from error
