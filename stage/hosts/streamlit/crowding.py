"""How long each user should rest between moves, so that few of them queue at the server."""

import math
from time import monotonic

WAIT_SECONDS, WAIT_FRAMES = 0.007, 2.5  # the longer of them is a queue that keeps cores busy
SHORTEST, LONGEST = 0.01, 0.4  # rest, in seconds
# With no queue, the rest shrinks by e to this power: in a second, and in one rest, at most.
# A change shows only a rest later, so a quicker one would swing between a queue and idle cores.
EACH_SECOND, EACH_REST = 3, 0.09


class Crowding:
    """One for all users, since it hears of a queue far sooner than any one of them would."""

    def __init__(self) -> None:
        self._rest, self._at = SHORTEST, 0.0

    @property
    def rest(self) -> float:
        return self._rest if monotonic() - self._at < 1 else SHORTEST

    def rest_after(self, waited: float, spent: float) -> float:
        """The rest grows while moves wait too long, and shrinks while they do not."""
        excess = min(waited / max(WAIT_SECONDS, WAIT_FRAMES * spent) - 1, 3)
        passed = min(monotonic() - self._at, 0.05 if excess > 0 else 1)  # one late move is no crowd
        rest = self.rest * math.exp(min(EACH_SECOND, EACH_REST / self.rest) * excess * passed)
        self._rest, self._at = min(max(rest, SHORTEST), LONGEST), monotonic()
        # Whoever queued comes back that much later, or the same users would meet again.
        return self._rest + min(waited, self._rest - SHORTEST)
