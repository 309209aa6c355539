"""A shoe that is too large for one part is dealt by its rounds, and still counted whole."""

from tempfile import TemporaryFile
from unittest.mock import Mock

import pytest

import auditor
from auditor.logs.formats import text_files
from auditor.logs.table import parts
from tests.helpers import HEADER, found, not_checked
from tests.simulator import simulate, write_csv

PART_ROWS = 200


def test_a_log_that_calls_every_shoe_1_gives_the_same_report_in_small_parts(monkeypatch):
    rows = simulate(2_000, seed=83, tables=1, fault_rate=0.1).rows
    log = write_csv([row | {"shoe": "1"} for row in rows], "log.csv", shuffle_seed=1)
    in_one_part = auditor.check(log)
    assert "tells no shoes apart" in not_checked(in_one_part, "shoe")

    sizes, join, temporary_file = [], parts._joined, Mock(wraps=TemporaryFile)

    def measured(pieces):
        sizes.append(sum(piece.rows for piece in pieces))
        return join(pieces)

    monkeypatch.setattr(parts, "_joined", measured)
    monkeypatch.setattr(parts, "TemporaryFile", temporary_file)
    monkeypatch.setattr(parts, "PART_ROWS", PART_ROWS)
    monkeypatch.setattr(text_files, "BLOCK_BYTES", 20_000)
    assert auditor.check(log).to_dict() == in_one_part.to_dict()
    assert max(sizes) <= 1.5 * PART_ROWS
    assert temporary_file.called


@pytest.mark.parametrize("cut_lines", [(2,), (3000,), (2, 3, 1500, 6001)])
def test_a_few_cut_rows_keep_their_lines_and_cost_no_other_row(check, cut_lines):
    rows = [
        f"{line},1,10,K 9" if line in cut_lines else f"{line},1,10,K 9,,K 8,10"
        for line in range(2, 6002)
    ]
    report = check("\n".join([HEADER, *rows]))
    assert found(report) == [f"{line} unreadable-row" for line in cut_lines]
    assert report.to_dict()["summary"]["hands"] == 6000
