"""What the browser asks."""

import re
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from ..model import Model
from .hurry import Hurry

Length = Annotated[float, Field(ge=1, le=20_000)]
Word = Annotated[str, Field(max_length=40)]
Reply = tuple[dict[str, Any], dict[str, bytes]]  # a parcel's header and attachments


class Header(Model):
    page: Word
    state: str = ""  # as JSON, which the browser holds but never reads
    action: Word = "refresh"
    arguments: list[Any] = Field(default_factory=list)
    label: str = ""  # of the control that sent it
    live: bool = False  # mid-gesture: nothing is kept, and only what moves is drawn
    room: tuple[Length, Length] = (720, 450)  # for the picture, in units of 1/15 of the font size
    have: tuple[str, ...] = ()  # sprites that the browser holds
    dialog: Word = ""  # the one that is open
    tab: Word = ""
    unkept: bool = False
    records: dict[str, dict[str, Any]] = Field(default_factory=dict)

    @property
    def names_an_item(self) -> bool:
        """Whether the state has any of the user's files. It is quicker than reading the state."""
        return bool(re.search(r'"[0-9a-f]{32}"', self.state))


class Request(NamedTuple):
    header: Header
    attachments: dict[str, bytes]  # "file/name" from the user, and "item/key" that we lacked
    hurry: Hurry
