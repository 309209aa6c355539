"""The Python API consists of `check` and `analyse`, and of what they return."""

import io
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from auditor.base.errors import AuditError
from auditor.base.phrases import Language, joined, say
from auditor.config.options import Options, choose
from auditor.config.settings import DAY_STARTS
from auditor.ledgers.run import audit_with_ledgers, ledgers_in
from auditor.notebook.review_files import read_review_files
from auditor.reports import analysis_page, files, frame, json_report, wording
from auditor.reports.parquet import parts_of_bets
from auditor.reports.presenting import present
from auditor.results import analysis as models
from auditor.results.audit import Audit
from auditor.results.bets import BETS
from auditor.results.report import Model, Summary

_Log = str | os.PathLike[str] | pd.DataFrame


class Report:
    """Holds the result of `check`."""

    def __init__(self, audit: Audit) -> None:
        self._audit = audit

    @property
    def passed(self) -> bool:
        """Return whether no open finding reaches `fail_on`, so the command would exit with 0."""
        return self._audit.head.summary.passed

    @property
    def summary(self) -> Summary:
        """Return the counts and sums, as attributes named like the keys of the JSON `summary`."""
        return self._audit.head.summary

    @cached_property
    def findings(self) -> pd.DataFrame:
        """Return a row for each finding, with the JSON keys as columns and `Decimal` amounts."""
        return frame.to_frame(self._audit.records())

    @cached_property
    def bets(self) -> pd.DataFrame:
        """Return a row for each stake that counts, with `Decimal` amounts."""
        return frame.of_bets(
            part.select(BETS.names).cast(BETS) for part in parts_of_bets(self._audit)
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the whole JSON report as a dict."""
        stream = io.BytesIO()
        json_report.write(self._audit, stream)
        return dict(json.loads(stream.getvalue()))

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write a report file of the kind that its ending names."""
        files.write_reports(self._audit, [Path(path)])

    def __repr__(self) -> str:
        return f"<Report {wording.verdict(self._audit.head)}>"


def check(
    logs: _Log | Iterable[_Log],
    rules: str | os.PathLike[str] | Mapping[str, Any] = "european",
    *,
    payout: str | None = None,
    results_only: bool = False,
    mapping: str | os.PathLike[str] | Mapping[str, Any] | None = None,
    sheet: str | Iterable[str] = (),
    encoding: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    cards: str | None = None,
    fill_down: bool = False,
    timezone: str | None = None,
    select: Iterable[str] = (),
    ignore: Iterable[str] = (),
    require: Iterable[str] = (),
    fail_on: str = "error",
    reviewed: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] = (),
    first_day: str | date | None = None,
    last_day: str | date | None = None,
    day_starts: int = DAY_STARTS,
    check_gaps: bool = False,
    staff_statistics: bool = True,
    pseudonymise: bool | None = None,
    key_file: str | os.PathLike[str] | None = None,
    lang: str = "en",
    jobs: int = 1,
    scheduler: str | None = None,
    wallet: _Log | Sequence[_Log] = (),
    counts: _Log | Sequence[_Log] = (),
    wallet_mapping: str | os.PathLike[str] | Mapping[str, Any] | None = None,
    counts_mapping: str | os.PathLike[str] | Mapping[str, Any] | None = None,
) -> Report:
    """Audit a log, or several, each a path or a DataFrame.

    `rules` is a preset, the path of a rules file, or a dict with the same keys. The other arguments
    are the flags of `bj-audit check`. Raises `AuditError` where the command would exit with 2.
    """
    arguments = locals()
    options = Options(**{each.name: arguments[each.name] for each in fields(Options)})
    settings = options.settings(choose(Language, lang, "lang"))
    settings = replace(settings, draw_rounds=True, list_bets=True)
    review_files = [reviewed] if isinstance(reviewed, str | os.PathLike) else reviewed
    reviews = read_review_files(list(map(os.fsdecode, review_files)))
    result = present(
        audit_with_ledgers(_sources(logs), ledgers_in(options), settings, reviews), settings
    )
    if unreadable := result.head.unreadable_files:
        raise AuditError(joined((f"{each.file}: {each.reason}" for each in unreadable), "\n"))
    return Report(result)


class Analysis:
    """Holds the result of `analyse`."""

    def __init__(self, analysis: models.AnalysisReport, language: Language) -> None:
        self._analysis, self._language = analysis, language

    @property
    def passed(self) -> bool:
        """Return whether there is no lead, so the command would exit with 0."""
        return not self._analysis.leads

    def _frame(self, key: str, model: type[Model]) -> pd.DataFrame:
        return pd.DataFrame(
            map(dict, getattr(self._analysis, key)), columns=list(model.model_fields)
        )

    @property
    def results(self) -> pd.DataFrame:
        """Return a row for each result, with `Decimal` amounts."""
        return self._frame("results", models.HouseResult)

    @property
    def leads(self) -> pd.DataFrame:
        """Return a row for each lead."""
        return self._frame("leads", models.Lead)

    @property
    def coverage(self) -> pd.DataFrame:
        """Return a row for each situation of the rules."""
        return self._frame("coverage", models.Situation)

    def to_dict(self) -> dict[str, Any]:
        """Return the whole JSON report as a dict."""
        return self._analysis.model_dump(mode="json")

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write a report file of the kind that its ending names."""
        writers = analysis_page.writers(self._analysis, self._language)
        files.write_book_reports([Path(path)], writers, lambda _: False)

    def __repr__(self) -> str:
        return f"<Analysis {analysis_page.verdict(self._analysis).text}>"


def analyse(
    logs: _Log | Iterable[_Log],
    rules: str | os.PathLike[str] | Mapping[str, Any] = "european",
    *,
    lang: str = "en",
    **options: Any,
) -> Analysis:
    """Ask whether the game was fair. It takes `check`'s arguments on reading, days and privacy."""
    from auditor.analysis.run import analyse_logs  # It loads SciPy, which `check` can do without.

    given: dict[str, Any] = {"rules": rules, "jobs": 1} | options
    settings = Options(**given).settings(choose(Language, lang, "lang"))
    return Analysis(analyse_logs(_sources(logs), settings), settings.language)


def _sources(logs: object) -> list[str | pd.DataFrame]:
    one = isinstance(logs, str | os.PathLike | pd.DataFrame | io.IOBase | Mapping)
    given = list(logs) if isinstance(logs, Iterable) and not one else [logs]
    logs_given = [log for log in given if isinstance(log, str | os.PathLike | pd.DataFrame)]
    if not given or len(logs_given) < len(given):
        raise AuditError(say("Give a path or a DataFrame, or a list of them."))
    return [log if isinstance(log, pd.DataFrame) else os.fsdecode(log) for log in logs_given]
