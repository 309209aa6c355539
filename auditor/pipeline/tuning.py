"""Settings of the whole process: for our own, and never for one that calls the API."""

import ctypes
import gc
import os
import platform
import sys
from typing import Any

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # From glibc's malloc.h.


def tune_interpreter() -> None:
    # A thread that returns from NumPy should not wait 5 ms for one that replays rounds.
    sys.setswitchinterval(0.0002)
    # Nothing here multiplies matrices, and BLAS would keep a core busy while its threads start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # The caches hold many small objects and few cycles; searching them often is wasted.
    gc.set_threshold(200_000, 50, 1_000)
    if platform.libc_ver()[0] == "glibc":
        # Or each column would be handed back to the system, and paged in again for the next.
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 16 << 20)
        libc.mallopt(_M_TRIM_THRESHOLD, 64 << 20)


class _WithoutPandas:
    @staticmethod
    def find_spec(name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def load_arrow_without_pandas() -> None:
    """Arrow looks for pandas once, on first use, and importing it is a fifth of a short run."""
    finder: Any = _WithoutPandas()
    sys.meta_path.insert(0, finder)
    try:
        import pyarrow as pa

        pa.array([0])
    finally:
        sys.meta_path.remove(finder)
