import io
import json
import re
from contextlib import redirect_stdout
from itertools import combinations
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stage.scene.model import Box, Scene
from stage.sharing import exports

coordinates = st.one_of(st.integers(-50, 900), st.floats(-1e4, 1e4), st.sampled_from([0, 500, 800]))
corners = st.lists(coordinates, min_size=4, max_size=4)
junk = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(-1e30, 1e30),
    st.text(max_size=4),
    corners,
    st.just({}),
)


@st.composite
def scenes(draw):
    names = draw(
        st.lists(
            st.sampled_from(["<b>x</b>", "歩行者", "a", "b", "c", "d"]), min_size=1, unique=True
        )
    )
    boxes = st.lists(
        st.builds(
            Box,
            *[coordinates] * 4,
            st.integers(0, len(names) - 1),
            st.floats(0, 1),
            look=st.just(-1),
        ),
        max_size=5,
    )
    size = draw(st.tuples(*[st.sampled_from([1, 7, 640, 12_000])] * 2))
    scene = Scene(
        title="x",
        picture="upload",
        upload="gone",
        source="file",
        size=size,
        names=names,
        objects=draw(boxes),
        drawn=draw(boxes),
    )
    return scene.model_dump(mode="json")


def gestures(client):
    """What a user could do with the frame on screen."""
    options = [
        st.tuples(st.sampled_from(["add", "place", "fill"]), corners),
        st.tuples(st.just("point"), st.tuples(coordinates, coordinates)),
    ]
    if client.lesson.takes_files:
        options.append(st.tuples(st.just("upload"), scenes()))
    for tag, attributes, *children in client.nodes():
        action = attributes.get("data-act")
        if "data-box" in attributes:
            options.append(st.just(("select", attributes["data-box"])))
        elif "data-pick" in attributes:
            options.append(
                st.tuples(
                    st.just(attributes["data-pick"]), st.tuples(st.floats(0, 1), st.floats(0, 1))
                )
            )
        elif action in (None, "train", "one_burst", "route", "go_stop", "click", "lecture"):
            continue
        elif tag == "button":
            options.append(st.just((action, json.loads(attributes["data-value"]))))
        elif tag == "select":
            options.append(
                st.sampled_from([(action, json.loads(child[1]["value"])) for child in children])
            )
        elif attributes["type"] == "range":
            values = [attributes["min"], attributes["max"], attributes["min"] + attributes["step"]]
            options.append(st.tuples(st.just(action), st.sampled_from(values)))
        else:
            options.append(
                st.tuples(
                    st.just(action), st.booleans() if attributes["type"] == "checkbox" else junk
                )
            )
    return st.one_of(options)


def check_frame(client):
    assert not re.search(r"\b(nan|inf)\b", client.text)
    assert all(
        None not in node[1].values() and "nan" not in str(node[1].get("d"))
        for node in client.nodes()
    )
    labels = next(node for node in client.nodes("marks") if node[1].get("class") == "labels")
    for a, b in combinations([node[1] for node in labels[2:] if node[0] == "rect"], 2):
        gaps = [
            max(a[at] - b[at] - b[side], b[at] - a[at] - a[side])
            for at, side in (("x", "width"), ("y", "height"))
        ]
        assert max(gaps) > -0.2


@settings(max_examples=25)
@given(st.data())
def test_any_run_of_gestures_gives_frames(visit, slug, data):
    client = visit(slug)
    for _ in range(12):
        client.act(*data.draw(gestures(client)))
        check_frame(client)
    client.lesson.exhibits(client.state)
    compile(client.lesson.script(client.state), "script", "exec")
    ElementTree.fromstring(exports.to_svg(client.lesson.view(client.state)))


@given(st.data())
def test_any_value_for_any_action_gives_a_frame(visit, slug, data):
    client = visit(slug)
    client.act("point", [300, 300]).act(
        "select",
        data.draw(
            st.sampled_from(
                [
                    "objects:0",
                    "candidates:5",
                    "point:0",
                    "scores:1",
                    "guess:0",
                    "scene:0",
                    "attempts:0",
                ]
            )
        ),
    )
    generic = [
        "add",
        "place",
        "fill",
        "delete",
        "class",
        "score",
        "open",
        "restore",
        "upload",
        "experiment",
        "walk",
        "go_stop",
        "route",
        "scores.9",
        "?",
    ]
    names = [
        name
        for name in (*generic, *client.lesson.actions, *client.lesson.state.model_fields)
        if name not in ("train", "one_burst")
    ]
    check_frame(client.act(data.draw(st.sampled_from(names)), data.draw(junk)))


def starting_points(visit, slug):
    lesson = visit(slug).lesson
    yield from (visit(slug).act("scene", each["scene"].title) for each in lesson.scenes)
    yield from (visit(slug).act("experiment", index) for index in range(len(lesson.experiments)))


def test_every_starting_point_survives_a_link(visit, slug):
    for client in starting_points(visit, slug):
        check_frame(client)
        opened = visit(slug).act("open", {"page": slug, "link": client.reply["link"]})
        assert (opened.state, opened.reply["notice"]) == (client.state, "")


@pytest.mark.parametrize(
    "slug", ["start", "box", "loss", "sliding-window", "grid", "train", "iou", "nms", "evaluate"]
)
def test_copy_as_python_prints_the_numbers_on_screen(visit, slug, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert len(visit(slug).lesson.experiments) == 3
    for client in starting_points(visit, slug):
        script = client.lesson.script(client.state)
        for name, make in client.lesson.downloads(client.state).items():
            if name in script:
                (tmp_path / name).write_bytes(make())
        with redirect_stdout(io.StringIO()) as output:
            exec(script, {})
        printed = dict(re.findall(r"^([a-z]\w+) (\S+)$", output.getvalue(), re.MULTILINE))
        shared = printed.keys() & client.readouts.keys()
        assert shared
        assert {name: printed[name] for name in shared} == {
            name: client.readouts[name] for name in shared
        }
