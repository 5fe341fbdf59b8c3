import re
from fractions import Fraction
from random import Random

import pytest

from . import number


def counts(client):
    return [int(client.readouts[name]) for name in ("tp", "fp", "fn")]


def test_evaluate_experiments(visit):
    client = visit("evaluate").choose("Held-out scenes")
    usual = number(client, "map")
    assert number(client.experiment("Skip NMS"), "map") < usual - 0.1
    assert number(client.experiment("Be strict"), "map") < usual - 0.1
    client.experiment("One of each")
    reasons = ["TP", "FP, duplicate", "TP", "FP, wrong class", "FP, poor overlap", "TP"]
    assert all(
        f"{word}. " in client.act("go_to_step", step).text for step, word in enumerate(reasons, 1)
    )
    assert "car: FN" in client.use("Last step").text


def test_it_opens_on_an_area_that_can_be_checked_by_hand(visit):
    # Cars: hit, duplicate, hit, poor overlap, of three: AP (1 + 2/3) / 3. Motorcycle: 1.
    client = visit("evaluate")
    assert number(client, "map") == round((5 / 9 + 1) / 2, 4)
    assert "(0.5556 + 1.0000) / 2 = 0.7778" in client.text


@pytest.mark.parametrize("seed", range(12))
def test_each_verdict_and_the_mean_follow_from_what_is_printed(visit, seed):
    random, client = Random(seed), visit("evaluate")
    client.choose(random.choice(list(client.lesson.presets)))
    threshold = random.randint(30, 90) / 100
    client.set("iou_threshold", threshold).set("nms_threshold", random.randint(30, 70) / 100)
    terms, count, mean = re.search(r"mAP= \((.*)\) / (\d) = ([\d.]+)", client.text).groups()
    by_hand = sum(map(Fraction, terms.split(" + "))) / int(count)
    assert abs(by_hand - Fraction(mean)) <= Fraction(1, 20_000)

    for step in range(1, 6):
        text = client.act("go_to_step", step).text
        word, iou = re.search(r"(TP|FP, [a-z ]+)\. .*?IoU[a-z ]* ([\d.]*\d)", text).groups()
        assert (float(iou) >= threshold) == word.endswith(("TP", "duplicate", "class")), text
        for value, sign, limit in re.findall(r"IoU ([\d.]+) ([≥<]) ([\d.]*\d)", text):
            assert (float(value) >= float(limit)) == (sign == "≥")


def test_the_higher_score_beats_the_higher_iou(visit):
    client = visit("evaluate").experiment("Score beats IoU")
    assert "IoU 0.90, but a box with a higher score got there first, with IoU 0.62" in client.text
    assert "car 0.95: TP" in client.use("Score", 0.95).text
    assert "car 0.90: FP, duplicate" in client.text
    client.experiment("Score beats IoU").move("candidates:0", 400, 20, 734, 174)
    assert "car 0.60: TP" in client.text
    assert number(client, "map") == 0.5


def test_a_box_that_nms_drops_in_mid_drag_can_be_dragged_back(visit):
    client = visit("evaluate").move("candidates:1", 31, 346, 316, 470)
    assert (counts(client), "dropped by NMS" in client.text) == ([3, 2, 1], True)
    assert "candidates:1" in [node[1].get("data-box") for node in client.nodes("grips")]


def test_the_score_threshold_moves_all_but_map(visit):
    client = visit("evaluate").use("Score threshold", 0.8)
    assert (number(client, "map"), counts(client)) == (0.7778, [2, 1, 2])
    text = client.use("Best F1").text
    assert "2 / (2 + 1) = 0.667" in text
    assert "2 / (2 + 2) = 0.500" in text
    assert "2·2 / (2·2 + 1 + 2) = 0.571" in text


@pytest.mark.parametrize("scene", ["One of each (simulated)", "Held-out scenes"])
def test_the_best_pair_gives_the_f1_that_was_promised(visit, scene):
    client = visit("evaluate").choose(scene).set("nms_threshold", 1).use("Best F1")
    promised = re.search(r"F1 is best, ([\d.]+),", client.text)[1]
    assert client.use("Use the best pair").readouts["f1"] == promised
    assert "F1 is at its best with" in client.text


def test_mending_a_mistake_by_hand_gains_what_was_promised(visit):
    client = visit("evaluate").use("Mistakes")
    assert "Mending “poor overlaps” gains most: mAP 0.9167" in client.text
    assert "duplicates1 FP+0.0556" in client.text
    assert number(client.move("candidates:4", 120, 236, 330, 326), "map") == 0.9167
    assert number(client.use("Reset").act("select", "candidates:1").use("Delete"), "map") == 0.8333


def test_a_wrong_class_is_a_mix_up_once_its_object_is_missed(visit):
    client = visit("evaluate").use("Confusion").use("Score threshold", 0.5)
    assert "motorcycle called pedestrian, 1 time" in client.text
    text = client.use("True motorcycle, called pedestrian: 1").text
    assert ("pedestrian 0.71: FP, wrong class" in text, "car 0.95" in text) == (True, False)


def test_the_mean_adds_the_classes_in_the_order_of_their_key(visit):
    text = visit("evaluate").choose("Busy street").set("pen", 1).draw(20, 20, 110, 190).text
    key = re.findall(r"(?:car|pedestrian|motorcycle) (\d\.\d{4})", text)
    assert key[0] == "0.6667"
    assert f"({' + '.join(key)}) / 3" in text
