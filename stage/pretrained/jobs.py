"""What the model's worker does with a photo. The model goes when the idle worker does."""

import io
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TYPE_CHECKING, Any

from detection_core import Detections
from detection_core.boxes import Size
from detection_core.pretrained import Detr, WeightsError, load_detr, weights
from detection_core.pretrained.detr import input_size

if TYPE_CHECKING:
    from PIL.Image import Image

Job = Callable[..., Any]
Readings = tuple[list[str], list[Detections]]
AT_ONCE = 2

_loaded = cache(load_detr)


def run_each(job: Job, folder: str | None, asks: Sequence[tuple[Any, ...]]) -> list[Any]:
    """An ask is a photo's JPEG, then the job's other arguments."""
    from PIL import Image

    if not folder and not weights.cached():  # a download starts only at a user's word
        raise WeightsError(weights.DAMAGED)
    detr = _loaded(folder)
    with ThreadPoolExecutor(AT_ONCE) as pool:  # numpy lets go of Python's lock
        return list(pool.map(lambda ask: job(detr, Image.open(io.BytesIO(ask[0])), *ask[1:]), asks))


def readings(detr: Detr, image: "Image", size: Size) -> Readings:
    """The class names; each decoder layer's boxes, then the last one's without self-attention."""
    memory = detr.encode(image, input_size(size))
    unattended = detr.decode(memory, size, self_attention=False).detections[-1]
    return detr.names, [*detr.decode(memory, size).detections, unattended]
