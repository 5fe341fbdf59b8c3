"""The network's answers in a drag, which come from partial passes."""

import numpy as np
import pytest

from detection_core.learning.layers import MaxPool
from stage import kit as k
from stage.engine.hurry import Hurried
from stage.scene import passes

from .conftest import text_of

SCENES = k.library.BUSY_STREET, k.library.STREET, k.library.TWENTY


def moved(scene, by):
    first, *rest = scene.objects
    return scene.but(objects=(first.at(np.add(first.xyxy, [by, -by / 3] * 2)), *rest))


def afresh(scene):
    return k.predict(k.shipped_detector(), scene.picture, scene.objects).detections


def assert_right_in_a_drag(tab, scene):
    with passes.mid_drag(tab):
        found = scene.candidates().found
    np.testing.assert_allclose(found.score, afresh(scene).score, atol=1e-5)
    np.testing.assert_allclose(found.xyxy, afresh(scene).xyxy, atol=0.02)


def test_more_tabs_than_memories_each_get_their_own_scene(monkeypatch):
    monkeypatch.setattr(passes, "MOST_REMEMBERED", 2)
    monkeypatch.setattr(passes, "_remembered", {})
    for step in range(12):
        assert_right_in_a_drag(str(step % 3), moved(SCENES[step % 3], 7.5 * step))
    assert len(passes._remembered) == 2


def test_an_interrupted_pass_spoils_no_later_one(monkeypatch):
    def interrupt(*_):
        raise Hurried

    assert_right_in_a_drag("tab", moved(SCENES[0], 41))
    with monkeypatch.context() as patch, passes.mid_drag("tab"):
        patch.setattr(MaxPool, "forward", interrupt)
        with pytest.raises(Hurried):
            moved(SCENES[0], 201).candidates()
    assert_right_in_a_drag("tab", moved(SCENES[0], 201))


def test_a_scene_at_rest_does_not_depend_on_the_drag_that_led_there(visit):
    client = visit("start").act("select", "objects:0")
    for x in range(11, 200, 17):
        live = client.mid_drag(x, 300, x + 284, 424)["parts"]
    assert str(id(client)) in passes._remembered
    scene = client.act("place", (x, 300, x + 284, 424)).state.scene
    assert np.array_equal(scene.candidates().found.xyxy, afresh(scene).xyxy)
    assert [*map(text_of, live["panel"])] == [*map(text_of, client.reply["parts"]["panel"])]


def test_a_dragged_candidate_keeps_the_score_of_a_whole_pass(visit):
    client = visit("nms").act("select", "candidates:173")
    passes._partial.cache_clear()
    client.mid_drag(0, 0, 50, 110)
    with passes.mid_drag(str(id(client))):  # its score would now be 0
        client.state.scene.candidates().found.score[:] = 0
    client.reply |= client.mid_drag(9, 9, 50, 110)
    passes._partial.cache_clear()
    assert client.state.scene.changed[0][1].score == afresh(client.state.scene).score[173]
