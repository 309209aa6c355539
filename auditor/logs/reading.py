"""State how a log was read, so that a reader can tell whether it was read rightly."""

from auditor.logs.log import Log
from auditor.logs.options import CardLetters, DateOrder
from auditor.logs.sheet import Sheet
from auditor.logs.sifting import Sieve
from auditor.phrases import Language, say
from auditor.records import Record
from auditor.vocabulary import Basis

_ASSUMED = {
    DateOrder.DAY_FIRST: say(
        "The dates do not show whether day or month comes first. They are read day first; "
        "use --date-order mdy if that is wrong."
    ),
    DateOrder.MONTH_FIRST: say(
        "The dates do not show whether day or month comes first. They are read month first; "
        "use --date-order dmy if that is wrong."
    ),
}


class Skipped(Record):
    """Rows that are no hands."""

    kind: str
    count: int
    lines: list[int]
    """The first thousand."""


class Reading(Record):
    """How one log was read."""

    sheet: str | None
    container: str
    encoding: str | None
    delimiter: str | None
    decimal: str
    date_order: str
    cards: str
    payout: Basis | None
    columns: dict[str, str]
    """For each field, the file's own name for its column."""
    ignored_columns: list[str]
    skipped: list[Skipped]
    hands: int
    notes: list[str]


def describe(log: Log, sheet: Sheet, sieve: Sieve, hands: int, language: Language) -> Reading:
    notation, layout = log.notation, log.layout
    notes = [*sheet.notes, *([_ASSUMED[notation.date_order]] * notation.date_order_assumed)]
    return Reading(
        sheet=sheet.name,
        container=sheet.container,
        encoding=sheet.encoding,
        delimiter=sheet.delimiter,
        decimal=notation.decimal,
        date_order=notation.date_order,
        cards=CardLetters.SUITS if notation.cards.suit_letters else CardLetters.GERMAN,
        payout=log.basis if log.has_money else None,
        columns={field: layout.title(field) for field in layout.fields},
        ignored_columns=list(layout.ignored),
        skipped=[
            Skipped(kind=kind, count=count, lines=sorted(sieve.lines[kind]))
            for kind, count in sorted(sieve.counts.items())
        ],
        hands=hands,
        notes=list(map(language.word, notes)),
    )
