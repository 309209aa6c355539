"""A seal is a valid BagIt bag, and `book verify` tells a sound one from any other file."""

import random
import tempfile
import tracemalloc
import warnings
import zipfile
from contextlib import chdir
from decimal import Decimal
from pathlib import Path

import bagit
import pytest
import tzdata

from auditor.book.bags import portable_name
from auditor.version import VERSION
from tests.book.bags import Bag, sha256
from tests.book.nights import (
    BOOK,
    Contents,
    Night,
    assert_is_clear,
    bj_audit,
    faults_of,
    key_of,
    money_of,
    note,
    read_book,
    succeed,
)
from tests.simulator import write_csv

FIRST, MAPPED, LATER = (Night(day, hands=40) for day in (1, 2, 3))
PERIOD = ("--from", FIRST.day, "--to", MAPPED.day)
RULES = "max_bet = 5000\n"
MAPPING = '[columns]\npayout = "Ausgleich X"\n'
REPAID, OPEN = FIRST.faults[:2]
DOCUMENTS = ("data/runs.json", "data/cases.json", "data/report.json")
BOMB_BYTES = 200 << 20


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    """Return a folder with a book of three nights, and a seal of the first two."""
    with chdir(folder := tmp_path_factory.mktemp("office")):
        Path("house.toml").write_text(RULES)
        Path("system.toml").write_text(MAPPING)
        succeed("check", FIRST.write(), LATER.write(), *BOOK, "--rules", "house.toml", code=1)
        log = Path(MAPPED.write())
        log.write_bytes(log.read_bytes().replace(b",payout,", b",Ausgleich X,", 1))
        succeed("check", log, *BOOK, "--rules", "house.toml", "--mapping", "system.toml", code=1)
        succeed(*note(read_book().case(REPAID), "Settled at the cage", "--status", "corrected"))
        Path("printed.txt").write_text(succeed("book", "seal", "seal.zip", *BOOK, *PERIOD))
    return folder


@pytest.fixture
def seal(office):
    return office / "seal.zip"


@pytest.fixture
def bag(seal):
    return Bag(seal)


@pytest.fixture
def verify(tmp_path, monkeypatch):
    """Return a function that verifies a file, and asserts that this leaves nothing behind."""
    # The folders are deep, so that a name which climbs out of them still lands in `tmp_path`.
    deep = tmp_path.joinpath(*"abcdef")
    for name in ("work", "temporary"):
        (deep / name).mkdir(parents=True)
    monkeypatch.chdir(deep / "work")
    monkeypatch.setattr(tempfile, "tempdir", str(deep / "temporary"))

    def verify(file, *flags):
        before = set(tmp_path.rglob("*"))
        ran = bj_audit("book", "verify", file, *flags)
        assert set(tmp_path.rglob("*")) == before
        return ran

    return verify


def assert_names(ran, *any_of):
    """Assert that a seal was found altered, and that the message has one of these texts."""
    assert_is_clear(ran, codes=[1])
    assert any(text in ran.out + ran.err for text in any_of), ran


def forge(bag):
    """Pack an altered bag as a seal whose every hash holds."""
    bag.recompute_manifests()
    bagit.Bag(bag.unpack("forged")).validate()
    return bag.pack()


def id_of(fault, bag):
    (case,) = (case for case in bag.load("data/cases.json")["cases"] if key_of(case) == fault.key)
    return case["id"]


def log_hiding(fault):
    return Path(write_csv(FIRST.rows_hiding(fault), "edited.csv")).read_bytes()


def test_the_unpacked_seal_is_a_valid_bag(seal):
    with zipfile.ZipFile(seal) as archive:
        archive.extractall("unpacked")
    (top,) = Path("unpacked").resolve().iterdir()
    unpacked = bagit.Bag(str(top))
    unpacked.validate()
    assert unpacked.version_info == (1, 0)


