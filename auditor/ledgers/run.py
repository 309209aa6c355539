"""Audit logs together with the ledgers that were given beside them."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import pyarrow as pa

from auditor.audit.file import FileAudit
from auditor.audit.result import add_up, audit_sources
from auditor.audit.run import Progress
from auditor.base.columns import give_back_memory, grouped
from auditor.base.errors import AuditError
from auditor.base.phrases import Phrase
from auditor.base.vocabulary import LedgerKind
from auditor.config.options import Options
from auditor.config.settings import Settings
from auditor.ledgers.counts import hold_against_counts
from auditor.ledgers.differences import HELD, NOT_HELD, Differences, Matching, Row, in_words
from auditor.ledgers.misfit import MisfitError, refuse_other_zones
from auditor.ledgers.reading import Ledger, LedgerFile, is_ledger, read_ledger
from auditor.ledgers.wallet import hold_against_wallets
from auditor.logs.files.discovery import find_logs
from auditor.logs.files.sources import Source
from auditor.logs.mapping import LedgerMapping, load_mapping
from auditor.notebook.review_files import Reviews
from auditor.results.audit import Audit, Reconciled
from auditor.results.bets import FOR_WALLET
from auditor.results.findings import FINDINGS
from auditor.results.report import Input, NotChecked

if TYPE_CHECKING:
    import pandas as pd


def _ledger_file(kind: LedgerKind, source: Source, options: Options) -> LedgerFile:
    mapping = getattr(options, f"{kind}_mapping")
    return LedgerFile(kind, source, load_mapping(mapping, LedgerMapping) if mapping else None)


def as_ledger(source: Source, options: Options) -> LedgerFile | None:
    """Return a file as the ledger that its columns make it, unless it holds a log."""
    candidates = (_ledger_file(kind, source, options) for kind in LedgerKind)
    return next(filter(is_ledger, candidates), None)


def ledgers_in(options: Options) -> list[LedgerFile]:
    """Return the ledgers that some options name. The API may give DataFrames too."""
    ledgers: list[LedgerFile] = []
    for kind in LedgerKind:
        given = getattr(options, kind)
        given = given if isinstance(given, list | tuple) else [] if given is None else [given]
        names = [os.fsdecode(each) for each in given if isinstance(each, str | os.PathLike)]
        frames = [each for each in given if not isinstance(each, str | os.PathLike)]
        files = sorted(find_logs(names).files, key=lambda file: file.name)
        ledgers += (_ledger_file(kind, each, options) for each in (*files, *frames))
    return ledgers


def audit_with_ledgers(
    sources: Sequence["str | pd.DataFrame"],
    given: Sequence[LedgerFile],
    settings: Settings,
    reviews: Reviews,
    progress: Progress = lambda _: None,
) -> Audit:
    """Audit logs, and hold them against any ledgers."""
    kinds = {each.kind for each in given}
    settings = replace(settings, ledgers=frozenset(kinds))
    files, skipped = audit_sources(sources, settings, reviews, progress)
    # They are read last, since a long log needs the memory first.
    if given:
        give_back_memory()
    ledgers = [read_ledger(each, settings) for each in given]
    names = {os.path.realpath(each.file) for each in ledgers}
    files = [each for each in files if not (each.skipped and os.path.realpath(each.file) in names)]
    if not ledgers or any(file.refusal for file in files):
        # What an unreadable log holds would be taken for money without a round.
        unheld = Counter({Matching.UNREADABLE_LOG: len(ledgers)})
        return add_up(files, skipped, settings, reviews, as_reconciled({}, [], unheld))
    copies = grouped(ledgers, lambda each: (each.kind, each.sha256 or id(each)))
    distinct = [own[0] for own in copies.values()]
    wallets, counts = ([each for each in distinct if each.kind is kind] for kind in LedgerKind)
    results = [_against_wallets(wallets, files, settings)] if wallets else []
    if counts:
        daily = Counter[tuple[str, ...]]()
        for tally in (each for file in files for each in file.tallies):
            daily.update(tally.daily)
        results.append(hold_against_counts(counts, daily)[0])
    reconciled = _in_period(results, distinct, settings)
    result = add_up(files, skipped, settings, reviews, reconciled)
    return replace(result, wallets=wallets if settings.wanted else ())


def _in_period(results: list[Differences], ledgers: list[Ledger], settings: Settings) -> Reconciled:
    """What has no gaming day is kept, since it may lie in the period."""

    def is_wanted(day: str | None) -> bool:
        return not day or settings.period.includes(day)

    findings, outcomes = list[Row](), Counter[Matching]()
    for result in results:
        findings += (row for _, row in result.findings if is_wanted(row["gaming_day"]))
        for (day, outcome), number in result.outcomes.items():
            outcomes[outcome] += number if is_wanted(day) else 0
    inputs = {each.file: each.sha256 for each in ledgers}
    remarks = [said for each in ledgers for said in each.ignored_in_words(settings.aliases)]
    remarks += (said for each in results for said in each.remarks)
    return as_reconciled(inputs, findings, outcomes, remarks)


def _against_wallets(
    wallets: Sequence[Ledger], files: Sequence[FileAudit], settings: Settings
) -> Differences:
    bets = bets_for_wallet(files)
    if not settings.reading.timezone:
        for wallet in wallets:
            refuse_other_zones(wallet.rows, bets)
    try:
        return hold_against_wallets(wallets, bets)
    except MisfitError as error:
        raise AuditError(error.under(settings.aliases)) from error


def bets_for_wallet(files: Sequence[FileAudit]) -> pa.Table:
    """Return the columns of some files' bets that a wallet is held against."""
    give_back_memory()
    parts = (part for file in files for spool in file.bets for part in spool.tables())
    return pa.concat_tables(
        [
            FOR_WALLET.empty_table(),
            *(each for file in files for each in file.unknown_bets),
            *(part.select(FOR_WALLET.names).cast(FOR_WALLET) for part in parts),
        ]
    )


def as_reconciled(
    inputs: Mapping[str, str | None],
    findings: list[Row],
    outcomes: Counter[Matching],
    remarks: Iterable[Phrase] = (),
) -> Reconciled:
    """Return what some ledgers add to a report. `inputs` gives each one's SHA-256."""
    in_order = sorted(findings, key=lambda row: (row["file"], row["line"], row["id"]))
    files = [Input(file=name, sha256=inputs[name], logs=[], skipped_sheets=[]) for name in inputs]
    omissions = [
        NotChecked(
            check="ledgers",
            file=next(iter(inputs), ""),
            sheet=None,
            missing_columns=[],
            reason=why,
            phrase=why,
        )
        for why in in_words(outcomes, NOT_HELD)
    ]
    notes = [*remarks, *in_words(outcomes, HELD)]
    return Reconciled(files, pa.Table.from_pylist(in_order, FINDINGS), omissions, notes)
