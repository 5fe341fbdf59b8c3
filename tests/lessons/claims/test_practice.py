import re
from itertools import product
from random import Random

import pytest

from detection_core.exercises import sheet
from pages.practice import LESSON
from pages.practice.state import BLANK, Attempt
from stage.drawing.glossary import MEANINGS
from stage.drawing.painter import Painter

from ..conftest import text_of, walk
from . import number


def checked(index, answer, seed=1, **flags):
    attempts = list(BLANK)
    attempts[index] = Attempt(answer=answer, checked=True, **flags)
    return LESSON.frame(LESSON.start({"seed": seed, "number": index, "attempts": attempts}))


def panel_text(frame):
    return " ".join(text_of(node) for node in frame.panel if node)


def on_exercise(visit, place):
    return visit("practice").use(str(place))


def buttons(client):
    return [text_of(node) for node in client.nodes("panel") if node[0] == "button"]


def test_the_glossary_counts_a_sheets_exercises(visit):
    assert (len(visit("practice").state.tasks), "ten exercises" in MEANINGS["Sheet"]) == (10, True)


def test_the_iou_on_the_tag_decides_the_verdict():
    random, seen = Random(0), set()
    for _ in range(300):
        seed = random.randrange(5)
        x1, y1, x2, y2 = sheet_of(seed)[3].scene.objects.xyxy[0]
        frame = checked(3, [x1, y1, x1 + (x2 - x1) * random.uniform(0.44, 0.56), y2], seed)
        iou = float(next(m.label for m in frame.marks if "IoU" in m.label).split()[-1])
        low, high = map(float, re.search(r"from (\S+) to (\S+) will", panel_text(frame)).groups())
        assert ("Right." in panel_text(frame)) == (low <= iou <= high)
        seen.add(iou)
    assert seen >= {0.45, 0.46, 0.54, 0.55}


def sheet_of(seed):
    return [task.exercise for task in LESSON.start({"seed": seed}).tasks]


@pytest.mark.parametrize("scale", [0.55, 0.9, 1.6], ids=["phone", "laptop", "projector"])
def test_a_tag_ticks_its_own_box(scale):
    for seed in range(25):
        state = LESSON.start({"seed": seed, "number": 4})
        frame = LESSON.frame(state)
        tags = list(walk(Painter(frame.picture.size, scale).marks(frame.marks)[-1]))[1:]
        assert len(tags) == 12
        for (_, plate), (_, _, text) in zip(tags[::2], tags[1::2], strict=True):
            for across, down in product((0.05, 0.5, 0.95), repeat=2):
                x, y = plate["x"] + across * plate["width"], plate["y"] + down * plate["height"]
                ticks = state.after_click((x / scale, y / scale)).attempts[4].answer
                assert ticks == tuple(float(text.startswith(f"#{i} ")) for i in range(6))


def test_the_sky_ticks_nothing_and_an_edge_ticks_its_box():
    for seed in range(25):
        state, found = LESSON.start({"seed": seed, "number": 4}), sheet_of(seed)[4].detections
        for sky in product(range(0, 801, 100), (0, 40, 70)):
            assert state.after_click(sky).attempts == BLANK
        for index, (_, y1, x2, y2) in enumerate(found.xyxy.tolist()):
            assert state.after_click((x2, y1 + 0.6 * (y2 - y1))).attempts[4].answer[index] == 1


def test_a_press_that_slips_ticks_once(visit):
    client, (x, y, *_) = on_exercise(visit, 5), sheet(1)[4].detections.xyxy[4].tolist()
    for ticked in (1, 0):
        client.act("select", "").act("point", [x, y + 80]).act("point", [x + 4, y + 80])
        assert client.state.attempts[4].answer[4] == ticked


@pytest.mark.parametrize("index", range(10))
def test_a_hint_comes_before_the_solution(index):
    exercise = sheet(1)[index]
    wrong = [0] * len(exercise.solution)
    hinted = checked(index, wrong)
    assert exercise.hint in panel_text(hinted)
    assert not any(line in panel_text(hinted) for line in exercise.working)
    assert not any(getattr(mark, "xyxy", None) is exercise.solution for mark in hinted.marks)
    for solved in (checked(index, wrong, revealed=True), checked(index, exercise.solution)):
        assert all(line in panel_text(solved) for line in exercise.working)


def test_the_car_stays_hidden_until_it_is_found_or_asked_for(visit):
    client = visit("practice").use("Check")
    assert len(client.reply["sprites"]) == 1
    assert "one solution" not in on_exercise(visit, 4).use("Check").text
    assert len(client.use("Show the solution").reply["sprites"]) == 2


@pytest.mark.parametrize(
    "moves",
    [[("Check",)], [("Show the solution",)], [("4",)], [("Sheet", 2), ("Sheet", 1)]],
    ids=["check", "solution", "tab", "sheet"],
)
def test_a_corrected_number_is_marked(visit, moves):
    client = on_exercise(visit, 3).use("loss", 9).use("Check")
    assert buttons(client) == ["Check", "Show the solution"]
    client.use("loss", sheet(1)[2].solution[0])
    assert buttons(client) == ["Check", "Show the solution"]
    assert "Hint" in client.text
    for move in moves:
        client.use(*move)
    assert number(client, "right") == 1


def test_a_first_answer_waits_to_be_checked(visit):
    client = on_exercise(visit, 3).use("loss", sheet(1)[2].solution[0]).use("4")
    assert number(client, "right") == 0
    assert number(client.use("3 …").use("Check"), "right") == 1


def test_a_revealed_solution_follows_into_a_new_tab(visit):
    client = visit("practice").use("Check").use("Show the solution")
    assert "So the corners are" in client.new_tab("practice").text
