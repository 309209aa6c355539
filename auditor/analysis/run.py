"""Analyse the table of bets of an audit, part by part."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import pyarrow as pa

from auditor.analysis.cards import CardCounts, DealerDraws
from auditor.analysis.leads import judged
from auditor.analysis.mistakes import Mistakes, mistakes_in
from auditor.analysis.people import Counters, HoleCards, Voids
from auditor.analysis.play import PlayedRounds, in_portions
from auditor.analysis.results import Results
from auditor.analysis.shuffles import Shuffles
from auditor.audit.result import audit as audit_logs
from auditor.audit.run import Progress
from auditor.base.columns import give_back_memory
from auditor.base.errors import AuditError, said_once
from auditor.base.phrases import count, from_json, joined, say
from auditor.base.threads import in_threads
from auditor.config.settings import Settings
from auditor.notebook.review_files import Reviews
from auditor.reports import provenance
from auditor.reports.parquet import parts_of_bets
from auditor.reports.presenting import Presenter, present
from auditor.results.analysis import (
    AnalysedFile,
    AnalysisReport,
    Lead,
    LeadKind,
    Situation,
    Untested,
)
from auditor.results.audit import Audit
from auditor.results.report import Head

if TYPE_CHECKING:
    import pandas as pd


def analyse_logs(
    sources: Sequence["str | pd.DataFrame"], settings: Settings, progress: Progress = lambda _: None
) -> AnalysisReport:
    """Audit some logs, and analyse their bets."""
    settings = replace(settings, list_bets=True, for_analysis=True)
    return analyse(audit_logs(sources, settings, Reviews([], []), progress), settings)


def analyse(
    audit: Audit, settings: Settings, rules: Mapping[str, str] | None = None
) -> AnalysisReport:
    """Return the analysis as readers see it. `rules` names those of stored logs, by SHA-256."""
    audit = present(audit, settings)
    head = audit.head
    if head.unreadable_files:
        raise AuditError(joined(said_once((n.file, n.reason) for n in head.unreadable_files), "\n"))
    give_back_memory()
    results, cards, draws, shuffles = Results(), CardCounts(), DealerDraws(), Shuffles()
    counters, hole_cards, voids = Counters(), HoleCards(), Voids()
    parts = parts_of_bets(audit)
    parts = in_portions(parts if settings.staff_statistics else map(_without_dealers, parts))
    # One thread prices the next portion meanwhile. More would only wait for the interpreter.
    for play, mistakes in in_threads(_priced, parts, min(settings.reading.threads, 1)):
        results.add(play, mistakes)
        hole_cards.add(play, mistakes)
        for test in (cards, draws, shuffles, counters, voids):
            test.add(play)
        give_back_memory()
    trials = {
        LeadKind.CARDS_MISSING: cards.trials(),
        LeadKind.SHUFFLE: shuffles.trials(),
        LeadKind.DEALER_DRAWS: draws.trials(cards.by_value()),
        LeadKind.RESULT: results.trials(),
        LeadKind.COUNTS_CARDS: counters.trials(),
        LeadKind.SEES_HOLE_CARD: hole_cards.trials(),
        LeadKind.VOIDS: voids.trials(),
    }
    verdicts = [each for kind, own in trials.items() for each in judged(kind, own)]
    leads = sorted((each for each in verdicts if isinstance(each, Lead)), key=lambda lead: lead.p)
    untested = [each for each in verdicts if isinstance(each, Untested)]
    shown = Presenter(settings.language, settings.aliases, plainly=True)
    return AnalysisReport(
        **{
            key: getattr(head, key)
            for key in ("tool", "gaming_days", "staff_statistics", "pseudonymised")
        },
        format_version=1,
        inputs=[
            AnalysedFile(
                file=each.file,
                sha256=each.sha256,
                rules=(rules or {}).get(each.sha256 or "", head.rules.source),
            )
            for each in head.inputs
        ],
        leads=[shown.worded(each, "message") for each in leads],
        not_checked=[
            shown.worded(each, "reason")
            for each in (*_of_the_audit(head), *results.untested(), *untested)
        ],
        results=list(results.results()),
        coverage=[
            Situation(situation=key, title=shown.shown(from_json(title)), count=number)
            for (key, title), number in audit.situations.items()
        ],
        curves=list(results.curves()),
    )


def _priced(bets: pa.Table) -> tuple[PlayedRounds, Mistakes]:
    play = PlayedRounds(bets)
    return play, mistakes_in(play)


def _without_dealers(bets: pa.Table) -> pa.Table:
    return bets.drop_columns("dealer").append_column("dealer", pa.nulls(len(bets), pa.string()))


def _of_the_audit(head: Head) -> Iterator[Untested]:
    """Yield what makes the errors incomplete or doubtful."""
    if unverified := head.summary.unverified_bets:
        reason = count(
            unverified,
            "{n} bet is unverified, so an error on it counts as luck.",
            "{n} bets are unverified, so errors on them count as luck.",
        )
        yield Untested(check="errors", reason=reason)
    if head.rule_hints:
        reason = say("The audit suggests that a table has other rules, on which its edge depends.")
        yield Untested(check="edge", reason=reason)
    yield from (Untested(check="win", reason=each) for each in provenance.skipped_files(head))
