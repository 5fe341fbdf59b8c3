import io

import numpy as np
import pytest
from PIL import Image

from detection_core import street
from detection_core.pixels import as_sticker, halved, paste, resized, resized_cutout
from detection_core.street import drawings
from stage.drawing.images import to_png


def noise(seed, channels):
    random = np.random.default_rng(seed)
    height, width, *size = random.integers(1, 90, 4).tolist()
    return random.integers(0, 256, (height, width, channels), np.uint8), tuple(size)


@pytest.mark.parametrize(("resize", "channels"), [(resized, 3), (resized_cutout, 4)])
def test_resizing_agrees_with_pillow(resize, channels):
    for seed in range(150):
        pixels, size = noise(seed, channels)
        expected = Image.fromarray(pixels).resize(size, Image.Resampling.BILINEAR)
        assert np.array_equal(resize(pixels, size), expected), seed


@pytest.mark.parametrize("at", [(3, 5), (-7, -4), (30, 35), (-200, 0), (0, 200)])
def test_pasting_and_halving_agree_with_pillow(at):
    picture = np.random.default_rng(0).integers(0, 256, (40, 50, 3), np.uint8)
    cutout, expected = noise(1, 4)[0], Image.fromarray(picture.copy())
    expected.paste(Image.fromarray(cutout), at, Image.fromarray(cutout))
    paste(picture, as_sticker(cutout), *at)
    assert np.array_equal(picture, expected)
    assert np.array_equal(halved(picture), expected.reduce(2))


def test_stored_drawings_give_the_same_street(tmp_path, monkeypatch):
    name = "figure/1/8"
    drawn = drawings.drawing(name)
    drawings.store(tmp_path / "all.npz")
    monkeypatch.setattr(drawings, "_stored", {})
    drawings.use_stored(tmp_path / "all.npz")
    assert np.array_equal(drawings.drawing.__wrapped__(name), drawn)
    assert street.render(street.street(1), (30, 20)).size == (30, 20)


def test_pillow_reads_our_png():
    pixels = noise(2, 3)[0]
    assert np.array_equal(Image.open(io.BytesIO(to_png(pixels))), pixels)
    indexed = to_png(np.array([[0, 1]], np.uint8), bytes([0, 0, 0, 9, 8, 7]))
    shown = np.asarray(Image.open(io.BytesIO(indexed)).convert("RGBA"))
    assert shown.tolist() == [[[0, 0, 0, 0], [9, 8, 7, 255]]]
