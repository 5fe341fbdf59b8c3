"""The network's real output on two streets, and constructed cases with simulated candidates."""

from typing import Any

from detection_core.street.figures import RIDER
from stage.scene.library import BUSY_STREET, CAR, MOTORCYCLE, ONE_CAR, PEDESTRIAN, TWENTY
from stage.scene.model import Box, Scene


def _case(title: str, objects: list[Box], candidates: list[Box]) -> Scene:
    return Scene(
        title=title, backdrop=2, source="simulated", objects=tuple(objects), drawn=tuple(candidates)
    )


RIDER_SCENE = _case(
    "Rider on a motorcycle",
    [Box(200, 232, 600, 463, MOTORCYCLE, look=4), Box(262, 136, 458, 432, PEDESTRIAN, look=RIDER)],
    [
        Box(212, 208, 588, 460, MOTORCYCLE, 0.93),
        Box(196, 236, 612, 472, MOTORCYCLE, 0.78),
        Box(246, 126, 540, 452, PEDESTRIAN, 0.86),
        Box(236, 118, 524, 440, PEDESTRIAN, 0.71),
    ],
)
# The first two people overlap more than the third person's two boxes do.
CROWD = _case(
    "Crowd",
    [
        Box(190, 170, 310, 450, PEDESTRIAN, look=4),
        Box(214, 184, 336, 470, PEDESTRIAN, look=5),
        Box(500, 176, 622, 462, PEDESTRIAN, look=13),
    ],
    [
        Box(190, 170, 310, 450, PEDESTRIAN, 0.94),
        Box(214, 184, 336, 470, PEDESTRIAN, 0.80),
        Box(500, 176, 622, 462, PEDESTRIAN, 0.90),
        Box(528, 150, 652, 436, PEDESTRIAN, 0.84),
    ],
)
CHAIN = _case(
    "Chain",
    [Box(150, 270, 450, 400, CAR, look=5), Box(330, 290, 630, 420, CAR, look=8)],
    [
        Box(150, 270, 450, 400, CAR, 0.9),
        Box(240, 272, 540, 404, CAR, 0.8),
        Box(330, 274, 630, 410, CAR, 0.7),
    ],
)
NESTED = _case(
    "Nested duplicate",
    list(ONE_CAR.objects),
    [Box(216, 286, 544, 434, CAR, 0.92), Box(360, 322, 536, 426, CAR, 0.74)],
)
FULL = BUSY_STREET.but(title="19 × 19 × 5 candidates", source="19x19x5")

SCENES: list[dict[str, Any]] = [
    {"scene": scene}
    for scene in (BUSY_STREET, ONE_CAR, RIDER_SCENE, CROWD, CHAIN, NESTED, FULL, TWENTY)
]
