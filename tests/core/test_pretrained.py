import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from safetensors.numpy import save_file

from detection_core import nms
from detection_core.pretrained import WeightsError, load_detr, weights
from scripts.serving import ROOT, free_port
from stage.pretrained.jobs import readings
from stage.scene import datasets, detected

from ..hub import Hub

# Query, class, score and corners, from transformers 5.27 on coffee.jpg resized to 720 × 480.
FROM_TRANSFORMERS = [
    (71, "cup", 0.9977, [169.95, 19.39, 411.67, 286.19]),
    (59, "dining table", 0.9925, [-0.07, 0.81, 599.77, 395.62]),
    (92, "spoon", 0.985, [326.89, 64.64, 425.52, 328.23]),
    (5, "spoon", 0.1136, [192.25, 60.48, 423.7, 317.07]),
    (94, "spoon", 0.0515, [324.15, 166.8, 407.38, 326.63]),
]


@pytest.fixture(scope="module")
def detr():
    return load_detr()


def photo(name):
    with Image.open(ROOT / "assets" / name) as image:
        return image.copy()


def test_it_agrees_with_transformers(detr):
    found = detr.detect(photo("coffee.jpg"))
    queries, names, scores, corners = map(list, zip(*FROM_TRANSFORMERS, strict=True))
    assert (len(found), np.argsort(-found.score)[:5].tolist()) == (100, queries)
    assert [detr.names[c] for c in found.class_id[queries]] == names
    assert found.score[queries] == pytest.approx(scores, abs=0.002)
    assert found.xyxy[queries] == pytest.approx(np.array(corners), abs=0.5)


@pytest.mark.parametrize("name", sorted(path.name for path in (ROOT / "assets").glob("*.jpg")))
def test_the_stored_output_is_that_of_a_fresh_run(detr, name):
    image = photo(name)
    fresh = datasets.from_item(detected.as_item(*readings(detr, image, image.size), image.size))
    stored = datasets.from_item((ROOT / "assets/detr" / name).with_suffix(".json").read_bytes())
    for ours, theirs in zip(fresh.detections, stored.detections, strict=True):
        assert ours.score == pytest.approx(theirs.score, abs=0.001)
        assert ours.xyxy == pytest.approx(theirs.xyxy, abs=0.2)
        sure = ours.score > 0.5  # below that, two classes may tie
        assert [fresh.names[c] for c in ours.class_id[sure]] == [
            stored.names[c] for c in theirs.class_id[sure]
        ]


def test_self_attention_is_what_removes_the_copies(detr):
    image = photo("coffee.jpg")
    *layers, unattended = readings(detr, image, image.size)[1]
    runs = [nms(each, score_threshold=0.6) for each in (layers[-1], layers[0], unattended)]
    assert [(run.passed.sum(), len(run.keep)) for run in runs] == [(3, 3), (5, 3), (7, 3)]


@pytest.mark.parametrize(("mode", "size"), [("L", (1, 1)), ("RGBA", (900, 2)), ("P", (33, 65))])
def test_any_picture_gives_a_hundred_boxes(detr, mode, size):
    found = detr.detect(Image.new(mode, size), shorter_side=32)
    assert found.xyxy.shape == (100, 4)
    assert np.isfinite(found.xyxy).all()


@pytest.mark.parametrize("fault", ["missing", "cut short", "another model"])
def test_a_bad_folder_is_refused_and_left_alone(tmp_path, fault):
    (tmp_path / weights.CONFIG).write_text('{"id2label": {"0": "cat"}}')
    if fault != "missing":
        save_file({"w": np.zeros(9)}, tmp_path / weights.ARRAYS)
    if fault == "cut short":
        os.truncate(tmp_path / weights.ARRAYS, 80)
    before = set(tmp_path.iterdir())
    with pytest.raises(WeightsError, match="DETR's"):
        load_detr(tmp_path)
    assert set(tmp_path.iterdir()) == before


def launch(environment, *flags):
    command = [sys.executable, "launcher.py", *flags]
    done = subprocess.run(
        command, cwd=ROOT, env=os.environ | environment, capture_output=True, text=True
    )
    assert "Traceback" not in done.stderr
    return done.returncode, done.stdout + done.stderr


def test_fetching_ahead_says_what_went_wrong_and_then_works(tmp_path):
    with Hub() as hub:
        online = hub.environment(tmp_path)
        offline = online | {"HF_ENDPOINT": f"http://127.0.0.1:{free_port()}"}
        assert launch(offline, "--fetch-detr") == (1, f"{weights.UNREACHED}\n")
        forbidden = online | {"HF_HUB_OFFLINE": "1"}
        assert launch(forbidden, "--fetch-detr") == (1, f"{weights.FORBIDDEN}\n")
        for hub.fault, message in (("short", weights.INTERRUPTED), ("garbled", weights.DAMAGED)):
            code, said = launch(online, "--fetch-detr")
            assert (code, message in said) == (1, True)
        hub.fault = ""
        assert launch(online, "--fetch-detr")[0] == 0
        assert launch(offline, "--fetch-detr")[1].startswith(f"DETR is ready, in {tmp_path}")


def test_a_folder_needs_no_hub(tmp_path):
    with Hub() as hub:
        environment = hub.environment(tmp_path)
        assert launch(environment, "--fetch-detr", "--detr", hub.folder)[0] == 0
        code, said = launch(environment, "--detr", tmp_path)
        assert (code, weights.ARRAYS in said, hub.asked) == (1, True, [])
