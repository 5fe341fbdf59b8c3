"""How long each user should rest between moves, so that few of them queue at the server."""

import math
from time import monotonic

WAIT_SECONDS, WAIT_FRAMES = 0.007, 2.5  # the longer of them is a queue that keeps cores busy
SHORTEST, LONGEST = 0.01, 0.4  # rest, in seconds
SPEED = 2  # with no queue, the rest shrinks by e to this power each second


class Crowding:
    """One for all users, since it hears of a queue far sooner than any one of them would."""

    def __init__(self) -> None:
        self._rest, self._at = SHORTEST, 0.0

    @property
    def rest(self) -> float:
        return self._rest if monotonic() - self._at < 1 else SHORTEST

    def note(self, waited: float, spent: float) -> None:
        """The rest grows while moves wait too long, and shrinks while they do not."""
        excess = min(waited / max(WAIT_SECONDS, WAIT_FRAMES * spent) - 1, 3)
        passed = min(monotonic() - self._at, 0.05)  # one late move is not a crowd
        rest = self.rest * math.exp(SPEED * excess * passed)
        self._rest, self._at = min(max(rest, SHORTEST), LONGEST), monotonic()
