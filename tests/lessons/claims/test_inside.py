import base64
import io
import json
import math
import re
from contextlib import redirect_stdout
from random import Random

import numpy as np
import pytest
from PIL import Image, ImageColor

from pages.train.inside.mosaic import NEGATIVE, POSITIVE, ZERO, filled, mosaic
from pages.train.inside.probe import probe
from pages.train.state import shown
from stage import kit as k

from ..conftest import text_of
from .test_train import comes_out, sentence

DESIGNS = (3, 8, 19)
NAMES = {
    "ReLU": lambda z: max(z, 0),
    "exp": math.exp,
    "sigmoid": lambda z: 1 / (1 + math.exp(-z)),
}


def inside(visit, grid_size=19):
    return visit("train").use("Inside").use("Grid", grid_size).use("Work out one number")


def every_layer(visit, grid_size, seed):
    random, client = Random(seed), inside(visit, grid_size)
    scenes = [k.library.seeded("Seeded", seed), k.library.ASTRONAUT, k.library.EMPTY_ROAD]
    client.set("scene", scenes[seed % 3].model_dump(mode="json"))
    for depth in range(len(probe(client.state).levels)):
        client.use("Layer", depth).use("Map", random.randint(1, probe(client.state).channels))
        yield client.set("spot", [random.choice([0, 1, random.random()]) for _ in "xy"])


def worked(text, **names):
    plain = re.sub(r"\(\d+ others\)|\(bias\)", "", text).replace("×", "*").replace("−", "-")
    return eval(plain, NAMES | names)


def clickable(client, part, action):
    nodes = (node[1] for node in client.nodes(part) if node[1].get("data-act") == action)
    return [json.loads(each["data-with"]) for each in nodes]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("grid_size", DESIGNS)
def test_every_working_comes_out_as_printed(visit, grid_size, seed):
    for client in every_layer(visit, grid_size, seed):
        at, nodes = probe(client.state), client.nodes("panel")
        (formula,) = (node for node in nodes if node[1].get("class") == "formula")
        rows = [text_of(cell).split("= ")[1:] for cell in formula[3::2]]
        for working, result in rows:
            assert comes_out(worked(working, raw=k.as_number(rows[0][1])), result), working
        value = k.as_number(client.readouts["value"])
        assert value == pytest.approx(at.level.maps[at.row, at.column, at.channel], abs=0.0051)
        if at.level.weights:
            (words,) = (n[1]["aria-label"] for n in nodes if " = " in n[1].get("aria-label", ""))
            products, share = words.split(" = ")
            assert comes_out(worked(products), share)
            assert rows[0][0].startswith(share + " ")
        if at.level.rectified:
            assert ("makes it 0" in sentence(client)) == (k.as_number(rows[0][1]) < 0)
        random = client.state.weights != "shipped"
        assert ("still random" in sentence(client)) == (random and at.depth > 0)
        assert "mAP" not in {node[1].get("data-term") for node in client.nodes("panel", "legend")}