def test_the_seal_holds_the_logs_rules_mappings_notes_and_report_of_its_period(office, bag):
    logs = {night.name: (office / night.name).read_bytes() for night in (FIRST, MAPPED)}
    assert bag.under("data/logs") == {
        f"data/logs/{sha256(data)}/{name}": data for name, data in logs.items()
    }
    assert any(b"max_bet" in rules for rules in bag.under("data/rules").values())
    assert any(b"Ausgleich X" in mapping for mapping in bag.under("data/mappings").values())
    assert b"<html" in bag.files["data/report.html"]
    sealed = Contents(bag.load("data/cases.json")["cases"], bag.load("data/report.json"))
    assert sealed.holds_just([FIRST, MAPPED])
    assert sealed.money == money_of(faults_of([FIRST, MAPPED]), corrected={REPAID: REPAID.sum})
    assert [each["reason"] for each in sealed.case(REPAID)["notes"]] == ["Settled at the cage"]


def test_sealing_prints_the_digest(office, seal):
    assert sha256(seal.read_bytes()) in (office / "printed.txt").read_text()


def test_sealing_overwrites_nothing(office):
    Path("taken.zip").write_bytes(b"last month")
    assert_is_clear(bj_audit("book", "seal", "taken.zip", "--book", office / "book", *PERIOD))
    assert Path("taken.zip").read_bytes() == b"last month"


def test_a_sound_seal_verifies(seal, verify):
    digest = sha256(seal.read_bytes())
    for flags in ([], ["--digest", digest], ["--digest", digest.upper()]):
        ran = verify(seal, *flags)
        assert ran.code == 0, ran


def test_a_seal_that_was_only_packed_again_verifies_but_has_another_digest(seal, bag, verify):
    for path in DOCUMENTS:
        bag.store(path, bag.load(path))
    repacked = forge(bag)
    ran = verify(repacked)
    assert ran.code == 0, ran
    ran = verify(repacked, "--digest", sha256(seal.read_bytes()))
    assert_names(ran, sha256(Path(repacked).read_bytes()))


def test_every_changed_file_is_named(seal, bag, verify):
    for path in (*bag.under("data"), "bag-info.txt"):
        changed = Bag(seal)
        changed.files[path] += b"\n"
        assert_names(verify(changed.pack()), path)


def test_every_removed_file_is_named(seal, bag, verify):
    for path in bag.under("data"):
        short = Bag(seal)
        del short.files[path]
        assert_names(verify(short.pack()), path)


@pytest.mark.parametrize("path", ["data/extra.txt", "data/logs/extra.csv", "extra.txt"])
def test_an_added_file_is_named(bag, verify, path):
    bag.files[path] = b"added later"
    assert_names(verify(bag.pack()), path)


def test_a_forgery_with_an_edited_log_is_found(bag, verify):
    bag.files[bag.path_of(FIRST.name)] = log_hiding(OPEN)
    assert_names(verify(forge(bag)), FIRST.name, id_of(OPEN, bag))


def test_a_forgery_that_also_rewrites_the_logs_checksum_is_found_by_the_audit(bag, verify):
    bag.replace_log(FIRST.name, log_hiding(OPEN))
    assert_names(verify(forge(bag)), id_of(OPEN, bag))


def test_a_forgery_without_a_log_is_found(bag, verify):
    del bag.files[bag.path_of(FIRST.name)]
    assert_names(verify(forge(bag)), FIRST.name)


def test_a_forgery_without_a_finding_is_found(bag, verify):
    removed, document = id_of(OPEN, bag), bag.load("data/cases.json")
    document["cases"] = [case for case in document["cases"] if case["id"] != removed]
    bag.store("data/cases.json", document)
    assert_names(verify(forge(bag)), removed)


def test_a_forgery_with_another_sum_in_a_finding_is_found(bag, verify):
    changed, document = id_of(OPEN, bag), bag.load("data/cases.json")
    (case,) = (case for case in document["cases"] if case["id"] == changed)
    case["difference"] = "0.02"
    bag.store("data/cases.json", document)
    assert_names(verify(forge(bag)), changed)


def test_a_forgery_with_another_sum_in_the_report_is_found(bag, verify):
    report = bag.load("data/report.json")
    sums = report["money"][0][OPEN.direction]
    # Both sums shrink, so that the report still adds up.
    for state in ("found", "open"):
        sums[state] = str(Decimal(sums[state]) - OPEN.sum)
    bag.store("data/report.json", report)
    assert_names(verify(forge(bag)), "report")


