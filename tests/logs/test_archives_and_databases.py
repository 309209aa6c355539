"""Zip and other packing, SQLite, Parquet's types and folders, and files that cannot be read."""

import bz2
import errno
import gzip
import io
import lzma
import os
import sqlite3
import struct
import tempfile
import uuid
import zipfile
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import auditor
from tests.helpers import HEADER, found, reading

LOG = f"time,{HEADER}\n2026-03-14 21:04,1,1,20,A K,,9 8,20\n".encode()
HAND = {"round": [1], "bet": [20], "player_cards": ["A K"], "dealer_cards": ["9 8"], "payout": [20]}
SHORT_PAID = ["2 blackjack-payout -10.00"]
TABLE = "CREATE TABLE hands (round, bet, player_cards, dealer_cards, payout)"


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


@pytest.mark.parametrize(("ending", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_packed_files_whole_cut_and_too_large(write, ending, module):
    write(module.compress(LOG), f"log.csv.{ending}")
    assert found(auditor.check(".")) == SHORT_PAID
    with pytest.raises(auditor.AuditError, match="cut or damaged"):
        auditor.check(write(module.compress(LOG)[:-9], "cut"))
    with pytest.raises(auditor.AuditError, match="200 times"):
        auditor.check(write(module.compress(b"\n" * (33 << 20)), "bomb"))


@pytest.mark.parametrize("jobs", [1, 2])
def test_each_member_of_a_zip_is_like_a_file_of_a_folder(write, jobs):
    auditor.check(write(LOG)).write("report.csv")
    members = {
        "march/a.csv": LOG,
        "march/copy.csv.gz": gzip.compress(LOG),
        "week.zip": zipped({"b.csv": LOG.replace(b"21:04", b"22:04")}),
        "report.csv": Path("report.csv").read_bytes(),
        "__MACOSX/a.csv": b"\0",
        "photo.jpg": b"\xff\xd8\xff",
    }
    report = auditor.check(write(zipped(members), "logs.zip"), jobs=jobs)
    assert report.findings[["file", "code"]].values.tolist() == [
        ["logs.zip/march/a.csv", "blackjack-payout"],
        ["logs.zip/march/copy.csv.gz", "duplicate-round"],
        ["logs.zip/week.zip/b.csv", "blackjack-payout"],
    ]
    assert len(report.to_dict()["skipped_files"]) == 3


def with_password(archive):
    at = archive.index(b"PK\x01\x02") + 8
    return archive[:at] + b"\x01" + archive[at + 1 :]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: zipped({"a.csv": LOG})[:-30], "zip file is cut or damaged"),
        (lambda: zipped({}), "empty"),
        (lambda: with_password(zipped({"a.csv": LOG})), "password"),
        (lambda: zipped({f"{n}.csv": b"\n" * (9 << 20) for n in range(4)}), "200 times"),
    ],
)
def test_a_zip_that_cannot_be_read(write, content, message):
    with pytest.raises(auditor.AuditError, match=message):
        auditor.check(write(content(), "logs.zip"))


def test_sqlite_is_read_table_by_table_and_left_as_it_is():
    with closing(sqlite3.connect("log.db")) as database:
        database.executescript(f"""
            PRAGMA journal_mode = WAL;
            {TABLE};
            INSERT INTO hands (rowid, round, bet, player_cards, dealer_cards, payout)
            VALUES (41, 1, 15, 'A K', '9 8', 22.499999999999996), (57, 2, 20, 'A K', '9 8', 20);
            CREATE TABLE staff (name PRIMARY KEY, photo) WITHOUT ROWID;
            INSERT INTO staff VALUES ('D01', x'ff');
        """)
    before = Path("log.db").read_bytes()
    report = auditor.check(".")
    assert (found(report), report.findings["sheet"][0]) == (["57 blackjack-payout -10.00"], "hands")
    assert report.to_dict()["inputs"][0]["skipped_sheets"] == ["staff"]
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == {"log.db": before}


def test_rows_that_are_still_in_the_write_ahead_log_are_read():
    with closing(sqlite3.connect("log.db")) as database:
        row = "INSERT INTO hands VALUES (1, 20, 'A K', '9 8', 20)"
        database.executescript(f"PRAGMA journal_mode = WAL; {TABLE}; {row}")
        report = auditor.check("log.db")
    assert found(report) == ["1 blackjack-payout -10.00"]
    assert "log.db-wal" in reading(report)["notes"][0]


