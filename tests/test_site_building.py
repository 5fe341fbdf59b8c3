import json
import subprocess
import sys
import time

import pytest

from app import site
from detection_core.pretrained import load_detr
from detection_core.street import drawings
from scripts.serving import ROOT
from stage.hosts.site.building import folder
from stage.hosts.site.building.baking import bake
from stage.hosts.site.building.build import build
from stage.hosts.site.running.serving import Manifest, file_for
from stage.pretrained.decodings import unpacked
from stage.refusal import Refused

from .lessons.conftest import Client

EVERY_GESTURE = """
import json, sys
from stage import parcels
from stage.hosts.site.running.serving import Server

server = Server(sys.argv[1], lambda name: b"", lambda job: None)
for slug, lesson in server.engine.lessons.items():
    for settings in (*lesson.scenes, *(each.settings for each in lesson.experiments)):
        state = lesson.start(settings)
        if state.scene.is_street or slug not in ("train", "sliding-window"):
            request = {"page": slug, "state": state.model_dump_json(), "dialog": "files"}
            assert "parts" in parcels.unpack(server.respond(parcels.pack(request, {})))[0], slug
print(json.dumps(list(sys.modules)))
"""


def test_frames_need_no_pillow_plotly_loky_or_file_reader(tmp_path):
    drawings.store(tmp_path / "drawings.npz")
    modules = [f"pages.{slug.replace('-', '_')}" for slug in site.engine.lessons if slug != "teach"]
    (tmp_path / "site.json").write_text(json.dumps({"modules": modules}))
    command = [sys.executable, "-c", EVERY_GESTURE, tmp_path]
    loaded = set(json.loads(subprocess.check_output(command, cwd=ROOT)))
    assert "pages.train" in loaded
    unwanted = {"PIL", "plotly", "loky", "streamlit", "huggingface_hub", "chardet"}
    assert loaded & {*unwanted, "detection_core.files.readers", "stage.sharing.uploads"} == set()


@pytest.mark.parametrize("name", ["thesis.tex", "index.html", ".git/HEAD", folder.RECORD])
def test_a_folder_that_is_no_build_is_refused_at_once(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(Refused, match="nothing was written"):
        build(tmp_path, site.menus, None, pytest.fail)
    assert (tmp_path / name).read_text() == "mine"


def test_a_rebuild_replaces_only_its_own_files(tmp_path):
    built, outside = tmp_path / "site", tmp_path / "outside.txt"
    folder.replace(built, {"index.html": b"1", "lab-1/deep/a.js": b"", "iou/index.html": b""})
    for path in (built / "CNAME", built / "iou/notes.pdf", outside):
        path.write_text("mine")
    listed = json.loads((built / folder.RECORD).read_text())
    (built / folder.RECORD).write_text(json.dumps([*listed, "../outside.txt"]))
    folder.replace(built, {"index.html": b"2", "lab-2/a.js": b""})
    left = {path.relative_to(built).as_posix() for path in built.rglob("*")}
    assert left == {
        folder.RECORD,
        "index.html",
        "CNAME",
        "iou",
        "iou/notes.pdf",
        "lab-2",
        "lab-2/a.js",
    }
    assert (built / "index.html").read_text() == "2"
    assert outside.exists()


def test_a_detected_photo_is_built_in_with_its_layers(tmp_path):
    load_detr()
    client = Client("nms").bring({"cups.jpg": (ROOT / "assets/coffee.jpg").read_bytes()})
    client.use("Detect")
    while client.reply["running"]:
        time.sleep(0.1)
        client.act("refresh")
    (saved := tmp_path / "cups.detlab").write_bytes(client.download("Save"))
    baked = bake(Manifest(modules=[]), saved, site.engine.lessons, site.engine.lessons)
    [source] = baked.manifest.decoded
    layers = unpacked(baked.files[file_for("decodings", source)]).layers
    assert (layers[0][-1].score > 0.6).sum() == int(client.readouts["passed"])


def test_a_lesson_that_cannot_be_built_in_is_refused_with_the_reason(tmp_path):
    (tmp_path / "notes.detlab").write_text("notes")
    (tmp_path / "mugs.detlab").write_bytes(Client("teach").download("Save"))
    reasons = {"notes": "not a saved lesson", "none": "could not be read", "mugs": "needs the app"}
    for name, reason in reasons.items():
        with pytest.raises(Refused, match=reason):
            build(tmp_path / "site", site.menus, tmp_path / f"{name}.detlab", pytest.fail)
    assert not (tmp_path / "site").exists()
