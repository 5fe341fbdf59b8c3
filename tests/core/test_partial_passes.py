"""Redoing only what has changed gives what starting afresh does."""

from dataclasses import replace

import numpy as np
import pytest

from detection_core import Objects
from detection_core.learning.detector import DESIGNS
from detection_core.learning.layers import Conv, MaxPool, ReLU
from detection_core.learning.network import Network
from detection_core.learning.rerunning import Rerunner
from detection_core.street import Composer, Street, compose, street

ODD = (MaxPool(), Conv(4, 5, 2, 2), ReLU(), Conv(3, 2, 3), MaxPool(), Conv(2, 3, 1, 2))
STACKS = [(each.layers, (each.input_size,) * 2) for each in DESIGNS.values()] + [(ODD, (95, 71))]


@pytest.mark.parametrize(("layers", "size"), STACKS)
def test_a_rerun_agrees_with_a_whole_pass(layers, size):
    random, network = np.random.default_rng(0), Network.random(layers, 0)
    rerunner, x = Rerunner.of(network, size), np.zeros((1, *size[::-1], 3), np.float32)
    corners = [np.s_[0, row, column, 2] for row in (0, -1) for column in (0, -1)]
    boxes = [
        np.s_[0, top : top + height, left : left + width]
        for (left, top), (width, height) in random.integers(0, [size, (30, 30)], (40, 2, 2))
    ]
    for part in [np.s_[:0], np.s_[:], *corners, np.s_[:0], *boxes]:
        x[part] = random.normal(size=x[part].shape)
        np.testing.assert_allclose(rerunner(x), network(x), atol=1e-4)


def test_a_rerun_leaves_alone_what_cannot_see_the_change(monkeypatch):
    rerunner = Rerunner.of(Network.random(DESIGNS[19].layers, 0), (152, 152))
    rerunner(x := np.zeros((1, 152, 152, 3), np.float32))
    seen, forward = [], Conv.forward
    monkeypatch.setattr(Conv, "forward", lambda *a: seen.append(a[1].shape[1]) or forward(*a))
    x[0, 75, 75] = 1
    rerunner(x)
    assert seen[0] == 9  # rows of the picture's 152
    assert seen[-1] == 11  # of 19 cells: 3 after pooling, and 2 more for each later convolution


def test_a_composer_agrees_with_a_fresh_picture_after_any_edit():
    random, composer = np.random.default_rng(0), Composer((76, 50))
    scene = street(0, 6)
    for step in range(300):
        xyxy, class_id, looks = scene.objects.xyxy.copy(), scene.objects.class_id, scene.looks
        index, edit = random.integers(len(looks)), step % 5
        if edit == 0:
            xyxy[index] += np.tile(random.normal(0, 500, 2), 2)  # often out of the picture
        elif edit == 1:
            xyxy[index] += np.tile(random.normal(0, 9, 2), 2)
        elif edit == 2:
            xyxy[index, 2:] = xyxy[index, :2] + random.choice([0, 3, 90, 400], 2)
        elif edit == 3:
            looks = tuple(random.permutation(looks).tolist())
        elif len(looks) > 1:
            xyxy, class_id, looks = xyxy[1:], class_id[1:], looks[1:]
        scene = Street(scene.backdrop, Objects(xyxy, class_id), looks)
        if step % 20 == 0:
            scene = replace(street(step, 6), backdrop=step // 60)
        assert np.array_equal(composer(scene), compose(scene, (76, 50))), step
