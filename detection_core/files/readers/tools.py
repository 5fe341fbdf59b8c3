"""The JSON of labelling tools, and of darknet. A shape that is not a box becomes its bounds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

import orjson

from ...boxes import cxcywh_to_xyxy, to_fractions
from ..rows import BoxFile, Image, Row, from_rows, number, stated_size
from .context import Context, bounds, rectangle

Entry = dict[str, Any]


def _numbers(entry: Entry, keys: str, where: str) -> list[float]:
    return [number(entry.get(key), f"{where}: {key}") for key in keys.split()]


def _label(value: object) -> str:
    return "" if value is None else str(value).strip()


def _score(entry: Entry, where: str) -> float | None:
    key = next((key for key in ("score", "confidence") if entry.get(key) is not None), None)
    return number(entry[key], f"{where}: {key}") if key else None


def with_shapes_left_out(found: BoxFile, shapes: int) -> BoxFile:
    left_out = shapes - len(found)
    remark = f"Left out, as points, lines or masks: {left_out:,} of its shapes."
    return found.with_remark(remark) if left_out else found


def read_labelme(content: Entry, context: Context) -> BoxFile:
    size = stated_size(content.get("imageWidth"), content.get("imageHeight"))
    rows = []
    for index, shape in enumerate(content["shapes"], 1):
        where, kind = f"shape {index}", shape.get("shape_type") or "polygon"
        points = [[number(value, f"{where}: points") for value in xy] for xy in shape["points"]]
        if kind == "circle" and len(points) == 2:
            (x, y), radius = points[0], abs(complex(*points[0]) - complex(*points[1]))
            points = [[x - radius, y - radius], [x + radius, y + radius]]
        if points and kind not in ("point", "points", "line", "linestrip"):
            label = _label(shape["label"])
            rows.append(Row(where, 0, label, bounds(points), _score(shape, where)))
    image = context.own_image(content.get("imagePath") or "", size)
    return with_shapes_left_out(from_rows("LabelMe", [image], rows), len(content["shapes"]))


def read_createml(content: list[Entry], context: Context) -> BoxFile:
    images = [Image(str(entry.get("image") or entry["imagefilename"])) for entry in content]
    rows = []
    for at, entry in enumerate(content):
        for index, box in enumerate(entry["annotations"], 1):
            where = f"{images[at].name}, box {index}"
            xyxy = cxcywh_to_xyxy(_numbers(box["coordinates"], "x y width height", where))
            rows.append(Row(where, at, _label(box["label"]), xyxy.tolist(), _score(box, where)))
    return from_rows("CreateML", images, rows)


def read_darknet(content: list[Entry], context: Context) -> BoxFile:
    images = [Image(str(frame.get("filename") or frame["frame_id"])) for frame in content]
    rows = []
    for at, frame in enumerate(content):
        for index, box in enumerate(frame["objects"], 1):
            where = f"{images[at].name}, box {index}"
            values = _numbers(box["relative_coordinates"], "center_x center_y width height", where)
            xyxy = cxcywh_to_xyxy(values).tolist()
            rows.append(Row(where, at, _label(box["name"]), xyxy, _score(box, where)))
    return replace(from_rows("darknet", images, rows).as_role(scored=True), in_fractions=True)


def _regions(task: Entry) -> Iterator[Entry]:
    """Of a task's latest annotation. The JSON-MIN export lists them under the project's own key."""
    if "data" in task:
        done = [each for each in task.get("annotations") or () if not each.get("was_cancelled")]
        results = done[-1]["result"] if done else ()
        return (result | result["value"] for result in results if "original_width" in result)
    lists = (value for value in task.values() if isinstance(value, list))
    return (e for value in lists for e in value if isinstance(e, dict) and "original_width" in e)


def read_label_studio(content: list[Entry], context: Context) -> BoxFile:
    images, rows, shapes = [], [], 0
    for at, task in enumerate(content):
        data, size = task.get("data", task), None
        name = unquote(data.get("image") or next(v for v in [*data.values(), ""] if type(v) is str))
        for index, region in enumerate(_regions(task), 1):
            where, shapes = f"task {at + 1}, region {index}", shapes + 1
            size = stated_size(region["original_width"], region["original_height"]) or (1, 1)
            if "rectanglelabels" in region:
                x, y, w, h = _numbers(region, "x y width height", where)
                percent: Sequence[Sequence[float]] = rectangle(x, y, x + w, y + h)
            elif not (percent := region["points"] if "polygonlabels" in region else ()):
                continue
            points = [(x * size[0] / 100, y * size[1] / 100) for x, y in percent]
            xyxy = to_fractions(bounds(points, region.get("rotation") or 0, points[0]), size)
            label = (region.get("rectanglelabels") or region.get("polygonlabels") or ["object"])[0]
            rows.append(Row(where, at, str(label).strip(), xyxy.tolist()))
        images.append(Image(name.rpartition("?d=")[2].partition("?")[0] or str(at + 1), size))
    found = with_shapes_left_out(from_rows("Label Studio", images, rows), shapes)
    return replace(found, in_fractions=True)


def read_via(content: Entry, context: Context) -> BoxFile:
    entries = list(content.get("_via_img_metadata", content).values())
    regions = [
        (at, region["shape_attributes"], region.get("region_attributes") or {})
        for at, entry in enumerate(entries)
        for listing in [entry["regions"]]
        for region in (listing.values() if isinstance(listing, dict) else listing)
    ]
    return _via([Image(str(entry["filename"])) for entry in entries], regions, context)


def read_via_table(columns: dict[str, Sequence[str]], context: Context) -> BoxFile:
    """VIA's CSV has the same JSON in its cells."""
    names = columns.get("filename") or columns.get("#filename", ())
    places = {name: at for at, name in enumerate(dict.fromkeys(names))}
    try:
        cells = zip(
            names, columns["region_shape_attributes"], columns["region_attributes"], strict=True
        )
        regions = [(places[n], orjson.loads(shape), orjson.loads(a)) for n, shape, a in cells]
        return _via([Image(name) for name in places], [r for r in regions if r[1]], context)
    except (orjson.JSONDecodeError, LookupError, TypeError, AttributeError):
        raise ValueError("it looks like VIA, but a region is malformed") from None


def _via(images: list[Image], regions: list[tuple[int, Entry, Entry]], context: Context) -> BoxFile:
    keys = {key: key for _, _, attributes in regions for key in attributes}
    usual = next((key for key in keys if key.lower() in ("label", "class", "name")), "")
    key = context.decide("class", "which VIA attribute is the class?", keys, usual) if keys else ""
    rows = []
    for index, (at, shape, attributes) in enumerate(regions, 1):
        where = f"region {index}"
        if shape["name"] == "rect":
            x, y, w, h = _numbers(shape, "x y width height", where)
            xyxy = [x, y, x + w, y + h]
        elif shape["name"] == "polygon":
            xyxy = bounds(list(zip(shape["all_points_x"], shape["all_points_y"], strict=True)))
        elif shape["name"] == "circle":
            x, y, radius = _numbers(shape, "cx cy r", where)
            xyxy = [x - radius, y - radius, x + radius, y + radius]
        else:
            continue
        label = attributes.get(key) or "object"  # a tick box gives {name: true}
        rows.append(Row(where, at, _label(min(label) if type(label) is dict else label), xyxy))
    return with_shapes_left_out(from_rows("VIA", images, rows), len(regions))
