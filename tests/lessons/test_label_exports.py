import io
import json
import os
import subprocess
import sys
from dataclasses import replace
from zipfile import ZipFile

import pytest

from app import site
from detection_core import Detections, Objects
from detection_core.files import Dataset
from scripts.serving import ROOT
from stage import workers
from stage.engine.responder import Engine
from stage.sharing import labels

FORMS = ["YOLO", "COCO", "VOC", "CSV"]
HEADER = "xmin,ymin,xmax,ymax,class"


def on_offer(client):
    buttons = (each for each in client.open("files").controls() if "data-gives" in each[1])
    return [json.loads(button[1]["data-with"])[0] for button in buttons]


def label_files(client):
    return [label for label in on_offer(client) if label.split()[-1] in FORMS]


@pytest.fixture
def showing(visit):
    """A tab on a lesson that shows this data set."""

    def make(count=2, images=(), **more):
        truths = [Objects([(1, 2, 30, 40)], [0])] * count
        found = [Detections([(1, 2, 30, 41)], [0.5], [0])] * count
        images = images or [f"{index}.jpg" for index in range(count)]
        data = Dataset(["cat"], images, [(100, 50)] * count, truths, found, **more)
        lesson = replace(site.engine.lessons["box"], boxes=lambda _: data)
        return visit("box", engine=Engine([lesson]))

    return make


def test_no_view_offers_an_empty_file(visit, slug):
    for settings in visit(slug).lesson.scenes:
        client = visit(slug).choose(settings["scene"].title)
        for label in label_files(client):
            data = client.download(label)
            if data.startswith(b"PK"):  # a file for each image
                archive = ZipFile(io.BytesIO(data))
                data = b"".join(map(archive.read, archive.namelist()))
            content = data.decode()
            mark = {"YOLO": " 0.", "COCO": '"bbox"', "VOC": "<bndbox>", "CSV": ","}
            assert mark[label.split()[-1]] in content.split("\r\n", 1)[-1], label


@pytest.mark.parametrize("form", FORMS)
def test_nms_exports_the_kept_boxes_and_takes_them_back(visit, picture, form):
    rows = "10,10,50,50,cat,0.9\n11,10,51,50,cat,0.8\n90,10,150,60,dog,0.7\n0,0,9,9,dog,0.1"
    photo = {"yard.png": picture()}
    client = visit("nms").bring(photo | {"found.csv": f"{HEADER},score\n{rows}"})
    assert label_files(client) == [f"Kept boxes as {each}" for each in FORMS]
    reply, content = client._ask("download", [f"Kept boxes as {form}"])
    again = visit("nms").bring(photo | {reply["download"]: content["download"]})
    found = again.state.scene.candidates().found
    assert found.xyxy.tolist() == [[10, 10, 50, 50], [90, 10, 150, 60]]
    assert found.score.tolist() == [0.9, 0.7]


def test_nms_exports_the_truth_that_it_counts(visit):
    client = visit("nms")
    assert len(client.download("YOLO").splitlines()) == len(client.state.scene.figures) > 0


def test_nothing_is_offered_that_is_not_on_show(visit, picture):
    assert label_files(visit("nms").set("veiled", True)) == FORMS
    assert label_files(visit("train")) == label_files(visit("practice")) == []
    assert on_offer(visit("nms").bring({"a.png": picture()})) == ["Save", "PNG", "SVG"]


def test_a_networks_classes_are_not_the_users(visit, picture):
    client = visit("train").bring({"a.png": picture(), "a.csv": f"{HEADER}\n5,5,50,50,cat"})
    found = Detections([(0, 0, 9, 9)], [1], [1])
    data = labels.scene_boxes(client.state.scene, found, classes=["pedestrian", "car"])
    ids = data.truths[0].class_id[0], data.detections[0].class_id[0]
    assert [data.names[each] for each in ids] == ["cat", "car"]


def test_a_scene_exports_the_users_coco_ids(visit):
    scene = visit("box").state.scene.but(image_id=139, category_ids=(1, 3, 4))
    content = json.loads(labels.side(labels.own_boxes(scene), False).offers["COCO"].make())
    assert [(a["image_id"], a["category_id"]) for a in content["annotations"]] == [(139, 3)]


def test_what_a_format_loses_is_said(visit, picture):
    def said(row):
        files = {"a.png": picture(), "a.csv": f"{HEADER},crowd,difficult\n{row}"}
        return visit("box").bring(files).open("files").text

    text = said("5,5.5,500,50,cat,1,1")
    for words in (
        "YOLO has no crowd flag: 1 crowd box will",
        "VOC has no crowd flag",
        "YOLO has no difficult flag",
        "COCO has no difficult flag",
        "VOC rounds corners",
        "1 box reaches past the picture",
    ):
        assert words in text
        assert words not in said("5,5,50,50,cat,0,0")


def test_a_data_set_comes_as_a_zip(showing):
    client = showing()
    assert label_files(client) == FORMS + [f"Predictions as {form}" for form in FORMS]
    archive = ZipFile(io.BytesIO(client.download("Predictions as YOLO")))
    assert archive.namelist() == ["classes.txt", "predictions/0.txt", "predictions/1.txt"]
    assert "Annotations/1.xml" in ZipFile(io.BytesIO(client.download("VOC"))).namelist()


def test_a_format_that_needs_the_pictures_is_withheld(showing):
    client = showing(only_fractions=[0, 1])
    assert label_files(client) == ["YOLO", "Predictions as YOLO"]
    assert "COCO, VOC, CSV. No file gives the size of 2 images" in client.text
    assert client.act("download", "COCO").refused


def test_true_boxes_with_no_picture_get_no_silent_size(visit, picture):
    client = visit("box").bring({"a.txt": "0 0.5 0.5 0.2 0.2"})
    assert label_files(client) == ["YOLO"]
    assert label_files(client.bring({"a.png": picture()})) == FORMS
    client = visit("box").bring({"a.csv": f"{HEADER}\n5,5,50,50,cat"})
    assert label_files(client) == ["CSV"]


def test_new_ids_are_announced(showing):
    assert "ids are new for 1 image" in showing(image_ids=[4, 4]).open("files").text
    assert "ids are new" not in showing(image_ids=[4, 5]).open("files").text


def test_a_renamed_file_is_announced(showing):
    client = showing(images=["a.jpg", "A.png"])
    assert "1 label file gets a new name" in client.open("files").text
    assert "labels/A-2.txt" in ZipFile(io.BytesIO(client.download("YOLO"))).namelist()


def test_a_large_export_is_written_by_the_worker(showing, monkeypatch):
    jobs, run = [], workers.exports.run
    monkeypatch.setattr(workers.exports, "run", lambda *job: jobs.append(job) or run(*job))
    counts = [len(json.loads(showing(n).download("COCO"))["images"]) for n in (2, 2_000)]
    assert (counts, len(jobs)) == ([2, 2_000], 1)


def test_every_script_says_how_to_run_it(visit, slug):
    client = visit(slug)
    script = client.lesson.script(client.state)
    assert script.startswith("# Save this as script.py") == (slug not in ("practice", "teach"))


def test_a_script_runs_beside_the_library(visit, tmp_path):
    (tmp_path / "detection_core").symlink_to(ROOT / "detection_core")
    client = visit("nms")
    (tmp_path / "script.py").write_text(client.lesson.script(client.state))
    (tmp_path / "candidates.csv").write_bytes(client.download("candidates.csv"))
    plain = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    printed = subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, env=plain)
    assert f"kept {client.readouts['kept']}" in printed.decode()
