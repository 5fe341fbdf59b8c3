"""Pedestrians, cars and motorcycles, each drawn from a number."""

from random import Random

from PIL import Image, ImageOps

from .drawings import RIDER
from .pen import Pen, mix

INK, STEEL, GLASS, LAMP = "#23283a", "#c9d0dc", "#d5ecf7", "#ffe9a3"
PAINTS = ("#e5484d", "#f5a524", "#2f7fe0", "#12a594", "#7c5cd6", "#f2f4f7", "#e9638f", "#2e4a7d")
SKINS = ("#f6d0b1", "#e8b48c", "#c68a5f", "#94603d", "#62402b")
HAIRS = ("#23283a", "#4b2f20", "#a8552a", "#e0b65c", "#8d8f99")
TROUSERS = ("#2b3a5c", "#33384a", "#3d5f94", "#6b4a37", "#28534f")


def _wheel(pen: Pen, x: float, y: float, radius: float) -> None:
    for share, colour in ((1, INK), (0.6, STEEL), (0.42, "#8f99ab"), (0.17, INK)):
        pen.disc(x, y, radius * share, colour)


def _pedestrian(pen: Pen, random: Random) -> None:
    skin, hair = random.choice(SKINS), random.choice(HAIRS)
    top, trousers = random.choice(PAINTS), random.choice(TROUSERS)
    stride, swing = random.uniform(22, 34), random.uniform(18, 30)
    x, far_sleeve = 120, mix(top, INK, 0.25)

    pen.stroke([(x, 54), (x + swing * 0.55, 80)], 12, far_sleeve)
    pen.stroke([(x + swing * 0.55, 80), (x + swing * 1.2, 96)], 9, mix(skin, INK, 0.12))
    for side, colour in ((-1, mix(trousers, INK, 0.35)), (1, trousers)):
        foot = x + side * stride
        pen.stroke(
            [(x + side * 4, 108), (x + side * stride * 0.5 + 5, 146), (foot, 184)], 16, colour
        )
        pen.stroke([(foot - 3, 191), (foot + 12, 191 - 2 * side)], 10, "#f7f4ee")
    if random.random() < 0.35:
        pen.box(x - 33, 52, 22, 44, random.choice(PAINTS), 9)  # a rucksack
    pen.stroke([(x + 1, 34), (x, 46)], 10, skin)
    hem, flare = random.choice([(114, 18), (114, 18), (140, 27)])
    pen.shape([(x - 17, 42), (x + 16, 42), (x + flare, hem), (x - flare, hem)], top, 0.14)
    elbow = (x - swing * 0.65, 82)
    pen.stroke([elbow, (x - swing * 0.8, 108)], 9, skin)
    pen.stroke([(x - 2, 55), elbow], 13, mix(top, INK, 0.12))

    style = random.randrange(4)
    if style == 0:
        pen.box(x - 17, 16, 18, 38, hair, 8)
    elif style == 1:
        pen.disc(x - 15, 13, 7, hair)
    pen.disc(x, 20, 16, hair)
    pen.disc(x + 4, 24, 13, skin)
    pen.shape([(x - 10, 8), (x + 14, 8), (x + 17, 17), (x - 2, 18), (x - 8, 30)], hair, 0.25)
    pen.disc(x + 10, 23, 1.6, INK)
    if style == 2:
        pen.stroke([(x - 12, 13), (x + 22, 14)], 6, random.choice(PAINTS))


def _rider(pen: Pen, random: Random) -> None:
    pen.stroke([(72, 98), (126, 112), (104, 158)], 21, TROUSERS[0])
    pen.stroke([(102, 166), (122, 170)], 13, "#6b4a37")
    pen.box(48, 40, 34, 48, PAINTS[3], 13)
    pen.stroke([(74, 90), (102, 50)], 35, PAINTS[1])
    pen.stroke([(104, 50), (124, 74), (146, 78)], 13, mix(PAINTS[1], INK, 0.15))
    pen.disc(151, 78, 7, SKINS[2])
    pen.disc(120, 22, 20, PAINTS[5])
    pen.box(120, 14, 22, 13, INK, 5)


