"""The stage as a Streamlit component, and the slow path for when its socket is blocked."""

import json
import re
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from ..lesson import AnyLesson, LessonState
from ..live.responder import Responder
from ..scene.store import new_key

WEB = Path(__file__).parents[1] / "web"
_IMPORT = re.compile(r'^import [^;]* from "\./([\w.]+)";$', re.MULTILINE)


class Committed(NamedTuple):
    """What the browser showed when the last gesture ended."""

    state: LessonState
    route: str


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


def send(action: str, value: Any, notice: str = "", route: str = "") -> None:
    """Have the stage perform an action, as if the user had."""
    message = {"id": new_key(), "action": action, "value": value, "notice": notice, "route": route}
    st.session_state["inbox"] = message


def committed(lesson: AnyLesson) -> Committed | None:
    commit = st.session_state.get("stage", {}).get("commit")
    try:
        if commit["page"] == lesson.slug:
            return Committed(
                lesson.state.model_validate_json(commit["state"]), str(commit["route"])
            )
    except (TypeError, KeyError, ValueError):
        pass
    return None


def _slow_reply(responder: Responder, message: object) -> str | None:
    asked, reply = st.session_state.get("answered", (None, None))
    if message != asked:
        try:
            reply = responder.respond(responder.parse(str(message)))
        except ValueError:
            reply = None
        st.session_state["answered"] = message, reply
    return reply  # type: ignore[no-any-return]


@st.fragment
def mount(responder: Responder, slug: str, pages: Mapping[str, StreamlitPage]) -> None:
    """A fragment, so that slow-path requests do not redraw the charts below."""
    sent = st.session_state.get("stage", {})
    result = _component()(
        key="stage",
        data={
            "page": slug,
            "pages": list(pages),
            "reply": _slow_reply(responder, sent.get("request")),
            "inbox": st.session_state.get("inbox"),
            "drawnBelow": (st.session_state.get("drawn_below") or {}).get("id"),
        },
        on_request_change=lambda: None,
        on_commit_change=lambda: None,
        on_go_change=lambda: None,
    )
    if isinstance(result.go, str) and result.go in pages and result.go != slug:
        st.switch_page(pages[result.go])
    commit = sent.get("commit")
    if isinstance(commit, dict) and commit != st.session_state.get("drawn_below"):
        st.rerun()


def note_full_run() -> None:
    commit = st.session_state.get("stage", {}).get("commit")
    st.session_state["drawn_below"] = commit if isinstance(commit, dict) else None