def test_an_audit_that_differs_from_an_earlier_versions_is_told_and_passes(bag, verify):
    # The sealed findings now differ from this version's, as if the earlier one had erred.
    bag.replace_log(FIRST.name, log_hiding(OPEN))
    document = bag.load("data/runs.json")
    for run in document["runs"] if isinstance(document, dict) else document:
        run["version"] = "0.9.0"
    bag.store("data/runs.json", document)
    ran = verify(forge(bag))
    assert (ran.code, "0.9.0" in ran.out + ran.err) == (0, True), ran


def as_made_by(version, bag):
    document = bag.load("data/runs.json")
    for each in (document["tool"], *document["runs"]):
        each["version"] = version
    bag.store("data/runs.json", document)


@pytest.mark.parametrize("version", ["0.9.0", "1.0.1rc1", f"{VERSION}.dev3"])
def test_other_words_and_fewer_keys_of_an_earlier_version_are_no_difference(bag, verify, version):
    as_made_by(version, bag)
    runs, cases, report = map(bag.load, DOCUMENTS)
    for entry in runs["entries"]:
        del entry["terms"]["results_only"]
    for case in cases["cases"]:
        case["message"] = "This was worded otherwise."
        del case["open_money"]
    del report["owed"], report["rates"]["per_1000"]
    for path, document in zip(DOCUMENTS, (runs, cases, report), strict=True):
        bag.store(path, document)
    ran = verify(forge(bag))
    assert (ran.code, "the same cases and report" in ran.out) == (0, True), ran


def test_a_key_that_is_taken_out_of_this_versions_seal_is_named(bag, verify):
    document = bag.load("data/cases.json")
    del document["cases"][0]["difference"]
    bag.store("data/cases.json", document)
    assert_names(verify(forge(bag)), "difference")


def test_a_difference_from_a_later_release_candidate_asks_for_that_version(bag, verify):
    bag.replace_log(FIRST.name, log_hiding(OPEN))
    as_made_by("99.2.0rc1", bag)
    ran = verify(forge(bag))
    assert (ran.code, "newer" in ran.err) == (2, True), ran


def test_a_seal_names_no_folder_of_the_machine(verify):
    folder = Path("secret-place").absolute()
    folder.mkdir()
    (folder / "house.toml").write_text(RULES)
    for name, rows in (("night.csv", FIRST.rows), ("edited.csv", FIRST.rows_hiding(OPEN))):
        log = write_csv(rows, folder / name)
        succeed("check", log, *BOOK, "--rules", folder / "house.toml", code=1)
    succeed("book", "seal", "own.zip", *BOOK, *PERIOD)
    assert [path for path, data in Bag("own.zip").files.items() if b"secret-place" in data] == []
    assert verify("own.zip").code == 0


@pytest.mark.parametrize(
    ("name", "portable"),
    [
        ("logs/CON", "_CON"),
        ("C:\\logs\\nul.tar.gz", "_nul.tar.gz"),
        ("contents.csv", "contents.csv"),
        ("x" * 200 + ".csv", "x" * 36 + ".csv"),
    ],
)
def test_a_logs_name_in_a_seal_can_be_unpacked_on_windows(name, portable):
    assert portable_name(name) == portable


@pytest.mark.parametrize(
    "name",
    [
        "../escaped.txt",
        "{top}/../../escaped.txt",
        "{top}/data/logs/../../../../escaped.txt",
        "{top}/data/..\\..\\..\\escaped.txt",
        "{outside}/escaped.txt",
        "another-top/escaped.txt",
    ],
)
def test_a_name_that_leads_out_of_the_bag_is_refused(bag, verify, tmp_path, name):
    with zipfile.ZipFile(bag.pack(), "a") as archive:
        archive.writestr(name.format(top=bag.top, outside=tmp_path.as_posix()), "out")
    assert_is_clear(verify("forged.zip"), codes=[1, 2])


def test_a_log_whose_name_leads_out_is_refused_though_every_list_agrees(bag, verify):
    old, new = FIRST.name, "../../../../../escaped.csv"
    bag.files = {
        path.replace(old, new): data.replace(old.encode(), new.encode())
        for path, data in bag.files.items()
    }
    bag.recompute_manifests()
    assert_is_clear(verify(bag.pack()), codes=[1, 2])


