"""Inputs and tables that the benchmarks share."""

from functools import cache
from pathlib import Path

import numpy as np

from detection_core import Detections, Objects
from detection_core.boxes import xywh_to_xyxy
from detection_core.files import Dataset, write_boxes, write_dataset
from detection_core.files.dataset import Id
from detection_core.street import CLASS_NAMES, SIZE, render, street
from detection_core.street.simulation import simulate_grid
from stage.drawing.images import to_jpeg

SEED = 20_270_101


def candidates(count: int) -> Detections:
    """A detector's output on a street of eight objects, thinned to `count` boxes."""
    found = simulate_grid(
        street(SEED, 8).objects, SEED, int(np.ceil((max(count, 1805) / 5) ** 0.5))
    )
    return found.take(np.sort(np.random.default_rng(SEED).permutation(len(found))[:count]))


def candidates_file(count: int, folder: Path) -> Path:
    path = folder / f"{count}.csv"
    path.write_bytes(write_boxes("csv", candidates(count), CLASS_NAMES, "street.png", SIZE))
    return path


@cache
def photo(seed: int, size: tuple[int, int] = (1600, 1000)) -> bytes:
    return to_jpeg(render(street(seed), size))


def row(*cells: object) -> None:
    texts = (
        f"{cell:,.{2 if cell < 10 else 0}f}" if isinstance(cell, float) else str(cell)
        for cell in cells
    )
    print("|", " | ".join(texts), "|", flush=True)


def header(*titles: str) -> None:
    print()
    row(*titles)
    row(*["---"] * len(titles))


def coco_files(seed: int, images: int, detections: int = 100) -> dict[str, bytes]:
    """Like COCO val: 80 classes, 7 objects an image, and most detections near one."""
    random, truths, found = np.random.default_rng(seed), [], []
    for _ in range(images):
        count = random.integers(1, 14)
        xywh = np.c_[random.uniform(0, 400, (count, 2)), random.uniform(10, 200, (count, 2))]
        classes, near = random.integers(0, 80, count), random.integers(0, count, detections)
        guesses = abs(xywh[near] + random.normal(0, 12, (detections, 4)))
        guessed = np.where(
            random.random(detections) < 0.7, classes[near], random.integers(0, 80, detections)
        )
        truths.append(Objects(xywh_to_xyxy(xywh.round(2)), classes))
        found.append(
            Detections(xywh_to_xyxy(guesses.round(2)), random.random(detections).round(5), guessed)
        )
    names, pictures = [f"class {n}" for n in range(80)], [f"{n:012}.jpg" for n in range(images)]
    ids: list[Id] = list(range(1, images + 1))
    data = Dataset(names, pictures, [(640, 640)] * images, truths, found, image_ids=ids)
    [truth], [results] = (
        write_dataset("coco", data, predictions=p).values() for p in (False, True)
    )
    return {"truth.json": truth, "results.json": results}
