"""Where the candidates' tags go, and which candidate a click means."""

import numpy as np

from detection_core import Detections, pairwise_iou
from stage import kit as k

# A tag keeps its size on screen, so it spans the most of the picture on a phone: this far each way.
TAG_REACH = (70, 24)
EDGE_REACH = 12
ALONG, CLEAR = 43, 13  # from a box's corner to its tag's centre


def tag_centres(found: Detections) -> list[k.Point]:
    """Each tag touches its own box, on a side where no other box is."""
    rivals = (pairwise_iou(found.xyxy, found.xyxy) > 0) & (
        found.class_id[:, None] == found.class_id
    )
    centres = []
    for (x1, y1, _, y2), near in zip(found.xyxy.tolist(), rivals, strict=True):
        y = y1 - CLEAR if y1 == found.xyxy[near, 1].min() else y2 + CLEAR
        covers_another = len(k.boxes_under(found.xyxy, (x1 + ALONG, y)))
        centres.append((x1 - ALONG if covers_another else x1 + ALONG, y))
    return centres


def clicked_box(found: Detections, point: k.Point) -> int | None:
    """The box with its tag here, else the nearest edge of a box that is here or close by."""
    to_tags = (abs(np.subtract(tag_centres(found), point)) / TAG_REACH).max(axis=1)
    if to_tags.min() <= 1:
        return int(to_tags.argmin())
    to_edges = k.distance_to_edges(found.xyxy, point)
    close = [*k.boxes_under(found.xyxy, point), *np.flatnonzero(to_edges <= EDGE_REACH)]
    return min(map(int, close), key=lambda index: to_edges[index], default=None)
