import io
import struct
import zlib

import numpy as np
import pillow_heif
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageFile

from detection_core.files import read_picture
from detection_core.files.pictures import picture_size


def saved(image, form, **options):
    out = io.BytesIO()
    if form == "heic":
        exif = {"exif": options["exif"].tobytes()} if options else {}
        pillow_heif.encode("RGB", image.size, image.convert("RGB").tobytes(), out, **exif)
    else:
        image.save(out, form, **options)
    return out.getvalue()


@pytest.mark.parametrize("form", ["jpeg", "png", "tiff", "webp"])
def test_a_turned_photo_is_upright(form):
    image, exif = Image.new("RGB", (4000, 2000), "white"), Image.Exif()
    image.paste("red", (0, 0, 1000, 1000))
    exif[0x0112] = 6  # turn it clockwise
    picture = read_picture(data := saved(image, form, exif=exif))
    assert picture_size(data) == picture.size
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
        data = saved(Image.new("1", (side, side)), "png")
        for read in (read_picture, picture_size):
            with pytest.raises(ValueError, match="limit of 110 megapixels"):
                read(data)


@given(
    st.sampled_from(["jpeg", "png", "gif", "webp", "bmp", "heic"]),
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


@pytest.mark.parametrize("form", ["heic", "avif"])
@pytest.mark.parametrize(
    ("orientation", "size", "red"),
    [(1, (200, 100), (9, 9)), (3, (200, 100), (190, 90)), (6, (100, 200), (90, 9))],
)
def test_a_phones_photo_is_turned_once(form, orientation, size, red):
    image, exif = Image.new("RGB", (200, 100), "white"), Image.Exif()
    image.paste("red", (0, 0, 40, 40))
    exif[0x0112] = orientation
    picture = read_picture(data := saved(image, form, exif=exif))
    assert picture.size == picture.image.size == picture_size(data) == size
    assert picture.image.getpixel(red) == pytest.approx((255, 0, 0), abs=8)
    assert "HEIF" not in Image.OPEN


def noise(size):
    return Image.fromarray(np.random.default_rng(0).integers(0, 256, (*size[::-1], 3), np.uint8))


@pytest.mark.parametrize("size", [(160, 120), (900, 1400)])
@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_rows": 1}])
def test_a_jpeg_may_lack_its_last_bytes_but_not_most_of_them(size, options):
    data = saved(noise(size), "jpeg", **options)
    top = (0, 0, size[0], size[1] // 2)
    for lacking in (1, 2, 40, 300):
        opened = read_picture(data[:-lacking]).image
        assert opened.crop(top) == read_picture(data).image.crop(top)
    for share in (0.1, 0.4):
        with pytest.raises(ValueError, match="cut short"):
            read_picture(data[: int(share * len(data))])
    assert not ImageFile.LOAD_TRUNCATED_IMAGES


def test_a_jpeg_that_was_cut_at_a_restart_marker_is_cut_short():
    data = saved(noise((160, 400)), "jpeg", restart_marker_rows=1)
    for marker in range(0xD0, 0xD8):
        with pytest.raises(ValueError, match="cut short"):
            read_picture(data[: data.index(bytes([0xFF, marker]))])


@pytest.mark.parametrize("form", ["png", "tiff"])
@pytest.mark.parametrize(
    ("values", "greys"),
    [
        ([0, 1023, 4095], [0, 64, 255]),
        ([21_000, 22_000, 25_000], [0, 64, 255]),  # a thermal camera's
        ([20 * 257, 64 * 257, 200 * 257], [20, 64, 200]),
    ],
)
def test_a_narrow_range_of_16_bits_is_stretched(form, values, greys):
    picture = read_picture(saved(Image.fromarray(np.array([values], np.uint16)), form))
    assert np.array(picture.image)[0, :, 0].tolist() == greys


def test_12_bits_of_colour_are_not_black():
    def chunk(body):
        return (len(body) - 4).to_bytes(4) + body + zlib.crc32(body).to_bytes(4)

    header = b"IHDR" + struct.pack(">IIBBBBB", 1, 1, 16, 2, 0, 0, 0)
    pixels = b"IDAT" + zlib.compress(struct.pack(">BHHH", 0, 4095, 1280, 0))
    data = b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, (header, pixels, b"IEND")))
    assert read_picture(data).image.getpixel((0, 0)) == (255, 85, 0)


@pytest.mark.parametrize("form", ["jpeg", "png", "bmp"])
def test_the_size_needs_only_the_header(form):
    assert picture_size(saved(noise((300, 200)), form)[:1000]) == (300, 200)
    with pytest.raises(ValueError, match="damaged, or not one of JPEG"):
        picture_size(b"not a picture")


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "LA", "P", "1", "I;16"])
def test_a_huge_picture_is_reduced_in_bands_to_the_same_picture(mode):
    grey = Image.linear_gradient("L").resize((900, 1501))
    image = (
        Image.fromarray(np.asarray(grey) * np.uint16(257)) if mode == "I;16" else grey.convert(mode)
    )
    exif = Image.Exif()
    exif[0x0112] = 6
    image.save(out := io.BytesIO(), "png", exif=exif)
    banded, whole = read_picture(out.getvalue(), 100), read_picture(out.getvalue(), 1600)
    assert (banded.size, banded.image.size) == ((1501, 900), (100, 60))
    expected = np.asarray(whole.image.resize((100, 60)), int)
    assert abs(np.asarray(banded.image) - expected).mean() < 2
