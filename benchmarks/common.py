"""Inputs and tables that the benchmarks share."""

from pathlib import Path

import numpy as np

from detection_core import Detections
from detection_core.files import write_boxes
from detection_core.street import CLASS_NAMES, SIZE, street
from detection_core.street.simulation import simulate_grid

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
