"""Evaluate on what a user brings."""

import io
import json
from contextlib import redirect_stdout
from copy import copy
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from detection_core import Detections, Objects
from detection_core.files import Dataset
from stage import items
from stage import kit as k
from stage.drawing.images import to_jpeg
from stage.scene.datasets import as_item
from stage.scene.pictures import Upload

from ..conftest import text_of
from ..test_every_lesson import check_frame, request

HEADER = "class,xmin,ymin,xmax,ymax"
HUDDLE = [f"cat,{x},0,{x + 40},40" for x in (0, 10, 100)]  # the first two have an IoU of 0.6
TRUTH = "\n".join([HEADER, *HUDDLE])
FOUND = "\n".join([f"{HEADER},score", *(f"{row},0.{9 - i}" for i, row in enumerate(HUDDLE))])
A, B = (0, 0, 40, 40), (100, 0, 140, 40)
TABS = ["Curve", "Best F1", "Mistakes", "Confusion", "Classes"]


def with_data_set(visit, truths, detections, names=("cat", "dog"), **more):
    images = [f"photo{index}.jpg" for index in range(len(truths))]
    data = Dataset(list(names), images, [(200, 100)] * len(images), truths, detections, **more)
    source = k.ManyImages(item=items.put(as_item(data)))
    scene = k.Scene(title="Set", picture=Upload(name="a", size=(200, 100)), source=source)
    client = visit("evaluate")
    return client.act("restore", client.state.adopt(scene).model_dump_json())


def under_the_picture(client):
    return " ".join(map(text_of, client.reply["parts"]["legend"]))


def test_perfect_results_score_1_however_they_arrive(visit, picture):
    files = {"a.png": picture(), "truth.csv": TRUTH, "found.csv": FOUND}
    client = visit("evaluate").bring(files)
    assert client.readouts["map"] == "1.0000"
    assert client.set("nms_threshold", 0.5).readouts["map"] == "0.6667"
    assert client.choose("Busy street").choose("a.png").readouts["map"] == "1.0000"
    assert visit("nms").bring(files).act("visit", "evaluate").readouts["map"] == "1.0000"


def test_results_that_another_lesson_adds_to_the_scene_are_not_thinned(visit, picture):
    client = visit("evaluate").bring({"a.png": picture(), "truth.csv": TRUTH})
    client.set("nms_threshold", 0.5).act("visit", "nms").bring({"found.csv": FOUND})
    assert client.act("visit", "evaluate").readouts["map"] == "1.0000"


def test_nms_is_offered_only_where_it_would_help(visit, picture):
    client = visit("evaluate").bring({"a.png": picture(), "truth.csv": TRUTH, "found.csv": FOUND})
    assert "Run NMS" not in client.text
    found = Detections([A, A, B], [0.9, 0.8, 0.7], [0] * 3)
    client = with_data_set(visit, [Objects([A, B], [0, 0])], [found])
    assert "mAP would be 1.0000" in client.text
    assert (client.readouts["map"], client.use("Run NMS").readouts["map"]) == ("0.8333", "1.0000")


def test_no_score_where_no_class_name_is_shared(visit, picture):
    files = {"a.png": picture(), "truth.csv": TRUTH, "found.csv": FOUND.replace("cat", "Katze")}
    client = visit("evaluate").bring(files)
    assert client.readouts == {}
    assert "The predictions say Katze; the true boxes say cat" in client.text


def test_vocs_extra_pixel_is_on_offer_and_leaves_coco_alone(visit):
    client = with_data_set(
        visit, [Objects([(0, 0, 9, 9)], [0])], [Detections([(0, 0, 4, 9)], [0.9], [0])]
    )
    assert client.readouts["map"] == "0.0000"
    client.use("AP from", ["all-points", True])
    assert (client.readouts["map"], client.readouts["coco"]) == ("1.0000", "0.0000")


def test_images_with_no_truth_are_named(visit):
    found = [Detections([A], [score], [0]) for score in (0.5, 0.9)]
    client = with_data_set(visit, [Objects([A], [0]), Objects([], [])], found, unlabelled=[1])
    assert (client.readouts["map"], client.readouts["fp"]) == ("0.5000", "1")
    assert "No truth for photo1.jpg" in client.text
    assert client.lesson.article(client.state).exhibits[-1].content["image"] == ["photo1.jpg"]
    assert "1. photo1.jpg" in client.use("Show").text


