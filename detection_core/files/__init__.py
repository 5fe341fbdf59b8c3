"""Reading and writing pictures and box files: YOLO, COCO, Pascal VOC and CSV."""

from collections.abc import Sequence

from ..boxes import Detections, Objects, Size
from .coco import write_coco
from .csv_boxes import write_csv
from .gathering import Dataset, WhichImageError, as_dataset, on_picture
from .pictures import read_picture
from .reading import read_boxes
from .rows import BoxFile, Labels, Row
from .voc import write_voc
from .yolo import write_names, write_yolo

__all__ = [
    "BoxFile",
    "Dataset",
    "WhichImageError",
    "as_dataset",
    "on_picture",
    "read_boxes",
    "read_picture",
    "write_boxes",
]

WRITERS = {
    "yolo": write_yolo,
    "names": write_names,
    "coco": write_coco,
    "voc": write_voc,
    "csv": write_csv,
}


def write_boxes(
    form: str, boxes: Objects | Detections, names: Sequence[str], image: str, size: Size
) -> bytes:
    """One picture's boxes as "yolo" (with its "names" file), "coco", "voc" or "csv"."""
    if form not in WRITERS:
        raise ValueError(f"the format must be one of {', '.join(WRITERS)}, got {form!r}")
    rows = []
    for index, (xyxy, class_id) in enumerate(zip(boxes.xyxy.tolist(), boxes.class_id, strict=True)):
        if class_id >= len(names):
            raise ValueError(f"row {index}: class_id {class_id} has no name")
        row = Row(image, names[class_id], tuple(xyxy))
        if isinstance(boxes, Detections):
            rows.append(row._replace(score=float(boxes.score[index])))
        else:
            crowd, difficult = bool(boxes.crowd[index]), bool(boxes.difficult[index])
            rows.append(row._replace(crowd=crowd, difficult=difficult))
    return WRITERS[form](Labels(image, size, list(names), rows))
