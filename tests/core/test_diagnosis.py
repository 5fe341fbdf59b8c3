"""What is made of a score: F1, the mistakes and the confusion matrix, and the fast paths."""

import doctest

import numpy as np
import pytest
import supervision

from detection_core import (
    Detections,
    Mistake,
    Objects,
    at_score,
    confusion_matrix,
    evaluate,
    evaluate_coco,
    f1_map,
    find_mistakes,
    matching,
    nms,
    thinning,
)
from detection_core.evaluation import METHODS
from detection_core.f1 import F1Map
from detection_core.mistakes import class_costs
from detection_core.pooling import pool
from scripts.coco_oracle import made_up, oracle
from scripts.serving import ROOT


def square(x, shift=0):
    return x + shift, 0, x + shift + 10, 10


def after_nms(detections, score_threshold, iou_threshold):
    if iou_threshold == 1:
        return [each.take(each.score >= score_threshold) for each in detections]
    runs = (
        nms(d, score_threshold=score_threshold, iou_threshold=iou_threshold) for d in detections
    )
    return [run.detections.take(np.sort(run.keep)) for run in runs]


def test_vocs_extra_pixel():
    # Continuous areas share 36 of 81. In whole pixels they share 50 of 100.
    data = [Objects([(0, 0, 9, 9)], [0])], [Detections([(0, 0, 4, 9)], [0.9], [0])]
    assert evaluate(*data).boxes.iou.tolist() == [36 / 81]
    assert (evaluate(*data).mean_ap, evaluate(*data, plus_one=True).mean_ap) == (0, 1)
    one_pixel = [Objects([(5, 5, 5, 5)], [0])], [Detections([(5, 5, 5, 5)], [0.9], [0])]
    assert evaluate(*one_pixel, plus_one=True).mean_ap == 1


@pytest.mark.parametrize("method", METHODS[::2])
@pytest.mark.parametrize("threshold", [0, 0.2, 0.5, 0.8])
def test_sifting_changes_no_match(monkeypatch, method, threshold):
    truths, detections = made_up(5, 150, 2, 40)
    # Copies of objects give tied IoUs, and some of them are difficult.
    truths = [
        Objects(t.xyxy[rows], t.class_id[rows], t.crowd[rows], np.arange(len(rows)) % 5 == 0)
        for t in truths
        for rows in [np.r_[np.arange(len(t)), np.arange(len(t))[:2]]]
    ]
    claims = []
    for few in (0, 10**9):
        monkeypatch.setattr(matching, "_FEW_PAIRS", few)
        claims.append(evaluate(truths, detections, iou_threshold=threshold, method=method).claim)
    assert np.array_equal(*claims)


def test_a_set_large_enough_to_be_sifted_against_pycocotools():
    data = made_up(6, 200, 3, 60)
    assert evaluate_coco(*data) == pytest.approx(oracle(*data)(), abs=1e-9)


@pytest.mark.parametrize("most_pairs", [0, 20_000, thinning.MAX_PAIRS])
@pytest.mark.parametrize("threshold", [0, 0.1, 0.5, 0.9])
def test_thinning_keeps_what_nms_keeps(monkeypatch, most_pairs, threshold):
    monkeypatch.setattr(thinning, "MAX_PAIRS", most_pairs)
    truths, detections = made_up(1, 12, 2, 200)
    boxes = pool(truths, detections)
    runs = [nms(each, score_threshold=0, iou_threshold=threshold) for each in detections]
    expected = np.concatenate([run.suppressed_by < 0 for run in runs])[boxes.row]
    assert np.array_equal(thinning.rivals(boxes).kept(threshold), expected)


def test_precision_recall_and_f1_by_hand():
    truth = Objects([square(0), square(20), square(40)], [0, 0, 1])
    found = Detections([square(0), square(80), square(40)], [0.9, 0.5, 0.3], [0, 0, 1])
    result = evaluate([truth], [found])
    assert tuple(vars(at_score(result, 0.5)).values()) == (1, 1, 2, 1 / 2, 1 / 3, 2 / 5)
    assert tuple(vars(at_score(result, 1)).values()) == (0, 0, 3, 0, 0, 0)
    with pytest.raises(ValueError, match="nan"):
        at_score(result, float("nan"))


@pytest.mark.parametrize("method", METHODS[::2])
def test_the_map_of_f1_is_what_a_detector_with_those_thresholds_gets(method):
    truths, detections = made_up(2, 6, 1, 120)
    found = f1_map(truths, detections, method=method)
    for row, column in [(0, 0), (4, 30), (8, 0), (9, 0), (9, 55), (6, 100)]:
        left = after_nms(detections, found.score_thresholds[column], found.nms_thresholds[row])
        assert found.f1[row, column] == at_score(evaluate(truths, left, method=method), 0).f1
    best = evaluate(truths, after_nms(detections, *found.best), method=method)
    assert at_score(best, 0).f1 == found.f1.max() > 0


