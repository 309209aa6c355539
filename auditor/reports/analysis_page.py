"""The analysis: as a page for a manager, on the screen, as a workbook and as JSON."""

import io
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import partial
from typing import IO, Any, NamedTuple

from auditor.base.phrases import Language, Phrase, When, count, joined, say
from auditor.reports import wording
from auditor.reports.document import EMPTY_LINE, Headline, Part, Remarks, ReportTable, remarks
from auditor.reports.excel import Worksheet, workbook
from auditor.reports.files import Writers
from auditor.reports.json_report import safe_json
from auditor.reports.pages import render
from auditor.reports.printer import Printer
from auditor.reports.provenance import NOT_CHECKED
from auditor.results.analysis import LEAD_TITLES, AnalysisReport, Curve, HouseResult, LeadKind

TITLE = say("Was the game fair?")
_PARTS = {
    "edge": (say("Edge"), say("What the rules give the house against the best play.")),
    "mistakes": (say("Mistakes"), say("What the players' decisions gave away.")),
    "errors": (say("Errors"), say("What wrong settlements gained or cost the house.")),
    "luck": (say("Luck"), say("The rest. It lies within two deviations 19 times in 20.")),
}
_TITLES = {
    "all": say("In all"),
    "table": say("By table"),
    "day": say("By gaming day"),
    "dealer": say("By dealer"),
    "player": say("By player"),
}
_MOST_TABLES, _MOST_PLAYERS, _MOST_FILES, _MOST_ROWS = 24, 10, 20, 200_000
_WIDTH, _HEIGHT = 400, 130


def writers(analysis: AnalysisReport, language: Language) -> Writers:
    """Return the ways to write the analysis into a file."""
    return {
        ".html": lambda: render("analysis.html", language, **page_content(analysis)),
        ".xlsx": partial(as_workbook, analysis, language),
        ".json": partial(as_json, analysis),
    }


def as_json(analysis: AnalysisReport) -> bytes:
    """Return the analysis as JSON."""
    return f"{safe_json(analysis.model_dump(mode='json'), indent=2)}\n".encode()


def show(analysis: AnalysisReport, stream: IO[str], language: Language) -> None:
    """Print the tables' results and the leads, with the verdict last."""
    parts: list[Part] = [Headline(TITLE)]
    for total in _by(analysis, "all"):
        parts += [EMPTY_LINE, _in_a_sentence(total)]
    tables = _furthest(_by(analysis, "table"), _MOST_TABLES)
    parts += [
        _table("table", tables, in_full=False),
        *_leads(analysis),
        *_sections(analysis, in_brief=True),
    ]
    Printer(stream, language).show([*parts, EMPTY_LINE, verdict(analysis)])


def as_workbook(analysis: AnalysisReport, language: Language) -> bytes:
    """Return the analysis as a workbook, with every result and every situation."""
    parts: list[Part] = [verdict(analysis), *_leads(analysis), *_sections(analysis)]
    parts += (_table(by, _by(analysis, by)[:_MOST_ROWS]) for by in _TITLES)
    counts = [[each.title, each.count] for each in analysis.coverage]
    parts += [ReportTable([say("Situation"), say("Count")], counts), _files(analysis)]
    content = io.BytesIO()
    with workbook(content) as book:
        Worksheet(book, say("Analysis (bj-audit)"), language).show(parts, widths=[36, *[15] * 10])
    return content.getvalue()


def page_content(analysis: AnalysisReport) -> dict[str, Any]:
    """Return what the page shows, in a file or at the desk."""
    tables = _furthest(_by(analysis, "table"), _MOST_TABLES)
    shown = {(each.name, each.currency) for each in tables or _by(analysis, "all")}
    players = sorted(_by(analysis, "player"), key=lambda each: -abs(each.win))[:_MOST_PLAYERS]
    days = [each.name for each in _by(analysis, "day") if each.name]
    return {
        "verdict": verdict(analysis),
        "days": joined(dict.fromkeys(When(each(days)) for each in (min, max) if days), " – "),
        "totals": _by(analysis, "all"),
        "parts": _PARTS,
        "leads": list(_leads(analysis)),
        "sections": list(_sections(analysis)),
        "charts": [
            _chart(each) for each in analysis.curves if (each.table, each.currency) in shown
        ],
        "tables": _table("table", tables),
        "tables_left_out": len(_by(analysis, "table")) - len(tables),
        "players": _table("player", players, say("Top players")),
        "files": _files(analysis, _MOST_FILES),
    }


