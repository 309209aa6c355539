"""State how a log was read, so that a reader can tell whether it was read rightly."""

from auditor.base.phrases import say
from auditor.logs.cells.conventions import DateOrder
from auditor.logs.fields import PEOPLE
from auditor.logs.options import ReadOptions
from auditor.logs.table.log import ReadLog
from auditor.results.report import Reading, Skipped

_MAY_NAME_PEOPLE = {section: set(PEOPLE) for section in ("constants", "words")}
_ASSUMED = {
    DateOrder.DAY_FIRST: say(
        "The dates do not show whether day, month or year comes first. They are read day first; "
        "use --date-order mdy or --date-order ymd if that is wrong."
    ),
    DateOrder.MONTH_FIRST: say(
        "The dates do not show whether day, month or year comes first. They are read month first; "
        "use --date-order dmy or --date-order ymd if that is wrong."
    ),
}


def describe(read: ReadLog, options: ReadOptions, hands: int) -> Reading:
    """Return what a report says of how a log was read."""
    log, sheet = read.log, read.circumstances
    notation, layout = log.notation, log.layout
    notes = list(sheet.notes)
    if notation.date_order_assumed:
        notes.append(_ASSUMED[notation.date_order])
    mapping = None
    if options.mapping:
        mapping = options.mapping.model_dump(
            mode="json", exclude_defaults=True, exclude=_MAY_NAME_PEOPLE
        )
    return Reading(
        sheet=log.sheet,
        container=sheet.container,
        events=layout.of_events,
        encoding=sheet.encoding,
        delimiter=sheet.delimiter,
        decimal=notation.decimal,
        date_order=notation.date_order,
        suit_letters=notation.cards.suit_letters,
        payout=log.basis if log.has_money else None,
        fill_down=options.fill_down,
        mapping=mapping,
        columns={field: layout.title(field) for field, at in layout.fields.items() if at},
        ignored_columns=list(layout.ignored),
        skipped=[
            Skipped(kind=kind, count=count, lines=lines)
            for kind, (count, lines) in sheet.skipped.items()
        ],
        hands=hands,
        notes=notes,
    )
