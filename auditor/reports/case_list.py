"""Write a list of cases as text, as JSON, or as a workbook for a colleague to fill in."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import IO, Any

from auditor.base.phrases import Language, Phrase, When, joined, say
from auditor.base.safe import for_console
from auditor.reports import case_wording, grid, wording
from auditor.reports.json_report import safe_json
from auditor.results.casebook import STATUS_WORDS, STATUSES_OF_NOTES, CaseStatus

Records = Sequence[Mapping[str, Any]]
"""Each has the keys of a `CaseRecord`."""


def as_json(cases: Records) -> bytes:
    """Return the cases as JSON, with one on each line."""
    lines = ",".join(f"\n  {safe_json(case)}" for case in cases)
    return f'{{"cases": [{lines}\n]}}\n'.encode()


def show(
    cases: Records, stream: IO[str], language: Language, summary: Iterable[Phrase] = ()
) -> None:
    """Print each case with its notes, and then a summary.

    Lines are not wrapped, since that takes many times as long and a year has thousands of cases.
    """
    for case in cases:
        stream.write("".join(f"{for_console(line)}\n" for line in _lines(case, language)))
    stream.writelines(f"{for_console(language.word(line))}\n" for line in summary)


def _lines(case: Mapping[str, Any], language: Language) -> Iterator[str]:
    day, standing = language.show(When(case["day"])), language.word(case_wording.standing(case))
    yield f"{case['id']}  {day}  {case['code']}  {standing}"
    where = language.word(wording.when_and_where(case))
    place = wording.place(case)
    yield f"  {where}, {place}" if where else f"  {place}"
    yield f"  {case['message']}"
    for note in case_wording.note_lines(case):
        yield f"  - {language.word(note)}"
    yield ""


def last_note(cases: Records) -> int:
    """Return the number of the newest note on some cases, or 0 if they have none."""
    return max((note["number"] for case in cases for note in case["notes"]), default=0)


def as_workbook(cases: Records, language: Language) -> bytes:
    """Return the cases as a workbook whose yellow columns take one new note for each."""
    from auditor.reports.excel import Worksheet, guide_the_reviewer, workbook, write_findings

    advice = say(
        "Then fill in reason and reviewer. An amount is needed only if a part was put right."
    )
    statuses = [STATUS_WORDS[status] for status in STATUSES_OF_NOTES]
    content = io.BytesIO()
    with workbook(content) as book:
        sheet = Worksheet(book, say("Cases (bj-audit)"), language)
        write_findings(sheet, grid.CASE_COLUMNS, (_row_of(case, language) for case in cases))
        guide_the_reviewer(sheet, grid.CASE_COLUMNS, statuses, advice)
    return content.getvalue()


def _row_of(case: Mapping[str, Any], language: Language) -> dict[str, Any]:
    notes = case_wording.note_lines(case)
    if notes or case["status"] != CaseStatus.OPEN:
        notes.insert(0, case_wording.standing(case))
    row = {
        **case,
        **dict.fromkeys(grid.TO_FILL_IN),
        "notes": language.word(joined(notes, " | ")) or None,
        "last_note": str(last_note([case]) or ""),
    }
    return grid.with_hands_in_message(row, language)