def test_of_equal_pairs_the_best_needs_no_nms_or_lies_in_the_middle():
    levels, f1 = np.array([0.2, 0.4, 0.6, 1]), np.zeros((4, 4))
    f1[:3, :3] = 1
    assert F1Map(levels, levels, f1).best == (0.4, 0.4)
    f1[3, 0] = 1
    assert F1Map(levels, levels, f1).best == (0.2, 1)


def test_each_kind_of_mistake():
    truth = Objects([square(x) for x in (0, 100, 200, 300, 400)], [0, 0, 1, 1, 0])
    xyxy = [square(0), square(0, 1), square(100, 6), square(200), square(300, 6), square(900)]
    mistakes = find_mistakes(evaluate([truth], [Detections(xyxy, np.arange(6, 0, -1), [0] * 6)]))
    assert mistakes.kind.tolist() == [-1, *list(Mistake)[:5]]
    assert mistakes.overlooked.tolist() == [False, False, False, True, True]
    # Class 0 has an AP of 1/3, and class 1 of 0.
    assert mistakes.gains == pytest.approx(
        dict.fromkeys(Mistake, 0)
        | {Mistake.POOR_OVERLAP: 1 / 9, Mistake.WRONG_CLASS: 1 / 4, Mistake.MISS: 1 / 12}
    )
    assert class_costs(mistakes.result) == pytest.approx({1: 1 / 2, 0: 1 / 3})


def test_against_the_figures_that_tidecv_gave():
    """tidecv 1.0.1, on data with no crowds, no ties and no class without objects."""
    random, (truths, detections) = np.random.default_rng(7), made_up(7, 60, 4, 6)
    pairs = [
        (Objects(t.xyxy, t.class_id), Detections(xyxy, random.random(len(d)), d.class_id))
        for t, d in zip(truths, detections, strict=True)
        for xyxy in [d.xyxy + np.array([0, 0, 0.3, 0.7])]
    ]
    data = zip(*(pair for pair in pairs if len(pair[0])), strict=True)
    mistakes = find_mistakes(evaluate(*data, method="101-point"))
    assert list(mistakes.counts.values()) == [23, 43, 11, 43, 96, 166]
    expected = [0.004703, 0.098236, 0.014832, 0.015763, 0.043537, 0.183005]
    assert list(mistakes.gains.values()) == pytest.approx(expected, abs=1e-6)


def test_with_nothing_found_all_of_the_loss_is_misses():
    mistakes = find_mistakes(evaluate([Objects([square(0)], [0])], [Detections([], [], [])]))
    assert mistakes.gains == dict.fromkeys(Mistake, 0) | {Mistake.MISS: 1}
    assert not any(find_mistakes(evaluate([], [])).gains.values())


@pytest.mark.parametrize("method", METHODS[::2])
@pytest.mark.parametrize("threshold", [0, 0.6, 2])
def test_the_confusion_matrix_adds_up_to_the_counts(method, threshold):
    result = evaluate(*made_up(3, 40, 4), method=method)
    table, counts = confusion_matrix(result, threshold).table(range(4)), at_score(result, threshold)
    hits = table[:4, :4].trace()
    assert (hits, table[:, :4].sum() - hits, table[:4].sum() - hits) == (
        counts.tp,
        counts.fp,
        counts.fn,
    )
    fewer = confusion_matrix(result, threshold).table([2])
    assert (fewer[0, 0], fewer.sum()) == (table[2, 2], table.sum())


def test_the_confusion_matrix_against_supervision():
    """Where each object has one box at most, since its rule for contests is another."""
    random = np.random.default_rng(0)
    true, predicted = random.integers(3, size=(2, 200))
    score, shift = random.random(200), random.choice([0, 2, 7], 200)
    truth = Objects([square(30 * i) for i in range(200)], true)
    found = Detections([square(30 * i, shift[i]) for i in range(200)], score, predicted)
    expected = supervision.ConfusionMatrix.from_detections(
        [supervision.Detections(found.xyxy, confidence=score, class_id=predicted)],
        [supervision.Detections(truth.xyxy, class_id=true)],
        classes=["a", "b", "c"],
        conf_threshold=0.3,
    ).matrix
    confusion = confusion_matrix(evaluate([truth], [found]), 0.3)
    assert np.array_equal(np.delete(np.delete(confusion.table(range(3)), 3, 0), 3, 1), expected)
    assert confusion.mixed_up[0][2] == (expected[:3, :3] * (1 - np.eye(3))).max()


def test_the_manual():
    failed, tried = doctest.testfile(str(ROOT / "docs/evaluation.md"), False, encoding="utf-8")
    assert (failed, tried > 8) == (0, True)
