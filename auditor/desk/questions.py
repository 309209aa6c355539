"""Ask a question where the command would name a flag, and apply the answers."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from auditor.base.phrases import Phrase, joined, options_asked, say
from auditor.base.toml_files import parse_toml
from auditor.base.vocabulary import Basis, CardLetters, DateOrder, DecimalMark
from auditor.book.store import Answers
from auditor.config.options import ReadingFlags
from auditor.logs.cells.times import zone_names
from auditor.logs.fields import FIELDS

_YES, _NO = "yes", "no"


class Question(NamedTuple):
    """What is asked where the command would name a flag. With no choices, the answer is typed."""

    text: Phrase
    choices: Mapping[str, Phrase] = {}
    hint: Phrase | None = None
    suggestions: Callable[[], Iterable[str]] = tuple
    input_type: str = "text"
    is_optional: bool = False
    is_detected: bool = False
    """A file may show the answer itself, and that goes before a remembered one."""
    is_remembered: bool = True
    """An answer that is about one file, and not about its layout, must be given each time."""


QUESTIONS = {
    "mapping": Question(say("Which column is which?")),
    # The next workbook may have a sheet for a further table, which nobody must leave out unasked.
    "sheet": Question(say("Which sheets hold the hands?"), is_remembered=False),
    "results-only": Question(
        say("Does the log give only results, and no sums?"),
        {_NO: say("No, check the sums"), _YES: say("Yes, check the results and no money")},
        is_optional=True,
    ),
    "payout": Question(
        say("What does the payout column show?"),
        {
            Basis.NET: say("Net: what the player won or lost. A lost bet of 10 is -10."),
            Basis.GROSS: say("Gross: all that the player got back. A won bet of 10 is 20."),
            Basis.WINNINGS: say("Winnings alone: a won bet of 10 is 10, and a lost one is 0."),
        },
    ),
    "decimal": Question(
        say("How does the log write a thousand?"),
        {DecimalMark.COMMA: joined(["1.000,00"]), DecimalMark.POINT: joined(["1,000.00"])},
        is_detected=True,
    ),
    "cards": Question(
        say("What does KD mean in this log?"),
        {
            CardLetters.SUITS: say("One card: the king of diamonds"),
            CardLetters.GERMAN: say("Two cards: König and Dame"),
        },
        is_detected=True,
    ),
    "date-order": Question(
        say("Which day is 03/04/26 in this log?"),
        {
            DateOrder.DAY_FIRST: say("3 April 2026"),
            DateOrder.MONTH_FIRST: say("4 March 2026"),
            DateOrder.YEAR_FIRST: say("26 April 2003"),
        },
        is_detected=True,
    ),
    "fill-down": Question(
        say("Are the round, table, time and dealer typed only where they change?"),
        {_YES: say("Yes, they hold for the rows below"), _NO: say("No, they are missing there")},
    ),
    "encoding": Question(
        say("Which encoding does the file have?"),
        {"windows-1252": joined(["Windows-1252"]), "utf-8": joined(["UTF-8"])},
        is_detected=True,
    ),
    "timezone": Question(
        say("Which time zone is the house in?"),
        hint=say("To take the times as written, leave this empty, or type UTC if they are in UTC."),
        suggestions=zone_names,
        is_optional=True,
    ),
    "day": Question(
        say("Which gaming day is this log of?"),
        hint=say("If a zip holds several nights with no dates, unpack it, and drop each one."),
        input_type="date",
        is_remembered=False,
    ),
    "supersede": Question(
        say("To audit these rounds again as things stand now, give the reason."),
        is_remembered=False,
    ),
}


def questions_raised_by(message: Phrase) -> list[str]:
    """Return the options that a message asks for, in the order of asking."""
    asked = options_asked(message)
    return [flag for flag in QUESTIONS if flag in asked]


def worth_remembering(answers: Answers) -> Answers:
    """Return the answers that hold for every log of the same layout."""
    lasting = (flag for flag, question in QUESTIONS.items() if question.is_remembered)
    return {flag: answers[flag] for flag in lasting if flag in answers}


def mapping_in(answers: Answers) -> dict[str, Any]:
    """Return the content of the mapping that was given as an answer, which may be empty."""
    return parse_toml(answers.get("mapping", ""))


def in_words(answers: Answers) -> Iterator[Phrase]:
    """Yield each question with its answer."""
    for flag, answer in worth_remembering(answers).items():
        question = QUESTIONS[flag]
        shown = _columns_in_words(answers) if flag == "mapping" else question.choices.get(answer)
        yield joined([question.text, shown or answer or "–"])


def _columns_in_words(answers: Answers) -> Phrase:
    columns = mapping_in(answers).get("columns", {}).items()
    named = [joined([name, _title_of(field)], " → ") for field, name in columns]
    return joined(named, "; ") if named else say("as the mapping says")


def _title_of(field: str) -> Phrase | str:
    return FIELDS[field].title if field in FIELDS else field


def as_flags(answers: Answers) -> ReadingFlags:
    """Return the flags on reading that the answers about a log stand for."""
    flags: dict[str, Any] = {
        flag.replace("-", "_"): answer == _YES if _YES in QUESTIONS[flag].choices else answer
        for flag, answer in answers.items()
        if flag not in ("day", "supersede")
    }
    flags |= {"sheet": answers.get("sheet", "").splitlines(), "mapping": mapping_in(answers)}
    return ReadingFlags(**flags)
