"""The stage as a Streamlit component, and the slow path for when its socket is blocked."""

import json
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from ..live.responder import Responder
from .desk import Committed, Desk

WEB = Path(__file__).parents[1] / "web"
_IMPORT = re.compile(r'^import [^;]* from "\./([\w.]+)";$', re.MULTILINE)


def _bundle(name: str, done: dict[str, str]) -> dict[str, str]:
    """A component is one module, so each file is put after those it imports."""
    source = (WEB / name).read_text("utf-8")
    for needed in _IMPORT.findall(source):
        if needed not in done:
            _bundle(needed, done)
    done[name] = _IMPORT.sub("", source)
    return done


@cache
def _component() -> Callable[..., Any]:
    css = "\n".join(path.read_text("utf-8") for path in sorted(WEB.glob("*.css")))
    script = "\n".join([f"const STYLES = {json.dumps(css)};", *_bundle("main.js", {}).values()])
    return st.components.v2.component("stage", js=script, isolate_styles=False)


def _slow_reply(responder: Responder, desk: Desk, message: object) -> str | None:
    if message != desk.answered[0]:
        try:
            desk.answered = message, responder.respond(responder.parse(str(message)))
        except ValueError:
            desk.answered = message, None
    return desk.answered[1]


def mount(responder: Responder, slug: str, desk: Desk, now: Committed | None) -> object:
    """Gives the page that the stage has gone on to, if it has."""
    request = st.session_state.get("stage", {}).get("request")
    data = {
        "page": slug,
        "pages": list(responder.lessons),
        "reply": _slow_reply(responder, desk, request),
        "inbox": desk.inbox,
        "drawnBelow": now and now.id,
    }
    events = {f"on_{name}_change": lambda: None for name in ("request", "commit", "go")}
    return _component()(key="stage", data=data, **events).go
