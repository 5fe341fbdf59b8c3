"""The steps of a run of NMS, each worked out from the picks when it is asked for."""

from collections.abc import Iterator
from typing import Final, Literal, NamedTuple

import numpy as np

from .boxes import Ints

_FOR_EACH_PICK: Final = ("pick", "compare", "discard")


class Step(NamedTuple):
    """One line of the pseudocode, run once.

    `group` is the class id (0 when classes compete together). A "filter" step with no
    group stands for all the classes in which no box passes. `best` is the picked box.
    """

    kind: Literal["start", "filter", "pick", "compare", "discard", "done"]
    group: int | None = None
    best: int | None = None


class Steps:
    """Start; for each class a filter, then three steps for each pick; done."""

    def __init__(self, picks: Ints, groups: Ints, some_group_is_empty: bool) -> None:
        self.picks, self.groups = picks, groups
        opens_group = np.diff(groups, prepend=-1) != 0
        self.first_picks = np.flatnonzero(opens_group)
        self.picked_at = 1 + 3 * np.arange(len(picks)) + opens_group.cumsum()
        self._length = 2 + 3 * len(picks) + len(self.first_picks) + some_group_is_empty

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Step]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, index: int) -> Step:
        index = range(len(self))[index]
        if index in (0, len(self) - 1):
            return Step("done" if index else "start")
        pick = int(np.searchsorted(self.picked_at, index - 2))  # the first that is not over yet
        if pick == len(self.picks):
            return Step("filter")
        group, since = int(self.groups[pick]), int(index - self.picked_at[pick])
        if since < 0:
            return Step("filter", group)
        return Step(_FOR_EACH_PICK[since], group, int(self.picks[pick]))
