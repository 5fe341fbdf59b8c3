"""A slip in a lesson fails early, and a fault is logged while a refusal is worded."""

import logging
import re
from dataclasses import replace

import numpy as np
import pytest

from scripts.serving import ROOT
from stage import kit as k
from stage import parcels
from stage.engine.responder import FAILED, Engine


@pytest.fixture(scope="module")
def manual_lesson():
    text = (ROOT / "docs/architecture.md").read_text("utf-8")
    source, module = re.search(r"```python\n(.*?)```", text, re.DOTALL)[1], {"__name__": __name__}
    assert source.count("\n") <= 50
    exec(source, module)
    return module["LESSON"]


def test_the_lesson_in_the_manual(visit, manual_lesson):
    client = visit("margin", engine=Engine([manual_lesson]))
    assert client.readouts["iou"] == "0.691"  # 320 x 140 of 360 x 180
    assert client.use("Margin", 0).readouts["iou"] == "1.000"
    assert client.experiment("A wide margin").readouts["iou"] == "0.311"
    assert client.use("Halve it").state.margin == 40
    assert client.move("objects:0", 0, 0, 80, 80).readouts["iou"] == "0.250"
    assert client.use("Margin", 101).notice == "Not changed: Margin must be at most 100."
    assert client.act("delete").readouts == {}


def test_a_field_may_share_a_name_with_anything(visit, manual_lesson):
    class State(k.LessonState):
        score: k.Fraction = 0.5

    def view(state):
        return k.Frame(state.scene.shown(), [], [], [k.slider("Mine", state.bind("score"))])

    lesson = replace(manual_lesson, state=State, view=view, experiments=())
    assert visit("margin", engine=Engine([lesson])).use("Mine", 0.25).state.score == 0.25


def test_slips_fail_at_once(manual_lesson):
    state = manual_lesson.start()

    def place(state: manual_lesson.state):
        return state

    def reset(state: manual_lesson.state):
        return state

    for taken in (place, reset):
        with pytest.raises(TypeError, match=f"action called {taken.__name__} already"):
            k.action(taken)
    with pytest.raises(TypeError, match="not marked with @action"):
        k.button("Press", place)
    with pytest.raises(LookupError, match="no field 'margn'"):
        state.bind("margn")
    with pytest.raises(TypeError, match="both bounds"):
        k.slider("Caption", state.bind("veiled"))
    with pytest.raises(ValueError, match="margn"):
        replace(manual_lesson, experiments=[k.Experiment("", "", {"margn": 1})])
    with pytest.raises(TypeError, match="field 'step' already"):
        type("State", (k.LessonState,), {"__annotations__": {"step": float}, "step": 1.0})
    with pytest.raises(TypeError, match="needs a default"):
        type("State", (k.LessonState,), {"__annotations__": {"size": float}})
    with pytest.raises(TypeError, match="names the field 'crp'"):
        type("State", (k.LessonState,), {"layers": {"crop": k.FieldLayer("crp")}})
    with pytest.raises(TypeError, match="is it 'after_click'"):
        type("State", (k.LessonState,), {"after_clik": lambda self, point: self})
    stray = k.Frame(state.scene.shown(), [k.truth((0, 0, 9, 9), k.INK, name="crp:0")], [], [])
    with pytest.raises(LookupError, match="layers has no 'crp'"):
        replace(manual_lesson, view=lambda _: stray).frame(state)
    with pytest.raises(ValueError, match="same slug"):
        Engine([manual_lesson, manual_lesson])


@pytest.mark.parametrize(
    ("page", "label", "value", "rule"),
    [
        ("train", "Seed", 1.5, "must be a whole number"),
        ("train", "Seed", None, "must be a whole number"),
        ("train", "Seed", -1, "must be at least 0"),
        ("practice", "Sheet", 10**6, "must be at most 999,999"),
        ("box", "VOC xmin", None, "must be a number"),
    ],
)
def test_a_refusal_is_in_the_users_words(visit, caplog, page, label, value, rule):
    assert visit(page).use(label, value).notice == f"Not changed: {label} {rule}."
    assert caplog.records == []


def test_any_other_error_is_logged(manual_lesson, caplog):
    engine = Engine([replace(manual_lesson, view=lambda _: np.zeros(2) + np.zeros(3))])
    with caplog.at_level(logging.ERROR):
        reply, _ = parcels.unpack(
            engine.respond(engine.parse(parcels.pack({"page": "margin"}, {})))
        )
    assert (reply["notice"], "could not be broadcast" in caplog.text) == (FAILED, True)
