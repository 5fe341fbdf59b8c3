"""The empty street. Its colours are soft, so that figures and boxes stand out."""

from random import Random

from PIL import Image

from .drawings import HEIGHT, WIDTH
from .pen import Pen, mix

KERB = 250  # where the houses stand

SKIES = (
    ("#a9d6f2", "#eaf6fb"),
    ("#f6c9b4", "#fdf0dc"),
    ("#c3c8ee", "#fbe9e7"),
    ("#b5e0df", "#f5f8e8"),
)
WALLS = ("#edc9b2", "#f3e2c2", "#c9d6e6", "#dcb8b2", "#cfdcc8", "#dcd2e6", "#f1ece2")
LEAVES = ("#8fbf94", "#a3c98d", "#7fb39c", "#e3b877")
ROADS = ("#9ba3b4", "#a5a9b5", "#949fb0")


def _sky(pen: Pen, random: Random) -> None:
    top, low = random.choice(SKIES)
    for band in range(0, KERB, 5):
        pen.box(0, band, WIDTH, 6, mix(top, low, band / KERB))
    pen.disc(random.uniform(60, 740), random.uniform(35, 70), 26, "#fff8df")
    for _ in range(3):
        x, y = random.uniform(0, 720), random.uniform(25, 80)
        pen.box(x, y, 96, 20, "#ffffff", 9)
        pen.disc(x + 36, y + 2, 17, "#ffffff")
        pen.disc(x + 60, y + 6, 13, "#ffffff")
    for left in range(-20, WIDTH, 55):
        y = random.uniform(105, 170)
        pen.box(left, y, random.uniform(40, 70), KERB - y, mix(mix(top, low, 0.5), "#8d96b8", 0.16))


def _house(pen: Pen, random: Random, x: float) -> float:
    bays, floors, wall = random.randint(3, 5), random.randint(1, 4), random.choice(WALLS)
    width, top = 28 * bays + 14, KERB - 58 - 34 * floors
    trim, glass = mix(wall, "#4a5068", 0.2), mix(wall, "#7d9cc0", 0.55)
    if floors < 3 and random.random() < 0.6:
        roof = [(x - 4, top), (x + 18, top - 24), (x + width - 18, top - 24), (x + width + 4, top)]
        pen.shape(roof, mix(wall, "#a8645a", 0.5))
    pen.box(x, top, width, KERB - top, wall)
    pen.box(x - 3, top, width + 6, 5, trim)
    for floor in range(floors):
        for bay in range(bays):
            colour = "#fff6d8" if random.random() < 0.15 else glass
            pen.box(x + 13 + 28 * bay, top + 15 + 34 * floor, 16, 21, colour, 2)
    pen.box(x + 12, KERB - 38, width - 52, 28, glass, 2)
    pen.box(x + width - 32, KERB - 38, 20, 38, trim, 2)
    if random.random() < 0.6:
        awning = mix(random.choice(("#d9695f", "#4f9d94", "#e2a34b")), wall, 0.35)
        for stripe in range(int(width - 40) // 10):
            pen.box(x + 7 + 10 * stripe, KERB - 47, 10, 14, "#fbf8f2" if stripe % 2 else awning, 3)
    return width


def _tree(pen: Pen, random: Random, x: float) -> None:
    leaves = random.choice(LEAVES)
    pen.box(x - 3, KERB - 44, 6, 58, "#a08c7a", 2)
    for dx, dy, radius, light in ((-15, -50, 20, 0), (15, -52, 21, 0), (0, -72, 24, 0.15)):
        pen.disc(x + dx, KERB + dy, radius, mix(leaves, "#ffffff", light))


def _road(pen: Pen, random: Random) -> None:
    road = random.choice(ROADS)
    paint = mix(road, "#ffffff", 0.6)
    pen.box(0, KERB, WIDTH, 52, "#e4e0da")
    for x in range(0, WIDTH + 60, 50):
        pen.stroke([(x, KERB + 1), (x + (x - 400) * 0.08, KERB + 50)], 1.5, "#d6d1ca")
    pen.box(0, KERB + 50, WIDTH, 8, "#c8c5c3")
    pen.box(0, KERB + 57, WIDTH, HEIGHT, road)
    crossing = random.uniform(-300, 1000)
    for x in range(random.randint(-60, 0), WIDTH, 110):
        if not -90 < x - crossing < 150:
            pen.box(x, 398, 56, 5, paint, 2)
    for stripe in range(6):
        lean = (crossing - 340) * 0.025 * stripe
        pen.box(crossing + lean - 3 * stripe, 318 + 30 * stripe, 105 + 6 * stripe, 14, paint, 2)


def draw_backdrop(seed: int, scale: float) -> Image.Image:
    random, pen = Random(seed), Pen(WIDTH, HEIGHT, scale)
    _sky(pen, random)
    x = random.uniform(-60, 0)
    while x < WIDTH:
        x += _house(pen, random, x) + random.choice([0, 0, 8, 46])
    _road(pen, random)
    for third in range(3):
        _tree(pen, random, (third + random.uniform(0.1, 0.9)) * WIDTH / 3)
    return pen.image.convert("RGB")
