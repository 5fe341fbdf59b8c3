"""What one Streamlit session keeps between reruns."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import streamlit as st

from ..lesson import AnyLesson, Exhibit, LessonState
from ..scene.store import new_key
from ..sharing.uploads import Understood


@dataclass
class Desk:
    """One plain object, because any use of `st.session_state` can end a run half way."""

    inbox: dict[str, Any] | None = None
    received: set[str] = field(default_factory=set)  # the ids of the files that were read
    understood: Understood | None = None
    upload_key: str = ""
    upload_commit_id: object = None  # until the next commit, the stage may not show it yet
    answered: tuple[object, str | None] = (None, None)  # the last slow request, and its reply
    exhibits: tuple[object, list[Exhibit]] = field(default_factory=lambda: (None, []))

    def send(self, action: str, value: Any, notice: str, route: str = "") -> None:
        """Have the stage perform an action, as if the user had."""
        self.inbox = {
            "id": new_key(),
            "action": action,
            "value": value,
            "notice": notice,
            "route": route,
        }


def desk() -> Desk:
    return st.session_state.setdefault("desk", Desk())


class Committed(NamedTuple):
    """What the browser showed when its user last paused."""

    id: object
    state: LessonState
    route: str


def committed(lesson: AnyLesson) -> Committed | None:
    commit = st.session_state.get("stage", {}).get("commit")
    try:
        if commit["page"] == lesson.slug:
            state = lesson.state.model_validate_json(commit["state"])
            return Committed(commit["id"], state, str(commit["route"]))
    except (TypeError, KeyError, ValueError):
        pass
    return None
