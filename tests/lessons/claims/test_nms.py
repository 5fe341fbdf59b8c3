import json
import math
import random
import re
from inspect import getsource

import pytest

from detection_core import pairwise_iou
from pages import nms as page
from pages.nms.state import run
from stage import kit as k

from ..conftest import text_of, walk
from . import number


def counts(text):
    return {name: int(n) for n, name in re.findall(r"(\d+) (found|missed|doubled|stray)", text)}


def outcome(client):
    return list(counts(client.text).values())[:3]


def says(nodes):
    return next(text_of(node) for node in nodes if "says" in node[1].get("class", ""))


def test_the_network_is_as_busy_as_a_real_detector(visit):
    client = visit("nms")
    assert number(client, "kept") == len(client.state.scene.objects) == 6
    assert 4.5 <= number(client, "passed") / 6 <= 6
    assert number(visit("nms").set("iou_threshold", 0.6), "kept") > 6
    assert number(client.choose("One car"), "passed") == 5
    assert number(client.choose("19 × 19 × 5 candidates"), "candidates") == 1805
    assert "simulated" in client.text


def test_it_opens_on_the_mess_with_the_final_counts(visit):
    client = visit("nms")
    opening = client.readouts
    assert "32 candidates score 0.60 or more, and 6 objects have more than one" in client.text
    assert sum(map(int, re.findall(r"(\d) boxes", client.text))) == 32
    assert "#" not in text_of(["g", {}, *client.reply["parts"]["marks"]])
    assert client.use("Next step").readouts == client.use("Last step").readouts == opening


@pytest.mark.parametrize(
    ("slider", "value", "word"),
    [("IoU threshold", 0.7, "doubled"), ("Score threshold", 0.97, "missed")],
)
def test_a_threshold_moved_at_the_start_shows_its_result(visit, slider, value, word):
    client = visit("nms").use(slider, value)
    tags = [text_of(node) for node in client.nodes("marks") if node[0] == "text"]
    assert tags.count(word) == counts(client.text)[word] > 0
    assert client.undo().state.step == 0
    assert client.act("go_to_step", 3).use(slider, value).state.step == 3


def test_scenes_open_on_the_mess_and_captions_on_their_result(visit):
    client = visit("nms")
    assert (client.choose("Crowd").state.step, client.experiment("A chain").state.step) == (0, None)


def test_nms_experiments(visit):
    client = visit("nms").experiment("Lose the rider")
    assert (number(client, "kept"), outcome(client)) == (1, [1, 1, 0])
    assert "#2 fits a missed pedestrian, and #0 dropped it" in client.text
    assert outcome(client.use("Per class", True).act("explain", 2)) == [2, 0, 0]
    assert "IoU 0.60 with #0 does not count, since that box's class is motorcycle" in client.text

    client.experiment("A chain").act("explain", 1)
    assert "IoU 0.52 with #0, which scores higher" in client.text
    assert "with #1 does not count, since #0 dropped" in client.act("explain", 2).text
    assert "✕ #2" in client.move("candidates:0", 0, 0, 300, 130).text
    assert number(client.choose("Nested duplicate"), "kept") == 2
    assert "even distant boxes go" not in client.use("IoU threshold", 0).text
    assert "even distant boxes go" in client.choose("Crowd").use("IoU threshold", 0).text


def test_no_threshold_suits_the_crowd(visit):
    client = visit("nms").experiment("No right threshold")
    for hundredths in range(0, 101, 2):
        _, missed, doubled = outcome(client.set("iou_threshold", hundredths / 100))
        assert missed or doubled
    client.set("iou_threshold", 0.6)
    assert all(outcome(client.set("score_threshold", t)) != [3, 0, 0] for t in (0.62, 0.63))


@pytest.mark.parametrize("method", ["linear", "gaussian"])
def test_soft_nms_as_first_chosen_rescues_the_crowd(visit, method):
    client = visit("nms").choose("Crowd")
    assert outcome(client) == [2, 1, 0]
    assert (outcome(client.use("Method", method)), number(client, "kept")) == ([3, 0, 0], 3)
    assert visit("nms", client.reply["link"]).readouts == client.readouts


@pytest.mark.parametrize(("method", "floor"), [("hard", 0.35), ("linear", 0.7), ("gaussian", 0.7)])
def test_a_state_stored_with_no_floor_keeps_its_counts(visit, method, floor):
    stored = json.loads(visit("nms").reply["state"]) | {"method": method, "score_threshold": 0.7}
    del stored["floor"]
    state = page.State.model_validate_json(json.dumps(stored))
    assert (state.floor, len(run(state).picks)) == (floor, 6)


