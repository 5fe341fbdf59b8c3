"""A state as the part of the address after "#". The format is in docs/formats.md."""

import base64
import json
import zlib

from ..lesson import AnyLesson, LessonState

PREFIX = "v1."
MAX_BYTES = 2_000_000
DAMAGED = "This link is damaged, so the lesson opened at its start."
NEWER = "This link is from a newer Detection Lab, so the lesson opened at its start."
LEFT_OUT = "This link was made with an upload, which a link cannot hold. Ask for the saved file."


def to_link(lesson: AnyLesson, state: LessonState) -> str:
    public = state.public(lesson.start().scene)
    content = {"state": public.model_dump(mode="json"), "left_out": bool(state.uploads())}
    packed = zlib.compress(json.dumps(content, separators=(",", ":")).encode())
    return PREFIX + base64.urlsafe_b64encode(packed).decode().rstrip("=")


def from_link(lesson: AnyLesson, link: str) -> tuple[LessonState, str]:
    """The state, and a notice if it is not all that the link's maker saw."""
    version, _, payload = link.partition(".")
    if f"{version}." != PREFIX:
        return lesson.start(), NEWER if version[:1] == "v" and version[1:].isdecimal() else DAMAGED
    try:
        unpacker = zlib.decompressobj()
        text = unpacker.decompress(base64.urlsafe_b64decode(payload + "=="), MAX_BYTES)
        if not unpacker.eof:
            return lesson.start(), DAMAGED
        content = json.loads(text)
        state = lesson.state.model_validate(content["state"])
        return state.public(lesson.start().scene), LEFT_OUT if content["left_out"] else ""
    except (ValueError, zlib.error, KeyError, TypeError, RecursionError):
        return lesson.start(), DAMAGED
