"""The table of bets, which is kept part by part so that it takes little memory."""

from collections.abc import Iterator
from decimal import Decimal
from tempfile import SpooledTemporaryFile
from typing import Any, Literal

import pyarrow as pa

from auditor.base.errors import refuse_full_disk
from auditor.results.findings import ON_DAMAGED_ROW
from auditor.results.report import Model
from auditor.results.sums import EXACT

_BYTES_IN_MEMORY = 4 << 20


class BetRecord(Model):
    """One row of the table of bets: a stake on a hand, an insurance or a side bet.

    The columns up to `dealer_cards` are as in a finding. Sums are net, from the player's side.
    """

    file: str
    sheet: str | None
    line: int
    time: str | None
    gaming_day: str | None
    table: str | None
    shoe: str | None
    round: str | None
    dealer: str | None
    seat: str | None
    hand: str | None
    player: str | None
    currency: str | None
    player_cards: str | None
    decisions: str | None
    dealer_cards: str | None
    kind: str
    """`hand`, `insurance`, or the name of a side bet."""
    stake: Decimal | None
    """On a hand, it includes the double and any free stake."""
    paid: Decimal | None
    due: Decimal | None
    """Null where it is unknown, like `difference`."""
    difference: Decimal | None
    status: Literal["verified", "flagged", "void", "unverified"]
    finding: str | None
    """The id of the finding that holds the difference."""


SUMS = ("stake", "paid", "due", "difference")
BETS = pa.schema(
    (name, pa.int64() if name == "line" else EXACT if name in SUMS else pa.string())
    for name in BetRecord.model_fields
)
FOR_WALLET = pa.schema(
    [
        *(
            BETS.field(name)
            for name in ("line", "table", "round", "player", "currency", "stake", "paid", "due")
        ),
        *(
            (name, pa.dictionary(pa.int32(), pa.string()))
            for name in ("file", "sheet", "shoe", "seat")
        ),
        *{
            "day": pa.int32(),
            "seconds": pa.int64(),
            "offset": pa.int32(),
            ON_DAMAGED_ROW: pa.bool_(),
        }.items(),
    ]
)
"""The columns that a wallet is held against."""
FINDINGS_LINE = "findings_line"
"""Until the bets are written, this column tells apart the findings that have the same id."""


class Spool:
    """Some parts of the table of bets, packed. Many of them go to a temporary file with no name."""

    def __init__(self, *packed: bytes) -> None:
        self._file = SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115 - closed by __del__
        self._sizes: list[int] = []
        for each in packed:
            self._add(each)

    def _add(self, packed: bytes) -> None:
        try:
            self._file.seek(sum(self._sizes))
            self._sizes.append(self._file.write(packed))
        except OSError as error:
            refuse_full_disk(error)
            raise

    def extend(self, other: "Spool") -> None:
        """Add the parts of another spool."""
        for each in other._packed():
            self._add(each)

    def tables(self) -> Iterator[pa.Table]:
        """Yield the parts."""
        return (pa.ipc.open_stream(each).read_all() for each in self._packed())

    def _packed(self) -> Iterator[bytes]:
        start = 0
        for size in self._sizes:
            self._file.seek(start)
            yield self._file.read(size)
            start += size

    def __reduce__(self) -> tuple[Any, tuple[bytes, ...]]:
        return Spool, tuple(self._packed())

    def __del__(self) -> None:
        self._file.close()


def pack(bets: pa.Table) -> bytes:
    """Return a part of the table in the form in which it is kept."""
    stream = pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
    with pa.ipc.new_stream(stream, bets.schema, options=options) as writer:
        writer.write_table(bets)
    return bytes(stream.getvalue())
