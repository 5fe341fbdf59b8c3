import math
from fractions import Fraction

import numpy as np
import onnx
import onnxruntime
import pytest
from hypothesis import given
from hypothesis import strategies as st

from detection_core import (
    Detections,
    Objects,
    cxcywh_to_xyxy,
    nms,
    pairwise_giou,
    pairwise_iou,
    soft_nms,
)
from detection_core.evaluation import evaluate
from detection_core.matching import Outcome
from detection_core.overlap import plus_one, unclamped
from detection_core.suppression_tally import tally

boxes = st.tuples(*[st.integers(-6, 6)] * 2, *[st.integers(0, 8)] * 2).map(
    lambda b: (b[0], b[1], b[0] + b[2], b[1] + b[3])
)
rows = st.lists(
    st.tuples(boxes, st.integers(0, 10).map(lambda n: n / 10), st.integers(0, 2)), max_size=14
)


def exact_iou(a, b):
    """By counting unit squares, which shares nothing with the formula under test."""
    a, b = ({(x, y) for x in range(c[0], c[2]) for y in range(c[1], c[3])} for c in (a, b))
    return Fraction(len(a & b), len(a | b) or 1)


def detections(rows):
    return Detections(*([row[i] for row in rows] for i in range(3)))


def kept(xyxy, scores, classes=None, **options):
    return nms(Detections(xyxy, scores, classes or [0] * len(scores)), **options).keep.tolist()


@pytest.mark.parametrize(
    ("a", "b", "iou"),
    [
        ((2, 1, 4, 3), (1, 2, 3, 4), 1 / 7),
        ((1, 2, 3, 4), (5, 6, 7, 8), 0),
        ((1, 1, 2, 2), (2, 2, 3, 3), 0),
        ((1, 1, 3, 3), (2, 3, 3, 4), 0),
        ((1, 1, 1, 1), (1, 1, 1, 1), 0),
        ((0, 0, 0.001, 0.001), (0, 0, 0.001, 0.001), 1),
        (np.int16([0, 0, 300, 300]), np.int16([150, 0, 450, 300]), 1 / 3),
    ],
)
def test_known_iou(a, b, iou):
    assert pairwise_iou([a], [b])[0, 0] == iou


def test_the_two_classic_mistakes():
    a, b = np.array([[278, 299, 302, 326], [286.5757, 301.9515, 300.103, 326.7515]])
    assert round(pairwise_iou([a], [b])[0, 0], 4) == 0.4943
    assert round(plus_one(a, b).iou, 4) == 0.5119
    assert unclamped(np.array([1, 2, 3, 4]), np.array([5, 6, 7, 8])) == (4, 1)
    assert unclamped(np.array([0, 0, 1, 1]), np.array([2, 3, 3, 4])) == (2, None)


def test_giou():
    assert pairwise_giou([(0, 0, 1, 1)], [(0, 0, 1, 1), (2, 2, 3, 3)])[0] == pytest.approx(
        [1, -7 / 9]
    )


def test_halves_survive_integer_input():
    assert cxcywh_to_xyxy(np.array([4, 4, 3, 5])).tolist() == [2.5, 1.5, 5.5, 6.5]


@pytest.mark.parametrize("bad", [(7, 5, 5, 7), (0, 0, math.nan, 1), (0, 0, math.inf, 1)])
def test_a_bad_box_is_named(bad):
    xyxy = [(0, 0, 1, 1), bad]
    for make in (
        lambda: pairwise_iou(xyxy, []),
        lambda: Objects(xyxy, [0, 0]),
        lambda: Detections(xyxy, [1, 1], [0, 0]),
    ):
        with pytest.raises(ValueError, match="row 1"):
            make()


@pytest.mark.parametrize(
    ("score", "class_id", "cause"),
    [
        ([math.nan], [0], "row 0: score"),
        ([1], [-1], "row 0: class_id"),
        ([1], [0.5], "whole"),
        ([], [0], "one value"),
        ([1], ["car"], "numbers"),
    ],
)
def test_bad_columns(score, class_id, cause):
    with pytest.raises(ValueError, match=cause):
        Detections([(0, 0, 1, 1)], score, class_id)


@given(st.lists(boxes, max_size=5), st.lists(boxes, max_size=5))
def test_iou_is_the_exact_fraction(a, b):
    assert pairwise_iou(a, b).tolist() == [[float(exact_iou(p, q)) for q in b] for p in a]


def test_iou_in_several_blocks():
    xyxy = [(i, 0, i + 2, 1) for i in range(300)]
    expected = np.eye(300) + (np.eye(300, k=1) + np.eye(300, k=-1)) / 3
    assert np.array_equal(pairwise_iou(xyxy, xyxy), expected)