def _car(pen: Pen, random: Random) -> None:
    paint = random.choice(PAINTS)
    # Where the cabin meets the body at the back, where its roof runs, and how high.
    back, roof_back, roof_front, front, roof = random.choice(
        [
            (38, 70, 146, 182, 14),
            (10, 32, 140, 178, 10),
            (8, 16, 152, 184, 4),
            (24, 64, 134, 180, 16),
        ]
    )
    pen.shape([(back, 60), (roof_back, roof), (roof_front, roof), (front + 4, 60)], paint, 0.13)
    pen.shape([(4, 48), (180, 48), (234, 60), (236, 94), (4, 94)], paint, 0.12)
    windows = [(back + 16, 50), (roof_back + 7, roof + 7), (roof_front - 5, roof + 7)]
    pen.shape([*windows, (front - 13, 50)], GLASS, 0.08)
    pillar = (roof_back + roof_front) / 2
    pen.box(pillar - 3, roof + 4, 6, 48 - roof, paint)
    shade = mix(paint, INK, 0.28)
    pen.box(8, 84, 224, 10, shade, 5)
    pen.stroke([(pillar, 54), (pillar, 83)], 1.4, shade)
    for handle in (pillar - 22, pillar + 9):
        pen.box(handle, 59, 12, 3, shade, 1)
    pen.box(front - 22, 44, 11, 8, shade, 3)
    pen.box(218, 63, 15, 8, LAMP, 4)
    pen.box(4, 58, 9, 11, "#b3261e", 3)
    for x in (54, 186):
        pen.disc(x, 88, 23, shade)
        _wheel(pen, x, 90, 20)


def _motorcycle(pen: Pen, random: Random) -> None:
    paint, style = random.choice(PAINTS), random.randrange(3)
    shade, seat = mix(paint, INK, 0.28), random.choice([INK, "#6b4a37"])
    radius = 27 if style == 0 else 36
    for x in (42, 188):
        _wheel(pen, x, 140 - radius, radius)
    pen.stroke([(188, 140 - radius), (158, 26)], 7, STEEL)
    if style == 0:  # a scooter
        pen.shape([(8, 112), (20, 62), (104, 62), (108, 104), (150, 104), (150, 120)], paint, 0.2)
        pen.stroke([(90, 114), (146, 114), (166, 84), (158, 40)], 15, paint)
        pen.shape([(160, 102), (170, 76), (204, 78), (218, 104)], shade, 0.25)
        pen.stroke([(34, 58), (96, 60)], 14, seat)
    else:
        pen.stroke([(42, 104), (100, 104), (156, 54), (70, 64), (42, 104)], 7, "#3a4258")
        pen.box(88, 76, 50, 38, "#6f7a90", 9)
        pen.disc(108, 98, 11, STEEL)
        pen.stroke([(128, 118), (70, 118), (34, 108)], 8, STEEL)
        pen.shape([(6, 50), (60, 54), (100, 62), (96, 82), (44, 70)], shade, 0.18)
        pen.shape([(92, 60), (118, 36), (160, 46), (150, 76), (98, 78)], paint, 0.25)
        pen.stroke([(42, 50), (92, 58)], 12, seat)
        pen.stroke([(166, 70), (186, 63), (208, 69)], 7, paint)
    if style == 2:  # a racing fairing
        pen.shape([(156, 14), (184, 40), (160, 42)], GLASS, 0.15)
        pen.shape([(150, 34), (198, 44), (160, 72), (142, 112), (118, 96)], paint, 0.18)
    pen.stroke([(160, 28), (150, 20), (134, 22)], 6, INK)
    pen.disc(174 + 10 * (style == 2), 44, 8, LAMP)


_DRAW = (_pedestrian, _car, _motorcycle)


def draw_figure(class_id: int, look: int, scale: float) -> Image.Image:
    """The figure, cropped to its paint: the picture's edges are its exact box."""
    random = Random(look * len(_DRAW) + class_id)
    pen = Pen(240, 200, scale)
    riding = (class_id, look) == (0, RIDER)
    (_rider if riding else _DRAW[class_id])(pen, random)
    figure = pen.image.crop(pen.image.getbbox())
    return ImageOps.mirror(figure) if look % 2 else figure
