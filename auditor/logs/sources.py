"""Open what the user named, and hand out the sheets in it."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from auditor.errors import AuditError
from auditor.logs.delimited import read_delimited
from auditor.logs.frames import read_frame
from auditor.logs.layout import count_fields
from auditor.logs.options import ReadOptions
from auditor.logs.sheet import Sheet
from auditor.phrases import say

if TYPE_CHECKING:
    import pandas as pd

Source: TypeAlias = "str | pd.DataFrame"


class Opened(NamedTuple):
    sha256: str | None
    sheets: Iterator[Sheet]


def name_of(source: Source) -> str:
    return source if isinstance(source, str) else "<DataFrame>"


@contextmanager
def open_source(source: Source, options: ReadOptions) -> Iterator[Opened]:
    if not isinstance(source, str):
        yield Opened(None, iter([read_frame(source)]))
        return
    try:
        with Path(source).open("rb") as stream:
            sha256 = hashlib.file_digest(stream, "sha256").hexdigest()
            yield Opened(sha256, iter([read_delimited(stream, options, count_fields)]))
    except FileNotFoundError as error:
        raise AuditError(say("There is no such file. Check its name and folder.")) from error
    except OSError as error:
        raise AuditError(
            say(
                "The file cannot be read: {cause}. Close it in other programs, and check your "
                "access to it.",
                cause=error.strerror or error,
            )
        ) from error