def test_onnx_example():
    xyxy = [(0, y, 1, y + 1) for y in (0, 0.1, -0.1, 10, 10.1, 100)]
    scores = [0.9, 0.75, 0.6, 0.95, 0.5, 0.3]
    assert kept(xyxy, scores, score_threshold=0) == [3, 0, 5]
    assert kept(xyxy, scores, score_threshold=0.4) == [3, 0]


def test_faults_of_other_libraries():
    assert kept([(1, 1, 1, 1), (9, 9, 9, 9)], [0.9, 0.8]) == [0, 1]
    groups = [i % 3 for i in range(300)]
    assert kept(
        [(10 * g, 0, 10 * g + 4, 4) for g in groups],
        [(0.5, 0.7, 0.6)[g] for g in groups],
        score_threshold=0,
    ) == [1, 2, 0]
    assert kept([(0, 0, 1, 1)], [0.6]) == [0]
    assert kept([(0, 0, 10, 10), (-11, -11, -1, -1)], [0.9, 0.8], [0, 1]) == [0, 1]
    assert kept([(0, 0, 10, 10), (3, 0, 13, 10), (6, 0, 16, 10)], [0.9, 0.8, 0.7]) == [0, 2]
    assert kept([(0, 0, 0.001, 0.001)] * 2, [0.9, 0.8]) == [0]
    assert kept([], []) == []
    assert pairwise_iou([], [(0, 0, 1, 1)]).shape == (0, 1)


def test_exactly_on_the_threshold():
    for y in range(400):
        pair = [(0, y, 40, y + 40), (0, y, 40, y + 20)]
        assert kept(pair, [0.9, 0.8]) == [0]
        assert kept(pair, [0.9, 0.8], suppress_at_threshold=False) == [0, 1]


@given(rows, st.integers(0, 10), st.booleans(), st.booleans())
def test_nms_against_exact_fractions(rows, tenths, per_class, inclusive):
    keep, by = [], [-1] * len(rows)
    for i in sorted(range(len(rows)), key=lambda i: -rows[i][1]):
        if rows[i][1] >= 0.3:
            overlaps = (
                (k, exact_iou(rows[i][0], rows[k][0]) - Fraction(tenths, 10))
                for k in keep
                if not per_class or rows[k][2] == rows[i][2]
            )
            by[i] = next((k for k, over in overlaps if over > 0 or (inclusive and over == 0)), -1)
            keep += [i] * (by[i] < 0)
    result = nms(
        detections(rows),
        score_threshold=0.3,
        iou_threshold=tenths / 10,
        per_class=per_class,
        suppress_at_threshold=inclusive,
    )
    assert result.keep.tolist() == keep
    assert result.suppressed_by.tolist() == by


@given(rows, st.sampled_from(["linear", "gaussian"]), st.sampled_from([None, 0, 0.1234, 0.9]))
def test_soft_nms_and_its_steps_against_a_plain_loop(rows, method, floor):
    result = soft_nms(detections(rows), method=method, score_threshold=0.25, floor=floor)
    floor, lowered_by = floor if floor in (0, 0.1234) else 0.25, [[] for _ in rows]
    score = [row[1] for row in rows]
    left = {i for i in range(len(rows)) if score[i] >= 0.25}
    for index, step in enumerate(result.steps):
        if step.kind == "discard":
            peers = sorted(i for i in left if rows[i][2] == step.group)
            assert step.best == max(peers, key=lambda i: round(score[i], 12))
            left.remove(step.best)
            assert result.rivals(step.best)[0].tolist() == [i for i in peers if i != step.best]
            for i in set(peers) & left:
                iou = float(exact_iou(rows[i][0], rows[step.best][0]))
                linear = 1 - iou * (iou >= 0.5)
                factor = math.exp(-(iou**2) / 0.5) if method == "gaussian" else linear
                score[i] *= factor
                lowered_by[i] += [step.best] * (factor < 1)
                left -= {i} if score[i] < floor else set()
        assert result.scores_at(index, np.arange(len(rows))) == pytest.approx(score)
    assert not left
    for box in np.flatnonzero(result.passed):
        assert result.lowered_by(box)[0].tolist() == lowered_by[box]


def test_a_floor_must_be_a_number():
    with pytest.raises(ValueError, match="floor"):
        soft_nms(detections([]), floor=math.nan)


