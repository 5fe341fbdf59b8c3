"""The rest that a server asks for, on a simulated clock."""

import heapq
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest

from stage.hosts.streamlit.crowding import Crowding

FRAME = 1 / 60


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=1)
    monkeypatch.setattr("stage.hosts.streamlit.crowding.monotonic", lambda: clock.now)
    return clock


def test_a_busy_server_asks_for_rests_and_a_quiet_one_does_not(clock):
    crowding = Crowding()

    def rest_after(moves, waited, apart=0.005):
        for _ in range(moves):
            clock.now += apart
            rest = crowding.rest_after(waited, spent=0.002)
        return rest

    assert rest_after(1, waited=1) < 1.5 * FRAME
    assert rest_after(400, waited=0.1) == pytest.approx(0.5)
    assert rest_after(25, waited=0, apart=0.2) < FRAME
    assert rest_after(100, waited=0.006) < FRAME
    rest_after(400, waited=0.1)
    clock.now += 1
    assert crowding.rest < FRAME


@pytest.mark.parametrize(("users", "seconds_a_frame"), [(30, 0.004), (60, 0.003), (120, 0.003)])
def test_a_class_keeps_two_cores_busy_with_a_short_queue(clock, users, seconds_a_frame):
    random, crowding, free_at = Random(0), Crowding(), [0, 0]
    events = sorted((1 + random.random(), ()) for _ in range(users))
    busy, waits = 0, []
    while clock.now < 15:
        clock.now, answered = heapq.heappop(events)
        if answered:
            sent, spent = answered
            rest = crowding.rest_after(waited := clock.now - sent - spent, spent)
            heapq.heappush(events, (max(clock.now, sent + rest), ()))
            if clock.now > 5:
                busy += spent
                waits.append(waited)
        else:
            spent = seconds_a_frame * random.uniform(0.5, 1.5)
            heapq.heapreplace(free_at, done := max(clock.now, free_at[0]) + spent)
            heapq.heappush(events, (done, (clock.now, spent)))
    assert busy / 2 / 10 > 0.95
    assert np.percentile(waits, 95) < 0.025
