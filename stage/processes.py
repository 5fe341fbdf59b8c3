"""A worker's process. It runs at low priority, so that it never holds up a drag."""

import os
from concurrent.futures import Executor

from loky import ProcessPoolExecutor

IDLE_SECONDS = 60  # then the process ends and gives its memory back
ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",  # more threads only slow matrices this small
    # Linux would hand every large array back to the system: two fifths of a training step.
    "MALLOC_MMAP_THRESHOLD_": "32000000",
    "MALLOC_TRIM_THRESHOLD_": "64000000",
}


def _be_polite() -> None:
    if hasattr(os, "nice"):
        os.nice(10)


def new_pool() -> Executor:
    return ProcessPoolExecutor(1, timeout=IDLE_SECONDS, initializer=_be_polite, env=ENVIRONMENT)
