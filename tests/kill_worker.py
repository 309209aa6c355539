"""A Dask plugin that kills one worker in the middle of a run."""

import os
from pathlib import Path

from distributed import WorkerPlugin


class KillOnce(WorkerPlugin):
    def __init__(self, marker):
        self.marker, self.begun = marker, 0

    def transition(self, key, start, finish, **_):
        self.begun += finish == "executing"
        if self.begun == 2 and not Path(self.marker).exists():
            Path(self.marker).touch()
            os._exit(1)
