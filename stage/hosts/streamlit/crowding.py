"""How long each user should rest between moves, so that few of them queue at the server."""

import math
from time import monotonic

WAIT_SECONDS, WAIT_FRAMES = 0.008, 2  # together, the queue that just keeps the cores busy
SHORTEST, LONGEST = 0.01, 0.4  # rest, in seconds
SPEED = 2  # with no queue, the rest shrinks by e to this power each second


class Crowding:
    """One for all users, since it hears of a queue far sooner than any one of them would."""

    def __init__(self) -> None:
        self._rest, self._at = SHORTEST, 0.0

    def rest_after(self, waited: float, spent: float) -> float:
        """The rest grows while frames wait too long, and shrinks while they do not."""
        excess = min(waited / (WAIT_SECONDS + WAIT_FRAMES * spent) - 1, 3)
        now = monotonic()
        passed, self._at = now - self._at, now
        if excess > 0:
            passed = min(passed, 0.05)  # one late frame is not a crowd
        self._rest = min(max(self._rest * math.exp(SPEED * excess * passed), SHORTEST), LONGEST)
        return self._rest