def test_a_database_that_needs_a_join_lists_its_tables(write):
    with closing(sqlite3.connect("log.db")) as database:
        database.executescript("CREATE TABLE games (id, bank); CREATE TABLE drawn (game_id, card)")
    with pytest.raises(auditor.AuditError, match='"drawn" has the columns "game_id", "card"'):
        auditor.check("log.db")
    with pytest.raises(auditor.AuditError, match="SQLite file is cut or damaged"):
        auditor.check(write(Path("log.db").read_bytes()[:300], "cut.db"))


@pytest.mark.parametrize("name", ["log.csv", "log.xlsx"])
def test_a_table_with_no_header(write, name):
    write("1;20,00;A,K;9,8;20,00\n2;20,00;K,K;9,8;20,00")
    book = openpyxl.Workbook()
    book.active.append([1, 20, "A K", "9 8", 20])
    book.save("log.xlsx")
    columns = {"round": 1, "bet": 2, "player_cards": "column3", "dealer_cards": 4, "payout": 5}
    report = auditor.check(name, mapping={"header": False, "columns": columns})
    assert found(report) == ["1 blackjack-payout -10.00"]


def test_folders_of_parquet_name_their_tables():
    for table in ("BJ1", "BJ%207"):
        Path(f"lake/table={table}").mkdir(parents=True)
        pq.write_table(pa.table(HAND), f"lake/table={table}/part-0.parquet")
    report = auditor.check("lake", {"tables": {"BJ1": {"blackjack_pays": "1:1"}}})
    assert list(report.findings["table"]) == ["BJ 7"]


NANOSECONDS = pa.array([1773522240123456789], pa.timestamp("ns", "Europe/Berlin"))


@pytest.mark.parametrize(
    "columns",
    [
        {"bet": pa.array([Decimal("20.00")], pa.decimal64(10, 2))},
        {"bet": pa.array([Decimal("20.00")], pa.decimal32(6, 2))},
        {"bet": pa.array([20], pa.float32()).cast(pa.float16())},
        {"round": pa.array([uuid.UUID(int=7).bytes], pa.uuid())},
        {"player_cards": pa.array([["A", "K"]], pa.large_list(pa.large_string()))},
        {"player_cards": pa.array(["A K"], pa.string_view())},
        {"player_cards": pa.array([b"A K"])},
        {"time": NANOSECONDS},
        {"time": pa.array([75_840_000_000_123], pa.duration("ns"))},
        {"meta": pa.StructArray.from_arrays([NANOSECONDS], ["time"])},
        {"table": pa.StructArray.from_arrays([NANOSECONDS, pa.array(["BJ1"])], ["since", "name"])},
    ],
)
def test_sound_parquet_of_any_type(run, columns):
    pq.write_table(pa.table(HAND | columns), "log.parquet")
    assert found(auditor.check("log.parquet")) == SHORT_PAID


@pytest.mark.parametrize(
    "ignored",
    [
        pa.array(["x" * 200_000, "y" * 200_000]),
        pa.array([b"\xff", b"\xfe"]).view(pa.string()),
        pa.array([2**62, 2**61], pa.timestamp("ms")),
        pa.array([[{"at": 1}], [{"at": 2}]], pa.list_(pa.struct({"at": pa.timestamp("ns")}))),
        pa.array([[("k", 1)], [("k", 2)]], pa.map_(pa.string(), pa.int8())),
        pa.array([True, None]),
    ],
    ids=lambda column: str(column.type),
)
def test_an_ignored_column_of_parquet_is_not_converted_but_tells_rows_apart(ignored):
    def codes(rows):
        twice = {key: cells * 2 for key, cells in (HAND | {"seat": [1], "player": ["P1"]}).items()}
        pq.write_table(pa.table(twice | {"other": ignored.take(rows)}), "log.parquet")
        return sorted(auditor.check("log.parquet").findings["code"])

    assert codes([0, 0]) == ["blackjack-payout", "duplicate-row"]
    assert codes([0, 1]) == ["round-conflict"]


