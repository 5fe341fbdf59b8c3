import numpy as np
import pytest

from detection_core import nms, to_fractions, xyxy_to_cxcywh
from detection_core.exercises import answer_key, sheet


@pytest.mark.parametrize("seed", range(40))
def test_solutions_are_right_and_classic_mistakes_are_named(seed):
    draw, encode, loss, iou, survivors, thresholds, ap = exercises = sheet(seed)
    assert all(exercise.mark(exercise.solution).right for exercise in exercises)

    cx, cy, w, h = xyxy_to_cxcywh(draw.solution)
    assert "corner" in draw.mark([cx, cy, min(cx + w, 800), cy + h]).mistake
    in_image = to_fractions(xyxy_to_cxcywh(encode.scene.objects.xyxy[0]), (800, 500))
    assert "image units" in encode.mark(in_image).mistake
    label, guess = (
        [0 if cell == "?" else float(cell) for cell in row[1:]] for row in loss.givens[1:]
    )
    errors = np.subtract(guess, label) ** 2
    assert loss.mark([errors.sum() if label[0] else errors[0]]).right
    assert "wrong branch" in loss.mark([errors[0] if label[0] else errors.sum()]).mistake
    assert "twice" in iou.mark(iou.scene.objects.xyxy[0]).mistake
    together = np.isin(range(6), nms(survivors.detections, per_class=False).keep)
    assert "across classes" in survivors.mark(together).mistake
    assert "drops the car" in thresholds.mark([0.6, 0.5]).mistake
    assert "missed one" in ap.mark([ap.solution[0] * 4 / 3]).mistake


def test_one_seed_gives_one_sheet():
    assert answer_key(7) == answer_key(7) != answer_key(8)
    assert answer_key(7).count("Answer: ") == 7