@pytest.mark.parametrize("grid_size", DESIGNS)
def test_the_script_prints_the_picked_number(visit, grid_size, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for client in every_layer(visit, grid_size, 0):
        for name, make in client.lesson.downloads(client.state).items():
            (tmp_path / name).write_bytes(make())
        with redirect_stdout(io.StringIO()) as output:
            exec(client.lesson.script(client.state), {})
        assert output.getvalue() == f"value {client.readouts['value']}\n"


@pytest.mark.parametrize("part", ["panel", "legend"])
@pytest.mark.parametrize("grid_size", DESIGNS)
def test_a_click_picks_the_number_under_it(visit, grid_size, part):
    random, client = Random(grid_size), inside(visit, grid_size).use("Back to all maps")
    mosaics = clickable(client, part, "pick_value")
    assert mosaics
    for depth, channels, across in mosaics:
        side = len(probe(client.state).levels[depth].maps)
        place, row, column = (random.randrange(n) for n in (len(channels), side, side))
        x = place % across + (column + 0.5) / side * filled(side)
        y = place // across + (row + 0.5) / side * filled(side)
        spot = [x / across, y / math.ceil(len(channels) / across)]
        at = probe(client.act("pick_value", depth, channels, across, spot).state)
        assert (at.depth, at.channel, at.row, at.column) == (depth, channels[place], row, column)


@pytest.mark.parametrize("side", [3, 6, 19, 25, 38, 76])
def test_a_mosaic_shows_each_number_where_a_click_finds_it(side):
    maps = np.zeros((side, side, 3), np.float32)
    maps[1, 2, 1], maps[2, 0, 2] = 7, -0.1
    image = Image.open(io.BytesIO(base64.b64decode(mosaic(maps, 2).split(",")[1]))).convert("RGB")
    for row, column, channel, colour in (1, 2, 1, POSITIVE), (2, 0, 2, NEGATIVE), (1, 2, 0, ZERO):
        tile = np.array([channel % 2, channel // 2])
        x, y = (tile + np.add([column, row], 0.5) / side * filled(side)) * image.width / 2
        assert image.getpixel((int(x), int(y))) == ImageColor.getrgb(colour)


@pytest.mark.parametrize("grid_size", DESIGNS)
def test_tracing_back_follows_the_patch_to_a_pixel_in_the_field(visit, grid_size):
    client = visit("train").experiment("Eight maps").use("Grid", grid_size)
    at = probe(client.state)
    x1, y1, x2, y2 = at.fields[0]
    assert at.is_output
    while at.depth:
        patch = at.working.patch
        before = probe(client.use("Trace back").state)
        assert (before.depth, before.channel) == (at.depth - 1, at.source)
        assert before.row in patch.rows
        assert before.column in patch.columns
        at = before
    assert x1 <= at.column < x2
    assert y1 <= at.row < y2


def test_the_patch_and_the_bars_can_be_clicked(visit):
    client = inside(visit).use("Layer", 3).act("pick_share", 16, [5.5 / 16, 0.5])
    at = probe(client.state)
    before = probe(client.act("pick_in_patch", [0.9, 0.1]).state)
    assert (before.channel, before.row, before.column) == (5, at.row - 1, at.column + 1)


def test_out_of_sight_the_car_changes_nothing(visit):
    client = visit("train").experiment("Out of sight")
    start = probe(client.state)
    edge = start.fields[0][0] / 152 * client.state.scene.size[0]
    assert start.value > 0
    assert (
        probe(client.move("objects:0", edge - 325, 290, edge - 5, 430).state).value == start.value
    )
    assert abs(probe(client.move("objects:0", 470, 290, 790, 430).state).value - start.value) > 0.1


def test_it_opens_on_the_maps_and_a_click_shows_the_working(visit):
    client = visit("train").use("Inside")
    assert "All 16 feature maps of conv 1" in client.text
    assert "responds most to the input." in client.text
    assert "value" not in client.readouts
    client.act("pick_value", *clickable(client, "legend", "pick_value")[0], [0.5, 0.5])
    assert "value" in client.readouts


@pytest.mark.parametrize("grid_size", DESIGNS)
def test_a_layers_maps_fill_whole_rows(visit, grid_size):
    for client in every_layer(visit, grid_size, 0):
        _, channels, across = clickable(client.use("Back to all maps"), "panel", "pick_value")[-1]
        assert (len(channels), len(channels) % across) == (probe(client.state).channels, 0)
        client.use("Work out one number")


def test_a_box_on_a_photo_moves_without_running_the_network(visit):
    client = inside(visit).choose("Photo: astronaut").move("objects:0", 10, 10, 200, 200)
    before = probe(client.state).levels
    assert probe(client.move("objects:0", 50, 50, 300, 300).state).levels is before


def test_the_first_layer_sees_three_by_three(visit):
    assert "depends on 3 × 3 of the 152 × 152" in sentence(visit("train").experiment("Edges"))


def test_the_output_is_the_detectors_and_leads_to_the_same_cell_on_grid(visit):
    client = visit("train").experiment("Eight maps").move("objects:0", 250, 320, 530, 450)
    state, at = client.state, probe(client.state)
    prediction = k.predict(shown(state).detector, state.scene.picture, state.scene.objects)
    assert np.array_equal(at.level.maps, prediction.raw)
    assert prediction.y_hat[at.row, at.column, 0] > 0.6
    grid = client.use("See the labels on Grid").state
    assert (client.reply["page"], grid.grid.size, grid.cell) == ("grid", 19, (at.row, at.column))
    assert grid.scene.objects == state.scene.objects


def test_the_first_screen_leads_inside_with_the_same_weights(visit):
    client = visit("train")
    mark = client.readouts["map50"]
    client.act("open_layer", *clickable(client, "panel", "open_layer")[2], [0.5, 0.5])
    assert (probe(client.state).depth, client.readouts["map50"]) == (2, mark)


def test_the_view_stays_through_a_new_scene_or_photo(visit, picture):
    client = inside(visit).choose("Empty road").bring({"a.png": picture(size=(7, 900))})
    assert (client.state.mode, client.state.scene.size) == ("inside", (7, 900))
    assert "only the street drawings" in sentence(client)