def test_the_documented_recipe_for_onnx_runtime():
    make, names = onnx.helper, ["boxes", "scores", "most", "iou", "score"]
    kinds = dict.fromkeys(names, onnx.TensorProto.FLOAT) | dict.fromkeys(
        ["most", "kept"], onnx.TensorProto.INT64
    )
    *inputs, output = (make.make_tensor_value_info(*each, None) for each in kinds.items())
    node = make.make_node("NonMaxSuppression", names, ["kept"])
    graph = make.make_graph([node], "nms", inputs, [output])
    model = make.make_model(graph, opset_imports=[make.make_opsetid("", 11)], ir_version=8)
    session = onnxruntime.InferenceSession(model.SerializeToString())

    random = np.random.default_rng(0)  # coarse values, so that many are on a threshold
    xyxy = cxcywh_to_xyxy(random.integers([0, 0, 1, 1], [6, 6, 4, 4], (200, 4)) * 2)
    found = Detections(xyxy, random.integers(9, size=200) / 8, random.integers(3, size=200))
    scores = np.where(found.class_id == np.arange(3)[:, None], found.score, -1)
    half = np.float32([0.5])
    given = np.float32([xyxy]), np.float32([scores]), np.int64([200]), half, half
    theirs = session.run(None, dict(zip(names, given, strict=True)))[0][:, 2].tolist()
    above = math.nextafter(0.5, math.inf)
    assert nms(found, score_threshold=above, suppress_at_threshold=False).picks.tolist() == theirs
    assert nms(found, score_threshold=0.5, suppress_at_threshold=False).picks.tolist() != theirs


def test_a_tally_of_found_missed_and_doubled():
    places = [(x, 0, x + 10, 10) for x in (0, 20, 40, 60, 80)]
    objects = Objects(places[:4], [0] * 4, crowd=[0, 0, 0, 1])
    on = [0, 1, 1, 1, 2, 3, 4]
    counts = tally(objects, Detections([places[i] for i in on], [0.9] * 7, [0, 0, 0, 0, 1, 0, 0]))
    assert (counts.boxes.tolist(), counts.strays) == ([1, 3, 0, 0], 2)
    assert counts.missed.tolist() == [False, False, True, False]
    assert counts.doubled.tolist() == [False, True, False, False]


def test_a_tally_agrees_with_the_evaluation():
    for seed in range(100):
        random = np.random.default_rng(seed)
        count, xyxy = seed % 7, cxcywh_to_xyxy(random.integers([0, 0, 6, 6], [6, 6, 9, 9], (20, 4)))
        classes, flags = random.integers(2, size=20), random.random((2, count)) < 0.2
        objects = Objects(xyxy[:count], classes[:count], *flags)
        found = Detections(xyxy[count:], random.random(20 - count), classes[count:])
        result, counts = evaluate([objects], [found]), tally(objects, found)
        outcome, pair = result.reasons
        targets = result.boxes.target[pair[outcome <= Outcome.DUPLICATE]]
        assert counts.boxes.tolist() == np.bincount(targets, minlength=count).tolist()
        assert counts.missed.tolist() == result.missed.tolist()
        assert counts.strays == np.isin(outcome, [Outcome.WRONG_CLASS, Outcome.POOR_OVERLAP]).sum()


@pytest.mark.parametrize("seed", range(4))
def test_nms_on_many_boxes(seed):
    random = np.random.default_rng(seed)
    xyxy = cxcywh_to_xyxy(random.integers([0, 0, 20, 20], [150, 150, 40, 40], (900, 4)))
    found = Detections(xyxy, random.random(900).round(2), random.integers(2, size=900))
    close = (pairwise_iou(xyxy, xyxy) >= 0.5) & (found.class_id == found.class_id[:, None])
    keep, by = [], [-1] * 900
    for box in np.argsort(-found.score, kind="stable").tolist():
        by[box] = next((kept for kept in keep if close[kept, box]), -1)
        keep += [box] * (by[box] < 0)
    result = nms(found, score_threshold=0)
    assert (result.keep.tolist(), result.suppressed_by.tolist()) == (keep, by)


def test_steps_go_through_every_class():
    found = Detections([(0, 0, 9, 9)] * 5, [0.9, 0.8, 0.1, 0.7, 0.2], [0, 0, 0, 2, 5])
    result = nms(found)
    one_class = ["filter", "pick", "compare", "discard"]
    assert [step.kind for step in result.steps] == [
        "start",
        *one_class,
        *one_class,
        "filter",
        "done",
    ]
    assert result.settled_at.tolist() == [2, 4, 1, 6, 9]


def test_taking_rows_copies_them_and_refuses_a_bare_number():
    found = Detections([(0, 0, 1, 1), (0, 0, 2, 2)], [0.1, 0.2], [0, 1])
    for rows in ([1], np.array([False, True])):
        taken = found.take(rows)
        taken.score[:] = 1
        assert (taken.xyxy.tolist(), taken.class_id.tolist()) == ([[0, 0, 2, 2]], [1])
    assert found.score.tolist() == [0.1, 0.2]
    with pytest.raises(ValueError, match="list of row numbers"):
        found.take(1)
