"""Write the table of bets as Parquet, part by part."""

from collections.abc import Iterator
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from auditor.base.vocabulary import table_key
from auditor.logs.files.own_reports import MARK_OF_BETS
from auditor.reports.presenting import with_aliases
from auditor.results.audit import Audit
from auditor.results.bets import BETS, FINDINGS_LINE
from auditor.results.findings import FORMER_IDS
from auditor.version import VERSION


def write(audit: Audit, stream: IO[bytes]) -> None:
    """Write a row for each stake that counts."""
    schema = BETS.with_metadata({MARK_OF_BETS: VERSION})
    with pq.ParquetWriter(stream, schema, compression="zstd") as writer:
        for part in parts_of_bets(audit):
            writer.write_table(part.select(BETS.names).cast(BETS))


def parts_of_bets(audit: Audit) -> Iterator[pa.Table]:
    """Yield the bets with the ids, names and spellings that the rest of the report has."""
    ids = _reported_ids(audit.findings)
    spellings = {table_key(card.name): card.name for card in audit.head.scorecards.table}
    for part in (table for spool in audit.bets for table in spool.tables()):
        held = part.select(["finding", "file", FINDINGS_LINE]).filter(part["finding"].is_valid())
        reported = [
            ids.get(each, ids.get(each[:1]))
            for each in zip(*held.to_pydict().values(), strict=True)
        ]
        names = pc.unique(part["table"]).drop_null()
        usual = [spellings.get(table_key(name), name) for name in names.to_pylist()]
        findings = part["finding"].combine_chunks()
        changed = {
            "finding": pc.replace_with_mask(
                findings, findings.is_valid(), pa.array(reported, pa.string())
            ),
            "table": pa.array(usual, pa.string()).take(pc.index_in(part["table"], names)),
        }
        columns = dict(zip(part.column_names, part.columns, strict=True)) | changed
        columns |= with_aliases(columns, audit.aliases) if audit.aliases else {}
        yield pa.table(columns)


def _reported_ids(findings: pa.Table) -> dict[tuple[object, ...], str]:
    """Return the id of each finding under those that it has had, and with its place if numbered."""
    ids: dict[tuple[object, ...], str] = {}
    columns = findings.select(["id", FORMER_IDS, "file", "line"]).to_pydict().values()
    for id, former, *place in zip(*columns, strict=True):
        ids |= {(each,): id for each in former or ()}
        plain, is_numbered, _ = id.partition("-")
        ids[(plain, *place) if is_numbered else (plain,)] = id
    return ids
