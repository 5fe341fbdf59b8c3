"""Giving up on a slow frame that its user has moved on from."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock, get_ident


class Hurried(BaseException):
    """Not an `Exception`, so that no lesson catches it."""


class Hurry:
    """One thread paints, and another may `interrupt` it."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._painter: int | None = None

    @contextmanager
    def allowed(self, is_allowed: bool) -> Iterator[None]:
        self._painter = get_ident() if is_allowed else None
        try:
            yield
        finally:
            with self._lock:
                self._painter = None

    def interrupt(self) -> None:
        """It takes effect only inside the mathematics, which holds no lock and fills no cache.

        So that need not check for it, and still reads like its formula.
        """
        import ctypes

        with self._lock:
            frame = sys._current_frames().get(self._painter or 0)
            if (
                self._painter
                and frame
                and frame.f_globals["__name__"].startswith("detection_core.")
            ):
                thread, self._painter = ctypes.c_ulong(self._painter), None
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(Hurried))
