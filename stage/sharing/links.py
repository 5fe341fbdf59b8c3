"""A state as the part of the address after "#". The format is in docs/formats.md."""

import base64
import json
import zlib
from typing import NamedTuple

from ..lesson import AnyLesson
from ..refusal import Refused
from ..state import LessonState
from . import version1

VERSION = 2
MAX_BYTES = 2_000_000
DAMAGED = "This link is damaged, so its view could not be opened."
NEWER = "This link is from a newer Detection Lab, so its view could not be opened."
LEFT_OUT = "This link was made with an upload, which a link cannot hold. Ask for the saved file."
NOT_IN_LINKS = "A link cannot hold your upload. Use Save, under Files, to share it."


class Link(NamedTuple):
    state: LessonState
    left_out: bool  # its maker saw an upload, and `state` has the lesson's first scene instead
    scene_id: str  # by which its maker's own browser finds that upload


def _without_uploads(lesson: AnyLesson, state: LessonState) -> LessonState:
    return (state.adopt(lesson.start().scene) if state.scene.private else state).shared()


def to_link(lesson: AnyLesson, state: LessonState) -> str:
    content = {
        "state": _without_uploads(lesson, state).model_dump(mode="json"),
        "left_out": state.scene.private,
        "scene_id": state.listed.id if state.listed and state.scene.private else "",
    }
    packed = zlib.compress(json.dumps(content, separators=(",", ":")).encode())
    return f"v{VERSION}.{base64.urlsafe_b64encode(packed).decode().rstrip('=')}"


def from_link(lesson: AnyLesson, link: str) -> Link:
    version, _, payload = link.partition(".")
    if version not in ("v1", "v2"):
        raise Refused(NEWER if version[:1] == "v" and version[1:].isdecimal() else DAMAGED)
    try:
        unpacker = zlib.decompressobj()
        content = json.loads(
            unpacker.decompress(base64.urlsafe_b64decode(f"{payload}=="), MAX_BYTES)
        )
        if not unpacker.eof:
            raise Refused(DAMAGED)
        fields = version1.state(content["state"], {}) if version == "v1" else content["state"]
        state = lesson.state.model_validate(fields)
        left_out = bool(content["left_out"]) or state.scene.private
        return Link(_without_uploads(lesson, state), left_out, str(content.get("scene_id", "")))
    except (ValueError, zlib.error, LookupError, TypeError, AttributeError, RecursionError):
        raise Refused(DAMAGED) from None