def test_a_deleted_candidate_leaves_the_others_their_numbers(visit):
    client = visit("nms").act("explain", 3).act("delete")
    assert number(client, "candidates") == 360
    assert "real output, edited" in client.text
    assert "no box #3" in client.act("explain", 3).notice
    assert "#360 " in client.act("explain", 360).text


def test_misses_are_counted_only_where_the_truth_is_known(visit, picture):
    client = visit("nms").bring({"a.png": picture(), "a.txt": "0 0.5 0.5 0.2 0.2 0.9"})
    assert (number(client, "kept"), outcome(client)) == (1, [])


def test_a_vote_gives_no_fate_away(visit):
    client = visit("nms").experiment("A chain").set("veiled", True)
    assert not re.search("kept|dropped|missed|found", json.dumps(client.nodes("marks", "legend")))


def test_the_code_is_what_ran_and_fits(visit):
    for method, ran in (("hard", "nms"), ("linear", "soft_nms"), ("gaussian", "soft_nms")):
        code = page.code(page.LESSON.start({"method": method}))
        assert [each.__name__ for each in code if "nms" in each.__name__] == [ran]
        assert max(len(line) for each in code for line in getsource(each).splitlines()) <= 88


def seeded_state(seed):
    """Clusters of boxes round a few objects, with ties and near-ties."""
    rng = random.Random(seed)
    objects, boxes = [], []
    for _ in range(rng.randrange(4)):
        x, y, class_id = rng.randrange(100, 400, 20), rng.randrange(100, 200, 20), rng.randrange(2)
        objects.append(k.Box(x, y, x + 160, y + 160, class_id, look=4))
        for _ in range(rng.randrange(7)):
            xyxy = [each + rng.randrange(-40, 41, 10) for each in objects[-1].xyxy]
            score = rng.choice([0, 0.6, 0.9, rng.gauss(0.6, 0.004), rng.uniform(0.3, 1)])
            boxes.append(k.Box(*xyxy, class_id if rng.random() < 0.8 else 2, score))
    scene = k.Scene(title="Seeded", source=k.Drawn(), objects=objects, drawn=boxes)
    return page.State(
        scene=scene,
        step=None,
        score_threshold=rng.choice([0, 0.3, 0.3, 0.6, 0.6, 1]),
        iou_threshold=rng.choice([0, 0.3, 0.5, 0.5, 0.625, 1]),
        per_class=rng.random() < 0.7,
        suppress_at_threshold=rng.random() < 0.5,
        method=rng.choice(["hard", "hard", "linear", "gaussian"]),
        sigma=rng.choice([0.05, 0.5, 1]),
        floor=rng.choice([0, 0.1, 0.35]),
    )


def rounds_to(value, text):
    return abs(value - float(text)) <= 0.5 * 10 ** -len(text.partition(".")[2]) + 1e-9


def by_hand(working):
    for sign, python in {"×": "*", "−": "-", "²": "**2"}.items():
        working = working.replace(sign, python)
    return eval(working, {"exp": math.exp})


