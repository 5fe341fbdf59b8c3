"""What the lesson on matching says, against what is so."""

import io
import re
from contextlib import redirect_stdout

import numpy as np
import pytest
from PIL import Image
from scipy.optimize import linear_sum_assignment

from detection_core import nms
from detection_core.pretrained import load_detr
from detection_core.pretrained.detr import input_size
from detection_core.suppression_tally import tally
from pages.no_nms import scenes
from pages.no_nms.runs import match
from stage import kit as k
from stage.pretrained import download, results

from ..conftest import text_of
from ..test_teach import finished


@pytest.fixture
def client(visit):
    return visit("no-nms")


@pytest.fixture(scope="module")
def detr():
    return load_detr()


def test_it_opens_on_a_near_copy_and_a_dearer_greedy(client):
    assert "#3 is a near-copy of #2, which has C. So it is told “no object”" in client.text
    assert float(client.readouts["cost"]) < float(client.readouts["greedy"])
    client.move("candidates:3", *scenes.SPARE.objects[2].xyxy)
    assert "#3 gets C" in client.text
    assert "#2 no object" in client.text


def test_greedys_mistake_ends_when_the_box_goes_left(client):
    assert "Greedy would take #0 for B" in client.experiment("Greedy's mistake").text
    assert "#1 → A" in client.text
    client.move("candidates:0", 160, 268, 440, 396)
    assert client.readouts["cost"] == client.readouts["greedy"]
    assert "Greedy finds the same pairs" in client.text


def test_totals_and_workings_come_out_as_printed(client):
    rng = np.random.default_rng(0)
    for _ in range(40):
        name = rng.choice(["candidates:0", "candidates:3", "objects:1", "objects:2"])
        client.move(str(name), *rng.uniform(0, 500, 4).tolist())
        lit = [float(text_of(n)) for n in client.nodes("panel") if "made" in n[1].get("class", "")]
        cost = match(client.state.scene).cost
        assert client.readouts["cost"] == f"{sum(lit[:3]):.2f}"
        assert client.readouts["cost"] == f"{cost[linear_sum_assignment(cost)].sum():.2f}"
        assert client.readouts["greedy"] == f"{sum(lit[3:]):.2f}"
        working, result = re.search(r"= (\(1 − \d[^=]+) = (\d+\.\d\d)", client.text).groups()
        by_hand = eval(working.replace("−", "-").replace("×", "*"))
        assert by_hand == pytest.approx(float(result), abs=0.00501)


def test_a_side_that_runs_short_is_named(client):
    for left in (3, 2):
        client.act("select", f"candidates:{left}").act("delete")
    assert "1 object gets no prediction" in client.text
    for _ in range(3):
        client.act("select", "objects:0").act("delete")
    assert "every prediction is told “no object”" in client.text
    assert client.readouts["cost"] == "0.00"


def test_no_pair_of_thresholds_gets_the_crowd_right(client):
    run = match(scenes.CROWD)
    for score in run.found.score:
        for iou in np.linspace(0, 1, 51):
            kept = nms(run.found, score_threshold=score, iou_threshold=iou).kept
            assert tally(run.objects, kept).boxes.tolist() != [1, 1, 1]
    client.experiment("No right threshold")
    assert "any that finds every object doubles one" in client.text
    assert "B missed" in client.text
    assert "C doubled" in client.use("IoU threshold", 0.7).text
    assert "one box on each object, with no NMS" in client.use("Learnt from matching", 1).text
    assert {n for name, n in client.readouts.items() if name.startswith("none")} == {"0"}


def test_a_threshold_that_is_said_to_be_right_is(client):
    client.use("Against NMS").move("candidates:3", 502, 166, 630, 460)
    client.use("IoU threshold", float(re.search(r"a threshold of ([\d.]+)", client.text)[1]))
    assert {n for name, n in client.readouts.items() if name.startswith("nms")} == {"0"}


def test_a_fitting_box_that_matching_passes_over_is_not_denied(client):
    loose, fitting = k.Box(100, 100, 190, 300, score=1), k.Box(100, 100, 210, 300, score=0.05)
    scene = k.library.constructed("Passed over", [k.Box(100, 100, 300, 300)], [loose, fitting])
    assert tally(match(scene).objects, match(scene).found).found.all()
    client.use("Against NMS").set("scene", scene.model_dump(mode="json"))
    assert "the paired boxes do not fit" in client.use("Learnt from matching", 1).text
    assert client.readouts["none_missed"] == "1"


def test_copies_give_way_and_return_with_no_download(client, monkeypatch):
    monkeypatch.setattr(download, "is_here", lambda: False)
    assert client.use("DETR's layers").readouts == {"passed": "23", "copies": "4"}
    client.use("Next near-copy")
    assert "#24 says “orange” with score 0.95. It is a near-copy of #99" in client.text
    assert "too low to count. In layer 1 it was" in client.use("Decoder layer", 6).text
    assert "no near-copy, down from 4" in client.use("All boxes").text
    assert "32 near-copies, against 0" in client.use("Skip self-attention", True).text
    assert not client.reply["running"]


def test_a_click_chooses_the_query_under_it(client):
    client.choose("Photo: coffee").use("Decoder layer", 6)
    assert "says “spoon”" in client.act("point", (335, 200)).text
    assert "says “cup”" in client.act("point", (200, 100)).text


@pytest.mark.parametrize("scene", k.library.DETECTED, ids=lambda scene: scene.picture.name)
def test_the_stored_layers_are_the_networks(detr, scene):
    stored = k.detr_decodings.known(scene)
    memory = detr.encode(Image.open(k.ASSETS / scene.picture.name), input_size(scene.size))
    for skipped in (False, True):
        fresh = detr.decode(memory, scene.size, not skipped)
        for layer, found in enumerate(fresh.detections):
            assert stored.layers[skipped][layer].score == pytest.approx(found.score, abs=2e-3)
            assert stored.layers[skipped][layer].xyxy == pytest.approx(found.xyxy, abs=0.5)
            look = fresh.attention[layer][24]
            assert stored.look(skipped, layer, 24) == pytest.approx(look / look.max(), abs=0.04)


def test_the_users_photo_is_read_and_read_again_after_a_restart(client, detr):
    client.bring({"mine.jpg": (k.ASSETS / "coffee.jpg").read_bytes()})
    assert "DETR has not read this photo yet" in client.text
    before = finished(client.use("Detect")).readouts
    assert int(before["copies"]) > 0
    results._done.clear()
    assert finished(client.reloaded()).readouts == before
    client.use("Matching").set("draws", "objects").draw(172, 17, 410, 308)
    assert "Part of a 100 × 1 cost matrix" in client.text
    assert len(client.own_scenes) == 1


@pytest.mark.parametrize("title", ["Greedy's mistake", "No right threshold", "Deaf queries"])
def test_the_script_prints_every_readout(client, title, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    state = client.experiment(title).state
    for name, make in client.lesson.downloads(state).items():
        (tmp_path / name).write_bytes(make())
    with redirect_stdout(io.StringIO()) as output:
        exec(client.lesson.script(state), {})
    assert {" ".join(each) for each in client.readouts.items()} <= {*output.getvalue().split("\n")}
