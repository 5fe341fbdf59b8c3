"""What the engine needs beyond numpy and pydantic: Pillow, and other processes.

A host that lacks them installs its own `Equipment` before the first request. So these, and the
file readers, are imported only where they are used.
"""

from collections.abc import Set
from concurrent.futures import Executor

from detection_core.pixels import Pixels

from .drawing.nodes import Node, node

GET_THE_APP = "app/"  # a page of every host that is not the app


class Equipment:
    is_the_app = True  # it reads files, runs DETR and makes figures
    published: Set[str] = frozenset()  # items that every visitor has, so links may name them
    training_remark = ""

    def sprite(self, source: str) -> bytes:
        from .scene import imaging

        return imaging.sprite(source)

    def pixels(self, source: str) -> Pixels:
        """Of a sprite that is a JPEG."""
        from .scene import imaging

        return imaging.decoded(imaging.sprite(source))

    def decodings(self, source: str) -> bytes:
        """DETR's layers for a published photo, if they were made beforehand."""
        return b""

    def pool(self, niceness: int, lasting: bool) -> Executor:
        from .processes import Pool

        return Pool(niceness)


current = Equipment()


def install(other: Equipment) -> None:
    global current
    current = other


def needs_the_app(what: str) -> Node:
    """In the place of a control. `what` is a subject in the singular."""
    link = node("a", "Get the app", href=GET_THE_APP, target="_blank")
    return node("span.needs-app", f"{what} needs the app on your computer. ", link)
