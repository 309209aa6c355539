"""Strip the padding from cells, and even out differences of spelling that do not matter."""

import re
import unicodedata
import zlib

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.columns import Mask, text_bytes, to_mask
from auditor.base.vocabulary import table_key

TYPED = "\u2063"
"""An invisible tag on a fraction stored as a number, whose point is surely a decimal mark."""

ERROR = "#ERROR!"
"""Stands in a cell that holds an error such as #REF!."""
UNCALCULATED = "#FORMULA!"
"""Stands in a workbook's cell whose formula was saved without a result."""

MOST_REPEATED = 64 << 20
"""A file may store one long text and put it on every row. Past this many bytes, it is abridged."""
ABRIDGED_TO = 500

PADDING = " \t\r\n\u00a0\u2007\u2009\u202f\u3000\u200b\u200e\u200f\u2060\ufeff" + TYPED
_STARTS_PADDING = np.isin(np.arange(256), [char.encode()[0] for char in PADDING])
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "œ": "oe"})


def trim(cell: str) -> str:
    """Return a cell without the spaces and invisible characters around it."""
    return cell.strip(PADDING)


def trim_all(cells: pa.Array) -> pa.Array:
    """Return a column of cells without the spaces and invisible characters around each."""
    return pc.utf8_trim(cells, PADDING)


def table_keys(names: pa.Array) -> pa.Array:
    """Return some names of tables as they are compared."""
    return pa.array(map(table_key, names.to_pylist()), pa.string())


def is_blank(cells: pa.Array) -> Mask:
    """Return the cells that hold nothing, or only spaces and invisible characters."""
    offsets, data = text_bytes(cells.cast(pa.string()))
    blank: Mask = np.diff(offsets) == 0
    # Trimming is slow, and most cells give themselves away by their first byte.
    filled = np.flatnonzero(~blank)
    padded = filled[_STARTS_PADDING[data[offsets[filled]]]]
    blank[padded] = to_mask(pc.equal(trim_all(cells.take(padded)), ""))
    return blank


def fold(text: str) -> str:
    """Return a text in lower case without accents, so that Égalité and EGALITE are one word."""
    lower = unicodedata.normalize("NFKC", text).casefold().translate(_UMLAUTS)
    return "".join(c for c in unicodedata.normalize("NFD", lower) if not unicodedata.combining(c))


def squash(text: str) -> str:
    """Fold a text to letters and digits, so that `Player Cards` and `player_cards` are one name."""
    return re.sub(r"[\W_]+", "", fold(text))


def as_key(text: str) -> str:
    """Fold a text to words joined by underscores, so that `21+3` becomes `21_3`."""
    return "_".join(re.findall(r"[^\W_]+", fold(text)))


def abridged(text: str) -> str:
    """Return the start of a long text, with a checksum that keeps it apart from other texts."""
    if len(text) <= ABRIDGED_TO:
        return text
    return f"{text[:ABRIDGED_TO]}… ({zlib.crc32(text.encode()):08x})"
