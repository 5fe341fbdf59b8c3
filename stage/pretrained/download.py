"""Whether this server has DETR's weights. They are fetched only when a user asks."""

import logging
import os
from threading import Lock, Thread
from typing import Any

from detection_core.pretrained import WeightsError, weights

from .. import equipment
from ..refusal import NEEDS_THE_APP, Refused

FOLDER_VARIABLE = "DETECTION_LAB_DETR"
SIZE = f"{weights.BYTES / 1e6:.0f} MB"


def folder() -> str | None:
    """The one that whoever runs the server chose."""
    return os.environ.get(FOLDER_VARIABLE) or None


def is_here() -> bool:
    return equipment.current.is_the_app and bool(folder() or weights.cached())


class _Download:
    def __init__(self) -> None:
        self.share, self.failure = 0.0, ""
        self.thread = Thread(target=self._run, daemon=True)
        self.thread.start()

    def _run(self) -> None:
        from tqdm import tqdm

        download = self

        class Bar(tqdm):  # type: ignore[type-arg]
            def __init__(self, *_: Any, initial: float = 0, **__: Any) -> None:
                super().__init__(disable=True)
                download.share = initial / weights.BYTES

            def update(self, n: float | None = 1) -> None:
                download.share = min(1, download.share + (n or 0) / weights.BYTES)

        try:
            weights.download(Bar)
        except WeightsError as error:
            logging.getLogger(__name__).warning("DETR's download failed: %r", error.__cause__)
            download.failure = str(error)


_lock = Lock()
_last: _Download | None = None  # all who ask share one


def is_on_its_way() -> bool:
    return bool(_last and _last.thread.is_alive())


def start() -> None:
    global _last
    if not equipment.current.is_the_app:
        raise Refused(NEEDS_THE_APP.format("Running DETR"))
    with _lock:
        if not is_here() and not is_on_its_way():
            _last = _Download()


def share() -> float:
    return _last.share if _last else 0


def has_arrived() -> bool:
    """False while it is on its way. Raises `Refused` if it is not."""
    on_its_way = is_on_its_way()  # asked first, since it may end in between
    if is_here():
        return True
    if on_its_way:
        return False
    raise Refused((_last and _last.failure) or weights.INTERRUPTED)
