"""Tune the whole process for speed. The command line does this, but the API never does.

What each setting earns is in docs/performance.md.
"""

import ctypes
import gc
import os
import platform
import sys
from typing import Any

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # From glibc's malloc.h.


def tune_interpreter() -> None:
    """Set up threads, garbage collection and memory for an audit, before NumPy is imported."""
    # The few matrices here are small, and BLAS would keep a core busy while its threads start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # The caches hold many small objects and few cycles, so frequent searches would find nothing.
    gc.set_threshold(200_000, 50, 1_000)
    if platform.libc_ver()[0] == "glibc":
        # One allocator for Arrow and NumPy lets each use what the other has freed. The thresholds
        # keep a freed column from being handed back to the system, and paged in again at once.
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
    """Load Arrow while pandas is hidden, since Arrow would import it on first use if it could."""
    finder: Any = _WithoutPandas()
    sys.meta_path.insert(0, finder)
    try:
        import pyarrow as pa

        pa.array([0])
    finally:
        sys.meta_path.remove(finder)
