"""Pictures to try the lesson on, for someone who has no photos to hand."""

from detection_core.files import Dataset
from detection_core.street import CLASS_NAMES, SIZE, render, street
from stage import kit as k

from .photos import Photo, as_dataset

SEEDS = range(100, 128)


def sample() -> Dataset:
    streets = [street(seed, 1 + seed % 3) for seed in SEEDS]
    jpegs = [k.to_jpeg(render(each, SIZE), 80) for each in streets]
    items, albums = k.items.bundled(jpegs)
    for item in (*jpegs, *albums):
        k.items.put(item)
    photos = [
        Photo(f"street-{number}.jpg", SIZE, item, objects=each.objects)
        for number, (each, item) in enumerate(zip(streets, items, strict=True), 1)
    ]
    photos[0] = photos[0]._replace(objects=None)  # left for the user to label
    return as_dataset(photos, CLASS_NAMES)
