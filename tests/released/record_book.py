"""Write the casebook and the seal that every later version must open.

`python -m tests.released.record_book FOLDER`, with the release's own code. Until that release is
made, run it again whenever the casebook's format or the period's page changes.
"""

import shutil
import sys
from contextlib import chdir
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory

from auditor.book.store import remember
from tests.book.nights import BOOK, JUNE, Night, note, read_book, succeed
from tests.simulator import write_csv
from tests.simulator.ledgers import counts_of, wallet_of

PART = Decimal("0.50")
ANSWERS = {"decimal": "comma", "mapping": 'columns = { bet = "Posten" }\n'}
REMARK = "Video geprüft"


def nights():
    """Return a night that is repaid in part and edited, and one that was first judged wrongly."""
    return Night(1, hands=30), Night(2, hands=60)


def record_book(folder):
    """Play the story in a temporary folder, and keep its casebook, its seal and the digest."""
    first, second = nights()
    with TemporaryDirectory() as scratch, chdir(scratch):
        Path("wrong.toml").write_text('blackjack_pays = "6:5"\n')
        succeed("check", first.write(), *BOOK, code=1)
        succeed("check", second.write(), *BOOK, "--rules", "wrong.toml", code=1)
        succeed("check", second.name, *BOOK, "--supersede", "The house pays 3:2.", code=1)
        succeed(
            "check", write_csv(first.rows_hiding(first.plain_fault), "edited.csv"), *BOOK, code=1
        )
        wallet = write_csv(wallet_of(first.rows, seed=1, mishap_rate=0)[0], "wallet.csv")
        counts = write_csv(counts_of(first.rows, seed=1), "counts.csv")
        succeed("check", "--wallet", wallet, "--counts", counts, *BOOK, "--fail-on", "never")
        case = read_book().case(first.plain_fault)
        part = ("--status", "corrected", "--amount", PART, "--receipt", "R-1")
        succeed(*note(case, "First instalment", *part, reviewer="R1"))
        succeed(*note(case, REMARK, reviewer="R2"))
        remember(Path("book"), "0" * 64, "export.csv", ANSWERS)
        printed = succeed("book", "seal", "seal.zip", *BOOK, *JUNE, "--house", "Simulated")
        shutil.rmtree(folder / "book", ignore_errors=True)
        shutil.copytree("book", folder / "book")
        shutil.copy("seal.zip", folder)
        (folder / "seal.sha256").write_text(printed.split()[-1] + "\n")


if __name__ == "__main__":
    record_book(Path(sys.argv[1]).resolve())
