"""What users stored must open whole in every release. Never rewrite the files in tests/stored."""

import base64
import json
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scripts.serving import ROOT
from stage.sharing import links

from .conftest import Storage

STORED = ROOT / "tests/stored"
LINKS = json.loads((STORED / "links-v1.json").read_text())
SAVED = (STORED / "lesson-v1.detlab").read_bytes()


def unpacked(link):
    return json.loads(zlib.decompress(base64.urlsafe_b64decode(link[3:] + "==")))["state"]


def holds(new, old):
    """A later release may add fields, but not lose or change one."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) >= len(old) and all(map(holds, new, old))
    return new == old


def as_version_1(client):
    """The state under the names that version 1 had for it."""
    state = json.loads(client.reply["state"])
    scene, picture, source = state["scene"], state["scene"]["picture"], state["scene"]["source"]
    scene |= {
        "picture": picture["kind"],
        "backdrop": picture.get("backdrop", 0),
        "painted": picture.get("painted", []),
        "size": list(client.state.scene.size),
        "source": {"simulation": "simulated", "user": "none"}.get(source.get("by"), source["kind"]),
        "own": scene["edited"],
        "upload": "upload-1" if picture.get("item") else "",
    }
    return state | {name: state.get(name) or "" for name in ("run", "earlier", "files")}


@pytest.mark.parametrize("page", LINKS)
def test_links_of_version_1(visit, page):
    client = visit(page, LINKS[page])
    assert client.notice == ""
    assert holds(as_version_1(client), unpacked(LINKS[page]))


def test_a_saved_lesson_of_version_1(visit):
    stored, client = json.loads(SAVED), visit("start").bring({"old.detlab": SAVED})
    assert client.readouts == {"candidates": "4", "passed": "3", "kept": "2"}
    assert holds(as_version_1(client), stored["view"]["state"] | {"stop": -1})
    upload, scene = stored["uploads"]["upload-1"], client.state.scene
    assert client.storage.items[scene.picture.item] == base64.urlsafe_b64decode(upload["picture"])
    assert [list(scene.candidates().box(row)) for row in range(3)] == upload["images"][0][
        "candidates"
    ]

    again = visit("box").bring({"new.detlab": client.download("Save")})
    for index, stop in enumerate(stored["route"]):
        again.go_to_stop(index)
        assert again.reply["page"] == stop["page"]
        assert holds(as_version_1(again), stop["state"] | {"stop": again.state.stop})


def test_a_data_set_saved_by_version_1(visit):
    client = visit("start").bring({"old.detlab": (STORED / "data-set-v1.detlab").read_bytes()})
    assert (client.readouts["map"], client.state.method) == ("0.5455", "11-point")
    assert (client.reply["sprites"], len(client.use("Image", 2).reply["sprites"])) == ([], 1)


def test_a_route_that_version_1_left_in_a_browser(visit, picture):
    route = {"route": (STORED / "route-v1.json").read_bytes()}
    client = visit("start").act("take_version_1_route", files=route)
    for index, stop in enumerate(json.loads(route["route"])):
        stop["state"]["scene"]["upload"] = ""  # it was only ever on the server
        now = as_version_1(client.go_to_stop(index))
        assert holds(now, stop["state"] | {"stop": now["stop"], "run": ""})
    client.act("visit", "nms").bring({"yard.png": picture(size=(64, 48))}).go_to_stop(1)
    assert (len(client.reply["sprites"]), len(client.state.scene.objects)) == (1, 1)


VERSION_2 = json.loads((STORED / "links-v2.json").read_text())


@pytest.mark.parametrize("page", VERSION_2)
def test_links_of_version_2(visit, page):
    client = visit(page, VERSION_2[page])
    assert client.notice == ""
    assert holds(json.loads(client.reply["state"]), unpacked(VERSION_2[page]))


def test_links_through_the_network_keep_their_numbers(visit):
    for each in json.loads((STORED / "links-with-readouts-v2.json").read_text("utf-8")):
        assert visit(each["page"], each["link"]).readouts == each["readouts"]


def test_a_saved_lesson_of_version_2(visit):
    data = (STORED / "lesson-v2.detlab").read_bytes()
    client = visit("start").bring({"a.detlab": data})
    assert client.readouts == {"candidates": "3", "passed": "3", "kept": "3"}
    assert holds(json.loads(client.download("Save")), json.loads(data))


def stored_work(name):
    stored, storage = json.loads((STORED / name).read_text()), Storage()
    storage.records = stored["records"]
    storage.items = {key: base64.b64decode(text) for key, text in stored["items"].items()}
    return storage


def test_a_saved_set_of_photos(visit, restart):
    restart()
    client = visit("box").bring({"a.detlab": (STORED / "photo-set-v2.detlab").read_bytes()})
    assert client.readouts["map"] == "0.6667"
    assert client.storage.items[client.reply["sprites"][0][5:]].startswith(b"\xff\xd8")


def test_a_browsers_set_of_photos_with_a_question_open(visit, restart):
    restart()
    client = visit("evaluate", storage=stored_work("browser-photo-set-v2.json")).open("files")
    assert client.readouts["map"] == "0.6667"
    client.use("pair them by overlap: Huhn is hen, Fuchs is fox")
    assert (client.readouts["map"], len(client.reply["sprites"])) == ("1.0000", 1)


def test_a_browsers_work_of_version_2(visit, restart):
    restart()
    client = visit("practice", storage=stored_work("browser-v2.json"))
    assert client.use("Sheet", 1).state.attempts[0].answer == (1, 2, 30, 40)
    assert client.act("visit", "train").state.runs[0].reached == 20
    assert list(client.act("visit", "evaluate").own_scenes) == [
        "My yard",
        "t.csv (2 images)",
        "Street (edited)",
    ]
    assert client.choose("t.csv (2 images)").readouts["map"] == "0.5000"
    scene = client.choose("My yard").bring({"new.names": "hen\ncow"}).state.scene
    assert (scene.names[scene.objects[0].class_id], len(scene.candidates().found)) == ("cow", 3)
    assert client.act("present").state.caption == "Seven"


def test_a_file_cannot_name_another_users_upload(visit, picture):
    content = json.loads(visit("box").bring({"a.png": picture()}).download("Save"))
    client = visit("box").bring({"a.detlab": json.dumps(content | {"items": {}})})
    assert (client.refused, client.notice) == (
        True,
        "a.detlab is damaged, or is not a saved lesson.",
    )


def test_newer_versions_say_so(visit):
    newer = SAVED.replace(b'"version":1', b'"version":3')
    assert "version 3: update" in visit("nms").bring({"a.detlab": newer}).notice
    assert visit("nms", "v3.abc").notice == links.NEWER


@pytest.fixture(scope="module", params=[1, 2])
def saved(request, visit):
    return SAVED if request.param == 1 else visit("nms").bring({"a.detlab": SAVED}).download("Save")


@given(st.integers(0, 10**6), st.sampled_from([b"", b"9", b"-", b'"', b"x"]))
def test_a_damaged_file_opens_or_says_why_not(visit, saved, at, junk):
    at %= len(saved)
    client = visit("iou").bring({"a.detlab": saved[:at] + junk + saved[at + 1 :]})
    assert client.notice.startswith(("Opened a.detlab", "a.detlab is", "This Detection Lab has no"))


@given(st.integers(4, len(LINKS["grid"]) - 4), st.text(min_size=1, max_size=3))
def test_a_damaged_link_never_opens_as_another_view(visit, at, junk):
    link = LINKS["grid"]
    client = visit("grid", link[:at] + junk + link[at + 1 :])
    outcomes = [(visit("grid", link).state, ""), (client.lesson.start(), links.DAMAGED)]
    assert (client.state, client.notice) in outcomes


def test_a_taught_head_and_detrs_boxes(visit, restart):
    restart()
    client = visit("box").bring({"a.detlab": (STORED / "taught-v2.detlab").read_bytes()})
    run = client.state.run
    assert (len(client.state.photos), client.state.scene.names) == (6, ("kite",))
    assert (client.readouts["steps"], run.head().to_bytes()) == ("400", run.checkpoints[-1].head)
    assert (client.go_to_stop(0).readouts["candidates"], client.readouts["passed"]) == ("100", "5")
