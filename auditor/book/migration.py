"""Bring a casebook of format 1 to format 2. No case, note or sum is touched."""

import json
from contextlib import suppress

from auditor.base.errors import AuditError
from auditor.book.audit_days import AuditedDays, audit_stored
from auditor.book.recorded_logs import all_days_of, logs_where, update_log
from auditor.book.store import FORMAT_VERSION, Book, file_mode, from_blob
from auditor.book.stored_logs import store_rows
from auditor.book.update_cases import add_counts_of_tables
from auditor.logs.files.own_reports import FORMER_CASEBOOK
from auditor.reports.files import whole_file

_STATEMENTS = (
    "ALTER TABLE entries ADD COLUMN came_with TEXT NOT NULL DEFAULT '[]'",
    "ALTER TABLE entries ADD COLUMN rows TEXT NOT NULL DEFAULT '[]'",
    "ALTER TABLE entries ADD COLUMN skipped_sheets TEXT NOT NULL DEFAULT '[]'",
    "ALTER TABLE entries ADD COLUMN currency TEXT",
    "ALTER TABLE entries ADD COLUMN gaps_since INTEGER REFERENCES runs",
    "ALTER TABLE entries ADD COLUMN repeated_by INTEGER REFERENCES entries",
    "CREATE TABLE days (day TEXT NOT NULL, entry INTEGER NOT NULL REFERENCES entries, "
    "tables TEXT NOT NULL, PRIMARY KEY (day, entry))",
    "CREATE TABLE summaries (entry INTEGER PRIMARY KEY REFERENCES entries, "
    "version TEXT NOT NULL, content BLOB NOT NULL)",
    "CREATE TABLE ledger_days (day TEXT NOT NULL, entry INTEGER NOT NULL REFERENCES entries, "
    "kind TEXT NOT NULL, PRIMARY KEY (day, entry))",
    "CREATE INDEX ledger_days_by_entry ON ledger_days (entry)",
    "CREATE TABLE ledger_tallies (day TEXT NOT NULL, kind TEXT NOT NULL, counts BLOB NOT NULL, "
    "PRIMARY KEY (day, kind))",
    # Format 1 did not note whether gaps were looked for, but only those that were found.
    "UPDATE entries SET gaps_since = "
    "(SELECT min(run) FROM findings WHERE entry = number AND code = 'round-gap')",
    "INSERT OR IGNORE INTO days SELECT day, entry, '[\"\"]' FROM tallies",
)


def migrate(book: Book) -> None:
    """Migrate a book in one transaction, and keep a copy of its old database beside it."""
    with book.transaction(writing=True):
        if book.version == FORMAT_VERSION:
            return  # Another run was quicker.
        with whole_file(book.folder / FORMER_CASEBOOK, file_mode(book.folder)) as temporary:
            temporary.write_bytes(book.as_bytes())
        for statement in _STATEMENTS:
            book.rows(statement)
        for day, log, rounds in book.rows("SELECT day, entry, rounds FROM registers"):
            tables = json.dumps(sorted({table for table, *_ in from_blob(rounds)}))
            book.insert("days", [{"day": day, "entry": log, "tables": tables}], "REPLACE")
        book.rows("DROP TABLE registers")
        logs, files = logs_where(book, "replaced_by IS NULL"), {}
        for log in logs:
            # A log that today's reader refuses gets no rows, and its cases stay as they are.
            files[log.number] = file = audit_stored(book.folder, log)
            update_log(book, log.number, **store_rows(book.folder, file))
        with suppress(AuditError):
            add_counts_of_tables(book, AuditedDays(book, all_days_of(book, logs), files))
        book.rows(f"PRAGMA user_version = {FORMAT_VERSION}")
