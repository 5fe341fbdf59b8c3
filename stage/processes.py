"""A worker's process. The nicer it is, the more it yields to the frames."""

import os
import sys
from contextlib import suppress
from threading import Thread

import psutil
from loky import ProcessPoolExecutor

IDLE_SECONDS = 60  # then the process ends and gives its memory back
BACKGROUND = 10  # the niceness from which it takes only spare time
ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",  # more threads only slow matrices this small
    # Linux would hand every large array back to the system: two fifths of a training step.
    "MALLOC_MMAP_THRESHOLD_": "32000000",
    "MALLOC_TRIM_THRESHOLD_": "64000000",
}


def _start(server_id: int, niceness: int) -> None:
    if hasattr(os, "nice"):
        os.nice(niceness)
    if sys.platform == "linux" and niceness >= BACKGROUND:
        with suppress(OSError):  # a sandbox may forbid it
            # Niceness alone makes a frame wait for the end of this worker's time slice.
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
    Thread(target=_end_with, args=[server_id], daemon=True).start()


def _end_with(server_id: int) -> None:
    """However the server ends."""
    try:
        psutil.Process(server_id).wait()
    finally:
        os._exit(0)


class Pool(ProcessPoolExecutor):  # type: ignore[misc]
    def __init__(self, niceness: int) -> None:
        start = {"initializer": _start, "initargs": (os.getpid(), niceness)}
        super().__init__(1, timeout=IDLE_SECONDS, env=ENVIRONMENT, **start)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        super().shutdown(wait, kill_workers=cancel_futures)
