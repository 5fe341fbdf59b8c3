"""Real output on streets and photos, and constructed cases with simulated candidates."""

from inspect import signature

from detection_core.street.drawings import RIDER
from detection_core.street.simulation import ANCHORS, simulate_grid
from stage import kit as k

PEDESTRIAN, CAR, MOTORCYCLE = k.library.PEDESTRIAN, k.library.CAR, k.library.MOTORCYCLE
BUSY_STREET, ONE_CAR, TWENTY = k.library.BUSY_STREET, k.library.ONE_CAR, k.library.TWENTY

RIDER_SCENE = k.library.constructed(
    "Rider on a motorcycle",
    [
        k.Box(200, 232, 600, 463, MOTORCYCLE, look=4),
        k.Box(262, 136, 458, 432, PEDESTRIAN, look=RIDER),
    ],
    [
        k.Box(212, 208, 588, 460, MOTORCYCLE, 0.93),
        k.Box(196, 236, 612, 472, MOTORCYCLE, 0.78),
        k.Box(246, 126, 540, 452, PEDESTRIAN, 0.86),
        k.Box(236, 118, 524, 440, PEDESTRIAN, 0.71),
    ],
)
# The first two people overlap more than the third person's two boxes do, and those two score the
# same. So neither threshold gets all three right, but Soft-NMS, which weighs both at once, does.
CROWD = k.library.constructed(
    "Crowd",
    [
        k.Box(190, 170, 310, 450, PEDESTRIAN, look=4),
        k.Box(214, 184, 336, 470, PEDESTRIAN, look=5),
        k.Box(500, 176, 622, 462, PEDESTRIAN, look=13),
    ],
    [
        k.Box(190, 170, 310, 450, PEDESTRIAN, 0.94),
        k.Box(214, 184, 336, 470, PEDESTRIAN, 0.92),
        k.Box(500, 176, 622, 462, PEDESTRIAN, 0.62),
        k.Box(526, 150, 650, 436, PEDESTRIAN, 0.62),
    ],
)
CHAIN = k.library.constructed(
    "Chain",
    [k.Box(150, 270, 450, 400, CAR, look=5), k.Box(330, 290, 630, 420, CAR, look=8)],
    [
        k.Box(150, 270, 450, 400, CAR, 0.9),
        k.Box(240, 272, 540, 404, CAR, 0.8),
        k.Box(330, 274, 630, 410, CAR, 0.7),
    ],
)
NESTED = k.library.constructed(
    "Nested duplicate",
    list(ONE_CAR.objects),
    [k.Box(216, 286, 544, 434, CAR, 0.92), k.Box(360, 322, 536, 426, CAR, 0.74)],
)
_SIDE = signature(simulate_grid).parameters["size"].default
FULL = BUSY_STREET.but(
    title=f"{_SIDE} × {_SIDE} × {len(ANCHORS)} candidates", source=k.Simulation()
)
# DETR's real answer would leave NMS nothing to do.
CITRUS, *PHOTOS = (k.with_detr(photo, reading="unattended") for photo in k.library.DETECTED)

STREETS = BUSY_STREET, ONE_CAR, RIDER_SCENE, CROWD, CHAIN, NESTED, FULL, TWENTY
SCENES: list[k.Settings] = [{"scene": scene} for scene in (*STREETS, CITRUS, *PHOTOS)]
