import time

import psutil

from pages.train import runs


def until(condition, client=None):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
        if client:
            client.act("refresh")


def finish(client):
    until(lambda: not client.reply["refresh"], client)
    return client


def test_step_scrub_and_compare(visit):
    client = finish(finish(visit("train").act("one_burst")).act("one_burst"))
    assert "40 of 600 steps" in client.text
    workers_and_their_trackers = [
        p for p in psutil.Process().children() if "loky" in str(p.cmdline())
    ]
    assert len(workers_and_their_trackers) <= 3
    assert client.act("step", 0).readouts == visit("train").readouts
    finish(client.act("log_loss", False).act("one_burst"))
    assert "earlier run" in client.text
    assert len(client.lesson.exhibits(client.state)[1].content.data) == 2
    assert client.state.run not in str(
        visit("train").act("open", {"page": "train", "link": client.reply["link"]}).state
    )


def test_a_diverging_run_says_so(visit):
    assert "diverged" in finish(visit("train").experiment("Too large a step").act("train")).text


def test_a_run_rests_when_its_user_leaves_or_pauses(visit, monkeypatch):
    monkeypatch.setattr(runs, "ABSENT_SECONDS", 0.05)
    client = visit("train").act("train")
    run = client.state.current
    until(lambda: not run.busy)
    assert (run.wanted, run.step < 100) == (True, True)
    finish(client.act("pause"))
    assert not run.wanted


def test_runs_beyond_the_limit_wait(visit, monkeypatch):
    monkeypatch.setattr(runs, "MAX_AT_ONCE", 1)
    first, second = visit("train").act("train"), visit("train").act("one_burst")
    assert "Waiting for a turn" in second.text
    finish(first.act("pause"))
    assert "20 of 600 steps" in finish(second).text
