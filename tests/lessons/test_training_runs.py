import time
from io import BytesIO

import numpy as np
import psutil
import pytest

from pages.train import runs
from stage import bursts


@pytest.fixture(autouse=True)
def new_server():
    until(lambda: not bursts._line)
    runs._trainings.clear()


def until(condition, client=None):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
        if client:
            client.act("refresh")


def finish(client):
    until(lambda: not client.reply["running"], client)
    return client


def test_step_scrub_and_compare(visit):
    client = finish(finish(visit("train").act("one_burst")).act("one_burst"))
    assert "40 of 600 steps" in client.text
    workers_and_their_trackers = [
        p for p in psutil.Process().children() if "loky" in str(p.cmdline())
    ]
    assert len(workers_and_their_trackers) <= 6  # five kinds of job, and one tracker
    assert client.act("go_to_step", 0).readouts == visit("train").readouts
    finish(client.set("log_loss", False).act("one_burst"))
    assert "earlier run" in client.text
    assert len(client.lesson.exhibits(client.state)[1].content.series) == 2


def test_a_diverging_run_says_so(visit):
    assert "diverged" in finish(visit("train").experiment("Too large a step").act("train")).text


def test_a_run_rests_when_its_user_leaves(visit):
    training = visit("train").act("train").state.current.training
    until(lambda: not bursts._line)
    assert training.step == 2 * runs.BURST


def test_equal_recipes_share_a_run_and_others_take_turns_in_order(visit):
    clients = [visit("train").set("grid_size", 8).set("seed", seed) for seed in (0, 1, 2, 0)]
    with bursts._lock:  # so that the first burst cannot end meanwhile
        for client in clients:
            client.act("train")
    trainings = [client.state.current.training for client in clients]
    assert trainings[3] is trainings[0]
    assert ["Waiting" in client.text for client in clients] == [False, True, True, False]
    assert "2 other runs have their turn first" in clients[2].text
    while trainings[2].step < 2 * runs.BURST:
        for client in clients:
            client.act("refresh")
        with bursts._lock:
            steps = [training.step for training in trainings]
        assert 0 <= steps[0] - steps[2] <= runs.BURST
        time.sleep(0.02)


def test_only_runs_that_nobody_watches_are_dropped():
    kept = bursts.Runs(2)
    first, second, third = (kept.get_or_make(key, bursts.Run) for key in "abc")
    assert [kept.get(key) for key in "abc"] == [first, second, third]
    second.asked -= 2 * bursts.KEPT_SECONDS
    kept.get_or_make("d", bursts.Run)
    assert [kept.get(key) for key in "abc"] == [first, None, third]


def test_a_killed_worker_is_one_sentence_and_train_goes_on(visit):
    client = small_run(visit("train")).act("train")
    for worker in psutil.Process().children():
        if "popen_loky" in str(worker.cmdline()):
            worker.kill()
    assert bursts.STOPPED in finish(client).text
    reached = client.state.current.reached
    client.act("train")
    until(lambda: client.state.current.reached > reached, client)


def small_run(client):
    return finish(finish(client.set("grid_size", 8).act("one_burst")).act("one_burst"))


def test_a_link_and_a_saved_file_reach_the_same_network_on_another_server(visit):
    client = small_run(visit("train")).use("Your scene")
    weights, link, saved = (
        client.download("detector.npz"),
        client.reply["link"],
        client.download("Save"),
    )
    for opened in (lambda: visit("train", link), lambda: visit("box").bring({"a.detlab": saved})):
        runs._trainings.clear()
        other = opened()
        assert "Repeating this run from its seed: step 0 of 40" in other.text
        assert finish(other).text == client.text
        assert np.array_equal(
            *(np.load(BytesIO(w))["arr_0"] for w in (weights, other.download("detector.npz")))
        )


def test_a_run_outlasts_the_clicker_and_a_change_of_scene(visit):
    client = small_run(visit("train").act("go_to_stop", 12).act("set_lecture", True))
    before = client.text
    for forwards in (True, False, False, True):
        client.act("click", forwards)
        assert client.state.stop != 12 or client.text == before
    client.act("choose_scene", "One car")
    assert (client.state.run_on_show.reached, client.state.grid.size) == (40, 8)
    assert client.act("choose_scene", "Street").text == before


def test_every_run_waits_under_its_settings(visit):
    client = small_run(visit("train")).act("new_route").act("add_stop")
    for seed in (1, 2):
        finish(client.set("seed", seed).act("one_burst"))
    client.go_to_stop(0)
    assert [client.set("seed", seed).state.current.reached for seed in (0, 1, 2)] == [40, 20, 20]
    state = client.use("Restart").state
    assert (state.current, state.other.seed) == (None, 0)


def test_a_finished_run_is_not_restarted_by_step(visit):
    client = small_run(visit("train")).set("learning_rate", 1)
    before = finish(client.act("train")).text
    assert ("diverged" in before, "earlier run" in before) == (True, True)
    assert finish(client.act("one_burst")).text == before
    assert finish(client.act("train")).text == before