def verdict(analysis: AnalysisReport) -> Headline:
    """Return the headline. It never calls a game fair without saying what was not tested."""
    hands = count(sum(each.hands for each in _by(analysis, "all")), "{n} hand", "{n} hands")
    if analysis.leads:
        found = count(
            len(analysis.leads),
            "{n} LEAD in {hands}. It is a reason to look, and accuses nobody.",
            "{n} LEADS in {hands}. They are reasons to look, and accuse nobody.",
            hands=hands,
        )
        return Headline(found, "error")
    if lacking := len({each.check for each in analysis.not_checked} & set(LeadKind)):
        partly = say(
            "NO LEAD in {hands}, but {n} of the {all} tests lacked data.",
            hands=hands,
            n=lacking,
            all=len(LeadKind),
        )
        return Headline(partly, "warning")
    return Headline(
        say("NO LEAD in {hands}: chance explains what was tested.", hands=hands), "clean"
    )


def _by(analysis: AnalysisReport, by: str) -> list[HouseResult]:
    return [each for each in analysis.results if each.by == by]


def _furthest(results: list[HouseResult], most: int) -> list[HouseResult]:
    """Return those whose luck is the least usual, in their order."""
    kept = sorted(results, key=lambda each: -abs(each.luck) / (each.deviation or 1))[:most]
    return [each for each in results if each in kept]


def _in_a_sentence(total: HouseResult) -> Phrase:
    return say(
        "The house's win is {sum} on a turnover of {turnover}: edge {edge}, the players' mistakes "
        "{mistakes}, wrong settlements {errors}, and luck {luck} (deviation {deviation}).",
        sum=wording.amount(total.win, total.currency),
        **dict(total),
    )


def _table(
    by: str, results: Iterable[HouseResult], title: Phrase | None = None, in_full: bool = True
) -> ReportTable:
    sums = {"staked": say("Opening bets"), "turnover": say("Turnover")} if in_full else {}
    sums |= {"win": say("House's win")} | {key: each[0] for key, each in _PARTS.items()}
    sums |= {"deviation": say("Deviation")}
    headings = [title or _TITLES[by], say("Currency"), say("Hands"), *sums.values()]
    rows = [
        [
            When(each.name or "") if by == "day" else each.name,
            each.currency,
            each.hands if in_full else None,
            *(getattr(each, key) if in_full else _rounded(each, key) for key in sums),
        ]
        for each in results
    ]
    return ReportTable(headings, rows, left=2)


def _rounded(result: HouseResult, key: str) -> Decimal:
    """A screen has no room for the cents of large sums."""
    value: Decimal = getattr(result, key)
    return Decimal(round(value)) if result.deviation > 100 else value


def _leads(analysis: AnalysisReport) -> Iterator[Remarks]:
    leads = (joined([LEAD_TITLES[each.kind], each.message], ": ") for each in analysis.leads)
    return remarks((say("Leads"), leads))


def _sections(analysis: AnalysisReport, in_brief: bool = False) -> Iterator[Remarks]:
    never = [each.title for each in analysis.never_occurred]
    coverage = say(
        "{n} of the {all} situations that the rules provide for: {titles}",
        n=len(never),
        all=len(analysis.coverage),
        titles=joined([*never[:6], "…"] if in_brief and never[6:] else never, "; "),
    )
    return remarks(
        (NOT_CHECKED, (each.reason for each in analysis.not_checked)),
        (say("Never occurred"), [coverage] if never else []),
        (say("Notes"), wording.privacy_notes(analysis)),
    )


def _files(analysis: AnalysisReport, most: int | None = None) -> Remarks:
    lines = [
        joined(
            [each.file, say("rules {name}", name=each.rules), f"SHA-256 {each.sha256 or '-'}"], ", "
        )
        for each in analysis.inputs[:most]
    ]
    more = ["…"] * (len(lines) < len(analysis.inputs))
    return Remarks(
        say("Evidence"), [f"{analysis.tool.name} {analysis.tool.version}", *lines, *more]
    )


class Chart(NamedTuple):
    """A table's win inside its band of luck, as the points of shapes in SVG."""

    curve: Curve
    band: str
    expected: str
    win: str
    levels: list[tuple[Decimal, str]]
    """Some sums on the axis, each with its height."""


def _chart(curve: Curve) -> Chart:
    hands = [0, *(each.hands for each in curve.points)]
    win = [0, *(each.win for each in curve.points)]
    expected, upper, lower = (
        [0, *(each.win - each.luck + deviations * each.deviation for each in curve.points)]
        for deviations in (0, 2, -2)
    )
    least, most = min(*win, *lower), max(*win, *upper)

    def height(value: float) -> str:
        return f"{_HEIGHT * (most - value) / (most - least or 1):.1f}"

    def line(values: list[float]) -> list[str]:
        return [
            f"{_WIDTH * n / (hands[-1] or 1):.1f},{height(value)}"
            for n, value in zip(hands, values, strict=True)
        ]

    far = (each for each in (least, most) if abs(each) > (most - least) / 8)
    levels = [
        (Decimal(f"{each:.2g}") + 0, height(float(f"{each:.2g}")))
        for each in (0, *(n * 0.9 for n in far))
    ]
    shapes = (line(upper) + line(lower)[::-1], line(expected), line(win))
    band, middle, won = map(" ".join, shapes)
    return Chart(curve, band, middle, won, levels)
