import base64
import io
import json

import pytest
from PIL import Image

from scripts.serving import ROOT
from stage import items
from stage.sharing import saved_limits, saving

BOX = [1, 2, 3, 4, 0, 1, -1, False, False]
VERSION_1 = (ROOT / "tests/stored/lesson-v1.detlab").read_bytes()


@pytest.fixture
def saved(visit, picture):
    files = {"a.png": picture(), "a.csv": "xmin,ymin,xmax,ymax,class,score\n1,2,30,40,cat,0.9"}
    return json.loads(visit("nms").bring(files).download("Save"))


def notice(visit, content, **style):
    return visit("box").bring({"a.detlab": json.dumps(content, **style)}).notice


def check(visit, make, most, words):
    """It opens at the limit, and names it just past it, however the JSON is spaced."""
    for style in ({"separators": (",", ":"), "ensure_ascii": False}, {"indent": 1}):
        assert notice(visit, make(most), **style).startswith("Opened")
        refusal = f"a.detlab is past the limit of {most:,} {words}"
        assert notice(visit, make(most + 1), **style).startswith(refusal)


def with_item(saved, part, item):
    holder, key = saved["view"]["state"]["scene"][part], items.key_of(item)
    del saved["items"][holder["item"]]
    holder["item"] = key
    saved["items"][key] = base64.urlsafe_b64encode(item).decode()
    return saved


@pytest.mark.parametrize(
    ("field", "value", "most", "words"),
    [
        ("objects", lambda n: [BOX] * n, 3_000, "true boxes"),
        ("drawn", lambda n: [BOX] * n, 1_000, "candidates drawn by hand"),
        ("changed", lambda n: [[0, BOX]] * n, 1_000, "candidates edited by hand"),
        ("names", lambda n: [f'"[{i}' for i in range(n)], 2_000, "classes"),
        ("names", lambda n: ["cat", ('😀é"x' * n)[:n]], 200, "characters in a name"),
        ("title", lambda n: "x" * n, 200, "characters in a name"),
    ],
)
def test_the_limits_of_a_scene(visit, saved, field, value, most, words):
    def make(count):
        saved["view"]["state"]["scene"][field] = value(count)
        return saved

    check(visit, make, most, words)


@pytest.mark.parametrize("field", ["objects", "painted"])
def test_the_limit_of_a_street(visit, field):
    saved = json.loads(visit("box").download("Save"))
    scene = saved["view"]["state"]["scene"]

    def make(count):
        (scene if field == "objects" else scene["picture"])[field] = [BOX] * count
        return saved

    check(visit, make, 60, "figures on a street")


def test_the_limits_of_a_route(visit, saved):
    view = saved["view"]

    def route(count):
        return saved | {"route": {"stops": [view | {"id": 100 + n} for n in range(count)]}}

    def caption(count):
        return saved | {"view": view | {"state": view["state"] | {"caption": "x" * count}}}

    check(visit, route, 100, "stops")
    check(visit, caption, 300, "characters in a caption")


@pytest.mark.parametrize("part", ["source", "picture"])
def test_the_limits_of_its_items(visit, saved, part):
    key = saved["view"]["state"]["scene"]["source"]["item"]
    boxes = json.loads(base64.urlsafe_b64decode(saved["items"][key]))

    def candidates(n):
        found = {"xyxy": [BOX[:4]] * n, "score": [0.1] * n, "class_id": [0] * n}
        return with_item(saved, "source", json.dumps(boxes | {"detections": [found]}).encode())

    def photo(side):
        Image.new("RGB", (side, 8)).save(out := io.BytesIO(), "jpeg")
        return with_item(saved, "picture", out.getvalue())

    make, most, words = {
        "source": (candidates, 40_000, "candidates for one picture"),
        "picture": (photo, 1_600, "px"),
    }[part]
    check(visit, make, most, words)


def test_the_limits_of_version_1(visit):
    old = json.loads(VERSION_1)
    assert "limit of 100 stops" in notice(visit, old | {"route": [old["view"]] * 101})
    old["uploads"]["upload-1"]["images"][0]["candidates"] = [BOX] * 40_001
    assert "limit of 40,000 candidates" in notice(visit, old)


def test_the_limit_of_a_data_set(visit, saved):
    item = json.dumps({"detections": [{"xyxy": [BOX[:4]] * 1_000}] * 1_001}).encode()
    assert "limit of 1,000,000 boxes" in notice(visit, with_item(saved, "source", item))


def test_the_limits_of_size(visit, saved, monkeypatch):
    assert "limit of 8,000,000 values" in notice(visit, saved | {"other": [0] * 8_000_000})
    saved["items"]["0" * 32] = "AAAA" * 700_000
    monkeypatch.setattr(saved_limits, "MAX_ITEM_BYTES", 2_000_000)
    assert "limit of 2 MB for one scene" in notice(visit, saved)
    monkeypatch.setattr(saving, "MAX_BYTES", 2_000_000)
    assert "limit of 2 MB for a saved lesson" in notice(visit, saved)