@pytest.mark.parametrize("sound_copy", ["first", "last"])
def test_two_files_of_one_name_are_refused(bag, verify, sound_copy):
    # Programs that unpack a zip differ in which of the two they show.
    path = "data/report.html"
    copies = [bag.files[path], b"All is well."]
    bag.files[path], second = copies if sound_copy == "first" else reversed(copies)
    with zipfile.ZipFile(bag.pack(), "a") as archive, warnings.catch_warnings(action="ignore"):
        archive.writestr(f"{bag.top}/{path}", second)
    assert_is_clear(verify("forged.zip"), codes=[1, 2])


def test_a_zip_bomb_is_refused_without_being_held_in_memory(bag, verify):
    bag.files["data/cases.json"] += b" " * BOMB_BYTES
    bag.recompute_manifests()
    bomb = bag.pack()
    tracemalloc.start()
    try:
        ran = verify(bomb)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert_is_clear(ran, codes=[1, 2])
    assert peak < BOMB_BYTES / 2


MALFORMED = {
    "cut short": b'{"cases": [',
    "no text": b"\xff\xfe\x00\x80",
    "a number": b"7",
    "empty": b"{}",
    "wrong inside": b'{"cases": [7], "runs": [{"version": []}], "money": "much"}',
    "nested without end": b"[" * 20_000,
}


@pytest.mark.parametrize("flaw", MALFORMED)
def test_malformed_json_is_refused(seal, verify, flaw):
    for path in DOCUMENTS:
        print(path)
        bag = Bag(seal)
        bag.files[path] = MALFORMED[flaw]
        bag.recompute_manifests()
        assert_is_clear(verify(bag.pack()), codes=[1, 2])


@pytest.mark.parametrize("folder", ["data/rules", "data/mappings"])
def test_malformed_toml_is_refused(bag, verify, folder):
    bag.files |= dict.fromkeys(bag.under(folder), b"= \xff [")
    assert_is_clear(verify(forge(bag)), codes=[1, 2])


@pytest.mark.parametrize("manifest", [b"", b"\xff\xfe", b"no hash here\n"])
def test_a_malformed_manifest_is_refused(bag, verify, manifest):
    bag.files["manifest-sha256.txt"] = manifest
    assert_is_clear(verify(bag.pack()), codes=[1, 2])


NO_SEALS = {
    "empty": lambda data: b"",
    "text": lambda data: b"This is no zip.",
    "an empty zip": lambda data: b"PK\x05\x06" + bytes(18),
    "cut short": lambda data: data[: len(data) // 2],
    "garbled": lambda data: data[:2000] + random.Random(1).randbytes(2000) + data[4000:],
}


@pytest.mark.parametrize("kind", NO_SEALS)
def test_a_file_that_is_no_seal_is_refused(seal, verify, kind):
    Path("other.zip").write_bytes(NO_SEALS[kind](seal.read_bytes()))
    assert_is_clear(verify("other.zip"), codes=[1, 2])


def test_a_missing_file_and_a_folder_are_refused(verify):
    Path("folder.zip").mkdir()
    for name in ("absent.zip", "folder.zip"):
        assert_is_clear(verify(name))


def test_a_payload_that_only_the_tag_manifest_lists_is_no_payload(seal):
    bag = Bag(seal)
    listed = bag.files["manifest-sha256.txt"].decode().splitlines(keepends=True)
    (moved,) = (line for line in listed if line.endswith("data/cases.json\n"))
    kept = "".join(line for line in listed if line != moved).encode()
    tags = bag.files["tagmanifest-sha256.txt"] + moved.encode()
    old = sha256(bag.files["manifest-sha256.txt"])
    bag.files["tagmanifest-sha256.txt"] = tags.replace(old.encode(), sha256(kept).encode())
    bag.files["manifest-sha256.txt"] = kept
    ran = bj_audit("book", "verify", bag.pack())
    assert (ran.code, "cases.json" in ran.out) == (1, True)


def test_a_seal_names_its_zone_data(seal):
    assert tzdata.__version__ in Bag(seal).files["data/runs.json"].decode()