class Checker:
    """Re-derives each box's reason from the boxes, and from which are said to be kept."""

    def __init__(self, state):
        self.state, self.boxes, table = state, state.scene.drawn, page.trace(state)
        self.reasons = dict(zip(table["box"], table["reason"], strict=True))
        self.final = dict(zip(table["box"], table["final_score"], strict=True))
        self.kept = [box for box, reason in self.reasons.items() if reason.startswith("kept")]
        self.iou = pairwise_iou(*[[box.xyxy for box in self.boxes]] * 2)

    def close(self, iou):
        threshold = self.state.iou_threshold
        if self.state.method == "gaussian":
            return iou > 0
        return iou > threshold or (iou == threshold and self.state.suppress_at_threshold)

    def better(self, box, among):
        return [b for b in among if (self.final[b], -b) > (self.final[box], -box)]

    def rivals(self, box):
        own, together = self.boxes[box].class_id, not self.state.per_class
        return [b for b in self.kept if together or self.boxes[b].class_id == own]

    def check(self, box, reason):
        """Gives the kind of reason."""
        state, iou, score = self.state, self.iou[box], self.boxes[box].score
        if said := re.fullmatch(r"dropped: score (\S+) is below (\S+)", reason):
            assert rounds_to(score, said[1])
            assert float(said[1]) < float(said[2]) == state.score_threshold
            return "low"
        assert score >= state.score_threshold
        if "lowers it" in reason:
            return self.check_lowered(box, reason)
        rivals = self.better(box, self.rivals(box))
        if said := re.match(r"(kept|dropped): IoU (\S+) with #(\d+)", reason):
            other = int(said[3])
            assert rounds_to(iou[other], said[2])
            assert self.close(float(said[2]))
            assert self.better(box, [other])
        if reason.startswith("dropped"):
            assert other in rivals
            assert ("scores the same" in reason) == (self.boxes[other].score == score)
            return "suppressed"
        assert not any(self.close(iou[b]) and (iou[b] or state.method == "hard") for b in rivals)
        blameless = [b for b in self.better(box, self.kept) if iou[b] and self.close(iou[b])]
        assert bool(blameless) == ("class is" in reason)
        if blameless:
            assert other in blameless
            assert reason.endswith(state.scene.names[self.boxes[other].class_id])
            return "class"
        if said := re.search(r"since (#\d+) dropped that box first", reason):
            assert re.search(rf"dropped.* {said[1]}\b", self.reasons[other])
            return "chain"
        if said := re.search(r"highest IoU .* is (\S+), with #(\d+)", reason):
            assert iou[int(said[2])] == max(iou[rivals])
            assert rounds_to(max(iou[rivals]), said[1])
            assert not self.close(float(said[1]))
            return "apart"
        if reason.endswith("scores higher"):
            assert not rivals
            return "best"
        assert reason.endswith("that was kept overlaps it")
        assert not iou[rivals].any()
        return "alone"

    def check_lowered(self, box, reason):
        pattern = r"(\w+): IoU with (.+) lowers it to (.+) = (\S+), (not )?below (\S+)"
        fate, who, working, result, above, floor = re.fullmatch(pattern, reason).groups()
        assert rounds_to(by_hand(working), result)
        assert rounds_to(self.final[box], result)
        assert (fate == "kept") == bool(above) == (float(result) >= float(floor))
        first = re.match(r"[\d.]+", working)[0]
        assert rounds_to(self.boxes[box].score, first)
        named = [int(each) for each in re.findall(r"#(\d+)", who)]
        printed = re.findall(r"(?<=1 − )[\d.]+|[\d.]+(?=²)", working)
        assert all(rounds_to(self.iou[box, b], p) for b, p in zip(named, printed, strict=True))
        assert set(named) <= set(self.rivals(box))
        return "summed up" if "more" in who else "lowered twice" if named[1:] else "lowered"


def test_every_reason_can_be_checked_by_hand():
    kinds = set()
    for seed in range(250):
        checker = Checker(state := seeded_state(seed))
        kinds |= {checker.check(box, reason) for box, reason in checker.reasons.items()}
        for mark in page.view(state).marks:
            if getattr(mark, "name", ""):
                box, reason = re.fullmatch(r"#(\d+) \w+ [\d.]+, (.*)\.", mark.tip()).groups()
                kinds.add(checker.check(int(box), reason))
    hard = {"low", "suppressed", "class", "chain", "apart", "best", "alone"}
    assert kinds == hard | {"lowered", "lowered twice", "summed up"}


@pytest.mark.parametrize("seed", range(60))
def test_the_outcome_and_each_step_follow_from_the_boxes(seed):
    checker = Checker(state := seeded_state(seed))
    objects, frame = state.scene.objects, page.view(state)
    on = [0] * len(objects)
    for box in (checker.boxes[each] for each in checker.kept):
        fit = [
            pairwise_iou([box.xyxy], [each.xyxy])[0, 0] * (each.class_id == box.class_id)
            for each in objects
        ]
        if max(fit) >= 0.5:
            on[fit.index(max(fit))] += 1
    expected = {
        "kept": len(checker.kept),
        "found": len(on) - on.count(0),
        "missed": on.count(0),
        "doubled": sum(boxes > 1 for boxes in on),
    }
    shown = {n[1]["data-readout"]: int(n[2]) for n in walk(frame.panel) if "data-readout" in n[1]}
    shown |= counts(text_of(frame.panel[1]))
    assert expected.items() <= shown.items()
    assert shown.get("stray", 0) == len(checker.kept) - sum(on)
    if checker.kept:
        perfect = set(on) == {1} and len(on) == len(checker.kept)
        assert ("Each object has exactly one" in says(walk(frame.panel))) == perfect

    steps = (page.view(state.but(step=step)) for step in range(frame.last_step))
    told = " ".join(says(walk(each.panel)) for each in steps)
    assert sorted(map(int, re.findall(r"higher than #(\d+)", told))) == sorted(checker.kept)
    gone = re.findall(r"(\d+) box\w* (?:scores? below|\w+ now below)|drops (\d+)", told)
    assert sum(int(a or b) for a, b in gone) == len(checker.boxes) - len(checker.kept)


def test_a_stray_is_counted_before_the_last_step_too(visit):
    client = visit("nms").move("candidates:173", 390, 55, 440, 165).act("go_to_step", 0)
    assert counts(client.text) == {"found": 6, "missed": 0, "doubled": 0, "stray": 1}
