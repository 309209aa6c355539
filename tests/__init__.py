import os

import pytest

pytest.register_assert_rewrite("tests.helpers")
# As in the command. Several workers, each with threads of BLAS, take four times as long.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
