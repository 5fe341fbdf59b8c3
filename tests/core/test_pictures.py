import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from detection_core.files import read_picture


def saved(image, form, **options):
    out = io.BytesIO()
    image.save(out, form, **options)
    return out.getvalue()


@pytest.mark.parametrize("form", ["jpeg", "png", "tiff", "webp"])
def test_a_turned_photo_is_upright(form):
    image, exif = Image.new("RGB", (4000, 2000), "white"), Image.Exif()
    image.paste("red", (0, 0, 1000, 1000))
    exif[0x0112] = 6  # turn it clockwise
    picture = read_picture(saved(image, form, exif=exif))
    assert (picture.size, picture.image.size) == ((2000, 4000), (800, 1600))
    assert picture.image.getpixel((790, 10)) == pytest.approx((255, 0, 0), abs=6)


@pytest.mark.parametrize(
    ("image", "form", "colour"),
    [
        (Image.fromarray(np.full((4, 4), 128 * 257, np.uint16)), "png", (128, 128, 128)),
        (Image.fromarray(np.full((4, 4), 128 * 257, np.uint16)), "tiff", (128, 128, 128)),
        (Image.new("RGB", (4, 4), (255, 0, 0)).convert("P"), "gif", (255, 0, 0)),
        (Image.new("L", (4, 4), 90), "png", (90, 90, 90)),
        (Image.new("CMYK", (4, 4), (255, 0, 0, 0)), "jpeg", (0, 255, 255)),
        (Image.new("RGBA", (4, 4), (0, 0, 0, 0)), "png", (255, 255, 255)),
        (Image.new("LA", (4, 4), (0, 128)), "png", (127, 127, 127)),
    ],
)
def test_it_looks_as_in_a_viewer(image, form, colour):
    assert read_picture(saved(image, form)).image.getpixel((1, 1)) == pytest.approx(colour, abs=2)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_the_limit():
    assert read_picture(saved(Image.new("L", (8660, 5774)), "jpeg")).size == (8660, 5774)
    for side in (11_000, 14_000):
        with pytest.raises(ValueError, match="limit of 110 megapixels"):
            read_picture(saved(Image.new("1", (side, side)), "png"))


@given(
    st.sampled_from(["jpeg", "png", "gif", "webp", "bmp"]),
    st.floats(0, 1),
    st.binary(max_size=4),
    st.booleans(),
)
def test_a_damaged_picture_gives_a_picture_or_a_message(form, share, junk, cut):
    data = saved(Image.radial_gradient("L").resize((24, 24)), form)
    at = int(share * len(data))
    try:
        outcome = read_picture(
            data[:at] + junk + (b"" if cut else data[at + len(junk) :])
        ).image.mode
    except ValueError as error:
        outcome = str(error)
    assert outcome.startswith(("RGB", "it is"))
