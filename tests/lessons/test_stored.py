"""What users stored must open whole in every release. Never rewrite the files in tests/stored."""

import base64
import json
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app import site
from scripts.driving import ROOT
from stage.scene import store
from stage.sharing import links, saving

LINKS = json.loads((ROOT / "tests/stored/links-v1.json").read_text())
SAVED = (ROOT / "tests/stored/lesson-v1.detlab").read_bytes()


def holds(new, old):
    """A later release may add fields, but not lose or change one."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) >= len(old) and all(map(holds, new, old))
    return new == old


@pytest.mark.parametrize("page", LINKS)
def test_links_of_version_1(visit, page):
    stored = json.loads(zlib.decompress(base64.urlsafe_b64decode(LINKS[page][3:] + "==")))
    reply = visit(page).act("open", {"page": page, "link": LINKS[page]}).reply
    assert reply["notice"] == ""
    assert holds(json.loads(reply["state"]), stored["state"])


def test_a_saved_lesson_of_version_1(visit):
    page, state, route = saving.load(site.lessons, SAVED)
    client = visit("start").act("load", {"page": page, "state": state.model_dump_json()})
    assert client.readouts == {"candidates": "4", "passed": "3", "kept": "2"}
    again = saving.save(site.lessons, site.lessons[page], state, route)
    assert holds(json.loads(again), json.loads(SAVED))
    assert state.scene.upload.encode() not in again


def test_a_file_cannot_name_another_users_upload():
    theirs = saving.load(site.lessons, SAVED).state.scene.upload
    content = json.loads(SAVED) | {"uploads": {}, "route": None}
    content["view"]["state"]["scene"]["upload"] = theirs
    opened = saving.load(site.lessons, json.dumps(content).encode())
    assert store.get(opened.state.scene.upload) is None


def test_newer_versions_say_so():
    with pytest.raises(ValueError, match="version 2: update"):
        saving.load(site.lessons, SAVED.replace(b'"version":1', b'"version":2'))
    assert links.from_link(site.lessons["nms"], "v2.abc")[1] == links.NEWER


@given(st.integers(0, len(SAVED) - 1), st.sampled_from([b"", b"9", b"-", b'"', b"x"]))
def test_a_damaged_file_opens_or_says_why_not(at, junk):
    try:
        outcome = saving.load(site.lessons, SAVED[:at] + junk + SAVED[at + 1 :]).page
    except ValueError as error:
        outcome = str(error)
    assert outcome.startswith(("nms", "it"))


@given(st.integers(4, len(LINKS["grid"]) - 4), st.text(min_size=1, max_size=3))
def test_a_damaged_link_never_opens_as_another_view(at, junk):
    lesson, link = site.lessons["grid"], LINKS["grid"]
    outcomes = [links.from_link(lesson, link), (lesson.start(), links.DAMAGED)]
    assert links.from_link(lesson, link[:at] + junk + link[at + 1 :]) in outcomes