def feather():
    content = io.BytesIO()
    with pa.ipc.new_file(content, pa.table(HAND).schema) as writer:
        writer.write_table(pa.table(HAND))
    return content.getvalue()


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (feather(), "this kind of file"),
        (b"\r\n<html xmlns:x='excel'><body><table>", "HTML"),
        ("<meta charset=utf-16><table>".encode("utf-16"), "HTML"),
        (b"MIME-Version: 1.0\r\n", "HTML"),
        (b"<?xml version='1.0'?><Workbook>", "XML"),
        (b"%PDF-1.7\n\0", "this kind of file"),
        (pa.compress(LOG, "zstd", asbytes=True), "this kind of file"),
        (gzip.compress(b"a.csv".ljust(257, b"\0") + b"ustar\0"), "this kind of file"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_file_of_another_kind_is_not_called_damaged(run, write, content, kind):
    ran = run("check", write(content, "log.xls"))
    assert (ran.code, kind in ran.err, "damaged" in ran.err) == (2, True, False)


@pytest.mark.parametrize(
    "content",
    [feather(), pa.compress(LOG, "zstd", asbytes=True), b"Obj\x01\x04\0", b"7z\xbc\xaf\x27\x1c\0"],
    ids=["feather", "zstd", "avro", "7z"],
)
def test_a_file_of_another_kind_that_may_hold_a_log_fails_its_folder(run, write, content):
    write(LOG)
    write(content, "export.dat")
    ran = run("check", ".")
    assert (ran.code, "export.dat" in ran.err) == (2, True)


def in_wal_mode(path):
    """Return an open database whose second, short-paid hand lies only in its -wal file."""
    database = sqlite3.connect(path, isolation_level=None)
    database.executescript(f"{TABLE}; INSERT INTO hands VALUES (1, 20, 'A K', '9 8', 30)")
    database.execute("PRAGMA journal_mode = WAL")
    database.execute("INSERT INTO hands VALUES (2, 20, 'A K', '9 8', 20)")
    return closing(database)


@pytest.mark.skipif(os.name == "nt", reason="Links need a privilege on Windows")
def test_a_linked_database_is_read_with_the_wal_file_beside_its_target():
    Path("server").mkdir()
    with in_wal_mode("server/live.db"):
        Path("log.db").symlink_to("server/live.db")
        assert found(auditor.check("log.db")) == SHORT_PAID


def test_a_database_that_lacks_its_wal_file_gets_a_note(write):
    with in_wal_mode("live.db"):
        write(Path("live.db").read_bytes(), "copy.db")
    assert "without its -wal file" in reading(auditor.check("copy.db"))["notes"][0]


@pytest.mark.parametrize(
    ("computed", "findings"), [("digest", SHORT_PAID), ("insurance", ["2 unreadable-row"])]
)
def test_a_column_that_another_program_computes_costs_only_itself(computed, findings):
    with closing(sqlite3.connect("log.db")) as database:
        database.create_function("own", 1, str, deterministic=True)
        database.executescript(f"""
            {TABLE[:-1]}, {computed} AS (own(bet)));
            INSERT INTO hands (rowid, round, bet, player_cards, dealer_cards, payout)
            VALUES (2, 1, 20, 'A K', '9 8', 20)
        """)
    assert set(found(auditor.check("log.db"))) == {*SHORT_PAID, *findings}


@pytest.mark.parametrize("packed", [gzip.compress(LOG), zipped({"a.csv": LOG})], ids=["gz", "zip"])
def test_a_full_disk_is_not_blamed_on_the_file(write, monkeypatch, packed):
    def no_room(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tempfile, "_mkstemp_inner", no_room)
    monkeypatch.setattr(tempfile, "_O_TMPFILE_WORKS", False, raising=False)
    with pytest.raises(auditor.AuditError, match="Free some space"):
        auditor.check(write(packed, "packed"))


def xlsb_with_a_cell_at(row, column):
    def record(kind, data):
        number = bytes([kind]) if kind < 0x80 else bytes([kind & 0x7F | 0x80, kind >> 7])
        return number + bytes([len(data)]) + data

    def text(word):
        return struct.pack("<I", len(word)) + word.encode("utf-16-le")

    link = '<Relationship Id="r1" Target="worksheets/sheet1.bin"/>'
    cells = record(0, struct.pack("<I", row)) + record(2, struct.pack("<III", column, 0, 2))
    return zipped(
        {
            "xl/workbook.bin": record(156, bytes(8) + text("r1") + text("log")),
            "xl/_rels/workbook.bin.rels": f"<Relationships>{link}</Relationships>",
            "xl/worksheets/sheet1.bin": cells,
        }
    )


def test_a_binary_workbook_has_the_limit_on_cells_too(write):
    with pytest.raises(auditor.AuditError, match="25,000,000 cells"):
        auditor.check(write(xlsb_with_a_cell_at(1_000_000, 16_000), "log.xlsb"))
