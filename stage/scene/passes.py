"""The shipped detector's passes over a street. In a drag, each redoes only what has changed."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from functools import cache, lru_cache
from threading import Lock

from detection_core import Detections
from detection_core.learning.detector import Detector, Prediction
from detection_core.learning.network import as_input
from detection_core.learning.rerunning import Rerunner
from detection_core.street import Composer

from ..model import ASSETS
from .pictures import AnyPicture, Boxes, Street

MOST_REMEMBERED = 64  # tabs, at 0.7 MB each

Memory = tuple[Composer, Detector]  # of one tab's last picture

_dragging = ContextVar[str | None]("dragging", default=None)
_remembered: dict[str, Memory] = {}  # by tab, the longest unused first
_lock = Lock()


@cache
def shipped_detector() -> Detector:
    return Detector.load(19, ASSETS / "detector.npz")


def predict(detector: Detector, picture: AnyPicture, objects: Boxes) -> Prediction:
    x = as_input([picture.pixels(objects, detector.input_size)])
    return detector.predict(x, picture.size)[0]


@contextmanager
def mid_drag(tab: str) -> Iterator[None]:
    token = _dragging.set(tab)
    try:
        yield
    finally:
        _dragging.reset(token)


def found_on(picture: AnyPicture, figures: Boxes) -> Detections:
    """The same object for the same input, so that later steps can be cached by it.

    A partial pass rounds differently, in the sixth digit. So a scene at rest gets a whole one.
    """
    if _dragging.get() is None or not isinstance(picture, Street):
        return _whole(picture, figures)
    return _partial(picture, figures)


@lru_cache(maxsize=128)
def _whole(picture: AnyPicture, figures: Boxes) -> Detections:
    return predict(shipped_detector(), picture, figures).detections


@lru_cache(maxsize=128)
def _partial(picture: Street, figures: Boxes) -> Detections:
    tab = _dragging.get() or ""
    composer, detector = memory = _take(tab)
    x = as_input([composer(picture.to_compose(figures))])
    found = detector.predict(x, picture.size)[0].detections
    with _lock:  # only now: an interrupted pass leaves it half written
        _remembered[tab] = memory
    return found


def _take(tab: str) -> Memory:
    """Any memory gives the right answer, but the tab's own leaves the least to redo."""
    with _lock:
        if tab not in _remembered and len(_remembered) >= MOST_REMEMBERED:
            tab = next(iter(_remembered))
        if tab in _remembered:
            return _remembered.pop(tab)
    whole = shipped_detector()
    rerunner = Rerunner.of(whole.network, whole.input_size)
    return Composer(whole.input_size), replace(whole, network=rerunner)
