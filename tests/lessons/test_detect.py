import io
import re
import time
from contextlib import redirect_stdout

import pytest
from PIL import Image

from detection_core import nms
from detection_core.pretrained import Detr, weights
from scripts.serving import ROOT
from stage import kit as k
from stage.pretrained import download, results

from .conftest import text_of

COFFEE, CAT = ((ROOT / "assets" / name).read_bytes() for name in ("coffee.jpg", "cat.jpg"))
HEADER = "filename,class,xmin,ymin,xmax,ymax"
CUP = f"{HEADER}\ncup.jpg,Cup,172,17,410,300\n"
SET = {"cup.jpg": COFFEE, "cat.jpg": CAT, "truth.csv": f"{CUP}cat.jpg,cat,0,0,420,300\n"}


def finish(client):
    for _ in range(1200):
        if not client.reply["running"]:
            return client
        time.sleep(0.05)
        client.act("refresh")
    raise AssertionError("Detect never ends")


def detect(client):
    return finish(client.use("Detect"))


def counts(client):
    return [int(client.readouts[name]) for name in ("candidates", "passed", "kept")]


def titles(client):
    return re.findall(r"[1-6] (Picture|Backbone|Queries|Decoder|Threshold|NMS|Result)", client.text)


@pytest.fixture
def unread():
    """The server has seen no photo yet."""
    results._done.clear()


@pytest.mark.parametrize("page", ["start", "nms", "evaluate"])
def test_a_photo_is_pointed_to_detect_and_a_blank_is_not(visit, page):
    client = visit(page).bring({"truth.csv": CUP})
    assert "Detect" not in client.text
    assert "Press Detect" in client.bring({"cup.jpg": COFFEE}).text
    assert "Press Detect" not in detect(client).text
    assert client.readouts.get("map") == "1.0000" or counts(client) == [100, 3, 3]


def test_start_shows_the_stages_that_detr_has(visit):
    client = visit("start").choose("Photo: coffee").set("iou_threshold", 0)
    assert titles(client) == ["Picture", "Backbone", "Queries", "Decoder", "Threshold", "Result"]
    assert "720 × 480 pixels" in client.text
    assert "23 × 15 patches" in client.act("go_to_step", 1).text
    assert "first layer, 5 score 0.60 or more" in client.act("go_to_step", 2).text
    assert client.lesson.article(client.state).code == [Detr.encode, Detr.decode, Detr.read_out]
    assert counts(client.set("score_threshold", 0)) == [100, 100, 100]

    client.set("score_threshold", 0.6).set("iou_threshold", 0.5).use("DETR", "unattended")
    assert titles(client) == ["Picture", "Backbone", "Queries", "Threshold", "NMS", "Result"]
    assert (counts(client), "not its real answer" in client.text) == ([100, 7, 3], True)
    assert nms in client.lesson.article(client.state).code


@pytest.mark.parametrize(("reading", "edit"), [("first", 0), ("unattended", 0), ("last", 1)])
def test_copy_as_python_agrees_on_a_photo_of_ones_own(visit, tmp_path, monkeypatch, reading, edit):
    monkeypatch.chdir(tmp_path)
    client = detect(visit("nms").bring({"cup.jpg": COFFEE})).use("DETR", reading)
    client = (client.draw(5, 5, 50, 50) if edit else client).act("visit", "start")
    script = client.lesson.script(client.state)
    assert ("load_detr" in script) != edit
    for name, make in client.lesson.downloads(client.state).items():
        (tmp_path / name).write_bytes(make())
    with redirect_stdout(io.StringIO()) as output:
        exec(script, {})
    assert [int(line.split()[1]) for line in output.getvalue().splitlines()] == counts(client)


def test_bundled_photos_need_no_weights(visit, monkeypatch):
    monkeypatch.setattr(weights, "cached", lambda: None)
    monkeypatch.setattr(download, "start", lambda: pytest.fail("it downloads"))
    client = visit("nms").experiment("A real photo")
    assert counts(client) == [100, 51, 19]
    assert counts(client.use("DETR", "last"))[1] == 22
    client = visit("box").choose("Photo: coffee").draw(1, 1, 40, 40).act("visit", "nms")
    assert counts(client.use("Detect")) == [100, 3, 3]
    legend = text_of(client.bring({"cat.jpg": CAT}).reply["parts"]["legend"][-1])
    assert "downloads DETR, 167 MB" in legend