def test_a_mistakes_pictures_come_worst_first_a_page_at_a_time(visit):
    photos = [items.put(to_jpeg(Image.new("RGB", (20, 10), 20 * i))) for i in range(9)]
    found = [Detections([A, B], [0.99, (i + 1) / 10], [0, 0]) for i in range(8)]
    found.append(Detections([A], [0.99], [0]))
    client = with_data_set(visit, [Objects([A], [0])] * 9, found, pictures=photos)
    client.use("Mistakes").use("background")
    assert "Background:8 images, worst first" in under_the_picture(client)
    assert all(f"{place}. photo{8 - place}.jpg" in client.text for place in range(1, 7))
    assert set(client.reply["sprites"]) == {f"item/{key}" for key in photos[2:8]}

    client.use("Next page").act("point", (450, 100))
    assert "photo0.jpg" in under_the_picture(client)
    assert client.reply["sprites"] == [f"item/{photos[0]}"]
    assert "cat 0.10: FP, background" in client.text
    assert "photo1.jpg" in under_the_picture(client.use("Previous image"))
    assert "7. photo1.jpg" in client.use("Back to the list").text


def test_a_click_on_a_box_of_a_data_set_gives_its_reason(visit):
    client = with_data_set(visit, [Objects([A], [1])], [Detections([A], [0.9], [0])])
    assert "IoU 1.00 with a true dog, but it says cat" in client.act("point", (20, 20)).text
    assert "but it says" not in client.act("point", (150, 20)).text


def test_what_the_user_leaves_with(visit, tmp_path, monkeypatch):
    found = [Detections([B, A, A], [0.2, 0.7, 0.8], [0] * 3), Detections([B], [0.6], [1])]
    truths = [Objects([A], [0]), Objects([A, B], [1, 1])]
    ids = {"image_ids": [17, 4], "category_ids": [3, 9], "only_pixels": [1]}
    client = with_data_set(visit, truths, found, **ids).act("use_pair", 0.5, 0.6)
    boxes = client.lesson.boxes(client.state)
    assert [each.score.tolist() for each in boxes.detections] == [[0.2, 0.8], [0.6]]
    assert {name: getattr(boxes, name) for name in ids} == ids

    monkeypatch.chdir(tmp_path)
    for name, make in client.lesson.downloads(client.state).items():
        (tmp_path / name).write_bytes(make())
    with redirect_stdout(io.StringIO()) as output:
        exec(client.lesson.script(client.state), {})
    printed = dict(line.split() for line in output.getvalue().splitlines())
    assert (printed.pop("score_threshold"), printed.pop("nms_threshold")) == ("0.5", "0.6")
    assert printed.keys() == {"map", "coco", "precision", "recall", "f1"}
    assert printed.items() <= client.readouts.items()


NOTHING, MANY = Detections([], [], []), np.arange(2_000)
ODD = {
    "nothing at all": (Objects([], []), NOTHING, "no true boxes to find"),
    "no truth": (Objects([], []), Detections([A], [0.5], [0]), "no true boxes to find"),
    "no detections": (Objects([A], [0]), NOTHING, "no detections"),
    "only a crowd": (Objects([A], [0], [1]), Detections([A], [0.5], [0]), "crowd or difficult"),
    "2,000 classes": (
        Objects([A] * 2_000, MANY),
        Detections([A] * 200, MANY[:200] / 200, MANY[:200] // 2),
        "mAP",
    ),
}


@pytest.mark.parametrize("case", ODD)
def test_every_tab_and_every_click_in_it_on_odd_data(visit, case):
    truth, found, words = ODD[case]
    client = with_data_set(visit, [truth], [found], [f"class {n}" for n in MANY])
    for tab in TABS:
        assert words in client.use(tab).text
        ElementTree.fromstring(client.download("SVG"))
        for control in [each for each in client.controls() if each[1]["data-act"] == "look_at"]:
            after = copy(client).act(*request(control, []))
            check_frame(after)
            assert after.state.look.at == json.loads(control[1]["data-with"])[0]["at"]
    assert client.lesson.article(client.state).exhibits


def test_sharing_a_data_set_without_its_spare_photos_keeps_the_nms_threshold(visit):
    keys = [items.put(to_jpeg(Image.new("RGB", (9, 9), n))) for n in (0, 99)]
    names, albums = items.bundled(list(map(items.get, keys)))
    photos = tuple(map(items.put, albums))
    state = with_data_set(visit, [Objects([A], [0])], [NOTHING], pictures=names[:1]).state
    shared = state.but(scene=state.scene.but(photos=photos), nms_threshold=0.4).shared()
    assert (shared.nms_threshold, shared.scene.source == state.scene.source) == (0.4, False)