def test_undo_takes_detect_back_for_good(visit, unread):
    client = detect(visit("nms").bring({"cup.jpg": COFFEE})).undo().act("refresh")
    assert (counts(client), client.reply["running"]) == ([0, 0, 0], False)


def test_detect_follows_its_photo_and_no_other(visit, unread):
    client = visit("nms").bring({"cup.jpg": COFFEE}).use("Detect")
    assert not client.use("Stop").reply["running"]
    assert not client.act("detect", "last").choose("One car").reply["running"]
    client.choose("cup.jpg").use("Detect").act("visit", "start")
    assert counts(finish(client)) == [100, 3, 3]
    assert counts(client.act("visit", "nms").act("refresh")) == [100, 3, 3]


def test_it_outlasts_a_restart_and_a_saved_file(visit, restart, unread):
    client = visit("nms").bring({"cup.jpg": COFFEE}).use("Detect")
    restart()
    saved = finish(client.reloaded()).download("Save")
    restart()
    opened = visit("start").bring({"mine.detlab": saved})
    assert counts(opened.use("DETR", "unattended"))[2] == 3


def test_the_users_own_boxes_are_kept(visit):
    found = f"{HEADER},score\ncup.jpg,mug,1,1,90,90,0.9\n"
    client = visit("nms").bring({"cup.jpg": COFFEE, "found.csv": found}).draw(5, 5, 50, 50)
    [before] = client.own_scenes
    assert counts(detect(client))[0] == 101
    assert "still under Scene" in client.notice
    assert counts(client.bring({"truth.csv": CUP}))[0] == 101
    assert "1 found" in client.text
    assert counts(client.choose(before))[0] == 2


def test_a_whole_set_is_scored(visit, restart):
    client = detect(visit("evaluate").bring(SET))
    assert (client.readouts["map"], client.readouts["fp"]) == ("1.0000", "198")
    saved = client.download("Save")
    restart()
    client = visit("evaluate").bring({"set.detlab": saved})
    source = finish(client.use("DETR", "first")).state.scene.source
    assert (source.reading, sum(map(len, source.dataset.detections))) == ("first", 200)


def test_a_set_with_its_own_predictions_keeps_them_under_scene(visit):
    client = visit("evaluate").bring(
        SET | {"found.csv": f"{HEADER},score\ncat.jpg,cat,1,1,9,9,0.9"}
    )
    [before] = client.own_scenes
    assert detect(client).readouts["fp"] == "198"
    assert client.choose(before).readouts["fp"] == "1"


def test_a_set_of_classes_that_detr_lacks_is_told_so(visit):
    truth = f"{HEADER}\ncup.jpg,raccoon,1,1,90,90\ncat.jpg,raccoon,1,1,90,90\n"
    client = detect(visit("evaluate").bring(SET | {"truth.csv": truth}))
    assert "match none of the true classes (raccoon)" in client.text
    client.use("they are different classes")
    assert (client.readouts["map"], client.state.scene.source.reading) == ("0.0000", "last")
    alone = visit("evaluate").bring({"cup.jpg": COFFEE, "a.csv": CUP.replace("Cup", "raccoon")})
    assert "DETR knows only" in detect(alone).text


def test_photos_without_labels_can_be_detected_as_a_set(visit):
    client = visit("evaluate").bring({"cup.jpg": COFFEE, "cat.jpg": CAT})
    assert isinstance(client.state.scene.source, k.ManyImages), client.text
    assert "no true boxes" in detect(client).text


def test_a_folder_that_has_gone_is_reported_and_all_else_works(visit, tmp_path, monkeypatch):
    monkeypatch.setenv(download.FOLDER_VARIABLE, str(tmp_path))
    Image.new("RGB", (9, 9), "teal").save(out := io.BytesIO(), "png")
    client = detect(visit("nms").bring({"a.png": out.getvalue()}))
    assert weights.ARRAYS in client.notice
    assert counts(client.draw(1, 1, 5, 5))[0] == 1
